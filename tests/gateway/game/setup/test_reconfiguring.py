import socket

import pytest

from gateway.config.settings import read_settings
from gateway.errors import Refusal
from gateway.game.handouts import sending
from gateway.game.setup import reconfiguring
from gateway.game.setup.reconfiguring import change_house, change_settings
from gateway.rulesets.tempest import hex_map, schedule
from gateway.service.supervisor import Supervisor
from gateway.transport.catcher import Catcher
from tests.peers import free_port
from tests.served import no_records
from tests.story import real


def settings_text(story):
    return (story.home / "tempest.toml").read_text()


def test_a_house_setting_is_in_effect_at_once_and_the_files_comments_stay(story):
    (story.home / "tempest.toml").write_text(f"# Ask Robin first.\n{settings_text(story)}")
    change_house(story.game, None, {"deadline": "Sunday 18:00", "map_columns": "3, 4, 5, 4, 3, 2"})
    change_settings(story.game, None, {"name": "The Isles"})

    story.do(schedule.open_first_turn)
    assert "Sunday 11 October, 18:00" in story.last("ada")
    assert story.last("ada")["From"].startswith("The Isles")
    assert "# Ask Robin first." in settings_text(story)
    assert "map_columns = [3, 4, 5, 4, 3, 2]" in settings_text(story)
    assert read_settings(story.home, {}).name == "The Isles"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"deadline": "soon"}, "Deadline: write a weekday"),
        ({"map_columns": "2, 4, 5, 4, 3"}, "A3 is the home port of"),
        ({"map_gaps": "E2"}, "E2 has been described"),
        ({"grace_minutes": "5"}, "TEMPEST_GRACE_MINUTES is set"),
    ],
)
def test_a_faulty_change_is_refused_with_its_cause(story_with, values, cause):
    story = story_with(grace_minutes="20")
    story.do(hex_map.save_hex, hex_map.MapRow("E2", "The Reef"))
    before = settings_text(story), story.game.ruleset.house
    with pytest.raises(Refusal, match=cause):
        change_house(story.game, None, values)
    assert (settings_text(story), story.game.ruleset.house) == before


def test_the_games_mailbox_cannot_be_somebodys_own(story):
    name, _, domain = real("ada").partition("@")
    with pytest.raises(Refusal, match="round in circles"):
        change_settings(story.game, None, {"mailbox_name": name, "domain": domain})


@pytest.fixture
def old(story):
    """The smarthost of a running game that is in play."""
    with Catcher() as catcher:
        change_settings(story.game, None, {"relay_url": catcher.url, "smtp_listen": "127.0.0.1:0"})
        story.do(sending.welcome, [story.member("ada")])
        with Supervisor(story.game, no_records):
            catcher.wait_for(lambda mail: real("ada") in mail.recipients)
            yield catcher


def test_the_officer_hears_of_a_new_route_by_the_old_one(story, old):
    heard = len(old.mail_for(real("safety")))
    with Catcher() as new:
        change_settings(story.game, story.member("control").person_id, {"relay_url": new.url})
        (notice,) = old.mail_for(real("safety"))[heard:]
        assert f"127.0.0.1:{new.port}".encode() in notice.raw
        story.brief("ben", "By the new road.")
        new.wait_for(lambda mail: b"By the new road." in mail.raw)


@pytest.mark.parametrize(
    "values", [{"relay_url": "smtp://127.0.0.1:1"}, {"admin_url": "https://admin.game.example"}]
)
def test_no_route_changes_unless_the_officer_has_heard(story_with, monkeypatch, values):
    monkeypatch.setattr(reconfiguring, "NOTICE_SECONDS", 0.1)
    story = story_with()
    change_settings(story.game, None, {"relay_url": f"smtp://127.0.0.1:{free_port()}"})
    story.write("ada", "safety")
    before, control = story.game.settings, story.member("control").person_id
    with pytest.raises(Refusal, match="Safety Officer must first be told"):
        change_settings(story.game, control, values)
    assert read_settings(story.home, story.environ) == story.game.settings == before

    change_settings(story.game, control, {"relay_password": "mended"})
    assert "mended" in (story.home / "secrets.toml").read_text()
    assert "mended" not in settings_text(story)


def test_settings_that_cannot_start_are_put_back_and_mail_goes_on(story, old):
    before = settings_text(story)
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(Refusal, match="port is in use"):
        change_settings(story.game, None, {"smtp_listen": f"127.0.0.1:{busy.getsockname()[1]}"})
    assert settings_text(story) == before
    story.brief("ben", "Still afloat.")
    old.wait_for(lambda mail: b"Still afloat." in mail.raw)
