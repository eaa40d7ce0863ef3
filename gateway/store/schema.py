"""Bringing a database to today's format, and copying a whole game from one database to another."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import Session

from gateway import progress
from gateway.errors import Refusal
from gateway.store.database import Database
from gateway.store.tables import all_tables
from gateway.store.tables.cast import GameState

log = logging.getLogger(__name__)
_IN_WHEEL = Path(__file__).with_name("migrations")
MIGRATIONS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "alembic"


def open_database(place: str | Path) -> Database:
    """Refuses a database that cannot be reached, or that could not hold a game."""
    database = Database(place)
    if not database.is_sqlite:
        # Ahead of SQLAlchemy's own greeting, which SQL_ASCII breaks.
        sa.event.listen(database.engine, "connect", _require_utf8, insert=True)
    try:
        if stored_format(database) is None and not database.is_sqlite:
            _require_right_to_create(database)
    except DatabaseError as error:
        database.close()
        raise Refusal(f"The database cannot be opened: {str(error.orig).splitlines()[0]}") from None
    return database


def _require_utf8(connection: Any, _record: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        connection.close()
        raise Refusal(
            f"The database's encoding is {encoding}, which cannot hold every letter. "
            "Make one with `createdb --encoding UTF8 --template template0`."
        )


def _require_right_to_create(database: Database) -> None:
    """Since PostgreSQL 15, only a database's owner has it unasked."""
    with database.reading() as session:
        allowed = session.scalar(sa.text("SELECT has_schema_privilege(current_schema(), 'CREATE')"))
    if not allowed:
        database.close()
        raise Refusal("The user in `database_url` may not make tables there. Make it the database's owner.")


def known_formats() -> list[str]:
    """Oldest first. Read from file names, which spares most commands the cost of importing Alembic."""
    return sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_format(database: Database) -> str | None:
    with database.reading() as session:
        if not sa.inspect(session.connection()).has_table("alembic_version"):
            return None
        found: str | None = session.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return found


def check_format(stored: str | None) -> None:
    if stored is not None and stored not in known_formats():
        raise Refusal(
            f"This game was saved by a newer Tempest Gateway (format {stored}). Upgrade to open it."
        )


def migrate(database: Database, to_format: str | None = None) -> None:
    """In one transaction, so a failed migration changes nothing."""
    from alembic import command
    from alembic.config import Config

    is_upgrade = stored_format(database) not in (None, to_format)
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.writing() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, to_format or "head")
    if is_upgrade:
        try:
            give_back_space(database)
        except sa.exc.OperationalError as error:
            # The game is whole, and its next letters will fill the room.
            log.warning("The game is upgraded, but the room that it freed was not given back: %s", error.orig)


def give_back_space(database: Database) -> None:
    """Write the database anew, without what is left of deleted rows. Writers wait meanwhile."""
    with progress.stage("Giving back space"), database.engine.connect() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            names = map(connection.dialect.identifier_preparer.quote, all_tables().tables)
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(names)}, letter_words")


def stored_bytes(database: Database) -> int:
    """The room that the game takes on disk."""
    size = "page_count * page_size FROM pragma_page_count, pragma_page_size"
    if not database.is_sqlite:
        size = "pg_database_size(current_database())"
    with database.reading() as session:
        return int(session.scalar(sa.text(f"SELECT {size}")))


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
    """Empty, or with only the bare tables that an interrupted copy leaves."""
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
    """Few enough to be light on memory, even if each is as large as the table's largest."""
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
