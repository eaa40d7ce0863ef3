"""Everything that people wait for, timed through one turn and the debrief of a game.

Mail is timed from its arrival until its answers are queued, and pages without a browser, both inside this
process. Commands are timed as processes of their own.
"""

import gc
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import quote

from sqlalchemy import select

from benchmarks.rig.games import Folder
from benchmarks.rig.load import DOMAIN, LETTER_BYTES, REGION_SIZE, message, prose, real_address
from benchmarks.rig.processes import memory_mib
from gateway.game.admin.archive import prepare_search
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.game.work import Game, Work
from gateway.rulesets.tempest.resolution.actions import OutcomeDraft, write_draft
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from gateway.rulesets.tempest.turns import require_turn
from gateway.store.tables.cast import Character, Standing
from gateway.store.tables.letters import Kind, Letter
from tests.browsing import Admin
from tests.counting import statements

ORDERS = """\
ACTION 1: Sound the channel
Effort: 1
Using: Keen Eye
ACTION 2: Haul the wreck ashore
Effort: 1
Using: Strong Arm
ACTION 3: Row for help
Effort: 1
Using: Longboat
"""
LOOSE_ORDERS = "I'd like to put two dice into raiding the lighthouse with my Longboat, and explore B3 please."
TIMES = 5
EXPLORERS = 36  # They all meet. Any more would only count the pairs.
COMMANDS = ("--help", "flags", "status", "cast list", "orders", "turn status", "export mail p0", "backup")


@dataclass(frozen=True, order=True)
class Wait:
    seconds: float
    processor: float
    statements: int = 0  # Unknown for a command.
    mib: float = 0  # Known only for a command.


Waits = Iterator[tuple[str, Wait]]


def every_wait(folder: Folder) -> Waits:
    """The game is played to its end, so give it a copy."""
    gc.freeze()  # As the command line does, once it has loaded.
    with folder.open() as game:
        yield "opening the first turn", _timed(game, partial(_do, game, open_first_turn))
        yield from _mail(game)
        yield from _pages(game)
    for words in COMMANDS:
        yield f"tempest {words}", _command(folder, words)
    with folder.open() as game:
        yield from _end_of_turn(game)
        yield "search of a released turn", _search_of_outcomes(game)
        _do(game, _keep_one_region)
    yield f"tempest debrief, for {REGION_SIZE} of the players", _command(folder, "debrief --yes")


def _keep_one_region(work: Work) -> None:
    """Chronicles are made one by one, so these show what each costs, and all of them would take minutes."""
    for player in work.cast.players[REGION_SIZE:]:
        work.session.get_one(Character, player.id).standing = Standing.DEPARTED


def _timed(game: Game, task: Callable[[], object]) -> Wait:
    with statements(game) as run:
        start, before = time.perf_counter(), time.process_time()
        task()
        return Wait(time.perf_counter() - start, time.process_time() - before, len(run))


def _median(game: Game, task: Callable[[], object]) -> Wait:
    """The first is not counted, as it pays for compiling templates and queries."""
    task()
    return statistics.median_low(_timed(game, task) for _ in range(TIMES))


def _command(folder: Folder, words: str) -> Wait:
    start, before, mib = time.perf_counter(), os.times(), 0.0
    command = folder.command(*words.split())
    process = subprocess.Popen(command, env=folder.environ, cwd=folder.home, stdout=subprocess.DEVNULL)
    # Its peak is watched, since the one that Linux reports at the end is at least this process's.
    while process.poll() is None:
        with suppress(LookupError):
            mib = memory_mib(process.pid, "VmHWM")
        time.sleep(0.005)
    # `status` also fails when it finds no gateway running.
    if process.returncode and words != "status":
        raise RuntimeError(f"tempest {words} failed.")
    after = os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    return Wait(time.perf_counter() - start, busy, mib=mib)


def _do(game: Game, use_case: Callable[..., object], **options: object) -> None:
    with game.writing() as work:
        use_case(work, **options)


