"""A story whose mail goes over real SMTP, through a running gateway, into a catcher."""

import smtplib
import time
from contextlib import contextmanager

from gateway.game.upkeep.status import status
from gateway.service.server import Gateway
from gateway.transport.catcher import Catcher
from tests.story import Received, Story, real


def no_records(name, kind):
    return []


def eventually(found, what="it", seconds=15):
    end = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < end, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result


class Served:
    def __init__(self, story, gateway, catcher):
        self.story, self.game, self.gateway, self.catcher = story, story.game, gateway, catcher
        self.url = f"http://127.0.0.1:{gateway.http_port}"

    def connect(self):
        return smtplib.SMTP("127.0.0.1", self.gateway.smtp_port, "client.example", timeout=30)

    def send(self, message):
        with self.connect() as client:
            client.send_message(message)

    def do(self, use_case, *args, **options):
        with self.game.writing() as work:
            return use_case(work, *args, **options)

    def status(self):
        with self.game.reading() as work:
            return status(work)

    def settle(self):
        """Wait until all that was accepted has been read, and all that was queued has been sent."""
        eventually(
            lambda: not ((now := self.status()).inbox.count or now.outbox.count), "the queues to empty"
        )

    def inbox(self, handle, containing=""):
        mails = [Received(caught.raw) for caught in self.catcher.mail_for(real(handle))]
        return [mail for mail in mails if not containing or containing in mail]

    def receive(self, handle, containing=""):
        """The newest such mail, once there is one."""
        return eventually(lambda: self.inbox(handle, containing), f"mail to {handle} with {containing!r}")[-1]

    def answer(self, handle, message):
        """The gateway's reply to a message, once there is one."""

        def replies():
            return [mail for mail in self.inbox(handle) if mail["In-Reply-To"] == message["Message-ID"]]

        return eventually(replies, f"an answer to {message['Subject']!r}")[-1]


@contextmanager
def serving(home, *, app=None, resolver=no_records, environ=None, **story_options):
    """Serve the game in `home`, made if need be. `app` is called with the game, as `create_app` is."""
    with Catcher() as catcher:
        settings = {
            "TEMPEST_SMTP_LISTEN": "127.0.0.1:0",
            "TEMPEST_HTTP_LISTEN": "127.0.0.1:0",
            "TEMPEST_RELAY_URL": catcher.url,
            "TEMPEST_TRUSTED_PEERS": "127.0.0.1/32",
        }
        story = Story(home, environ=settings | (environ or {}), **story_options)
        try:
            with Gateway(story.game, app and app(story.game), resolver) as gateway:
                yield Served(story, gateway, catcher)
        finally:
            story.close()
