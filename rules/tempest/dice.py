"""Pools of dice: rolling them, the notation `E4 T2 A6 I1`, their score, and their exact odds."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from rules.tempest.scoring import highest, lowest_point
from rules.tempest.scoring.die import (
    TEMPEST_DICE,
    DiceRules,
    Die,
    DieType,
    Odds,
    Score,
    Scoring,
)

MAX_POOL = 30  # No game's settings allow a larger one.


class BadDice(ValueError):
    """Typed dice that cannot be read. The text says why."""


def roll(pool: Iterable[DieType], dice: random.Random, rules: DiceRules = TEMPEST_DICE) -> tuple[Die, ...]:
    return tuple(Die(die_type, dice.randint(1, rules.sides), rules) for die_type in pool)


def score(dice: Sequence[Die]) -> Score:
    return highest.score(dice) if dice[0].rules.scoring is Scoring.HIGHEST else lowest_point.score(dice)


def explain(dice: Sequence[Die]) -> str:
    return highest.explain(dice) if dice[0].rules.scoring is Scoring.HIGHEST else lowest_point.explain(dice)


def write_dice(dice: Iterable[Die]) -> str:
    return " ".join(map(str, dice))


def read_dice(text: str, rules: DiceRules = TEMPEST_DICE) -> tuple[Die, ...]:
    """Read `E4 T2`, in any case, with spaces, commas or nothing between the dice."""
    types = {die_type.letter: die_type for die_type in DieType}
    words = re.findall(r"[^\W\d_]+ ?\d*|[^\s,;]", text[: MAX_POOL * 20].upper())
    if not words:
        raise BadDice("There are no dice here. Write them like E4 T2 A6 I1.")
    if len(words) > MAX_POOL or len(text) > MAX_POOL * 20:
        raise BadDice(f"A pool holds at most {MAX_POOL} dice.")
    dice = []
    for word in words:
        letter, face = word[0], word[1:].strip()
        if letter not in types or face not in map(str, rules.faces):
            raise BadDice(
                f"“{word.strip()}” is not a die. Write E (Effort), T (Trait or Asset), A (Arcane) "
                f"or I (Injury), then a face from 1 to {rules.sides}."
            )
        dice.append(Die(types[letter], int(face), rules))
    return tuple(dice)


def odds(pool: Iterable[DieType], rules: DiceRules = TEMPEST_DICE) -> Odds:
    """The odds of a pool of at least one die."""
    counts = Counter(pool)
    return _odds(tuple(counts[die_type] for die_type in DieType), rules)


def percent(chance: Fraction) -> str:
    """`41.7%`; only the certain and the impossible are shown as 100% and 0%."""
    if chance in (0, 1):
        return f"{int(chance) * 100}%"
    return f"{min(max(float(chance) * 100, 0.1), 99.9):.1f}%"


@lru_cache(maxsize=1024)
def _odds(counts: tuple[int, ...], rules: DiceRules) -> Odds:
    pool = dict(zip(DieType, counts, strict=True))
    return highest.odds(pool, rules) if rules.scoring is Scoring.HIGHEST else lowest_point.odds(pool, rules)
