"""Whether a message repeats a private text. Nothing here knows who may read what.

Two measures are used. Words that stand anywhere in the message must be a passage or a telling sentence,
since people share stock phrases. Words quoted from a letter that it answers or forwards need only be a few.
"""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256

from gateway.mail.message import MAX_ATTACHED_DEPTH, Content, OverLimit, Section
from gateway.mail.metadata.stripping import without_metadata
from gateway.mail.parse import is_email, read_mail
from gateway.mail.quoting.lines import plain_lines
from gateway.mail.quoting.segments import read_lines
from gateway.mail.subjects import bare_subject
from policies.disclosure.words import PASSAGE_WORDS, Page, Words, count_words, opening, split_words

# A run of words, a whole short text, or the digest of a file.
Piece = tuple[bytes, ...]
RUN = 5
SENTENCE = 12
TELLING_WORDS = 4
# A sentence that has almost no other words than these is a courtesy, and nobody's secret.
_EVERYDAY = frozenset(
    split_words(
        """a about again all also am an and any anything are as ask at back be been before best but by can
        could day dear delay did do does dont else ever find finds fine for forward from get getting glad go
        going good got great had has have having he hear hearing hello help her here hi him his hope how i if
        ill im in is it its ive just kind know last late let letter letting like long look looking made mail
        make many me message more much my need next no not now of ok on once one or our out please possible
        questions quick really regards reply replying said say see she should slow so some soon sorry sure
        take taken taking than thank thanks that the their them then there these they think this time to too
        touch up us very want was we week weekend well were what when which who will wishes with would write
        writing yes you your yours"""
    )
)
_UNSEEN = re.compile(r"<(style|script)\b[^<>]*+>[^<]*+|<[^<>]*+>", re.IGNORECASE)
# A line of a quoted header block, such as "Subject: Plans" in any language.
_LABEL = r"[> *]*+[^\s:：]{1,12} ?[:：]"
_HEADER_LINE = re.compile(rf"^{_LABEL}[ *]*+(.{{1,300}})$", re.MULTILINE)
# Such a line, or one that may be part of "On Monday, Alda <alda@game.example> wrote:".
_HEADING = re.compile(rf"^(?:{_LABEL}|[^@\n]*+@|.*[:：] *$).*", re.MULTILINE)
MOST_SUBJECTS = 200
# A greeting, or a word such as REPORT, has a short line to itself and no full stop.
_SENTENCE_END = re.compile(r"[.!?…。！？]|\n\s*\n|\A[^\n]{0,24}\n|\b(?:OOC|REPORT):?")


def runs_of(words: Words) -> Iterator[Piece]:
    return zip(*(words[offset:] for offset in range(RUN)), strict=False)


def new_text(text: str, subject: str) -> str:
    """Return a stored letter's own words, without its quotes and signature."""
    segments = read_lines(plain_lines(text), subject).segments()
    return "\n".join(segment.text for segment in segments if segment.section is Section.NEW)


def footers(text: str) -> list[str]:
    """Return a stored letter's signatures and disclaimers."""
    segments = read_lines(plain_lines(text), "").segments()
    return [each.text for each in segments if each.section in (Section.SIGNATURE, Section.BOILERPLATE)]


def file_pieces(content: Content) -> dict[Piece, str]:
    """Return the name of each file, by a digest that masking does not change."""
    return {
        (sha256(without_metadata(file.content) or file.content).digest(),): file.filename
        for file in content.attachments
        if file.content
    }


def pieces_within(text: str, pieces: Iterable[Piece]) -> set[Piece]:
    line = _in_a_line(split_words(text))
    return {piece for piece in pieces if _in_a_line(piece) in line}


def _in_a_line(words: Words) -> bytes:
    return b" %s " % b" ".join(words)


