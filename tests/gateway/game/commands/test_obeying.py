from contextlib import closing

import pytest

from gateway.errors import Refusal
from gateway.game.commands.table import Word, a_control
from gateway.game.ruleset import Outcome
from gateway.store.tables.inbox import Fate
from tests.ordering_by_mail import RAID, opened, order, orders_of
from tests.story import Story, follow_up, forward, letter, prose, real, reply, reply_all

CONTROL = "north.control"


@pytest.fixture
def held(story):
    """The text of a letter from Ada that waits, since she has not met Dov."""
    return story.write("ada", ["ben", "dov"])


@pytest.mark.parametrize("said", ["Withdraw please", "WITHDRAW, sorry", "Hello,\n\nWİTHDRAW。"])
def test_a_reply_to_a_notice_is_read_generously(story, held, said):
    story.send(reply_all("ada", story.last("ada"), said))
    assert story.last("ada")["Subject"].startswith("Withdrawn")


def test_any_other_reply_goes_to_control_and_is_told_the_words_that_work(story, held):
    story.send(reply("ada", story.last("ada"), question := prose(9)))
    hint = story.last("ada")
    assert story.inbox(CONTROL, question) and "has gone to" in hint
    assert "WITHDRAW -" in hint and "TRIM -" in hint and "CONFIRM" not in hint and "RELEASE" not in hint
    story.send(reply("ada", hint, "oops sorry! trim pls"))
    assert story.inbox("ben", held)


def test_an_unmarked_away_message_does_not_answer_hints_for_ever(story, held):
    for _ in range(5):
        story.send(reply("ada", story.last("ada"), prose(9)))
    assert len(story.inbox("ada", "has gone to")) == 2


@pytest.mark.parametrize("colleague", ["south.control", real("south.control")])
def test_an_answer_that_is_copied_to_a_colleague_decides_nothing(story, held, colleague):
    story.send(reply_all(CONTROL, story.last(CONTROL), f"Reject.\n\n{(note := prose(9))}", add=[colleague]))
    assert story.flags() and not story.inbox("ada", note)
    assert "REJECT -" in story.last(CONTROL)


@pytest.mark.parametrize("to", ["control", "notices"])
def test_a_forwarded_alert_decides_nothing(story, held, to):
    alert = story.last(CONTROL)
    question = forward(CONTROL, alert, to, "Release, he is the secret heir.")
    question["In-Reply-To"] = alert["Message-ID"]
    story.send(question)
    assert not story.inbox("ben", held) and not story.inbox("ada", "secret heir")
    assert "RELEASE -" in story.last(CONTROL)


def test_a_control_is_shown_what_was_left_out_of_their_reason(story, held):
    story.send(reply(CONTROL, story.last(CONTROL), "REJECT\nYou have not met.\n\nRobin\n12 Mill Lane"))
    assert "You have not met." in story.last("ada") and "Mill Lane" not in story.last("ada")
    assert "left out, and no player has it: Robin 12 Mill Lane" in story.last(CONTROL)


def test_a_writers_own_address_is_no_reader(story):
    story.send(letter(CONTROL, "orders", "HELP"))
    story.send(reply_all(CONTROL, story.last(CONTROL), "Digest, please"))
    assert story.last(CONTROL)["Subject"] == "You will get a daily digest"


@pytest.mark.parametrize(
    "said, hint",
    [("Withdraw.", "only in reply to"), ("STATUS", "with STATUS"), ("RELEASE", "not one of your words")],
)
def test_a_players_misplaced_word_reaches_no_player(story, said, hint):
    story.write("ada", "ben")
    story.send(reply_all("ben", story.last("ben"), said))
    assert hint in story.last("ben") and not story.inbox("ada")


