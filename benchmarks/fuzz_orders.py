"""Fuzz the order reader and the guesser: `python -m benchmarks.fuzz_orders -max_total_time=60`.

Whatever the text, nothing may raise, what is entered must be legal, and what is entered must read back the
same once it is printed. Arguments are passed to libFuzzer.
"""

import atheris

from benchmarks.fuzzing import fuzz

with atheris.instrument_imports(include=["rules"]):
    from rules.tempest.grammar import has_order_lines, read_orders
    from rules.tempest.guessing.drafts import questions_in, what_remains
    from rules.tempest.guessing.guess import Background, guess
    from rules.tempest.orders import Acquaintance, Borrowed, Orders, Standpoint
    from rules.tempest.parsing import quotation
    from rules.tempest.printing import print_instructions, print_orders
    from rules.tempest.sheet import Item, ItemKind, Sheet
    from rules.tempest.validation.turn import advice_on, amend

VIEW = Standpoint(
    sheet=Sheet(
        home="A3",
        items=(
            Item(1, "Sea Legs", ItemKind.TRAIT),
            Item(2, "Rope, Hook and Lantern", ItemKind.ASSET, lendable=True),
            Item(3, "Key to the Deep", ItemKind.ASSET, lendable=True),
        ),
    ),
    contacts=(Acquaintance(2, "Ben Thorne", "ben"), Acquaintance(3, "Dov Ferré", "dov")),
    borrowed=(Borrowed(Item(4, "Spyglass", ItemKind.ASSET), 3),),
)
STANDING = amend(
    Orders(),
    read_orders(
        "ACTION 1: Raid the mint\nEffort: 1\nUsing: Sea Legs\nACTION 2: Ask Ben\nEffort: 1\nEXPLORE B2", VIEW
    ),
    VIEW,
).orders
BACKGROUNDS = (
    Background(VIEW, last_turn=STANDING),
    Background(VIEW, STANDING),
    Background(VIEW, STANDING, "ACTION 3: Dig\nEffort: 2\nUsing: Spade, Sea Legs\nEND\nEXPLORE E3"),
)
SEEDS = (
    "Hi! 2 dice on robbing the mint with the rope, not the key, and the rest on asking Ben. C3 or C4?",
    "1. dig (2E, legs)\n2) row -> x1 -> spyglass\nsplit 2/1. PS actually all in, lend Dov my key",
    "Scrap the second, swap the efforts, move the key from the mint to no. 2 instead. Same as last week. Yes",
    "ACTION 1: Raid\nEffort: 2\nUsing: Sea Legs (wet), Saw from Ben\nRed lines: no blood\nAt dawn.\n"
    "END\nEXPLORE C3",
    "action 2 - row, effort one, using rope, hook & lantern. I row. explore c 4",
    "*Action one*\n\nTitle\tChart\n- Effort | 1\nWith: Ben and Dov\nExplore: B2\nVisit: E1\n"
    "Learning from: ben\nPlan: Go",
    "Action\tTitle\tEffort\tUsing\n1\tRaid\t2\tSpyglass\n",
    "LEND Key to the Deep TO Ben\nCANCEL ACTION 2\nINTRODUCE Ben TO Dov\nTEACH Dov\nCANCEL LOAN Rope\nSTATUS",
    f"To: a@b\n> {quotation.OPENING} · X\n> {quotation.FORM_OPENING}\n> ACTION 1: X\n> Effort: 1\n"
    f"> {quotation.CLOSING}",
)


def check(data: bytes) -> None:
    text = data.decode(errors="replace")
    has_order_lines(text)
    reading = read_orders(text, VIEW)
    print_instructions(quotation.quoted_orders(text, reading, VIEW), VIEW)
    questions_in(text, VIEW)
    for known in BACKGROUNDS:
        draft = guess(text, reading, known).draft
        amend(known.standing, read_orders(what_remains(draft, reading.instructions, VIEW), VIEW), VIEW)
    change = amend(Orders(), reading, VIEW)
    orders = change.orders
    advice_on(orders, VIEW)
    assert not (change.faults and orders)
    assert orders.effort_left >= 0
    assert all(action.effort > 0 and len(action.dice) <= 3 for action in orders.actions)
    again = amend(Orders(), read_orders(print_orders(orders, VIEW), VIEW), VIEW)
    assert again.orders == orders, (text, orders, again.orders, again.faults)


if __name__ == "__main__":
    fuzz(check, SEEDS)
