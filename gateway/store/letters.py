"""Queries on letters, their parties and their flags. The relay runs these for every letter."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import BindParameter, Row, and_, bindparam, delete, insert, or_, select, update
from sqlalchemy.orm import Session

from gateway.store.prepared import Prepared
from gateway.store.tables.cast import Character, Role
from gateway.store.tables.letters import Flag, Kind, Letter, Party, Seat, Status, Thread, Verdict
from gateway.store.tables.outbox import Delivery

Parties = Sequence[Row[int, Seat, int | None]]  # Rows of `character_id`, `seat` and `person_id`.
_IDS: BindParameter[Any] = bindparam("ids", expanding=True)
_NAMED = select(Letter).where(
    or_(
        Letter.message_id.in_(_IDS),
        # `+ 0` keeps the planner off the index on people, which is the wider of the two.
        and_(Letter.own_message_id.in_(_IDS), Letter.person_id + 0 == bindparam("person")),
    )
)
_WITH_ID = Prepared(select(Letter.id).where(Letter.message_id == bindparam("id")))
_LINEAGE = (
    select(Letter.message_id, Letter.own_message_id, Letter.person_id)
    .where(Letter.id.in_(_IDS))
    .order_by(Letter.id)
)
_PARTIES = Prepared(
    select(Party.character_id, Party.seat, Party.person_id).where(Party.letter_id == bindparam("letter"))
)
_NTH_LATEST = (
    select(Letter.written_at)
    .where(Letter.person_id == bindparam("person"))
    .order_by(Letter.id.desc())
    .offset(bindparam("skip"))
    .limit(1)
)
_RECHECKS = Prepared(
    select(Letter.id)
    .where(Letter.status.in_([Status.HELD, Status.PAUSED]), Letter.recheck)
    .order_by(Letter.id)
)
_ADD_PARTIES = Prepared(insert(Party))
_ADD_DELIVERIES = Prepared(insert(Delivery))


def named(session: Session, message_ids: Sequence[str], person_id: int | None) -> Sequence[Letter]:
    """Return the letters with one of these Message-IDs: ours, or this person's own."""
    if not message_ids:
        return []
    return session.scalars(_NAMED, {"ids": list(message_ids), "person": person_id}).all()


def id_is_taken(session: Session, message_id: str) -> bool:
    return _WITH_ID.scalar(session, id=message_id) is not None


def lineage(session: Session, ids: Sequence[int]) -> Sequence[Row[str, str | None, int | None]]:
    return session.connection().execute(_LINEAGE, {"ids": list(ids)}).all() if ids else []


def sent_under_subject(session: Session, reader_ids: Iterable[int], subjects: Iterable[str]) -> list[Letter]:
    """Find letters with these subjects among the last that these characters had, newest first."""
    recent = (
        select(Party.letter_id).where(Party.character_id.in_(reader_ids)).order_by(Party.letter_id.desc())
    )
    query = (
        select(Letter)
        .join(Thread)
        .where(Letter.id.in_(session.scalars(recent.limit(200)).all()), Thread.subject.in_(subjects))
        .order_by(Letter.id.desc())
    )
    return [letter for letter in session.scalars(query) if letter.status is Status.SENT]


def parties(session: Session, letter_id: int) -> Parties:
    return _PARTIES.rows(session, letter=letter_id)


def add_parties(session: Session, letter_id: int, seats: Iterable[tuple[int, Seat, int | None]]) -> None:
    rows = [
        {"letter_id": letter_id, "character_id": character_id, "seat": seat, "person_id": person_id}
        for character_id, seat, person_id in seats
    ]
    _ADD_PARTIES.run(session, rows)


def clear_parties(session: Session, letter_id: int) -> None:
    session.execute(delete(Party).where(Party.letter_id == letter_id))


def add_deliveries(session: Session, rows: list[dict[str, Any]]) -> None:
    _ADD_DELIVERIES.run(session, rows)


def nth_latest_written(session: Session, person_id: int, count: int) -> datetime | None:
    return session.connection().execute(_NTH_LATEST, {"person": person_id, "skip": count - 1}).scalar()


