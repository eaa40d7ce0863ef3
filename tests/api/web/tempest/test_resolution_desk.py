import io

import lxml.html
import openpyxl
import pytest

from gateway.game.casting.changes import retire
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.resolution.actions import OutcomeDraft, Ruling
from gateway.rulesets.tempest.resolution.contests import link_contest
from gateway.store.tables.cast import Person, Standing
from rules.tempest.sheet import Does, Effect
from tests.browsing import Admin, words
from tests.story import letter
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


@pytest.fixture
def admin(table):
    return Admin(table.story.game, "north.control")


def press(admin, page, then, **typed):
    """Send the desk's form as a browser would, with these fields changed."""
    return admin.press(page.get_element_by_id("resolve"), then=then, **typed)


def test_an_action_stands_beside_all_that_bears_on_it(table, admin):
    ada = table.story.member("ada")
    table.do(lambda work: setattr(work.session.get(Person, ada.person_id), "opt_outs", "spiders"))
    table.story.write("ada", "ben", subject="About the bell")
    table.orders(
        "ada", {"title": "<b>Bell</b>", "using": ["Quick Fingers"], "red_lines": "no blood", "visit": "B2"}
    )
    table.orders("dov", {"visit": "B2"})
    page = admin.read(f"/turns/1/actions/{ada.id}/1")
    for shown in (
        "<b>Bell</b>",
        "no blood",
        "spiders",
        "88.9%",
        "41.7%",
        "Steady Helm",
        "About the bell",
        "both go to B2",
    ):
        assert shown in page


def test_ruling_rolling_and_writing_lead_on_to_the_next_action(table, admin):
    limp = table.injure("ada", "Limp")
    table.orders("ada", {"using": ["Quick Fingers", "Veil of Fog"]})
    table.orders("ben", {"title": "Spar"})
    table.close()
    admin.submit("/rewards", reward_1="A small boon")
    path, veil = f"/turns/1/actions/{table.id('ada')}/1", table.items("ada")["Veil of Fog"].id
    assert "Say whether the Injury" in words(press(admin, admin.page(path), "roll"))
    rolled = press(
        admin, admin.page(path), "roll", dropped=veil, dice="E5 T2 I1", **{f"injury_{limp}": "yes"}
    )
    assert "A small boon" in words(rolled) and "Think twice" in words(rolled)
    done = press(
        admin, admin.page(path), "done", outcome="Done.", effect_does="gain_asset", effect_name="Bell"
    )
    assert done.url.path == f"/turns/1/actions/{table.id('ben')}/1"
    press(admin, admin.page(path), "done")
    assert [(effect.name, effect.lendable) for effect in table.entry("ada").draft.effects] == [("Bell", True)]
    assert "Ben Thorne: Spar" in admin.read("/") and "Ada Marsh: " not in admin.read("/")


def test_a_stale_save_keeps_what_was_typed_and_shows_what_was_saved(table, admin):
    table.orders("ada", {})
    page = admin.page(f"/turns/1/actions/{table.id('ada')}/1")
    table.save("ada", outcome="Their version.", actor="control")
    refused = press(admin, page, "draft", outcome="My version.", effect_does="injure", effect_name="Burn")
    again = lxml.html.fromstring(refused.text)
    assert (refused.status_code, "Their version." in words(refused)) == (422, True)
    press(admin, again, "draft", take_over="yes")
    draft = table.entry("ada").draft
    assert (draft.outcome, draft.effects[0].name) == ("My version.", "Burn")


def test_orders_that_changed_under_an_open_page_are_not_rolled_unseen(table, admin):
    table.orders("ada", {})
    table.close()
    page = admin.page(f"/turns/1/actions/{table.id('ada')}/1")
    table.orders("ada", {"effort": 3})
    assert "orders changed" in words(press(admin, page, "roll"))
    assert not table.entry("ada").rolled


def test_typing_survives_a_cancelled_action(table, admin):
    table.orders("ada", {})
    page = admin.page(f"/turns/1/actions/{table.id('ada')}/1")
    table.orders("ada")
    assert "Four paragraphs of prose." in words(
        press(admin, page, "draft", outcome="Four paragraphs of prose.")
    )


