from gateway.game.letters import held
from tests.story import CAST, Story, reply


def test_a_held_letter_goes_to_its_writers_control_and_after_two_hours_to_game_control(story):
    text = story.write("ada", "dov")
    story.write("cleo", "nobody", subject="Settled")
    story.do(held.reject, story.flags()[-1].letter_id)
    story.wait(hours=1)
    assert story.readers(text) == ["north.control"]

    story.wait(hours=1)
    story.wait(days=1)
    assert story.readers(text) == ["control", "north.control"] and len(story.inbox("control")) == 1
    story.send(reply("control", story.last("control"), "RELEASE"))
    assert story.readers(text) == ["control", "dov", "north.control", "south.control"]


def test_a_lone_control_is_reminded_once_of_letters_left_waiting(tmp_path):
    story = Story(tmp_path / "alone", cast=[row for row in CAST if row[0] in ("control", "ada", "ben")])
    story.write("ada", "nobody", subject="First")
    story.wait(hours=1)
    story.write("ben", "nobody", subject="Second")
    assert story.readers("waiting for Control") == []

    story.wait(hours=1)
    story.wait(days=1)
    assert story.readers("waiting for Control") == ["control"]
    assert "2 letters are waiting" in story.last("control")
    story.close()
