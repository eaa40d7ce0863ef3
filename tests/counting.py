"""Counting what the gateway does. Unlike a time, a count is the same on every machine."""

import cProfile
from contextlib import contextmanager

from sqlalchemy import event


@contextmanager
def statements(game):
    """List what the database runs in the transactions that begin meanwhile.

    SQLite itself is asked, as SQLAlchemy's events miss `gateway.store.prepared`. It lists every row written.
    """
    run, traced = [], set()

    def trace(connection):
        traced.add(connection.connection.dbapi_connection)
        connection.connection.dbapi_connection.set_trace_callback(run.append)

    def note(_connection, _cursor, statement, *_):
        run.append(statement)

    listener = ("begin", trace) if game.database.is_sqlite else ("before_cursor_execute", note)
    event.listen(game.database.engine, *listener)
    try:
        yield run
    finally:
        event.remove(game.database.engine, *listener)
        for driver in traced:
            driver.set_trace_callback(None)


def calls(task):
    """Count the calls to functions that are written in Python, ours and our libraries'."""
    with cProfile.Profile() as profile:
        task()
    return sum(entry.callcount for entry in profile.getstats() if not isinstance(entry.code, str))
