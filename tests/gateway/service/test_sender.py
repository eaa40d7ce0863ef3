import threading
from datetime import timedelta

import pytest

from gateway.config.settings import read_settings
from gateway.game import notice_types
from gateway.game.outbox.failures import give_up, send_again
from gateway.game.outbox.notices import send
from gateway.game.outbox.undelivered import unreached
from gateway.service.send_queue import BATCH
from gateway.service.sender import MOST_CONNECTIONS
from gateway.service.workers import ConnectionMonitor
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Progress, Urgency
from tests.peers.authority import Authority
from tests.peers.scripted import HANG_UP, Scripted
from tests.peers.tokens import TokenServer
from tests.posting import rcpt
from tests.served import eventually
from tests.story import letter, prose, real, reply_all

BEN = rcpt("ben")


@pytest.mark.parametrize("offers", [("PIPELINING", "SIZE 999999"), ()])
def test_equal_copies_share_a_transaction_and_letters_a_connection(post_with, offers):
    post = post_with(host=Scripted(offers=offers))
    post.story.write("ada", ["ben", "cleo"])
    post.flush()
    post.story.write("ada", "ben", words=15_000)
    post.story.send(reply_all("cleo", post.story.last("cleo"), "Short, in the same thread."))
    post.story.send(reply_all("ada", post.story.last("ada"), prose(15_000)))
    post.flush()
    assert any({real("ben"), real("cleo")} <= set(recipients) for recipients, _ in post.host.taken)
    assert [mail.raw for mail in post.got("ben")] == [mail.raw for mail in post.story.inbox("ben")]
    assert (post.host.connections, post.progress()) == (1, {Progress.SENT})


def test_a_refused_recipient_is_shown_to_control_and_can_be_tried_again(post_with):
    post = post_with()
    post.host.replies[BEN] = "550 5.2.2 Mailbox over quota"
    post.story.write("ada", ["ben", "cleo"])
    post.flush()
    [failure] = post.story.do(unreached)
    assert (failure.member.handle, failure.error) == ("ben", "550 5.2.2 Mailbox over quota")
    post.host.replies.clear()
    assert post.story.do(send_again, failure.person_id) == {Progress.QUEUED: 1}
    post.flush()
    assert len(post.got("ben")) == len(post.got("cleo")) == 1


def test_a_reply_never_overtakes_the_letter_that_was_put_off(post_with):
    post = post_with()
    post.host.replies[BEN] = "450 4.2.0 Greylisted"
    first = post.story.write("ada", ["ben", "cleo"])
    post.flush()
    assert "Greylisted" in post.words()
    post.host.replies.clear()
    post.story.send(reply_all("cleo", post.got("cleo")[0], "Second.", quote=False))
    other = post.story.write("ada", "ben")
    post.flush()
    post.flush(seconds=5)
    assert all(text in mail for text, mail in zip([other, first, "Second."], post.got("ben"), strict=True))


def test_mail_is_retried_for_five_days(post_with):
    post = post_with()
    post.host.replies[BEN] = "451 4.3.0 Not now"
    post.notice("ben")
    for _ in range(10):
        post.flush(hours=11)
    assert post.progress() == {Progress.QUEUED}
    post.flush(hours=11)
    post.story.do(give_up, post.story.do(unreached)[0].person_id)
    assert post.progress() == {Progress.CANCELLED}


@pytest.mark.parametrize(
    ("at", "reply", "shown"),
    [
        ("MAIL", HANG_UP, "was lost"),
        ("DATA", HANG_UP, "was lost"),
        (".", HANG_UP, "hung up"),
        ("MAIL", "421 4.3.2 Busy", "no mail for now"),
        ("MAIL", "530 5.7.0 Authentication required", "will not send for us"),
        ("RCPT", "554 5.7.1 Relay access denied", "Relay access denied"),
        ("DATA", "451 4.3.0 Later", "Later"),
        ("DATA", "550 5.4.5 Daily user sending limit exceeded", "quota is spent"),
        (".", "550 5.4.5 Daily user sending limit exceeded", "quota is spent"),
        (".", "554 5.2.252 SendAsDenied", "fixed_from"),
    ],
)
def test_a_fault_of_the_smarthost_loses_nothing(post_with, at, reply, shown):
    post = post_with()
    post.host.replies[at] = reply
    post.notice("ben")
    post.flush()
    assert shown in post.words()
    assert (post.progress(), post.host.connections) == ({Progress.QUEUED}, 1)
    post.host.replies.clear()
    post.flush(minutes=5)
    assert len(post.got("ben")) == 1
    assert post.words() == f"Through {post.host.place}."


def test_a_short_quota_is_kept_for_urgent_mail(post_with):
    post = post_with(relay_daily_limit="4")
    for urgency in [Urgency.LETTER] * 5 + [Urgency.SAFETY]:
        post.notice("ben", urgency)
    post.flush()
    assert [mail["Subject"][-1] for mail in post.got("ben")] == list("0222")
    assert "4 of the 4" in post.words()
    post.flush(hours=24, seconds=1)
    assert len(post.got("ben")) == 6


@pytest.mark.parametrize("mechanism", ["PLAIN", "LOGIN"])
def test_a_wrong_password_is_tried_once_and_never_shown(post_with, tmp_path, mechanism, caplog):
    authority, right = Authority(tmp_path), set()
    host = Scripted(
        offers=("STARTTLS", f"AUTH {mechanism}"), tls=authority.server(), accepts=right.__contains__
    )
    post = post_with(
        "smtp+starttls://game@", host, relay_password="sésame", tls_ca_file=str(authority.ca_file)
    )
    post.notice("ben")
    post.flush()
    assert host.logins == ["sésame"]
    assert "refused the login" in post.words()
    assert "sésame" not in post.words() + caplog.text + repr(post.story.game.settings)
    right.add("sésame")
    post.flush(minutes=1)
    assert post.got("ben")


