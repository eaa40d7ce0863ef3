"""Sorting a body's lines into new text, signature, boilerplate, quoted history and forwarded content.

Every line lands in exactly one segment, in order. Where history carries quote marks, the unmarked lines
around and between them are new, so top, bottom and inline replies need no telling apart. Where it carries
none (Outlook), everything below its opening is history.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from gateway.mail.message import Section, Segment
from gateway.mail.quoting.boilerplate import alias_banner_lines, banner_length, footer_lines
from gateway.mail.quoting.lines import DIRECTION_MARKS, Line
from gateway.mail.quoting.openings import (
    ADDRESS,
    CLOCK,
    DATE,
    WROTE,
    Opening,
    banner_meaning,
    next_written,
    opening_at,
)
from gateway.mail.quoting.patterns import CLIENTS, LANGUAGES, any_of, fold
from gateway.mail.subjects import Prefix, outer_prefix

MOST_LINES = 10
LONGEST_LINE = 200
MOST_WORDS_FROM_A_PHONE = 11
SENT_FROM = re.compile(rf"{any_of('sent_from')}(?![a-z])|.{{0,30}}{any_of('sent_from_end')}$")
DEVICE = re.compile(rf"(?<![a-z])(?:{CLIENTS.devices.pattern})(?!(?<!phone)[a-z])")
LINK = re.compile(r"<https?://[^<>]*+>|\(https?://[^()]*+\)")
CONTACT_DETAILS = re.compile(r"\w@\w|https?://|www\.|\d{3}[ .-]\d{3,4}")
SENTENCE_END = re.compile(r"[!?。！？]|[^\W\d]{4}\.$")
LOWER_CASE_WORDS_IN_PROSE = 2
TITLE_JOINERS = ("of", "and", "for", "the", "at", "in", "de", "und", "et")


def signature_start(lines: Sequence[Line], *, typed_elsewhere: bool = False) -> int:
    """Return the index of the signature's first line, or the number of lines if there is none."""
    written = [index for index, line in enumerate(lines) if line.text.strip()]
    start = len(lines)
    unbroken = True  # Every line below this one is known to be signature.
    for index in reversed(written[-MOST_LINES:]):
        line = lines[index]
        if line.text.strip() == "--":
            # Only "-- " is the standard separator (RFC 3676 §4.3); players type "--" between thoughts.
            details = any(CONTACT_DETAILS.search(other.text) for other in lines[index + 1 : start])
            return index if unbroken or details or line.text.endswith(" ") else start
        from_phone = _is_phone_signature(line.text)
        if not from_phone and says_something(line.text) and not _is_job_title(lines, index):
            break
        # A whole letter typed inside the signature's box is still a letter.
        unbroken = unbroken and (from_phone or (line.signature and (typed_elsewhere or index != written[0])))
        if unbroken:
            start = index
    return start


def _is_job_title(lines: Sequence[Line], index: int) -> bool:
    """In a marked signature, "Head of Research and Development" is told from prose by its other words."""
    text = lines[index].text
    words = [word for word in text.split() if word not in TITLE_JOINERS]
    is_marked = index > 0 and lines[index].signature and lines[index - 1].signature
    return is_marked and not says_something(" ".join(words))


def _is_phone_signature(text: str) -> bool:
    if len(text) > LONGEST_LINE:
        return False
    words = fold(LINK.sub("", text)).strip("-_*. ")
    # "Sent from my phone, so I will be brief: attack" says something more.
    if len(words.split()) > MOST_WORDS_FROM_A_PHONE or re.search(r"[,;:!?] |\. ", words):
        return False
    return bool(SENT_FROM.match(words) and DEVICE.search(words) and not CLIENTS.never_signature.search(words))