@pytest.mark.parametrize(
    "said", ["Yes.", "NO!", "Help!", "Release!", "Withdraw, please", "Withdraw.\nYou have until the dawn."]
)
def test_story_that_opens_with_a_word_is_story(story, said):
    story.write("ada", "ben")
    story.send(reply_all("ben", story.last("ben"), said))
    assert story.inbox("ada", said) and len(story.inbox("ben")) == 1


@pytest.mark.parametrize("said", ["REPORT 🚩", "ＲＥＰＯＲＴ", "Hi,\nReport。"])
def test_a_report_with_marks_never_reaches_the_accused(story, said):
    story.write("ada", "ben")
    story.send(reply_all("ben", story.last("ben"), said))
    assert [flag.policy for flag in story.flags()] == ["report"] and not story.inbox("ada")


def test_a_new_word_takes_one_row_and_one_handler(story, monkeypatch):
    def ring(work, message, said, _):
        work.audit("Rang.")
        if not said.rest.strip():
            raise Refusal("Say which bell.")
        return Outcome(Fate.ANSWERED, said.rest.strip())

    row = Word(("RING BELL",), a_control, "help_ring", ring, arguments="NAME")
    (folder := story.game.home / "wording/notices").mkdir(parents=True)
    (folder / "sentence_parts.txt").write_text("{% macro help_ring() %}ring that bell{% endmacro %}")
    monkeypatch.setattr(story.game.ruleset, "mail_words", (row,))
    assert story.send(letter(CONTROL, "orders", "Hi!\nRing bell Old Tom")).reason == "Old Tom"
    story.send(letter(CONTROL, "orders", "RING BELL"))
    assert "Say which bell." in story.last(CONTROL)
    story.send(letter(CONTROL, "orders", "HELP"))
    assert "RING BELL NAME: ring that bell." in story.last(CONTROL).text


@pytest.mark.parametrize("label", ["AS CONTROL\n", "As Control: ", "Dear Ada,\n\nAS CONTROL\n"])
def test_a_follow_up_keeps_its_voice_and_quotes_no_label(story, label):
    story.write("ada", "ferryman")
    story.send(ruling := reply_all(CONTROL, story.last(CONTROL), f"{label}{(first := prose(9))}"))
    story.send(follow_up(CONTROL, ruling, prose(9)))
    assert len(story.inbox("ada", first)) == 2
    for got in story.inbox("ada"):
        assert "North Control" in got["From"] and "as control" not in got.text.lower()


@pytest.mark.parametrize("said", ["WITHDRAW", "Withdraw please", "trim pls\n\nAda"])
def test_a_fresh_answer_to_the_orders_desk_gets_one_hint_and_goes_to_control(story, held, said):
    before = len(story.inbox("ada"))
    story.send(letter("ada", "orders", said))
    [hint] = story.inbox("ada")[before:]
    assert "has gone to" in hint and "works only in reply to the mail that offers it" in hint
    assert story.flags() and story.inbox(CONTROL, said)


def test_a_hint_shows_what_must_follow_a_request(story):
    story.send(letter("ada", "orders", "NEW ADDRESS"))
    assert "with NEW ADDRESS YOUR-EMAIL" in story.last("ada")


def test_a_request_that_only_control_can_meet_is_not_told_to_try_again(story):
    story.send(letter("ada", "orders", "RESEND BRIEFING"))
    assert "gone to Control" in story.last("ada") and not story.inbox("ada", "it will be done")


def test_a_thumbs_up_on_an_alert_is_told_the_words_that_work(story, held):
    story.send(reply(CONTROL, story.last(CONTROL), "👍"))
    assert "RELEASE -" in story.last(CONTROL) and story.flags()
    story.send(reply(CONTROL, story.last(CONTROL), "release"))
    assert story.send(reply(CONTROL, story.last(CONTROL, "has been sent"), "👍")).fate is Fate.IGNORED


