"""Finding what a typed name means, whatever its case and accents, and how the rules say no."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from rules.phrases import Sentence

_ARTICLES = ("the", "a", "an")
_TYPO_LIKENESS = 0.8


def words_of(name: str) -> tuple[str, ...]:
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(letters)))
    return tuple(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def has_article(name: str) -> bool:
    first, _, rest = name.casefold().partition(" ")
    return bool(rest) and first in _ARTICLES


def same_name(one: str, other: str) -> bool:
    return "".join(words_of(one)) == "".join(words_of(other))


def pick(typed: str, names: Iterable[str]) -> str | None:
    """Return the one name that is meant, in full, in part or with a typo, or None if there is any doubt."""
    wanted = words_of(typed)
    if not wanted:
        return None
    known = {name: words_of(name) for name in names}
    whole = [name for name in known if same_name(name, typed)]
    partial = [name for name, words in known.items() if set(wanted) <= set(words)]
    close = [name for name, words in known.items() if _alike(wanted, words)]
    found = whole or partial or close
    return found[0] if len(found) == 1 else None


def _alike(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Another number is no typo: `goblin 2` is not `goblin 1`."""
    if list(filter(str.isdigit, one)) != list(filter(str.isdigit, other)):
        return False
    return difflib.SequenceMatcher(None, " ".join(one), " ".join(other)).ratio() >= _TYPO_LIKENESS


class Objection(Exception):
    """Something that the rules do not allow. It names the sentence of the wording that says why."""

    def __init__(self, sentence: str, /, **values: object) -> None:
        super().__init__(sentence)
        self.sentence = Sentence(f"pangolune/{sentence}", **values)


class Postponed(Objection):
    """The command cannot act yet, but the story around it is sound, and still goes to the scene."""


class Unrelated(Objection):
    """The line is about nobody and nothing in the game, so if it was not plainly a command it is story."""