def last_written(session: Session) -> datetime | None:
    return session.scalar(select(Letter.written_at).order_by(Letter.id.desc()).limit(1))


def flags_on(session: Session, *letter_ids: int) -> Sequence[Flag]:
    return session.scalars(select(Flag).where(Flag.letter_id.in_(letter_ids)).order_by(Flag.id)).all()


def open_flags(session: Session) -> Sequence[Row[Flag, Letter]]:
    query = select(Flag, Letter).join(Letter).where(Flag.verdict == Verdict.OPEN).order_by(Flag.id)
    return session.execute(query).all()


def waiting_from(session: Session, person_id: int) -> Sequence[Letter]:
    query = select(Letter).where(Letter.status.in_([Status.HELD, Status.PAUSED]))
    return [letter for letter in session.scalars(query) if letter.person_id == person_id]


def mark_for_recheck(session: Session, sender_ids: Iterable[int], policy: str, turn: int | None) -> None:
    """Mark for another look the letters that this policy has held from these senders in this turn."""
    flagged = select(Flag.letter_id).where(Flag.verdict == Verdict.OPEN, Flag.policy == policy)
    session.execute(
        update(Letter)
        .where(Letter.id.in_(flagged), Letter.status == Status.HELD, Letter.sender_id.in_(sender_ids))
        .where(or_(Letter.turn.is_(None), Letter.turn == turn))
        .values(recheck=True)
    )


def due_a_recheck(session: Session) -> Sequence[int]:
    return [row.id for row in _RECHECKS.rows(session)]


def last_character_played(session: Session, person_id: int) -> int | None:
    """Find a person's last character by their mail, since nothing else remembers them after a recast."""
    characters = session.execute(select(Character.id, Character.role, Character.played_by))
    parts = [key for key, role, played_by in characters if role is not Role.NPC or person_id in played_by]
    query = select(Party.character_id).where(Party.person_id == person_id, Party.character_id.in_(parts))
    return session.scalar(query.order_by(Party.letter_id.desc()).limit(1))


def characters_in_thread(session: Session, thread_id: int, among: Iterable[int]) -> set[int]:
    in_thread = select(Letter.id).where(Letter.thread_id == thread_id, Letter.status == Status.SENT)
    query = select(Party.character_id).where(Party.letter_id.in_(in_thread), Party.character_id.in_(among))
    return set(session.scalars(query.distinct()))


def alerts_about(session: Session, letter_id: int, purpose: str) -> dict[int | None, int]:
    """Return each person who has been alerted about a letter, and the newest such alert."""
    query = (
        select(Party.person_id, Letter.id)
        .join(Letter)
        .where(Letter.kind == Kind.ALERT, Letter.id > letter_id)
        .where(Letter.purpose == purpose, Letter.about_id == letter_id)
    )
    return {row.person_id: row.id for row in session.execute(query.order_by(Letter.id))}


def told_about(session: Session, purpose: str, about_ids: Sequence[int]) -> set[int | None]:
    """Return those of these rows that a notice with this wording has been about."""
    query = select(Letter.about_id).where(Letter.purpose == purpose, Letter.about_id.in_(about_ids))
    return set(session.scalars(query))


def newest_notice(session: Session, person_id: int | None, purposes: Sequence[str]) -> int | None:
    query = select(Letter.id).join(Party).where(Letter.purpose.in_(purposes), Party.person_id == person_id)
    return session.scalar(query.order_by(Letter.id.desc()).limit(1))


def readers_of(session: Session, purpose: str) -> set[tuple[int, int | None]]:
    """Pair each character who has been sent this notice or alert with the person who had the part."""
    notices = select(Letter.id).where(Letter.kind.in_([Kind.ALERT, Kind.NOTICE]), Letter.purpose == purpose)
    query = select(Party.character_id, Party.person_id).where(Party.letter_id.in_(notices))
    return {(character_id, person_id) for character_id, person_id in session.execute(query)}


def people_alerted(session: Session, purpose: str) -> set[int | None]:
    return {person_id for _, person_id in readers_of(session, purpose)}
