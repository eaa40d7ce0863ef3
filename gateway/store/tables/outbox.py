"""Mail waiting to go out, how each delivery went, and what has gone wrong with the mail as a whole."""

from datetime import datetime
from enum import IntEnum, StrEnum

from sqlalchemy import BigInteger, ForeignKey, Index, Integer, false
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base, PackedBytes


class Urgency(IntEnum):
    """Lower goes first when a provider's quota is short."""

    SAFETY = 0
    RULING = 1
    LETTER = 2
    CONTROL_COPY = 3


class Progress(StrEnum):
    QUEUED = "queued"
    PAUSED = "paused"  # By a Tap Out.
    SENT = "sent"
    FAILED = "failed"
    BOUNCED = "bounced"
    CANCELLED = "cancelled"
    # A Control's copy, when the daily limit is short. The digest has a delivery of its own.
    FOR_DIGEST = "for a digest"
    IN_DIGEST = "in a digest"
    ENCLOSED = "enclosed"  # A handout that went inside another mail, which has a delivery of its own.


class Delivery(Base):
    """One letter to one person. The message is `head` followed by the letter's body.

    Deliveries of a letter with equal heads are identical copies, and go in one SMTP transaction.
    """

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "progress", "urgency", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), index=True)
    # The address is looked up when sending, so that a mended one helps mail that is already waiting.
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    # Only on the notice that tells an old address of a change. Nobody is told if that fails.
    address: Mapped[str | None]
    urgency: Mapped[int] = mapped_column(Integer)
    progress: Mapped[Progress]
    queued_at: Mapped[datetime]
    attempts: Mapped[int] = mapped_column(default=0)
    not_before: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    # The smarthost's words. They may name a real address: for Control only.
    error: Mapped[str] = mapped_column(default="")
    # When the game's own provider last bounced it without trying to deliver it.
    blocked_at: Mapped[datetime | None]
    # Whether its failure has been told to its writer and the staff.
    reported: Mapped[bool] = mapped_column(server_default=false())
    head: Mapped[bytes] = mapped_column("packed_head", PackedBytes, key="head")


class Event(StrEnum):
    LIMIT_NOTICE = "limit notice"  # The provider mailed us that it has stopped sending.
    BLOCKED = "blocked"  # The provider's own filter bounces one letter after another.
    OTHER_COPY = "other copy"  # Another copy of the game checked in at our mailbox.
    RESTORE = "restore"
    BACKUP_WANTED = "backup wanted"  # Dice were rolled, or a turn released, since the last.


class Incident(Base):
    """The latest spell of an event."""

    __tablename__ = "incidents"

    event: Mapped[Event] = mapped_column(primary_key=True)
    first_at: Mapped[datetime]
    last_at: Mapped[datetime]


class Alarm(Base):
    """Control has been mailed about this trouble."""

    __tablename__ = "alarms"

    topic: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[datetime]
    # When Control was told that it had passed.
    cleared_at: Mapped[datetime | None]


class CheckIn(Base):
    """A message that this copy of the game sent to its own mailbox. Another copy's is not listed here."""

    __tablename__ = "check_ins"

    token: Mapped[str] = mapped_column(primary_key=True)
    sent_at: Mapped[datetime]


class UnfetchedMail(Base):
    """A message that the mailbox would not hand over. The cursor has passed it, and it is asked for again."""

    __tablename__ = "unfetched_mail"

    account: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    uid: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    validity: Mapped[int] = mapped_column(BigInteger)
    received_at: Mapped[datetime]
    first_tried_at: Mapped[datetime]
    last_tried_at: Mapped[datetime]
    error: Mapped[str]
