import pytest

from gateway.errors import Refusal
from gateway.game.casting.changes import retire
from gateway.rulesets.tempest import schedule, sheets
from gateway.rulesets.tempest.resolution import contests, corrections, outcomes, scenes
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.record import action_table
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.results import Results
from gateway.store.tables.cast import Standing
from gateway.store.tables.tempest_turns import ChangeRow
from gateway.store.tempest_turns import load_rows
from rules.tempest.orders import Die, Handover
from rules.tempest.sheet import Does, Effect
from tests.story import letter, prose
from tests.turning import Table


def changes_made(work, turn, character_id):
    return load_rows(work.session, ChangeRow, turn, [character_id])


@pytest.fixture
def table(story):
    return Table(story)


def test_nothing_reaches_a_player_or_a_sheet_before_release_and_the_preview_is_what_goes(table):
    table.orders("ada", {"using": ["Quick Fingers"]})
    table.resolve("ada", "E6 T2", Effect(Does.GAIN_ASSET, "Silver Bell"), outcome="The bell is yours.")
    preview = table.look(lambda turn_view: Results(turn_view).preview(table.story.member("ada")))
    assert "Silver Bell" not in table.items("ada")
    assert table.story.readers("The bell is yours") == []
    table.release()
    assert preview.text in table.result("ada").text
    assert "One success; the lowest die is the Trait 2" in table.result("ada")
    assert table.story.readers("The bell is yours") == ["ada"]
    assert "Silver Bell" in table.story.last("ada", "Turn 2")


def test_a_second_release_does_nothing(table):
    table.release()
    with pytest.raises(Refusal, match="already been released"):
        table.do(release_turn, 1)
    with pytest.raises(Refusal, match="Turn 2 is still open"):
        table.do(release_turn)
    assert len(table.story.inbox("ada", "your results for turn")) == 1


def test_a_release_that_fails_late_leaves_nothing_behind(table):
    table.orders("ada", {})
    table.resolve("ada", "E6", Effect(Does.GAIN_TRAIT, "Bold"))
    with pytest.raises(Refusal, match="already passed"):
        table.release(next_deadline=table.story.now)
    assert (table.turn.released_at, "Bold" in table.items("ada")) == (None, False)
    assert table.story.readers("your results") == []


def test_an_unrolled_action_blocks_and_a_missing_outcome_only_warns(table):
    table.orders("ada", {})
    with pytest.raises(Refusal, match="Ada Marsh’s Action 1 is not rolled"):
        table.release(anyway=True)
    table.roll("ada")
    with pytest.raises(Refusal, match="has no outcome"):
        table.release()
    table.release(anyway=True)
    assert table.turn.number == 2


def test_the_last_turn_opens_no_other(table):
    table.release(last=True)
    assert (table.turn.number, "That was the last turn" in table.result("ben")) == (1, True)
    with pytest.raises(Refusal, match="game is over"):
        table.do(schedule.open_first_turn)


def test_a_result_holds_nothing_of_controls_own(table):
    table.do(outcomes.set_rewards, {1: "a modest trinket"})
    table.describe("B2", "Black sand.", notes="the kraken sleeps here")
    table.orders("ada", {}, explore="B2")
    table.orders("dov", {})
    table.do(contests.link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "dov")])
    table.roll("dov", "E6")
    table.resolve("ada", "E3", notes="she suspects nothing")
    table.resolve("dov", "E6")
    table.release()
    assert "Black sand." in table.result("ada")
    for secret in ("trinket", "kraken", "suspects", "Dov"):
        assert not table.story.inbox("ada", secret)


def test_an_outcome_is_text_and_cannot_be_pasted_on(table):
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome="<b>" + (words := prose(60)))
    table.release()
    assert "&lt;b&gt;" in table.result("ada").html
    table.story.send(letter("ada", "ben", words))
    assert table.story.readers(words) == ["ada", "north.control"]


def test_an_injury_for_two_turns_applies_in_the_next_two(table):
    table.orders("ada", {})
    table.resolve("ada", "E6", Effect(Does.INJURE, "Cut Hand", turns=2), Effect(Does.INJURE, "Lost Eye"))
    table.release()
    assert "Cut Hand, for turns 2 and 3" in table.result("ada")
    assert [len(table.sheet("ada").injuries_in(turn)) for turn in (1, 2, 3, 4, 99)] == [0, 2, 2, 1, 1]


