"""Letters, the inbox and the audit log, as a member of staff may read them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from gateway.store import search
from gateway.store.database import Unindexed
from gateway.store.search import INDEX, Term
from gateway.store.tables.admin import AuditEntry
from gateway.store.tables.cast import Character
from gateway.store.tables.inbox import STRANDED, Fate, Inbound
from gateway.store.tables.letters import Kind, Letter, Party, Privacy, Seat, Status, TapOut, Thread
from gateway.store.tables.outbox import Delivery, Progress

LETTERS_AT_ONCE = 50
Condition = sa.ColumnElement[bool]
Row = TypeVar("Row")
_PARTY = aliased(Party)
_LATER = aliased(Letter)
_LISTED = aliased(Letter)


@dataclass(frozen=True)
class Reader:
    person_id: int
    is_control: bool
    is_safety_officer: bool
    # The Safety Officer, or Game Control where there is none.
    is_last_resort: bool
    # The wordings of notices that are only for those who were sent them, and of those that are for nobody.
    closed: Collection[str]
    hidden: Collection[str]


@dataclass(frozen=True)
class Page(Generic[Row]):
    items: Sequence[Row]
    next: int | None  # Where the following page starts, if there is one.


@dataclass(frozen=True)
class Filter:
    kinds: Collection[Kind] = ()
    character_id: int | None = None
    among: Collection[int] | None = None  # A region's characters, any of whom is on the letter.
    turn: int | None = None
    privacy: Privacy | None = None


@dataclass(frozen=True)
class Copy:
    """A delivery, without its bytes."""

    letter_id: int
    person_id: int
    progress: Progress
    finished_at: datetime | None
    error: str


def readable(reader: Reader, letter: type[Letter] = Letter) -> Condition:
    """Controls read the game's mail; an Officer who is no Control, only threads that had a Tap Out.

    Alerts and out-of-character mail are for their parties, and safety mail is for the Officer.
    """
    on_it = sa.exists().where(_PARTY.letter_id == letter.id, _PARTY.person_id == reader.person_id)
    game_mail = (letter.privacy == Privacy.GAME) & (letter.kind != Kind.ALERT)
    game_mail &= _is_none_of(reader.closed, letter)
    if not reader.is_control:
        game_mail &= letter.thread_id.in_(sa.select(TapOut.thread_id))
    safety = letter.privacy == Privacy.SAFETY
    allowed = game_mail | (safety | on_it if reader.is_safety_officer else ~safety & on_it)
    return allowed & _is_none_of(reader.hidden, letter)


def _is_none_of(wordings: Collection[str], letter: type[Letter]) -> Condition:
    return sa.func.coalesce(letter.purpose, "").not_in(wordings)


def involves(character_ids: Collection[int], letter: type[Letter] = Letter) -> Condition:
    return sa.exists().where(_PARTY.letter_id == letter.id, Unindexed(_PARTY.character_id).in_(character_ids))


def latest_of_threads(
    session: Session, reader: Reader, only: Filter, before: int | None, limit: int
) -> Page[Letter]:
    """Return each thread's newest letter that passes the filter, newest first."""
    superseded = sa.exists().where(
        _LATER.thread_id == Letter.thread_id, _LATER.id > Letter.id, *_conditions(reader, only, _LATER)
    )
    query = sa.select(Letter).where(*_conditions(reader, only, Letter), ~superseded)
    if (shortlist := _shortlist(reader, only)) is not None:
        query = query.where(Letter.id.in_(shortlist))
    return _page(session, query, Letter.id, before, limit)


def letters_matching(
    session: Session, reader: Reader, terms: list[Term], only: Filter, before: int | None, limit: int
) -> Page[Letter]:
    found = Unindexed(INDEX.c.rowid)
    query = (
        sa.select(Letter)
        .join_from(INDEX, Letter, Letter.id == found)
        .where(search.matches(session, terms), *_conditions(reader, only, Letter))
    )
    if (shortlist := _shortlist(reader, only)) is not None:
        query = query.where(found.in_(shortlist))
    return _page(session, query, INDEX.c.rowid, before, limit)


def _page(
    session: Session, query: sa.Select[Row], key: sa.SQLColumnExpression[int], before: int | None, limit: int
) -> Page[Row]:
    """Return one page of rows, newest first. The next page starts `before` the last key of this one."""
    if before is not None:
        query = query.where(key < before)
    rows = session.execute(query.add_columns(key).order_by(key.desc()).limit(limit + 1)).all()
    return Page([row for row, _ in rows[:limit]], rows[limit - 1][1] if len(rows) > limit else None)


