"""The doctor's test messages, and the proof that it tries on what comes in."""

import re

import pytest

from gateway.errors import Refusal
from gateway.service.doctor.checks import check_folder, examine
from gateway.service.doctor.report import Health
from gateway.store.tables.inbox import Fate
from tests.peers.zone import OUTLOOK, Zone, signed
from tests.story import Received, address, letter, real, reply

FRIEND = real("friend")


@pytest.fixture
def doctor(post_with, mailbox):
    """Returns each check by name. Mail to the game comes back; mail to others meets `answer`."""
    post = post_with(imap_url=mailbox.url, smtp_listen="", http_listen="127.0.0.1:0")

    def examined(to=None, answer=None, sign=lambda raw: raw, zone=None):
        def deliver():
            recipients, raw = post.host.taken[-1]
            if recipients == [address("notices")]:
                mailbox.put(sign(raw))
            elif answer:
                mailbox.put(answer(Received(raw)))

        post.host.after_message = deliver
        checks = examine(post.story.game, zone or Zone("isles.example", "home.example"), 0.2, to)
        return {check.name: check for check in checks}

    examined.host = post.host
    return examined


def test_the_test_message_is_proved_as_a_letter_would_be(doctor):
    def sign(raw):
        return signed(raw, "isles.example")

    assert "DKIM signature of isles.example" in doctor(sign=sign)["Sender checks"].words
    unsigned = doctor()["Sender checks"]
    assert (unsigned.health, "doctor --to" in unsigned.words) == (Health.WARNING, True)
    zone = Zone()
    zone.down.add("isles.example")
    assert doctor(sign=sign, zone=zone)["Sender checks"].health is Health.FAILED


@pytest.mark.parametrize(
    ("rewritten", "health", "words"),
    [
        ([], Health.OK, "in its thread."),
        (["Message-ID"], Health.OK, "replaces each Message-ID"),
        (["Message-ID", "References"], Health.WARNING, "by subject alone"),
    ],
)
def test_a_reply_is_proved_to_find_its_letter(doctor, rewritten, health, words):
    def rewrite(raw):
        for name in rewritten:
            raw = re.sub(rf"{name}:.*\n( .*\n)*".encode(), f"{name}: <1@ses.example>\r\n".encode(), raw)
        return raw

    check = doctor(sign=rewrite)["Replies"]
    assert check.health is health and words in check.words


def test_the_test_message_is_found_though_the_search_lags_and_other_mail_follows_it(doctor, mailbox):
    def among_others(raw):
        mailbox.put(raw)
        for _ in range(8):
            mailbox.put(other)
        return other

    other = letter("ada", "ben", "Hello.").as_bytes()
    mailbox.unindexed.update(range(100))
    checks = doctor(sign=among_others)
    assert (checks["Round trip"].health, checks["Replies"].health) == (Health.OK, Health.OK)


def test_a_test_message_that_is_filed_as_junk_is_a_warning(doctor, mailbox):
    assert "to the inbox" in doctor()["Round trip"].words
    mailbox.folder = "Junk"
    check = doctor()["Round trip"]
    assert check.health is Health.WARNING and "into Junk" in check.words


def test_a_reply_from_outside_shows_both_the_delivery_and_the_proof(doctor):
    checks = doctor(FRIEND, lambda mail: signed(reply(FRIEND, mail, "Here."), headers=OUTLOOK))
    assert "the reply came in" in checks["Outside"].words
    assert (checks["Sender checks"].health, FRIEND in checks["Sender checks"].words) == (Health.OK, True)


def test_silence_from_outside_is_not_called_a_delivery(doctor):
    assert "Look for it there" in doctor(FRIEND)["Outside"].words
    assert doctor.host.texts_for(FRIEND)


def test_a_bounce_or_a_sandbox_fails_the_outside_check_alone(doctor):
    bounce = b"From: MAILER-DAEMON@home.example\r\nSubject: failure notice\r\n\r\n550 5.7.1 Blocked\r\n\r\n"
    assert "bounced (550 5.7.1 Blocked" in doctor(FRIEND, lambda mail: bounce + mail.raw)["Outside"].words
    doctor.host.replies[f"RCPT TO:<{FRIEND}>"] = "554 Message rejected: Email address is not verified."
    checks = doctor(FRIEND)
    assert (checks["Round trip"].health, checks["Outside"].health) == (Health.OK, Health.FAILED)


@pytest.mark.parametrize("to", ["", "friend", "a@b.example>\r\nRCPT TO:<c@d.example", address("ada")])
def test_only_a_plain_outside_address_is_tried(doctor, to):
    with pytest.raises(Refusal):
        doctor(to)
    assert doctor.host.taken == []


def test_the_game_does_not_take_a_reply_to_the_test_for_a_letter(post_with, mailbox):
    post = post_with(imap_url=mailbox.url, smtp_listen="", http_listen="127.0.0.1:0")
    list(examine(post.story.game, Zone(), 0.01, real("control")))
    [test] = post.got("control")
    assert post.story.send(reply("control", test, "It came.")).fate is Fate.IGNORED
    assert post.story.inbox("control") == []
    post.story.send(letter("control", "ada", "Did you get one too?", test["Subject"]))
    assert post.story.readers("Did you get one too?").count("ada") == 1


@pytest.mark.parametrize(
    ("line", "is_warned"),
    [
        (r"imap_password = 'back\slash'", True),
        ('relay_url = "smtps://game@isles.example:p%40ss@smtp.isles.example"', True),
        ('relay_url = "smtps://game@isles.example@smtp.isles.example:465"', False),
    ],
)
def test_a_password_in_the_open_file_is_found_however_it_is_spelt(story, line, is_warned):
    path = story.home / "tempest.toml"
    path.write_text(f"{line}\n{path.read_text()}")
    assert any("holds a password" in check.words for check in check_folder(story.game)) is is_warned