def test_the_injury_cap_spans_a_characters_actions(table):
    old = {table.injure("ada", name): False for name in ("Limp", "Cough")}
    table.orders("ada", {}, {})
    table.save("ada", ruling=Ruling(injuries=old), effects=(Effect(Does.INJURE, "Burn", turns=1),))
    fourth = Effect(Does.INJURE, "Bruise", turns=1)
    with pytest.raises(Refusal, match="4 Injuries at once, and the cap is 3"):
        table.save("ada", 2, effects=(fourth,))
    table.save("ada", 2, effects=(fourth, Effect(Does.HEAL, target_id=min(old))))
    assert table.entry("ada", 2).draft.effects[1].name == "Limp"


def test_an_injury_that_begets_an_injury_is_warned_of(table):
    limp = table.injure("ada", "Limp")
    table.orders("ada", {})
    table.save("ada", ruling=Ruling(injuries={limp: True}))
    table.resolve("ada", "E5 I1", Effect(Does.INJURE, "Fall", turns=1))
    with pytest.raises(Refusal, match="complication of an Injury"):
        table.release()


def test_a_one_use_item_is_spent_only_if_rolled_and_by_whoever_rolls_it(table):
    flare, _ = (table.give("ada", name, one_use=True) for name in ("Flare", "Bomb"))
    tonic = table.give("ben", "Tonic", one_use=True, lendable=True)
    table.orders("ben", handovers=(Handover(tonic, table.id("ada"), gift=True),))
    dice = (Die("Flare", flare), Die("Bomb", table.items("ada")["Bomb"]), Die("Tonic", None, table.id("ben")))
    table.orders("ada", {"dice": dice})
    table.save("ada", ruling=Ruling(dropped=frozenset({flare.id})))
    table.resolve("ada", "E3 T3 T3")
    table.release()
    assert {"Flare", "Bomb", "Tonic"} & {*table.items("ada"), *table.items("ben")} == {"Flare"}
    assert "Tonic was used up by Ada Marsh" in table.result("ben")
    assert "Flare (Control ruled that it did not help)" in table.result("ada")


def test_a_gift_stays_and_a_loan_comes_back(table):
    table.orders("ben", handovers=(Handover(table.items("ben")["Sabre"], table.id("ada"), gift=True),))
    table.orders("cleo", handovers=(Handover(table.items("cleo")["Star Chart"], table.id("ada")),))
    table.release()
    assert ("Sabre" in table.items("ada"), "Star Chart" in table.items("cleo")) == (True, True)
    assert "Ben Thorne gave you Sabre" in table.result("ada")


def test_free_exploration_reveals_a_paid_one_may_fail_and_a_visit_reveals_nothing(table):
    for label in ("B2", "B3", "B4", "C3"):
        table.describe(label, f"Secrets of {label}.")
    table.orders("ada", {"explore": "B3"}, {"explore": "B4"}, {"visit": "C3"}, explore="B2")
    for number, dice in enumerate(("E3", "E2", "E1"), 1):
        table.resolve("ada", dice, number=number)
    with pytest.raises(Refusal, match="gives no Traits"):
        table.save("ada", 0, effects=(Effect(Does.GAIN_TRAIT, "Lucky"),))
    table.release()
    assert (table.sheet("ada").revealed, table.sheet("ada").visited) == ({"B2", "B3"}, {"C3"})
    assert [label for label in ("B2", "B3", "B4", "C3") if f"Secrets of {label}" in table.result("ada")] == [
        "B2",
        "B3",
    ]


def test_those_in_one_hex_meet_once_control_confirms(table):
    table.describe("B2", "Reefs.", "oracle")
    for handle in ("ada", "dov", "eve"):
        table.orders(handle, explore="B2")
    held = table.story.write("ada", "dov")
    with pytest.raises(Refusal, match="encounter at B2 is not confirmed"):
        table.release()
    seen = {table.id(handle): handle != "eve" for handle in ("ada", "dov", "eve", "oracle")}
    table.do(scenes.rule_on, 1, *table.look(scenes.encounters_in), seen)
    table.release()
    table.story.wait(seconds=5)
    assert all(table.knows(*pair) for pair in (("ada", "dov"), ("dov", "ada"), ("ada", "oracle")))
    assert not table.knows("ada", "eve") and not table.knows("eve", "ada")
    assert "Eve" not in table.result("ada") and "Ada" not in table.result("eve")
    assert table.story.inbox("dov", held)


