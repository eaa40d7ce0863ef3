import pytest

from gateway.rulesets.tempest.resolution.contests import link_contest
from gateway.rulesets.tempest.resolution.record import action_table
from gateway.rulesets.tempest.resolution.scenes import confirm_all_encounters
from tests.browsing import Admin, words
from tests.story import letter, prose
from tests.turning import Table

SCENE, PLAYERS = "/turns/1/scenes/1", ("ada", "ben", "dov")


@pytest.fixture
def table(story):
    table = Table(story)
    for handle in PLAYERS:
        table.orders(handle, {"title": f"Plan of {handle}", "red_lines": f"Line of {handle}"})
    table.close()
    return table


@pytest.fixture
def admin(table):
    return Admin(table.story.game, "north.control")


def gather(table, admin, *handles):
    keys = [f"{table.id(handle)}/1" for handle in handles or PLAYERS]
    return admin.submit("/turns/1/scenes", **{"with": keys})


def press(admin, then, form=None, **typed):
    return admin.press(admin.form(SCENE, "text") if form is None else form, then=then, **typed)


def is_held(story, writer, reader, text):
    before = len(story.inbox(reader, "Recall"))
    story.send(letter(writer, reader, f"Recall this. {text}"))
    return len(story.inbox(reader, "Recall")) == before


def test_all_read_the_shared_text_and_nobody_reads_what_is_anothers(table, admin):
    story, shared, private = table.story, prose(40), {handle: prose(40) for handle in PLAYERS}
    gather(table, admin)
    assert all(f"Line of {handle}" in admin.read(SCENE) for handle in PLAYERS)
    assert "Rolled 3 Actions" in words(press(admin, "roll", text=shared))
    typed = {f"outcome_{table.id(handle)}": text for handle, text in private.items()}
    typed |= {f"{table.id('dov')}_effect_does": "gain_asset", f"{table.id('dov')}_effect_name": "Signet"}
    assert "is done" in words(press(admin, "done", npcs=table.id("oracle"), **typed))
    table.release()

    assert story.readers(shared) == list(PLAYERS)
    for handle in PLAYERS:
        assert story.readers(private[handle]) == [handle]
        assert [one for one in PLAYERS if f"Plan of {one}" in table.result(handle)] == [handle]
    assert [handle for handle in PLAYERS if "Signet" in table.items(handle)] == ["dov"]
    assert table.knows("ada", "dov") and table.knows("dov", "ben") and table.knows("ada", "oracle")
    assert shared in str(table.do(action_table)) and shared in admin.read(SCENE)
    assert not is_held(story, "dov", "ada", shared)
    assert is_held(story, "dov", "ada", private["dov"]) and is_held(story, "ada", "cleo", shared)


def test_somebody_unseen_reads_the_scene_but_is_met_by_nobody_not_even_at_their_hex(table, admin):
    for handle in PLAYERS:
        table.orders(handle, {"visit": "B2"})
    table.orders("cleo", explore="B2")
    gather(table, admin)
    press(admin, "roll", text=(shared := prose(40)) + " Dov hides.", **{f"seen_{table.id('dov')}": []})
    assert "names Dov Ferré, who goes unseen" in admin.read("/turns/1/release")
    press(admin, "done", text=shared)
    table.do(confirm_all_encounters)
    table.release(anyway=True)
    assert shared in table.result("dov") and "You met" not in table.result("dov")
    assert not any("Dov" in table.result(one) or table.knows(one, "dov") for one in ("ada", "ben", "cleo"))
    table.story.introduce("ada", "dov")
    assert is_held(table.story, "ada", "dov", shared) and is_held(table.story, "dov", "ada", shared)


@pytest.mark.parametrize(
    ("text", "is_named"), [("Marsh’s boots show.", True), ("The marsh is still.", False)]
)
def test_control_is_warned_of_an_unseen_characters_surname(table, admin, text, is_named):
    gather(table, admin)
    press(admin, "roll", text=text, **{f"seen_{table.id('ada')}": []})
    assert ("names Ada Marsh, who goes unseen" in admin.read("/turns/1/release")) == is_named


