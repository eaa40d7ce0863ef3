"""Everything that the game says by mail: threads, letters, flags, and the whole messages behind them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gateway.store.tables.base import Base, PackedProse


class Kind(StrEnum):
    LETTER = "letter"  # Written by a person, and relayed.
    BRIEFING = "briefing"
    HANDBOOK = "handbook"
    ANNOUNCEMENT = "announcement"
    RULING = "ruling"  # The ruleset's mail: welcomes, turn emails, receipts, results, dice.
    NOTICE = "notice"  # The gateway's word to one person about their own mail.
    ALERT = "alert"  # For staff only. A reply to it reaches no player.


class Status(StrEnum):
    SENT = "sent"
    HELD = "held"
    PAUSED = "paused"  # By a Tap Out.
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"


class Privacy(StrEnum):
    GAME = "game"
    OUT_OF_CHARACTER = "out of character"  # Between a player and a Control; no copies, no fingerprints.
    SAFETY = "safety"  # Closed to everyone but the Safety Officer.


class Thread(Base):
    __tablename__ = "threads"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[Kind]  # Of its first letter.
    subject: Mapped[str]
    privacy: Mapped[Privacy] = mapped_column(default=Privacy.GAME)
    # `[Alda Venn, Bram Holt]`, fixed once: mail apps start a new thread when a subject changes.
    tag: Mapped[str] = mapped_column(default="")
    last_at: Mapped[datetime] = mapped_column(index=True)


REPORT = "report"  # The `purpose` of a player's report, and the name of its flag.
BLIND_COPY = "blind copy"  # The `purpose` of a Bcc that arrived after its letter, which is `about_id`.


class Letter(Base):
    __tablename__ = "letters"
    __table_args__ = (
        Index(None, "status", "id"),
        Index(None, "kind", "id"),
        Index(None, "sender_id", "id"),
        Index(None, "person_id", "id"),
        # These two find the private mail that all other mail is compared with.
        Index(None, "privacy", "kind"),
        Index(None, "purpose"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[Kind]
    status: Mapped[Status]
    privacy: Mapped[Privacy] = mapped_column(default=Privacy.GAME)
    thread_id: Mapped[int] = mapped_column(ForeignKey("threads.id"), index=True)
    thread: Mapped[Thread] = relationship()
    parent_id: Mapped[int | None] = mapped_column(ForeignKey("letters.id"))
    written_at: Mapped[datetime]
    turn: Mapped[int | None] = mapped_column(index=True)
    # The voice, and the person behind it. Both are empty when the gateway speaks.
    sender_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    # Ours, and the writer's own. The writer's names their provider, so only they see it again.
    message_id: Mapped[str] = mapped_column(unique=True)
    own_message_id: Mapped[str | None] = mapped_column(index=True)
    # Earlier letters of the thread, oldest first, cut to the root and the latest few.
    ancestors: Mapped[list[int]] = mapped_column(default=list)
    # The inbox row that holds the original. No foreign key, as the inbox points here.
    inbound_id: Mapped[int | None]
    # For the gateway's own mail: the wording used, and the row that an answer would be about.
    purpose: Mapped[str | None]
    about_id: Mapped[int | None]
    # For the gateway's own mail: the person's letter that led to it, even through other notices.
    behind_id: Mapped[int | None]
    # For a handbook or an announcement: whose it is.
    region: Mapped[str | None]
    # Handles of the groups and regions that it was addressed to. Their members are among its parties.
    groups: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    # Handles among its recipients that belong to nobody.
    unknown: Mapped[list[str]] = mapped_column(default=list)
    trimmed: Mapped[bool] = mapped_column(default=False)
    # Something that kept it waiting has changed, so it is due another look.
    recheck: Mapped[bool] = mapped_column(default=False)
    attachment_names: Mapped[list[str]] = mapped_column(default=list)
    # What the masker replaced, real details and all, for staff alone. None in a letter of the first release.
    substitutions: Mapped[list[dict[str, str]] | None] = mapped_column(JSON(none_as_null=True))
    subject: Mapped[str]
    # Last, so that lists do not read past it. As delivered, or as it would be; real names are gone.
    text: Mapped[str] = mapped_column("packed_text", PackedProse, key="text")

    def is_named_by(self, message_id: str | None) -> bool:
        """Say whether this is its Message-ID, as the gateway sent it or as its writer did."""
        return message_id is not None and message_id in (self.message_id, self.own_message_id)

    @property
    def is_report(self) -> bool:
        return self.purpose == REPORT

    @property
    def is_blind_copy(self) -> bool:
        return self.purpose == BLIND_COPY


class Seat(StrEnum):
    FROM = "from"
    TO = "to"
    CC = "cc"
    BCC = "bcc"
    ADDED = "added"  # A Control whom the gateway put in Cc.


class Party(Base):
    """A character on a letter."""

    __tablename__ = "parties"
    __table_args__ = (Index(None, "character_id", "letter_id"),)

    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), primary_key=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    seat: Mapped[Seat]
    # Who played or voiced them at the time.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))


class HandoutDigest(Base):
    """Stands for a handout's words, so that the same file is known if Control gives it again."""

    __tablename__ = "handout_digests"

    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)


