"""The signs around some words of a letter: which cues stand near them, on which side, and how near."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter

# The distances, in the order of a row of `weights.toml`.
LINE_BEFORE, SENTENCE_BEFORE, CLAUSE_BEFORE, JUST_BEFORE = 0, 1, 2, 3
JUST_AFTER, CLAUSE_AFTER, SENTENCE_AFTER, LINE_AFTER, ABOVE = 4, 5, 6, 7, 8
_CLAUSE, _SENTENCE, _BACK, _AHEAD = 6, 24, 60, 30  # How many words each distance reaches at most.
_SHORT = 8  # Words.


def holding(signs: Mapping[str, object]) -> list[str]:
    return [name for name, holds in signs.items() if holds]


def around(letter: Letter, span: range) -> list[str]:
    sentence, line, labels = letter.sentence(span.start), letter.line(span.start), letter.labels(span.start)
    found = holding(
        {
            "is named": True,
            "in a terse letter": letter.is_terse,
            "in a short line": len(line.words) < 2 * _SHORT,
            "in a short sentence": len(sentence) < _SHORT,
            "with no story": len(letter.topic(sentence)) < 2,
            "in a question": letter.asks(span.start),
            "is supposed": is_idle(letter, span),
            "opens its sentence": span.start - sentence.start < 3,
            "in the first sentence": sentence.start == line.words.start,
            "in the last sentence": sentence.stop == line.words.stop,
            "in the first lines": line.paragraph < 2 and not letter.is_terse,
            "after a noun": letter.topic(range(max(span.start - 1, sentence.start), span.start)),
        }
    )
    for cue in cues.TABLES["signs"]["near"].split():
        places = letter.find(cue)
        found += near(letter, span, cue, places)
        if any(_has_any(label, places) for label in labels):
            found.append(f"{cue} {ABOVE}")
    found += [cue for cue in cues.TABLES["signs"]["before"].split() if letter.precedes(cue, span)]
    return found + [cue for cue in cues.TABLES["signs"]["after"].split() if letter.follows(cue, span)]


def near(letter: Letter, span: range, name: str, places: Sequence[range]) -> Iterator[str]:
    """Yield how far it is to the nearest of these places on each side, if that is in the same line."""
    before, after = nearest(span, places)
    if before and (distance := _distance(letter, span, before, range(before.stop, span.start), _BACK)) >= 0:
        yield f"{name} {JUST_BEFORE - distance}"
    if after and (distance := _distance(letter, span, after, range(span.stop, after.start), _AHEAD)) >= 0:
        yield f"{name} {JUST_AFTER + distance}"


def nearest(span: range, places: Sequence[range]) -> tuple[range, range]:
    """Return the last place before the span and the first after it. Either may be empty."""
    before = bisect_right(places, span.start, key=lambda each: each.stop)
    after = bisect_left(places, span.stop, key=lambda each: each.start)
    return places[before - 1] if before else range(0), places[after] if after < len(places) else range(0)


def _distance(letter: Letter, span: range, other: range, gap: range, reach: int) -> int:
    """Return 0 for touching, 1 for one clause, 2 for one sentence, 3 for one line and -1 for further."""
    if len(gap) > reach or other.start not in letter.line(span.start).words:
        return -1
    if len(gap) > _SENTENCE or other.start not in letter.sentence(span.start):
        return 3
    if len(gap) > _CLAUSE or letter.has_break(gap):
        return 2
    return int(len(gap) > 2 or not cues.is_only("articles", letter.say(gap)))


def _has_any(span: range, places: Sequence[range]) -> bool:
    _, first = nearest(range(span.start, span.start), places)
    return bool(first) and first.start in span


def is_idle(letter: Letter, span: range) -> bool:
    """Say whether the words are plainly about another time, another player, a fallback or the rules."""
    sentence = letter.sentence(span.start)
    before = letter.say(range(max(sentence.start, span.start - _SENTENCE), span.start))
    since = cues.since("now", before)
    after = letter.say(range(span.stop, letter.clause(span).stop))
    if is_a_fallback(letter, span) or is_recalled(letter, span):
        return True
    if cues.has("supposing", cues.since("but", cues.without("polite_if", before))):
        return True
    if cues.has("elsewhen", since) or cues.has("somebody_else", since) or cues.opens("idle_after", after):
        return True
    is_asked = letter.asks(span.start) and cues.has("asking", letter.say(sentence))
    return is_asked and (not cues.has("request", before) or letter.has("rules", sentence))


def is_a_fallback(letter: Letter, span: range) -> bool:
    """Say whether the sentence opens with a condition, or has had `otherwise` or the like."""
    sentence = letter.sentence(span.start)
    is_conditional = cues.opens("condition", cues.without("polite_if", letter.say(sentence[:8])))
    return is_conditional or letter.has("fallback", range(sentence.start, span.start)[-_SENTENCE:])


def is_recalled(letter: Letter, span: range) -> bool:
    """Say whether the words stand under a lead-in such as `What I sent last week was:`."""
    above = letter.introduction(span.start)
    return bool(above) and letter.has("recalling", letter.sentence(above[-1]))


def meant(letter: Letter, cue: str) -> list[range]:
    """Return the places where the writer says this in earnest, of this turn, and does not deny it."""
    return [
        span for span in letter.find(cue) if not (is_idle(letter, span) or letter.precedes("denied", span))
    ]
