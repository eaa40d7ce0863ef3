"""What is shown when a request cannot be met: a page in plain words, or JSON under `/api`."""

import logging
from collections.abc import Mapping
from urllib.parse import quote, unquote

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from api.web.forms import Form
from api.web.guards import HEADERS, OldSignIn, SignInNeeded
from api.web.rendering import templates
from api.web.sections import site_of
from api.web.visit import Refused, Visit, address_of
from gateway.errors import Refusal
from gateway.game.admin.archive import Missing
from gateway.store.database import DATABASE_ERRORS, outage

log = logging.getLogger(__name__)
NOT_HERE = "There is no such page. It may have been removed, or the link may be cut short."
NO_DATABASE = (
    "The game's database cannot be used just now: its disk may be full, or its server down. "
    "Mail waits, and none is lost. Tell whoever hosts the game, and then try again."
)
SIGNED_OUT = (
    "Nothing was saved or sent, but what you typed is safe while this tab stays open. "
    "Sign in again, and then come back here."
)
TITLES = {
    401: "Your sign-in has ended",
    403: "Not open to you",
    404: "Off the chart",
    405: "Off the chart",
    409: "Not the same game",
    500: "Something went wrong",
}


class SamePage(Response):
    """The page that a refused form came from, drawn afresh with the reason and what was typed.

    If that page now leads elsewhere or is gone, the reason and the typing get a page of their own.
    """

    def __init__(self, request: Request, address: str, refused: Refused) -> None:
        super().__init__()
        self.request = request
        self.address = address
        self.refused = refused

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, _, query = self.address.partition("#")[0].partition("?")
        connection = ("type", "asgi", "http_version", "scheme", "server", "client")
        again = {key: scope[key] for key in connection if key in scope}
        again |= {"method": "GET", "path": unquote(path), "raw_path": path.encode(), "root_path": ""}
        again |= {"query_string": query.encode(), "refused": self.refused}
        again["headers"] = [header for header in scope["headers"] if not header[0].startswith(b"content-")]

        async def no_body() -> Message:
            return {"type": "http.request", "body": b""}

        answer: list[Message] = []

        async def hold(message: Message) -> None:
            answer.append(message)

        await scope["app"](again, no_body, hold)
        if answer[0]["status"] in (303, 404):
            page = await run_in_threadpool(_failure, self.request, self.refused.status, self.refused.message)
            await page(scope, receive, send)
        else:
            for message in answer:
                await send(message)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(SignInNeeded)
    def sign_in_first(request: Request, _error: SignInNeeded) -> Response:
        if _form_of(request).typed():
            return _failure(request, 401, SIGNED_OUT)
        wanted = address_of(request) if request.method == "GET" else "/"
        return RedirectResponse("/login" if wanted == "/" else f"/login?next={quote(wanted, safe='')}", 303)

    @app.exception_handler(Refusal)
    def refused(request: Request, refusal: Refusal) -> Response:
        visit: Visit | None = getattr(request.state, "visit", None)
        if isinstance(refusal, Missing):
            return _failure(request, 404, str(refusal))
        status = 403 if isinstance(refusal, OldSignIn) else 422
        if visit and request.method == "POST" and visit.here:
            return SamePage(request, visit.here, Refused(str(refusal), request.url.path, visit.form, status))
        return _failure(request, status, str(refusal))

    @app.exception_handler(HTTPException)
    def turned_away(request: Request, error: HTTPException) -> Response:
        stock = error.detail in ("Not Found", "Method Not Allowed") and not _is_api(request)
        return _failure(request, error.status_code, NOT_HERE if stock else error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["loc"][0] == "path":
            return _failure(request, 404, NOT_HERE)
        name = first["loc"][-1]
        if _is_api(request):
            return _failure(request, 422, f"“{name}” is not right: {first['msg']}.")
        return _failure(request, 422, f"That link is not right: its “{name}” makes no sense here.")

    for kind in DATABASE_ERRORS:
        app.add_exception_handler(kind, _no_database)

    @app.exception_handler(Exception)
    def broken(request: Request, _error: Exception) -> Response:
        # The frame needs the database, which may be what failed.
        request.state.visit = None
        message = "The gateway could not finish that. Try again; if it keeps happening, its log says why."
        return _failure(request, 500, message, HEADERS)


def _no_database(request: Request, error: Exception) -> Response:
    if not (cause := outage(error)):
        raise error
    log.error("The admin could not use the database: %s", cause)
    request.state.visit = None
    return _failure(request, 503, NO_DATABASE)


def _form_of(request: Request) -> Form:
    return getattr(request.state, "form", None) or Form()


def _is_api(request: Request) -> bool:
    return request.url.path.startswith("/api/")


def _failure(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if _is_api(request):
        return JSONResponse({"detail": message}, status, headers)
    values = {"heading": TITLES.get(status, "That could not be done"), "message": message}
    visit: Visit | None = getattr(request.state, "visit", None)
    if visit:
        return visit.page("failure.html", status_code=status, **values)
    page = templates.get_template("outside_failure.html").render(
        values,
        game=site_of(request).game,
        form=_form_of(request),
        action=address_of(request),
        signed_out=status == 401,
    )
    return HTMLResponse(page, status, headers)
