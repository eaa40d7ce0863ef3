"""A player's chronicle: their game as one HTML file that needs no network, script or other file.

It is made to be shown to friends. So it holds only the story as that player wrote or was sent it, and none
of their private mail, reports or notices. A letter is shown as text, since its own HTML is not ours to trust.
A story too long for one mail comes in volumes, and only one of them is in memory at a time.
"""

import json
import os
import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from textwrap import shorten
from typing import IO

from markupsafe import Markup

from gateway.errors import Refusal
from gateway.game.audience.belonging import is_between_characters
from gateway.game.audience.matching import RUN, pieces_within
from gateway.game.cast.members import Member
from gateway.game.debrief.mail_export import mail_to_keep
from gateway.game.notice_types import Nature
from gateway.game.outbox import formatting
from gateway.game.ruleset import Deed
from gateway.game.work import Work
from gateway.mail.message import MEGABYTE, Attachment, Mail, OverLimit, Section
from gateway.mail.parse import read_mail
from gateway.mail.pictures import LARGEST_PNG, fit_for_mail
from gateway.mail.subjects import bare_subject
from gateway.store import handouts
from gateway.store.handouts import threads_left_by
from gateway.store.letters import Parties
from gateway.store.messages import body_of
from gateway.store.tables.letters import Kind, Letter, Seat, Status
from policies.disclosure.words import SURE_RUN, Phrases, split_words

MOST_BYTES = formatting.MOST_PICTURE_BYTES
FULL_VOLUME = 4 * MEGABYTE  # That is some 700,000 words, and leaves room for pictures.
MARKUP_BYTES = 300  # Around each mail.
SHRINKAGE = 8  # A picture can be made about this many times lighter, and still be worth seeing.
LONGEST_QUOTE = 300
WIDTHS = (1200, 900, 640, 440, 280, 160)  # In pixels. Pictures take the first at which they all fit.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BODY = re.compile(r"<body[^>]*>(.*)</body>", re.DOTALL)
# Only in our own tags: a quotation mark that somebody typed has been escaped.
_SOURCE = re.compile(r' src="cid:([^"]+)"')
Passages = Sequence[tuple[bool, str]]  # Whether each is quoted, and its words.


@dataclass(frozen=True)
class Shown:
    """One mail."""

    sender: Member | None
    readers: list[str]
    at: datetime
    passages: Passages = ()
    html: Markup | None = None  # In their place, where the gateway did the formatting.
    pictures: Sequence[Attachment] = ()
    files: Sequence[str] = ()

    @property
    def size(self) -> int:
        """Estimate the least room that it can be given in the page, in bytes."""
        words = self.html or "".join(words for _, words in self.passages)
        pictures = sum(len(picture.content) for picture in self.pictures)
        return MARKUP_BYTES + len(words.encode(errors="replace")) + pictures // SHRINKAGE


@dataclass
class Exchange:
    """One thread's mail in one turn."""

    kind: Kind
    subject: str
    mail: list[Shown] = field(default_factory=list)

    @property
    def voices(self) -> list[str]:
        return list(dict.fromkeys(each.sender.name for each in self.mail if each.sender))


@dataclass
class Chapter:
    # By thread.
    papers: dict[int, Exchange] = field(default_factory=dict)
    letters: dict[int, Exchange] = field(default_factory=dict)
    news: dict[int, Exchange] = field(default_factory=dict)
    deeds: list[Deed] = field(default_factory=list)

    def shelf_for(self, letter: Letter, *, has_turns: bool) -> dict[int, Exchange]:
        if letter.kind in (Kind.BRIEFING, Kind.HANDBOOK):
            return self.papers
        return self.letters if letter.kind is Kind.LETTER or not has_turns else self.news


@dataclass
class Volume:
    number: int
    pictures: dict[str, Attachment]  # By Content-ID.
    # By turn; 0 is before the first.
    chapters: dict[int, Chapter] = field(default_factory=lambda: defaultdict(Chapter))
    size: int = 0

    def add(self, letter: Letter, shown: Shown, *, has_turns: bool) -> None:
        shelf = self.chapters[letter.turn or 0].shelf_for(letter, has_turns=has_turns)
        exchange = shelf.setdefault(letter.thread_id, Exchange(letter.kind, bare_subject(letter.subject)))
        exchange.mail.append(shown)
        self.size += shown.size


