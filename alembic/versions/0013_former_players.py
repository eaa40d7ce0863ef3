"""Remember who played a character that has become an NPC."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("characters", sa.Column("played_by", sa.JSON, nullable=False, server_default="[]"))
