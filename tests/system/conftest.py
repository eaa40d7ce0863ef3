"""The admin in Chromium, under the real content security policy."""

import shutil
import socket
import threading
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from api.hosting import Admin
from gateway.game.admin.access import sign_in_link


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        assert shutil.which("chromium"), "install Chromium"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class ServedAdmin:
    """The admin on one port, where it can be stopped and started again."""

    def __init__(self, game):
        self.game, self.port = game, 0
        self.start()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port, self.app = listener.getsockname()[1], Admin(self.game)
        self.server = uvicorn.Server(uvicorn.Config(self.app, log_config=None, lifespan="off"))
        self.thread = threading.Thread(target=self.server.run, args=([listener],))
        self.thread.start()

    def stop(self):
        self.server.should_exit = True
        self.thread.join()
        self.app.close()


@pytest.fixture
def served_admin(story):
    admin = ServedAdmin(story.game)
    yield admin
    admin.stop()


@pytest.fixture
def page_as(story, browser, served_admin):
    """`page_as("control")` opens a browser that is signed in. Keywords are the browser's options."""
    contexts, faults = [], []

    def signed_in(who, **options):
        contexts.append(browser.new_context(base_url=f"http://127.0.0.1:{served_admin.port}", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(urlsplit(story.do(sign_in_link, story.member(who).person_id)).path)
        page.get_by_role("button", name="Sign in as").click()
        expect(page.get_by_role("heading", name="Today")).to_be_visible()
        return page

    yield signed_in
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(page_as):
    return page_as("north.control")