def test_control_enters_orders_and_accepts_late_ones(table, admin):
    path = f"/orders/{table.id('ada')}"
    form = admin.form(path, "text")
    admin.press(form, text="ACTION 1: Row\nEffort: 1\nEND")
    assert "after you opened" in words(admin.press(form, text="EXPLORE B2"))
    table.story.wait(days=5)
    table.story.send(letter("ada", "orders", "ACTION 2: Sail\nEffort: 2\nAway.\nEND"))
    assert "Late: ACTION 2: Sail" in admin.read("/")
    admin.submit(admin.page(path).xpath("//form[contains(@action, 'accept')]/@action")[0])
    assert [table.entry("ada", number).title for number in (1, 2)] == ["Row", "Sail"]


def test_releasing_twice_sends_once_and_a_correction_follows(table, admin):
    for handle in ("ada", "dov"):
        table.orders(handle, {"title": "=1+1"}, explore="B2")
    admin.submit("/turns/1/close")
    admin.submit("/turns/1/roll")
    assert "has no outcome" in admin.read("/turns/1/release")
    assert "To confirm" in admin.read("/turns/1/encounters")
    admin.press(admin.form("/turns/1/encounters", "shown"), all="yes")
    result = f"/turns/1/results/{table.id('ada')}"
    assert "You met: Dov" in admin.read(result) and "You met: Dov" in admin.get(f"{result}/mail").text
    admin.submit("/turns/1/release", anyway="yes")
    assert "already released" in words(admin.submit("/turns/1/release", anyway="yes"))
    assert len(table.story.inbox("ada", "your results")) == 1
    admin.submit(
        result, text="Not so.", seen=0, undo=admin.page(result).xpath("//input[@name='undo']/@value")
    )
    assert not table.knows("ada", "dov")
    sheet = openpyxl.load_workbook(io.BytesIO(admin.get("/turns/actions.xlsx").content)).active
    assert sheet.max_row == 6 and sheet["E2"].data_type != "f"


def test_the_json_api_runs_a_turn(story):
    admin = Admin(story.game, "control")
    admin.headers.update(admin.bearer())
    assert admin.post("/api/turns").json()["state"] == "open"
    story.send(letter("ada", "orders", "ACTION 1: Row\nEffort: 3\nHard.\nEND"))
    assert admin.post("/api/turns/1/roll").status_code == 422
    admin.post("/api/turns/1/close")
    assert admin.post("/api/turns/1/roll").json() == {"rolled": 1, "waiting": {}}
    assert len(admin.get("/api/turns/1/actions").json()[0]["dice"].split()) == 3
    statuses = [admin.post("/api/turns/1/release", json={"anyway": True}).status_code for _ in range(2)]
    assert statuses == [200, 422]
    assert [each["state"] for each in admin.get("/api/turns").json()] == ["released", "open"]
    assert admin.get("/api/turns/9").status_code == 404


def test_a_ruling_is_kept_while_control_goes_to_the_action_that_still_needs_one(table, admin):
    limp = table.injure("ada", "Limp")
    table.orders("ada", {}, {})
    table.close()
    path = f"/turns/1/actions/{table.id('ada')}"
    assert "Save, and rule on Action 2" in admin.read(f"{path}/1")
    moved = press(admin, admin.page(f"{path}/1"), "", go_to=2, **{f"injury_{limp}": "no"})
    assert (moved.url.path, table.entry("ada").questions) == (f"{path}/2", [])


