"""The hexes that a letter asks to explore: the free one, and any that an Action pays for."""

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Mood, distances, is_idle, is_requested, is_suspect, meant, mood_of
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.parsing.instructions import Field

_NEAR, _AHEAD = 40, 6  # How many words before a hex, and after its sentence, may say what it is for.
# A claim this strong needs no Actions beside it. The strongest must lead every other by the margin.
_NAMED, _PLAIN, _MARGIN = 5, 4, 2


def read_hexes(reader: Reader) -> None:
    letter, sketch = reader.letter, reader.sketch
    unpaid = [span for span in letter.find("hex") if not _is_paid(reader, span)]
    spans = [span for span in unpaid if not _is_ruled_out(letter, span)]
    claims: dict[range, int] = {}
    for span in (each for each in spans if _is_wanted(reader, each)):
        leader = max(reversed(claims), key=claims.__getitem__, default=None)
        claims[span] = _claim(letter, span) - _MARGIN * (reader.is_early(span) and not letter.is_terse)
        if leader and _amends(reader, leader, span, claims[span]):
            claims[span] = max(claims[span], claims[leader] + _MARGIN)
    best = max(claims.values(), default=0)
    chosen = [span for span, claim in claims.items() if claim > max(best - _MARGIN, 0)]
    if not chosen and reader.new and not sketch.explore:
        # Few turns lack an exploration, so even a hedged hex will do, in a line about exploring.
        chosen = [
            span
            for span in spans
            if letter.has("explore", letter.line(span.start).words)
            and not letter.has("elsewhen", letter.clause(span))
        ]
    elif chosen and not letter.is_terse:
        # A weak claim rules out no other hex, and even a strong one does not rule out an afterthought.
        rivals = [span for span in claims if claims[span] >= 0 and not is_suspect(letter, span)]
        later = (span for span in rivals if span.start > letter.line(chosen[-1].start).words.stop)
        afterthoughts = [span for span in later if letter.opens("correction", letter.line(span.start).words)]
        chosen += rivals if best < _PLAIN else afterthoughts
    refusals = [span for span in letter.find("no_exploration") if not is_idle(letter, span)]
    if refusals and (best < _NAMED or letter.clause(refusals[-1]).stop > chosen[-1].start):
        sketch.explore = None
        reader.heard(refusals[-1])
    elif chosen and (best >= _NAMED or reader.new or _is_the_point(letter, chosen[-1])):
        _choose(reader, chosen)
    elif meant(letter, "will_explore") or (reader.new and not sketch.explore and _is_open(letter, unpaid)):
        sketch.ask(Topic.WHICH_HEX)


def _is_open(letter: Letter, spans: list[range]) -> bool:
    """Say whether any of these hexes may be the one to explore, although none could be chosen."""
    is_live = any(not (is_idle(letter, span) or _is_ruled_out(letter, span)) for span in spans)
    return is_live or any(letter.has("explore", letter.line(span.start).words) for span in spans)


def _is_ruled_out(letter: Letter, span: range) -> bool:
    if letter.words[span.start].value == letter.view.sheet.home:
        return not letter.precedes("explore_before", span)
    return letter.precedes("not_hex_before", span) or letter.follows("not_hex_after", span)


def _is_wanted(reader: Reader, span: range) -> bool:
    """It takes more to replace an exploration than to choose the first."""
    letter, mood = reader.letter, mood_of(reader.letter, span)
    is_named = mood > Mood.PAST and letter.precedes("explore_before", span)
    is_anothers = letter.has("names", letter.sentence(span.start)) and distances(letter, span)["hearsay"]
    if reader.sketch.explore and is_anothers and not letter.is_terse:
        return False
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


def _claim(letter: Letter, span: range) -> int:
    """Add up the signs that this is the hex to explore, less those that it is scenery or somebody else's."""
    sentence = letter.sentence(span.start)
    is_named = letter.precedes("explore_before", span) or letter.follows("explore_after", span)
    near = range(max(span.start - _NEAR, 0), sentence.stop + _AHEAD)
    is_aimed = is_named or letter.precedes("go_before", span)
    is_scenery = not is_aimed and (letter.precedes("scenery_before", span) or letter.follows("is", span))
    is_about_it = letter.precedes("go_before", span) or len(letter.topic(letter.clause(span))) < 2
    is_denied = not is_aimed and letter.has("negation", range(letter.clause(span).start, span.start))
    is_doubtful = is_denied or is_suspect(letter, span)
    return (
        2 * is_named
        + letter.has("explore", sentence)
        + 2 * (letter.has("explore", near) or letter.has("explore", letter.line(span.start).words))
        + is_about_it
        + letter.is_terse
        + (len(letter.topic(sentence)) < 2)
        - 2 * is_scenery
        - 2 * letter.precedes("bracket", span)
        - 3 * (is_doubtful and not (letter.is_terse and is_aimed))
    )


def _amends(reader: Reader, earlier: range, span: range, claim: int) -> bool:
    """Say whether the writer has changed her mind between two hexes."""
    letter, line = reader.letter, reader.letter.line(span.start)
    is_starred = line.words == span and letter.source.startswith("*", line.start)
    if is_starred or (claim > 0 and letter.words[earlier.start].value == reader.sketch.explore):
        return True
    if letter.precedes("or", span) or letter.precedes("scenery_before", span):
        return False
    between = range(max(earlier.stop, span.start - _NEAR), letter.clause(span).stop)
    is_near = letter.line(earlier.start).paragraph == line.paragraph
    is_meant = (claim > 0 or letter.precedes("call_it", span)) and not letter.has(
        "suspect", letter.clause(span)
    )
    return is_meant and letter.has("second_choice" if is_near else "correction", between)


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
