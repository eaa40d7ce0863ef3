"""Set-up and the settings, from the founding page on."""

import re
import socket
from contextlib import ExitStack

import lxml.html
import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from api.cli.serve import Host, listen_for_admin
from api.hosting import Admin as Hosted
from api.web import setup
from api.web.forms import Form
from api.web.setup import mail
from gateway.config.settings import NO_DOMAIN_YET, Settings, read_settings
from gateway.errors import Refusal
from gateway.game.admin.access import mail_sign_in_link
from gateway.game.setup.reconfiguring import change_settings, proposed
from gateway.service import mail_trial
from gateway.service.server import AdminServer
from tests.browsing import Admin, words
from tests.peers import free_port
from tests.peers.scripted import Scripted
from tests.story import real

CAST = "name,role,email\nSafety Officer,safety,{officer}\nIone Marsh,player,ione@home.example\n"


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("TEMPEST_HOME", str(tmp_path))
    with ExitStack() as parts:
        yield Host(tmp_path, parts, None, Settings(domain=NO_DOMAIN_YET))


def found(host, **answers):
    answers = {"name": "The Isles", "rules": "pangolune", "email": "robin@home.example"} | answers
    return TestClient(host).post(host.founding.path, data=answers)


def test_only_the_link_founds_a_game_and_only_once(host, tmp_path):
    stranger, link = TestClient(host), host.founding.path
    answers = {"name": "Mine", "rules": "tempest", "email": "thief@home.example"}
    for path in ("/", "/settings/mail", "/login/" + "0" * 40):
        assert (stranger.get(path).status_code, stranger.post(path, data=answers).status_code) == (403, 403)
    refused = found(host, email="robin at home")
    assert "not an email address" in words(refused)
    assert 'value="The Isles"' in refused.text
    assert not list(tmp_path.iterdir())

    assert "step 1 of 5" in words(found(host))
    assert stranger.post(link, data=answers).status_code == 410
    assert read_settings(tmp_path, {}).name == "The Isles"


def test_a_starting_point_shows_its_turn_email_and_can_be_changed(host, tmp_path):
    assert "MINOR 3:" in words(page := found(host, rules="majors"))
    assert "/settings/map" not in page.text
    admin = Admin(host.game, "control", app=host)
    form = admin.form("/settings/game", "kinds")
    assert "but not both" in words(admin.press(form, effort="4"))
    saved = words(admin.press(form, kinds="war = 1, peace = 2", map_columns="3, 4", stay="yes"))
    assert "PEACE 2:" in saved and "name one hex" in saved
    admin.press(admin.form("/settings/deadline", "deadline"), deadline="by hand", curfew_hours="6")
    assert "The deadline of turn 1" in admin.read("/setup/start")
    assert "curfew_hours = 6" in (tmp_path / "tempest.toml").read_text()


def test_a_containers_variables_stand_in_nobodys_way(host, monkeypatch):
    place, address = f"127.0.0.1:{free_port()}", "https://admin.game.example"
    for name, value in {"SMTP_LISTEN": place, "HTTP_LISTEN": "127.0.0.1:1", "ADMIN_URL": address}.items():
        monkeypatch.setenv(f"TEMPEST_{name}", value)
    answers = {"name": "The Isles", "rules": "tempest", "email": "robin@home.example"}
    assert "step 1 of 7" in words(TestClient(host, address).post(host.founding.path, data=answers))
    typed = Form.of({"provider": "gmail", "address": "isles@gmail.com", "password": "sesame"}.items())
    settings = proposed(host.game, mail.route_from(typed, host.game.settings))
    assert (settings.mailbox_name, str(settings.relay)) == ("isles", "smtp.gmail.com:587")
    assert mail.shown_at_first(settings)["provider"] == "gmail"


