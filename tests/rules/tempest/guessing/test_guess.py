"""The emails are model-written and model-labelled. The guesser was built with them."""

import random
import textwrap
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.loose_orders import EMAILS, cases_in, judge
from rules.tempest.grammar import read_orders
from rules.tempest.guessing.drafts import lines_to_fill_in, mendable, questions_in
from rules.tempest.guessing.guess import Background, Meaning, guess
from rules.tempest.guessing.sketch import Doubt, Sketch, Topic
from rules.tempest.printing import print_for_a_link
from rules.tempest.sheet import Item, ItemKind
from tests.ordering import BEN, DOV, VIEW, attempt, entered, outline

STANDING = entered(
    "ACTION 1: Rob the mint\nEffort: 2\nUsing: Sea Legs\nBy the drains.\nEND\n"
    "ACTION 2: Pray for rain\nEffort: 1\nEND\nEXPLORE B2"
)
TOOLS = "Thief's Tools"


def guessed(text, **known):
    return guess(text, read_orders(text, VIEW), Background(VIEW, **known))


def drafted(text, standing=None):
    found = guessed(text, **({"standing": standing} if standing else {}))
    assert (found.meaning, found.doubts) == (Meaning.DRAFT, [])
    return entered(found.draft, standing)


@pytest.mark.parametrize(
    ("name", "step", "least_right", "most_misled"), [("short", 3, 0.8, 0.05), ("long", 12, 0.7, 0.08)]
)
def test_emails_in_many_voices_are_read_as_meant_or_asked_about(name, step, least_right, most_misled):
    cases = list(cases_in(EMAILS / f"{name}.jsonl"))[::step]
    verdicts = Counter(judge(case)[0] for case in cases)
    assert verdicts["right"] >= least_right * len(cases) and verdicts["misled"] <= most_misled * len(cases)
    assert not verdicts["entered wrongly"]


@pytest.mark.parametrize("width", range(64, 81, 4))
def test_a_mail_apps_line_breaks_change_nothing(width):
    text = (
        "This week I would like to put two effort into breaking into the tithe barn, using my thief's tools "
        "and my sea legs. The remaining Effort goes on buying the carter a few pints and finding out who has "
        "been paying off his debts, with the Key to the Deep on the table. I'll explore B2."
    )
    for greeting in ("Right. " * count for count in range(10)):
        orders = drafted(textwrap.fill(greeting + text, width))
        assert outline(orders) == ([(1, 2, [TOOLS, "Sea Legs"]), (2, 1, ["Key to the Deep"])], "B2")


@pytest.mark.parametrize(
    "text",
    [
        "Break into the harbour office after dark with the tools, 2 effort\nGet the gossip, 1 effort",
        "2 effort: break into the harbour office after dark with the tools\n1 effort: get the gossip",
        "A1: harbour office, 2E, tools\nA2: gossip, 1E",
        "| # | What | Effort | Dice |\n| 1 | Harbour office | 2 | Thief's Tools |\n| 2 | Gossip | 1 | |",
        "Two on the office, one on gossip.\n\nThe office has a bad lock, so I use my Thief's Tools.",
        "put too effort on the harbour office with my thieves tools and then one effort on gossip",
        "1 effort on the office with my tools, no wait, make that 2. The rest on gossip.",
    ],
)
def test_layouts(text):
    assert outline(drafted(text)) == ([(1, 2, [TOOLS]), (2, 1, [])], None)


@pytest.mark.parametrize(
    "words",
    [
        "I am not taking the Thief's Tools.",
        "Anything but the Thief's Tools.",
        "The Thief's Tools stay at home.",
        "If the door is locked I would use the Thief's Tools.",
        "Last week I used the Thief's Tools.",
        "Do Thief's Tools work on a padlock?",
        "Ben says I should use the Thief's Tools.",
        "I look at my Thief's Tools, and leave them behind.",
        "The smith has left a box of tools by the door.",
    ],
)
def test_a_die_counts_only_when_its_owner_asks_for_it_now(words):
    assert outline(drafted(f"3 effort on robbing the mint, using Sea Legs. {words}"))[0] == [
        (1, 3, ["Sea Legs"])
    ]


