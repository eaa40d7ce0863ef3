"""Work out what each of the guesser's signs is worth: `make weights`. It needs SciPy.

The guesser reads every labelled email but the unread ones, and at each choice is steered to what was meant.
The weights that make those choices likeliest are written to `weights.toml`. A sign must help on many emails
to keep a weight at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy import optimize, sparse

from benchmarks.loose_orders import EMAILS, WRITER, cases_in, send
from rules.tempest.guessing import actions, dice, effort, exploration, signs, weighing
from rules.tempest.guessing.amounts import Wording
from rules.tempest.guessing.guess import Background
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import names_in
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.steps import Step
from rules.tempest.guessing.weighing import Claim, Option, Verdict

WEIGHTS = Path(weighing.__file__).with_name("weights.toml")
HEADING = """# What each sign is worth, in tenths. `make weights` writes this file.
#
# A row gives a cue's worth at nine distances: earlier in the line, in the sentence, in the clause and just
# before; just after, later in the clause, in the sentence and in the line; and in a heading above.
"""
# What is found nearer is also found at each distance beyond, so that the distances share their evidence.
BEYOND = [range(each + 1) for each in range(4)] + [range(each, 8) for each in range(4, 8)] + [range(8, 9)]
SQUARED, ABSOLUTE = 0.5, 1.3  # How hard the weights are drawn towards nothing.
ROUGHLY = 4  # The rough fit reads one email in so many.
PLAINNESS = {Wording.FIRM: 1.5, Wording.BARE: 0.9, Wording.FAINT: 0.2, Wording.UNSTATED: -0.8}
REALLOTTING = ("unit", "swap", "start_over", "bare_number", "bare_all")  # Cues that Effort moves again.
Sign = tuple[str, str]  # A table, and a sign in it.


@dataclass
class Lessons:
    """Every choice that was offered, flattened: clues make claims, claims options, and options choices."""

    signs: dict[Sign, int] = field(default_factory=dict)
    clues: list[list[int]] = field(default_factory=list)
    claim_starts: list[int] = field(default_factory=list)
    options: list[list[int]] = field(default_factory=list)
    choice_starts: list[int] = field(default_factory=list)
    is_right: list[bool] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def add(self, options: Sequence[Option[Any]], right: Sequence[Option[Any]], name: str) -> None:
        claims: dict[Claim, int] = {}
        self.choice_starts.append(len(self.options))
        self.names.append(name)
        for option in options:
            for claim in (each for each in option.claims if each not in claims):
                claims[claim] = len(self.claim_starts)
                self.claim_starts.append(len(self.clues))
                for clue in claim.clues:
                    found = ((table, sign) for table in clue.tables for sign in clue.signs)
                    self.clues.append([self.signs.setdefault(each, len(self.signs)) for each in found])
            self.options.append([claims[claim] for claim in option.claims])
            self.is_right.append(option in right)


class Teacher:
    """Stands in for the guesser's choosing, and knows what one email meant."""

    def __init__(self, case: dict[str, Any], lessons: Lessons) -> None:
        self.case, self.lessons = case, lessons
        self.later = Letter("", WRITER)
        self.efforts = {number: effort for number, effort, _ in case["actions"]}
        self.dice = {name: number for number, _, names in case["actions"] for name in names}

    def choose(self, options: Sequence[Option[Any]], right: list[Option[Any]]) -> Verdict[Any]:
        if right and len(right) < len(options):
            self.lessons.add(options, right, self.case["name"])
        return weighing.choose(right or options)

    def believed(self, reader: Reader) -> tuple[list[Step], effort.Turn]:
        # A postscript is read after the rest, and the labels do not tell what stood before it.
        self.later = Letter(self.case["text"].partition(reader.letter.source or "\0")[2], WRITER)
        readings = effort.possible_turns(reader)
        is_final = not any(map(self.later.says, REALLOTTING))
        right = [each for each in readings if is_final and self._is_the_turn(reader, each.outcome)]
        fits = {each: sum(self._fit(reader, step) for step in readings[each]) for each in right}
        likeliest = [each for each in right if fits[each] > max(fits.values()) - 1]
        best = self.choose(list(readings), likeliest).best
        return readings[best], best.outcome

    def _is_the_turn(self, reader: Reader, turn: effort.Turn) -> bool:
        if {number: each for number, each, _ in turn} != self.efforts:
            return False
        dropped = self.case.get("dropped")
        for number, _, is_new in turn:
            if old := reader.sketch.plan(number):
                now = {name for name, holder in self.dice.items() if holder == number}
                if (
                    (is_new != (number in dropped))
                    if dropped is not None
                    else is_new and now == set(old.dice)
                ):
                    return False
        return True

    def _fit(self, reader: Reader, step: Step) -> float:
        """The labels do not say which words gave the Effort. Plain ones by the right dice are likeliest."""
        letter, span = reader.letter, step.claim.span
        if step.new[1:]:
            return len(step.new) * (2 if letter.has("unit", letter.sentence(span.start)) else 1)
        if not step.amount:
            return 0
        holders = {self.dice.get(name) for name in names_in(letter, letter.line(span.start).words)}
        beside = 1.2 if step.number in holders else -0.6 * any(holders)
        return PLAINNESS[step.amount.wording] + beside - signs.is_idle(letter, span)

    def choose_a_die(self, options: Sequence[Option[Any]]) -> Verdict[Any]:
        name = options[0].outcome[0]
        is_final = name not in names_in(self.later, self.later.whole)
        right = [each for each in options if is_final and each.outcome[1] == self.dice.get(name)]
        return self.choose(options, right)

    def choose_a_hex(self, options: Sequence[Option[Any]]) -> Verdict[Any]:
        return self.choose(
            options,
            [each for each in options if each.outcome == self.case["explore"] and not self.later.says("hex")],
        )


