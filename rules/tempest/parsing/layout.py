"""A message as lines that know what lies ahead of them.

Lines that hold several things are unfolded, wrapped headings are rejoined, and a list of dice or red lines is
followed to its end, whether it wraps, runs on as bullets or stops in mid-line.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from rules.tempest.orders import Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Field, Verb
from rules.tempest.parsing.lines import HEX, LOOSELY, NUMBER, as_heading, cells, field_called
from rules.tempest.parsing.using import names_dice, unknown_in
from rules.tempest.parsing.vocabulary import translate
from rules.tempest.turn_rules import TurnRules

_EFFORT = rf"(?:effort ?[:=]? ?x?{NUMBER}|{NUMBER} effort\b(?! (?:of|to|in|at)\b))"
_HAS_EFFORT = re.compile(rf"(?<![a-z0-9]){_EFFORT}", LOOSELY)
_CLAUSE = re.compile(
    rf"(?<![a-z0-9])(?:{_EFFORT}|(?:using|with|red ?lines?|explore|visit|learning from|plan) ?:)"
    rf"|(?:(?<=[,;.(/])|(?<=[,;.(/–-] )|(?<= and )|(?<= then ))"
    rf"(?:using |red lines? |(?:explore|visit) {HEX}|learning from |action {NUMBER} ?[:–—-]|end\.?$)",
    LOOSELY,
)
_RUN_ON_START = re.compile(r"\s*[^\W\d_a-z][^\W\d_a-z ]*(?: [A-Z]+)? [0-9]+:")
_RUN_ON_END = re.compile(r"\S END(?!\S)|(?<!\S)END [A-Z]{3}")
_RUN_ON_ORDER = re.compile(rf"(?<!CANCEL) (?=(?:{'|'.join(Verb)})\b)")
_DANGLING = re.compile(r"(?:[,;] ?| )(?:and|then|with)$", LOOSELY)


def mentions_effort(text: str) -> bool:
    return bool(_HAS_EFFORT.search(text))


def split_clauses(text: str) -> list[str]:
    """Split `steal it, effort two, using rope` in three. The first part is whatever precedes any field."""
    edges = [0, *(found.start() for found in _CLAUSE.finditer(text)), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    return [_DANGLING.sub("", part.rstrip(" ,;(/–-")) for part in parts[:-1]] + [parts[-1].strip()]


def _unfold_run_on(paragraph: str, rules: TurnRules) -> str:
    """Put back the line breaks of a form, which some mail apps lose when a link fills in the message."""
    if not (_RUN_ON_START.match(paragraph) and "Plan:" in paragraph and _RUN_ON_END.search(paragraph)):
        return paragraph
    names = (rules.word_for("effort"), *Field)
    label = re.compile(rf" (?=(?:{'|'.join(map(re.escape, names))}):)")
    *blocks, last = re.split(r"(?<!\S)END(?!\S)", " ".join(paragraph.split()))
    unfolded = []
    for block in blocks:
        head, plan, words = block.partition(" Plan:")
        unfolded += [label.sub("\n", _RUN_ON_ORDER.sub("\n", head)).strip(), f"{plan}{words}".strip(), "END"]
    return "\n".join([*unfolded, _RUN_ON_ORDER.sub("\n", last).strip()])


def _unfold_tables(raws: list[str], rules: TurnRules) -> list[str]:
    """Rewrite a table that has a row for each Action, under headings such as Action, Effort and Using."""
    unfolded: list[str] = []
    labels: list[str] = []
    for line in raws:
        row = cells(line)
        named = [translate(cell, rules)[0] for cell in row] if len(row) > 2 else []
        if named and named[0].lower() == "action" and Field.EFFORT in map(field_called, named):
            labels = named
        elif labels and 1 < len(row) <= len(labels):
            if row[0].strip("-: "):
                unfolded += _action_from(labels, row)
        else:
            labels = labels if not line.strip() else []
            unfolded.append(line)
    return unfolded


def _action_from(labels: list[str], row: list[str]) -> list[str]:
    heading = row[0] if as_heading(row[0]) else f"ACTION{' ' if row[0][0].isdigit() else ': '}{row[0]}"
    fields = [
        f"{field_called(label) or Field.PLAN}: {cell}" for label, cell in zip(labels, row, strict=False)
    ]
    return [heading, *fields[1:], "END"]


# Mail apps wrap at 70 to 78 columns, so a shorter line was ended on purpose.
_WRAPPED = 58
_AWAITS_VALUE = re.compile(r"[,;.] (?:explore|visit|effort):?(?: [a-z])?$", LOOSELY)


@dataclass
class Line:
    raw: str
    text: str  # Tidied.
    whole: str  # The line that it is, or was cut from, for quoting back.
    heading: lines.Heading | None
    field: tuple[Field, str] | None
    escaped: bool = False
    is_part: bool = False
    after_gap: bool = False
    bulleted_list: bool = False  # Its bullets began below a label that had none.
    # Before the next Action starts: an END, a line for Effort, and Effort in any form (this line's included).
    enclosed: bool = False
    effort_line_follows: bool = False
    effort_follows: bool = False

    @property
    def is_plain(self) -> bool:
        """Say whether it is only words, and so could continue the line above."""
        return not (self.escaped or self.heading or self.field or lines.is_end(self.text))

    def part(self, words: str) -> "Line":
        text = words.strip()
        heading = lines.as_heading(text)
        field = lines.as_field(text.removesuffix(")") if "(" not in text else text)
        return replace(self, raw=text, text=text, heading=heading, field=field, is_part=True, after_gap=False)


def lay_out(text: str, rules: TurnRules) -> list[Line]:
    if "Plan:" in text:
        text = "\n\n".join(_unfold_run_on(paragraph, rules) for paragraph in text.split("\n\n"))
    raws = [raw for raw in map(lines.visible, text.splitlines()) if not raw.lstrip().startswith(">")]
    laid: list[Line] = []
    last: Line | None = None
    every = [_line(raw, rules) for raw in _unfold_tables(raws, rules)]
    for place, line in enumerate(every):
        if not line.text:
            # One blank line stands for any number.
            laid += [line] if line.raw or (laid and laid[-1].raw) else []
            continue
        line.after_gap = bool(laid) and laid[-1] is not last
        below = next((each for each in every[place + 1 : place + 3] if each.text), None)
        if last and (joined := _joined(last, line) or _typed_under(last, line, below)):
            while laid.pop() is not last:
                pass
            line = replace(_line(joined, rules), after_gap=last.after_gap)
            if line.heading and last.heading:
                line.heading = replace(line.heading, kind=last.heading.kind)
        elif last:
            line.bulleted_list = last.bulleted_list or (
                not lines.is_bulleted(last.raw) and _is_empty_field(last)
            )
            line.bulleted_list &= lines.is_bulleted(line.raw)
        laid.append(line)
        last = line
    _look_ahead(laid)
    return laid


def _line(raw: str, rules: TurnRules) -> Line:
    if raw.startswith(lines.ESCAPE):
        return Line(raw[1:], raw, raw, None, None, escaped=True)
    typed = lines.tidy(raw)
    text, kind = translate(typed, rules)
    heading, field = lines.as_heading(text), lines.as_field(text)
    return Line(raw, text, typed, heading and replace(heading, kind=kind), field)


def _is_empty_field(line: Line) -> bool:
    return line.field is not None and not line.field[1]


def _joined(last: Line, line: Line) -> str | None:
    """Return the two as one line, if the second only finishes the first."""
    if not line.is_plain or len(last.text) > 1000:
        return None
    command = lines.as_command(last.text)
    if command and command.verb is Verb.EXPLORE and not command.rest and lines.read_hex(line.text):
        return f"{last.text} {line.text}"
    if lines.as_command(line.text):
        return None
    if last.field and not last.field[1]:
        return f"{last.field[0]}: {line.text}" if _is_value_of(last, last.field[0], line) else None
    if line.after_gap:
        return None
    if last.heading and _AWAITS_VALUE.search(last.text):
        return f"{last.text} {line.text}"
    is_title = last.heading is not None and last.heading.certain and not mentions_effort(last.text)
    is_red_line = last.field is not None and last.field[0] is Field.RED_LINES
    if (is_title or is_red_line) and len(last.text) >= _WRAPPED and line.text[0].islower():
        return f"{last.text} {line.text}"
    return None


def _typed_under(label: Line, line: Line, below: Line | None) -> str | None:
    """Join a label to an answer that was typed on the line between it and the form's next label."""
    if label.field is None or label.field[1] or below is None or below.field is None:
        return None
    follows = {Field.USING: Field.RED_LINES, Field.RED_LINES: Field.PLAN}.get(label.field[0])
    return f"{label.field[0]}: {line.text}" if line.is_plain and below.field[0] is follows else None


