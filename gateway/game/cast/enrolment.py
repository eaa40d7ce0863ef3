"""The rules of the cast: what a name or address may be, who may be what, and who may change the staff.

An address belongs to one person, who is staff (and may voice NPCs) or plays one living character.
Every way of changing the cast checks its result here.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from gateway.errors import Refusal
from gateway.game.cast import stage
from gateway.game.cast.members import (
    EVERYONE,
    MAX_HANDLE,
    RESERVED,
    Addressing,
    Cast,
    Member,
    canonical,
    handle_for,
    staff,
)
from gateway.game.work import Work
from gateway.store.tables.cast import Role

MAX_NAME = 80
MAX_PRONOUNS = 40
MAX_ABOUT = 160
MAX_GROUPS = 20
MAX_ADDRESSES = 10
# Players are taught to write to the last two, whatever addresses the staff have.
_NOT_FOR_GROUPS = RESERVED | {EVERYONE, "control", "safety"}
_HANDLE = re.compile(r"[a-z0-9]+(?:[._-][a-z0-9]+)*")


def checked_name(words: str, what: str = "name") -> str:
    name = " ".join(unicodedata.normalize("NFC", words).split())
    if not name:
        raise Refusal(f"The {what} is missing.")
    if len(name) > MAX_NAME:
        raise Refusal(f"The {what} is longer than {MAX_NAME} letters.")
    if "@" in name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refusal(f"The {what} “{name}” may hold neither an @ nor a control character.")
    return name


def checked_handle(addressing: Addressing, words: str) -> str:
    """Read a handle from `alda` or from a whole game address."""
    written = words.strip().lower().removesuffix("@")
    handle = addressing.handle(written) if "@" in written else written
    if handle is None:
        raise Refusal(
            f"“{words}” is not a game address, which looks like alda or {addressing.address('alda')}. "
            "The real one goes under “email”."
        )
    if len(handle) > MAX_HANDLE or not _HANDLE.fullmatch(handle):
        raise Refusal(
            f"The game address “{words}” needs 1 to {MAX_HANDLE} plain letters or digits, "
            "with only a dot, dash or underscore between them."
        )
    if handle in RESERVED:
        raise Refusal(f"The game address “{handle}” is the gateway's own. Choose another.")
    return handle


def checked_pronouns(words: str) -> str:
    return _public_line(words, "pronouns", MAX_PRONOUNS)


def checked_about(words: str) -> str:
    return _public_line(words, "about", MAX_ABOUT)


def _public_line(words: str, column: str, longest: int) -> str:
    line = " ".join(unicodedata.normalize("NFC", words).split())
    if len(line) > longest:
        raise Refusal(f"Keep “{column}” to {longest} letters. Every contact sees it beside the name.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in line):
        raise Refusal(f"“{column.capitalize()}” may not hold a control character.")
    return line


def checked_groups(words: str) -> list[str]:
    """Read the names in a list such as `Dreamers; Salt Council`."""
    groups: dict[str, str] = {}
    for name in (checked_name(piece, "group") for piece in re.split(r"[;,\n]", words) if piece.strip()):
        handle = handle_for(name)
        if not handle:
            raise Refusal(f"The group “{name}” needs a plain letter or digit, to make its address from.")
        if handle in _NOT_FOR_GROUPS:
            raise Refusal(f"The address “{handle}” is the gateway's own. Give the group another name.")
        groups.setdefault(handle, name)
    if len(groups) > MAX_GROUPS:
        raise Refusal(f"One character may be in {MAX_GROUPS} groups at most.")
    return list(groups.values())


def checked_email(addressing: Addressing, words: str) -> str:
    """Read an address as it is pasted: `Robin <robin@example.org>` or `mailto:robin@example.org`."""
    from email_validator import EmailNotValidError, validate_email  # Slow to import, and seldom needed.

    written = words.strip().rpartition("<")[2].removesuffix(">").strip().lower().removeprefix("mailto:")
    try:
        valid = validate_email(written[:400], check_deliverability=False, allow_smtputf8=False)
    except EmailNotValidError as error:
        raise Refusal(f"“{words.strip()[:100]}” is not an email address. {error}") from None
    email = valid.ascii_email or valid.normalized
    # Gmail ignores dots in the name of the game's own mailbox too.
    domain = addressing.domain if addressing.domain.isascii() else addressing.domain.encode("idna").decode()
    mailbox = canonical(f"{addressing.mailbox_name or ''}@{domain}")
    local, _, host = canonical(email).rpartition("@")
    if mailbox in (f"@{host}", f"{local.partition('+')[0]}@{host}"):
        raise Refusal(f"{email} is one of the game's own addresses, so mail to it would go round in circles.")
    return email


def checked_emails(addressing: Addressing, words: str) -> tuple[str, ...]:
    """Read several addresses from one cell, the main one first."""
    if words.strip(";, \n") and "@" not in words:
        raise Refusal(f"“{words.strip()[:100]}” is not an email address. It has no @.")
    written = re.findall(r"<([^<>]*)>", words) if "<" in words else []
    if len(written) != words.count("@"):
        written = re.split(r"[;,\n]" if words.count("@") < 2 else r"[;,\s]", words)
    if len(written := [item for item in written if item.strip()]) > MAX_ADDRESSES:
        raise Refusal(f"One person may have {MAX_ADDRESSES} addresses at most.")
    if words.count("@") == 1:
        written = [words.strip(";, \n")]
    emails = [checked_email(addressing, item) for item in written]
    return tuple({canonical(email): email for email in emails}.values())


def faults_in(work: Work) -> Iterator[tuple[Member, Member | None, str]]:
    """Yield each broken rule as the member concerned, the member they clash with, and the cause."""
    cast = work.cast
    names: dict[str, Member] = {}
    for member in cast.members.values():
        namesake = names.setdefault(member.name.casefold(), member)
        if namesake is not member:
            yield member, namesake, f"Two of the cast are called {member.name}."
        if member.active:
            yield from _faults_of(cast, member, needs_region=work.game.ruleset.contact_locks)
    # Or a secret for the one would go to the other.
    regions = {handle_for(member.region): member for member in cast.members.values() if member.region}
    for group in cast.groups.values():
        if local := regions.get(group.handle):
            clash = f"The group {group.name} would have the address of the region {local.region}."
            yield group.members[0], local, f"{clash} Give the group another name."


def _faults_of(cast: Cast, member: Member, needs_region: bool) -> Iterator[tuple[Member, Member | None, str]]:
    if needs_region and not member.region and member.role in (Role.PLAYER, Role.CONTROL):
        hint = " One who looks after every region is a “game control”." if member.is_control else ""
        yield member, None, f"{member.name} needs a region.{hint}"
    if member.liaison_id and not cast[member.liaison_id].is_staff:
        yield member, cast[member.liaison_id], "A liaison must be a Control or the Safety Officer."
    if member.person_id is None:
        return
    others = [part for part in cast.parts_of(member.person_id) if part.active and part is not member]
    if member.role is Role.NPC:
        if not any(part.is_staff for part in others):
            yield member, None, f"{member.name} is an NPC, and needs a Control to voice them."
    elif member.is_player:
        for other in others:
            if other.is_staff or (other.is_player and other.id < member.id):
                rule = "A person is staff, or plays one living character."
                yield member, other, f"{member.name} and {other.name} would be the same person. {rule}"


def check_cast(work: Work) -> None:
    for _, _, cause in faults_in(work):
        raise Refusal(cause)


def gaps_in(work: Work) -> list[str]:
    """List what the cast lacks. A game can start without these, but should not."""
    cast, gaps = work.cast, []
    if not cast.game_control:
        gaps.append("Nobody has the role “game control”, who is copied on every letter.")
    if not cast.with_role(Role.SAFETY):
        gaps.append("Nobody has the role “safety”, so players have no Safety Officer to write to.")
    for group in cast.groups.values():
        if owner := cast.find(group.handle):
            gaps.append(f"Mail to {owner.address} goes to {owner.name}, and not to the group {group.name}.")
    if work.game.ruleset.contact_locks:
        covered = {control.region for control in cast.with_role(Role.CONTROL)}
        bare = sorted({player.region or "" for player in cast.players if player.region not in covered})
        gaps += [f"The region {region} has no Control of its own. Is it spelt right?" for region in bare]
    return gaps


# Whoever can set a post's address can read its mail and sign in as it. So only Game Control changes the
# staff, and only the Officer or the command line can hand on the Safety Officer's post.


@contextmanager
def within_authority(work: Work) -> Iterator[None]:
    """Refuse the changes made in this block if they are beyond the person at the admin."""
    before = work.cast
    yield
    after, actor = work.cast, staff(before, work.actor)
    if work.actor is None:
        return
    has_officer = any(member.role is Role.SAFETY for member in before.members.values())
    has_officer = has_officer and not stage.is_being_founded(work)
    for now in after.members.values():
        was = before.members.get(now.id)
        if not (now.is_staff or (was and was.is_staff)) or _post(before, was) == _post(after, now):
            continue
        if actor and was == now and now.person_id == actor.person_id:
            continue  # Their own addresses.
        if not (actor and actor.is_game_control):
            raise Refusal("Only Game Control can add or change Controls.")
        if has_officer and Role.SAFETY in (now.role, was and was.role) and not actor.is_safety_officer:
            raise Refusal(
                "The Safety Officer's mail is closed to other Controls, so that post cannot be changed here. "
                "Change the cast file, and run `tempest cast import` where the gateway runs."
            )


def _post(cast: Cast, member: Member | None) -> object:
    return member and (member.role, member.region, member.standing, member.person_id, cast.emails_of(member))
