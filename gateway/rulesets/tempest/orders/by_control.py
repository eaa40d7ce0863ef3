"""Control's hand in a player's orders: entering them, and finding and settling those that wait."""

from dataclasses import replace
from datetime import datetime

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.outbox.copies import in_character
from gateway.game.upkeep.status import unread_warnings
from gateway.game.work import Work
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.orders import entering
from gateway.rulesets.tempest.orders.replies import send_from_desk, send_receipt
from gateway.rulesets.tempest.turns import Situation, extensions, situation_of
from gateway.store import tempest_orders
from gateway.store.tables.inbox import Fate
from gateway.store.tables.tempest_orders import NOT_ORDERS, WAITING, Handling, OrderMail
from gateway.store.tables.tempest_turns import Turn
from rules.phrases import listed
from rules.tempest.grammar import read_orders
from rules.tempest.guessing.sketch import Plan, Sketch
from rules.tempest.printing import print_orders
from rules.tempest.validation.amendment import Amendment

_IN_DOUBT = "This is an unsure guess, so read what the player wrote and edit it before entering."


def orders_as_text(work: Work, member: Member) -> str:
    """The open turn's orders, in the form that `enter_for` takes."""
    return entering.whole_turn(situation_of(work, member))


def enter_for(
    work: Work, member: Member, text: str, tell: bool = True, *, settles: int | None = None
) -> bool:
    """Replace a player's whole turn, whatever the deadline, and say whether that changed it.

    Introductions already made stay made. `settles` is the waiting message that these orders were made from.
    """
    situation = _before_the_dice(work, member)
    before, reading = situation.orders, read_orders(text, situation.view)
    if reading.asides:
        raise Refusal(
            f"“{reading.asides[0][:80]}” is not an order. A description goes above its Action's END."
        )
    change = entering.check_whole_turn(situation, reading)
    _refuse_faults(change)
    if settles:
        source = _waiting(work, settles)
        if source.character_id != member.id:
            raise Refusal("Those waiting orders are another player’s.")
        source.handling = Handling.DISMISSED
    if change.orders == before:
        return False
    record = OrderMail(character_id=member.id, received_at=work.now, text=text)
    after = entering.enter(work, situation, change, record)
    work.audit(f"Entered orders for {member.name} in turn {record.turn}.")
    # A guess is never entered without its player hearing of it.
    if tell or settles:
        send_receipt(work, after, change, by_control=True)
    return True


def whole_turn_with(work: Work, record: OrderMail) -> str:
    """The player's turn as these waiting orders would leave it, faults and all, for Control to edit."""
    situation = situation_of(work, work.cast[record.character_id])
    view, sketch = situation.view, Sketch.of(situation.orders, situation.view)
    standing = replace(situation.orders, actions=(), explore=None, introductions=())
    sketch.apply(read_orders(print_orders(standing, view), view).instructions)
    if record.handling in NOT_ORDERS:
        sketch.put(Plan(sketch.free_number(), effort=max(sketch.effort_left, 1), description=record.text))
    else:
        sketch.apply(read_orders(record.text, view).instructions)
    return sketch.changes_from(Sketch(view))


def faults_in(work: Work, record: OrderMail) -> list[str]:
    """What keeps late orders or a draft from being entered as they are."""
    if record.handling in NOT_ORDERS:
        return []
    if record.doubts:
        return [_IN_DOUBT]
    situation = situation_of(work, work.cast[record.character_id])
    change = entering.check(work, situation, read_orders(record.text, situation.view), record.received_at)
    return [fault.problem for fault in change.faults]


def waiting_orders(work: Work) -> list[OrderMail]:
    """Late orders, drafts and prose, oldest first. Only late orders outlast their turn."""
    turn = turns.current_turn(work)
    return tempest_orders.waiting_mail(work.session, turn.number if turn else None)


def accept_waiting(work: Work, order_mail_id: int, *, of_this_turn: bool = False) -> str:
    """Enter late orders or a draft in the open turn, and say what happened."""
    record = _waiting(work, order_mail_id)
    member = work.cast[record.character_id]
    situation = _before_the_dice(work, member)
    if of_this_turn and record.turn not in (None, situation.turn_number):
        raise Refusal(
            f"Nothing was entered: those orders were for turn {record.turn}, which is over. "
            f"Their Orders page can enter them in turn {situation.turn_number}."
        )
    reading = read_orders(record.text, situation.view)
    if record.handling in NOT_ORDERS or not reading.is_orders:
        raise Refusal(
            f"There are no orders in that message. Type them in for {member.name}, then dismiss it."
        )
    if record.doubts:
        raise Refusal(f"Nothing was entered. {_IN_DOUBT}")
    change = entering.check(work, situation, reading, record.received_at)
    _refuse_faults(change)
    if change.overtaken and change.orders == situation.orders:
        record.handling = Handling.DISMISSED
        work.audit(f"Waiting orders of {member.name} had been overtaken by later ones.")
        send_receipt(work, situation, change, by_control=True)
        return f"Nothing changed: later orders of {member.name} had replaced these. They have been told."
    after = entering.enter(work, situation, change, record)
    work.audit(f"Accepted waiting orders of {member.name} for turn {record.turn}.")
    send_receipt(work, after, change, by_control=True)
    if change.overtaken:
        return (
            f"Only part is entered: later orders of {member.name} had replaced the rest. They have a receipt."
        )
    return f"The orders are entered, and {member.name} has a receipt."


