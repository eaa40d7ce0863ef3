"""The text that is gathered from one attachment and all that it contains, within limits."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from zipfile import ZipFile, ZipInfo

from gateway.files.text import unix_lines
from gateway.mail import message

MOST_REASONS = 3
MOST_ADDRESSES = 5000
NO_OCR = "Tesseract is not installed, so text in pictures cannot be read."
SLOW_OCR = "Reading the pictures took longer than the limit allows."

_DOMAIN = re.compile(r"@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_LOCAL_BACKWARDS = re.compile(r"[\w.+'-]{1,64}")
_LINK = re.compile(r"https?://[!#-;=?-~]{1,2000}")


class Unreadable(Exception):
    """Its text is a sentence for Control."""


@dataclass
class Collector:
    ocr_until: float | None = None  # On the monotonic clock. None without Tesseract.
    pieces: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    characters: int = 0
    unpacked: int = 0
    # Whether the file now being read is beyond the masker's reach, and the addresses seen in such files.
    sealed: bool = False
    addresses: set[str] = field(default_factory=set)

    @property
    def ocr_seconds(self) -> float:
        return 0 if self.ocr_until is None else max(0, self.ocr_until - time.monotonic())

    @property
    def why_no_ocr(self) -> str:
        return NO_OCR if self.ocr_until is None else "" if self.ocr_seconds else SLOW_OCR

    @property
    def text(self) -> str:
        return "\n\n".join(self.pieces)

    @property
    def unreadable(self) -> str:
        return " ".join(self.reasons)

    def add(self, text: str) -> None:
        room = max(0, message.MAX_TEXT_CHARACTERS - self.characters)
        self.characters += len(text)
        self.look_for_addresses(text)
        if kept := unix_lines(text[:room]).replace("\x00", "").strip():
            self.pieces.append(kept.encode(errors="replace").decode())
        if len(text) > room:
            raise Unreadable(f"It is over the limit of {message.MAX_TEXT_CHARACTERS:,} characters of text.")

    def look_for_addresses(self, text: str) -> None:
        """Gather every address, as the child is not told the cast's, and each link that may spell one."""
        if not self.sealed:
            return
        found = {link for link in _LINK.findall(text) if "40" in link or "_" in link}
        for domain in _DOMAIN.finditer(text):
            if local := _LOCAL_BACKWARDS.match(text[max(0, domain.start() - 64) : domain.start()][::-1]):
                found.add(local[0][::-1] + domain[0])
        if len(self.addresses) + len(found) > MOST_ADDRESSES:
            self.note(f"It is over the limit of {MOST_ADDRESSES:,} addresses and links.")
        self.addresses.update(sorted(found)[: MOST_ADDRESSES - len(self.addresses)])

    def look_through(self, data: bytes) -> None:
        """Look for addresses in bytes of any encoding. Without its zeros, UTF-16 reads as ASCII."""
        if self.sealed:
            text = data.decode("ascii", "replace")
            self.look_for_addresses(text)
            if "@\0" in text:
                self.look_for_addresses(text.replace("\0\0", " ").replace("\0", ""))

    def note(self, reason: str) -> None:
        if reason not in self.reasons and len(self.reasons) < MOST_REASONS:
            self.reasons.append(reason)

    def unzip(self, archive: ZipFile, entry: ZipInfo) -> bytes:
        if entry.flag_bits & 1:
            raise Unreadable("It is protected by a password.")
        self.unpacked += entry.file_size
        if self.unpacked > message.MAX_UNPACKED_BYTES:
            raise Unreadable(
                f"It unpacks to over the limit of {message.MAX_UNPACKED_BYTES // message.MEGABYTE} MB."
            )
        with archive.open(entry) as file:
            return file.read(entry.file_size)  # No more than it declared, whatever it holds.


EMBEDDED = -1  # The place of a picture that is written into the HTML as a data: URL.


class Holds(StrEnum):
    EMAIL = "email"
    DOCUMENT = "document"
    IMAGE = "image"
    LOGO = "logo"
    OTHER = "other"


@dataclass(frozen=True)
class Extracted:
    place: int  # In the letter's list of attachments, or EMBEDDED.
    filename: str
    kind: Holds
    text: str
    unreadable: str  # Why some or all of it could not be read, for Control; empty if all of it was.
    addresses: Sequence[str] = ()  # Those that stand where they cannot be masked.
    digest: str = ""  # Of the file without its metadata, which is how a reply will carry it back.
