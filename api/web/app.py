"""The admin of one game. Sections are mounted behind their guards here, so no route can forget one."""

from collections.abc import Awaitable, Callable, Sequence

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from api.web import login
from api.web.failures import explain_failures
from api.web.guards import needs, with_token
from api.web.protection import Protection
from api.web.rendering import STATIC
from api.web.sections import Section, Site, sections_for, site_of
from gateway.game.upkeep.status import is_ready
from gateway.game.work import Game


def create_app(game: Game, extra: Sequence[Section] = ()) -> FastAPI:
    # A redirect to mend a slash would be built from Host, which is wrong behind a proxy.
    app = FastAPI(title="Tempest Gateway", version="1", openapi_url=None, redirect_slashes=False)
    site = app.state.site = Site(game, [*sections_for(game.settings.rules), *extra])
    app.add_middleware(Protection)
    explain_failures(app)

    @app.get("/healthz", include_in_schema=False)
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz", include_in_schema=False)
    def readyz() -> JSONResponse:
        """It needs no sign-in, so it never says what is wrong."""
        with game.reading() as work:
            ready = is_ready(work)
        return JSONResponse({"status": "ok" if ready else "stuck"}, 200 if ready else 503)

    app.mount("/static", StaticFiles(directory=STATIC))
    app.include_router(login.router)
    for section in site.sections:
        if section.pages:
            guard = Depends(needs(section.roles))
            app.include_router(
                section.pages,
                dependencies=[guard, Depends(_in_this_game(section))],
                include_in_schema=False,
            )
        if section.api:
            guard = Depends(needs(section.roles, with_token))
            app.include_router(section.api, prefix="/api", dependencies=[guard])
    return app


def _in_this_game(section: Section) -> Callable[[Request], Awaitable[None]]:
    async def check(request: Request) -> None:
        if not section.exists(site_of(request).game):
            raise HTTPException(404, "This game is played without that.")

    return check
