"""Two Controls resolve and release one turn at once, in Chromium."""

import shutil
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from api.web.app import create_app
from gateway.game.admin.access import sign_in_link
from gateway.rulesets.tempest.resolution.contests import link_contest
from tests.served import serving
from tests.turning import Table

PATIENCE = 30_000


def signed_in(browser, served, handle, faults):
    page = browser.new_context(base_url=served.url).new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.goto(urlsplit(served.do(sign_in_link, served.story.member(handle).person_id)).path)
    page.get_by_role("button").click()
    return page


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def sees(page, words):
    expect(page.locator("main")).to_contain_text(words, timeout=PATIENCE)


def test_two_controls_resolve_and_release_a_turn(tmp_path):
    with serving(tmp_path / "game", app=create_app) as served, sync_playwright() as playwright:
        table, faults = Table(served.story), []
        table.orders(
            "ada", {"title": "Steal the bell", "using": ["Quick Fingers", "Veil of Fog"]}, explore="B2"
        )
        table.orders("dov", {"title": "Guard the bell"}, explore="B2")
        table.describe("B2", "Black reefs.")
        table.close()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        north, south = (signed_in(browser, served, f"{each}.control", faults) for each in ("north", "south"))

        north.goto("/turns/1")
        north.get_by_role("button", name="Resolve the next").click()
        north.get_by_label("Reject as irrelevant").last.check()
        north.get_by_label("Dice rolled at the table").fill("E6 T4")
        with north.expect_navigation():
            north.keyboard.press("Control+Enter")
        table.do(link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "dov")])
        north.reload()
        south.goto(north.url)

        north.get_by_label("Outcome, as").fill("The bell is yours.")
        north.locator("[name=effect_does]").last.select_option("gain_asset")
        north.locator("[name=effect_name]").first.fill("Silver Bell")
        north.locator("[name=effect_does]").last.select_option("injure")
        north.locator("[name=effect_name]").nth(1).fill("Rope Burn")
        with north.expect_navigation():
            north.keyboard.press("Control+Enter")
        sees(north, "Ada Marsh’s Action 1 is done")

        south.get_by_label("Outcome, as").fill("You drop the bell.")
        press(south, "Save as a draft")
        sees(south, "as saved by North Control")
        sees(south, "The bell is yours.")
        expect(south.get_by_label("Outcome, as")).to_have_value("You drop the bell.")

        south.goto(f"/turns/1/actions/{table.id('dov')}/1")
        with south.expect_navigation():
            south.keyboard.press("Alt+r")
        sees(south, "Ada Marsh wins")
        south.get_by_label("Outcome, as").fill("The tower is empty.")
        press(south, "Done")
        north.goto(f"/turns/1/actions/{table.id('ada')}/1")
        sees(north, "Ada Marsh won the contest")
        press(north, "Done")
        south.goto("/turns/1/encounters")
        press(south, "Confirm all")

        north.goto(f"/turns/1/results/{table.id('ada')}")
        expect(north.frame_locator("iframe").locator("body")).to_contain_text(
            "The bell is yours.", timeout=PATIENCE
        )
        for page in (north, south):
            page.goto("/turns/1/release")
        for page in (north, south):
            page.get_by_role("button", name="Release turn 1").click(no_wait_after=True)
        news = sorted(page.get_by_role("status").inner_text() for page in (north, south))
        assert "is released" in news[0] and "already released" in news[1]

        served.settle()
        [result] = served.inbox("ada", "your results")
        assert "The bell is yours." in result and "You drop" not in result and "Rope Burn" in result
        assert (table.turn.number, "Silver Bell" in table.items("ada"), table.knows("dov", "ada")) == (
            2,
            True,
            True,
        )
        assert faults == []
