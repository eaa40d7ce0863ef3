import base64
import re

import pytest
from sqlalchemy import update

from gateway.game.outbox.undelivered import unreached
from gateway.store.tables.outbox import Delivery, Progress
from tests.story import real, reply_all


def report(original, recipient, action="failed"):
    return (
        "From: MAILER-DAEMON@home.example\r\nTo: notices@isles.example\r\nSubject: Mail report\r\n"
        "Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n"
        "--b\r\n\r\nSorry.\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"
        "Reporting-MTA: dns; home.example\r\n\r\n"
        f"Final-Recipient: rfc822; {recipient}\r\nAction: {action}\r\n"
        "Diagnostic-Code: smtp; 550 No such\r\n user\r\n\r\n"
        f"--b\r\nContent-Type: text/rfc822-headers\r\n\r\nMessage-ID:\r\n {original}\r\n\r\n--b--\r\n"
    ).encode()


@pytest.fixture
def sent(story):
    story.write("ada", ["ben", "cleo"])
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.SENT)))
    return story.last("ben")["Message-ID"]


def test_a_bounce_is_matched_to_its_person_in_game_names(story, sent):
    row = story.send(report(sent, real("ben").upper()))
    assert row.reason == "A bounce: a letter did not reach Ben Thorne."
    assert [(each.member.handle, each.error) for each in story.do(unreached)] == [("ben", "550 No such user")]


def test_a_bounce_in_plain_words_is_matched_too(story, sent):
    head = "From: MAILER-DAEMON@home.example\r\nTo: notices@isles.example\r\nSubject: failure notice\r\n\r\n"
    story.send(
        f"{head}<{real('cleo')}>:\r\n552 5.2.2 Full\r\n\r\n--- Copy\r\nMessage-ID: {sent}\r\n".encode()
    )
    assert [(each.member.handle, each.error) for each in story.do(unreached)] == [("cleo", "552 5.2.2 Full")]


def test_a_delay_or_a_bounce_of_no_letter_of_ours_fails_nothing(story, sent):
    assert "Nothing has failed" in story.send(report(sent, real("ben"), "delayed")).reason
    assert "matches none" in story.send(report("<made.up@isles.example>", real("ben"))).reason
    assert "matches none" in story.send(report(sent, real("eve"))).reason
    assert story.do(unreached) == []


@pytest.mark.parametrize("form", ["whole", "base64", "only in its own References"])
def test_a_bounce_finds_its_own_letter_when_the_provider_has_replaced_its_id(story, sent, form):
    story.send(reply_all("cleo", story.last("cleo"), "Second.", quote=False))
    copy = story.last("ben")
    head = re.sub(rb"Message-ID: .*\r", b"Message-ID: <0107-0@ses.example>\r", copy.raw.split(b"\r\n\r\n")[0])
    bounce = report("<0107-0@ses.example>", real("ben"))
    returned = b"\r\n\r\nMessage-ID:\r\n <0107-0@ses.example>"
    story.send(
        {
            "whole": bounce.replace(returned, b"\r\n\r\n" + head),
            "base64": bounce.replace(
                returned, b"\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.encodebytes(head)
            ),
            "only in its own References": f"References: {copy['References']}\r\n".encode() + bounce,
        }[form]
    )
    story.wait()
    assert story.inbox("cleo", "could not be delivered to Ben Thorne")
    assert not story.inbox("ada", "could not be delivered")


def test_the_inbox_does_not_say_whom_private_mail_failed_to_reach(story):
    story.write("safety", "ada", subject="Checking in")
    row = story.send(report(story.last("ada")["Message-ID"], real("ada")))
    assert "Ada" not in row.reason + row.subject
    assert [each.member.handle for each in story.do(unreached, actor="safety")] == ["ada"]
