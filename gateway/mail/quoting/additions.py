"""Words typed inside or below a quote, found by comparing the quote with the message as it was sent.

Outlook does not mark where its quote ends, and any app lets its user type behind the quote bar. The
comparison is word by word, so wrapping and emphasis make no difference. Links and addresses are left out,
since filters rewrite them.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, groupby

from gateway.mail.message import Mail, Section, Segment
from gateway.mail.quoting.boilerplate import banner_length, is_an_order
from gateway.mail.quoting.lines import Line, without_spacing
from gateway.mail.quoting.openings import LABEL, opening_at
from gateway.mail.quoting.segments import MAY_OPEN, own_sections
from policies.disclosure.words import split_words, word_spans

ANCHOR = 4  # Words in a row that show where in the original a quote has got to.
LONGEST_RESPELLING = 3  # So few words in place of others are a masked name or a damaged character.
LIST_MARKS = b"".join(split_words("0123456789"))  # As compared, 0 is the "o" of Outlook's bullets too.
LINKS_SEARCHED = 5000  # Characters.
# Links, addresses, and what stands for a picture.
REWRITTEN = re.compile(
    r"(?=[^\s>])"  # Most of a long thread is quote marks, and this passes them quickly.
    r"(?:<(?:https?|mailto|tel):[^<>]{0,4000}>|\b(?:https?://|www\.)\S++|\[(?:cid|image):[^\[\]]{0,300}\]"
    r"|\[[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}+\]|(?<![\w.+-])[\w.+-]{1,64}+@[\w.-]++)"
)
PART_OF_A_LINK = re.compile(r"\w[/=%&#_@.]\w|^mailto|^\W*$")
Span = tuple[int, int]


@dataclass(frozen=True)
class Addition:
    start: int  # In the quote's text.
    end: int
    below: bool  # The original had ended.


class _Original:
    """One version of the message that is quoted. Most quotes match it whole, and need none of its words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.squashed = _squashed(text)

    @cached_property
    def lines(self) -> list[list[bytes]]:
        return _words_by_line(_blanked(self.text))

    @cached_property
    def words(self) -> list[bytes]:
        return list(chain.from_iterable(self.lines))

    @cached_property
    def whole_lines(self) -> set[tuple[bytes, ...]]:
        return set(map(tuple, self.lines))

    @cached_property
    def links(self) -> str:
        return " ".join(REWRITTEN.findall(self.text))[:LINKS_SEARCHED]

    @cached_property
    def anchors(self) -> dict[tuple[bytes, ...], list[int]]:
        anchors = defaultdict(list)
        for place in range(len(self.words) - ANCHOR + 1):
            anchors[tuple(self.words[place : place + ANCHOR])].append(place)
        return anchors


def with_additions(mail: Mail, originals: Sequence[str], *, inside: bool = True) -> Mail:
    """Return the mail with what its writer added to the quote as new text.

    `originals` are the versions of the quoted message that their app may have had: its text, its HTML.
    """
    versions = list(map(_Original, originals))
    segments = tuple(_separated(mail.segments, versions, inside))
    if segments == mail.segments:
        return mail
    html_segments = tuple(_separated(mail.html_segments, versions, inside))
    return replace(mail, segments=segments, html_segments=html_segments)


def with_ending_added(mail: Mail, quote: Segment, start: int) -> Mail:
    """Return the mail with this quote, from `start` on, as new text."""
    ending = [Addition(start, len(quote.text), below=True)]
    pieces = (_cut(each, ending) if each is quote else [each] for each in mail.segments)
    return replace(mail, segments=tuple(chain.from_iterable(pieces)))


def quotes(mail: Mail, original: str) -> bool:
    """Say whether the history begins with this message, and not with some later one."""
    first = next((segment for segment in mail.segments if segment.section is Section.QUOTED), None)
    return first is not None and _additions(first.text, _Original(original)) is not None


def _separated(
    segments: Sequence[Segment], originals: Sequence[_Original], inside: bool
) -> Iterator[Segment]:
    for segment in segments:
        if segment.section is not Section.QUOTED:
            yield segment
            continue
        # The version that explains most of the quote is the one that was quoted.
        readings = [found for one in originals if (found := _additions(segment.text, one)) is not None]
        additions = min(readings, key=lambda found: sum(one.end - one.start for one in found), default=[])
        yield from _cut(segment, [one for one in additions if inside or one.below])


def _cut(quote: Segment, additions: Sequence[Addition]) -> Iterator[Segment]:
    position = 0
    for addition in additions:
        if before := quote.text[position : addition.start].strip("\n"):
            yield Segment(Section.QUOTED, before)
        lines = quote.text[addition.start : addition.end].split("\n")
        sections = own_sections([Line(line) for line in lines])
        for section, run in groupby(zip(sections, lines, strict=True), key=lambda pair: pair[0]):
            if text := "\n".join(line for _, line in run).strip():
                yield Segment(section, text, added=True)
        position = addition.end
    if rest := quote.text[position:].strip("\n"):
        yield Segment(Section.QUOTED, rest) if additions else quote


