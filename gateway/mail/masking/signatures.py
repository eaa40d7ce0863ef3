"""Leaving out signatures from real life, and alias services' banners, in quoted mail too.

A signature is from real life if a line of it holds its writer's real name or address, or a telephone number.
People also type below `-- ` and inside their app's signature box, so sentences, orders and postscripts stay.
"""

import re
import string
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby

from gateway.mail.html import html_lines
from gateway.mail.masking.cutting import without_spans, without_words
from gateway.mail.masking.substitutions import Edit, Span
from gateway.mail.message import Content
from gateway.mail.quoting.boilerplate import (
    alias_banners,
    footer_lines,
    is_an_order,
    letters_of,
    may_have_alias_banner,
    with_marked_signatures,
)
from gateway.mail.quoting.lines import Line, plain_lines, without_spacing
from gateway.mail.quoting.openings import opening_at
from gateway.mail.quoting.segments import MAY_OPEN

LONGEST_SIGNATURE = 30  # Lines.
LONGEST_LINE = 400
MOST_TRIES = 5  # In one message, which bounds the cost.
# Starts with a country code or a trunk zero, has North America's shape, or follows a label.
_TELEPHONE = re.compile(
    r"(?<![\w/=.-])(?:\+\d(?:[ ().\xa0-]{0,2}\d){7,14}"
    r"|\(?0(?!\d[./-]\d\d[./-]\d{4})\d(?:[ ().\xa0-]{0,2}\d){7,12}"
    r"|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}"
    r"|(?i:t[eé]l\w{0,6}|phone|mob\w{0,3}|cell|[tm])[.:]{0,2} ?\d(?:[ .-]?\d){7,11})(?![\d:])"
)
_DIGITS = re.compile(r"\d\d[ .\xa0-]?\d\d[ .\xa0-]?\d[ .\xa0-]?\d")
_SENTENCE_END = re.compile(r"""(?:[!?…。！？]|(?:\b[a-zà-ž]+|[^\W\d]{4}|\b(?:Yes|No|OK))\.)["'”’)*_]*$""")
_LINKS = re.compile(r"(?<!\S)\S*(?:@|://|www\.)\S*")
_ONLY_WORDS = re.compile(r"(?:[^\W\d]|[\s,'’])+")
LOWER_CASE_WORDS_IN_PROSE = 4

# Finds the writer's real names and addresses in a text.
OwnDetails = Callable[[str], Sequence[Edit]]


def has_telephone_number(text: str) -> bool:
    # A pattern is slow to pass over letters, so the first look is at the text without them.
    has_digits = _DIGITS.search(without_spacing(text, string.ascii_letters.encode()))
    return bool(has_digits) and any(map(_gives_a_number, text.split("\n")))


def _gives_a_number(line: str) -> bool:
    return bool(_DIGITS.search(line) and _TELEPHONE.search(line))


def without_signatures(
    content: Content, own_details: OwnDetails, former_html: str | None
) -> tuple[Content, list[str]]:
    """Return the content without its signatures from real life, and what each of them said.

    A trimmed letter has lost its HTML, but `former_html` still says which lines are a signature.
    """
    rich = html_lines(content.html) if content.html else []
    plain = with_marked_signatures(plain_lines(content.text), rich or html_lines(former_html or ""))
    in_text, in_page = (list(_signatures(lines, own_details)) for lines in (plain, rich))
    said = [
        " ".join(" ".join(line.text for line in lines[start:end]).split())
        for lines, found in ((plain, in_text), (rich, [] if in_text else in_page))
        for start, end in found
    ]
    texts = [line.text for line in rich]
    text = without_spans(content.text, _as_spans(in_text, content.text.split("\n")))
    return without_words(replace(content, text=text), "\n".join(texts), _as_spans(in_page, texts)), said


def without_alias_banners(content: Content) -> Content:
    if in_text := alias_banners(content.text):
        content = replace(content, text=without_spans(content.text, in_text))
    if not (content.html and may_have_alias_banner(content.html)):
        return content
    shown = "\n".join(line.text for line in html_lines(content.html))
    return without_words(content, shown, alias_banners(shown))


def _as_spans(found: Sequence[Span], lines: Sequence[str]) -> list[Span]:
    starts = _line_starts(lines)
    return [(starts[first], starts[end] - 1) for first, end in found]


def _line_starts(lines: Sequence[str]) -> list[int]:
    return list(accumulate((len(line) + 1 for line in lines), initial=0))


def _signatures(lines: Sequence[Line], own_details: OwnDetails) -> Iterator[Span]:
    """Yield the first line of each signature, and the line after its last."""
    texts = [line.text for line in lines]
    starts = _line_starts(texts)
    # One search of the whole body spares the rest of a long thread a closer look.
    suspects = {bisect_right(starts, end - 1) - 1 for _, end, _ in own_details("\n".join(texts))}
    suspects.update(index for index, text in enumerate(texts) if _gives_a_number(text))
    for start, end in _messages(lines, suspects):
        # Only the end of a message is searched, which bounds the cost.
        offset = max(start, end - 3 * LONGEST_SIGNATURE)
        if not suspects.isdisjoint(range(offset, end)):
            is_whole = not any(map(letters_of, texts[start:offset]))
            if found := _Ending(lines[offset:end], own_details, is_whole).signature():
                yield offset + found[0], offset + found[1]


