"""The admin of games that are made from house settings."""

import re

import pytest

from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.resolution.record import action_table
from tests.browsing import Admin, words
from tests.story import letter
from tests.turning import Table

OWN = "effort = AP, action = Deed, trait = Skill, asset = Tool, arcane = Magic, injury = Wound, control = GM"
TEMPESTS = r"Effort|Action|ACTION|Trait|Asset|Arcane|Injur|(?<!North )(?<!South )(?<!Game )(?<!Crowd )Control"
GAMES = {
    "kinds": (
        {"dice": "none", "kinds": "major = 2, minor = 3", "map_columns": ""},
        "MAJOR 1: Crowd Control\nUsing: Quick Fingers\nSo.\nEND",
        r"(?i)\b(?:effort|hex|map\b|explor|dice|die\b|roll|success|encounter|rewards|Action \d)",
    ),
    "words": (
        {"dice": "highest", "die_sides": "10", "words": OWN},
        "DEED 1: Crowd Control\nAP: 2\nEND",
        TEMPESTS,
    ),
}


def begin(story_with, name):
    settings, orders, lacking = GAMES[name]
    table = Table(story := story_with(**settings))
    story.send(letter("ada", "orders", orders))
    story.do(schedule.close_turn)
    return table, Admin(story.game, "control"), f"/turns/1/actions/{table.id('ada')}/1", lacking


@pytest.mark.parametrize("name", GAMES)
def test_no_page_or_export_speaks_of_what_the_game_lacks(story_with, name):
    table, admin, action, lacking = begin(story_with, name)
    ada = table.id("ada")
    pages = ("/", "/turns/1", "/turns/1/release", f"/turns/1/results/{ada}", action, f"/orders/{ada}")
    for path in (*pages, "/sheets", f"/sheets/{ada}", "/policies", "/cast/new"):
        assert re.findall(lacking, admin.page(path).find("body").text_content()) == [], path
    assert re.findall(lacking, " ".join(table.do(action_table)[0])) == []
    assert "Crowd Control" in admin.read(action)


def test_with_no_dice_control_just_writes(story_with):
    table, admin, action, _ = begin(story_with, "kinds")
    assert [admin.get(path).status_code for path in ("/map", "/rewards")] == [404, 404]
    assert (
        "Major 1 is done" in admin.press(admin.form(action, "outcome"), outcome="It works.", then="done").text
    )
    [entered] = admin.get("/api/turns/1/actions", headers=admin.bearer()).json()
    assert (entered["kind"], entered["dice"], entered["stage"]) == ("major", "", "done")
    admin.submit("/turns/1/release")
    assert "Crowd Control (Major 1)" in table.story.last("ada", "It works.")


def test_the_highest_typed_die_is_read_against_controls_table(story_with):
    _, admin, action, _ = begin(story_with, "words")
    admin.press(admin.form("/rewards", "reward_10"), reward_10="A triumph.")
    assert "E (AP)" in words(admin.press(admin.form(action, "dice"), dice="E11 E2", then="roll"))
    rolled = words(admin.press(admin.form(action, "dice"), dice="E10 E2", then="roll"))
    assert "for a highest die of 10: A triumph." in rolled