def _is_value_of(label: Line, name: Field, line: Line) -> bool:
    """A label with a colon may just be a field left blank. One without is a table's cell."""
    if name is Field.EFFORT:
        return lines.read_effort(line.text) is not None and len(line.text.split()) < 4
    if name in (Field.EXPLORE, Field.VISIT):
        return lines.read_hex(line.text) is not None
    return name is not Field.PLAN and not label.text.endswith(":")


def _look_ahead(laid: list[Line]) -> None:
    enclosed = effort_line = effort = False
    for line in reversed(laid):
        if lines.is_end(line.text):
            enclosed, effort_line, effort = True, False, False
            continue
        effort = effort or (not line.escaped and mentions_effort(line.text))
        line.enclosed, line.effort_line_follows, line.effort_follows = enclosed, effort_line, effort
        if line.field and line.field[0] is Field.EFFORT and not lines.is_nothing(line.field[1]):
            effort_line = True
            effort = effort or lines.read_effort(line.field[1]) is not None
        if line.heading and line.heading.certain:
            enclosed = effort_line = effort = False


def read_next(waiting: list[Line], line: Line, parts: list[str]) -> None:
    """Put the parts of a line back, as lines of their own. The next line to be read is last in `waiting`."""
    waiting += [line.part(words) for words in reversed(parts) if words.strip(" .,;)")]


