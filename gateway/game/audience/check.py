"""The one check of private words. `outbox.copies.queue` puts all mail through it, and nothing relaxes it.

Safety mail, out-of-character mail, reports and Tap Outs are private wherever their words turn up. A note
between staff is private in any letter, unless it began with SHARE. Alerts, notices to staff or about private
mail, and a former player's mail with staff are private when they are quoted, forwarded or attached: story is
shown in them, and may be pasted out.

A message is compared with the stored letters themselves, so the check needs no index and holds for any saved
game. A writer is compared only with what they have been shown, so a refusal tells them nothing new. For a
player who has had no private mail, that costs one query.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from gateway.errors import Refusal
from gateway.game.audience.matching import (
    SENTENCE,
    Piece,
    PrivateText,
    Shown,
    file_pieces,
    new_text,
    pieces_within,
)
from gateway.game.cast.members import Cast
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.mail.parse import read_mail
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.store import archive, inbox, letters, messages, safety
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Kind, Letter, Privacy, Status
from policies.disclosure.words import split_words

NOBODY = -1  # A reader who has never been sent anything.


@dataclass(frozen=True)
class Outgoing:
    """Something that is about to leave for these people."""

    content: Content
    readers: Collection[int]
    # The person who wrote it or ordered it sent. None is the command line or the gateway itself.
    writer: int | None = None
    privacy: Privacy = Privacy.GAME
    # A letter is a person's own mail, which may quote. All else is the gateway's, or a handout.
    is_letter: bool = False
    ancestors: Sequence[int] = ()
    letter_id: int | None = None  # Its own row, if it has one yet.
    file_texts: Sequence[str] = ()  # What was read in its documents and pictures.


@dataclass(frozen=True)
class Slip:
    opening: str  # The first of the private words that its writer typed, or the name of the file, if any.
    # Its readers may all have the words, but as game mail it would be open to every Control.
    only_if_open: bool


@dataclass(frozen=True)
class Confidence:
    """A private text, and whose it is."""

    letter_id: int | None  # None for the words of a Tap Out.
    author: int | None  # None for a notice or an alert.
    people: frozenset[int | None]  # Those who wrote it or were sent it.
    privacy: Privacy
    subject: str
    text: PrivateText
    files: frozenset[Piece] = frozenset()
    only_when_quoted: bool = False
    read_from: Piece | None = None  # The attached file whose text this is.


def refuse_private_words(work: Work, outgoing: Outgoing, deed: str = "sent") -> None:
    if slip := find_slip(work, outgoing):
        what = f"“{slip.opening}”" if slip.opening else "Part of it"
        raise Refusal(
            f"Nothing was {deed}. {what} comes from somebody's private mail, "
            "and would reach a person who was not meant to have it. Take that out, or use your own words."
        )


def refuse_in_draft(work: Work, text: str, saved: str, reader: int | None = None) -> None:
    """Check Control's text for players as it is saved. Whoever sends it may never have had those words.

    `saved` is the text that it replaces. Without `reader`, it is for any player.
    """
    if text and text != saved:
        refuse_private_words(work, Outgoing(Content("", text), [reader or NOBODY], work.actor), "saved")


def find_slip(work: Work, outgoing: Outgoing) -> Slip | None:
    """Return the worst way in which this gives private words to somebody who never had them."""
    return min(_Check(work, outgoing).slips(), key=lambda slip: slip.only_if_open, default=None)


@dataclass
class _Check:
    work: Work
    outgoing: Outgoing
    shown: Shown = field(init=False)

    def __post_init__(self) -> None:
        self.shown = Shown(self.outgoing.content, self.outgoing.file_texts)

    def slips(self) -> Iterator[Slip]:
        outgoing = self.outgoing
        players = players_among(self.work, outgoing.readers)
        # Staff may be passed private words on purpose, and they stay private there.
        if not players and outgoing.privacy is not Privacy.GAME:
            return
        for confidence in self._confidences:
            outsiders = players - confidence.people
            if self._is_writers_own(confidence) or not (outsiders or self._opens(confidence, players)):
                continue
            found = self._repeated(confidence)
            if not self._tells(confidence, found) or not self._writer_had(confidence, found):
                continue
            for reader in [*outsiders, *([None] if self._opens(confidence, players) else [])]:
                if self._tells(confidence, news := self._news_to(reader, confidence, found)):
                    yield Slip(self.shown.opening_of(news), only_if_open=reader is None)
                    break

    @cached_property
    def _confidences(self) -> list[Confidence]:
        work, writer = self.work, self.outgoing.writer
        by_staff = writer is None or _is_staff(work, writer)
        found = [*_stored(work, safety.private_letters(work.session, None if by_staff else writer))]
        if not by_staff:
            return found
        found += _tap_outs(work)
        if self.outgoing.is_letter and players_among(work, self.outgoing.readers):
            found += _stored(work, safety.unshared_notes(work.session), as_notes=True)
        if self.outgoing.is_letter and (self.outgoing.ancestors or self.shown.subjects):
            near = safety.staff_mail(work.session, self.outgoing.ancestors, self.shown.subjects)
            found += [_read(work, each, only_when_quoted=True) for each in near if _is_note(work, each)]
        return found

    def _is_writers_own(self, confidence: Confidence) -> bool:
        """Anybody may repeat their own words. At the command line, that may be any of the staff."""
        if self.outgoing.writer is None:
            return confidence.author is not None and _is_staff(self.work, confidence.author)
        return confidence.author == self.outgoing.writer

    def _opens(self, confidence: Confidence, players: set[int]) -> bool:
        """Say whether this would put closed words where every Control can read them."""
        if self.outgoing.privacy is not Privacy.GAME:
            return False
        if self.outgoing.is_letter:
            return confidence.privacy is not Privacy.GAME
        # The gateway shows Control a player's orders, which they may well have talked over in private.
        return confidence.privacy is Privacy.SAFETY and not players

    def _is_quoted(self, confidence: Confidence) -> bool:
        """Say whether the message answers, forwards or encloses this very text, or one of its thread."""
        if not self.outgoing.is_letter:
            return False
        return confidence.letter_id in self.outgoing.ancestors or confidence.subject in self.shown.subjects

    def _repeated(self, confidence: Confidence) -> set[Piece]:
        shown = self.shown
        found = set() if confidence.only_when_quoted else confidence.text.runs & shown.runs
        if confidence.files:
            found |= confidence.files & shown.files.keys()
        if self._is_quoted(confidence):
            found |= confidence.text.quoted_in(shown)
            # "Re: Bram frightens me" says enough with nothing under it.
            subject = tuple(split_words(confidence.subject))
            found |= pieces_within(f"{shown.content.subject}\n{shown.quoted}", [subject])
        return found - {()}

    def _tells(self, confidence: Confidence, found: set[Piece]) -> bool:
        """Say whether so much of the text is more than chance."""
        if not found:
            return False
        if found - confidence.text.runs or confidence.text.has_passage(found):
            return True
        return self._is_quoted(confidence) and bool(pieces_within(self.shown.quoted, found))

    def _writer_had(self, confidence: Confidence, found: set[Piece]) -> bool:
        work, writer = self.work, self.outgoing.writer
        if writer is None or writer in confidence.people or confidence.privacy is Privacy.GAME:
            return True
        if any(officer.person_id == writer for officer in work.cast.with_role(Role.SAFETY)):
            return True
        had = safety.closed_mail_to(work.session, writer)
        return any(
            _held_in(work, each, confidence, found) for each in had if each.id != self.outgoing.letter_id
        )

    def _news_to(self, reader: int | None, confidence: Confidence, found: set[Piece]) -> set[Piece]:
        """Take out what is story, or the writer's own, or known to this reader. None is every Control.

        This reads through several people's mail, but only once private words have been found.
        """
        work, writer, news = self.work, self.outgoing.writer, set(found)
        for other in self._confidences:
            if reader and other.author == reader:
                news -= other.text.runs
        news -= self._from_its_own_thread(confidence) | self._shared_in_notes(confidence)
        people = {person for person in (reader, confidence.author or writer) if person}
        # What the gateway shows to Control may come from anybody's mail.
        to_control = reader is None and not self.outgoing.is_letter
        for letter in safety.mail_of_people(work.session, None if to_control else people):
            if not self._tells(confidence, news):
                break
            if letter.id in (confidence.letter_id, self.outgoing.letter_id):
                continue
            held = _held_in(work, letter, confidence, news)
            if held and not self._makes_known(letter, reader, confidence):
                held &= self._writers_own(letter, confidence)
            news -= held
        return news

    def _from_its_own_thread(self, confidence: Confidence) -> set[Piece]:
        """Return what the message quotes from open letters that match the private text by chance."""
        found: set[Piece] = set()
        for letter_id in self.outgoing.ancestors:
            letter = self.work.session.get_one(Letter, letter_id)
            is_open = letter.kind is Kind.LETTER and letter.privacy is Privacy.GAME
            if not is_open or not letter.person_id or letter.person_id == confidence.author:
                continue
            if _chose_its_subject(letter):
                found.add(tuple(split_words(bare_subject(letter.subject))))
            if letter.person_id not in confidence.people and not _is_staff(self.work, letter.person_id):
                found |= _read(self.work, letter).text.runs
        return found

    def _shared_in_notes(self, confidence: Confidence) -> set[Piece]:
        """Return the words of a note that its author has shared, or a colleague who wrote them earlier.

        Whoever wrote them first must therefore agree, and may do so by sending them again with SHARE.
        """
        work, author, place = self.work, confidence.author, confidence.letter_id or 0
        found: set[Piece] = set()
        if confidence.privacy is not Privacy.GAME or author is None or not _is_staff(work, author):
            return found
        earlier = [one for one in self._confidences if one.letter_id and one.letter_id < place]
        for note in safety.shared_notes(work.session):
            runs = _read(work, note).text.runs
            if note.person_id == author or note.id < place:
                found |= runs
            else:
                found.update(*(runs & one.text.runs for one in earlier if one.author == note.person_id))
        return found

    def _writers_own(self, letter: Letter, confidence: Confidence) -> set[Piece]:
        """Return what the writer put in this letter before the private text repeated it, such as a logo."""
        writer = self.outgoing.writer
        if writer is None or letter.person_id != writer or letter.id > (confidence.letter_id or 0):
            return set()
        own = _read(self.work, letter)
        began_thread = {tuple(split_words(own.subject))} if _chose_its_subject(letter) else set()
        return own.text.runs | own.files | began_thread

    def _makes_known(self, letter: Letter, reader: int | None, confidence: Confidence) -> bool:
        """Say whether this letter's words are no secret from the reader."""
        writer = self.outgoing.writer
        is_open = letter.privacy is Privacy.GAME and letter.kind not in (Kind.ALERT, Kind.NOTICE)
        parties = letters.parties(self.work.session, letter.id)
        people = {party.person_id for party in parties}
        if not self.outgoing.is_letter:
            # A player may paste one of our notices into a question. Its wording is still ours.
            had_first = confidence.author in people and letter.id < (confidence.letter_id or 0)
            if (letter.kind is Kind.NOTICE and had_first) or (not reader and letter.privacy is Privacy.GAME):
                return True
        if reader is None:
            return is_open and confidence.author in people
        if letter.person_id == reader or (reader in people and letter.status is Status.SENT):
            return True
        if not is_open or letter.status is not Status.SENT:
            return False
        characters = sum(not self.work.cast[party.character_id].is_staff for party in parties)
        return letter.kind is not Kind.LETTER or (characters > 1 and (confidence.author or writer) in people)


