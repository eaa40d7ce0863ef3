"""Play seeded games against the oracle: `python -m tests.privacy.simulation --steps 100000`."""

import argparse
import gc
import os
import time
import traceback
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from itertools import count, islice

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.stateful import run_state_machine_as_test

from tests.conftest import compile_statements_once
from tests.privacy import machine

GAMES_A_SEED, MOVES_A_GAME = 10, 60


def play(seed, *, games=GAMES_A_SEED, shrink=False):
    """Return what was counted, and the story of the failure if there was one."""
    latest = []

    @hypothesis.seed(seed)
    def new_game():
        latest[:] = [machine.Play()]
        return latest[0]

    settings = hypothesis.settings(
        max_examples=games,
        stateful_step_count=MOVES_A_GAME,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    machine.TOTALS.clear()
    started, failure = time.process_time(), None
    try:
        run_state_machine_as_test(new_game, settings=settings)
    except Exception as error:
        story = [f"{number:4}. {line}" for number, line in enumerate(latest[0].log, 1)]
        cause = str(error) if isinstance(error, machine.BrokenPromise) else traceback.format_exc(-6)
        replay = f"To shrink it: python -m tests.privacy.simulation --seed {seed} --shrink"
        failure = "\n".join([*story, f"Seed {seed} fails. {cause}", replay])
    return Counter(machine.TOTALS, seconds=time.process_time() - started), failure


def _warm_up():
    compile_statements_once()
    machine.pages()
    gc.freeze()  # The collector would otherwise walk every module, again and again.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000, help="play at least this many")
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--keep-going", action="store_true", help="do not stop at the first failure")
    parser.add_argument("--shrink", action="store_true", help="play one seed, and shorten its failure")
    options = parser.parse_args()
    totals, failures, seeds = Counter(), 0, count(options.seed)
    with ProcessPoolExecutor(options.processes, initializer=_warm_up) as pool:
        first = islice(seeds, 1 if options.shrink else options.processes)
        running = {pool.submit(play, seed, shrink=options.shrink) for seed in first}
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for counted, failure in (each.result() for each in done):
                totals += counted
                failures += bool(failure)
                print(failure or f"{totals['steps']:,} steps so far.", flush=True)
                stop = options.shrink or (failures and not options.keep_going)
                if totals["steps"] < options.steps and not stop:
                    running.add(pool.submit(play, next(seeds)))
    figures = ", ".join(f"{totals[name]:,} {name}" for name in ("games", "steps", "mails", "files", "pages"))
    print(f"Seeds {options.seed} to {next(seeds) - 1}: {figures}, in {totals['seconds']:,.0f} CPU seconds.")
    print(f"Failures: {failures}.")
    return bool(failures)


if __name__ == "__main__":
    raise SystemExit(main())
