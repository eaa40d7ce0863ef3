"""Words that may be a Tap Out, or may be story. A human is asked, and they stay listed until one decides."""

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.letters.recipients import Message
from gateway.game.outbox.notices import tell_writer
from gateway.game.ruleset import Outcome
from gateway.game.safety import tap_outs
from gateway.game.work import Work
from gateway.mail.typed import Said
from gateway.store import safety
from gateway.store.tables.base import insert_now
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Letter, Plea, TapOut


def raise_plea(work: Work, message: Message, clause: str) -> None:
    player, thread_id = message.writer, message.parent.thread_id if message.parent else None
    confidant = tap_outs.whom_to_alert(work, player, thread_id)
    if confidant is None:
        return
    plea = Plea(
        character_id=player.id,
        person_id=player.person_id,
        thread_id=thread_id,
        alerted_id=confidant.id,
        alerted_person_id=confidant.person_id,
        at=work.now,
        words=clause,
        inbound_id=message.inbound.id,
    )
    insert_now(work.session, plea)
    values = {"player": player, "clause": clause, "subject": message.mail.content.subject}
    tap_outs.alert(work, confidant, notice_types.PLEA_ALERT, values, plea.id)


def thread_of(work: Work, plea: Plea) -> int | None:
    """A plea that answers nothing starts a thread, which did not exist when it was heard."""
    letter_id = work.session.get_one(Inbound, plea.inbound_id).letter_id
    return plea.thread_id or (work.session.get_one(Letter, letter_id).thread_id if letter_id else None)


def uphold(work: Work, plea: Plea) -> TapOut:
    """Record it as a Tap Out. One that was dismissed can still be upheld."""
    player, thread_id = tap_outs.player_of(work, plea), thread_of(work, plea)
    standing = safety.standing_in(work.session, thread_id) if thread_id else []
    if plea.upheld or any(tap_out.person_id == plea.person_id for tap_out in standing):
        raise Refusal(f"{player.name}'s Tap Out has already been recorded, so nothing has changed.")
    plea.ended_at, plea.upheld = work.now, True
    return tap_outs.record_tap_out(work, player, thread_id, plea.words)


def dismiss(work: Work, plea: Plea) -> None:
    if plea.ended_at:
        raise Refusal("That has already been settled, so nothing has changed.")
    plea.ended_at = work.now
    work.audit(f"Decided that plea {plea.id} was no Tap Out.", safety=True)


def settle_by_mail(work: Work, message: Message, said: Said, plea: Plea) -> Outcome:
    if not tap_outs.is_in_care_of(work, plea, message.writer.person_id):
        raise Refusal("Somebody else looks after that now, so nothing has changed.")
    with work.acting_as(message.writer.person_id):
        tap_out = None if said.phrase == "DISMISS" else uphold(work, plea)
        if tap_out is None:
            dismiss(work, plea)
    values = {"upheld": plea.upheld, "paused": tap_out and tap_out.thread_id}
    tell_writer(
        work, message, notice_types.PLEA_SETTLED, plea.id, player=tap_outs.player_of(work, plea), **values
    )
    return Outcome(Fate.ANSWERED, said.phrase)
