import json

import dns.zone
import pytest
from click.testing import CliRunner

from api.cli.main import tempest
from gateway.config.settings import read_settings
from gateway.errors import Refusal
from gateway.transport.catcher import Catcher
from gateway.transport.dkim import load_signer
from tests.peers import free_port
from tests.peers.scripted import Scripted
from tests.peers.scripted_mailbox import ScriptedMailbox
from tests.peers.tokens import TokenServer
from tests.peers.zone import Zone, key_pem


@pytest.fixture
def run(tmp_path):
    def run(*words, answers=None, **settings):
        settings = {"home": str(tmp_path), "http_listen": "127.0.0.1:0", **settings}
        environ = {f"TEMPEST_{name.upper()}": value for name, value in settings.items()}
        return CliRunner().invoke(tempest, words, input=answers, env=environ, catch_exceptions=False)

    return run


def test_init_makes_a_game_once(run, tmp_path):
    with pytest.raises(Refusal, match="not a domain"):
        run("init", "--domain", "no such")
    with pytest.raises(Refusal, match="database_url"):
        run("init", "--domain", "game.example", database_url="nonsense")
    assert not list(tmp_path.iterdir())
    assert "alda@game.example" in run("init", "--domain", "game.example").output
    assert "email" in (tmp_path / "cast.csv").read_text()
    assert (tmp_path / "secrets.toml").stat().st_mode & 0o077 == 0
    with pytest.raises(Refusal, match="already a game"):
        run("init", "--domain", "game.example")
    assert "Not running" in run("status").output
    assert json.loads(run("status", "--json").output)["outbox"]["count"] == 0


@pytest.mark.parametrize(("rules", "players"), [("tempest", 36), ("letters", 36), ("pangolune", 9)])
def test_init_sizes_a_mailbox_for_the_rules(run, rules, players):
    assert f"up to {players} players" in run("init", "--mailbox", "isles@gmail.com", "--rules", rules).output


def test_init_asks_again_and_keeps_the_password_apart(run, tmp_path):
    shown = run("init", answers="\nThe Isles\n\nnot an address\nIsles@gmail.com\n\nsesame\n").output
    assert all(words in shown for words in ("not a plain address", "36 players", "isles+alda@gmail.com"))
    assert "sesame" not in shown + (tmp_path / "tempest.toml").read_text()
    settings = read_settings(tmp_path, {})
    assert (settings.name, settings.fixed_from, str(settings.relay)) == (
        "The Isles",
        True,
        "smtp.gmail.com:587",
    )
    assert settings.imap_password.get_secret_value() == "sesame"
    with pytest.raises(Refusal, match="provider signs"):
        run("dkim")


def test_the_doctor_passes_once_the_printed_records_are_published(run, tmp_path):
    run("init", "--domain", "game.example")
    (tmp_path / "dkim.pem").write_bytes(key_pem())
    zone, place = Zone(), f"127.0.0.1:{free_port()}"
    with zone.served() as server:
        before = run("doctor", dns_server=server, smtp_listen=place)
        assert before.exit_code == 1
        assert all(words in before.output for words in ("relay_url", "has none", "is missing", "chmod 600"))

        (tmp_path / "dkim.pem").chmod(0o600)
        printed = dns.zone.from_text(
            "$TTL 60\n" + run("dkim").output, "game.example", relativize=False, check_origin=False
        )
        for name, _, record in printed.iterate_rdatas():
            text = (
                b"".join(record.strings).decode()
                if record.rdtype.name == "TXT"
                else str(record.exchange)[:-1]
            )
            zone.records[str(name)[:-1], record.rdtype.name] = [text]
        zone.records["mail.game.example", "A"] = ["127.0.0.1"]
        with Scripted(onward=place) as smarthost:
            after = run(
                "doctor",
                "--wait=5",
                dns_server=server,
                smtp_listen=place,
                relay_url=f"smtp://{smarthost.place}",
            )
        assert (after.exit_code, "came back" in after.output) == (0, True), after.output
    assert load_signer(tmp_path, "game.example").record_name in zone.asked


def test_the_doctor_signs_in_and_notices_mail_that_never_comes_back(run, tmp_path):
    run("init", "--domain", "game.example")
    with TokenServer() as tokens, Catcher() as catcher, Zone().served() as server:
        oauth = {**tokens.settings, "oauth_refresh_token": None}
        shown = run(
            "doctor",
            "--sign-in",
            "--wait=1",
            relay_url=catcher.url,
            dns_server=server,
            smtp_listen="127.0.0.1:0",
            **oauth,
        )
    assert "WXYZ" in shown.output
    assert "did not arrive" in " ".join(shown.output.split())
    assert read_settings(tmp_path, {}).oauth_refresh_token.get_secret_value() == tokens.refresh_token


def test_the_doctors_report_can_go_in_a_bug_ticket(run):
    run("init", "--mailbox", "ourgame@gmail.com")
    with Scripted(offers=["AUTH PLAIN"], accepts=bool) as smarthost, ScriptedMailbox() as mailbox:
        smarthost.replies["RCPT"] = (
            "550 5.1.1 <robin.real@home.example> via ourgame@gmail.com/hunter2: unknown"
        )
        shown = run(
            "doctor",
            "--wait=1",
            "--to=robin.real@home.example",
            imap_url=mailbox.url,
            relay_url=f"smtp://ourgame:hunter2@{smarthost.place}",
            http_listen="127.0.0.1:0",
        )
    report = " ".join(shown.output.split())
    assert all(words in report for words in ("Python 3.", "SQLite", smarthost.place, "550 5.1.1"))
    assert not any(words in report for words in ("@", "robin", "ourgame", "hunter2", "sesame"))
