"""Know each handout by a digest of its words, so that the same file is never sent twice.

Earlier releases kept a Markdown file's marks, comments or front matter in the text, which is now read without
them. Their text must stay as it was sent, so each such handout gets a digest for either reading.
"""

import re
from hashlib import sha256

import sqlalchemy as sa
from alembic import op

from gateway.mail.markdown import render
from gateway.store import packing

revision = "0017"
down_revision = "0016"

HANDOUTS = "SELECT id, packed_text FROM letters WHERE kind IN ('BRIEFING', 'HANDBOOK', 'ANNOUNCEMENT')"
# The second release showed front matter as a rule and then a heading.
SHOWN_FRONT_MATTER = re.compile(r"\A\* \* \*\n\n.*:.*\n-{3,}\n")
FRONT_MATTER = re.compile(r"\A(?:---[ \t]*\n.*?^(?:---|\.\.\.)|\+\+\+\n.*?^\+\+\+)[ \t]*$", re.S | re.M)
COMMENT = re.compile(r"<!--.*?-->|%%.*?%%|^\[[^\]\n]{1,60}\]: *(?:#|<>) +[(\"'][^\n]*", re.S | re.M)


def upgrade() -> None:
    table = op.create_table(
        "handout_digests",
        sa.Column("letter_id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.ForeignKeyConstraint(["letter_id"], ["letters.id"], name="fk_handout_digests_letter_id"),
    )
    for letter_id, packed in op.get_bind().execute(sa.text(HANDOUTS)).all():
        text = packing.decompress(bytes(packed)).decode()
        seen = COMMENT.sub("", text.strip())
        readings = [text, SHOWN_FRONT_MATTER.sub("", seen)]
        # What looks like front matter may be a rule, a paragraph and another rule.
        readings += [render(source, file=True) for source in (seen, FRONT_MATTER.sub("", seen))]
        digests = {sha256(" ".join(reading.split()).encode()).hexdigest() for reading in readings}
        op.bulk_insert(table, [{"letter_id": letter_id, "digest": digest} for digest in digests])
