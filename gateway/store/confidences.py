"""Queries for the check of private words: which letters hold any, and who has had what."""

from collections.abc import Collection, Iterator, Sequence

import sqlalchemy as sa
from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from gateway.store.prepared import Prepared
from gateway.store.tables.cast import Character, Role
from gateway.store.tables.letters import REPORT, Kind, Letter, Party, Privacy, Status, TapOut, Thread

_REPORTS = aliased(Letter)
_LISTED = select(Letter.id, Letter.message_id)
_CLOSED = _LISTED.where(
    Letter.privacy.in_([Privacy.OUT_OF_CHARACTER, Privacy.SAFETY]),
    Letter.kind != Kind.RULING,
)
_REPORTED = _LISTED.where(Letter.thread_id.in_(select(_REPORTS.thread_id).where(_REPORTS.purpose == REPORT)))
_HAD = sa.exists().where(Party.letter_id == Letter.id, Party.person_id == sa.bindparam("person"))
_PRIVATE = Prepared(sa.union(_CLOSED, _REPORTED))
_PRIVATE_TO = Prepared(sa.union(_CLOSED.where(_HAD), _REPORTED.where(_HAD)))
_CHARACTERS_ON_IT = (
    select(sa.func.count())
    .join_from(Party, Character)
    .where(Party.letter_id == Letter.id, Character.role.in_([Role.PLAYER, Role.NPC]))
    .scalar_subquery()
)


def private_letters(session: Session, person_id: int | None) -> Sequence[sa.Row[int, str]]:
    """Return the id and Message-ID of all safety mail, out-of-character mail and reports, or one person's."""
    return _PRIVATE_TO.rows(session, person=person_id) if person_id else _PRIVATE.rows(session)


def tap_outs_with_words(session: Session) -> Sequence[TapOut]:
    return session.scalars(select(TapOut).where(TapOut.words != "")).all()


def staff_mail(session: Session, letter_ids: Collection[int], subjects: Collection[str]) -> Sequence[Letter]:
    """Return the alerts, and letters with at most one character on them, that have such an id or subject."""
    threads = select(Thread.id).where(Thread.subject.in_(subjects))
    query = select(Letter).where(
        Letter.id.in_(letter_ids) | Letter.thread_id.in_(threads),
        Letter.privacy == Privacy.GAME,
        sa.or_(Letter.kind == Kind.LETTER, Letter.kind == Kind.ALERT),
        _CHARACTERS_ON_IT <= 1,
    )
    return session.scalars(query).all()


def mail_of_people(session: Session, person_ids: Collection[int] | None) -> Iterator[Letter]:
    """Yield the letters that these people or their present characters are on, or else all. Newest first."""
    theirs = select(Party.letter_id)
    if person_ids is not None:
        parts = select(Character.id).where(Character.person_id.in_(person_ids))
        theirs = theirs.where(Party.person_id.in_(person_ids) | Party.character_id.in_(parts))
    ids = session.scalars(theirs.distinct().order_by(Party.letter_id.desc())).all()
    for start in range(0, len(ids), 100):
        batch = select(Letter).where(Letter.id.in_(ids[start : start + 100]))
        yield from session.scalars(batch.order_by(Letter.id.desc())).all()


def closed_mail_to(session: Session, person_id: int) -> Sequence[Letter]:
    """Return the safety and out-of-character mail that reached this person."""
    ids = _CLOSED.with_only_columns(Letter.id).where(_HAD, Letter.status == Status.SENT).correlate(None)
    return session.scalars(select(Letter).where(Letter.id.in_(ids)), {"person": person_id}).all()


def confidants_of(session: Session, person_id: int) -> list[tuple[int, int | None]]:
    """Return each character on this person's private letters and Tap Outs, with who had the part then."""
    theirs = [row.id for row in private_letters(session, person_id)]
    on_letters = select(Party.character_id, Party.person_id).where(Party.letter_id.in_(theirs))
    alerted = select(TapOut.alerted_id, TapOut.alerted_person_id).where(TapOut.person_id == person_id)
    rows = [*session.execute(on_letters), *session.execute(alerted)]
    return [(character_id, then) for character_id, then in rows if character_id]
