"""Whom a message is for, and the steps that stop one which is for nobody who may have it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from gateway.game import notice_types
from gateway.game.audience.belonging import people_on
from gateway.game.cast import contacts, groups
from gateway.game.cast.members import BARE, NOTICES, ORDERS, RESERVED, Member
from gateway.game.outbox.notices import tell_writer
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.message import WRITTEN_ADDRESS, Mailbox
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.store import letters, safety
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Kind, Privacy, SafetyCall, Seat, TapOut

_SAFETY = "safety"


@dataclass
class Message(Submission):
    """Mail from one of the cast, with its addresses read."""

    # Characters' handles as they were typed, whether or not anybody has them.
    seats: dict[str, Seat] = field(default_factory=dict)
    to_orders: bool = False
    to_notices: bool = False
    # Mail to the mailbox's bare address that could be meant for anyone.
    unclear: bool = False
    # Real addresses, which the writer's own mail app has already written to.
    outside: list[str] = field(default_factory=list)
    people: dict[str, int] = field(default_factory=dict)  # It is copied from `Incoming.people`.
    # What became of its orders, if it goes on as a letter too.
    orders_outcome: Outcome | None = None


def read_addressees(work: Work, submission: Submission, people: dict[str, int]) -> Message:
    mail = submission.mail
    message = Message(submission.inbound, mail, submission.writer, submission.parent, people=people)
    envelope = [Mailbox("", address.lower()) for address in submission.inbound.envelope_to]
    bare = []
    for seat, mailboxes in ((Seat.TO, mail.to), (Seat.CC, mail.cc), (Seat.BCC, envelope)):
        for mailbox in mailboxes:
            handle = work.game.addressing.handle(mailbox.address)
            if handle is None:
                person = work.cast.person_with(mailbox.address)
                if seat is not Seat.BCC and not (person and person.id == submission.writer.person_id):
                    message.outside.append(mailbox.address)
            elif handle != BARE:
                _seat(work, message, handle, seat)
            elif seat is not Seat.BCC:
                bare.append((mailbox, seat))
    for mailbox, seat in bare:
        _seat_bare(work, message, mailbox, seat)
    # Reply All keeps the replier's own address.
    if not submission.writer.is_staff:
        message.seats.pop(submission.writer.handle, None)
    return message


def stop_reply_to_alert(work: Work, message: Message) -> Outcome | None:
    if (message.seats and only_staff(work, message.seats)) or not _follows_an_alert(
        work, message, bool(message.seats)
    ):
        return None
    tell_writer(work, message, notice_types.REACHED_NOBODY)
    return Outcome(Fate.ANSWERED, "A reply to an alert reaches no player.")


def stop_unclear_address(work: Work, message: Message) -> Outcome | None:
    if not message.unclear:
        return None
    tell_writer(work, message, notice_types.WHOM)
    return Outcome(Fate.FOR_CONTROL, "It went to the mailbox's own address, which names no character.")


def stop_departed_writer(work: Work, message: Message) -> Outcome | None:
    """Somebody who has left the game can still write to its staff."""
    may_reach = work.cast.takes_letters(message.writer) or only_staff(work, message.seats)
    if message.writer.active or (may_reach and not message.to_orders):
        return None
    tell_writer(work, message, notice_types.NOT_PLAYING)
    return Outcome(Fate.FOR_CONTROL, f"{message.writer.name} is no longer in play.")


def find_readers_for_gateway_mail(work: Work, message: Message) -> Outcome | None:
    """Prose that was sent to the gateway's own addresses becomes a letter to the right staff."""
    if message.seats:
        return None
    if not (message.to_orders or message.to_notices):
        tell_writer(work, message, notice_types.WHOM)
        return Outcome(Fate.FOR_CONTROL, "It is addressed to no character.")
    message.seats = seats_for(_staff_behind_the_gateway(work, message))
    return None


def members_among(work: Work, handles: Iterable[str]) -> list[Member]:
    return [member for handle in handles if (member := work.cast.find(handle))]


def addressed_in(work: Work, text: str) -> list[Member]:
    """Return the characters whose game addresses are written in the text."""
    addresses = WRITTEN_ADDRESS.findall(text) if "@" in text else []
    return members_among(work, filter(None, set(map(work.game.addressing.handle, addresses))))


def only_staff(work: Work, handles: Iterable[str]) -> bool:
    """A handle that belongs to nobody counts as a player's, or the difference would show who exists."""
    return all((member := work.cast.find(handle)) and member.is_staff for handle in handles)


def only_safety(work: Work, handles: Iterable[str]) -> bool:
    officers = {officer.handle for officer in work.cast.safety_posts}
    wanted = set(handles)
    return bool(wanted) and wanted <= officers


def confidant_of(work: Work, tap_out: SafetyCall) -> Member | None:
    """Return whoever looks after a Tap Out now. That is never the successor of the Control who was told."""
    cast = work.cast
    alerted = cast[tap_out.alerted_id] if tap_out.alerted_id else None
    officers = cast.with_role(Role.SAFETY)
    if alerted and alerted.active and alerted.person_id == tap_out.alerted_person_id:
        return alerted
    # What was for the Officer never passes to a Control, who may be its cause.
    if alerted and alerted.role is Role.SAFETY:
        return next(iter(officers), None)
    return next(iter(officers or cast.with_role(Role.GAME_CONTROL)), None)


