"""Queries on Tap Outs, the mail that they pause, content opt-outs, and who has had which private words."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session, aliased

from gateway.store.prepared import Prepared
from gateway.store.tables.admin import WaivedReply
from gateway.store.tables.cast import Character, Role
from gateway.store.tables.disclosure import GivenText
from gateway.store.tables.inbox import UNREAD, Inbound
from gateway.store.tables.letters import REPORT, Kind, Letter, Party, Plea, Privacy, Status, TapOut, Thread
from gateway.store.tables.outbox import Delivery, Progress
from policies.disclosure.circulation import Origin

_STANDING = select(TapOut).where(TapOut.thread_id == bindparam("thread"), TapOut.ended_at.is_(None))
_SAID_IN = Prepared(
    select(TapOut.id).where(
        TapOut.said_in_id == bindparam("thread"),
        TapOut.person_id == bindparam("person"),
        TapOut.ended_at.is_(None),
    )
)


def standing_in(session: Session, thread_id: int) -> Sequence[TapOut]:
    return session.scalars(_STANDING, {"thread": thread_id}).all()


def said_in(session: Session, thread_id: int, person_id: int | None) -> TapOut | None:
    """Return this person's standing Tap Out in a thread, whether or not it paused the thread."""
    found = _SAID_IN.scalar(session, thread=thread_id, person=person_id)
    return session.get(TapOut, found) if found else None


def who_left(session: Session, thread_id: int | None) -> set[int]:
    """Return the characters without whom this thread has gone on."""
    standing = standing_in(session, thread_id) if thread_id else ()
    return {tap_out.character_id for tap_out in standing if tap_out.left_thread}


def ever_in(session: Session, thread_id: int, character_id: int) -> bool:
    query = select(TapOut.id).where(TapOut.thread_id == thread_id, TapOut.character_id == character_id)
    return session.scalar(query.limit(1)) is not None


def first_purpose(session: Session, thread_id: int) -> str | None:
    """Return the purpose of the letter that began a thread."""
    return session.scalar(
        select(Letter.purpose).where(Letter.thread_id == thread_id).order_by(Letter.id).limit(1)
    )


def relayed_in(session: Session, thread_id: int) -> list[tuple[int, Letter]]:
    """Pair each character on a thread's delivered letters with each such letter, oldest first."""
    query = select(Party.character_id, Letter).join(Letter).order_by(Letter.id)
    rows = session.execute(query.where(Letter.thread_id == thread_id, Letter.kind == Kind.LETTER))
    return [(character_id, letter) for character_id, letter in rows if letter.status is Status.SENT]


def move_deliveries(
    session: Session, thread_id: int, people: Iterable[int], before: Progress, after: Progress
) -> None:
    letters = select(Letter.id).where(Letter.thread_id == thread_id, Letter.kind == Kind.LETTER)
    session.execute(
        update(Delivery)
        .where(Delivery.letter_id.in_(letters), Delivery.person_id.in_(people), Delivery.progress == before)
        .values(progress=after)
    )


def recheck_paused(session: Session, thread_id: int) -> None:
    paused = update(Letter).where(Letter.thread_id == thread_id, Letter.status == Status.PAUSED)
    session.execute(paused.values(recheck=True))


def all_tap_outs(session: Session) -> list[tuple[TapOut, Thread | None]]:
    """Return every Tap Out with its thread, newest first. A game has few."""
    query = select(TapOut, Thread).outerjoin(Thread, Thread.id == TapOut.thread_id).order_by(TapOut.id.desc())
    return [(tap_out, thread) for tap_out, thread in session.execute(query)]


def open_pleas(session: Session) -> Sequence[Plea]:
    return session.scalars(select(Plea).where(Plea.ended_at.is_(None)).order_by(Plea.id)).all()


def waived(session: Session, letter_ids: Collection[int]) -> set[int]:
    """Return those of these letters that need no reply."""
    return set(session.scalars(select(WaivedReply.letter_id).where(WaivedReply.letter_id.in_(letter_ids))))


