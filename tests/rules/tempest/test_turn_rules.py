"""Orders in games with another budget, other kinds of Action, no map, or their own words."""

from dataclasses import replace

import pytest

from rules.tempest.grammar import has_order_block, has_order_lines, read_orders
from rules.tempest.guessing.guess import Background, Meaning, guess
from rules.tempest.hexes import HexMap
from rules.tempest.orders import Orders
from rules.tempest.printing import print_orders
from rules.tempest.turn_rules import TurnRules
from tests.ordering import VIEW, attempt, entered

KINDS = TurnRules(0, 5, kinds=(("major", 2), ("minor", 3)), word_limit=30, dice=None, has_map=False)
WORDS = TurnRules(8, 4, 1, own_words=(("action", "Deed"), ("control", "Umpire"), ("effort", "Action Points")))
MAJORS, DEEDS = replace(VIEW, rules=KINDS, hexes=HexMap(())), replace(VIEW, rules=WORDS)


def labels(orders, view):
    return [(view.rules.label(each.number), each.title) for each in orders.actions]


def test_every_kind_and_place_has_a_number_of_its_own():
    for kind in ("major", "minor"):
        assert [KINDS.kind_of(KINDS.number_of(kind, n)) for n in range(1, 9)] == [
            (kind, n) for n in range(1, 9)
        ]


@pytest.mark.parametrize(
    "heading", ["MINOR 2: Nap", "Minor action #2 - Nap", "My second minor: Nap", "ACTION 4: Nap"]
)
def test_a_kind_is_read_however_it_is_headed(heading):
    assert labels(entered(f"{heading}\nIn a chair.", view=MAJORS), MAJORS) == [("Minor 2", "Nap")]


def test_sentences_and_what_the_game_lacks_stay_in_the_description():
    plan = "A major storm is coming.\nMajor Smith: hello\nExplore: the ruins\nEXPLORE B2\nEffort: huge"
    orders = entered(f"MAJOR 1: Fight with 1 effort\n{plan}", view=MAJORS)
    assert [(each.effort, each.description) for each in orders.actions] == [(0, plan)]
    assert entered(print_orders(orders, MAJORS), view=MAJORS) == orders


def test_unnumbered_kinds_fill_their_own_places_and_are_cancelled_by_them():
    orders = entered("Minor: Hat\nMajor: Rob\nMinor: Nap\nMajor: Run", view=MAJORS)
    assert [each.title for each in orders.actions] == ["Rob", "Run", "Hat", "Nap"]
    assert [each.title for each in entered("Cancel minor 1 and 2", orders, MAJORS).actions] == ["Rob", "Run"]


@pytest.mark.parametrize(
    ("view", "text", "problem"),
    [
        (MAJORS, "MAJOR 3: Greed", "A turn has at most two major and three minor Actions."),
        (MAJORS, "MAJOR: A\nMAJOR: B\nMAJOR: C", "at most two major"),
        (MAJORS, "MINOR 1: Nap\n" + "z " * 30, "at most 30 words, with its title, and this has 31"),
        (DEEDS, "DEED 5: Rob\nAction Points: 1", "at most four Deeds, numbered 1, 2, 3 and 4."),
        (DEEDS, "DEED 1: Rob\nAction Points: 9", "You have 8 Action Points for the whole turn."),
        (DEEDS, "DEED 1: Rob\nEffort: 1\nUsing: Crowd Control", "“Crowd Control” is not on your sheet"),
        (
            DEEDS,
            "DEED 1: Rob\nEffort: 1\nUsing: " + "; ".join(i.name for i in VIEW.items[:2]),
            "A Deed takes at most one",
        ),
    ],
)
def test_the_games_own_limits_are_kept_and_told_in_its_words(view, text, problem):
    [fault] = attempt(text, view=view).faults
    assert problem in fault.problem


def test_both_vocabularies_parse_and_a_players_own_words_are_not_translated():
    typed = (
        "Deed 1: Crowd Control\nAction Points: 5/8\nA good Deed takes Effort.\nEND\nACTION 2: Run\nEffort: 3"
    )
    assert print_orders(entered(typed, view=DEEDS), DEEDS) == (
        "DEED 1: Crowd Control\nAction Points: 5\n\nA good Deed takes Effort.\nEND\n\n"
        "DEED 2: Run\nAction Points: 3\nEND"
    )


@pytest.mark.parametrize(
    ("view", "text"),
    [
        (MAJORS, "MAJOR 1: Rob\nBy night.\nEND MAJOR 1"),
        (MAJORS, "Minor 1: Rob\nBy night.\nEnd of minor action"),
        (DEEDS, "DEED 1: Rob\nAction Points: 1\nBy night.\n[End of deed]"),
    ],
)
def test_an_end_may_name_what_it_ends(view, text):
    assert [each.description for each in entered(f"{text}\nThanks!", view=view).actions] == ["By night."]


def test_a_larger_budget_can_be_written_in_words():
    view = replace(VIEW, rules=TurnRules(12, 8, dice=None, own_words=(("effort", "AP"),)))
    orders = entered("Action seven: Hire ten men\nAP: eleven\nEND\nACTION 8: Nap\none AP\nEND", view=view)
    assert [(each.number, each.title, each.effort) for each in orders.actions] == [
        (7, "Hire ten men", 11),
        (8, "Nap", 1),
    ]


