import runpy
from pathlib import Path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from gateway.errors import Refusal
from gateway.game.casting import changes
from gateway.game.disclosure.index import mark_public
from gateway.game.letters import held
from gateway.game.letters.review import set_policy
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Flag, Status
from tests.story import address, forward, letter, prose, reply, reply_all
from tests.turning import Table


@pytest.fixture
def secret(story):
    """Ben has tried to forward it from Ada to Cleo."""
    text = story.write("ada", "ben")
    story.send(forward("ben", story.last("ben"), "cleo", "What do you make of Ada?"))
    return text


def test_the_sender_is_told_kindly_in_their_own_thread(story):
    message = letter("ada", ["ben", "eve"], prose(9))
    assert story.send(message).fate is Fate.HELD
    notice = story.last("ada")
    assert notice["In-Reply-To"] == message["Message-ID"]
    assert notice["Auto-Submitted"] == "auto-replied"
    assert "TRIM" in notice and "WITHDRAW" in notice


def test_release_sends_it_once(story, secret):
    letter_id = story.flags()[0].letter_id
    story.do(held.release, letter_id)
    with pytest.raises(Refusal, match="no longer held"):
        story.do(held.release, letter_id)
    assert len(story.inbox("cleo", secret)) == 1
    assert not story.flags()


def test_reject_gives_the_reason_and_sends_nothing(story, secret):
    story.do(held.reject, story.flags()[0].letter_id, "Retell it, please.")
    assert "Retell it, please." in story.last("ben")
    assert not story.inbox("cleo")
    assert not story.flags()


@pytest.mark.parametrize("typed", ["TRIM", "Trim.", " *trim* \n\nSorry!"])
def test_trim_sends_only_the_senders_own_words(story, secret, typed):
    story.send(reply("ben", story.last("ben"), typed))
    assert story.inbox("cleo", "What do you make of Ada?")
    assert not story.inbox("cleo", secret[:30])
    assert not story.flags()


def test_trim_cuts_a_pasted_briefing(story):
    story.brief("ada", f"{prose(50)}\n\n{(passage := prose(40))}")
    story.send(letter("ada", "ben", f"Before it.\n\n{passage}\n\nAfter it."))
    story.send(reply("ada", story.last("ada"), "TRIM"))
    mail = story.last("ben")
    assert "Before it." in mail and "After it." in mail
    assert not set(passage.split()) & set(mail.text.split())


def test_trim_drops_a_recipient(story):
    text = story.write("ada", ["ben", "eve", "nobody"])
    story.send(reply("ada", story.last("ada"), "TRIM"))
    assert story.readers(text) == ["ben", "control", "north.control"]
    assert "HELD" in story.last("north.control")
    assert story.last("ben").addresses("To") == [address("ben")]


def test_trim_with_nobody_left_changes_nothing(story):
    text = story.write("ada", "eve")
    story.send(reply("ada", story.last("ada"), "TRIM"))
    assert "could not be trimmed" in story.last("ada")
    assert not story.inbox("eve", text)
    story.send(reply("ada", story.last("ada"), "WITHDRAW"))
    assert not story.flags()


def test_withdraw_is_final(story, secret):
    notice = story.last("ben")
    story.send(reply("ben", notice, "withdraw"))
    story.send(reply("ben", notice, "TRIM"))
    assert "already been withdrawn" in story.last("ben")
    assert not story.inbox("cleo")


@pytest.mark.parametrize("typed", ["Should I trim it?", "CONFIRM"])
def test_no_other_answer_frees_it(story, secret, typed):
    story.send(reply("ben", story.last("ben"), typed))
    assert not story.inbox("cleo")
    assert story.flags()


def test_a_question_about_the_notice_goes_to_control(story, secret):
    story.send(reply("ben", story.last("ben"), text := prose(9)))
    assert story.readers(text) == ["control", "north.control"]


def test_another_player_cannot_answer_the_notice(story, secret):
    story.send(reply("cleo", story.last("ben"), "WITHDRAW"))
    assert story.flags()[0].held


def test_a_release_still_heeds_a_tap_out(story):
    story.write("ada", "ben")
    story.send(reply_all("ben", story.last("ben"), prose(9)))
    story.send(reply_all("ada", story.last("ada"), text := prose(9), add=["eve"]))
    story.send(reply_all("ben", story.last("ben"), "Tap out"))
    assert story.do(held.release, story.flags()[0].letter_id).status is Status.PAUSED
    assert not story.inbox("ben", text)


def test_a_report_reaches_control_alone(story):
    story.write("ada", ["ben", "cleo"])
    story.send(reply_all("ben", story.last("ben"), f"REPORT\n{(why := prose(9))}"))
    assert story.readers(why) == ["control", "north.control"]
    [flag] = story.flags()
    assert (flag.policy, flag.sender.handle, flag.held) == ("report", "ada", False)
    story.do(held.dismiss, flag.id)
    assert not story.flags()


