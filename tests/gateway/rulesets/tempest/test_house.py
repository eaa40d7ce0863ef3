"""House settings: those that cannot go together, changes to a game in play, deadlines and the curfew."""

import re
from contextlib import closing
from datetime import UTC, datetime

import pytest

from gateway.config.settings import checked
from gateway.errors import Refusal
from gateway.game.casting.changes import retire
from gateway.game.commands.table import a_player
from gateway.game.debrief.ending import debrief
from gateway.game.setup.reconfiguring import change_house
from gateway.game.upkeep.status import status
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.house import House
from gateway.rulesets.tempest.mail_words import WORDS
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.store.tables.cast import Standing
from gateway.store.tables.inbox import Wait
from gateway.store.tables.tempest_sheets import ItemRow
from tests.browsing import Admin
from tests.story import Story, letter, prose
from tests.turning import Table

ORDERS = "ACTION 1: Rob the harbour\nEffort: 2\nEND"


def finish_turn(story, **options):
    story.do(schedule.close_turn)
    story.do(roll_turn)
    story.do(release_turn, anyway=True, **options)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"kinds": {"major": 2}, "effort": 3}, "but not both"),
        ({"kinds": {"major": 2}, "actions": 3}, "add up to 2"),
        ({"kinds": {"lend": 2}}, "already means something else"),
        ({"kinds": "major"}, "a name, = and its value"),
        ({"kinds": 3}, "`kinds`"),
        ({"effort": 2, "actions": 3}, "each costs at least 1"),
        ({"effort": 40}, "a pool holds 30"),
        ({"success_face": 7}, "`die_sides` is only 6"),
        ({"map_columns": [], "map_gaps": ["A1"]}, "not on the map"),
        ({"deadline": "every 0 days"}, "1 to 90 days"),
        ({"deadline": "every day", "curfew_hours": 24}, "no letter would go"),
        ({"words": {"hex": "Square"}}, "cannot be changed"),
        ({"words": {"effort": "<b>"}}, "words of letters"),
        ({"words": {"control": "the GM"}}, "leave out “the”"),
        ({"words": {"effort": "Using"}}, "already means something else"),
        ({"words": {"trait": "Gift", "asset": "Gift"}}, "already means something else"),
    ],
)
def test_settings_that_cannot_be_played_are_refused_with_the_reason(settings, reason):
    with pytest.raises(Refusal, match=reason):
        checked(House, settings, {})


@pytest.mark.parametrize(
    "word", sorted({each for word in WORDS if word.who is a_player for each in word.phrases})
)
def test_no_action_can_be_named_after_a_word_that_players_mail_to_the_desk(word):
    for settings in ({"kinds": {word.lower(): 2}}, {"words": {"action": word.title()}}):
        with pytest.raises(Refusal, match="already means something else"):
            checked(House, settings, {})


def test_what_is_left_out_follows_what_is_given():
    assert House(effort=2).actions == 2
    assert (House(kinds="Major = 2, minor = 3").effort, House(kinds={"major": 2, "minor": 3}).actions) == (
        0,
        5,
    )
    assert House(die_sides=10).success_face == 5


@pytest.mark.parametrize(
    "change", [{"die_sides": 10}, {"dice": "none"}, {"effort": 8}, {"kinds": {"major": 3}}, {"actions": 1}]
)
def test_stored_orders_keep_their_meaning_in_the_admin(story, change):
    Table(story)
    story.send(letter("ada", "orders", ORDERS))
    with pytest.raises(Refusal, match="Turn 1 has orders that were given with"):
        change_house(story.game, None, change)


def test_the_budget_can_change_between_turns_but_the_dice_not_even_in_the_file(story):
    change_house(story.game, None, {"die_sides": 10})
    Table(story)
    story.send(letter("ada", "orders", ORDERS))
    finish_turn(story)
    change_house(story.game, None, {"effort": 5})
    file = story.home / "tempest.toml"
    file.write_text(file.read_text().replace("die_sides = 10", "die_sides = 6"))
    with (
        closing(Story(story.home, environ=story.environ)) as again,
        pytest.raises(Refusal, match="`die_sides` 10"),
    ):
        again.do(roll_turn)


def test_a_draft_keeps_the_words_that_it_was_written_in(story):
    change_house(story.game, None, {"words": "effort = AP"})
    Table(story)
    story.send(letter("ada", "orders", "2 AP on robbing the harbour"))
    with pytest.raises(Refusal, match="old “Words to change”"):
        change_house(story.game, None, {"words": ""})


def test_deadlines_every_few_days_keep_their_rhythm_and_their_hour(story_with):
    table = Table(story := story_with(deadline="every 10 days at 9am"))
    deadlines = []
    for _ in range(3):
        deadlines.append(table.turn.deadline)
        story.now = table.turn.deadline
        story.wait(hours=30)
        finish_turn(story)
    assert deadlines == [
        datetime(2026, *each, tzinfo=UTC) for each in ((10, 15, 13), (10, 25, 13), (11, 4, 14))
    ]


