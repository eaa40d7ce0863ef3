"""Play seeded games against the oracle: `python -m tests.privacy.simulation --steps 100000`."""

import argparse
import gc
import os
import pickle
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from hypothesis.stateful import run_state_machine_as_test

from tests.conftest import compile_statements_once
from tests.privacy import machine

GAMES_A_SEED, MOVES_A_GAME = 10, 60


@dataclass(frozen=True)
class Failure:
    moves: list
    log: list[str]
    promise: str
    cause: str

    @classmethod
    def of(cls, game, error):
        if isinstance(error, machine.BrokenPromise):
            return cls(game.moves, game.log, str(error).partition(":")[0], str(error))
        return cls(game.moves, game.log, type(error).__name__, traceback.format_exc(-6))

    def __str__(self):
        return "\n".join([*(f"{number:4}. {line}" for number, line in enumerate(self.log, 1)), self.cause])


def play(seed, *, games=GAMES_A_SEED):
    """Return what was counted, and the failure if there was one."""
    latest = []

    @hypothesis.seed(seed)
    def new_game():
        latest[:] = [machine.Play()]
        return latest[0]

    settings = hypothesis.settings(
        max_examples=games,
        stateful_step_count=MOVES_A_GAME,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    machine.TOTALS.clear()
    started, failure = time.process_time(), None
    # Hypothesis also draws the literals of whatever modules are loaded, so a seed would not mean one game.
    with patch.object(providers, "_get_local_constants", Constants):
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            run_state_machine_as_test(new_game, settings=settings)
        except Exception as error:
            failure = Failure.of(latest[0], error)
    gc.collect()
    return Counter(machine.TOTALS, seconds=time.process_time() - started), failure


def replay(moves):
    """Play one game's moves again, and return its failure if it still has one."""
    game = machine.Play()
    try:
        for name, choices in moves:
            game.make(name, choices)
    except Exception as error:
        return Failure.of(game, error)
    finally:
        game.teardown()
    return None


def shrink(failure):
    """Leave out runs of moves, long ones first, for as long as the same promise is broken.

    Hypothesis would spend hundreds of games on making each choice simpler, which tells a reader nothing.
    """
    length = len(failure.moves)
    while length := length // 2:
        for start in reversed(range(0, len(failure.moves) - 1, length)):
            shorter = replay(
                failure.moves[:start] + failure.moves[:-1][start + length :] + failure.moves[-1:]
            )
            if shorter and shorter.promise == failure.promise:
                failure = shorter
    return failure


def _saved(seed, failure):
    with tempfile.NamedTemporaryFile(prefix=f"privacy-{seed}-", suffix=".game", delete=False) as file:
        pickle.dump(failure.moves, file)
    return (
        f"{failure}\nSeed {seed} fails. To see why: python -m {__spec__.name} --replay {file.name} --shrink"
    )


@cache
def _warm_up():
    compile_statements_once()
    machine.pages()
    gc.freeze()  # The collector would otherwise walk every module, again and again.
    gc.set_threshold(100_000)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000, help="play at least this many")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--keep-going", action="store_true", help="do not stop at the first failure")
    parser.add_argument("--replay", type=Path, help="play only the game that a failure saved in this file")
    parser.add_argument("--shrink", action="store_true", help="shorten a failure before it is shown")
    options = parser.parse_args()
    shown = shrink if options.shrink else lambda failure: failure
    _warm_up()
    if options.replay:
        failure = replay(pickle.loads(options.replay.read_bytes()))
        print(shown(failure) if failure else "That game no longer fails.")
        return bool(failure)
    totals, failures, seeds = Counter(), 0, count(options.seed)
    with ProcessPoolExecutor(options.processes, initializer=_warm_up) as pool:
        running = {pool.submit(play, seed): seed for seed in islice(seeds, options.processes)}
        while running:
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                seed, (counted, failure) = running.pop(done), done.result()
                totals += counted
                if failure:
                    failures += 1
                    print(_saved(seed, shown(failure)))
                print(f"{totals['steps']:,} steps so far.", flush=True)
                if totals["steps"] < options.steps and (options.keep_going or not failures):
                    seed = next(seeds)
                    running[pool.submit(play, seed)] = seed
    figures = ", ".join(f"{totals[name]:,} {name}" for name in ("games", "steps", "mails", "files", "pages"))
    print(f"Seeds {options.seed} to {next(seeds) - 1}: {figures}, in {totals['seconds']:,.0f} CPU seconds.")
    print(f"Failures: {failures}.")
    return bool(failures)


if __name__ == "__main__":
    raise SystemExit(main())
