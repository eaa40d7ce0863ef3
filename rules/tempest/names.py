"""Matching a name as a player types it against the few that they could mean. Nothing else is ever offered."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Protocol, TypeVar


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Named = TypeVar("Named", bound=HasName)

MAX_NAME = 80
_CLOSE = 0.82
_APOSTROPHES = dict.fromkeys(map(ord, "'’‘ʼ`´"))
_WORD = re.compile(r"\w+")


def plain(name: str) -> str:
    """Return a name without case, accents, punctuation or a leading article."""
    letters = unicodedata.normalize("NFKD", name.translate(_APOSTROPHES).replace("&", " and ")).casefold()
    words = _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)).replace("_", " "))
    if len(words) > 1 and words[0] in ("the", "my", "a", "an"):
        del words[0]
    return " ".join(words) or name.strip()


def is_close(typed: str, name: str) -> bool:
    """Say whether one plain name is a slip of the thumb away from another."""
    if 2 * min(len(typed), len(name)) < _CLOSE * (len(typed) + len(name)):
        return False
    if re.findall(r"\d+", typed) != re.findall(r"\d+", name):
        return False
    if len(typed) > 3 and len(typed) == len(name):
        wrong = [place for place in range(len(name)) if typed[place] != name[place]]
        if len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typed) == sorted(name):
            return True
    matcher = SequenceMatcher(None, typed, name, autojunk=False)
    return matcher.quick_ratio() >= _CLOSE and matcher.ratio() >= _CLOSE


def exactly(typed: str, choices: Iterable[Named]) -> list[Named]:
    wanted = plain(typed)
    return [choice for choice in choices if plain(choice.name) == wanted]


def nearly(typed: str, choices: Iterable[Named]) -> list[Named]:
    wanted = plain(typed)
    return [choice for choice in choices if is_close(wanted, plain(choice.name))]


def called(typed: str, choices: Sequence[Named]) -> list[Named]:
    """Return the choice of that name, or else all that are close to it."""
    return exactly(typed, choices)[:1] or nearly(typed, choices)
