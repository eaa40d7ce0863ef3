"""Text as a list of words: reading it, quoting it back, comparing it, and the hashes that stand for it.

Case, punctuation, spacing, accents, invisible characters and look-alike letters make no difference. In
scripts written without spaces each character is one entry. Stored positions count these entries, so the
rules for splitting are part of the stored format.
"""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from zlib import crc32

Words = Sequence[bytes]
# Fewer words than this, from one text, are a quotation and anybody's to make.
PASSAGE_WORDS = 25

_APOSTROPHES = "'`´‘’‛ʼʹ′＇"
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
# Applied after case folding. A Greek capital and its small letter can resemble two different Latin letters
# (Ν ν, Υ υ), so those Latin letters are one. A whole passage still cannot match by chance.
_LOOK_ALIKES = {
    "a": "аαɑᴀ",
    "b": "вьβʙ",
    "c": "сϲᴄ",
    "d": "ԁđᴅ",
    "e": "еεєᴇ",
    "f": "ꜰ",
    "g": "ɡɢ",
    "i": "l1іιıӏłɩɪʟǀ",
    "j": "јϳȷᴊ",
    "k": "кκᴋ",
    "n": "hvнһհηνѵոʜɴᴠ",
    "o": "0оοøօᴏ",
    "p": "рρᴘ",
    "q": "ԛ",
    "r": "ʀ",
    "s": "ѕꜱ",
    "t": "тτᴛ",
    "u": "myмуүμυγսᴍᴜʏ",
    "w": "ԝѡωᴡ",
    "x": "хχ",
    "z": "ζᴢ",
}
_PLAIN = str.maketrans({other: plain for plain, others in _LOOK_ALIKES.items() for other in others})
# First and last code point, and about how much of a word one character is.
_UNSPACED = (
    (0x0E00, 0x0EFF, 0.3),  # Thai and Lao
    (0x0F00, 0x109F, 0.4),  # Tibetan and Burmese
    (0x1780, 0x17FF, 0.3),  # Khmer
    (0x3005, 0x3007, 0.6),  # Han signs
    (0x3040, 0x30FF, 0.4),  # Kana
    (0x3400, 0x9FFF, 0.6),  # Han
    (0x20000, 0x3FFFF, 0.6),
)
# In a text's shape each character is a Letter, Unspaced, Ignored or a space.
_WORD_SHAPE = re.compile(r"L[LI]*+|UI*+")


def split_words(text: str) -> list[bytes]:
    return text.encode("ascii", "fold_words").translate(_ASCII_FOLDED, _ASCII_IGNORED).split()


def word_spans(text: str) -> list[tuple[int, int]]:
    """Return where in the text each entry of `split_words` stands."""
    shape = text.translate({ord(character): _shape(character) for character in set(text)})
    return [word.span() for word in _WORD_SHAPE.finditer(shape)]


def count_words(words: Words) -> int:
    """Count the words as a reader would, for whom several unspaced characters make one."""
    return round(sum(1 if word[0] < 0xE0 else _share(word.decode()[0]) or 1 for word in words))


def _share(character: str) -> float | None:
    return next((share for first, last, share in _UNSPACED if first <= ord(character) <= last), None)


@lru_cache(maxsize=65_536)
def _fold(character: str) -> str:
    """Fold a character to plain letters, a space, nothing, or one unspaced character between spaces."""
    category = unicodedata.category(character)
    if category[0] == "M" or category == "Cf" or character in _APOSTROPHES + _BLANK_LETTERS:
        return ""
    if category[0] not in "LN" and not "Ⓐ" <= character <= "ⓩ":
        return " "
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    letters = "".join(filter(str.isalnum, decomposed))
    if letters and _share(letters[0]):
        return f" {letters} "
    return letters.translate(_PLAIN)


def _fold_run(run: UnicodeError) -> tuple[bytes, int]:
    """The encoder finds the runs that are not ASCII far faster than a pattern does."""
    assert isinstance(run, UnicodeEncodeError)
    return "".join(map(_fold, run.object[run.start : run.end])).encode(), run.end


codecs.register_error("fold_words", _fold_run)


def _shape(character: str) -> str:
    folded = _fold(character)
    if folded in ("", " "):
        return folded or "I"
    return "U" if folded[0] == " " else "L"


_ASCII_FOLDED = bytes(ord(_fold(chr(code)) or " ") if code < 128 else code for code in range(256))
_ASCII_IGNORED = bytes(code for code in range(128) if not _fold(chr(code)))


