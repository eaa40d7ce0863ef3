"""One turn in each way of going live, through Postfix and Dovecot, with no peer trusted."""

import subprocess
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from email.utils import format_datetime, getaddresses

import pytest

from gateway.game.outbox.undelivered import unreached
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from gateway.service.doctor.checks import examine
from gateway.service.doctor.report import Health
from gateway.service.server import Gateway
from gateway.store.tables.cast import Address
from gateway.transport.catcher import Catcher
from gateway.transport.dkim import KEY_FILE
from gateway.transport.sockets import system_resolver
from tests.peers import free_port
from tests.peers.mail_host import CATCH_ALL, MAILBOXES, PASSWORD, MailHost, program
from tests.peers.tokens import TokenServer
from tests.peers.zone import Zone, key_pem, signed, signer
from tests.served import Served, eventually
from tests.story import Story, forward, letter, prose, real, reply, reply_all

MODES = ("plus addresses", "catch-all", "behind Postfix by SMTP", "behind Postfix by LMTP", "as the MX")
# Mail::DKIM shares no code with us or with dkimpy.
SIGN = """
use Mail::DKIM::Signer;
my $dkim = Mail::DKIM::Signer->new(
    Algorithm => 'rsa-sha256', Method => 'relaxed', Domain => 'home.example',
    Selector => $ARGV[0], KeyFile => $ARGV[1]);
$dkim->load(\\*STDIN); print $dkim->signature->as_string;
"""
VERIFY = """
use Mail::DKIM::Verifier; use Net::DNS::Resolver;
Mail::DKIM::DNS::resolver(Net::DNS::Resolver->new(nameservers => ['127.0.0.1'], port => $ARGV[0]));
my $dkim = Mail::DKIM::Verifier->new(Strict => 1); $dkim->load(\\*STDIN); print $dkim->result_detail;
"""


class World:
    def __init__(self, host, catcher, dns_server, ports):
        self.host, self.catcher, self.dns_server, self.ports = host, catcher, dns_server, ports

    def settings(self, mode):
        at = {name: f"127.0.0.1:{port}" for name, port in (self.host.ports | self.ports).items()}
        own_domain = {"relay_url": f"smtp://{at['smtp']}", "tls_certificate": self.host.authority.certificate}
        return {
            "smtp_listen": "",
            "http_listen": "127.0.0.1:0",
            "dns_server": self.dns_server,
            "tls_ca_file": self.host.authority.ca_file,
        } | {
            "plus addresses": {
                "domain": MAILBOXES,
                "mailbox_name": "game",
                "fixed_from": True,
                "imap_url": f"imaps://game@{MAILBOXES}@{at['imaps']}",
                "relay_url": f"smtps://game@{MAILBOXES}@{at['smtps']}",
                "imap_password": PASSWORD,
            },
            "catch-all": {
                "domain": CATCH_ALL,
                "imap_url": f"imap+starttls://all@{at['imap']}",
                "relay_url": f"smtp+starttls://all@{at['submission']}",
                **self.host.tokens.settings,
            },
            "behind Postfix by SMTP": {"domain": "smtp.example", "smtp_listen": at["by smtp"], **own_domain},
            "behind Postfix by LMTP": {"domain": "lmtp.example", "lmtp_listen": at["by lmtp"], **own_domain},
            "as the MX": {"domain": "smtp.example", "smtp_listen": at["by smtp"], **own_domain},
        }[mode]

    @contextmanager
    def serving(self, home, mode):
        environ = {f"TEMPEST_{name.upper()}": str(value) for name, value in self.settings(mode).items()}
        self.catcher.caught.clear()
        with closing(Story(home, environ=environ)) as story:
            story.game.clock = lambda: datetime.now(UTC)
            if mode != "plus addresses":
                (home / KEY_FILE).write_bytes(key_pem())
                (home / KEY_FILE).chmod(0o600)
            with Gateway(story.game) as gateway:
                yield Served(story, gateway, self.catcher)

    def post(self, mode, message, *, sign=signed):
        message.replace_header("Date", format_datetime(datetime.now(UTC)))
        [(_, sender)] = getaddresses([message["From"]])
        recipients = [each for _, each in getaddresses(message.get_all("To") + message.get_all("Cc", []))]
        if mode == "as the MX":
            words = ["--server", f"127.0.0.1:{self.ports['by smtp']}", "--tls", "--helo", "mx.home.example"]
            words += ["--from", sender, "--to", ",".join(recipients), "--data", "-"]
            subprocess.run([program("swaks"), *words], input=sign(message), check=True, capture_output=True)
        else:
            self.host.post(sign(message), sender, recipients)


