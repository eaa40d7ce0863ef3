import re
from contextlib import closing

import pytest

from gateway.game.handouts import sending
from tests.browsing import Admin
from tests.story import Story, letter, prose, reply

LACKING = re.compile(r"(?i)\b(?:turns?|orders(?!@)|effort|results?|sheets?|dice|roll\w*|map)\b")


@pytest.fixture
def game(tmp_path):
    with closing(Story(tmp_path, rules="letters")) as story:
        story.do(sending.welcome)
        yield story


def test_letters_are_policed_and_nothing_speaks_of_turns(game):
    welcome = game.last("ada")
    assert "Ben Thorne" in welcome and "Dov" not in welcome
    assert game.do(sending.welcome) == []
    assert not game.inbox("dov", game.write("ada", "dov"))
    game.brief("ada", secret := prose(60))
    game.send(letter("ada", "ben", secret))
    assert [flag.policy for flag in game.flags()] == ["contact", "briefing"]
    assert [word for mail in game.inbox("ada") for word in LACKING.findall(mail.text)] == []
    guide = game.do(game.game.ruleset.guide).text
    assert "## Tap Out" in guide and LACKING.findall(guide) == []


def test_status_lists_new_contacts_and_other_mail_to_the_desk_reaches_control(game):
    welcome = game.last("ada")
    game.introduce("ada", "dov")
    game.send(reply("ada", welcome, "status"))
    assert "Dov Ferré" in game.last("ada")
    game.send(reply("ada", welcome, question := prose(9)))
    assert game.readers(question) == ["control", "north.control"]


def test_the_admin_needs_no_pages_of_the_rulesets_own(game):
    admin = Admin(game.game)
    pages = ("/", "/mail", "/threads", "/seen", "/cast/new", "/handouts", f"/cast/{game.member('ada').id}")
    for path in pages:
        assert LACKING.findall(admin.read(path)) == [], path
    assert admin.get("/turns").status_code == 404
