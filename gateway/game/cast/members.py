"""The cast and its game addresses: a frozen picture, shared by all transactions until its rows change."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from gateway.errors import Refusal
from gateway.store.tables.cast import GameState, Role, Standing

NOTICES = "notices"
ORDERS = "orders"
POSTMASTER = "postmaster"
RESERVED = frozenset({NOTICES, ORDERS, POSTMASTER, "abuse", "mailer-daemon"})
BARE = ""  # The handle of the mailbox's own address, which names no character.
EVERYONE = "everyone"
MAX_HANDLE = 40
# Letters that Unicode does not take apart into a plain one and an accent.
_PLAINLY = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})


@dataclass(frozen=True)
class Addressing:
    domain: str
    mailbox_name: str | None = None

    def address(self, handle: str) -> str:
        local = "+".join(part for part in (self.mailbox_name, handle) if part)
        return f"{local}@{self.domain}"

    def handle(self, address: str) -> str | None:
        """Return the handle in a game address, even if nobody has it, or None for any other address."""
        local, _, domain = address.lower().rpartition("@")
        if not self.mailbox_name:
            return local if domain == self.domain.lower() else None
        name, _, handle = local.partition("+")
        return handle if canonical(f"{name}@{domain}") == canonical(self.address(BARE)) else None


def canonical(email: str) -> str:
    """Return one spelling of a real address. Only Gmail ignores dots and has two domains."""
    local, _, domain = email.strip().lower().rpartition("@")
    if domain in ("gmail.com", "googlemail.com"):
        return f"{local.replace('.', '')}@gmail.com"
    return f"{local}@{domain}"


def handle_for(name: str) -> str:
    """Make a handle from a name, so that `Dara Okë` becomes `dara.oke`."""
    plain = (
        unicodedata.normalize("NFKD", name.casefold()).translate(_PLAINLY).encode("ascii", "ignore").decode()
    )
    return ".".join(re.findall("[a-z0-9]+", plain.replace("'", "")))[:MAX_HANDLE].rstrip(".")


@dataclass(frozen=True)
class Member:
    """A character or a staff post."""

    id: int
    name: str
    handle: str
    address: str
    role: Role
    region: str | None
    person_id: int | None
    standing: Standing
    secret: bool
    liaison_id: int | None
    pronouns: str
    about: str
    played_by: frozenset[int] = frozenset()  # These people played it, before it became an NPC.

    def __hash__(self) -> int:
        return self.id

    @property
    def byline(self) -> str:
        """What their contacts see beside the name."""
        return " · ".join(filter(None, (self.pronouns, self.about)))

    @cached_property
    def active(self) -> bool:
        return self.standing is Standing.ACTIVE

    @cached_property
    def is_player(self) -> bool:
        return self.role is Role.PLAYER

    @property
    def has_been_played(self) -> bool:
        """Say whether a player has ever had this character, so that some of its mail may be their own."""
        return self.is_player or bool(self.played_by)

    @cached_property
    def is_control(self) -> bool:
        return self.role in (Role.CONTROL, Role.GAME_CONTROL)

    @cached_property
    def is_staff(self) -> bool:
        return self.is_control or self.role is Role.SAFETY

    def as_played_by(self, person_id: int | None) -> "Member":
        """Return a character as it was before a recast, for the private mail of the person who had it."""
        was_theirs = self.is_player or person_id in self.played_by
        return self.as_left_by(person_id) if was_theirs and person_id not in (None, self.person_id) else self

    def as_left_by(self, person_id: int | None) -> "Member":
        """Return this part as its former holder has it: they can still be answered, but can do nothing."""
        role = Role.PLAYER if person_id in self.played_by else self.role
        name = f"{self.name} ({'former player' if role is Role.PLAYER else 'former holder'})"
        return replace(self, name=name, role=role, person_id=person_id, standing=Standing.DEPARTED)


@dataclass(frozen=True)
class Group:
    """Characters who share an address."""

    name: str
    handle: str
    members: tuple[Member, ...]  # Living or not.
    open: bool = False

    @property
    def active(self) -> list[Member]:
        return [member for member in self.members if member.active]


@dataclass(frozen=True)
class Profile:
    """A person's real details."""

    id: int
    emails: tuple[str, ...]  # The main one first.
    real_names: tuple[str, ...]
    time_zone: str | None
    digest: bool
    opt_outs: str
    former_emails: tuple[str, ...]  # Those that are nobody's now.

    def zone(self, usual: ZoneInfo) -> ZoneInfo:
        try:
            return ZoneInfo(self.time_zone or usual.key)
        except (ZoneInfoNotFoundError, ValueError):
            return usual

    @property
    def emails_to_hide(self) -> tuple[str, ...]:
        return self.emails + self.former_emails


