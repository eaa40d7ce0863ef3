import pytest

from rules.pangolune.combat import Combat, Combatant
from rules.pangolune.names import Objection

START = Combat().arranged([Combatant("Ada", 1), Combatant("The wolf"), Combatant("Ben", 2)])


def attack(combat, *names):
    for name in names:
        combat = combat.attack(combat.named(name))
    return combat


def test_a_new_round_begins_when_all_tempo_is_spent():
    combat = attack(START, "ada", "wolf", "ben")
    assert (combat.round, combat.mover.name, [one.tempo for one in combat.order]) == (2, "Ada", [1, 1, 1])


@pytest.mark.parametrize(("names", "why"), [(["ben"], "out_of_turn"), (["ada", "ada"], "no_tempo")])
def test_a_move_needs_the_turn_and_the_tempo(names, why):
    with pytest.raises(Objection, match=why):
        attack(START, *names)


def test_a_costly_move_is_paid_off_next_round():
    combat = attack(START.price(START.mover, 2), "wolf", "ben")
    assert (combat.round, combat.mover.name) == (2, "The wolf")


def test_a_ready_priced_at_nothing_gives_the_move_back():
    combat = START.ready(START.mover, "if it leaps", 1)
    combat = combat.price(combat.named("ada"), 0)
    assert (combat.mover.name, combat.mover.readied.trigger) == ("Ada", "if it leaps")


def test_a_ready_stands_until_its_maker_moves_again():
    combat = attack(START.ready(START.mover, "if it leaps", 1), "wolf", "ben")
    assert combat.named("ada").readied
    assert combat.price(combat.mover, 1).named("ada").readied is None


def test_reordering_keeps_tempo_and_conditions():
    combat = attack(START.afflict(START.named("ben"), "winded"), "ada")
    combat = combat.arranged([Combatant("Ada", 1), Combatant("Ben", 2), Combatant("A bear")])
    assert (combat.mover.name, combat.mover.conditions) == ("Ben", ("winded",))


def test_taking_out_the_last_to_move_ends_the_round():
    combat = attack(START, "ada", "wolf")
    assert combat.without(combat.mover).round == 2
