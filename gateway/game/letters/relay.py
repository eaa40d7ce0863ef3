"""A letter's fate: sent with its Controls in Cc, held for Control, or paused by a Tap Out."""

from dataclasses import replace

from gateway.game import notice_types
from gateway.game.audience.belonging import is_in_a_report, letter_behind, with_confidant
from gateway.game.audience.check import NOBODY, Outgoing, Slip, find_slip
from gateway.game.cast.members import Member
from gateway.game.disclosure.facts import record_delivery
from gateway.game.disclosure.sharing import share_own_words
from gateway.game.letters.alerts import alert_controls, tell_of_changes
from gateway.game.letters.delivery import can_be_reached, deliver, record_parties
from gateway.game.letters.drafts import OutgoingLetter, seated
from gateway.game.letters.recipients import confidant_of, members_among, only_staff
from gateway.game.letters.review import Review, close_flags, raise_flags, review
from gateway.game.letters.to_groups import is_circular
from gateway.game.letters.trimming import could_be_trimmed
from gateway.game.outbox.copies import identity_of, is_for_officers_alone, masker_of
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.outbox.threads import file_letter, thread_to_join
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.masking.names import with_game_names
from gateway.mail.masking.substitutions import Record
from gateway.mail.message import Content
from gateway.store import letters, safety
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Source
from gateway.store.tables.letters import BLIND_COPY, REPORT, Kind, Letter, Privacy, Status, Verdict
from policies.policy import Notice


def stop_letter_to_nobody(work: Work, draft: OutgoingLetter) -> Outcome | None:
    readers = set(draft.seats)
    if draft.privacy is not Privacy.GAME:  # No Control is copied, so its writer's NPC is no reader.
        readers -= {part.handle for part in work.cast.parts_of(draft.submission.writer.person_id or 0)}
    if readers or not draft.voice.is_staff:
        return None
    tell_writer(work, draft.submission, notice_types.WHOM)
    return Outcome(Fate.ANSWERED, "It is addressed to nobody but its writer.")


def stop_mail_to_the_wrong_person(work: Work, draft: OutgoingLetter) -> Outcome | None:
    for member in seated(work, draft) if draft.people or draft.privacy is not Privacy.GAME else ():
        if _is_gone(work, draft, member):
            if draft.privacy is not Privacy.GAME:
                draft.submission.inbound.privacy = draft.privacy
            part = work.cast[member.id]
            tell_writer(
                work, draft.submission, notice_types.PERSON_GONE, name=part.name, taken_over=part.active
            )
            return Outcome(Fate.ANSWERED, f"The person who was {part.name} has left the game.")
    return None


def _is_gone(work: Work, draft: OutgoingLetter, reader: Member) -> bool:
    """Say whether the person who is meant can no longer have this letter, though their address remains."""
    if draft.privacy is Privacy.GAME:
        return reader != work.cast[reader.id]  # It waited for one player, who has been recast meanwhile.
    is_controls = reader.is_control or reader.role is Role.NPC
    replaced = is_controls and draft.people.get(reader.handle, reader.person_id) != reader.person_id
    return replaced or not can_be_reached(work, reader, draft.privacy)


def _checked(work: Work, draft: OutgoingLetter, letter: Letter | None = None) -> OutgoingLetter | Slip:
    """Make the one check of private words. A new letter that passes them to staff alone becomes private."""
    parent = draft.submission.parent
    readers = {member.person_id for member in seated(work, draft) if member.person_id}
    outgoing = Outgoing(
        draft.mail.content,
        # An address that is nobody's counts as a player's, or the difference would show who exists.
        readers=readers if all(map(work.cast.find, draft.seats)) else readers | {NOBODY},
        writer=draft.submission.writer.person_id,
        privacy=draft.privacy,
        is_letter=True,
        ancestors=[*parent.ancestors, parent.id] if parent else (),
        file_texts=[file.text for file in draft.extracted or ()],
        letter_id=letter.id if letter else None,
    )
    slip = find_slip(work, outgoing)
    if slip and (letter or not (slip.only_if_open and _could_be_private(work, draft))):
        return slip
    return replace(draft, cleared=readers, privacy=Privacy.OUT_OF_CHARACTER if slip else draft.privacy)


def _could_be_private(work: Work, draft: OutgoingLetter) -> bool:
    """Say whether it is among staff and at most one player, each writing as themselves."""
    characters = [one for one in (draft.voice, *members_among(work, draft.seats)) if not one.is_staff]
    return len(characters) <= 1 and all(one.is_player for one in characters)