class Shown:
    """All that a message shows its readers. Each reading is made only if it is asked for."""

    def __init__(self, content: Content, file_texts: Sequence[str] = ()) -> None:
        self.content, self.file_texts = content, file_texts

    @cached_property
    def _enclosed(self) -> list[Content]:
        """The attached mail, and the mail attached to that."""
        found: list[Content] = []
        level = [self.content]
        for _ in range(MAX_ATTACHED_DEPTH):
            level = [inner for outer in level for inner in _attached_mail(outer)]
            found += level
        return found

    @cached_property
    def _attached_text(self) -> str:
        texts = [*self.file_texts, *map(_body_of, self._enclosed)]
        for content in (self.content, *self._enclosed):
            for file in content.attachments:
                if file.content_type.startswith("text/"):
                    text = file.content.decode(errors="replace")
                    texts.append(_without_tags(text) if file.content_type == "text/html" else text)
        return "\n".join(texts)

    @cached_property
    def text(self) -> str:
        return f"{_body_of(self.content)}\n{self._attached_text}"

    @cached_property
    def runs(self) -> set[Piece]:
        return set(runs_of(split_words(self.text)))

    @cached_property
    def _typed(self) -> str:
        return new_text(self.content.text, self.content.subject)

    @cached_property
    def runs_outside_headings(self) -> set[Piece]:
        """The runs of what it says, attaches or quotes, without the lines that introduce a quotation."""
        parts = [self._typed, self._attached_text, *_HEADING.split(self.content.text)]
        return {run for part in parts for run in runs_of(split_words(part))}

    @cached_property
    def lines(self) -> set[str]:
        return {line.strip("> ") for line in self.content.text.split("\n")}

    @cached_property
    def quoted(self) -> str:
        """Return all but what the writer typed. The HTML may quote what the plain part does not."""
        lines = f"{self.content.text}\n{_without_tags(self.content.html or '')}".split("\n")
        typed = _in_a_line(split_words(self._typed))
        others = [line for line in lines if _in_a_line(split_words(line)) not in typed]
        return "\n".join([*others, self._attached_text])

    @cached_property
    def files(self) -> dict[Piece, str]:
        return {
            piece: name
            for each in (self.content, *self._enclosed)
            for piece, name in file_pieces(each).items()
        }

    @cached_property
    def subjects(self) -> set[str]:
        """The subjects of the mail that it may be answering, forwarding or enclosing."""
        named = [each.subject for each in self._enclosed]
        for content in (self.content, *self._enclosed):
            named += _HEADER_LINE.findall(content.text)[:MOST_SUBJECTS]
        own = bare_subject(self.content.subject)
        is_answer = own != " ".join(self.content.subject.split())
        return {*map(bare_subject, named[:MOST_SUBJECTS]), own if is_answer else ""} - {""}

    def opening_of(self, pieces: set[Piece]) -> str:
        """Return the first few of these words that the writer typed, or else the name of the file.

        Quoted words are not given, since the notice that shows them may be passed on in its turn.
        """
        for start, run in enumerate(runs_of(split_words(self._typed))):
            if run in pieces:
                return opening(Page(self._typed).passage(start, start + RUN))
        return next((self.files[piece] for piece in pieces if piece in self.files), "")


class PrivateText:
    def __init__(self, text: str, *, is_complaint: bool = False, shortest: int = RUN) -> None:
        """Fewer words than `shortest` tell nothing unless they are quoted."""
        self._text, self._is_complaint, self._shortest = text, is_complaint, shortest
        self.words = split_words(text)
        self.runs = set(runs_of(self.words))
        # A reply may keep one short line of it and no more.
        lines = (tuple(split_words(line)) for line in text.split("\n"))
        self._short = {line for line in lines if len(line) < RUN and self._is_telling_line(line)}

    def _is_telling_line(self, line: Piece) -> bool:
        is_all_there_is = bool(line) and len(self.words) < RUN
        return is_all_there_is or len(set(line) - _EVERYDAY) >= TELLING_WORDS - 1

    def quoted_in(self, shown: Shown) -> set[Piece]:
        candidates = (self.runs & shown.runs) | self._short
        return pieces_within(shown.quoted, candidates) if candidates else set()

    def has_passage(self, runs: set[Piece]) -> bool:
        """Say whether these runs of the text join into more than a stock phrase."""
        start = end = 0
        for position, run in enumerate(runs_of(self.words) if runs else ()):
            if run in runs:
                start, end = position if position > end else start, position + RUN
                if self._is_passage(self.words[start:end]):
                    return True
        return any(runs.issuperset(runs_of(sentence)) for sentence in self._telling_sentences)

    @cached_property
    def _telling_sentences(self) -> list[Words]:
        """Any sentence of a complaint may be the point of it. In other mail, it must be half of the text."""
        shortest = RUN if self._is_complaint else max(self._shortest, len(self.words) // 2)
        return [
            words
            for words in map(split_words, _SENTENCE_END.split(self._text))
            if count_words(words) >= RUN and len(words) >= shortest
            if self._is_telling_sentence(words)
        ]

    def _is_telling_sentence(self, words: Words) -> bool:
        return len(set(words) - _EVERYDAY) >= TELLING_WORDS - self._is_complaint

    def _is_passage(self, words: Words) -> bool:
        length = count_words(words)
        is_sentence = length >= SENTENCE or self._shortest <= len(words) == len(self.words)
        return length >= PASSAGE_WORDS or (is_sentence and len(set(words) - _EVERYDAY) >= TELLING_WORDS)


class AlertText(PrivateText):
    """An alert, of which only the words that were filled in to its wording are anybody's secret.

    In one about safety, a single such word may be the name of whoever tapped out.
    """

    def __init__(self, text: str, wording: str, *, is_complaint: bool = False) -> None:
        super().__init__(text, is_complaint=is_complaint, shortest=SENTENCE)
        self._filled_in = set(self.words).difference(split_words(wording), _EVERYDAY)

    def _is_telling_sentence(self, words: Words) -> bool:
        # The edge of a passage that the reader may have leaves up to RUN - 1 of its words unaccounted for.
        return len(self._filled_in.intersection(words)) >= (1 if self._is_complaint else RUN)

    def _is_passage(self, words: Words) -> bool:
        return count_words(words) >= SENTENCE and self._is_telling_sentence(words)


def _attached_mail(content: Content) -> Iterator[Content]:
    for file in filter(is_email, content.attachments):
        try:
            yield read_mail(file.content).content
        except OverLimit:
            yield Content("", file.content.decode(errors="replace"))


def _body_of(content: Content) -> str:
    return f"{content.subject}\n{content.text}\n{_without_tags(content.html or '')}"


def _without_tags(page: str) -> str:
    return html.unescape(_UNSEEN.sub("\n", page))
