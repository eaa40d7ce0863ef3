"""Note when the game's own provider blocked a copy, so that a run of these can pause sending."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("deliveries", sa.Column("blocked_at", sa.DateTime))
