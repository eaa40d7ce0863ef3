import textwrap
from dataclasses import replace

import pytest

from rules.tempest.grammar import MAX_CHARACTERS, has_order_block, has_order_lines, read_orders
from rules.tempest.hexes import HexMap
from rules.tempest.parsing.quotation import blank_form
from rules.tempest.sheet import Sheet
from rules.tempest.turn_rules import TEMPEST
from tests.ordering import BEN, DOV, FERRYMAN, ITEMS, VIEW, attempt, entered, outline

ONE_LINE = "action 1 - steal the eye, effort two, using thief’s tools & peerless burglar. explore c 3"
DICE = "Thief's Tools, Peerless Burglar"
THEFT = ([(1, 2, ["Thief's Tools", "Peerless Burglar"])], "C3")
SAME_ORDERS = {
    "by the book": f"ACTION 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nBy night.\nEND\n\nEXPLORE C3",
    "one line": ONE_LINE,
    "no END": f"ACTION 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nBy night.\nexplore c3",
    "bold": f"*ACTION 1*: Steal the eye\n*Effort:*\xa02\n**Using**:\xa0{DICE}\n*END*\n_EXPLORE C3_",
    "double spaced": f"ACTION 1: Steal the eye\n\nEffort: 2\n\nUsing: {DICE}\n\nBy night.\n\nExplore: C3",
    "bullets": f"• Action 1 – Steal the eye\n  ·\tEffort: 2\n  o   Using: {DICE}\n- Explore C3.",
    "dice as bullets": "Action 1: Steal the eye\nEffort: 2\nUsing:\n\n- Thief's Tools\n\n"
    "- Peerless Burglar\n\nEXPLORE C3",
    "dice a line each": "Action 1: Steal the eye\nEffort: 2\nUsing: Thief's Tools\n"
    "Peerless Burglar\nEXPLORE C3",
    "dice by kind": "Action 1: Steal the eye\nEffort: 2\nAssets: Thief's Tools\n"
    "Traits: Peerless Burglar\nEXPLORE C3",
    "table": f"ACTION 1\tSteal the eye\nEffort\t2\nUsing:\t{DICE}\nEXPLORE\tC3",
    "table with bars": f"| ACTION 1 | Steal the eye |\n| Effort | 2 |\n| Using | {DICE} |\n\nEXPLORE C3",
    "table a cell a line": f"ACTION 1\n\nSteal the eye\n\nEffort\n\n2\n\nUsing\n\n{DICE}\n\nEXPLORE\n\nC3",
    "table a row an Action": f"Action\tTitle\tEffort\tUsing\n1\tSteal the eye\t2\t{DICE}\n\nEXPLORE C3",
    "wrapped in a name": "ACTION 1: Steal the eye\nEffort: 2\nUsing: Thief's Tools, Peerless\n"
    "Burglar\nEND\nEXPLORE C3",
    "wrapped at a comma": "ACTION 1: Steal the eye\nEffort: 2\nUsing: Thief's Tools,\n"
    "Peerless Burglar\nEXPLORE C3",
    "wrapped before and": "ACTION 1: Steal the eye\nEffort: 2\nUsing: Thief's Tools\n"
    "and Peerless Burglar\nEXPLORE C3",
    "no colons": "action one steal the eye\n2 effort\nusing thiefs tools and peerless burglar\n\n"
    "explore hex c-3",
    "ordinal": f"First action: Steal the eye\nEffort = 2/3\nUse: {DICE}\n\nFree exploration: C3",
    "effort in brackets": f"Action #1 (2 Effort): Steal the eye\nUsing: {DICE}\nEXPLORE C3",
    "effort after title": f"Action 1) Steal the eye (effort 2)\nUsing: {DICE}\nEXPLORE C3",
    "fields on a line": f"ACTION 1: Steal the eye\nEffort: 2, Using: {DICE}\nEND\nEXPLORE C3",
    "fields last": f"ACTION 1: Steal the eye\nBy night.\nUsing: {DICE}\nEffort: two dice\nEND\nEXPLORE C3",
    "unnumbered": f"ACTION: Steal the eye\nEffort: 2\nUsing: {DICE}\nEND\nEXPLORE C3",
    "slips": f"Acton 1: Steal the eye\nEffrot: 2\nUsign: {DICE}\nEXPLORE C3",
    "chatter": f"Hello!\nGive my love to Ben.\n\nACTION 1: Steal the eye\nEffort: 2\nUsing: {DICE}\n"
    "END\nEXPLORE C3\nBye",
    "emoji": f"⚔️ Action 1: Steal the eye\n🎲 Effort: 2\nUsing: {DICE}\n🧭 Explore C3",
    "postscript": f"Action 1: Steal the eye\nEffort: 2\nUsing: {DICE}\n\nPS explore C3\nPS Give up!",
    "afterthought": f"Action 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nEND\nAnd explore C3 instead of B2",
    "free action": f"Action 1: Steal the eye\nEffort: 2\nUsing: {DICE}\n\nFree action: explore C3",
    "exploration action": f"Action 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nExploration action: C3",
    "END and more": f"Action 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nBy night.\nEND EXPLORE C3",
    "one END for all": f"ACTION 1: Steal the eye\nEffort: 2\nUsing: {DICE}\nBy night.\n\nEXPLORE C3\nEND",
    "wide letters": f"ＡＣＴＩＯＮ １：Steal the eye\r\nEf\u200bfort：２\r\nUsing: {DICE}\r\nEXPLORE C3",
    "the form": blank_form(TEMPEST).replace(
        "1:\nEffort:\nUsing:", f"1: Steal the eye\nEffort: 2\nUsing: {DICE}"
    )
    + " C3",
}


