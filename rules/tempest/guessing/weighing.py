"""Choosing among readings of a letter, by adding up the signs for and against each.

No one sign decides. `weights.toml` says what each is worth, in tenths, as the logarithm of the odds.
"""

import math
import tomllib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Generic, TypeVar

Outcome = TypeVar("Outcome", bound=Hashable)


@cache
def weights(table: str) -> dict[str, float]:
    """Return what each sign is worth. A row of numbers is one sign at each distance, as in `not 3`."""
    worth: dict[str, float] = {}
    for name, tenths in _tables().get(table, {}).items():
        if isinstance(tenths, list):
            worth |= {f"{name} {distance}": each / 10 for distance, each in enumerate(tenths)}
        else:
            worth[name] = tenths / 10
    return worth


@cache
def _tables() -> dict[str, dict[str, int | list[int]]]:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text(encoding="utf-8"))


@dataclass(eq=False)
class Clue:
    """Some words, and the signs that they mean what these tables of weights are about."""

    tables: tuple[str, ...]
    signs: Sequence[str]
    span: range = range(0)

    @cached_property
    def weight(self) -> float:
        return sum(table.get(sign, 0) for table in map(weights, self.tables) for sign in self.signs)


@dataclass(eq=False)
class Claim:
    """Something that a reading needs to be true. Any one of its clues would do."""

    clues: list[Clue]

    @classmethod
    def of(cls, table: str, *signs: str) -> "Claim":
        return cls([Clue((table,), signs)])

    @cached_property
    def weight(self) -> float:
        return _either(clue.weight for clue in self.clues)

    @property
    def span(self) -> range:
        """Return the words of its best clue."""
        return max(self.clues, key=lambda clue: clue.weight).span


@dataclass(eq=False)
class Option(Generic[Outcome]):
    outcome: Outcome
    claims: list[Claim]

    @cached_property
    def weight(self) -> float:
        return sum(claim.weight for claim in self.claims)


@dataclass(frozen=True)
class Verdict(Generic[Outcome]):
    best: Option[Outcome]
    rival: Option[Outcome]  # The best with another outcome, if there is one.
    chances: dict[Outcome, float]

    @property
    def certainty(self) -> float:
        return self.chances[self.best.outcome]


def choose(options: Sequence[Option[Outcome]]) -> Verdict[Outcome]:
    best: dict[Outcome, Option[Outcome]] = {}
    chances = defaultdict[Outcome, float](float)
    total = _either(option.weight for option in options)
    for option in sorted(options, key=lambda each: -each.weight):
        best.setdefault(option.outcome, option)
        chances[option.outcome] += math.exp(option.weight - total)
    likeliest = sorted(chances, key=lambda outcome: -chances[outcome])[:2]
    return Verdict(best[likeliest[0]], best[likeliest[-1]], chances)


def _either(each: Iterable[float]) -> float:
    """Return the weight of several things, of which any one would do."""
    values = list(each)
    most = max(values)
    return most + math.log(sum(math.exp(value - most) for value in values))
