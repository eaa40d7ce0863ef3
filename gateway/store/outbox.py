"""Deliveries: those to send, those kept for a digest, and how many wait. Hot statements are built once."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam, case, func, or_, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from gateway.store.prepared import Prepared
from gateway.store.tables.inbox import AFTER_THE_CURFEW, UNREAD, Fate, Inbound
from gateway.store.tables.letters import Kind, Letter, Thread
from gateway.store.tables.outbox import Delivery, Progress, Urgency


class Queued(NamedTuple):
    id: int
    letter_id: int
    thread_id: int  # All of a person's receipts, results and turn emails count as one thread.
    message_id: str
    person_id: int
    cause_id: int  # Its writer; or for the gateway's own mail, its reader.
    urgency: int
    queued_at: datetime
    attempts: int
    not_before: datetime | None
    head: bytes
    address: str | None = None  # If it is not the person's own.


class Result(NamedTuple):
    """The new state of one delivery. QUEUED means that it is to be tried again."""

    id: int
    progress: Progress
    attempts: int
    at: datetime  # When it ended, or when to try again.
    error: str = ""


_D, _L, _T = Delivery.__table__.c, Letter.__table__.c, Thread.__table__.c
_IS_QUEUED = Delivery.progress == Progress.QUEUED
_WORKED_OUT = {
    "thread_id": case((_T.kind == Kind.RULING, -_D.person_id), else_=_L.thread_id),
    "message_id": _L.message_id,
    "cause_id": func.coalesce(_L.person_id, _D.person_id),
}
_QUEUED = (
    select(*(_WORKED_OUT[name] if name in _WORKED_OUT else _D[name] for name in Queued._fields))
    .join_from(Delivery.__table__, Letter.__table__, _D.letter_id == _L.id)
    .join(Thread.__table__, _L.thread_id == _T.id)
    .where(_D.progress == Progress.QUEUED)
)
_DUE = (
    _QUEUED.where(_D.urgency <= bindparam("least_urgent"))
    .where(or_(_D.not_before.is_(None), _D.not_before <= bindparam("now")))
    .order_by(_D.urgency, _D.id)
    .limit(bindparam("most"))
)
_DUE_TO_OTHERS = _DUE.where(_WORKED_OUT["cause_id"].not_in(bindparam("causes", expanding=True)))
_EARLIER = _QUEUED.where(
    _WORKED_OUT["thread_id"].in_(bindparam("threads", expanding=True)),
    _D.id < bindparam("newest"),
    _D.id.not_in(bindparam("known", expanding=True)),
)
_SETTLE = update(Delivery).where(_D.id == bindparam("which"))
_SETTLE = _SETTLE.values(attempts=bindparam("tries"), error=bindparam("words"))
# A bounce can overtake the record of its own sending. So can a limit notice, which counts the attempt.
_FINISH = Prepared(
    _SETTLE.where(_D.progress != Progress.BOUNCED, _D.attempts < bindparam("tries")).values(
        progress=bindparam("outcome"), finished_at=bindparam("at")
    )
)
# Progress is left alone, since a Tap Out may have paused the delivery meanwhile.
_POSTPONE = Prepared(_SETTLE.values(not_before=bindparam("at")))


def due(
    session: Session, now: datetime, least_urgent: int, most: int, but_for: Collection[int] = ()
) -> list[Queued]:
    """List the copies that are due, the most urgent first. `but_for` leaves out what those people caused."""
    values = {"now": now, "least_urgent": least_urgent, "most": most, "causes": list(but_for)}
    return [Queued(*row) for row in session.connection().execute(_DUE_TO_OTHERS if but_for else _DUE, values)]


def queued_before(session: Session, batch: Sequence[Queued]) -> list[Queued]:
    """Return what else waits in the threads of a batch, from before its newest delivery."""
    ids = [delivery.id for delivery in batch]
    values = {"threads": list({delivery.thread_id for delivery in batch}), "newest": max(ids), "known": ids}
    return [Queued(*row) for row in session.connection().execute(_EARLIER, values)]


def settle(session: Session, results: Sequence[Result]) -> None:
    for is_postponed, alike in groupby(results, key=lambda result: result.progress is Progress.QUEUED):
        rows = [
            {
                "which": one.id,
                "outcome": one.progress,
                "tries": one.attempts,
                "words": one.error,
                "at": one.at,
            }
            for one in alike
        ]
        (_POSTPONE if is_postponed else _FINISH).run(session, rows)


def sent_since(session: Session, since: datetime) -> int:
    """Count the recipients of mail sent since then, which is what providers count."""
    gone = _D.progress.in_((Progress.SENT, Progress.BOUNCED))
    # What went before the clock was put far back must not count until that date comes round again.
    lately = (_D.finished_at > since) & (_D.finished_at < since + timedelta(days=2))
    return session.scalar(select(func.count()).where(gone, lately)) or 0


Depth = tuple[int, datetime | None]


def unread(session: Session, received_by: datetime | None = None) -> Depth:
    """Count unread mail. With `received_by`, skip what waits out the hourly limit, as orders never do."""
    if received_by is None:
        is_moving = Inbound.not_before.is_distinct_from(AFTER_THE_CURFEW)
        return _depth(session, Inbound.received_at, Inbound.fate.in_(UNREAD) & is_moving)
    in_hand = Inbound.not_before.is_(None) | (Inbound.fate == Fate.CHECKING)
    in_time = Inbound.received_at <= received_by
    return _depth(session, Inbound.received_at, Inbound.fate.in_(UNREAD) & in_hand & in_time)


def for_control(session: Session) -> Depth:
    return _depth(session, Inbound.received_at, Inbound.fate.in_((Fate.FOR_CONTROL, Fate.FAILED)))


def unsent(session: Session) -> Depth:
    return _depth(session, Delivery.queued_at, _IS_QUEUED)


def _depth(session: Session, since: InstrumentedAttribute[datetime], where: ColumnElement[bool]) -> Depth:
    count, oldest = session.execute(select(func.count(), func.min(since)).where(where)).one()
    return count, oldest


def arrivals_after(session: Session, inbound_id: int | None) -> list[int]:
    """List the IDs of later messages, newest first. With None, list just the newest."""
    newest_first = select(Inbound.id).order_by(Inbound.id.desc())
    query = newest_first.limit(1) if inbound_id is None else newest_first.where(Inbound.id > inbound_id)
    return list(session.scalars(query))


_TO_KEEP = _IS_QUEUED & (Delivery.urgency == Urgency.CONTROL_COPY)
_KEPT = Delivery.progress == Progress.FOR_DIGEST


def any_to_keep(session: Session) -> bool:
    return session.scalar(select(Delivery.id).where(_TO_KEEP).limit(1)) is not None


def queued_since(session: Session, since: datetime, count: int) -> bool:
    """Say whether Controls have been due that many copies since then, folded or not."""
    newest = select(Delivery.queued_at).where(Delivery.urgency == Urgency.CONTROL_COPY)
    times = session.scalars(newest.order_by(Delivery.id.desc()).limit(count))
    return sum(at > since for at in times) == count


def keep_for_digests(session: Session) -> None:
    """Set Controls' copies aside. One that is being sent is still marked as sent, and is in no digest."""
    session.execute(update(Delivery).where(_TO_KEEP).values(progress=Progress.FOR_DIGEST, error=""))