def _messages(lines: Sequence[Line], suspects: Set[int]) -> Iterator[Span]:
    """Yield each run of lines that one person wrote, but skip a level of quoting with no suspect line."""
    end = 0
    for _, run in groupby(line.depth for line in lines):
        start = index = end
        end += len(list(run))
        if suspects.isdisjoint(range(start, end)):
            continue
        while index < end:
            if MAY_OPEN.search(lines[index].text) and (opening := opening_at(lines, index)):
                yield start, index
                start = index = min(opening.end, end)
            else:
                index += 1
        yield start, end


class _Ending:
    """The last lines of one message."""

    def __init__(self, lines: Sequence[Line], own_details: OwnDetails, is_whole: bool) -> None:
        self._lines, self._texts = lines, [line.text for line in lines]
        self._own_details, self._is_whole = own_details, is_whole

    def signature(self) -> Span | None:
        details = {
            index: [text[start:end] for start, end, _ in self._own_details(text)] + _TELEPHONE.findall(text)
            for index, text in enumerate(self._texts)
            if not _is_prose(text)
        }
        telling = [index for index, found in details.items() if found]
        contacts = [index for index in telling if not all(map(_is_a_name, details[index]))]
        for index in telling[:MOST_TRIES]:
            end = self._end_below(index, telling)
            if (start := self._marked_start(index)) is not None:
                return start, end
            # With no mark at all, a line that opens with a real name, above a way to reach them, is enough.
            opening = self._texts[index].lstrip("*_ ")
            is_signed = any(_is_a_name(each) and opening.startswith(each) for each in details[index])
            if is_signed and (_gives_a_number(opening) or any(index < each < end for each in contacts)):
                return index, end
        return None

    def _marked_start(self, index: int) -> int | None:
        """Return where the signature round this line starts, if the mail app has marked one."""
        boxed, start = self._lines[index].signature, index
        for above in reversed(range(max(0, index - LONGEST_SIGNATURE), index)):
            text = self._texts[above]
            if text.strip() == "--":
                return self._start_below(above, start, index)
            if is_an_order(text) or (boxed and text.strip() and not self._lines[above].signature):
                break
            if start == above + 1 and not _seems_typed(text):
                start = above
        # A whole letter may have been typed inside the box, and its last line can look like a title.
        has_letter = not self._is_whole or any(map(letters_of, self._texts[:start]))
        return (start if has_letter else index) if boxed else None

    def _start_below(self, separator: int, start: int, index: int) -> int:
        """Return where a signature below `--` starts. The lines from `start` to `index` surely belong."""
        between = "\n".join(self._texts[separator + 1 : index + 1]).strip()
        if self._texts[separator] == "-- " or self._lines[index].signature:
            # A slogan between the separator and the name is part of the signature.
            return separator if start == separator + 1 or "\n\n" not in between else start
        # Players type "--" between their thoughts, so below that only one paragraph goes.
        if start == separator + 1 and "\n\n" not in between:
            return separator
        return max([start, *(line + 1 for line in range(start, index) if not self._texts[line].strip())])

    def _end_below(self, index: int, telling: Sequence[int]) -> int:
        """Return the line after the signature. An employer's disclaimer goes with it."""
        end = index + 1
        for below in range(index + 1, len(self._texts)):
            text, boxed = self._texts[below], self._lines[below].signature
            is_known = below in telling or below in self._footer
            is_inside = end == below and (boxed or below + 1 in telling)
            if is_an_order(text) or (_seems_typed(text) and not (is_known or is_inside)):
                break
            # After a blank line, a few words are as likely to be an afterthought.
            if text.strip() and (end == below or is_known or boxed or _LINKS.search(text)):
                end = below + 1
        return end

    @cached_property
    def _footer(self) -> set[int]:
        return footer_lines(self._texts)


def _is_a_name(detail: str) -> bool:
    return "@" not in detail and not any(map(str.isdigit, detail))


def _seems_typed(text: str) -> bool:
    """Say whether it is prose, or a few words with no capital, which no signature would have."""
    return _is_prose(text) or (text.islower() and bool(_ONLY_WORDS.fullmatch(text)))


def _is_prose(text: str) -> bool:
    """Say whether this is a sentence, rather than a name, a title or a way to get in touch."""
    if len(text) > LONGEST_LINE:
        return True
    words = _LINKS.sub("", text).strip()
    lower_case = sum(word[0].islower() and word.isalpha() for word in words.split())
    return lower_case >= LOWER_CASE_WORDS_IN_PROSE or bool(_SENTENCE_END.search(words)) or is_an_order(text)
