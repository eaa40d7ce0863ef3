"""A body as lines that know how deeply they are quoted. Plain text and HTML both come to this form."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# `>_<` and `>:(` are faces, and `>=` is arithmetic.
QUOTE_MARKS = re.compile(
    r"[ \xa0\ufeff\u200e\u200f\u202a\u202b]{0,3}>(?![_.]<|:[()D]|=)"
    r">*+(?: > > > > > > > >)*+(?:[ \xa0]{0,2}>)*+[ \xa0]?"  # The usual marks go quicker by the eight.
)
# GroupWise's attribution, which only looks like a quote: ">>> Bram <bram@game.example> 1/4/2027 10:15 >>>".
GROUPWISE = re.compile(r"(?=.{1,300}+$)>>> .*\d:\d\d.{0,8} >>>")
MAX_MARKS_WRITTEN = 30
_TOO_MANY_MARKS = re.compile(rf"\n(?:> ?){{{MAX_MARKS_WRITTEN}}}>[> ]*+")
# An app set to Hebrew or Arabic wraps every line in these, even a line of English.
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Line(NamedTuple):
    text: str
    depth: int = 0
    signature: bool = False  # The HTML marks it as the mail app's signature.


def plain_lines(text: str) -> list[Line]:
    return [read_line(line) if ">" in line[:4] else Line(line) for line in text.split("\n")]


def read_line(text: str) -> Line:
    marks = QUOTE_MARKS.match(text)
    if marks is None or (text.startswith(">>> ") and GROUPWISE.fullmatch(text.rstrip())):
        return Line(text)
    return Line(text[marks.end() :], marks[0].count(">"))


def without_spacing(text: str, marks: bytes = b"") -> str:
    """Return the text with no white space, and none of these ASCII marks."""
    # Most of it goes at once, as splitting a long thread into its words is slow.
    kept = text.encode(errors="replace").translate(None, b" \n" + marks)
    return "".join(kept.decode().split())


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(
        f"{'>' * min(line.depth, MAX_MARKS_WRITTEN)} {line.text}".rstrip() if line.depth else line.text
        for line in lines
    )


def with_fewer_marks(text: str) -> str:
    """Stop the quote marks at a depth that nobody counts.

    Each reply adds one to every line, so a long thread would grow with the square of its length.
    """
    return _TOO_MANY_MARKS.sub(f"\n{'>' * MAX_MARKS_WRITTEN} ", text)


def unflow(text: str, *, delete_space: bool) -> str:
    """Join the soft line breaks of `format=flowed` (RFC 3676 §4)."""
    paragraphs: list[tuple[int, list[str]]] = []
    flowing = False
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_separator = content == "-- "  # §4.3
        if not flowing or is_separator or not content or depth != paragraphs[-1][0]:  # §4.5
            paragraphs.append((depth, []))
        flowing = content.endswith(" ") and not is_separator and not content.isspace()
        paragraphs[-1][1].append(content[:-1] if flowing and delete_space else content)
    return as_text(Line("".join(pieces), depth) for depth, pieces in paragraphs)
