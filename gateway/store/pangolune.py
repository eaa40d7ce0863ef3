"""Finding Pangolune's sheets, checks and combats."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from gateway.store.tables.letters import Party, Seat, Thread
from gateway.store.tables.pangolune import CheckDie, CheckStage, PartySheet, SceneCheck, SceneCombat


def all_sheets(session: Session) -> dict[int, PartySheet]:
    return {row.character_id: row for row in session.scalars(select(PartySheet))}


def open_checks(session: Session, character_id: int | None = None) -> list[SceneCheck]:
    query = select(SceneCheck).where(SceneCheck.stage == CheckStage.OPEN).order_by(SceneCheck.id)
    if character_id is not None:
        query = query.where(SceneCheck.dice.any(CheckDie.character_id == character_id))
    return list(session.scalars(query))


def latest_check(session: Session, character_id: int, thread_id: int | None) -> SceneCheck | None:
    """Return the character's latest check in that thread or, with no thread, anywhere."""
    query = select(SceneCheck).join(CheckDie).where(CheckDie.character_id == character_id)
    if thread_id is not None:
        query = query.where(SceneCheck.thread_id == thread_id)
    return session.scalar(query.order_by(SceneCheck.id.desc()).limit(1))


def rolled_checks(session: Session, limit: int) -> list[SceneCheck]:
    query = select(SceneCheck).where(SceneCheck.stage == CheckStage.ROLLED)
    return list(session.scalars(query.order_by(SceneCheck.id.desc()).limit(limit)))


def running_combats(session: Session) -> list[SceneCombat]:
    return list(session.scalars(select(SceneCombat).where(SceneCombat.ended_at.is_(None)).order_by("id")))


def open_parties(session: Session, letter_id: int) -> list[int]:
    """Return the characters whom every reader of the letter can see on it."""
    query = select(Party.character_id).where(Party.letter_id == letter_id, Party.seat != Seat.BCC)
    return list(session.scalars(query))


def subjects(session: Session, thread_ids: Iterable[int | None]) -> dict[int | None, str]:
    query = select(Thread.id, Thread.subject).where(Thread.id.in_(set(thread_ids)))
    return {row.id: row.subject for row in session.execute(query)}