def test_an_unconfirmed_encounter_names_nobody(table):
    for handle in ("ada", "dov"):
        table.orders(handle, explore="B2")
    table.release(anyway=True)
    assert not table.knows("ada", "dov") and "Dov" not in table.result("ada")


def test_a_stale_save_and_a_claimed_action_are_refused(table):
    table.orders("ada", {})
    opened = table.entry("ada").stamp
    table.save("ada", outcome="Mine.", actor="north.control")
    table.save("ada", outcome="Mine.", actor="north.control", stamp=opened)  # A double click.
    with pytest.raises(Refusal, match="North Control saved this Action"):
        table.save("ada", outcome="No, mine.", actor="control", stamp=opened)
    with pytest.raises(Refusal, match="North Control has claimed"):
        table.save("ada", outcome="No, mine.", actor="control")
    table.save("ada", outcome="No, mine.", actor="control", take_over=True)
    assert table.entry("ada").claimed_by == table.story.member("control").person_id


def test_a_correction_undoes_every_kind_of_effect_and_leaves_a_record(table):
    limp = table.injure("ada", "Limp")
    table.give("ada", "Flare", one_use=True)
    items, before = table.items("ada"), table.sheet("ada")
    gift = Handover(items["Smuggler's Skiff"], table.id("ben"), gift=True)
    table.orders("ada", {"using": ["Flare"], "visit": "C3"}, explore="B2", handovers=(gift,))
    table.save("ada", ruling=Ruling(injuries={limp: False}))
    effects = [
        Effect(Does.GAIN_ARCANE, "Hex"),
        Effect(Does.INJURE, "Burn"),
        Effect(Does.HEAL, target_id=limp),
    ]
    effects += [
        Effect(Does.LOSE_ITEM, target_id=items["Steady Helm"].id),
        Effect(Does.MEET, target_id=table.id("dov")),
    ]
    table.resolve("ada", "E4 T4", *effects)
    table.release(anyway=True)
    made = [row.id for row in table.do(changes_made, 1, table.id("ada"))]
    assert len(made) == 9

    mend = (corrections.send_correction, 1, table.id("ada"), "Wrong player, sorry.")
    table.do(*mend, made, seen=0)
    with pytest.raises(Refusal, match="correction was sent after"):
        table.do(*mend, made, seen=0)
    assert (table.sheet("ada"), table.knows("ada", "dov")) == (before, False)
    assert table.story.readers("Wrong player") == ["ada"]
    assert "Ada Marsh gave you Smuggler's Skiff" in table.story.last("ben", "a correction")

    table.do(*mend, [], [Effect(Does.INJURE, "Graze", turns=1)], seen=1)
    assert [injury.name for injury in table.sheet("ada").injuries_in(2)] == ["Limp", "Graze"]
    columns, rows = table.do(action_table)
    row = dict(zip(columns, rows[0], strict=True))
    assert (row["Dice"], row["Successes"], row["Using"]) == ("E4 T4", 2, "Flare")
    assert "Undone: You gain the Arcane die Hex." in row["Effects"]
    [besides] = [each for each in rows if each[2:5] == ["Ada Marsh", "", "Also this turn"]]
    assert "Wrong player" in besides[columns.index("Corrections")]


def test_the_receiver_hears_of_a_gift_that_was_lost(table):
    sabre = table.items("ben")["Sabre"]
    table.orders("ben", {}, handovers=(Handover(sabre, table.id("cleo"), gift=True),))
    table.resolve("ben", "E1", Effect(Does.LOSE_ITEM, target_id=sabre.id))
    table.release()
    assert "Sabre, the gift from Ben Thorne, was used up or lost" in table.result("cleo")
    assert "Sabre" not in table.items("cleo")


def test_a_reward_cannot_have_a_name_that_orders_could_not_use(table):
    table.orders("ben", {})
    with pytest.raises(Refusal, match="semicolon"):
        table.resolve("ben", "E6", Effect(Does.GAIN_ASSET, "Bell; cracked"))


def test_a_gift_arrives_though_its_giver_drops_out(table):
    table.orders("ben", handovers=(Handover(table.items("ben")["Sabre"], table.id("ada"), gift=True),))
    table.do(retire, table.story.member("ben"), Standing.DEPARTED)
    table.release()
    assert "Sabre" in table.items("ada") and "Ben Thorne gave you Sabre" in table.result("ada")

    (gift,) = table.do(changes_made, 1, table.id("ben"))
    table.do(corrections.send_correction, 1, table.id("ben"), "It was cursed.", [gift.id], seen=0)
    assert "Sabre" not in table.items("ada")
    assert table.story.readers("a correction") == ["ada"]


