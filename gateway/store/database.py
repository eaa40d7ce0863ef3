"""Transactions on SQLite or PostgreSQL, and what differs between the two.

Writers take turns on both: a game is small, and one writer at a time is what makes "once only" and
"in order" plain to see. Readers never wait. A commit is on disk before it returns.
"""

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import SQLColumnExpression
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session as Session  # The layers above take the type from here.
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from gateway.errors import Refusal

DATABASE_FILE = "game.sqlite3"
WRITER_LOCK = 0x54454D50
BUSY_SECONDS = 60
# So that each end notices in about half a minute that the other's machine has vanished. PostgreSQL then
# frees that machine's locks, which by default it would keep for over two hours.
_OUR_END = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
_SERVERS_END = {f"tcp_{name}": value for name, value in _OUR_END.items()}
_UNANSWERED = {"tcp_user_timeout": 30_000}
CONNECT_SECONDS = 10
# Fingerprints land all over their index, so a longer log spares many pages being copied back twice.
WAL_PAGES = 10_000
WRITERS_CACHE_KIB = 8000


class Database:
    def __init__(self, place: str | Path, stalled_seconds: float = BUSY_SECONDS) -> None:
        """The `place` is a URL, or a SQLite file.

        PostgreSQL cuts off a writer that is silent for `stalled_seconds`, as all others wait for it.
        """
        self.engine = _engine(_as_url(place))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        patience = f"set_config('idle_in_transaction_session_timeout', '{stalled_seconds * 1000:.0f}', true)"
        self._take_turn = (
            "BEGIN IMMEDIATE"
            if self.is_sqlite
            else f"SELECT pg_advisory_xact_lock({WRITER_LOCK}), {patience}"
        )
        # Threads queue here, because SQLite's own wait is a sleep and retry.
        self._writer = threading.Lock()
        self._kept: sa.Connection | None = None

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Yield one consistent view of the game. Nothing done in it is kept."""
        with Session(self.engine, expire_on_commit=False, autoflush=False) as session:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            session.connection().exec_driver_sql(begin)
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Yield a transaction that is committed when the block ends, and rolled back if it raises."""
        with self._writer, self._for_writing() as bind, Session(bind, expire_on_commit=False) as session:
            session.connection().exec_driver_sql(self._take_turn)
            yield session
            session.commit()

    def close(self) -> None:
        # A worker that was left behind may still be writing, and must not have its connection taken away.
        if self._writer.acquire(blocking=False):
            self._drop_kept()
            self._writer.release()
        self.engine.dispose()

    @contextmanager
    def _for_writing(self) -> Iterator[sa.Engine | sa.Connection]:
        """Always use one SQLite connection, as a connection forgets its pages whenever another writes."""
        if not self.is_sqlite:
            yield self.engine
            return
        try:
            if self._kept is None:
                self._kept = self.engine.connect()
                self._kept.exec_driver_sql(f"PRAGMA cache_size=-{WRITERS_CACHE_KIB}")
                self._kept.commit()
            yield self._kept
        finally:
            # After a failed COMMIT, only hanging up is sure to end the transaction.
            if self._kept and self._kept.get_transaction():
                self._drop_kept()

    def _drop_kept(self) -> None:
        if kept := self._kept:
            self._kept = None
            kept.invalidate()
            kept.close()


def _as_url(place: str | Path) -> sa.URL:
    if isinstance(place, Path):  # A path is never parsed, since a folder's name may hold `?` or `%`.
        return sa.URL.create("sqlite", database=str(place))
    try:
        return sa.make_url(place.replace("postgres://", "postgresql://", 1))
    except (sa.exc.ArgumentError, ValueError):
        raise Refusal("The setting `database_url` is not a database URL.") from None


def _engine(parsed: sa.URL) -> sa.Engine:
    if parsed.get_backend_name() == "sqlite":
        # With no isolation level the driver leaves BEGIN to us.
        options = {"timeout": BUSY_SECONDS, "isolation_level": None, "check_same_thread": False}
        engine = sa.create_engine(parsed, connect_args=options, hide_parameters=True, max_overflow=-1)
        sa.event.listen(engine, "connect", _make_durable)
        return engine
    if parsed.get_backend_name() != "postgresql":
        raise Refusal("The setting `database_url` must name SQLite or PostgreSQL.")
    defaults = {"connect_timeout": CONNECT_SECONDS, **_OUR_END, **_UNANSWERED}
    try:
        engine = sa.create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            connect_args={name: value for name, value in defaults.items() if name not in parsed.query},
            # Whatever the server's default: a writer must see what was committed while it waited its turn.
            isolation_level="READ COMMITTED",
            pool_pre_ping=True,
            hide_parameters=True,
            max_overflow=30,
        )
    except ImportError:
        raise Refusal("PostgreSQL needs the extra `postgres`: run pip install '.[postgres]'.") from None
    sa.event.listen(engine, "connect", _set_up_session)
    return engine


