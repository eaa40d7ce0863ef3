"""Asking a lender or teacher whom somebody's orders rely on, once, and reading their yes."""

from collections.abc import Iterator
from dataclasses import dataclass

from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.orders.replies import mail_link, send_from_desk
from gateway.rulesets.tempest.turns import Situation, situation_of
from gateway.store.tables.cast import Meeting
from gateway.store.tables.tempest_orders import OrdersRow
from gateway.store.tempest_turns import is_rolled
from rules.tempest.names import exactly, nearly
from rules.tempest.sheet import ItemKind


@dataclass(frozen=True)
class Favour:
    helper_id: int
    item: str | None  # As the borrower named it. None for a lesson.


def awaited(situation: Situation) -> Iterator[Favour]:
    """Yield each loan and lesson that the orders need, and that has not been agreed."""
    for action in situation.orders.actions:
        yield from (Favour(die.lender_id, die.name) for die in action.dice if die.lender_id and not die.item)
        if action.teacher_id and action.teacher_id not in situation.view.teacher_ids:
            yield Favour(action.teacher_id, None)


def yet_to_agree(work: Work, situation: Situation) -> list[Member]:
    """Return the players whom the orders wait for. Control answers for an NPC at the desk."""
    helpers = dict.fromkeys(work.cast[favour.helper_id] for favour in awaited(situation))
    return [helper for helper in helpers if helper.is_player]


def ask_helpers(work: Work, situation: Situation) -> None:
    """A helper is shown only their own item's name, and nothing that the asker typed."""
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
                link=mail_link(work, f"Orders for turn {turn.number}", "\n".join(orders)),
            )


def orders_wanted(work: Work, asker: Situation, helper: Member) -> Iterator[str]:
    """Yield the order that would grant each favour, or "" if the helper has no such item to lend."""
    items = situation_of(work, helper).view.sheet.items
    lendable = {item.name for item in items if item.lendable and item.kind is not ItemKind.TRAIT}
    for favour in (each for each in awaited(asker) if each.helper_id == helper.id):
        if favour.item is None:
            yield f"TEACH {asker.player.name}"
        else:
            meant = exactly(favour.item, sorted(lendable), str) or nearly(favour.item, sorted(lendable), str)
            yield f"LEND {meant[0]} TO {asker.player.name}" if len(meant) == 1 else ""
