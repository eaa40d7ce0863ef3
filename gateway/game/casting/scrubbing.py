"""Blanking one person's real addresses and full name in texts, headers and whole messages.

It goes further than the masking of a letter: a name counts wherever the admin's search would find it,
whatever its case, accents and punctuation.
Whatever never mentions the person comes back byte for byte.
"""

import re
from binascii import a2b_qp
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from hashlib import sha256

from gateway.mail import wrappers
from gateway.mail.compose import compose_body
from gateway.mail.headers import decode_words, folded, mailbox_line, read_mailboxes, split_message, text_line
from gateway.mail.masking import Identity, Masker
from gateway.mail.masking.attachments import is_email, is_markup, text_in
from gateway.mail.masking.last_check import DEEPEST_EMAIL
from gateway.mail.masking.masker import NO_ADDRESS, NO_NAME, NOBODY
from gateway.mail.masking.names import forms_of, is_full
from gateway.mail.masking.substitutions import ESCAPES, TAGS, Disguise, Edit, Reading, edited
from gateway.mail.message import Attachment, Content, Mailbox, OverLimit
from gateway.mail.parse import read_body
from gateway.store.erasure import ERASED
from gateway.store.search import words_of
from policies.disclosure.words import split_words

STAND_IN = b"Subject: Erased\r\n" + compose_body(Content("", ERASED))
_FIELD = re.compile(rb"^[!-9;-~]+:.*\n(?:[ \t].*\n)*", re.MULTILINE)
_MIME_FIELD = re.compile(
    rb"^(?:Content-[\w-]+|MIME-Version):.*\n(?:[ \t].*\n)*", re.MULTILINE | re.IGNORECASE
)
_ADDRESS_FIELDS = ("from", "sender", "reply-to", "to", "cc", "bcc")
_BETWEEN_WORDS = r"[\W_]{0,24}"


def _as_searched(letter: str) -> str:
    folded = "".join(words_of(letter)) or " "
    return folded.upper() if letter.isupper() else folded


_ACCENTS = (Disguise(re.compile(r"(.[\u0300-\u036f]+|[^\0-\x7f])"), _as_searched, ("",)),)


class _Names:
    """Finds names, each a run of words as search folds them."""

    def __init__(self, names: Iterable[Sequence[str]]) -> None:
        longest_first = sorted({tuple(name) for name in names if name}, key=lambda name: -len("".join(name)))
        self._keys = {max(name, key=len) for name in longest_first}
        self._pattern = re.compile("|".join(map(self._spelling, longest_first)) or "(?!)")

    @staticmethod
    def _spelling(name: Sequence[str]) -> str:
        # One word alone needs its capital, or erasing a Rose would take every rose out of the story.
        joined = _BETWEEN_WORDS.join(name)
        spelled = f"(?i:{joined})" if len(name) > 1 else f"{joined[0].upper()}(?i:{joined[1:]})"
        is_unspaced = len(words_of(name[0] * 2)) > 1
        return spelled if is_unspaced else rf"(?<![^\W\d_]){spelled}(?![^\W\d_])"

    def edits(self, reading: Reading) -> list[Edit]:
        letters = "".join(words_of(reading.text))
        if not any(key in letters for key in self._keys):
            return []
        folded = reading.without(_ACCENTS)
        return folded.as_written([(*name.span(), NO_NAME) for name in self._pattern.finditer(folded.text)])


def _full_names(names: Iterable[str], game_names: Set[str]) -> Iterator[list[str]]:
    """Yield the words of each full name. Zoë Müller-Hart is also Zoë Müller and Zoë Hart."""
    for form in (form for name in names for form in forms_of(name, game_names) if is_full(form)):
        yield words_of(" ".join(form))
        if len(form) == 2:
            yield from (words_of(f"{form[0]} {half}") for half in form[1].split("-") if len(half) > 2)


