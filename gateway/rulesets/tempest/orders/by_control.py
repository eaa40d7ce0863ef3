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
from gateway.store.tempest_turns import is_rolled
from rules.phrases import listed, plural
from rules.tempest.grammar import read_orders
from rules.tempest.guessing.sketch import Plan, Sketch
from rules.tempest.printing import print_orders
from rules.tempest.validation.amendment import Amendment

_MOST_NAMED = 8
_UNSETTLED = (Fate.UNCONFIRMED, Fate.FAILED)


def orders_as_text(work: Work, member: Member) -> str:
    """Return the open turn's orders, in the form that `enter_for` takes."""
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
    _refuse_faults(work, change)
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
    """Return the player's turn as these waiting orders would leave it, faults and all."""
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
    """Say what keeps late orders or a draft from being entered as they are."""
    if record.handling in NOT_ORDERS:
        return []
    if record.doubts:
        return [work.sentence("tempest/unsure")]
    change = entering.check(work, situation_of(work, work.cast[record.character_id]), record)
    return [work.say(fault.problem) for fault in change.faults]


def waiting_orders(work: Work) -> list[OrderMail]:
    """Return late orders, drafts and prose, oldest first. Only late orders outlast their turn."""
    turn = turns.current_turn(work)
    return tempest_orders.waiting_mail(work.session, turn.number if turn else None)


def accept_waiting(work: Work, order_mail_id: int, *, of_this_turn: bool = False) -> str:
    """Enter late orders or a draft in the open turn, and say what happened."""
    record = _waiting(work, order_mail_id)
    member = work.cast[record.character_id]
    situation = _before_the_dice(work, member)
    if of_this_turn and record.turn not in (None, situation.turn_number):
        raise Refusal(work.sentence("tempest/turn_is_over", theirs=record.turn, turn=situation.turn_number))
    reading = read_orders(record.text, situation.view)
    if record.handling in NOT_ORDERS or not reading.is_orders:
        raise Refusal(work.sentence("tempest/no_orders", name=member.name))
    if record.doubts:
        raise Refusal(f"{work.sentence('tempest/not_entered')} {work.sentence('tempest/unsure')}")
    change = entering.check(work, situation, record, reading)
    _refuse_faults(work, change)
    if change.overtaken and change.orders == situation.orders:
        record.handling = Handling.DISMISSED
        work.audit(f"Waiting orders of {member.name} had been overtaken by later ones.")
        send_receipt(work, situation, change, by_control=True)
        return work.sentence("tempest/overtaken", name=member.name)
    after = entering.enter(work, situation, change, record)
    work.audit(f"Accepted waiting orders of {member.name} for turn {record.turn}.")
    send_receipt(work, after, change, by_control=True)
    return work.sentence("tempest/accepted", name=member.name, overtaken=change.overtaken)


def dismiss_waiting(work: Work, order_mail_id: int, reason: str = "") -> str:
    """Dismiss waiting orders. Their player hears of it only if they were told that the orders waited."""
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
    return work.sentence("tempest/declined", name=member.name, told=is_told)


def _waiting(work: Work, order_mail_id: int) -> OrderMail:
    record = work.session.get(OrderMail, order_mail_id)
    if record is None or record.handling not in WAITING:
        is_entered = record is not None and record.handling is Handling.ENTERED
        raise Refusal(work.sentence("tempest/not_waiting", entered=is_entered))
    return record


def _before_the_dice(work: Work, member: Member) -> Situation:
    turn = turns.require_turn(work)
    if not (member.is_player and member.active):
        raise Refusal(work.sentence("tempest/not_playing", name=member.name))
    if is_rolled(work.session, turn.number, member.id):
        raise Refusal(work.sentence("tempest/rolled", name=member.name))
    return situation_of(work, member)


def _refuse_faults(work: Work, change: Amendment) -> None:
    if change.faults:
        problems = ((fault.line, work.say(fault.problem)) for fault in change.faults)
        faults = (f"“{line}”: {problem}" if line else problem for line, problem in problems)
        raise Refusal("\n".join([work.sentence("tempest/not_entered"), *faults]))


def unread_mail(work: Work, turn: Turn) -> list[str]:
    """Return warnings about mail that came before the deadline and has not been read."""
    cutoff = _cutoff(work, turn)
    counts = tempest_orders.count_inbox(work.session, _UNSETTLED, turn.opened_at, cutoff)
    warnings = unread_warnings(work, cutoff)
    if unconfirmed := counts.get(Fate.UNCONFIRMED):
        warnings.append(f"The inbox has {plural(unconfirmed, 'message')} that the sender has yet to confirm.")
    if failed := counts.get(Fate.FAILED):
        warnings.append(f"The inbox has {plural(failed, 'message')} that could not be processed.")
    return warnings


def waiting_characters(work: Work, turn: Turn) -> set[int]:
    """Return those whose late orders, draft or prose wait for Control. Mere talk holds up nobody."""
    waiting = tempest_orders.waiting_mail(work.session, turn.number)
    return {
        each.character_id
        for each in waiting
        if each.turn == turn.number and each.handling is not Handling.TALK
    }


def warning_of_waiting(work: Work) -> str:
    """Return the warning for whoever closes or rolls the turn, or "" if no orders wait."""
    names = list(dict.fromkeys(work.cast[each.character_id].name for each in waiting_orders(work)))
    shown = names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return f"Late orders, drafts or prose from {listed(shown)} still wait for Control." if names else ""


def those_who_tried(work: Work, turn: int) -> set[int]:
    """Return those who wrote to the desk in the turn, but whose last message entered nothing."""
    last = tempest_orders.last_handlings(work.session, turn)
    unread = {
        each.character_id for each in tempest_orders.waiting_mail(work.session, turn) if each.turn == turn
    }
    return unread | {
        who for who, handling in last.items() if handling not in (Handling.ENTERED, Handling.PASSED)
    }


def _cutoff(work: Work, turn: Turn) -> datetime:
    """Return the last deadline that has passed, or the moment of closing, if Control closed early."""
    grace = house_of(work).grace
    deadlines = (deadline + grace for deadline in (turn.deadline, *extensions(work, turn).values()))
    return max((moment for moment in deadlines if moment <= work.now), default=turn.closed_at or work.now)
