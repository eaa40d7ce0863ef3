"""Choosing which of a letter's amounts of Effort to believe. The budget is the check: they must add up."""

from itertools import combinations, pairwise

from rules.tempest.guessing.evidence import Amount, Mood, Share, is_correction, is_requested, meant
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.sketch import Sketch

_MOST_WEIGHED = 6
_SHORT = 60  # In fewer words than this, a bare number is hardly ever about the story.


def believed(letter: Letter, sketch: Sketch, found: list[Amount]) -> list[Amount]:
    whole = [each for each in found if each.number == letter.view.rules.budget]
    is_shared = len(found) - len(whole) > 1
    # `That makes 3 Effort` is a total, and `all in, 3 Effort` says one thing twice.
    repeats = [each for each in whole if is_shared and letter.precedes("total_before", each.span)]
    repeats += [b for a, b in pairwise(whole) if b.span.start in letter.sentence(a.span.start)]
    # `One, no sorry, two` is one amount.
    gaps = ((a, range(a.span.stop, b.span.start)) for a, b in pairwise(found))
    repeats += [
        a for a, gap in gaps if letter.has("correction", gap) and len(gap) < 6 and not letter.topic(gap)
    ]
    found = [each for each in found if each not in repeats]
    if sketch.plans:
        return _in_a_follow_up(letter, sketch, found)
    if letter.says("no_action"):
        return []
    return _in_new_orders(
        letter, [each for each in found if each.share is not Share.FREED or letter.says("drop")]
    )


def _in_new_orders(letter: Letter, found: list[Amount]) -> list[Amount]:
    """Weaker evidence counts only where the stronger leaves room for it, or as a correction."""
    live = [each for each in found if each.mood is Mood.LIVE]
    chosen = [each for each in live if each.is_firm]
    bare = [each for each in live if not each.is_firm]
    if not chosen and bare and len(letter.words) < _SHORT:
        return bare
    # Effort in the past tense may be a story's, if something else shows that the letter is orders.
    unsure = [each for each in found if each not in live and (chosen or letter.says("explores_now"))]
    for weaker in ([each for each in unsure if each.is_firm], bare, bare + unsure):
        chosen += _filling(letter, chosen, [each for each in weaker if each not in chosen])
    first = min((each.span.start for each in chosen), default=len(letter.words))
    later = [each for each in bare if each not in chosen and each.span.start > first]
    chosen += [each for each in later if is_correction(letter, each.span)]
    return sorted(chosen, key=lambda each: each.span.start)


def _filling(letter: Letter, chosen: list[Amount], weaker: list[Amount]) -> list[Amount]:
    """Return the likeliest of the weaker amounts that spend just what the chosen ones leave."""
    corrected = [
        a for a, b in pairwise(chosen) if letter.precedes("make_it", b.span) and is_correction(letter, b.span)
    ]
    room = letter.view.rules.budget - sum(each.number for each in chosen if each not in corrected)
    if any(each.share is Share.REST for each in chosen):
        return []
    likeliest = sorted(weaker, key=lambda each: (each.share is Share.NUMBER, -each.span.start))[
        :_MOST_WEIGHED
    ]
    for size in range(1, len(likeliest) + 1):
        for some in combinations(likeliest, size):
            total = sum(each.number for each in some)
            has_the_rest = any(each.share is Share.REST for each in some) and bool(chosen or some[1:])
            if total == room or (total < room and has_the_rest):
                return list(some)
    return []


def _in_a_follow_up(letter: Letter, sketch: Sketch, found: list[Amount]) -> list[Amount]:
    """Where Actions stand, an amount counts if it is asked for, or if a new Action has room."""
    openings = [span.start for cue in ("start_over", "drop", "another") for span in meant(letter, cue)]
    has_room = sketch.effort_left > 0 or not all(plan.effort for plan in sketch.plans)
    room_from = 0 if has_room else min(openings, default=len(letter.words))

    def counts(amount: Amount) -> bool:
        span = amount.span
        is_new = amount.is_firm and amount.mood is Mood.LIVE and span.start > room_from
        is_asked_for = amount.mood is not Mood.PAST and is_requested(letter, span)
        is_an_answer = letter.has("whole_line", letter.sentence(span.start))
        return is_asked_for or is_an_answer or (is_new and not letter.has("unchanged", letter.clause(span)))

    return list(filter(counts, found))
