"""Whether mail is flowing, in words for Control, and the alarms that are mailed when it stops and starts.

The status is stored, so every machine says the same. If it is sending that has stopped, the alarm waits at
the head of the queue, and goes as soon as anything can.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateway.game import notice_types
from gateway.game.audience.belonging import is_private
from gateway.game.notice_types import Notice
from gateway.game.outbox import quota
from gateway.game.outbox.failures import OVERDUE_AFTER, provider_pause, visible
from gateway.game.outbox.notices import send
from gateway.game.work import Game, Work
from gateway.mail.attachments.extraction import ocr_available
from gateway.store import failures, outbox
from gateway.store.failures import Failure
from gateway.store.inbox import link_states
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Link, LinkState
from gateway.store.tables.outbox import Alarm, Event

HEARTBEAT = timedelta(seconds=20)
MAILBOX_STALE = timedelta(minutes=5)
UNSENT_STALE = timedelta(minutes=2)
UNREAD_STALE = timedelta(minutes=10)
# Another copy of the game is taken to have stopped once it has been silent for this long.
OTHER_COPY_SPELL = timedelta(minutes=40)
# Seconds for which trouble must last before Control is mailed.
AT_ONCE, SOON, IF_IT_LASTS = 0, 180, OVERDUE_AFTER.seconds
BACKUPS = "Backups"
_PAUSES = {
    Event.LIMIT_NOTICE: (
        "The provider mails back that it sends nothing, as it does when its sending limit is reached. "
        "Lower `relay_daily_limit`, to keep some of it for urgent mail."
    ),
    Event.BLOCKED: (
        "The provider's own spam filter is bouncing one letter after another. Sign in to the mailbox in a "
        "browser, answer any warning there, and write a mail from it by hand. If that arrives, send "
        "everything again from Mail status."
    ),
}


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
        found += [_mailbox(work, states.get(Link.MAILBOX)), *_unfetched(work), *_other_copy(work)]
    return [*found, *_unread(work), *_backups(states.get(Link.BACKUPS))]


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


def _sending(work: Work, state: LinkState | None) -> Connection:
    name, settings = "Sending", work.game.settings
    if not settings.relay:
        return Connection(
            name, False, "Mail waits, because the setting `relay_url` names no server to send it."
        )
    if state and state.trouble:
        words = f"Paused, with nothing lost. {state.trouble}"
        return Connection(name, False, words, state.since, AT_ONCE if state.refused else SOON)
    if pause := provider_pause(work):
        words = f"Paused, with nothing lost, and tried again in about an hour. {_PAUSES[pause.event]}"
        return Connection(name, False, words, pause.first_at, AT_ONCE)
    words = f"Through {settings.relay}." if state else f"Nothing has been sent through {settings.relay} yet."
    untried = failures.oldest_untried(work.session)
    if limit := settings.relay_daily_limit:
        spent = quota.spent(work)
        words += f" {spent} of the {limit} copies allowed in 24 hours have gone."
        if waiting := _waiting_for_quota(work, name, words, spent):
            return waiting
        if outbox.kept(work.session):
            words += " To leave enough for the players, Controls get their copies in digests."
    if untried and work.now - untried > UNSENT_STALE:
        return Connection(
            name, False, f"{words} It is slow to take mail, and some waits.", untried, IF_IT_LASTS
        )
    if put_off := _counted(work, failures.put_off(work.session)):
        reply = next((f": {each.error}" for each in reversed(visible(work, put_off))), ".")
        words += f" It has put off {len(put_off)}, to be tried again{reply}"
        alarm_after = None if all(map(is_private, put_off)) else IF_IT_LASTS
        return Connection(name, False, words, _oldest(put_off), alarm_after)
    return Connection(name, True, words)


def _waiting_for_quota(work: Work, name: str, words: str, spent: int) -> Connection | None:
    limit = work.game.settings.relay_daily_limit
    stopped = [urgency for urgency, share in quota.SHARES.items() if spent >= limit * share]
    since = failures.oldest_untried(work.session, stopped) if stopped else None
    if since is None:
        return None
    words += (
        " The rest is kept for urgent mail, so letters wait, and none is lost. They go as the last 24 hours'"
        " count falls. If the provider allows more, raise `relay_daily_limit`."
    )
    # At the limit, letters stop and start all day, and each alarm spends more of it.
    last = failures.alarms(work.session).get(name)
    lately = last and last.cleared_at and work.now - last.cleared_at < quota.DAY
    return Connection(name, False, words, since, IF_IT_LASTS if lately else AT_ONCE)


def _mailbox(work: Work, state: LinkState | None) -> Connection:
    name = "Mailbox"
    if state and state.trouble:
        words = f"Not being read; its mail waits there. {state.trouble}"
        return Connection(name, False, words, state.since, AT_ONCE if state.refused else SOON)
    if mailbox_unread(work):
        since = state.worked_at if state else None
        return Connection(name, False, "Not read lately; its mail waits there.", since, SOON)
    return Connection(name, True, f"Reading {work.game.settings.imap}.")


def _unfetched(work: Work) -> Iterator[Connection]:
    if stuck := failures.unfetched(work.session):
        first, more = stuck[0], f", nor {len(stuck) - 1} more" if stuck[1:] else ""
        words = (
            f"The mailbox will not hand over the message that reached {first.folder} on "
            f"{first.received_at:%d %B at %H:%M} UTC{more}. Other mail is being read, and this is asked for "
            f"again. If that lasts, have its writer send it afresh, and delete it there. {first.error}"
        )
        yield Connection("Fetching", False, words, first.first_tried_at, SOON)


def _other_copy(work: Work) -> Iterator[Connection]:
    if other := failures.ongoing_incident(work.session, [Event.OTHER_COPY], work.now, OTHER_COPY_SPELL):
        words = (
            "Another copy of this game is reading the same mailbox, so players get mail twice, and each copy "
            "rolls its own dice. Stop the one that you do not use. This one's admin is at "
            f"{work.game.settings.admin_base}, and its folder is {work.game.home}."
        )
        yield Connection("Copies", False, words, other.first_at, AT_ONCE)


def _unread(work: Work) -> Iterator[Connection]:
    count, oldest = outbox.unread(work.session, work.now - UNREAD_STALE)
    if count:
        words = (
            f"The gateway has yet to read {count} of the messages that it received a while ago. "
            "None is lost. If that lasts, look at its log, and check this computer's disk and DNS."
        )
        yield Connection("Reading", False, words, oldest, SOON)


def _backups(state: LinkState | None) -> Iterator[Connection]:
    if state and state.trouble:
        words = f"The game is not being backed up. {state.trouble} It is tried again every ten minutes."
        yield Connection(BACKUPS, False, words, state.since, AT_ONCE)


def _counted(work: Work, copies: list[Failure]) -> list[Failure]:
    """A monitor on the command line must hear of private mail too, if only as a number."""
    return copies if work.actor is None else visible(work, copies)


def _oldest(copies: list[Failure]) -> datetime | None:
    return min((copy.queued_at for copy in copies), default=None)


# A longer gap between two looks means that the computer slept, and its mail has had no chance to move.
ASLEEP_AFTER = timedelta(minutes=1)
# Trouble that comes back this soon must last a while, so that a flickering server causes no flood.
RELAPSE, RELAPSE_PATIENCE = timedelta(hours=1), timedelta(minutes=2)


class Alarms:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._noticed: dict[str, datetime] = {}
        self._looked_at: datetime | None = None

    def look(self) -> None:
        with self._game.reading() as work:
            troubles = {each.name: each for each in connections(work) if each.alarm_after is not None}
            if self._looked_at is None or abs(work.now - self._looked_at) > ASLEEP_AFTER:
                self._noticed = {}
            self._noticed = {topic: self._noticed.get(topic, work.now) for topic in troubles}
            self._looked_at = work.now
            if not (self._due(work, troubles) or _passed(work, troubles)):
                return
        # Asked again by the one writer, since another gateway may have got there first.
        with self._game.writing() as work:
            for trouble in self._due(work, troubles):
                since = trouble.since or self._noticed[trouble.name]
                work.session.merge(Alarm(topic=trouble.name, since=since, cleared_at=None))
                _tell_control(work, notice_types.MAIL_STOPPED, trouble.name, since, words=trouble.words)
            for topic in _passed(work, troubles):
                alarm = failures.alarms(work.session)[topic]
                alarm.cleared_at = work.now
                _tell_control(work, notice_types.MAIL_MOVING, topic, alarm.since, others=sorted(troubles))

    def _due(self, work: Work, troubles: dict[str, Connection]) -> list[Connection]:
        if not troubles or not work.cast.game_control:
            return []
        alarms, due = failures.alarms(work.session), []
        for topic, trouble in troubles.items():
            patience = timedelta(seconds=trouble.alarm_after or 0)
            if alarm := alarms.get(topic):
                if alarm.cleared_at is None:
                    continue
                if work.now - alarm.cleared_at < RELAPSE:
                    patience = max(patience, RELAPSE_PATIENCE)
            if work.now - self._noticed[topic] >= patience:
                due.append(trouble)
        return due


def _passed(work: Work, troubles: dict[str, Connection]) -> list[str]:
    alarms = failures.alarms(work.session)
    return [topic for topic, alarm in alarms.items() if alarm.cleared_at is None and topic not in troubles]


def _tell_control(work: Work, notice: Notice, topic: str, since: datetime, **values: object) -> None:
    values |= {"topic": topic, "since": local_time(work, since), "now": local_time(work, work.now)}
    if controls := work.cast.with_role(Role.GAME_CONTROL):
        send(work, notice, values, controls)


def local_time(work: Work, at: datetime) -> str:
    return f"{at.astimezone(work.game.ruleset.zone):%A %d %B, %H:%M %Z}"
