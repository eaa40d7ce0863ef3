import pytest

from gateway.game.casting.cast_file import read_cast_file
from gateway.game.casting.importing import import_cast
from gateway.rulesets.tempest import sheets
from gateway.rulesets.tempest.house import House
from gateway.store.tables.cast import Role
from rules.tempest.sheet import Item, ItemKind


def items(story):
    return story.do(sheets.sheet_of, story.member("ben")).items


def test_marks_in_brackets(story):
    cells = {
        "assets": "Sabre; Flare (one-use)\nMap (torn)",
        "arcane": "Charm (One use, lendable); Second Sight",
    }
    story.do(story.game.ruleset.sheets.apply, story.member("ben"), cells)
    assert [(item.name, item.one_use, item.lendable) for item in items(story)] == [
        ("Fencer", False, False),
        ("Sabre", False, True),
        ("Flare", True, True),
        ("Map (torn)", False, True),
        ("Charm", True, True),
        ("Second Sight", False, False),
    ]


def test_importing_again_undoes_nothing_that_happened_in_play(story):
    ben = story.member("ben")
    story.do(sheets.remove_item, ben, items(story)[1].id)
    story.do(sheets.save_item, ben, Item(sheets.UNSAVED, "Pearl", ItemKind.ASSET))
    assert (
        story.do(story.game.ruleset.sheets.apply, ben, {"home": "a3", "traits": "Fencer", "assets": "Sabre"})
        == []
    )
    assert [item.name for item in items(story)] == ["Fencer", "Pearl"]


def test_a_change_in_the_file_is_applied(story):
    changes = story.do(
        story.game.ruleset.sheets.apply, story.member("ben"), {"home": "B4", "traits": "Duellist"}
    )
    assert changes == ["home port B4", "gains Duellist", "loses Fencer"]
    assert [item.name for item in items(story)] == ["Sabre", "Duellist"]


@pytest.mark.parametrize(
    ("role", "cells", "cause"),
    [
        (Role.PLAYER, {"home": "Z9"}, "not on the map"),
        (Role.PLAYER, {"traits": "Bold", "assets": "bold"}, "twice"),
        (Role.PLAYER, {"traits": "Bold (lendable)"}, "cannot be lent"),
        (Role.PLAYER, {"assets": "Rope, " * 30}, "semicolon"),
        (Role.NPC, {"traits": "Bold"}, "only players"),
    ],
)
def test_faults_name_their_cause(role, cells, cause):
    (fault,) = sheets.TempestSheets(House()).faults(role, cells)
    assert cause in fault


def load(story, home="A3", traits="Fencer", assets="Sabre"):
    text = f"name,role,email,home,traits,assets\nBen Thorne,player,,{home},{traits},{assets}\n"
    story.do(import_cast, read_cast_file(story.game.ruleset, "cast.csv", text.encode()))


def test_a_new_item_in_the_file_leaves_a_home_port_that_control_moved(story):
    load(story)
    story.do(sheets.set_home, story.member("ben"), "B4")
    load(story, traits="Fencer; Poet")
    assert story.do(sheets.sheet_of, story.member("ben")).home == "B4"


def test_an_item_renamed_in_the_admin_and_then_in_the_file_is_kept(story):
    sabre = items(story)[1]
    renamed = Item(sabre.id, "Cutlass", ItemKind.ASSET, lendable=True)
    story.do(sheets.save_item, story.member("ben"), renamed)
    load(story, assets="Cutlass")
    assert [(item.id, item.name) for item in items(story)[1:]] == [(sabre.id, "Cutlass")]


def test_a_reward_that_is_copied_into_the_file_is_not_given_again_once_spent(story):
    ben = story.member("ben")
    story.do(sheets.save_item, ben, Item(sheets.UNSAVED, "Pearl", ItemKind.ASSET))
    load(story, assets="Sabre; Pearl")
    story.do(sheets.remove_item, ben, items(story)[-1].id)
    load(story, assets="Sabre; Pearl; Rope")
    assert [item.name for item in items(story)] == ["Fencer", "Sabre", "Rope"]


def test_an_older_file_takes_no_reward_that_a_newer_one_listed(story):
    story.do(sheets.save_item, story.member("ben"), Item(sheets.UNSAVED, "Pearl", ItemKind.ASSET))
    load(story, assets="Sabre; Pearl")
    load(story)
    assert [item.name for item in items(story)] == ["Fencer", "Sabre", "Pearl"]
