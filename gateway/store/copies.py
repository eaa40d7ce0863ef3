"""Copies of a whole game: their working folders, making one, and taking out what is private.

A copy is large and private, so a killed process must not leave one behind. Each working folder holds a lock
for as long as its process lives. Whoever next needs one clears those whose lock is free.
"""

import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from gateway import progress
from gateway.errors import Refusal
from gateway.store import messages, search
from gateway.store.database import Database, lock_folder
from gateway.store.schema import migrate, stored_format
from gateway.store.tables.cast import GameState
from gateway.store.tables.inbox import STRANDED, UNREAD, Inbound
from gateway.store.tables.letters import Privacy
from gateway.store.tables.outbox import Progress

_PREFIX = ".tempest-scratch-"
_INSIDE = "files"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yield an empty folder in `parent`, or else among the computer's temporary files."""
    clear_abandoned(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as outer, closing(lock_folder(Path(outer))):
        # It is made once the lock is held, so that a folder which is only starting never looks abandoned.
        (inside := Path(outer, _INSIDE)).mkdir()
        try:
            yield inside
        finally:
            # While the lock is held, so that nobody else is deleting the same files.
            shutil.rmtree(inside, ignore_errors=True)


def clear_abandoned(parent: Path | None = None) -> None:
    with suppress(OSError):
        for outer in Path(parent or tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError, Refusal):  # It is in use, or is another user's.
                if not outer.is_symlink() and (outer / _INSIDE).is_dir():
                    lock_folder(outer).close()
                    shutil.rmtree(outer)


def holds_private_letters(session: Session) -> bool:
    return session.scalar(sa.select(Inbound.id).where(Inbound.privacy != Privacy.GAME).limit(1)) is not None


def strip_private(file: Path) -> None:
    """Delete private mail from a SQLite copy that nobody has open, and unsettled mail, which may be so."""
    unsettled = [fate.name for fate in (*UNREAD, *STRANDED)]
    with closing(sqlite3.connect(file)) as copy:
        copy.execute("PRAGMA secure_delete=ON")
        copy.execute(
            "DELETE FROM inbox WHERE letter_id IN (SELECT id FROM letters WHERE privacy != ?)",
            [Privacy.GAME.name],
        )
        for table in ("inbox", "letters", "threads"):
            copy.execute(f"DELETE FROM {table} WHERE privacy != ?", [Privacy.GAME.name])
        copy.execute(f"DELETE FROM inbox WHERE fate IN ({', '.join('?' * len(unsettled))})", unsettled)
        copy.execute("DELETE FROM audit WHERE safety")
        copy.execute(
            "DELETE FROM deliveries WHERE progress NOT IN (?, ?)",
            [Progress.SENT.name, Progress.ENCLOSED.name],
        )
        for table in ("tap_outs", "pleas", "access_keys", "link_states"):
            copy.execute(f"DELETE FROM {table}")
        copy.execute("UPDATE game SET secret = ?", [secrets.token_hex(32)])  # It is another game.
        while _drop_orphans(copy):
            pass
        copy.commit()
        has_files = copy.execute("SELECT 1 FROM shared_files").fetchone()
    # The search index and the attachments have no keys to be found by.
    with closing(Database(file)) as database, database.writing() as session:
        search.empty(session)
        if has_files:
            messages.rewrite_all(session, lambda message: message)


def _drop_orphans(copy: sqlite3.Connection) -> bool:
    """Drop what belonged to a deleted row. Following the keys means that no later table is forgotten."""
    keys = copy.execute(
        'SELECT t.name, k."from", k."table", k."to", c."notnull" '
        "FROM sqlite_master t, pragma_foreign_key_list(t.name) k, pragma_table_info(t.name) c "
        "WHERE t.type = 'table' AND c.name = k.\"from\""
    ).fetchall()
    before = copy.total_changes
    for table, column, parent, key, required in keys:
        # An empty link is kept only where the row is a letter, or has passed the test of privacy, itself.
        keep = not required and table in ("letters", "inbox")
        change = f'UPDATE "{table}" SET "{column}" = NULL' if keep else f'DELETE FROM "{table}"'
        copy.execute(
            f'{change} WHERE "{column}" IS NOT NULL AND "{column}" NOT IN (SELECT "{key}" FROM "{parent}")'
        )
    return copy.total_changes > before


ROWS_AT_ONCE = 50
BYTES_AT_ONCE = 8 << 20
PAGES_AT_ONCE = 1000
# The search index is made again from the letters, in each database's own way.
_NOT_COPIED = ("alembic_version", "changed_letters", "letter_words")


def snapshot(database: Database, file: Path) -> None:
    """Save the game as a SQLite file, while others go on writing."""
    if database.is_sqlite:
        with database.reading() as session, closing(sqlite3.connect(file)) as target:
            source = session.connection().connection.driver_connection
            assert isinstance(source, sqlite3.Connection)
            # This read fixes the view, or each write by another would start the copy again.
            [(pages,)] = source.execute("PRAGMA page_count")
            with progress.stage("Copying the game", pages) as advance:
                source.backup(target, pages=PAGES_AT_ONCE, progress=lambda *_: advance(PAGES_AT_ONCE))
        return
    with closing(Database(file)) as copy:
        copy_game(database, copy)


def is_vacant(database: Database, for_format: str | None) -> bool:
    """Say whether the database is empty, or has only the bare tables that an interrupted copy leaves."""
    if (stored := stored_format(database)) is None:
        return True
    with database.reading() as session:
        return stored == for_format and session.scalar(sa.select(GameState.id)) is None


def copy_game(source: Database, target: Database) -> None:
    """The target must be vacant. It gets the source's format, whichever that is."""
    migrate(target, stored_format(source))
    with source.reading() as reader, target.writing() as writer:
        originals = _tables(reader)
        counts = (sa.select(sa.func.count()).select_from(table) for table in originals.tables.values())
        with progress.stage("Copying the game", sum(reader.scalar(each) or 0 for each in counts)) as advance:
            for table in _tables(writer).sorted_tables:
                original = originals.tables[table.name]
                # In key order, so that a letter comes after the one it answers.
                query = original.select().order_by(*original.primary_key)
                streamed = {"yield_per": _rows_at_once(reader, original)}
                rows = reader.execute(query, execution_options=streamed).mappings()
                _insert(writer, table, rows, advance)
                if not target.is_sqlite:
                    _advance_sequence(writer, table)


def _rows_at_once(session: Session, table: sa.Table) -> int:
    """Return how many rows are light on memory, even if each is as large as the table's largest."""
    blobs = [column for column in table.columns if isinstance(column.type, sa.LargeBinary)]
    largest = sum(session.scalar(sa.select(sa.func.max(sa.func.length(blob)))) or 0 for blob in blobs)
    return max(1, min(ROWS_AT_ONCE, BYTES_AT_ONCE // (largest + 1)))


def _insert(writer: Session, table: sa.Table, rows: sa.MappingResult, advance: progress.Advance) -> None:
    if table.name != "characters":
        for some in rows.partitions():
            writer.execute(table.insert(), [dict(row) for row in some])
            advance(len(some))
        return
    # A liaison may have joined after their player, and one statement checks its keys only at its end.
    if cast := [dict(row) for row in rows]:
        writer.execute(table.insert().values(cast))


def _tables(session: Session) -> sa.MetaData:
    tables = sa.MetaData()
    tables.reflect(session.connection(), only=lambda name, _: not name.startswith(_NOT_COPIED))
    for table in tables.tables.values():
        for column in table.columns:
            if isinstance(column.type, sa.JSON):
                column.type = sa.JSON(none_as_null=bool(column.nullable))
    return tables


def _advance_sequence(session: Session, table: sa.Table) -> None:
    if (key := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, key.name)
        session.execute(sa.select(sa.func.setval(sequence, sa.func.max(key))))
