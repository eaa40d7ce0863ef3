"""A player's move to a new address, and Control's word for a sender who is stuck.

Private mail follows the address. So a player's own move needs an answer from each mailbox, to a notice whose
Message-ID only that mailbox was given. If the old one is dead, a Control's word will do.
"""

import re
from collections import Counter
from datetime import timedelta

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin import inbox as stranded
from gateway.game.cast.enrolment import checked_email
from gateway.game.cast.members import Member, canonical
from gateway.game.casting.changes import change_addresses
from gateway.game.commands import staff
from gateway.game.letters.recipients import Message, believe
from gateway.game.notice_types import ASK_NEW_MAILBOX, ASK_OLD_MAILBOX, MOVED, STUCK_ALERT, first_notice
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.message import WRITTEN_ADDRESS
from gateway.mail.parse import read_head, read_mail
from gateway.mail.typed import Said
from gateway.store import inbox, letters, outbox
from gateway.store.messages import raw_mail, start_of
from gateway.store.tables.inbox import STRANDED, TRUSTED, Fate, Inbound
from gateway.store.tables.letters import Letter, Privacy

PATIENCE = timedelta(hours=2)  # Most writers confirm by themselves sooner.
LONGEST_WAIT = timedelta(days=7)
ALERTS_A_PLAYER = 3  # So that a forger cannot use us to flood Control.
HEAD_BYTES = 64 * 1024


