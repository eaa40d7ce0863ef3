"""No letter is given up for the account's fault, and one that really fails is reported."""

from uuid import uuid4

import pytest

from gateway.config.endpoints import Endpoint
from gateway.game.inbox.intake import accept_fetched
from gateway.game.outbox.failures import send_again, send_all_again
from gateway.game.outbox.undelivered import unreached
from gateway.game.upkeep.status import is_ready, status
from gateway.store.inbox import conclude, note_link
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Progress, Urgency
from gateway.transport.account import network_fault
from tests.peers.scripted import Scripted
from tests.posting import rcpt
from tests.story import Received, letter, real

POLICY = "554 5.7.1 Rejected by policy, reference 8c1f"


@pytest.mark.parametrize(
    ("at", "reply"),
    [
        ("DATA", "554 Your account is on probation and domains are limited to 100 messages / hour."),
        (".", "554 Message rejected: Email address is not verified."),
        ("RCPT", "550 Sandbox subdomains are for test purposes only."),
        (".", "554 Sending paused for this account."),
        ("RCPT", "550 5.1.8 Access denied, bad outbound sender"),
        (".", "554 5.7.1 Your account has been suspended"),
    ],
)
def test_a_refusal_of_the_account_pauses_sending(post_with, at, reply):
    post = post_with()
    post.host.replies[at] = reply
    post.story.write("ada", ["ben", "cleo"])
    post.flush()
    assert post.words().startswith("Paused") and reply in post.words()
    assert post.progress() == {Progress.QUEUED}


@pytest.mark.parametrize("letters", [1, 4])
def test_the_same_refusal_of_several_letters_loses_none_and_reports_none(post_with, letters):
    post = post_with()
    post.host.replies["."] = POLICY
    texts = [post.story.write("ada", "ben") for _ in range(letters)]
    for _ in range(4):
        post.tick(seconds=6)
    assert "the same refusal" in post.words()
    assert post.story.do(unreached) == []
    post.host.replies.clear()
    post.tick(minutes=10)
    assert [len(post.got("ben", text)) for text in texts] == [1] * letters
    assert not post.got("ada") and not post.got("control", "not reaching")


def test_letters_that_are_at_fault_stop_the_mail_only_once(post_with):
    post = post_with()
    post.host.on_message = lambda raw: POLICY if b"Spam" in raw.partition(b"\r\n\r\n")[2] else None
    for reader in ("ben", "cleo", "ferryman"):
        post.story.send(letter("ada", reader, "Spam."))
    post.flush()
    assert post.words().startswith("Paused")
    innocent = post.story.write("ben", "cleo")
    for _ in range(4):
        post.tick(seconds=40)
    assert post.got("cleo", innocent)
    assert len(post.got("ada", "could not be delivered")) == 3
    assert post.troubles() == {}


def test_a_letter_that_draws_a_refusal_of_the_account_does_not_block_the_rest_for_good(post_with):
    post = post_with()
    post.host.replies[rcpt("safety")] = "554 Message rejected: Email address is not verified."
    post.story.write("ada", "safety")
    text = post.story.write("ada", "ben")
    post.flush()
    post.flush(minutes=1)
    assert post.got("ben", text) and post.words().startswith("Paused")


@pytest.mark.parametrize(
    "reply", ["550 5.1.1 <b@probation.example> unknown", "550 5.2.1 The account you tried is disabled"]
)
def test_bad_addresses_in_a_row_are_not_blamed_on_the_account(post_with, reply):
    post = post_with()
    post.host.replies["RCPT"] = reply
    for handle in ("ada", "ben", "cleo", "dov"):
        post.notice(handle)
    post.flush()
    assert (post.progress(), post.troubles()) == ({Progress.FAILED}, {})


