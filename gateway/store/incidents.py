"""Queries on trouble with the mail as a whole: incidents, alarms, unfetched mail and a clock put back."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from gateway.store.tables.admin import AuditEntry
from gateway.store.tables.inbox import UNREAD, Inbound, LinkState
from gateway.store.tables.letters import Letter
from gateway.store.tables.outbox import Alarm, CheckIn, Delivery, Event, Incident, Progress, UnfetchedMail


def latest(session: Session, event: Event) -> Incident | None:
    return session.get(Incident, event)


def ongoing(session: Session, event: Event, now: datetime, lasts: timedelta) -> Incident | None:
    """Either side of now, in case the clock has been put back."""
    return any_ongoing(session, [event], now, lasts)


def any_ongoing(
    session: Session, events: Collection[Event], now: datetime, lasts: timedelta
) -> Incident | None:
    found = session.scalars(select(Incident).where(Incident.event.in_(events)))
    return next((incident for incident in found if abs(now - incident.last_at) < lasts), None)


def note(session: Session, event: Event, at: datetime, lasts: timedelta = timedelta()) -> None:
    """It prolongs a spell that is still going on, or else begins one."""
    spell = ongoing(session, event, at, lasts)
    session.merge(Incident(event=event, first_at=spell.first_at if spell else at, last_at=at))


def forget(session: Session, event: Event, last_at: datetime) -> None:
    """Unless it has happened again since."""
    session.execute(delete(Incident).filter_by(event=event, last_at=last_at))


def alarms(session: Session) -> dict[str, Alarm]:
    return {alarm.topic: alarm for alarm in session.scalars(select(Alarm))}


def raise_alarm(session: Session, topic: str, since: datetime) -> None:
    session.merge(Alarm(topic=topic, since=since, cleared_at=None))


def add_check_in(session: Session, token: str, at: datetime) -> None:
    session.add(CheckIn(token=token, sent_at=at))


def is_own_check_in(session: Session, token: str) -> bool:
    return session.get(CheckIn, token) is not None


def unfetched(session: Session) -> Sequence[UnfetchedMail]:
    """The oldest first."""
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
    """It reads only columns that every stored format has."""
    columns = (LinkState.worked_at, Inbound.received_at, Letter.written_at, AuditEntry.at)
    return max(filter(None, (session.scalar(select(func.max(column))) for column in columns)), default=None)
