"""The browser's Back button, a stale tab and a restart lose no typing and undo nobody's work."""

import pytest
from playwright.sync_api import expect

from gateway.rulesets.tempest.hex_map import atlas
from gateway.store.tables.letters import Letter
from rules.tempest.sheet import Does, Effect
from tests.browsing import Admin
from tests.forms import TYPED, fill_the_desk, forms_on, pages_with_forms
from tests.story import follow_up, letter
from tests.turning import Table

# Changes every field that a Control could, as typing does, and returns the names of the page's drafts.
TYPE_EVERYWHERE = """() => {
  for (const field of document.querySelectorAll("main form[method=post] [name]:enabled")) {
    if (field.matches(`${NOT_TYPED}, ${TICKED_AFRESH}`)) continue;
    const texts = {number: "3", "datetime-local": "2030-01-02T03:04"};
    if (field.options) field.selectedIndex = field.length - 1;
    else if (["checkbox", "radio"].includes(field.type)) field.checked = !field.defaultChecked;
    else field.value = texts[field.type] ?? `My ${field.name} for ${field.form.elements._form?.value}`;
    for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {bubbles: true}));
  }
  return [...document.querySelectorAll("[name=_draft]")].map((field) => field.value);
}"""
TYPING = """() => [...document.querySelectorAll("main form[method=post]")].flatMap((form) =>
  [...new FormData(form)].filter(([name, value]) => name[0] !== "_" && value.length))"""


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


def type_restart_and_go_back(page, served_admin, pages):
    """Returns the addresses of the pages that were tried."""
    typed = {}
    for address in [each for each in pages if any(form.xpath(TYPED) for form in forms_on(pages[each]))]:
        page.goto(address)
        drafts = page.evaluate(TYPE_EVERYWHERE)
        assert drafts and len(drafts) == len(set(drafts)), address
        typed[address] = page.evaluate(TYPING)
    page.goto("/")
    served_admin.stop()
    served_admin.start()
    for address in reversed(typed):
        page.go_back()
        assert page.evaluate(TYPING) == typed[address], address
    return set(typed)


def test_every_form_keeps_its_typing_through_a_restart_and_back(story, served_admin, page):
    also = fill_the_desk(story)
    pages = pages_with_forms(Admin(story.game, "control", served_admin.app), *also)
    assert len(type_restart_and_go_back(page, served_admin, pages)) > 25


def test_so_does_the_safety_officers(story, served_admin, page_as):
    fill_the_desk(story)
    page = page_as("safety")
    page.on("dialog", lambda dialog: dialog.accept())
    pages = {"/safety": Admin(story.game, "safety", served_admin.app).page("/safety")}
    assert type_restart_and_go_back(page, served_admin, pages)


def test_a_draft_clashes_with_what_a_colleague_saved_meanwhile(story, table, served_admin, page):
    path, name = "/turns/1/news", "news_"
    box = page.locator(f"[name={name}]")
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


def test_unsaved_effects_come_back_and_clash_with_a_colleagues(table, served_admin, page):
    table.roll("ada", "E6")
    page.goto(path := f"/turns/1/actions/{table.id('ada')}/1")
    for place, name in enumerate(["Bell", "Gong"]):
        page.locator("[name=effect_does]").last.select_option("gain_asset")
        page.locator("[name=effect_name]").nth(place).fill(name)
    save_while_stopped(page, page.get_by_label("Outcome, as"), served_admin)
    table.save("ada", effects=(Effect(Does.GAIN_TRAIT, "Theirs"),))
    page.goto(path)
    press(page, "Save as a draft")
    expect(page.locator("#meanwhile")).to_contain_text("Theirs")
    page.goto(path)
    press(page, "Save as a draft")
    assert [effect.name for effect in table.entry("ada").draft.effects] == ["Bell", "Gong"]


def test_an_answer_that_a_newer_letter_overtook_is_offered_to_copy(story, served_admin, page):
    sent = story.send(first := letter("ada", "control", "May I?"))
    page.goto(f"/letters/{sent.letter_id}")
    page.get_by_label("Your letter").fill("You may.")
    story.send(follow_up("ada", first, "Well?"))
    page.reload()
    expect(page.get_by_label("What you typed")).to_have_value("You may.")
    with page.expect_navigation():
        page.get_by_role("link", name="Discard it").click()
    expect(page.get_by_label("What you typed")).to_have_count(0)


def test_prose_that_is_kept_only_in_its_tab_asks_before_it_is_left(table, page_as):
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


@pytest.mark.parametrize("path", ["/orders/{ada}", "/threads/{thread}"])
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
