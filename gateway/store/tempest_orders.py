"""A turn's orders and the mail that set them, in the same few queries for one character or for all."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Text, cast, delete, select
from sqlalchemy.orm import Session

from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.tempest_orders import (
    NOT_ORDERS,
    WAITING,
    ActionDie,
    ActionRow,
    Handling,
    HandoverRow,
    OrderMail,
    OrdersRow,
)
from gateway.store.tables.tempest_sheets import ItemRow
from gateway.store.tempest_sheets import among, as_item
from gateway.store.tempest_turns import outlive_action
from rules.tempest.orders import Action, Borrowed, Die, Handover, Orders, settle_loans

# These are stored as they are, under the same names.
_PLAIN = ("number", "title", "effort", "description", "red_lines", "explore", "visit", "teacher_id")


def load_orders(
    session: Session, turn: int, ids: Collection[int] | None = None, *, as_played: bool = False
) -> dict[int, Orders]:
    """Return the orders by character ID. Looking up a character who has sent nothing gives empty orders.

    An item that has left its sheet gives no die and cannot be lent. For a turn that is over, `as_played`
    keeps such items, since its release may have spent them or given them away.
    """
    rows = load_orders_rows(session, turn, ids)
    lent: dict[int, list[Handover]] = defaultdict(list)
    borrowed: dict[int, list[Borrowed]] = defaultdict(list)
    for row, item in _handovers(session, turn, ids, as_played):
        lent[row.owner_id].append(Handover(as_item(item), row.to_id, row.gift))
        borrowed[row.to_id].append(Borrowed(as_item(item), row.owner_id, row.gift))
    actions = _actions(session, turn, ids, as_played)

    orders: dict[int, Orders] = defaultdict(Orders)
    for owner, own in rows.items():
        found = Orders(
            actions=settle_loans(actions[owner], borrowed[owner]),
            explore=own.explore,
            handovers=tuple(lent[owner]),
            pupil_ids=tuple(own.pupil_ids),
            introductions=tuple((first, second) for first, second in own.introductions),
        )
        if found:
            orders[owner] = found
    return orders


def load_outlines(session: Session, turn: int) -> list[tuple[int, Action]]:
    """Return each Action's owner, words, partners and hexes, which cost far less than whole orders."""
    words = (ActionRow.number, ActionRow.title, ActionRow.effort, ActionRow.description)
    ties = (ActionRow.partner_ids, ActionRow.explore, ActionRow.visit)
    query = select(ActionRow.id, ActionRow.character_id, *words, *ties).where(ActionRow.turn == turn)
    return [
        (owner, Action(number, title, effort, (), description, "", tuple(partners), explore, visit, id=key))
        for key, owner, number, title, effort, description, partners, explore, visit in session.execute(
            query.order_by(ActionRow.character_id, ActionRow.number)
        )
    ]


def turns_with_actions(session: Session) -> set[int]:
    return set(session.scalars(select(ActionRow.turn).distinct()))


def hexes_in_orders(session: Session) -> set[str]:
    named = select(OrdersRow.explore).union(select(ActionRow.explore), select(ActionRow.visit))
    return {label for label in session.scalars(named) if label}


def load_orders_rows(session: Session, turn: int, ids: Collection[int] | None = None) -> dict[int, OrdersRow]:
    query = select(OrdersRow).where(OrdersRow.turn == turn, among(OrdersRow.character_id, ids))
    return {row.character_id: row for row in session.scalars(query.order_by(OrdersRow.character_id))}


def load_pupils(session: Session, turn: int) -> dict[int, list[int]]:
    """Return whom each character has offered to teach, for the few who have."""
    teaches = cast(OrdersRow.pupil_ids, Text) != "[]"
    query = select(OrdersRow.character_id, OrdersRow.pupil_ids).where(OrdersRow.turn == turn, teaches)
    return {row.character_id: row.pupil_ids for row in session.execute(query)}


def load_borrowed(
    session: Session, turn: int, ids: Collection[int] | None = None
) -> dict[int, list[Borrowed]]:
    """Return what has been lent or given to each character this turn."""
    borrowed: dict[int, list[Borrowed]] = defaultdict(list)
    for row, item in _handovers(session, turn, ids, as_played=False):
        borrowed[row.to_id].append(Borrowed(as_item(item), row.owner_id, row.gift))
    return borrowed


def save_orders(session: Session, turn: int, character_id: int, orders: Orders, now: datetime) -> None:
    """Make these the character's orders. An Action that has not changed is left as it is."""
    before = load_orders(session, turn, [character_id])[character_id]
    row = session.get(OrdersRow, (turn, character_id)) or OrdersRow(turn=turn, character_id=character_id)
    row.explore = orders.explore
    row.pupil_ids = list(orders.pupil_ids)
    row.introductions = [list(pair) for pair in orders.introductions]
    row.changed_at = now
    session.add(row)

    for old in before.actions:
        if not orders.action(old.number):
            outlive_action(session, turn, character_id, old.number)
            session.execute(delete(ActionRow).where(ActionRow.id == old.id))
    for action in orders.actions:
        if action != (standing := before.action(action.number)):
            stored = session.get_one(ActionRow, standing.id) if standing else None
            _save_action(
                session, stored or ActionRow(turn=turn, character_id=character_id, revision=0), action
            )

    if orders.handovers != before.handovers:
        # A row about one of these items may be left from before Control moved it to this sheet.
        these = HandoverRow.item_id.in_([handover.item.id for handover in orders.handovers])
        session.execute(
            delete(HandoverRow).where(
                HandoverRow.turn == turn, (HandoverRow.owner_id == character_id) | these
            )
        )
        session.add_all(
            HandoverRow(
                turn=turn, item_id=each.item.id, owner_id=character_id, to_id=each.to_id, gift=each.gift
            )
            for each in orders.handovers
        )
    session.flush()


