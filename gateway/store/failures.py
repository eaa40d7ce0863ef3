"""Queries on trouble with the mail.

Single copies are put off, refused or bounced, and put back in the queue. The mail as a whole has incidents,
alarms, unfetched messages and a clock that was put back.
"""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from gateway.store.tables.admin import AuditEntry
from gateway.store.tables.inbox import UNREAD, Inbound, LinkState
from gateway.store.tables.letters import Kind, Letter, Privacy
from gateway.store.tables.outbox import (
    Alarm,
    Delivery,
    Event,
    Incident,
    Progress,
    UnfetchedMail,
    Urgency,
)

_FAILED = Delivery.progress.in_((Progress.FAILED, Progress.BOUNCED))
_QUEUED = Delivery.progress == Progress.QUEUED


class Failure(NamedTuple):
    """A copy, with as much of its letter as decides who may know of it."""

    id: int
    person_id: int
    queued_at: datetime
    error: str
    reported: bool
    letter_id: int
    kind: Kind
    privacy: Privacy
    purpose: str | None


def _matching(session: Session, condition: ColumnElement[bool]) -> list[Failure]:
    copy = (Delivery.id, Delivery.person_id, Delivery.queued_at, Delivery.error, Delivery.reported)
    query = select(*copy, Letter.id, Letter.kind, Letter.privacy, Letter.purpose).join_from(Delivery, Letter)
    # An address that has been replaced is often dead, which is no news.
    query = query.where(Delivery.address.is_(None))
    return [Failure(*row) for row in session.execute(query.where(condition).order_by(Delivery.id))]


def failed(session: Session) -> list[Failure]:
    """List the copies that were refused or bounced, the oldest first."""
    return _matching(session, _FAILED)


def put_off(session: Session) -> list[Failure]:
    """List the copies that the smarthost has asked us to try later, the oldest first."""
    return _matching(session, _QUEUED & (Delivery.attempts > 0))


def private_letters_queued_for(session: Session, person_id: int) -> list[Failure]:
    private = (Letter.kind == Kind.LETTER) & (Letter.privacy != Privacy.GAME)
    return _matching(session, _QUEUED & private & (Delivery.person_id == person_id))


def any_unreported(session: Session) -> bool:
    return session.scalar(select(Delivery.id).where(_FAILED, ~Delivery.reported).limit(1)) is not None


def unreported_readers(session: Session, purpose: str) -> Sequence[int]:
    """Return the people whose copy of such a notice has newly failed, at whatever address."""
    query = select(Delivery.person_id).join(Letter).where(Letter.purpose == purpose)
    return session.scalars(query.where(_FAILED, ~Delivery.reported).distinct()).all()


def mark_reported(session: Session) -> None:
    session.execute(update(Delivery).where(_FAILED, ~Delivery.reported).values(reported=True))


def oldest_untried(session: Session, urgencies: Collection[int] = tuple(Urgency)) -> datetime | None:
    """Return when the oldest copy was queued, of those that wait for nothing but their turn."""
    untried = (_QUEUED, Delivery.not_before.is_(None), Delivery.urgency.in_(urgencies))
    return session.scalar(select(func.min(Delivery.queued_at)).where(*untried))


def with_threads(session: Session, ids: Collection[int]) -> list[tuple[Delivery, int | None]]:
    """Return each copy, with its thread if a person wrote it: only such mail is stopped by a Tap Out."""
    query = select(Delivery, Letter.thread_id, Letter.kind).join(Letter).where(Delivery.id.in_(ids))
    rows = session.execute(query.execution_options(populate_existing=True))
    return [(delivery, thread if kind is Kind.LETTER else None) for delivery, thread, kind in rows]


def cancel(session: Session, ids: Collection[int]) -> None:
    session.execute(update(Delivery).where(Delivery.id.in_(ids)).values(progress=Progress.CANCELLED))


