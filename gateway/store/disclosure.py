"""The texts that the gateway has given out, and who got them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from gateway.store.messages import text_to_rely_on
from gateway.store.packing import opening_of
from gateway.store.prepared import Prepared
from gateway.store.tables.disclosure import GivenFile, GivenText, TextSharing
from gateway.store.tables.letters import Letter
from policies.disclosure.circulation import Origin, Text
from policies.disclosure.tracing import Sharing, Source
from policies.disclosure.words import split_words

_MOST_PARAMETERS = 30_000
_TEXT = (
    GivenText.id,
    GivenText.origin,
    GivenText.title,
    GivenText.author_id,
    GivenText.named,
    GivenText.unnamed,
    GivenText.region,
    GivenText.public,
)
_WANTED = bindparam("wanted", expanding=True, type_=GivenText.id.type)
_SOURCES = (
    select(*_TEXT, GivenText.body, GivenText.opening, Letter.text)
    .outerjoin(Letter, (Letter.id == GivenText.letter_id) & GivenText.opening.is_not(None))
    .where(GivenText.id.in_(_WANTED))
)
_SHARINGS = (
    select(*_TEXT, TextSharing.text_id, TextSharing.first_word, TextSharing.end_word)
    .join(TextSharing, TextSharing.carrier_id == GivenText.id)
    .where(TextSharing.text_id.in_(_WANTED))
)
_ADD_TEXT = Prepared(insert(GivenText))
_ADD_SHARING = insert(TextSharing)


def sources_with(session: Session, text_ids: Collection[int]) -> dict[int, Source]:
    sources = {}
    ids = sorted(text_ids)
    for start in range(0, len(ids), _MOST_PARAMETERS):
        wanted = {"wanted": ids[start : start + _MOST_PARAMETERS]}
        sharings = defaultdict(list)
        for shared in session.connection().execute(_SHARINGS, wanted):
            sharings[shared.text_id].append(Sharing(shared.first_word, shared.end_word, _text(shared)))
        for row in session.connection().execute(_SOURCES, wanted):
            body = row.text[: row.opening] if row.opening else row.body
            sources[row.id] = Source(_text(row), body, split_words(body), sharings[row.id])
    return sources


def carriers_of_files(session: Session, digests: Collection[str]) -> dict[str, list[Text]]:
    carriers: dict[str, list[Text]] = {digest: [] for digest in digests}
    if digests:
        query = select(*_TEXT, GivenFile.digest).join(GivenFile).where(GivenFile.digest.in_(digests))
        for row in session.execute(query.order_by(GivenText.id)):
            carriers[row.digest].append(_text(row))
    return carriers


def letters_behind(session: Session, text_ids: Collection[int]) -> dict[int, int | None]:
    query = select(GivenText.id, GivenText.letter_id).where(GivenText.id.in_(text_ids))
    return {row.id: row.letter_id for row in session.execute(query)}


def add_text(session: Session, text: Text, body: str, letter_id: int | None) -> int:
    letter = session.get_one(Letter, letter_id) if letter_id else None
    opening = opening_of(text_to_rely_on(session, letter), body) if letter else None
    values = {
        "origin": text.origin,
        "title": text.title,
        "letter_id": letter_id,
        "author_id": text.author,
        "named": sorted(text.named),
        "unnamed": sorted(text.unnamed),
        "region": text.region,
        "public": text.public,
        "body": "" if opening else body,
        "opening": opening,
    }
    return _ADD_TEXT.insert(session, values)


def shareable_notes(session: Session) -> Sequence[Letter]:
    """Return the letters that their writers made shareable, and that may be too short to trace."""
    is_note = (GivenText.origin == Origin.SHARED) & GivenText.author_id.is_not(None)
    return session.scalars(select(Letter).join(GivenText).where(is_note)).all()


def add_sharings(session: Session, carrier_id: int, ranges: Mapping[int, Sequence[tuple[int, int]]]) -> None:
    rows = [
        {"text_id": text_id, "carrier_id": carrier_id, "first_word": start, "end_word": end}
        for text_id, spans in ranges.items()
        for start, end in spans
    ]
    if rows:
        session.connection().execute(_ADD_SHARING, rows)


def add_files(session: Session, carrier_id: int, digests: Collection[str]) -> None:
    if digests:
        rows = [{"digest": digest, "carrier_id": carrier_id} for digest in digests]
        session.connection().execute(insert(GivenFile), rows)


def make_public(session: Session, text_id: int) -> str | None:
    """Make a text public. Return its title, or None if there is no such text."""
    change = update(GivenText).where(GivenText.id == text_id).values(public=True).returning(GivenText.title)
    return session.connection().scalar(change)


def _text(row: Sequence[Any]) -> Text:
    text_id, origin, title, author, named, unnamed, region, public = row[: len(_TEXT)]
    return Text(text_id, origin, title, author, frozenset(named), frozenset(unnamed), region, public)