@pytest.mark.parametrize("second", ["1 on praying", "the rest on praying"])
def test_a_second_thought_puts_a_die_where_the_other_was(second):
    text = f"1 effort on the mint with my tools, {second}. Actually, use Sea Legs instead of the tools."
    assert [dice for _, _, dice in outline(entered(guessed(text).draft))[0]] == [["Sea Legs"], []]


def test_a_die_that_hangs_on_the_story_is_asked_about():
    found = guessed("3 effort on robbing the mint. I'll use my tools if the guards come.")
    assert found.doubts == [Doubt(Topic.WHETHER_ITEM, ("Action 1", TOOLS))]
    assert outline(drafted("3 effort on the mint, using my tools if that's ok."))[0] == [(1, 3, [TOOLS])]


@pytest.mark.parametrize("story", ["", "The night is dark, and the watch is asleep at last. " * 6])
@pytest.mark.parametrize(
    "words", ["I hate the Thief's Tools.", "Ben admires my Thief's Tools.", "My Thief's Tools are rusty."]
)
def test_a_die_that_is_only_spoken_of_is_not_counted_unasked(story, words):
    found = guessed(f"3 effort on robbing the mint. {story}{words}")
    assert outline(entered(found.draft))[0] == [(1, 3, [])]


def test_a_die_that_is_disliked_counts_if_its_owner_says_so():
    asked = guessed("3 effort on robbing the mint. I hate the tools.")
    for answer, dice in (("yes", [TOOLS]), ("no", [])):
        found = guessed(answer, draft=asked.draft, doubts=asked.doubts)
        assert not found.doubts and outline(entered(found.draft))[0] == [(1, 3, dice)]
    assert drafted("3 effort on the mint. I hate the tools, but I'll use them.").actions[0].dice


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("using Sea Legs and Silver Tongue", "Silver Tongue"),
        ("with my sabre and sea legs", "sabre"),
        ("using Sea Legs and Ben's sabre", "Ben's sabre"),
        ("using Sea Legs. I use my Ring of Storms too", "Ring of Storms"),
    ],
)
def test_a_die_that_is_not_on_the_sheet_is_told_in_the_players_words(words, name):
    asked = guessed(f"3 effort on the mint, {words}")
    assert asked.doubts == [Doubt(Topic.NO_SUCH_DIE, (name,))]
    found = guessed("that is all", draft=asked.draft, doubts=asked.doubts)
    assert not found.doubts and outline(entered(found.draft))[0] == [(1, 3, ["Sea Legs"])]


def test_adding_a_die_that_is_not_on_the_sheet_changes_nothing():
    found = guessed("add my sabre to the mint", standing=STANDING)
    assert (found.meaning, found.doubts) == (Meaning.UNCLEAR, [Doubt(Topic.NO_SUCH_DIE, ("sabre",))])


@pytest.mark.parametrize("words", ["using the back door", "with my daughter", "and I won't use my sabre"])
def test_story_is_not_taken_for_an_unknown_die(words):
    assert outline(drafted(f"3 effort on robbing the mint, {words}."))[0] == [(1, 3, [])]


@pytest.mark.parametrize(
    "text",
    ["3 effort to visit B3", "3 effort on visiting my aunt in B3", "I visit the abbey at B3, 3 effort"],
)
def test_a_visit_does_not_take_the_free_exploration(text):
    orders = drafted(text)
    assert (orders.actions[0].visit, orders.explore) == ("B3", None)


@pytest.mark.parametrize("text", ["3 effort on robbing the mint in B3", "3 effort on the mint. Visit B3"])
@pytest.mark.parametrize(("answer", "explore"), [("yes", "B3"), ("no", None), ("C3", "C3")])
def test_a_hex_that_may_be_only_a_place_is_asked_about(text, answer, explore):
    asked = guessed(text)
    assert asked.doubts == [Doubt(Topic.WHICH_HEX, ("B3",))]
    found = guessed(answer, draft=asked.draft, doubts=asked.doubts)
    assert not found.doubts and outline(entered(found.draft)) == ([(1, 3, [])], explore)


