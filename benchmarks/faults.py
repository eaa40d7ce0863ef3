"""The fault run: kill real gateways at random under load, then account for everything that they accepted.

usage: python -m benchmarks.faults [--kills N] [--database sqlite|postgres] [--seed N] [--sabotage]
"""

import argparse
import random
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import update

from benchmarks.fault_run.accounts import faults_in
from benchmarks.fault_run.control import Control
from benchmarks.fault_run.ledger import Ledger, Mailboxes, Plan
from benchmarks.fault_run.players import Region
from benchmarks.rig.forked import ForkedFolder
from benchmarks.rig.processes import wait_until
from benchmarks.rig.sink import Sink
from gateway.game.upkeep.status import status
from gateway.game.work import Game
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.outbox import Delivery, Progress
from tests.postgres import Postgres

REGIONS = 3
MESSAGES_A_KILL = 24
LONGEST_LIFE = 0.8  # Seconds from a burst of mail to the kill.
KILLED_STARTING = 0.1
LONGEST_BACKLOG = 60
KILLS_WHILE_OPEN = 8  # Of each turn.
MOST_SHOWN = 20


class Run:
    def __init__(
        self, gateways: Sequence[ForkedFolder], game: Game, sink: Sink, seed: int, sabotage: bool
    ) -> None:
        self.gateways, self.chance, self.sabotage = gateways, random.Random(seed), sabotage
        self.game = game
        self.ledger, self.mailboxes = Ledger(open_turn=1), Mailboxes(sink)
        self.control = Control(gateways[0], self.game, self.ledger, self._fork())
        self.allowance, self.over = threading.Semaphore(0), threading.Event()
        self.kills = self.kills_at_work = 0
        self.seconds_to_start = 0.0

    def play(self, kills: int) -> list[str]:
        ports = [gateway.smtp_port for gateway in self.gateways]
        regions = [Region(n, ports, self.ledger, self.mailboxes, self._fork()) for n in range(REGIONS)]
        with ThreadPoolExecutor(REGIONS + 1) as pool:
            parts = [pool.submit(self._write, region.act) for region in regions]
            parts.append(pool.submit(self._run_the_game))
            try:
                while self.kills < kills and not any(map(Future.done, parts)):
                    self._kill_one()
            finally:
                self.over.set()
            for part in parts:
                part.result()
        wait_until(lambda: not self._backlog(), "the queues to empty")
        self.control.look_at_dice()
        with self.game.reading() as work:
            return faults_in(work, self.ledger, self.mailboxes.refresh())

    def _kill_one(self) -> None:
        wait_until(lambda: self._backlog() < LONGEST_BACKLOG, "the queues to shorten")
        victim = self.chance.choice(self.gateways)
        # Counted in messages as well as seconds, so that a slow machine's gateways get work done too.
        enough = len(self.ledger.accepted) + self.chance.randrange(MESSAGES_A_KILL)
        self.allowance.release(MESSAGES_A_KILL)
        wait_until(lambda: len(self.ledger.accepted) >= enough, "mail to be accepted")
        time.sleep(self.chance.uniform(0, LONGEST_LIFE))
        victim.kill()
        self.kills += 1
        self.kills_at_work += bool(self._backlog(pause=0))
        if self.sabotage:
            self._lose_work()
        if self.chance.random() < KILLED_STARTING:
            victim.launch()
            time.sleep(self.chance.uniform(0, 1) * self.seconds_to_start)
            victim.kill()
        began = time.monotonic()
        victim.start()
        self.seconds_to_start = time.monotonic() - began
        if self.kills % 25 == 0:
            print(f"  {self.kills} kills, {len(self.ledger.accepted)} messages", flush=True)

    def _write(self, act: Callable[[], int]) -> None:
        while not self.over.is_set():
            if self.allowance.acquire(timeout=0.1):
                # A deed is none, one or a few messages. It is paid for afterwards.
                self.allowance.release()
                for _ in range(act()):
                    self.allowance.acquire(blocking=False)

    def _run_the_game(self) -> None:
        while not self.over.is_set():
            began = self.kills
            while self.kills < began + KILLS_WHILE_OPEN and not self.over.wait(3):
                self.control.release_a_letter()
            self.control.resolve_turn()

    def _backlog(self, pause: float = 0.1) -> int:
        time.sleep(pause)
        with self.game.reading() as work:
            now = status(work)
        return now.inbox.count + now.outbox.count

    def _lose_work(self) -> None:
        """What a gateway would leave if it marked work as done before doing it."""
        with self.game.writing() as work:
            work.session.execute(update(Inbound).where(Inbound.fate == Fate.NEW).values(fate=Fate.RELAYED))
            queued = update(Delivery).where(Delivery.progress == Progress.QUEUED)
            work.session.execute(queued.values(progress=Progress.SENT))

    def _fork(self) -> random.Random:
        return random.Random(self.chance.random())

    def figures(self) -> dict[str, object]:
        ledger = self.ledger
        held = [letter for letter in ledger.letters if letter.plan is not Plan.RELAY]
        return {
            "Gateways killed (with mail in hand)": f"{self.kills} ({self.kills_at_work})",
            "Commands killed": self.control.killed,
            "Messages accepted (sent more than once)": f"{len(ledger.accepted)} ({len(ledger.sent_again)})",
            "Letters (held, let go)": f"{len(ledger.letters)} ({len(held)}, {sum(x.let_go for x in held)})",
            "Orders": len(ledger.orders),
            "Turns released": len(ledger.released),
            "Actions rolled": len(ledger.rolls),
            "Rewards given": len(ledger.prizes),
            "Copies delivered": len(self.mailboxes.copies),
            "Copies resent under the same Message-ID": self.mailboxes.resent,
        }


def fault_run(database: str, kills: int, seed: int, sabotage: bool) -> bool:
    print(f"{database}, seed {seed}", flush=True)
    scratch = Path(tempfile.mkdtemp(prefix="tempest-faults-"))
    with ExitStack() as stack:
        sink = Sink()
        stack.callback(sink.shutdown)
        url = stack.enter_context(Postgres(durable=True)).new_database() if database == "postgres" else ""
        first = ForkedFolder(scratch / "first", sink.port, url).create()
        first.run("turn", "open")
        gateways = [first, first.twin(scratch / "second")] if url else [first]
        for gateway in gateways:
            stack.enter_context(gateway)
        run = Run(gateways, stack.enter_context(first.open()), sink, seed, sabotage)
        faults = run.play(kills)
    faults += [
        f"{log} holds a traceback." for log in scratch.glob("*/serve.log") if "Traceback" in log.read_text()
    ]
    for name, figure in (run.figures() | {"Faults": len(faults)}).items():
        print(f"  {name:<42}{figure}")
    if faults:
        print(*faults[:MOST_SHOWN], f"The game folders are kept in {scratch}.", sep="\n")
    else:
        shutil.rmtree(scratch)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200, help="on each database (default: 200)")
    parser.add_argument("--database", choices=("sqlite", "postgres"), help="default: one after the other")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="timing varies even so")
    parser.add_argument("--sabotage", action="store_true", help="lose work at each kill: the run must fail")
    options = parser.parse_args()
    if options.kills < 1:
        parser.error("--kills must be 1 or more")
    databases = [options.database] if options.database else ["sqlite", "postgres"]
    passed = [fault_run(database, options.kills, options.seed, options.sabotage) for database in databases]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
