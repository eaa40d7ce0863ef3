"""A game's dice, and the two ways of scoring a roll, each with its explanation and its exact odds.

Lowest point is Tempest's way: it counts the successes, and the type of the lowest die says what goes wrong.
Highest takes the best die, which Control reads against their own table. There an Injury's die is never the
best, and brings a complication if it beats the best.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import comb, prod

from rules.phrases import Sentence

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Scoring(StrEnum):
    LOWEST_POINT = "lowest point"
    HIGHEST = "highest"


@dataclass(frozen=True)
class DiceRules:
    scoring: Scoring = Scoring.LOWEST_POINT
    sides: int = 6
    success_face: int = 3  # The least that succeeds.

    @property
    def faces(self) -> range:
        return range(1, self.sides + 1)


TEMPEST_DICE = DiceRules()


class DieType(StrEnum):
    """In the order that settles a level tie for the Lowest Point. Assets roll as Traits."""

    EFFORT = "effort"
    INJURY = "injury"
    ARCANE = "arcane"
    TRAIT = "trait"

    @property
    def letter(self) -> str:
        return self.name[0]

    @property
    def label(self) -> str:
        return self.name.title()


@dataclass(frozen=True)
class Die:
    type: DieType
    face: int
    rules: DiceRules = field(default=TEMPEST_DICE, repr=False)

    def __str__(self) -> str:
        return f"{self.type.letter}{self.face}"

    @property
    def successes(self) -> int:
        if self.type is DieType.INJURY or self.face < self.rules.success_face:
            return 0
        return self.weight

    @property
    def weight(self) -> int:
        return 2 if self.type is DieType.ARCANE and self.face in (1, self.rules.sides) else 1


@dataclass(frozen=True)
class Score:
    """Each way of scoring fills in its own one of `lowest_point` and `highest`."""

    successes: int
    lowest_point: DieType | None
    highest: int | None = None
    injured: bool = False  # An Injury beat the highest die.

    @property
    def complication(self) -> bool:
        return self.injured or self.lowest_point not in (DieType.EFFORT, None)

    @property
    def comes_of_an_injury(self) -> bool:
        return self.injured or self.lowest_point is DieType.INJURY


@dataclass(frozen=True)
class Odds:
    success: Fraction  # At least one.
    complication: Fraction


def number_in_words(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def successes_in_words(count: int) -> str:
    return f"{number_in_words(count)} success{'' if count == 1 else 'es'}"


def score(dice: Sequence[Die]) -> Score:
    return _score_highest(dice) if dice[0].rules.scoring is Scoring.HIGHEST else _score_lowest_point(dice)


def explain(dice: Sequence[Die]) -> Sentence:
    return _explain_highest(dice) if dice[0].rules.scoring is Scoring.HIGHEST else _explain_lowest_point(dice)


def odds(pool: Iterable[DieType], rules: DiceRules = TEMPEST_DICE) -> Odds:
    """Return the odds of a pool of at least one die."""
    counts = Counter(pool)
    return _odds(tuple(counts[die_type] for die_type in DieType), rules)


@lru_cache(maxsize=1024)
def _odds(counts: tuple[int, ...], rules: DiceRules) -> Odds:
    odds_of = _odds_of_highest if rules.scoring is Scoring.HIGHEST else _odds_of_lowest_point
    return odds_of(dict(zip(DieType, counts, strict=True)), rules)


def _score_lowest_point(dice: Sequence[Die]) -> Score:
    return Score(sum(die.successes for die in dice), _heaviest(_weights(_lowest(dice))))


def _lowest(dice: Sequence[Die]) -> list[Die]:
    face = min(die.face for die in dice)
    return [die for die in dice if die.face == face]


def _weights(dice: Iterable[Die]) -> Counter[DieType]:
    totals: Counter[DieType] = Counter()
    for die in dice:
        totals[die.type] += die.weight
    return totals


def _heaviest(totals: Mapping[DieType, int]) -> DieType:
    # `max` keeps the first of equals, and DieType stands in order of precedence.
    return max(DieType, key=lambda die_type: totals.get(die_type, 0))


def _explain_lowest_point(dice: Sequence[Die]) -> Sentence:
    low = _lowest(dice)
    counts, totals = Counter(die.type for die in low), _weights(low)
    point = _heaviest(totals)
    return Sentence(
        "turns/lowest_point",
        successes=sum(die.successes for die in dice),
        doubled=next((die.face for die in dice if die.successes == 2), None),
        face=low[0].face,
        tied=tuple((each, counts[each]) for each in DieType if each in counts),
        heavy=totals != counts,
        level=tuple(each for each in DieType if each is not point and totals[each] == totals[point]),
        point=point,
    )


def _odds_of_lowest_point(pool: Mapping[DieType, int], rules: DiceRules) -> Odds:
    misses = prod(
        sum(not Die(die_type, face, rules).successes for face in rules.faces) ** count
        for die_type, count in pool.items()
    )
    complications = sum(_complications(pool, face, rules) for face in rules.faces)
    rolls = rules.sides ** sum(pool.values())
    return Odds(1 - Fraction(misses, rolls), Fraction(complications, rolls))


def _complications(pool: Mapping[DieType, int], face: int, rules: DiceRules) -> int:
    """Count the rolls that have `face` as their lowest and a Lowest Point other than Effort."""
    ways = 0
    for numbers in product(*(range(count + 1) for count in pool.values())):
        showing = dict(zip(pool, numbers, strict=True))
        totals = {die_type: count * Die(die_type, face, rules).weight for die_type, count in showing.items()}
        if any(numbers) and _heaviest(totals) is not DieType.EFFORT:
            higher = sum(pool.values()) - sum(numbers)
            choices = prod(comb(pool[die_type], count) for die_type, count in showing.items())
            ways += choices * (rules.sides - face) ** higher
    return ways


def _score_highest(dice: Sequence[Die]) -> Score:
    # Every pool has a die that is no Injury.
    best = max((die for die in dice if die.type is not DieType.INJURY), key=lambda die: die.face)
    injured = any(die.face > best.face for die in dice)
    return Score(int(best.face >= best.rules.success_face), None, best.face, injured)


def _explain_highest(dice: Sequence[Die]) -> Sentence:
    result, sides = _score_highest(dice), dice[0].rules.sides
    return Sentence("turns/highest_die", highest=result.highest, sides=sides, injured=result.injured)


def _odds_of_highest(pool: Mapping[DieType, int], rules: DiceRules) -> Odds:
    injuries = pool[DieType.INJURY]
    others = sum(pool.values()) - injuries

    def none_over(face: int, count: int) -> Fraction:
        return Fraction(face, rules.sides) ** count

    beaten = (
        (none_over(best, others) - none_over(best - 1, others)) * (1 - none_over(best, injuries))
        for best in rules.faces
    )
    return Odds(1 - none_over(rules.success_face - 1, others), sum(beaten, Fraction()))