_REPORTS = aliased(Letter)
_LISTED = select(Letter.id, Letter.message_id)
_CLOSED = _LISTED.where(
    Letter.privacy.in_([Privacy.OUT_OF_CHARACTER, Privacy.SAFETY]),
    Letter.kind != Kind.RULING,
)
_REPORT_THREADS = select(_REPORTS.thread_id).where(_REPORTS.purpose == REPORT)
_REPORTED = _LISTED.where(Letter.thread_id.in_(_REPORT_THREADS))
_HAD = sa.exists().where(Party.letter_id == Letter.id, Party.person_id == sa.bindparam("person"))
_PRIVATE = Prepared(sa.union(_CLOSED, _REPORTED))
_PRIVATE_TO = Prepared(sa.union(_CLOSED.where(_HAD), _REPORTED.where(_HAD)))
_CHARACTERS_ON_IT = (
    select(sa.func.count())
    .join_from(Party, Character)
    .where(Party.letter_id == Letter.id, Character.role.in_([Role.PLAYER, Role.NPC]))
    .scalar_subquery()
)
_IS_SHARED = sa.exists().where(GivenText.letter_id == Letter.id, GivenText.origin == Origin.SHARED)
_POSTS = select(Character.id).where(Character.role.not_in([Role.PLAYER, Role.NPC]))
_NOTES = Prepared(
    _LISTED.where(
        Letter.sender_id.in_(_POSTS),
        # One condition with no index, or SQLite would start from that and read every player's letter.
        sa.and_(Letter.kind == Kind.LETTER, Letter.privacy == Privacy.GAME, Letter.status == Status.SENT).is_(
            True
        ),
        _CHARACTERS_ON_IT == 0,
        ~_IS_SHARED,
        Letter.thread_id.not_in(_REPORT_THREADS),
    )
)


_UNREAD_FILES = Prepared(
    select(Inbound.id)
    .join(Letter, Letter.id == Inbound.letter_id)
    .where(
        Inbound.files_unread, Letter.person_id != bindparam("person"), _HAD | (Letter.privacy == Privacy.GAME)
    )
)


def unread_private_files(session: Session, person_id: int) -> int | None:
    """Return a message whose private files this member of staff has, and the gateway has yet to read."""
    return next((row.id for row in _UNREAD_FILES.rows(session, person=person_id)), None)


def alerts(session: Session, but_for: Collection[str]) -> Sequence[sa.Row[int, str]]:
    """Return the id and Message-ID of each alert, except those with these wordings."""
    return session.execute(_LISTED.where(Letter.kind == Kind.ALERT, Letter.purpose.not_in(but_for))).all()


def settled_mail_from(session: Session, person_id: int, until: datetime, most: int) -> Sequence[int]:
    """Return the last messages from this person that were dealt with and made no letter, up to that time."""
    theirs = select(Inbound.id).where(Inbound.person_id == person_id, Inbound.received_at <= until)
    # One that was stopped for its private words has been closed, and must not excuse a second try.
    settled = theirs.where(Inbound.fate.not_in(UNREAD), Inbound.privacy == Privacy.GAME)
    settled = settled.where(Inbound.letter_id.is_(None))
    return session.scalars(settled.order_by(Inbound.id.desc()).limit(most)).all()


def unshared_notes(session: Session) -> Sequence[sa.Row[int, str]]:
    """Return the id and Message-ID of the open letters between staff alone, but for those marked SHARE."""
    return _NOTES.rows(session)


def shared_notes(session: Session) -> Sequence[Letter]:
    """Return the open letters between staff alone that were marked SHARE."""
    query = select(Letter).where(Letter.sender_id.in_(_POSTS), Letter.privacy == Privacy.GAME, _IS_SHARED)
    return session.scalars(query.where(Letter.kind == Kind.LETTER, _CHARACTERS_ON_IT == 0)).all()


def private_letters(session: Session, person_id: int | None) -> Sequence[sa.Row[int, str]]:
    """Return the id and Message-ID of all safety mail, out-of-character mail and reports, or one person's."""
    return _PRIVATE_TO.rows(session, person=person_id) if person_id else _PRIVATE.rows(session)


def tap_outs_with_words(session: Session) -> Sequence[TapOut]:
    return session.scalars(select(TapOut).where(TapOut.words != "")).all()


def staff_mail(session: Session, letter_ids: Collection[int], subjects: Collection[str]) -> Sequence[Letter]:
    """Return the alerts, notices and letters with at most one character that have such an id or subject."""
    threads = select(Thread.id).where(Thread.subject.in_(subjects))
    query = select(Letter).where(
        Letter.id.in_(letter_ids) | Letter.thread_id.in_(threads),
        Letter.privacy == Privacy.GAME,
        sa.or_(Letter.kind == Kind.LETTER, Letter.kind == Kind.ALERT, Letter.kind == Kind.NOTICE),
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