WITH_LIMITS = entered(
    "ACTION 1: Rob the mint\nEffort: 2\nRed lines: no blood; no poison\nEND\n"
    "ACTION 2: Pray for rain\nEffort: 1\nRed lines: no lying\nEND"
)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Remove the red line from the praying", ["no blood; no poison", ""]),
        ("take the red line off action 2", ["no blood; no poison", ""]),
        ("I no longer want the red line on action 2", ["no blood; no poison", ""]),
        ("drop the red line about blood", ["no poison", "no lying"]),
        ("remove the no poison red line", ["no blood", "no lying"]),
        ("remove the red lines from the mint", ["", "no lying"]),
        ("remove all my red lines", ["", ""]),
    ],
)
def test_a_red_line_can_be_removed_and_its_action_stays(text, left):
    assert [each.red_lines for each in drafted(text, WITH_LIMITS).actions] == left


@pytest.mark.parametrize(
    "text",
    [
        "remove the red line",
        "remove the red line from the mint",
        "remove the red line about goats",
        "remove my red lines except the blood one",
        "don't remove the red line from action 2",
        "Should I remove the red line from action 2?",
    ],
)
def test_a_red_line_stays_unless_it_is_plain_that_it_should_go(text):
    found = guessed(text, standing=WITH_LIMITS)
    assert found.meaning in (Meaning.TALK, Meaning.UNCLEAR) and not found.draft


@pytest.mark.parametrize("text", ["forget it", "Never mind, thanks\n\nSam", "cancel the draft"])
def test_forgetting_a_draft_drops_no_action(text):
    found = guessed(text, standing=STANDING, draft="ACTION 3: One too many\nEffort: 1\nEND")
    assert found.meaning is Meaning.FORGET_DRAFT


def test_names_come_from_the_players_own_sheet():
    orders = drafted(
        "All in on the sunken door, using the key, elmos fire and the telescope. lend Ben the tools"
    )
    assert outline(orders) == ([(1, 3, ["Key to the Deep", "St. Elmo's Fire", "Spyglass"])], None)
    assert [each.item.name for each in orders.handovers] == [TOOLS]


@pytest.mark.parametrize("name", ["Prize 2 of Gold", "Cannon Mark 2", "Two Daggers", "Prize 21 of Gold"])
def test_a_number_alone_does_not_name_an_item(name):
    view = replace(VIEW, sheet=replace(VIEW.sheet, items=(Item(1, name, ItemKind.ASSET),)))

    def read(text):
        return guess(text, read_orders(text, view), Background(view))

    for title in ("Round 2", "Heist #2", "Plan B (two)", "Try the code 17add27f2", "Deed e289a45e21"):
        assert read(f"ACTION 1: {title}\nEffort: 1\nI row out at dawn.\nEND").meaning is Meaning.FORM
    for text, dice in (
        ("2 effort on robbing the mint", []),
        (f"2 effort on the mint with my {name}", [name]),
    ):
        assert outline(entered(read(text).draft, view=view)) == ([(1, 2, dice)], None)


def test_an_action_has_whole_paragraphs_and_the_players_own_title():
    first = "2 effort to kill the duke. I use my Thief's Tools on his door, and I take nothing from it."
    second = "The chapel\nI pray for rain, with my last effort."
    found = guessed(f"Hello!\n\n{first}\n\n{second}\n\nThanks,\nSam\n\nPS I hope that you are well.")
    actions = entered(found.draft).actions
    assert [(each.title, each.description) for each in actions] == [
        ("Kill the duke", first),
        ("The chapel", second),
    ]
    assert found.evidence == {TOOLS: "I use my Thief's Tools on his door"}


@pytest.mark.parametrize(
    ("words", "gift"),
    [
        ("Ben can have my tools this week.", False),
        ("I give Ben my tools.", False),
        ("I give Ben my tools for good.", True),
        ("I told Ben all about my tools.", None),
        ("Ben says I should give my tools to Dov for good.", None),
    ],
)
def test_a_gift_takes_words_that_say_it_is_for_good(words, gift):
    handovers = drafted(f"3 effort on praying for rain.\n\n{words}").handovers
    assert [(each.to_id, each.gift) for each in handovers] == ([] if gift is None else [(BEN, gift)])


