"""Know each handout by a digest of its words, so that the same file is never sent twice.

Earlier releases kept a Markdown file's marks, comments or front matter in the text, which is now read without
them. Their text must stay as it was sent, so each such handout gets a digest for either reading.
"""

import re
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

from gateway.errors import Refusal
from gateway.mail.documents import seen_in_markdown
from gateway.mail.markdown import render
from gateway.store import packing
from gateway.store.handouts import digest_of

revision = "0017"
down_revision = "0016"

HANDOUTS = "SELECT id, packed_text FROM letters WHERE kind IN ('BRIEFING', 'HANDBOOK', 'ANNOUNCEMENT')"
# The second release showed front matter as a rule and then a heading.
SHOWN_FRONT_MATTER = re.compile(r"\A\* \* \*\n\n.*:.*\n-{3,}\n")


def upgrade() -> None:
    table = op.create_table(
        "handout_digests",
        sa.Column("letter_id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.ForeignKeyConstraint(["letter_id"], ["letters.id"], name="fk_handout_digests_letter_id"),
    )
    for letter_id, packed in op.get_bind().execute(sa.text(HANDOUTS)).all():
        readings = [text := packing.decompress(bytes(packed)).decode()]
        with suppress(Refusal):  # It has a comment that never closes, so its file would now be refused.
            seen, _ = seen_in_markdown("", text.strip())
            readings += [SHOWN_FRONT_MATTER.sub("", seen), render(seen, file=True)]
        op.bulk_insert(
            table, [{"letter_id": letter_id, "digest": one} for one in {*map(digest_of, readings)}]
        )