def _conditions(reader: Reader, only: Filter, letter: type[Letter]) -> list[Condition]:
    """Return what a letter must pass. Finding likely letters quickly is the job of `_shortlist`."""
    conditions: list[Condition] = []
    if only.kinds:
        conditions.append(Unindexed(letter.kind).in_(only.kinds))
    if only.turn is not None:
        conditions.append(Unindexed(letter.turn) == only.turn)
    if only.privacy:
        conditions.append(letter.privacy == only.privacy)
    if only.character_id is not None:
        conditions.append(involves([only.character_id], letter))
    if only.among is not None:
        conditions.append(involves(only.among, letter) if only.among else sa.false())
    return [*conditions, readable(reader, letter)]


def _shortlist(reader: Reader, only: Filter) -> sa.SelectBase | None:
    """Select, by an index, IDs that include every letter wanted. Return None if a scan would soon end."""
    if only.privacy:
        # A thread is as private as its letters, and threads are far quicker to scan.
        threads = sa.select(Thread.id).where(Thread.privacy == only.privacy)
        return _ids(_LISTED.thread_id.in_(threads))
    if not reader.is_control:
        return _within_reach(reader)
    if only.character_id is not None:
        return sa.select(Party.letter_id).where(Party.character_id == only.character_id)
    if only.turn is not None:
        return _ids(_LISTED.turn == only.turn)
    if only.kinds and Kind.LETTER not in only.kinds:
        return _ids(_LISTED.kind.in_(only.kinds))
    return None


def _ids(condition: Condition) -> sa.Select[int]:
    return sa.select(_LISTED.id).where(condition)


def _within_reach(reader: Reader) -> sa.CompoundSelect[int]:
    """Select, without a scan, the few letters that an Officer who is no Control might read."""
    private = sa.select(Thread.id).where(Thread.privacy != Privacy.GAME)
    posts = sa.select(Character.id).where(Character.person_id == reader.person_id)
    return sa.union(
        _ids(_LISTED.thread_id.in_(sa.union(private, sa.select(TapOut.thread_id)))),
        sa.select(Party.letter_id).where(Party.character_id.in_(posts)),
    )


def readable_letter(session: Session, reader: Reader, letter_id: int) -> Letter | None:
    return session.scalar(sa.select(Letter).where(Letter.id == letter_id, readable(reader)))


def letters_of_thread(
    session: Session, reader: Reader, thread_id: int, before: int | None, limit: int
) -> Page[Letter]:
    """Return a page of the thread's letters, newest first."""
    query = sa.select(Letter).where(Letter.thread_id == thread_id, readable(reader))
    return _page(session, query, Letter.id, before, limit)


def thread_lengths(session: Session, reader: Reader, thread_ids: Collection[int]) -> dict[int, int]:
    query = sa.select(Letter.thread_id, sa.func.count()).where(
        Letter.thread_id.in_(thread_ids), readable(reader)
    )
    return {row[0]: row[1] for row in session.execute(query.group_by(Letter.thread_id))}


def parties_on(session: Session, letter_ids: Collection[int]) -> Sequence[Party]:
    query = sa.select(Party).where(Party.letter_id.in_(letter_ids)).order_by(Party.character_id)
    return session.scalars(query).all()


def copies_of(session: Session, letter_ids: Collection[int]) -> list[Copy]:
    query = sa.select(
        Delivery.letter_id, Delivery.person_id, Delivery.progress, Delivery.finished_at, Delivery.error
    )
    query = query.where(Delivery.letter_id.in_(letter_ids)).order_by(Delivery.id)
    return [Copy(*row) for row in session.execute(query)]


def last_letters(session: Session, sender_ids: Collection[int]) -> dict[int, datetime]:
    """Return when each character last wrote. Private mail does not count, as that would reveal it."""
    theirs = sa.select(Letter.written_at).where(
        Letter.sender_id == Character.id, Letter.privacy == Privacy.GAME
    )
    last = theirs.order_by(Letter.id.desc()).limit(1).scalar_subquery()
    query = sa.select(Character.id, sa.func.coalesce(last, Character.welcomed_at)).where(
        Character.id.in_(sender_ids)
    )
    return {character_id: at for character_id, at in session.execute(query) if at}