@pytest.mark.parametrize(
    "words",
    [
        "Red lines:\n- no blood\n- no fire",
        "No blood; no fire. Those are my red lines.",
        "Red line - no blood; no fire",
    ],
)
def test_a_red_line_is_kept_in_the_players_words(words):
    assert drafted(f"3 effort on the mint.\n\n{words}").actions[0].red_lines.lower() == "no blood; no fire"


def test_a_loan_of_what_cannot_be_lent_is_told_and_can_be_let_go():
    found = guessed("3 effort on praying. I am lending my Sea Legs to Ben.")
    assert found.doubts == [Doubt(Topic.NO_LOAN, ("Sea Legs",))]
    settled = guessed("that is all", draft=found.draft, doubts=found.doubts)
    assert not settled.doubts and outline(entered(settled.draft)) == ([(1, 3, [])], None)


def test_an_even_share_funds_the_paragraphs_that_follow():
    text = (
        "I divide my Effort evenly this week.\n\nI open the mill's cupboard with my Thief's Tools.\n\n"
        "I sing with the choir at practice.\n\nI row out to the bell on my Sea Legs.\n\nExplore B2."
    )
    assert outline(drafted(text)) == ([(1, 1, [TOOLS]), (2, 1, []), (3, 1, ["Sea Legs"])], "B2")


@pytest.mark.parametrize(
    "words", ["That gets the other two.", "It has whatever I have left.", "It is worth 2."]
)
def test_the_budget_tells_that_a_word_is_effort(words):
    text = (
        "I buy the widow's maid a plate of eels, and let her talk. One Effort.\n\n"
        f"Then I search the deputy's office with my Thief's Tools. {words}\n\n"
        "Ben has 2 Effort and a crowbar for the door, he says, and may want my Sea Legs."
    )
    assert outline(drafted(text)) == ([(1, 1, []), (2, 2, [TOOLS])], None)


@pytest.mark.parametrize(
    ("ending", "actions"),
    [
        (
            "Then I pick the abbot's lock and take away his ledger. Thief's Tools.",
            [(1, 2, []), (2, 1, [TOOLS])],
        ),
        ("1 Effort on the eel contest.\n\nHmm. Forget the eels. All three on the Admiral.", [(1, 3, [])]),
        ("1 Effort on the eel contest. I use the Thief's Tools. No wait, I don't.", [(1, 2, []), (2, 1, [])]),
        (
            "1 Effort on the eel contest.\n\nPS Add my Sea Legs to the eels.",
            [(1, 2, []), (2, 1, ["Sea Legs"])],
        ),
    ],
)
def test_the_end_of_a_letter_completes_or_corrects_its_turn(ending, actions):
    opening = "This week I slip into the Admiral's sickroom after dark to hear his last words, for 2 Effort."
    assert outline(drafted(f"{opening}\n\n{ending}\n\nExplore B2.")) == (actions, "B2")


def test_a_long_change_with_a_wish_left_unexplained_changes_nothing():
    text = (
        "Hello again, and I hope that the week has been kind to you and to all of the goats on the farm.\n\n"
        "Please make the exploration C3. The Effort should lean rather harder the other way."
    )
    found = guessed(text, standing=STANDING)
    assert (found.meaning, found.draft, found.doubts[0].topic) == (Meaning.UNCLEAR, "", Topic.WHAT_CHANGE)


def test_a_loan_in_a_draft_can_go_to_somebody_else():
    first = guessed("3 effort on praying. Ben can have my tools.")
    assert [
        each.to_id
        for each in entered(guessed("lend the tools to Dov instead", draft=first.draft).draft).handovers
    ] == [DOV]


def test_partners_teachers_pupils_and_red_lines():
    orders = drafted(
        "2 effort climbing the tower with Ben and Dov. Red line: nobody is left behind.\n\n"
        "1 effort learning knots from Dov. I will also talk with Ben.\n\nI agree to teach Ben."
    )
    climb, lesson = orders.actions
    assert (climb.partner_ids, climb.red_lines) == ((BEN, DOV), "nobody is left behind")
    assert (lesson.teacher_id, lesson.partner_ids, orders.pupil_ids) == (DOV, (), (BEN,))