@pytest.fixture(scope="module")
def world():
    domains = (CATCH_ALL, "smtp.example", "lmtp.example")
    zone, ports = Zone("home.example", *domains), {"by smtp": free_port(), "by lmtp": free_port()}
    zone.records["mx.host.example", "A"] = ["127.0.0.1"]
    zone.records |= {(domain, "MX"): ["mx.host.example"] for domain in domains}
    with Catcher() as catcher, TokenServer("all") as tokens, zone.served() as dns_server:
        routes = {
            "home.example": f"smtp:[127.0.0.1]:{catcher.port}",
            "smtp.example": f"smtp:[127.0.0.1]:{ports['by smtp']}",
            "lmtp.example": f"lmtp:inet:127.0.0.1:{ports['by lmtp']}",
        }
        with MailHost(tokens, routes) as host:
            yield World(host, catcher, dns_server, ports)


def signed_by_perl(home):
    def sign(message):
        (key := home / "players.pem").write_bytes(key_pem())
        command = [program("perl"), "-e", SIGN, signer("home.example").selector, key]
        raw = message.as_bytes()
        return subprocess.run(command, input=raw, check=True, capture_output=True).stdout + b"\r\n" + raw

    return sign


@pytest.mark.parametrize("mode", MODES)
def test_a_whole_turn(world, tmp_path, mode):
    with world.serving(tmp_path, mode) as served:
        address = served.game.addressing.address
        served.do(open_first_turn)
        turn_email = served.receive("ada", "Turn 1")

        forged, secret, answer = prose(10), prose(40), prose(10)
        world.post(mode, letter("control", address("ben"), forged), sign=lambda message: message.as_bytes())
        world.post(mode, letter("ada", address("ben"), secret), sign=signed_by_perl(tmp_path))
        first = served.receive("ben", secret)
        assert first.addresses("From") == [address("" if mode == "plus addresses" else "ada")]
        assert real("ada") not in first
        served.receive("north.control", secret)
        world.post(mode, reply_all("ben", first, answer))
        served.receive("ada", answer)

        world.post(mode, forward("ben", first, address("cleo")))
        eventually(lambda: [flag for flag in served.story.flags() if flag.held], "the forward to be held")

        orders = "ACTION 1: Lift the harbour keys\nEffort: 2\nUsing: Quick Fingers\nBy night.\nEND"
        world.post(mode, order := reply("ada", turn_email, orders))
        assert served.receive("ada", "Lift the harbour keys")["In-Reply-To"] == order["Message-ID"]
        served.do(close_turn)
        assert served.do(roll_turn, anyway=True).count == 1
        served.do(release_turn, anyway=True)
        served.receive("ada", "Turn 2")
        eventually(
            lambda: [
                mail for mail in served.inbox("ada", "harbour keys") if "result" in mail["Subject"].lower()
            ]
        )

        served.receive("control", "CONFIRM")
        served.settle()
        assert not served.inbox("cleo", secret)
        assert not served.inbox("ben", forged)
        assert len(served.inbox("ada", answer)) == 1
        assert served.status().troubles == []

        if mode != "plus addresses":
            port = world.dns_server.split(":")[1]
            for mail in (first, turn_email):
                verdict = subprocess.run(
                    [program("perl"), "-e", VERIFY, port], input=mail.raw, capture_output=True
                )
                assert verdict.stdout == b"pass", verdict
        if mode == "behind Postfix by SMTP":
            assert (
                f"TLS connection established to 127.0.0.1[127.0.0.1]:{world.ports['by smtp']}"
                in world.host.log()
            )

        checks = list(examine(served.game, system_resolver(world.dns_server), 15))
        assert [check for check in checks if check.health is Health.FAILED] == []
        assert "came back" in checks[-2].words

        with served.game.writing() as work:
            work.session.get(Address, served.story.member("cleo").person_id).email = "cleo@gone.example"
        world.post(mode, letter("ada", address("cleo"), prose(10)))
        [failure] = eventually(lambda: served.do(unreached), "the failure to be shown")
        assert (failure.member.handle, "No such mailbox" in failure.error) == ("cleo", True)