# Erasure changes stored text, and also makes the cast load again, which empties this.
_read_before: WeakKeyDictionary[Cast, dict[str, list[Confidence]]] = WeakKeyDictionary()


def _stored(work: Work, rows: Iterable[Sequence[Any]], *, as_notes: bool = False) -> Iterator[Confidence]:
    # The key is the Message-ID, since the number of a letter that was rolled back is used again.
    known = _read_before.setdefault(work.cast, {})
    for letter_id, message_id in rows:
        found = known.get(message_id)
        if found is None or found[0].letter_id != letter_id:
            letter = work.session.get_one(Letter, letter_id)
            body = _read(work, letter)
            found = [_as_note(letter, body)] if as_notes else [body, *_beside(work, letter, body)]
            inbound = work.session.get(Inbound, letter.inbound_id or 0) if letter.attachment_names else None
            if letter.status is Status.SENT and body.people and not (inbound and inbound.files_unread):
                known[message_id] = found
        yield from found


def _as_note(letter: Letter, body: Confidence) -> Confidence:
    """Staff send each other files, and lines such as a deadline, in order that players may be given them."""
    text = PrivateText(new_text(letter.text, letter.subject), shortest=SENTENCE)
    return replace(body, text=text, files=frozenset())


def _beside(work: Work, letter: Letter, body: Confidence) -> Iterator[Confidence]:
    """A letter may say it all in a file or in its subject, and a complaint may quote its evidence."""
    if letter.kind is not Kind.LETTER:
        return
    beside, is_complaint = replace(body, subject="", files=frozenset()), letter.privacy is Privacy.SAFETY
    parts = inbox.parts_of(work.session, letter.inbound_id or 0) if letter.attachment_names else None
    for part in parts or ():
        if part["text"] and (source := (bytes.fromhex(part.get("digest", "")),)) in body.files:
            text = PrivateText(part["text"], is_complaint=is_complaint or letter.is_report)
            yield replace(beside, text=text, read_from=source)
    if letter.parent_id:
        return
    if (subject := PrivateText(bare_subject(letter.subject), is_complaint=is_complaint)).runs:
        yield replace(beside, text=subject)
    if is_complaint:
        whole = Content("", letter.text, attachments=_with_files(work, letter).attachments)
        yield replace(beside, text=PrivateText(Shown(whole).text))


