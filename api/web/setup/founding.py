"""The one page that comes before there is a game. Only the link's secret opens it, and saving spends it."""

import hmac
import secrets
import threading
from collections.abc import Callable, Mapping

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse

from api.web.app import bare_app
from api.web.forms import Form
from api.web.guards import refuse_other_sites
from api.web.rendering import templates
from api.web.sections import Site
from gateway.errors import Refusal
from gateway.game.cast.members import staff_named
from gateway.game.setup.start import STARTING_POINTS
from gateway.game.work import Game

# Given the name, the rules and the organiser's address, it makes the game and serves it.
Founder = Callable[[str, str, str], Game]


class Founding:
    def __init__(self, found: Founder, *, ask_rules: bool) -> None:
        self._found, self._ask_rules, self._lock = found, ask_rules, threading.Lock()
        self._secret = secrets.token_hex(20)
        self._spent = False
        # Where sign-in links are, so that once it is spent the admin says so and offers another.
        self.path = f"/login/{self._secret}"
        self.app = bare_app()
        self.app.get("/login/{secret}")(self._ask)
        self.app.post("/login/{secret}")(self._answer)
        self.app.api_route("/{anything:path}", methods=["GET", "POST"])(lambda: _page(None, 403))

    def _opens(self, secret: str) -> bool:
        return not self._spent and hmac.compare_digest(secret.encode(errors="replace"), self._secret.encode())

    def _ask(self, secret: str) -> Response:
        return _page({}, ask_rules=self._ask_rules) if self._opens(secret) else _page(None, 403)

    async def _answer(self, request: Request, secret: str) -> Response:
        refuse_other_sites(request)
        if not self._opens(secret):
            return _page(None, 403)
        form = Form(await request.form(max_files=0, max_fields=10))
        return await run_in_threadpool(self._make, request, form)

    def _make(self, request: Request, form: Form) -> Response:
        typed = {name: form.text(name) for name in ("name", "rules", "email")}
        with self._lock:
            if self._spent:
                return _page(None, 403)
            try:
                game = self._found(*typed.values())
            except Refusal as refusal:
                return _page(typed, 422, str(refusal), ask_rules=self._ask_rules)
            self._spent = True
        response = RedirectResponse("/settings/game", 303)
        with game.reading() as work:
            organiser = staff_named(work.cast, None)
        site = Site(game, ())
        site.sign_in(request, response, organiser.person_id)
        site.forget_draft(request, response, form.text("_draft"))
        return response


def _page(
    typed: Mapping[str, str] | None, status: int = 200, refusal: str = "", *, ask_rules: bool = False
) -> Response:
    """Draw the founding form. If `typed` is None, draw the page for a link that opens nothing."""
    values = {"typed": typed, "refusal": refusal, "starting_points": STARTING_POINTS if ask_rules else {}}
    page = templates.get_template("setup/founding.html")
    return HTMLResponse(page.render(values, game={"settings": {"name": "Tempest Gateway"}}), status)