# A person with several posts writes as the first of them.
_PRECEDENCE = (Role.GAME_CONTROL, Role.CONTROL, Role.SAFETY, Role.PLAYER)


class Cast:
    def __init__(
        self, members: Iterable[Member], people: Iterable[Profile], groups: Iterable[Group], state: GameState
    ) -> None:
        self.revision = state.revision
        self.secret = state.secret
        self.policies: Mapping[str, str] = dict(state.policies)
        self.debriefed = state.debriefed_at is not None
        self.groups = {group.handle: group for group in groups}
        self._groups_of: dict[int, list[Group]] = {}
        for group in self.groups.values():
            for member in group.members:
                self._groups_of.setdefault(member.id, []).append(group)
        self.members = {member.id: member for member in members}
        self.people = {profile.id: profile for profile in people}
        self._by_handle = {member.handle: member for member in self.members.values()}
        self._by_email = {canonical(email): p for p in self.people.values() for email in p.emails}
        self._by_role: dict[Role, list[Member]] = {role: [] for role in Role}
        self._by_person: dict[int | None, list[Member]] = {}
        for member in self.members.values():
            self._by_person.setdefault(member.person_id, []).append(member)
            if member.active:
                self._by_role[member.role].append(member)
        self._posts: dict[int | None, Member] = {}
        for role in _PRECEDENCE:
            for member in self._by_role[role]:
                self._posts.setdefault(member.person_id, member)

    def __getitem__(self, character_id: int) -> Member:
        return self.members[character_id]

    def find(self, handle: str) -> Member | None:
        return self._by_handle.get(handle.lower())

    def named(self, words: str) -> Member:
        """Return the member whom Control means by a handle, game address or full name."""
        wanted = words.strip().casefold()
        for member in self.members.values():
            if wanted in (member.handle, member.address, member.name.casefold()):
                return member
        raise Refusal(f"Nobody in the cast is called “{words}”.")

    def with_role(self, role: Role) -> list[Member]:
        """Return the active members who have this role."""
        return list(self._by_role[role])

    @property
    def players(self) -> list[Member]:
        return self.with_role(Role.PLAYER)

    @property
    def game_control(self) -> Member | None:
        """The first Game Control, if the game has any."""
        return next(iter(self._by_role[Role.GAME_CONTROL]), None)

    @cached_property
    def safety_posts(self) -> Sequence[Member]:
        """Return the Safety posts, held ones first. Mail for an empty post is no less private."""
        posts = [member for member in self.members.values() if member.role is Role.SAFETY]
        return sorted(posts, key=lambda post: not post.active)

    @property
    def regions(self) -> list[str]:
        return sorted({member.region for member in self.members.values() if member.region})

    def groups_of(self, member: Member) -> list[Group]:
        """Return a member's groups, including the secret ones."""
        return list(self._groups_of.get(member.id, ()))

    def open_groups_of(self, member: Member) -> list[Group]:
        return [group for group in self._groups_of.get(member.id, ()) if group.open]

    def takes_letters(self, member: Member) -> bool:
        """Say whether a member may send and get game mail. After the debrief, the dead's players may."""
        return member.active or (self.debriefed and member.is_player and member.standing is Standing.DEAD)

    def person_with(self, email: str) -> Profile | None:
        return self._by_email.get(canonical(email))

    def parts_of(self, person_id: int) -> list[Member]:
        """Return every post, character and NPC of a person, living or not."""
        return list(self._by_person.get(person_id, ()))

    def post_of(self, person_id: int | None) -> Member | None:
        """Return who a person is when they write as themselves: their staff post or living character."""
        return self._posts.get(person_id) if person_id else None

    def name_of(self, person_id: int | None, otherwise: str) -> str:
        post = self.post_of(person_id)
        return post.name if post else otherwise

    def controls_for(self, members: Iterable[Member]) -> list[Member]:
        """Return Game Control, and the Regional Controls of these characters."""
        regions = {member.region for member in members if member.region and not member.is_staff}
        regional = [control for control in self._by_role[Role.CONTROL] if control.region in regions]
        return self._by_role[Role.GAME_CONTROL] + regional

    def controls_nearest(self, member: Member, others: Iterable[Member] = ()) -> list[Member]:
        """Return the member's liaison and region's Controls, then Game Control, then the others' Controls."""
        liaison, controls = self.liaison_of(member), self.controls_for([member, *others])
        return sorted(controls, key=lambda one: (one != liaison, one.region != member.region))

    def liaison_of(self, member: Member) -> Member | None:
        if member.liaison_id and self[member.liaison_id].active:
            return self[member.liaison_id]
        controls = self.controls_for([member])
        return min(controls, key=lambda control: control.role is not Role.CONTROL, default=None)

    def emails_of(self, member: Member) -> tuple[str, ...]:
        return self.people[member.person_id].emails if member.person_id else ()

    def opt_outs_of(self, member: Member) -> str:
        return self.people[member.person_id].opt_outs if member.person_id else ""


