"""What a player wrote to the orders desk: which words of a message are new, and a turn's mail for Control.

Only the new words are ever read as orders.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from gateway.game.work import Work
from gateway.mail.message import Mail, Section, Segment
from gateway.mail.subjects import bare_subject
from gateway.store import tempest_orders
from gateway.store.tables.tempest_orders import Handling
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
    """Return the new text, and any orders taken for a signature or typed below an unmarked quote."""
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
    """Return the message's text, with all that it quotes."""
    return "\n".join(segment.text for segment in _segments(mail))[:_MAX_QUOTATION]


def attached(mail: Mail) -> list[str]:
    """Return the name of each file, but not of pictures within the HTML, which are logos or our map."""
    return [
        each.filename
        for each in mail.content.attachments
        if not (each.content_id and f"cid:{each.content_id}" in (mail.content.html or ""))
    ]


def _segments(mail: Mail) -> Sequence[Segment]:
    """Return the plain part's segments, or the HTML's if only that has kept the line breaks."""
    plain, rich = (
        _text_of(each, Section.NEW, Section.SIGNATURE) for each in (mail.segments, mail.html_segments)
    )
    same_words = _NOT_LETTERS.sub("", plain) == _NOT_LETTERS.sub("", rich)
    return mail.html_segments if same_words and _line_count(rich) > _line_count(plain) else mail.segments


def _with_citations(segments: Sequence[Segment], rules: TurnRules) -> str:
    """Return the new text, with any few lines that the player set off with `>` in the midst of it."""
    texts = []
    for place, segment in enumerate(segments):
        around = [each.section for each in segments[max(place - 1, 0) : place + 2]]
        if segment.section is Section.NEW:
            texts.append(segment.text)
        elif around == [Section.NEW, Section.QUOTED, Section.NEW] and _is_citation(segment.text, rules):
            texts.append("\n".join(lines.ESCAPE + line for line in segment.text.splitlines()))
    return "\n\n".join(texts)


def _is_citation(quoted: str, rules: TurnRules) -> bool:
    """Say whether the player is citing this, as against answering our form or old orders line by line."""
    if len(quoted) > _LONGEST_CITATION:
        return False
    readers = (lines.as_heading, lines.as_field, lines.as_command, lines.is_end)
    return not any(
        read(translate(lines.tidy(line), rules)[0]) for line in quoted.splitlines() for read in readers
    )


def _order_in_subject(mail: Mail, rules: TurnRules) -> str:
    """Return the subject if it is an order. A reply's is ignored, since it was not written this time."""
    subject = mail.content.subject.strip()
    return subject if subject == bare_subject(subject) and has_order_lines(subject, rules) else ""


def _text_of(segments: Sequence[Segment], *sections: Section) -> str:
    return "\n\n".join(segment.text for segment in segments if segment.section in sections)


def _line_count(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())


_UNENTERED = (Handling.DRAFT, Handling.LATE, Handling.PROSE)


@dataclass(frozen=True)
class WrittenMail:
    text: str
    received_at: datetime
    person_id: int | None  # After a recast, this is not the character's present player.
    guessed: bool  # The gateway guessed orders from it, as against reading the form.
    waits: bool  # Nothing in it has been entered yet.
    evidence: dict[str, str]  # The words that gave each die, by the die's name.

    def pieces(self, dice: Collection[str] | None = None) -> list[tuple[str, bool]]:
        """Return the whole text in runs, each with whether it gave one of these dice, or any die."""
        quoted = (words for die, words in self.evidence.items() if dice is None or die in dice)
        spans = sorted((at, at + len(words)) for words in quoted if (at := self.text.find(words)) >= 0)
        runs, done = [], 0
        for start, end in spans:
            if end > done:
                start = max(start, done)
                runs += [(self.text[done:start], False), (self.text[start:end], True)]
                done = end
        return [run for run in (*runs, (self.text[done:], False)) if run[0]]


def written_in(work: Work, turn: int, ids: Collection[int] | None = None) -> dict[int, list[WrittenMail]]:
    """Return each character's mails, oldest first. A character who wrote nothing has an empty list."""
    mails: dict[int, list[WrittenMail]] = defaultdict(list)
    for row, person_id in tempest_orders.written_mail(work.session, turn, ids):
        mails[row.character_id].append(
            WrittenMail(
                row.written, row.received_at, person_id, row.guessed, row.handling in _UNENTERED, row.evidence
            )
        )
    return mails