def _send(game: Game, sender: str, to: str, text: str) -> None:
    token = f"{random.getrandbits(96):x}"
    raw = message(sender, [f"{to}@{DOMAIN}"], f"Word {token}", text, token)
    _do(game, accept, arrival=Arrival(raw, envelope_from=real_address(sender), trusted=True))
    while process_waiting(game):
        pass


def _mail(game: Game) -> Waits:
    chance = random.Random()
    with game.reading() as work:
        handles = [player.handle for player in work.cast.players]
    writers = iter(handles)
    kinds = {
        "a letter": lambda: _send(game, "p0", "p1", prose(chance, LETTER_BYTES)),
        "a letter that is held": lambda: _send(game, "p0", handles[-1], prose(chance, LETTER_BYTES)),
        "a Control's letter": lambda: _send(game, "control0", "p0", prose(chance, LETTER_BYTES)),
        "HELP": lambda: _send(game, next(writers), "orders", "HELP"),
        "orders in a player's own words": lambda: _send(game, next(writers), "orders", LOOSE_ORDERS),
    }
    for name, task in kinds.items():
        yield name, _median(game, task)
    for place, handle in enumerate(handles):
        _send(game, handle, "orders", ORDERS + "EXPLORE B2\n" * (place < EXPLORERS))
    yield "orders, when everybody's are in", _median(game, partial(_send, game, "p0", "orders", ORDERS))


def _pages(game: Game) -> Waits:
    """Every page in the navigation, one of each kind below it, searches, and what the JSON API lists."""
    while not prepare_search(game):
        pass
    admin = Admin(game, "control0")
    token = admin.bearer()
    for name, path in _paths(game, admin).items():
        yield name, _median(game, lambda path=path: admin.get(path).raise_for_status())
    for name in ("flags", "cast", "threads", "threads/1", "turns", "turns/1"):
        path = f"/api/{name}"
        yield path, _median(game, lambda path=path: admin.get(path, headers=token).raise_for_status())


def _search_of_outcomes(game: Game) -> Wait:
    while not prepare_search(game):
        pass
    admin = Admin(game, "control0")
    return _median(game, lambda: admin.get("/threads?q=ba").raise_for_status())


def _paths(game: Game, admin: Admin) -> dict[str, str]:
    with game.reading() as work:
        first = work.session.scalars(select(Letter).where(Letter.kind == Kind.LETTER).limit(1)).one()
        player = work.cast.named("p0").id
    words = first.text.split()
    linked = [*admin.page("/").xpath("//nav//a/@href"), "/?region=", "/inbox?show=all"]
    paths = {path: path for path in linked if path.startswith("/") and "=Region" not in path}
    action = next(href for href in admin.page("/turns/1").xpath("//main//a/@href") if "/actions/" in href)
    return paths | {
        "a thread": f"/threads/{first.thread_id}",
        "a character": f"/cast/{player}",
        "an Action": action,
        "threads of a character": f"/threads?character={player}",
        "threads of a region": "/threads?region=Region+1",
        "search for a common word": "/threads?q=ba",
        "search for a rare word": f"/threads?q={first.subject.split()[-1]}",
        "search for nothing there": "/threads?q=zanzibar",
        "search within a character's mail": f"/threads?q={quote(' '.join(words[:3]))}&character={player}",
        "who has seen a passage": f"/seen?passage={quote(' '.join(words[:80]))}",
    }


def _end_of_turn(game: Game) -> Waits:
    """Three Actions a player. The release includes the results and the next turn's mail."""
    yield "closing a turn", _timed(game, partial(_do, game, close_turn))
    yield "rolling a turn", _timed(game, partial(_do, game, roll_turn, anyway=True))
    chance = random.Random(1)
    with game.writing() as work:
        turn_view = TurnView(work, require_turn(work))
        entries = [entry for player in turn_view.players for entry in turn_view.of(player)]
        assert sum(entry.rolled for entry in entries) == 3 * len(work.cast.players)
        for entry in entries:
            row = turn_view.row_for(entry)
            row.draft = write_draft(OutcomeDraft(outcome=prose(chance, 600), done=True))
            row.drafted_for = entry.orders_mark
    yield "releasing a turn", _timed(game, partial(_do, game, release_turn, anyway=True))
