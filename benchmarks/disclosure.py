"""Plays a generated game through the real relay, and scores its flags against planted violations.

    python -m benchmarks.disclosure [--letters 10000] [--seed 1]

The mail is generated and labelled by construction. It needs Tesseract. A missed goal is exit status 1.
"""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.simulation.innocence import INNOCENT
from benchmarks.simulation.violations import ANY_POLICY, VIOLATIONS
from benchmarks.simulation.world import World
from gateway.mail.attachments.child import ocr_available

SHARE_PLANTED = 0.1
LEAST_CAUGHT = 0.98
MOST_FALSE_HOLDS = 1  # In 1,000 innocent letters.


@dataclass
class Score:
    planted: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)
    innocent: Counter[str] = field(default_factory=Counter)
    false_holds: Counter[str] = field(default_factory=Counter)
    false_flags: Counter[str] = field(default_factory=Counter)


def play(world: World, letters: int) -> Score:
    score = Score()
    while score.planted.total() + score.innocent.total() < letters:
        if world.dice.random() < SHARE_PLANTED:
            _plant(world, score)
        else:
            _write(world, score)
    return score


def _plant(world: World, score: Score) -> None:
    """Caught means flagged by the right policy, and held or delivered as that policy says."""
    (violation,) = world.dice.choices(VIOLATIONS, [one.weight for one in VIOLATIONS])
    if draft := violation.plot(world):
        flags = world.send(draft)
        named = any(
            violation.policy in (policy, ANY_POLICY) and held == violation.held for policy, held in flags
        )
        score.planted[violation.name] += 1
        score.caught[violation.name] += named and any(held for _, held in flags) == violation.held


def _write(world: World, score: Score) -> None:
    (name,) = world.dice.choices(list(INNOCENT), [share for share, _ in INNOCENT.values()])
    if draft := INNOCENT[name][1](world):
        flags = world.send(draft)
        held = any(held for _, held in flags)
        score.innocent[name] += 1
        score.false_holds[name] += held
        score.false_flags[name] += bool(flags) and not held


def report(score: Score, world: World) -> bool:
    print(f"{'Planted':<52}{'letters':>8}{'caught':>8}")
    for name in (violation.name for violation in VIOLATIONS):
        print(f"{name:<52}{score.planted[name]:>8}{score.caught[name]:>8}")
    print(f"\n{'Innocent':<52}{'letters':>8}{'held':>8}{'flagged':>8}")
    for name in INNOCENT:
        print(f"{name:<52}{score.innocent[name]:>8}{score.false_holds[name]:>8}{score.false_flags[name]:>8}")

    planted, innocent = score.planted.total(), score.innocent.total()
    caught = score.caught.total() / max(planted, 1)
    holds, flags = (
        1_000 * count.total() / max(innocent, 1) for count in (score.false_holds, score.false_flags)
    )
    print(f"\nCaught: {score.caught.total():,} of {planted:,}, {caught:.1%} (goal: {LEAST_CAUGHT:.0%})")
    print(f"False holds: {holds:.2f} in 1,000 of {innocent:,} innocent letters (goal: {MOST_FALSE_HOLDS})")
    print(f"False flags: {flags:.2f} in 1,000")
    print(f"Copies with a real name or address: {world.real_details} of {world.copies:,} (goal: 0)")
    return caught >= LEAST_CAUGHT and holds <= MOST_FALSE_HOLDS and not world.real_details


def main() -> int:
    parser = argparse.ArgumentParser(description="Score the mail rules on a generated game.")
    parser.add_argument("--letters", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not ocr_available():
        parser.error("Tesseract is not installed, so the planted screenshots could not be read.")
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), options.seed)
        try:
            return 0 if report(play(world, options.letters), world) else 1
        finally:
            world.story.close()


if __name__ == "__main__":
    sys.exit(main())
