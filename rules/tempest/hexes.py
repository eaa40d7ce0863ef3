"""The map: columns of flat-topped hexes, lettered from the left and numbered from the top."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from string import ascii_uppercase

RANGE = 2
MAX_ROWS = 30
STANDARD_COLUMNS = (3, 4, 5, 4, 3)
HALF_HEIGHT = sqrt(3) / 2  # Of a hex whose corners are 1 from its centre.

_LABEL = re.compile(r"([a-z])[ -]?0?([0-9]{1,2})", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Place:
    """Depth counts half hexes downwards, so that neighbouring columns differ by one."""

    column: int
    depth: int


def read_label(typed: str) -> str | None:
    """Read `c 7` as `C7`, whether or not any map has such a hex."""
    found = _LABEL.fullmatch(typed.strip())
    return f"{found[1].upper()}{int(found[2])}" if found else None


class HexMap:
    """Columns of the given heights, centred on one line, less any gaps. Raises ValueError for no such map.

    A game with no map has one of no columns, which is false.
    """

    def __init__(self, columns: Sequence[int] = STANDARD_COLUMNS, gaps: Iterable[str] = ()) -> None:
        if len(columns) > len(ascii_uppercase) or not all(0 < rows <= MAX_ROWS for rows in columns):
            raise ValueError(f"a map has 1 to {len(ascii_uppercase)} columns of 1 to {MAX_ROWS} hexes")
        whole: dict[str, Place] = {}
        for column, rows in enumerate(columns):
            # Columns that cannot both be centred and interlock drop by half a hex.
            top = 1 - rows + (rows - columns[0] + column) % 2
            for row in range(rows):
                whole[f"{ascii_uppercase[column]}{row + 1}"] = Place(column, top + 2 * row)
        left_out = {read_label(gap) or gap for gap in gaps}
        if strays := sorted(left_out - whole.keys()):
            raise ValueError(f"the gap {strays[0]} is not on the map")
        self.places = {label: place for label, place in whole.items() if label not in left_out}
        if whole and not self.places:
            raise ValueError("the gaps leave no hex on the map")

    def __bool__(self) -> bool:
        return bool(self.places)

    def __contains__(self, label: object) -> bool:
        return label in self.places

    @property
    def labels(self) -> list[str]:
        return list(self.places)

    def ordered(self, labels: Iterable[str]) -> list[str]:
        """Return the labels that are on the map, column by column."""
        wanted = set(labels)
        return [label for label in self.places if label in wanted]

    def distance(self, start: str, end: str) -> int:
        here, there = self.places[start], self.places[end]
        across, down = abs(here.column - there.column), abs(here.depth - there.depth)
        return across + max(0, (down - across) // 2)

    def in_range(self, bases: Iterable[str]) -> list[str]:
        """Return the other hexes that can be explored from a home port and revealed hexes."""
        starts = self.ordered(bases)
        return [
            label
            for label in self.places
            if label not in starts and any(self.distance(start, label) <= RANGE for start in starts)
        ]

    def centres(self, radius: float) -> dict[str, tuple[float, float]]:
        """Return where each hex is drawn, with the map touching the top and left edges."""
        top = min(place.depth for place in self.places.values())
        return {
            label: (radius * (1 + 1.5 * place.column), radius * HALF_HEIGHT * (1 + place.depth - top))
            for label, place in self.places.items()
        }

    def extent(self, radius: float) -> tuple[float, float]:
        across, down = zip(*self.centres(radius).values(), strict=True)
        return max(across) + radius, max(down) + radius * HALF_HEIGHT


def corners(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    steps = ((1, 0), (0.5, 1), (-0.5, 1), (-1, 0), (-0.5, -1), (0.5, -1))
    return [(x + radius * across, y + radius * HALF_HEIGHT * down) for across, down in steps]
