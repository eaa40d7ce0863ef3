"""Let a copy name its own address, so that a person's old address can be told of their new one."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("deliveries", sa.Column("address", sa.Text))
