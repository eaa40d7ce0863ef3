"""Give each hold of the first release a remedy, made from the evidence that Control was shown.

TRIM also takes out whatever holds the letter at the time, which covers its recipients and files.
"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

FLAGS = sa.table(
    "flags",
    sa.column("id"),
    sa.column("policy"),
    sa.column("held", sa.Boolean),
    sa.column("evidence", sa.JSON),
    sa.column("remedy", sa.JSON),
)


def upgrade() -> None:
    for flag in op.get_bind().execute(sa.select(FLAGS).where(FLAGS.c.held)).all():
        if flag.remedy is None:
            excerpt = flag.evidence.get("excerpt")
            remedy = {
                "recipients": [],
                "passages": [excerpt["passage"]] if excerpt else [],
                "attachments": [],
                "history": flag.policy in ("forward", "history"),
            }
            op.get_bind().execute(sa.update(FLAGS).where(FLAGS.c.id == flag.id).values(remedy=remedy))
