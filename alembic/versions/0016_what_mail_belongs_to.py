"""Record the letter behind each notice, where a Tap Out was said, and which private files are unread."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

ABOUT_A_LETTER = """
    UPDATE letters SET behind_id = about_id
    WHERE purpose IN (
        'notices/held', 'safety/paused', 'notices/cannot_trim', 'notices/not_applicable', 'notices/sent',
        'notices/rejected', 'notices/already_settled', 'notices/changed', 'notices/signature',
        'notices/group_hidden', 'notices/undelivered', 'notices/delayed', 'desk/undelivered'
    ) AND about_id IN (SELECT id FROM letters WHERE kind = 'LETTER')
"""
ABOUT_A_REPORT = """
    UPDATE letters SET behind_id = (
        SELECT max(report.id) FROM letters AS report
        WHERE report.purpose = 'report' AND report.id < letters.id
    ) WHERE purpose = 'notices/reported'
"""
SAID_IN = """
    UPDATE tap_outs SET said_in_id = coalesce(thread_id, (
        SELECT min(answered.thread_id)
        FROM letters AS heard JOIN letters AS answered ON answered.id = heard.parent_id
        WHERE heard.purpose = 'safety/acknowledged' AND heard.about_id = tap_outs.id
    ))
"""
FILES_UNREAD = """
    UPDATE inbox SET files_unread = true WHERE id IN (
        SELECT inbound_id FROM letters
        WHERE (privacy != 'GAME' OR purpose = 'report') AND CAST(attachment_names AS TEXT) != '[]'
    )
"""


def upgrade() -> None:
    op.add_column("letters", sa.Column("behind_id", sa.Integer))
    op.add_column("tap_outs", sa.Column("said_in_id", sa.Integer))
    op.add_column("inbox", sa.Column("files_unread", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_inbox_files_unread", "inbox", ["files_unread"])
    for statement in (ABOUT_A_LETTER, ABOUT_A_REPORT, SAID_IN, FILES_UNREAD):
        op.execute(statement)
