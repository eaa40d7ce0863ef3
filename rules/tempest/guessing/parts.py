"""Which stretch of a letter is about which Action, and which Action some words point at."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Amount, is_idle
from rules.tempest.guessing.letter import Letter, Line
from rules.tempest.guessing.sketch import Plan, Sketch
from rules.tempest.guessing.things import ACTION, HEX
from rules.tempest.parsing import lines

_LONGEST_TITLE = 60
_LOOSE_ENDS = re.compile(r"^[\W_]+|[\s(\[,;:.|=>–—*_-]+$")


@dataclass
class Part:
    """The words around one amount of Effort, or under one Action's heading."""

    anchor: range
    amount: Amount | None = None
    number: int | None = None
    span: range = range(0)
    plan: Plan | None = None


def split_into_parts(letter: Letter, spent: list[Amount]) -> list[Part]:
    headings = [
        span
        for span in letter.find("heading")
        if not is_idle(letter, span[-1:]) and letter.words[span.start].text != "("
    ]
    anchors = [Part(span, None, letter.words[span[-1]].number) for span in headings]
    parts: list[Part] = []
    for part in sorted(
        [*anchors, *(Part(each.span, each) for each in spent)], key=lambda each: each.anchor.start
    ):
        named = part.amount and _number_near(letter, part.anchor)
        # After two headings with no Effort, an amount may belong to either.
        is_open = bool(parts) and not parts[-1].amount and (len(parts) == 1 or bool(parts[-2].amount))
        if part.amount and is_open and named in (None, parts[-1].number):
            parts[-1].amount = part.amount
        else:
            part.number = part.number or named or None
            parts.append(part)
    if not parts:
        return []
    starts = [_opening(letter, parts[0]), *(_boundary(letter, *pair) for pair in pairwise(parts))]
    for part, (start, stop) in zip(parts, pairwise([*starts, _closing(letter, parts[-1])]), strict=True):
        part.span = range(start, stop)
    for part in parts:
        sentence = letter.sentence(part.anchor.start)
        places = letter.places(ACTION, overlap(sentence, part.span))
        part.number = part.number or (letter.words[places[0]].number if len(places) == 1 else None)
    return parts


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _number_near(letter: Letter, span: range) -> int | None:
    named = letter.places(ACTION, letter.clause(span))
    return letter.words[min(named, key=lambda place: abs(place - span.start))].number if named else None


def _opening(letter: Letter, part: Part) -> int:
    """Return where the first Action begins: at its line, or above if that is only a note of the Effort."""
    line = first = letter.line(part.anchor.start)
    is_headed = not part.amount or part.anchor != part.amount.span
    while line.words.start and not is_headed:
        above = letter.line(line.words.start - 1)
        start = first.words.stop if cues.opens("note", letter.say(first.words)) else first.words.start
        has_story = (
            len(letter.topic(range(line.words.start, first.words.start))) > 1
            or len(letter.topic(range(start, first.words.stop))) > 1
        )
        if letter.has("greeting", above.words) or (
            has_story and (line.is_entry or not _is_title(letter, above))
        ):
            break
        line = above
        is_headed = _is_title(letter, above)
    return line.words.start


def _closing(letter: Letter, part: Part) -> int:
    """Return where the last Action ends: at the exploration, a postscript or the farewell."""
    funded = (part.amount.span if part.amount else part.anchor).start
    below = (line.words for line in letter.lines if line.words.start > funded)
    return next(
        (words.start for words in below if letter.has("closing", letter.sentence(words.start))),
        len(letter.words),
    )


def _is_title(letter: Letter, line: Line) -> bool:
    text = letter.say(line.words)
    return line.is_heading and bool(letter.topic(line.words)) and not cues.has("no_title", text)


