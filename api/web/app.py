"""The admin of one game, and its few pages that need no session: the health checks and signing in.

Sections are mounted behind their guards here, so no route can forget one.
"""

from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import quote, unquote

from fastapi import APIRouter, BackgroundTasks, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from api.web.failures import explain_failures
from api.web.forms import Form
from api.web.guards import Protection, needs, refuse_other_sites, with_token
from api.web.rendering import STATIC, templates
from api.web.sections import Section, Site, sections_for, site_of
from api.web.visit import local
from gateway.errors import Refusal
from gateway.game.admin import access
from gateway.game.upkeep.status import is_ready
from gateway.game.work import Game
from gateway.store.tables.admin import KeyKind

login = APIRouter(include_in_schema=False)


def bare_app() -> FastAPI:
    """Return what is served even before there is a game: static files and a health check, protected."""
    # A redirect to mend a slash would be built from Host, which is wrong behind a proxy.
    app = FastAPI(title="Tempest Gateway", version="1", openapi_url=None, redirect_slashes=False)
    app.add_middleware(Protection)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/healthz", include_in_schema=False)
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    return app


def create_app(game: Game, extra: Sequence[Section] = ()) -> FastAPI:
    app = bare_app()
    site = app.state.site = Site(game, [*sections_for(game.settings.rules), *extra])
    explain_failures(app)

    @app.get("/readyz", include_in_schema=False)
    def readyz() -> JSONResponse:
        """This check needs no sign-in, so it never says what is wrong."""
        with game.reading() as work:
            ready = is_ready(work)
        return JSONResponse({"status": "ok" if ready else "stuck"}, 200 if ready else 503)

    app.include_router(login)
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


@login.get("/login")
def ask_for_link(request: Request) -> Response:
    response = _login_page(request, "ask")
    if wanted := local(request.query_params.get("next", ""), ""):
        seconds = int(access.LINK_LIFE.total_seconds())
        site_of(request).set_cookie(request, response, "next", quote(wanted[:1000], safe=""), seconds)
    return response


@login.post("/login")
async def mail_link(request: Request, afterwards: BackgroundTasks) -> Response:
    refuse_other_sites(request)
    email = Form(await request.form(max_files=0, max_fields=5)).text("email")
    # After answering, so that not even the time taken says whose address it is.
    if (game := site_of(request).game).settings.has_domain:
        afterwards.add_task(access.mail_sign_in_link, game, email)
    return _login_page(request, "sent")


@login.get("/login/{secret}")
def offer_to_enter(request: Request, secret: str) -> Response:
    """Opening a link only shows a button, because mail scanners open links too."""
    site = site_of(request)
    if person := site.holder(KeyKind.LINK, secret):
        return _login_page(request, "offer", name=person.name)
    # Somebody who closed the tab comes back by the link that let them in.
    if site.holder(KeyKind.SESSION, site.cookie(request, "session")):
        return RedirectResponse("/", 303)
    return _login_page(request, "spent", 410)


@login.post("/login/{secret}")
def enter(request: Request, secret: str) -> Response:
    refuse_other_sites(request)
    site = site_of(request)
    try:
        with site.game.writing() as work:
            session = access.sign_in(work, secret)
    except Refusal:
        return _login_page(request, "spent", 410)
    response = RedirectResponse(local(unquote(site.cookie(request, "next"))), 303)
    site.keep_session(request, response, session)
    site.drop_cookie(request, response, "next")
    return response


def _login_page(request: Request, step: str, status: int = 200, name: str = "") -> Response:
    page = templates.get_template("login.html").render(game=site_of(request).game, step=step, name=name)
    return HTMLResponse(page, status)
