from dataclasses import replace

import pytest

from rules.tempest.orders import Borrowed, settle_loans
from rules.tempest.sheet import Item, ItemKind, Sheet
from tests.ordering import BEN, DOV, FERRYMAN, ITEMS, VIEW, advice, attempt, entered, outline

STANDING = entered(
    "ACTION 1: Steal\nEffort: 2\nUsing: Thief's Tools\nQuietly.\nEND\nACTION 2: Flee\nEffort: 1\n"
    "END\nEXPLORE C3"
)


def test_a_numbered_action_replaces_only_that_number():
    orders = entered("ACTION 2: Bluff\nEffort: 1\nUsing: Sea Legs", STANDING)
    assert outline(orders) == ([(1, 2, ["Thief's Tools"]), (2, 1, ["Sea Legs"])], "C3")


@pytest.mark.parametrize("cancel", ["CANCEL ACTION 2", "cancel action two.", "ACTION 2: cancel"])
def test_cancelling_frees_effort_for_the_same_message(cancel):
    orders = entered(f"ACTION 3: Hide\nEffort: 1\nEND\n{cancel}", STANDING)
    assert [action.number for action in orders.actions] == [1, 3]


def test_every_fault_is_reported_at_once_and_nothing_changes():
    change = attempt(
        "EXPLORE B2\nACTION 2: All in\nEffort: 3\nUsing: Thief's Tools, Sea Legs, Spyglass, Key to the Deep",
        STANDING,
    )
    problems = " ".join(fault.problem for fault in change.faults)
    assert "this has 4" in problems and "5 Effort" in problems and "already on Action 1" in problems
    assert change.orders == STANDING


