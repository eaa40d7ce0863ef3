"""Remember which lenders and teachers have been asked, and whether Control has heard who missed a turn."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("orders", sa.Column("asked", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("turns", sa.Column("absences_told", sa.Boolean, nullable=False, server_default=sa.false()))
