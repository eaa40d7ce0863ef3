"""Sharing a letter among its Actions: where each begins and ends, and which words are its title."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Amount, is_idle, meant
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.sketch import Plan
from rules.tempest.guessing.things import ACTION, HEX, LABEL
from rules.tempest.parsing import lines

_LONGEST_TITLE = 60
_LOOSE_ENDS = re.compile(r"^[\W_]+|[\s(\[,;:.|=>–—*_-]+$")
# How strongly each kind of break parts two Actions, and how much a sign against one takes off.
_CLAUSE, _STRONG_CLAUSE, _SENTENCE, _LINE, _PARAGRAPH, _ENTRY, _AGAINST = 1, 2, 4, 6, 8, 3, 5


@dataclass
class Part:
    """The words around one amount of Effort, or under one Action's heading."""

    anchor: range
    amount: Amount | None = None
    number: int | None = None
    span: range = range(0)
    plan: Plan | None = None
    story: range = range(0)  # A later paragraph that has its dice.

    @property
    def funding(self) -> range:
        return self.amount.span if self.amount else self.anchor

    @property
    def is_headed(self) -> bool:
        return not self.amount or self.anchor != self.amount.span


def split_into_parts(letter: Letter, spent: list[Amount]) -> list[Part]:
    anchors = [
        Part(span, None, letter.words[span[-1]].number)
        for span in letter.find("heading")
        if not is_idle(letter, span[-1:])
    ]
    anchors += [Part(each.span, each, _number_in(letter, letter.clause(each.span))) for each in spent]
    anchors += _details(letter, spent)
    parts: list[Part] = []
    for part in sorted(anchors, key=lambda each: each.anchor.start):
        # After two headings with no Effort, an amount may belong to either.
        is_open = [bool(each.amount) for each in parts[-2:]] in ([False], [True, False])
        if part.amount and is_open and part.number in (None, parts[-1].number):
            parts[-1].amount = part.amount
        else:
            parts.append(part)
    if parts:
        starts = [_boundary(letter, *pair) for pair in pairwise(parts)]
        starts.insert(
            0, _opening(letter, parts[0], has_headings=any(letter.line(each).is_title for each in starts))
        )
        for part, (start, stop) in zip(parts, pairwise([*starts, _closing(letter, parts[-1])]), strict=True):
            part.span = range(start, stop)
            part.number = part.number or _number_in(
                letter, overlap(letter.sentence(part.anchor.start), part.span)
            )
    return parts


def _details(letter: Letter, spent: list[Amount]) -> list[Part]:
    """A numbered list of Actions may be followed by their details, under the same numbers."""
    funded = [letter.line(each.span.start).words for each in spent]
    numbers = [letter.words[place].number for line in funded for place in letter.places(LABEL, line)]
    if not spent or numbers != list(range(1, len(spent) + 1)):
        return []
    later = letter.places(LABEL, range(funded[-1].stop, len(letter.words)))
    return [
        Part(range(place, place + 1), None, number)
        for place in later
        if (number := letter.words[place].number) in numbers
    ]


def with_a_list(letter: Letter, parts: list[Part]) -> list[Part]:
    """A list with no Effort in it holds Actions, if the letter funds them elsewhere."""
    shares = meant(letter, "shares")
    if any(part.is_headed for part in parts) or not (shares or any(part.number for part in parts)):
        return parts
    lists = [[span.start for span in letter.find(cue)] for cue in ("ordinal", "numbered")]
    lists += [[line.words.start for line in letter.lines if line.is_entry]]
    for share in shares[:1]:
        lists = [[at for at in each if at >= letter.line(share.start).words.start] or each for each in lists]
        lists += [_series(letter, share), _paragraphs_after(letter, share)]
        lists.sort(
            key=lambda starts: (not _has_dice(letter, starts), len(starts) != letter.view.rules.budget)
        )
    for starts in lists:
        starts = [
            place
            for place in starts
            if not letter.has("closing", letter.sentence(place)[place - letter.sentence(place).start :][:8])
        ]
        if 1 < len(starts) <= letter.view.rules.actions:
            spans = [range(*pair) for pair in pairwise([*starts, letter.line(starts[-1]).words.stop])]
            if not any(part.anchor.start in span for part in parts for span in spans):
                parts = parts + [Part(span[:1], None, number, span) for number, span in enumerate(spans, 1)]
            break
    return sorted(parts, key=lambda part: part.anchor.start)


def _has_dice(letter: Letter, starts: list[int]) -> bool:
    return bool(starts) and letter.has("items", range(starts[0], letter.line(starts[-1]).words.stop))


def _paragraphs_after(letter: Letter, share: range) -> list[int]:
    """Return where the paragraphs start that follow `one Effort each`, as many as there is Effort for."""
    below = (line.words for line in letter.lines if line.words.start > share.start)
    plans = takewhile(lambda words: not letter.has("closing", letter.sentence(words.start)), below)
    return [words.start for words in plans if len(letter.topic(words)) > 1][: letter.view.rules.budget]


def _series(letter: Letter, share: range) -> list[int]:
    """Return where each entry starts in `one each on fishing, praying and mending the roof`."""
    rest = letter.rest(share)
    rest = range(next(iter(letter.places(":", rest)), rest.start), rest.stop)
    joins = letter.places(";", rest) or letter.places(",", rest) or letter.places("and", rest)
    return [
        start for start, stop in pairwise([rest.start, *joins, rest.stop]) if letter.topic(range(start, stop))
    ]


def _number_in(letter: Letter, words: range) -> int | None:
    numbers = {letter.words[place].number for place in letter.places(ACTION, words)}
    return numbers.pop() if len(numbers) == 1 else None


