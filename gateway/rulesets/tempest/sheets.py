"""Control's changes to sheets, in the admin or from a cast file. They hold at once and mail nobody."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.ruleset import Sheets
from gateway.game.work import Work
from gateway.rulesets.tempest.house import House, house_of
from gateway.store.tables.cast import Role
from gateway.store.tables.tempest_sheets import HomePort, InjuryRow, ItemRow, Knowledge, KnownHex
from gateway.store.tempest_sheets import forget_hex, items_held_or_listed, load_sheets
from gateway.store.tempest_turns import latest_turn, names_given_away
from rules.tempest.hexes import read_label
from rules.tempest.names import MAX_NAME, exactly, plain
from rules.tempest.sheet import LONGEST_INJURY, NO_SEMICOLON, Item, ItemKind, Sheet

MAX_NOTE = 300
UNSAVED = 0  # The ID of an item that is on no sheet yet.


def sheet_of(work: Work, player: Member) -> Sheet:
    return load_sheets(work.session, [player.id])[player.id]


def turn_in_play(work: Work) -> int:
    """Return the turn whose Injuries count. Before any has opened, that is the first."""
    turn = latest_turn(work.session)
    return turn.number if turn else 1


def save_item(work: Work, player: Member, details: Item) -> None:
    """Change an item, or add one that is `UNSAVED`."""
    name, item_id = _name(details.name), details.id
    if ";" in name:
        raise Refusal(NO_SEMICOLON)
    if len(details.note) > MAX_NOTE:
        raise Refusal(f"A note has at most {MAX_NOTE} letters.")
    others = [item for item in sheet_of(work, player).items if item.id != item_id]
    if exactly(name, others):
        raise Refusal(f"{player.name} already has {name}. Orders name dice, so each needs a name of its own.")
    row = _item(work, player, item_id) if item_id else ItemRow(holder_id=player.id)
    row.name, row.kind, row.one_use = name, details.kind, details.one_use
    row.note = " ".join(details.note.split())
    row.lendable = details.lendable and details.kind is not ItemKind.TRAIT
    work.session.add(row)
    work.audit(f"{'Changed' if item_id else 'Added'} {name} on the sheet of {player.name}.")


def remove_item(work: Work, player: Member, item_id: int) -> None:
    row = _item(work, player, item_id)
    row.gone = True
    work.audit(f"Removed {row.name} from the sheet of {player.name}.")


def add_injury(work: Work, player: Member, name: str, turns: int | None) -> None:
    """Add an Injury that applies from the turn in play, for so many turns or else for good."""
    name, now, cap = _name(name), turn_in_play(work), house_of(work).injury_cap
    if turns is not None and not 1 <= turns <= LONGEST_INJURY:
        raise Refusal(
            f"An Injury lasts from 1 to {LONGEST_INJURY} turns. Leave it empty for a permanent one."
        )
    active = sheet_of(work, player).injuries_in(now)
    if exactly(name, active):
        raise Refusal(f"{player.name} already has the Injury {name}.")
    if len(active) >= cap:
        raise Refusal(f"{player.name} has {len(active)} Injuries, and the cap is {cap}.")
    last = None if turns is None else now + turns - 1
    work.session.add(InjuryRow(character_id=player.id, name=name, gained_turn=now - 1, last_turn=last))
    work.audit(f"Gave {player.name} the Injury {name}.")


def remove_injury(work: Work, player: Member, injury_id: int) -> None:
    row = work.session.get(InjuryRow, injury_id)
    if row is None or row.character_id != player.id or row.removed:
        raise Refusal(f"{player.name} no longer has that Injury.")
    row.removed = True
    work.audit(f"Removed the Injury {row.name} from {player.name}.")


def set_home(work: Work, player: Member, home: str) -> None:
    label = hex_called(work, home)
    work.session.merge(HomePort(character_id=player.id, hex=label))
    work.audit(f"Made {label} the home port of {player.name}.")


def set_knowledge(work: Work, player: Member, typed: str, known: Collection[Knowledge]) -> None:
    """Say whether one hex is revealed to a character, visited, both or neither."""
    label = hex_called(work, typed)
    forget_hex(work.session, player.id, label, set(Knowledge) - set(known))
    for how in known:
        work.session.merge(KnownHex(character_id=player.id, hex=label, how=how))
    work.audit(f"Marked {label} as {' and '.join(known) or 'unknown'} for {player.name}.")


def require_map(work: Work) -> None:
    if not house_of(work).hexes:
        raise Refusal("This game has no map.")


def hex_called(work: Work, typed: str) -> str:
    require_map(work)
    label = read_label(typed)
    if label is None or label not in house_of(work).hexes:
        raise Refusal(f"There is no hex “{typed}” on the map.")
    return label


def _item(work: Work, player: Member, item_id: int) -> ItemRow:
    row = work.session.get(ItemRow, item_id)
    if row is None or row.holder_id != player.id or row.gone:
        raise Refusal(f"That is no longer on the sheet of {player.name}.")
    return row


def _name(typed: str) -> str:
    name = " ".join(typed.split())
    if not any(map(str.isalnum, name)) or len(name) > MAX_NAME:
        raise Refusal(f"Give it a name, of at most {MAX_NAME} letters.")
    return name


# Importing again applies only what has changed in the file. It brings back nothing that was spent or given
# away, and takes nothing that was won in play.


ITEM_COLUMNS = {"traits": ItemKind.TRAIT, "assets": ItemKind.ASSET, "arcane": ItemKind.ARCANE}
SHEET_COLUMNS = ("home", *ITEM_COLUMNS)

_ONE_USE = {"one use", "single use", "once"}
_LENDABLE = {"lendable", "asset"}
_NOT_LENDABLE = {"not lendable"}


class TempestSheets(Sheets[Work]):
    def __init__(self, house: House) -> None:
        self.house = house
        self.columns = SHEET_COLUMNS if house.hexes else tuple(ITEM_COLUMNS)

    def faults(self, role: Role, cells: Mapping[str, str]) -> list[str]:
        if role is not Role.PLAYER:
            filled = [column for column in SHEET_COLUMNS if cells.get(column, "").strip()]
            return [f"only players have a sheet, so `{column}` must be empty" for column in filled]
        hexes, faults = self.house.hexes, []
        home = cells.get("home", "").strip()
        if home and read_label(home) not in hexes:
            first, last = hexes.labels[0], hexes.labels[-1]
            faults.append(f"the home port “{home}” is not on the map ({first} to {last})")
        seen = set()
        for item in _listed(cells):
            if len(item.name) > MAX_NAME:
                faults.append(
                    f"“{item.name[:30]}…” is over {MAX_NAME} letters; put a semicolon between items"
                )
            if plain(item.name) in seen:
                faults.append(f"“{item.name}” is on the sheet twice")
            if item.kind is ItemKind.TRAIT and item.lendable:
                faults.append(f"“{item.name}” is a Trait, and Traits cannot be lent")
            seen.add(plain(item.name))
        return faults

    def apply(self, work: Work, member: Member, cells: Mapping[str, str]) -> list[str]:
        if not member.is_player:
            return []
        return _import_home(work, member, cells.get("home", "")) + _import_items(work, member, cells)

    def shield_from_death(self, work: Work, member: Member) -> str:
        first = self.house.first_deadly_turn
        if member.is_player and (work.turn or 0) < first:
            return f"Before turn {first}, a character dies only if their player asks or leaves."
        return ""

    def names_in_play(self, work: Work) -> Iterable[str]:
        every = load_sheets(work.session).values()
        items = {item.name for sheet in every for item in sheet.items}
        return items | {injury.name for sheet in every for injury in sheet.injuries}


def _import_home(work: Work, member: Member, cell: str) -> list[str]:
    label = read_label(cell)
    port = work.session.get(HomePort, member.id)
    if label is None or (port and port.hex == label):
        return []
    work.session.merge(HomePort(character_id=member.id, hex=label))
    return [f"home port {label}"]


def _import_items(work: Work, member: Member, cells: Mapping[str, str]) -> list[str]:
    rows = items_held_or_listed(work.session, member.id)
    held = {plain(row.name): row for row in rows if row.holder_id == member.id and not row.gone}
    earlier = {plain(_as_listed(row).name): row for row in rows if row.listed_for == member.id}
    parted_with = _parted_with(work, member, rows)
    changes, still_listed = [], []
    for item in _listed(cells):
        name = plain(item.name)
        row = earlier.get(name) or held.get(name)
        still_listed.append(row)
        if row is None and name in parted_with:
            changes.append(f"does not get {item.name} back (add it to the sheet in the admin)")
        elif row is None:
            work.session.add(_written(ItemRow(holder_id=member.id, listed_for=member.id), item))
            hint = " (as one item: a semicolon makes two)" if "," in item.name else ""
            changes.append(f"gains {item.name}{hint}")
        elif row.listed_for == member.id and row.listed_as != _listing(item):
            _written(row, item)
            changes.append(f"{item.name} changed")

    kinds = {kind for column, kind in ITEM_COLUMNS.items() if column in cells}
    for row in earlier.values():
        is_held = row.holder_id == member.id and not row.gone
        if is_held and row not in still_listed and _as_listed(row).kind in kinds:
            row.gone, row.listed_for = True, None
            changes.append(f"loses {row.name}")
    return changes


def _parted_with(work: Work, member: Member, rows: Sequence[ItemRow]) -> set[str]:
    """Name the items that left the sheet in play. Control may have copied a reward into the file first."""
    given = names_given_away(work.session, member.id)
    # One that a file listed and then left out may be listed again.
    lost = [row.name for row in rows if row.gone and (row.listed_for or not row.listed_as)]
    return {plain(name) for name in (*given, *lost)}


def _written(row: ItemRow, item: Item) -> ItemRow:
    row.name, row.kind, row.one_use, row.lendable = item.name, item.kind, item.one_use, item.lendable
    row.listed_as = _listing(item)
    return row


def _listing(item: Item) -> str:
    """Write the item as the cast file has it, so that the next import can tell what has changed."""
    return f"{item.kind};{item.one_use:d};{item.lendable:d};{item.name}"


def _as_listed(row: ItemRow) -> Item:
    """Return the item as the cast file last had it, whatever the admin has changed since."""
    kind, one_use, lendable, name = row.listed_as.split(";", 3)
    return Item(UNSAVED, name, ItemKind(kind), one_use == "1", lendable == "1")


def _listed(cells: Mapping[str, str]) -> list[Item]:
    return [
        _read_item(" ".join(entry.split()), kind)
        for column, kind in ITEM_COLUMNS.items()
        for entry in re.split(r"[;\r\n]", cells.get(column, ""))
        if entry.strip(" \t\xa0-–—")
    ]


def _read_item(entry: str, kind: ItemKind) -> Item:
    """Read an item such as `Scroll of Fog (one use, lendable)`. Any other brackets are part of its name."""
    name, bracket, rest = entry.rpartition("(")
    marks = {plain(mark) for mark in rest.removesuffix(")").split(",")}
    if not (name and bracket and marks <= _ONE_USE | _LENDABLE | _NOT_LENDABLE):
        name, marks = entry, set()
    lendable = bool(marks & _LENDABLE) or (kind is ItemKind.ASSET and not marks & _NOT_LENDABLE)
    return Item(UNSAVED, name.strip(), kind, bool(marks & _ONE_USE), lendable)
