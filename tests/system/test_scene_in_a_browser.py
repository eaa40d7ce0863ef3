"""One Control resolves a scene of three players from two regions, in Chromium."""

from playwright.sync_api import expect

from tests.turning import Table

SHARED = "The King hears all three of you, and yawns."
PRIVATE = {"Ada Marsh": "You palm his ring.", "Ben Thorne": "He knows your face.", "Dov Ferré": "He winks."}


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def test_a_scene_is_gathered_rolled_written_and_released(story, page, page_as):
    table = Table(story)
    table.orders("ada", {"title": "Rob the King", "partner_ids": (table.id("ben"),), "red_lines": "No blood"})
    table.orders("ben", {"title": "Distract the King", "partner_ids": (table.id("ada"),)})
    table.orders("dov", {"title": "Petition the King"})
    table.close()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/turns/1")
    press(page, "Resolve the next")
    page.get_by_role("checkbox", name="Dov Ferré: Petition the King").check()
    press(page, "Gather into a scene")
    expect(page.locator("main")).to_contain_text("No blood")

    page.get_by_label("What they all read").fill(SHARED)
    page.reload()
    expect(page.get_by_label("What they all read")).to_have_value(SHARED)
    press(page, "Roll 3 Actions")
    south = page_as("south.control")
    south.goto(page.url)
    expect(south.get_by_label("Claimed by North Control")).to_be_visible()

    page.set_viewport_size({"width": 375, "height": 700})
    for name, outcome in PRIVATE.items():
        page.get_by_label(f"For {name} alone").fill(outcome)
    page.locator(f"[name='{table.id('ada')}_effect_does']").select_option("gain_asset")
    page.locator(f"[name='{table.id('ada')}_effect_name']").first.fill("Royal Ring")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("is done")

    south.get_by_label("Claimed by North Control").check()
    south.get_by_label("For Dov Ferré alone").fill("He frowns.")
    press(south, "Save as a draft")
    expect(south.locator("#meanwhile")).to_contain_text("He winks.")
    expect(south.get_by_label("For Dov Ferré alone")).to_have_value("He frowns.")
    expect(south.get_by_label("For Ada Marsh alone")).to_have_value("You palm his ring.")

    page.goto("/turns/1/release")
    press(page, "Release turn 1")
    assert story.readers(SHARED) == ["ada", "ben", "dov"]
    assert [story.readers(outcome) for outcome in PRIVATE.values()] == [["ada"], ["ben"], ["dov"]]
    assert table.knows("dov", "ada") and "Royal Ring" in table.items("ada")
