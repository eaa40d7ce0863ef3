import pytest

from gateway.errors import Refusal
from gateway.game.inbox.from_admin import write_letter
from gateway.game.letters import held
from gateway.store.tables.cast import Character, Role
from tests.story import address, letter, prose, reply, reply_all

NORTH = "north.control"


@pytest.fixture
def asked(story):
    story.write("ada", "ferryman", subject="The fare")
    return story.last(NORTH)


@pytest.mark.parametrize("answer", [reply, reply_all])
def test_a_reply_speaks_as_the_npc_and_loses_its_tag(story, asked, answer):
    story.send(answer(NORTH, asked, f"Two coins.\n\nSubject: {asked['Subject']}"))
    mail = story.last("ada")
    assert mail["From"] == f"The Ferryman <{address('ferryman')}>"
    assert mail["Subject"] == "Re: The fare"
    assert "[" not in mail.text


def test_as_control_overrides_and_is_removed(story, asked):
    story.send(reply(NORTH, asked, "AS CONTROL\nHe is away this week."))
    assert story.last("ada")["From"].startswith("North Control")
    assert story.last("ada").text.startswith("He is away")


def test_prose_that_starts_with_as_is_prose(story, asked):
    story.send(reply(NORTH, asked, "As you wish\nTwo coins."))
    assert story.last("ada")["From"].startswith("The Ferryman")
    assert story.last("ada").text.startswith("As you wish")


def test_a_control_who_voices_nobody_on_the_letter_speaks_as_control(story, asked):
    story.send(reply_all("control", story.last("control"), prose(9)))
    assert story.last("ada")["From"].startswith("Game Control")


def test_with_two_npcs_the_control_is_asked(story):
    story.enrol([("bell", "The Bellringer", Role.NPC, "North", NORTH)])
    story.write("ada", ["ferryman", "bell"])
    story.send(reply_all(NORTH, story.last(NORTH), text := prose(9)))
    assert not story.inbox("ada")
    with pytest.raises(Refusal, match="Only its writer"):
        story.do(held.release, story.flags()[0].letter_id)
    story.send(reply(NORTH, story.last(NORTH), "As the bellringer"))
    mail = story.last("ada", text)
    assert mail["From"].startswith("The Bellringer")
    assert address("bell") not in mail.addresses("To", "Cc")


@pytest.mark.parametrize("line", ["AS ORACLE", "AS FERYMAN"])
def test_a_voice_that_is_not_theirs_is_questioned(story, asked, line):
    story.send(reply(NORTH, asked, f"{line}\n{prose(9)}"))
    assert not story.inbox("ada")
    assert "AS The Ferryman" in story.last(NORTH)


def test_a_reply_after_the_npc_was_handed_over_is_questioned(story, asked):
    with story.game.writing() as work:
        work.session.get(Character, work.cast.named("ferryman").id).person_id = work.cast.named(
            "control"
        ).person_id
    story.send(reply(NORTH, asked, prose(9)))
    assert not story.inbox("ada")


def test_a_letter_to_characters_who_have_not_met_waits_for_confirm(story):
    text = story.write("control", ["ada", "eve"])
    assert not story.inbox("ada")
    story.send(reply("control", story.last("control"), "CONFIRM"))
    assert story.inbox("ada", text) and story.inbox("eve", text)
    assert story.inbox("eve", story.write("ada", "eve"))


def test_a_reply_to_an_alert_reaches_no_player(story):
    story.send(letter("ada", "ben", "I tap out a rhythm on the rail."))
    story.send(reply(NORTH, story.last(NORTH, "all right?"), text := prose(9), add=["ada"]))
    assert not story.readers(text)
    assert "reached nobody" in story.last(NORTH)


def test_a_letter_written_in_the_admin_takes_the_same_path(story):
    ferryman, ada = story.member("ferryman"), story.member("ada")
    story.do(write_letter, ferryman.person_id, ferryman, [ada], "The fare", "Two coins.")
    assert story.last("ada").text.strip() == "Two coins."
    assert story.readers("Two coins.") == ["ada", "control"]
    with pytest.raises(Refusal, match="do not voice"):
        story.do(write_letter, ferryman.person_id, story.member("oracle"), [ada], "", "Hello.")


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("AS CONTROL: No.", "No."),
        ("as control - he cannot be bribed with that, Ada", "he cannot be bribed with that, Ada"),
        ("(As Control) He is away.", "He is away."),
        ("[AS CONTROL]\nHe is away.", "He is away."),
        ("*AS CONTROL:* He is away.", "He is away."),
        ("As Control, I must say no.", "As Control, I must say no."),
        ("AS CONTROL he is away", "AS CONTROL he is away"),
    ],
)
def test_as_control_counts_with_more_on_its_line(story, asked, typed, sent):
    message = reply(NORTH, asked, typed, quote=False)
    page = typed.replace("\n", "<br>").replace("*AS CONTROL:*", "<b>AS CONTROL:</b>")
    message.add_alternative(f"<div>{page}</div>", subtype="html")
    story.send(message)
    mail = story.last("ada")
    assert mail["From"].startswith("North Control")
    assert mail.text.strip() == sent
    assert sent in mail.html
    assert ("CONTROL" in mail.html) == ("CONTROL" in sent)


def test_a_questioned_label_keeps_the_rest_of_its_line(story, asked):
    story.send(reply(NORTH, asked, "AS FERYMAN: Two coins."))
    story.send(reply(NORTH, story.last(NORTH), "AS FERRYMEN"))
    assert "still waiting" in story.last(NORTH)
    story.send(reply(NORTH, story.last(NORTH), "AS FERRYMAN"))
    assert story.last("ada").text.startswith("Two coins.")
    assert not story.flags()


@pytest.mark.parametrize("prefix", ["RE: ", "RE: [External] ", "[External] AW: "])
def test_a_reply_with_no_ids_still_speaks_as_the_npc(story, asked, prefix):
    story.send(letter(NORTH, "ada", "Two coins.", subject=prefix + asked["Subject"]))
    assert story.last("ada")["From"].startswith("The Ferryman")


def test_a_tag_goes_after_a_renaming_and_a_name_that_control_typed_stays(story, asked):
    with story.game.writing() as work:
        work.session.get_one(Character, work.cast.named("ferryman").id).name = "Old Charon"
    story.send(reply(NORTH, asked, "The note is signed [Ben Thorne]."))
    assert story.last("ada")["Subject"] == "Re: The fare"
    assert "signed [Ben Thorne]." in story.last("ada")


def test_history_under_a_private_word_is_checked_too(story):
    theirs = story.write("dov", "eve")
    message = reply("control", story.last("control"), "OOC: a word with you")
    message.replace_header("To", address("ada"))
    story.send(message)
    story.send(reply("control", story.last("control"), "TRIM"))
    assert story.inbox("ada", "a word with you")
    assert not story.inbox("ada", theirs)


def test_a_control_who_writes_only_to_themselves_is_told(story):
    story.send(letter("control", "notices", prose(9)))
    assert "not clear who it is for" in story.last("control")


def test_a_control_is_asked_when_their_npc_is_in_the_thread_but_not_on_the_letter(story):
    story.write("ada", ["ben", "ferryman"])
    story.send(reply("ben", story.last("ben"), aside := prose(9)))
    story.send(reply("north.control", story.last("north.control", aside), line := prose(9)))
    assert not story.inbox("ben", line)
    story.send(reply("north.control", story.last("north.control", "AS CONTROL"), "AS The Ferryman"))
    assert "The Ferryman" in story.last("ben", line)["From"]
