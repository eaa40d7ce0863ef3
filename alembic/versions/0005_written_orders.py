"""Keep each message to the orders desk as its player wrote it, with what was guessed and how to undo it."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("order_mail", sa.Column("written", sa.Text, nullable=False, server_default=""))
    op.add_column("order_mail", sa.Column("evidence", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("order_mail", sa.Column("guessed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("order_mail", sa.Column("doubts", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("order_mail", sa.Column("undo", sa.Text))
