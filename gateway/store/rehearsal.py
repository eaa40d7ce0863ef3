"""What is private in a stored game, and taking it out of a throwaway copy."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from gateway.store import messages, search
from gateway.store.database import Database
from gateway.store.tables.inbox import STRANDED, UNREAD, Inbound
from gateway.store.tables.letters import Privacy
from gateway.store.tables.outbox import Progress


def holds_private_letters(session: Session) -> bool:
    return session.scalar(sa.select(Inbound.id).where(Inbound.privacy != Privacy.GAME).limit(1)) is not None


def strip_private(file: Path) -> None:
    """For a SQLite copy that nobody has open. Unsettled mail may prove private, so it goes too."""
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
    """Whatever belonged to a deleted row, found by the keys, so that a table added later is not forgotten."""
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