@pytest.mark.parametrize(
    ("text", "line", "says", "mended"),
    [
        ("ACTION 2: X\nEffort: 2", "Effort: 2", "4 Effort", "Effort: 1"),
        ("ACTION 3: X\nEffort: 1", "Effort: 1", "4 Effort", "CANCEL ACTION 2"),
        ("ACTION 2: X\nEffort: 0", "Effort: 0", "at least 1", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1 or 2", "Effort: 1 or 2", "one number", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1 (or 2)", "Effort: 1 (or 2)", "one number", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1 - actually 2", "Effort: 1 - actually 2", "one number", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1, or maybe 2", "Effort: 1, or maybe 2", "one number", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1 2", "Effort: 1 2", "one number", "Effort: 1"),
        (
            "ACTION 2: same\nEffort: 1",
            "ACTION 2: same",
            "replace the whole",
            "ACTION 2: Flee\nEffort: 1\nEND",
        ),
        (
            "ACTION 2\nEffort: 1\nAs before.",
            "ACTION 2",
            "replace the whole",
            "ACTION 2: Flee\nEffort: 1\nEND",
        ),
        ("CANCEL EXPLORE C4", "CANCEL EXPLORE C4", "is C3, not C4", "CANCEL EXPLORE"),
        ("ACTION 2: X\nEffort: -1", "Effort: -1", "one number", "Effort: 1"),
        ("ACTION 2: X\nEffort: 1.5", "Effort: 1.5", "one number", "Effort: 1"),
        ("ACTION 2: X\nSomehow.", "ACTION 2: X", "needs its Effort", "ACTION 2: X\nEffort: 1"),
        ("ACTION 4: X\nEffort: 1", "ACTION 4: X", "at most three", "ACTION 3: X"),
        ("ACTION: X\nEffort: 1", "ACTION: X", "Which Action", "ACTION 3: X"),
        ("ACTION 2: X\nEffort: 1\nACTION 2: Y\nEffort: 1", "ACTION 2: Y", "more than one", "ACTION 3: Y"),
        ("ACTION 2\nEffort: 1", "ACTION 2", "replace the whole", "ACTION 2: Flee\nEffort: 1\nEND"),
        ("ACTION 2: X\nEffort: 1\nUsing: Sea", "Using: Sea", "Do you mean Sea Legs", "Using: Sea Legs"),
        (
            "ACTION 2: X\nEffort: 1\nUsing: Sea Legs, Ax",
            "Using: Sea Legs, Ax",
            "“Ax” is not",
            "Using: Sea Legs",
        ),
        (
            "ACTION 2: X\nEffort: 1\nUsing: Sea Legs,\nAxe",
            "Using: Sea Legs,",
            "“Axe” is not",
            "Using: Sea Legs",
        ),
        ("ACTION 2: X\nEffort: 1\nWith: Sea Legs", "With: Sea Legs", "partners", "Using: Sea Legs"),
        ("ACTION 2: X\nEffort: 1\nWith: Thorne", "With: Thorne", "Ben Thorne or Wren", "With: Ben Thorne"),
        ("EXPLORE C3 or C4", "EXPLORE C3 or C4", "Which one", "EXPLORE C3"),
        ("explore c 3 or 4", "explore c 3 or 4", "Which one", "EXPLORE C3"),
        ("EXPLORE E2", "EXPLORE E2", "more than two hexes", "EXPLORE A1"),
        ("EXPLORE E1", "EXPLORE E1", "Visit", "EXPLORE A1"),
        ("EXPLORE C7", "EXPLORE C7", "not on the map", "EXPLORE A1"),
        ("EXPLORE the north", "EXPLORE the north", "Name one hex", "EXPLORE A1"),
        ("CANCEL", "CANCEL", "Say what", "CANCEL ACTION 1"),
        ("LEND Sea Legs TO Ben", "LEND Sea Legs TO Ben", "Traits cannot", ""),
        ("GIVE St Elmos Fire TO Ben", "GIVE St Elmos Fire TO Ben", "cannot be lent", ""),
        ("LEND Spyglass TO Ben", "LEND Spyglass TO Ben", "cannot pass it on", ""),
        ("LEND Thief's Tools TO Ben", "LEND Thief's Tools TO Ben", "cannot both", "Using: none"),
    ],
)
def test_a_fault_quotes_the_line_and_shows_it_mended(text, line, says, mended):
    change = attempt(text, STANDING)
    (fault,) = change.faults
    assert (fault.line, fault.mended) == (line, mended)
    assert says in fault.problem
    assert change.orders == STANDING


@pytest.mark.parametrize(
    "text",
    [
        "Effort: 2",
        "ACTION 1: X\nEffort: 1\n2. Y\nEffort: 1",
        "EXPLORE C3\nEXPLORE C4",
        "INTRODUCE Ben TO ben",
    ],
)
def test_what_could_mean_two_things_is_asked_about(text):
    assert len(attempt(text).faults) == 1


def test_a_typo_close_to_two_items_is_not_guessed():
    items = (Item(1, "Red Cloak", ItemKind.ASSET), Item(2, "Red Clock", ItemKind.ASSET))
    change = attempt("ACTION 1: X\nEffort: 1\nUsing: Red Clok", view=replace(VIEW, sheet=Sheet("A3", items)))
    assert "Red Cloak or Red Clock" in change.faults[0].problem


def test_a_borrowed_die_is_pending_until_it_is_lent():
    orders = entered("ACTION 1: Cut\nEffort: 1\nUsing: bone sw from Ben\nDeeply.")
    assert orders.actions[0].dice[0].item is None
    assert "pending" in advice(orders, VIEW)[0]
    saw = Item(30, "Bone Saw", ItemKind.ASSET, lendable=True)
    assert settle_loans(orders.actions, [Borrowed(saw, DOV)])[0].dice[0].item is None
    assert settle_loans(orders.actions, [Borrowed(saw, BEN)])[0].dice[0].item == saw


def test_one_loan_never_serves_two_spellings():
    orders = entered("ACTION 1: Cut\nEffort: 1\nUsing: bone sw from Ben, bone saw from Ben")
    dice = settle_loans(orders.actions, [Borrowed(Item(30, "Bone Saw", ItemKind.ASSET), BEN)])[0].dice
    assert sum(die.item is not None for die in dice) == 1


def test_dealings_are_entered_and_can_be_cancelled():
    orders = entered(
        "lend key to the deep to dov\nGIVE Letter from Home TO Ben\nTEACH Ben\nINTRODUCE Dov TO the Ferryman"
    )
    assert [(each.item, each.to_id, each.gift) for each in orders.handovers] == [
        (ITEMS[5], DOV, False),
        (ITEMS[6], BEN, True),
    ]
    assert (orders.pupil_ids, orders.introductions) == ((BEN,), ((DOV, FERRYMAN),))
    after = entered(
        "CANCEL LOAN Key to the Deep\ncancel gift of letter from home to ben\nCANCEL TEACH Ben", orders
    )
    assert not after.handovers and not after.pupil_ids


def test_a_message_read_out_of_order_leaves_later_changes_alone():
    change = attempt("ACTION 2: Old idea\nEffort: 1\nEND\nEXPLORE B2", STANDING, settled={"action 2"})
    assert (change.orders.action(2).title, change.orders.explore) == ("Flee", "B2")
    assert "later message" in change.notes[0]


def test_a_die_that_is_only_mentioned_is_pointed_out():
    orders = entered("ACTION 1: Climb\nEffort: 1\nUsing my sea legs I climb the mast.")
    assert "mentions Sea Legs" in advice(orders, VIEW)[0]


@pytest.mark.parametrize(
    ("typed", "description"),
    [
        ("Sea Legs to keep my feet", "Sea Legs: to keep my feet"),
        ("sea legs - the deck is wet", "Sea Legs: the deck is wet"),
        ("my Sea Legs trait", ""),
    ],
)
def test_a_die_may_come_with_its_reason(typed, description):
    [action] = entered(f"ACTION 1: Board\nEffort: 1\nUsing: Key to the Deep, {typed}").actions
    assert ([die.name for die in action.dice], action.description) == (
        ["Key to the Deep", "Sea Legs"],
        description,
    )


def test_a_contacts_item_is_pending_and_a_sentence_below_is_no_die():
    [action] = entered("ACTION 1: Board\nEffort: 1\nUsing: Ben’s Sabre\nSea Legs to the rescue").actions
    assert [(die.name, die.item, die.lender_id) for die in action.dice] == [("Sabre", None, BEN)]


def test_two_items_of_one_name_both_serve():
    flares = (Item(30, "Flare", ItemKind.ASSET), Item(31, "Flare", ItemKind.ASSET))
    view, signal = replace(VIEW, sheet=Sheet(items=flares)), "ACTION {}: Signal\nEffort: 1\nUsing: Flare\n"
    orders = entered(signal.format(1) + signal.format(2), view=view)
    assert [action.dice[0].item for action in orders.actions] == list(flares)
    assert "already on Action 1" in attempt(signal.format(3), orders, view).faults[0].problem


def test_orders_that_stayed_in_a_description_are_pointed_out():
    change = attempt("ACTION 1: Explore C4\nEffort: 2\nI sail.\n\nMy second action is to pray.")
    assert "read as part of a description" in change.notes[0]
    assert "part of a description" in attempt("ACTION 1: Row\nEffort: 1\nlend Oar to Ben").notes[0]
    assert "Send EXPLORE C4" in advice(change.orders, VIEW)[0]
    assert advice(entered("EXPLORE C4", change.orders), VIEW) == []


def test_cancelling_a_paid_exploration_by_its_hex_spares_the_free_one():
    standing = entered("ACTION 1: Chart\nEffort: 1\nExplore: C4\nEND\nEXPLORE C3")
    assert attempt("CANCEL EXPLORE C4", standing).faults[0].mended == "CANCEL ACTION 1"
    assert entered("cancel explore c 3", standing).explore is None


def test_an_action_sent_again_in_part_is_told_what_it_lost():
    assert attempt("ACTION 1: steal\nEffort: 1", STANDING).notes == [
        "Action 1 was replaced whole, so it now has no dice or description."
    ]
    assert not attempt("ACTION 1: Sleep\nEffort: 1", STANDING).notes
