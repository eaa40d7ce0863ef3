"""A lender or teacher is asked once, and Control hears who missed a whole turn."""

from gateway.rulesets.tempest.schedule import close_turn
from tests.ordering_by_mail import answer, opened, order, orders_of
from tests.story import letter, prose, reply

ASKED = "counting on you"


def action(line):
    return f"ACTION 1: Ambush the envoy\nEffort: 3\n{line}\nBy night.\nEND\nEXPLORE B3"


def test_a_lender_is_asked_once_and_may_say_yes(story):
    opened(story)
    for text in (action("Using: sabre from Ben"), "CANCEL ACTION 1", action("Using: Sabre from Ben")):
        order(story, text)
    [asked] = story.inbox("ben", ASKED)
    assert "LEND%20Sabre%20TO%20Ada%20Marsh" in asked.html and "Ambush" not in asked
    story.send(reply("ben", asked, "Yes!"))
    assert orders_of(story).actions[0].dice[0].item.name == "Sabre"
    assert "Nothing was entered" in answer(story, reply("ben", asked, "yes"), "ben")


def test_a_teacher_in_another_region_is_asked(story):
    story.introduce("ada", "eve")
    order(opened(story), action("Learning from: Eve"))
    story.send(reply("eve", story.last("eve", ASKED), "YES"))
    assert orders_of(story, "eve").pupil_ids == (story.member("ada").id,)


def test_the_asker_learns_nothing_of_the_lenders_sheet(story):
    opened(story)
    real, made_up = (order(story, action(f"Using: {item} from Ben")) for item in ("Sabre", "Tiara"))
    assert real.text.count("is pending") == made_up.text.count("is pending") == 1
    asked = story.last("ben", ASKED)
    assert "matches nothing" in asked and "Tiara" not in asked


def test_nobody_is_asked_for_what_they_have_agreed(story):
    order(opened(story), "LEND Sabre TO Ada", "ben")
    order(story, action("Using: Sabre from Ben"))
    assert not story.inbox("ben", ASKED)


def test_the_reminder_says_who_has_not_answered(story):
    order(opened(story), action("Using: Sabre from Ben"))
    order(story, action("Using: Star Chart"), "cleo")
    for _ in range(14):
        story.wait(hours=12)
    [reminder] = story.inbox("ada", "Reminder")
    assert "still waiting for Ben Thorne" in reminder and "to spend" not in reminder
    assert not story.inbox("cleo", "Reminder")


def test_control_hears_once_who_missed_the_turn(story):
    opened(story).wait(hours=1)
    order(story, "PASS")
    story.write("ben", "ada")
    story.send(letter("cleo", "safety", prose(20)))
    for handle in ("dov", "eve"):
        order(story, "EXPLORE C2", handle)
    story.do(close_turn)
    story.wait(seconds=2)
    story.wait(seconds=2)
    assert [mail["Subject"] for mail in story.inbox("north.control", "Missed")] == [
        "Missed turn 1: Cleo Wren"
    ]
    assert not story.inbox("south.control", "Missed") and not story.inbox("control", "Missed")