def seats_for(members: Iterable[Member]) -> dict[str, Seat]:
    return {member.handle: Seat.TO for member in members}


def shown_name(mailbox: Mailbox) -> str:
    """Return a display name for comparing. Outlook puts a remembered name in single quotes."""
    return mailbox.name.strip("' ").casefold()


def _seat(work: Work, message: Message, handle: str, seat: Seat) -> None:
    if handle == ORDERS:
        message.to_orders = True
    elif handle == NOTICES:
        message.to_notices = True
    elif handle in RESERVED:
        for control in work.cast.with_role(Role.GAME_CONTROL):
            message.seats.setdefault(control.handle, seat)
    elif groups.find_for(work, message.writer, handle):
        message.seats.setdefault(handle, seat)
    else:
        message.seats.setdefault(_officer_meant(work, handle) or handle, seat)


def _officer_meant(work: Work, handle: str) -> str | None:
    """A letter for `saftey@`, or an Officer who has left, must not fall to the Controls it may be about."""
    if member := work.cast.find(handle):
        is_astray = member.role is Role.SAFETY and not member.active
    else:
        is_astray = handle.startswith(_SAFETY) or bool(get_close_matches(handle, [_SAFETY], 1, 0.8))
    return next((post.handle for post in work.cast.safety_posts), None) if is_astray else None


def _seat_bare(work: Work, message: Message, mailbox: Mailbox, seat: Seat) -> None:
    """Address books pair the bare address with whichever name they saw last, so a guess is rarely safe."""
    parent = message.parent
    if parent is None or message.mail.forward:
        message.unclear = True
        return
    if parent.sender_id:
        name, handle = work.cast[parent.sender_id].name, work.cast[parent.sender_id].handle
    else:
        name, handle = work.game.settings.name, ORDERS if parent.kind is Kind.RULING else NOTICES
    if shown_name(mailbox) in ("", name.casefold(), mailbox.address):
        _seat(work, message, handle, seat)
        return
    # Some apps answer From as well as Reply-To. That adds nobody, unless it is named for another contact.
    has_sender = {ORDERS: message.to_orders, NOTICES: message.to_notices}.get(handle, handle in message.seats)
    left_out = (one for one in contacts.contacts_of(work, message.writer) if one.handle not in message.seats)
    if not has_sender or any(one.name.casefold() == shown_name(mailbox) for one in left_out):
        message.unclear = True


def _staff_behind_the_gateway(work: Work, message: Message) -> list[Member]:
    parent, officers = message.parent, work.cast.with_role(Role.SAFETY)
    tap_out = notice_types.OWN_TAP_OUT.of(work, parent)
    if tap_out and (confidant := confidant_of(work, tap_out)):
        return [confidant]
    if parent is None or parent.privacy is Privacy.GAME:
        return work.cast.controls_for([message.writer])
    if parent.privacy is Privacy.SAFETY:
        return officers or list(work.cast.safety_posts)
    # The notice repeats a letter's subject, so an answer goes to the very people who had that letter.
    people = people_on(work, parent)
    staff = [one for one in members_among(work, people) if one.is_staff and one.active]
    had_it = [one for one in staff if one.person_id == people[one.handle]]
    # Private mail that is with nobody is in the Officer's care, as its subject may be about the liaison.
    liaison = work.cast.liaison_of(message.writer)
    return had_it or officers or ([liaison] if liaison else work.cast.controls_for([message.writer]))


def believe(inbound: Inbound, person_id: int | None, proof: str) -> None:
    """Put a message back into the queue as this person's, with its first time of arrival."""
    inbound.person_id, inbound.verified, inbound.proof = person_id, True, proof
    inbound.fate, inbound.reason, inbound.identity, inbound.not_before = Fate.NEW, "", None, None


def own_tap_out(work: Work, submission: Submission) -> TapOut | None:
    """Return the writer's Tap Out, if one stands in the thread that they answer."""
    parent, writer = submission.parent, submission.writer
    return (
        safety.said_in(work.session, parent.thread_id, writer.person_id)
        if parent and writer.is_player
        else None
    )


def _follows_an_alert(work: Work, message: Submission, is_addressed: bool) -> bool:
    """Say whether it answers or forwards an alert or a digest. Those hold secrets, so it is for staff."""
    if message.parent:
        return message.parent.kind is Kind.ALERT
    # Many mail apps name no parent in a forward, and some in a reply.
    writer, subject = message.writer, message.mail.content.subject
    if not (writer.is_staff and is_addressed) or outer_prefix(subject) is Prefix.NONE:
        return False
    posts = [part.id for part in work.cast.parts_of(writer.person_id or 0)]
    earlier = letters.sent_under_subject(work.session, posts, [bare_subject(subject)])
    return any(letter.kind is Kind.ALERT for letter in earlier)
