"""A turn on a mailbox, whose players sign as their providers do, and whose smarthost replaces every ID."""

import re
import uuid
from contextlib import closing
from datetime import UTC, datetime
from email.utils import format_datetime, getaddresses

import pytest

from gateway.game.outbox.undelivered import unreached
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from gateway.service.server import Gateway
from gateway.store.tables.cast import Address
from gateway.transport.catcher import Catcher
from tests.peers.mail_host import MAILBOXES, PASSWORD, MailHost
from tests.peers.scripted import Scripted
from tests.peers.tokens import TokenServer
from tests.peers.zone import GMAIL, ICLOUD, OUTLOOK, Zone, signed
from tests.served import Served, eventually
from tests.story import Story, letter, prose, reply, reply_all

ADA, BEN, CLEO = "a.real@gmail.example", "b.real@outlook.example", "c.real@icloud.example"
SIGNS = {ADA: GMAIL, BEN: OUTLOOK, CLEO: ICLOUD}
DOMAINS = [player.partition("@")[2] for player in SIGNS]


def with_another_id(raw):
    theirs = f"Message-ID: <0107-{uuid.uuid4()}@smarthost.example>".encode()
    return re.sub(rb"(?m)^Message-ID:\s+<[^>]*>", theirs, raw, count=1)


class Table(Served):
    def post(self, message):
        message.replace_header("Date", format_datetime(datetime.now(UTC)))
        [(_, sender)] = getaddresses([message["From"]])
        recipients = [each for _, each in getaddresses(message.get_all("To") + message.get_all("Cc", []))]
        self.host.post(signed(message, sender.partition("@")[2], SIGNS[sender]), sender, recipients)

    def readdress(self, handle, email):
        with self.game.writing() as work:
            work.session.get(Address, work.cast.named(handle).person_id).email = email


@pytest.fixture
def table(tmp_path):
    with Catcher() as catcher, TokenServer() as tokens:
        routes = dict.fromkeys([*DOMAINS, "home.example"], f"smtp:[127.0.0.1]:{catcher.port}")
        with (
            MailHost(tokens, routes) as host,
            Scripted(onward=f"127.0.0.1:{host.ports['smtp']}") as smarthost,
        ):
            smarthost.rewrite = with_another_id
            settings = {
                "domain": MAILBOXES,
                "mailbox_name": "game",
                "fixed_from": "true",
                "smtp_listen": "",
                "imap_url": f"imap://game:{PASSWORD}@127.0.0.1:{host.ports['imap']}",
                "relay_url": f"smtp://{smarthost.place}",
            }
            environ = {f"TEMPEST_{name.upper()}": value for name, value in settings.items()}
            with closing(Story(tmp_path, environ=environ)) as story:
                story.game.clock = lambda: datetime.now(UTC)
                with Gateway(story.game, resolver=Zone(*DOMAINS)) as gateway:
                    table = Table(story, gateway, catcher)
                    table.host = host
                    for handle, email in (("ada", ADA), ("ben", BEN), ("cleo", CLEO)):
                        table.readdress(handle, email)
                    yield table


def test_a_whole_turn_asks_nobody_who_they_are_and_every_answer_finds_its_letter(table):
    address = table.game.addressing.address
    table.do(open_first_turn)

    first, second, third = prose(30), prose(30), prose(30)
    table.post(letter(ADA, address("ben"), first, cc=[address("cleo")]))
    assert table.receive(BEN, first)["Message-ID"].endswith("@smarthost.example>")
    table.post(reply_all(BEN, table.receive(BEN, first), second))
    table.post(reply_all(CLEO, bens := table.receive(CLEO, second), third))
    table.receive(ADA, third)
    assert table.story.flags() == []

    for player, title in ((ADA, "Lift the keys"), (BEN, "Guard the quay"), (CLEO, "Chart the reef")):
        orders = f"ACTION 1: {title}\nEffort: 2\nBy night.\nEND"
        table.post(reply(player, table.receive(player, "Turn 1"), orders))
        table.receive(player, title)
    table.do(close_turn)
    assert table.do(roll_turn, anyway=True).count == 3
    table.do(release_turn, anyway=True)
    for player in SIGNS:
        table.receive(player, "Turn 2")

    table.post(reply_all(CLEO, bens, "REPORT\nThis is abusive."))
    [flag] = eventually(table.story.flags, "the report")
    assert flag.sender.handle == "ben"

    table.settle()
    assert table.status().ok
    assert not any(table.inbox(player, "Did you send this?") for player in SIGNS)

    table.readdress("cleo", "c.real@gone.example")
    table.post(reply_all(BEN, table.receive(BEN, third), prose(10)))
    assert "gone.example" not in table.receive(BEN, "could not be delivered to Cleo Wren")
    table.receive("north.control", "not reaching Cleo Wren")
    assert [(each.member.handle, each.copies) for each in table.do(unreached)] == [("cleo", 1)]
    assert not table.inbox(ADA, "could not be delivered")
