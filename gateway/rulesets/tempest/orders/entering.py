"""Making checked orders stand, telling the characters whom they touch, and asking lenders and teachers."""

from collections.abc import Iterator
from dataclasses import replace

from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.outbox import notices
from gateway.game.work import Work
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.house_changes import keep_rules
from gateway.rulesets.tempest.notice_types import NPC_NEWS
from gateway.rulesets.tempest.orders.replies import mail_link, send_from_desk
from gateway.rulesets.tempest.turns import Situation, situation_of
from gateway.store import tempest_orders
from gateway.store.tables.cast import Meeting
from gateway.store.tables.tempest_orders import Handling, OrderMail, OrdersRow
from gateway.store.tempest_orders import load_orders, save_orders
from gateway.store.tempest_turns import is_rolled
from rules.tempest.grammar import read_orders
from rules.tempest.guessing.drafts import what_remains
from rules.tempest.guessing.sketch import Topic
from rules.tempest.names import called
from rules.tempest.orders import Orders
from rules.tempest.parsing.instructions import Reading
from rules.tempest.printing import print_orders
from rules.tempest.sheet import ItemKind
from rules.tempest.validation.amendment import Amendment
from rules.tempest.validation.commands import EXPLORATION, action_slot
from rules.tempest.validation.turn import amend


def check(work: Work, situation: Situation, record: OrderMail, reading: Reading | None = None) -> Amendment:
    """Check orders as of when they were received, leaving alone whatever a later message has set."""
    sent = tempest_orders.sent_in_turn(work.session, situation.turn_number, situation.player.id)
    later = (each for each in sent if each.received_at > record.received_at)
    settled = {slot for each in later if each.handling is Handling.ENTERED for slot in each.slots}
    reading = reading or read_orders(record.text, situation.view)
    return amend(situation.orders, reading, situation.view, settled)


def whole_turn(situation: Situation) -> str:
    """Return the standing orders in the form, without the introductions, which cannot be taken back."""
    return print_orders(replace(situation.orders, introductions=()), situation.view)


def check_whole_turn(situation: Situation, reading: Reading) -> Amendment:
    """Check orders that are to replace all that stand."""
    before = situation.orders
    change = amend(Orders(introductions=before.introductions), reading, situation.view)
    change.slots = _changed_slots(before, change.orders)
    return change


def _changed_slots(before: Orders, after: Orders) -> list[str]:
    numbers = sorted({action.number for action in (*before.actions, *after.actions)})
    return [
        *(action_slot(number) for number in numbers if before.action(number) != after.action(number)),
        *([EXPLORATION] if before.explore != after.explore else []),
        *{f"item {handover.item.id}" for handover in {*before.handovers} ^ {*after.handovers}},
        *(f"pupil {pupil}" for pupil in {*before.pupil_ids} ^ {*after.pupil_ids}),
    ]


def enter(work: Work, situation: Situation, change: Amendment, record: OrderMail) -> Situation:
    """Enter a change that has no faults, and return the player's situation after it."""
    player, turn = situation.player, turns.require_turn(work)
    number = turn.number
    keep_rules(work, turn)
    save_orders(work.session, number, player.id, change.orders, work.now)
    record.turn, record.handling, record.slots = number, Handling.ENTERED, list(change.slots)
    work.session.add(record)
    _overtake_earlier_mail(work, situation, record)
    record.undo = whole_turn(situation) if record.inbound_id else None
    _tell_others(work, player, situation.orders, change.orders)
    stored = load_orders(work.session, number, [player.id])[player.id]
    after = replace(situation, orders=replace(stored, effort=situation.orders.effort))
    _ask_helpers(work, after)
    return after


def _overtake_earlier_mail(work: Work, situation: Situation, record: OrderMail) -> None:
    """Drop the questions about earlier mail, and take out of its drafts whatever these orders settle."""
    entered = read_orders(record.text, situation.view).instructions
    for each in tempest_orders.sent_in_turn(work.session, record.turn, record.character_id):
        each.undo = None  # Only the last change can be undone.
        if each.received_at > record.received_at:
            continue
        if each.handling is Handling.PROSE and each.doubts:
            each.handling = Handling.NOTED
        elif each.handling is Handling.DRAFT:
            if rest := what_remains(each.text, entered, situation.view):
                each.text = rest
                if EXPLORATION in record.slots:
                    each.doubts = [doubt for doubt in each.doubts if doubt[0] != Topic.WHICH_HEX]
            else:
                each.handling = Handling.DISMISSED