def cancel_mail_about(session: Session, purposes: Collection[str], letter_ids: Collection[int]) -> None:
    """Cancel the unsent copies of the gateway's own mail about these letters."""
    about = select(Letter.id).where(Letter.purpose.in_(purposes), Letter.about_id.in_(letter_ids))
    unsent = update(Delivery).where(Delivery.letter_id.in_(about), _QUEUED | _FAILED)
    session.execute(unsent.values(progress=Progress.CANCELLED))


def handed_over(session: Session, message_ids: Collection[str]) -> Sequence[Delivery]:
    """Return the copies that the smarthost has had of the newest of these letters.

    Queued ones count, since sending is recorded late.
    """
    newest = select(func.max(Letter.id)).where(Letter.message_id.in_(message_ids)).scalar_subquery()
    left = Delivery.progress.in_((Progress.SENT, Progress.BOUNCED, Progress.QUEUED))
    return session.scalars(select(Delivery).where(Delivery.letter_id == newest, left)).all()


def blocked_since(session: Session, since: datetime) -> Sequence[Delivery]:
    """List the copies that the provider itself has bounced since then, and that have not gone again."""
    query = select(Delivery).where(Delivery.progress == Progress.BOUNCED, Delivery.blocked_at > since)
    return session.scalars(query).all()


def last_sent_before(session: Session, at: datetime) -> datetime | None:
    sent = (Delivery.progress == Progress.SENT, Delivery.finished_at < at)
    return session.scalar(select(func.max(Delivery.finished_at)).where(*sent))


def make_due(session: Session, now: datetime) -> None:
    session.execute(update(Delivery).where(_QUEUED, Delivery.not_before > now).values(not_before=now))


def ongoing_incident(
    session: Session, events: Collection[Event], now: datetime, lasts: timedelta
) -> Incident | None:
    """Return a recent incident of these kinds. Either side of now counts, in case the clock was put back."""
    found = session.scalars(select(Incident).where(Incident.event.in_(events)))
    return next((incident for incident in found if abs(now - incident.last_at) < lasts), None)


def note_incident(session: Session, event: Event, at: datetime, lasts: timedelta = timedelta()) -> None:
    """Prolong a spell of this event that is still going on, or else begin one."""
    spell = ongoing_incident(session, [event], at, lasts)
    session.merge(Incident(event=event, first_at=spell.first_at if spell else at, last_at=at))


def forget_incident(session: Session, event: Event, last_at: datetime) -> None:
    """Forget the incident, unless it has happened again since `last_at`."""
    session.execute(delete(Incident).filter_by(event=event, last_at=last_at))


def alarms(session: Session) -> dict[str, Alarm]:
    return {alarm.topic: alarm for alarm in session.scalars(select(Alarm))}


def unfetched(session: Session) -> Sequence[UnfetchedMail]:
    """List the messages that the mailbox would not hand over, the oldest first."""
    return session.scalars(select(UnfetchedMail).order_by(UnfetchedMail.received_at)).all()


def note_unfetched(session: Session, message: UnfetchedMail) -> None:
    if known := session.get(UnfetchedMail, (message.account, message.folder, message.uid)):
        known.last_tried_at, known.error = message.last_tried_at, message.error
    else:
        session.add(message)


def forget_unfetched(session: Session, account: str, folder: str, uid: int) -> None:
    session.execute(delete(UnfetchedMail).filter_by(account=account, folder=folder, uid=uid))


def end_waits(session: Session, now: datetime) -> None:
    """Make all that waits for a time due now."""
    unsent = Delivery.progress.in_((Progress.QUEUED, Progress.PAUSED))
    session.execute(update(Delivery).where(unsent, Delivery.not_before > now).values(not_before=now))
    unread = Inbound.fate.in_(UNREAD)
    session.execute(update(Inbound).where(unread, Inbound.not_before > now).values(not_before=now))


def last_activity(session: Session) -> datetime | None:
    """Return when anything last happened. Only columns that every stored format has are read."""
    columns = (LinkState.worked_at, Inbound.received_at, Letter.written_at, AuditEntry.at)
    return max(filter(None, (session.scalar(select(func.max(column))) for column in columns)), default=None)