def _read(work: Work, letter: Letter, *, only_when_quoted: bool = False) -> Confidence:
    """A letter's private words are its new ones. What it quotes is story, or another letter's."""
    is_letter = letter.kind is Kind.LETTER
    text = new_text(letter.text, letter.subject) if is_letter else letter.text
    return Confidence(
        letter.id,
        letter.person_id,
        frozenset(party.person_id for party in letters.parties(work.session, letter.id)),
        letter.privacy,
        bare_subject(letter.subject),
        PrivateText(text, is_complaint=letter.privacy is Privacy.SAFETY or letter.is_report),
        frozenset(file_pieces(_with_files(work, letter)) if is_letter and not only_when_quoted else ()),
        # A notice or an alert is mostly our own wording, which other mail shares.
        only_when_quoted or not is_letter,
    )


def _tap_outs(work: Work) -> Iterator[Confidence]:
    for tap_out in safety.tap_outs_with_words(work.session):
        people = frozenset({tap_out.person_id, tap_out.alerted_person_id})
        text = PrivateText(tap_out.words, is_complaint=True)
        to_officer = tap_out.alerted_id and work.cast[tap_out.alerted_id].role is Role.SAFETY
        privacy = Privacy.SAFETY if to_officer else Privacy.OUT_OF_CHARACTER
        yield Confidence(None, tap_out.person_id, people, privacy, "", text)


