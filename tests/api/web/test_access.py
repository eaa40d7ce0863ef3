import re

from click.testing import CliRunner

from api.cli.main import tempest
from gateway.store.tables.cast import Character, Standing
from tests.browsing import words
from tests.story import real


def mailed_link(story, browser, handle):
    browser.post("/login", data={"email": real(handle).upper()})
    return re.search(r"/login/\w+", story.last(handle).text)[0]


def test_a_mailed_link_survives_a_scanner_and_works_once(story, admin_as):
    browser, scanner = admin_as(None), admin_as(None)
    browser.get("/threads?q=tide")
    link = mailed_link(story, browser, "north.control")
    assert "Sign in as North Control" in words(scanner.get(link))
    assert scanner.get("/").url.path == "/login"

    assert str(browser.post(link).url).endswith("/threads?q=tide")
    assert scanner.post(link).status_code == 410


def test_links_and_sessions_expire(story, admin_as):
    signed_in, browser = admin_as(), admin_as(None)
    link = mailed_link(story, browser, "control")
    story.wait(minutes=61)
    assert browser.post(link).status_code == 410
    assert signed_in.get("/").url.path == "/"
    story.wait(days=30)
    assert signed_in.get("/").url.path == "/login"


def test_asking_for_a_link_tells_nothing_and_floods_nobody(story, admin_as):
    browser = admin_as(None)
    addresses = [real("ada"), "nobody@else.example", "", *[real("control")] * 5]
    assert len({browser.post("/login", data={"email": email}).text for email in addresses}) == 1
    assert (len(story.inbox("ada")), len(story.inbox("control"))) == (0, 3)


def test_no_page_shows_a_mailed_link(story, admin_as):
    mailed_link(story, admin_as(None), "safety")
    for who in ("control", "safety"):
        assert "link" not in admin_as(who).read("/threads?show=all")
        assert admin_as(who).get("/letters/1/formatted").status_code == 404


def test_someone_who_stops_being_staff_is_shut_out(story, admin_as):
    admin, north = admin_as("north.control"), story.member("north.control")
    token = admin.bearer()
    with story.game.writing() as work:
        work.session.get_one(Character, north.id).standing = Standing.DEPARTED
    assert admin.get("/flags").url.path == "/login"
    assert admin.get("/api/flags", headers=token).status_code == 401


def test_signing_out_ends_one_session_or_all(admin_as):
    laptop, phone, tablet = admin_as(), admin_as(), admin_as()
    kept = dict(laptop.cookies)
    laptop.submit("/logout")
    assert admin_as(None, cookies=kept).get("/").url.path == "/login"
    assert tablet.get("/").url.path == "/"
    phone.submit("/logout", everywhere="yes")
    assert tablet.get("/").url.path == "/login"


def test_behind_an_https_proxy_cookies_are_secure_and_redirects_relative(story, admin_as):
    browser = admin_as(None, headers={"X-Forwarded-Proto": "https"}, follow_redirects=False)
    response = browser.post(mailed_link(story, browser, "control"))
    cookie = response.headers.get_list("set-cookie")[0]
    assert cookie.startswith("__Host-") and "Secure" in cookie and "HttpOnly" in cookie
    assert response.headers["location"] == "/"


def test_forms_from_other_sites_fail_and_redirects_stay_here(story, admin_as):
    admin = admin_as(follow_redirects=False)
    form = {"_csrf": admin.csrf, "time_zone": "UTC"}
    assert admin.post("/me", data=form, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    admin.get("/login?next=//elsewhere.example")
    assert admin.post(mailed_link(story, admin, "control")).headers["location"] == "/"


def test_a_refused_form_comes_back_with_the_reason_and_what_was_typed(admin_as):
    response = admin_as().submit("/me", time_zone="Atlantis", _page="/me")
    assert response.status_code == 422
    assert "“Atlantis” is not a time zone" in words(response) and "My preferences" in words(response)
    assert '"time_zone": ["Atlantis"]' in response.text


def test_the_command_line_prints_links_and_keeps_tokens(story, admin_as):
    def run(*words):
        return CliRunner().invoke(tempest, words, env={"TEMPEST_HOME": str(story.home), **story.environ})

    browser = admin_as(None)
    assert "South Control" in words(
        browser.get(re.search(r"/login/\w+", run("login", "south.control").output)[0])
    )
    assert "not a Control" in str(run("login", "ada").exception)
    assert "not a Control" in str(run("login", "ferryman").exception)

    token = {"Authorization": f"Bearer {run('token', 'create', 'bot').output.strip()}"}
    assert browser.get("/api/cast", headers=token).status_code == 200
    assert run("token", "list").output.startswith("bot\tGame Control")
    run("token", "revoke", "bot")
    assert browser.get("/api/cast", headers=token).status_code == 401