@pytest.mark.parametrize(
    ("offers", "shown"), [(("STARTTLS", "AUTH PLAIN"), "cannot be trusted"), (("AUTH PLAIN",), "no STARTTLS")]
)
def test_no_password_goes_to_a_server_that_is_not_verified(post_with, tmp_path, offers, shown):
    host = Scripted(offers=offers, tls=Authority(tmp_path).server())
    post = post_with("smtp+starttls://game@", host, relay_password="sesame")
    post.notice("ben")
    post.flush()
    assert shown in post.words()
    assert (host.logins, post.progress()) == ([], {Progress.QUEUED})


def test_an_expired_token_is_refreshed_and_a_revoked_sign_in_pauses(post_with):
    with TokenServer() as tokens:
        host = Scripted(offers=("AUTH XOAUTH2",), accepts=lambda token: token == "access-2")
        post = post_with("smtp://game@", host, **tokens.settings)
        post.notice("ben")
        post.flush()
        assert host.logins == ["access-1", "access-2"]
        assert read_settings(post.story.home, {}).oauth_refresh_token.get_secret_value() == "refresh-2"

        host.replies["MAIL"] = HANG_UP
        host.accepts, tokens.refresh_token = lambda _: False, "revoked"
        post.notice("ben")
        post.flush()
    assert "invalid_grant" in post.words()
    assert post.progress() == {Progress.SENT, Progress.QUEUED}


def test_a_receipt_never_overtakes_the_one_that_was_put_off(post_with):
    post = post_with()
    post.story.send(letter("ben", "orders", "HELP"))
    post.host.replies[BEN] = "450 4.2.0 Greylisted"
    post.flush()
    post.host.replies.clear()
    post.story.send(letter("ben", "orders", "STATUS"))
    post.flush()
    assert not post.got("ben")
    post.flush(minutes=1)
    assert [mail.raw for mail in post.got("ben")] == [mail.raw for mail in post.story.inbox("ben")]


def test_a_flood_goes_behind_other_mail_however_urgent_its_kind(post_with):
    post = post_with()
    with post.story.game.writing() as work:
        for _ in range(BATCH + 1):
            send(work, notice_types.OVER_LIMIT, {"subject": "", "limit": ""}, [work.cast.named("ada")])
    post.story.write("cleo", "ben")
    post.flush()
    assert real("ben") in post.host.taken[0][0]
    assert post.progress() == {Progress.SENT}


@pytest.fixture
def hanging(post_with):
    """Its smarthost falls silent on any message with the subject "Slow", until `post.over` is set."""
    post = post_with(stall_seconds=0.1)
    post.over, post.hung = threading.Event(), []

    def hang(raw):
        if b"Subject: Slow" in raw:
            post.hung.append(raw)
            post.over.wait(30)

    post.host.on_message = hang
    yield post
    post.over.set()


def test_a_connection_that_hangs_holds_up_only_what_follows_in_its_thread(hanging):
    post = hanging
    first = post.story.write("ada", ["ben", "cleo"], subject="Slow")
    eventually(lambda: post.flush() or post.hung)
    post.story.send(reply_all("cleo", post.story.last("cleo"), "Second.", quote=False))
    other = post.story.write("ada", "ben", words=15_000)
    eventually(lambda: post.flush() or post.got("ben"))
    post.over.set()
    eventually(lambda: post.flush(seconds=5) or post.progress() == {Progress.SENT})
    assert all(text in mail for text, mail in zip([other, first, "Second."], post.got("ben"), strict=True))


def test_however_many_connections_hang_one_is_kept_for_safety_mail(hanging):
    post = hanging
    for _ in range(MOST_CONNECTIONS + 1):
        post.story.write("ada", "ben", subject="Slow")
    eventually(lambda: post.flush() or len(post.hung) >= MOST_CONNECTIONS - 1)
    worry = post.story.write("cleo", "safety")
    eventually(lambda: post.flush() or post.got("safety", worry))
    assert len(post.hung) == MOST_CONNECTIONS - 1


@pytest.mark.parametrize("at", [BEN, "MAIL"])
@pytest.mark.parametrize("back", [timedelta(minutes=30), timedelta(days=400)])
def test_no_wait_outlasts_a_clock_that_is_put_back(post_with, at, back):
    post = post_with(relay_daily_limit="1" if back.days else "0")
    post.notice("ada")
    post.flush()
    post.story.now += timedelta(days=2)
    heartbeat = ConnectionMonitor(post.story.game, Link.GATEWAY)
    heartbeat.worked()
    post.host.replies[at] = "451 4.3.0 Not now"
    post.notice("ben")
    post.flush()
    post.host.replies.clear()
    post.story.now -= back
    heartbeat.worked()
    post.flush()
    assert post.got("ben")


def test_the_hourly_limit_does_not_outlast_a_clock_that_is_put_back(story_with):
    story = story_with(sender_hourly_limit="1")
    heartbeat = ConnectionMonitor(story.game, Link.GATEWAY)
    heartbeat.worked()
    story.write("ada", "ben")
    waiting = story.write("ada", "ben")
    assert not story.inbox("ben", waiting)
    story.now -= timedelta(days=30)
    heartbeat.worked()
    story.catch_up()
    assert story.inbox("ben", waiting)
