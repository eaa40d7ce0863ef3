"""What the demo's hints promise is what happens."""

import random
from contextlib import contextmanager

import pytest

from api.cli.demo import STORIES
from api.demo.mailbox import mailbox_pages
from api.demo.server import WentWrong, read_world, staged
from api.web.app import create_app
from gateway.game.letters.review import set_policy
from policies.policy import Setting
from tests.browsing import Admin, words
from tests.party import LoadedDice

# For each hint in turn: who then gets mail, and what it says.
PROMISED = {
    "tempest": [
        ("tobias", "Forger"),
        ("osric", "isolde@bell.example"),
        ("tobias", "briefing"),
        ("tobias", "Yours is the long one"),
        ("isolde", "pause"),
    ],
    "pangolune": [
        ("barnaby", "It is The goose's move"),
        ("mc", "cannot pass"),
        ("odile", "does not beat 15"),
        ("barnaby", "Only the MC"),
        ("wick", "You are ready to play"),
    ],
}


@contextmanager
def visiting(rules, dice=None):
    with staged(read_world(rules), mailbox_pages) as stage:
        stage.game.dice = dice or random.Random(5)
        list(STORIES[rules](stage))
        yield stage, Admin(stage.game, app=create_app(stage.game, mailbox_pages(lambda: stage)))


def send_draft(admin, path, **changes):
    form = admin.page(path).find(".//main//form")
    return admin.submit(form.action, **dict(form.form_values()) | changes)


@pytest.mark.parametrize("rules", PROMISED)
def test_every_hint_does_what_it_says(rules):
    with visiting(rules) as (stage, admin):
        assert len(stage.world.hints) == len(PROMISED[rules])
        for number, (who, said) in enumerate(PROMISED[rules]):
            before = len(stage.mail.inbox(stage.account(who)))
            assert "Sent." in words(send_draft(admin, f"/mailbox/try/{number}"))
            assert any(mail.says(said) for mail in stage.mail.inbox(stage.account(who))[::-1][before:]), said


def test_a_visitor_sees_the_turn_email_as_a_player_does():
    with visiting("tempest") as (stage, admin):
        number = stage.got("tobias", "Turn 1").number
        (frame,) = admin.page(f"/mailbox/of/tobias/{number}").xpath("//iframe[@sandbox='']/@src")
        mail = admin.get(frame)
        assert 'src="data:image/png;base64,iVBOR' in mail.text and "cid:" not in mail.text
        assert mail.headers["Content-Security-Policy"].endswith("sandbox")


def test_after_a_story_of_bad_luck_a_visitor_forwards_and_mistypes():
    with visiting("pangolune", LoadedDice(1, 1, 1)) as (stage, admin):
        assert stage.got("odile", "drainpipe resigns") and stage.got("odile", "does not budge")
        forward = admin.page("/mailbox/of/odile").xpath("//a[.='Forward']/@href")[0]
        assert "New mail for: Wick" in words(send_draft(admin, forward, to="Wick"))
        assert "Forwarded message" in admin.read("/mailbox/of/wick")
        assert "is not a game address" in words(send_draft(admin, forward, to="wick@elsewhere.example"))
        assert admin.get("/mailbox/of/nobody").status_code == 404
        assert Admin(stage.game).get("/mailbox").status_code == 404


def test_the_story_fails_when_the_gateway_does_not_do_its_job():
    with staged(read_world("tempest"), mailbox_pages) as stage:
        with stage.game.writing() as work:
            set_policy(work, "contact", Setting.OFF)
        with pytest.raises(WentWrong, match="mirembe would not get"):
            list(STORIES["tempest"](stage))
