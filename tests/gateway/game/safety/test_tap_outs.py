import pytest

from gateway.errors import Refusal
from gateway.game.admin import safety
from gateway.game.audience.belonging import may_read
from gateway.game.letters.tap_out_phrases import hear_tap_out
from gateway.store.tables.letters import Letter, Privacy
from tests.story import follow_up, letter, prose, reply, reply_all
from tests.turning import Table


@pytest.mark.parametrize(
    "text",
    [
        "tap out",
        "TAP OUT!",
        "Tapout",
        "I’m tapping out.",
        "im tapping out sorry",
        "Sorry, I need to tap out of this conversation",
        "This is too much for me, tapping out",
        "this is too much and I want to tap out",
        "(OOC: tapping out here)",
        "I am tapping out because it is close to home",
        "Can I tap out please?",
        "*taps out*",
        "I need to tap out for a bit",
        "Tapping out of the torture scene",
        "I'm tapping out and would rather not say why",
        "I’m gonna go ahead and tap out",
        "If it's all the same to you, I'm tapping out",
        "tap out tap out",
        "I'd like to tap out\nThe spiders are too much.",
    ],
)
def test_a_plain_tap_out_needs_no_syntax(text):
    assert hear_tap_out(text).plain


@pytest.mark.parametrize(
    "text",
    [
        "I tap out a rhythm on the hull.",
        "I tap out\na rhythm on the hull.",
        "She is tapping out the ash from her pipe.",
        "I am not tapping out.",
        "If it gets too much, just tap out.",
        "No more gold from me, I'm tapped out.",
        "Tell me if I need to tap out for any reason",
        "When the guard has gone past the door for the last time I tap out\nthree knocks.",
        "How do I tap out if I need to?",
    ],
)
def test_the_words_inside_a_sentence_are_only_a_perhaps(text):
    assert not hear_tap_out(text).plain


@pytest.fixture
def thread(story):
    story.write("ada", ["ben", "cleo"], subject="The pit")
    return story.last("ben")


def test_a_tap_out_pauses_the_thread_and_names_nobody(story, thread):
    story.send(reply_all("ben", thread, f"I'm tapping out.\n\n{(why := prose(9))}"))
    assert story.readers(why) == ["north.control"]
    assert "You have been heard" in story.last("ben")
    for other in ("ada", "cleo"):
        assert "paused" in story.last(other)
        assert "Ben" not in story.last(other)
    story.send(reply_all("cleo", thread, after := prose(9)))
    assert not story.readers(after)


