"""Everything that a game stores or exports, unpacked and decoded, to be searched for what should be gone.

Tables are found by asking the database, so one that is added later is searched too.
"""

import email
import io
import json
import zipfile
from email.header import decode_header, make_header
from html import unescape

import sqlalchemy as sa

from gateway.game.debrief.mail_export import mbox_of
from gateway.rulesets.tempest.resolution.record import action_table
from gateway.store import messages, packing
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Letter

ZSTANDARD = b"\x28\xb5\x2f\xfd"


def places_holding(story, *traces):
    """For each trace, where it is found."""
    texts = {(place, text.lower()) for place, value in set(_stored(story)) for text in _views(value)}
    return [sorted({place for place, text in texts if trace in text}) for trace in traces]


def _stored(story):
    with story.game.reading() as work:
        session, tables = work.session, sa.MetaData()
        tables.reflect(session.connection(), only=lambda name, _: name != "letter_words")
        for table in tables.tables.values():
            for row in session.execute(table.select()).mappings():
                # One that is packed against a letter is read whole, below.
                if not row.get("base_id"):
                    yield from ((f"{table.name}.{column}", _flat(value)) for column, value in row.items())
        for raw in messages.raw_mail(session, session.scalars(sa.select(Inbound.id))).values():
            yield "an original", raw
        for body in messages.bodies(session, session.scalars(sa.select(Letter.id)).all()).values():
            yield "a body", body
        for member in work.cast.members.values():
            yield from (("an mbox", message) for message in mbox_of(work, member))
        yield "the Actions", _flat(action_table(work))
    for path in story.home.rglob("*"):
        if path.is_file():
            yield path.name, path.read_bytes().decode("utf-8", "replace")


def _flat(value):
    return value if isinstance(value, str | bytes) else json.dumps(value, ensure_ascii=False, default=str)


def _views(value):
    if isinstance(value, str):
        yield value
    elif value.startswith(ZSTANDARD):
        yield from _views(packing.decompress(value))
    elif zipfile.is_zipfile(io.BytesIO(value)):
        with zipfile.ZipFile(io.BytesIO(value)) as archive:
            for name in archive.namelist():
                yield from _views(archive.read(name))
    else:
        yield unescape(value.decode("utf-8", "replace"))
        message = email.message_from_bytes(value)
        for part in message.walk() if message.keys() else ():
            yield from (str(make_header(decode_header(field))) for field in part.values())
            yield part.get_filename("")
            if not part.is_multipart():
                content = part.get_payload(decode=True)
                yield content.decode(part.get_content_charset("utf-8"), "replace")
                yield from _views(content)
