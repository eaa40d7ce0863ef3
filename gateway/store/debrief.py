"""Queries for the end of a game."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gateway.store.tables.letters import Flag, Kind, Letter, Party, Status, TapOut, Verdict


def mailed(session: Session, purpose: str) -> set[tuple[int, int | None]]:
    """Each character who has been sent this notice, with the person who had the part."""
    notices = select(Letter.id).where(Letter.kind == Kind.NOTICE, Letter.purpose == purpose)
    query = select(Party.character_id, Party.person_id).where(Party.letter_id.in_(notices))
    return {(character_id, person_id) for character_id, person_id in session.execute(query)}


def held_by(session: Session, policies: Collection[str]) -> Sequence[Letter]:
    """Oldest first."""
    flagged = select(Flag.letter_id).where(Flag.verdict == Verdict.OPEN, Flag.held, Flag.policy.in_(policies))
    query = select(Letter).where(Letter.status == Status.HELD, Letter.id.in_(flagged))
    return session.scalars(query.order_by(Letter.id)).all()


def threads_left_by(session: Session, person_id: int | None) -> set[int | None]:
    """Return the threads that this person tapped out of, and has not reopened."""
    standing = select(TapOut.thread_id).where(TapOut.person_id == person_id, TapOut.ended_at.is_(None))
    return set(session.scalars(standing))
