"""Writing for somebody to read: lists, counts and lengths of time, and a game's own words.

The gateway's sentences are written in Tempest's words, and reworded as they are shown.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property


class Sentence:
    """A sentence of the wording, by its name, with the values to fill in. `Work.say` puts it into words."""

    def __init__(self, name: str, /, **values: object) -> None:
        self.name, self.values = name, values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and (self.name, self.values) == (other.name, other.values)

    def __repr__(self) -> str:
        return f"Sentence({self.name!r}, **{self.values})"


def listed(names: Iterable[str], joiner: str = "and") -> str:
    """Join names as in `A, B and C`."""
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def at_most(lines: Sequence[str], limit: int) -> list[str]:
    """Return the first few lines, and one that counts the rest."""
    more = len(lines) - limit
    return [*lines[:limit], f"And {more} more."] if more > 0 else list(lines)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def span(seconds: float) -> str:
    """Write a length of time roughly, as in `3 hours`."""
    for unit, size, least in (("day", 86400, 2), ("hour", 3600, 1), ("minute", 60, 1)):
        if seconds >= size * least:
            return plural(int(seconds // size), unit)
    return "under a minute"


TERMS = ("Effort", "Action", "Trait", "Asset", "Arcane", "Injury", "Control")
_COUNTED = ("Action", "Trait", "Asset", "Injury", "Control")
_ROLES = ("Game Control",)  # A cast file names them, so they keep their names.
_VOWEL_SOUND = re.compile(r"[FHLMNRSX][A-Z]{0,3}\b|(?![Uu](?:ni|s[ae]|ti|[A-Z])|Eu|One\b)[AEIOUaeiou]|Hono")


@dataclass(frozen=True)
class Words:
    phrases: tuple[tuple[str, str], ...] = ()  # Each of ours, and what this game says instead.

    def __bool__(self) -> bool:
        return bool(self.phrases)

    def say(self, sentence: str, names: Iterable[str] = ()) -> str:
        """What people wrote is left alone: these names, and whatever stands in quotation marks."""
        if not self.phrases:
            return sentence
        kept = {name for name in (*names, *self._table.values(), *_ROLES) if name in sentence}
        kept = {name for name in kept if name not in self._table and any(term in name for term in TERMS)}
        phrases = sorted({*kept, *self._table}, key=len, reverse=True)
        pattern = rf"“[^“”]*”|(?<![\w-])(?:([Aa]n?) )?({'|'.join(map(re.escape, phrases))})(?!\w)"
        return re.sub(pattern, self._reworded, sentence)

    @cached_property
    def _table(self) -> dict[str, str]:
        return dict(self.phrases)

    def _reworded(self, found: re.Match[str]) -> str:
        article, phrase = found.groups()
        if phrase not in self._table:
            return found[0]
        own = self._table[phrase]
        return f"{article[0]}{'n' if _VOWEL_SOUND.match(own) else ''} {own}" if article else own


def one_and_many(word: str) -> tuple[str, str]:
    """Return the singular and plural of a word such as `Wound`, or of an irregular `Thief/Thieves`."""
    one, _, many = (part.strip() for part in word.partition("/"))
    if not many and re.search(r"[^aeiou]y$", one):
        return one, f"{one[:-1]}ies"
    return one, many or one + ("es" if one.endswith(("s", "x", "ch", "sh")) else "s")


def phrases_for(own: Mapping[str, str]) -> dict[str, str]:
    """Return every form of each term that a game renames. `own` is keyed by the term in small letters."""
    phrases: dict[str, str] = {}
    for term in TERMS:
        if word := own.get(term.lower()):
            one, many = one_and_many(word)
            phrases |= {term: one, term.upper(): one.upper()}
            phrases |= {one_and_many(term)[1]: many} if term in _COUNTED else {}
    return phrases