def test_the_officers_address_can_be_mended_only_until_play_begins(host):
    found(host)
    me = Admin(host.game, app=host)

    def import_with(officer):
        files = {"file": ("cast.csv", CAST.format(officer=officer))}
        preview = me.submit("/cast/import/preview", files)
        return me.press(preview_form(preview)) if preview.status_code == 200 else preview

    assert "is imported" in words(import_with("typo@home.example"))
    assert "is imported" in words(import_with("sam@home.example"))
    assert "no way to send mail" in words(me.submit("/setup/start"))
    assert "no address to write from" in words(me.submit("/handouts/welcome"))
    change_settings(host.game, None, {"domain": "isles.example"})
    me.submit("/handouts/welcome")
    assert "closed to other Controls" in words(import_with("robins.other@home.example"))


def preview_form(response):
    return lxml.html.fromstring(response.text).xpath("//form[@action='/cast/import']")[0]


def test_a_busy_port_gives_way_unless_a_proxy_counts_on_it():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        usual = Settings(domain="game.example", http_listen=f"127.0.0.1:{busy.getsockname()[1]}")
        port, moved = listen_for_admin(usual)
        with port:
            assert moved.admin_base == f"http://127.0.0.1:{port.getsockname()[1]}" != usual.admin_base
        with pytest.raises(Refusal, match="port is in use"):
            listen_for_admin(usual.model_copy(update={"admin_url": "https://admin.game.example"}))


@pytest.fixture
def me(story):
    return Admin(story.game, app=Hosted(story.game))


def test_the_settings_are_game_controls_alone(story, me):
    stranger = Admin(story.game, None, me.app, follow_redirects=False)
    regional = Admin(story.game, "north.control", me.app)
    routes = [(way, each.path) for each in iter_route_contexts(setup.router.routes) for way in each.methods]
    assert ("POST", "/settings/mail") in routes
    for method, route in [*routes, ("POST", "/rehearsal")]:
        path = re.sub(r"\{\w+\}", "game", route)
        assert stranger.request(method, path).headers["location"].startswith("/login"), path
        assert regional.request(method, path, data={"_csrf": regional.csrf}).status_code == 403, path


def test_every_house_setting_is_on_a_page_and_a_stale_page_undoes_nothing(story, me):
    pages = [me.page(f"/settings/{page}") for page in ("game", "deadline", "map")]
    asked = {name for page in pages for name in page.xpath("//*[@name]/@name")}
    assert asked >= set(type(story.game.ruleset.house).model_fields)

    stale = me.form("/settings/deadline", "deadline")
    me.press(stale, grace_minutes="30")
    refused = me.press(stale, deadline="whenever")
    assert "write a weekday" in words(refused)
    assert "whenever" in refused.text
    me.press(stale, deadline="Sunday 18:00")
    house = story.game.ruleset.house
    assert (house.deadline, house.grace_minutes) == ("Sunday 18:00", 30)


def test_a_setting_keeps_the_value_that_it_replaces(me):
    for deadline in ("Sunday 18:00", "whenever", "Monday 09:00"):
        me.press(me.form("/settings/deadline", "deadline"), deadline=deadline)
    [earlier] = me.page("/settings/deadline").find_class("earlier")
    assert earlier.text_content().count("Sunday 18:00") == 1


def test_today_is_the_checklist_until_the_first_turn(me):
    assert "1 of 7 done" in me.read("/")
    me.press(me.form("/settings/deadline", "deadline"))
    assert "2 of 7 done" in me.read("/")
    me.submit("/turns")
    assert "Before the game starts" not in me.read("/")


def test_a_briefing_that_is_nobodys_stops_the_start(story_with):
    story = story_with(relay_url="smtp://127.0.0.1:1")
    me = Admin(story.game, app=Hosted(story.game))
    me.submit("/setup/briefings", [("files", ("Ada.txt", "For Ada.")), ("files", ("Adda.txt", "Whose?"))])
    assert "Rename it" in words(me.submit("/setup/briefings", {"files": ("../tempest.toml", "x")}))
    assert "Adda.txt cannot be sent" in words(me.submit("/setup/start"))
    assert story.inbox("ada") == []

    me.submit("/setup/briefings/remove", name="Adda.txt")
    assert "has started" in words(me.submit("/setup/start"))
    assert "already started" in words(me.submit("/setup/start"))
    assert story.readers("For Ada.") == ["ada"]
    assert len(story.inbox("ada")) == 3


