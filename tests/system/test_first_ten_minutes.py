"""An organiser follows the manual at a terminal, and players write with swaks. Only commands are used."""

import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

import pytest

from gateway.transport.catcher import Catcher
from tests.peers import free_port
from tests.peers.mail_host import MAILBOXES, PASSWORD, MailHost, program
from tests.peers.tokens import TokenServer
from tests.peers.zone import Zone, signed
from tests.served import eventually
from tests.story import Received, letter, real, reply

TEMPEST = [sys.executable, "-m", "api.cli"]
CAST = f"""\
name,role,region,address,email,home,traits
Game Control,game control,,control,{real("control")},,
North Control,control,North,north.control,{real("north.control")},,
Safety Officer,safety,,safety,{real("safety")},,
Ada Marsh,player,North,ada,{real("ada")},A3,Quick Fingers
Ben Thorne,player,North,ben,{real("ben")},A3,Fencer
"""


class Organiser:
    def __init__(self, home, host, catcher, dns_server):
        self.home, self.host, self.catcher = home, host, catcher
        self.environ = os.environ | {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "TEMPEST_HOME": str(home),
            "TEMPEST_DNS_SERVER": dns_server,
            "TEMPEST_TLS_CA_FILE": str(host.authority.ca_file),
            "TEMPEST_HTTP_LISTEN": f"127.0.0.1:{free_port()}",
        }

    def run(self, *words):
        done = subprocess.run(
            [*TEMPEST, *words], env=self.environ, capture_output=True, text=True, timeout=90
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def init(self, answers):
        """Answers each question as it is asked, and returns all that the terminal showed."""
        ours, its = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), its)
        process = subprocess.Popen([*TEMPEST, "init"], env=self.environ, start_new_session=True, **streams)
        shown = b""
        try:
            for question, answer in answers.items():
                start = len(shown)
                while question.encode() not in shown[start:]:
                    assert select.select([ours], [], [], 60)[0], shown
                    shown += os.read(ours, 4096)
                os.write(ours, f"{answer}\n".encode())
            assert process.wait(60) == 0
            return (shown + os.read(ours, 4096)).decode()
        finally:
            process.kill()
            os.close(ours)
            os.close(its)

    @contextmanager
    def serving(self):
        log = self.home / "serve.log"
        with (
            log.open("wb") as file,
            subprocess.Popen([*TEMPEST, "serve"], env=self.environ, stderr=file) as serve,
        ):
            try:
                eventually(lambda: "The admin is at" in log.read_text(), "serve", 60)
                yield
            finally:
                serve.terminate()
        assert serve.returncode == 0
        assert not any(
            words in log.read_text() for words in ("Traceback", "@", "[address]", PASSWORD, "mill")
        )

    def swaks(self, message, port):
        message.replace_header("Date", format_datetime(datetime.now(UTC)))
        words = ["--server", f"127.0.0.1:{port}", "--helo", "mx.home.example", "--from", real("ada")]
        words += ["--to", message["To"].addresses[0].addr_spec, "--data", "-"]
        subprocess.run([program("swaks"), *words], input=signed(message), check=True, capture_output=True)

    def received(self, handle, text):
        def found():
            mails = (Received(caught.raw) for caught in self.catcher.mail_for(real(handle)))
            return next((mail for mail in mails if text in mail), None)

        return eventually(found, f"mail to {handle} with {text!r}", 30)

    def play(self, ben, port):
        self.run("turn", "open")
        self.swaks(letter("ada", ben, "Meet me at the mill."), port)
        assert real("ada") not in self.received("ben", "Meet me at the mill.")
        orders = "ACTION 1: Lift the harbour keys\nEffort: 2\nUsing: Quick Fingers\nBy night.\nEND"
        self.swaks(reply("ada", self.received("ada", "Turn 1"), orders), port)
        self.received("ada", "Lift the harbour keys")
        assert "Lift the harbour keys" in self.run("orders")
        assert "trouble" not in self.run("status")


@pytest.fixture
def organiser(tmp_path):
    with (
        Catcher() as catcher,
        TokenServer() as tokens,
        Zone("home.example").served() as dns_server,
        MailHost(tokens, {"home.example": f"smtp:[127.0.0.1]:{catcher.port}"}) as host,
    ):
        (tmp_path / "cast.csv").write_text(CAST)
        yield Organiser(tmp_path, host, catcher, dns_server)


def test_on_a_mailbox(organiser):
    ports = organiser.host.ports
    shown = organiser.init(
        {
            "Rules": "",
            "name": "The Isles",
            "Which": "",
            "address": f"game@{MAILBOXES}",
            "Who hosts it": "",
            "IMAP server": f"127.0.0.1:{ports['imaps']}",
            "SMTP server": f"127.0.0.1:{ports['submission']}",
            "in a day": "",
            "SMTP port": "",
            "The password": PASSWORD,
        }
    )
    assert f"game+alda@{MAILBOXES}" in shown
    assert PASSWORD not in shown
    organiser.run("cast", "import", organiser.home / "cast.csv")
    assert "came back" in organiser.run("doctor")
    with organiser.serving():
        organiser.play(f"game+ben@{MAILBOXES}", ports["smtp"])


def test_on_a_domain(organiser):
    relay, port = f"smtp://127.0.0.1:{organiser.host.ports['smtp']}", free_port()
    organiser.init({"Rules": "", "name": "", "Which": "server", "domain": "game.example", "sends": relay})
    organiser.environ["TEMPEST_SMTP_LISTEN"] = f"127.0.0.1:{port}"
    organiser.run("cast", "import", organiser.home / "cast.csv")
    assert "_domainkey.game.example" in organiser.run("dkim")
    with organiser.serving():
        organiser.play("ben@game.example", port)
    assert "d=game.example" in organiser.received("ben", "the mill")["DKIM-Signature"]