@pytest.mark.parametrize(
    ("text", "actions", "explore"),
    [
        ("Action 2: also using the tools", [(1, 2, ["Sea Legs"]), (2, 1, [TOOLS])], "B2"),
        ("swap the efforts", [(1, 1, ["Sea Legs"]), (2, 2, [])], "B2"),
        ("use the tools instead of sea legs", [(1, 2, [TOOLS]), (2, 1, [])], "B2"),
        ("Scrap the praying, and put that effort on the mint.", [(1, 3, ["Sea Legs"])], "B2"),
        ("make it C3", [(1, 2, ["Sea Legs"]), (2, 1, [])], "C3"),
        ("Add a red line to the mint - no blood", [(1, 2, ["Sea Legs"]), (2, 1, [])], "B2"),
    ],
)
def test_a_change_does_only_what_it_says(text, actions, explore):
    orders = drafted(text, STANDING)
    assert outline(orders) == (actions, explore)
    assert (orders.actions[0].title, orders.actions[0].description) == ("Rob the mint", "By the drains.")


@pytest.mark.parametrize(
    "text",
    [
        "At the mint, I'll drop a rope from the roof",
        "I kill the lights at the mint",
        "Forget the drains, I go in by the roof",
        "Cancel everything except the mint",
        "I bring 2 candles to pray with",
        "Don't remove Sea Legs",
        "Should I drop Sea Legs?",
        "I hope Sea Legs is enough",
        "Don't explore B3",
        "The mint is in C3",
        "Remove the red line from the mint",
        "I refuse to lend my tools to Ben",
        "I won't teach Ben",
        "I have 3 effort, right?",
        "So 3 effort means 3 dice?",
    ],
)
def test_words_that_ask_for_no_change_offer_none(text):
    found = guessed(text, standing=STANDING)
    assert found.meaning in (Meaning.TALK, Meaning.UNCLEAR) and not found.draft


@pytest.mark.parametrize(
    ("text", "efforts"),
    [
        ("Also 2 effort on fishing", [1, 2]),
        ("The rest on fishing", [1, 2]),
        ("Spend my remaining effort on talking to Ben", [1, 2]),
        ("1 effort fishing and 1 effort praying", [1, 1, 1]),
        ("2 effort on the mint", [2]),
        ("2 more effort on the mint", [3]),
    ],
)
def test_later_effort_goes_where_it_is_sent(text, efforts):
    orders = drafted(text, entered("ACTION 1: Rob the mint\nEffort: 1\nEND"))
    assert [each.effort for each in orders.actions] == efforts and orders.actions[0].title == "Rob the mint"


@pytest.mark.parametrize(
    "text", ["I'd like to pick the lock of the customs house with my Sea Legs, 2 effort.", "Put 2 on praying"]
)
def test_more_effort_than_is_left_is_asked_about(text):
    assert guessed(text, standing=STANDING).doubts == [Doubt(Topic.WHOSE_EFFORT)]


@pytest.mark.parametrize(
    ("text", "partners"),
    [
        ("Remove Ben from the mint", ()),
        ("Ben isn't coming", ()),
        ("Do it with Dov instead of Ben", (DOV,)),
        ("Add Dov to the mint", (BEN, DOV)),
    ],
)
def test_partners_come_and_go_and_the_action_stays(text, partners):
    (action,) = drafted(
        text, entered("ACTION 1: Rob the mint\nEffort: 3\nWith: Ben\nBen waits.\nEND")
    ).actions
    assert action.partner_ids == partners


@pytest.mark.parametrize(
    "text", ["I'd like to pick the lock of the mint with my Sea Legs, 2 effort.", "I also want to go fishing"]
)
def test_a_plan_that_changes_no_allocation_is_asked_about(text):
    found = guessed(text, standing=STANDING)
    assert (found.meaning, found.doubts[0].topic) == (Meaning.UNCLEAR, Topic.WHAT_CHANGE)


def test_a_die_that_is_used_instead_takes_the_place_of_the_last():
    orders = drafted("3 effort on the mint with Sea Legs. Actually no, use the tools instead.")
    assert outline(orders) == ([(1, 3, [TOOLS])], None)


