"""The browser's Back button, a stale tab and a restart lose no typing and undo nobody's work."""

import pytest
from playwright.sync_api import expect

from gateway.rulesets.tempest.hex_map import atlas
from gateway.store.tables.letters import Letter
from rules.tempest.effects import Does, Effect
from tests.browsing import Admin
from tests.story import letter
from tests.turning import Table

# Each form that keeps a draft: its page, and one of its boxes.
DRAFTED = [
    ("/turns/1/news", "news_"),
    ("/map?hex=B2", "description"),
    ("/rewards", "reward_1"),
    ("/cast/{ada}", "notes"),
    ("/settings/game", "name"),
]


@pytest.fixture
def table(story):
    table = Table(story)
    table.orders("ada", {})
    return table


@pytest.fixture
def page(page_as):
    page = page_as("control", timezone_id="Europe/Lisbon")
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def save(page, name):
    with page.expect_navigation():
        page.locator(f"[name={name}]").evaluate("box => box.form.requestSubmit()")


def save_while_stopped(page, box, served_admin):
    served_admin.stop()
    with page.expect_event("framenavigated"):  # To the browser's own page of failure.
        box.evaluate("box => box.form.requestSubmit()")
    served_admin.start()


@pytest.mark.parametrize(("path", "name"), DRAFTED)
def test_a_form_outlasts_leaving_a_restart_and_back(story, table, served_admin, page, path, name):
    path, box = path.format(ada=table.id("ada")), page.locator(f"[name={name}]")
    colleague = Admin(story.game, "control", served_admin.app)
    page.goto(path)
    box.fill("Mine")
    page.goto("/")
    page.goto(path)
    expect(box).to_have_value("Mine")

    save_while_stopped(page, box, served_admin)
    colleague.press(colleague.form(path, name), **{name: "Theirs"})
    page.goto(path)
    save(page, name)
    expect(page.locator("#meanwhile")).to_contain_text("Theirs")
    expect(box).to_have_value("Mine")
    save(page, name)
    expect(page.get_by_role("status")).to_contain_text("aved")

    page.goto(path)
    box.fill("Mine again")
    save(page, name)
    colleague.press(colleague.form(path, name), **{name: "Theirs again"})
    page.go_back()
    save(page, name)
    assert colleague.form(path, name).fields[name].strip() == "Theirs again"


def test_back_after_done_does_not_undo_a_colleague_or_scramble_effects(table, page):
    table.roll("ada", "E6")
    table.save(
        "ada", effects=tuple(Effect(Does.GAIN_ASSET, name, lendable=True) for name in ("Bell", "Gong"))
    )
    page.goto(f"/turns/1/actions/{table.id('ada')}/1")
    page.get_by_label("Outcome, as").fill("Mine.")
    page.locator("[name=effect_does]").first.select_option("")
    press(page, "Done")
    table.save("ada", outcome="Theirs.")
    page.go_back()
    press(page, "Save as a draft")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    draft = table.entry("ada").draft
    assert (draft.outcome, [effect.name for effect in draft.effects]) == ("Theirs.", ["Gong"])


def test_a_form_that_keeps_no_draft_asks_before_it_is_left(table, page_as):
    page = page_as("control")
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.goto(f"/orders/{table.id('ada')}")
    page.locator("[name=text]").click()
    page.keyboard.type("Half a thought")
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Turn 1").click(no_wait_after=True)
    assert "Half a thought" in page.locator("[name=text]").input_value()


def test_a_restart_never_turns_a_rehearsal_into_the_real_game(table, served_admin, page):
    page.goto("/settings/game")
    press(page, "Rehearse on a copy")
    page.goto("/turns/1")
    served_admin.stop()
    served_admin.start()
    press(page, "Close early")
    expect(page.get_by_role("alert")).to_contain_text("The rehearsal has ended. This is the real game.")
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("The rehearsal has ended")
    assert table.turn.closed_at is None


def test_a_refused_release_asks_for_its_tick_again(table, page):
    table.roll("ada", "E6")
    page.goto("/turns/1/release")
    page.get_by_label("Release despite").check()
    table.save("ada", outcome="Half.")
    press(page, "Release turn 1")
    expect(page.get_by_role("alert")).to_contain_text("is still a draft")
    expect(page.get_by_label("Release despite")).not_to_be_checked()


def test_saving_a_hex_leaves_no_draft_behind(story, page):
    page.goto("/map?hex=B2")
    page.get_by_label("Name").fill("  The   Teeth ")
    press(page, "Save B2")
    page.reload()
    expect(page.get_by_label("Name")).to_have_value(story.do(atlas)["B2"].name)


def test_the_deadlines_zone_starts_as_the_browsers_and_then_stays_as_chosen(story, page):
    page.goto("/settings/deadline")
    zone = page.get_by_label("Whose clock")
    expect(zone).to_have_value("Europe/Lisbon")
    zone.select_option("America/New_York")
    press(page, "Save, and stay")
    expect(zone).to_have_value("America/New_York")


def test_every_mailbox_of_a_rehearsal_can_be_seen_on_a_phone(table, page):
    page.goto("/settings/game")
    page.set_viewport_size({"width": 320, "height": 700})
    press(page, "Rehearse on a copy")
    assert page.locator(".people").evaluate("list => list.scrollHeight <= list.clientHeight")
    page.get_by_role("link", name="Eve").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize(
    "path",
    ["/turns/1/actions/{ada}/1", "/orders/{ada}", "/handouts?kind=briefing&to=ada", "/threads/{thread}"],
)
def test_prose_whose_save_met_a_stopped_gateway_comes_back_until_it_is_saved(
    story, table, served_admin, page, path
):
    sent = story.send(letter("ada", "control", "May I?"))
    thread = story.do(lambda work: work.session.get(Letter, sent.letter_id).thread_id)
    path, text = path.format(ada=table.id("ada"), thread=thread), "ACTION 1: Row\nEffort: 1\nHard.\nEND"
    page.goto(path)
    box = page.locator("textarea").first
    box.fill(text)
    for subject in page.locator("input[name=subject]").all():
        subject.fill("Word")
    save_while_stopped(page, box, served_admin)
    page.goto(path)
    expect(box).to_have_value(text)
    with page.expect_navigation():
        box.evaluate("box => box.form.requestSubmit()")
    expect(page.get_by_role("status")).to_be_visible()
    page.goto(path)
    expect(page.get_by_text("What you typed last time")).to_have_count(0)
