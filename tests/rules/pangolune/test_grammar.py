from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.pangolune.commands import Verb, read_commands
from rules.pangolune.grammar import Call, read_call, read_order, read_trait
from rules.pangolune.names import Objection
from rules.pangolune.sheet import Sheet, Trait, fill_in, read_form

ADA = ("ada", "rock climber")
BEN = ("ben", "chef")


@pytest.mark.parametrize(
    "text",
    [
        "ROLL",
        "roll",
        "Roll!",
        "*ROLL*",
        "\u200bROLL\u00a0",
        "Up I go. ROLL",
        "Here goes.\n\nROLL d12",
        "- ROLL",
        "I roll.",
        "Roll 🎲",
        "Rolling!",
        "Roll the dice, please",
        "ROLL, and pray",
    ],
)
def test_a_roll_as_phones_type_it(text):
    assert [command.verb for command in read_commands(text)] == [Verb.ROLL]


@pytest.mark.parametrize(
    "text",
    [
        "Attack is the best defence, she says.",
        "Ready or not, here I come.",
        "READY OR NOT, HERE I COME!",
        "Ready?",
        "Ready.",
        "Attack!",
        "ATTACK! she screams, and nobody does.",
        "“ATTACK the gate,” says the captain.",
        "OUT OF MY WAY",
        "> ROLL",
        "I roll under the cart.",
        "Roll up, roll up!",
        "The barrel is heavier than it looks, but with a good shove it begins to\nroll.",
        "The barrel is heavier than it looks, but with a good shove I soon have it\nrolling.",
        "Roll?",
        "Approved by the bishop, it says.",
        "ROLLING pins everywhere",
        "Check the drawer, Ben.",
    ],
)
def test_story_is_not_a_command(text):
    assert read_commands(text) == []


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("CHECK ada: rock climber, difficulty 5", Call((ADA,), 5)),
        ("Check ada: rock climber, Easy.", Call((ADA,), 5)),
        ("CHECK ada: rock climber, difficulty 5. Good luck!", Call((ADA,), 5)),
        ("CHECK ada - rock climber - normal", Call((ADA,), 10)),
        ("CHECK ada rock climber difficult", Call((ADA,), 15)),
        ("CHECK ada: rock climber at difficulty 7", Call((ADA,), 7)),
        ("CHECK ada: rock climber (miraculous)", Call((ADA,), 20)),
        ("CHECK ada: rock climber vs 12 +2", Call((ADA,), 12, bonus=2)),
        ("CHECK ada: rock climber, 15, bonus +2, prep 3, -1", Call((ADA,), 15, 3, 1)),
        ("CHECK ada: rock climber, difficult, with ben: chef", Call((ADA, BEN), 15)),
        ("CHECK ada: rock climber and ben: chef, difficulty 15", Call((ADA, BEN), 15)),
        ("CHECK ada: rock climber, with ben (chef), 15", Call((ADA, BEN), 15)),
        ("CHECK ada and ben: chef, normal", Call((("ada", "chef"), BEN), 10)),
        ("CHECK ada: easy rider, hard liver, normal", Call((("ada", "easy rider, hard liver"),), 10)),
        (
            "CHECK ada: rock climber, with ben: chef, difficulty 15, preparation 2, bonus\n1\nGood luck.",
            Call((ADA, BEN), 15, 2, 1),
        ),
        (
            "CHECK ada: rock climber, with ben: chef, difficulty 15, preparation 2\nGo on.",
            Call((ADA, BEN), 15, 2),
        ),
    ],
)
def test_checks_as_the_mc_types_them(line, call):
    assert read_call(read_commands(line)[0]) == call


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("CHECK ada: chef", "no_difficulty"),
        ("CHECK ada: chef, easy. With Ben", "no_difficulty"),
        ("CHECK ada: chef, 5, 10", "two_difficulties"),
        ("CHECK ada: chef, 5000", "high_number"),
        ("CHECK ada: chef, easy, blindfolded", "odd_clause"),
    ],
)
def test_a_doubtful_check_is_not_guessed_at(line, why):
    with pytest.raises(Objection, match=why):
        read_call(read_commands(line)[0])


@pytest.mark.parametrize(
    ("words", "trait"),
    [
        ("night eyes", Trait("night eyes")),
        ("+2 to chef", Trait("", 2, "chef")),
        ("copper pan (+2 chef)", Trait("copper pan", 2, "chef")),
        ("cursed ring, -1 on all rolls", Trait("cursed ring", -1)),
    ],
)
def test_traits(words, trait):
    assert read_trait(words) == trait


def test_combatants_in_order():
    assert read_order("ada, the wolf; then ben, and Goblin 2.") == ["ada", "the wolf", "ben", "Goblin 2"]


@pytest.mark.parametrize(
    "text",
    [
        "d12: chef\nd6: rock climber\nKnife: a debt\nKnife: a twin",
        "Hello!\n\n*D12 skill:* chef\nD6 - rock climber.\nKnife 1: a debt\nknife #2 - a twin\n\nThanks\nAda",
        "d12:\nchef\nd6:\nrock climber\nKnives:\n- a debt\n- a twin\n\nCheers",
        "chef (d12)\nrock climber (d6)\nMy knives are:\n1. a debt\n2. a twin",
        "d12: chef, d6: rock climber, knives: a debt; a twin",
        "My d12 is chef\nMy d6 is rock climber\nFirst knife: a debt\nSecond knife: a twin",
    ],
)
def test_the_form_as_players_fill_it_in(text):
    sheet = fill_in(Sheet(), read_form(text))
    assert (sheet.d12, sheet.d6) == ("chef", "rock climber")
    assert [knife.text for knife in sheet.knives] == ["a debt", "a twin"]


def test_a_wrapped_knife_is_kept_whole():
    form = read_form(
        "Knife: I promised the lighthouse keeper that I would be back by spring,\nnine years ago."
    )
    assert form.knives[0][1].endswith("by spring, nine years ago.")


@pytest.mark.parametrize(
    "text", ["d12:\nd6:\nKnife:\nKnife:\n\nHOW TO PLAY", "Knives flash.", "D6 seems low?"]
)
def test_a_blank_form_and_story_fill_in_nothing(text):
    assert not read_form(text)


PIECES = [
    *Verb,
    "ada",
    ":",
    ",",
    " ",
    "\n",
    "+",
    "-",
    "5",
    "²",
    "٣",
    "easy",
    "with",
    "(",
    ")",
    "d12",
    "Knife",
    ".",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20), st.sampled_from(["", " "]))
def test_anything_typed_is_read_or_objected_to(pieces, joint):
    text = joint.join(pieces)
    with suppress(Objection):
        assert all(knife.text for knife in fill_in(Sheet(), read_form(text)).knives)
    for command in read_commands(f"CHECK {text}"):
        assert all(read_order(command.whole))
        with suppress(Objection):
            assert read_call(command).rollers
        with suppress(Objection):
            assert str(read_trait(command.detail))
