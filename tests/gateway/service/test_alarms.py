"""Control is mailed when mail stops moving, once, and again when it moves."""

from gateway.game.upkeep.alarms import Alarms
from tests.posting import rcpt
from tests.story import letter


def alarms(post):
    return [mail["Subject"] for mail in post.got("control", "reaches no player")]


def minutes_pass(post, count):
    for _ in range(count):
        post.tick(minutes=1)


def test_a_refused_login_is_mailed_at_once_and_only_once_even_after_a_restart(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    mailbox.login = "NO [AUTHENTICATIONFAILED] Invalid credentials"
    post.tick()
    assert "refused the login" in post.got("control")[0]
    post.alarms = Alarms(post.story.game)
    minutes_pass(post, 3)
    mailbox.login = "OK welcome"
    post.tick(minutes=5)
    post.tick()
    assert alarms(post) == ["The game's mailbox is not being read", "The game's mailbox is being read again"]

    mailbox.login = "NO [AUTHENTICATIONFAILED] Invalid credentials"
    post.tick()
    assert len(alarms(post)) == 2
    minutes_pass(post, 2)
    assert len(alarms(post)) == 3


def test_a_dead_mailbox_is_mailed_soon_but_not_for_time_asleep(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    mailbox.login = "NO [UNAVAILABLE] Down"
    post.tick()
    post.tick(hours=8)
    minutes_pass(post, 2)
    assert alarms(post) == []
    minutes_pass(post, 1)
    assert alarms(post) == ["The game's mailbox is not being read"]


def test_when_sending_has_stopped_the_alarm_is_the_first_thing_to_go(post_with):
    post = post_with()
    post.host.replies["MAIL"] = "530 5.7.0 Authentication required"
    post.story.write("ada", "ben")
    post.tick()
    post.host.replies.clear()
    post.tick(minutes=1)
    assert b"is not going out" in post.host.taken[0][1]
    assert alarms(post) == ["The game's mail is not going out", "The game's mail is going out again"]


def test_an_old_queue_is_mailed_but_private_mail_is_not_spoken_of(post_with):
    post = post_with()
    post.host.replies[rcpt("ben")] = post.host.replies[rcpt("safety")] = "451 4.3.0 Not now"
    post.story.write("ada", "safety")
    minutes_pass(post, 17)
    assert alarms(post) == [] and "Not now" not in post.troubles()["Sending"]
    post.story.write("ada", "ben")
    minutes_pass(post, 16)
    assert alarms(post) == ["The game's mail is not going out"]


def test_mail_that_waits_untried_or_unread_is_trouble(post_with):
    post = post_with()
    post.story.write("ada", "ben")
    post.story.send(letter("ada", "ben", "Never checked."), trusted=False)
    assert post.troubles() == {}
    post.story.wait(minutes=11)
    assert list(post.troubles()) == ["Sending", "Reading"]


def test_private_mail_that_is_put_off_is_reported_once_to_its_own_people(post_with):
    post = post_with()
    post.host.replies[rcpt("safety")] = post.host.replies[rcpt("north.control")] = "451 4.3.0 Not now"
    post.story.write("ada", "safety")
    post.tick()
    post.tick(minutes=10)
    assert not post.got("ada")
    post.tick(minutes=6)
    post.tick(minutes=20)
    assert [mail["Subject"] for mail in post.got("ada")] == ["Mail to Safety Officer is delayed"]

    del post.host.replies[rcpt("safety")]
    post.story.send(letter("ben", "north.control", "Tap out."))
    post.tick()
    post.tick(minutes=16)
    assert len(post.got("safety", "has not reached North Control")) == 1
    assert not post.got("control")


def test_a_sign_in_link_is_not_kept_once_it_has_gone(post_with):
    post = post_with()
    post.story.send(letter("control", "orders", "SIGN IN"))
    post.story.wait(seconds=5)
    post.tick()
    assert post.got("control", "/login/") and not post.story.inbox("control", "/login/")
