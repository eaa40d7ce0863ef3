"""The admin as a signed-in member of staff sees it, without a socket."""

from dataclasses import replace
from urllib.parse import urlsplit

import lxml.html
from fastapi.testclient import TestClient

from api.web.app import create_app
from gateway.game.admin import access
from gateway.game.cast.members import staff_named

_apps = {}


def _app_for(game):
    """Building the routes takes longer than most tests, so each ruleset's are built once."""
    if game.settings.rules not in _apps:
        _apps[game.settings.rules] = create_app(game)
    app = _apps[game.settings.rules]

    async def with_this_game(scope, receive, send):
        app.state.site = replace(app.state.site, game=game)
        await app(scope, receive, send)

    return with_this_game


class Admin(TestClient):
    """`Admin(game, "aster.control")` is signed in by a real link; `Admin(game, None)` is a stranger."""

    def __init__(self, game, who="", app=None, **options):
        super().__init__(app or _app_for(game), **options)
        self.game = game
        self.who = who
        if who is not None:
            self.csrf = self.sign_in().xpath("//input[@name='_csrf']/@value")[0]

    def sign_in(self):
        with self.game.writing() as work:
            link = access.sign_in_link(work, staff_named(work.cast, self.who).person_id)
        self.post(urlsplit(link).path, follow_redirects=False)
        return self.page("/me")

    def submit(self, path, files=None, **fields):
        """Post a form with its CSRF token, and follow the redirect. A Refusal has status 422."""
        return self.post(path, data={"_csrf": self.csrf, **fields}, files=files)

    def press(self, form, **typed):
        """Send a form of a page as a browser would, with these fields changed. `[]` unticks."""
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return self.post(form.get("action") or fields["_page"][0], data=fields | typed)

    def form(self, path, field):
        """The first form of a page that has this field."""
        return self.page(path).xpath(f"//form[.//*[@name='{field}']]")[0]

    def page(self, path):
        response = self.get(path)
        assert response.status_code == 200, words(response)
        return lxml.html.fromstring(response.text)

    def read(self, path):
        """The words of a page."""
        return " ".join(self.page(path).find(".//main").text_content().split())

    def bearer(self):
        """Headers for the JSON API."""
        with self.game.writing() as work:
            label = f"token {len(access.live_keys(work, access.KeyKind.TOKEN))}"
            token = access.make_token(work, staff_named(work.cast, self.who), label)
        return {"Authorization": f"Bearer {token}"}


def words(response):
    return " ".join(lxml.html.fromstring(response.text).find(".//main").text_content().split())