def _chose_its_subject(letter: Letter) -> bool:
    """A forward that names no parent begins a thread too, but its subject is somebody else's."""
    return letter.parent_id is None and outer_prefix(letter.subject) is Prefix.NONE


def _is_note(work: Work, letter: Letter) -> bool:
    """Say whether nobody is on it but staff, and perhaps a player who has since been recast."""
    return all(
        member.is_staff or member.as_played_by(party.person_id) is not member
        for party in letters.parties(work.session, letter.id)
        for member in [work.cast[party.character_id]]
    )


def players_among(work: Work, people: Collection[int]) -> set[int]:
    """Anybody who is not on the staff today counts as a player."""
    return {person for person in people if not _is_staff(work, person)}


def _is_staff(work: Work, person_id: int) -> bool:
    post = work.cast.post_of(person_id)
    return post is not None and post.is_staff


def _with_files(work: Work, letter: Letter) -> Content:
    """Return a letter as it went, or as it came if it has not gone. One with no files is not read."""
    body = archive.stored_body(work.session, letter) if letter.attachment_names else b""
    if body is None and letter.inbound_id:
        body = messages.raw_mail(work.session, [letter.inbound_id]).get(letter.inbound_id)
    return read_mail(body).content if body else Content("", "")


def _held_in(work: Work, letter: Letter, confidence: Confidence, pieces: set[Piece]) -> set[Piece]:
    """Return those of a private text's pieces that are anywhere in this letter."""
    held = pieces_within(f"{letter.subject}\n{letter.text}", pieces)
    if letter.attachment_names and pieces - held:
        shown = Shown(_with_files(work, letter))
        if confidence.read_from in shown.files:
            return set(pieces)
        held |= pieces_within(shown.text, pieces) | (pieces & shown.files.keys())
    return held