def test_briefings_are_not_forgotten_when_the_turn_is_opened_another_way(story, me):
    me.submit("/setup/briefings", {"files": ("Ada.txt", "For Ada.")})
    me.submit("/turns")
    assert "Briefings that have not been sent" in me.read("/")
    me.press(me.page("/setup/briefings").xpath("//form[@action='/setup/briefings/send']")[0])
    assert story.readers("For Ada.") == ["ada"]
    assert "Briefings that have not been sent" not in me.read("/")


def test_the_admins_address_must_lead_to_it(story, me):
    nowhere = me.submit("/settings/mail/reach", admin_url=f"http://127.0.0.1:{free_port()}")
    assert "does not lead to the gateway" in words(nowhere)
    with socket.create_server(("127.0.0.1", 0)) as port, AdminServer(port, me.app):
        address = f"http://127.0.0.1:{port.getsockname()[1]}"
        me.submit("/settings/mail/reach", admin_url=address)
    assert story.game.settings.admin_url == address


def test_mail_settings_are_tried_first_and_no_password_comes_back(story, me, monkeypatch):
    # The doctor's later checks ask the DNS, which is not the subject here.
    monkeypatch.setattr(mail_trial, "system_resolver", lambda _: lambda name, kind: [])
    monkeypatch.setattr(mail_trial, "ROUND_TRIP_SECONDS", 0.01)

    def try_with(server, **typed):
        route = {"provider": "domain", "domain": "isles.example", "listen": "127.0.0.1:0"}
        route |= {"smtp_server": server.place, "smtp_security": "NONE", "smtp_user": "game"}
        me.submit("/settings/mail", **route | typed)
        me.app.real.state.mail_attempt.trial.wait(30)
        page = me.get("/settings/mail")
        assert "sesame" not in page.text
        return words(page)

    login = {"offers": ["AUTH PLAIN"], "accepts": lambda secret: secret == "open sesame"}
    with Scripted(**login) as ours, Scripted(**login) as theirs:
        assert "refused the login" in try_with(ours, password="shut sesame")
        assert "Give the game’s domain" in try_with(ours, password="open sesame", domain="")
        assert story.game.settings.relay is None
        assert "Saved." in try_with(ours)
        assert story.game.settings.relay_password.get_secret_value() == "open sesame"

        assert "Give the password" in try_with(theirs)
        assert theirs.connections == 0
    assert "sesame" not in me.get("/audit").text + (story.home / "tempest.toml").read_text()


@pytest.mark.parametrize(("address", "explained"), [("", True), ("https://admin.game.example", False)])
def test_a_link_that_opens_on_one_computer_says_so(story_with, address, explained):
    story = story_with(admin_url=address)
    mail_sign_in_link(story.game, real("north.control"))
    assert ("only on the computer that runs the game" in story.last("north.control", "/login/")) == explained


def test_a_password_is_not_offered_to_another_provider(story):
    def route(provider, address):
        typed = Form.of({"provider": provider, "address": address, "password": "sesame"}.items())
        return mail.route_from(typed, story.game.settings)

    with pytest.raises(Refusal, match="belongs to iCloud"):
        route("gmail", "isles@icloud.com")
    assert route("workspace", "isles@gmail.com")["relay_daily_limit"] == 500
    assert route("fastmail", "post@isles.example")["mailbox_name"] == "post"


def test_a_test_message_goes_to_the_organiser_and_a_failed_check_is_shown_at_the_start(
    story_with, monkeypatch
):
    monkeypatch.setattr(mail_trial, "system_resolver", lambda _: lambda name, kind: [])
    monkeypatch.setattr(mail_trial, "ROUND_TRIP_SECONDS", 0.01)
    with Scripted() as server:
        story = story_with(relay_url=f"smtp://{server.place}", smtp_listen="", http_listen="127.0.0.1:0")
        me = Admin(story.game, app=Hosted(story.game))
        me.submit("/settings/mail/check", outside="yes")
        me.app.real.state.mail_attempt.trial.wait(30)
        assert len(server.texts_for(real("control"))) == 1
    restarted = Admin(story.game, app=Hosted(story.game))
    assert "MX record: isles.example has none" in restarted.read("/setup/start")
    assert "1 of 7 done" in restarted.read("/")