def test_every_page_opens_before_during_and_after_a_turn(story):
    admin, ada = Admin(story.game, "control"), story.member("ada").id
    assert "No turn has been opened" in admin.read("/turns")
    assert "more than a year away" in words(admin.submit("/turns", deadline="9999-01-01T00:00"))
    admin.submit("/turns", deadline="2026-10-08T18:00")
    story.send(letter("ada", "orders", "ACTION 1: Row\nEffort: 3\nHard.\nEND\nEXPLORE B2"))
    pages = ["", "?show=to+roll", "/encounters", "/release", f"/results/{ada}"]
    pages += [f"/actions/{ada}/{number}" for number in (0, 1)]
    for step in ("close", "roll", "release", None):
        assert all("urn 1" in admin.read(f"/turns/1{page}") for page in pages)
        if step:
            assert admin.submit(f"/turns/1/{step}", anyway="yes", last="yes").status_code == 200
    assert "This turn is released" in admin.read(f"/turns/1/actions/{ada}/1")
    assert [admin.get(f"/turns/1/actions/{where}").status_code for where in (f"{ada}/2", "999/1")] == [
        404,
        404,
    ]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_the_deadline_that_a_page_offers_is_the_one_that_it_sets(story, zone):
    control = story.member("control").person_id
    story.do(lambda work: setattr(work.session.get(Person, control), "time_zone", zone or ""))
    admin = Admin(story.game, "control")
    admin.submit("/turns", deadline=admin.page("/turns").xpath("//input[@name='deadline']/@value")[0])
    assert "Friday 9 October, 20:00 EDT" in story.last("ada")


def test_an_actions_page_finds_its_rivals_and_its_partners_partners(table, admin):
    table.orders("ada", {"title": "Storm", "partner_ids": (table.id("ben"),)})
    table.orders("ben", {"title": "Row", "partner_ids": (table.id("ada"), table.id("cleo"))})
    table.orders("cleo", {"title": "Steer", "partner_ids": (table.id("ben"),)})
    table.orders("dov", {"title": "Defend"})
    path = f"/turns/1/actions/{table.id('ada')}/1"
    table.do(link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "dov")])
    offered = " ".join(admin.page(path).get_element_by_id("gather").text_content().split())
    assert "Cleo Wren: SteerA partner" in offered and "Dov Ferré: DefendA rival" in offered


def test_taking_over_shows_and_keeps_a_colleagues_ruling_note_and_effects(table, admin):
    table.orders("ada", {"using": ["Quick Fingers"]})
    table.close()
    stale = admin.page(f"/turns/1/actions/{table.id('ada')}/1")
    theirs = {"notes": "Mind the bell.", "effects": (Effect(Does.INJURE, "Burn", turns=2),)}
    ruling = Ruling(dropped=frozenset([table.items("ada")["Quick Fingers"].id]))
    table.save("ada", ruling=ruling, actor="control", **theirs)

    again = lxml.html.fromstring(press(admin, stale, "roll", outcome="Mine.", take_over="yes").text)
    shown = again.get_element_by_id("meanwhile").text_content()
    assert all(
        each in shown for each in ("Quick Fingers", "Mind the bell.", "Suffers an Injury: Burn, 2 turns")
    )
    assert not table.entry("ada").rolled
    press(admin, again, "roll")
    entry = table.entry("ada")
    assert len(entry.dice) == 1
    assert entry.draft == OutcomeDraft(ruling, outcome="Mine.", **theirs)


def test_a_draft_keeps_typed_dice_and_rolling_all_leaves_them_alone(table, admin):
    table.orders("ada", {})
    table.close()
    path = f"/turns/1/actions/{table.id('ada')}/1"
    press(admin, admin.page(path), "draft", dice="E5")
    assert "Dice from the table are typed in" in words(admin.submit("/turns/1/roll"))
    press(admin, admin.page(path), "roll")
    assert str(*table.entry("ada").dice) == "E5"


def test_controls_who_go_on_to_the_next_get_different_actions(table, admin):
    for handle in ("ada", "ben", "cleo"):
        table.orders(handle, {})
    table.close()
    admin.submit("/turns/1/roll")
    controls = [admin, Admin(table.story.game, "control")]
    first = [each.submit("/turns/1/next").url.path for each in controls]
    following = [
        press(each, each.page(path), "done", outcome="So.").url.path
        for each, path in zip(controls, first, strict=True)
    ]
    pages = [f"/turns/1/actions/{table.id(handle)}/1" for handle in ("ada", "ben", "cleo")]
    assert first + following == [*pages, "/turns/1"]


