"""Score the guesser on a file of labelled emails: `python -m benchmarks.loose_orders [FILE.jsonl]`.

Each line has a `name`, a `kind` (orders, unclear or chat), the messages sent `before`, the `text`, and the
turn that was meant: `actions` as [number, Effort, dice] and `explore`. Orders count if the turn is as meant
at once or after one YES. A player is misled if that YES leaves a turn that is neither as meant nor as it was.
This runs the rules alone, with no mail server.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rules.tempest.grammar import read_orders
from rules.tempest.guessing.drafts import what_remains
from rules.tempest.guessing.guess import Background, Meaning, guess
from rules.tempest.orders import Acquaintance, Orders, Standpoint
from rules.tempest.printing import print_instructions
from rules.tempest.sheet import Item, ItemKind, Sheet
from rules.tempest.validation.turn import amend

EMAILS = Path(__file__).with_name("emails")
WRITER = Standpoint(
    sheet=Sheet(
        home="A3",
        items=(
            Item(1, "Peerless Burglar", ItemKind.TRAIT),
            Item(2, "Sea Legs", ItemKind.TRAIT),
            Item(3, "Thief's Tools", ItemKind.ASSET, lendable=True),
            Item(4, "Salt, Smoke and Mirrors", ItemKind.ASSET, lendable=True),
            Item(5, "Cloak of Silence", ItemKind.ARCANE),
        ),
    ),
    contacts=tuple(
        Acquaintance(number, name, name.split()[0].lower())
        for number, name in enumerate(("Bram Holt", "Cora Lisle", "Dara Okë", "Lamplighter"), 2)
    ),
)
Turn = set[tuple[object, ...]]


def send(text: str, known: Background) -> Background:
    """The turn and the draft after one message."""
    view = known.view
    reading = read_orders(text, view)
    guessed = guess(text, reading, known)
    if guessed.meaning in (Meaning.DRAFT, Meaning.UNCLEAR):
        return replace(known, draft=guessed.draft, doubts=guessed.doubts)
    if guessed.meaning is Meaning.YES:
        reading = read_orders(known.draft, view)
    elif guessed.meaning is not Meaning.FORM:
        return known
    change = amend(known.standing, reading, view)
    draft = what_remains(known.draft, reading.instructions, view)
    if change.faults:
        draft = f"{draft}\n\n{print_instructions(reading.instructions, view)}"
    return replace(known, standing=change.orders, draft=draft, doubts=())


def as_turn(actions: list[Any], explore: str | None) -> Turn:
    turn: Turn = {(number, effort, *sorted(dice)) for number, effort, dice in actions}
    return turn | {(explore,)} if explore else turn


def turn_of(orders: Orders) -> Turn:
    actions = [(each.number, each.effort, [die.name for die in each.dice]) for each in orders.actions]
    return as_turn(actions, orders.explore)


def judge(case: dict[str, Any]) -> tuple[str, Turn]:
    """Return `right`, `missed`, `misled` or `entered wrongly`, and the turn that came of it."""
    known = Background(WRITER)
    for text in case["before"]:
        known = send(text, known)
    answered = send(case["text"], known)
    meant, before, at_once = (
        as_turn(case["actions"], case["explore"]),
        turn_of(known.standing),
        turn_of(answered.standing),
    )
    if at_once - meant - before or (meant & before) - at_once:
        return "entered wrongly", at_once
    final = at_once if case["kind"] == "unclear" else turn_of(send("YES", answered).standing)
    return "right" if final == meant else "missed" if final == before else "misled", final


def cases_in(path: Path) -> Iterator[dict[str, Any]]:
    return (json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip())


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the guesser on a file of labelled emails.")
    parser.add_argument("file", nargs="?", type=Path, default=EMAILS / "long.jsonl")
    parser.add_argument("--quiet", action="store_true", help="give the totals only")
    arguments = parser.parse_args()
    kinds, right, verdicts = Counter[str](), Counter[str](), Counter[str]()
    for case in cases_in(arguments.file):
        verdict, turn = judge(case)
        kinds[case["kind"]] += 1
        right[case["kind"]] += verdict == "right"
        verdicts[verdict] += 1
        if verdict != "right" and not arguments.quiet:
            print(f"{verdict}: {case['name']} gave {sorted(turn, key=str)}")
    print(
        f"read as meant {right['orders']}/{kinds['orders']}; "
        f"entered wrongly {verdicts['entered wrongly']}; "
        f"misled {verdicts['misled'] + verdicts['entered wrongly']}/{kinds.total()}; "
        f"chat taken for orders {kinds['chat'] - right['chat']}/{kinds['chat']}"
    )


if __name__ == "__main__":
    main()
