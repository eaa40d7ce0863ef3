import pytest
from sqlalchemy import update

from gateway.game.upkeep.status import status
from gateway.service.workers import ConnectionMonitor
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Delivery, Progress
from tests.browsing import words
from tests.story import reply_all


def bounce(story, handle):
    person_id = story.member(handle).person_id
    with story.game.writing() as work:
        theirs = update(Delivery).where(Delivery.person_id == person_id)
        work.session.execute(theirs.values(progress=Progress.BOUNCED, error="550 Mailbox full"))
    return person_id


def test_undeliverable_mail_is_shown_until_it_is_sent_again(story, admin_as):
    story.write("ada", "ben")
    ben = bounce(story, "ben")
    admin = admin_as("north.control")
    assert "1 letter to Ben Thorne" in admin.read("/")
    assert "Undeliverable" not in admin_as("south.control").read("/")
    assert "550 Mailbox full" in admin.read("/letters/1")

    assert "Sending 1 letter again" in words(admin.submit(f"/mail/{ben}/send-again"))
    assert "550 Mailbox full" not in admin.read("/mail")


def test_one_button_sends_everything_again_but_private_mail_that_is_not_ones_own(story, admin_as):
    story.write("ada", ["ben", "cleo"])
    story.write("safety", "dov")
    for handle in ("ben", "cleo", "dov"):
        bounce(story, handle)
    admin = admin_as("control")
    assert "Send everything again" in admin.read("/mail")
    assert "Sending 2 letters again" in words(admin.submit("/mail/send-again"))
    assert "No mail is waiting" in words(admin.submit("/mail/send-again"))
    assert story.do(status).undelivered.count == 1


@pytest.mark.parametrize(
    ("writer", "reader", "subject", "owner"),
    [
        ("ada", "safety", "A worry", "safety"),
        ("safety", "ada", "Checking in", "safety"),
        ("north.control", "ada", "OOC: a word", "north.control"),
    ],
)
def test_private_mail_that_fails_is_only_for_those_who_may_read_it(
    story, admin_as, writer, reader, subject, owner
):
    if owner == "north.control":
        story.write("ada", owner, subject=subject)
        story.send(reply_all(writer, story.last(writer), "Of course."))
    else:
        story.write(writer, reader, subject=subject)
    person = bounce(story, reader)
    for handle in {"control", "north.control", "safety"} - {owner}:
        other = admin_as(handle)
        assert "Mailbox full" not in other.read("/") + other.read("/mail")
        assert "Could not be delivered 0" in other.read("/mail")
        for deed in ("send-again", "give-up"):
            assert "no undelivered mail" in words(other.submit(f"/mail/{person}/{deed}"))
    admin = admin_as(owner)
    assert "Mailbox full" in admin.read("/") and "Mailbox full" in admin.read("/mail")
    assert "Sending 1 letter again" in words(admin.submit(f"/mail/{person}/send-again"))


def test_sending_again_heeds_a_tap_out_and_says_what_happened(story, admin_as):
    story.write("ada", ["ben", "cleo", "ferryman"])
    first = story.last("cleo")
    ada_to_ben, ada_to_cleo = bounce(story, "ben"), bounce(story, "cleo")
    story.send(reply_all("cleo", first, "TAP OUT"))
    admin = admin_as("control")
    news = words(admin.submit(f"/mail/{ada_to_ben}/send-again"))
    assert "1 letter will go only when" in news and not story.inbox("ben", first.text)
    story.go_on_without("cleo")
    assert story.inbox("ben", first.text)
    assert "1 letter will not go" in words(admin.submit(f"/mail/{ada_to_cleo}/send-again"))


def test_mail_is_not_said_to_flow_while_some_is_undeliverable(story_with):
    story = story_with(relay_url="smtp://127.0.0.1:25")
    ConnectionMonitor(story.game, Link.GATEWAY).worked()
    story.write("ada", "ben")
    assert story.do(status).ok
    bounce(story, "ben")
    assert (story.do(status).ok, story.do(status).troubles) == (False, [])