class LettersRead:
    """The passages of the letters that earlier chronicles showed, in a file so that memory does not grow.

    Most letters are in several chronicles, and parsing them is half of the work.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: dict[Hashable, int] = {}

    def recall(self, key: Hashable) -> Passages | None:
        if (place := self._places.get(key)) is None:
            return None
        self._file.seek(place)
        return [(quoted, words) for quoted, words in json.loads(self._file.readline())]

    def keep(self, key: Hashable, passages: Passages) -> None:
        self._places[key] = self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps(passages).encode() + b"\n")


def chronicle_of(work: Work, player: Member, read: LettersRead) -> Iterator[Attachment]:
    """Yield its volumes, of which most have one. Like any file, each is masked when it is mailed."""
    deeds, illustrations = _deeds(work, player)
    volume = Volume(1, dict(illustrations))
    told: set[int] = set()
    zone = work.game.ruleset.zone
    if player.person_id:
        zone = work.cast.people[player.person_id].zone(zone)
    for letter, parties in _open_mail(work, player):
        if volume.size > FULL_VOLUME:
            # A turn's deeds follow the last of its letters.
            turns_over = range(letter.turn or 0)
            yield _as_file(work, player, volume, [each for each in deeds if each.turn in turns_over])
            deeds = [each for each in deeds if each.turn not in turns_over]
            volume = Volume(volume.number + 1, dict(illustrations))
        # A note to Control has the turn email or receipt under it, which is no part of the story.
        hides_parent = letter.parent_id in told or not is_between_characters(work, letter, parties)
        sender = work.cast[letter.sender_id] if letter.sender_id else None
        shown = Shown(sender, _readers(work, player, letter, parties), letter.written_at.astimezone(zone))
        shown = _filled(work, shown, letter, volume.pictures, hides_parent, read)
        volume.add(letter, shown, has_turns=bool(work.game.ruleset.turns))
        told.add(letter.id)
    yield _as_file(work, player, volume, deeds, is_last=True)


def _deeds(work: Work, player: Member) -> tuple[list[Deed], dict[str, Attachment]]:
    """Return what the ruleset has to tell, and the pictures in that."""
    pictures: dict[str, Attachment] = {}
    texts = formatting.Texts(work)
    deeds = [
        replace(deed, outcome=texts.add(deed.outcome), picture=deed.picture and _kept(deed.picture, pictures))
        for deed in work.game.ruleset.chronicle(work, player)
    ]
    return deeds, pictures | {picture.bare_id: picture for picture in texts.pictures}


def _as_file(
    work: Work, player: Member, volume: Volume, deeds: list[Deed], *, is_last: bool = False
) -> Attachment:
    ending: list[Deed] = []
    for deed in deeds:
        (ending if deed.turn is None else volume.chapters[deed.turn].deeds).append(deed)
    is_whole = is_last and volume.number == 1
    values = {
        "game": work.game.settings.name,
        "has_turns": bool(work.game.ruleset.turns),
        "contact_locks": work.game.ruleset.contact_locks,
        "you": player,
        "volume": None if is_whole else volume.number,
        "is_last": is_last,
        "chapters": dict(sorted(volume.chapters.items())),
        "ending": ending,
    }
    page = work.game.wording.page("debrief/chronicle.html", values)
    page = _with_pictures(page, volume.pictures, room=MOST_BYTES - len(page.encode(errors="replace")))
    name = f"chronicle-{player.handle}" if is_whole else f"chronicle-{player.handle}-{volume.number}"
    return Attachment(f"{name}.html", "text/html", page.encode(errors="replace"), charset="utf-8")


def _filled(
    work: Work,
    shown: Shown,
    letter: Letter,
    pictures: dict[str, Attachment],
    hides_parent: bool,
    read: LettersRead,
) -> Shown:
    """Give one mail its words and files, and add its pictures to `pictures`."""
    key = (letter.id, hides_parent, work.cast.revision)  # An erasure rewrites letters, and revises the cast.
    if (passages := read.recall(key)) is not None:
        return replace(shown, passages=passages)
    mail = _read(work, letter)
    above = work.session.get_one(Letter, letter.parent_id).text if letter.parent_id and hides_parent else None
    passages, attached = _passages(letter, mail, above), mail.content.attachments
    ours = letter.kind is not Kind.LETTER and _BODY.search(mail.content.html or "")
    if not (ours or attached):
        read.keep(key, passages)
    drawn = [each for each in attached if each.content_type in _PICTURES]
    if ours:
        pictures |= {each.bare_id: each for each in drawn if each.content_id}
        loose = [each for each in drawn if not each.content_id]
    else:
        # A reply carries the pictures of what it quotes.
        loose = [each for each in drawn if not (each.inline and _digest(each) in pictures)]
    return replace(
        shown,
        passages=passages,
        html=Markup(ours[1]) if ours else None,
        pictures=[_kept(each, pictures) for each in loose],
        files=[each.filename for each in attached if each.content_type not in _PICTURES],
    )


def _open_mail(work: Work, player: Member) -> Iterator[tuple[Letter, Parties]]:
    """Yield the story, oldest first. Whom a letter was addressed to decides that, and never its wording."""
    left = threads_left_by(work.session, player.person_id)
    closed: set[int | None] = set()
    for kept, parties in mail_to_keep(work, player, None):
        letter = kept.letter
        # What answers a report or a notice is about the same thing.
        is_aside = letter.kind is Kind.NOTICE or letter.is_report or letter.parent_id in closed
        if is_aside and not is_between_characters(work, letter, parties):
            closed.add(letter.id)
            continue
        is_story = letter.kind is not Kind.RULING or Nature.STORY.covers(work, letter)
        if is_story and letter.status is Status.SENT and letter.thread_id not in left:
            yield letter, parties


def _readers(work: Work, player: Member, letter: Letter, parties: Parties) -> list[str]:
    """Name those whom the player saw on it. Each reader of a handout saw only their own name."""
    names = []
    for party in [] if letter.kind in handouts.KINDS else parties:
        member = work.cast[party.character_id]
        named = party.seat is Seat.TO or (party.seat is Seat.CC and not member.is_staff)
        if named or (party.seat is Seat.BCC and member.id == player.id):
            names.append(member.name)
    return names


def _read(work: Work, letter: Letter) -> Mail:
    try:
        return read_mail(body_of(work.session, letter.id) or b"\r\n" + letter.text.encode())
    except OverLimit:
        return read_mail(b"")


def _passages(letter: Letter, mail: Mail, above: str | None) -> Passages:
    """Return its words as they were delivered, less the history that the page already has in `above`."""
    if letter.kind is not Kind.LETTER:
        return [(False, letter.text.strip())]
    segments = [
        segment
        for segment in mail.html_segments or mail.segments
        if segment.section is not Section.BOILERPLATE and segment.text.strip()
    ]
    last_new = max((at for at, each in enumerate(segments) if each.section is Section.NEW), default=-1)
    passages = []
    # The gateway may have named the writer above the letter, which the chronicle does in its own way.
    byline = mail.content.text.strip().removesuffix(letter.text.strip())
    byline = byline.strip() if byline.endswith("\n\n") else ""
    for at, segment in enumerate(segments):
        text = segment.text.strip("\n").removeprefix(byline).strip("\n")
        if segment.section is Section.QUOTED and above is not None and _repeats(text, above):
            if at > last_new:
                continue
            # A little is kept of what the next lines answer.
            text = shorten(text[: 2 * LONGEST_QUOTE], LONGEST_QUOTE, placeholder="…")
        passages.append((segment.section in (Section.QUOTED, Section.FORWARDED), text))
    return passages


def _repeats(quote: str, letter: str) -> bool:
    """Say whether the quote holds that letter's opening, or is mostly made of its words."""
    quoted, earlier = split_words(quote), split_words(letter)
    if pieces_within(quote, [tuple(earlier[:SURE_RUN])]):
        return True
    return 2 * len(Phrases(RUN, [earlier]).cover(quoted)) > len(quoted)


