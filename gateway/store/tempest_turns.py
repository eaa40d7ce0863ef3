"""Queries on Tempest's turns: their calendar, Control's work on each Action, releases and the news."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from gateway.store.prepared import Prepared
from gateway.store.tables.tempest_sheets import Knowledge, KnownHex
from gateway.store.tables.tempest_turns import (
    ChangeRow,
    Correction,
    EncounterRuling,
    Extension,
    News,
    RememberedHex,
    Resolution,
    Reward,
    SceneRow,
    Turn,
)
from gateway.store.tempest_sheets import among
from rules.tempest.sheet import Does

Row = TypeVar("Row", Resolution, ChangeRow, Correction)

# Built once, since every letter and order asks.
_LATEST_NUMBER = Prepared(select(func.max(Turn.__table__.c.number)))
_LATEST = select(Turn).order_by(Turn.number.desc()).limit(1)


def all_turns(session: Session) -> list[Turn]:
    return list(session.scalars(select(Turn).order_by(Turn.number)))


def latest_turn(session: Session) -> Turn | None:
    return session.scalar(_LATEST)


def latest_number(session: Session) -> int | None:
    number: int | None = _LATEST_NUMBER.scalar(session)
    return number


def extensions(session: Session, turn: Turn) -> dict[int, datetime]:
    """Return the deadlines of those characters who have longer than the rest."""
    longer = select(Extension).where(Extension.turn == turn.number, Extension.deadline > turn.deadline)
    return {row.character_id: row.deadline for row in session.scalars(longer)}


def rolled_characters(session: Session, turn: int) -> set[int]:
    rolled = select(Resolution.character_id).where(Resolution.turn == turn, Resolution.rolled_at.is_not(None))
    return set(session.scalars(rolled))


def is_rolled(session: Session, turn: int, character_id: int) -> bool:
    rolled = select(Resolution.id).where(
        Resolution.turn == turn, Resolution.character_id == character_id, Resolution.rolled_at.is_not(None)
    )
    return session.scalar(rolled.limit(1)) is not None


def load_rows(session: Session, table: type[Row], turn: int, ids: Collection[int] | None) -> Sequence[Row]:
    """Return a turn's rows for these characters, or for all, in the order in which they were made."""
    query = select(table).where(table.turn == turn, among(table.character_id, ids))
    return session.scalars(query.order_by(table.id)).all()


def rolled_item_ids(session: Session, turn: int) -> set[int | None]:
    pools = session.scalars(select(Resolution.dice).where(Resolution.turn == turn))
    return {slot["item_id"] for pool in pools for slot in pool}


def rival_ids(session: Session, turn: int, character_id: int) -> set[int]:
    """Return everyone in a contest with this character."""
    this_turn = Resolution.turn == turn
    contests = select(Resolution.contest).where(this_turn, Resolution.character_id == character_id)
    rivals = select(Resolution.character_id).where(this_turn, Resolution.contest.in_(contests))
    return set(session.scalars(rivals))


def load_scenes(session: Session, turn: int) -> dict[int, SceneRow]:
    query = select(SceneRow).where(SceneRow.turn == turn).order_by(SceneRow.id)
    return {row.id: row for row in session.scalars(query)}


def load_encounter_rulings(session: Session, turn: int) -> dict[str, EncounterRuling]:
    query = select(EncounterRuling).where(EncounterRuling.turn == turn)
    return {row.hex: row for row in session.scalars(query)}


def load_rewards(session: Session) -> dict[int, str]:
    return {row.successes: row.text for row in session.scalars(select(Reward))}


def record_changes(session: Session, records: Sequence[Mapping[str, Any]]) -> None:
    session.connection().execute(insert(ChangeRow), records)


def was_taken_back(session: Session, gains: Sequence[Does], target_id: int) -> bool:
    """Say whether gaining an item or Injury was undone, so that undoing its loss must not restore it."""
    undone = select(ChangeRow.id).where(
        ChangeRow.does.in_(gains), ChangeRow.target_id == target_id, ChangeRow.undone_by.is_not(None)
    )
    return session.scalar(undone.limit(1)) is not None


def was_repeated(session: Session, change: ChangeRow) -> bool:
    """Say whether a later change did the same to the same thing, and still stands."""
    same = (ChangeRow.does == change.does, ChangeRow.target_id == change.target_id)
    later = select(ChangeRow.id).where(*same, ChangeRow.id > change.id, ChangeRow.undone_by.is_(None))
    return session.scalar(later.limit(1)) is not None


def names_given_away(session: Session, character_id: int) -> Sequence[str]:
    given = select(ChangeRow.name).where(
        ChangeRow.character_id == character_id, ChangeRow.does == Does.GIVE, ChangeRow.undone_by.is_(None)
    )
    return session.scalars(given).all()


def outlive_action(session: Session, turn: int, character_id: int, number: int) -> None:
    """Keep Control's draft of an Action that is to be deleted, in case its number is used again."""
    this = (Resolution.turn == turn, Resolution.character_id == character_id, Resolution.number == number)
    cancelled = {"action_id": None, "contest": None, "scene_id": None, "drafted_for": "cancelled"}
    session.execute(update(Resolution).where(*this).values(cancelled))


def load_news(session: Session, turn: int) -> dict[str, str]:
    return {row.region: row.text for row in session.scalars(select(News).where(News.turn == turn))}


def load_memories(session: Session, ids: Collection[int] | None) -> dict[tuple[int, str], RememberedHex]:
    rows = session.scalars(select(RememberedHex).where(among(RememberedHex.character_id, ids)))
    return {(row.character_id, row.hex): row for row in rows}


def up_to_date_on(session: Session, label: str) -> Sequence[int]:
    """Return the characters who have revealed a hex, and have no older memory of it."""
    remembering = select(RememberedHex.character_id).where(RememberedHex.hex == label)
    revealed = select(KnownHex.character_id).where(KnownHex.hex == label, KnownHex.how == Knowledge.REVEALED)
    return session.scalars(revealed.where(KnownHex.character_id.not_in(remembering))).all()


def turns_of_discoveries(session: Session, character_id: int) -> dict[str, int]:
    """Return the turn in which each hex was revealed to them, or 0 where Control gave it outside any."""
    theirs = (KnownHex.character_id == character_id, KnownHex.how == Knowledge.REVEALED)
    return {row.hex: row.turn or 0 for row in session.scalars(select(KnownHex).where(*theirs))}


def drop_memories(session: Session, character_id: int, labels: Collection[str]) -> None:
    """Let a player read these hexes as they are now, since a result or a correction has revealed them."""
    if labels:
        theirs = delete(RememberedHex).where(RememberedHex.character_id == character_id)
        session.execute(theirs.where(RememberedHex.hex.in_(labels)))