def test_set_up_does_not_invite_welcomes_before_the_start(host):
    found(host)
    me = Admin(host.game, app=host)
    files = {"file": ("cast.csv", CAST.format(officer="sam@home.example"))}
    roster = words(me.press(preview_form(me.submit("/cast/import/preview", files))))
    assert "Ione Marsh" in roster and "Welcome them" not in roster


@pytest.mark.parametrize(
    ("page", "name", "typed", "cause"),
    [("map", "map_columns", "3, x", "“x” is not a whole number"), ("game", "die_sides", "1", "at least 2")],
)
def test_a_faulty_number_gets_a_plain_cause(me, page, name, typed, cause):
    assert cause in words(me.press(me.form(f"/settings/{page}", name), **{name: typed}))


def test_a_party_that_all_reads_every_letter_is_promised_fewer_players(host):
    found(host, rules="pangolune")
    assert "500 copies a day: a game of up to 9 players" in Admin(host.game, app=host).read("/settings/mail")


def test_a_refusal_calls_settings_by_their_labels_and_no_dice_need_no_reset(story, me):
    refused = words(me.press(me.form("/settings/game", "dice"), success_face="9"))
    assert "“Lowest face that succeeds” is 9, but “Sides of a die” is only 6" in refused
    me.press(me.form("/settings/game", "dice"), die_sides="10")
    me.press(me.form("/settings/game", "dice"), dice="none")
    assert story.game.ruleset.house.rules.dice is None


def test_a_game_without_turns_is_promised_no_turn_email_or_deadline(host):
    assert "turn email" not in words(TestClient(host).get(host.founding.path))
    found(host, rules="letters")
    assert "deadline" not in Admin(host.game, app=host).read("/setup/start")


def test_backups_and_the_monitor_are_in_the_settings(story, me, tmp_path):
    def save(**typed):
        return words(me.press(me.form("/settings/game", "backup_folder"), **typed))

    assert "There is no folder" in save(backup_folder=str(tmp_path / "unplugged"))
    assert "Address of a monitor: paste" in save(ping_url="my monitor")
    save(backup_folder=str(tmp_path), ping_url="http://127.0.0.1:1/ping")
    settings = story.game.settings
    assert (settings.backup_folder, settings.ping_url) == (tmp_path, "http://127.0.0.1:1/ping")
    assert f"Backups go to: {tmp_path}" in story.last("safety")
    save(backup_folder="")
    assert story.game.settings.backup_folder is None


def test_a_mail_form_that_failed_outlasts_a_restart_but_its_password_does_not(story, me):
    me.submit("/settings/mail", provider="other", address="isles@post.example", password="sesame")
    restarted = Admin(story.game, app=Hosted(story.game))
    assert restarted.page("/settings/mail").xpath("//input[@name='address']/@value") == ["isles@post.example"]
    assert "sesame" not in (story.home / "setup.toml").read_text()


def test_a_step_with_a_fault_is_not_ticked(me):
    me.submit("/setup/briefings/done")
    assert "2 of 7 done" in me.read("/")
    me.submit("/setup/briefings", {"files": ("Adda.txt", "Whose?")})
    assert "1 of 7 done" in me.read("/")


def test_the_start_sends_only_the_briefings_that_its_page_showed(story_with):
    story = story_with(relay_url="smtp://127.0.0.1:1")
    me = Admin(story.game, app=Hosted(story.game))
    [stale] = me.page("/setup/start").xpath("//form[@action='/setup/start']")
    me.submit("/setup/briefings", {"files": ("Ada.txt", "Half written.")})
    assert "Ada.txt is new or changed" in words(me.press(stale))
    assert story.inbox("ada") == []