def _stop_slip(work: Work, draft: OutgoingLetter, slip: Slip) -> Outcome:
    """Close the message to everybody but its writer, and tell only them."""
    submission = draft.submission
    is_officer = submission.writer.role is Role.SAFETY or draft.voice.role is Role.SAFETY
    submission.inbound.privacy = Privacy.SAFETY if is_officer else Privacy.OUT_OF_CHARACTER
    tell_writer(work, submission, notice_types.PRIVATE_WORDS, opening=slip.opening)
    return Outcome(
        Fate.ANSWERED, "It was not sent: it repeats private mail that one of its readers never had."
    )


def _cleared_after_waiting(work: Work, draft: OutgoingLetter, letter: Letter) -> OutgoingLetter | Outcome:
    """Reject a letter that nobody may release: it holds private words, or its reader has been replaced."""
    checked = _checked(work, draft, letter)
    if isinstance(checked, Slip):
        outcome = _stop_slip(work, draft, checked)
        letter.privacy = draft.submission.inbound.privacy
    elif gone := stop_mail_to_the_wrong_person(work, draft):
        outcome = gone
    else:
        return checked
    letter.status = Status.REJECTED
    close_flags(work, letters.flags_on(work.session, letter.id), Verdict.REJECTED)
    record_parties(work, letter, draft, seated(work, draft) if letter.privacy is Privacy.GAME else {})
    return outcome


def send_or_hold(
    work: Work, draft: OutgoingLetter, *, apart: bool = False, purpose: str | None = None
) -> Outcome:
    """Store a new letter and settle it. `apart` keeps it out of the thread that it answers.

    The check of private words comes first, so that no slip is stored as a letter or shown to Control.
    """
    checked = _checked(work, draft)
    if isinstance(checked, Slip):
        return _stop_slip(work, draft, checked)
    draft, submission, inbound = checked, draft.submission, draft.submission.inbound
    # Each reader's answer to a circular is a conversation of their own, which no other's Tap Out pauses.
    apart = apart or (draft.voice.is_player and is_circular(work, submission.parent))
    thread = None if apart else thread_to_join(work, submission.parent, Kind.LETTER, draft.privacy)
    draft, paused = heeding_tap_outs(work, draft, thread.id if thread else None)
    reviewed = review(work, draft)
    letter = Letter(
        kind=Kind.LETTER,
        status=_status(reviewed, paused),
        privacy=draft.privacy,
        sender_id=draft.voice.id,
        person_id=submission.writer.person_id,
        own_message_id=None if inbound.source is Source.ADMIN else submission.mail.message_id,
        inbound_id=inbound.id,
        purpose=purpose or _purpose(work, draft),
        about_id=draft.copy_of,
    )
    content = _fill_in(work, letter, draft)
    file_letter(work, letter, submission.parent, thread)
    inbound.letter_id, inbound.privacy = letter.id, letter.privacy
    for answer in submission.answers:  # Such as the receipt for orders that it holds.
        answer.behind_id = letter.id
    if letter.attachment_names and draft.extracted is None:
        inbound.files_unread = letter.privacy is not Privacy.GAME or is_in_a_report(work, letter)
    raise_flags(work, letter, reviewed.findings)
    return conclude(work, reviewed, letter, content)


def _purpose(work: Work, draft: OutgoingLetter) -> str | None:
    """An answer to any notice about a report is more of the report, and is guarded as one."""
    if draft.copy_of:
        return BLIND_COPY
    behind = letter_behind(work, draft.submission.parent)
    return REPORT if behind and is_in_a_report(work, behind) and only_staff(work, draft.seats) else None


def heeding_tap_outs(work: Work, draft: OutgoingLetter, thread_id: int | None) -> tuple[OutgoingLetter, bool]:
    """Take out those who left the thread, and say whether the letter must wait. Mail to staff never does."""
    if thread_id is None or only_staff(work, draft.seats):
        return draft, False
    standing = safety.standing_in(work.session, thread_id)
    left = {work.cast[tap_out.character_id].handle for tap_out in standing if tap_out.left_thread}
    seats = {handle: seat for handle, seat in draft.seats.items() if handle not in left}
    if only_staff(work, seats):
        return draft, True
    return replace(draft, seats=seats), any(not tap_out.left_thread for tap_out in standing)