@pytest.mark.parametrize(
    ("dice", "badges", "above_outcome"),
    [
        ("E6", ["Lost its contest", "Won its contest"], "Ada Marsh lost the contest."),
        ("E1", ["Contest: no winner"] * 2, "Control decides. The tie-break favours Ada Marsh."),
    ],
)
def test_a_contests_result_is_shown_and_a_late_link_reopens(table, admin, dice, badges, above_outcome):
    for handle in ("ada", "ben"):
        table.orders(handle, {})
    table.resolve("ada", "E2")
    table.roll("ben", dice)
    assert table.entry("ada").draft.done
    table.do(link_contest, 1, [table.entry(handle).action.id for handle in ("ben", "ada")])
    assert not table.entry("ada").draft.done
    assert admin.page("/turns/1").xpath("//td[1]/span[contains(@class, 'badge')]/text()") == badges
    assert above_outcome in admin.read(f"/turns/1/actions/{table.id('ada')}/1").partition("Outcome, as")[0]


def test_a_released_action_shows_its_effects_as_they_now_stand(table, admin):
    table.orders("ada", {})
    table.resolve("ada", "E6", Effect(Does.GAIN_ASSET, "Bell"))
    table.release()
    form = admin.form(f"/turns/1/results/{table.id('ada')}", "undo")
    undo = form.xpath(".//input[@name='undo']/@value")
    admin.press(form, text="A gong.", undo=undo, effect_does="gain_asset", effect_name="Gong")
    page = admin.read(f"/turns/1/actions/{table.id('ada')}/1")
    assert "Asset Bell. Undone" in page and "Asset Gong. Added by a correction" in page


def test_a_stale_encounter_does_not_reveal_somebody_ruled_unseen(table, admin):
    for handle in ("ada", "ben", "dov"):
        table.orders(handle, explore="B2")
    stale = admin.form("/turns/1/encounters", "shown")
    ben, dov = (f"seen_B2_{table.id(handle)}" for handle in ("ben", "dov"))
    assert "Ada Marsh and Ben Thorne meet" in words(admin.press(stale, hex="B2", **{dov: []}))
    assert "Nobody meets there" in words(admin.press(stale, hex="B2", **{ben: []}))
    table.release(anyway=True)
    assert not table.knows("ada", "dov")


def test_an_extension_to_the_same_deadline_is_not_called_one(table, admin):
    assert "gives nobody longer" in words(admin.press(admin.form("/turns/1", "until")))


def test_a_correction_for_a_dropout_is_not_said_to_be_mailed(table, admin):
    table.orders("ada", {})
    table.resolve("ada", "E6")
    table.release()
    table.do(retire, table.story.member("ada"), Standing.DEPARTED)
    sent = admin.submit(f"/turns/1/results/{table.id('ada')}", text="Not so.", seen=0)
    assert "nobody is left to mail" in words(sent)


def test_a_draft_outlives_its_cancelled_action_and_must_be_looked_over(table, admin):
    orders = "ACTION 1: Row\nEffort: 1\nHard.\nEND"
    table.story.send(letter("ada", "orders", orders))
    table.save("ada", outcome="The oars hold.", notes="Mind the reef.")
    table.story.send(letter("ada", "orders", "CANCEL ACTION 1"))
    [link] = admin.page("/turns/1").xpath("//section[h2='Drafts for cancelled Actions']//a/@href")
    assert "The oars hold. Mind the reef." in admin.read(link)
    table.story.send(letter("ada", "orders", orders))
    assert (table.entry("ada").draft.notes, table.entry("ada").amended) == ("Mind the reef.", True)


@pytest.mark.parametrize("button", [{"hex": "C3"}, {"all": "yes"}])
def test_an_untick_is_kept_whichever_button_is_pressed(table, admin, button):
    for handle, label in {"ada": "B2", "dov": "B2", "ben": "C3", "eve": "C3"}.items():
        table.orders(handle, explore=label)
    admin.press(admin.form("/turns/1/encounters", "shown"), **button, **{f"seen_B2_{table.id('dov')}": []})
    admin.press(admin.form("/turns/1/encounters", "shown"), all="yes")
    table.release(anyway=True)
    assert (table.knows("ada", "dov"), table.knows("ben", "eve")) == (False, True)