@pytest.mark.parametrize(
    ("budget", "text", "efforts"),
    [
        (6, "Mint 4, tavern 2", [4, 2]),
        (6, "2 each on fishing, praying and sleeping", [2, 2, 2]),
        (10, "Ten effort on the mint", [10]),
    ],
)
def test_a_game_may_have_more_effort(budget, text, efforts):
    view = replace(VIEW, rules=replace(VIEW.rules, effort=budget, actions=4))
    found = guess(text, read_orders(text, view), Background(view))
    assert [each.effort for each in entered(found.draft, view=view).actions] == efforts


@pytest.mark.parametrize("text", ["don't lend the tools", "cancel the loan"])
def test_a_loan_can_be_taken_out_of_a_draft(text):
    first = guessed("3 effort on praying. Ben can have my tools.")
    orders = entered(guessed(text, draft=first.draft).draft)
    assert orders.actions and not orders.handovers


@pytest.mark.parametrize(
    ("text", "answer", "actions"),
    [
        ("I want to rob the mint", "2 effort", [(1, 2, [])]),
        ("Rob the mint with Sea Legs", "all of it", [(1, 3, ["Sea Legs"])]),
        ("3 effort on the mint. Explore B2 or C3", "neither, thanks", [(1, 3, [])]),
        ("2 effort on the mint, and I also call on the vicar.", "1 on the vicar", [(1, 2, []), (2, 1, [])]),
    ],
)
def test_a_few_words_answer_the_question(text, answer, actions):
    asked = guessed(text)
    found = guessed(answer, draft=asked.draft, doubts=asked.doubts)
    assert asked.doubts and not found.doubts and outline(entered(found.draft)) == (actions, None)


def test_a_change_that_is_not_understood_changes_nothing():
    found = guessed("Make it C3. And please swap the goat for something livelier.", standing=STANDING)
    assert (found.meaning, found.draft, found.doubts[0].topic) == (Meaning.UNCLEAR, "", Topic.WHAT_CHANGE)


def test_a_faulty_change_is_mended_with_the_whole_action():
    (fault,) = attempt("Action 1: also using Sabre", STANDING).faults
    assert entered(fault.mended, STANDING) == STANDING


@pytest.mark.parametrize(
    ("text", "known", "doubt"),
    [
        ("off to B2, or maybe C3", {}, Doubt(Topic.WHICH_HEX, ("B2", "C3"))),
        ("I'm going to rob the mint using my tools.", {}, Doubt(Topic.HOW_MUCH, ("Action 1",))),
        ("2 effort on the mint. 2 effort on the tavern.", {}, Doubt(Topic.WHOSE_EFFORT)),
        ("2 effort on the mint, and I also call on the vicar.", {}, Doubt(Topic.LEFT_OVER, ("1",))),
        (
            "I'm going to break into the customs house.\n\n1 effort on rowing out to the wreck.",
            {},
            Doubt(Topic.LEFT_OVER, ("2",)),
        ),
        ("add the tools", {"standing": STANDING}, Doubt(Topic.WHICH_ACTION, (TOOLS,))),
        ("make the praying 2 effort", {"standing": STANDING}, Doubt(Topic.WHOSE_EFFORT)),
    ],
)
def test_doubt_is_an_answer_and_a_yes_does_not_settle_it(text, known, doubt):
    found = guessed(text, **known)
    assert found.doubts == [doubt]
    assert guessed("yes", **known, draft=found.draft, doubts=found.doubts).meaning is not Meaning.YES


@pytest.mark.parametrize("between", ["\n", " "])
def test_the_lines_to_fill_in_survive_losing_their_breaks(between):
    found = guessed("2 effort on the mint with my tools. 2 effort on the tavern. Off to B2, or maybe C3.")
    sketch = Sketch(VIEW)
    sketch.apply(mendable(found.draft, VIEW))
    answer = between.join(lines_to_fill_in(sketch, found.doubts))
    answer = answer.replace("2, using nothing", "1, using Sea Legs").replace("_", "C3")
    settled = guessed(answer, draft=found.draft, doubts=found.doubts)
    orders = entered(settled.draft)
    assert outline(orders) == ([(1, 2, [TOOLS]), (2, 1, ["Sea Legs"])], "C3") and not settled.doubts
    assert [each.title for each in orders.actions] == ["The mint", "The tavern"]