CONTEXT_CHARACTERS = 120
LONGEST_EXCERPT = 3_000
OPENING_WORDS = 8


@dataclass(frozen=True)
class Excerpt:
    """A passage with a little of what surrounds it, ready to highlight."""

    before: str
    passage: str
    after: str


class Page:
    """A text from which passages are quoted back, by the positions of their words."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return word_spans(self.text)

    def passage(self, start: int, end: int) -> str:
        return self.text[self._spans[start][0] : self._spans[end - 1][1]]

    def excerpt(self, start: int, end: int) -> Excerpt:
        first, last = self._spans[start][0], self._spans[end - 1][1]
        before = self.text[max(first - CONTEXT_CHARACTERS, 0) : first]
        after = self.text[last : last + CONTEXT_CHARACTERS]
        if len(before) < first:
            before = "…" + re.sub(r"^\S{0,30}\s", "", before)
        if last + len(after) < len(self.text):
            after = re.sub(r"\s\S{0,30}$", "", after) + "…"
        return Excerpt(before, shortened(self.text[first:last]), after)


def shortened(passage: str) -> str:
    half = LONGEST_EXCERPT // 2
    return passage if len(passage) <= LONGEST_EXCERPT else f"{passage[:half]} […] {passage[-half:]}"


def opening(passage: str) -> str:
    return " ".join(passage[:80].split()[:OPENING_WORDS])


class Phrases:
    """Every run of `length` words in some texts."""

    def __init__(self, length: int, texts: Iterable[Words] = ()) -> None:
        self.length = length
        self._runs: set[tuple[bytes, ...]] = set()
        for words in texts:
            self.add(words)

    def add(self, words: Words) -> None:
        self._runs.update(self._runs_of(words))

    def cover(self, words: Words) -> set[int]:
        """Return the positions of the words that lie in one of the runs."""
        covered: set[int] = set()
        for start, run in enumerate(self._runs_of(words)):
            if run in self._runs:
                covered.update(range(start, start + self.length))
        return covered

    def _runs_of(self, words: Words) -> Iterator[tuple[bytes, ...]]:
        return zip(*(words[offset:] for offset in range(self.length)), strict=False)


# A text's fingerprints are its five-word shingles, winnowed. Two texts that share `SURE_RUN` words in a row
# share a fingerprint (Schleimer, Wilkerson and Aiken, 2003). The values are stored, so nothing below may
# change or depend on the Python version.
SHINGLE = 5
WINDOW = 8
SURE_RUN = SHINGLE + WINDOW - 1
FLANK = 3
_FLANK_MASK = 0x7FF
_FLANK_BITS = _FLANK_MASK.bit_length()


# The key; the position of the shingle's first word; and its flanks, short hashes of the words on either side,
# which rule out a common phrase without reading its text. A plain tuple, as a letter has hundreds.
Fingerprint = tuple[int, int, int]


def fingerprints(words: Words) -> list[Fingerprint]:
    shingles = list(map(b" ".join, zip(*(words[offset:] for offset in range(SHINGLE)), strict=False)))
    ranks = list(map(crc32, shingles))
    sides = [0] * FLANK + ranks + [0] * FLANK
    return [
        (
            # 47 bits, which SQLite keeps in six bytes. A chance hit costs a comparison and no more.
            crc32(shingles[position][::-1]) << 15 | ranks[position] & 0x7FFF,
            position,
            (sides[position] & _FLANK_MASK) << _FLANK_BITS | sides[position + 2 * FLANK] & _FLANK_MASK,
        )
        for position in _winnow(ranks)
    ]


def share_a_flank(one: int, other: int) -> bool:
    """Say whether two shingles agree on a side, as they always do inside a shared run of `SURE_RUN` words."""
    difference = one ^ other
    return not difference & _FLANK_MASK or not difference >> _FLANK_BITS


def _winnow(ranks: list[int]) -> list[int]:
    """Return the position of the lowest rank in every window, taking the first of equals."""
    if not ranks:
        return []
    lowest = min(ranks[:WINDOW])
    chosen = ranks.index(lowest)
    positions = [chosen]
    for position in range(WINDOW, len(ranks)):
        if ranks[position] < lowest:
            chosen, lowest = position, ranks[position]
        elif position - chosen == WINDOW:
            lowest = min(ranks[chosen + 1 : position + 1])
            chosen = ranks.index(lowest, chosen + 1)
        else:
            continue
        positions.append(chosen)
    return positions
