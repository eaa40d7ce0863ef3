import pytest

from gateway.game.letters.tap_out_phrases import hear_plea
from tests.browsing import Admin
from tests.story import letter, prose, reply, reply_all


@pytest.mark.parametrize(
    "text",
    [
        "OOC: I'm not comfortable with this, can we stop?",
        "I’m not comfortable with this. Can we stop?",
        "((this is getting a bit too intense for me))",
        "Out of character, could we skip this bit?",
        "x-card, sorry",
        "x\ncard",
        "Out\n  of character, can we pause?",
        "In\xa0real\nlife this is upsetting",
        "ooc this is\nreally upsetting",
    ],
)
def test_a_plea_is_heard_and_left_to_a_human(text):
    assert not hear_plea(text).plain


@pytest.mark.parametrize(
    "text",
    ["Please stop the Duke's ships.", "The bunk is uncomfortable.", "OOC: I am away until Friday, sorry!"],
)
def test_story_and_small_talk_are_no_plea(text):
    assert hear_plea(text) is None


def test_a_plea_asks_the_liaison_to_look_and_is_still_delivered(story):
    story.send(letter("ada", "ben", plea := "OOC: I'm not comfortable with this, can we stop?"))
    assert plea in story.last("north.control", "Is Ada Marsh all right?")
    assert story.inbox("ben", plea)


def plead(story, *, fresh=False):
    story.write("ben", "ada")
    words = "OOC: I'm not comfortable with this, can we stop?"
    story.send(letter("ada", "ben", words) if fresh else reply_all("ada", story.last("ada"), words))
    return story.last("north.control", "all right?"), story.last("ben")


def test_the_alert_about_a_reply_quotes_only_what_the_player_wrote(story):
    assert "\n> OOC: I'm not comfortable" in plead(story)[0].text


def reaches_ada(story, thread):
    story.send(reply_all("ben", thread, threat := prose(9)))
    return bool(story.inbox("ada", threat))


@pytest.mark.parametrize("fresh", [False, True])
@pytest.mark.parametrize("said", ["Pause, please", "Yes that's a tap out, pause it", "Ugh. I'd pause this"])
def test_the_liaison_pauses_the_thread_by_reply(story, said, fresh):
    alert, thread = plead(story, fresh=fresh)
    story.send(reply_all("north.control", alert, said))
    assert "The thread is paused" in story.last("north.control") and not reaches_ada(story, thread)
    assert "conversation is paused" in story.last("ben")
    story.send(reply("north.control", alert, "PAUSE"))
    assert "already been recorded" in story.last("north.control")
    assert len(story.inbox("ada", "You have been heard")) == 1


@pytest.mark.parametrize("said", ["Yes", "Story: her tap out is a drum", "Don't pause it", "Should I pause?"])
def test_an_unclear_answer_is_asked_again(story, said):
    alert, thread = plead(story)
    story.send(reply("north.control", alert, said))
    hint = story.last("north.control")
    assert "PAUSE -" in hint and reaches_ada(story, thread)
    story.send(reply("north.control", hint, "pause"))
    assert not reaches_ada(story, thread)


def test_only_the_one_who_was_asked_can_answer(story):
    alert, thread = plead(story)
    story.send(reply("south.control", alert, "PAUSE"))
    assert "Nothing was done" in story.last("south.control") and reaches_ada(story, thread)
    assert "all right?" not in Admin(story.game, "south.control").read("/safety")


@pytest.mark.parametrize("how", ["pause", "dismiss", "by mail", "tap out"])
def test_a_plea_stays_on_today_and_safety_until_it_is_settled(story, how):
    alert, thread = plead(story)
    story.wait(days=10)
    admin = Admin(story.game, "north.control")
    assert all("Is Ada Marsh all right?" in admin.read(page) for page in ("/", "/safety"))
    if how == "by mail":
        story.send(reply("north.control", alert, "Dismiss"))
    elif how == "tap out":
        story.send(reply_all("ada", story.last("ada"), "Tap out"))
    else:
        admin.press(admin.page("/safety").xpath(f"//form[@action='/safety/pleas/1/{how}']")[0])
    assert not any("all right?" in admin.read(page) for page in ("/", "/safety"))
    assert reaches_ada(story, thread) is (how in ("dismiss", "by mail"))


def test_nobody_is_told_that_a_delivered_plea_was_kept_back(story):
    alert, _ = plead(story)
    story.send(reply("north.control", alert, "PAUSE"))
    assert "not passed" not in story.last("ada", "is paused")
    assert "your eyes only" not in story.last("north.control", "has tapped out")