def test_a_deadline_set_by_hand_must_be_given(story_with):
    story, when = story_with(deadline="by hand"), datetime(2026, 10, 20, tzinfo=UTC)
    with pytest.raises(Refusal, match="set by hand"):
        story.do(schedule.open_first_turn)
    story.do(schedule.open_first_turn, when)
    with pytest.raises(Refusal, match="give one for turn 2"):
        finish_turn(story)
    assert not story.inbox("ada", "your results")
    assert finish_turn(story, next_deadline=when) is None and story.inbox("ada", "Turn 2")


def test_letters_between_players_wait_out_the_curfew(story_with):
    table = Table(story := story_with(curfew_hours="6"))
    assert "ben" in story.readers(story.write("ada", "ben"))
    story.now = table.turn.deadline
    story.wait(hours=-5)
    assert story.send(letter("ada", "ben", secret := prose(20))).waits_for is Wait.CURFEW
    for reader, person in (("north.control",) * 2, ("safety",) * 2, ("ferryman", "north.control")):
        assert story.inbox(person, story.write("ada", reader))
    assert story.inbox("ben", story.write("north.control", "ben"))
    story.send(letter("ada", "orders", ORDERS))
    assert table.entry("ada").title == "Rob the harbour"
    story.wait(days=2)
    assert story.readers(secret) == []
    assert story.do(status).inbox.count == 0

    finish_turn(story)
    assert story.readers(secret).count("ben") == 1
    # The same notice for the NPC as for the player, or it would show which is which.
    for_ben, for_the_ferryman = story.inbox("ada", "Letters between players have stopped")
    assert for_ben.text == for_the_ferryman.text


def test_the_debrief_ends_the_curfew_of_a_turn_that_was_never_released(story_with):
    Table(story := story_with(curfew_hours="6")).close()
    text = story.write("ada", "ben")
    debrief(story.game)
    story.wait(seconds=5)
    assert story.inbox("ben", text)


def test_the_curfew_tells_nobody_who_exists_and_an_extension_lifts_it(story_with):
    table = Table(story := story_with(curfew_hours="6"))
    story.now = table.turn.deadline
    waits = [story.send(letter("ada", to, prose(9))).waits_for for to in ("dov", "oracle", "nobody")]
    assert waits == [Wait.CURFEW] * 3
    text = story.write("ada", "ben")
    story.do(schedule.extend, datetime(2026, 10, 20, tzinfo=UTC))
    story.wait(seconds=5)
    assert story.inbox("ben", text)


def test_with_no_dice_an_item_is_spent_and_a_hex_revealed_unless_control_says_not(story_with):
    table = Table(story := story_with(dice="none"))
    table.give("ada", "Bomb", one_use=True)
    table.injure("ada", "Limp")
    story.send(letter("ada", "orders", "ACTION 1: Blast\nEffort: 1\nUsing: Bomb\nExplore: B3\nEND"))
    finish_turn(story)
    assert "Bomb" not in table.items("ada")
    assert table.sheet("ada").revealed == {"B3"}


def test_with_no_dice_a_player_who_has_nothing_is_not_told_how_to_use_it(story_with):
    table = Table(story := story_with(dice="none"))
    for item in table.sheet("ben").items:
        story.do(lambda work, item_id: work.session.delete(work.session.get_one(ItemRow, item_id)), item.id)
    for who in ("ada", "ben"):
        for word in ("HELP", "RESEND"):
            story.send(letter(who, "orders", word))
            assert bool(re.search("Using|Trait|LEND", story.last(who).everything)) == (who == "ada")


def test_the_guide_is_this_games(story_with):
    settings = {"dice": "none", "kinds": "major = 2, minor = 3", "map_columns": "", "words": "control = GM"}
    story = story_with(**settings)
    guide = story.do(story.game.ruleset.guide).text
    assert "MAJOR 1: Search the wreck" in guide and "two major and three minor Actions" in guide
    assert [word for word in ("Effort", "Control", "dice", "odds", "hex", "xplor") if word in guide] == []


def test_the_admin_of_a_game_with_no_dice_speaks_of_none(story_with):
    table = Table(story := story_with(dice="none"))
    story.send(letter("ada", "orders", ORDERS))
    table.close()
    admin = Admin(story.game, "control")
    for path in ("/mail", "/turns/1", f"/turns/1/actions/{table.id('ada')}/1"):
        assert not re.findall(r"(?i)\b(?:roll\w*|dice|complication)\b", admin.read(path)), path


def test_another_game_may_let_characters_die_from_the_start(story_with):
    story = story_with(first_deadly_turn="0")
    story.do(retire, story.member("ada"), Standing.DEAD)
    assert not story.member("ada").active
