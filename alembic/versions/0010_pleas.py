"""Keep each plea to stop until somebody has settled it."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "pleas",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("character_id", sa.Integer, nullable=False),
        sa.Column("thread_id", sa.Integer, index=True),
        sa.Column("person_id", sa.Integer),
        sa.Column("alerted_id", sa.Integer),
        sa.Column("alerted_person_id", sa.Integer),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("inbound_id", sa.Integer, nullable=False),
        sa.Column("upheld", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["character_id"], ["characters.id"], name="fk_pleas_character_id"),
        sa.ForeignKeyConstraint(["thread_id"], ["threads.id"], name="fk_pleas_thread_id"),
        sa.ForeignKeyConstraint(["alerted_id"], ["characters.id"], name="fk_pleas_alerted_id"),
        sa.ForeignKeyConstraint(["inbound_id"], ["inbox.id"], name="fk_pleas_inbound_id"),
    )
