"""A served game whose whole cast has mailboxes on a `MailHost`, for real mail apps to sign in to."""

from contextlib import closing, contextmanager
from datetime import UTC, datetime

from sqlalchemy import select

from gateway.service.server import Gateway
from gateway.store.tables.cast import Address, Role
from tests.peers import free_port
from tests.peers.mail_host import MAILBOXES, MailHost
from tests.peers.tokens import TokenServer
from tests.served import Served, eventually, no_records
from tests.story import CAST, DOMAIN, Received, Story, real

USERS = {row[0]: f"box{number}" for number, row in enumerate(CAST) if row[2] is not Role.NPC}


class Hosted(Served):
    def __init__(self, story, gateway, host):
        super().__init__(story, gateway, None)
        self.host = host

    def inbox(self, handle, containing=""):
        with self.host.owner(USERS[handle]) as client:
            count = int(client.select(readonly=True)[1][0])
            parts = client.fetch("1:*", "(BODY.PEEK[])")[1] if count else []
        mails = [Received(part[1]) for part in parts if isinstance(part, tuple)]
        return [mail for mail in mails if not containing or containing in mail]

    def receive(self, handle, containing=""):
        return eventually(lambda: self.inbox(handle, containing), f"{handle}'s {containing!r}", 30)[-1]

    def post(self, handle, message):
        """Send a message that no mail app need write."""
        message.replace_header("From", own_address(handle))
        self.send(message)


def own_address(handle):
    return f"{USERS[handle]}@{MAILBOXES}"


@contextmanager
def hosted(home, *, settings=None, **story_options):
    port = free_port()
    with TokenServer() as tokens, MailHost(tokens, {DOMAIN: f"smtp:[127.0.0.1]:{port}"}) as host:
        environ = {
            "TEMPEST_SMTP_LISTEN": f"127.0.0.1:{port}",
            "TEMPEST_RELAY_URL": f"smtp://127.0.0.1:{host.ports['smtp']}",
            "TEMPEST_TRUSTED_PEERS": "127.0.0.1/32",
            **{f"TEMPEST_{name.upper()}": value for name, value in (settings or {}).items()},
        }
        with closing(Story(home, environ=environ, **story_options)) as story:
            story.game.clock = lambda: datetime.now(UTC)
            with story.game.writing() as work:
                rows = {row.email: row for row in work.session.scalars(select(Address))}
                for handle in USERS:
                    if row := rows.get(real(handle)):
                        row.email = own_address(handle)
            with Gateway(story.game, resolver=no_records) as gateway:
                yield Hosted(story, gateway, host)