def _digest(picture: Attachment) -> str:
    return sha256(picture.content).hexdigest()[:16]


def _kept(picture: Attachment, pictures: dict[str, Attachment]) -> Attachment:
    """Keep a picture under an ID that no other has. A camera's is shrunk now, to spare memory."""
    digest = _digest(picture)
    if digest not in pictures:
        small = _shrunk(picture, WIDTHS[0]) if len(picture.content) > LARGEST_PNG else picture
        pictures[digest] = replace(small, content_id=digest)
    return pictures[digest]


def _shrunk(picture: Attachment, width: int) -> Attachment:
    try:
        small = fit_for_mail(picture.filename, picture.content, (width, 2 * width))
    except Refusal:
        return picture
    lighter = min(picture, small, key=lambda each: len(each.content))
    return replace(picture, content_type=lighter.content_type, content=lighter.content)


def _with_pictures(page: str, pictures: dict[str, Attachment], room: int) -> str:
    """Write the pictures into the page (RFC 2397), as large as will fit in a mail.

    Only if they do not fit at the smallest width do the heaviest give way to their captions.
    """
    uses = Counter(use for use in _SOURCE.findall(page) if use in pictures)
    sources = {use: _source(pictures[use]) for use in uses}
    for width in WIDTHS[1:]:
        if sum(len(sources[use]) * times for use, times in uses.items()) <= room:
            break
        # Maps and seals are seldom what fills it, so any picture within its share is left sharp.
        for use in [use for use in uses if len(sources[use]) * uses.total() > room]:
            sources[use] = _source(_shrunk(pictures[use], width))
    for use in sorted(uses, key=lambda use: len(sources[use])):
        room -= len(sources[use]) * uses[use]
        if room < 0:
            del sources[use]
    return _SOURCE.sub(lambda found: sources.get(found[1], ""), page)


def _source(picture: Attachment) -> str:
    return f' src="data:{picture.content_type};base64,{b64encode(picture.content).decode()}"'
