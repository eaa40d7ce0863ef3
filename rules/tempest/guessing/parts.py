"""Sharing a letter among its Actions: where each begins and ends, and which words are its title."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rules.tempest.guessing import cues
from rules.tempest.guessing.amounts import Amount
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.signs import is_idle, nearest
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

    @property
    def funding(self) -> range:
        return self.amount.span if self.amount else self.anchor

    @property
    def is_headed(self) -> bool:
        return not self.amount or self.anchor != self.amount.span


def number_of(letter: Letter, span: range) -> int | None:
    """Return the number of the Action that the words' clause names, or else of the heading over them."""
    named = {letter.words[place].number for place in letter.places(ACTION, letter.clause(span))}
    if len(named) == 1:
        return named.pop()
    heading, _ = nearest(span, letter.find("heading"))
    if not heading:
        return None
    above, line = letter.line(heading.start), letter.line(span.start)
    return letter.words[heading[-1]].number if line.paragraph <= above.paragraph + above.is_heading else None


def split_into_parts(letter: Letter, spent: list[Part]) -> list[Part]:
    headings = letter.find("heading")
    anchors = [
        Part(span, None, letter.words[span[-1]].number) for span in headings if not is_idle(letter, span[-1:])
    ]
    parts: list[Part] = []
    for part in sorted([*anchors, *spent, *_details(letter, spent)], key=lambda each: each.anchor.start):
        if part.amount and parts and not parts[-1].amount and part.number == parts[-1].number:
            parts[-1].amount = part.amount
        else:
            parts.append(part)
    if parts:
        starts = [_boundary(letter, *pair) for pair in pairwise(parts)]
        has_headings = any(letter.line(each).is_title for each in starts)
        starts.insert(0, _opening(letter, parts[0], has_headings=has_headings))
        for part, (start, stop) in zip(parts, pairwise([*starts, _closing(letter, parts[-1])]), strict=True):
            part.span = range(start, stop)
    return parts


def _details(letter: Letter, spent: list[Part]) -> list[Part]:
    """A numbered list of Actions may be followed by their details, under the same numbers."""
    funded = [letter.line(each.anchor.start).words for each in spent]
    numbers = [letter.words[place].number for line in funded for place in letter.places(LABEL, line)]
    if not spent or numbers != list(range(1, len(spent) + 1)):
        return []
    later = letter.places(LABEL, range(funded[-1].stop, len(letter.words)))
    return [
        Part(range(place, place + 1), None, number)
        for place in later
        if (number := letter.words[place].number) in numbers
    ]


def shared_among(letter: Letter, parts: list[Part], share: range, count: int) -> list[Part]:
    """Return the Actions that `one each` or `2 and 1` is shared among: a list, a series or paragraphs."""
    if len({part.number for part in parts}) == count:
        return parts
    line = letter.line(share.start).words
    stories = [
        each.words for each in letter.lines if len(letter.topic(each.words)) > 2 and each.words != line
    ]
    lists = [[span.start for span in letter.find(cue)] for cue in ("ordinal", "numbered")]
    lists += [[each.words.start for each in letter.lines if each.is_entry]]
    lists = [[at for at in each if at >= line.start] or each for each in lists]
    later_sentences = (each for each in letter.sentences if share.stop <= each.start < line.stop)
    lists += [
        _series(letter, share),
        [each.start for each in later_sentences if letter.topic(each)],
        _paragraphs_after(letter, share)[:count],
        [each.start for each in stories if each.start < share.start][-count:],
    ]
    lists = [
        [at for at in each if not letter.has("closing", letter.rest(range(at, at))[:8])] for each in lists
    ]
    fitting = [each for each in lists if len(each) == count]
    starts = max(fitting, key=lambda each: _with_dice(letter, each), default=[])
    return [Part(span[:1], None, number, span) for number, span in enumerate(_spans(letter, starts), 1)]


def _spans(letter: Letter, starts: list[int]) -> list[range]:
    return [range(*pair) for pair in pairwise([*starts, *(letter.line(at).words.stop for at in starts[-1:])])]


def _with_dice(letter: Letter, starts: list[int]) -> int:
    return sum(letter.has("item", span) for span in _spans(letter, starts))


def _paragraphs_after(letter: Letter, share: range) -> list[int]:
    """Return where the paragraphs start that follow `one Effort each`, as many as there is Effort for."""
    below = (line.words for line in letter.lines if line.words.start > share.start)
    plans = takewhile(lambda words: not letter.has("closing", letter.sentence(words.start)), below)
    return [words.start for words in plans if len(letter.topic(words)) > 1]


def _series(letter: Letter, share: range) -> list[int]:
    """Return where each entry starts in `one each on fishing, praying and mending the roof`."""
    rest = letter.rest(share)
    rest = range(next(iter(letter.places(":", rest)), rest.start), rest.stop)
    joins = letter.places(";", rest) or letter.places(",", rest) or letter.places("and", rest)
    if len(joins) == 1:  # The last entry of three often has no comma before it.
        joins += letter.places("and", range(joins[0] + 1, rest.stop))[-1:]
    return [
        start for start, stop in pairwise([rest.start, *joins, rest.stop]) if letter.topic(range(start, stop))
    ]


def _opening(letter: Letter, part: Part, *, has_headings: bool) -> int:
    """Return where the first Action begins: at its line, or at a story or heading just above that."""
    line = first = letter.line(part.anchor.start)
    titles = [each for each in letter.lines if each.is_title and each.start <= first.start]
    has_a_title_above = titles and titles[-1].paragraph < first.paragraph
    if has_headings and has_a_title_above and not (part.is_headed or first.is_entry):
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
    line, earlier = letter.line(anchor.start).words, letter.line(first - 1).words
    sentence = letter.sentence(anchor.start)
    # An amount with no story after it closes its Action, which must then begin further back.
    closes = not letter.topic(range(anchor.stop, letter.clause(anchor).stop))
    is_bare = closes and len(letter.topic(sentence[max(first - sentence.start, 0) :])) < 2
    has_lines_between = letter.line(line.start - 1).words != earlier
    are_notes = has_lines_between and letter.opens("note", earlier) and letter.opens("note", line)
    stands_alone = is_bare and (first in line or len(letter.topic(line)) < 2)
    follows_its_story = are_notes or (stands_alone and len(letter.topic(range(first, earlier.stop))) < 3)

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
    if letter.precedes("strong_break", word):
        return _STRONG_CLAUSE
    return _CLAUSE if letter.clause(word).start == place else 0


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
        is_a_label = len(letter.topic(before)) < 2 and letter.follows("colon", amount)
        words = after if leads or is_a_label or not letter.topic(before) else before
    first, last = next(cues.find("before_a_title", letter.say(words)), (1, 0))
    return letter.split(words[0 if first else last :], "after_a_title")[0]


def _shortened(words: str) -> str:
    title = _LOOSE_ENDS.sub("", lines.neat(" ".join(words.split())))
    if len(title) > _LONGEST_TITLE:
        title = f"{title[:_LONGEST_TITLE].rsplit(' ', 1)[0]}…"
    return title[:1].upper() + title[1:]
