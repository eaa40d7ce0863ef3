"""Reading the private texts out of stored mail, for `check` to compare a message with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from gateway.game.audience.belonging import letter_behind, with_confidant
from gateway.game.audience.matching import (
    SENTENCE,
    AlertText,
    Piece,
    PrivateText,
    Shown,
    file_pieces,
    footers,
    new_text,
)
from gateway.game.cast.members import Cast
from gateway.game.notice_types import SETTLED, Nature
from gateway.game.work import Work
from gateway.mail.message import Content, OverLimit
from gateway.mail.parse import read_mail
from gateway.mail.subjects import bare_subject
from gateway.store import inbox, letters, messages, safety
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Kind, Letter, Privacy, Status

MESSAGES_BEHIND_AN_ALERT = 10  # Orders may have been built up over several.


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
    is_alert: bool = False  # Whether it stands for an alert's text wherever that is pasted.
    behind_id: int | None = None  # The letter that such an alert is about.


def private_mail(work: Work, person_id: int | None) -> list[Confidence]:
    """Return the safety mail, out-of-character mail and reports that one person has had, or else all."""
    return _remembered(work, safety.private_letters(work.session, person_id), _in_private_letter)


def notes(work: Work) -> list[Confidence]:
    return _remembered(work, safety.unshared_notes(work.session), _in_note)


def alerts(work: Work, before: int | None) -> list[Confidence]:
    """`before` is the letter that is being checked. A later alert may be about that very letter."""
    rows = safety.alerts(work.session, but_for=Nature.TELLS_NO_SECRET.wordings(work))
    return _remembered(work, (row for row in rows if before is None or row.id < before), _in_alert)


def tap_outs(work: Work) -> Iterator[Confidence]:
    for tap_out in safety.tap_outs_with_words(work.session):
        people = frozenset({tap_out.person_id, tap_out.alerted_person_id})
        text = PrivateText(tap_out.words, is_complaint=True)
        privacy = with_confidant(work.cast[tap_out.alerted_id] if tap_out.alerted_id else None)
        yield Confidence(None, tap_out.person_id, people, privacy, "", text)


def own_text(letter: Letter) -> str:
    """Return what a person's letter says besides its quotes and signature, or all of the gateway's mail."""
    return new_text(letter.text, letter.subject) if letter.kind is Kind.LETTER else letter.text


def confidence_in(work: Work, letter: Letter, *, only_when_quoted: bool = False) -> Confidence:
    """A letter's private words are its new ones. What it quotes is story, or another letter's."""
    is_letter = letter.kind is Kind.LETTER
    return Confidence(
        letter.id,
        letter.person_id,
        _people_on(work, letter),
        letter.privacy,
        bare_subject(letter.subject),
        PrivateText(own_text(letter), is_complaint=letter.privacy is Privacy.SAFETY or letter.is_report),
        frozenset(file_pieces(with_files(work, letter)) if is_letter and not only_when_quoted else ()),
        # A notice or an alert is mostly our own wording, which other mail shares.
        only_when_quoted or not is_letter,
    )


def with_files(work: Work, letter: Letter) -> Content:
    """Return a letter as it went, or as it came if it has not gone. One with no files is not read."""
    body = messages.body_of(work.session, letter.id) if letter.attachment_names else b""
    if body is None and letter.inbound_id:
        body = messages.raw_mail(work.session, [letter.inbound_id]).get(letter.inbound_id)
    return read_mail(body).content if body else Content("", "")


def typed_before(work: Work, people: Iterable[int], alert: Confidence) -> str:
    """Return the new text of the last few messages that these people sent the gateway before an alert."""
    until, texts = work.session.get_one(Letter, alert.letter_id).written_at, []
    for person_id in people:
        latest = safety.settled_mail_from(work.session, person_id, until, MESSAGES_BEHIND_AN_ALERT)
        for raw in messages.raw_mail(work.session, latest).values():
            try:
                texts.append(read_mail(raw).new_text)
            except OverLimit:  # It was refused unread, so no alert shows it.
                continue
    return "\n".join(texts)


Reading = Callable[[Work, Letter], list[Confidence]]
# Erasure changes stored text, and also makes the cast load again, which empties this.
_read_before: WeakKeyDictionary[Cast, dict[tuple[Reading, int, str], list[Confidence]]] = WeakKeyDictionary()


def _remembered(work: Work, rows: Iterable[Sequence[Any]], read: Reading) -> list[Confidence]:
    known, found = _read_before.setdefault(work.cast, {}), []
    for letter_id, message_id in rows:
        # The Message-ID is in the key, since the number of a letter that was rolled back is used again.
        key = (read, letter_id, message_id)
        if (in_it := known.get(key)) is None:
            letter = work.session.get_one(Letter, letter_id)
            in_it = read(work, letter)
            inbound = work.session.get(Inbound, letter.inbound_id or 0) if letter.attachment_names else None
            if letter.status is Status.SENT and in_it[0].people and not (inbound and inbound.files_unread):
                known[key] = in_it
        found += in_it
    return found


def _in_private_letter(work: Work, letter: Letter) -> list[Confidence]:
    """A letter may say it all in a file or in its subject, and a complaint may quote its evidence."""
    found = [body := confidence_in(work, letter)]
    if letter.kind is not Kind.LETTER:
        return found
    beside, is_complaint = replace(body, subject="", files=frozenset()), letter.privacy is Privacy.SAFETY
    parts = inbox.parts_of(work.session, letter.inbound_id or 0) if letter.attachment_names else None
    for part in parts or ():
        if part["text"] and (source := (bytes.fromhex(part.get("digest", "")),)) in body.files:
            text = PrivateText(part["text"], is_complaint=is_complaint or letter.is_report)
            found.append(replace(beside, text=text, read_from=source))
    if letter.parent_id:
        return found
    if (subject := PrivateText(bare_subject(letter.subject), is_complaint=is_complaint)).runs:
        found.append(replace(beside, text=subject))
    if is_complaint:
        whole = Content("", letter.text, attachments=with_files(work, letter).attachments)
        found.append(replace(beside, text=PrivateText(Shown(whole).text)))
    return found


def _in_note(work: Work, letter: Letter) -> list[Confidence]:
    """Staff send each other files, and lines such as a deadline, in order that players may be given them."""
    text = PrivateText(own_text(letter), shortest=SENTENCE)
    return [replace(confidence_in(work, letter), text=text, files=frozenset())]


def _in_alert(work: Work, letter: Letter) -> list[Confidence]:
    settings = work.game.settings
    wording = f"{work.game.wording.source(letter.purpose or '')} {settings.admin_base} {settings.domain}"
    texts: list[PrivateText]
    if Nature.NAMES_A_PLAYER_AT_RISK.covers(work, letter):
        lines = letter.text.split("\n")
        ours = "\n".join(line for line in lines if not line.startswith(">"))
        quoted = "\n".join(line for line in lines if line.startswith(">"))
        texts = [AlertText(ours, wording, is_complaint=True), PrivateText(quoted, is_complaint=True)]
    else:
        texts = [AlertText(letter.text, " ".join([wording, *_stock_words(work, letter)]))]
    people, subject = _people_on(work, letter), bare_subject(letter.subject)
    return [
        Confidence(
            letter.id, None, people, letter.privacy, subject, text, is_alert=True, behind_id=letter.behind_id
        )
        for text in texts
    ]


def _stock_words(work: Work, alert: Letter) -> list[str]:
    """Return what an alert shows, besides its wording, that staff's own mail may also say."""
    behind = letter_behind(work, alert)
    if behind is None:
        return []
    # Their mail may end with the same disclaimer as the letter that is shown.
    stock = footers(behind.text)
    if SETTLED.matches(alert) and behind.sender_id and work.cast[behind.sender_id].is_player:
        stock.append(alert.text)  # A player has been given this reason, and a colleague may give the same.
    return stock


def _people_on(work: Work, letter: Letter) -> frozenset[int | None]:
    return frozenset(party.person_id for party in letters.parties(work.session, letter.id))
