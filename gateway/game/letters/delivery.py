"""Delivering a letter that may go: its Controls in Cc, each reader's copy, and the contacts that it makes."""

from dataclasses import replace
from itertools import permutations

from gateway.game import notice_types
from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.disclosure.sharing import marked_shareable
from gateway.game.letters.drafts import OutgoingLetter, seated
from gateway.game.letters.recipients import addressed_in
from gateway.game.letters.to_groups import is_circular
from gateway.game.outbox.copies import Copy, head_for, mailbox_of, queue
from gateway.game.work import Work
from gateway.mail.compose import Head
from gateway.mail.message import Content, Mailbox
from gateway.store import letters
from gateway.store.tables.cast import Meeting, Role
from gateway.store.tables.letters import Letter, Privacy, Seat, Thread
from gateway.store.tables.outbox import Urgency


def can_be_reached(work: Work, member: Member, privacy: Privacy) -> bool:
    """A player who has left gets no more of the game, but staff can still have a private word."""
    if member.person_id is None or not work.cast.people[member.person_id].emails:
        return False
    return work.cast.takes_letters(member) or (member.is_player and privacy is not Privacy.GAME)


def record_parties(work: Work, letter: Letter, draft: OutgoingLetter, seats: dict[Member, Seat]) -> None:
    rows = [(member.id, seat, member.person_id) for member, seat in seats.items() if member != draft.voice]
    letters.add_parties(work.session, letter.id, [(draft.voice.id, Seat.FROM, letter.person_id), *rows])


def deliver(work: Work, draft: OutgoingLetter, letter: Letter, content: Content) -> list[Member]:
    """Queue every copy, and return the readers, including the Controls who were added."""
    seats = seated(work, draft)
    if letter.privacy is Privacy.GAME:
        _add_controls(work, draft.voice, seats)
        content = marked_shareable(work, content) if draft.shared else content
    record_parties(work, letter, draft, seats)
    queue(work, letter, content, _copies(work, draft, letter, seats), draft.cleared)
    _introduce(work, draft, seats)
    return list(seats)


def _add_controls(work: Work, voice: Member, seats: dict[Member, Seat]) -> None:
    visible = [member for member, seat in seats.items() if seat is not Seat.BCC]
    for control in work.cast.controls_for([voice, *visible]):
        if seats.get(control, Seat.BCC) is Seat.BCC:
            seats[control] = Seat.ADDED
    # In Cc, a blind reader's Control would give their region away.
    for control in work.cast.controls_for(list(seats)):
        seats.setdefault(control, Seat.BCC)
    seats.pop(voice, None)


def _copies(work: Work, draft: OutgoingLetter, letter: Letter, seats: dict[Member, Seat]) -> list[Copy]:
    voice = draft.voice
    to = [member for member, seat in seats.items() if seat is Seat.TO]
    cc = [member for member, seat in seats.items() if seat in (Seat.CC, Seat.ADDED)]
    head = head_for(work, letter, mailbox_of(voice), to, cc)
    circular = is_circular(work, letter)
    staff_head = _for_control(work, head, letter, voice, seats) if letter.privacy is Privacy.GAME else head
    if circular:
        groups = (Mailbox("", work.game.addressing.address(handle)) for handle in letter.groups)
        staff_head = replace(staff_head, to=(*head.to, *groups))
    have_it = {letter.person_id}
    if letter.is_blind_copy and letter.about_id:
        have_it |= {party.person_id for party in letters.parties(work.session, letter.about_id)}
    # An alert about a held letter stands in for a Control's copy of it.
    alerted = (
        letters.alerts_about(work.session, letter.id, notice_types.HELD_ALERT.wording)
        if draft.has_waited
        else {}
    )

    copies = []
    for member, seat in seats.items():
        reachable = can_be_reached(work, member, letter.privacy)
        if member.person_id is None or member.person_id in have_it or not reachable:
            continue
        only_copied = member.is_control and seat is not Seat.TO and letter.privacy is Privacy.GAME
        if only_copied and (member.person_id in alerted or work.cast.people[member.person_id].digest):
            continue
        urgency = Urgency.CONTROL_COPY if only_copied else Urgency.LETTER
        if letter.privacy is Privacy.SAFETY:
            urgency = Urgency.SAFETY
        own = replace(head, to=(*head.to, mailbox_of(member))) if circular and seat is Seat.BCC else head
        copies.append(Copy(member.person_id, own if member.is_player else staff_head, urgency))
    return copies


def _for_control(work: Work, head: Head, letter: Letter, voice: Member, seats: dict[Member, Seat]) -> Head:
    characters = [member for member in (voice, *seats) if not member.is_staff]
    thread = work.session.get_one(Thread, letter.thread_id)
    # A circular's To line says whom it is for, and its tag could be the whole cast.
    if not thread.tag and characters and work.game.ruleset.keeps_secrets and not is_circular(work, letter):
        thread.tag = f"[{', '.join(member.name for member in characters)}]"
    filters = {
        "X-Tempest-Characters": ", ".join(member.handle for member in characters),
        "X-Tempest-NPCs": ", ".join(member.handle for member in characters if member.role is Role.NPC),
        "X-Tempest-Regions": ", ".join(sorted({member.region for member in characters if member.region})),
        "X-Tempest-Turn": str(letter.turn or ""),
    }
    tagged = thread.tag.casefold() in head.subject.casefold()
    return replace(
        head,
        subject=head.subject if tagged else f"{head.subject} {thread.tag}".strip(),
        extra=(*head.extra, *((name, value) for name, value in filters.items() if value)),
    )


def _introduce(work: Work, draft: OutgoingLetter, seats: dict[Member, Seat]) -> None:
    voice = draft.voice
    readers = [member for member in seats if member.is_player]
    visible = [member for member, seat in seats.items() if seat is not Seat.BCC and not member.is_staff]
    # Control has been asked before a blind reader is shown a stranger, and told that it introduces them.
    shown = [voice] if voice.is_player else [voice, *visible]
    pairs = [(reader, other) for reader in readers for other in shown if other != reader]
    contacts.unlock(work, [*pairs, *permutations([voice, *visible], 2)], Meeting.LETTER)

    named = addressed_in(work, draft.mail.new_text)
    guessed = {other for _, other in contacts.unmet(work, ((voice, other) for other in named))}
    given = [(reader, other) for reader in readers for other in named if other not in guessed]
    contacts.unlock(work, given, Meeting.INTRODUCTION)
