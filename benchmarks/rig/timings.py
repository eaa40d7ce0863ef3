"""Timing the admin's pages and the end of a turn."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import event, select

from benchmarks.rig.games import Folder
from benchmarks.rig.load import DOMAIN, message, prose, real_address
from gateway.game.admin.archive import prepare_search
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.game.work import Game
from gateway.rulesets.tempest.resolution.actions import OutcomeDraft, write_draft
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from gateway.rulesets.tempest.turns import current_turn, require_turn
from gateway.store.tables.letters import Kind, Letter
from tests.browsing import Admin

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
EXPLORE B2
"""


@dataclass(frozen=True)
class Page:
    ms: float
    queries: int


def median_seconds(task: Callable[[], object], times: int = 5) -> float:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def wait_for_quiet() -> None:
    """Let a relay finish its housekeeping, for up to ten seconds, before the next is timed."""
    for _ in range(20):
        before = _idle_and_total()
        time.sleep(0.5)
        idle, total = (now - then for now, then in zip(_idle_and_total(), before, strict=True))
        if idle > 0.8 * total:
            return


def _idle_and_total() -> tuple[int, int]:
    ticks = [int(word) for word in Path("/proc/stat").read_text().partition("\n")[0].split()[1:]]
    return ticks[3], sum(ticks)


def pages(folder: Folder) -> dict[str, Page]:
    """Every page in the navigation, one of each kind below it, and searches. Each is the median of five."""
    with folder.open() as game:
        with game.reading() as work:
            started = current_turn(work) is not None
        if not started:
            _give_orders(game)
        while not prepare_search(game):
            pass
        queries = []
        event.listen(game.database.engine, "before_cursor_execute", lambda *_: queries.append(1))
        admin, timed = Admin(game, "control0"), {}
        for name, path in _paths(game, admin).items():
            admin.page(path)
            queries.clear()
            seconds = median_seconds(lambda path=path: admin.get(path))
            timed[name] = Page(seconds * 1000, len(queries) // 5)
        return timed


def _paths(game: Game, admin: Admin) -> dict[str, str]:
    with game.reading() as work:
        first = work.session.scalars(select(Letter).where(Letter.kind == Kind.LETTER).limit(1)).one()
        player = work.cast.named("p0").id
    words = first.text.split()
    linked = [*admin.page("/").xpath("//nav//a/@href"), "/?region=", "/inbox?show=all"]
    paths = {path: path for path in linked if path.startswith("/")}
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


def turn(folder: Folder) -> float:
    """Seconds to roll and release three Actions a player, results and the next turn's mail included."""
    chance = random.Random(1)
    with folder.open() as game:
        _give_orders(game)
        with game.writing() as work:
            close_turn(work)
        start = time.perf_counter()
        with game.writing() as work:
            assert roll_turn(work, anyway=True).count == 3 * len(work.cast.players)
        rolling = time.perf_counter() - start
        with game.writing() as work:
            turn_view = TurnView(work, require_turn(work))
            for entry in [entry for player in turn_view.players for entry in turn_view.of(player)]:
                row = turn_view.row_for(entry)
                row.draft = write_draft(OutcomeDraft(outcome=prose(chance, 600), done=True))
                row.drafted_for = entry.orders_mark
        start = time.perf_counter()
        with game.writing() as work:
            release_turn(work, anyway=True)
        return rolling + time.perf_counter() - start


def _give_orders(game: Game) -> None:
    with game.writing() as work:
        open_first_turn(work)
        for player in work.cast.players:
            raw = message(player.handle, [f"orders@{DOMAIN}"], "Orders", ORDERS, f"orders-{player.handle}")
            accept(work, Arrival(raw, envelope_from=real_address(player.handle), trusted=True))
    while process_waiting(game):
        pass
