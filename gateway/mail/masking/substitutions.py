"""What the masker replaced: all of it for Control to see, and for the writer what they typed on purpose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gateway.mail.masking.text_views import ESCAPES, TAGS, Edit, Reading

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
        self.made += [Substitution(SIGNATURE, "", text, "", "") for text in dict.fromkeys(signatures)][
            :MOST_RECORDED
        ]

    def add(self, place: str, text: str, edits: Iterable[Edit], *, markup: bool = False) -> None:
        """HTML says the same as the text, so of that only what is new is kept."""
        seen = {each.written for each in self.made} if markup else set()
        for start, end, words in _applied(edits):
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
    """The edits to words that were typed for the reader, and not as a sign-off or in a signature."""
    signed_at = None
    for start, end, words in _applied(edits):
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


def _applied(edits: Iterable[Edit]) -> Iterator[Edit]:
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if edit[0] >= done:
            yield edit
        done = max(done, edit[1])


def _beside(text: str, start: int, end: int, reach: int) -> tuple[str, str]:
    """The rest of its line, in whole words: half an address would be missed when its owner is erased."""
    before = text[max(0, start - reach) : start].rpartition("\n")[2]
    after = text[end : end + reach].partition("\n")[0]
    if len(before) == reach:
        before = "…" + "".join(before.partition(" ")[1:])
    if len(after) == reach:
        after = "".join(after.rpartition(" ")[:2]) + "…"
    return before, after
