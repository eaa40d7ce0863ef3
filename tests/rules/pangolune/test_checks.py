from fractions import Fraction
from itertools import product

import pytest

from rules.pangolune.checks import Check, Roller, roll_die
from rules.pangolune.sheet import Skill
from tests.party import LoadedDice


def roller(sides, *faces, bonus=0):
    return Roller("Ada", Skill("climber", sides), bonus, faces)


@pytest.mark.parametrize(("face", "passed"), [(8, True), (6, True), (5, False)])
def test_a_roll_must_exceed_the_target(face, passed):
    assert Check((roller(12, face),), 5).passed is passed


def test_bonuses_add_and_preparation_lowers_the_target():
    check = Check((roller(12, 7, bonus=2), roller(6, 3)), 15, preparation=3, bonus=1)
    assert (check.working, check.target, check.passed) == ("7 + 3 + 3 bonus = 13", 12, True)


@pytest.mark.parametrize("dice", [(12,), (6,), (12, 6), (6, 6, 12)])
def test_the_odds_agree_with_counting_every_roll(dice):
    rolls = list(product(*(range(1, sides + 1) for sides in dice)))
    for difficulty, bonus in product(range(27), (-2, 0, 3)):
        passing = sum(sum(faces) + bonus > difficulty for faces in rolls)
        assert Check(tuple(map(roller, dice)), difficulty, bonus=bonus).chance == Fraction(
            passing, len(rolls)
        )


def test_an_exploding_die_can_pass_anything():
    assert roll_die(6, LoadedDice(6, 6, 2), exploding=True) == (6, 6, 2)
    assert roll_die(6, LoadedDice(6)) == (6,)
    assert Check((roller(6),), 6, exploding=True).chance == Fraction(1, 6)
    assert Check((roller(6),), 10, exploding=True).chance == Fraction(1, 18)
    assert Check((roller(6),), 40, exploding=True).odds == "under 1%"
