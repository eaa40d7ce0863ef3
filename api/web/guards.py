"""What protects the admin: who is let in, the limit on every request, and the headers on every answer.

`app.py` puts one of the dependencies here before every route of every section.
"""

import hmac
import mimetypes
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BeforeValidator, Field
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.web.forms import LARGEST_NUMBER, Form
from api.web.sections import REHEARSAL, REHEARSAL_ENDED, Site, site_of
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.cast.members import CONTROLS, GAME_CONTROL, SAFETY_OFFICER
from gateway.store.tables.admin import KeyKind
from gateway.store.tables.cast import Role

MOST_FIELDS = 5000
LARGEST_FIELD = 8 * 2**20
_bearer = HTTPBearer(auto_error=False, description="A token made with `tempest token create NAME`.")
LARGEST_REQUEST = 32 * 2**20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
# For a mail shown in a frame: its own inline styles and pictures, and no script, form or remote file.
MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; sandbox"
# For the page around that frame.
FRAMING_POLICY = f"{HEADERS['Content-Security-Policy']}; frame-src 'self'"

# With nosniff a browser needs the right types, and Windows' registry often calls a script plain text.
for suffix, media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(media_type, suffix)


class SignInNeeded(Exception):
    """The request has no good session."""


class OldSignIn(Refusal):
    """The form's token is not this session's, as when its sender has since signed in again."""


def csrf_token(session_secret: str) -> str:
    return hmac.new(session_secret.encode(errors="replace"), b"csrf", "sha256").hexdigest()


def refuse_other_sites(request: Request) -> None:
    """Browsers say where a form was sent from. Unlike Origin, this needs no Host from a proxy."""
    if request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise HTTPException(403, "That form was sent from another site, so nothing was changed.")


async def signed_in(request: Request) -> Visit:
    site = site_of(request)
    changing = request.method not in ("GET", "HEAD")
    if changing:
        refuse_other_sites(request)
    data = await request.form(max_fields=MOST_FIELDS, max_part_size=LARGEST_FIELD) if changing else None
    # Read first, so that whatever fails next can hand back what was typed.
    form = request.state.form = Form(data)
    secret = site.cookie(request, "session")
    me = await run_in_threadpool(site.holder, KeyKind.SESSION, secret)
    if me is None:
        raise SignInNeeded
    visit = request.state.visit = Visit(request, site, me, csrf_token(secret), form)
    if form.text("_game") not in ("", site.name):
        raise HTTPException(409, f"{_other_game(site, form.text('_game'))} Nothing was done.")
    if changing and not hmac.compare_digest(form.text("_csrf").encode(errors="replace"), visit.csrf.encode()):
        raise OldSignIn("That page was from an earlier sign-in, so nothing is done yet. Check it, and go on.")
    return visit


def _other_game(site: Site, shown: str) -> str:
    if shown.startswith(REHEARSAL):
        return "That rehearsal has ended, and this is a new one." if site.is_rehearsal else REHEARSAL_ENDED
    if site.is_rehearsal:
        return "That page was of the real game, and this is a rehearsal. End it to go back."
    return "That page was of another game."


async def with_token(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visit:
    """Cookies count for nothing here, so the API needs no CSRF token."""
    site = site_of(request)
    me = await run_in_threadpool(site.holder, KeyKind.TOKEN, credentials.credentials) if credentials else None
    if me is None:
        message = "Send a valid token in the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    return Visit(request, site, me)


def needs(
    roles: frozenset[Role], entry: Callable[..., Awaitable[Visit]] = signed_in
) -> Callable[[Visit], Awaitable[Visit]]:
    async def check(visit: Annotated[Visit, Depends(entry)]) -> Visit:
        if not visit.me.holds(roles):
            who = {GAME_CONTROL: "Game Control", SAFETY_OFFICER: "the Safety Officer"}
            raise HTTPException(403, f"This is for {who.get(roles, 'Controls')} only.")
        return visit

    return check


AnyStaff = Annotated[Visit, Depends(signed_in)]
Control = Annotated[Visit, Depends(needs(CONTROLS))]
GameControl = Annotated[Visit, Depends(needs(GAME_CONTROL))]
ApiControl = Annotated[Visit, Depends(needs(CONTROLS, with_token))]

# Numbers in an address, small enough for the database.
Id = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
Before = Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER, description="The `next` of the page before.")]
# From a filter's menu, whose first choice is empty.
Chosen = Annotated[
    Annotated[int, Field(ge=0, le=LARGEST_NUMBER)] | None, BeforeValidator(lambda text: text or None)
]


class Protection:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        caching = "max-age=604800" if scope["path"].startswith("/static/") else "no-store"
        declared = Headers(scope=scope).get("content-length", "")
        promised = int(declared) if declared.isdecimal() else 0
        received = 0

        async def limited() -> Message:
            nonlocal received
            if max(promised, received) > LARGEST_REQUEST:
                raise HTTPException(413, f"That is too large. The limit is {LARGEST_REQUEST >> 20} MB.")
            message = await receive()
            received += len(message.get("body", b""))
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, value)
            await send(message)

        await self.app(scope, limited, protected)
