"""The admin of a real game: its ordinary pages, its settings, and the way in to a rehearsal.

A rehearsal is shown at the admin's own address, since behind a proxy or in a container no other is open.
"""

import threading
from contextlib import ExitStack

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from starlette.types import Receive, Scope, Send

from api.demo.rehearsal import rehearsed
from api.demo.server import Stage
from api.web import setup
from api.web.app import create_app
from api.web.guards import GameControl
from api.web.sections import REHEARSAL_ENDED, Section
from gateway.game.admin import access
from gateway.game.cast.members import GAME_CONTROL
from gateway.game.work import Game
from gateway.store.tables.admin import KeyKind

NOT_PAGES = ("/static/", "/login", "/api/", "/favicon")


class Admin:
    """An ASGI app. A browser that is signed in to the rehearsal gets that, and any other the real game.

    Neither takes the other's forms, and a browser whose rehearsal has gone is told before it sees the game.
    """

    def __init__(self, game: Game) -> None:
        self._stage: Stage | None = None
        self._rehearsal, self._lock = ExitStack(), threading.RLock()
        router = APIRouter()
        router.post("/rehearsal")(self._rehearse)
        self.real = create_app(game, [setup.section, Section(router, GAME_CONTROL)])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stage, request = self._stage, Request(scope)
        if stage is not None and await run_in_threadpool(_is_rehearsing, stage, request):
            await stage.app(scope, receive, send)
        elif self._has_lost_its_rehearsal(request):
            await self._say_so(request)(scope, receive, send)
        else:
            await self.real(scope, receive, send)

    def close(self) -> None:
        """End the rehearsal, if there is one."""
        with self._lock:
            self._stage = None
            self._rehearsal.close()

    def _has_lost_its_rehearsal(self, request: Request) -> bool:
        """Only a page can say that the rehearsal has ended. A form is left to the guard, which refuses it."""
        is_page = request.method == "GET" and not request.url.path.startswith(NOT_PAGES)
        return is_page and bool(self.real.state.site.cookie(request, "rehearsing"))

    def _say_so(self, request: Request) -> Response:
        site, response = self.real.state.site, RedirectResponse("/", 303)
        site.drop_cookie(request, response, "rehearsing")
        site.tell(request, response, REHEARSAL_ENDED, snag=True)
        return response

    def _rehearse(self, visit: GameControl) -> Response:
        response = RedirectResponse("/mailbox", 303)
        with self._lock:
            self.close()
            self._stage = self._rehearsal.enter_context(rehearsed(visit.game, self.close))
            self._stage.app.state.site.sign_in(visit.request, response, visit.me.person_id)
        seconds = int(access.SESSION_LIFE.total_seconds())
        visit.site.set_cookie(visit.request, response, "rehearsing", "yes", seconds)
        return response


def _is_rehearsing(stage: Stage, request: Request) -> bool:
    site = stage.app.state.site
    is_link = request.url.path.startswith("/login")  # A sign-in link is always the real game's.
    return not is_link and site.holder(KeyKind.SESSION, site.cookie(request, "session")) is not None
