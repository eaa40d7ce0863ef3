"""A message as the gateway sees it once it is parsed, and the limits on its size."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

# An address in running text. It never starts with a quotation mark, nor ends with a sentence's full stop.
WRITTEN_ADDRESS = re.compile(r"(?<![\w.+-])\w[\w.+'-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){0,8}+")


class OverLimit(Exception):
    """The message is past a stated limit. The text names the limit and is safe to show its sender."""


@dataclass(frozen=True)
class Mailbox:
    name: str
    address: str  # Always lower case.


@dataclass(frozen=True)
class Attachment:
    filename: str
    content_type: str
    content: bytes
    content_id: str | None = None
    inline: bool = False
    charset: str | None = None

    @property
    def bare_id(self) -> str:
        """Return the Content-ID without its angle brackets, as a `cid:` link names it."""
        return (self.content_id or "").strip("<> ")


@dataclass(frozen=True)
class Content:
    """What a reader sees."""

    subject: str
    text: str
    html: str | None = None
    attachments: tuple[Attachment, ...] = ()


class Automatic(StrEnum):
    BOUNCE = "bounce"
    AUTO_REPLY = "auto-reply"
    RECEIPT = "receipt"


class Section(StrEnum):
    NEW = "new"
    SIGNATURE = "signature"
    BOILERPLATE = "boilerplate"  # A warning or a disclaimer that a server added.
    QUOTED = "quoted"
    FORWARDED = "forwarded"


@dataclass(frozen=True)
class Segment:
    """A run of the body. Quoted and forwarded runs include their attribution, without `>` marks."""

    section: Section
    text: str
    added: bool = False  # Typed inside or below a quote, with nothing to mark it.


@dataclass(frozen=True)
class Mail:
    """One message, read. Message IDs keep their angle brackets."""

    senders: tuple[Mailbox, ...]
    to: tuple[Mailbox, ...]
    cc: tuple[Mailbox, ...]
    message_id: str | None
    in_reply_to: str | None
    references: tuple[str, ...]
    headers: tuple[tuple[str, str], ...]  # Lower-case names and unfolded values, top first.
    content: Content  # With no plain part, `text` is the HTML as text.
    segments: tuple[Segment, ...]
    html_segments: tuple[Segment, ...]  # The HTML part, which need not say the same; empty without one.
    automatic: Automatic | None
    forward: bool

    @cached_property
    def new_text(self) -> str:
        return self.text_of(Section.NEW)

    def text_of(self, *sections: Section) -> str:
        return "\n\n".join(segment.text for segment in self.segments if segment.section in sections)

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name.lower()), None)


MEGABYTE = 1024 * 1024

MAX_MESSAGE_BYTES = 25 * MEGABYTE
# Encoding makes files a third larger, and people count them as their computer does.
TOO_LARGE = (
    f"The message is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB as mail, "
    f"which is about {MAX_MESSAGE_BYTES * 57 // 78 // MEGABYTE} MB of files."
)
MAX_MESSAGE_LINES = 1_000_000
MAX_HEADER_BYTES = 256 * 1024
MAX_RECIPIENTS = 500
MAX_MIME_DEPTH = 20
MAX_PARTS = 200
MAX_TEXT_CHARACTERS = 2_000_000
MAX_TEXT_LINES = 100_000
MAX_HTML_TAGS = 200_000
MAX_HTML_DEPTH = 1_000

# Past one of these an attachment is reported as unreadable; its message is not refused.
MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_PAGES = 200
MAX_SCANNED_PAGES = 20
MAX_PIXELS = 120_000_000
MAX_ATTACHED_DEPTH = 5
FILE_SECONDS = 30  # For each file, besides its pictures.
PICTURE_SECONDS = 60
OCR_SECONDS = 120  # For all the pictures of one letter.
EXTRACTION_MEMORY_BYTES = 2048 * MEGABYTE


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise OverLimit(f"The message is over the limit of {limit:,} {what}.")


def check_size(raw: bytes) -> None:
    if len(raw) > MAX_MESSAGE_BYTES:
        raise OverLimit(TOO_LARGE)
    check_limit(max(raw.count(b"\n"), raw.count(b"\r")), MAX_MESSAGE_LINES, "lines")


def check_text(text: str) -> None:
    check_limit(len(text), MAX_TEXT_CHARACTERS, "characters of text")
    check_limit(text.count("\n"), MAX_TEXT_LINES, "lines of text")
