"""Whether mail is flowing, in words for Control. The status is stored, so every machine says the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from gateway.game.audience.belonging import is_private
from gateway.game.outbox import quota
from gateway.game.outbox.undelivered import OVERDUE_AFTER, provider_pause, visible
from gateway.game.work import Work
from gateway.mail.attachments.child import ocr_available
from gateway.store import failures, outbox
from gateway.store.failures import Failure
from gateway.store.inbox import link_states
from gateway.store.tables.inbox import Link, LinkState
from gateway.store.tables.outbox import Event

HEARTBEAT = timedelta(seconds=20)
MAILBOX_STALE = timedelta(minutes=5)
UNSENT_STALE = timedelta(minutes=2)
UNREAD_STALE = timedelta(minutes=10)
# Another copy of the game is taken to have stopped once it has been silent for this long.
OTHER_COPY_SPELL = timedelta(minutes=40)
# Seconds for which trouble must last before Control is mailed.
AT_ONCE, SOON, IF_IT_LASTS = 0, 180, OVERDUE_AFTER.seconds
SENDING, MAILBOX, BACKUPS = "Sending", "Mailbox", "Backups"


@dataclass(frozen=True)
class Queue:
    name: str
    count: int
    oldest: datetime | None


@dataclass(frozen=True)
class Connection:
    name: str
    ok: bool
    words: str  # May quote a server, and so name a real address.
    since: datetime | None = None
    alarm_after: int | None = None  # None if Control is not to be mailed.


@dataclass(frozen=True)
class Status:
    inbox: Queue
    outbox: Queue
    for_control: Queue
    undelivered: Queue
    connections: tuple[Connection, ...]
    ocr: bool

    @property
    def queues(self) -> tuple[Queue, ...]:
        return self.inbox, self.outbox, self.for_control, self.undelivered

    @property
    def running(self) -> bool:
        return self.connections[0].ok

    @property
    def troubles(self) -> list[Connection]:
        return [connection for connection in self.connections if not connection.ok]

    @property
    def ok(self) -> bool:
        return not self.troubles and not self.undelivered.count


def status(work: Work) -> Status:
    session, lost = work.session, _counted(work, failures.failed(work.session))
    return Status(
        inbox=Queue("Waiting to be read", *outbox.unread(session)),
        outbox=Queue("Waiting to be sent", *outbox.unsent(session)),
        for_control=Queue("Waiting for Control", *outbox.for_control(session)),
        undelivered=Queue("Could not be delivered", len(lost), _oldest(lost)),
        connections=tuple(connections(work)),
        ocr=ocr_available(),
    )


def connections(work: Work) -> list[Connection]:
    """Describe the gateway and its servers, and then whatever else is in trouble."""
    states = link_states(work.session)
    found = [_gateway(work, states.get(Link.GATEWAY)), _sending(work, states.get(Link.SENDING))]
    if work.game.settings.imap_url:
        found.append(_mailbox(work, states.get(Link.MAILBOX)))
    return [*found, *_other_troubles(work, states.get(Link.BACKUPS))]


def is_ready(work: Work) -> bool:
    """Say whether mail is moving. Anybody may ask, so private mail that is put off does not count."""
    gateway, *others = connections(work)
    return gateway.ok and not any(_stops_mail(work, each) for each in others)


def _stops_mail(work: Work, connection: Connection) -> bool:
    if connection.ok or connection.name == BACKUPS:
        return False
    if connection.since is None:
        return True
    # Greylisting and a long queue are ordinary, until they last.
    if connection.alarm_after == IF_IT_LASTS:
        return (work.now - connection.since).total_seconds() >= IF_IT_LASTS
    return connection.alarm_after is not None


def mailbox_unread(work: Work, until: datetime | None = None) -> bool:
    """Say whether the mailbox may hold mail from before `until`, or else from some minutes ago."""
    if not work.game.settings.imap_url:
        return False
    state = link_states(work.session).get(Link.MAILBOX)
    needed = until if until and until <= work.now else work.now - MAILBOX_STALE
    return state is None or state.worked_at is None or state.worked_at < needed


def unread_warnings(work: Work, until: datetime | None = None) -> list[str]:
    """List the reasons why orders that arrived by `until` may not have been entered yet."""
    warnings = []
    if mailbox_unread(work, until):
        warnings.append("The mailbox has not been read to the end, so it may hold orders that came in time.")
    if work.game.settings.imap_url and any(
        message.received_at <= (until or work.now) for message in failures.unfetched(work.session)
    ):
        warnings.append("The mailbox will not hand over a message, which may hold orders that came in time.")
    if count := outbox.unread(work.session, until or work.now)[0]:
        warnings.append(f"The gateway has yet to read {count} of the messages it has received.")
    return warnings


def _gateway(work: Work, state: LinkState | None) -> Connection:
    if state and state.worked_at and not state.trouble and abs(work.now - state.worked_at) < 3 * HEARTBEAT:
        return Connection("Gateway", True, "Running.")
    words = "Not running, so no mail moves. Start it with `tempest serve`."
    return Connection("Gateway", False, words, state.worked_at if state else None)


def _trouble(
    work: Work, name: str, sentence: str, since: datetime | None, alarm_after: int | None, **values: object
) -> Connection:
    """Describe trouble from the wording. It has no game terms, so the ruleset need not be loaded."""
    return Connection(name, False, work.game.wording.sentence(f"desk/{sentence}", values), since, alarm_after)


def _sending(work: Work, state: LinkState | None) -> Connection:
    relay, limit = work.game.settings.relay, work.game.settings.relay_daily_limit
    trouble = partial(_trouble, work, SENDING)
    if not relay:
        return trouble("no_relay", None, None)
    if state and state.trouble:
        return trouble("sending_paused", state.since, AT_ONCE if state.refused else SOON, cause=state.trouble)
    if pause := provider_pause(work):
        return trouble("provider_pause", pause.first_at, AT_ONCE, blocked=pause.event is Event.BLOCKED)
    spent = quota.spent(work) if limit else 0
    stopped = [urgency for urgency, share in quota.SHARES.items() if limit and spent >= limit * share]
    if stopped and (since := failures.oldest_untried(work.session, stopped)):
        # At the limit, letters stop and start all day, and each alarm spends more of it.
        last = failures.alarms(work.session).get(SENDING)
        lately = last and last.cleared_at and work.now - last.cleared_at < quota.DAY
        return trouble("quota_spent", since, IF_IT_LASTS if lately else AT_ONCE, spent=spent, limit=limit)
    untried = failures.oldest_untried(work.session)
    if untried and work.now - untried > UNSENT_STALE:
        return trouble("relay_slow", untried, IF_IT_LASTS, relay=relay)
    if put_off := _counted(work, failures.put_off(work.session)):
        reply = next((each.error for each in reversed(visible(work, put_off))), "")
        alarm_after = None if all(map(is_private, put_off)) else IF_IT_LASTS
        return trouble("put_off", _oldest(put_off), alarm_after, relay=relay, count=len(put_off), reply=reply)
    words = f"Through {relay}." if state else f"Nothing has been sent through {relay} yet."
    if limit:
        words += f" {spent} of the {limit} copies allowed in 24 hours have gone."
        if outbox.kept(work.session):
            words += " To leave enough for the players, Controls get their copies in digests."
    return Connection(SENDING, True, words)


def _mailbox(work: Work, state: LinkState | None) -> Connection:
    trouble = partial(_trouble, work, MAILBOX)
    if state and state.trouble:
        return trouble("mailbox_closed", state.since, AT_ONCE if state.refused else SOON, cause=state.trouble)
    if mailbox_unread(work):
        return trouble("mailbox_stale", state.worked_at if state else None, SOON)
    return Connection(MAILBOX, True, f"Reading {work.game.settings.imap}.")


def _other_troubles(work: Work, backups: LinkState | None) -> Iterator[Connection]:
    session, settings, trouble = work.session, work.game.settings, partial(_trouble, work)
    if settings.imap_url:
        if stuck := failures.unfetched(session):
            first, *others = stuck
            yield trouble("Fetching", "unfetched", first.first_tried_at, SOON, first=first, more=len(others))
        if other := failures.ongoing_incident(session, [Event.OTHER_COPY], work.now, OTHER_COPY_SPELL):
            place = {"admin": settings.admin_base, "folder": work.game.home}
            yield trouble("Copies", "other_copy", other.first_at, AT_ONCE, **place)
    count, oldest = outbox.unread(session, work.now - UNREAD_STALE)
    if count:
        yield trouble("Reading", "unread", oldest, SOON, count=count)
    if backups and backups.trouble:
        yield trouble(BACKUPS, "no_backups", backups.since, AT_ONCE, cause=backups.trouble)


def _counted(work: Work, copies: list[Failure]) -> list[Failure]:
    """A monitor on the command line must hear of private mail too, if only as a number."""
    return copies if work.actor is None else visible(work, copies)


def _oldest(copies: list[Failure]) -> datetime | None:
    return min((copy.queued_at for copy in copies), default=None)
