"""Replace stored values that nothing writes any longer."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("UPDATE order_mail SET handling = 'DISMISSED' WHERE handling = 'REFUSED'")
    op.execute("UPDATE letters SET purpose = 'tempest/to_confirm' WHERE purpose = 'tempest/draft'")