@pytest.mark.parametrize("text", SAME_ORDERS.values(), ids=SAME_ORDERS)
def test_orders_are_read_however_they_are_typed(text):
    orders = entered(text)
    assert outline(orders) == THEFT
    assert orders.actions[0].title.lower() == "steal the eye"
    assert orders.actions[0].description in ("", "By night.")


@pytest.mark.parametrize("width", range(60, 90))
def test_a_one_line_order_survives_wrapping(width):
    assert outline(entered(textwrap.fill(ONE_LINE, width))) == THEFT


def test_a_typo_is_matched_and_owned_up_to():
    view = replace(VIEW, sheet=Sheet(home="C5", items=ITEMS), hexes=HexMap((5, 6, 7, 6, 5)))
    text = "action 1 - steal the eye, effort two, using thief’s tools & peerless burgler. explore c 7"
    change = attempt(text, view=view)
    assert outline(change.orders) == (THEFT[0], "C7")
    assert change.notes == ["“peerless burgler” was read as Peerless Burglar."]


def test_two_actions_on_one_line():
    orders = entered("action 1: row, effort 1. action 2: hide, effort 2, using sea legs. I lie low.")
    assert outline(orders) == ([(1, 1, []), (2, 2, ["Sea Legs"])], None)
    assert [(each.title, each.description) for each in orders.actions] == [
        ("row", ""),
        ("hide", "I lie low."),
    ]


@pytest.mark.parametrize("ending", ["", "\nEND"])
@pytest.mark.parametrize(
    "description",
    [
        "Action is needed before the tide turns.",
        "Action 1 is only a feint.",
        "This follows on from\nAction 1.",
        "Using the fog, I slip past.",
        "Using Sea Legs, I climb the mast.",
        "With luck nobody sees.",
        "Give them no quarter, and see to it.",
        "Teach them a lesson.",
        "Introduce myself to Ben.",
        "Explore the cellar first.",
        "Explore C3 by lantern light, slowly.",
        "Effort will be rewarded.",
        "Help",
        "End of the line for them.",
        "I GO IN.\nGIVE THEM NO QUARTER.",
        "First *this*.\n\n- then that",
    ],
)
def test_a_description_is_not_mistaken_for_orders(description, ending):
    orders = entered(f"ACTION 2: Raid\nEffort: 1\nUsing: Thief's Tools\n{description}{ending}")
    assert outline(orders) == ([(2, 1, ["Thief's Tools"])], None)
    assert orders.actions[0].description == description
    assert not orders.handovers


def test_an_order_that_was_taken_for_description_is_pointed_out():
    change = attempt("ACTION 1: Raid\nEffort: 1\nAt dawn.\nlend thief's tools to ben\nEND")
    assert not change.orders.handovers
    assert "read as part of a description" in change.notes[0]


def test_a_phone_signature_is_no_part_of_the_description():
    assert (
        entered("ACTION 1: Raid\nEffort: 1\nAt dawn.\n\nSent from my iPhone").actions[0].description
        == "At dawn."
    )


@pytest.mark.parametrize(
    ("using", "names"),
    [
        ("Salt, Smoke and Mirrors", ["Salt, Smoke and Mirrors"]),
        (
            "sea legs, salt, smoke & mirors and thiefs tools",
            ["Sea Legs", "Salt, Smoke and Mirrors", "Thief's Tools"],
        ),
        ("Salt, Smoke and\nMirrors", ["Salt, Smoke and Mirrors"]),
        ("Salt,\nSmoke and Mirrors", ["Salt, Smoke and Mirrors"]),
        ("St. Elmo's Fire. It glows.", ["St. Elmo's Fire"]),
        ("Letter from Home; my Sea Legs (Trait)", ["Letter from Home", "Sea Legs"]),
        ("Spyglass", ["Spyglass"]),
        ("Sea Legs, Bone Saw (from Ben)", ["Sea Legs", "Bone Saw"]),
        ("Sea Legs, Needle and Thread from ben", ["Sea Legs", "Needle and Thread"]),
        ("none", []),
    ],
)
def test_whole_names_match_before_anything_is_split(using, names):
    assert outline(entered(f"ACTION 1: Try\nEffort: 1\nUsing: {using}\nEND")) == ([(1, 1, names)], None)


