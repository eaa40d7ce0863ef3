"""The one check of private words. `outbox.copies.queue` puts all mail through it, and nothing relaxes it.

Safety mail, out-of-character mail, reports and Tap Outs are private wherever their words turn up. A note
between staff is private in any letter, unless it began with SHARE. So is an alert, but for its standard
wording and the story that it shows. Notices to staff or about private mail, and a former player's mail with
staff, are private when they are quoted, forwarded or attached.

A message is compared with the stored letters themselves, so the check needs no index and holds for any saved
game. A writer is compared only with what they have been shown, so a refusal tells them nothing new. For a
player who has had no private mail, that costs one query.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gateway.errors import Refusal
from gateway.game.audience import confidences
from gateway.game.audience.confidences import Confidence, confidence_in, with_files
from gateway.game.audience.matching import Piece, Shown, pieces_within
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.store import letters, safety
from gateway.store.tables.cast import Role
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


def refuse_private_words(work: Work, outgoing: Outgoing, *, is_draft: bool = False) -> None:
    if slip := find_slip(work, outgoing):
        raise Refusal(work.sentence("desk/private_words", opening=slip.opening, is_draft=is_draft))


def refuse_in_draft(work: Work, text: str, saved: str, reader: int | None = None) -> None:
    """Check Control's text for players as it is saved. Whoever sends it may never have had those words.

    `saved` is the text that it replaces. Without `reader`, it is for any player.
    """
    if text and text != saved:
        refuse_until_files_are_read(work)
        refuse_private_words(work, Outgoing(Content("", text), [reader or NOBODY], work.actor), is_draft=True)


def refuse_until_files_are_read(work: Work) -> None:
    """Put off text from the admin while its writer has a private file that it cannot yet be compared with.

    Their mail waits in the inbox instead, at `inbox.waiting.wait_for_private_files`.
    """
    if work.actor and safety.unread_private_files(work.session, work.actor):
        raise Refusal("The gateway is still reading a file that you were sent in private. Try again shortly.")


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
        work, outgoing = self.work, self.outgoing
        if outgoing.writer and not _is_staff(work, outgoing.writer):
            return confidences.private_mail(work, outgoing.writer)
        found = [*confidences.private_mail(work, None), *confidences.tap_outs(work)]
        if outgoing.is_letter and players_among(work, outgoing.readers):
            found += confidences.notes(work)
        if outgoing.is_letter:
            found += confidences.alerts(work, before=outgoing.letter_id)
        if outgoing.is_letter and (outgoing.ancestors or self.shown.subjects):
            near = safety.staff_mail(work.session, outgoing.ancestors, self.shown.subjects)
            found += [
                confidence_in(work, each, only_when_quoted=True) for each in near if _is_note(work, each)
            ]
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
        if found and confidence.is_alert and (self.outgoing.ancestors or shown.subjects):
            # A reply's quotation may well have the same headings as the held letter that an alert shows.
            found &= shown.runs_outside_headings
        if confidence.is_alert and confidence.subject in shown.lines:
            found.add(tuple(split_words(confidence.subject)))  # It was copied from the top.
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
        if confidence.is_alert:
            # It may repeat what they mailed to the gateway itself, such as orders or a reason.
            news -= pieces_within(confidences.typed_before(work, people, confidence), news)
            # It may also show what the writer of the letter behind it was given, such as a briefing.
            behind = letters.parties(work.session, confidence.behind_id or 0)
            people.update(party.person_id for party in behind if party.person_id)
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
                found |= confidence_in(self.work, letter).text.runs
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
            runs = confidence_in(work, note).text.runs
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
        own = confidence_in(self.work, letter)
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
            return is_open and (confidence.is_alert or confidence.author in people)
        # An alert shows a held letter, whose readers Control could give it to by releasing it.
        was_theirs = letter.status is Status.SENT or letter.id == confidence.behind_id
        if letter.person_id == reader or (reader in people and was_theirs):
            return True
        if not is_open or letter.status is not Status.SENT:
            return False
        characters = sum(not self.work.cast[party.character_id].is_staff for party in parties)
        if confidence.is_alert and characters:
            # Delivered story is left to the mail rules, unless staff may have taken it from this very alert.
            return letter.id < (confidence.letter_id or 0) or not _is_staff(self.work, letter.person_id or 0)
        return letter.kind is not Kind.LETTER or (characters > 1 and (confidence.author or writer) in people)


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


def _held_in(work: Work, letter: Letter, confidence: Confidence, pieces: set[Piece]) -> set[Piece]:
    """Return those of a private text's pieces that are anywhere in this letter."""
    held = pieces_within(f"{letter.subject}\n{letter.text}", pieces)
    if letter.attachment_names and pieces - held:
        shown = Shown(with_files(work, letter))
        if confidence.read_from in shown.files:
            return set(pieces)
        held |= pieces_within(shown.text, pieces) | (pieces & shown.files.keys())
    return held