def test_a_hex_becomes_a_scene_with_its_npc_and_its_untick(table, admin):
    table.describe("B2", place := prose(40), "ferryman")
    for handle in PLAYERS:
        table.orders(handle, explore="B2")
    admin.press(admin.form("/turns/1/scenes", "shown"), scene="B2", **{f"seen_B2_{table.id('ben')}": []})
    assert "To confirm" not in admin.read("/turns/1/scenes")
    assert "is not done" in admin.read("/turns/1/release")
    press(admin, "done", text="Fog.")
    table.release()
    assert table.knows("dov", "ferryman") and table.knows("dov", "ada") and not table.knows("dov", "ben")
    assert not is_held(table.story, "dov", "ada", place) and is_held(table.story, "ada", "ben", place)


def test_a_contest_brings_its_rivals_and_changing_them_is_never_done_unseen(table, admin):
    ids = {handle: table.entry(handle).action.id for handle in PLAYERS}
    table.do(link_contest, 1, [ids["ada"], ids["ben"]])
    for handle, dice in zip(PLAYERS, ("E5", "E2", "E6"), strict=True):
        table.roll(handle, dice)
    assert "Rivals" in admin.read("/turns/1/scenes")
    gather(table, admin, "ada", "dov")
    assert "Ada Marsh wins" in admin.read(SCENE)
    answer = words(press(admin, "done", text="A race.", rivals=[ids["ada"], ids["dov"]]))
    assert "not done" in answer and "Dov Ferré wins" in answer and not table.entry("ben").contest
    press(admin, "break_up", **{f"outcome_{table.id('ada')}": "Second."})
    assert (table.entry("ada").told, table.entry("ada").contest) == ("Second.", None)


def test_a_scene_is_one_controls_and_a_stale_page_saves_nothing(table, admin):
    gather(table, admin, "ada", "ben")
    south, stale = Admin(table.story.game, "south.control"), admin.form(SCENE, "text")
    assert "North Control has claimed" in words(press(south, "draft", text="Mine."))
    press(south, "draft", text="Mine.", take_over="yes")
    assert "somebody else changed" in words(press(admin, "draft", stale, text="Ours.", take_over="yes"))
    stale = south.form(SCENE, "text")
    gather(table, south, "ada", "dov")
    assert "Dov Ferré’s Action 1 has joined" in words(press(south, "draft", stale))
    assert (table.entry("dov").told, table.entry("dov").unseen) == ("Mine.", False)


def test_a_release_covers_the_shared_text_and_a_released_scene_is_fixed(table, admin):
    gather(table, admin)
    press(admin, "roll")
    press(admin, "done", text="First.")
    release = admin.form("/turns/1/release", "last")
    press(admin, "done", text="Second.")
    assert "has changed" in words(admin.press(release))
    scene = admin.form(SCENE, "text")
    table.release()
    assert "already been released" in words(press(admin, "draft", scene, text="Third."))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [([], "Choose the Actions"), (["x/y"], "no part"), (["5/1", "5/0"], "one Action of each")],
)
def test_a_scene_that_cannot_be_is_refused(admin, keys, cause):
    assert cause in words(admin.submit("/turns/1/scenes", **{"with": keys}))


def test_an_actions_page_adds_up_its_partners_successes(story):
    table = Table(story)
    table.orders("ada", {"effort": 2, "partner_ids": (table.id("ben"),)})
    table.orders("ben", {"partner_ids": (table.id("ada"),)})
    table.roll("ada", "E3 E6")
    table.roll("ben", "E5")
    page = Admin(story.game, "north.control").get(f"/turns/1/actions/{table.id('ada')}/1")
    assert "The partners have 3 successes" in words(page)