def kept(session: Session) -> dict[int, tuple[int, datetime]]:
    """Return how many copies are kept for each person's digest, and when the oldest was queued."""
    query = select(Delivery.person_id, func.count(), func.min(Delivery.queued_at)).where(_KEPT)
    rows = session.execute(query.group_by(Delivery.person_id))
    return {person_id: (count, oldest) for person_id, count, oldest in rows}


def kept_for(session: Session, person_id: int, most: int) -> Sequence[Delivery]:
    query = select(Delivery).where(_KEPT, Delivery.person_id == person_id)
    return session.scalars(query.order_by(Delivery.id).limit(most)).all()


def has_untried(session: Session, person_id: int, purpose: str) -> bool:
    """Say whether such a mail to this person waits for nothing but its turn."""
    theirs = (Delivery.person_id == person_id, Delivery.not_before.is_(None), Letter.purpose == purpose)
    return session.scalar(select(Delivery.id).join(Letter).where(_IS_QUEUED, *theirs).limit(1)) is not None


def has_had_mail(session: Session, person_id: int) -> bool:
    return session.scalar(select(Delivery.id).where(Delivery.person_id == person_id).limit(1)) is not None


def fixed_address(session: Session, letter_id: int) -> str | None:
    return session.scalar(select(Delivery.address).where(Delivery.letter_id == letter_id).limit(1))


def fix_address(session: Session, letter_id: int, address: str) -> None:
    """Send this notice to one address, whatever its reader's is by then."""
    session.execute(update(Delivery).where(Delivery.letter_id == letter_id).values(address=address))
