"""The cues in `phrases.toml`, matched against plain words that are each followed by one space.

A line break parts two sentences, and no cue reaches across one.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

TABLES = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
_SIGNS = {
    "<comma>": ", ",
    "<bar>": r"\| ",
    "^": "^",
    "$": "$",
    "~": r"\w+ ",
    "~ing": r"\w+ing ",
    "~s": r"\w+s ",
    "~ed": r"\w\w+[^e ]ed ",
}
_REPEATS = {"?": "?", "*": "{0,4}"}


def has(cue: str, text: str) -> bool:
    return _compiled(cue).search(text) is not None


def opens(cue: str, text: str) -> bool:
    return _compiled(cue).match(text) is not None


def ends(cue: str, text: str) -> bool:
    return _compiled(cue, "$").search(text) is not None


def is_only(cue: str, text: str) -> bool:
    return _compiled(cue).fullmatch(text) is not None


def without(cue: str, text: str) -> str:
    return _compiled(cue).sub("", text)


def since(cue: str, text: str) -> str:
    """Return the words after the cue's last match, or all of them."""
    return _compiled(cue).split(text)[-1]


def until(cue: str, text: str) -> str:
    return _compiled(cue).split(text, maxsplit=1)[0]


def find(cue: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield each match as the places of its first word and of the word after its last."""
    place = offset = 0
    for found in _compiled(cue).finditer(text):
        place, offset = place + text.count(" ", offset, found.start()), found.start()
        yield place, place + found[0].count(" ")


@cache
def _compiled(cue: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){_pattern(cue)}{ending}", re.MULTILINE)


def _pattern(cue: str) -> str:
    listed = re.sub(r"\n *\|", "|", TABLES["cues"][cue]).split(",")
    phrases = sorted((phrase.split() for phrase in listed), key=len, reverse=True)
    return f"(?:{'|'.join(''.join(map(_word, words)) for words in phrases)})"


def _word(word: str) -> str:
    if len(word) > 1 and word[0] in "!&":
        return f"(?{'!' if word[0] == '!' else '='}{_word(word[1:])})"
    repeat = _REPEATS.get(word[-1], "") if len(word) > 1 else ""
    return f"(?:{'|'.join(map(_choice, (word[:-1] if repeat else word).split('|')))}){repeat}"


def _choice(word: str) -> str:
    if word in _SIGNS:
        return _SIGNS[word]
    if word.startswith("<"):
        return _pattern(word[1:-1])
    return re.escape(word.replace("'", "") + " ")
