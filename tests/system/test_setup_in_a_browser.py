"""From an empty folder to a delivered turn email: one command, a browser, Dovecot and Postfix."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gateway.config.settings import read_settings
from gateway.service.mail_trial import Trial
from tests.peers import free_port
from tests.peers.mail_host import MAILBOXES, PASSWORD, MailHost
from tests.peers.tokens import TokenServer
from tests.served import eventually
from tests.story import Received

ROOT = Path(__file__).parents[2]
CAST = f"""name,role,region,address,email,home,traits
Game Control,game control,,control,,,
Safety Officer,safety,,safety,box1@{MAILBOXES},,
North Control,control,North,north.control,box2@{MAILBOXES},,
Ione Marsh,player,North,ione,box3@{MAILBOXES},A1,Sea Legs
Tobin Reed,player,North,tobin,box4@{MAILBOXES},A1,Fencer
"""
SECRET = "You keep the lighthouse key in your left boot."


@pytest.fixture(scope="module")
def host():
    with TokenServer() as tokens, MailHost(tokens, {"elsewhere.example": "error:unused"}) as host:
        yield host


def mail_of(host, user):
    with host.owner(user) as client:
        client.select()
        numbers = client.search(None, "ALL")[1][0].split()
        return [Received(client.fetch(number, "(BODY.PEEK[])")[1][0][1]) for number in numbers]


@contextmanager
def setting_up(home, host, port):
    """Yields the link. The environment says only where the folder and the port are, and whom to trust."""
    environ = {
        "TEMPEST_HOME": str(home),
        "TEMPEST_HTTP_LISTEN": f"127.0.0.1:{port}",
        "TEMPEST_TLS_CA_FILE": str(host.authority.ca_file),
    }
    command = [sys.executable, "-m", "api.cli", "setup"]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | environ, stdout=subprocess.PIPE, text=True
    ) as run:
        try:
            yield next(found[0] for line in run.stdout if (found := re.search(r"http\S+", line)))
        finally:
            run.terminate()
    assert run.returncode == 0


class Organiser:
    def __init__(self, browser):
        self.context, self.faults, self.seen = browser.new_context(), [], 0
        self.context.set_default_timeout(15_000)

    def new_tab(self, link):
        for page in self.context.pages:
            page.close()
        page = self.page = self.context.new_page()
        page.on("pageerror", self.faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and self.faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)

    def fill(self, answers):
        for label, text in answers.items():
            self.page.get_by_label(label).filter(visible=True).first.fill(text)

    def press(self, words):
        named = {"name": re.compile(f"^{words}")}
        self.page.get_by_role("button", **named).or_(self.page.get_by_role("link", **named)).first.click()

    def upload(self, files):
        chosen = [
            {"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()
        ]
        self.page.locator("input[type=file]").set_input_files(chosen)

    def sees(self, words):
        """And the page fits a phone. SCREENSHOTS names a folder in which to keep it at both widths."""
        expect(self.page.locator("main")).to_contain_text(words, timeout=25_000)
        self.page.wait_for_load_state()
        self.seen += 1
        for width in (375, 1200):
            self.page.set_viewport_size({"width": width, "height": 700})
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width, words
            if folder := os.environ.get("SCREENSHOTS"):
                self.page.screenshot(path=f"{folder}/{self.seen:02}-{width}.png", full_page=True)


def found_the_game(me, link):
    me.new_tab(link.partition("/login")[0])
    me.sees("Set-up opens only from the link")
    me.new_tab(link)
    me.fill({"The game’s name": "The Salt Isles", "Your own email address": f"box0@{MAILBOXES}"})
    me.new_tab(link)
    me.sees("What you typed last time is back")
    me.press("Make the game")
    me.sees("step 1 of 7")
    expect(me.page.get_by_label("Name")).to_have_value("The Salt Isles")
    me.fill({"Most Injuries": "2"})
    me.press("Save and go on")


def set_up_the_mail(me, host):
    me.sees("Who carries the game’s mail?")
    me.page.get_by_label("Another mailbox").check()
    me.fill(
        {
            "The mailbox’s address": f"game@{MAILBOXES}",
            "Password": "not the password",
            "SMTP server": f"127.0.0.1:{host.ports['submission']}",
            "IMAP server": f"127.0.0.1:{host.ports['imaps']}",
        }
    )
    me.press("Check and save")
    me.sees("Not saved")
    expect(me.page.locator("main")).to_contain_text("refused the login")
    me.fill({"Password": PASSWORD})
    me.press("Check and save")
    me.sees("Saved. The game’s mail works")
    assert PASSWORD not in me.page.content()
    me.press("Go on")


def bring_the_cast_and_the_map(me):
    me.sees("Download the template")
    me.upload({"cast.csv": CAST.replace("A1,Fencer", "Z9,Fencer")})
    me.press("Preview the changes")
    me.sees("Row 6 (Tobin Reed)")
    me.upload({"cast.csv": CAST})
    me.press("Preview the changes")
    me.sees("4 added")
    me.press("Make these changes")
    me.sees("The cast is imported")
    me.press("Go on with set-up: The map")
    me.upload({"map.csv": "hex,name,description\nA1,Gull Harbour,A grey quay.\n"})
    me.press("Preview the changes")
    me.press("Make these changes")
    me.sees("Hexes changed: 1")
    me.fill({"Hexes in each column": "2, 3, 2"})
    me.press("Save and go on")
    me.upload({"Ione Marsh.md": SECRET, "North handbook.md": "The north is cold."})
    me.press("Add the files")
    me.sees("No briefing yet: Tobin Reed")
    me.press("Go on")


def rehearse(me):
    me.sees("Nothing reaches the players until you start")
    me.page.get_by_role("button", name="Rehearse").click()
    me.sees("This is a rehearsal")
    me.press("Ione Marsh")
    me.sees(SECRET)
    me.press("Jump to the deadline")
    me.sees("the turn is closed")
    me.press("End the rehearsal")
    me.sees("6 of 7 done")


def test_one_command_leads_from_an_empty_folder_to_the_first_turn(tmp_path, host, browser):
    home, port, me = tmp_path / "game", free_port(), Organiser(browser)
    with setting_up(home, host, port) as link:
        found_the_game(me, link)
        set_up_the_mail(me, host)
        me.new_tab(link)
        me.sees("2 of 7 done")
        me.context.clear_cookies()
        me.new_tab(link)
        me.sees("That link is spent")

    with setting_up(home, host, port) as link:
        me.new_tab(link)
        me.press("Sign in as Game Control")
        me.sees("2 of 7 done")
        me.press("Do this next")
        me.sees("When orders are due")
        me.fill({"Deadline": "Sunday 18:00"})
        me.page.get_by_label("Whose clock it follows").select_option("Europe/London")
        me.press("Save and go on")
        bring_the_cast_and_the_map(me)
        rehearse(me)
        assert not any(mail_of(host, f"box{number}") for number in range(5))

        me.press("Do this next")
        me.press("Start the game")
        me.sees("The game has started")
        mails = eventually(lambda: (got := mail_of(host, "box3"))[3:] and got, "Ione’s mail", 60)
        me.press("Settings")
        me.page.get_by_label("Steps").get_by_text("Mail").click()
        me.sees("A new password")

    (turn,) = [mail for mail in mails if "Turn 1" in mail["Subject"]]
    assert re.search(r"Sunday \d+ \w+, 18:00 (GMT|BST)", turn.text)
    assert turn.addresses("From") == [f"game@{MAILBOXES}"]
    assert sum(SECRET in mail for mail in mails) == 1
    assert not any(SECRET in mail for mail in mail_of(host, "box4"))
    assert PASSWORD not in (home / "tempest.toml").read_text()
    assert me.faults == []


def test_a_microsoft_account_signs_in_and_only_then_is_saved(story_with, host):
    story = story_with(tls_ca_file=str(host.authority.ca_file))
    story.now = datetime.now(UTC)
    values = {
        "domain": MAILBOXES,
        "mailbox_name": "game",
        "imap_url": f"imaps://game@127.0.0.1:{host.ports['imaps']}",
        "relay_url": f"smtp+starttls://game@127.0.0.1:{host.ports['submission']}",
    }
    trial = Trial(story.game, None, lambda: values | host.tokens.settings | {"oauth_refresh_token": None})
    trial.wait(60)
    assert trial.saved, (trial.refusal, trial.checks)
    kept = read_settings(story.home, story.environ).oauth_refresh_token
    assert kept.get_secret_value() == host.tokens.refresh_token