class Verdict(StrEnum):
    OPEN = "open"
    RELEASED = "released"
    TRIMMED = "trimmed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    DISMISSED = "dismissed"  # Control has seen a flag that held nothing.
    LAPSED = "lapsed"  # Its cause went away, as when a contact is unlocked.


class Flag(Base):
    __tablename__ = "flags"
    __table_args__ = (Index(None, "verdict", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), index=True)
    policy: Mapped[str]
    held: Mapped[bool]
    raised_at: Mapped[datetime]
    # `policies.policy.Evidence`, for Control's eyes only.
    evidence: Mapped[dict[str, Any]]
    # `policies.policy.Remedy`: what trimming takes out, whatever has changed since. None unless held.
    remedy: Mapped[dict[str, Any] | None]
    verdict: Mapped[Verdict] = mapped_column(default=Verdict.OPEN)
    settled_at: Mapped[datetime | None]
    settled_by: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    reason: Mapped[str] = mapped_column(default="")
    # When Control was told by mail that it is waiting.
    chased_at: Mapped[datetime | None]


class SafetyCall(Base):
    """A player's words that ask, or may ask, for a scene to stop."""

    __abstract__ = True

    id: Mapped[int] = mapped_column(primary_key=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    thread_id: Mapped[int | None] = mapped_column(ForeignKey("threads.id"), index=True)
    person_id: Mapped[int | None]  # Who played them at the time.
    # Who was alerted. Only they and the Safety Officer may read `words`.
    alerted_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))
    alerted_person_id: Mapped[int | None]  # Who held that post at the time.
    at: Mapped[datetime]
    words: Mapped[str] = mapped_column(default="")
    ended_at: Mapped[datetime | None]


class TapOut(SafetyCall):
    __tablename__ = "tap_outs"

    # The thread that it answered. `thread_id` is that too, unless it is one that never pauses.
    said_in_id: Mapped[int | None]
    # The thread went on without this player, who gets no more of it.
    left_thread: Mapped[bool] = mapped_column(default=False)


class Plea(SafetyCall):
    """Words that may be a Tap Out. It ends when a human has decided."""

    __tablename__ = "pleas"

    inbound_id: Mapped[int] = mapped_column(ForeignKey("inbox.id"))
    upheld: Mapped[bool] = mapped_column(default=False)


class _Message(Base):
    """Only `gateway.store.messages` reads and writes these. `gateway.store.packing` describes their bytes."""

    __abstract__ = True

    # The letter whose text it was packed against, if any. A trigger refuses to change that text.
    base_id: Mapped[int | None]
    packed: Mapped[bytes]


class RawMail(_Message):
    """Apart from `inbox`, so that a change of fate never rewrites megabytes."""

    __tablename__ = "raw_mail"

    inbound_id: Mapped[int] = mapped_column(ForeignKey("inbox.id"), primary_key=True)


class Body(_Message):
    """A letter's MIME headers and body, stored once for all its copies."""

    __tablename__ = "bodies"

    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), primary_key=True)
    size: Mapped[int]  # Unpacked.


class SharedFile(Base):
    """An attachment, stored once however many messages carry it."""

    __tablename__ = "shared_files"

    digest: Mapped[str] = mapped_column(primary_key=True)
    packed: Mapped[bytes]
