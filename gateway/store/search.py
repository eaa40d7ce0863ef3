"""The full-text index: FTS5 on SQLite, tsvector on PostgreSQL (migrations 0002 and 0004).

Words are split and folded here, so both databases match alike. The relay never writes to the index: it
catches up in batches, from the last letter indexed and from a list of changed ones that a trigger keeps.
SQLite's index keeps no copy of the words, so any change to which words are indexed needs it to be emptied.
"""

import re
import unicodedata
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from gateway.store.tables.letters import Kind, Letter

INDEXED_CHARACTERS = 100_000  # Of each letter. A tsvector holds at most 1 MB.
LONGEST_WORD = 60
MOST_TERMS = 12
SHORTEST_STEM = 4

INDEX = sa.table("letter_words", sa.column("rowid", sa.Integer), sa.column("words"))
_CHANGED = sa.table("changed_letters", sa.column("letter_id", sa.Integer))
_INDEXED = (Letter.kind, Letter.subject, Letter.attachment_names, Letter.text)
# On SQLite, each change also notes what the letter was before it.
_EARLIER_VERSIONS = (
    sa.select(_CHANGED.c.letter_id, *(sa.column(each.key, each.type) for each in _INDEXED))
    .select_from(_CHANGED)
    .order_by(sa.column("rowid"))
)
_NEWEST = sa.select(INDEX.c.rowid).order_by(INDEX.c.rowid.desc()).limit(1)

# Chinese, Japanese and Thai put no spaces between words, so each character counts as one.
_UNSPACED = "\u0e01-\u0e30\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
_UNSEEN = "\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff"  # Accents and invisible characters.
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_UNSEEN}])+")
_FOLDED_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]{{1,{LONGEST_WORD}}}")
_DROPPED = re.compile(f"[{_UNSEEN}]")
_TERM = re.compile(r'["“”„]([^"“”„]*)["“”„]|(\S+)')


@dataclass(frozen=True)
class Term:
    """Words that must stand together. If `stem`, the last may be the start of a longer one."""

    words: tuple[str, ...]
    stem: bool

    def is_in(self, line: str) -> bool:
        """Say whether a `line_of_words` has it, as the index would judge."""
        return f" {' '.join(self.words)}{'' if self.stem else ' '}" in line


def words_of(text: str) -> list[str]:
    plain = text if text.isascii() else _DROPPED.sub("", unicodedata.normalize("NFKD", text))
    return _FOLDED_WORD.findall(plain.casefold())


def line_of_words(text: str) -> str:
    """Make a text that is not in the index ready to be searched."""
    return f" {' '.join(words_of(text))} "


def read_query(query: str) -> list[Term]:
    """Every term must match, and quotation marks make a phrase. Nothing else is syntax."""
    terms = []
    for phrase, single in _TERM.findall(query):
        if words := words_of(phrase or single):
            terms.append(Term(tuple(words), stem=not phrase and len(words[-1]) >= SHORTEST_STEM))
    return terms[:MOST_TERMS]


def matches(session: Session, terms: list[Term]) -> sa.ColumnElement[bool]:
    """Return a condition on `INDEX`. Words hold only letters and digits, so quoting them is safe."""
    if _is_sqlite(session):
        query = " ".join(f'"{" ".join(term.words)}"{"*" * term.stem}' for term in terms)
        return INDEX.c.words.bool_op("MATCH")(query)
    from sqlalchemy.dialects.postgresql import TSQUERY  # It is slow to import, and few games need it.

    phrases = (" <-> ".join(f"'{word}'" for word in term.words) + ":*" * term.stem for term in terms)
    return INDEX.c.words.bool_op("@@")(sa.cast(" & ".join(phrases), TSQUERY))


def is_behind(session: Session) -> bool:
    newest = sa.func.coalesce(_NEWEST.scalar_subquery(), 0)
    unindexed = sa.select(Letter.id).where(Letter.id > newest).exists()
    return bool(session.scalar(sa.select(unindexed | sa.select(_CHANGED).exists())))


def catch_up(session: Session, batch: int) -> None:
    newest = session.scalar(_NEWEST) or 0
    changed = list(session.scalars(sa.select(_CHANGED.c.letter_id).distinct().limit(batch)))
    if changed:
        indexed = [each for each in changed if each <= newest]
        _unindex(session, indexed)
        session.execute(sa.delete(_CHANGED).where(_CHANGED.c.letter_id.in_(changed)))
        _index(session, Letter.id.in_(indexed), batch)
    # Changes go first, so that the earliest version noted of a letter is always the one in the index.
    if len(changed) < batch:
        _index(session, Letter.id > newest, batch)


def empty(session: Session) -> None:
    """Forget every word. `catch_up` then starts again from the first letter."""
    session.execute(sa.delete(_CHANGED))
    if _is_sqlite(session):
        session.execute(sa.text("INSERT INTO letter_words (letter_words) VALUES ('delete-all')"))
    else:
        session.execute(sa.delete(INDEX))


def _index(session: Session, which: sa.ColumnElement[bool], batch: int) -> None:
    query = sa.select(Letter.id, *_INDEXED).where(which).order_by(Letter.id).limit(batch)
    as_stored = " ".join if _is_sqlite(session) else _as_tsvector
    rows = [{"id": row.id, "words": as_stored(_words(*row[1:]))} for row in session.execute(query)]
    if rows:
        value = ":words" if _is_sqlite(session) else "CAST(:words AS tsvector)"
        session.execute(sa.text(f"INSERT INTO letter_words (rowid, words) VALUES (:id, {value})"), rows)


def _unindex(session: Session, letter_ids: list[int]) -> None:
    if not _is_sqlite(session):
        session.execute(sa.delete(INDEX).where(INDEX.c.rowid.in_(letter_ids)))
        return
    # "The 'delete' Command", in SQLite's page on FTS5.
    delete = sa.text("INSERT INTO letter_words (letter_words, rowid, words) VALUES ('delete', :id, :words)")
    for letter_id in letter_ids:
        earliest = _EARLIER_VERSIONS.where(_CHANGED.c.letter_id == letter_id).limit(1)
        _, *version = session.execute(earliest).one()
        session.execute(delete, {"id": letter_id, "words": " ".join(_words(*version))})


def _words(kind: Kind, subject: str, attachment_names: list[str], text: str) -> list[str]:
    # Alerts repeat other letters, and some hold a sign-in link.
    if kind is Kind.ALERT:
        return []
    return words_of(" ".join([subject, *attachment_names, text[:INDEXED_CHARACTERS]]))


def _as_tsvector(words: list[str]) -> str:
    """Spell out a tsvector, since `to_tsvector` would split the words again by the server's locale."""
    return " ".join(f"'{word}':{place}" for place, word in enumerate(words, 1))


def _is_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"
