"""Debian's Roundcube, served by PHP on loopback, and one person using it in a browser."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.peers import free_port
from tests.peers.mail_host import MAILBOXES, PASSWORD, answers, program
from tests.served import eventually

INSTALLED = Path("/var/lib/roundcube")
CONFIG = """<?php
$config['db_dsnw'] = 'sqlite:///{folder}/roundcube.db';
$config['imap_host'] = '127.0.0.1:{imap}';
$config['smtp_host'] = '127.0.0.1:{smtp}';
$config['smtp_user'] = '';
$config['mail_domain'] = '{domain}';
$config['des_key'] = 'only-for-the-tests-of-24';
$config['log_dir'] = $config['temp_dir'] = '{folder}';
$config['plugins'] = [];
$config['enable_spellcheck'] = false;
$config['create_default_folders'] = true;
$config['default_list_mode'] = 'threads';
$config['autoexpand_threads'] = 1;
$config['reply_mode'] = 1;
// A reply to HTML mail is written in the HTML editor, and all else as plain text.
$config['htmleditor'] = 2;
"""


@contextmanager
def roundcube(folder, host):
    """Yield its address."""
    folder.mkdir()
    with closing(sqlite3.connect(folder / "roundcube.db")) as database:
        database.executescript((INSTALLED / "SQL/sqlite.initial.sql").read_text())
    for name in ("defaults.inc.php", "mimetypes.php"):
        shutil.copy(INSTALLED / "config" / name, folder)
    (folder / "config.inc.php").write_text(CONFIG.format(folder=folder, domain=MAILBOXES, **host.ports))
    port = free_port()
    with subprocess.Popen(
        [program("php"), "-q", "-S", f"127.0.0.1:{port}", "-t", INSTALLED / "public_html"],
        env=os.environ | {"ROUNDCUBE_CONFIG_DIR": str(folder)},
        stderr=subprocess.DEVNULL,
    ) as php:
        try:
            eventually(lambda: answers(port), "Roundcube")
            yield f"http://127.0.0.1:{port}"
        finally:
            php.kill()


class Webmail:
    def __init__(self, browser, url, user):
        self.page = browser.new_context(base_url=url).new_page()
        self.page.goto("/")
        self.page.fill("#rcmloginuser", user)
        self.page.fill("#rcmloginpwd", PASSWORD)
        self.page.click("#rcmloginsubmit")
        self.page.wait_for_selector("#messagelist", state="attached")

    def write(self, to, subject, text):
        self.page.goto("/?_task=mail&_action=compose")
        self._address(to)
        self.page.fill("#compose-subject", subject)
        self._send(text)

    def answer(self, subject, text, button="reply", to=""):
        """Press `reply`, `reply-all` or `forward` on the newest mail with these words in its subject."""
        uid = max(int(row["uid"]) for row in self.listed(subject))
        self.page.goto(f"/?_task=mail&_action=show&_mbox=INBOX&_uid={uid}")
        self.page.click(f"#toolbar-menu a.{button}")
        self.page.wait_for_selector("#compose-subject")
        self._address(to)
        self._send(text)

    def listed(self, subject):
        """Return the inbox's rows with these words in their subject, each with its `depth` in its thread."""
        self.page.goto("/?_task=mail&_mbox=INBOX")
        rows = self.page.locator("#messagelist tr.message", has_text=subject)
        expect(rows.first).to_be_attached()
        return rows.evaluate_all(
            "rows => rows.map(row => ({uid: row.uid, depth: rcmail.env.messages[row.uid].depth || 0}))"
        )

    def _address(self, to):
        if to:
            self.page.fill("#compose_to .recipient-input input", to)
            self.page.keyboard.press("Enter")

    def _send(self, text):
        """The words go wherever Roundcube has left the caret."""
        self.page.wait_for_function("window.rcmail?.editor && rcmail.commands.send")
        if self.page.input_value("input[name=_is_html]") == "1":
            self.page.wait_for_function("window.tinymce?.activeEditor?.initialized")
        self.page.evaluate("rcmail.editor.focus()")
        self.page.keyboard.type(text)
        self.page.click("button.send")
        self.page.wait_for_url(lambda url: "_action=compose" not in url)
