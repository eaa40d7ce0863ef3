"""A message as plain words, in which the player's own items, hexes, contacts and Actions are picked out.

Each of those becomes one word in capitals, such as ITEM, so that a cue can speak of it. Only what the player
already knows can be found.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from rules.phrases import one_and_many
from rules.tempest.guessing import cues
from rules.tempest.orders import Standpoint
from rules.tempest.sheet import Item

ITEM, HEX, NAME, ACTION, KIND, LABEL = "ITEM", "HEX", "NAME", "ACTION", "KIND", "LABEL"
NUMBERS: dict[str, int] = cues.TABLES["numbers"] | {str(number): number for number in range(21)}
ORDINALS: dict[str, int] = cues.TABLES["ordinals"]

_TOKEN = re.compile(
    r"https?://\S+|\b[A-Z]{1,3}&[A-Z]\b"
    r"|\d+(?:st|nd|rd|th)\b|\d+(?:[:,]\d\d+|\.\d+)+|\d+|[^\W\d_]+(?:['’][^\W\d_]+)?"
    r"|[-=]+>|\.{2,}|//+|--+|🎲+|(?<=[^\s.!?]) {3,}(?=\S)|(?<=\d) {2}(?=\S)"  # Wide gaps part columns.
    r"|[-.,;:!?()\[\]{}|\t/&+=#%–—…→×•·👍✅👌]|(?<!\S)\*(?= )"
)
_SAME = {"×": "x", "&": "and", "[": "(", "{": "(", "]": ")", "}": ")", "…": "..."}
_SAME |= dict.fromkeys(("–", "—", "--", "->", "=>", "→", "•", "·", "*", "//"), "-")
# Without its apostrophe each of these would be another word.
_SPELT_OUT = {"we'll": "ill", "we're": "im", "we'd": "id", "she'd": "id", "he'd": "id"}
_LINKS = {"of", "the", "and", "to", "from", "a", "an", "n", "o", ",", "+", "-", "/", "."}
_SLIPS = ("effort", "explore", "exploring", "exploration", "action")
_WINDOW = 5
# How alike two words must be, as other signs grow stronger.
_SAME_WORD, _TYPO, _SLIPPED, _MISHEARD = 0.88, 0.8, 0.7, 0.6


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    value: str = ""  # A hex's label, or the kind of an Action.
    number: int = 0  # An Action's number, or a contact's ID.
    items: tuple[Item, ...] = ()  # More than one, if the words could name any of them.
    is_whole: bool = False  # The item is named in full, as against `the cloak`.
    is_plural: bool = False


Found = tuple[Word, int] | None  # A word, and how many words it stands for.
Finder = Callable[[list[Word], int], Found]


def split_words(text: str) -> list[Word]:
    return [Word(_fold(found[0]), *found.span()) for found in _TOKEN.finditer(text)]


def read_words(text: str, view: Standpoint) -> list[Word]:
    words = split_words(text)
    finders = [_own_words(view), _Items(view.items, text).find, _people(view), _actions(view)]
    for finder in finders + [_hexes(view, text)] * view.rules.has_map:
        found, place = [], 0
        while place < len(words):
            word, size = finder(words, place) or (words[place], 1)
            found.append(word if size == 1 else replace(word, end=words[place + size - 1].end))
            place += size
        words = found
    return words


def say(words: Sequence[Word]) -> str:
    return "".join(f"{word.text} " for word in words)


def _fold(word: str) -> str:
    word = "|" if word.isspace() else word
    word = str(len(word)) if "🎲" in word else word.casefold().replace("’", "'")
    word = _SAME.get(word) or _SPELT_OUT.get(word) or word.replace("'", "").replace("&", "")
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c)) or "-"


def _before(words: list[Word], place: int) -> str:
    return say(words[max(place - _WINDOW, 0) : place])


def _after(words: list[Word], place: int) -> str:
    return say(words[place : place + _WINDOW])


@lru_cache(maxsize=4096)
def _is_like(typed: str, word: str, likeness: float = _TYPO) -> bool:
    if typed.removesuffix("s") == word.removesuffix("s"):
        return True
    if typed[0] != word[0] or abs(len(typed) - len(word)) > 2 or (likeness == _TYPO and len(word) < 5):
        return False
    return sorted(typed) == sorted(word) or SequenceMatcher(None, typed, word).ratio() >= likeness


def _own_words(view: Standpoint) -> Finder:
    """Put a game's own words, and slips in the few that matter most, into Tempest's."""
    own = [
        (term, say(split_words(form))) for term, word in view.rules.own_words for form in one_and_many(word)
    ]

    def find(words: list[Word], place: int) -> Found:
        word = words[place]
        for term, form in own:
            if term != "control" and _after(words, place).startswith(form):
                return replace(word, text=term), form.count(" ")
        may_be_a_number = word.text in cues.TABLES["misheard"] and word.text != "for"
        if may_be_a_number and cues.opens("effort", _after(words, place + 1)):
            return replace(word, text=cues.TABLES["misheard"][word.text]), 1
        if word.text[0] in "ae" and not cues.is_only("no_slip", f"{word.text} "):
            likeness = _SLIPPED if place and words[place - 1].text in NUMBERS else _TYPO
            meant = next((each for each in _SLIPS if _is_like(word.text, each, likeness)), None)
            return (replace(word, text=meant), 1) if meant else None
        return None

    return find


class _Items:
    def __init__(self, items: list[Item], text: str) -> None:
        self.text = text
        self.items = list({item.name: item for item in items}.values())
        self.names = {item: [word.text for word in split_words(item.name)] for item in self.items}

    def find(self, words: list[Word], place: int) -> Found:
        if words[place].text in _LINKS:
            return None
        fits = {item: self._fit(item, words, place) for item in self.items}
        matched, size = max(fits.values(), default=(0, 0))
        items = tuple(item for item, fit in fits.items() if matched and fit == (matched, size))
        if items:
            return replace(words[place], text=ITEM, items=items, is_whole=matched > 1), size
        return None

    def _fit(self, item: Item, words: list[Word], place: int) -> tuple[int, int]:
        """Return how well the words here fit the item's name, and how many of them it takes."""
        every, typed = self.names[item], words[place].text
        left = name = [word for word in every if word not in _LINKS] or every
        size, is_anchored = 0, False
        for ahead, word in enumerate(words[place : place + 2 * len(every)]):
            if hit := next((each for each in left if _is_like(word.text, each, _MISHEARD)), None):
                # A word that only sounds like part of the name counts beside one that surely is.
                is_anchored |= _is_like(word.text, hit)
                left, size = left[left.index(hit) + 1 :], ahead + 1
            elif not size or word.text not in _LINKS or (word.text == "." and "." not in every):
                break
        matched = sum(word.text not in _LINKS for word in words[place : place + size])
        if is_anchored and (matched > 1 or len(name) == 1):
            # Without its last word, `salt and smoke` may be just that.
            return (1 if left else matched + 1), size
        if name[1:] and _is_like(typed, "".join(name), _SAME_WORD):
            return len(name) + 1, 1
        start, end = words[place].start, words[place].end
        touches_a_digit = any(map(str.isdigit, self.text[max(start - 1, 0) : end + 1]))
        if typed in NUMBERS or touches_a_digit or not name:
            return 0, 0
        noun = next((one for one, link in pairwise(every) if link in ("of", "to", "from")), name[-1])
        is_slip = len(typed) > 5 and _is_like(typed, noun) and not cues.is_only("no_slip", f"{typed} ")
        is_noun = typed == noun or is_slip
        if is_noun or typed in cues.TABLES["nicknames"].get(noun, "").split():
            following = _after(words, place + 1).split()
            is_other = following[:1] == ["of"] and not any(_is_like(each, name[0]) for each in following[1:3])
            is_foreign = is_other or cues.ends("foreign", _before(words, place))
            return int(not is_foreign), 1
        is_short_form = len(typed) > 2 or self.text[start:end].isupper()
        if typed in name or (name[1:] and is_short_form and typed in (_initials(name), _initials(every))):
            is_listed = cues.ends("before_a_die", _before(words, place))
            return int(is_listed and cues.opens("after_a_die", _after(words, place + 1))), 1
        return 0, 0


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word.isalpha())


