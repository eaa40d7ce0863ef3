"""The desk, the timeline, the spreadsheet and the chronicle tell the same story of an Action."""

import pytest

from gateway.rulesets.tempest.overview import deeds
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.record import action_table
from rules.tempest.orders import Die
from rules.tempest.sheet import Does, Effect
from tests.story import letter
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


def spreadsheet(table):
    columns, rows = table.do(action_table)
    return {(row[2], row[4]): dict(zip(columns, row, strict=True)) for row in rows}


def test_a_correction_stands_with_its_own_action_in_every_view(table, admin_as):
    admin, ada = admin_as(), table.id("ada")
    table.orders("ada", {}, {})
    table.resolve("ada", "E6")
    table.resolve("ada", "E5", number=2, outcome="The **bell** is yours.")
    table.release()
    form = admin.form(f"/turns/1/results/{ada}", "about")
    admin.press(form, about=2, text="A gong.", effect_does="gain_asset", effect_name="Gong")

    assert "About “Plan 2”" in table.story.last("ada", "a correction")
    first, second = (admin.read(f"/turns/1/actions/{ada}/{number}") for number in (1, 2))
    assert "A gong." not in first and "A gong." in second and "The bell is yours." in second
    rows = [spreadsheet(table)["Ada Marsh", title] for title in ("Plan 1", "Plan 2")]
    assert [(row["Corrections"], row["Effects"]) for row in rows] == [
        ("", ""),
        ("A gong.", "Added by a correction: You gain the Asset Gong."),
    ]
    [moment] = admin.page(f"/cast/{ada}").xpath("//ol[@class='timeline']/li[contains(., 'A gong.')]")
    assert "Plan 2" in moment.text_content()
    told = table.do(lambda work: list(deeds(work, work.cast[ada])))
    assert [(each.title, each.changes) for each in told if "A gong." in each.outcome] == [
        ("Plan 2", ["You gain the Asset Gong."])
    ]


def test_a_correction_to_a_player_with_no_orders_has_a_row(table, admin_as):
    table.release()
    admin = admin_as()
    admin.press(admin.form(f"/turns/1/results/{table.id('ben')}", "text"), text="You did write.")
    assert spreadsheet(table)["Ben Thorne", "Also this turn"]["Corrections"] == "You did write."


def test_the_spreadsheet_has_the_forced_failure_drafted_effects_teacher_and_lender(table, admin_as):
    rope = Die("Rope", table.give("ben", "Rope"), table.id("ben"))
    table.orders("ada", {"dice": (rope,), "teacher_id": table.id("cleo")})
    table.save("ada", ruling=Ruling(assent=True, dropped=frozenset([rope.item.id])))
    table.resolve("ada", "E6", Effect(Does.INJURE, "Burn", turns=2), forced_failure=True)
    row = spreadsheet(table)["Ada Marsh", "Plan 1"]
    assert [row[column] for column in ("Successes", "Effects", "Using", "Learning from")] == [
        0,
        "Drafted: Suffers an Injury: Burn, 2 turns",
        "Rope (from Ben Thorne)",
        "Cleo Wren",
    ]
    timeline = admin_as().read(f"/cast/{table.id('ada')}")
    assert all(each in timeline for each in ("Forced failure", row["Effects"], row["Using"]))


def test_a_players_whole_mail_is_beside_the_action_in_the_spreadsheet_and_in_the_chronicle(table, admin_as):
    ada, aside = table.id("ada"), "I mean no harm to the abbot, truly."
    table.story.send(letter("ada", "orders", f"{aside}\n\nACTION 1: Row\nEffort: 1\nHard.\nEND"))
    assert aside in admin_as().read(f"/turns/1/actions/{ada}/1")
    assert aside in spreadsheet(table)["Ada Marsh", "Row"]["As written"]
    assert aside in table.do(lambda work: next(deeds(work, work.cast[ada]))).order
