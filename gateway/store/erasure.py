"""Taking one person's real details out of everything that is stored."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from gateway import progress
from gateway.store import messages
from gateway.store.tables import all_tables
from gateway.store.tables.admin import AccessKey
from gateway.store.tables.base import PackedProse, Prose
from gateway.store.tables.disclosure import GivenText
from gateway.store.tables.inbox import UNREAD, Extraction, Fate, Inbound
from gateway.store.tables.letters import Flag, Kind, Letter, Privacy
from gateway.store.tables.outbox import Delivery

ERASED = "Erased at its writer's request."
_BATCH = 50
_UNSETTLED = (*UNREAD, Fate.UNCONFIRMED, Fate.FOR_CONTROL, Fate.FAILED)
_LEFT_ALONE = {
    *("people.real_names", "people.former_emails", "addresses.email"),  # Other people's own details.
    *("characters.name", "characters.handle", "letters.message_id"),  # What the game knows things by.
    "texts.body",
}


def erase_own_mail(session: Session, person_id: int, emails: Collection[str], stand_in: bytes) -> None:
    """Erase a person's messages as they arrived, and where they came from. The letters made of them stay."""
    theirs = (Inbound.person_id == person_id) | (
        Inbound.person_id.is_(None) & sa.func.lower(Inbound.envelope_from).in_(emails)
    )
    ids = sa.select(Inbound.id).where(theirs)
    messages.replace_raw(session, session.scalars(ids).all(), stand_in)
    statements = [
        sa.delete(Extraction).where(Extraction.inbound_id.in_(ids)),
        sa.update(Inbound)
        .where(theirs, Inbound.fate.in_(_UNSETTLED))
        .values(fate=Fate.IGNORED, reason=ERASED),
        sa.update(Inbound).where(theirs).values(envelope_from="", peer_ip=None, helo=None, proof=""),
        sa.update(Delivery).where(Delivery.person_id == person_id).values(error=""),
        sa.delete(AccessKey).where(AccessKey.person_id == person_id),
    ]
    for statement in statements:
        session.connection().execute(statement)


def forget_own_message_ids(session: Session, person_id: int, unthread: Callable[[bytes], bytes]) -> None:
    _rewrite(session, Delivery.__table__.c.head, unthread, Delivery.person_id == person_id)
    forget = (
        sa.update(Letter).where(Letter.person_id == person_id).values(own_message_id=None, substitutions=None)
    )
    session.connection().execute(forget)


def extracted_parts(session: Session) -> Iterator[tuple[int, dict[str, Any]]]:
    """Return what was read from each attachment, with the message that carried it."""
    query = sa.select(Extraction.inbound_id, Extraction.found).execution_options(yield_per=_BATCH)
    for inbound_id, found in session.connection().execute(query):
        for part in found["parts"]:
            yield inbound_id, part


def game_letters(session: Session) -> Iterator[str]:
    """Yield the subject and text of each letter that is not private."""
    query = sa.select(Letter.subject, Letter.text).where(
        Letter.kind == Kind.LETTER, Letter.privacy == Privacy.GAME
    )
    for subject, text in session.connection().execute(query.execution_options(yield_per=_BATCH)):
        yield f"{subject}\n{text}"


def rewrite_heads(session: Session, scrub: Callable[[bytes], bytes]) -> None:
    _rewrite(session, Delivery.__table__.c.head, scrub)


def rewrite_excerpts(session: Session, scrub: Callable[[str], str]) -> None:
    """Scrub the pieces cut from letters for their lists of replacements, and for their flags."""

    def excerpt(pieces: dict[str, str] | None) -> dict[str, str] | None:
        return pieces and {
            key: text if key in ("place", "delivered") else scrub(text) for key, text in pieces.items()
        }

    def evidence(found: dict[str, Any]) -> dict[str, Any]:
        return found | {key: excerpt(found[key]) for key in ("excerpt", "source") if key in found}

    _rewrite(session, Letter.__table__.c.substitutions, lambda made: made and list(map(excerpt, made)))
    _rewrite(session, Flag.__table__.c.evidence, evidence)


def rewrite_text(session: Session, scrub: Callable[[str], str], word_for_word: Callable[[str], str]) -> None:
    """Scrub every column of text in every table, so that a table added later is not forgotten."""

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return {scrub(key): within(item) for key, item in value.items()}
        if isinstance(value, list):
            return [within(item) for item in value]
        return scrub(value) if isinstance(value, str) else value

    columns = [
        column for table in all_tables().tables.values() for column in table.columns if _is_text(column)
    ]
    for column in progress.counted("Reading everything else", columns, len(columns)):
        _rewrite(session, column, within)
    # Last, as changing a letter's text spells out the given texts that relied on it.
    _rewrite(session, GivenText.__table__.c.body, word_for_word)


def _is_text(column: sa.Column[Any]) -> bool:
    holds_text = isinstance(column.type, Prose | PackedProse | sa.Text | sa.JSON)
    return holds_text and not column.primary_key and f"{column.table.name}.{column.key}" not in _LEFT_ALONE


def _rewrite(
    session: Session, column: Any, change: Callable[[Any], Any], *only: sa.ColumnElement[bool]
) -> None:
    keys = {f"key_{key.name}": key for key in column.table.primary_key}
    query = sa.select(column, *keys.values()).where(*only).execution_options(yield_per=_BATCH)
    changed = [
        {column.key: new, **dict(zip(keys, key, strict=True))}
        for old, *key in session.connection().execute(query)
        if (new := change(old)) != old
    ]
    if column is Letter.__table__.c.text:
        for row in changed:
            messages.stand_alone(session, row["key_id"])
    if changed:
        same_row = (key == sa.bindparam(name) for name, key in keys.items())
        session.connection().execute(sa.update(column.table).where(*same_row), changed)
