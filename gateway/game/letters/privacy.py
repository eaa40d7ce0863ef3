"""How private a message is. That is settled here, once, on arrival, and `audience` then guards it.

Game mail is open to every Control. Out-of-character mail is open to the people on it, and safety mail to
them and the Safety Officer. Every Control reads the inbox, so a row there gets its subject only from
`mark_inbox_row`, which closes it in the same breath if it may be private.
"""

import re
from collections.abc import Collection, Sequence

from gateway.game.audience.belonging import people_on
from gateway.game.audience.check import Outgoing, find_slip
from gateway.game.cast.members import Member
from gateway.game.letters.recipients import (
    Message,
    members_among,
    only_safety,
    only_staff,
    own_tap_out,
    shown_name,
)
from gateway.game.letters.tap_out_phrases import plainly_taps_out
from gateway.game.outbox.copies import LOOP_HEADER, loop_marker
from gateway.game.outbox.threads import mentioned_ids
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.message import Mail
from gateway.mail.subjects import Prefix, outer_prefix
from gateway.mail.typed import first_line
from gateway.store import letters
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Inbound, Source
from gateway.store.tables.letters import Letter, Privacy

LONGEST_SUBJECT = 300
AUTOMATIC_SUBJECT = "(automatic mail)"
_OUT_OF_CHARACTER = re.compile(r"\b(?:ooc|out[ -]of[ -]character)\b", re.IGNORECASE)


def of_envelope(work: Work, envelope_to: Sequence[str]) -> Privacy:
    """Judge a message's privacy by its envelope, which is all that is known before it is read."""
    officers = {officer.address for officer in work.cast.safety_posts}
    return Privacy.SAFETY if any(address.lower() in officers for address in envelope_to) else Privacy.GAME


def mark_inbox_row(work: Work, inbound: Inbound, mail: Mail, message: Message | None = None) -> None:
    """Without `message`, no writer is proved, and mail that looks private is closed on that look alone."""
    inbound.subject = mail.content.subject[:LONGEST_SUBJECT]
    if message:
        inbound.privacy = _of_message(work, message)
        return
    answered = {letter.privacy for letter in letters.named(work.session, mentioned_ids(mail), None)}
    if answered != {Privacy.GAME} and by_machine(work, inbound, mail):
        # Its subject repeats that of some mail of ours, such as "Please check in with Ada".
        inbound.subject = AUTOMATIC_SUBJECT
    looks_personal = Privacy.OUT_OF_CHARACTER in answered or _is_marked(mail) or plainly_taps_out(mail)
    if Privacy.SAFETY in answered or _names_an_officer(work, mail):
        inbound.privacy = Privacy.SAFETY
    elif inbound.privacy is Privacy.GAME and looks_personal:
        inbound.privacy = Privacy.OUT_OF_CHARACTER


def of_letter(work: Work, submission: Submission, voice: Member, handles: Collection[str]) -> Privacy:
    """A letter that two players can read is game mail, whatever it calls itself."""
    inherited = submission.parent.privacy if submission.parent else None
    if only_safety(work, handles):
        return Privacy.SAFETY
    if voice.role is Role.SAFETY and (inherited is not Privacy.GAME or len(handles) == 1):
        return Privacy.SAFETY
    # So that an answer finds them, and not whoever plays the character now.
    if work.cast[voice.id].person_id != voice.person_id:
        return Privacy.OUT_OF_CHARACTER
    if submission.writer.is_staff and _answers_a_former_player(work, submission.parent, handles):
        return Privacy.OUT_OF_CHARACTER
    if voice.is_staff:
        one_to_one = sum(not reader.is_staff for reader in members_among(work, handles)) <= 1
    else:
        one_to_one = voice.is_player and only_staff(work, handles)
    answers_private = inherited in (Privacy.OUT_OF_CHARACTER, Privacy.SAFETY)
    # What a player tells staff in a thread that they tapped out of is often their reason.
    if one_to_one and (_is_marked(submission.mail) or answers_private or own_tap_out(work, submission)):
        return Privacy.OUT_OF_CHARACTER
    return Privacy.GAME


