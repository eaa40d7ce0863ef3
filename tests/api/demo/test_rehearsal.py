import hashlib
import sqlite3
from contextlib import closing

import pytest

from api.demo.rehearsal import rehearsed
from api.hosting import Admin as Hosted
from gateway.game.cast import contacts
from gateway.game.setup import start
from gateway.game.timed_jobs import keep_house
from gateway.rulesets.tempest import schedule
from gateway.store.database import DATABASE_FILE
from gateway.store.tables.cast import Meeting
from gateway.store.tempest_turns import latest_turn
from gateway.transport.catcher import Catcher
from tests.browsing import Admin, words
from tests.story import CAST, Story, letter, prose


def dumped(home):
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database:
        return list(database.iterdump())


@pytest.fixture
def smarthost():
    with Catcher() as catcher:
        yield catcher


def test_a_rehearsal_has_the_games_own_words_and_touches_nothing(story_with, smarthost):
    story = story_with(relay_url=smarthost.url, imap_url="imap://game@127.0.0.1:1", deadline="Tuesday 09:30")
    (story.home / "wording/tempest").mkdir(parents=True)
    (story.home / "wording/tempest/welcome.txt").write_text("Subject: Ahoy\n\nAll aboard, {{ you.name }}.")
    start.keep_briefings(story.home, {"Ada Marsh.txt": (secret := prose(20)).encode()})
    story.write("ada", "ben")  # Its copies are still queued for the real smarthost.
    before = len(story.inbox("ada")), sorted(story.home.rglob("*.t*"))

    with rehearsed(story.game) as stage:
        assert stage.game.settings.imap is None
        stage.got("ada", "All aboard, Ada Marsh")
        stage.got("ada", secret)
        stage.got("ben", "09:30")
        stage.write("ada", "ben", "Psst", "Only in play.")
        stage.got("ben", "Only in play.")
        folder = stage.game.home

    assert not folder.exists()
    assert smarthost.caught == []
    assert (len(story.inbox("ada")), sorted(story.home.rglob("*.t*"))) == before
    assert story.do(lambda work: latest_turn(work.session)) is None


def test_private_mail_is_left_out(story):
    story.do(schedule.open_first_turn)
    public = story.write("ada", "ben", subject="Plain sailing")
    complaint = letter("ada", "safety", prose(20), "Complaintword")
    complaint.add_attachment(evidence := prose(3000).encode(), "text", "plain", filename="evidence.txt")
    story.send(complaint)
    story.write("ben", "north.control", subject="OOC Confidenceword")
    story.wait(minutes=1)
    digest = hashlib.sha256(evidence).hexdigest()[:16]
    assert digest in "".join(dumped(story.home))
    assert "Complaintword" in Admin(story.game, "safety").read("/threads")

    with rehearsed(story.game) as stage:
        while keep_house(stage.game):
            pass
        stored = "\n".join(dumped(stage.game.home))
        assert "Plain sailing" in stored
        assert "Complaintword" not in stored
        assert digest not in stored
        assert "Confidenceword" not in stored
        with closing(sqlite3.connect(stage.game.home / DATABASE_FILE)) as copy:
            assert copy.execute("PRAGMA foreign_key_check").fetchall() == []
            assert copy.execute("SELECT count(*) FROM raw_mail").fetchone() == (1,)
        stage.got("ada", "Turn 1")
        stage.never_got("ben", public)


def test_the_admin_leads_into_a_rehearsal_and_out_again(story):
    with closing(Hosted(story.game)) as app:
        me, colleague = Admin(story.game, app=app), Admin(story.game, "north.control", app)
        assert "This is a rehearsal" in words(me.submit("/rehearsal"))
        assert "rehearsal" not in colleague.read("/")
        # Where the browser's Back button leads.
        for path in ("/setup/start", "/settings/mail"):
            assert "End the rehearsal to go back" in me.read(path)
        # A tab that still shows the real game cannot act on the copy unawares.
        assert me.submit("/rehearsal/deadline").status_code == 403

        assert "the turn is closed" in words(
            me.press(me.page("/").xpath("//form[@action='/rehearsal/deadline']")[0])
        )
        release = me.page("/").xpath("//form[@action='/rehearsal/end']")[0]
        assert "Before the game starts" in words(me.press(release))
        assert me.post("/turns", data=dict(release.form_values())).status_code == 409
    assert story.do(lambda work: latest_turn(work.session)) is None


def test_a_rehearsal_that_another_device_ended_never_passes_for_the_real_game(story):
    story.do(schedule.open_first_turn)
    with closing(Hosted(story.game)) as app:
        laptop, phone = Admin(story.game, app=app), Admin(story.game, app=app)
        laptop.submit("/rehearsal")
        [close] = laptop.page("/turns/1").xpath("//form[@action='/turns/1/close']")
        phone.submit("/rehearsal")
        for _ in range(2):
            answer = laptop.press(close)
            assert "The rehearsal has ended. This is the real game." in words(answer)
            assert "Close early" not in words(answer)
        assert "The rehearsal has ended" in laptop.read("/turns/1")
        assert "Close early" in laptop.read("/turns/1")
    assert story.do(lambda work: latest_turn(work.session)).closed_at is None


def test_a_game_without_turns_is_rehearsed_with_no_deadline(tmp_path):
    cast = [(*row[:3], None, {}) for row in CAST if row[0] in ("control", "ada")]
    with closing(Story(tmp_path, rules="pangolune", cast=cast)) as story, rehearsed(story.game) as stage:
        stage.got("ada", "Ada Marsh")
        today = Admin(stage.game, app=stage.app).read("/")
    assert "This is a rehearsal" in today
    assert "deadline" not in today


def test_the_stranger_of_a_rehearsal_is_no_contact(story):
    story.do(contacts.unlock, [(story.member("ada"), story.member("dov"))], Meeting.CONTROL)
    with rehearsed(story.game) as stage:
        assert [hint.to for hint in stage.world.hints if "stranger" in hint.title] == ["eve"]