@pytest.mark.parametrize("at", ["RCPT", "."])
@pytest.mark.parametrize(
    "reply", ["452 4.5.3 Too many recipients", "550 Maximum number of recipients exceeded"]
)
def test_too_many_recipients_go_in_smaller_groups_at_once(post_with, at, reply):
    post = post_with()
    post.host.most_recipients = 1, at, reply
    post.story.write("control", ["ada", "ben", "cleo"])
    post.flush()
    assert [len(post.got(handle)) for handle in ("ada", "ben", "cleo")] == [1] * 3


@pytest.mark.parametrize("at", ["MAIL", "RCPT", "."])
def test_too_many_messages_is_tried_again_whatever_its_code(post_with, at):
    post = post_with()
    post.host.replies[at] = "554 Too many messages for this session"
    post.notice("ben")
    for _ in range(3):
        post.flush(minutes=1)
    post.host.replies.clear()
    post.flush(minutes=5)
    assert post.progress() == {Progress.SENT}


def test_a_busy_server_is_tried_again_in_a_moment_and_is_no_spent_quota(post_with):
    post = post_with()
    post.host.replies["MAIL"] = "421 4.4.5 Server busy, try again later."
    post.notice("ben")
    post.flush()
    assert "quota" not in post.words()
    post.host.replies.clear()
    post.flush(seconds=2)
    assert post.got("ben")


def test_too_many_logins_is_not_a_wrong_password(post_with):
    post = post_with("smtp://game:sesame@", Scripted(offers=["AUTH PLAIN"], accepts=bool))
    post.host.replies["AUTH"] = "454 4.7.0 Too many login attempts, please try again later."
    post.notice("ben")
    post.flush()
    assert "454 4.7.0" in post.words() and "password" not in post.words()
    post.host.replies.clear()
    post.flush(seconds=20)
    assert post.got("ben")


@pytest.mark.parametrize(("port", "advice"), [(465, "Use port 587"), (587, "Ask the firm to open it")])
def test_a_connection_that_goes_silent_names_the_port_that_may_be_blocked(port, advice):
    words = str(network_fault(Endpoint("smtp.host.example", port), TimeoutError("timed out")))
    assert f"blocking port {port}" in words and advice in words


def test_the_writer_hears_of_each_letter_and_control_of_each_person(post_with):
    post = post_with()
    post.host.replies[rcpt("ben")] = f"550 5.1.1 <{real('ben')}> unknown at mx.bens-employer.example"
    for subject in ("First", "Second"):
        post.story.write("ada", ["ben", "cleo"], subject=subject)
        post.tick()
    post.tick()
    notices = post.got("ada")
    assert [mail["Subject"] for mail in notices] == ["Not delivered: First", "Not delivered: Second"]
    assert "delivered to Ben Thorne." in notices[0]
    assert real("ben") not in notices[0] and "bens-employer" not in notices[0]
    told = [
        len(post.got(handle, "not reaching Ben")) for handle in ("control", "north.control", "south.control")
    ]
    assert told == [1, 1, 0]
    assert not post.story.do(status).ok

    post.story.do(send_again, post.story.member("ben").person_id)
    post.tick()
    assert len(post.got("control", "not reaching Ben")) == 2


def test_a_writer_is_not_told_of_controls_copy_nor_who_voices_an_npc(post_with):
    post = post_with()
    post.host.replies[rcpt("north.control")] = "550 5.1.1 No such user"
    post.story.write("ada", "ben")
    post.story.write("ben", "ferryman")
    post.tick()
    assert not post.got("ada")
    [notice] = post.got("ben", "could not be delivered")
    assert "The Ferryman" in notice and "North Control" not in notice


def test_reports_that_fail_are_not_reported(post_with):
    post = post_with()
    post.host.replies["RCPT"] = "550 5.1.1 No such user"
    post.story.write("ada", "ben")
    post.tick()
    lost = post.story.do(status).undelivered.count
    post.tick()
    assert post.story.do(status).undelivered.count == lost