def of_report(work: Work, message: Message, *, about_staff: bool, letter_is_sure: bool) -> Privacy:
    """A report that may concern a Control goes to the Officer. With none, it is closed to the accused."""
    for_the_officer = about_staff or not letter_is_sure or message.inbound.privacy is Privacy.SAFETY
    if for_the_officer and work.cast.with_role(Role.SAFETY):
        return Privacy.SAFETY
    return Privacy.OUT_OF_CHARACTER if about_staff or not message.writer.active else Privacy.GAME


def is_under_story_rules(work: Work, privacy: Privacy, handles: Collection[str]) -> bool:
    """Only what is confided to staff is spared. A private word to a player may quote other people's story."""
    return privacy is Privacy.GAME or not only_staff(work, handles)


def by_machine(work: Work, inbound: Inbound, mail: Mail) -> bool:
    """Say whether it is a bounce, an automatic reply or our own mail. Any may quote private mail."""
    no_return_address = inbound.source is Source.SMTP and inbound.envelope_from in ("", "<>")
    return bool(mail.automatic) or no_return_address or mail.header(LOOP_HEADER) == loop_marker(work)


def _answers_a_former_player(work: Work, parent: Letter | None, handles: Collection[str]) -> bool:
    people = people_on(work, parent)
    players = [
        each for each in members_among(work, handles) if each.has_been_played and each.handle in people
    ]
    return any(not player.as_played_by(people[player.handle]).active for player in players)


def _of_message(work: Work, message: Message) -> Privacy:
    """Until it is a letter, if it ever is, a message stays as private as what it answers."""
    if only_safety(work, message.seats) or message.writer.role is Role.SAFETY:
        return Privacy.SAFETY
    # The bare address under the Officer's name is not delivered on a guess, but it is closed on one.
    officers = {officer.name.casefold() for officer in work.cast.safety_posts}
    if message.unclear and any(shown_name(mailbox) in officers for mailbox in message.mail.to):
        return Privacy.SAFETY
    players = sum(not only_staff(work, [handle]) for handle in message.seats) + (not message.writer.is_staff)
    if message.seats and players <= 1 and _is_marked(message.mail):
        return Privacy.OUT_OF_CHARACTER
    inherited = message.parent.privacy if message.parent else Privacy.GAME
    return Privacy.OUT_OF_CHARACTER if inherited is Privacy.GAME and _strays(work, message) else inherited


def _strays(work: Work, message: Message) -> bool:
    """Say whether it holds private words. An ordinary letter is spared this, as its readers are checked."""
    own = {part.handle for part in work.cast.parts_of(message.writer.person_id or 0)}
    # It may wait, or be answered, under the subject of private mail that it does not name as its parent.
    is_unthreaded = not message.parent and outer_prefix(message.mail.content.subject) is not Prefix.NONE
    if message.seats.keys() - own and message.writer.active and not (message.unclear or is_unthreaded):
        return False
    if _is_marked(message.mail) and not (message.seats or message.to_orders or message.to_notices):
        return True
    outgoing = Outgoing(message.mail.content, (), message.writer.person_id, is_letter=True)
    return find_slip(work, outgoing) is not None


def _is_marked(mail: Mail) -> bool:
    return bool(_OUT_OF_CHARACTER.search(f"{mail.content.subject} {first_line(mail)}"))


def _names_an_officer(work: Work, mail: Mail) -> bool:
    cast = work.cast
    readers = {work.game.addressing.handle(mailbox.address) for mailbox in (*mail.to, *mail.cc)}
    writers = {cast.post_of(person.id) for box in mail.senders if (person := cast.person_with(box.address))}
    return any(officer.handle in readers or officer in writers for officer in cast.safety_posts)