def ask_to_move(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Answer a player's NEW ADDRESS. One that comes with other words is a letter to Control."""
    typed = WRITTEN_ADDRESS.search(message.mail.new_text)
    if not (typed and typed[0] in said.rest and message.writer.active) or said.says_more:
        return None
    _checked(work, message.writer, typed[0])
    # The notice does not repeat the address: the masker would show whether it is another player's.
    tell_writer(work, message, ASK_OLD_MAILBOX, message.inbound.id)
    return Outcome(Fate.ANSWERED, "A new address, to be confirmed from both mailboxes.")


def own_new_address(work: Work, message: Message, said: Said, unproved: Inbound) -> Outcome:
    """Obey the old mailbox's word that an unproved message came from the player's new one."""
    _notice_answered(work, message)
    if not (address := _unknown_sender(work, unproved)) or unproved.fate is not Fate.UNCONFIRMED:
        raise Refusal(work.sentence("no_address"))
    believe(unproved, unproved.person_id, "confirmed through the registered address")
    return _ask_new_mailbox(work, message, address, unproved)


def confirm_move(work: Work, message: Message, said: Said, request: Inbound) -> Outcome:
    notice, player = _notice_answered(work, message), message.writer
    steps = [step.wording for step in (ASK_OLD_MAILBOX, ASK_NEW_MAILBOX, MOVED, notice_types.NEW_ADDRESS)]
    is_newest = letters.newest_notice(work.session, player.person_id, steps) == notice.id
    if not (is_newest and player.active) or work.now - notice.written_at > LONGEST_WAIT:
        raise Refusal(work.sentence("old_question"))
    if ASK_OLD_MAILBOX.matches(notice):
        text = read_mail(raw_mail(work.session, [request.id])[request.id]).new_text
        return _ask_new_mailbox(work, message, WRITTEN_ADDRESS.findall(text)[0], request)
    address = outbox.fixed_address(work.session, notice.id) or ""
    if [canonical(sender.address) for sender in message.mail.senders] != [canonical(address)]:
        raise Refusal(work.sentence("wrong_mailbox"))
    _move(work, player, address)
    return Outcome(Fate.ANSWERED, f"{player.name} confirmed a new address from both mailboxes.")


def move_player(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Obey a Control's NEW ADDRESS, which names a player and an address."""
    if staff.is_a_question(work, message, said):
        return None
    if not (typed := WRITTEN_ADDRESS.search(said.rest)):
        raise Refusal(work.sentence("no_address", is_staff=True))
    name = re.sub(r"(?i)^\W*(?:for|of)\b|\b(?:is|to)\W*$", "", said.rest[: typed.start()])
    return _move_by_control(work, message, said, staff.character_called(work, name), typed[0])


def answer_for_sender(work: Work, message: Message, said: Said, stuck: Inbound) -> Outcome:
    """Obey a Control's answer to the alert about a message that its writer has not confirmed."""
    _notice_answered(work, message)
    player = work.cast.post_of(stuck.person_id)
    if stuck.fate is not Fate.UNCONFIRMED or player is None:
        raise Refusal(work.sentence("settled"))
    address = _unknown_sender(work, stuck)
    with work.acting_as(message.writer.person_id):
        if said.phrase == "DISMISS":
            stranded.set_aside(work, stuck.id)
            return staff.done(work, message, said)
        stranded.vouch(work, stuck.id, player)
    if said.phrase == "VOUCH":
        return staff.done(work, message, said, player=player)
    if not address:
        raise Refusal(work.sentence("known_address"))
    return _move_by_control(work, message, said, player, address)


def is_unconfirmed(work: Work, inbound: Inbound) -> bool:
    return inbound.fate is Fate.UNCONFIRMED


def alert_about_stuck_mail(work: Work) -> None:
    """Tell a player's Control, once, of game mail that the player has not confirmed."""
    rows = inbox.with_fates(work.session, [Fate.UNCONFIRMED], work.now - LONGEST_WAIT)
    told = letters.told_about(work.session, STUCK_ALERT.wording, [row.id for row in rows]) if rows else set()
    known = {row.identity for row in rows if row.id in told}
    counts = Counter(row.person_id for row in rows if row.id in told)
    for row in rows:
        is_due = row.privacy is Privacy.GAME and row.received_at <= work.now - PATIENCE
        if not is_due or row.identity in known or counts[row.person_id] >= ALERTS_A_PLAYER:
            continue
        player = work.cast.post_of(row.person_id)
        if player and player.is_player and player.active and (control := work.cast.liaison_of(player)):
            # None of its words is shown, since they have not been through the check of private words.
            to = [address for address in row.envelope_to if work.game.addressing.handle(address)]
            values = {"player": player, "to": to, "sender": _unknown_sender(work, row)}
            send(work, STUCK_ALERT, values, [control], about_id=row.id)
            known.add(row.identity)
            counts[row.person_id] += 1


def _notice_answered(work: Work, message: Message) -> Letter:
    """Return the notice that the message names by its ID. A match by subject would prove no mailbox."""
    notice = first_notice(work, message.parent)
    if not (notice and message.parent and surely_answers(work, message.mail, message.parent)):
        raise Refusal(work.sentence("not_a_reply"))
    return notice


def _ask_new_mailbox(work: Work, message: Message, typed: str, cause: Inbound) -> Outcome:
    address = _checked(work, message.writer, typed)
    if (owner := work.cast.person_with(address)) and owner.id != message.writer.person_id:
        return Outcome(Fate.FOR_CONTROL, f"{message.writer.name} asked to move to somebody else's address.")
    # It answers nothing, so that it shows a mistyped address no Message-ID of the player's mail.
    notice = send(work, ASK_NEW_MAILBOX, {}, [message.writer], about_id=cause.id)
    outbox.fix_address(work.session, notice.id, address)
    return Outcome(Fate.ANSWERED, "The old mailbox confirmed a move, and the new one has been asked.")


def _move_by_control(work: Work, message: Message, said: Said, player: Member, typed: str) -> Outcome:
    if not (player.is_player and player.active):
        raise Refusal(work.sentence("not_a_player", name=player.name))
    with work.acting_as(message.writer.person_id):
        _move(work, player, _checked(work, player, typed))
    return staff.done(work, message, said, player=player)


def _move(work: Work, player: Member, address: str) -> None:
    """Replace the main address, and take up whatever has come from the new one meanwhile."""
    spare = work.cast.people[player.person_id or 0].emails[1:]
    change_addresses(work, player, "; ".join([address, *spare]))
    unsettled = inbox.with_fates(work.session, [*STRANDED, Fate.IGNORED], work.now - LONGEST_WAIT)
    waiting = [
        row
        for row in unsettled
        if (row.person_id is None or row.fate is Fate.UNCONFIRMED)
        and canonical(_sender_of(work, row)) == canonical(address)
    ]
    for row in waiting:
        # Its From is now a player's, and must be proved like any other.
        row.verified = row.proof == TRUSTED
        row.fate = Fate.NEW if row.verified else Fate.CHECKING
        row.person_id, row.identity, row.reason = None, None, ""
    send(work, MOVED, {"waiting": bool(waiting)}, [player])


def _checked(work: Work, player: Member, typed: str) -> str:
    """Refuse only the player's own main address. To refuse another's would show that they are playing."""
    address = checked_email(work.game.addressing, typed)
    if canonical(address) in map(canonical, work.cast.people[player.person_id or 0].emails[:1]):
        raise Refusal(work.sentence("same_address"))
    return address


def _unknown_sender(work: Work, inbound: Inbound) -> str:
    address = _sender_of(work, inbound)
    return "" if work.cast.person_with(address) else address


def _sender_of(work: Work, inbound: Inbound) -> str:
    senders = read_head(start_of(work.session, inbound.id, HEAD_BYTES)).senders
    return senders[0].address if len(senders) == 1 else ""