@pytest.mark.parametrize("width", [40, 76, 2000])
def test_a_draft_in_a_link_survives_losing_its_breaks(width):
    found = guessed("2 effort on the mint with my tools, the rest on praying. Explore B2. Lend Ben the key.")
    run_on = textwrap.fill(print_for_a_link(found.draft, VIEW), width)
    assert entered(run_on) == entered(found.draft)


def test_orders_that_are_only_recalled_are_neither_entered_nor_offered():
    text = (
        "Could you check something from last turn? What I sent then was:\n\nthe shed, 2 Effort, Sea Legs\n"
        "explore C3\n\nThe result shows a complication, and I cannot see which of the dice caused it."
    )
    assert guessed(text).meaning is Meaning.TALK


@pytest.mark.parametrize("words", ["That is only a sample.", "Please don't run it again!"])
def test_a_form_that_is_only_shown_is_not_entered(words):
    assert guessed(f"ACTION 1: Dig\nEffort: 3\nEND\n\n{words}").meaning is Meaning.DRAFT


def test_one_action_without_dice_does_not_cost_another_its_own():
    text = (
        "Action 1 - The tower\nEffort 2\nUsing tools + legs\nShe wants the bell.\n\n"
        "Action 2 - Soup\nEffort 1\nUsing: none\nI use my Peerless Burglar on the ladle."
    )
    assert outline(drafted(text))[0] == [(1, 2, [TOOLS, "Sea Legs"]), (2, 1, [])]


def test_a_numbered_summary_may_be_followed_by_its_details():
    text = (
        "1. Rob the mint, 2 effort\n2. Pray for rain, 1 effort\n\n"
        "1. I go in by the drains using my Thief's Tools.\n\n2. I kneel on the deck, using Sea Legs."
    )
    assert outline(drafted(text))[0] == [(1, 2, [TOOLS]), (2, 1, ["Sea Legs"])]


def test_a_heading_with_a_new_title_replaces_that_action():
    orders = drafted("Action 2 - sell the goat at market", STANDING)
    assert [(each.title, each.effort) for each in orders.actions] == [
        ("Rob the mint", 2),
        ("Sell the goat at market", 1),
    ]


def test_only_a_question_for_control_is_one():
    text = "Who rings a bell that has no rope? She shouts “Can you hear me?” Is the deadline firm?"
    assert questions_in(text, VIEW) == ["Is the deadline firm?"]
    assert questions_in("Could you put the tools on the mint?", VIEW) == []


@pytest.mark.parametrize(
    ("meaning", "texts"),
    [
        (
            Meaning.YES,
            ["YES", "yep, thanks!", "Looks right to me", "👍", "Yes\n\nSam", "Hi, yes. Is it raining there?"],
        ),
        (Meaning.NO, ["No", "yes but not like that", "Yes, if Ben agrees", "that's not right"]),
        (Meaning.PASS, ["PASS", "Skip me this turn", "Sorry, I'm sitting this one out"]),
        (Meaning.FORGET_DRAFT, ["never mind", "Cancel the draft"]),
        (Meaning.UNDO, ["UNDO", "oops, undo that please"]),
        (
            Meaning.TALK,
            ["Thanks!", "\u0301", "ok?", "Can I pass?", "Don't skip me", "I said yes to Ben's offer", ""],
        ),
    ],
)
def test_short_answers(meaning, texts):
    assert {text: guessed(text).meaning for text in texts} == dict.fromkeys(texts, meaning)


def test_shuffled_emails_never_raise():
    dice = random.Random(1)
    words = [word for case in cases_in(EMAILS / "short.jsonl") for word in case["text"].split(" ")]
    for _ in range(300):
        start = dice.randrange(len(words))
        text = " ".join([*dice.choices(words, k=6), *words[start : start + 12], *dice.choices(words, k=6)])
        assert guessed(text, standing=dice.choice([STANDING, entered("")])).meaning in Meaning


def test_too_many_actions_do_not_stop_the_reading():
    form = "".join(f"ACTION {number}: Dig\nEffort: 1\nEND\n" for number in range(1, 5))
    assert guessed(form).meaning is Meaning.FORM
    assert guessed("Thanks!", draft=form).meaning is Meaning.TALK
