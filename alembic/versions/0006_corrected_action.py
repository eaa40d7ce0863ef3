"""A correction says which Action it is about. An older one is about the result as a whole."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("corrections", sa.Column("number", sa.Integer))
