"""Mail as it arrived and what became of it, and how the gateway stands with its mail servers."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base
from gateway.store.tables.letters import Privacy


class Source(StrEnum):
    SMTP = "smtp"
    IMAP = "imap"
    ADMIN = "admin"


class Fate(StrEnum):
    # On its way.
    CHECKING = "checking the sender"
    NEW = "new"
    EXTRACTING = "reading attachments"
    # Settled, for now.
    RELAYED = "relayed"
    HELD = "held"
    ENTERED = "entered"
    ANSWERED = "answered"
    UNCONFIRMED = "awaiting confirmation"
    FOR_CONTROL = "waiting for Control"
    FAILED = "could not be processed"
    IGNORED = "ignored"


class Wait(StrEnum):
    """Why a message that has been routed once is still in the inbox."""

    HOURLY_LIMIT = "hourly limit"
    ATTACHMENTS = "attachments"
    EARLIER_LETTER = "earlier letter"
    EARLIER_COPY = "earlier copy"
    CURFEW = "curfew"


# The `not_before` of what waits out a curfew, since nobody knows when Control will release the turn.
AFTER_THE_CURFEW = datetime(3000, 1, 1, tzinfo=UTC)
TRUSTED = "a trusted peer"  # The `proof` of mail that needs no check.
UNREAD = (Fate.CHECKING, Fate.NEW, Fate.EXTRACTING)
STRANDED = (Fate.UNCONFIRMED, Fate.FOR_CONTROL, Fate.FAILED)


class Inbound(Base):
    __tablename__ = "inbox"
    __table_args__ = (Index(None, "fate", "id"), Index(None, "person_id", "received_at"))

    id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[Source]
    # By the game's mail server: never the Date header or the time of a poll.
    received_at: Mapped[datetime]
    size: Mapped[int] = mapped_column(default=0)
    # Who may see this row. Known from the envelope at first, since a message may never become a letter.
    privacy: Mapped[Privacy] = mapped_column(default=Privacy.GAME)
    envelope_from: Mapped[str]
    envelope_to: Mapped[list[str]]
    peer_ip: Mapped[str | None]
    helo: Mapped[str | None]
    # Whether the From address is proved to be the writer's, and how or why not.
    verified: Mapped[bool] = mapped_column(default=False)
    proof: Mapped[str] = mapped_column(default="")
    fate: Mapped[Fate]
    reason: Mapped[str] = mapped_column(default="")
    attempts: Mapped[int] = mapped_column(default=0)
    waits_for: Mapped[Wait | None]
    not_before: Mapped[datetime | None]
    # The earlier message that must go first.
    behind_id: Mapped[int | None]
    # The writer. Set beforehand when the admin, a confirmation or Control vouches for them.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    subject: Mapped[str] = mapped_column(default="")
    # The same for every copy of one letter.
    identity: Mapped[str | None] = mapped_column(index=True)
    # Whether the ruleset has had it.
    submitted: Mapped[bool] = mapped_column(default=False)
    # Private mail does not wait for its files to be read, so they are read after it has gone.
    files_unread: Mapped[bool] = mapped_column(default=False, server_default=false(), index=True)
    letter_id: Mapped[int | None] = mapped_column(ForeignKey("letters.id"), index=True)


class Extraction(Base):
    """The text found in a message's attachments."""

    __tablename__ = "extractions"

    inbound_id: Mapped[int] = mapped_column(ForeignKey("inbox.id"), primary_key=True)
    found: Mapped[dict[str, Any]]


class ReadFile(Base):
    """The last message whose extraction holds a file's text, so that the file is not read again."""

    __tablename__ = "read_files"

    digest: Mapped[str] = mapped_column(primary_key=True)
    inbound_id: Mapped[int] = mapped_column(ForeignKey("inbox.id"))


class Link(StrEnum):
    GATEWAY = "gateway"
    SENDING = "sending"
    MAILBOX = "mailbox"
    BACKUPS = "backups"


class LinkState(Base):
    """Kept here so that commands and other machines can show it."""

    __tablename__ = "link_states"

    link: Mapped[Link] = mapped_column(primary_key=True)
    # What is wrong and how to mend it, in plain words. Empty when all is well.
    trouble: Mapped[str]
    # Whether the server answered and said no, which is unlikely to pass by itself.
    refused: Mapped[bool] = mapped_column(default=False, server_default=false())
    since: Mapped[datetime]
    # When it was last known to work. For the mailbox, all mail received by then has been read.
    worked_at: Mapped[datetime | None]


class FolderCursor(Base):
    """How far a folder of the mailbox has been read (RFC 9051 §2.3.1.1)."""

    __tablename__ = "folder_cursors"

    account: Mapped[str] = mapped_column(primary_key=True)
    folder: Mapped[str] = mapped_column(primary_key=True)
    validity: Mapped[int] = mapped_column(BigInteger)
    last_uid: Mapped[int] = mapped_column(BigInteger)


class FetchedMail(Base):
    """A message taken from the mailbox, known again when it is moved or renumbered."""

    __tablename__ = "fetched_mail"

    digest: Mapped[str] = mapped_column(primary_key=True)


class SignedMail(Base):
    """A message proved by its signature. A true copy shares both digests; a doctored replay, the first."""

    __tablename__ = "signed_mail"

    signed: Mapped[str] = mapped_column(primary_key=True)
    unsigned: Mapped[str]