def test_a_release_covers_only_the_warnings_and_outcomes_that_its_page_showed(table, admin):
    for handle, dice in (("ada", "E2"), ("ben", "E6")):
        table.orders(handle, {})
        table.resolve(handle, dice)
    stale = admin.form("/turns/1/release", "last")
    table.save("ben", outcome="Rewritten.")
    assert "Ben Thorne’s Action 1 has changed" in words(admin.press(stale))
    table.do(link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "ben")])
    refused = lxml.html.fromstring(admin.press(stale, anyway="yes").text)
    assert "Ada Marsh’s Action 1, which lost its contest," in refused.get_element_by_id("refused").text
    assert not table.story.inbox("ada", "your results")
    assert "is released" in words(admin.press(admin.form("/turns/1/release", "last"), anyway="yes"))


def test_closing_and_rolling_cover_only_what_their_page_showed(table, admin):
    def button(name):
        return admin.page("/turns/1").xpath(f"//form[@action='/turns/1/{name}']")[0]

    stale = button("close")
    table.story.send(letter("ben", "orders", "I want to raid the abbey with two effort."))
    assert admin.press(stale).status_code == 422 and not table.turn.closed_at
    assert "Ben Thorne" in button("close").get("data-confirm")
    table.orders("ada", {})
    admin.press(button("close"))
    stale = button("roll")
    table.orders("ada", {"effort": 3})
    assert "Ada Marsh’s Action 1 has been sent or amended" in words(admin.press(stale))
    assert "Rolled 1 Action" in words(admin.press(button("roll")))


def test_an_extension_warns_no_longer_once_the_dice_are_rolled(table, admin):
    table.orders("ada", {})
    admin.submit("/turns/1/extend", character="ada", until="2026-10-20T18:00")
    assert "deadline is extended" in admin.read("/turns/1/release")
    table.roll("ada", "E6", anyway=True)
    assert "deadline is extended" not in admin.read("/turns/1/release")


@pytest.mark.parametrize("way", ["roll", "roll all", "force"])
def test_whatever_reopens_a_finished_rival_says_so(table, admin, way):
    for handle in ("ada", "ben"):
        table.orders(handle, {})
    table.do(link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "ben")])
    table.resolve("ada", "E6")
    page = admin.page(f"/turns/1/actions/{table.id('ben')}/1")
    if way == "roll all":
        answer = admin.submit("/turns/1/roll")
    else:
        answer = (
            press(admin, page, "roll") if way == "roll" else press(admin, page, "draft", forced_failure="yes")
        )
    assert "reopens Ada Marsh’s Action 1" in words(answer)


def test_a_complication_is_asked_for(table, admin):
    table.orders("ada", {"using": ["Quick Fingers"]})
    table.roll("ada", "E6 T1")
    assert "Write the complication" in admin.read(f"/turns/1/actions/{table.id('ada')}/1")
    assert "announces a complication" in admin.read("/turns/1/release")


def test_the_preview_is_the_whole_mail_and_changes_nothing(table, admin):
    table.orders("ada", {})
    table.close()
    page = f"/turns/1/results/{table.id('ada')}"
    assert "Turn 2" not in admin.get(f"{page}/mail").text
    table.resolve("ada", "E6", Effect(Does.CONTACT, "Dov Ferré", table.id("dov")))
    table.do(lambda work: news.save(work, table.turn, {"": "Storms come.", "South": "A plot."}))
    before, mail = len(table.story.inbox("ada")), admin.get(f"{page}/mail").text
    assert all(part in mail for part in ("Storms come.", "Turn 2", "dov@")) and "A plot." not in mail
    text = admin.page(page).xpath("//details/p")[0].text
    assert len(table.story.inbox("ada")) == before and not table.story.inbox("ben", "Storms come.")
    assert table.turn.number == 1 and not table.knows("ada", "dov")
    table.release()
    assert table.result("ada").text.split() == text.split()


def test_done_goes_on_in_the_region_that_is_being_worked_through(table, admin):
    for handle in ("ada", "dov", "eve"):
        table.orders(handle, {})
        table.roll(handle, "E6")
    following = press(
        admin, admin.page(f"/turns/1/actions/{table.id('dov')}/1"), "done", outcome="So."
    ).url.path
    assert following == f"/turns/1/actions/{table.id('eve')}/1"
    assert press(admin, admin.page(following), "done", outcome="So.").url.params["region"] == "South"
