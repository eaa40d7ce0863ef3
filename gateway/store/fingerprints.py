"""The index of fingerprints: which stored texts hold a key, and where.

A letter has hundreds, and each would dirty a page of the index. So they are first stored as one row, and
filed into the index in a quiet moment. Until then each process finds them through a dictionary of its own.
"""

import json
import secrets
import struct
import threading
from collections.abc import Sequence
from itertools import starmap
from operator import itemgetter
from weakref import WeakKeyDictionary

from sqlalchemy import Engine, bindparam, delete, insert, select
from sqlalchemy.orm import Session

from gateway.store.prepared import Prepared, Written
from gateway.store.tables.disclosure import FreshFingerprints
from policies.disclosure.tracing import StoredFingerprint
from policies.disclosure.words import Fingerprint

FILED_AT_ONCE = 50_000  # The relay waits meanwhile, but each pass may rewrite most of the index.
# If no quiet moment comes before there are this many, which take 40 MB of memory, they are filed at once.
MOST_FRESH = 500_000

_PACKED = struct.Struct("<qii")  # A `Fingerprint`, as it is stored.
_ADD = Prepared(insert(FreshFingerprints))
_ID = FreshFingerprints.text_id
_ROWS = select(_ID, FreshFingerprints.stamp, FreshFingerprints.packed).order_by(_ID)
_FROM = Prepared(_ROWS.where(bindparam("first") <= _ID))
_NEXT = Prepared(_ROWS.where(bindparam("after") < _ID).limit(1))
_OF_TEXT = Prepared(select(FreshFingerprints.packed).where(bindparam("text") == _ID))

# Keys go to the driver as one JSON value: one by one, binding them would cost more than the work.
_FIND = Written(
    sqlite="SELECT f.* FROM json_each(:keys) AS wanted CROSS JOIN fingerprints AS f ON f.key = wanted.value",
    postgresql="SELECT * FROM fingerprints WHERE key = ANY(translate(%(keys)s, '[]', '{}')::bigint[])",
)
# The JSON has an object for each text, which maps a position and its flanks, as one number, to a key.
# In the order of their keys, neighbours share their pages. Nothing can conflict, but OR IGNORE spares SQLite
# a copy of every page that it touches, kept in case the statement fails.
_FILE = Written(
    sqlite="""
        INSERT OR IGNORE INTO fingerprints
        SELECT p.value, t.key, p.key >> 32, p.key & 0xFFFFFFFF
        FROM json_each(:texts) AS t, json_each(t.value) AS p ORDER BY 1
    """,
    postgresql="""
        INSERT INTO fingerprints
        SELECT p.value::bigint, t.key::int, p.key::bigint >> 32, p.key::bigint & 4294967295
        FROM json_each(%(texts)s::json) AS t, json_each_text(t.value) AS p ORDER BY 1
    """,
)


class _FreshKeys:
    """Remembers which fresh rows hold each key. It may name too many, since the rows are then read.

    Writers take turns, so rows are added in the order of their IDs. If a transaction sees the last row that
    was read here, then none before it is missing here. That row is known by its random stamp, because after
    a rollback another may take its ID. If it has gone, all are read afresh.
    """

    def __init__(self) -> None:
        self.texts_by_key: dict[int, tuple[int, ...]] = {}
        self._last = (0, 0)  # A row's `text_id` and `stamp`.
        self._lock = threading.Lock()

    def texts_with(self, session: Session, keys: set[int]) -> set[int]:
        with self._lock:
            for row in self._unread(session):
                self._remember(row.text_id, row.packed)
                self._last = (row.text_id, row.stamp)
            return {text for key in self.texts_by_key.keys() & keys for text in self.texts_by_key[key]}

    def _unread(self, session: Session) -> Sequence[FreshFingerprints]:
        rows = _FROM.rows(session, first=self._last[0])
        if rows and (rows[0].text_id, rows[0].stamp) == self._last:
            return rows[1:]
        if self.texts_by_key:
            self.texts_by_key, self._last = {}, (0, 0)
            return self._unread(session)
        return rows

    def _remember(self, text_id: int, packed: bytes) -> None:
        keys = map(itemgetter(0), _PACKED.iter_unpack(packed))
        added: dict[int, tuple[int, ...]] = dict.fromkeys(keys, (text_id,))
        for key in added.keys() & self.texts_by_key.keys():
            added[key] += self.texts_by_key[key]
        self.texts_by_key |= added


_fresh_keys: WeakKeyDictionary[Engine, _FreshKeys] = WeakKeyDictionary()


def _fresh_keys_of(session: Session) -> _FreshKeys:
    engine = session.get_bind().engine
    return _fresh_keys.get(engine) or _fresh_keys.setdefault(engine, _FreshKeys())


def find(session: Session, keys: set[int]) -> dict[int, list[StoredFingerprint]]:
    if not keys:
        return {}
    found = list(_FIND.rows(session, keys=json.dumps(sorted(keys))))
    for text_id in sorted(_fresh_keys_of(session).texts_with(session, keys)):
        prints = _PACKED.iter_unpack(_OF_TEXT.scalar(session, text=text_id) or b"")
        found += [(key, text_id, position, flanks) for key, position, flanks in prints if key in keys]
    entries: dict[int, list[StoredFingerprint]] = {}
    for entry in map(StoredFingerprint._make, found):
        entries.setdefault(entry.key, []).append(entry)
    return entries


def add(session: Session, text_id: int, prints: Sequence[Fingerprint]) -> None:
    """Store the fingerprints of the newest text."""
    if not prints:
        return
    packed = b"".join(starmap(_PACKED.pack, prints))
    _ADD.run(session, [{"text_id": text_id, "stamp": secrets.randbits(63), "packed": packed}])
    if len(_fresh_keys_of(session).texts_by_key) > MOST_FRESH:
        while any_fresh(session):
            file_away(session)


def any_fresh(session: Session) -> bool:
    return bool(_NEXT.rows(session, after=0))


def file_away(session: Session, about: int = FILED_AT_ONCE) -> None:
    """File about this many fresh fingerprints, of whole texts and the oldest first."""
    texts, last = {}, 0
    while about > 0 and (rows := _NEXT.rows(session, after=last)):
        [(last, _, packed)] = rows
        texts[last] = {position << 32 | flanks: key for key, position, flanks in _PACKED.iter_unpack(packed)}
        about -= len(texts[last])
    # Deleted first, so that the index takes over their pages.
    session.connection().execute(delete(FreshFingerprints).where(last >= _ID))
    _FILE.rows(session, texts=json.dumps(texts))