def study(cases: Iterable[dict[str, Any]]) -> Lessons:
    lessons = Lessons()
    for case in (each for each in cases if each["kind"] != "unclear"):
        known, teacher = Background(WRITER), Teacher(case, lessons)
        for text in case["before"]:
            known = send(text, known)
        with (
            patch.object(actions, "believed", teacher.believed),
            patch.object(dice, "choose", teacher.choose_a_die),
            patch.object(exploration, "choose", teacher.choose_a_hex),
        ):
            send(case["text"], known)
    return lessons


def _matrix(rows: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter((each for row in rows for each in row), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), width))


def _either(values: Any, starts: Any) -> tuple[Any, Any]:
    """Return the joint weight of each run of values, and each value's share of its run."""
    sizes = np.diff([*starts, len(values)])
    totals = np.logaddexp.reduceat(values, starts)
    return totals, np.exp(values - np.repeat(totals, sizes))


def fit(lessons: Lessons) -> dict[Sign, float]:
    parts: dict[Sign, int] = {}
    sums = []
    for table, sign in lessons.signs:
        row = re.fullmatch(r"(.+) (\d)", sign)
        names = [f"{row[1]} {each}" for each in BEYOND[int(row[2])]] if row else [sign]
        sums.append([parts.setdefault((table, name), len(parts)) for name in names])
    spread, clues = _matrix(sums, len(parts)), _matrix(lessons.clues, len(lessons.signs))
    options = _matrix(lessons.options, len(lessons.claim_starts))
    sizes = np.diff([*lessons.claim_starts, len(lessons.clues)])
    wrong = np.where(lessons.is_right, 0, -1e4)

    def loss(values: Any) -> tuple[float, Any]:
        claims, clue_shares = _either(clues @ (spread @ values), lessons.claim_starts)
        scores = options @ claims
        every, shares = _either(scores, lessons.choice_starts)
        right, right_shares = _either(scores + wrong, lessons.choice_starts)
        slope = spread.T @ (clues.T @ (clue_shares * np.repeat(options.T @ (shares - right_shares), sizes)))
        sizes_of = np.sqrt(values**2 + 1e-3)
        cost = (every - right).sum() + SQUARED * (values @ values) + ABSOLUTE * sizes_of.sum()
        return cost, slope + 2 * SQUARED * values + ABSOLUTE * values / sizes_of

    found = optimize.minimize(
        loss, np.zeros(len(parts)), jac=True, method="L-BFGS-B", options={"maxiter": 400}
    )
    values = np.where(abs(found.x) < 0.05, 0, found.x)
    return dict(zip(lessons.signs, spread @ values, strict=True))


def write(weights: dict[Sign, float]) -> None:
    tables: dict[str, dict[str, Any]] = defaultdict(dict)
    for (table, sign), weight in sorted(weights.items()):
        row, tenths = re.fullmatch(r"(.+) (\d)", sign), round(10 * weight)
        if tenths and row:
            tables[table].setdefault(row[1], [0] * (signs.ABOVE + 1))[int(row[2])] = tenths
        elif tenths:
            tables[table][sign] = tenths
    lines = [HEADING]
    for table, worth in tables.items():
        lines += [f'["{table}"]', *(f'"{sign}" = {each}' for sign, each in worth.items()), ""]
    WEIGHTS.write_text("\n".join(lines), encoding="utf-8")


def main() -> None:
    cases = [case for name in ("long", "short") for case in cases_in(EMAILS / f"{name}.jsonl")]
    # The weights in force decide which choices are offered. So each fit starts from the one before, and the
    # first from none at all, which makes the result depend on the code and the emails alone.
    weights: dict[Sign, float] = {}
    for some in (cases[::ROUGHLY], cases, cases):
        tables = defaultdict[str, dict[str, float]](dict)
        for (table, sign), weight in weights.items():
            tables[table][sign] = weight
        with patch.object(weighing, "weights", tables.__getitem__):
            weights = fit(study(some))
    write(weights)


if __name__ == "__main__":
    main()
