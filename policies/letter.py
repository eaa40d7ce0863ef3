"""A letter as the policies see it: plain facts, with no mail and no database behind them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from policies.disclosure.circulation import NOBODY, Holder, Origin
from policies.disclosure.words import Page, Words, split_words


@dataclass(frozen=True)
class Recipient:
    """Anyone addressed but staff and the sender. One who is unmet looks just like one who does not exist."""

    handle: str
    address: str
    name: str
    holder: Holder = NOBODY
    met: bool = False
    blind: bool = False
    npc: bool = False

    @classmethod
    def unmet(cls, handle: str, address: str, *, blind: bool) -> "Recipient":
        return cls(handle, address, address, blind=blind)


class Layer(Enum):
    NEW = auto()
    ASIDE = auto()  # A subject or a signature: the sender's own, but the same from letter to letter.
    BOILERPLATE = auto()  # A server's disclaimer, which is the same for all its users.
    QUOTE = auto()  # Behind quote marks, with no line that says whose it is.
    HISTORY = auto()
    FORWARD = auto()

    @property
    def is_own(self) -> bool:
        return self in (Layer.NEW, Layer.ASIDE, Layer.BOILERPLATE)


class Zone(NamedTuple):
    start: int
    end: int
    layer: Layer
    text: str


class Form(Enum):
    DOCUMENT = auto()
    EMAIL = auto()
    PICTURE = auto()
    LOGO = auto()
    OTHER = auto()


@dataclass(frozen=True)
class File:
    place: int
    name: str
    form: Form
    unreadable: str = ""  # Why, if it is.
    familiar: bool = False  # Every reader has had this very file, as when a reply carries a picture back.


@dataclass(frozen=True, eq=False)
class Part:
    """The subject, one version of the body, or the text of a file."""

    text: str
    words: Words
    zones: Sequence[Zone]
    file: File | None = None

    @classmethod
    def of(cls, runs: Iterable[tuple[Layer, str]], file: File | None = None) -> "Part":
        words: list[bytes] = []
        zones = []
        for layer, text in runs:
            start = len(words)
            words += split_words(text)
            zones.append(Zone(start, len(words), layer, text))
        return cls("\n".join(zone.text for zone in zones), words, zones, file)

    def zone_at(self, position: int) -> Zone:
        return self.zones[bisect_right(self.zones, position, key=lambda zone: zone.end)]

    @cached_property
    def page(self) -> Page:
        return Page(self.text)


@dataclass(frozen=True)
class Provenance:
    """Where some words came from."""

    # How the sender came by them. None if the gateway never gave them to the sender.
    given_as: Origin | None
    title: str
    text_id: int | None


@dataclass(frozen=True)
class Exposure:
    """A passage of somebody else's private words, on its way to a reader who never had them."""

    part: Part
    start: int
    end: int
    layer: Layer
    provenance: Provenance
    readers: tuple[Recipient, ...]
    # The stored text, and the range of its words that the passage repeats.
    source: tuple[str, int, int] | None = None

    @property
    def words(self) -> Words:
        return self.part.words[self.start : self.end]

    @property
    def passage(self) -> str:
        return self.part.page.passage(self.start, self.end)

    @property
    def in_picture(self) -> bool:
        return self.part.file is not None and self.part.file.form in (Form.PICTURE, Form.LOGO)


class PassedFile(NamedTuple):
    """A file that the gateway delivered, on its way to a reader who never had it."""

    file: File
    provenance: Provenance
    readers: tuple[Recipient, ...]
    layer: Layer | None  # Where the letter shows it, if it is a picture in the body.


class TellingFile(NamedTuple):
    """A file that gives a real person away, and cannot be masked."""

    place: int
    name: str
    owner: str | None  # The character whose real address it holds, or None for its writer's real name.
    own: bool  # Whether that person is its writer.


class OrderBlock(NamedTuple):
    text: str
    file: File | None = None


@dataclass(frozen=True)
class Letter:
    recipients: Sequence[Recipient]
    by_control: bool = False
    forward: bool = False  # A forward of nothing but shareable text does not count.
    parts: Sequence[Part] = ()
    files: Sequence[File] = ()
    exposures: Sequence[Exposure] = ()
    passed_files: Sequence[PassedFile] = ()
    order_blocks: Sequence[OrderBlock] = ()
    telling_files: Sequence[TellingFile] = ()
    # Private mail is not looked into, so only the facts below are known of it.
    private: bool = False
    unknown: Sequence[Recipient] = ()  # Addresses that belong to nobody.
    strangers: Sequence[str] = ()  # Characters whom a Control's letter would introduce.
    absent: Sequence[str] = ()  # Recipients whom nobody plays.
    outsiders: Sequence[str] = ()  # Whose real addresses it also went to; empty for one outside the cast.

    @property
    def readers(self) -> list[Recipient]:
        return readers_among(self.recipients)


def readers_among(recipients: Sequence[Recipient]) -> list[Recipient]:
    """Return the recipients from whom there are secrets. An NPC is played by a Control, who sees all."""
    return [recipient for recipient in recipients if not recipient.npc]