def test_rewording_minds_articles_plurals_and_names_and_can_be_done_twice():
    said = WORDS.say("An Action, a Control and two Actions of North Control.", ["North Control"])
    assert said == WORDS.say(said, ["North Control"]) == "A Deed, an Umpire and two Deeds of North Control."
    assert WORDS.say(WORDS.say("3 Effort")) == "3 Action Points"


def test_orders_are_told_from_letters():
    assert has_order_block("MINOR 1: Buy a hat", KINDS)
    assert has_order_block("Deed 1: Rob\nAction Points: 2", WORDS)
    assert not has_order_block("Major Smith: hello.\nMinor: I lost my hat.\nAction 1: we meet.", KINDS)
    assert not has_order_lines("EXPLORE B2\nMy second major ſix", KINDS)


@pytest.mark.parametrize(
    ("view", "text", "expected"),
    [
        (MAJORS, "For my major I'll rob the bank. Minor: buy a hat.", [("Major 1", 0), ("Minor 1", 0)]),
        (
            MAJORS,
            "I'll rob the bank as my major. For my minor action I'll buy a hat.",
            [("Major 1", 0), ("Minor 1", 0)],
        ),
        (
            MAJORS,
            "Major actions:\n1. Rob the bank\n2. Bribe the judge\n\n"
            "Minor actions:\n1. Buy a hat\n2. Sell my boat",
            [("Major 1", 0), ("Major 2", 0), ("Minor 1", 0), ("Minor 2", 0)],
        ),
        (
            DEEDS,
            "5 action points on robbing the bank and the rest on bribing the judge",
            [("Deed 1", 5), ("Deed 2", 3)],
        ),
    ],
)
def test_the_guesser_knows_the_game(view, text, expected):
    guessed = guess(text, read_orders(text, view), Background(view, Orders()))
    assert guessed.meaning is Meaning.DRAFT
    drafted = entered(guessed.draft, view=view).actions
    assert [(view.rules.label(each.number), each.effort) for each in drafted] == expected


STANDING = "MAJOR 1: Burn the mill\nMINOR 1: Buy a hat"


@pytest.mark.parametrize(
    ("standing", "text", "majors", "minors"),
    [
        (
            "",
            "My majors are robbing the bank and bribing the watch. My minors are buying a hat and sleeping.",
            ["Robbing the bank", "Bribing the watch"],
            ["Buying a hat", "Sleeping"],
        ),
        (
            "",
            "My majors are to break into the bank and open the vault, and to bribe the watch.",
            ["Break into the bank and open the vault", "Bribe the watch"],
            [],
        ),
        (
            "",
            "Majors\nRob the bank\nFlee\n\nMinors:\n1. hat\n2. coat",
            ["Rob the bank", "Flee"],
            ["Hat", "Coat"],
        ),
        (
            "",
            "Rob the bank (major)\nFlee (major)\nBuy a hat (minor)",
            ["Rob the bank", "Flee"],
            ["Buy a hat"],
        ),
        (
            STANDING,
            "Minors: buy a coat, sell my boat",
            ["Burn the mill"],
            ["Buy a hat", "Buy a coat", "Sell my boat"],
        ),
        (
            STANDING,
            "My other minors are selling my boat and sleeping",
            ["Burn the mill"],
            ["Buy a hat", "Selling my boat", "Sleeping"],
        ),
        (STANDING, "Also a minor: sell my boat", ["Burn the mill"], ["Buy a hat", "Sell my boat"]),
        (STANDING, "change my major to robbing the bank", ["Robbing the bank"], ["Buy a hat"]),
        (STANDING, "drop my minor", ["Burn the mill"], []),
    ],
)
def test_actions_are_guessed_from_a_list_under_their_kind(standing, text, majors, minors):
    before = entered(standing, view=MAJORS) if standing else Orders()
    guessed = guess(text, read_orders(text, MAJORS), Background(MAJORS, before))
    assert guessed.meaning is Meaning.DRAFT
    drafted = entered(guessed.draft, before, MAJORS).actions
    assert [(KINDS.kind_of(each.number)[0], each.title) for each in drafted] == [
        *(("major", title) for title in majors),
        *(("minor", title) for title in minors),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Sorry my minors are late, I was at work",
        "My majors are fine as they are, thanks",
        "My majors last turn were robbing the bank and bribing the watch. What happened?",
    ],
)
def test_talk_of_a_kind_changes_nothing(text):
    known = Background(MAJORS, entered(STANDING, view=MAJORS))
    assert guess(text, read_orders(text, MAJORS), known).meaning is Meaning.TALK


def test_the_end_of_a_guessed_action_is_not_kept_in_its_description():
    before, text = entered("ACTION 1: Rob\nEffort: 2"), "Action 2: hide, with my last effort\nEND"
    guessed = guess(text, read_orders(text, VIEW), Background(VIEW, before))
    assert entered(guessed.draft, before).actions[1].description == text.removesuffix("\nEND")
