"""Reading an IMAP mailbox (RFC 9051). Folders are opened read-only: nothing is marked, moved or deleted.

Every fault is raised as `ServerFault`, after which the connection is closed and the next use opens another.
The exception is `Unfetchable`, the fault of one message.
"""

import logging
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError, ProtocolError

from gateway.config.endpoints import Security
from gateway.transport.account import Account, Cause, ServerFault, network_fault

INBOX = "INBOX"
TIMEOUT = 30
_JUNK_NAMES = {"junk", "junk e-mail", "junk email", "junk mail", "spam", "bulk", "bulk mail"}
_AT_ONCE = 200
# A server's search can lag by minutes, so this many of the newest UIDs are asked for by number too.
_NEWEST = 1000
# Response codes (RFC 5530 §3, and Gmail's own) for a fault that will pass by itself.
_ACCOUNT_AT_LIMIT = re.compile(r"\[(OVERQUOTA|THROTTLED)\]")
_LOGIN_PUT_OFF = re.compile(r"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG)\]|Too many simultaneous connections")

# It logs whole messages, and passwords, when debugging is on.
logging.getLogger("imapclient").setLevel(logging.ERROR)


@dataclass(frozen=True)
class ListedMessage:
    uid: int
    size: int | None  # None if the server will not describe it. Then the time is a guess.
    received_at: datetime


class Unfetchable(Exception):
    """The server works, but would not hand over this message. The text is its reason."""


