"""Games of any size, made and served through the `tempest` command."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Self

from sqlalchemy import update

from benchmarks.rig.load import DOMAIN, REGION_SIZE, letter, real_address
from benchmarks.rig.multiplying import multiply
from benchmarks.rig.processes import healthy, wait_until
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.game.setup.folder import open_game
from gateway.game.timed_jobs import keep_house
from gateway.game.work import Game
from gateway.store import fingerprints
from gateway.store.database import DATABASE_FILE
from gateway.store.tables.outbox import Delivery, Progress
from tests.peers import free_port

FILL_BATCH = 500
RELAYED = 1000
# In plain SQL, since opening another release's game would upgrade it.
_IS_BEHIND = """
    SELECT EXISTS (SELECT 1 FROM fresh_fingerprints) OR coalesce((SELECT max(id) FROM letters), 0)
    > coalesce((SELECT rowid FROM letter_words ORDER BY rowid DESC LIMIT 1), 0)
"""


class Folder:
    """A game folder, and its gateway while one runs."""

    def __init__(self, home: Path, smarthost: int = 9, database_url: str = "", program: str = "") -> None:
        """`program` is another release's `tempest` command, to run in place of this one."""
        self.program = [program] if program else [str(Path(sys.executable).with_name("tempest"))]
        self.home, self.smtp_port, self.http_port = home, free_port(), free_port()
        self.log = home / "serve.log"
        # An installed gateway has its bytecode.
        dropped = ("TEMPEST_", "PYTHONDONTWRITEBYTECODE")
        self.environ = {name: value for name, value in os.environ.items() if not name.startswith(dropped)} | {
            "TEMPEST_HOME": str(home),
            "TEMPEST_DATABASE_URL": database_url,
            "TEMPEST_SMTP_LISTEN": f"127.0.0.1:{self.smtp_port}",
            "TEMPEST_HTTP_LISTEN": f"127.0.0.1:{self.http_port}",
            "TEMPEST_RELAY_URL": f"smtp://127.0.0.1:{smarthost}",
            "TEMPEST_TRUSTED_PEERS": "127.0.0.1/32",
            "TEMPEST_SENDER_HOURLY_LIMIT": "0",
        }

    def create(self, players: int = 36) -> Self:
        self.home.mkdir(parents=True)
        rows = [
            "name,role,region,address,email,home,traits,assets,arcane",
            f"Game Control,game control,,control,{real_address('control')},,,,",
        ]
        for region in range(players // REGION_SIZE):
            handle = f"control{region}"
            rows.append(f"Control {region},control,Region {region},{handle},{real_address(handle)},,,,")
        for number in range(players):
            handle = f"p{number}"
            who = f"Player {number},player,Region {number // REGION_SIZE},{handle},{real_address(handle)}"
            rows.append(f"{who},C3,Keen Eye; Strong Arm,Longboat,")
        self.run("init", "--domain", DOMAIN)
        (self.home / "players.csv").write_text("\n".join(rows))
        self.run("cast", "import", str(self.home / "players.csv"))
        return self

    def command(self, *words: str) -> list[str]:
        return [*self.program, *words]

    def run(self, *words: str) -> str:
        done = subprocess.run(self.command(*words), env=self.environ, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"tempest {' '.join(words)}: {done.stderr}")
        return done.stdout

    def open(self) -> closing[Game]:
        return closing(open_game(self.home, self.environ))

    def twin(self, home: Path) -> Self:
        """Another machine's folder for the same game."""
        shutil.copytree(self.home, home, ignore=shutil.ignore_patterns("serve.*"))
        twin = type(self)(home)
        own = ("TEMPEST_HOME", "TEMPEST_SMTP_LISTEN", "TEMPEST_HTTP_LISTEN")
        twin.environ = self.environ | {name: twin.environ[name] for name in own}
        return twin

    def launch(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command("serve"), env=self.environ, stdout=log, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def start(self) -> None:
        self.launch()
        wait_until(lambda: self.process.poll() is not None or healthy(self.http_port), "the gateway")
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text()[-2000:])

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def seconds_to_keep_house(self) -> float:
        """Wait for the running gateway to do the work that it put off."""
        start = time.monotonic()
        with closing(sqlite3.connect(self.home / DATABASE_FILE)) as database:

            def done() -> bool:
                time.sleep(0.2)
                return database.execute(_IS_BEHIND).fetchall() == [(0,)]

            wait_until(done, "the housekeeping")
        return time.monotonic() - start

    def size(self) -> int:
        """Of everything in the folder but the benchmark's own log."""
        return sum(
            path.stat().st_size for path in self.home.rglob("*") if path.is_file() and path != self.log
        )

    def fill(self, count: int, players: int, chance: random.Random) -> None:
        """Store some letters by the real path, all but the sockets, and copy those up to `count`."""
        with self.open() as game:
            for _ in range(RELAYED // FILL_BATCH):
                letters = [letter(chance, players) for _ in range(FILL_BATCH)]
                with game.writing() as work:
                    for each in letters:
                        arrival = Arrival(
                            each.raw, envelope_from=each.sender, envelope_to=each.recipients, trusted=True
                        )
                        accept(work, arrival)
                while process_waiting(game):
                    pass
                with game.writing() as work:
                    queued = update(Delivery).where(Delivery.progress == Progress.QUEUED)
                    work.session.execute(queued.values(progress=Progress.SENT, finished_at=work.now))
            with game.writing() as work:
                fingerprints.file_away(work.session, sys.maxsize)
        multiply(self.home / DATABASE_FILE, count // RELAYED)
        with self.open() as game:
            while keep_house(game):
                pass
