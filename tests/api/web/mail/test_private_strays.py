"""Private words that never become a letter, or not yet, must not show in any other Control's admin."""

import re

import pytest

from gateway.game.admin.access import mail_sign_in_link
from gateway.game.inbox.intake import Arrival, accept
from gateway.store.tables.inbox import Fate, Inbound
from tests.browsing import Admin
from tests.story import address, forward, letter, real, reply, reply_all

SECRETS = ("Albatross", "kestrel", "check in with")


def unproved(story, message):
    inbound_id = story.send(message, trusted=False).id
    story.do(lambda work: setattr(work.session.get_one(Inbound, inbound_id), "fate", Fate.NEW))
    return inbound_id


def tapping_out(story):
    story.write("ada", ["ben", "cleo"])
    return reply_all("ben", story.last("ben"), "Tap out. The kestrel was too much.")


def away(sender, to, subject):
    message = letter(sender, to, "I am away.", f"Automatic reply: {subject}")
    message["Auto-Submitted"] = "auto-replied"
    return message


def confirming_safety_mail(story):
    unproved(story, letter("ada", "safety", "A kestrel worries me.", "Albatross"))
    story.send(reply("ada", story.last("ada"), "CONFIRM"))


def an_unproved_tap_out(story):
    unproved(story, tapping_out(story))


def an_unproved_copy_of_a_tap_out(story):
    story.send(message := tapping_out(story))
    unproved(story, message)


def unproved_mail_to_a_liaison(story):
    unproved(story, letter("ada", "north.control", "A kestrel worries me.", "OOC: Albatross"))


def unproved_mail_from_the_officer(story):
    unproved(story, letter("safety", "ada", "About the kestrel.", "Albatross"))


def an_automatic_reply_that_names_no_letter(story):
    story.send(tapping_out(story))
    story.send(away("north.control", "notices", story.last("north.control")["Subject"]))


def a_bounce_in_no_known_form(story):
    report = letter("robot@provider.example", "notices", "This was lost: the kestrel.", "Lost: Albatross")
    story.do(accept, Arrival(report.as_bytes(), envelope_to=[address("notices")], trusted=True))


@pytest.mark.parametrize(
    "happening",
    [
        confirming_safety_mail,
        an_unproved_tap_out,
        an_unproved_copy_of_a_tap_out,
        unproved_mail_to_a_liaison,
        unproved_mail_from_the_officer,
        an_automatic_reply_that_names_no_letter,
        a_bounce_in_no_known_form,
    ],
)
def test_another_control_reads_nothing_of(story, admin_as, happening):
    happening(story)
    admin = admin_as("control")
    rows = admin.page("/inbox?show=all").xpath("//a[@data-item]/@href")
    exports = [f"/cast/{story.member(handle).id}/mail" for handle in ("ada", "ben")]
    for path in ["/", "/inbox?show=all", "/threads?show=all", *rows, *exports]:
        shown = admin.get(path).text
        assert [secret for secret in SECRETS if secret in shown] == [], path


def test_the_officer_can_help_on_an_unproved_tap_out(story, admin_as):
    inbound_id = unproved(story, tapping_out(story))
    officer = admin_as("safety")
    assert "Mail that is stuck" in officer.read("/")
    officer.submit(f"/inbox/{inbound_id}/vouch", writer=story.member("ben").id)
    story.catch_up()
    assert "Ben Thorne tapped out" in officer.read("/safety")


def test_a_sign_in_link_that_is_forwarded_into_the_game_is_spent(story, admin_as):
    mail_sign_in_link(story.game, real("north.control"))
    mailed = story.last("north.control")
    link, stranger = re.search(r"/login/\w+", mailed.text)[0], admin_as(None)

    quoting = reply("north.control", mailed, "I am away.")
    quoting["Auto-Submitted"] = "auto-replied"
    assert link not in admin_as("safety").read(f"/inbox/{story.send(quoting).id}")
    assert stranger.get(link).status_code == 200

    story.send(forward("north.control", mailed, "control", "What do I do with this?"))
    assert stranger.get(link).status_code == 410


def test_out_of_character_mail_is_closed_while_it_waits_for_the_hourly_limit(story_with):
    story = story_with(sender_hourly_limit="1")
    story.write("ada", "ben")
    assert story.send(letter("ada", "north.control", "A kestrel.", "OOC: Albatross")).fate is Fate.NEW
    assert "Albatross" not in Admin(story.game, "control").read("/inbox?show=all")