def _set_up_session(connection: DBAPIConnection, _record: object) -> None:
    cursor = connection.cursor()
    for name, value in (_SERVERS_END | _UNANSWERED).items():
        cursor.execute(f"SET {name} = {value}")
    # Every other value waits for the disk, and some for a standby too.
    cursor.execute(
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'"
    )
    connection.commit()


def _make_durable(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute(f"PRAGMA wal_autocheckpoint={WAL_PAGES}")


# The drivers raise OperationalError for both. Work that met the first must wait and be tried again; work that
# met the second must be set aside, or it would block all that is behind it for ever.


DATABASE_ERRORS = (sa.exc.SQLAlchemyError, sqlite3.Error)
_SQLITE_REFUSALS = (
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_TOOBIG,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_MISMATCH,
    sqlite3.SQLITE_RANGE,
)
# Classes of SQLSTATE: connection, transaction state (a read-only standby), rollback, resources, locks,
# shutdown, system and corruption.
_POSTGRES_OUTAGES = ("08", "25", "40", "53", "55", "57", "58", "XX")


def outage(error: BaseException) -> str | None:
    """Return the database's words if the fault is its machine's: a full disk, a restart, a lost network."""
    if isinstance(error, sa.exc.TimeoutError):
        return "every connection is in use"
    cause = error.orig if isinstance(error, sa.exc.DBAPIError) else error
    if isinstance(cause, sqlite3.Error):
        is_outage = getattr(cause, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _SQLITE_REFUSALS
    elif not isinstance(error, sa.exc.DBAPIError):
        return None
    elif error.connection_invalidated:
        is_outage = True
    elif state := getattr(cause, "sqlstate", None):
        is_outage = state.startswith(_POSTGRES_OUTAGES)
    else:
        is_outage = error.statement is None  # It was connecting.
    words = str(cause).partition("\n")[0] or type(cause).__name__
    return words if is_outage else None


class Unindexed(FunctionElement[Any]):
    """A column that is to be tested row by row, and not looked up in its index."""

    inherit_cache = True

    def __init__(self, column: SQLColumnExpression[Any]) -> None:
        super().__init__(column)
        self.type = next(iter(self.clauses)).type


@compiles(Unindexed)
def _as_sql(element: Unindexed, compiler: SQLCompiler, **options: Any) -> str:
    # "Disqualifying WHERE Clause Terms using Unary +", in SQLite's overview of its query optimizer.
    return ("+" if compiler.dialect.name == "sqlite" else "") + compiler.process(element.clauses, **options)


LOCK_FILE = "serve.lock"


class AlreadyServed(Refusal):
    def __init__(self) -> None:
        super().__init__("This game is already being served. Stop the other `tempest serve` first.")


def lock_folder(home: Path) -> sqlite3.Connection:
    """Be the only gateway on a SQLite game, until the result is closed. SQLite's locks are portable."""
    try:
        lock = sqlite3.connect(home / LOCK_FILE, timeout=0, isolation_level=None, check_same_thread=False)
    except sqlite3.Error as error:
        raise Refusal(f"The game folder cannot be written to: {error}.") from None
    try:
        lock.execute("PRAGMA journal_mode=OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise AlreadyServed from None
    return lock


@contextmanager
def no_gateway(database: Database, home: Path) -> Iterator[None]:
    """Raise AlreadyServed if a gateway of any version is running. It reads none of the game's tables."""
    if not database.is_sqlite:
        # Every gateway on PostgreSQL holds a JobLock, or waits behind one that does.
        jobs = sa.text(
            "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = pg_locks.database "
            f"WHERE datname = current_database() AND locktype = 'advisory' AND classid = {WRITER_LOCK}"
        )
        with database.reading() as session:
            if session.scalar(jobs):
                raise AlreadyServed
    with closing(lock_folder(home)):
        yield


class JobLock:
    """Chooses the one process that does a job. For use by one thread."""

    def __init__(self, database: Database, job: str) -> None:
        self._database = database
        # The two-number form, whose keys never meet the writers' lock.
        self._take = sa.text(f"SELECT pg_try_advisory_lock({WRITER_LOCK}, {zlib.crc32(job.encode()) >> 1})")
        self._connection: sa.Connection | None = None
        self._held = False

    def held(self) -> bool:
        """Take the lock if it is free, or check that it is still ours."""
        if self._database.is_sqlite:
            return True
        try:
            if self._connection is None:
                self._connection = self._database.engine.connect()
                self._connection.execution_options(isolation_level="AUTOCOMMIT")
            self._held = bool(self._connection.scalar(sa.text("SELECT true") if self._held else self._take))
        except sa.exc.SQLAlchemyError:
            self.release()
            raise
        return self._held

    def release(self) -> None:
        if self._connection is not None:
            # Back in the pool it would keep the lock.
            self._connection.invalidate()
            self._connection.close()
        self._connection, self._held = None, False
