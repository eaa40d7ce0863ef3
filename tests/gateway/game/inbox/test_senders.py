import pytest

from gateway.errors import Refusal
from gateway.game.admin import inbox
from gateway.game.inbox.intake import Arrival, accept, admits
from gateway.game.inbox.processing import process_waiting
from gateway.store.tables.inbox import Fate, Inbound
from tests.story import address, letter, prose, reply

STRANGER = "somebody@elsewhere.example"


def send_unproved(story, message):
    inbound_id = story.send(message, trusted=False).id
    with story.game.writing() as work:
        work.session.get(Inbound, inbound_id).fate = Fate.NEW
    story.catch_up()
    return story.inbound(inbound_id)


def test_a_stranger_reaches_nobody_and_is_told_nothing(story):
    message = letter(STRANGER, "ada", text := prose(9))
    assert not story.do(
        admits, Arrival(message.as_bytes(), envelope_from=STRANGER, envelope_to=[address("ada")])
    )
    assert story.send(message).fate is Fate.IGNORED
    assert not story.readers(text)


def test_anyone_may_write_to_the_postmaster(story):
    message = letter(STRANGER, "postmaster", prose(9))
    assert story.do(admits, Arrival(message.as_bytes(), envelope_from=STRANGER, envelope_to=["postmaster"]))
    assert story.send(message).fate is Fate.FOR_CONTROL


def test_an_unproved_letter_waits_for_its_registered_address(story):
    message = letter("ada", "ben", text := prose(9))
    assert send_unproved(story, message).fate is Fate.UNCONFIRMED
    send_unproved(story, message)
    [question] = story.inbox("ada")
    assert question["In-Reply-To"] == message["Message-ID"]
    assert not story.inbox("ben")
    send_unproved(story, reply("ada", question, "CONFIRM"))
    assert len(story.inbox("ben", text)) == 1 and "now counts as yours" in story.last("ada")
    send_unproved(story, reply("ada", question, "Withdraw, please"))
    assert "had already been settled" in story.last("ada")


def test_a_forger_cannot_confirm_their_own_forgery(story):
    forgery = letter("ada", "ben", prose(9))
    send_unproved(story, forgery)
    confirmation = letter("ada", "notices", "CONFIRM", "Re: Did you send this? A word")
    confirmation["In-Reply-To"] = forgery["Message-ID"]
    send_unproved(story, confirmation)
    assert not story.inbox("ben")


def test_a_flood_of_forgeries_does_not_flood_the_player(story):
    fates = [send_unproved(story, letter("ada", "ben", prose(9))).fate for _ in range(12)]
    assert len(story.inbox("ada")) == 10
    assert fates[-1] is Fate.FOR_CONTROL


def test_an_answer_from_an_unregistered_account_is_confirmed_by_the_registered_one(story):
    story.brief("ada", prose(30))
    inbound = story.send(reply(STRANGER, story.last("ada"), text := prose(9), quote=False))
    assert inbound.fate is Fate.UNCONFIRMED
    story.send(reply("ada", story.last("ada"), "Confirm", quote=False))
    assert story.last("control", text)["From"].startswith("Ada Marsh")


def test_an_unregistered_answer_to_a_letter_is_left_to_control(story):
    story.write("ada", "ben")
    inbound = story.send(reply(STRANGER, story.last("ben"), text := prose(9)))
    assert inbound.fate is Fate.FOR_CONTROL
    assert not story.readers(text)
    with pytest.raises(Refusal, match="their own mail"):
        story.do(inbox.vouch, inbound.id, story.member("control"), actor="north.control")
    story.do(inbox.vouch, inbound.id, story.member("ben"), actor="north.control")
    assert story.last("ada", text)["From"].startswith("Ben Thorne")


def test_two_senders_are_nobody(story):
    raw = b"From: " + STRANGER.encode() + b"\r\n" + letter("ada", "ben", prose(9)).as_bytes()
    assert story.send(raw).fate is Fate.FOR_CONTROL
    assert not story.inbox("ben")


def test_a_message_that_fails_is_kept_and_blocks_nothing(story):
    class Faulty(type(story.game.ruleset)):
        def follow(self, work, submission, letter):
            if "poison" in letter.text:
                raise ZeroDivisionError

    sound = story.game.ruleset.__class__
    story.game.ruleset.__class__ = Faulty
    with story.game.writing() as work:
        ids = [
            accept(work, Arrival(letter("ada", "ben", text).as_bytes(), envelope_from=STRANGER, trusted=True))
            for text in ("first", "poison", "last")
        ]
    assert process_waiting(story.game) == 3
    assert [story.inbound(each).fate for each in ids] == [Fate.RELAYED, Fate.FAILED, Fate.RELAYED]
    assert [mail.text.strip() for mail in story.inbox("ben")] == ["first", "last"]

    story.game.ruleset.__class__ = sound
    story.do(inbox.retry, ids[1], actor="control")
    assert len(story.inbox("ben", "poison")) == 1


def test_a_flood_from_one_sender_does_not_starve_another(story):
    with story.game.writing() as work:
        for sender in ["ada"] * 40 + ["ben"]:
            accept(
                work, Arrival(letter(sender, "cleo", prose(5)).as_bytes(), envelope_from=sender, trusted=True)
            )
    process_waiting(story.game)
    assert any(mail["From"].startswith("Ben") for mail in story.inbox("cleo"))


def test_a_message_past_a_limit_is_refused_by_name(story):
    inbound = story.send(letter("ada", [f"name{number}" for number in range(600)], prose(9)))
    assert inbound.fate is Fate.FOR_CONTROL
    assert "recipients" in story.last("ada")


def test_an_unproved_tap_out_alerts_the_liaison_once_and_pauses_nothing_until_confirmed(story):
    story.write("ada", "ben")
    tap_out = reply("ben", story.last("ben"), f"TAP OUT\n{(why := prose(9))}")
    send_unproved(story, tap_out)
    send_unproved(story, tap_out)
    assert story.readers(why) == ["ben", "north.control"]
    assert "did not prove" in story.last("north.control", why)
    assert not story.inbox("ada", "paused")
    send_unproved(story, reply("ben", story.last("ben", "CONFIRM"), "CONFIRM"))
    assert story.inbox("ada", "paused")


def test_a_tap_out_from_an_unknown_address_that_answers_a_letter_alerts_the_officer(story):
    story.write("ada", ["ben", "cleo"])
    send_unproved(story, reply(STRANGER, story.last("ben"), f"TAP OUT\n{(why := prose(9))}"))
    assert story.readers(why) == ["safety"]


def test_a_strangers_tap_out_that_answers_nothing_alerts_nobody(story):
    send_unproved(story, letter(STRANGER, "ada", f"TAP OUT\n{(why := prose(9))}"))
    assert not story.readers(why)
