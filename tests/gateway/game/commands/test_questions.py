"""The gateway answers what a player already knows, and passes every other question to Control."""

import pytest

from gateway.game.handouts import sending
from gateway.mail.message import Attachment, Content
from tests.ordering_by_mail import RAID, answer, opened, order, orders_of
from tests.story import address, letter, prose


def ask(story, text, subject="Quick question"):
    return answer(story, letter("ada", "orders", text, subject))


def reached_control(story):
    return bool(story.inbox("north.control"))


@pytest.mark.parametrize(
    "text",
    ["who can i email?", "Hi!\n\nWho can I write to?\n\nThanks,\nSam", "Sorry, what are my contacts again?"],
)
def test_contacts_are_listed(story, text):
    mail = ask(opened(story), text)
    assert address("ben") in mail and "Dov" not in mail
    assert not reached_control(story)


def test_a_question_may_be_the_subject_alone(story):
    assert address("ben") in ask(opened(story), "", "Who can I email?")


@pytest.mark.parametrize(
    "text", ["what's Ben’s address?", "What is the email for ben thorne", "how do I contact Thorne?"]
)
def test_a_contacts_address_is_given(story, text):
    mail = ask(opened(story), text)
    assert address("ben") in mail and address("cleo") not in mail
    assert not reached_control(story)


def test_a_stranger_and_nobody_get_the_same_answer(story):
    opened(story)
    unmet, nobody = (ask(story, f"what's {name}'s address?") for name in ("Dov", "Zed"))
    assert unmet.text == nobody.text and address("dov") not in unmet
    assert story.inbox("north.control", "Dov's address") and story.inbox("north.control", "Zed's address")


@pytest.mark.parametrize("text", ["when is the deadline?", "When are orders due this week?", "deadline?"])
def test_the_deadline_is_told(story, text):
    mail = order(opened(story), text)
    assert mail["Subject"] == "The deadline for turn 1" and "Orders are due by" in mail
    assert not reached_control(story)


@pytest.mark.parametrize(
    "text",
    [
        "when is the deadline? I am away and need longer",
        "who can i email?\nAlso my cat is ill.",
        "who can i email?\nHelp me",
        "who can I email about the murder?",
        "is my briefing wrong?",
        "resend my briefing",  # She has none.
    ],
)
def test_anything_more_goes_to_control(story, text):
    ask(opened(story), text)
    assert story.inbox("north.control", text)


@pytest.mark.parametrize("reader", ["north.control", "ben"])
def test_a_question_to_a_person_is_theirs(story, reader):
    opened(story).send(letter("ada", reader, "who can i email?"))
    assert story.inbox(reader, "who can i email?")


@pytest.mark.parametrize(
    "text", ["RESEND BRIEFING", "resend my briefing pls", "can you send my handbook again?"]
)
def test_briefings_and_handbooks_are_sent_again(story, text):
    seal = Attachment("seal.bin", "application/octet-stream", b"\x00seal")
    story.do(sending.brief, Content("", own := prose(60), f"<b>{own}</b>", (seal,)), story.member("ada"))
    story.brief("ben", bens := prose(60))
    story.do(sending.give_handbook, Content("", north := prose(60)), "North")
    story.do(sending.give_handbook, Content("", south := prose(60)), "South")
    ask(opened(story), text)
    first, again = story.inbox("ada", own)
    assert first["Message-ID"] != again["Message-ID"] and f"<b>{own}</b>" in again.html
    assert [file.get_content() for file in again.message.iter_attachments()] == [seal.content]
    assert len(story.inbox("ada", north)) == 2
    assert not story.inbox("ada", bens) and not story.inbox("ada", south)
    story.send(letter("ada", "ben", own))
    assert not story.inbox("ben", own)


@pytest.mark.parametrize("text", [f"{RAID}\n\nRESEND BRIEFING", f"Resend my briefing please\n\n{RAID}"])
def test_a_briefing_may_be_asked_for_among_orders(story, text):
    opened(story).brief("ada", briefing := prose(30))
    assert briefing in order(story, text)
    assert orders_of(story).actions and not reached_control(story)


def test_control_hears_if_there_is_no_briefing_to_send_with_the_receipt(story):
    order(opened(story), f"{RAID}\n\nRESEND BRIEFING")
    assert orders_of(story).actions and story.inbox("north.control", "RESEND BRIEFING")