def _opening(letter: Letter, part: Part, *, has_headings: bool) -> int:
    """Return where the first Action begins: at its line, or at a story or heading just above that."""
    line = first = letter.line(part.anchor.start)
    titles = [each for each in letter.lines if each.is_title and each.start <= first.start]
    if (
        has_headings
        and titles
        and not (part.is_headed or first.is_entry)
        and titles[-1].paragraph < first.paragraph
    ):
        return titles[-1].words.start
    story = set() if letter.opens("note", first.words) else letter.topic(first.words)
    while line.words.start and not part.is_headed:
        above = letter.line(line.words.start - 1)
        is_one_block = above.paragraph == first.paragraph and not (
            first.is_entry or letter.topic(first.words)
        )
        is_complete = len(story) > 1 and (line.is_entry or not above.is_title) and not is_one_block
        if is_complete or (line.is_title and not is_one_block) or letter.has("greeting", above.words):
            break
        line, story = above, story | letter.topic(above.words)
    return line.words.start


def _closing(letter: Letter, part: Part) -> int:
    """Return where the last Action ends: at the exploration, a postscript or the farewell."""
    below = (line.words.start for line in letter.lines if line.words.start > part.funding.start)
    return next(
        (place for place in below if letter.has("closing", letter.sentence(place))), len(letter.words)
    )


def _boundary(letter: Letter, one: Part, other: Part) -> int:
    """Return the likeliest place between two anchors for the second Action to begin."""
    first, anchor = one.funding.stop, other.anchor
    if other.is_headed or letter.say(anchor) in (", ", "and "):
        return anchor.start
    line, sentence, earlier = (
        letter.line(anchor.start).words,
        letter.sentence(anchor.start),
        letter.line(first - 1).words,
    )
    # An amount with no story after it closes its Action, which must then begin further back.
    closes = not letter.topic(range(anchor.stop, letter.clause(anchor).stop))
    is_bare = closes and len(letter.topic(sentence[max(first - sentence.start, 0) :])) < 2
    are_notes = (
        letter.opens("note", earlier)
        and letter.opens("note", line)
        and letter.line(line.start - 1).words != earlier
    )
    follows_its_story = are_notes or (
        is_bare
        and (first in line or len(letter.topic(line)) < 2)
        and len(letter.topic(range(first, earlier.stop))) < 3
    )

    def likelihood(place: int) -> tuple[int, int]:
        opening = range(place, min(place + 8, anchor.stop))
        score, is_transition = _strength(letter, place), letter.opens("transition", opening)
        leaves_no_story = closes and not is_transition and not letter.topic(range(place, anchor.start))
        if place == line.start:
            is_bare_line = is_bare and len(letter.topic(line)) < 2
            is_unlikely = (are_notes or is_bare_line) and not letter.opens("numbered", opening)
        else:
            is_unlikely = letter.opens("more_of_the_same", opening) or (
                leaves_no_story and (is_bare or place > sentence.start)
            )
        score += (bool(score) and is_transition) - _AGAINST * is_unlikely
        return score, -place if follows_its_story or (closes and place > sentence.start) else place

    return max(range(first, anchor.start + 1), key=likelihood, default=anchor.start)


def _strength(letter: Letter, place: int) -> int:
    line, word = letter.line(place), range(place, place + 1)
    if place == line.words.start:
        strength = _LINE if line.paragraph == letter.line(place - 1).paragraph else _PARAGRAPH
        return strength + _ENTRY * (line.is_entry or line.is_title) + 2 * letter.opens("numbered", line.words)
    if place == letter.sentence(place).start:
        return _SENTENCE
    return (
        _STRONG_CLAUSE
        if letter.precedes("strong_break", word)
        else _CLAUSE * (letter.clause(word).start == place)
    )


def title_of(letter: Letter, part: Part) -> str:
    """Return the player's own heading, or else the opening words of the plan, without its Effort."""
    amount, line = part.funding, letter.line(part.span.start)
    sentences = [words for each in letter.sentences if (words := overlap(each, part.span))][:12]
    heading = sentences[:2] if part.is_headed or line.is_entry or line.is_heading else []
    funded = [words for words in sentences if amount.start in words]
    stated = [words for words in sentences if letter.has("present", words) and words.start <= amount.start]
    for spans, least in ((heading, 1), (funded, 2), (stated, 2), (funded, 1), (sentences, 1)):
        for words in (_without_effort(letter, span, amount) for span in spans):
            if len(letter.topic(words)) + len(letter.places(HEX, words)) >= least:
                return _shortened(letter.quote(words))
    return _shortened(letter.quote(part.span[:12]))


def _without_effort(letter: Letter, words: range, amount: range) -> range:
    if amount.start in words and (letter.view.rules.effort or not letter.topic(amount)):
        before, after = range(words.start, amount.start), range(amount.stop, words.stop)
        leads = letter.follows("spent_on", amount) and letter.topic(after)
        words = (
            after
            if leads
            or (len(letter.topic(before)) < 2 and letter.follows("colon", amount))
            or not letter.topic(before)
            else before
        )
    first, last = next(cues.find("before_a_title", letter.say(words)), (1, 0))
    return letter.split(words[0 if first else last :], "after_a_title")[0]


def _shortened(words: str) -> str:
    title = _LOOSE_ENDS.sub("", lines.neat(" ".join(words.split())))
    if len(title) > _LONGEST_TITLE:
        title = f"{title[:_LONGEST_TITLE].rsplit(' ', 1)[0]}…"
    return title[:1].upper() + title[1:]
