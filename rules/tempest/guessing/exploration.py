"""The hexes that a letter asks to explore: the free one, and any that an Action pays for."""

from enum import IntEnum, auto

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Mood, is_idle, is_requested, mood_of
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.parsing.instructions import Field

_NEAR = 40


class _Claim(IntEnum):
    """How plainly a hex is put forward. Only the plainest in a letter are weighed."""

    NONE = 0
    HINTED = auto()  # It stands alone, or somebody sails there.
    NEAR = auto()  # Exploring is spoken of close by.
    NAMED = auto()


def read_hexes(reader: Reader) -> None:
    letter, sketch = reader.letter, reader.sketch
    chosen: list[range] = []
    left: list[range] = []
    best = _Claim.HINTED
    for place in letter.places(HEX):
        span = range(place, place + 1)
        if _is_ruled_out(reader, span) or _is_paid(reader, span):
            continue
        if not cues.has("elsewhen", cues.since("now", letter.before(span))) and not cues.opens(
            "idle_after", letter.after(span)
        ):
            left.append(span)
        if is_idle(letter, span) or (reader.sketch.explore and not _is_wanted(reader, span)):
            continue
        claim = _claim(reader, span)
        if chosen and _amends(reader, chosen[-1], span, claim):
            chosen = [span]
        elif claim >= best:
            chosen, best = [*chosen, span] if claim == best else [span], claim
    refusals = [span for span in letter.find("no_exploration") if not is_idle(letter, span)]
    if refusals and (not chosen or best < _Claim.NAMED or refusals[-1].start > chosen[-1].start):
        sketch.explore = None
        reader.heard(refusals[-1])
    elif chosen and (best is _Claim.NAMED or reader.new or _is_brief(reader, chosen[-1])):
        _choose(reader, chosen)
    elif reader.new and not sketch.explore:
        _last_resort(reader, left)
    elif any(not is_idle(letter, span) for span in letter.find("will_explore")):
        sketch.ask(Topic.WHICH_HEX)


def _last_resort(reader: Reader, left: list[range]) -> None:
    """Few turns lack an exploration, so take a lone hex from a line about exploring, or else ask."""
    letter = reader.letter
    spoken_of = [span for span in left if letter.has("explore", letter.line(span.start).words)]
    if spoken_of:
        _choose(reader, spoken_of)
    elif any(not is_idle(letter, span) for span in letter.find("will_explore")):
        reader.sketch.ask(Topic.WHICH_HEX)


def _is_wanted(reader: Reader, span: range) -> bool:
    return is_requested(reader.letter, span) or (
        reader.letter.precedes("explore_before", span) and mood_of(reader.letter, span) is Mood.LIVE
    )


def _is_brief(reader: Reader, span: range) -> bool:
    """With no Actions beside it, a hex that is not plainly named must be what the message is about."""
    letter = reader.letter
    if mood_of(letter, span) is not Mood.LIVE or letter.follows("is", span):
        return False
    if letter.has("explore", letter.line(span.start).words) and not letter.topic(letter.sentence(span.start)):
        return True
    return len(letter.words) < _NEAR or letter.has("change_verb", letter.clause(span))


def _choose(reader: Reader, chosen: list[range]) -> None:
    letter, places = reader.letter, [span.start for span in chosen]
    for span in chosen:
        reader.heard(span)
        following = range(span.stop, min(span.stop + 4, len(letter.words)))
        if cues.opens("or_hex", letter.say(following)):
            places += letter.places(HEX, following)[:1]
    labels = list(dict.fromkeys(letter.words[place].value for place in places))
    if labels[1:]:
        reader.sketch.ask(Topic.WHICH_HEX, *labels[:4])
    else:
        reader.sketch.explore = labels[0]


def _is_ruled_out(reader: Reader, span: range) -> bool:
    letter = reader.letter
    before, after = letter.before(span), letter.after(span)
    return cues.ends("not_hex_before", before) or cues.opens("not_hex_after", after)


def _claim(reader: Reader, span: range) -> _Claim:
    letter = reader.letter
    before, after, sentence = letter.before(span), letter.after(span), letter.sentence(span.start)
    if cues.ends("explore_before", before) or cues.opens("explore_after", after):
        is_early = bool(reader.new) and span.start < reader.parts[0].span.start
        is_live = mood_of(letter, span) is Mood.LIVE or (bool(reader.new) and not is_early)
        return _Claim.NAMED if is_live and not cues.has("maybe", before) else _Claim.NEAR
    if cues.ends("scenery_before", before) or (
        cues.opens("is", after) and not letter.has("explore", sentence)
    ):
        return _Claim.NONE
    start = letter.line(max(letter.line(span.start).words.start - 1, 0)).words.start
    around = range(
        max(start, span.start - _NEAR), letter.sentence(min(sentence.stop, len(letter.words) - 1)).stop
    )
    is_about_it = cues.ends("go_before", before) or len(letter.topic(letter.clause(span))) < 2
    if letter.has("explore", sentence) or (is_about_it and letter.has("explore", around)):
        return _Claim.NEAR
    return _Claim.HINTED if is_about_it and mood_of(letter, span) is Mood.LIVE else _Claim.NONE


def _amends(reader: Reader, earlier: range, span: range, claim: _Claim) -> bool:
    """Say whether the writer has changed her mind between two hexes."""
    letter = reader.letter
    if letter.words[earlier.start].value == reader.sketch.explore and claim:
        return True
    if (
        letter.source.startswith("*", letter.line(span.start).start)
        and len(letter.line(span.start).words) == 1
    ):
        return True
    between = range(max(earlier.stop, span.start - _NEAR), letter.clause(span).stop)
    before = letter.before(span)
    if cues.ends("or", before) or cues.ends("scenery_before", before):
        return False
    is_same_line = letter.line(earlier.start) == letter.line(span.start)
    if claim and is_same_line and letter.has("second_choice", between):
        return True
    return (bool(claim) or is_same_line) and letter.has("correction", between)


def _is_paid(reader: Reader, span: range) -> bool:
    """Give the hex to the Action whose Effort is spent on exploring it, and say whether there was one."""
    letter, part = reader.letter, reader.part_around(span)
    if not (part and part.plan and part.amount and reader.is_new(part.plan)):
        return False
    sentence, amount = letter.sentence(span.start), part.amount.span
    if amount.start not in sentence or letter.has("free", letter.clause(span)):
        return False
    if span.start > amount.start:
        is_funded = cues.is_only("pays_for", letter.say(range(amount.stop, span.stop)))
    else:
        is_funded = not letter.follows("spent_on", amount) and cues.is_only(
            "paid_with", letter.say(range(max(part.span.start, sentence.start), amount.start))
        )
    if is_funded:
        part.plan.fields[Field.EXPLORE] = letter.words[span.start].value
    return is_funded
