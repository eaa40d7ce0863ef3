"""The hexes that a letter asks to explore: the free one, and any that an Action pays for."""

from enum import IntEnum, auto

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Mood, is_idle, is_requested, meant, mood_of
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.parsing.instructions import Field

_NEAR, _AHEAD = 40, 6  # How many words before a hex, and after its sentence, may say what it is for.


class _Claim(IntEnum):
    """How plainly a hex is put forward. Only the plainest in a letter are weighed."""

    NONE = 0
    HINTED = auto()  # It stands alone, or somebody sails there.
    NEAR = auto()  # Exploring is spoken of close by.
    NAMED = auto()


def read_hexes(reader: Reader) -> None:
    letter, sketch = reader.letter, reader.sketch
    spans = [
        span for span in letter.find("hex") if not (_is_ruled_out(letter, span) or _is_paid(reader, span))
    ]
    chosen: list[range] = []
    best = _Claim.HINTED
    for span in (each for each in spans if _is_wanted(reader, each)):
        claim = _claim(reader, span)
        if chosen and letter.words[span.start].value == letter.words[chosen[-1].start].value and claim < best:
            continue
        if chosen and _amends(reader, chosen[-1], span, claim):
            chosen = [span]
        elif claim >= best:
            chosen, best = [*chosen, span] if claim == best else [span], claim
    if not chosen and reader.new and not sketch.explore:
        # Few turns lack an exploration, so even a hedged hex will do, in a line about exploring.
        chosen = [
            span
            for span in spans
            if letter.has("explore", letter.line(span.start).words)
            and not letter.has("elsewhen", letter.clause(span))
        ]
    refusals = [span for span in letter.find("no_exploration") if not is_idle(letter, span)]
    if refusals and (best < _Claim.NAMED or refusals[-1].start > chosen[-1].start):
        sketch.explore = None
        reader.heard(refusals[-1])
    elif chosen and (best is _Claim.NAMED or reader.new or _is_the_point(letter, chosen[-1])):
        _choose(reader, chosen)
    elif meant(letter, "will_explore") or (
        reader.new and not sketch.explore and any(letter.precedes("explore_before", span) for span in spans)
    ):
        sketch.ask(Topic.WHICH_HEX)


def _is_ruled_out(letter: Letter, span: range) -> bool:
    return letter.precedes("not_hex_before", span) or letter.follows("not_hex_after", span)


def _is_wanted(reader: Reader, span: range) -> bool:
    """It takes more to replace an exploration than to choose the first."""
    letter, mood = reader.letter, mood_of(reader.letter, span)
    is_named = mood is Mood.LIVE and letter.precedes("explore_before", span)
    return mood is not Mood.IDLE and (not reader.sketch.explore or is_named or is_requested(letter, span))


def _is_the_point(letter: Letter, span: range) -> bool:
    """With no Actions beside it, a hex that is not plainly named must be what the message is about."""
    is_alone = len(letter.words) < _NEAR or not letter.topic(letter.sentence(span.start))
    is_live = mood_of(letter, span) is Mood.LIVE and not letter.follows("is", span)
    return is_live and (is_alone or letter.has("change_verb", letter.clause(span)))


def _choose(reader: Reader, chosen: list[range]) -> None:
    letter, places = reader.letter, [span.start for span in chosen]
    for span in chosen:
        reader.heard(span)
        if letter.opens("or_hex", following := range(span.stop, min(span.stop + 4, len(letter.words)))):
            places += letter.places(HEX, following)[:1]
    labels = list(dict.fromkeys(letter.words[place].value for place in places))
    if labels[1:]:
        reader.sketch.ask(Topic.WHICH_HEX, *labels[:4])
    else:
        reader.sketch.explore = labels[0]


def _claim(reader: Reader, span: range) -> _Claim:
    letter, sentence = reader.letter, reader.letter.sentence(span.start)
    is_live, is_of_exploring = mood_of(letter, span) is Mood.LIVE, letter.has("explore", sentence)
    if letter.precedes("explore_before", span) or letter.follows("explore_after", span):
        is_sure = is_live or (reader.new and not reader.is_early(span))
        return _Claim.NAMED if is_sure and not cues.has("maybe", letter.before(span)) else _Claim.NEAR
    if letter.precedes("scenery_before", span) or (letter.follows("is", span) and not is_of_exploring):
        return _Claim.NONE
    is_about_it = letter.precedes("go_before", span) or len(letter.topic(letter.clause(span))) < 2
    around = range(max(span.start - _NEAR, 0), sentence.stop + _AHEAD)
    if is_of_exploring or (is_about_it and letter.has("explore", around)):
        return _Claim.NEAR
    return _Claim.HINTED if is_about_it and is_live else _Claim.NONE


def _amends(reader: Reader, earlier: range, span: range, claim: _Claim) -> bool:
    """Say whether the writer has changed her mind between two hexes."""
    letter, line = reader.letter, reader.letter.line(span.start)
    is_starred = line.words == span and letter.source.startswith("*", line.start)
    if is_starred or (claim and letter.words[earlier.start].value == reader.sketch.explore):
        return True
    if letter.precedes("or", span) or letter.precedes("scenery_before", span):
        return False
    between = range(max(earlier.stop, span.start - _NEAR), letter.clause(span).stop)
    is_same_line = earlier.start in line.words
    cue = "second_choice" if claim and is_same_line else "correction"
    return (bool(claim) or is_same_line) and letter.has(cue, between)


def _is_paid(reader: Reader, span: range) -> bool:
    """Give the hex to the Action whose Effort is spent on exploring it, and say whether there was one."""
    letter, part = reader.letter, reader.part_around(span)
    if not (part and part.plan and part.amount and reader.is_new(part.plan)):
        return False
    sentence, amount = letter.sentence(span.start), part.amount.span
    if amount.start not in sentence or letter.has("free", letter.clause(span)):
        return False
    after, before = range(amount.stop, span.stop), overlap(range(sentence.start, amount.start), part.span)
    is_funded = cues.is_only("pays_for", letter.say(after))
    is_funded |= (
        cues.is_only("paid_with", letter.say(before))
        and span.start in before
        and not letter.follows("spent_on", amount)
    )
    if is_funded:
        part.plan.fields[Field.EXPLORE] = letter.words[span.start].value
    return is_funded
