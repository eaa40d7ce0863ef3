"""Queries behind the admin: its keys, NPCs' letters and opinions, digests, notes, versions and flags."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import delete, exists, func, or_, select
from sqlalchemy.orm import Session, aliased

from gateway.store.archive import Page, Reader, involves, readable
from gateway.store.database import Unindexed
from gateway.store.tables.admin import AccessKey, DigestMark, KeyKind, Opinion, Version, WaivedReply
from gateway.store.tables.cast import Character, Role, Standing
from gateway.store.tables.inbox import Inbound, Source
from gateway.store.tables.letters import Flag, Kind, Letter, Party, Privacy, Seat, Status, TapOut, Verdict
from gateway.store.tables.outbox import Delivery

HORIZON = 30_000  # Letters; three times a usual game. An older debt lapses, which bounds the query.


def unanswered(session: Session, npc_ids: Collection[int]) -> list[tuple[int, int]]:
    """List NPC and letter, oldest first, for each player's last letter in a thread that has no answer.

    An NPC in Cc is only listening. An answer that is still held does not count. Nothing is owed in a thread
    that a Tap Out has paused, nor to a player who has left the thread or the game.
    """
    newest = sa.select(sa.func.max(Letter.id)).correlate(None).scalar_subquery()
    players = sa.select(Character.id).where(
        Character.role == Role.PLAYER, Character.standing == Standing.ACTIVE
    )
    asked = (
        sa.select(
            Party.character_id.label("npc_id"),
            Letter.thread_id,
            Letter.sender_id.label("player_id"),
            sa.func.max(Letter.id).label("letter_id"),
        )
        .join_from(Party, Letter, Letter.id == Unindexed(Party.letter_id))
        .where(Party.character_id.in_(npc_ids), Party.seat == Seat.TO, Party.letter_id > newest - HORIZON)
        .where(Unindexed(Letter.status) == Status.SENT, Letter.privacy == Privacy.GAME)
        .where(Unindexed(Letter.sender_id).in_(players))
        .group_by(Party.character_id, Letter.thread_id, Letter.sender_id)
        .subquery()
        .c
    )
    answered = sa.exists().where(
        Letter.thread_id == asked.thread_id,
        Letter.id > asked.letter_id,
        Unindexed(Letter.sender_id) == asked.npc_id,
        Unindexed(Letter.status) == Status.SENT,
        Party.letter_id == Letter.id,
        Unindexed(Party.character_id) == asked.player_id,
    )
    tapped_out = sa.exists().where(
        TapOut.thread_id == asked.thread_id,
        TapOut.ended_at.is_(None),
        ~TapOut.left_thread | (TapOut.character_id == asked.player_id),
    )
    waived = sa.exists().where(WaivedReply.npc_id == asked.npc_id, WaivedReply.letter_id == asked.letter_id)
    owed = sa.select(asked.npc_id, asked.letter_id).where(~answered, ~tapped_out, ~waived)
    return [(row.npc_id, row.letter_id) for row in session.execute(owed.order_by(asked.letter_id))]


def digest_marks(session: Session) -> dict[int, DigestMark]:
    return {mark.person_id: mark for mark in session.scalars(select(DigestMark))}


def uncopied_letters(session: Session, mark: DigestMark) -> list[int]:
    """List the letters since the mark that were copied but not mailed to this person, oldest first."""
    copied = exists().where(
        Party.letter_id == Letter.id, Party.person_id == mark.person_id, Party.seat != Seat.TO
    )
    mailed = exists().where(Delivery.letter_id == Letter.id, Delivery.person_id == mark.person_id)
    query = select(Letter.id).where(
        (Letter.id > mark.last_letter_id) | Letter.id.in_(mark.waiting),
        Letter.status == Status.SENT,
        Letter.kind != Kind.ALERT,
        Letter.privacy == Privacy.GAME,
        Letter.person_id.is_distinct_from(mark.person_id),
        copied,
        ~mailed,
    )
    return list(session.scalars(query.order_by(Letter.id)))


def waiting_letters(session: Session) -> list[int]:
    """List every held or paused letter, since Controls are added to a letter only when it goes."""
    return list(session.scalars(select(Letter.id).where(Letter.status.in_((Status.HELD, Status.PAUSED)))))


def newest_letter_id(session: Session) -> int:
    return session.scalar(select(func.max(Letter.id))) or 0


def letters_by_thread(session: Session, letter_ids: Sequence[int]) -> list[Letter]:
    query = select(Letter).where(Letter.id.in_(letter_ids)).order_by(Letter.thread_id, Letter.id)
    return list(session.scalars(query))


def opinions(session: Session, npc_id: int) -> list[Opinion]:
    query = select(Opinion).where(Opinion.npc_id == npc_id)
    return list(session.scalars(query.order_by(Opinion.regard.desc(), Opinion.player_id)))


def last_from_admin(session: Session, person_id: int, since: datetime) -> int | None:
    """Return the last message that this person has written in the admin since then."""
    theirs = (Inbound.person_id == person_id, Inbound.received_at >= since, Inbound.source == Source.ADMIN)
    return session.scalar(select(Inbound.id).where(*theirs).order_by(Inbound.id.desc()).limit(1))


def key_with(session: Session, digest: str) -> AccessKey | None:
    return session.scalar(select(AccessKey).where(AccessKey.digest == digest))


def live_keys(session: Session, kind: KeyKind, now: datetime) -> list[AccessKey]:
    unexpired = or_(AccessKey.expires_at.is_(None), AccessKey.expires_at > now)
    query = select(AccessKey).where(AccessKey.kind == kind, unexpired).order_by(AccessKey.id)
    return list(session.scalars(query))


def drop_links(session: Session, digests: Collection[str]) -> None:
    session.execute(delete(AccessKey).where(AccessKey.kind == KeyKind.LINK, AccessKey.digest.in_(digests)))


def drop_links_and_sessions(session: Session, person_id: int) -> None:
    session.execute(
        delete(AccessKey).where(AccessKey.person_id == person_id, AccessKey.kind != KeyKind.TOKEN)
    )


def drop_expired_keys(session: Session, now: datetime) -> None:
    session.execute(delete(AccessKey).where(AccessKey.expires_at <= now))


def sent_alerts(session: Session, purpose: str, since: datetime) -> list[int]:
    """List the alerts with this wording that have been sent."""
    recent = (Letter.kind == Kind.ALERT) & (Letter.purpose == purpose) & (Letter.written_at >= since)
    sent = select(Delivery.id).where(Delivery.letter_id == Letter.id, Delivery.finished_at.is_not(None))
    return list(session.scalars(select(Letter.id).where(recent, sent.exists())))


def person_key(person_id: int) -> str:
    """Name the record of a person's own details, which erasing them must find."""
    return f"person/{person_id}"