def _tell_others(work: Work, player: Member, before: Orders, after: Orders) -> None:
    news: dict[int, list[dict[str, object]]] = {}
    meetings = []

    def tell(character_id: int, what: str, **about: object) -> None:
        news.setdefault(character_id, []).append({"what": what, **about})
        meetings.append((work.cast[character_id], player))

    kept = {(handover.item.id, handover.to_id) for handover in after.handovers}
    for handover in before.handovers:
        if (handover.item.id, handover.to_id) not in kept:
            tell(handover.to_id, "taken back", item=handover.item)
    for handover in after.handovers:
        if handover not in before.handovers:
            tell(handover.to_id, "given" if handover.gift else "lent", item=handover.item)
    for pupil in sorted({*before.pupil_ids} ^ {*after.pupil_ids}):
        tell(pupil, "teaching" if pupil in after.pupil_ids else "not teaching")
    for pair in after.introductions:
        if pair not in before.introductions:
            for one, other in (pair, pair[::-1]):
                tell(one, "introduced", other=work.cast[other])
                meetings.append((work.cast[one], work.cast[other]))

    # Hearing from somebody is meeting them, as with a letter.
    contacts.unlock(work, meetings, Meeting.INTRODUCTION)
    for character_id, events in news.items():
        reader = work.cast[character_id]
        if not reader.active:
            continue
        if reader.is_player:
            send_from_desk(work, situation_of(work, reader), "news", sender=player, events=events)
        elif reader.person_id and (control := work.cast.post_of(reader.person_id)):
            values = {"npc": reader, "sender": player, "events": events, "rules": house_of(work).rules}
            notices.send(work, NPC_NEWS, values, [control])


def _awaited(situation: Situation) -> Iterator[tuple[int, str | None]]:
    """Yield each helper who has yet to agree, with the item as its borrower named it or None for a lesson."""
    for action in situation.orders.actions:
        yield from ((die.lender_id, die.name) for die in action.dice if die.lender_id and not die.item)
        if action.teacher_id and action.teacher_id not in situation.view.teacher_ids:
            yield action.teacher_id, None


def yet_to_agree(work: Work, situation: Situation) -> list[Member]:
    """Return the players whom the orders wait for. Control answers for an NPC at the desk."""
    helpers = dict.fromkeys(work.cast[helper_id] for helper_id, _ in _awaited(situation))
    return [helper for helper in helpers if helper.is_player]


def _ask_helpers(work: Work, situation: Situation) -> None:
    """Ask each helper once. They are shown only their own item's name, and nothing that the asker typed."""
    asker, turn = situation.player, situation.turn
    for helper in yet_to_agree(work, situation):
        if turn is None or not helper.active or is_rolled(work.session, turn.number, helper.id):
            continue
        row = work.session.get_one(OrdersRow, (turn.number, asker.id))
        wanted = {f"{helper.id} {order}": order for order in orders_wanted(work, situation, helper)}
        if new := {key: order for key, order in wanted.items() if key not in row.asked}:
            row.asked = [*row.asked, *new]
            contacts.unlock(work, [(helper, asker)], Meeting.INTRODUCTION)
            orders = list(filter(None, new.values()))
            send_from_desk(
                work,
                situation_of(work, helper),
                "favour",
                about_id=asker.id,
                asker=asker,
                orders=orders,
                is_unclear=len(orders) < len(new),
                link=mail_link(work, turn.number, "\n".join(orders)),
            )


def orders_wanted(work: Work, asker: Situation, helper: Member) -> Iterator[str]:
    """Yield the order that would grant each favour, or "" if the helper has no such item to lend."""
    items = situation_of(work, helper).view.sheet.items
    lendable = [item for item in items if item.lendable and item.kind is not ItemKind.TRAIT]
    for wanted in (wanted for helper_id, wanted in _awaited(asker) if helper_id == helper.id):
        if wanted is None:
            yield f"TEACH {asker.player.name}"
        else:
            meant = {item.name for item in called(wanted, lendable)}
            yield f"LEND {meant.pop()} TO {asker.player.name}" if len(meant) == 1 else ""
