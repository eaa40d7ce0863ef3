"""Speed and size, beside Postfix, Mailman and a floor.

With no PARTS it runs them all. The large games take some minutes to fill, so they are kept in `build/bench`
for the next run. --short runs only `relays`, `thread` and `disk`, beside the floor alone.
"""

import os
import platform
import random
import shutil
import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import click

from benchmarks.rig import peers
from benchmarks.rig.games import Folder
from benchmarks.rig.load import LETTER_BYTES, letter, letters_a_second, lone_letter_ms
from benchmarks.rig.processes import memory_mib, processor_seconds, wait_for_quiet
from benchmarks.rig.sink import Sink
from benchmarks.rig.threads import NEW_WORDS, English, Thread, photo
from benchmarks.rig.waits import Wait, every_wait

LETTERS = 1000
LONE_LETTERS = 15
STORED = (10_000, 100_000)
# Letters and players: a usual game at its end, and one of ten times the size.
SIZES = ((10_000, 36), (100_000, 360))
THREAD_REPLIES = 250
DISK_LETTERS = 25  # Python's language reference has English for no more.
PEERS = ("postfix", "mailman")
SHORT = ("relays", "thread", "disk")
PARTS = (*SHORT, "stored", "waits")


def report(measure: str, figure: str) -> None:
    click.echo(f"{measure}: {figure}")


def _cell(wait: Wait) -> str:
    size = f"{wait.mib:.0f} MiB" if wait.mib else f"{wait.statements:,} statements"
    return f"{wait.seconds * 1000:,.0f} ms ({wait.processor * 1000:,.0f} of processor), {size}"


