"""A player's chronicle: their game as one HTML file that needs no network, script or other file.

It is made to be shown to friends. So it holds only the story as that player wrote or was sent it, and none
of their private mail, reports or notices. A letter is shown as text, since its own HTML is not ours to trust.
"""

import io
import re
import zipfile
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from textwrap import shorten
from zoneinfo import ZoneInfo

from markupsafe import Markup

from gateway.game.audience.privacy import is_marked
from gateway.game.cast.members import Member
from gateway.game.outbox import formatting
from gateway.game.outbox.copies import check_finished, masker_of
from gateway.game.ruleset import Deed
from gateway.game.safety.phrases import hear_plea
from gateway.game.work import Work
from gateway.mail.masking import Identity
from gateway.mail.message import Attachment, Content, Mail, OverLimit, Section
from gateway.mail.parse import read_mail
from gateway.mail.subjects import bare_subject
from gateway.store import archive, handouts
from gateway.store.archive import Kept
from gateway.store.confidences import REPORT
from gateway.store.debrief import threads_left_by
from gateway.store.tables.letters import Kind, Letter, Seat, Status

MOST_BYTES = formatting.MOST_PICTURE_BYTES
LONGEST_QUOTE = 300
_NOBODY = Identity((), (), "", "")
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# Mail apps break plain text at about 72 letters, which is ragged on a phone.
_WRAPPED = re.compile(r"^(.{60,78})\n(?=[^\W\d])", re.MULTILINE)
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


def chronicle_of(work: Work, player: Member) -> Attachment:
    chapters: dict[int, Chapter] = defaultdict(Chapter)  # By turn; 0 is before the first.
    pictures: dict[str, Attachment] = {}
    ending: list[Deed] = []
    texts = formatting.Texts(work)
    for deed in work.game.ruleset.chronicle(work, player):
        picture = deed.picture and _kept(deed.picture, pictures)
        told = replace(deed, outcome=texts.add(deed.outcome), picture=picture)
        (ending if deed.turn is None else chapters[deed.turn].deeds).append(told)
    pictures |= {_id_of(picture): picture for picture in texts.pictures}
    for letter, shown in _story_mail(work, player, pictures):
        shelf = chapters[letter.turn or 0].shelf_for(letter, has_turns=work.game.ruleset.has_turns)
        exchange = shelf.setdefault(letter.thread_id, Exchange(letter.kind, bare_subject(letter.subject)))
        exchange.mail.append(shown)

    values = {
        "game": work.game.settings.name,
        "has_turns": work.game.ruleset.has_turns,
        "contact_locks": work.game.ruleset.contact_locks,
        "you": player,
        "chapters": dict(sorted(chapters.items())),
        "ending": ending,
    }
    # Masked here, while it is small and before it may be zipped.
    page = masker_of(work).mask_text(
        work.game.wording.page("debrief/chronicle", values), _NOBODY, markup=True
    )
    check_finished(work, Content("", "", page))
    return _as_file(f"chronicle-{player.handle}", _with_pictures(page, pictures))


def _story_mail(
    work: Work, player: Member, pictures: dict[str, Attachment]
) -> Iterator[tuple[Letter, Shown]]:
    readers: dict[int, list[str]] = defaultdict(list)
    for party in archive.parties_with(work.session, player.id):
        member = work.cast[party.character_id]
        named = party.seat is Seat.TO or (party.seat is Seat.CC and not member.is_staff)
        if named or (party.seat is Seat.BCC and member.id == player.id):
            readers[party.letter_id].append(member.name)
    own_zone = work.cast.people[player.person_id].time_zone if player.person_id else None
    zone = ZoneInfo(own_zone) if own_zone else work.game.ruleset.zone
    seen: set[int | None] = {None}
    for letter, mail in _open_mail(work, player):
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
                # Each reader of a handout saw only their own name on it.
                readers=[] if letter.kind in handouts.KINDS else readers[letter.id],
                at=letter.written_at.astimezone(zone),
                passages=_passages(letter, mail, with_quotes=letter.parent_id in seen),
                html=Markup(ours[1]) if ours else None,
                pictures=[_kept(each, pictures) for each in loose],
                files=[each.filename for each in attached if each.content_type not in _PICTURES],
            ),
        )
        seen.add(letter.id)