def _people(view: Standpoint) -> Finder:
    called: dict[str, set[int]] = {}
    for contact in view.contacts:
        for word in split_words(contact.name):
            if len(word.text) > 2 and not cues.is_only("filler", f"{word.text} "):
                called.setdefault(word.text, set()).add(contact.id)

    def find(words: list[Word], place: int) -> Found:
        word = words[place]
        if not (ids := called.get(word.text) or called.get(word.text.removesuffix("s"))):
            return None
        following = words[place + 1].text if place + 1 < len(words) else ""
        both = ids & called.get(following, called.get(following.removesuffix("s"), set()))
        is_owner = (following if both else word.text) not in called
        who = min(both or ids) if len(both or ids) == 1 else 0
        return replace(word, text=f"{NAME}S" if is_owner else NAME, number=who), 1 + bool(both)

    return find


def _actions(view: Standpoint) -> Finder:
    """Find `Action 2`, `the second one` and `minor 1`, and `my minor`, which has only a kind."""
    kinds = {kind.removesuffix("s"): kind for kind, _ in view.rules.kinds}

    def find(words: list[Word], place: int) -> Found:
        word = words[place]
        if word.text not in ORDINALS and not cues.is_only("reference_word", f"{word.text} ") and not kinds:
            return None
        near = words[place : place + _WINDOW + 1]
        kind = next((kinds[name] for each in near[:3] if (name := each.text.removesuffix("s")) in kinds), "")
        text = say(
            [replace(each, text=KIND) if each.text.removesuffix("s") in kinds else each for each in near]
        )
        first, size = next(cues.find("reference", text), (1, 0))
        if first:
            is_kind = text.startswith(KIND) and (word.text[-1] == "s" or cues.opens("kind", text))
            return (
                (replace(word, text=KIND, value=kind, is_plural=word.text[-1] == "s"), 1) if is_kind else None
            )
        number = next(n for each in near if (n := (NUMBERS | ORDINALS).get(each.text)) is not None)
        number = view.rules.number_of(kind, number) if KIND in text.split()[:size] else number
        return replace(word, text=ACTION, number=number), size

    return find


