"""Keep a text's fresh fingerprints in one row. Those that were waiting are filed."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.execute("INSERT INTO fingerprints SELECT * FROM fresh_fingerprints")
    op.drop_table("fresh_fingerprints")
    op.create_table(
        "fresh_fingerprints",
        sa.Column("text_id", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("text_id", name="pk_fresh_fingerprints"),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name="fk_fresh_fingerprints_text_id"),
    )
