"""A throwaway copy of a real game, on the demo's stage.

Of the real settings only the name, the rules and the house's are copied, so the copy knows no mail server.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from fastapi import APIRouter, Response

from api.demo.mailbox import mailbox_pages
from api.demo.server import Hint, Stage, World, on_stage, stage_settings
from api.web.guards import Control
from api.web.sections import Banner, Section
from gateway.config.editing import write_settings
from gateway.errors import Refusal
from gateway.game.cast.contacts import unmet
from gateway.game.cast.members import Staff, staff_named
from gateway.game.cast.stage import has_started
from gateway.game.handouts import sending
from gateway.game.setup import start
from gateway.game.setup.folder import open_game
from gateway.game.timed_jobs import run_timers
from gateway.game.work import Game, Work
from gateway.store.copies import scratch_folder, snapshot, strip_private
from gateway.store.database import DATABASE_FILE
from gateway.transport.catcher import Catcher

DOMAIN = "rehearsal.example"
FOLDERS = ("wording", start.BRIEFINGS)


class Rehearsal:
    """The copy's clock, and the buttons above each of its pages. `end` is for one that the admin began."""

    def __init__(self, real: Game, end: Callable[[], None] | None) -> None:
        self._real, self._end = real, end
        self._ahead = timedelta()

    def clock(self) -> datetime:
        return self._real.clock() + self._ahead

    def pages(self, stage: Callable[[], Stage]) -> Sequence[Section]:
        router = APIRouter()
        router.post("/rehearsal/deadline")(self.jump)
        router.post("/rehearsal/end")(self.leave)
        # The browser's Back button leads to the page from which the rehearsal was begun.
        for path in ("/setup/{page}", "/settings/{page}") if self._end else ():
            router.get(path)(_not_in_a_rehearsal)
        return [*mailbox_pages(stage, "Mailboxes"), Section(router, banner=self._banner, rehearsal=True)]

    def jump(self, visit: Control) -> Response:
        with visit.reading() as work:
            closes = _closes_at(work)
        if closes is None:
            raise Refusal("No turn is open, so there is no deadline to jump to.")
        self._ahead += max(closes - self.clock(), timedelta()) + timedelta(seconds=1)
        run_timers(visit.game)
        response = visit.done("The deadline has passed, and the turn is closed.", "/turns")
        # Or a few jumps would outlast the sign-in.
        visit.site.sign_in(visit.request, response, visit.me.person_id)
        return response

    def leave(self, visit: Control) -> Response:
        if self._end is None:
            raise Refusal("Press Ctrl-C where `tempest rehearse` runs.")
        response = visit.done(to="/")
        visit.site.drop_cookie(visit.request, response, "session")
        self._end()
        return response

    def _banner(self, work: Work, _me: Staff, _path: str) -> Banner:
        buttons = [("Jump to the deadline", "/rehearsal/deadline")] if _closes_at(work) else []
        buttons += [("End the rehearsal", "/rehearsal/end")] if self._end else []
        return Banner(
            "This is a rehearsal. No mail leaves this computer, and nothing is kept.", buttons=buttons
        )


def _not_in_a_rehearsal(visit: Control) -> Response:
    return visit.done("End the rehearsal to go back to set-up and the settings.", "/", snag=True)


@contextmanager
def rehearsed(real: Game, end: Callable[[], None] | None = None) -> Iterator[Stage]:
    with real.reading() as work:
        if not work.cast.players:
            raise Refusal("The cast has no players yet, so there is nothing to rehearse.")
        staff_named(work.cast, None)
        settings = real.settings
        world = World(settings.rules, settings.name, DOMAIN, "", {}, _hints(work), "")
    rehearsal = Rehearsal(real, end)
    with scratch_folder() as home, Catcher() as catcher:
        _copy(real, home)
        house = real.ruleset.house.model_dump(mode="json", exclude_none=True, exclude_defaults=True)
        write_settings(home, stage_settings(world, catcher) | {"house": house})
        with (
            closing(open_game(home, {}, rehearsal.clock)) as game,
            on_stage(world, game, catcher, rehearsal.pages, settings.admin_base if end else None) as stage,
        ):
            _fill_mailboxes(game)
            stage.settle()
            yield stage


def _copy(real: Game, home: Path) -> None:
    try:
        snapshot(real.database, home / DATABASE_FILE)
        strip_private(home / DATABASE_FILE)
        for name in FOLDERS:
            if (real.home / name).is_dir():
                shutil.copytree(real.home / name, home / name)
    except OSError as error:
        raise Refusal(f"The game could not be copied: {error.strerror or error}.") from None


def _fill_mailboxes(game: Game) -> None:
    files = start.waiting_briefings(game.home)
    with game.writing() as work:
        if has_started(work):
            sending.welcome(work, work.cast.players)
        else:
            # Even those who have had the real one, since these mailboxes start empty.
            by_hand = "" if start.first_deadline(work) else (work.now + timedelta(days=7)).isoformat()
            start.send_first_mail(work, files, work.cast.players, by_hand)


def _hints(work: Work) -> tuple[Hint, ...]:
    player, *others = work.cast.players
    strangers = [other for _, other in unmet(work, [(player, other) for other in others])]
    hints = [
        Hint("Ask how you stand", "The gateway answers at once.", player.handle, "STATUS", "orders", "Status")
    ]
    if near := next((other for other in others if other not in strangers), None):
        expect = f"It reaches {near.name} and the Controls, with no real address."
        hints.append(
            Hint("Write to another player", expect, player.handle, "Well met.", near.handle, "A word")
        )
    if far := next(iter(strangers), None):
        expect = "They have not met, so it is held and its writer is told."
        hints.append(Hint("Write to a stranger", expect, player.handle, "Who are you?", far.handle, "A word"))
    return tuple(hints)


def _closes_at(work: Work) -> datetime | None:
    turns = work.game.ruleset.turns
    return turns.closes_at(work) if turns else None
