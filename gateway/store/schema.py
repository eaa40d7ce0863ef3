"""Opening a database, bringing it to today's format, and giving back the room that it no longer needs."""

import logging
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DatabaseError

from gateway import progress
from gateway.errors import Refusal
from gateway.store.database import Database
from gateway.store.tables import all_tables

log = logging.getLogger(__name__)
_IN_WHEEL = Path(__file__).with_name("migrations")
MIGRATIONS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "alembic"


def open_database(place: str | Path) -> Database:
    """Open a database. One that cannot be reached, or that could not hold a game, is refused."""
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
    """Refuse a user who may not make tables. Since PostgreSQL 15, only the owner may by default."""
    with database.reading() as session:
        allowed = session.scalar(sa.text("SELECT has_schema_privilege(current_schema(), 'CREATE')"))
    if not allowed:
        database.close()
        raise Refusal("The user in `database_url` may not make tables there. Make it the database's owner.")


def known_formats() -> list[str]:
    """List the formats, oldest first. File names are read, to spare most commands importing Alembic."""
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
    """Migrate in one transaction, so that a failure changes nothing."""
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
    """Return the room that the game takes on disk."""
    size = "page_count * page_size FROM pragma_page_count, pragma_page_size"
    if not database.is_sqlite:
        size = "pg_database_size(current_database())"
    with database.reading() as session:
        return int(session.scalar(sa.text(f"SELECT {size}")))