def _boundary(letter: Letter, one: Part, other: Part) -> int:
    """Return the likeliest place between two anchors for the second Action to begin."""
    if not other.amount or other.anchor != other.amount.span or letter.say(other.anchor) in (", ", "and "):
        return other.anchor.start
    first = (one.amount.span if one.amount else one.anchor).stop
    line, sentence = letter.line(other.anchor.start), letter.sentence(other.anchor.start)
    # An amount with no story after it closes its Action, which must then begin further back.
    closes = not letter.topic(range(other.anchor.stop, letter.clause(other.anchor).stop))
    is_bare = closes and len(letter.topic(range(max(first, sentence.start), sentence.stop))) < 2
    is_bare_line = is_bare and len(letter.topic(line.words)) < 2
    one_line = letter.line(first - 1).words
    are_notes = all(cues.opens("note", letter.say(words)) for words in (one_line, line.words))
    follows_story = are_notes or (is_bare and len(letter.topic(range(first, one_line.stop))) < 3)

    def strength(place: int) -> tuple[int, int]:
        text, here = letter.say(range(place, min(place + 8, other.anchor.stop))), letter.line(place)
        if place == here.words.start:
            score = 6 + 2 * (here.paragraph != letter.line(place - 1).paragraph)
            score += 3 * (here.is_entry or _is_title(letter, here)) + 2 * cues.opens("numbered", text)
        elif place == letter.sentence(place).start:
            score = 4
        else:
            score = 2 * cues.ends("strong_break", letter.say(range(place - 2, place))) or (
                letter.clause(range(place, place + 1)).start == place
            )
        score += bool(score) * cues.opens("transition", text)
        is_too_late = (
            closes
            and not letter.topic(range(place, other.anchor.start))
            and not cues.opens("transition", text)
        )
        if (
            place == line.words.start
            and are_notes
            and not here.is_entry
            and letter.line(place - 1).words != one_line
        ):
            score -= 5
        if cues.opens("more_of_the_same", text) or (is_too_late and (is_bare or place > sentence.start)):
            score -= 5 if is_bare_line or place != line.words.start else 0
        return score, -place if follows_story or (closes and place > sentence.start) else place

    return max(range(first, other.anchor.start + 1), key=strength, default=other.anchor.start)


def title_of(letter: Letter, part: Part) -> str:
    """Return the player's own heading, or else the opening words of the plan, without its Effort."""
    anchor = part.amount.span if part.amount else part.anchor
    line = letter.line(part.span.start)
    sentences = [words for each in letter.sentences if (words := overlap(each, part.span))][:12]
    is_headed = line.is_entry or line.is_heading or part.anchor != anchor
    heading = sentences[: 1 + (not letter.topic(sentences[0]))] if is_headed and sentences else []
    funded = [words for words in sentences if anchor.start in words]
    stated = [words for words in sentences if letter.has("present", words) and words.start <= anchor.start]
    for spans, least in ((heading, 1), (funded, 2), (stated, 2), (funded, 1), (sentences, 1)):
        for span in spans:
            words = _without_effort(letter, span, anchor)
            if len(letter.topic(words)) + len(letter.places(HEX, words)) >= least:
                return _shortened(letter.quote(words))
    return _shortened(letter.quote(part.span[:12]))


def _without_effort(letter: Letter, words: range, amount: range) -> range:
    if amount.start in words and (letter.view.rules.effort or not letter.topic(amount)):
        before, after = range(words.start, amount.start), range(amount.stop, words.stop)
        leads = cues.opens("spent_on", letter.say(after)) and len(letter.topic(after)) > 0
        words = after if leads or not letter.topic(before) else before
    first, last = next(cues.find("before_a_title", letter.say(words)), (1, 0))
    words = words[0 if first else last :]
    return words[: next((first for first, _ in cues.find("after_a_title", letter.say(words))), None)]


def _shortened(words: str) -> str:
    title = _LOOSE_ENDS.sub("", lines.neat(" ".join(words.split())))
    if len(title) > _LONGEST_TITLE:
        title = f"{title[:_LONGEST_TITLE].rsplit(' ', 1)[0]}…"
    return title[:1].upper() + title[1:]


