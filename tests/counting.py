"""Counting what the gateway does. Unlike a time, a count is the same on every machine."""

import cProfile
from contextlib import contextmanager

from sqlalchemy import event


@contextmanager
def statements(game):
    """List what SQLite runs in the transactions that begin meanwhile: one entry for each row written.

    SQLAlchemy's own events would miss the statements of `gateway.store.prepared`.
    """
    run, traced = [], set()

    def trace(connection):
        traced.add(connection.connection.dbapi_connection)
        connection.connection.dbapi_connection.set_trace_callback(run.append)

    event.listen(game.database.engine, "begin", trace)
    try:
        yield run
    finally:
        event.remove(game.database.engine, "begin", trace)
        for driver in traced:
            driver.set_trace_callback(None)


def calls(task):
    """Count the calls to functions that are written in Python, ours and our libraries'."""
    with cProfile.Profile() as profile:
        task()
    return sum(entry.callcount for entry in profile.getstats() if not isinstance(entry.code, str))