def says_something(text: str) -> bool:
    """Say whether this is more than a name, a title or a way to get in touch."""
    if len(text) > LONGEST_LINE or CLIENTS.never_signature.search(text):
        return True
    words = [word for word in LINK.sub("", text).split() if not CONTACT_DETAILS.search(word)]
    lower_case = sum(word[0].islower() for word in words)
    return lower_case >= LOWER_CASE_WORDS_IN_PROSE or bool(SENTENCE_END.search(" ".join(words)))


BANNER = re.compile(r"(?<!-)-{4,}+ ?([^-]{4,50}+(?:-[^-]{1,30}+)?)-{4,}+")
FIELD = re.compile(rf"\s*+{any_of('from')} ?[:：]", re.I)
OPENERS = sorted({word for language in LANGUAGES.values() for word in language.get("on", ())})
# "On Mon, 4" or "Le 4", with its capital, after the end of a sentence or a gap.
ATTRIBUTION = re.compile(
    rf"(?:(?<=[^\sA-Z])|(?<=[.!?\s]\s))(?:{'|'.join(map(re.escape, OPENERS))}) (?:[^\s\d]{{2,14}} ){{0,2}}\d"
)
VERB_END = re.compile(rf"{WROTE.pattern}(?: [^:<>]{{1,80}}<[^<>]{{1,120}}>)? ?:", re.I)
# Roundcube's editor leaves the caret just before "On 2027-01-04 10:15, Bram wrote:", which has no address.
JOINED = re.compile(
    rf"(?:{'|'.join(map(re.escape, OPENERS))}) \d[\d./-]{{7,9}},? \d\d?:\d\d[^:]{{1,150}}:\s*$"
)
LONGEST_ATTRIBUTION = 300
MOST_TRIES = 5


def separate(lines: Iterable[Line]) -> list[Line]:
    """Give a line of its own to each opening that a mail app has run together with other text."""
    separated = []
    for line in lines:
        if line.depth or not ("@" in line.text or "----" in line.text or line.text.rstrip().endswith(":")):
            separated.append(line)
        else:
            separated += [line._replace(text=piece) for piece in _pieces(line.text) if fold(piece)]
    return separated


def _pieces(text: str) -> Iterator[str]:
    start, end = _banner(text) or _attribution(text) or _joined_attribution(text) or (0, len(text))
    yield from (text[:start], text[start:end], text[end:])


def _banner(text: str) -> tuple[int, int] | None:
    for banner in islice(BANNER.finditer(text), MOST_TRIES):
        ends_line = not text[banner.end() :].strip()
        if banner_meaning(fold(banner[1])) is not None and (ends_line or FIELD.match(text, banner.end())):
            return banner.span()
    return None


def _attribution(text: str) -> tuple[int, int] | None:
    if ":" not in text or not DATE.search(text):
        return None
    for opener in islice(ATTRIBUTION.finditer(f"  {text}"), MOST_TRIES):
        start = opener.start() - 2
        verb = VERB_END.search(text, start, start + LONGEST_ATTRIBUTION)
        words = text[start : verb.end()] if verb else ""
        if verb and DATE.search(words[:45]) and CLOCK.search(words) and ADDRESS.search(words):
            return start, verb.end()
    return None


def _joined_attribution(text: str) -> tuple[int, int] | None:
    found = JOINED.search(text, max(0, len(text) - LONGEST_ATTRIBUTION))
    return found.span() if found and VERB_END.search(text, found.start()) else None


# Every opening has one of these on its first line. Most lines of a letter have none, and cost no more.
MAY_OPEN = re.compile(r"[-:：@0-9_=—‐─]")


@dataclass(frozen=True)
class Reading:
    lines: Sequence[Line]
    sections: Sequence[Section]  # One for each line.
    forward: bool

    def segments(self) -> tuple[Segment, ...]:
        segments = []
        for section, start, end in _runs(self.sections):
            text = "\n".join([line.text.rstrip() for line in self.lines[start:end]]).strip("\n")
            if not text.isascii():
                text = DIRECTION_MARKS.sub("", text).strip("\n")
            if text:
                segments.append(Segment(section, text))
        return tuple(segments)

    @property
    def has_history(self) -> bool:
        return Section.QUOTED in self.sections or Section.FORWARDED in self.sections


