"""Reading and changing sheets and the map, in the same few queries for one character or for all."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, or_, select, true, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from gateway.store.tables.tempest_sheets import (
    HexRow,
    HomePort,
    InjuryRow,
    ItemRow,
    Knowledge,
    KnownHex,
    PlacedNpc,
)
from rules.tempest.sheet import Injury, Item, Sheet


def among(column: InstrumentedAttribute[Any], ids: Collection[int] | None) -> ColumnElement[bool]:
    return true() if ids is None else column.in_(ids)


def as_item(row: ItemRow) -> Item:
    return Item(row.id, row.name, row.kind, row.one_use, row.lendable, row.note, row.out_until)


def load_sheets(session: Session, ids: Collection[int] | None = None) -> dict[int, Sheet]:
    """Return the sheets by character ID. Looking up a character who has nothing gives an empty sheet."""
    ports = session.scalars(select(HomePort).where(among(HomePort.character_id, ids)))
    homes = {port.character_id: port.hex for port in ports}

    items: dict[int, list[Item]] = defaultdict(list)
    held = select(ItemRow).where(among(ItemRow.holder_id, ids), ~ItemRow.gone).order_by(ItemRow.id)
    for item in session.scalars(held):
        items[item.holder_id].append(as_item(item))

    injuries: dict[int, list[Injury]] = defaultdict(list)
    borne = select(InjuryRow).where(among(InjuryRow.character_id, ids), ~InjuryRow.removed)
    for row in session.scalars(borne.order_by(InjuryRow.id)):
        injuries[row.character_id].append(Injury(row.id, row.name, row.gained_turn, row.last_turn))

    known: dict[tuple[int, Knowledge], set[str]] = defaultdict(set)
    charts = select(KnownHex.character_id, KnownHex.how, KnownHex.hex)
    for character_id, how, label in session.execute(charts.where(among(KnownHex.character_id, ids))):
        known[character_id, how].add(label)

    sheets: dict[int, Sheet] = defaultdict(Sheet)
    for owner in {*homes, *items, *injuries, *(character_id for character_id, _ in known)}:
        sheets[owner] = Sheet(
            home=homes.get(owner),
            items=tuple(items[owner]),
            injuries=tuple(injuries[owner]),
            revealed=frozenset(known[owner, Knowledge.REVEALED]),
            visited=frozenset(known[owner, Knowledge.VISITED]),
        )
    return sheets


def load_hexes(session: Session) -> dict[str, HexRow]:
    return {row.label: row for row in session.scalars(select(HexRow))}


def load_placed_npcs(session: Session) -> dict[str, list[int]]:
    """Return the IDs of the NPCs in each hex."""
    placed: dict[str, list[int]] = defaultdict(list)
    for row in session.scalars(select(PlacedNpc).order_by(PlacedNpc.npc_id)):
        placed[row.hex].append(row.npc_id)
    return placed


def place_npcs(session: Session, label: str, npc_ids: Collection[int]) -> None:
    """Make these the only NPCs in a hex."""
    session.execute(delete(PlacedNpc).where(PlacedNpc.hex == label))
    session.add_all(PlacedNpc(hex=label, npc_id=npc_id) for npc_id in npc_ids)


def items_held_or_listed(session: Session, character_id: int) -> Sequence[ItemRow]:
    """Return the items that a character holds or that the cast file gave them, even those that are gone."""
    concerned = or_(ItemRow.listed_for == character_id, ItemRow.holder_id == character_id)
    return session.scalars(select(ItemRow).where(concerned).order_by(ItemRow.id)).all()


def update_rows(session: Session, table: type[ItemRow | InjuryRow], rows: Sequence[dict[str, Any]]) -> None:
    """Change many rows in one statement. Each is given as its `id` and its new values."""
    if rows:
        session.execute(update(table), rows)


def return_to_use(session: Session, turn: int) -> None:
    """End the wait of every item that was out of use until this turn."""
    session.execute(update(ItemRow).where(ItemRow.out_until <= turn).values(out_until=None))


def forget_hex(session: Session, character_id: int, label: str, ways: Collection[Knowledge]) -> None:
    this = (KnownHex.character_id == character_id, KnownHex.hex == label)
    session.execute(delete(KnownHex).where(*this, KnownHex.how.in_(ways)))
