"""A story whose sender, mailbox reader and alarms are stepped by hand, against scripted servers."""

from contextlib import ExitStack, closing
from datetime import timedelta

import pytest
from sqlalchemy import select

from gateway.game import notice_types
from gateway.game.outbox.notices import send
from gateway.game.timed_jobs import run_timers
from gateway.game.upkeep.alarms import Alarms
from gateway.game.upkeep.status import status
from gateway.service.accounts import accounts_for
from gateway.service.mailbox_reader import MailboxReader
from gateway.service.sender import STALL_SECONDS, Sender
from gateway.store.tables.outbox import Delivery
from tests.peers.scripted import Scripted
from tests.story import Received, real


def rcpt(handle):
    return f"RCPT TO:<{real(handle)}>"


class Post:
    def __init__(self, story, host, stall_seconds=STALL_SECONDS):
        self.story, self.host, self.alarms = story, host, Alarms(story.game)
        self.accounts = accounts_for(story.home, story.game.settings)
        self.sender = Sender(story.game, self.accounts.relay, stall_seconds=stall_seconds)
        self.reader = self.accounts.mailbox and MailboxReader(story.game, self.accounts.mailbox)

    def close(self):
        self.sender.close()
        if self.reader:
            self.reader.close()

    def flush(self, **later):
        self.story.now += timedelta(**later)
        while self.sender.step():
            pass

    def read(self, **later):
        self.story.now += timedelta(**later)
        self.reader.close()
        self.reader.step()

    def tick(self, **later):
        """All that a running gateway would do at that moment."""
        self.flush(**later)
        if self.reader:
            self.read()
        run_timers(self.story.game)
        self.alarms.look()
        self.flush()

    def got(self, handle, containing=""):
        mails = [Received(raw) for raw in self.host.texts_for(real(handle))]
        return [mail for mail in mails if not containing or containing in mail]

    def progress(self):
        with self.story.game.reading() as work:
            return set(work.session.scalars(select(Delivery.progress)))

    def troubles(self):
        """By name, less the gateway's own, which is not running."""
        return {each.name: each.words for each in self.story.do(status).troubles if each.name != "Gateway"}

    def words(self):
        with self.story.game.reading() as work:
            return status(work).connections[1].words

    def notice(self, handle, urgency=None):
        values = {"subject": str(urgency), "limit": ""}
        self.story.do(send, notice_types.OVER_LIMIT, values, [self.story.member(handle)], urgency=urgency)


@pytest.fixture
def post_with(story_with):
    with ExitStack() as parts:

        def begin(url="smtp://", host=None, stall_seconds=STALL_SECONDS, **settings):
            host = parts.enter_context(host or Scripted())
            story = story_with(relay_url=url + host.place, **settings)
            return parts.enter_context(closing(Post(story, host, stall_seconds)))

        yield begin
