"""Taking mail from the mailbox into the inbox, and noticing if another copy of the game does so too.

A message and the cursor past it commit together. Each is also remembered by its digest, so that neither a
renumbered folder nor a move out of Junk brings it in again. One that the server will not hand over is
noted with that commit instead, and asked for again from time to time.
"""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gateway.game.cast.members import NOTICES
from gateway.game.inbox.intake import accept_fetched, began_at
from gateway.game.upkeep.status import OTHER_COPY_SPELL
from gateway.game.work import Game, Work
from gateway.mail.headers import read_date
from gateway.mail.message import MAX_MESSAGE_BYTES, Content, Mail
from gateway.mail.parse import read_head
from gateway.service.accounts import send_own_mail
from gateway.service.workers import ConnectionMonitor
from gateway.store import failures
from gateway.store.inbox import first_fetch, last_uid, link_states, move_cursor
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import CheckIn, Event, Incident, UnfetchedMail
from gateway.transport.account import Account, Cause, ServerFault
from gateway.transport.dkim import Signer
from gateway.transport.imap import TIMEOUT, ListedMessage, Mailbox, Unfetchable
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import ReplyKind

# Well within OTHER_COPY_SPELL, so that one check-in can be late.
CHECK_IN_EVERY = timedelta(minutes=15)
# In the subject, which providers leave alone: the time, a random word, and the seal on both.
_CHECK_IN = re.compile(r"Tempest check-in (([0-9]{1,11})-[0-9a-f]{16})-([0-9a-f]{24})")


class CheckIns:
    """Lets two copies of one game, with separate databases, notice that they share a mailbox.

    Both would relay every letter and roll their own dice. Neither writes to the mailbox, so each mails it a
    check-in when it starts. A check-in that bears the game's seal and is not in our database is the other's.
    We then check in too, and go on doing so until the other falls silent.
    """

    def __init__(self, game: Game, account: Account, signer: Signer | None = None) -> None:
        self._game, self._account, self._signer = game, account, signer
        self._tried_at: datetime | None = None
        self._delivered = False

    def step(self) -> None:
        with self._game.reading() as work:
            if not self._is_due(work):
                return
        # Recorded first, or we might take it for another's.
        with self._game.writing(quietly=True) as work:
            token = f"{int(work.now.timestamp())}-{secrets.token_hex(8)}"
            work.session.add(CheckIn(token=token, sent_at=work.now))
            subject = f"Tempest check-in {token}-{_seal(work, token)}"
        content = Content(subject, self._game.wording.sentence("doctor/check_in", {}))
        self._tried_at, self._delivered = work.now, False
        to = self._game.addressing.address(NOTICES)
        try:
            with closing(Smarthost(self._account, self._game.settings.domain)) as smarthost:
                reply = send_own_mail(self._game, smarthost, self._signer, to, content)
        except ServerFault:
            return  # The sender will meet the same fault, and report it.
        self._delivered = reply.kind is not ReplyKind.LATER

    def _is_due(self, work: Work) -> bool:
        states = link_states(work.session)
        # The mailbox usually shares the smarthost's password, and a wrong one must not be tried yet again.
        if Link.MAILBOX not in states or states[Link.MAILBOX].trouble:
            return False
        if self._tried_at is None:
            return True
        other = failures.ongoing_incident(work.session, [Event.OTHER_COPY], work.now, OTHER_COPY_SPELL)
        if abs(work.now - self._tried_at) >= CHECK_IN_EVERY:
            return other is not None or not self._delivered
        return other is not None and self._tried_at < other.first_at


def take_check_in(work: Work, head: Mail) -> bool:
    """Say whether this message is a check-in, which is then dealt with."""
    found = _CHECK_IN.search(head.content.subject)
    if not found or not hmac.compare_digest(found[3], _seal(work, found[1])):
        return False
    restored = work.session.get(Incident, Event.RESTORE)
    # Check-ins from before a restore are this game's own, forgotten with the rest.
    forgotten = restored is not None and datetime.fromtimestamp(int(found[2]), UTC) < restored.last_at
    if not forgotten and not work.session.get(CheckIn, found[1]):
        failures.note_incident(work.session, Event.OTHER_COPY, work.now, OTHER_COPY_SPELL)
    return True


def _seal(work: Work, token: str) -> str:
    return hmac.new(work.cast.secret.encode(), f"check-in {token}".encode(), "sha256").hexdigest()[:24]


# IDLE watches only the inbox, and can die without a word, so every folder is looked at this often anyway.
LOOK_SECONDS = 30
LOOK_SECONDS_WITHOUT_IDLE = 10
LISTEN_SECONDS = 0.5
BATCH = 50
# An unfetched message is left for as long as it has been failing, within these bounds.
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=20), timedelta(minutes=30)


class Folder(NamedTuple):
    name: str
    validity: int