@dataclass
class Bench:
    scratch: Path
    kept: Path
    rounds: int
    without: tuple[str, ...]
    english: Path | None
    programs: dict[str, str]  # By name: this release, and perhaps another.
    sink: Sink = field(default_factory=Sink)
    # Unseeded, because a kept game would know the letters of an earlier run as copies.
    chance: random.Random = field(default_factory=random.Random)

    def relays(self) -> None:
        rates, lone = {}, {}
        with ExitStack() as running:
            games = {
                name: running.enter_context(self._new_game(name, program))
                for name, program in self.programs.items()
            }
            game = games["gateway"]
            idle = memory_mib(game.process.pid)
            ports = {name: each.smtp_port for name, each in games.items()}
            ports["floor"] = running.enter_context(self._peer(peers.floor))
            if "postfix" not in self.without:
                ports["postfix"] = running.enter_context(self._peer(peers.postfix))
            rates = self._rates(ports, games)
            for name, port in ports.items():
                lone[name] = lone_letter_ms(port, self.sink, self._letters(LONE_LETTERS))
            peak = memory_mib(game.process.pid, "VmHWM")
        # Alone, since its runners poll even when idle, and once, since it is slow.
        if "mailman" not in self.without:
            with self._peer(peers.mailman, self.kept / "mailman") as port:
                lone["mailman"] = lone_letter_ms(port, self.sink, self._letters(5, peers.MAILMAN_LIST), True)
                rates["mailman"] = letters_a_second(
                    port, self.sink, self._letters(LETTERS, peers.MAILMAN_LIST), True
                )

        for name, rate in rates.items():
            report(name, f"{rate:.0f} letters a second; a lone letter in {lone[name]:.1f} ms")
        for name in sorted(rates.keys() - {"gateway"}):
            report(f"Rate against {name}", f"{rates['gateway'] / rates[name]:.2f}")
        report("A lone letter against the floor", f"{lone['gateway'] / lone['floor']:.1f}")
        report("Memory", f"{idle:.0f} MiB idle, {peak:.0f} MiB at most")

    def thread(self) -> None:
        for name, program in self.programs.items():
            english, seconds, processor = English(self.english), [], []
            with self._new_game(f"thread of {name}", program) as game:
                thread = Thread(game.smtp_port, self.sink)
                for _ in range(THREAD_REPLIES + 5):
                    before = processor_seconds(game.process.pid)
                    seconds.append(thread.write(english.words(NEW_WORDS)))
                    processor.append(processor_seconds(game.process.pid) - before)
            for reply in (10, 100, THREAD_REPLIES):
                near = slice(reply - 4, reply + 5)
                wall, busy = statistics.median(seconds[near]), statistics.mean(processor[near])
                figure = f"{wall * 1000:.0f} ms; {busy * 1000:.0f} ms of processor"
                report(f"Reply {reply} of a thread ({name})", figure)

    def disk(self) -> None:
        def letters(port: int, english: English) -> None:
            for _ in range(DISK_LETTERS):
                Thread(port, self.sink).write(english.of_size(LETTER_BYTES), html=False)

        def replies(port: int, english: English) -> None:
            thread = Thread(port, self.sink)
            for _ in range(1 + 100):
                thread.write(english.words(NEW_WORDS))

        def photos(port: int, english: English) -> None:
            thread, picture = Thread(port, self.sink), photo()
            for _ in range(8):
                thread.write(english.words(NEW_WORDS), photo=picture)

        for name, program in self.programs.items():
            plain, thread, pictured = (
                self._growth(play, name, program) for play in (letters, replies, photos)
            )
            report(f"Disk for a 6 KB letter to two players ({name})", f"{plain / DISK_LETTERS / 1e3:.1f} KB")
            report(f"Disk for a thread of 100 replies ({name})", f"{thread / 1e6:.1f} MB")
            report(f"Disk for a 1 MB photo on 8 letters ({name})", f"{pictured / 1e6:.1f} MB")

    def stored(self) -> None:
        with ExitStack() as running:
            games = {f"{count:,} stored": running.enter_context(self._filled(count)) for count in STORED}
            rates = self._rates({name: game.smtp_port for name, game in games.items()}, games)
        for name, rate in rates.items():
            report(name, f"{rate:.0f} letters a second")
        few, many = rates.values()
        report("Many against few", f"{many / few:.2f}")

    def waits(self) -> None:
        small, large = (
            dict(every_wait(self._filled(*size).twin(self.scratch / str(size)))) for size in SIZES
        )
        sizes = [f"{players} players, {letters:,} letters" for letters, players in SIZES]
        click.echo(f"| Wait | {sizes[0]} | {sizes[1]} |\n|---|---|---|")
        for name in sorted(large, key=large.__getitem__, reverse=True):
            click.echo(f"| {name} | {_cell(small[name])} | {_cell(large[name])} |")

    def _new_game(self, name: str, program: str) -> Folder:
        return Folder(self.scratch / name, self.sink.port, program=program).create()

    def _growth(self, play: Callable[[int, English], None], name: str, program: str) -> int:
        """Of a new game's folder, once the gateway has indexed everything and stopped."""
        game = self._new_game(f"{play.__name__} of {name}", program)
        before = game.size()
        with game:
            play(game.smtp_port, English(self.english))
            game.seconds_to_keep_house()
        return game.size() - before

    def _rates(self, ports: dict[str, int], games: dict[str, Folder]) -> dict[str, float]:
        """Medians of rounds in which the relays take turns, so that a slow spell falls on all of them."""
        rates: dict[str, list[float]] = {name: [] for name in ports}
        chores: dict[str, list[float]] = {name: [] for name in games}
        busy: dict[str, list[float]] = {name: [] for name in games}
        for _ in range(self.rounds):
            for name, port in ports.items():
                letters = self._letters(LETTERS)
                before = processor_seconds(games[name].process.pid) if name in games else 0
                rates[name].append(letters_a_second(port, self.sink, letters))
                if name in games:
                    busy[name].append(processor_seconds(games[name].process.pid) - before)
                    chores[name].append(games[name].seconds_to_keep_house())
                wait_for_quiet()
        for name, seconds in chores.items():
            report(
                f"Processor time a letter ({name})",
                f"{statistics.median(busy[name]) / LETTERS * 1000:.1f} ms",
            )
            report(f"Housekeeping after a round ({name})", f"{statistics.median(seconds):.0f} s")
        return {name: statistics.median(each) for name, each in rates.items()}

    def _letters(self, count: int, to: str | None = None) -> list:
        return [letter(self.chance, to=to) for _ in range(count)]

    def _peer(self, start: Callable, *more: Path):
        folder = self.scratch / start.__name__
        folder.mkdir()
        return start(folder, self.sink.port, *more)

    def _filled(self, count: int, players: int = 36) -> Folder:
        game = Folder(self.kept / f"stored{count}-{players}", self.sink.port)
        done = game.home / "filled"
        if not done.exists():
            click.echo(f"Filling a game with {count:,} letters.", err=True)
            shutil.rmtree(game.home, ignore_errors=True)
            game.create(players).fill(count, players, self.chance)
            done.touch()
        return game


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--short", is_flag=True, help="About three minutes, and no need of root.")
@click.option("--rounds", default=3, help="Each rate is the median of this many.")
@click.option("--without", multiple=True, type=click.Choice(PEERS))
@click.option("--english", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Real letters.")
@click.option("--program", default="", help="Another release's `tempest`, timed beside this one by --short.")
@click.option("--kept", default="build/bench", type=click.Path(path_type=Path), help="For the large games.")
def main(
    parts: tuple[str, ...],
    short: bool,
    rounds: int,
    without: tuple[str, ...],
    english: Path | None,
    program: str,
    kept: Path,
) -> None:
    parts = parts or (SHORT if short else PARTS)
    programs = {"gateway": ""} | ({"the other release": program} if program else {})
    click.echo(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    # /var/tmp is on disk, where a commit costs what it should, and Postfix's own user can reach it.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        Path(scratch).chmod(0o755)
        bench = Bench(Path(scratch), kept.absolute(), rounds, PEERS if short else without, english, programs)
        for part in parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