def test_a_reason_in_brackets_is_kept_for_control():
    action = entered("ACTION 1: Try\nEffort: 1\nUsing: Sea Legs (wet, rolling deck)\nI run.").actions[0]
    assert action.description == "I run.\nSea Legs: wet, rolling deck"


def test_every_field():
    orders = entered(
        "ACTION 1: Chart it\nEffort: 1\nWith: Ben and dov ferre\nExplore: C4\nVisit: E1\n"
        "Learning from: ferryman@isles.example\nRed lines: no blood\nPlan: We sail.\nEND"
    )
    action = orders.actions[0]
    assert (action.partner_ids, action.teacher_id) == ((BEN, DOV), FERRYMAN)
    assert (action.explore, action.visit, orders.explore) == ("C4", "E1", None)
    assert (action.red_lines, action.description) == ("no blood", "We sail.")


def test_the_blank_form_and_quoted_lines_are_inert():
    reading = read_orders(f"{blank_form(TEMPEST)}\nThanks\n> ACTION 1: Raid\n> Effort: 1", VIEW)
    assert not reading.is_orders and reading.asides == ["Thanks"]


@pytest.mark.parametrize(
    "below, requests, description",
    [
        ("END\nstatus", ["STATUS"], ""),
        ("STATUS", ["STATUS"], ""),
        ("status", [], "status"),
        ("STATUS\nEND", [], "STATUS"),
    ],
)
def test_a_request_is_set_apart_unless_it_could_be_a_description(below, requests, description):
    view = replace(VIEW, request_on=lambda line: "STATUS" if line.upper() == "STATUS" else "")
    reading = read_orders(f"ACTION 1: Raid\nEffort: 1\n{below}", view)
    assert (reading.requests, reading.instructions[0].description) == (requests, description)


@pytest.mark.parametrize(
    "text", ["x" * (MAX_CHARACTERS + 1), "EXPLORE C3\n" * 50, "ACTION 1\n" + "Using: a\n" * 99], ids=len
)
def test_too_much_is_one_clear_fault(text):
    reading = read_orders(text, VIEW)
    assert not reading.instructions and len(reading.faults) == 1


@pytest.mark.parametrize("text", SAME_ORDERS.values(), ids=SAME_ORDERS)
def test_an_order_block_is_noticed_in_a_letter(text):
    assert has_order_block(text)


@pytest.mark.parametrize(
    "text",
    [
        blank_form(TEMPEST),
        "Action is needed. Can you spare 2 effort?",
        "I will put 2 effort into my first action.",
        "Action 1 is the raid, and I could spare 1 effort for yours.",
        "Give my regards to Ben.\nExplore C3 if you dare!\nCancel the feast.",
    ],
)
def test_talk_about_orders_is_not_orders(text):
    assert not has_order_lines(text)


@pytest.mark.parametrize("text", ["Hi\nexplore c3", "*CANCEL ACTION 2*", "LEND Sabre TO Ben", "TEACH Ben"])
def test_one_line_orders_are_noticed_but_are_no_block(text):
    assert has_order_lines(text) and not has_order_block(text)


def test_answers_typed_under_the_labels_of_the_form():
    text = "ACTION 1:\nRaid\nEffort:\n2\nUsing:\nSea Legs\nRed lines:\nno blood\nPlan:\nAt dawn.\nEND"
    (action,) = entered(text).actions
    assert (action.title, action.effort, action.dice[0].name) == ("Raid", 2, "Sea Legs")
    assert (action.red_lines, action.description) == ("no blood", "At dawn.")


def test_a_part_of_the_form_that_is_marked_as_unused_is_blank():
    assert not read_orders("ACTION 3: n/a\nEffort: 0\nUsing: none\nPlan: -\nEND", VIEW).is_orders


@pytest.mark.parametrize("title", ["=7*7", "D*mn the torpedoes"])
def test_a_title_keeps_the_signs_that_are_its_own(title):
    assert entered(f"*ACTION 1:* {title}\nEffort: 1").actions[0].title == title


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("plan", ["At dawn.", "Plan: At dawn."])
@pytest.mark.parametrize("bullets", [["no blood"], ["torture", "harm to children"]])
def test_red_lines_in_bullets_stay_red_lines(gap, plan, bullets):
    text = gap.join(["ACTION 1: Raid", "Effort: 1", "Red lines:", *(f"- {each}" for each in bullets), plan])
    (action,) = entered(text).actions
    assert (action.red_lines, action.description) == ("; ".join(bullets), "At dawn.")


@pytest.mark.parametrize(
    ("below", "note"),
    [
        ("END\nI slip in over the roof.\nThen I slip out again.", "is outside every Action"),
        ("At dawn.\n\nSecond: bribe the guard (2 effort)", "read as part of a description"),
    ],
)
def test_words_that_missed_their_place_are_pointed_out(below, note):
    (given,) = attempt(f"ACTION 1: Raid\nEffort: 1\n{below}").notes
    assert note in given
