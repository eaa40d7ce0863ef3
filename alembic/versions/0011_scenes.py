"""Let Control gather Actions into scenes, and put an item out of use."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "scenes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("turn", sa.Integer, nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("npc_ids", sa.JSON, nullable=False),
        sa.Column("unseen_ids", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(["turn"], ["turns.number"], name="fk_scenes_turn"),
    )
    op.add_column("resolutions", sa.Column("scene_id", sa.Integer))
    op.add_column("items", sa.Column("out_until", sa.Integer))
