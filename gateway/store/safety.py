"""Queries on Tap Outs, the mail that they pause, and content opt-outs."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from gateway.store.tables.admin import WaivedReply
from gateway.store.tables.cast import Person
from gateway.store.tables.letters import Kind, Letter, Party, Plea, Status, TapOut, Thread
from gateway.store.tables.outbox import Delivery, Progress

_STANDING = select(TapOut).where(TapOut.thread_id == bindparam("thread"), TapOut.ended_at.is_(None))


def standing_in(session: Session, thread_id: int) -> Sequence[TapOut]:
    return session.scalars(_STANDING, {"thread": thread_id}).all()


def said_in(session: Session, thread_id: int, acknowledgement: str) -> Sequence[TapOut]:
    """Return the Tap Outs that answered a letter of this thread, whether or not they paused it."""
    in_thread = select(Letter.id).where(Letter.thread_id == thread_id).correlate(None)
    heard = select(Letter.about_id).where(Letter.purpose == acknowledgement, Letter.parent_id.in_(in_thread))
    return session.scalars(select(TapOut).where(TapOut.id.in_(heard))).all()


def who_left(session: Session, thread_id: int | None) -> set[int]:
    """Return the characters without whom this thread has gone on."""
    standing = standing_in(session, thread_id) if thread_id else ()
    return {tap_out.character_id for tap_out in standing if tap_out.left_thread}


def has_notice(session: Session, purpose: str, about_id: int) -> bool:
    query = select(Letter.id).where(Letter.purpose == purpose, Letter.about_id == about_id)
    return session.scalar(query.limit(1)) is not None


def ever_in(session: Session, thread_id: int, character_id: int) -> bool:
    query = select(TapOut.id).where(TapOut.thread_id == thread_id, TapOut.character_id == character_id)
    return session.scalar(query.limit(1)) is not None


def first_purpose(session: Session, thread_id: int) -> str | None:
    """Of the letter that began a thread."""
    return session.scalar(
        select(Letter.purpose).where(Letter.thread_id == thread_id).order_by(Letter.id).limit(1)
    )


def relayed_in(session: Session, thread_id: int) -> Sequence[Letter]:
    query = (
        select(Letter).where(Letter.thread_id == thread_id, Letter.kind == Kind.LETTER).order_by(Letter.id)
    )
    return [letter for letter in session.scalars(query) if letter.status is Status.SENT]


def characters_on(session: Session, letters: Iterable[Letter]) -> dict[int, int]:
    """Each character, and the last of these letters that they were on."""
    query = select(Party.character_id, Party.letter_id).where(
        Party.letter_id.in_([each.id for each in letters])
    )
    return {row.character_id: row.letter_id for row in session.execute(query.order_by(Party.letter_id))}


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
    """Newest first. A game has few."""
    query = select(TapOut, Thread).outerjoin(Thread, Thread.id == TapOut.thread_id).order_by(TapOut.id.desc())
    return [(tap_out, thread) for tap_out, thread in session.execute(query)]


def open_pleas(session: Session) -> Sequence[Plea]:
    return session.scalars(select(Plea).where(Plea.ended_at.is_(None)).order_by(Plea.id)).all()


def opt_outs(session: Session, person_ids: Collection[int]) -> dict[int, str]:
    query = select(Person.id, Person.opt_outs).where(Person.id.in_(person_ids), Person.opt_outs != "")
    return {row.id: row.opt_outs for row in session.execute(query)}


def waived(session: Session, letter_ids: Collection[int]) -> set[int]:
    """Those of these letters that need no reply."""
    return set(session.scalars(select(WaivedReply.letter_id).where(WaivedReply.letter_id.in_(letter_ids))))
