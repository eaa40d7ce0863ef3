"""Queries on mail as it arrived, the queues in which it waits, and what its attachments were found to say."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, bindparam, exists, func, insert, or_, select, update
from sqlalchemy.orm import Session, aliased

from gateway.store.messages import add_raw
from gateway.store.prepared import Prepared
from gateway.store.tables.inbox import (
    AFTER_THE_CURFEW,
    Extraction,
    Fate,
    FetchedMail,
    FolderCursor,
    Inbound,
    Link,
    LinkState,
    ReadFile,
    SignedMail,
    Source,
    Wait,
)

BATCH = 128
BATCH_BYTES = 4_000_000

_ADD = Prepared(insert(Inbound))
_AHEAD = aliased(Inbound)
# One that is over its writer's hourly limit holds up nobody else.
_IS_BEHIND = exists().where(
    _AHEAD.id == Inbound.behind_id,
    _AHEAD.fate.in_((Fate.EXTRACTING, Fate.NEW)) | _AHEAD.files_unread,
    _AHEAD.not_before.is_(None),
)
_DUE = (
    select(Inbound.id, Inbound.size, Inbound.envelope_from)
    .where(Inbound.fate == bindparam("fate"))
    .where(or_(Inbound.not_before.is_(None), Inbound.not_before <= bindparam("now")))
    .where(~_IS_BEHIND)
    .order_by(Inbound.id)
)
_OLDEST = _DUE.limit(BATCH)
_OLDEST_FROM_OTHERS = _DUE.where(Inbound.envelope_from != bindparam("sender")).limit(BATCH // 4)
_DELAYED = (
    select(Inbound.id, Inbound.subject)
    .where(Inbound.fate.in_((Fate.EXTRACTING, Fate.NEW)), Inbound.id < bindparam("before"))
    .where(Inbound.waits_for.in_((Wait.ATTACHMENTS, Wait.EARLIER_LETTER)), Inbound.not_before.is_(None))
    .order_by(Inbound.id.desc())
)
_COPIES = Prepared(select(Inbound.id).where(Inbound.identity == bindparam("identity")).order_by(Inbound.id))
_ROWS = select(Inbound).where(Inbound.id.in_(bindparam("ids", expanding=True))).order_by(Inbound.id)


def add(session: Session, raw: bytes, row: dict[str, Any]) -> int:
    inbound_id = _ADD.insert(session, row | {"size": len(raw)})
    add_raw(session, inbound_id, raw)
    return inbound_id


def next_batch(session: Session, fate: Fate, now: datetime) -> list[int]:
    """Return the oldest messages that are due, as many as are cheap to hold in memory."""
    due = {"fate": fate, "now": now}
    rows = list(session.connection().execute(_OLDEST, due))
    if len(rows) == BATCH and len({row.envelope_from for row in rows}) == 1:
        # One sender is flooding us, so let the others past.
        others = session.connection().execute(_OLDEST_FROM_OTHERS, due | {"sender": rows[0].envelope_from})
        rows = [*others, *rows]
    batch: list[int] = []
    total = 0
    for row in rows:
        total += row.size
        if batch and total > BATCH_BYTES:
            break
        batch.append(row.id)
    return sorted(batch)


def with_fate(session: Session, fate: Fate, ids: Iterable[int]) -> Sequence[Inbound]:
    return [inbound for inbound in session.scalars(_ROWS, {"ids": list(ids)}) if inbound.fate is fate]


def delayed_letters(session: Session, before_id: int) -> Sequence[Row[int, str]]:
    """List the ID and subject of earlier messages that only attachments delay, newest first."""
    return session.connection().execute(_DELAYED, {"before": before_id}).all()


def end_curfew(session: Session) -> None:
    waiting = update(Inbound).where(Inbound.fate == Fate.NEW, Inbound.not_before == AFTER_THE_CURFEW)
    session.connection().execute(waiting.values(not_before=None))


def copies(session: Session, identity: str) -> Sequence[Inbound]:
    """Return a message's copies as of the last flush. There are seldom any, so this spares the ORM's cost."""
    return [session.get_one(Inbound, row.id) for row in _COPIES.rows(session, identity=identity)]


def with_fates(session: Session, fates: Collection[Fate], since: datetime) -> Sequence[Inbound]:
    query = select(Inbound).where(Inbound.fate.in_(fates), Inbound.received_at >= since)
    return session.scalars(query.order_by(Inbound.id)).all()


def answered_since(session: Session, person_id: int, reason: str, since: datetime) -> int:
    return _count_since(session, person_id, since, Inbound.reason == reason)


def unconfirmed_since(session: Session, person_id: int, since: datetime) -> int:
    return _count_since(session, person_id, since, Inbound.fate == Fate.UNCONFIRMED)


def _count_since(session: Session, person_id: int, since: datetime, which: ColumnElement[bool]) -> int:
    query = select(func.count()).where(Inbound.person_id == person_id, Inbound.received_at >= since, which)
    return session.execute(query).scalar_one()


_CHECKING = Inbound.fate == Fate.CHECKING


class Unchecked(NamedTuple):
    id: int
    source: Source
    received_at: datetime
    envelope_from: str
    peer_ip: str | None
    helo: str | None
    size: int
    attempts: int
    not_before: datetime | None


def unchecked(session: Session) -> list[Unchecked]:
    query = select(*(getattr(Inbound, name) for name in Unchecked._fields)).where(_CHECKING)
    return [Unchecked(*row) for row in session.connection().execute(query.order_by(Inbound.id))]


def conclude(session: Session, inbound_id: int, verified: bool, proof: str) -> None:
    change = update(Inbound).where(Inbound.id == inbound_id, _CHECKING)
    values = {"verified": verified, "proof": proof, "fate": Fate.NEW, "attempts": 0, "not_before": None}
    session.connection().execute(change.values(values))


def postpone(session: Session, message: Unchecked, until: datetime, why: str) -> None:
    change = update(Inbound).where(Inbound.id == message.id, _CHECKING)
    session.connection().execute(change.values(attempts=message.attempts + 1, not_before=until, proof=why))


def is_doctored_copy(session: Session, signed: str, unsigned: str) -> bool:
    """Remember a signed message, and say whether it came before with other unsigned headers."""
    if earlier := session.get(SignedMail, signed):
        return earlier.unsigned != unsigned
    session.add(SignedMail(signed=signed, unsigned=unsigned))
    session.flush()
    return False


def link_states(session: Session) -> dict[Link, LinkState]:
    return {state.link: state for state in session.scalars(select(LinkState))}


def note_link(
    session: Session, link: Link, now: datetime, trouble: str = "", *, refused: bool = False
) -> None:
    state = session.get(LinkState, link) or LinkState(link=link, trouble=trouble, since=now)
    if bool(state.trouble) != bool(trouble):
        state.since = now
    state.trouble, state.refused = trouble, refused
    if not trouble:
        state.worked_at = now
    session.add(state)


def last_uid(session: Session, account: str, folder: str, validity: int) -> int | None:
    """Return how far the folder has been read, or None if it is new to us or has been renumbered."""
    cursor = session.get(FolderCursor, (account, folder))
    return cursor.last_uid if cursor and cursor.validity == validity else None


def move_cursor(session: Session, account: str, folder: str, validity: int, uid: int) -> None:
    session.merge(FolderCursor(account=account, folder=folder, validity=validity, last_uid=uid))


def first_fetch(session: Session, digest: str) -> bool:
    """Remember a message from the mailbox, and say whether it is new."""
    if session.get(FetchedMail, digest):
        return False
    session.add(FetchedMail(digest=digest))
    return True


Parts = list[dict[str, Any]]

_FIRST_OF_EACH_WRITER = (
    select(func.min(Inbound.id), Inbound.person_id)
    .where((Inbound.fate == Fate.EXTRACTING) | Inbound.files_unread)
    .group_by(Inbound.person_id)
    .order_by(func.count(), func.min(Inbound.id))
)


class Waiting(NamedTuple):
    inbound_id: int
    person_id: int | None


def first_of_each_writer(session: Session) -> list[Waiting]:
    """Return each writer's oldest waiting message. Those with fewest waiting come first."""
    return [Waiting(*row) for row in session.connection().execute(_FIRST_OF_EACH_WRITER)]


def parts_of(session: Session, inbound_id: int) -> Parts | None:
    stored = session.get(Extraction, inbound_id)
    return stored.found["parts"] if stored else None


def earlier_parts(session: Session, digests: Collection[str]) -> Parts:
    """Return what was found in these files when they last came."""
    carriers = select(ReadFile.inbound_id).where(ReadFile.digest.in_(digests))
    rows = session.scalars(select(Extraction.found).where(Extraction.inbound_id.in_(carriers)))
    return [part for found in rows for part in found["parts"] if part["digest"] in digests]


def save_parts(session: Session, inbound_id: int, parts: Parts) -> None:
    session.merge(Extraction(inbound_id=inbound_id, found={"parts": parts}))
    for digest in {part["digest"] for part in parts}:
        session.merge(ReadFile(digest=digest, inbound_id=inbound_id))
