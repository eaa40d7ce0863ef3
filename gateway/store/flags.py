"""The flags that wait for Control, and those already settled."""

from collections.abc import Collection
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from gateway.store.archive import Reader, involves, readable
from gateway.store.database import Unindexed
from gateway.store.tables.letters import Flag, Letter, Privacy, Verdict

_OTHER = aliased(Flag)


class Tray(StrEnum):
    HELD = "held"
    DELIVERED = "delivered"  # Flagged, but not held.
    SETTLED = "settled"


def _in_tray(reader: Reader, tray: Tray, among: Collection[int] | None) -> sa.Select[int]:
    """Select the IDs of the tray's letters, once for each of their flags."""
    also_open = sa.exists().where(
        _OTHER.letter_id == Flag.letter_id, Unindexed(_OTHER.verdict) == Verdict.OPEN
    )
    which = {
        Tray.HELD: (Flag.verdict == Verdict.OPEN) & Flag.held,
        Tray.DELIVERED: (Flag.verdict == Verdict.OPEN) & ~also_open.where(_OTHER.held),
        Tray.SETTLED: ~also_open,
    }
    letter = sa.exists().where(Letter.id == Flag.letter_id, readable(reader))
    return sa.select(Flag.letter_id).where(
        which[tray], letter if among is None else letter.where(involves(among))
    )


def letters_in(
    session: Session, reader: Reader, tray: Tray, among: Collection[int] | None, past: int | None, limit: int
) -> list[Letter]:
    """Return a page of the tray: the longest wait first or, if they are settled, the newest."""
    query = _in_tray(reader, tray, among).distinct()
    backwards = tray is Tray.SETTLED
    if past is not None:
        query = query.where(Flag.letter_id < past if backwards else Flag.letter_id > past)
    order = Flag.letter_id.desc() if backwards else Flag.letter_id
    ids = session.scalars(query.order_by(order).limit(limit)).all()
    letters = session.scalars(sa.select(Letter).where(Letter.id.in_(ids)))
    return sorted(letters, key=lambda letter: letter.id, reverse=backwards)


def count_in(session: Session, reader: Reader, tray: Tray, among: Collection[int] | None) -> int:
    count = sa.func.count(Flag.letter_id.distinct())
    return session.scalar(_in_tray(reader, tray, among).with_only_columns(count)) or 0


def flags_of_senders(
    session: Session, reader: Reader, sender_ids: Collection[int]
) -> list[tuple[int, int, str, Verdict]]:
    """List the sender, letter, policy and verdict of each flag, newest first."""
    query = (
        sa.select(Letter.sender_id, Letter.id, Flag.policy, Flag.verdict)
        .join_from(Flag, Letter, Letter.id == Flag.letter_id)
        .where(Unindexed(Letter.sender_id).in_(sender_ids), readable(reader))
    )
    return [(row[0] or 0, row[1], row[2], row[3]) for row in session.execute(query.order_by(Flag.id.desc()))]


def unchased(session: Session, raised_by: datetime, limit: int) -> list[tuple[Flag, Letter]]:
    query = (
        sa.select(Flag, Letter)
        .join(Letter, Letter.id == Flag.letter_id)
        .where(Flag.verdict == Verdict.OPEN, Flag.held, Flag.chased_at.is_(None), Flag.raised_at <= raised_by)
        .where(Letter.privacy == Privacy.GAME)
    )
    return [(flag, letter) for flag, letter in session.execute(query.order_by(Flag.id).limit(limit))]