def _masked(work: Work, draft: OutgoingLetter, record: Record) -> Content:
    people = [member.person_id for member in seated(work, draft)] if draft.privacy is Privacy.SAFETY else []
    if people and is_for_officers_alone(work, draft.privacy, people):
        return draft.mail.content
    readers = {member.address: member.name for member in members_among(work, draft.seats)}
    game_names = {
        box: readers[box.address] for box in (*draft.mail.to, *draft.mail.cc) if box.address in readers
    }
    content = with_game_names(draft.mail.content, game_names, record)
    writer = identity_of(work, draft.voice, draft.submission.writer.person_id)
    # A file for staff alone may be evidence, and has not been through the queue that does the slow part.
    return masker_of(work).mask(
        content,
        writer,
        record,
        strip_files=not only_staff(work, draft.seats),
        former_html=draft.submission.mail.content.html,
    )


def revise(work: Work, letter: Letter, reviewed: Review, paused: bool) -> Content:
    """Bring a waiting letter's row into line with a fresh review."""
    letter.status = _status(reviewed, paused)
    return _fill_in(work, letter, reviewed.draft)


def conclude(
    work: Work, reviewed: Review, letter: Letter, content: Content, *, quietly: bool = False
) -> Outcome:
    """Deliver the letter, or tell people why it waits. `quietly` is for a wait that they already know of."""
    draft = reviewed.draft
    if draft.has_waited:
        checked = _cleared_after_waiting(work, draft, letter)
        if isinstance(checked, Outcome):
            return checked
        draft = checked
    if letter.status is Status.SENT:
        readers = deliver(work, draft, letter, content)
        if reviewed.examination:
            record_delivery(work, reviewed.examination, letter, readers)
            if draft.shared:
                share_own_words(work, reviewed.examination, letter)
            work.game.ruleset.follow(work, draft.submission, letter)
        tell_of_changes(work, draft, letter)
        if draft.hid_a_group:
            tell_writer(work, draft.submission, notice_types.GROUP_HIDDEN, letter.id)
        return Outcome(Fate.RELAYED)

    record_parties(work, letter, draft, seated(work, draft))
    if letter.status is Status.PAUSED:
        if not quietly:
            _explain_pause(work, draft, letter)
        return Outcome(Fate.HELD, "Its thread is paused.")
    if not quietly:
        _explain_hold(work, reviewed, letter)
        alert_controls(work, reviewed, letter, content)
    return Outcome(Fate.HELD, reviewed.holds[0].evidence.summary)


def _explain_pause(work: Work, draft: OutgoingLetter, letter: Letter) -> None:
    """To call a letter paused in a thread that goes on would single out the reader who left it."""
    standing = safety.standing_in(work.session, letter.thread_id)
    if not all(tap_out.left_thread for tap_out in standing):
        tell_writer(work, draft.submission, notice_types.PAUSED, letter.id)
        return
    for tap_out in standing:
        player, confidant = work.cast[tap_out.character_id], confidant_of(work, tap_out)
        if confidant and player.handle in draft.seats:
            values = {"player": player, "writer": draft.voice, "subject": letter.subject, "number": letter.id}
            send(work, notice_types.KEPT_BACK, values, [confidant], privacy=with_confidant(confidant))


def _explain_hold(work: Work, reviewed: Review, letter: Letter) -> None:
    draft = reviewed.draft
    reasons: dict[str, Notice] = {}
    for finding in reviewed.holds:
        if finding.notice:
            reasons.setdefault(finding.notice.wording, finding.notice)
    values = {
        "reasons": list(reasons.values()),
        "only_bcc": letter.is_blind_copy,
        "can_trim": could_be_trimmed(work, reviewed),
        "entered": draft.submission.inbound.submitted,
        "over": work.last_turn_is_over,
        "debriefed": work.cast.debriefed,
    }
    tell_writer(work, draft.submission, notice_types.HELD, letter.id, **values)


def _status(reviewed: Review, paused: bool) -> Status:
    if reviewed.holds:
        return Status.HELD
    return Status.PAUSED if paused else Status.SENT


def _fill_in(work: Work, letter: Letter, draft: OutgoingLetter) -> Content:
    """Put the draft on the letter's row, masked, and return it so."""
    content = _masked(work, draft, record := Record())
    letter.substitutions = [each._asdict() for each in record.made]
    known = {member.handle for member in members_among(work, draft.seats)}
    letter.unknown = [handle for handle in draft.seats if handle not in known]
    letter.groups = list(draft.groups)
    letter.subject, letter.text = content.subject, content.text
    letter.attachment_names = [attachment.filename for attachment in content.attachments]
    return content