@pytest.mark.parametrize(
    ("writer", "reader", "subject", "hear"),
    [
        ("ada", "safety", "A worry", ["ada"]),
        ("safety", "ada", "Checking in", ["safety"]),
        ("ada", "north.control", "OOC: a worry", ["ada"]),
    ],
)
def test_a_failure_of_private_mail_is_told_only_to_those_on_it(post_with, writer, reader, subject, hear):
    post = post_with()
    post.host.replies[rcpt(reader)] = "550 5.1.1 No such user"
    post.story.write(writer, reader, subject=subject)
    post.tick()
    assert [each for recipients, _ in post.host.taken for each in recipients] == list(map(real, hear))


def test_an_alert_of_a_tap_out_that_fails_is_not_lost_on_everybody(post_with):
    post = post_with()
    post.host.replies[rcpt("north.control")] = "550 5.1.1 No such user"
    post.story.send(letter("ada", "north.control", "TAP OUT"))
    post.tick()
    assert post.got("safety", "not reaching North Control") and not post.got("control")


def limit_notice(post, *, top="", words="Sie haben ein Limit für das Senden von E-Mails erreicht."):
    from_gmail(post, post.got("ben")[0], top, f"\r\n{words}")


def from_gmail(post, copy, top, rest):
    raw = (
        f"{top}Return-Path: <>\r\nFrom: Mail Delivery Subsystem <mailer-daemon@googlemail.com>\r\n"
        f"To: notices@isles.example\r\nSubject: Status\r\nMessage-ID: <{uuid4().hex}@mx.example>\r\n"
        f"References: {copy['Message-ID']}\r\n{rest}"
    )
    with post.story.game.writing() as work:
        conclude(work.session, accept_fetched(work, raw.encode(), work.now), False, "")
    post.story.catch_up()


def test_gmails_limit_notice_queues_the_letter_again_and_pauses_all_but_safety_mail(post_with):
    post = post_with(authserv_id="mx.google.com")
    first = post.story.write("ada", ["ben", "cleo"])
    post.flush()
    limit_notice(post)
    second = post.story.write("ada", "ben")
    post.notice("eve", Urgency.SAFETY)
    post.tick(minutes=59)
    assert (len(post.got("ben")), len(post.got("eve"))) == (1, 1)
    assert post.got("control", "sending limit is reached")
    post.tick(minutes=17)
    assert len({mail["Message-ID"] for mail in post.got("cleo", first)}) == 1 < len(post.got("cleo", first))
    assert post.got("ben", second) and not post.got("ada")


def test_a_limit_notice_that_overtakes_the_record_of_sending_still_counts(post_with):
    post = post_with(authserv_id="mx.google.com")
    post.notice("ben")
    post.host.after_message = lambda: limit_notice(post)
    post.flush()
    assert post.progress() == {Progress.QUEUED}


@pytest.mark.parametrize(
    ("server", "top"),
    [
        ("mx.google.com", "Authentication-Results: mx.google.com; spf=pass smtp.mailfrom=x.example\r\n"),
        ("", ""),
    ],
)
def test_a_forged_limit_notice_pauses_nothing(post_with, server, top):
    post = post_with(authserv_id=server)
    post.story.write("ada", ["ben", "cleo"])
    post.flush()
    limit_notice(post, top=top)
    assert (post.progress(), post.troubles()) == ({Progress.SENT}, {})


def bounce_what_was_sent(post, fields="Status: 5.0.0", top="", only=""):
    """Gmail takes each copy, and bounces it. Returns how many."""
    taken = [(readers, Received(raw)) for readers, raw in post.host.taken if only.encode() in raw]
    post.host.taken[:] = [each for each in post.host.taken if only.encode() not in each[1]]
    for readers, copy in taken:
        for reader in readers:
            report = (
                "Content-Type: multipart/report; boundary=b; report-type=delivery-status\r\n\r\n--b\r\n\r\n"
                "Nachricht blockiert\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"
                f"Final-Recipient: rfc822; {reader}\r\nAction: failed\r\n{fields}\r\n\r\n--b--\r\n"
            )
            from_gmail(post, copy, top, report)
    return len(taken)