def _additions(quote: str, original: _Original) -> list[Addition] | None:
    """Return what was typed into the quote, or None if it is not a quote of that original."""
    start = _body_start(quote)
    if _squashed(quote[start:]) == original.squashed:
        return []
    text = " " * start + _blanked(quote[start:])
    lines = _words_by_line(text)
    words, sent = list(chain.from_iterable(lines)), original.words
    if not sent:  # It was only a picture or an emoji.
        return None if _has_opening(quote[start:]) else _from_first_order(quote, start, len(quote))
    places = _align(lines, original)
    matched = [index for index, place in enumerate(places) if place is not None]
    if not matched or len(matched) < min(len(words), len(sent), ANCHOR):
        return None
    if len(matched) == len(words):
        return []

    spans = word_spans(text)
    first_word = places.index(0) if 0 in places else matched[0]
    if _has_opening(quote[start : spans[first_word][0]]):
        return None  # It quotes some other message, which in turn quotes the original.
    additions: list[Addition] = []
    for first, last, before, after in _gaps(places, len(sent)):
        begin, end = _whole_lines(text, spans, first, last)
        begin = max(begin, start, additions[-1].end if additions else 0)
        if _has_opening(quote[begin:end]):
            break  # An older message, which was not sent with the original.
        if _is_rest_of_a_link(text[begin:end], original.links):
            continue
        below = before == len(sent) - 1 and last == len(words) and quote[begin - 1] == "\n"
        if last <= first_word:
            # Above the original stands whatever warning its reader's employer adds.
            additions += _from_first_order(quote, begin, end)
        elif below or _is_typed(words[first:last], after - before - 1, original):
            additions.append(Addition(begin, end, below))
    return additions


def _squashed(text: str) -> str:
    return without_spacing(text, b">")


def _body_start(quote: str) -> int:
    """Return where the quoted words begin, below the attribution and any warning."""
    lines = quote.split("\n", 60)[:60]
    opening = opening_at([Line(line) for line in lines], 0)
    count = opening.end if opening else 0
    while opening and count < len(lines) and LABEL.match(lines[count]) and "@" in lines[count]:
        count += 1
    count += banner_length(lines[count:])
    return min(sum(len(line) + 1 for line in lines[:count]), len(quote))


def _blanked(text: str) -> str:
    if "@" not in text and ":" not in text and "www." not in text:
        return text
    return REWRITTEN.sub(lambda found: " " * len(found[0]), text)


def _words_by_line(text: str) -> list[list[bytes]]:
    return [split_words(line) for line in text.split("\n")]


def _align(lines: Sequence[list[bytes]], original: _Original) -> list[int | None]:
    """Return the place in the original of each word of the quote."""
    words, sent = list(chain.from_iterable(lines)), original.words
    line_lengths = dict(zip(accumulate(map(len, lines), initial=0), map(len, lines), strict=False))
    if words[: len(sent)] == sent:
        return [*range(len(sent)), *[None] * (len(words) - len(sent))]
    places: list[int | None] = []
    expected = matched = 0
    for index in range(len(words)):
        if expected == len(sent) and matched * 2 >= len(sent):
            break  # Words below the quote may well repeat some of it, as amended orders do.
        # After an interruption it takes a few words, or a whole short line, to be in step again.
        in_step = bool(places) and places[-1] is not None
        proof = 1 if in_step else min(line_lengths.get(index) or ANCHOR, ANCHOR - 1)
        coming = sent[expected : expected + proof]
        place = None
        if coming and words[index : index + len(coming)] == coming:
            place = expected
        elif found := original.anchors.get(tuple(words[index : index + ANCHOR])):
            place = found[min(bisect_left(found, expected), len(found) - 1)]
            # A small step back, late in a line, is a typed line that ends as the line above it does.
            if 0 < expected - place < ANCHOR and index not in line_lengths:
                place = None
        places.append(place)
        if place is not None:
            expected, matched = place + 1, matched + 1
    return places + [None] * (len(words) - len(places))


def _gaps(places: Sequence[int | None], length: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each run of unmatched words, and the places in the original of the words on either side."""
    first, before = 0, -1
    for index, place in enumerate([*places, length]):
        if place is not None:
            if first < index:
                yield first, index, before, place
            first, before = index + 1, place


def _whole_lines(text: str, spans: Sequence[Span], first: int, last: int) -> Span:
    """Span these words, their punctuation, and a first word of their line that matched by chance."""
    begin, end = spans[first][0], spans[last - 1][1]
    floor = spans[first - 3][1] if first >= 3 else 0
    following = spans[last][0] if last < len(spans) else len(text)
    line_end = text.find("\n", end, following)
    ends_line = line_end >= 0 or last == len(spans)
    line_start = text.rfind("\n", floor, begin) + 1
    if line_start and (not first or spans[first - 1][1] < line_start or (ends_line and last - first >= 2)):
        begin = line_start
    return begin, line_end if line_end >= 0 else following


def _has_opening(text: str) -> bool:
    lines = [Line(line) for line in text.split("\n")]
    return any(MAY_OPEN.search(line.text) and opening_at(lines, at) for at, line in enumerate(lines))


def _is_rest_of_a_link(text: str, links: str) -> bool:
    """Say whether the text is only pieces of a long link, which some apps break over lines."""
    return all(PART_OF_A_LINK.search(piece) or piece in links for piece in text.split())


def _from_first_order(quote: str, begin: int, end: int) -> list[Addition]:
    for line in quote[begin:end].split("\n"):
        if is_an_order(line):
            return [Addition(begin, end, below=False)]
        begin += len(line) + 1
    return []


def _is_typed(added: Sequence[bytes], replaced: int, original: _Original) -> bool:
    """Tell typed words from a list's numbers, a respelt name, or the one short line kept of a passage."""
    if b"tap" in added or b"tapping" in added:
        return True
    if len(added) == 1 and not added[0].strip(LIST_MARKS):
        return False
    return not (replaced > 0 and (len(added) <= LONGEST_RESPELLING or tuple(added) in original.whole_lines))
