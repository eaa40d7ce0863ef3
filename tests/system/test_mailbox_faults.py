"""Whatever Dovecot does, nothing is lost or read twice, and the status says what is wrong."""

import imaplib
import signal
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from sqlalchemy import select

from gateway.game.upkeep.status import mailbox_unread, status
from gateway.mail.message import MAX_MESSAGE_BYTES
from gateway.mail.parse import read_head
from gateway.service.accounts import accounts_for
from gateway.service.mailbox_reader import MailboxReader
from gateway.store.messages import raw_mail
from gateway.store.tables.inbox import Fate, Inbound
from tests.peers.mail_host import MAILBOXES, PASSWORD, USERS, MailHost
from tests.peers.tokens import TokenServer
from tests.served import eventually
from tests.story import START, letter, real

unused = iter(USERS[2:])


class Box:
    """A mailbox of its own, and a reader that is stepped by hand."""

    def __init__(self, host, user, story, reader):
        self.host, self.user, self.story, self.reader = host, user, story, reader

    def put(self, subject, folder="INBOX", at=START + timedelta(hours=1), text="Hello.", top=""):
        raw = top.encode() + letter("ada", f"{self.user}+ben@{MAILBOXES}", text, subject).as_bytes()
        with self.host.owner(self.user) as owner:
            assert owner.append(folder, None, imaplib.Time2Internaldate(at), raw)[0] == "OK"

    def read(self, **later):
        self.story.now += timedelta(**later)
        self.reader.close()
        self.reader.step()
        return self.subjects()

    def subjects(self):
        with self.story.game.reading() as work:
            raws = raw_mail(work.session, work.session.scalars(select(Inbound.id)))
            return [read_head(raws[each]).content.subject for each in sorted(raws)]

    def state(self):
        with self.story.game.reading() as work:
            return [each for each in status(work).connections if each.name in ("Mailbox", "Fetching")][-1]


@pytest.fixture(scope="module")
def host():
    with TokenServer() as tokens, MailHost(tokens, {"home.example": "error:"}) as host:
        yield host


@pytest.fixture
def box_with(host, story_with):
    with ExitStack() as parts:

        def begin(user=None, timeout=20, **settings):
            user = user or next(unused)
            usual = {
                "domain": MAILBOXES,
                "mailbox_name": user,
                "imap_url": f"imaps://{user}@127.0.0.1:{host.ports['imaps']}",
                "imap_password": PASSWORD,
                "tls_ca_file": str(host.authority.ca_file),
            }
            story = story_with(**usual | settings)
            reader = MailboxReader(
                story.game, accounts_for(story.home, story.game.settings).mailbox, timeout=timeout
            )
            return Box(host, user, story, parts.enter_context(closing(reader)))

        yield begin


def test_mail_is_taken_in_the_order_received_and_the_mailbox_is_untouched(box_with):
    box = box_with()
    box.put("before the game", at=START - timedelta(seconds=1))
    box.put("first", at=START + timedelta(minutes=1))
    box.put("third", at=START + timedelta(minutes=3))
    box.put("second", "Unwanted", at=START + timedelta(minutes=2))
    assert box.story.do(mailbox_unread)
    assert box.read(days=9) == box.read() == ["first", "second", "third"]
    assert box.story.inbound(1).received_at == START + timedelta(minutes=1)
    assert not box.story.do(mailbox_unread)
    with box.host.owner(box.user) as owner:
        owner.select()
        assert owner.search(None, "UNSEEN UNDELETED")[1] == [b"1 2 3"]


def test_idle_brings_mail_with_the_address_it_was_delivered_to(box_with):
    box = box_with()
    box.read()
    box.reader.step()
    blind = f"{box.user}+cleo@{MAILBOXES}"
    box.host.post(letter("ada", "ben", "Hello.").as_bytes(), real("ada"), [blind])
    eventually(lambda: box.reader.step() and box.subjects(), "IDLE", seconds=8)
    row = box.story.inbound(1)
    assert (row.envelope_from, row.envelope_to) == (real("ada"), [blind])
    assert abs(row.received_at - datetime.now(UTC)) < timedelta(minutes=1)


