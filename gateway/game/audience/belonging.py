"""Whose stored mail is: who wrote it, which staff may read it, and whom an answer to it is for."""

from collections.abc import Iterable

from gateway.game.cast.members import Member
from gateway.game.notice_types import KNOWN_TO_READERS_ALONE, NEVER_SHOWN_IN_THE_ADMIN
from gateway.game.work import Work
from gateway.store import letters, safety
from gateway.store.archive import Reader, readable_letter
from gateway.store.failures import Failure
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import REPORT, Kind, Letter, Privacy


def reader_at_the_admin(work: Work) -> Reader | None:
    """Describe whoever is acting, for `store.archive.readable`. Return None unless they are staff."""
    roles = {part.role for part in work.cast.parts_of(work.actor or 0) if part.active and part.is_staff}
    if work.actor is None or not roles:
        return None
    is_officer = Role.SAFETY in roles
    stands_in = Role.GAME_CONTROL in roles and not work.cast.with_role(Role.SAFETY)
    closed, hidden = KNOWN_TO_READERS_ALONE, NEVER_SHOWN_IN_THE_ADMIN
    return Reader(work.actor, roles != {Role.SAFETY}, is_officer, is_officer or stands_in, closed, hidden)


def may_read(work: Work, letter: Letter) -> bool:
    """The command line and the gateway itself may read anything."""
    if work.actor is None:
        return True
    reader = reader_at_the_admin(work)
    return reader is not None and readable_letter(work.session, reader, letter.id) is not None


def is_private(mail: Failure | Letter) -> bool:
    """Say whether even its existence is private. Who is told to drop a thread shows who tapped out."""
    return mail.privacy is not Privacy.GAME or mail.purpose in KNOWN_TO_READERS_ALONE


def staff_for(work: Work, failure: Failure) -> list[Member]:
    """Return the posts that may see this failure, retry it and give it up."""
    cast = work.cast
    if not is_private(failure):
        return cast.with_role(Role.GAME_CONTROL) + cast.with_role(Role.CONTROL)
    officers = cast.with_role(Role.SAFETY)
    if failure.privacy is Privacy.SAFETY and officers:
        return officers
    people = {party.person_id for party in letters.parties(work.session, failure.letter_id)}
    on_it = [post for person in people if person and (post := cast.post_of(person)) and post.is_staff]
    if on_it and failure.kind is Kind.LETTER:
        return on_it
    # Somebody must notice when the alert of a Tap Out, or its acknowledgement, goes astray.
    return on_it + (officers or cast.with_role(Role.GAME_CONTROL))


def with_confidant(confidant: Member | None) -> Privacy:
    """Return the privacy of mail that is for a player and this one member of staff."""
    return Privacy.SAFETY if confidant and confidant.role is Role.SAFETY else Privacy.OUT_OF_CHARACTER


def is_in_a_report(work: Work, letter: Letter) -> bool:
    return safety.first_purpose(work.session, letter.thread_id) == REPORT


def is_personal(work: Work, letter: Letter) -> bool:
    """Say whether it is private, or a report, or passed between one player and staff alone."""
    if letter.privacy is not Privacy.GAME or is_in_a_report(work, letter):
        return True
    if letter.kind is not Kind.LETTER or letter.groups:
        return False
    characters = _characters(work, (party.character_id for party in letters.parties(work.session, letter.id)))
    return len(characters) == 1 and characters[0].has_been_played


def is_between_characters(work: Work, letter: Letter, parties: letters.Parties) -> bool:
    return letter.kind is Kind.LETTER and len(_characters(work, (one.character_id for one in parties))) > 1


def letter_behind(work: Work, mail: Letter | None) -> Letter | None:
    """Return the person's letter that led to this mail of the gateway's, if one did."""
    return work.session.get(Letter, mail.behind_id) if mail and mail.behind_id else None


def people_on(work: Work, letter: Letter | None) -> dict[str, int]:
    """Return who was behind each address on a personal letter. An answer is for them, recast or not.

    A private notice has the people of the private letter behind it, too.
    """
    if letter is None or not is_personal(work, letter):
        return {}
    parties, behind = letters.parties(work.session, letter.id), letter_behind(work, letter)
    people = {work.cast[party.character_id].handle: party.person_id for party in parties if party.person_id}
    return people_on(work, behind) | people if behind and behind.privacy is not Privacy.GAME else people


def _characters(work: Work, character_ids: Iterable[int]) -> list[Member]:
    return [member for each in character_ids if not (member := work.cast[each]).is_staff]


def writer_of(work: Work, person_id: int | None) -> Member | None:
    """Return the person's post or living character, or failing that the last one that they had."""
    if person_id is None:
        return None
    earlier = [part for part in work.cast.parts_of(person_id) if part.role is not Role.NPC]
    if earlier:
        return work.cast.post_of(person_id) or earlier[-1]
    recast = letters.last_character_played(work.session, person_id)
    return work.cast[recast].as_left_by(person_id) if recast else None