def _open_mail(work: Work, player: Member) -> Iterator[tuple[Letter, Mail]]:
    """Oldest first. The store leaves out safety and out-of-character mail, and copies that never went."""
    left = threads_left_by(work.session, player.id)
    closed: set[int | None] = set()
    for kept in archive.mail_of(work.session, player.id, None):
        letter = kept.letter
        # What answers a report or a notice is about the same thing.
        if letter.kind is Kind.NOTICE or letter.purpose == REPORT or letter.parent_id in closed:
            closed.add(letter.id)
            continue
        is_story = letter.kind is not Kind.RULING or letter.purpose in work.game.ruleset.story_mail
        if is_story and letter.status is Status.SENT and letter.thread_id not in left:
            mail = _read(kept)
            # Between players these are game mail, but they are no part of the story.
            if not (letter.kind is Kind.LETTER and (is_marked(mail) or hear_plea(mail.new_text))):
                yield letter, mail


def _read(kept: Kept) -> Mail:
    try:
        mail = read_mail(kept.body or b"\r\n" + kept.letter.text.encode())
    except OverLimit:
        mail = read_mail(b"")
    return replace(mail, content=replace(mail.content, subject=kept.letter.subject))


def _passages(letter: Letter, mail: Mail, *, with_quotes: bool) -> list[tuple[bool, str]]:
    """Its new words, and a little of each quotation that they answer. The history below them is left out."""
    if letter.kind is not Kind.LETTER:
        return [(False, letter.text.strip())]
    passages = []
    for segment in mail.html_segments or mail.segments:
        if segment.section is Section.NEW and segment.text.strip():
            passages.append((False, _WRAPPED.sub(r"\1 ", segment.text.strip())))
        elif segment.section is Section.QUOTED and with_quotes:
            passages.append(
                (True, shorten(segment.text[: 2 * LONGEST_QUOTE], LONGEST_QUOTE, placeholder="…"))
            )
    while passages and passages[-1][0]:
        passages.pop()
    return passages


def _digest(picture: Attachment) -> str:
    return sha256(picture.content).hexdigest()[:16]


def _id_of(picture: Attachment) -> str:
    return (picture.content_id or "").strip("<>")


def _kept(picture: Attachment, pictures: dict[str, Attachment]) -> Attachment:
    """Under an ID that no other picture has."""
    digest = _digest(picture)
    return pictures.setdefault(digest, replace(picture, content_id=digest))


def _with_pictures(page: str, pictures: dict[str, Attachment]) -> bytes:
    """The lightest first, for as long as they fit in a mail (RFC 2397). The rest leave their captions."""
    uses = [use for use in Counter(_SOURCE.findall(page)).items() if use[0] in pictures]
    room, sources = MOST_BYTES - len(page.encode()), {}
    for content_id, times in sorted(uses, key=lambda use: len(pictures[use[0]].content)):
        picture = pictures[content_id]
        source = f' src="data:{picture.content_type};base64,{b64encode(picture.content).decode()}"'
        if len(source) * times <= room:
            room -= len(source) * times
            sources[content_id] = source
    return _SOURCE.sub(lambda found: sources.get(found[1], ""), page).encode()


def _as_file(name: str, page: bytes) -> Attachment:
    if len(page) <= MOST_BYTES:
        return Attachment(f"{name}.html", "text/html", page, charset="utf-8")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive_file:
        archive_file.writestr(f"{name}.html", page)
    return Attachment(f"{name}.zip", "application/zip", packed.getvalue())
