"""A player's chronicle: their game as one HTML file that needs no network, script or other file.

It is made to be shown to friends. So it holds only the story as that player wrote or was sent it, and none
of their private mail, reports or notices. A letter is shown as text, since its own HTML is not ours to trust.
"""

import io
import re
import secrets
import time
import zipfile
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from tempfile import TemporaryFile
from textwrap import shorten
from typing import IO
from zoneinfo import ZoneInfo

from markupsafe import Markup, escape

from gateway.errors import Refusal
from gateway.game.audience.belonging import is_between_characters, mail_to_keep
from gateway.game.audience.matching import RUN, pieces_within
from gateway.game.cast.members import Member
from gateway.game.notice_types import Nature
from gateway.game.outbox import formatting
from gateway.game.outbox.copies import check_finished, masker_of
from gateway.game.ruleset import Deed
from gateway.game.work import Work
from gateway.mail.masking import Identity
from gateway.mail.message import Attachment, Content, Mail, OverLimit, Section
from gateway.mail.parse import read_mail
from gateway.mail.pictures import LARGEST_PNG, fit_for_mail
from gateway.mail.subjects import bare_subject
from gateway.store import handouts
from gateway.store.archive import Kept
from gateway.store.handouts import threads_left_by
from gateway.store.letters import Parties
from gateway.store.tables.letters import Kind, Letter, Seat, Status
from policies.disclosure.words import SURE_RUN, Phrases, split_words

MOST_BYTES = formatting.MOST_PICTURE_BYTES
MOST_IN_MEMORY = 1_000_000  # Characters of letters.
LONGEST_QUOTE = 300
WIDTHS = (1200, 900, 640, 440, 280, 160)  # In pixels. Pictures take the first at which they all fit.
_NOBODY = Identity((), (), "", "")
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_BODY = re.compile(r"<body[^>]*>(.*)</body>", re.DOTALL)
# Only in our own tags: a quotation mark that somebody typed has been escaped.
_SOURCE = re.compile(r' src="cid:([^"]+)"')


@dataclass(frozen=True)
class Shown:
    """One mail."""

    sender: Member | None
    readers: list[str]
    at: datetime
    passages: list[tuple[bool, str]]  # Whether it is quoted, and the words.
    html: Markup | None  # In their place, where the gateway did the formatting.
    pictures: list[Attachment]
    files: list[str]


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


class Overflow:
    """Words that wait on disk while a long chronicle is made, so that memory does not grow with the game.

    A mark stands for each passage in the page, and `pieces` puts the words back.
    """

    def __init__(self, work: Work, file: IO[bytes]) -> None:
        self._work, self._file, self._in_memory = work, file, 0
        self._mark = secrets.token_hex(8)
        self.size = 0

    def keep(self, words: str) -> str:
        """Return the words while there is room for them in memory, and after that their mark."""
        if self._in_memory < MOST_IN_MEMORY:
            self._in_memory += len(words)
            return words
        length = self._file.write(_masked(self._work, str(escape(words))).encode(errors="replace"))
        self.size += length
        return f"{self._mark}-{self.size - length}-{length}."

    def pieces(self, page: str) -> Iterator[bytes]:
        done = 0
        for mark in re.finditer(rf"{self._mark}-(\d+)-(\d+)\.", page):
            yield page[done : mark.start()].encode()
            self._file.seek(int(mark[1]))
            yield self._file.read(int(mark[2]))
            done = mark.end()
        yield page[done:].encode()


def chronicle_of(work: Work, player: Member) -> Attachment:
    with TemporaryFile(dir=work.game.home) as file:
        overflow = Overflow(work, file)
        return _as_file(f"chronicle-{player.handle}", _page(work, player, overflow), overflow)


