"""Queries on the cast and on who has met whom. Every change is marked, so that cached copies are renewed."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import chain

from sqlalchemy import ColumnElement, bindparam, delete, event, exists, insert, select, update
from sqlalchemy.orm import Session

from gateway.store.prepared import Prepared
from gateway.store.tables.cast import Address, Character, Contact, GameState, ImportedRow, Meeting, Person
from gateway.store.tables.letters import Letter, Party, Privacy
from gateway.store.tables.outbox import Delivery, Progress


def game_state(session: Session) -> GameState | None:
    return session.scalar(select(GameState).execution_options(populate_existing=True))


def people(session: Session) -> list[Person]:
    return list(session.scalars(select(Person)))


def addresses(session: Session) -> list[Address]:
    """Return all real addresses, with each person's main one first."""
    return list(session.scalars(select(Address).order_by(Address.main.desc(), Address.id)))


def characters(session: Session) -> list[Character]:
    return list(session.scalars(select(Character).order_by(Character.id)))


def imported_rows(session: Session) -> dict[int, ImportedRow]:
    return {row.character_id: row for row in session.scalars(select(ImportedRow))}


def addresses_of(session: Session, person_id: int) -> list[Address]:
    return list(session.scalars(select(Address).where(Address.person_id == person_id).order_by(Address.id)))


def characters_with_mail(session: Session) -> set[int]:
    return set(
        session.scalars(select(Character.id).where(exists().where(Party.character_id == Character.id)))
    )


def welcomes(session: Session) -> dict[int, datetime]:
    """Return when each character was welcomed, for those who have been."""
    return {id_: at for id_, at in session.execute(select(Character.id, Character.welcomed_at)) if at}


def cancel_mail_to(session: Session, person_id: int, *, keep_private: bool = False) -> None:
    """Cancel a person's unsent mail. Failed copies go too, or Send again would still deliver them."""
    gone = (Progress.SENT, Progress.IN_DIGEST, Progress.ENCLOSED)
    waiting: ColumnElement[bool] = Delivery.progress.not_in(gone)
    if keep_private:
        waiting &= exists().where(Letter.id == Delivery.letter_id, Letter.privacy == Privacy.GAME)
    session.execute(
        update(Delivery).where(waiting, Delivery.person_id == person_id).values(progress=Progress.CANCELLED)
    )


_OF = select(Contact.character_id, Contact.knows_id).where(
    Contact.character_id.in_(bindparam("ids", expanding=True))
)


def unlocked_for(session: Session, character_ids: Iterable[int]) -> set[tuple[int, int]]:
    rows = session.connection().execute(_OF, {"ids": list(character_ids)})
    return {(row.character_id, row.knows_id) for row in rows}


def add_contacts(session: Session, pairs: Iterable[tuple[int, int]], how: Meeting, now: datetime) -> None:
    rows = [{"character_id": one, "knows_id": other, "how": how, "since": now} for one, other in pairs]
    session.connection().execute(insert(Contact), rows)


def remove_contact(session: Session, character_id: int, knows_id: int) -> None:
    session.execute(delete(Contact).where(Contact.character_id == character_id, Contact.knows_id == knows_id))


_WATCHED = (Address, Character, GameState, Person)
_READ = Prepared(select(GameState.revision))
_WRITE = update(GameState).values(revision=bindparam("fresh"))


def cast_revision(session: Session) -> str:
    """Return the cast's revision. It is read once a transaction, and again after a change to the cast."""
    info = session.info
    # The relay asks this dozens of times a letter, and hardly ever holds one of the cast's rows.
    if "holds cast" in info and _cast_touched(session):
        session.flush()
    if "revision" not in info:
        info["revision"] = _READ.scalar(session)
    revision: str = info["revision"]
    return revision


@contextmanager
def rehearsal(session: Session, *, keep: bool = False) -> Iterator[None]:
    """Roll back whatever is done inside, changes to the cast included. With `keep`, only if it fails."""
    try:
        with session.begin_nested() as savepoint:
            yield
            if not keep:
                savepoint.rollback()
    finally:
        session.info.pop("revision", None)


def _cast_touched(session: Session) -> bool:
    return any(isinstance(row, _WATCHED) for row in chain(session.new, session.dirty, session.deleted))


@event.listens_for(Session, "loaded_as_persistent")
@event.listens_for(Session, "before_attach")
def _notice(session: Session, row: object) -> None:
    if isinstance(row, _WATCHED):
        session.info["holds cast"] = True


@event.listens_for(Session, "after_flush")
def _mark_change(session: Session, _context: object) -> None:
    if "holds cast" in session.info and _cast_touched(session):
        # Random, not counted: a change that is rolled back must not share a revision with a later one.
        session.info["revision"] = secrets.token_hex(8)
        session.connection().execute(_WRITE, {"fresh": session.info["revision"]})