def dismiss_waiting(work: Work, order_mail_id: int, reason: str = "") -> str:
    """A player who was told that their orders were waiting is told that they no longer are."""
    record = _waiting(work, order_mail_id)
    member, is_late = work.cast[record.character_id], record.handling is Handling.LATE
    is_told = record.handling not in NOT_ORDERS and member.active
    if is_told:
        situation = situation_of(work, member)
        send_from_desk(
            work, situation, "declined", text=record.text, late=is_late, reason=in_character(work, reason)
        )
    record.handling = Handling.NOTED if record.handling is Handling.TALK else Handling.DISMISSED
    work.audit(f"Dismissed waiting orders of {member.name}.")
    return f"Declined, and {member.name} has been told." if is_told else "Dismissed."


def _waiting(work: Work, order_mail_id: int) -> OrderMail:
    record = work.session.get(OrderMail, order_mail_id)
    if record is None or record.handling not in WAITING:
        fate = "entered" if record and record.handling is Handling.ENTERED else "declined or replaced"
        raise Refusal(f"Those orders are no longer waiting: they have already been {fate}.")
    return record


def _before_the_dice(work: Work, member: Member) -> Situation:
    turn = turns.require_turn(work)
    if not (member.is_player and member.active):
        raise Refusal(f"{member.name} is not a player in the game.")
    if turns.is_rolled(work, turn, member.id):
        raise Refusal(f"The dice of {member.name} have been rolled, so their orders can no longer change.")
    return situation_of(work, member)


def _refuse_faults(change: Amendment) -> None:
    if change.faults:
        faults = (
            f"“{fault.line}”: {fault.problem}" if fault.line else fault.problem for fault in change.faults
        )
        raise Refusal("\n".join(["Nothing was entered.", *faults]))


_MOST_NAMED = 8
_UNSETTLED = (Fate.UNCONFIRMED, Fate.FAILED)


def unread_mail(work: Work, turn: Turn) -> list[str]:
    """Warnings about mail that came in time. Letters that arrive after the deadline raise none."""
    cutoff = _cutoff(work, turn)
    counts = tempest_orders.count_inbox(work.session, _UNSETTLED, turn.opened_at, cutoff)
    warnings = unread_warnings(work, cutoff)
    if unconfirmed := counts.get(Fate.UNCONFIRMED):
        warnings.append(f"The inbox has {_messages(unconfirmed)} that the sender has yet to confirm.")
    if failed := counts.get(Fate.FAILED):
        warnings.append(f"The inbox has {_messages(failed)} that could not be processed.")
    return warnings


def waiting_characters(work: Work, turn: Turn) -> set[int]:
    """Those with late orders, a draft or prose that waits for Control. Talk holds up nobody."""
    waiting = tempest_orders.waiting_mail(work.session, turn.number)
    return {
        each.character_id
        for each in waiting
        if each.turn == turn.number and each.handling is not Handling.TALK
    }


def warning_of_waiting(work: Work) -> str:
    """For whoever closes or rolls the turn. Empty if nothing waits."""
    names = list(dict.fromkeys(work.cast[each.character_id].name for each in waiting_orders(work)))
    shown = names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return f"Late orders, drafts or prose from {listed(shown)} still wait for Control." if names else ""


def those_who_tried(work: Work, turn: int) -> set[int]:
    """Those whose last message in the turn came to nothing."""
    last = tempest_orders.last_handlings(work.session, turn)
    unread = {
        each.character_id for each in tempest_orders.waiting_mail(work.session, turn) if each.turn == turn
    }
    return unread | {
        who for who, handling in last.items() if handling not in (Handling.ENTERED, Handling.PASSED)
    }


def _cutoff(work: Work, turn: Turn) -> datetime:
    """The last deadline that has passed; or the moment of closing, if Control closed early."""
    grace = house_of(work).grace
    deadlines = (deadline + grace for deadline in (turn.deadline, *extensions(work, turn).values()))
    return max((moment for moment in deadlines if moment <= work.now), default=turn.closed_at or work.now)


def _messages(count: int) -> str:
    return "1 message" if count == 1 else f"{count} messages"
