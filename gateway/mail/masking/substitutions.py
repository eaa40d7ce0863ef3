"""Searching text as it reads, editing it as it is written, and recording what was replaced.

A `Reading` undoes one kind of disguise (escapes, tags, line breaks). Making one is a single split;
the way back to the written text is worked out only when something has been found.
Control may see the whole `Record`. The writer is told only of what they typed on purpose.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote

Span = tuple[int, int]
Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Disguise:
    pattern: re.Pattern[str]  # One group, round the whole of it.
    meaning: Callable[[str], str]
    # Text with none of these cannot hold it, and `in` is many times quicker than a pattern.
    signs: Sequence[str]


_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_TAG = re.compile(r"(<[A-Za-z/!][^<>]*>)")
_BLOCK = re.compile(r"</?(?:blockquote|br|div|h[1-6r]|li|p|pre|t[dhr]|table)\b", re.IGNORECASE)
# Text inside a quoted or redirecting link is escaped twice: `&amp;#64;`, `%2540`.
_ENTITY = re.compile(r"(&(?:amp;){0,2}(?:#[0-9]{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[A-Za-z][A-Za-z0-9]{1,31};))")
_PERCENT = re.compile(r"(%(?:25){0,2}[2-7][0-9a-fA-F])")

ESCAPES = (
    Disguise(_ENTITY, lambda entity: html.unescape(entity.replace("amp;", "")), "&"),
    Disguise(_PERCENT, lambda escape: chr(int(escape[-2:], 16)), "%"),
    # A pattern that opens with one character, and not with a repeat, is searched for far faster.
    Disguise(re.compile(f"([{_INVISIBLE}][{_INVISIBLE}]*)"), lambda _: "", _INVISIBLE),
    Disguise(re.compile("([＠﹫])"), lambda _: "@", "＠﹫"),
)
TAGS = (Disguise(_TAG, lambda tag: "\n" if _BLOCK.match(tag) else "", "<"),)
LINE_BREAKS = (
    Disguise(re.compile(r"(\n[\n\r> \t]*)"), lambda _: "", "\n"),
    Disguise(re.compile(r"(\r+)"), lambda _: "", "\r"),
)

# A text cut into plain and disguised pieces in turn, and the same pieces as they read.
_Step = tuple[list[str], list[str]]


class Reading:
    def __init__(self, text: str, steps: tuple[_Step, ...] = ()) -> None:
        self.text = text
        self._steps = steps

    def without(self, disguises: Iterable[Disguise]) -> "Reading":
        text, steps = self.text, self._steps
        for disguise in disguises:
            if any(map(text.__contains__, disguise.signs)):
                written = disguise.pattern.split(text)
                meanings = {piece: disguise.meaning(piece) for piece in set(written[1::2])}
                read = written.copy()
                read[1::2] = map(meanings.__getitem__, written[1::2])
                text, steps = "".join(read), (*steps, (written, read))
        return Reading(text, steps)

    def as_written(self, edits: list[Edit]) -> list[Edit]:
        """Move the edits to their places in the text that this reading was made from."""
        for step in reversed(self._steps if edits else ()):
            edits = _traced(edits, step)
        return edits


def _traced(edits: list[Edit], step: _Step) -> list[Edit]:
    written, read = (list(accumulate(map(len, pieces), initial=0)) for pieces in step)
    traced = []
    for start, end, words in edits:
        first, last = bisect_right(read, start) - 1, bisect_left(read, end) - 1
        # A disguised piece, at an odd place, is taken whole.
        start = written[first] + (0 if first % 2 else start - read[first])
        end = written[last + 1] if last % 2 else written[last] + end - read[last]
        traced.append((start, end, words))
    return traced


def _merged(edits: Iterable[Edit]) -> list[Edit]:
    """Put the edits in order. Where they overlap, the first one's words replace them all."""
    merged: list[Edit] = []
    for start, end, words in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if merged and start < merged[-1][1]:
            start, earlier_end, words = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, words))
    return merged


def edited(written: str, edits: Iterable[Edit], *, markup: bool) -> str:
    """Apply the edits. Tags stay, so that HTML keeps its shape."""
    pieces, done = [], 0
    for start, end, words in _merged(edits):
        old = written[start:end]
        if _PERCENT.search(old):
            words = quote(words, safe="")
        if markup:
            words = html.escape(words) + "".join(_TAG.findall(old))
        pieces += [written[done:start], words]
        done = end
    return "".join(pieces) + written[done:]


MOST_RECORDED = 100
CONTEXT = 40  # Characters on each side.
SIGNATURE = "a signature, which was left out"
SIGNATURE_LINES = 8
SENTENCE_WORDS = 3
_WORD = re.compile(r"[^\W\d_]{2,}")
# What an app writes round a name or an address: `<mailto:…>`, or a phone's "Sent from".
_BY_AN_APP = re.compile(r"<mailto:[^<>]*>|^.*\b(?:iPhone|iPad|Galaxy|Pixel|Android|Gmail)\b.*")


class Substitution(NamedTuple):
    place: str
    before: str
    written: str
    delivered: str
    after: str


@dataclass
class Record:
    made: list[Substitution] = field(default_factory=list)

    def add_signatures(self, signatures: Iterable[str]) -> None:
        distinct = list(dict.fromkeys(signatures))[:MOST_RECORDED]
        self.made += [Substitution(SIGNATURE, "", text, "", "") for text in distinct]

    def add(self, place: str, text: str, edits: Iterable[Edit], *, markup: bool = False) -> None:
        """Record these edits. HTML says the same as the text, so only its new ones are kept."""
        seen = {each.written for each in self.made} if markup else set()
        for start, end, words in _merged(edits):
            if len(self.made) >= MOST_RECORDED:
                return
            if markup:
                written = " ".join(Reading(text[start:end]).without(TAGS + ESCAPES).text.split())
                if written not in seen:
                    self.made.append(Substitution(place, "", written, words, ""))
                seen.add(written)
            else:
                before, after = _beside(text, start, end, CONTEXT)
                self.made.append(Substitution(place, before, " ".join(text[start:end].split()), words, after))


def meant(new_text: str, edits: Sequence[Edit], own_name: str) -> Iterator[Edit]:
    """Yield the edits to words that were typed for the reader, and not as a sign-off or in a signature."""
    signed_at = None
    for start, end, words in _merged(edits):
        before, after = _beside(new_text, start, end, 4 * CONTEXT)
        line = f"{before} {after}"
        in_sentence = len(_WORD.findall(_BY_AN_APP.sub("", line))) >= SENTENCE_WORDS
        if words == own_name:
            if in_sentence:
                yield start, end, words
            else:
                signed_at = end
            continue
        below_name = signed_at is not None and new_text.count("\n", signed_at, start) <= SIGNATURE_LINES
        if not below_name or len(_WORD.findall(line)) > 2 * SENTENCE_WORDS:
            yield start, end, words


def _beside(text: str, start: int, end: int, reach: int) -> tuple[str, str]:
    """Return the rest of the line in whole words. Half an address would escape its owner's erasure."""
    before = text[max(0, start - reach) : start].rpartition("\n")[2]
    after = text[end : end + reach].partition("\n")[0]
    if len(before) == reach:
        before = "…" + "".join(before.partition(" ")[1:])
    if len(after) == reach:
        after = "".join(after.rpartition(" ")[:2]) + "…"
    return before, after