def test_neither_a_move_from_junk_nor_new_numbering_repeats_a_message(box_with):
    box = box_with()
    box.put("one")
    box.put("two", "Unwanted", at=START + timedelta(hours=2))
    box.read()
    with box.host.owner(box.user) as owner:
        owner.select("Unwanted")
        owner.copy("1", "INBOX")
        owner.select()
        validity = owner.response("UIDVALIDITY")[1]
    assert box.read() == ["one", "two"]
    box.reader.close()
    for path in (box.host.folder / "mail" / box.user).glob("dovecot*"):
        if "uidvalidity" not in path.name:
            path.unlink()
    box.put("three")
    with box.host.owner(box.user) as owner:
        owner.select()
        assert owner.response("UIDVALIDITY")[1] != validity
    assert box.read() == ["one", "two", "three"]


def test_old_mail_that_a_move_has_stamped_as_new_is_left_alone(box_with):
    box = box_with()
    box.read()
    box.put("old", top="Received: by mx.host.example; Mon, 5 Jan 2026 12:00:00 +0000\r\n")
    box.put("old and never posted", top="Date: Mon, 5 Jan 2026 12:00:00 +0000\r\n")
    assert box.read() == []


def test_a_wrong_date_neither_loses_a_message_nor_blocks_the_mailbox(box_with):
    box = box_with()
    received = f"Received: by mx.host.example; {format_datetime(START)}\r\n"
    box.put("slow clock", top=f"{received}Date: Mon, 1 Jan 2001 00:00:00 +0000\r\n")
    box.put("absurd", top=f"Date: 1 Jan {'9' * 30} 00:00:00 +0000\r\n")
    assert box.read() == ["slow clock", "absurd"]


def test_a_message_that_the_server_cannot_give_is_named_and_blocks_nothing(box_with):
    box = box_with()
    box.put("stuck")
    [file] = (box.host.folder / "mail" / box.user).glob("*/*,S=*")
    file.chmod(0)
    box.put("behind", at=START + timedelta(hours=2))
    assert box.read() == ["behind"]
    assert "INBOX on 05 October at 13:00" in box.state().words
    for file in (box.host.folder / "mail" / box.user).glob("*/*,S=*"):
        file.chmod(0o600)
    assert box.read(minutes=1) == ["behind", "stuck"]


def test_a_restart_is_noticed_and_mended(box_with):
    box = box_with()
    box.read()
    box.reader.step()
    box.host.stop_dovecot()
    try:
        eventually(lambda: box.reader.step() and not box.state().ok)
        assert "Nothing answers" in box.state().words
    finally:
        box.host.start_dovecot()
    box.put("meanwhile")
    assert box.read(minutes=1) == ["meanwhile"]
    assert box.state().ok


def test_a_silent_server_is_given_up_on(box_with):
    box = box_with(timeout=1)
    box.put("waiting")
    box.host.signal_dovecot(signal.SIGSTOP)
    try:
        assert box.read() == []
    finally:
        box.host.signal_dovecot(signal.SIGCONT)
    assert "gone silent" in box.state().words
    assert eventually(lambda: box.read(minutes=1)) == ["waiting"]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({"imap_password": "hunter2"}, "refused the login"),
        ({"imap_password": ""}, "no password"),
        ({"tls_ca_file": ""}, "cannot be trusted"),
    ],
)
def test_a_failed_login_says_how_to_mend_it(box_with, settings, shown, caplog):
    box = box_with(**settings)
    box.put("waiting")
    assert box.read() == []
    assert shown in box.state().words
    assert "hunter2" not in box.state().words + caplog.text
    assert box_with(box.user).read() == ["waiting"]


def test_an_expired_token_is_refreshed(box_with, host):
    box = box_with("game", imap_password="", **host.tokens.settings)
    box.put("one")
    assert box.read() == ["one"]
    host.tokens.live.clear()
    box.put("two")
    assert (box.read(), host.tokens.issued) == (["one", "two"], 2)


def test_an_oversized_message_stays_in_the_mailbox_and_blocks_nothing(box_with):
    box = box_with()
    box.put("huge", text=("x" * 899 + "\n") * (MAX_MESSAGE_BYTES // 900))
    box.put("small")
    assert box.read() == ["huge", "small"]
    with box.story.game.reading() as work:
        row = work.session.get(Inbound, 1)
    assert (row.fate, "still in the mailbox" in row.reason) == (Fate.FOR_CONTROL, True)
    assert box.story.inbox("ada", "over the limit of 25 MB")