class Mailbox:
    def __init__(self, account: Account, timeout: float = TIMEOUT) -> None:
        self._account, self._timeout = account, timeout
        self._client: IMAPClient | None = None
        self._idling = False
        self._opened = (INBOX, 0)

    @property
    def connected(self) -> bool:
        return self._client is not None

    @property
    def open_folder(self) -> str:
        return self._opened[0]

    def folders(self) -> list[str]:
        """List the junk folders (RFC 6154), where providers put some players' mail, and last the inbox."""
        with self._talking() as client:
            listed = client.list_folders()
        junk = []
        for flags, mark, name in listed:
            kinds = {flag.lower() for flag in flags}
            own_name = str(name).lower().rpartition(mark.decode() if mark else "/")[2]
            if b"\\noselect" not in kinds and (b"\\junk" in kinds or own_name in _JUNK_NAMES):
                junk.append(str(name))
        return [*junk, INBOX]

    def open(self, folder: str) -> tuple[int, int]:
        """Open a folder. Return its UIDVALIDITY, and a UID that none in it exceeds (0 if unknown)."""
        with self._talking() as client:
            facts = client.select_folder(folder, readonly=True)
        self._opened = folder, int(facts.get(b"UIDVALIDITY", 0))
        return self._opened[1], int(facts.get(b"UIDNEXT", 1)) - 1

    def listing(self, after_uid: int, newest_uid: int, since: datetime) -> list[ListedMessage]:
        """List the open folder's messages past a UID, less most of those from before `since`."""
        with self._talking() as client:
            # SINCE goes by the server's own calendar day, and `N:*` always matches the last message.
            found = client.search(["UID", f"{after_uid + 1}:*", "SINCE", (since - timedelta(days=2)).date()])
        newest = max([newest_uid, *found])
        unlisted = set(range(max(after_uid, newest - _NEWEST) + 1, newest + 1)).difference(found)
        uids = sorted(uid for uid in unlisted.union(found) if uid > after_uid)
        groups = (uids[start : start + _AT_ONCE] for start in range(0, len(uids), _AT_ONCE))
        return [message for group in groups for message in self.describe(group, unlisted)]

    def describe(self, uids: list[int], perhaps_gone: Collection[int] = ()) -> list[ListedMessage]:
        """List these messages, less any of `perhaps_gone` that the server leaves out (RFC 9051 §6.4.9)."""
        try:
            facts = self._ask_twice(uids, ["RFC822.SIZE", "INTERNALDATE"])
            uids = [uid for uid in uids if uid in facts or uid not in perhaps_gone]
        except Unfetchable:
            if half := len(uids) // 2:
                return self.describe(uids[:half], perhaps_gone) + self.describe(uids[half:], perhaps_gone)
            facts = {}
        listed = []
        for uid in uids:
            fact = facts.get(uid, {})
            at = fact.get(b"INTERNALDATE") or datetime.now(UTC)
            listed.append(ListedMessage(uid, fact.get(b"RFC822.SIZE"), at.astimezone(UTC)))
        return listed

    def fetch(self, message: ListedMessage, largest: int) -> bytes | None:
        """Fetch a message, or only its head if it is over `largest` bytes. Return None if it has gone."""
        uid, why = message.uid, "The server gave nothing for it."
        part = "HEADER" if (message.size or 0) > largest else ""
        try:
            # One of unknown size might fill the memory.
            facts = {} if message.size is None else self._ask_twice([uid], [f"BODY.PEEK[{part}]"])
        except Unfetchable as refusal:
            facts, why = {}, str(refusal)
        raw: bytes | None = facts.get(uid, {}).get(f"BODY[{part}]".encode())
        if raw:
            return raw
        self._reopen()
        with self._talking() as client:
            found = client.search(["UID", str(uid)])
        if uid in found or self.describe([uid], perhaps_gone=[uid]):
            raise Unfetchable(why)
        return None

    def _ask_twice(self, uids: list[int], items: list[str]) -> dict[int, dict[bytes, Any]]:
        """Fetch, and try once more: servers hang up on a damaged message, but a line can also just drop."""
        for _ in range(2):
            self._reopen()
            try:
                with self._talking() as client:
                    try:
                        return dict(client.fetch(uids, items))
                    except IMAPClientError as error:
                        lost = isinstance(error, IMAPClientAbortError | ProtocolError)
                        if lost or _ACCOUNT_AT_LIMIT.search(str(error)):
                            raise
                        why = f"The server said: {str(error)[:300]}"
            except ServerFault as fault:
                if fault.cause is not Cause.NETWORK:
                    raise
                why = "The server hung up, or fell silent, when asked for it."
        # If this fails too, the fault is the server's and not the message's.
        self._reopen()
        raise Unfetchable(why)

    def _reopen(self) -> None:
        folder, validity = self._opened
        if not self.connected and self.open(folder)[0] != validity:
            raise ServerFault(Cause.NETWORK, f"{self._account.server} has renumbered {folder}.")

    def wait(self, seconds: float) -> bool:
        """Say whether the open folder may have news. With IDLE (RFC 2177) this returns as soon as it has."""
        with self._talking(keep_idling=True) as client:
            if not client.has_capability("IDLE"):
                time.sleep(seconds)
                return False
            if not self._idling:
                client.idle()
                self._idling = True
            started = time.monotonic()
            # After a hang-up this finds nothing, at once and for ever. The next command will find out.
            return bool(client.idle_check(seconds)) or time.monotonic() - started < seconds / 2

    @property
    def pushes(self) -> bool:
        return self._idling

    def close(self) -> None:
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.shutdown()
        self._client, self._idling = None, False

    @contextmanager
    def _talking(self, *, keep_idling: bool = False) -> Iterator[IMAPClient]:
        server = self._account.server
        try:
            client = self._client or self._connect()
            if self._idling and not keep_idling:
                self._idling = False
                client.idle_done()
            yield client
        except (OSError, UnicodeError, IMAPClientError, ServerFault) as error:
            self.close()
            if isinstance(error, ServerFault):
                raise
            if _ACCOUNT_AT_LIMIT.search(str(error)):
                raise ServerFault(
                    Cause.QUOTA,
                    f"{server} says that the account is over a limit ({str(error)[:300]}). That passes by "
                    "itself, usually within a day. Close any other mail app that reads this mailbox.",
                ) from None
            if isinstance(error, IMAPClientError) and not isinstance(error, IMAPClientAbortError):
                raise ServerFault(
                    Cause.NETWORK, f"{server} refused a request ({str(error)[:300]})."
                ) from None
            raise network_fault(server, error) from None

    def _connect(self) -> IMAPClient:
        account, server = self._account, self._account.server
        tls = None if server.security is Security.NONE else account.tls()
        encrypted = server.security is Security.TLS
        client = self._client = IMAPClient(
            server.host, server.port, ssl=encrypted, ssl_context=tls, timeout=self._timeout
        )
        client.normalise_times = False
        if server.security is Security.STARTTLS:
            if not client.has_capability("STARTTLS"):
                raise ServerFault(
                    Cause.SETUP, f"{server} offers no STARTTLS, so it is not used. Check `imap_url`."
                )
            client.starttls(tls)
        for secret in account.secrets():
            try:
                self._log_in(client, server.user or "", secret)
            except LoginError as error:
                words = str(error).removeprefix("b").strip("'\"")[:300]
                # IMAPClient reports a lost connection as a failed login.
                if isinstance(error.__context__, IMAPClientAbortError):
                    raise network_fault(server, error) from None
                if _LOGIN_PUT_OFF.search(words) or _ACCOUNT_AT_LIMIT.search(words):
                    raise account.login_put_off(words) from None
            else:
                return client
        raise account.login_refused(words)

    def _log_in(self, client: IMAPClient, user: str, secret: str) -> None:
        if self._account.tokens:
            # A refusal comes as a second challenge, which must be answered with nothing.
            challenges, answer = count(), f"user={user}\1auth=Bearer {secret}\1\1"
            client.sasl_login("XOAUTH2", lambda _: "" if next(challenges) else answer)
        elif (user + secret).isascii():
            client.login(user, secret)
        else:
            client.plain_login(user, secret)
