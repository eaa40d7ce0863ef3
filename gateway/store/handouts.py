"""Queries on handouts and welcomes, on who has really had them, and on the debrief's mail."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from gateway.store.database import Unindexed
from gateway.store.tables.base import storable
from gateway.store.tables.cast import Person
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Flag, HandoutDigest, Kind, Letter, Party, Status, TapOut, Verdict
from gateway.store.tables.outbox import Delivery, Progress

KINDS = (Kind.BRIEFING, Kind.HANDBOOK, Kind.ANNOUNCEMENT)
_IDS = sa.select(Letter.id).where(Letter.kind.in_(KINDS))
_UNDELIVERED = Delivery.progress.in_((Progress.FAILED, Progress.BOUNCED))
# Nearly every copy is sent, so the search must start from the few handouts.
_PROGRESS = Unindexed(Delivery.progress)
_SENT_TO_THIS_ADDRESS = _PROGRESS.in_((Progress.SENT, Progress.ENCLOSED)) & (
    Person.readdressed_at.is_(None) | (Delivery.finished_at > Person.readdressed_at)
)
_GOOD_COPIES = (
    sa.select(Delivery.letter_id, Delivery.person_id)
    .join(Person, Person.id == Delivery.person_id)
    .where(_PROGRESS.in_((Progress.QUEUED, Progress.PAUSED)) | _SENT_TO_THIS_ADDRESS)
)


def every(session: Session) -> Sequence[Letter]:
    """Return every handout, oldest first, and without its text."""
    query = sa.select(Letter).where(Letter.kind.in_(KINDS)).options(defer(Letter.text))
    return session.scalars(query.order_by(Letter.id)).all()


def addressees(session: Session) -> set[tuple[int, int]]:
    """Pair each handout with each character whom it was ever sent to."""
    query = sa.select(Party.letter_id, Party.character_id).where(Party.letter_id.in_(_IDS))
    return {(letter_id, character_id) for letter_id, character_id in session.execute(query)}


def good_copies(session: Session) -> set[tuple[int, int]]:
    """Pair each handout with each person whom it has reached, as far as is known, or is on its way to."""
    rows = session.execute(_GOOD_COPIES.where(Delivery.letter_id.in_(_IDS)))
    return {(letter_id, person_id) for letter_id, person_id in rows}


def good_welcomes(session: Session, purposes: Collection[str]) -> set[tuple[int, int]]:
    """Pair each character with each person whose welcome as them has arrived, or is on its way."""
    query = (
        _GOOD_COPIES.with_only_columns(Party.character_id, Delivery.person_id)
        .join(Party, Party.letter_id == Delivery.letter_id)
        .where(Delivery.letter_id.in_(select(Letter.id).where(Letter.purpose.in_(purposes))))
    )
    return {(character_id, person_id) for character_id, person_id in session.execute(query)}


def mark_enclosed(session: Session, letter_id: int, person_id: int | None, now: datetime) -> None:
    copy = sa.update(Delivery).where(Delivery.letter_id == letter_id, Delivery.person_id == person_id)
    session.connection().execute(copy.values(progress=Progress.ENCLOSED, finished_at=now))


def forget_failures(
    session: Session, person_id: int, ids: Collection[int], purposes: Collection[str]
) -> None:
    """Cancel failed copies that new ones replace, so that sending again does not repeat them."""
    replaced = Delivery.letter_id.in_(
        select(Letter.id).where(Letter.id.in_(ids) | Letter.purpose.in_(purposes))
    )
    failures = sa.update(Delivery).where(_UNDELIVERED, Delivery.person_id == person_id, replaced)
    session.connection().execute(failures.values(progress=Progress.CANCELLED))


def sent_to(
    session: Session, kind: Kind, character_id: int | None, region: str | None, since: datetime | None = None
) -> Sequence[Letter]:
    """Return a character's briefings, or else what a region was sent or, with neither, what all were."""
    query = sa.select(Letter).where(Letter.kind == kind, Letter.region == region)
    if character_id:
        query = query.where(
            sa.exists().where(Party.letter_id == Letter.id, Party.character_id == character_id)
        )
    if since:
        query = query.where(Letter.written_at >= since)
    return session.scalars(query.order_by(Letter.id)).all()


def digest_of(text: str) -> str:
    return hashlib.sha256(storable(" ".join(text.split()))).hexdigest()


def with_words_of(session: Session, text: str) -> set[int]:
    """Return the handouts that have the same words as this text."""
    return set(session.scalars(select(HandoutDigest.letter_id).filter_by(digest=digest_of(text))))


def has_written_from(session: Session, person_id: int, email: str) -> bool:
    theirs = sa.exists().where(Inbound.person_id == person_id, sa.func.lower(Inbound.envelope_from) == email)
    return bool(session.scalar(sa.select(theirs)))


def held_by(session: Session, policies: Collection[str]) -> Sequence[Letter]:
    """Return the letters that these policies hold, oldest first."""
    flagged = select(Flag.letter_id).where(Flag.verdict == Verdict.OPEN, Flag.held, Flag.policy.in_(policies))
    query = select(Letter).where(Letter.status == Status.HELD, Letter.id.in_(flagged))
    return session.scalars(query.order_by(Letter.id)).all()


def threads_left_by(session: Session, person_id: int | None) -> set[int | None]:
    """Return the threads that this person tapped out of, and has not reopened."""
    standing = select(TapOut.thread_id).where(TapOut.person_id == person_id, TapOut.ended_at.is_(None))
    return set(session.scalars(standing))