def _page(work: Work, player: Member, overflow: Overflow) -> str:
    chapters: dict[int, Chapter] = defaultdict(Chapter)  # By turn; 0 is before the first.
    pictures: dict[str, Attachment] = {}
    ending: list[Deed] = []
    texts = formatting.Texts(work)
    for deed in work.game.ruleset.chronicle(work, player):
        picture = deed.picture and _kept(deed.picture, pictures)
        told = replace(deed, outcome=texts.add(deed.outcome), picture=picture)
        (ending if deed.turn is None else chapters[deed.turn].deeds).append(told)
    pictures |= {_id_of(picture): picture for picture in texts.pictures}
    for letter, shown in _story_mail(work, player, pictures, overflow):
        shelf = chapters[letter.turn or 0].shelf_for(letter, has_turns=bool(work.game.ruleset.turns))
        exchange = shelf.setdefault(letter.thread_id, Exchange(letter.kind, bare_subject(letter.subject)))
        exchange.mail.append(shown)

    values = {
        "game": work.game.settings.name,
        "has_turns": bool(work.game.ruleset.turns),
        "contact_locks": work.game.ruleset.contact_locks,
        "you": player,
        "chapters": dict(sorted(chapters.items())),
        "ending": ending,
    }
    page = _masked(work, work.game.wording.page("debrief/chronicle.html", values))
    return _with_pictures(page, pictures, room=MOST_BYTES - len(page.encode()) - overflow.size)


def _masked(work: Work, html: str) -> str:
    """This is done before the pictures are written in, and before the page may be zipped."""
    html = masker_of(work).mask_text(html, _NOBODY, markup=True)
    check_finished(work, Content("", "", html))
    return html


def _story_mail(
    work: Work, player: Member, pictures: dict[str, Attachment], overflow: Overflow
) -> Iterator[tuple[Letter, Shown]]:
    own_zone = work.cast.people[player.person_id].time_zone if player.person_id else None
    zone = ZoneInfo(own_zone) if own_zone else work.game.ruleset.zone
    told: set[int] = set()
    for kept, parties in _open_mail(work, player):
        letter, mail = kept.letter, _read(kept)
        above = None
        # A note to Control has the turn email or receipt under it, which is no part of the story.
        if letter.parent_id and (
            letter.parent_id in told or not is_between_characters(work, letter, parties)
        ):
            above = work.session.get_one(Letter, letter.parent_id).text
        ours = letter.kind is not Kind.LETTER and _BODY.search(mail.content.html or "")
        attached = mail.content.attachments
        drawn = [each for each in attached if each.content_type in _PICTURES]
        if ours:
            pictures |= {_id_of(each): each for each in drawn if each.content_id}
            loose = [each for each in drawn if not each.content_id]
        else:
            # A reply carries the pictures of what it quotes.
            loose = [each for each in drawn if not (each.inline and _digest(each) in pictures)]
        yield (
            letter,
            Shown(
                sender=work.cast[letter.sender_id] if letter.sender_id else None,
                readers=_readers(work, player, letter, parties),
                at=letter.written_at.astimezone(zone),
                passages=[(quoted, overflow.keep(words)) for quoted, words in _passages(letter, mail, above)],
                html=Markup(ours[1]) if ours else None,
                pictures=[_kept(each, pictures) for each in loose],
                files=[each.filename for each in attached if each.content_type not in _PICTURES],
            ),
        )
        told.add(letter.id)


def _open_mail(work: Work, player: Member) -> Iterator[tuple[Kept, Parties]]:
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
            yield kept, parties


def _readers(work: Work, player: Member, letter: Letter, parties: Parties) -> list[str]:
    """Name those whom the player saw on it. Each reader of a handout saw only their own name."""
    names = []
    for party in [] if letter.kind in handouts.KINDS else parties:
        member = work.cast[party.character_id]
        named = party.seat is Seat.TO or (party.seat is Seat.CC and not member.is_staff)
        if named or (party.seat is Seat.BCC and member.id == player.id):
            names.append(member.name)
    return names


def _read(kept: Kept) -> Mail:
    try:
        mail = read_mail(kept.body or b"\r\n" + kept.letter.text.encode())
    except OverLimit:
        mail = read_mail(b"")
    return replace(mail, content=replace(mail.content, subject=kept.letter.subject))


def _passages(letter: Letter, mail: Mail, above: str | None) -> list[tuple[bool, str]]:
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


def _id_of(picture: Attachment) -> str:
    return (picture.content_id or "").strip("<>")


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


def _as_file(name: str, page: str, overflow: Overflow) -> Attachment:
    if sum(map(len, overflow.pieces(page))) <= MOST_BYTES:
        return Attachment(f"{name}.html", "text/html", b"".join(overflow.pieces(page)), charset="utf-8")
    entry = zipfile.ZipInfo(f"{name}.html", time.localtime()[:6])
    entry.compress_type = zipfile.ZIP_DEFLATED
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive_file, archive_file.open(entry, "w") as file:
        file.writelines(overflow.pieces(page))
    return Attachment(f"{name}.zip", "application/zip", packed.getvalue())
