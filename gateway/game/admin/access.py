"""Who may enter the admin: single-use links, sessions and API tokens; and each one's own preferences.

A key names a person and nothing more. Their roles are read from the cast at every use, so someone who
stops being staff is shut out at once.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast.members import Cast, Member
from gateway.game.outbox import notices
from gateway.game.ruleset import Ruleset
from gateway.game.work import Game, Work
from gateway.mail.compose import compose_body
from gateway.mail.message import Content
from gateway.store import admin, messages
from gateway.store.tables.admin import AccessKey, KeyKind
from gateway.store.tables.cast import Person, Role
from gateway.store.tables.letters import Privacy

LINK_LIFE = timedelta(hours=1)
SESSION_LIFE = timedelta(days=30)
TOKEN_PREFIX = "tempest_"
WITHOUT_LINK = "A sign-in link."
_LINK = re.compile(r"login(?:/|%2F)([0-9a-f]{40})")  # Link checkers escape the slash.
MOST_QUOTED_LINKS = 20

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
        """Who they are in a private word with a player."""
        return next((post for post in self.posts if post.role is Role.SAFETY), self.post)

    @property
    def regions(self) -> list[str]:
        return [post.region for post in self.posts if post.region and post.role is Role.CONTROL]

    @property
    def usual_region(self) -> str | None:
        """Where their pages start. None is the whole game."""
        return self.regions[0] if len(self.regions) == 1 and not self.is_game_control else None

    @property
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


def staff(cast: Cast, person_id: int | None, usual_zone: ZoneInfo = Ruleset.zone) -> Staff | None:
    if person_id is None or (post := cast.post_of(person_id)) is None or not post.is_staff:
        return None
    posts = tuple(part for part in cast.parts_of(person_id) if part.active and part.is_staff)
    return Staff(person_id, post, posts, cast.people[person_id].zone(usual_zone))


def staff_named(cast: Cast, words: str | None) -> Staff:
    """By post, game address or real address. With no words, Game Control."""
    if not words:
        posts = cast.with_role(Role.GAME_CONTROL)
        if not posts:
            raise Refusal("The cast has no Game Control yet. Run `tempest cast import` first.")
        person_id = posts[0].person_id
    else:
        profile = cast.person_with(words)
        person_id = profile.id if profile else _holder_of(cast.named(words))
    found = staff(cast, person_id)
    if found is None:
        raise Refusal(f"“{words}” is not a Control or the Safety Officer, so cannot use the admin.")
    return found


def sign_in_link(work: Work, person_id: int) -> str:
    return f"{work.game.settings.admin_base}/login/{_issue(work, KeyKind.LINK, person_id, LINK_LIFE)}"


def holder(work: Work, kind: KeyKind, secret: str) -> Staff | None:
    """Whose key this is, if it is still good. Looking spends nothing."""
    key = _key(work, kind, secret)
    return staff(work.cast, key.person_id, work.game.ruleset.zone) if key else None


def sign_in(work: Work, link_secret: str) -> str:
    """Spend a link, and return the secret of the session that it starts."""
    key = _key(work, KeyKind.LINK, link_secret)
    if key is None or staff(work.cast, key.person_id) is None:
        raise Refusal("That link has been used or has expired. Ask for a new one.")
    work.session.delete(key)
    return start_session(work, key.person_id)


def start_session(work: Work, person_id: int) -> str:
    work.actor = person_id
    work.audit("Signed in.")
    return _issue(work, KeyKind.SESSION, person_id, SESSION_LIFE)


def spend_links_in(work: Work, text: str) -> None:
    """A link that comes back in game mail, forwarded or quoted, is about to be read by other people."""
    if found := _LINK.findall(text):
        admin.drop_links(work.session, [_digest(secret) for secret in found[:MOST_QUOTED_LINKS]])


def sign_out(work: Work, session_secret: str) -> None:
    if key := _key(work, KeyKind.SESSION, session_secret):
        work.session.delete(key)


def sign_out_everywhere(work: Work, person_id: int) -> None:
    admin.drop_links_and_sessions(work.session, person_id)
    work.audit("Signed out on every device.")


def live_keys(work: Work, kind: KeyKind) -> list[AccessKey]:
    return admin.live_keys(work.session, kind, work.now)


def make_token(work: Work, owner: Staff, label: str) -> str:
    label = " ".join(label.split())
    if not label:
        raise Refusal("Give the token a name, so that you can revoke it later.")
    if any(key.label == label for key in live_keys(work, KeyKind.TOKEN)):
        raise Refusal(f"There is already a token called “{label}”.")
    work.audit(f"Made the API token “{label}” for {owner.name}.")
    return _issue(work, KeyKind.TOKEN, owner.person_id, None, label)


def revoke_token(work: Work, label: str) -> None:
    key = next((key for key in live_keys(work, KeyKind.TOKEN) if key.label == label), None)
    if key is None:
        raise Refusal(f"There is no token called “{label}”.")
    work.session.delete(key)
    work.audit(f"Revoked the API token “{label}”.")


def _issue(work: Work, kind: KeyKind, person_id: int, life: timedelta | None, label: str = "") -> str:
    if staff(work.cast, person_id) is None:
        raise Refusal("Only a Control or the Safety Officer can use the admin.")
    admin.drop_expired_keys(work.session, work.now)
    # Hex, because mail apps drop a closing `-` or `_` from a link.
    secret = (TOKEN_PREFIX if kind is KeyKind.TOKEN else "") + secrets.token_hex(20)
    work.session.add(
        AccessKey(
            kind=kind,
            person_id=person_id,
            digest=_digest(secret),
            label=label,
            made_at=work.now,
            expires_at=work.now + life if life else None,
        )
    )
    return secret


def _key(work: Work, kind: KeyKind, secret: str) -> AccessKey | None:
    key = admin.key_with(work.session, _digest(secret))
    if key is None or key.kind is not kind or (key.expires_at and key.expires_at <= work.now):
        return None
    return key


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _holder_of(post: Member) -> int | None:
    return post.person_id if post.is_staff else None


@cache
def time_zones() -> tuple[str, ...]:
    """The names that people know, such as `Europe/London`."""
    places = (name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return ("UTC", *sorted(places))


def choose_digest(work: Work, person_id: int, digest: bool) -> None:
    person = work.session.get_one(Person, person_id)
    if digest != person.digest:
        work.audit("Chose a daily digest." if digest else "Chose to get every letter.")
    person.digest = digest


def set_preferences(work: Work, person_id: int, *, digest: bool, time_zone: str) -> None:
    person = work.session.get_one(Person, person_id)
    if time_zone not in (*time_zones(), person.time_zone):
        raise Refusal(f"“{time_zone}” is not a time zone. Choose one such as Europe/London.")
    choose_digest(work, person_id, digest)
    person.time_zone = time_zone


MOST_LIVE_LINKS = 3  # So that a stranger cannot flood a Control's mailbox, or spend the provider's quota.


def mail_sign_in_link(game: Game, email: str) -> None:
    # Looked at first without the writer's lock, so that strangers' requests never hold up the mail.
    with game.reading() as work:
        if not _recipient(work, email):
            return
    with game.writing() as work:
        if person := _recipient(work, email):
            send_sign_in_link(work, person)


def send_sign_in_link(work: Work, person: Staff) -> None:
    values = {"link": sign_in_link(work, person.person_id)}
    letter = notices.send(work, notice_types.SIGN_IN, values, [person.post], privacy=Privacy.OUT_OF_CHARACTER)
    letter.text = WITHOUT_LINK


def forget_mailed_links(work: Work) -> None:
    """The outbox needs a link until it has gone. After that, no copy of the database may hold it."""
    body = compose_body(Content("", WITHOUT_LINK))
    for letter_id in admin.mailed_links(work.session, work.now - LINK_LIFE):
        if messages.bodies(work.session, [letter_id]).get(letter_id, body) != body:
            messages.replace_body(work.session, letter_id, body)


def _recipient(work: Work, email: str) -> Staff | None:
    profile = work.cast.person_with(email)
    person = staff(work.cast, profile.id) if profile else None
    if person is None:
        return None
    live = sum(key.person_id == person.person_id for key in live_keys(work, KeyKind.LINK))
    return person if live < MOST_LIVE_LINKS else None
