"""Taking mail in, and setting aside what cannot go on. Once `accept` commits, a message cannot be lost."""

import logging
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast.members import POSTMASTER
from gateway.game.letters import privacy
from gateway.game.outbox.notices import send
from gateway.game.outbox.threads import mentioned_ids
from gateway.game.ruleset import Submission
from gateway.game.work import Game, Work
from gateway.mail.message import MAX_MESSAGE_BYTES, TOO_LARGE, Mail
from gateway.mail.parse import read_head, read_senders
from gateway.store import inbox, letters
from gateway.store.database import outage
from gateway.store.tables.cast import GameState
from gateway.store.tables.inbox import TRUSTED, UNREAD, Fate, Inbound, Source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arrival:
    raw: bytes
    source: Source = Source.SMTP
    envelope_from: str = ""  # Empty for the null sender.
    envelope_to: Sequence[str] = ()
    received_at: datetime | None = None  # Now, unless a mailbox had it earlier.
    peer_ip: str | None = None
    helo: str | None = None
    trusted: bool = False


@dataclass
class Incoming:
    """A stored message, parsed."""

    inbound: Inbound
    raw: bytes
    mail: Mail
    over_limit: str = ""  # The limit that it breaks. If so, `mail` is only the head.
    # From the admin: the person meant by a handle, if the letter is private and they have been recast.
    people: dict[str, int] = field(default_factory=dict)
    submission: Submission | None = None  # Once its writer is proved.


def accept(work: Work, arrival: Arrival) -> int:
    row = {
        "source": arrival.source,
        "received_at": arrival.received_at or work.now,
        "privacy": privacy.of_envelope(work, arrival.envelope_to),
        "envelope_from": arrival.envelope_from,
        "envelope_to": list(arrival.envelope_to),
        "peer_ip": arrival.peer_ip,
        "helo": arrival.helo,
        "verified": arrival.trusted,
        "proof": TRUSTED if arrival.trusted else "",
        "fate": Fate.NEW if arrival.trusted else Fate.CHECKING,
    }
    return inbox.add(work.session, arrival.raw, row)


def admits(work: Work, arrival: Arrival) -> bool:
    """Say whether to take the mail. A stranger's is refused, unless it bounces or answers our own."""
    if any(work.cast.person_with(sender.address) for sender in read_senders(arrival.raw)):
        return True
    head = read_head(arrival.raw)
    if head.automatic or arrival.envelope_from in ("", "<>"):
        return True
    if for_postmaster(work, arrival.envelope_to):
        return True
    return bool(letters.named(work.session, mentioned_ids(head), None))


def for_postmaster(work: Work, envelope_to: Sequence[str]) -> bool:
    """RFC 5321 §4.5.1: anyone may write to `postmaster`, with or without the domain."""
    handle = work.game.addressing.handle
    return any(POSTMASTER in (address.lower(), handle(address)) for address in envelope_to)


_DELIVERY_HEADERS = {"delivered-to", "x-delivered-to", "x-original-to", "envelope-to", "x-envelope-to"}


def began_at(work: Work) -> datetime:
    """Return when the game was made, in the whole seconds that a mailbox keeps. Older mail is not ours."""
    return work.session.get_one(GameState, 1).created_at.replace(microsecond=0)


def accept_fetched(work: Work, raw: bytes, received_at: datetime, *, size: int = 0) -> int:
    """Store mail from a mailbox. If its `size` there is over the limit, `raw` is only the head."""
    head = read_head(raw)
    arrival = Arrival(
        raw,
        Source.IMAP,
        envelope_from=_bare(head.header("return-path") or ""),
        envelope_to=_delivered_to(work, head),
        received_at=received_at,
    )
    inbound_id = accept(work, arrival)
    if size > MAX_MESSAGE_BYTES:
        _leave_in_mailbox(work, work.session.get_one(Inbound, inbound_id), head, size)
    return inbound_id


def _delivered_to(work: Work, head: Mail) -> list[str]:
    """Return our address from the topmost delivery header. Of Postfix's two, only that shows an alias."""
    for name, value in head.headers:
        if name in _DELIVERY_HEADERS:
            address = _bare(value.partition(",")[0])
            handle = work.game.addressing.handle(address)
            if handle is None:
                continue
            # A catch-all mailbox's own address is no character's, and must not pass for a Bcc.
            own = work.game.settings.imap
            is_own = own is not None and own.user in (address, handle) and not work.cast.find(handle)
            if not is_own:
                return [address]
    return []


def _leave_in_mailbox(work: Work, inbound: Inbound, head: Mail, size: int) -> None:
    inbound.size = size
    privacy.mark_inbox_row(work, inbound, head)
    inbound.fate, inbound.reason = (
        Fate.FOR_CONTROL,
        f"{TOO_LARGE} It is still in the mailbox; only its head is here.",
    )
    # Unproved, so only the registered address is told.
    profile = work.cast.person_with(head.senders[0].address) if head.senders and not head.automatic else None
    if profile and (writer := work.cast.post_of(profile.id)):
        values = {"limit": TOO_LARGE, "subject": inbound.subject}
        send(work, notice_types.OVER_LIMIT, values, [writer], privacy=inbound.privacy)


def _bare(value: str) -> str:
    return value.strip().strip("<>").lower()


def set_aside(game: Game, inbound_id: int, raw: bytes, error: Exception) -> None:
    """Keep a message that the gateway failed on for Control, so that it blocks nothing."""
    # A full disk or a lost database is no fault of the message, which waits for another try.
    if outage(error):
        raise error
    with game.writing() as work:
        inbound = work.session.get_one(Inbound, inbound_id)
        inbound.files_unread = False
        if inbound.fate in UNREAD:
            # One that has been routed before is already marked, with more knowledge.
            if not inbound.waits_for:
                privacy.mark_inbox_row(work, inbound, read_head(raw))
            inbound.fate, inbound.reason = Fate.FAILED, explain_failure(f"Message {inbound.id}", error)
            inbound.waits_for = inbound.behind_id = None


def explain_failure(what: str, error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    # The error's own text may quote the letter, so only its kind and place are logged.
    log.error(
        "%s failed with %s\n%s", what, type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    return f"The gateway failed on it ({type(error).__name__}). The message is kept."
