"""When the daily limit is short, Controls' copies come whole in digests, and the players' go first."""

from email import policy

import pytest

from gateway.game.outbox import digests as folding
from gateway.game.outbox import quota
from gateway.game.outbox.quota import Forecast
from gateway.service.doctor.checks import check_folder
from gateway.service.doctor.report import Health
from gateway.store.tables.cast import Character, Standing
from gateway.store.tables.outbox import Progress
from tests.posting import post_with
from tests.story import Received, address, letter, reply

__all__ = ["post_with"]


@pytest.fixture
def post(post_with):
    """One letter has gone to everybody singly, and no more will."""
    post = post_with(relay_daily_limit="30")
    first = post.story.write("ada", "ben")
    post.tick()
    assert len(post.got("control", first)) == 1
    return post


def digests(post, handle="control"):
    return [mail for mail in post.got(handle) if "copied to you" in mail["Subject"]]


def attached(digest):
    parts = digest.message.iter_attachments()
    return [Received(part.get_content().as_bytes(policy=policy.SMTP)) for part in parts]


def test_a_digest_holds_whole_letters_with_their_files_and_comes_once(post):
    message = letter("ben", "cleo", "The chart is enclosed, chère amie.", "Charts")
    message.add_attachment(b"\x00\x01reef", "application", "octet-stream", filename="chart.bin")
    post.story.send(message)
    long = post.story.write("cleo", "ada", words=600)
    post.tick()
    assert address("control") in post.got("ada", long)[0].addresses("Cc")
    post.tick(hours=2)
    assert not post.got("control", long) and not post.troubles()
    assert "in digests" in post.words()

    post.tick(hours=1)
    post.tick(hours=3)
    for control in ("control", "north.control"):
        [digest] = digests(post, control)
        assert long in digest.text and "chère amie" in digest.text and "chart.bin" in digest.text
        charts, second = attached(digest)
        assert next(charts.message.iter_attachments()).get_content() == b"\x00\x01reef"
        assert long in second
    assert not post.got("south.control")


def test_an_attached_letter_can_be_answered_in_its_thread(post):
    text = post.story.write("ben", "cleo")
    post.tick()
    post.tick(hours=3)
    [inner] = attached(digests(post)[0])
    post.story.send(reply("control", inner, "The tide is against you."))
    post.tick()
    [answer] = post.got("ben", "The tide is against you.")
    assert text in answer and answer["In-Reply-To"]
    assert inner["Message-ID"] == post.got("cleo", text)[0]["Message-ID"]


@pytest.mark.parametrize("to", ["ferryman", "north.control"])
def test_what_a_control_must_answer_comes_at_once(post, to):
    post.story.introduce("ada", "ferryman")
    text = post.story.write("ada", to)
    post.tick()
    assert len(post.got("north.control", text)) == 1
    post.tick(hours=3)
    assert len(post.got("north.control", text)) == 1


def test_what_one_digest_cannot_hold_goes_in_the_next_or_by_itself(post, monkeypatch):
    monkeypatch.setattr(folding, "MOST_BYTES", 100)
    monkeypatch.setattr(folding, "LARGEST_LETTER", 2000)
    texts = [post.story.write("ada", "ben", words) for words in (400, 30, 30)]
    post.tick()
    post.tick(hours=3)
    post.tick()
    assert [len(post.got("control", text)) for text in texts] == [1, 1, 1]
    assert [len(attached(digest)) for digest in digests(post)] == [1, 1]


def test_a_control_who_has_left_gets_no_digest(post):
    post.story.write("ada", "ben")
    post.tick()
    with post.story.game.writing() as work:
        work.session.get_one(Character, work.cast.named("north.control").id).standing = Standing.DEPARTED
    post.tick(hours=3)
    assert digests(post) and not digests(post, "north.control")
    assert Progress.FOR_DIGEST not in post.progress()


def test_control_is_mailed_as_soon_as_letters_wait_and_no_letter_is_lost(post_with):
    post = post_with(relay_daily_limit="10")
    texts = [post.story.write("ada", ["ben", "cleo"]) for _ in range(5)]
    post.tick()
    post.tick(hours=3)
    assert len(post.got("control", "so letters wait")) == 1
    post.tick(hours=22)
    post.tick(hours=3)
    for reader in ("ben", "cleo", "control"):
        assert [len(post.got(reader, text)) for text in texts] == [1] * 5


def test_the_forecast_counts_the_share_that_letters_may_use():
    full = Forecast(500, players=36)
    assert full.fits and not full.fits_singly
    # These copies are fewer than 500, but more than letters may spend.
    crowd = Forecast(500, players=46)
    assert 500 * quota.SHARES[quota.Urgency.LETTER] < crowd.players_copies < 500 and not crowd.fits
    assert Forecast(2000, players=36).fits_singly


@pytest.mark.parametrize(
    ("limit", "health", "words"),
    [
        ("500", Health.OK, "them all"),
        ("110", Health.OK, "digest"),
        ("60", Health.WARNING, "may wait"),
    ],
)
def test_the_doctor_forecasts_this_cast(story_with, limit, health, words):
    checks = check_folder(story_with(relay_daily_limit=limit).game)
    [check] = [check for check in checks if check.name == "Daily limit"]
    assert check.health is health and words in str(check)


def test_a_slow_day_is_folded_later_than_a_busy_one(post_with):
    """This cast could spend all of this limit, so its Controls get digests early if letters come fast."""
    post = post_with(relay_daily_limit="80")

    def sent_singly(**gap):
        before = len(post.got("control")) - len(digests(post))
        for _ in range(8):
            post.story.write("ada", "ben")
            post.tick()
            post.tick(**gap)
        return len(post.got("control")) - len(digests(post)) - before

    assert post.story.do(quota.forecast).folds_at < 15
    assert sent_singly(hours=3) == 8
    post.tick(hours=24)
    assert sent_singly(minutes=1) <= 5


def test_long_letters_are_cut_in_a_digests_text_and_attached_whole(post, monkeypatch):
    monkeypatch.setattr(folding, "TEXT_BYTES", 2000)
    short, long = (post.story.write("ada", "ben", words) for words in (30, 600))
    post.tick()
    post.tick(hours=3)
    [digest] = digests(post)
    assert short in digest.text and long[:1000] in digest.text and len(digest.text) < 2600
    assert long in attached(digest)[1]


def test_rulings_leave_the_last_of_the_limit_for_safety_mail(post_with):
    post = post_with(relay_daily_limit="50")
    for _ in range(50):
        post.notice("ada", quota.Urgency.RULING)
    post.flush()
    complaint = post.story.write("ben", "safety")
    post.flush()
    assert post.got("safety", complaint)
