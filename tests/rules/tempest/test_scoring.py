"""Each way of scoring against every roll of small pools, scored here from the manual's words alone."""

import random
from fractions import Fraction
from itertools import product

import pytest

from api.cli.score import explained
from rules.tempest.contests import Rival, Step, judge, roll_off
from rules.tempest.dice import BadDice, read_dice, roll
from rules.tempest.scoring import DiceRules, Die, DieType, Scoring, odds, score

TYPES = {each.letter: each for each in DieType}
HIGHEST = DiceRules(Scoring.HIGHEST, 10, 6)


def by_lowest_point(letters, faces, sides, least):
    successes, lowest = 0, ""
    for letter, face in zip(letters, faces, strict=True):
        times = 2 if letter == "A" and face in (1, sides) else 1
        successes += times if letter != "I" and face >= least else 0
        lowest += letter * times if face == min(faces) else ""
    point = sorted("EIAT", key=lambda letter: -lowest.count(letter))[0]
    return successes, point != "E", TYPES[point], None


def by_highest(letters, faces, sides, least):
    best = sorted(face for letter, face in zip(letters, faces, strict=True) if letter != "I")[-1]
    return int(best >= least), best != max(faces), None, best


@pytest.mark.parametrize(("sides", "least"), [(2, 2), (4, 4), (6, 3), (10, 6)])
@pytest.mark.parametrize(
    ("way", "by_hand"), [(Scoring.LOWEST_POINT, by_lowest_point), (Scoring.HIGHEST, by_highest)]
)
def test_scores_and_odds_agree_with_an_enumeration(way, by_hand, sides, least):
    rules = DiceRules(way, sides, least)
    for letters in ("E", "ET", "EEA", "EAI", "EII", "ETAI", *(["EEATT", "ETAAI"] if sides < 6 else [])):
        pool, expected = [TYPES[letter] for letter in letters], []
        for faces in product(range(1, sides + 1), repeat=len(pool)):
            found = score([Die(kind, face, rules) for kind, face in zip(pool, faces, strict=True)])
            expected.append(by_hand(letters, faces, sides, least))
            assert (found.successes, found.complication, found.lowest_point, found.highest) == expected[-1]
        chances = odds(pool, rules)
        assert chances.success == Fraction(sum(each[0] > 0 for each in expected), len(expected))
        assert chances.complication == Fraction(sum(each[1] for each in expected), len(expected))


def test_dice_are_rolled_typed_and_explained_with_the_games_sides():
    assert {die.face for die in roll([DieType.EFFORT] * 200, random.Random(1), HIGHEST)} == set(range(1, 11))
    assert explained(read_dice("E7 T2 I10", HIGHEST)).startswith(
        "The highest die that counts is 7, out of 10. An"
    )
    assert "an Arcane 10 counts twice" in explained(read_dice("E2 A10", DiceRules(sides=10, success_face=6)))
    with pytest.raises(BadDice, match="from 1 to 10"):
        read_dice("E11", HIGHEST)


def test_a_contest_of_highest_dice_counts_no_successes():
    def rivals(*pools):
        return [
            Rival(name, read_dice(pool, HIGHEST)) for name, pool in zip(("Ada", "Ben"), pools, strict=True)
        ]

    assert judge(rivals("E8 E8 E8", "E9")).explanation == "Ben wins on the highest die, 9 against 8."
    assert judge(rivals("E1 T9", "E9")).explanation.endswith("die of 9, and Ben wins as Effort trumps Trait.")
    rolled = [roll_off(rivals("E9", "E9"), random.Random(seed)) for seed in range(20)]
    assert all(judge(each).step is Step.ROLL_OFF for each in rolled)
    assert max(face for each in rolled for face in each[0].roll_offs) > 6
