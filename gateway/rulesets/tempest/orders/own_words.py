"""The words of a message that its player wrote just now, which are the only ones read as orders."""

import re
import textwrap
from collections.abc import Sequence

from gateway.mail.message import Mail, Section, Segment
from gateway.mail.subjects import bare_subject
from rules.tempest.grammar import MAX_CHARACTERS, has_order_lines
from rules.tempest.parsing import lines
from rules.tempest.parsing.quotation import OPENING, part
from rules.tempest.parsing.vocabulary import translate
from rules.tempest.turn_rules import TurnRules

_MAX_QUOTATION = 4 * MAX_CHARACTERS
_LONGEST_CITATION = 600
_ENDING = 40
_NOT_LETTERS = re.compile(r"[\W_]+")


def own_text(mail: Mail, rules: TurnRules) -> str:
    """The new text, with any orders that were taken for a signature or typed below an unmarked quote."""
    segments = _segments(mail)
    texts = [part(_with_citations(segments, rules)).own]
    if has_order_lines(signature := _text_of(segments, Section.SIGNATURE), rules):
        texts.append(signature)
    if segments and segments[-1].section is Section.QUOTED and not re.search(r"(?m)^>", mail.content.text):
        texts.append(part(segments[-1].text[:_MAX_QUOTATION]).below)
    return "\n\n".join(filter(str.strip, texts)) or _order_in_subject(mail, rules)


def as_written(mail: Mail, rules: TurnRules) -> str:
    """Return all that the player typed, with their signature and whatever they quoted in the midst of it."""
    segments = list(_segments(mail))
    while segments and segments[-1].section is Section.QUOTED:
        segments.pop()
    texts = [
        textwrap.indent(each.text, "> ") if each.section is Section.QUOTED else each.text for each in segments
    ]
    typed = [part(text).own for text in texts if OPENING not in text or not text.startswith(">")]
    whole, read = "\n\n".join(filter(str.strip, typed)).strip(), own_text(mail, rules).strip()
    # Orders may also stand in the subject, or below a quote that has no marks.
    return whole if _NOT_LETTERS.sub("", read[-_ENDING:]) in _NOT_LETTERS.sub("", whole) else read


def whole_text(mail: Mail) -> str:
    """With all that it quotes."""
    return "\n".join(segment.text for segment in _segments(mail))[:_MAX_QUOTATION]


def attached(mail: Mail) -> list[str]:
    """A line for each file, but not for pictures within the HTML, which are logos and our own map."""
    return [
        f"Attached: {each.filename}"
        for each in mail.content.attachments
        if not (each.content_id and f"cid:{each.content_id}" in (mail.content.html or ""))
    ]


def _segments(mail: Mail) -> Sequence[Segment]:
    """The HTML's, if the plain part has the same new words with their line breaks lost."""
    plain, rich = (
        _text_of(each, Section.NEW, Section.SIGNATURE) for each in (mail.segments, mail.html_segments)
    )
    same_words = _NOT_LETTERS.sub("", plain) == _NOT_LETTERS.sub("", rich)
    return mail.html_segments if same_words and _line_count(rich) > _line_count(plain) else mail.segments


def _with_citations(segments: Sequence[Segment], rules: TurnRules) -> str:
    """The new text, with any few lines that the player set off with `>` in the midst of it."""
    texts = []
    for place, segment in enumerate(segments):
        around = [each.section for each in segments[max(place - 1, 0) : place + 2]]
        if segment.section is Section.NEW:
            texts.append(segment.text)
        elif around == [Section.NEW, Section.QUOTED, Section.NEW] and _is_citation(segment.text, rules):
            texts.append("\n".join(lines.ESCAPE + line for line in segment.text.splitlines()))
    return "\n\n".join(texts)


def _is_citation(quoted: str, rules: TurnRules) -> bool:
    """As against a piece of our form or of earlier orders, answered line by line."""
    if len(quoted) > _LONGEST_CITATION:
        return False
    readers = (lines.as_heading, lines.as_field, lines.as_command, lines.is_end)
    return not any(
        read(translate(lines.tidy(line), rules)[0]) for line in quoted.splitlines() for read in readers
    )


def _order_in_subject(mail: Mail, rules: TurnRules) -> str:
    """That of a reply is an old one."""
    subject = mail.content.subject.strip()
    return subject if subject == bare_subject(subject) and has_order_lines(subject, rules) else ""


def _text_of(segments: Sequence[Segment], *sections: Section) -> str:
    return "\n\n".join(segment.text for segment in segments if segment.section in sections)


def _line_count(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())
