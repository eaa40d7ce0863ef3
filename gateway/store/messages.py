"""Storing whole messages, and reading them back byte for byte.

A letter's words are stored once, as `Letter.text`. When it is sent, its body and the original that it came
from are packed against that text, so each keeps only what differs. Attachments are shared by digest.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import InstrumentedAttribute, Session, object_session

from gateway import progress
from gateway.store import packing
from gateway.store.prepared import Prepared
from gateway.store.tables.base import storable
from gateway.store.tables.disclosure import GivenText
from gateway.store.tables.letters import Body, Letter, RawMail, SharedFile

_WANTED: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
Table = type[RawMail] | type[Body]
_KEYS: dict[Table, InstrumentedAttribute[int]] = {RawMail: RawMail.inbound_id, Body: Body.letter_id}


def _with_base(table: Table) -> sa.Select[int, bytes, bytes | None]:
    """Select rows of `id`, `packed` and `base`."""
    base = sa.type_coerce(Letter.text, sa.LargeBinary).label("base")
    query = sa.select(_KEYS[table].label("id"), table.packed, base)
    return query.outerjoin(Letter, Letter.id == table.base_id)


_READ = {table: Prepared(_with_base(table).where(key == sa.bindparam("id"))) for table, key in _KEYS.items()}
_ORIGINALS = _with_base(RawMail).where(RawMail.inbound_id.in_(_WANTED))
_SMALL_BODIES = _with_base(Body).where(Body.letter_id.in_(_WANTED), Body.size <= sa.bindparam("largest"))
_REPLACE = {
    table: Prepared(sa.update(table).where(key == sa.bindparam("id"))) for table, key in _KEYS.items()
}
_ADD_RAW = Prepared(sa.insert(RawMail))
_ADD_BODY = Prepared(sa.insert(Body))


def add_raw(session: Session, inbound_id: int, raw: bytes) -> None:
    _ADD_RAW.run(session, [{"inbound_id": inbound_id, "packed": _pack(session, raw)}])


def add_body(session: Session, letter: Letter, body: bytes) -> None:
    text = storable(text_to_rely_on(session, letter))
    row = {"letter_id": letter.id, "base_id": letter.id, "size": len(body)}
    _ADD_BODY.run(session, [row | {"packed": _pack(session, body, text)}])
    if letter.inbound_id is not None:
        _rebase(session, RawMail, letter.inbound_id, letter.id, text)


def text_to_rely_on(session: Session, letter: Letter) -> str:
    """Return the letter's text. Any change to it is written first, as the database refuses one later."""
    if sa.inspect(letter).modified:
        session.flush()
    return letter.text


def raw_mail(session: Session, ids: Iterable[int]) -> dict[int, bytes]:
    rows = session.connection().execute(_ORIGINALS, {"ids": list(ids)}).all()
    return {row.id: b"".join(_pieces(session, row)) for row in rows}


def start_of(session: Session, inbound_id: int, length: int) -> bytes:
    """Return the start of a message, without the cost of attachments that lie further on."""
    start = bytearray()
    rows = _READ[RawMail].rows(session, id=inbound_id)
    for piece in _pieces(session, rows[0]) if rows else ():
        start += piece[: length - len(start)]
        if len(start) == length:
            break
    return bytes(start)


def body_of(session: Session, letter_id: int) -> bytes | None:
    rows = _READ[Body].rows(session, id=letter_id)
    return b"".join(_pieces(session, rows[0])) if rows else None


def bodies(session: Session, letter_ids: Collection[int], largest: int = 2**30) -> dict[int, bytes]:
    rows = session.connection().execute(_SMALL_BODIES, {"ids": list(letter_ids), "largest": largest}).all()
    return {row.id: b"".join(_pieces(session, row)) for row in rows}


def stand_alone(session: Session, letter_id: int) -> None:
    """Let the letter's text be changed, by storing without it all that relies on it."""
    connection = session.connection()
    letter = connection.execute(sa.select(Letter.inbound_id, Letter.text).where(Letter.id == letter_id)).one()
    if letter.inbound_id:
        _rebase(session, RawMail, letter.inbound_id, None, b"")
    _rebase(session, Body, letter_id, None, b"")
    openings = sa.select(GivenText.id, GivenText.opening).where(GivenText.letter_id == letter_id)
    for given in connection.execute(openings.where(GivenText.opening.is_not(None))).all():
        spelt_out = {"body": letter.text[: given.opening], "opening": None}
        connection.execute(sa.update(GivenText).where(GivenText.id == given.id), spelt_out)


@sa.event.listens_for(Letter.text, "set")
def _before_text_changes(letter: Letter, text: str, old: object, _event: object) -> None:
    if text != old and sa.inspect(letter).persistent and (session := object_session(letter)):
        stand_alone(session, letter.id)


def replace_raw(session: Session, ids: Iterable[int], raw: bytes) -> None:
    for inbound_id in ids:
        _replace(session, RawMail, inbound_id, raw)


def replace_body(session: Session, letter_id: int, body: bytes) -> None:
    _replace(session, Body, letter_id, body)


def rewrite_all(session: Session, change: Callable[[bytes], bytes]) -> None:
    """Put every stored message through `change`, and drop the attachments that none carries any longer."""
    connection = session.connection()
    places = [(table, each) for table, key in _KEYS.items() for each in connection.scalars(sa.select(key))]
    carried: set[str] = set()
    for table, each in progress.counted("Reading the mail", places, len(places)):
        [row] = _READ[table].rows(session, id=each)
        old = b"".join(_pieces(session, row))
        if (new := change(old)) == old:
            carried |= packing.files_named(row.packed, _base(row))
        else:
            carried |= packing.files_named(_replace(session, table, each, new), b"")
    for digest in set(connection.scalars(sa.select(SharedFile.digest))) - carried:
        connection.execute(sa.delete(SharedFile).where(SharedFile.digest == digest))


def _replace(session: Session, table: Table, key: int, message: bytes) -> bytes:
    packed = _pack(session, message)
    size = {"size": len(message)} if table is Body else {}
    _REPLACE[table].run(session, [{"id": key, "base_id": None, "packed": packed, **size}])
    return packed


def _rebase(session: Session, table: Table, key: int, base_id: int | None, base: bytes) -> None:
    for row in _READ[table].rows(session, id=key):
        packed = packing.repack(row.packed, _base(row), base)
        _REPLACE[table].run(session, [{"id": key, "base_id": base_id, "packed": packed}])


def _pack(session: Session, message: bytes, base: bytes = b"") -> bytes:
    frame, files = packing.pack(message, base)
    for digest, data in files.items():
        connection = session.connection()
        if not connection.scalar(sa.select(SharedFile.digest).where(SharedFile.digest == digest)):
            connection.execute(sa.insert(SharedFile), {"digest": digest, "packed": packing.compress(data)})
    return frame


def _pieces(session: Session, row: sa.Row[Any, Any, Any]) -> Iterator[bytes]:
    return packing.unpack(row.packed, _base(row), partial(_file, session))


def _base(row: sa.Row[Any, Any, Any]) -> bytes:
    return packing.decompress(row.base) if row.base else b""


def _file(session: Session, digest: str) -> bytes:
    query = sa.select(SharedFile.packed).where(SharedFile.digest == digest)
    return packing.decompress(session.connection().execute(query).scalar_one())