class Scrubber:
    def __init__(
        self,
        emails: tuple[str, ...],
        names: tuple[str, ...],
        typed: Sequence[str],
        characters: Collection[Mailbox],
    ) -> None:
        """`names` were learnt from their mail. Those that Control has `typed` count even as one word."""
        self._blank = Identity(emails, names, NO_NAME, NO_ADDRESS)
        cast = [Identity((), (), character.name, character.address) for character in characters]
        self._masker = Masker([self._blank, *cast])
        game_names = {character.name.casefold() for character in characters}
        whole = [*_full_names([*names, *typed], game_names), *map(words_of, typed)]
        self._names = _Names(whole)
        self._halves = _Names([word] for name in whole for word in name if len(word) > 1)
        # Digests of documents and pictures that show the person. They cannot be edited, so they are left out.
        self.files_to_drop: Set[str] = frozenset()
        self.dropped: set[str] = set()  # Their names.

    def text(self, text: str, *, markup: bool = False) -> str:
        edits = self._edits(text, markup=markup)
        return edited(text, edits, markup=markup) if edits else text

    def excerpt(self, text: str) -> str:
        """An excerpt may begin or end in the middle of a name, so any word of one goes."""
        return edited(text, self._edits(text, markup=False) + self._halves.edits(Reading(text)), markup=False)

    def word_for_word(self, text: str) -> str:
        """Fingerprints point at words by their number, so the rest of the text must keep its places."""
        edits = [
            (start, end, " ".join(["erased"] * len(split_words(text[start:end]))))
            for start, end, _ in self._edits(text, markup=False)
        ]
        return edited(text, edits, markup=False)

    def head(self, head: bytes) -> bytes:
        words = "\n".join(decode_words(value) for _, value in split_message(head)[0])
        if self.text(words) == words:
            return head
        return _FIELD.sub(lambda field: self._field(field[0]), head)

    def message(self, raw: bytes, depth: int = 0) -> bytes:
        """Scrub a whole message or a stored body."""
        headers, body_start = split_message(raw)
        try:
            found, attachments = read_body(headers, raw[body_start:])
            content = wrappers.with_winmail_unpacked(Content("", found.text or "", found.html, attachments))
        except OverLimit:
            return STAND_IN if self._shows_in(raw) else raw
        head, body = self.head(raw[:body_start]), raw[body_start:]
        files = (self._file(file, depth) for file in content.attachments)
        scrubbed = replace(
            content,
            text=self.text(content.text),
            html=content.html and self.text(content.html, markup=True),
            attachments=tuple(file for file in files if file),
        )
        # A part that no reader is shown may name them too. Writing the body anew leaves it out.
        if scrubbed == content and not self._shows_in(body):
            return head + body
        return b"".join(_FIELD.findall(_MIME_FIELD.sub(b"", head))) + compose_body(scrubbed)

    def _edits(self, text: str, *, markup: bool) -> list[Edit]:
        reading = Reading(text).without(TAGS + ESCAPES if markup else ESCAPES)
        return self._masker.edits(text, self._blank, markup=markup) + self._names.edits(reading)

    def _field(self, field: bytes) -> bytes:
        fields = split_message(field)[0]
        if not fields:
            return field
        name, value = fields[0]
        words = decode_words(value)
        if (scrubbed := self.text(words)) == words:
            return field
        label = field[: len(name)].decode()
        if name in _ADDRESS_FIELDS:
            return mailbox_line(label, [self._mailbox(each) for each in read_mailboxes(value)]).encode()
        if name == "subject":
            return text_line(label, scrubbed).encode()
        return folded(label, scrubbed.split()).encode()

    def _mailbox(self, mailbox: Mailbox) -> Mailbox:
        if self.text(mailbox.address) != mailbox.address:
            return NOBODY
        return replace(mailbox, name=self.text(mailbox.name))

    def _file(self, file: Attachment, depth: int) -> Attachment | None:
        file = replace(file, filename=self.text(file.filename))
        if is_email(file) and depth < DEEPEST_EMAIL:
            return replace(file, content=self.message(file.content, depth + 1))
        if not (found := text_in(file)):
            if sha256(file.content).hexdigest() not in self.files_to_drop:
                return file
            self.dropped.add(file.filename)
            return None
        text = found[0]
        scrubbed = self.text(text, markup=is_markup(file))
        return (
            file
            if scrubbed == text
            else replace(file, content=scrubbed.encode(errors="replace"), charset="utf-8")
        )

    def _shows_in(self, raw: bytes) -> bool:
        text = a2b_qp(raw).decode("utf-8", "replace")
        return self.text(text) != text
