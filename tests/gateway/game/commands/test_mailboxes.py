"""A player's move to a new address, and what else Control can do by mail for the cast."""

import pytest

from gateway.store import outbox
from gateway.store.tables.inbox import Fate
from tests.ordering_by_mail import RAID, answer, opened, orders_of, turn_email
from tests.story import letter, prose, real, reply

NEW = "ada.new@elsewhere.example"


def emails(story, handle="ada"):
    with story.game.reading() as work:
        return work.cast.people[work.cast.named(handle).person_id].emails


def asked_at_new(story):
    return story.last("ada", "reply CONFIRM from this mailbox")


def start_move(story, to=NEW):
    question = answer(story, letter("ada", "orders", f"Hi, my new address is {to}"))
    story.send(reply("ada", question, "confirm"))


def orders_from_new_mailbox(story):
    inbound = opened(story).send(reply(NEW, turn_email(story), RAID))
    assert inbound.fate is Fate.UNCONFIRMED
    return inbound


def test_a_move_needs_both_mailboxes(story):
    start_move(story)
    assert emails(story) == (real("ada"),)
    with story.game.reading() as work:
        assert [outbox.fixed_address(work.session, number) for number in (1, 2)] == [None, NEW]
    story.send(reply(NEW, asked_at_new(story), "CONFIRM"))
    assert emails(story) == (NEW,)
    assert story.inbox("ada", "You now play Ada Marsh from this address")


def test_a_mistyped_address_that_bounces_is_told_to_the_old_mailbox_once(story):
    start_move(story, typo := "ada.new@elsewere.example")
    bounce = letter("mailer-daemon@elsewere.example", "notices", asked_at_new(story)["Message-ID"], "Failure")
    bounce["X-Failed-Recipients"] = typo
    story.send(bounce)
    story.wait(minutes=5)
    story.wait(minutes=5)
    [told] = story.inbox("ada", "could not be delivered")
    story.send(reply("ada", answer(story, reply("ada", told, f"NEW ADDRESS {NEW}")), "CONFIRM"))
    story.send(reply(NEW, asked_at_new(story), "CONFIRM"))
    assert emails(story) == (NEW,)


def test_the_old_mailbox_cannot_answer_for_the_new(story):
    start_move(story)
    story.send(reply("ada", asked_at_new(story), "CONFIRM"))
    assert emails(story) == (real("ada"),)


def test_a_reply_matched_by_its_subject_moves_nothing(story):
    forged = reply("ada", answer(story, letter("ada", "orders", f"NEW ADDRESS {NEW}")), "CONFIRM")
    del forged["In-Reply-To"], forged["References"]
    story.send(forged)
    assert not story.inbox("ada", "from this mailbox")


def test_only_the_newest_question_counts_and_not_for_ever(story):
    start_move(story, typo := "typo@elsewhere.example")
    stale = asked_at_new(story)
    start_move(story)
    story.send(reply(typo, stale, "CONFIRM"))
    story.wait(days=8)
    story.send(reply(NEW, asked_at_new(story), "CONFIRM"))
    assert emails(story) == (real("ada"),)


def test_asking_for_another_players_address_shows_nothing(story):
    start_move(story, real("ben"))
    [question] = story.inbox("ada")
    assert "removed" not in question and not story.inbox("ben")


def test_orders_from_the_new_mailbox_keep_their_time(story):
    orders_from_new_mailbox(story)
    question = story.last("ada", f"If you have moved to {NEW}")
    second = story.send(letter(NEW, "ben", text := prose(20)))
    story.wait(days=6)
    story.send(reply("ada", question, "New address"))
    assert orders_of(story).actions
    story.send(reply(NEW, asked_at_new(story), "yes"))
    assert emails(story) == (NEW,) and story.inbox("ben", text)
    assert story.inbound(second.id).received_at == second.received_at


def test_control_moves_a_player_whose_mailbox_is_dead(story):
    orders_from_new_mailbox(story)
    story.wait(days=6)
    story.send(letter("north.control", "orders", f"NEW ADDRESS for Ada: {NEW}"))
    assert emails(story) == (NEW,) and orders_of(story).actions
    assert story.inbox("ada", "now goes to another address")


@pytest.mark.parametrize(
    "writer, text",
    [
        ("ben", f"NEW ADDRESS Ada {NEW}"),
        ("safety", f"NEW ADDRESS Ada {NEW}"),
        ("control", f"NEW ADDRESS Safety Officer {NEW}"),
        ("control", f"NEW ADDRESS Ferryman {NEW}"),
        ("control", f"NEW ADDRESS Ada {real('ben')}"),
        ("control", f"New address for Ada is {NEW}?"),
    ],
)
def test_no_other_move_is_made(story, writer, text):
    before = [emails(story, handle) for handle in ("ada", "safety", "north.control")]
    answer(story, letter(writer, "orders", text), writer)
    assert [emails(story, handle) for handle in ("ada", "safety", "north.control")] == before


@pytest.mark.parametrize(
    "word, is_entered, address",
    [("Vouch", True, real("ada")), ("NEW ADDRESS", True, NEW), ("dismiss", False, real("ada"))],
)
def test_control_answers_for_a_stuck_sender(story, word, is_entered, address):
    orders_from_new_mailbox(story)
    story.wait(hours=1)
    assert not story.inbox("north.control")
    story.wait(hours=2)
    story.wait(hours=2)
    [alert] = story.inbox("north.control")
    assert NEW in alert and "customs house" not in alert
    story.send(reply("north.control", alert, word))
    assert (bool(orders_of(story).actions), emails(story)) == (is_entered, (address,))
    again = answer(story, reply("north.control", alert, "VOUCH"), "north.control")
    assert "already been settled" in again


def test_control_hears_nothing_of_stuck_safety_mail(story):
    message = reply(NEW, turn_email(opened(story)), prose(20))
    message.replace_header("To", "safety@isles.example")
    assert story.send(message).fate is Fate.UNCONFIRMED
    story.wait(hours=3)
    assert not story.inbox("north.control")


def test_control_introduces_by_mail(story):
    waiting = story.write("ada", "dov")
    done = answer(
        story,
        letter("control", "orders", "Introduce ada to Dov Ferre\nINTRODUCE the Oracle TO Ben"),
        "control",
    )
    assert "Ada Marsh and Dov Ferré can now write" in done and story.inbox("dov", waiting)
    assert story.inbox("ada", story.write("dov", "ada"))
    assert story.send(letter("ben", "oracle", prose(20))).fate is Fate.RELAYED


@pytest.mark.parametrize(
    "text, cc",
    [
        ("INTRODUCE Ada TO Dov\nINTRODUCE Ben TO Zed", []),
        ("Introduce Ada to Dov?", []),
        ("INTRODUCE Ada TO Dov", ["north.control"]),
    ],
)
def test_a_faulty_or_doubtful_introduction_unlocks_nothing(story, text, cc):
    story.send(letter("control", "orders", text, cc=cc))
    assert not story.inbox("dov", story.write("ada", "dov"))


def test_an_answer_that_comes_too_late_is_offered_no_word(story):
    orders_from_new_mailbox(story)
    question = story.last("ada")
    story.send(reply("ada", question, "WITHDRAW"))
    hint = answer(story, reply("ada", question, "CONFIRM"))
    assert "already been settled" in hint and "CONFIRM -" not in hint
