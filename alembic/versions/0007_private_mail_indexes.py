"""Find private mail and reports without a scan, since all outgoing mail is compared with them."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index("ix_letters_privacy_kind", "letters", ["privacy", "kind"])
    op.create_index("ix_letters_purpose", "letters", ["purpose"])