def read_lines(lines: Sequence[Line], subject: str) -> Reading:
    lines, prefix = separate(lines), outer_prefix(subject)
    sections: list[Section] = []
    for start in [index for index, line in enumerate(lines) if line.depth or MAY_OPEN.search(line.text)]:
        if start >= len(sections) and (history := _history_at(lines, start, prefix)):
            end, opening = history
            section = Section.FORWARDED if _is_forward(opening, prefix) else Section.QUOTED
            sections += [Section.NEW] * (start - len(sections)) + [section] * (end - start)
    sections += [Section.NEW] * (len(lines) - len(sections))
    runs = [(start, end) for section, start, end in _runs(sections) if section is Section.NEW]
    typed = any(line.text.strip() and not line.signature for start, end in runs for line in lines[start:end])
    for start, end in runs:
        sections[start:end] = own_sections(lines[start:end], typed_elsewhere=typed)
    return Reading(lines, sections, prefix is Prefix.FORWARD or Section.FORWARDED in sections)


def unwrapped(reading: Reading, subject: str) -> Reading:
    """Unquote a message that answers nothing, yet is all one quote with no attribution."""
    if not reading.has_history or reading.forward or outer_prefix(subject) is not Prefix.NONE:
        return reading
    written = [pair for pair in zip(reading.lines, reading.sections, strict=True) if pair[0].text.strip()]
    if any(
        section is Section.NEW or (section is Section.QUOTED and not line.depth) for line, section in written
    ):
        return reading
    return read_lines([line._replace(depth=max(line.depth - 1, 0)) for line in reading.lines], subject)


def _history_at(lines: Sequence[Line], start: int, prefix: Prefix) -> tuple[int, Opening | None] | None:
    """Return where the history that starts on this line ends, and what introduces it."""
    if lines[start].depth:
        # Apple Mail puts its opening inside the quote. In a reply, a banner there is the older message's.
        first = next_written(lines, start)
        inside = None
        if first is not None and lines[first].depth == 1 and prefix is not Prefix.REPLY:
            inside = opening_at(lines, first)
        return _end_of_quote(lines, start), inside
    opening = opening_at(lines, start)
    if opening is None:
        return None
    for below in range(opening.end, len(lines)):
        if lines[below].depth:
            return _end_of_quote(lines, below), opening
        if lines[below].text.strip(" \t\xa0\ufeff"):
            break
    return (len(lines), opening) if opening.certain else None


def _end_of_quote(lines: Sequence[Line], start: int) -> int:
    end = start
    for index in range(start, len(lines)):
        if lines[index].depth:
            end = index + 1
        elif lines[index].text.strip():
            break
    return end


def _is_forward(opening: Opening | None, prefix: Prefix) -> bool:
    if prefix in (Prefix.FORWARD, Prefix.LIKELY_FORWARD):
        return True
    return opening is not None and (opening.forward or (prefix is Prefix.EITHER and not opening.finnish))


def own_sections(lines: Sequence[Line], *, typed_elsewhere: bool = False) -> list[Section]:
    """Say for each line of a run that quotes nothing whether its writer, their app or a server wrote it."""
    texts = [line.text for line in lines]
    added = footer_lines(texts).union(range(banner_length(texts)), alias_banner_lines(texts))
    sections = [Section.BOILERPLATE if index in added else Section.NEW for index in range(len(lines))]
    for section, start, end in _runs(sections):
        if section is Section.NEW:
            first = start + signature_start(lines[start:end], typed_elsewhere=typed_elsewhere)
            sections[first:end] = [Section.SIGNATURE] * (end - first)
    return sections


def _runs(sections: Sequence[Section]) -> list[tuple[Section, int, int]]:
    runs, start = [], 0
    for section, run in groupby(sections):
        end = start + len(list(run))
        runs.append((section, start, end))
        start = end
    return runs