def _readable_arrivals(reader: Reader) -> Condition:
    on_its_letter = sa.exists().where(
        Party.letter_id == Inbound.letter_id, Party.person_id == reader.person_id
    )
    mine = (Inbound.person_id == reader.person_id) | on_its_letter
    if reader.is_last_resort:
        # It has no letter to say whose it is, and somebody must be able to help it on.
        mine |= Inbound.fate.in_(STRANDED) | ((Inbound.fate == Fate.IGNORED) & Inbound.person_id.is_(None))
    allowed = (Inbound.privacy == Privacy.OUT_OF_CHARACTER) & mine
    if reader.is_control:
        allowed = (Inbound.privacy == Privacy.GAME) | allowed
    if reader.is_safety_officer:
        allowed = (Inbound.privacy == Privacy.SAFETY) | allowed
    return allowed


def _arrivals(reader: Reader, fates: Collection[Fate], except_from: Collection[int]) -> sa.Select[Inbound]:
    """With no `fates`, every fate is selected."""
    from_others = Inbound.person_id.is_(None) | Inbound.person_id.not_in(except_from)
    query = sa.select(Inbound).where(_readable_arrivals(reader), from_others)
    return query.where(Inbound.fate.in_(fates)) if fates else query


def arrivals(
    session: Session,
    reader: Reader,
    fates: Collection[Fate],
    person_id: int | None,
    before: int | None,
    limit: int,
    except_from: Collection[int],
) -> Page[Inbound]:
    query = _arrivals(reader, fates, except_from)
    if person_id is not None:
        query = query.where(Inbound.person_id == person_id)
    return _page(session, query, Inbound.id, before, limit)


def count_stranded(session: Session, reader: Reader, except_from: Collection[int]) -> int:
    return session.scalar(_arrivals(reader, STRANDED, except_from).with_only_columns(sa.func.count())) or 0


def arrival(session: Session, reader: Reader, inbound_id: int) -> Inbound | None:
    return session.scalar(sa.select(Inbound).where(Inbound.id == inbound_id, _readable_arrivals(reader)))


def audit_entries(
    session: Session, reader: Reader, person_id: int | None, before: int | None, limit: int
) -> Page[AuditEntry]:
    """Return a page of the log. Entries about safety are the Officer's, and the rest are the Controls'."""
    query = sa.select(AuditEntry)
    if not reader.is_safety_officer:
        query = query.where(~AuditEntry.safety)
    if not reader.is_control:
        query = query.where(AuditEntry.safety | (AuditEntry.person_id == reader.person_id))
    if person_id is not None:
        query = query.where(AuditEntry.person_id == person_id)
    return _page(session, query, AuditEntry.id, before, limit)


@dataclass(frozen=True)
class Kept:
    """One letter of a character's mail."""

    letter: Letter
    seat: Seat
    head: bytes | None  # Of their own copy, if one was made.


def mail_of(session: Session, character_id: int, reader: Reader | None) -> Iterator[Kept]:
    """Yield a character's mail that the reader may read or, with no reader, their game mail, oldest first.

    A copy that was paused or cancelled never reached them.
    """
    copies = sa.select(Delivery.head).where(
        Delivery.letter_id == Letter.id, Delivery.person_id + 0 == Party.person_id
    )
    stopped = Delivery.progress.in_((Progress.PAUSED, Progress.CANCELLED))
    head = copies.where(~stopped).order_by(Delivery.id).limit(1).scalar_subquery()
    reached = (Party.seat == Seat.FROM) | head.is_not(None) | ~copies.exists()
    query = sa.select(Letter, Party.seat, head).where(
        Party.character_id == character_id,
        Letter.id == Party.letter_id,
        Letter.kind != Kind.ALERT,
        (Letter.status == Status.SENT) | (Party.seat == Seat.FROM),
        readable(reader) if reader else Letter.privacy == Privacy.GAME,
        reached,
    )
    query = query.order_by(Party.letter_id).execution_options(yield_per=LETTERS_AT_ONCE)
    for letter, seat, copy in session.execute(query):
        yield Kept(letter, seat, copy)


def people_seated_as(session: Session, character_id: int) -> set[int | None]:
    """Return everybody who has had this character when a letter was sent."""
    return set(session.scalars(sa.select(Party.person_id).filter_by(character_id=character_id).distinct()))


def message_ids_with(session: Session, character_id: int) -> dict[int, str]:
    query = sa.select(Letter.id, Letter.message_id).where(
        Party.character_id == character_id, Letter.id == Party.letter_id
    )
    return {row.id: row.message_id for row in session.execute(query)}
