"""A character's sheet: what adds dice to their Actions, and what they know of the map."""

from dataclasses import dataclass
from enum import StrEnum

from rules.tempest.hexes import HexMap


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