@pytest.mark.parametrize("rules", ["tempest", "letters", "pangolune"])
def test_a_players_help_lists_their_requests_from_the_table(tmp_path, rules):
    with closing(Story(tmp_path, rules=rules)) as story:
        story.send(letter("ada", "orders", "help pls\n\nAda"))
        mail = story.last("ada")
    for part in (mail.text, mail.html):
        assert "your briefings and handbooks again" in part and "STATUS" in part and "RELEASE" not in part


def test_help_with_a_remark_below_it_reaches_control_too(story):
    story.send(letter("ada", "orders", "Help!\nI do not get how effort works"))
    assert story.inbox("ada", "How to give orders") and story.inbox(CONTROL, "how effort works")


def test_a_report_is_not_called_a_letter_that_has_been_sent(story):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "REPORT\n\n-- \nSam Trueborn\n07700 900123"))
    assert story.inbox("ada", "Control alone") and not story.inbox("ada", "has been sent")


@pytest.mark.parametrize(
    "writer, said",
    [
        ("ben", "NEW ADDRESS kept@apart.example"),
        ("ben", "Hi,\n\nMy new address is kept@apart.example"),
        (CONTROL, "NEW ADDRESS Cleo kept@apart.example"),
        (CONTROL, "INTRODUCE Ada TO The Oracle"),
    ],
)
def test_a_request_with_arguments_reaches_no_player_by_reply_all(story, writer, said):
    story.write("ada", "ben")
    story.send(reply_all(writer, story.last(writer), said))
    assert not story.readers(said) and story.last(writer)["Subject"].startswith("Not sent")


@pytest.mark.parametrize(
    "writer, said",
    [
        ("ada", "NEW ADDRESS: the loft above the chandler's."),
        ("ada", "New address for you: cleo@isles.example"),
        (CONTROL, "INTRODUCE YOURSELF, stranger."),
    ],
)
def test_story_that_only_opens_like_such_a_request_is_story(story, writer, said):
    story.send(letter(writer, "ben", said))
    assert story.inbox("ben", said)


def test_undo_in_answer_to_a_held_letter_leaves_the_orders_alone(story):
    order(opened(story), RAID)
    story.write("ada", ["ben", "dov"])
    story.send(reply("ada", story.last("ada"), "UNDO"))
    assert orders_of(story).actions and "WITHDRAW -" in story.last("ada")


def test_the_labels_of_hints_do_not_pile_up(story, held):
    for _ in range(2):
        story.send(reply("ada", story.last("ada"), "RELEASE"))
    assert story.last("ada")["Subject"] == "Passed on: Not sent yet: A word"


@pytest.mark.parametrize("said", ["Reject, thanks\n\nSam", "REJECT\nToo soon.\n- Sam Trueborn"])
def test_a_controls_own_name_is_no_part_of_their_reason(story, held, said):
    story.send(reply(CONTROL, story.last(CONTROL), said))
    told = story.last("ada")
    assert "Sam" not in told.text and ("Too soon." in told) == ("Too soon." in said)
    assert "left out" in story.last(CONTROL)


def test_a_reason_may_tell_the_player_what_they_cannot_do(story, held):
    story.send(reply(CONTROL, story.last(CONTROL), "Reject, you can't write to him yet"))
    assert story.inbox("ada", "you can't write to him yet")


def test_a_voice_may_be_chosen_politely(story):
    text = f"AS Oracle\n{(words := prose(9))}"
    story.send(letter(CONTROL, "ada", text))
    story.send(reply(CONTROL, story.last(CONTROL), "as the ferryman, please"))
    assert "Ferryman" in story.last("ada", words)["From"]


@pytest.mark.parametrize("word", ["TRIM", "RELEASE"])
def test_a_misplaced_word_gets_one_reply_while_a_draft_waits(story, word):
    draft = order(opened(story), "two dice on raiding the customs house with my quick fingers")
    before = len(story.inbox("ada"))
    story.send(reply("ada", draft, word))
    (answer,) = story.inbox("ada")[before:]
    assert "gone to Control" in answer and "Reply YES" in answer