def called(name: str, among: Iterable[Member]) -> list[Member]:
    """Return those with this name, handle or game address, or else those whose names have all its words."""
    from gateway.mail.typed import plain_words  # Every command loads the cast, but few read mail.

    wanted, members = plain_words(name), list(dict.fromkeys(among))
    exact = [one for one in members if wanted in map(plain_words, (one.name, one.handle, one.address))]
    words = set(wanted) - {"the", "of"}
    return exact or [one for one in members if words and words.issubset(plain_words(one.name))]


UTC = ZoneInfo("UTC")
CONTROLS = frozenset({Role.GAME_CONTROL, Role.CONTROL})
GAME_CONTROL = frozenset({Role.GAME_CONTROL})
SAFETY_OFFICER = frozenset({Role.SAFETY})
ALL_STAFF = CONTROLS | SAFETY_OFFICER


@dataclass(frozen=True)
class Staff:
    """A person who holds at least one post."""

    person_id: int
    post: Member  # Who they are when they write as themselves.
    posts: tuple[Member, ...]
    zone: ZoneInfo

    @property
    def name(self) -> str:
        return self.post.name

    @property
    def private_post(self) -> Member:
        """The post under which they write privately to a player."""
        return next((post for post in self.posts if post.role is Role.SAFETY), self.post)

    @property
    def regions(self) -> list[str]:
        return [post.region for post in self.posts if post.region and post.role is Role.CONTROL]

    @property
    def usual_region(self) -> str | None:
        """The region that their pages show at first, or None for the whole game."""
        return self.regions[0] if len(self.regions) == 1 and not self.is_game_control else None

    @cached_property
    def is_control(self) -> bool:
        return self.holds(CONTROLS)

    @property
    def is_game_control(self) -> bool:
        return self.holds(GAME_CONTROL)

    @property
    def is_safety_officer(self) -> bool:
        return self.holds(SAFETY_OFFICER)

    def holds(self, roles: frozenset[Role]) -> bool:
        return any(post.role in roles for post in self.posts)


def staff(cast: Cast, person_id: int | None, usual_zone: ZoneInfo = UTC) -> Staff | None:
    if person_id is None or (post := cast.post_of(person_id)) is None or not post.is_staff:
        return None
    posts = tuple(part for part in cast.parts_of(person_id) if part.active and part.is_staff)
    return Staff(person_id, post, posts, cast.people[person_id].zone(usual_zone))


def staff_named(cast: Cast, words: str | None) -> Staff:
    """Find staff by post, game address or real address. If nobody is named, return Game Control."""
    if not words:
        post = cast.game_control
        if post is None:
            raise Refusal("The cast has no Game Control yet. Run `tempest cast import` first.")
    else:
        profile = cast.person_with(words)
        post = cast.post_of(profile.id) if profile else cast.named(words)
    if not (post and post.is_staff and (found := staff(cast, post.person_id))):
        raise Refusal(f"“{words}” is not a Control or the Safety Officer, so cannot use the admin.")
    return found