def test_a_report_about_a_control_reaches_the_safety_officer_alone(story):
    story.send(letter("north.control", "ben", "AS FERRYMAN\nPay up."))
    story.send(reply_all("ben", story.last("ben"), f"REPORT\n{(why := prose(9))}"))
    assert story.readers(why) == ["safety"]
    assert not story.flags()


def test_a_letter_to_nobody_cannot_be_released_as_sent(story):
    inbound = story.send(letter("ada", "bne", prose(9), cc=["control"]))
    with pytest.raises(Refusal, match="would reach nobody at bne@"):
        story.do(held.release, inbound.letter_id)


def test_trim_can_leave_the_control_it_was_written_to(story):
    text = story.write("ada", ["north.control", "bne"])
    story.send(reply("ada", story.last("ada"), "TRIM"))
    assert story.last("north.control", text).addresses("From") == [address("ada")]


def test_an_answer_with_no_ids_finds_its_letter_among_several(story):
    first = story.write("ada", ["ben", "eve"], subject="First")
    story.write("ada", ["ben", "eve"], subject="Second")
    story.send(letter("ada", "notices", "TRIM", subject="AW: Not sent yet: First"))
    assert [first in mail for mail in story.inbox("ben")] == [True]


def test_a_late_blind_copy_does_not_say_that_the_letter_went_nowhere(story):
    message = letter("ada", "ben", prose(9))
    story.send(message)
    story.send(message, ["cleo"])
    assert "do not send it to them again" in story.last("ada")
    assert "TRIM" not in story.last("ada")


def test_a_fresh_letter_may_be_headed_report(story):
    story.send(letter("ada", "ben", f"Report\n\n{(text := prose(9))}"))
    assert story.inbox("ben", text)
    assert not story.flags()


def test_trim_is_offered_only_if_somebody_would_be_left(story):
    story.write("ada", "eve")
    assert "TRIM" not in story.last("ada")
    story.write("ada", ["ben", "eve"])
    assert "TRIM" in story.last("ada")


def test_a_control_who_mistypes_is_not_told_to_wait_for_an_introduction(story):
    story.write("control", "adda")
    assert "Nobody has the address adda@" in story.last("control")
    assert "introduced" not in story.last("control")


def test_orders_copied_to_a_player_are_not_asked_for_twice(story):
    Table(story)
    story.send(letter("ben", ["orders", "ada"], "ACTION 1: Fish\nEffort: 1\nI fish.\nEND"))
    assert "CONFIRM" not in story.last("ben")
    story.send(reply("ben", story.last("ben"), "CONFIRM"))
    assert len(story.inbox("ben", "are entered")) == 1


@pytest.mark.parametrize("setting", ["flag", "off"])
def test_trim_removes_what_was_shown_though_the_rule_has_since_been_relaxed(story, setting):
    story.brief("ada", secret := prose(60))
    story.send(letter("ada", "ben", f"{(own := prose(9))}\n\n{secret}"))
    story.do(set_policy, "briefing", setting)
    story.do(held.trim, story.flags()[0].letter_id)
    assert secret[:40] not in story.last("ben", own)


def test_trim_removes_what_was_shown_though_the_text_is_now_public(story):
    story.brief("ada", secret := prose(60))
    story.send(letter("ada", "ben", f"{(own := prose(9))}\n\n{secret}"))
    story.do(mark_public, 1)
    story.do(held.trim, story.flags()[0].letter_id)
    assert secret[:40] not in story.last("ben", own)


@pytest.mark.parametrize("setting", ["hold", "off"])
def test_a_hold_of_the_first_release_is_trimmed_of_what_control_was_shown(story, setting):
    story.brief("ada", secret := prose(40))
    story.send(letter("ada", "ben", f"{(own := prose(9))}\n\n{secret}"))
    with story.game.writing() as work:
        work.session.get(Flag, 1).remedy = None
    with (
        story.game.writing() as work,
        Operations.context(MigrationContext.configure(work.session.connection())),
    ):
        runpy.run_path(str(Path(__file__).parents[4] / "alembic/versions/0018_remedies.py"))["upgrade"]()
    story.do(set_policy, "briefing", setting)
    story.do(held.trim, story.flags()[0].letter_id)
    assert secret[:40] not in story.last("ben", own)


def test_a_letter_trimmed_to_nothing_is_not_sent(story):
    story.brief("ada", secret := prose(60))
    story.send(letter("ada", "ben", f"“{secret}”"))
    with pytest.raises(Refusal, match="cannot be trimmed"):
        story.do(held.trim, story.flags()[0].letter_id)
    assert not story.inbox("ben")


@pytest.mark.parametrize("settle", [held.release, held.trim, held.reject])
def test_a_writer_who_has_been_recast_still_hears_what_became_of_their_letter(story, secret, settle):
    ben = story.member("ben")
    story.do(changes.recast, ben, "successor@home.example")
    before, to_successor = len(story.mail_to(ben.person_id)), len(story.inbox("ben"))
    story.do(settle, story.flags()[0].letter_id)
    [notice] = story.mail_to(ben.person_id)[before:]
    assert "A word" in notice["Subject"] and len(story.inbox("ben")) == to_successor