def test_a_follow_up_with_no_message_ids_is_paused_too(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    assert not story.readers(story.write("ada", "ben", subject="Re: The pit"))


@pytest.mark.parametrize("label", ["AS FERRYMAN\n", ""])
def test_an_npcs_follow_up_with_no_message_ids_is_paused_too(story, label):
    story.send(letter("north.control", "ada", f"AS FERRYMAN\n{prose(9)}", "The toll"))
    story.send(reply_all("ada", story.last("ada"), "Tap out"))
    story.send(letter("north.control", "ada", label + (after := prose(9)), "Re: The toll"))
    assert not story.readers(after)


@pytest.mark.parametrize(
    ("writer", "reader", "in_game"),
    [("ada", "north.control", ["ben"]), ("north.control", "ada", ["ada", "ben"])],
)
def test_a_private_reply_with_no_message_ids_stays_private_beside_a_game_letter(
    story, writer, reader, in_game
):
    story.send(letter("ada", "north.control", f"OOC: {prose(9)}", "The pit"))
    story.send(reply("north.control", story.last("north.control"), prose(9)))
    story.write(writer, in_game, subject="The pit")
    assert story.readers(story.write(writer, reader, subject="Re: The pit")) == [reader]


def test_queued_mail_is_paused_too_and_goes_when_the_player_reopens(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    acknowledgement = story.last("ben")
    story.send(reply_all("cleo", thread, after := prose(9)))
    assert not story.inbox("ben", thread.text)
    story.send(reply("cleo", acknowledgement, "REOPEN", quote=False))
    assert not story.readers(after)
    story.send(reply("ben", acknowledgement, "REOPEN"))
    assert story.inbox("ben", thread.text)
    assert story.inbox("ben", after)


def test_a_group_can_go_on_without_the_player(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    story.go_on_without("ben")
    story.send(reply_all("cleo", thread, after := prose(9)))
    assert story.readers(after) == ["ada", "control", "north.control"]


def test_a_group_goes_on_only_once_the_player_has_been_told_what_that_shows_and_agrees(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    heard = story.last("ben")
    assert "may still guess" not in heard
    story.send(reply("ben", heard, "LEAVE THREAD"))
    story.do(safety.ask_to_go_on, 1, actor="north.control")
    asked = story.last("ben", "the others can tell that it was you")
    with pytest.raises(Refusal, match="asked already"):
        story.do(safety.ask_to_go_on, 1, actor="north.control")
    story.send(reply_all("cleo", thread, waiting := prose(9)))
    story.send(reply("ben", asked, doubt := prose(9)))
    assert not story.readers(waiting) and story.readers(doubt) == ["north.control"]
    story.send(reply("ben", asked, "leave thread"))
    assert story.inbox("ada", waiting) and not story.inbox("ben", waiting)
    story.send(reply("ben", story.last("ben", "You have left"), "REOPEN"))
    story.send(reply_all("cleo", thread, again := prose(9)))
    assert story.inbox("ben", again)


def test_control_cannot_reopen_a_thread_of_two(story):
    story.write("ada", "ben")
    story.send(reply("ben", story.last("ben"), "Tap out"))
    assert "may still guess" in story.last("ben")
    with pytest.raises(Refusal, match="not a group thread"):
        story.go_on_without("ben")


def test_a_tap_out_in_a_new_subject_counts(story, thread):
    message = reply_all("ben", thread, text := prose(9))
    message.replace_header("Subject", "Tapping out")
    story.send(message)
    assert story.readers(text) == ["north.control"]


def test_story_words_alert_a_human_and_pause_nothing(story, thread):
    story.send(reply_all("ben", thread, "I tap out a rhythm."))
    assert story.inbox("ada", "I tap out a rhythm.")
    assert story.inbox("north.control", "all right?")
    story.send(reply_all("ada", story.last("ada"), prose(9)))
    assert len(story.inbox("north.control", "all right?")) == 1


def test_the_officer_is_alerted_even_if_they_wrote_in_the_thread_too(story):
    mail = story.last("safety", story.write("north.control", ["ada", "safety"]))
    story.send(reply_all("safety", mail, prose(9)))
    story.send(reply_all("ada", story.last("ada"), f"I am tapping out. {(why := prose(9))}"))
    assert story.readers(why) == ["safety"]


def test_the_officer_is_alerted_when_the_liaison_wrote_in_the_thread(story):
    story.send(letter("north.control", "ben", "AS FERRYMAN\nPay up."))
    story.send(reply("ben", story.last("ben"), f"Tap out.\n{(why := prose(9))}"))
    assert story.readers(why) == ["safety"]
    story.send(reply("ben", story.last("ben"), more := prose(9)))
    assert story.readers(more) == ["safety"]


def test_mail_with_the_officer_is_closed_to_controls_both_ways(story):
    inbound = story.send(letter("ada", "safety", f"I'm tapping out. {(text := prose(9))}"))
    story.send(reply_all("safety", story.last("safety"), answer := prose(9)))
    assert story.inbox("ada", answer)
    assert story.readers(text) == ["ada", "safety"]
    assert not story.inbox("north.control") and not story.inbox("control")
    assert inbound.privacy is Privacy.SAFETY

    def readable(work):
        return may_read(work, work.session.get(Letter, inbound.letter_id))

    assert story.do(readable, actor="safety")
    assert not story.do(readable, actor="control")


def test_adding_the_officer_removes_no_control(story):
    assert story.readers(story.write("ada", ["ben", "safety"])) == [
        "ben",
        "control",
        "north.control",
        "safety",
    ]


def test_ooc_is_private_with_a_liaison_and_exempts_nothing_between_players(story):
    assert story.readers(story.write("ada", "north.control", subject="OOC: a worry")) == ["north.control"]
    story.send(reply("north.control", story.last("north.control"), answer := prose(9)))
    assert story.readers(answer) == ["ada"]
    assert story.readers(story.write("ada", "ben", subject="OOC")) == ["ben", "control", "north.control"]


def test_what_a_player_adds_after_tapping_out_never_reaches_the_others(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    story.send(reply_all("ben", thread, why := prose(9)))
    assert "will not be" in story.last("ben")
    story.go_on_without("ben")
    assert story.readers(why) == ["north.control"]


def test_reopen_works_as_a_reply_to_the_thread_itself(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    story.send(reply_all("ben", thread, "REOPEN"))
    story.send(reply_all("cleo", thread, after := prose(9)))
    assert story.inbox("ada", after)
    assert not story.inbox("ada", "REOPEN")


def test_a_letter_only_for_the_player_who_left_is_kept_back_without_singling_them_out(story, thread):
    story.send(reply_all("ada", thread, "tap out"))
    story.go_on_without("ada")
    before = story.inbox("ben")
    story.send(reply("ben", thread, text := prose(9)))
    assert story.inbox("ben") == before and story.readers("was kept back") == ["north.control"]
    assert not story.readers(text)


def test_a_tap_out_sent_to_another_control_keeps_its_words_from_the_liaison(story):
    story.send(letter("ada", "control", f"I'm tapping out.\n\n{(why := prose(9))}"))
    assert story.readers(why) == ["control"]
    assert "has tapped out" in story.last("north.control")


@pytest.mark.parametrize("words", ["He ignored my wish to tap out quietly.", "I tapped out because of him."])
def test_talking_of_a_tap_out_in_private_alerts_nobody_else(story, words):
    story.send(letter("ada", "control", words, subject="OOC"))
    assert story.inbox("control", words)
    assert not story.inbox("north.control")


def test_a_tap_out_in_answer_to_a_notice_about_safety_mail_reaches_only_the_officer(story):
    story.write("north.control", "ada")
    story.send(reply("ada", story.last("ada"), "REPORT"))
    story.send(reply("ada", story.last("ada"), f"I want to tap out. {(why := prose(9))}"))
    assert story.readers(why) == ["safety"]
    assert not story.inbox("north.control")


def test_an_answer_to_the_acknowledgement_is_private_even_with_no_ids(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    story.send(letter("ben", "notices", why := prose(9), subject="RE: You have been heard"))
    assert story.readers(why) == ["north.control"]


def test_mail_to_the_bare_address_under_the_officers_name_is_closed(story_with):
    story = story_with(fixed_from="true", mailbox_name="game")
    message = letter("ada", "game", prose(9))
    message.replace_header("To", "\"'Safety Officer'\" <game@isles.example>")
    assert story.send(message).privacy is Privacy.SAFETY


def test_a_follow_up_to_ones_own_tap_out_goes_without_it_once_reopened(story, thread):
    story.send(own := reply_all("ben", thread, f"Tap out. {(why := prose(9))}"))
    story.send(reply("ben", story.last("ben"), "REOPEN"))
    story.send(follow_up("ben", own, text := prose(9)))
    assert story.inbox("ada", text)
    assert story.readers(why) == ["north.control"]


def test_a_follow_up_to_ones_own_report_never_reaches_the_player_it_is_about(story, thread):
    story.send(own := reply_all("ben", thread, f"REPORT\n{(why := prose(9))}"))
    story.send(follow_up("ben", own, more := prose(9)))
    assert story.readers(more) == ["control", "north.control"]
    assert not story.inbox("ada", why)
    assert "part of it" in story.last("ben")


@pytest.mark.parametrize("typed", ["saftey", "safety.officer"])
def test_a_mistyped_safety_address_still_reaches_the_officer_alone(story, typed):
    assert story.readers(story.write("ada", typed)) == ["safety"]
    assert not story.flags()


def test_orders_sent_to_control_with_a_tap_out_are_still_entered(story):
    Table(story)
    story.send(letter("ada", "north.control", "ACTION 1: Fish\nEffort: 1\nI fish.\nEND\n\nI'm tapping out."))
    assert "are entered" in story.last("ada")


def test_what_a_player_adds_after_tapping_out_cannot_be_pasted_to_another(story, thread):
    story.send(reply_all("ben", thread, "Tap out"))
    story.send(reply_all("ben", thread, why := prose(20)))
    story.send(letter("north.control", "ada", why))
    assert not story.inbox("ada", why)


def test_a_word_to_one_control_in_a_thread_that_its_writer_tapped_out_of_is_not_copied(story, thread):
    story.send(own := reply_all("ben", thread, "Tap out"))
    message = follow_up("ben", own, why := prose(9))
    message.replace_header("To", "south.control@isles.example")
    del message["Cc"]
    story.send(message)
    assert story.readers(why) == ["south.control"]


def test_an_afterthought_stays_private_in_the_officers_thread_which_is_never_paused(story):
    mail = story.last("ada", story.write("safety", ["ada", "ben"]))
    story.send(reply_all("ada", mail, "I'm tapping out."))
    story.send(reply_all("ada", mail, why := prose(20), quote=False))
    assert story.readers(why) == ["north.control"]
    story.send(reply("ada", mail, answer := prose(20)))
    assert story.readers(answer) == ["safety"]


def test_an_afterthought_stays_private_under_a_handout(story):
    story.brief("ada", prose(30))
    mail = story.last("ada")
    story.send(reply("ada", mail, "I'm tapping out.", add=["ben"]))
    story.send(reply("ada", mail, why := prose(20), add=["ben"], quote=False))
    assert story.readers(why) == ["north.control"]