def _save_action(session: Session, row: ActionRow, action: Action) -> None:
    row.revision += 1
    for name in _PLAIN:
        setattr(row, name, getattr(action, name))
    row.partner_ids = list(action.partner_ids)
    session.add(row)
    session.flush()
    session.execute(delete(ActionDie).where(ActionDie.action_id == row.id))
    for place, die in enumerate(action.dice):
        own = die.item.id if die.item and die.lender_id is None else None
        session.add(
            ActionDie(action_id=row.id, place=place, name=die.name, item_id=own, lender_id=die.lender_id)
        )


def _handovers(
    session: Session, turn: int, ids: Collection[int] | None, as_played: bool
) -> list[tuple[HandoverRow, ItemRow]]:
    concerned = among(HandoverRow.owner_id, ids) | among(HandoverRow.to_id, ids)
    query = (
        select(HandoverRow, ItemRow)
        .join(ItemRow, ItemRow.id == HandoverRow.item_id)
        .where(HandoverRow.turn == turn, concerned)
        .order_by(ItemRow.id)
    )
    return [(row, item) for row, item in session.execute(query) if as_played or _holds(row.owner_id, item)]


def _actions(
    session: Session, turn: int, ids: Collection[int] | None, as_played: bool
) -> dict[int, list[Action]]:
    chosen = (ActionRow.turn == turn, among(ActionRow.character_id, ids))
    dice: dict[int, list[Die]] = defaultdict(list)
    for die, owner, item in session.execute(
        select(ActionDie, ActionRow.character_id, ItemRow)
        .join(ActionRow, ActionRow.id == ActionDie.action_id)
        .outerjoin(ItemRow, ItemRow.id == ActionDie.item_id)
        .where(*chosen)
        .order_by(ActionDie.place)
    ):
        usable = item is not None and (as_played or _holds(owner, item))
        dice[die.action_id].append(
            Die(item.name, as_item(item)) if usable else Die(die.name, None, die.lender_id)
        )

    actions: dict[int, list[Action]] = defaultdict(list)
    for row in session.scalars(select(ActionRow).where(*chosen).order_by(ActionRow.number)):
        plain = {name: getattr(row, name) for name in (*_PLAIN, "id", "revision")}
        action = Action(**plain, dice=tuple(dice[row.id]), partner_ids=tuple(row.partner_ids))
        actions[row.character_id].append(action)
    return actions


def _holds(character_id: int, item: ItemRow) -> bool:
    return item.holder_id == character_id and not item.gone


_OLDEST_FIRST = (OrderMail.received_at, OrderMail.id)


def sent_in_turn(session: Session, turn: int | None, character_id: int) -> list[OrderMail]:
    query = select(OrderMail).where(OrderMail.character_id == character_id, OrderMail.turn == turn)
    return list(session.scalars(query.order_by(*_OLDEST_FIRST)))


def written_mail(
    session: Session, turn: int, ids: Collection[int] | None
) -> list[tuple[OrderMail, int | None]]:
    """Return the messages that have a player's words, oldest first, each with the ID of its writer."""
    query = (
        select(OrderMail, Inbound.person_id)
        .join(Inbound, Inbound.id == OrderMail.inbound_id)
        .where(OrderMail.turn == turn, OrderMail.written != "", among(OrderMail.character_id, ids))
    )
    return [(row, person_id) for row, person_id in session.execute(query.order_by(*_OLDEST_FIRST))]


def who_wrote(session: Session, turn: int) -> set[int]:
    """Return the characters for whom anything came to the orders desk in that turn."""
    return set(session.scalars(select(OrderMail.character_id).where(OrderMail.turn == turn)))


def last_handlings(session: Session, turn: int) -> dict[int, Handling]:
    """Return what became of each character's last message in that turn, other than prose."""
    query = select(OrderMail.character_id, OrderMail.handling).where(
        OrderMail.turn == turn, OrderMail.handling.not_in(NOT_ORDERS)
    )
    return {row.character_id: row.handling for row in session.execute(query.order_by(*_OLDEST_FIRST))}


def waiting_mail(session: Session, turn: int | None) -> list[OrderMail]:
    """Return what waits for a decision in that turn, oldest first. Only late orders outlast their own."""
    query = select(OrderMail).where(
        OrderMail.handling.in_(WAITING), (OrderMail.turn == turn) | (OrderMail.handling == Handling.LATE)
    )
    return list(session.scalars(query.order_by(*_OLDEST_FIRST)))


def talk_in(session: Session, inbound_id: int) -> list[OrderMail]:
    query = select(OrderMail).where(OrderMail.handling == Handling.TALK, OrderMail.inbound_id == inbound_id)
    return list(session.scalars(query))


def count_inbox(session: Session, fates: Collection[Fate], start: datetime, end: datetime) -> Counter[Fate]:
    query = select(Inbound.fate).where(Inbound.fate.in_(fates), Inbound.received_at.between(start, end))
    return Counter(session.scalars(query))