class MailboxReader:
    def __init__(
        self,
        game: Game,
        account: Account,
        on_arrival: Callable[[], None] = lambda: None,
        timeout: float = TIMEOUT,
    ) -> None:
        self._game, self._on_arrival = game, on_arrival
        self._mailbox = Mailbox(account, timeout)
        self._account = f"{account.server.user} {account.server.host}".lower()
        self._monitor = ConnectionMonitor(game, Link.MAILBOX)
        self._looked_at = self._taken_at = 0.0

    def step(self) -> bool:
        """Listen for a moment, and read the mailbox if it is time to."""
        if self._monitor.resting:
            return False
        reused = self._mailbox.connected
        try:
            if not reused or self._has_news():
                self.read()
        except ServerFault as trouble:
            # Servers drop old connections as a matter of course. Only a new one's failure is news.
            if not reused or trouble.cause is not Cause.NETWORK:
                self._monitor.failed(trouble)
        return True

    def read(self) -> None:
        """Take what is new, in the order the server received it, whichever folder it is in."""
        started, self._looked_at = self._game.clock(), 0.0
        with self._game.reading() as work:
            began = began_at(work)
        waiting, names = {}, self._mailbox.folders()
        self._retry_unfetched(names, began)
        for name in names:
            folder, messages = self._look(name, began)
            waiting[folder] = messages[::-1]
        opened = folder
        for taken in range(BATCH):
            if not any(waiting.values()):
                # Mail that came while we were busy is announced only once, so after any work we look again.
                self._looked_at = 0.0 if taken else time.time()
                self._monitor.worked(as_of=started)
                return
            folder = min(
                (each for each in waiting if waiting[each]), key=lambda f: waiting[f][-1].received_at
            )
            if folder != opened and self._mailbox.open(folder.name)[0] != folder.validity:
                return
            opened = folder
            self._taken_at = time.time()
            self._take(folder, waiting[folder].pop(), began)

    def close(self) -> None:
        self._mailbox.close()

    def _has_news(self) -> bool:
        if not self._looked_at or self._mailbox.wait(LISTEN_SECONDS):
            return True
        # The wall clock, so that a laptop looks as soon as it wakes.
        age = abs(time.time() - self._looked_at)
        longest = LOOK_SECONDS if self._mailbox.pushes else LOOK_SECONDS_WITHOUT_IDLE
        # Mail that comes just as IDLE begins can go unannounced. It comes in bursts, so waits start short.
        return age > min(longest, max(1, self._looked_at - self._taken_at))

    def _look(self, name: str, began: datetime) -> tuple[Folder, list[ListedMessage]]:
        validity, newest = self._mailbox.open(name)
        with self._game.reading() as work:
            cursor = last_uid(work.session, self._account, name, validity)
        folder = Folder(name, validity)
        if cursor and cursor == newest:
            return folder, []
        listed = self._mailbox.listing(cursor or 0, newest, began)
        messages = [each for each in listed if each.received_at >= began or each.size is None]
        if not messages and (cursor is None or newest > cursor):
            with self._game.database.writing() as session:
                move_cursor(session, self._account, name, validity, newest)
        return folder, messages

    def _retry_unfetched(self, folders: list[str], began: datetime) -> None:
        """Ask again for one unfetched message at each look, since each may cost a timeout."""
        with self._game.reading() as work:
            due = [each for each in failures.unfetched(work.session) if _is_due(each, work.now)]
        if not due:
            return
        stuck = min(due, key=lambda each: each.last_tried_at)
        is_here = stuck.account == self._account and stuck.folder in folders
        if is_here and self._mailbox.open(stuck.folder)[0] == stuck.validity:
            [message] = self._mailbox.describe([stuck.uid])
            self._take(Folder(stuck.folder, stuck.validity), message, began, again=True)
        else:
            # A renumbered folder is read from its start, and the message will be met under its new UID.
            with self._game.database.writing() as session:
                failures.forget_unfetched(session, stuck.account, stuck.folder, stuck.uid)

    def _take(self, folder: Folder, message: ListedMessage, began: datetime, *, again: bool = False) -> None:
        try:
            raw, why = self._mailbox.fetch(message, MAX_MESSAGE_BYTES), ""
        except Unfetchable as refusal:
            raw, why = None, str(refusal)
        with self._game.writing() as work:
            if not again:
                move_cursor(work.session, self._account, folder.name, folder.validity, message.uid)
            if why:
                self._set_aside(work, folder, message, why)
            elif again:
                failures.forget_unfetched(work.session, self._account, folder.name, message.uid)
            if raw is None:
                return
            head = read_head(raw)
            is_new = first_fetch(work.session, hashlib.sha256(raw).hexdigest()[:32])
            if is_new and not _came_long_before(head, began) and not take_check_in(work, head):
                accept_fetched(work, raw, message.received_at, size=message.size or 0)
        self._on_arrival()

    def _set_aside(self, work: Work, folder: Folder, message: ListedMessage, why: str) -> None:
        unfetched = UnfetchedMail(
            account=self._account,
            folder=folder.name,
            uid=message.uid,
            validity=folder.validity,
            received_at=message.received_at,
            first_tried_at=work.now,
            last_tried_at=work.now,
            error=why,
        )
        failures.note_unfetched(work.session, unfetched)


def _is_due(stuck: UnfetchedMail, now: datetime) -> bool:
    failing_for = stuck.last_tried_at - stuck.first_tried_at
    return abs(now - stuck.last_tried_at) >= min(max(failing_for, SOONEST_RETRY), LATEST_RETRY)


def _came_long_before(head: Mail, began: datetime) -> bool:
    """Say whether it is older than the game, though a restored or moved mailbox may have stamped it anew.

    The topmost Received is by the provider's clock (RFC 5321 §4.4). Date, the writer's, may be wrong.
    """
    stamp = (head.header("received") or head.header("date") or "").rpartition(";")[2]
    came = read_date(stamp)
    return came is not None and came < began - timedelta(days=1)
