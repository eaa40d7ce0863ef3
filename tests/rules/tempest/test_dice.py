from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest

from api.cli.score import explained
from rules.tempest.dice import BadDice, percent, read_dice, write_dice
from rules.tempest.scoring import Die, DieType, odds, score

TYPES = {die_type.letter: die_type for die_type in DieType}


@pytest.mark.parametrize(
    ("dice", "successes", "lowest_point"),
    [
        ("E2", 0, "effort"),
        ("E6 T6 T6", 3, "trait"),
        ("E1 T1 A6 A1", 2, "arcane"),
        ("E4 T4 T2", 2, "trait"),
        ("E1 T2 T3", 1, "effort"),
        ("E1 A1", 0, "arcane"),
        ("E2 A2", 0, "effort"),
        ("E1 E1 A1", 0, "effort"),
        ("E1 A1 I1 I1", 0, "injury"),
        ("E1 A1 T1 T1", 0, "arcane"),
        ("E1 T1 T1 I1 I1", 0, "injury"),
        ("E2 I6", 0, "effort"),
        ("E6 A6", 3, "arcane"),
        ("E6 E6 E6 A6 A6 A6", 9, "arcane"),
    ],
)
def test_the_known_rolls(dice, successes, lowest_point):
    result = score(read_dice(dice))
    assert (result.successes, result.lowest_point) == (successes, lowest_point)


def at_the_table(dice):
    """The rules followed by hand, sharing nothing with the scorer: a doubled die is laid down twice."""
    table = [*dice, *(die for die in dice if die in ("A1", "A6"))]
    successes = len([die for die in table if die[0] != "I" and die[1] in "3456"])
    for face in "123456":
        piles = {letter: table.count(letter + face) for letter in "EIAT"}
        for height in range(len(table), 0, -1):
            for letter in "EIAT":
                if piles[letter] == height:
                    return successes, letter
    raise AssertionError("no dice")


def test_the_scorer_agrees_with_a_separate_check_on_every_pool_of_up_to_five_dice():
    every_die = {f"{letter}{face}": Die(TYPES[letter], face) for letter in "TEAI" for face in range(1, 7)}
    pools = [pool for size in range(1, 6) for pool in combinations_with_replacement(every_die, size)]
    assert len(pools) == 118_754
    for pool in pools:
        result = score([every_die[die] for die in pool])
        assert (result.successes, result.lowest_point.letter) == at_the_table(pool), pool


@pytest.mark.parametrize(
    ("pool", "no_success", "complication"),
    [("E", "33.3%", "0%"), ("ET", "11.1%", "41.7%"), ("ETTT", "1.2%", "69.9%"), ("EEETTT", "0.1%", "40.0%")],
)
def test_the_known_odds(pool, no_success, complication):
    chances = odds(TYPES[letter] for letter in pool)
    assert (percent(1 - chances.success), percent(chances.complication)) == (no_success, complication)


@pytest.mark.parametrize("pool", ["EA", "EI", "EEA", "EAAT", "ETAI", "EAII"])
def test_odds_equal_a_count_of_every_roll(pool):
    rolls = list(product("123456", repeat=len(pool)))
    results = [
        at_the_table([letter + face for letter, face in zip(pool, faces, strict=True)]) for faces in rolls
    ]
    chances = odds(TYPES[letter] for letter in pool)
    assert chances.success == Fraction(sum(successes > 0 for successes, _ in results), len(rolls))
    assert chances.complication == 1 - Fraction(Counter(low for _, low in results)["E"], len(rolls))


def test_a_near_certainty_is_not_rounded_to_one():
    assert percent(Fraction(9999, 10000)) == "99.9%"


@pytest.mark.parametrize(
    ("dice", "words"),
    [
        ("E2", "No successes; the lowest die is the Effort 2, so the Lowest Point is Effort"),
        ("E6 T6 T6", "two Trait dice tie on 6, and Trait weighs most"),
        ("E1 T1 A6 A1", "Two successes (an Arcane 6 counts twice)"),
        ("E1 A1", "(an Arcane 1 weighs two), and Arcane weighs most"),
        ("E2 A2", "and Effort goes before Arcane"),
        ("E5 I2 I2", "two Injury dice tie on 2, so the Lowest Point is an Injury"),
    ],
)
def test_a_roll_explains_itself(dice, words):
    assert words in explained(read_dice(dice))


@pytest.mark.parametrize("typed", ["E4 T2 A6", "e4,t2, a6", "E4T2A6", " e 4; t 2\na 6 "])
def test_dice_are_read_however_they_are_spaced(typed):
    assert write_dice(read_dice(typed)) == "E4 T2 A6"


@pytest.mark.parametrize("typed", ["", "E7", "E0", "X3", "E", "4", "E44", "E4 3", "E-1", "E٤", "E1 " * 31])
def test_what_is_not_a_pool_is_refused(typed):
    with pytest.raises(BadDice):
        read_dice(typed)
