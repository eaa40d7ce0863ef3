from contextlib import closing
from datetime import timedelta

import pytest

from gateway.game.upkeep.status import unread_warnings
from gateway.service.sender_checks import SenderChecker
from gateway.store.outbox import unread
from tests.peers.scripted_mailbox import GIVE_NOTHING, HANG_UP, REFUSE, REFUSE_TO_DESCRIBE
from tests.served import eventually, no_records
from tests.story import START, letter


def taken(post):
    return post.story.do(lambda work: unread(work.session)[0])


@pytest.mark.parametrize("fault", [REFUSE, HANG_UP, GIVE_NOTHING, REFUSE_TO_DESCRIBE])
def test_a_message_that_cannot_be_had_is_set_aside_and_asked_for_again(post_with, mailbox, fault):
    post = post_with(imap_url=mailbox.url)
    uids = [mailbox.put(letter("ada", "ben", "Hello.").as_bytes()) for _ in range(3)]
    mailbox.faults[uids[1]] = fault
    post.read()
    post.read(minutes=1)
    assert (taken(post), list(post.troubles())) == (2, ["Fetching"])
    mailbox.faults.clear()
    post.read(minutes=1)
    post.read(minutes=1)
    assert (taken(post), post.troubles(), post.story.inbound(3).received_at) == (3, {}, START)


def hello():
    return letter("ada", "ben", "Hello.").as_bytes()


@pytest.mark.parametrize("lagging", [[2], [4], [2, 4]])
def test_mail_that_the_search_does_not_show_yet_is_read(post_with, mailbox, lagging):
    post = post_with(imap_url=mailbox.url)
    mailbox.put(hello())
    post.read()
    for _ in range(3):
        mailbox.put(hello())
    del mailbox.mail[3]
    mailbox.unindexed.update(lagging)
    post.read()
    assert (taken(post), post.troubles()) == (3, {})


def test_a_stuck_message_that_the_search_does_not_show_is_not_taken_for_deleted(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    uid = mailbox.put(hello())
    mailbox.faults[uid], mailbox.unindexed = REFUSE, {uid}
    post.read()
    mailbox.faults.clear()
    post.read(minutes=1)
    assert taken(post) == 1


def test_a_bandwidth_limit_is_the_accounts_and_no_message_is_set_aside(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    mailbox.put(hello())
    mailbox.put(hello())
    mailbox.fetch_reply = "NO [OVERQUOTA] Account exceeded command or bandwidth limits."
    post.read()
    assert list(post.troubles()) == ["Mailbox"] and "bandwidth" in post.troubles()["Mailbox"]
    mailbox.fetch_reply = None
    post.read(minutes=6)
    assert (taken(post), post.troubles()) == (2, {})


@pytest.mark.parametrize("words", ["[LIMIT] Slow down", "[ALERT] Too many simultaneous connections."])
def test_a_login_that_is_put_off_is_not_a_wrong_password(post_with, mailbox, words):
    post = post_with(imap_url=mailbox.url)
    mailbox.login = f"NO {words}"
    post.read()
    assert words in post.troubles()["Mailbox"] and "password" not in post.troubles()["Mailbox"]


def test_a_stuck_message_is_a_warning_before_the_roll_until_it_is_deleted(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    mailbox.faults[mailbox.put(b"Subject: Orders\r\n\r\n")] = REFUSE
    post.read()
    assert "will not hand over" in post.story.do(unread_warnings)[0]
    assert post.story.do(unread_warnings, START - timedelta(seconds=1)) == []
    mailbox.mail.clear()
    post.read(minutes=1)
    assert (post.story.do(unread_warnings), post.troubles()) == ([], {})


@pytest.mark.parametrize(
    ("settings", "believed"),
    [
        ({"domain": "outlook.com"}, True),
        ({"authserv_id": "mx.microsoft.com"}, True),
        ({"domain": "outlook.com", "authserv_id": ""}, False),
        ({}, False),
    ],
)
def test_a_known_providers_word_needs_no_setting_and_counts_only_in_its_mailbox(
    post_with, mailbox, settings, believed
):
    post = post_with(imap_url=mailbox.url, **settings)
    raw = (
        b"Authentication-Results: spf=pass smtp.mailfrom=home.example\r\n"
        + letter("ada", "ben", "").as_bytes()
    )
    mailbox.put(raw)
    post.read()
    post.story.send(raw, trusted=False)
    with closing(SenderChecker(post.story.game, no_records)) as checker:
        eventually(lambda: checker.step() or not checker.checking)
    assert [post.story.inbound(number).verified for number in (1, 2)] == [believed, False]
