"""A letter on its way: who speaks, to whom, and how privately."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gateway.game.audience.belonging import people_on
from gateway.game.cast.members import Member
from gateway.game.disclosure.sharing import without_share
from gateway.game.letters import privacy, to_groups
from gateway.game.letters.attachments import extracted_from, still_attached
from gateway.game.letters.recipients import Message, members_among
from gateway.game.letters.rereading import with_quote_compared
from gateway.game.letters.voice import Voice, choose_voice, without_quoted_labels
from gateway.game.outbox.threads import without_tags
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.attachments.extracted import Extracted
from gateway.mail.attachments.extraction import needs_extraction
from gateway.mail.message import Mail
from gateway.mail.parse import read_mail
from gateway.mail.quoting.trimming import trim, without_label
from gateway.store import letters, messages, safety
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Letter, Privacy, Seat, Thread


@dataclass(frozen=True)
class OutgoingLetter:
    submission: Submission
    mail: Mail  # As it would go out, but not yet masked.
    voice: Member
    seats: Mapping[str, Seat]
    privacy: Privacy
    extracted: Sequence[Extracted] | None = None  # It is None until the attachments have been read.
    # Real addresses, which the writer's own mail app has already written to.
    outside: Sequence[str] = ()
    # For private mail: the person meant by a handle, where that may not be who has the part now.
    people: Mapping[str, int] = field(default_factory=dict)
    voice_in_doubt: bool = False
    has_waited: bool = False  # As a held or paused letter.
    # A Bcc may arrive after the rest of its letter, which then has this id.
    copy_of: int | None = None
    # Handles of the groups that it is addressed to, whose members are in `seats`.
    groups: Sequence[str] = ()
    hid_a_group: bool = False  # Something that would show a secret one was taken out.
    shared: bool = False  # Its writer began it with SHARE.
    cleared: Collection[int] | None = None  # The people for whom it has passed the check of private words.


def new_draft(work: Work, message: Message) -> OutgoingLetter:
    voice, outgoing, shared = _read_labels(work, message, message.seats)
    # Reply All keeps a Control's own addresses. Their post comes back in Cc if the letter concerns it.
    own = {voice.member.handle, message.writer.handle}
    seats = {handle: seat for handle, seat in message.seats.items() if handle not in own}
    seats, groups = to_groups.seat_members(work, message.writer, voice.member, seats)
    outgoing, hid = to_groups.keeping_secrets(work, message, outgoing, seats, groups)
    closed = privacy.of_letter(work, replace(message, mail=outgoing), voice.member, seats)
    people = {} if closed is Privacy.GAME else people_on(work, message.parent) | message.people
    extracted = extracted_from(work, message.inbound) if needs_extraction(outgoing) else None
    return OutgoingLetter(
        message,
        outgoing,
        voice.member,
        seats,
        closed,
        still_attached(extracted, message.mail, outgoing),
        message.outside,
        people,
        voice_in_doubt=voice.in_doubt,
        groups=groups,
        hid_a_group=hid,
        shared=shared,
    )


def stored_draft(work: Work, letter: Letter) -> OutgoingLetter:
    """Read a waiting letter again, from the mail as it arrived."""
    assert letter.inbound_id and letter.sender_id and letter.person_id
    inbound = work.session.get_one(Inbound, letter.inbound_id)
    mail = read_mail(messages.raw_mail(work.session, [inbound.id])[inbound.id])
    voice = work.cast[letter.sender_id]
    if letter.person_id in voice.played_by:
        voice = replace(voice, role=Role.PLAYER)  # It was written under a player's rules, and stays so.
    # The part may have changed hands, and it is the writer's real name that must be hidden.
    as_then = replace(voice, person_id=letter.person_id)
    writer = as_then if voice.is_player else work.cast.post_of(letter.person_id) or as_then
    parent = work.session.get(Letter, letter.parent_id) if letter.parent_id else None
    mail = with_quote_compared(work, mail, parent, letter.person_id)
    submission = Submission(inbound, mail, writer, parent)

    visible = [work.game.addressing.handle(mailbox.address) for mailbox in (*mail.to, *mail.cc)]
    seats = {handle: Seat.TO if handle in visible else Seat.BCC for handle in letter.unknown}
    for party in letters.parties(work.session, letter.id):
        if party.seat not in (Seat.FROM, Seat.ADDED):
            seats[work.cast[party.character_id].handle] = party.seat
    # In the order typed, so that those who exist cannot be told from those who do not.
    order = sorted(
        seats, key=lambda handle: (visible.index(handle) if handle in visible else len(visible), handle)
    )
    _, outgoing, shared = _read_labels(work, submission, seats)
    # A group may have been opened since.
    seats, opened = to_groups.seat_members(work, writer, voice, {handle: seats[handle] for handle in order})
    groups = (*letter.groups, *opened)
    outgoing, hid = to_groups.keeping_secrets(work, submission, outgoing, seats, groups)
    extracted = still_attached(extracted_from(work, inbound), mail, outgoing)
    return OutgoingLetter(
        submission,
        outgoing,
        voice,
        seats,
        letter.privacy,
        extracted,
        people=people_on(work, letter),
        has_waited=True,
        groups=groups,
        hid_a_group=hid,
        shared=shared,
    )


def seated(work: Work, draft: OutgoingLetter) -> dict[Member, Seat]:
    """Return the recipients who exist. A private answer is still for the player who has been recast."""
    members = members_among(work, draft.seats)
    return {
        member.as_played_by(draft.people.get(member.handle)): draft.seats[member.handle] for member in members
    }


def _read_labels(work: Work, submission: Submission, seats: Mapping[str, Seat]) -> tuple[Voice, Mail, bool]:
    """Return the voice, the mail without its labels, and whether it says SHARE above or below any AS."""
    mail, above = without_share(submission.mail)
    submission = replace(submission, mail=mail)
    voice = choose_voice(work, submission, seats)
    mail = _outgoing(work, submission, voice)
    mail, below = without_share(mail) if voice.stated else (mail, False)
    return voice, mail, above or below


def _outgoing(work: Work, submission: Submission, voice: Voice) -> Mail:
    if submission.writer.is_player:
        return trim(submission.mail, history=True) if _quotes_a_tap_out(work, submission) else submission.mail
    mail, parent = submission.mail, submission.parent
    tag = work.session.get_one(Thread, parent.thread_id).tag if parent else ""
    mail = without_quoted_labels(work, without_label(mail) if voice.stated else mail, submission.writer)
    return without_tags(work, mail, tag)


def _quotes_a_tap_out(work: Work, submission: Submission) -> bool:
    """Once a thread reopens, the last message in it, in the player's own mail app, is their Tap Out."""
    parent = submission.parent
    if parent is None or parent.is_named_by(submission.mail.in_reply_to):
        return False
    return safety.ever_in(work.session, parent.thread_id, submission.writer.id)
