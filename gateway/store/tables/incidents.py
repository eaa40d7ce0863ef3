"""What has gone wrong with the mail as a whole, and what Control has been told of it."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base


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