def three_letters(post):
    texts = {
        reader: post.story.write("ada", reader, subject="Wares") for reader in ("ben", "cleo", "ferryman")
    }
    post.flush()
    return texts


def is_moving(post):
    post.story.do(lambda work: note_link(work.session, Link.GATEWAY, work.now))
    return post.story.do(is_ready)


@pytest.mark.parametrize("by_hand", [True, False])
def test_when_gmail_blocks_every_copy_sending_pauses_and_all_of_it_goes_later(post_with, by_hand):
    post = post_with(authserv_id="mx.google.com")
    texts = three_letters(post)
    assert is_moving(post)
    for minutes in (1, 61, 61, 1):
        bounce_what_was_sent(post)
        post.tick(minutes=minutes)
        # Only the alarm is tried, once an hour.
        assert all("not going out" in Received(raw) for _, raw in post.host.taken)
    assert "spam filter" in post.words() and not is_moving(post)
    if by_hand:
        post.story.do(send_all_again)
    post.tick(minutes=0 if by_hand else 76)
    assert [len(post.got(reader, texts[reader])) for reader in ("ben", "cleo")] == [1, 1]
    assert is_moving(post) and not post.got("ada") and post.story.do(unreached) == []


@pytest.mark.parametrize(
    ("fields", "top"),
    [
        ("Status: 5.1.1", ""),
        ("Status: 5.7.1\r\nRemote-MTA: dns; mx.home.example", ""),
        ("Status: 5.0.0", "Authentication-Results: mx.google.com; spf=pass smtp.mailfrom=x.example\r\n"),
    ],
)
def test_dead_addresses_other_servers_refusals_and_forged_blocks_pause_nothing(post_with, fields, top):
    post = post_with(authserv_id="mx.google.com")
    three_letters(post)
    bounce_what_was_sent(post, fields, top)
    assert is_moving(post) and post.progress() == {Progress.BOUNCED}
    post.story.do(send_all_again)
    assert post.progress() == {Progress.QUEUED}


def test_letters_that_gmail_blocks_while_other_mail_goes_stop_the_mail_only_once(post_with):
    post = post_with(authserv_id="mx.google.com")
    three_letters(post)
    bounce_what_was_sent(post, only="Subject: Wares")
    post.tick(minutes=1)
    post.tick(minutes=76)
    assert bounce_what_was_sent(post, only="Subject: Wares")
    post.tick(minutes=1)
    assert is_moving(post) and len(post.got("ada", "could not be delivered")) == 3


@pytest.mark.parametrize("reply", ["550 Action not taken: mailbox unavailable", "550 5.1.0 Sender rejected"])
def test_a_vague_refusal_of_every_address_is_the_accounts(post_with, reply):
    post = post_with()
    post.host.replies["RCPT"] = reply
    texts = {reader: post.story.write("ada", reader) for reader in ("ben", "cleo", "ferryman")}
    for _ in range(3):
        post.tick(seconds=6)
    assert "the same refusal" in post.words()
    post.host.replies.clear()
    post.tick(minutes=10)
    assert post.got("ben", texts["ben"]) and post.got("cleo", texts["cleo"])
    assert not post.got("ada")


def test_dead_addresses_with_a_vague_refusal_hold_up_nobody_for_long(post_with):
    post = post_with()
    dead = ("ben", "cleo", "dov", "eve")
    for reader in dead:
        post.host.replies[rcpt(reader)] = "550 Mailbox unavailable"
        post.notice(reader)
    post.tick()
    text = post.story.write("control", "ada")
    for _ in range(4):
        post.tick(seconds=40)
    assert post.got("ada", text) and post.troubles() == {}
    assert len(post.got("control", "not reaching")) == len(dead)
