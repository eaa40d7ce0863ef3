"""Every route of both rulesets, found from the app itself, so that a new one cannot be forgotten."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from api.web.app import create_app
from api.web.rendering import STATIC, TEMPLATES
from gateway.store.tables.cast import Role
from tests.browsing import Admin
from tests.story import CAST, Story

PUBLIC = {"/healthz", "/readyz", "/login", "/login/{secret}"}
# Each of these shows the Safety Officer only what is theirs.
FOR_ALL_STAFF = re.compile(r"/(|me|mail.*|logout|audit|threads.*|letters.*|inbox.*|safety.*|writing.*)")
FOR_GAME_CONTROL = {
    ("GET", "/cast/import"),
    ("POST", "/cast/import"),
    ("POST", "/cast/import/preview"),
    ("GET", "/people/erasing"),
    ("GET", "/people/1/erase"),
    ("POST", "/people/1/erase"),
    ("POST", "/policies"),
    ("GET", "/debrief"),
    ("POST", "/debrief"),
    ("GET", "/debrief/progress"),
}


@pytest.fixture(scope="module", params=["tempest", "pangolune"])
def app(request, tmp_path_factory):
    staff = [row for row in CAST if row[2] not in (Role.PLAYER, Role.NPC)]
    story = Story(tmp_path_factory.mktemp("routes"), rules=request.param, cast=staff)
    yield create_app(story.game)
    story.close()


def visitor(app, who):
    return Admin(app.state.site.game, who, app, follow_redirects=False)


def guarded(app):
    found = [
        (method, re.sub(r"\{[^}]*\}", "1", route.path))
        for route in iter_route_contexts(app.routes)
        for method in getattr(route, "methods", None) or ()
        if route.path not in PUBLIC
    ]
    assert {("POST", "/flags"), ("GET", "/api/threads/1")} <= set(found)
    return found


def test_a_stranger_gets_nothing(app):
    stranger = visitor(app, None)
    for method, path in guarded(app):
        response = stranger.request(method, path)
        if path.startswith("/api/"):
            assert response.status_code == 401, path
        else:
            assert (response.status_code, response.headers["location"][:6]) == (303, "/login"), path


def test_the_safety_officer_is_no_control(app):
    officer = visitor(app, "safety")
    token = officer.bearer()
    for method, path in guarded(app):
        if not FOR_ALL_STAFF.fullmatch(path):
            form = None if path.startswith("/api/") else {"_csrf": officer.csrf}
            assert officer.request(method, path, data=form, headers=token).status_code == 403, path


def test_a_regional_control_is_shut_out_of_game_controls_routes_and_no_others(app):
    regional = visitor(app, "north.control")
    token, shut = regional.bearer(), set()
    for method, path in guarded(app):
        form = None if path.startswith("/api/") or method == "GET" else {"_csrf": regional.csrf}
        if path != "/logout" and regional.request(method, path, data=form, headers=token).status_code == 403:
            shut.add((method, path))
    assert shut == FOR_GAME_CONTROL


def test_a_number_that_names_nothing_is_answered_in_words(app):
    control = visitor(app, "control")
    token = control.bearer()
    for method, path in guarded(app):
        for number in ("/987", "/" + "9" * 30) if "/1" in path else ():
            form = None if path.startswith("/api/") or method == "GET" else {"_csrf": control.csrf}
            response = control.request(method, path.replace("/1", number), data=form, headers=token)
            assert response.status_code in (303, 404, 422), (path, number)


def test_no_form_works_without_its_own_csrf_token(app):
    control, other = visitor(app, "control"), visitor(app, "north.control")
    for method, path in guarded(app):
        if method != "GET" and not path.startswith("/api/"):
            assert control.request(method, path, data={"_csrf": other.csrf}).status_code == 403, path


def test_a_session_opens_no_api_route_and_a_token_no_page(app):
    control, script = visitor(app, "control"), visitor(app, None)
    token = control.bearer()
    assert control.get("/api/cast").status_code == 401
    assert script.get("/flags", headers=token).status_code == 303
    assert script.get("/api/cast", headers=token).status_code == 200


def test_empty_requests_are_answered_in_words_under_a_strict_policy(app):
    control = visitor(app, "control")
    token = control.bearer()
    for method, path in guarded(app):
        if path != "/logout":
            form = None if path.startswith("/api/") or method == "GET" else {"_csrf": control.csrf}
            response = control.request(method, path, data=form, headers=token)
            assert response.status_code in (200, 303, 400, 403, 404, 422), path
            assert response.headers["content-security-policy"].startswith("default-src 'none'"), path


def test_no_template_has_inline_code_or_outside_assets():
    forbidden = re.compile(
        r"<style|\sstyle=|<script(?![^>]*src=)|\son[a-z]+=\"|src=\"http|url\(.?http|@import"
    )
    for path in [*TEMPLATES.rglob("*.html"), *STATIC.glob("*.css")]:
        assert not forbidden.search(path.read_text()), path.name
