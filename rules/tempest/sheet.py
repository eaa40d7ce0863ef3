"""A character's sheet, with what they know of the map, and the effects that an outcome can have on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rules.tempest.hexes import HexMap
from rules.tempest.names import MAX_NAME, plain


class ItemKind(StrEnum):
    TRAIT = "trait"
    ASSET = "asset"
    ARCANE = "arcane"


class Sight(StrEnum):
    HOME = "home"
    REVEALED = "revealed"
    IN_RANGE = "in-range"
    FOG = "fog"


@dataclass(frozen=True)
class Item:
    """A Trait, an Asset or an Arcane die."""

    id: int
    name: str
    kind: ItemKind
    one_use: bool = False
    lendable: bool = False
    note: str = ""  # Its holder reads this.
    out_until: int | None = None  # While it is out of use, this is the last turn of that.


@dataclass(frozen=True)
class Injury:
    id: int
    name: str
    gained_turn: int
    last_turn: int | None  # None is permanent.

    def applies_in(self, turn: int) -> bool:
        return self.gained_turn < turn and (self.last_turn is None or turn <= self.last_turn)


@dataclass(frozen=True)
class Sheet:
    home: str | None = None
    items: tuple[Item, ...] = ()
    injuries: tuple[Injury, ...] = ()  # Expired ones too.
    revealed: frozenset[str] = frozenset()
    visited: frozenset[str] = frozenset()

    def injuries_in(self, turn: int) -> list[Injury]:
        return [injury for injury in self.injuries if injury.applies_in(turn)]

    @property
    def charted(self) -> frozenset[str]:
        """Return the hexes that extend range. A visit extends nothing."""
        return self.revealed | {self.home} if self.home else self.revealed

    def in_range(self, hexes: HexMap) -> list[str]:
        return hexes.in_range(self.charted)

    def can_reach(self, label: str, hexes: HexMap) -> bool:
        """Say whether a hex is in range or known already, since a return is allowed from any distance."""
        return label in self.charted or label in self.visited or label in self.in_range(hexes)

    def sights(self, hexes: HexMap) -> dict[str, Sight]:
        """Return every hex, as this character sees it."""
        seen = dict.fromkeys(self.in_range(hexes), Sight.IN_RANGE)
        seen |= dict.fromkeys(self.revealed, Sight.REVEALED)
        return {
            label: Sight.HOME if label == self.home else seen.get(label, Sight.FOG) for label in hexes.labels
        }


LONGEST_INJURY = 99
NO_SEMICOLON = "A name cannot hold a semicolon, which is what separates dice in orders."


class Does(StrEnum):
    GAIN_TRAIT = "gain_trait"
    GAIN_ASSET = "gain_asset"
    GAIN_ARCANE = "gain_arcane"
    LOSE_ITEM = "lose_item"
    DISABLE = "disable"  # An item is out of use for some turns.
    INJURE = "injure"
    HEAL = "heal"
    REVEAL = "reveal"
    VISIT = "visit"
    CONTACT = "contact"  # One-way.
    MEET = "meet"  # Both ways.
    # These two follow from the orders and the dice; Control does not draft them.
    SPEND = "spend"
    GIVE = "give"


GAINS = {Does.GAIN_TRAIT: ItemKind.TRAIT, Does.GAIN_ASSET: ItemKind.ASSET, Does.GAIN_ARCANE: ItemKind.ARCANE}
ON_MAP = (Does.REVEAL, Does.VISIT)
ON_CONTACTS = (Does.CONTACT, Does.MEET)


@dataclass(frozen=True)
class Effect:
    does: Does
    name: str = ""  # Of an item or Injury, or a hex's label.
    target_id: int | None = None  # The item lost or out of use, the Injury healed or the character met.
    turns: int | None = None  # How long an Injury or a disuse lasts. An Injury with None is for good.
    one_use: bool = False
    lendable: bool = False
    note: str = ""


def effect_faults(effects: Sequence[Effect], sheet: Sheet, hexes: HexMap, turn: int, cap: int) -> list[str]:
    """List what is wrong with all of one character's effects, applied at the end of `turn`."""
    faults = [fault for effect in effects if (fault := _fault(effect, sheet, hexes, turn))]
    lost = _targets(effects, Does.LOSE_ITEM)
    names = {plain(item.name) for item in sheet.items if item.id not in lost}
    for effect in effects:
        if effect.does in GAINS and effect.name:
            if plain(effect.name) in names:
                faults.append(f"“{effect.name}” would be on the sheet twice.")
            names.add(plain(effect.name))

    healed = _targets(effects, Does.HEAL)
    new = sum(effect.does is Does.INJURE for effect in effects)
    active = new + sum(injury.id not in healed for injury in sheet.injuries_in(turn + 1))
    if new and active > cap:
        faults.append(f"That makes {active} Injuries at once, and the cap is {cap}.")
    return faults


def _targets(effects: Iterable[Effect], does: Does) -> set[int | None]:
    return {effect.target_id for effect in effects if effect.does is does}


def _fault_in_disuse(effect: Effect, sheet: Sheet, turn: int) -> str | None:
    item = next((item for item in sheet.items if item.id == effect.target_id), None)
    if item is None:
        return f"“{effect.name}” is not on the sheet, so it cannot be put out of use."
    if not 1 <= (effect.turns or 0) <= LONGEST_INJURY:
        return f"An item is out of use for 1 to {LONGEST_INJURY} turns."
    if (item.out_until or 0) > turn:
        return f"“{item.name}” is already out of use until the end of turn {item.out_until}."
    return None


def _fault(effect: Effect, sheet: Sheet, hexes: HexMap, turn: int) -> str | None:
    if effect.does in (Does.SPEND, Does.GIVE):
        return "Spending and giving follow from the orders; choose “lose” instead."
    if effect.does in GAINS or effect.does is Does.INJURE:
        if not effect.name:
            return f"The new {'Injury' if effect.does is Does.INJURE else 'item'} needs a name."
        if len(effect.name) > MAX_NAME:
            return f"“{effect.name[:30]}…” is over {MAX_NAME} letters."
    if effect.does in GAINS and ";" in effect.name:
        return NO_SEMICOLON
    if effect.does is Does.GAIN_TRAIT and effect.lendable:
        return f"“{effect.name}” is a Trait, and Traits cannot be lent."
    if effect.does is Does.INJURE and effect.turns is not None and not 1 <= effect.turns <= LONGEST_INJURY:
        return f"An Injury lasts 1 to {LONGEST_INJURY} turns, or for good."
    if effect.does is Does.LOSE_ITEM and all(item.id != effect.target_id for item in sheet.items):
        return f"“{effect.name}” is not on the sheet, so it cannot be lost."
    if effect.does is Does.DISABLE:
        return _fault_in_disuse(effect, sheet, turn)
    if effect.does is Does.HEAL and all(injury.id != effect.target_id for injury in sheet.injuries):
        return f"The Injury “{effect.name}” is not on the sheet, so it cannot be removed."
    if effect.does in ON_MAP and effect.name not in hexes:
        return f"“{effect.name}” is not a hex on the map."
    return None