def _hexes(view: Standpoint, text: str) -> Finder:
    columns = {label[0].lower() for label in view.hexes.labels}
    # `A1:` and `A2:` at the head of two lines are Actions, and so is every other A1 and A2 in that letter.
    headings = set(re.findall(r"(?im)(?:^|[.;] )[ *_#>-]*a([1-9])[ *_]*[-:.)(–—=]", text))
    is_heading = "1" in headings and (
        "2" in headings or re.search(r"(?im)^\W*a1\b.*\b(?:effort|\de)\b", text)
    )

    def find(words: list[Word], place: int) -> Found:
        word = words[place]
        column = cues.TABLES["letters"].get(word.text, word.text)
        if len(column) != 1 or not column.isalpha():
            return None
        size = 3 if _after(words, place + 1).startswith("- ") and text[word.end] == "-" else 2
        digit = words[min(place + size, len(words)) - 1]
        is_cued = cues.has("explore", _before(words, place).rpartition(". ")[2])
        heard = cues.TABLES["misheard"].get(digit.text) if is_cued and column != word.text else None
        is_in_a_number = place and words[place - 1].end == word.start and words[place - 1].text.isdigit()
        if (number := NUMBERS.get(heard or digit.text)) is None or is_in_a_number:
            return None
        is_tight = digit.start - word.end == size - 2 and column == word.text
        is_cued &= "\n" not in text[words[max(place - 1, 0)].end : word.start] or not is_tight
        label = f"{column.upper()}{number}"
        if is_tight and not is_cued and is_heading and column == "a" and digit.text in headings:
            return replace(word, text=ACTION, number=number), size
        if column not in columns and not (is_cued and is_tight and column != "x"):
            return None
        if not is_tight and (
            cues.opens("unit", _after(words, place + size)) or (word.text not in "bcd" and not is_cued)
        ):
            return None
        is_effort = (
            column == "e" and number <= view.rules.effort and not view.sheet.can_reach(label, view.hexes)
        )
        if (is_effort or label == "D6") and not is_cued:
            return None
        return replace(word, text=HEX, value=label), size

    return find