def test_an_exploration_that_a_correction_put_out_of_range_is_warned_of(table):
    table.describe("E3", "A hidden cove.")
    table.orders("ada", explore="C5")
    table.release(anyway=True)
    table.orders("ada", explore="E3")
    (reveal,) = table.do(changes_made, 1, table.id("ada"))
    table.do(corrections.send_correction, 1, table.id("ada"), "Not C5, sorry.", [reveal.id], seen=0)
    with pytest.raises(Refusal, match="reveals E3, which is no longer in range"):
        table.release()


def test_a_visit_that_is_forced_to_fail_goes_nowhere_and_meets_nobody(table):
    table.describe("E1", "A cave.", "oracle")
    table.orders("ada", {"visit": "E1"})
    table.resolve("ada", "E6", forced_failure=True)
    table.do(scenes.confirm_all_encounters)
    table.release()
    assert not table.sheet("ada").visited and "Oracle" not in table.result("ada")


def test_undoing_a_loss_does_not_bring_back_a_reward_that_was_taken_away(table):
    table.orders("ada", {})
    table.resolve("ada", "E6", Effect(Does.GAIN_ASSET, "Flare", one_use=True))
    table.release()
    table.orders("ada", {"using": ["Flare"]})
    table.resolve("ada", "E6 T6")
    table.release()
    for turn in (1, 2):
        (change,) = table.do(changes_made, turn, table.id("ada"))
        table.do(corrections.send_correction, turn, table.id("ada"), "Never yours.", [change.id], seen=0)
    assert "Flare" not in table.items("ada")


def test_after_the_last_turn_a_sheet_shows_the_injuries_that_remain(table):
    table.injure("ada", "Limp", last_turn=1)
    table.orders("ada", {})
    table.save("ada", ruling=Ruling(injuries={table.sheet("ada").injuries[0].id: False}))
    table.resolve("ada", "E1", Effect(Does.INJURE, "Scar"))
    table.release(last=True)
    table.story.send(letter("ada", "orders", "STATUS"))
    assert "Scar" in table.story.last("ada") and "Limp" not in table.story.last("ada")


def test_a_gift_never_puts_one_name_on_a_sheet_twice(table):
    table.give("ada", "Sabre")
    table.orders("ben", handovers=(Handover(table.items("ben")["Sabre"], table.id("ada"), gift=True),))
    table.release()
    assert {"Sabre", "Sabre 2"} <= set(table.items("ada")) and "this one is Sabre 2" in table.result("ada")
    assert "Sabre 2" not in table.result("ben")

    (gift,) = table.do(changes_made, 1, table.id("ben"))
    undo = (corrections.send_correction, 1, table.id("ben"), "It was cursed.", [gift.id])
    replacement = table.give("ben", "Sabre")
    with pytest.raises(Refusal, match="on the sheet twice"):
        table.do(*undo, seen=0)
    table.do(sheets.remove_item, table.story.member("ben"), replacement.id)
    table.do(*undo, seen=0)
    assert list(table.items("ben")) == ["Fencer", "Sabre"]


def test_a_correction_announces_no_injury_that_is_already_over(table):
    limp = table.injure("ada", "Limp", last_turn=2)
    table.release()
    table.release()

    def correct(effect):
        table.do(corrections.send_correction, 1, table.id("ada"), "I forgot.", (), [effect], seen=0)

    with pytest.raises(Refusal, match="would have ended with turn 2, and this is turn 3"):
        correct(Effect(Does.INJURE, "Burn", turns=1))
    with pytest.raises(Refusal, match="already run its course"):
        correct(Effect(Does.HEAL, target_id=limp))
    correct(Effect(Does.INJURE, "Burn", turns=2))
    assert [injury.name for injury in table.sheet("ada").injuries_in(3)] == ["Burn"]


def test_an_outcome_written_before_its_contest_was_decided_is_reopened(table):
    for handle in ("ada", "dov"):
        table.orders(handle, {})
    table.resolve("ada", "E4", outcome="The bell is yours.")
    table.do(contests.link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "dov")])
    assert not table.entry("ada").draft.done
    table.save("ada", done=True)
    table.resolve("dov", "E6")
    with pytest.raises(Refusal, match="Ada Marsh’s Action 1, which lost its contest, is still a draft"):
        table.release()
    table.save("ada", outcome="Dov has it.", done=True)
    table.save("dov", notes="This changes no result.")
    table.release()