def latest_versions(session: Session, record: str, fields: Collection[str], limit: int) -> Sequence[Version]:
    """Return the earlier versions of these fields, newest first."""
    query = select(Version).where(Version.record == record, Version.field.in_(list(fields)))
    return session.scalars(query.order_by(Version.id.desc()).limit(limit)).all()


def forget_versions(session: Session, record: str) -> None:
    session.execute(delete(Version).where(Version.record == record))


def notes_on_characters(session: Session) -> dict[int, str]:
    rows = session.execute(select(Character.id, Character.notes).where(Character.notes != ""))
    return {row.id: row.notes for row in rows}


def opinions_with_notes(session: Session) -> Sequence[Opinion]:
    return session.scalars(select(Opinion).where(Opinion.note != "")).all()


_OTHER = aliased(Flag)


class Tray(StrEnum):
    HELD = "held"
    DELIVERED = "delivered"  # Flagged, but not held.
    SETTLED = "settled"


def _in_tray(reader: Reader, tray: Tray, among: Collection[int] | None) -> sa.Select[int]:
    """Select the IDs of the tray's letters, once for each of their flags."""
    also_open = sa.exists().where(
        _OTHER.letter_id == Flag.letter_id, Unindexed(_OTHER.verdict) == Verdict.OPEN
    )
    which = {
        Tray.HELD: (Flag.verdict == Verdict.OPEN) & Flag.held,
        Tray.DELIVERED: (Flag.verdict == Verdict.OPEN) & ~also_open.where(_OTHER.held),
        Tray.SETTLED: ~also_open,
    }
    letter = sa.exists().where(Letter.id == Flag.letter_id, readable(reader))
    return sa.select(Flag.letter_id).where(
        which[tray], letter if among is None else letter.where(involves(among))
    )


def letters_in(
    session: Session, reader: Reader, tray: Tray, among: Collection[int] | None, past: int | None, limit: int
) -> Page[Letter]:
    """Return a page of the tray: the longest wait first or, if they are settled, the newest."""
    query = _in_tray(reader, tray, among).distinct()
    backwards = tray is Tray.SETTLED
    if past is not None:
        query = query.where(Flag.letter_id < past if backwards else Flag.letter_id > past)
    order = Flag.letter_id.desc() if backwards else Flag.letter_id
    ids = session.scalars(query.order_by(order).limit(limit + 1)).all()
    letters = session.scalars(sa.select(Letter).where(Letter.id.in_(ids[:limit])))
    in_order = sorted(letters, key=lambda letter: letter.id, reverse=backwards)
    return Page(in_order, ids[limit - 1] if len(ids) > limit else None)


def count_in(session: Session, reader: Reader, tray: Tray, among: Collection[int] | None) -> int:
    count = sa.func.count(Flag.letter_id.distinct())
    return session.scalar(_in_tray(reader, tray, among).with_only_columns(count)) or 0


class PastFlag(NamedTuple):
    sender_id: int | None
    letter_id: int
    policy: str
    verdict: Verdict


def flags_of_senders(session: Session, reader: Reader, sender_ids: Collection[int]) -> list[PastFlag]:
    """List the flags on these senders' letters, newest first."""
    query = (
        sa.select(Letter.sender_id, Letter.id, Flag.policy, Flag.verdict)
        .join_from(Flag, Letter, Letter.id == Flag.letter_id)
        .where(Unindexed(Letter.sender_id).in_(sender_ids), readable(reader))
    )
    return [PastFlag(*row) for row in session.execute(query.order_by(Flag.id.desc()))]


def unchased(session: Session, raised_by: datetime, limit: int) -> list[tuple[Flag, Letter]]:
    query = (
        sa.select(Flag, Letter)
        .join(Letter, Letter.id == Flag.letter_id)
        .where(Flag.verdict == Verdict.OPEN, Flag.held, Flag.chased_at.is_(None), Flag.raised_at <= raised_by)
        .where(Letter.privacy == Privacy.GAME)
    )
    return [(flag, letter) for flag, letter in session.execute(query.order_by(Flag.id).limit(limit))]