_OPEN_LIST = re.compile(r"(?:[,;&+]| and| from)$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!] ")


def gather_dice(line: Line, value: str, waiting: list[Line], view: Standpoint) -> str:
    """Take from `waiting` the lines that continue a list of dice, and put back whatever follows it."""
    value, after = _cut(value, view)
    while not after and (place := _next_place(waiting)) is not None:
        following = waiting[place]
        more, after_more = _cut(following.text, view)
        joined = _continued(value, more, following, view)
        if joined is None:
            break
        del waiting[place:]
        value, after, line = joined, after_more, following
    read_next(waiting, line, after)
    return value


def gather_bullets(waiting: list[Line]) -> str:
    """Take the red lines listed under their label. Left in the description, they would read as the plan."""
    bullets = []
    while (place := _next_place(waiting)) is not None:
        line = waiting[place]
        if not line.bulleted_list or lines.as_command(line.text):
            break
        bullets.append(line.text)
        del waiting[place:]
    return "; ".join(bullets)


def _next_place(waiting: list[Line]) -> int | None:
    """Return the place of the next line with words on it, if it could be more of a list."""
    for place in range(len(waiting) - 1, max(len(waiting) - 3, -1), -1):
        line = waiting[place]
        if line.text:
            return place if line.is_plain else None
    return None


def _cut(text: str, view: Standpoint) -> tuple[str, list[str]]:
    if names_dice(text, view):
        return text, []
    value, *after = split_clauses(text)
    stops = [stop.start() for stop in _SENTENCE_END.finditer(value)][:4]
    # The full stop of `St. Elmo's Fire` ends nothing.
    if stops and not names_dice(value, view):
        stop = next((each for each in stops if names_dice(value[:each], view)), stops[0])
        value, after = value[:stop], [value[stop + 2 :], *after]
    return value.rstrip("."), after


def _continued(value: str, more: str, line: Line, view: Standpoint) -> str | None:
    if len(value) > 400 or not more:
        return None
    is_open = bool(_OPEN_LIST.search(value))
    wrapped = f"{value} {more}".strip()
    if (is_open or unknown_in(value, view)) and names_dice(wrapped, view):
        return wrapped
    listing = lines.is_bulleted(line.raw) or not value
    if names_dice(more, view) and (listing or not line.after_gap):
        return f"{value}, {more}".lstrip(", ")
    # A short line after a comma or among bullets is a die that is not on the sheet, and so a fault.
    among_bullets = lines.is_bulleted(line.raw) and line.bulleted_list
    if (is_open or among_bullets) and len(more.split()) < 4 and not line.text.endswith("."):
        return wrapped if is_open else f"{value}, {more}".lstrip(", ")
    return None
