"""The lines with which a mail app introduces an earlier message.

Players write letters inside letters ("From: the Admiralty", "On the third day, the Duke wrote:"), so words
alone are not enough. It also takes something that only a machine would put there: an address, a
timestamp, a rule of dashes, or quote marks on the lines below.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.mail.quoting.lines import GROUPWISE, Line
from gateway.mail.quoting.patterns import CLIENTS, INVISIBLE, LANGUAGES, any_of, fold, phrases

LONGEST_LINE = 400  # No longer line is searched, which bounds the cost of every pattern here.
LONGEST_BLOCK = 40
MOST_WORDS_IN_A_NAME = 3
DECORATION = " \t-_=*—–‐─>#:：.\xa0\ufeff\u200b\u200e\u200f\u202a\u202b\u202c"
COLONS = (":", "：")

ADDRESS = re.compile(r"[\w.+-]@[\w-]{1,63}\.\w|/o=\w")
CLOCK = re.compile(r"(?<!\d)\d{1,2}(?::|\.|h| h |時)\d\d(?!\d)")
DATE = re.compile(r"(?<!\d)(?:(?:19[89]|20\d)\d|\d{1,2}[/.-]\d{1,2}[/.-]\d\d)(?!\d)")
RULE = re.compile(r"\s*+[-_=—–─*]{5,}+\s*+")
LABEL = re.compile(r"[\s*\ufeff\u200e\u200f]*+([^:：]{1,30})[:：]")
# Chinese and Japanese put no space around the verb.
WROTE = re.compile(rf"(?<![a-zа-я]){any_of('wrote')}(?![a-zа-я])")
ENDS_WITH_WROTE = re.compile(rf"{WROTE.pattern}[\s:：.-]*+$")
NAMES_THE_WRITER = re.compile(rf"@[\w.-]{{1,100}}> {WROTE.pattern}.{{0,30}}\d")
ENDS_WITH_ADDRESS = re.compile(r"@[\w.-]{1,100}+(?:>\)? ?[:：]?| ?[:：])$")
OPENS_WITH_ON = re.compile(rf"[\W_]*+{any_of('on')}[\s,\d]")
_DIGIT = rf"{INVISIBLE.pattern}*+\d"  # Windows puts direction marks inside a date.
# An attribution's first line has an address, a date or dashes, or ends in a colon. This spares other lines.
MAY_ATTRIBUTE = re.compile(rf"@|=|19|20|--|/{_DIGIT}|\.{_DIGIT}|-{_DIGIT}|:\W*+$|：\W*+$")
ORIGINAL, FORWARDED = phrases("original"), phrases("forwarded")
FORWARDED_FROM = re.compile(rf"{any_of('forwarded')} .")
ROLES = {label: role for role in ("other", "subject", "to", "date", "from") for label in phrases(role)}
DATE_LABEL = re.compile(rf"{any_of('date')} ?[:：]")
SUBJECT_LABEL = re.compile(rf"{any_of('subject')} ?[:：]")
REPLIES_WITH_VS = {fold(label) for name in ("finnish", "estonian") for label in LANGUAGES[name]["from"]}


@dataclass(frozen=True)
class Opening:
    end: int  # The index of the first line after it.
    forward: bool = False  # It says in so many words that a forward follows.
    certain: bool = True  # It introduces history even if no quote marks follow.
    finnish: bool = False


def opening_at(lines: Sequence[Line], start: int) -> Opening | None:
    """Return the opening that starts on this line, if any."""
    text = lines[start].text
    if GROUPWISE.fullmatch(text.rstrip()):
        return Opening(start + 1)
    if RULE.fullmatch(text):
        below = next_written(lines, start + 1)
        if below is None or lines[below].depth != lines[start].depth:
            return None
        return _banner(lines, below) or _field_block(lines, below, ruled=True)
    return _banner(lines, start) or _field_block(lines, start, ruled=False) or _attribution(lines, start)


def next_written(lines: Sequence[Line], start: int) -> int | None:
    """Return the next line that is not blank, if it is near."""
    for index in range(start, min(start + 6, len(lines))):
        if lines[index].text.strip(" \t\xa0\ufeff"):
            return index
    return None


def banner_meaning(words: str) -> bool | None:
    """Return True for the folded words of a forward's banner, False for a reply's, and None for others."""
    return True if words in FORWARDED else False if words in ORIGINAL else None


def people_in(opening: Sequence[str]) -> tuple[str, str]:
    """Return the part of an opening that names the writer, and the part that names the readers."""
    parts: dict[str, str] = defaultdict(str)
    role = "from"  # An attribution has no labels.
    for line in opening:
        role = _role(line) or role
        parts[role] += f" {line}"
    return parts["from"], parts["to"] + parts["other"]


def _banner(lines: Sequence[Line], start: int) -> Opening | None:
    """Read a line such as `----- Original Message -----` or `Begin forwarded message:`."""
    text = lines[start].text.strip().strip("*")
    if len(text) > 160:
        return None
    words = fold(text.strip(DECORATION))
    dashed = text.startswith(("--", "‐‐", "—", "==", "__"))
    framed = dashed and text[-1] == text[0]
    names_sender = framed and FORWARDED_FROM.match(words) and (ADDRESS.search(words) or DATE.search(words))
    meaning = True if names_sender else banner_meaning(words)
    if meaning is None and not framed:
        return None
    forward = bool(CLIENTS.forward_stems.search(words)) if meaning is None else meaning

    below = next_written(lines, start + 1)
    if below is not None:
        # Unknown words may be a player's heading, so the fields below must stand by themselves.
        fields = _field_block(lines, below, ruled=meaning is not None)
        found = fields or (_attribution(lines, below) if meaning is not None else None)
        if found and (forward or meaning is not None or len(words.split()) <= 3):
            end = found.end if lines[below].depth == lines[start].depth else start + 1
            return Opening(end, forward, finnish=found.finnish)
    if meaning is None:
        return None
    # With no fields below, a banner may be part of a story: only its usual dashes, around a phrase, count.
    return Opening(start + 1, forward, certain=dashed and (" " in words or not words.isascii()))


def _field_block(lines: Sequence[Line], start: int, *, ruled: bool) -> Opening | None:
    """Read From, Sent, To and Subject, in any order. Long values wrap, and some apps space them out."""
    if not _role(lines[start].text):
        return _foreign_field_block(lines, start)
    if _is_run_together(lines[start].text):
        return Opening(start + 1)
    values: dict[str, str] = {}
    role, end, finnish = "", start, False
    for index in range(start, min(start + LONGEST_BLOCK, len(lines))):
        text = lines[index].text[:LONGEST_LINE]
        labelled = _role(text)
        if lines[index].depth != lines[start].depth or (labelled in values and labelled != "other"):
            break
        if labelled:
            role, end = labelled, index + 1
            values[role] = text
            finnish |= role == "from" and fold(text).lstrip("* ").startswith(tuple(REPLIES_WITH_VS))
        elif text.strip():
            wrapped = lines[index - 1].text.strip() and (index - end < 2 or ADDRESS.search(text))
            if not wrapped:
                break
            values[role] += " " + text
        elif index - end > 1:
            break
    return Opening(end, finnish=finnish) if _written_by_an_app(values, ruled=ruled) else None


def _foreign_field_block(lines: Sequence[Line], start: int) -> Opening | None:
    """Read a block of fields in a language that the table lacks: four labels, the first with an address."""
    texts = [line.text[:LONGEST_LINE] for line in lines[start : start + 4]]
    if len(texts) < 4 or "<" not in texts[0] or not ADDRESS.search(texts[0]):
        return None
    labelled = all(LABEL.match(text) for text in texts)
    timed = any(DATE.search(text) and CLOCK.search(text) for text in texts[1:])
    return Opening(start + 4) if labelled and timed else None


def _is_run_together(text: str) -> bool:
    """Say whether the whole block is on this one line."""
    text = fold(text[: 5 * LONGEST_LINE])
    stamped = ADDRESS.search(text) and DATE.search(text) and CLOCK.search(text)
    return bool(stamped and DATE_LABEL.search(text) and SUBJECT_LABEL.search(text))


def _role(text: str) -> str | None:
    label = LABEL.match(text)
    return ROLES.get(fold(label[1].strip("* "))) if label else None


def _written_by_an_app(values: dict[str, str], *, ruled: bool) -> bool:
    if "from" not in values or len(values) < 2:
        return False
    addressed = bool(ADDRESS.search(values["from"]) or ADDRESS.search(values.get("to", "")))
    timed = bool(DATE.search(values.get("date", "")) and CLOCK.search(values["date"]))
    if len(values) == 2:
        return addressed and (timed or ruled)
    return addressed or timed


def _attribution(lines: Sequence[Line], start: int) -> Opening | None:
    """Read "On <date>, <name> wrote:", wrapped over as many as three lines."""
    if not MAY_ATTRIBUTE.search(lines[start].text, 0, LONGEST_LINE):
        return None
    text = ""
    for index in range(start, min(start + 3, len(lines))):
        line = lines[index]
        if not line.text.strip() or len(line.text) > LONGEST_LINE:
            return None
        # A wrapped address leaves its closing bracket at the start of a line, where it looks like a quote.
        if line.depth != lines[start].depth and text.count("<") <= text.count(">"):
            return None
        # A line that the player wrote just above the attribution must not be taken for its first half.
        if index > start and (not _starts_attribution(text) or _opens_with_date(fold(line.text))):
            return None
        text = f"{text} {fold(line.text)}".strip()
        if (certain := _weigh_attribution(text)) is not None:
            closed = index + 1 < len(lines) and ENDS_WITH_WROTE.match(fold(lines[index + 1].text[:40]))
            if text.endswith(COLONS) or not closed:
                return Opening(index + 1, certain=certain)
    return None


def _opens_with_date(text: str) -> bool:
    return bool(OPENS_WITH_ON.match(text) and DATE.search(text))


def _starts_attribution(text: str) -> bool:
    if NAMES_THE_WRITER.search(text):
        return True
    if text.endswith(("!", "?", "。")) or (text.endswith(".") and not CLOCK.search(text)):
        return False
    return bool(
        DATE.search(text) and (CLOCK.search(text) or OPENS_WITH_ON.match(text) or ADDRESS.search(text))
    )


def _weigh_attribution(text: str) -> bool | None:
    """Return None for no attribution, or else whether it is one even with no quote marks below."""
    text = text.strip("* ")
    colon = text.endswith(COLONS)
    dashed = text.startswith("--") and text.endswith("--")
    addressed, dated = bool(ADDRESS.search(text)), bool(DATE.search(text))
    timed = dated and bool(CLOCK.search(text))
    if not (colon or dashed or dated or addressed):
        return None
    if verb := ENDS_WITH_WROTE.search(text):
        if not (addressed or dated) and len(text[: verb.start()].split()) > MOST_WORDS_IN_A_NAME:
            return False if OPENS_WITH_ON.match(text) and re.search(r"\d", text) else None
        return (addressed and (dated or colon or dashed)) or (timed and (colon or dashed))
    if colon and WROTE.search(text) and (dated or addressed):
        return timed or (dated and addressed)
    if ENDS_WITH_ADDRESS.search(text):
        if dated:
            opens_with_date, bracketed = bool(DATE.search(text[:16])), ">" in text[-4:]
            return (opens_with_date and bracketed) or (timed and colon and (opens_with_date or bracketed))
        if colon and "<" in text and len(text.split()) <= 2 * MOST_WORDS_IN_A_NAME:  # "Quoting Bram <…>:"
            return False
    if dated and addressed and colon:
        return False
    return False if colon and timed and text[0].isdigit() else None