@dataclass
class Reader:
    """One letter, the turn that is being worked out from it, and what ties the two together."""

    letter: Letter
    sketch: Sketch
    parts: list[Part] = field(default_factory=list)
    new: list[Plan] = field(default_factory=list)  # The Actions that this letter makes.
    understood: set[range] = field(default_factory=set)  # The sentences that something was made of.
    focus: Plan | None = None  # The Action that `it` would mean.
    red_lines: set[range] = field(default_factory=set)
    _topics: dict[int, tuple[set[str], set[str]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.is_follow_up = bool(self.sketch.plans)
        for plan in self.sketch.plans:
            title, rest = (Letter(text, self.letter.view) for text in (plan.title, plan.description))
            self.describe(plan, *(each.topic(range(len(each.words))) for each in (title, rest)))

    def describe(self, plan: Plan, title: set[str], rest: set[str]) -> None:
        self._topics[plan.number] = (title, title | rest)

    def is_new(self, plan: Plan | None) -> bool:
        return any(plan is each for each in self.new)

    def stands(self, plan: Plan | None) -> bool:
        return any(plan is each for each in self.sketch.plans)

    def heard(self, span: range, plan: Plan | None = None) -> None:
        self.understood.add(self.letter.sentence(span.start))
        self.focus = plan or self.focus

    def pointed_at(self, span: range, share: float = 0, among: list[Plan] | None = None) -> Plan | None:
        """Return the one Action that the words name, or with which they have this share of their story."""
        plans = self.sketch.plans if among is None else among
        if len(named := {self.letter.words[place].number for place in self.letter.places(ACTION, span)}) == 1:
            return self.sketch.plan(named.pop())
        words = self.letter.topic(span)
        scores = []
        for plan in plans:
            title, every = self._topics[plan.number]
            is_enough = len(words & every) >= share * len(words)
            scores.append((2 * len(words & title) + len(words & every)) * is_enough)
        best = max(scores, default=0)
        return plans[scores.index(best)] if best and scores.count(best) == 1 else None

    def part_at(self, place: int) -> Part | None:
        starts = [part.span.start for part in self.parts]
        return self.parts[max(bisect_right(starts, place) - 1, 0)] if starts else None

    def owner(self, span: range) -> Plan | None:
        """Return the Action that these words belong to, by what they say or else by where they stand."""
        letter, plans = self.letter, self.sketch.plans
        if len(plans) == 1:
            return plans[0]
        part, sentence, line = self.part_at(span.start), letter.sentence(span.start), letter.line(span.start)
        placed = part.plan if part and self.stands(part.plan) else None
        clause = letter.clause(span)
        if letter.places(ACTION, clause):
            return self.pointed_at(clause)
        if part and placed and span.start in part.span:
            amount = part.amount.span if part.amount else part.anchor
            is_aimed = cues.opens("aimed", letter.after(span)) or amount.start not in sentence
            if amount.start not in clause and is_aimed and self._shares_a_line(part):
                placed = self.pointed_at(clause, 0.5) or placed
                if line.paragraph == letter.line(amount.start).paragraph:
                    return placed
            elif amount.start in sentence or (self.is_new(placed) and self._is_within(part, span)):
                return placed
        above = next(
            (each for each in reversed(letter.lines) if each.start <= line.start and _is_title(letter, each)),
            None,
        )
        widening = [
            clause,
            sentence,
            *([above.words] if above and part and above.words.start > part.anchor.start else []),
        ]
        for words in (*widening, range(line.words.start, sentence.stop), line.words):
            if found := self.pointed_at(words):
                return found
        return placed if part and placed and not self._shares_a_line(part) else None

    def _shares_a_line(self, part: Part) -> bool:
        """Say whether the part is one entry of a summary, so that what follows may be about any Action."""
        paragraph = self.letter.line(part.anchor.start).paragraph
        others = (each for each in self.parts if each.plan is not part.plan)
        return any(self.letter.line(each.anchor.start).paragraph == paragraph for each in others)

    def _is_within(self, part: Part, span: range) -> bool:
        letter = self.letter
        anchor = letter.line((part.amount.span if part.amount else part.anchor).start)
        line = letter.line(span.start)
        if span.start not in part.span:
            return line == anchor
        if line.paragraph <= anchor.paragraph:
            return True
        return not self._shares_a_line(part) and not cues.opens("aimed", letter.after(span))
