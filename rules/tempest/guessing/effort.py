"""Choosing which of a letter's amounts of Effort to believe. The budget is the check: they must add up."""

from itertools import combinations, dropwhile, pairwise
from statistics import mean

from rules.tempest.guessing.evidence import (
    Amount,
    Mood,
    Share,
    even_shares,
    hints,
    is_correction,
    is_distant,
    is_requested,
    is_suspect,
    meant,
)
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.sketch import Sketch

_MOST_WEIGHED = 8
_AMONG = 20  # Words.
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
    if shares := even_shares(letter):
        stated = {letter.line(span.start) for span in shares}
        apart = [
            each
            for each in found
            if letter.line(each.span.start) not in stated and each.span.start > shares[0].start
        ]
        own = (each.span for each in apart if each.is_firm and not is_suspect(letter, each.span))
        if not any(_has_dice(letter, span) or letter.line(span.start).is_entry for span in own):
            return []
    dropping = min((span.start for span in meant(letter, "drop")), default=len(letter.words))
    usable = (each for each in found if each.share is not Share.FREED or each.span.start > dropping)
    return _in_new_orders(letter, [each for each in usable if each.number])


def _in_new_orders(letter: Letter, found: list[Amount]) -> list[Amount]:
    """Amounts above suspicion count. The others count only where they make up the budget, or correct it."""
    clear = [each for each in found if not is_suspect(letter, each.span)]
    chosen = _without_remarks(letter, [each for each in clear if each.is_firm])
    bare = [each for each in clear if not each.is_firm]
    if not chosen and bare and len(letter.words) < _SHORT:
        return bare
    # Suspect Effort may be a story's way of giving orders, if something else shows that the letter is orders.
    hexes = (span for span in letter.find("hex") if letter.has("explore", letter.line(span.start).words))
    is_orders = (
        chosen
        or any(not is_suspect(letter, span) for span in hexes)
        or (letter.is_terse and letter.says("hex"))
    )
    others = found if is_orders and not letter.says("leaves_effort") else bare
    if not letter.says("leaves_effort") and (is_orders or bare):
        others = others + _hinted(letter, found)
    chosen += _filling(letter, chosen, [each for each in others if each not in chosen])
    first = min((each.span.start for each in chosen), default=len(letter.words))
    for amount in (each for each in found if each not in chosen and each.span.start > first):
        is_given = letter.follows("goes_on", amount.span) or letter.precedes("becomes", amount.span)
        if is_given and amount.mood is Mood.LIVE and is_correction(letter, amount.span):
            chosen.append(amount)
    # In `make the key one Effort and the gate two`, the last word is Effort too.
    mended = [
        letter.rest(each.span) for each in chosen[-1:] if each.is_firm and is_correction(letter, each.span)
    ]
    chosen += [
        each
        for each in hints(letter)
        for rest in mended
        if each.span.start in rest[1:] and each.span.stop >= rest.stop - 1
    ]
    return sorted(chosen, key=lambda each: each.span.start)


def _hinted(letter: Letter, found: list[Amount]) -> list[Amount]:
    """Return the hints of an amount in the paragraphs that have no plainer one."""
    funded = {letter.line(each.span.start) for each in found if not is_suspect(letter, each.span)}
    lines = {each: letter.line(each.span.start) for each in hints(letter)}
    return [each for each, line in lines.items() if not (line in funded or letter.has("closing", line.words))]


def _without_remarks(letter: Letter, firm: list[Amount]) -> list[Amount]:
    """If there is too much, leave out what is only spoken of, and any preamble to a whole turn with dice."""
    budget = letter.view.rules.budget
    if sum(each.number for each in firm) <= budget:
        return firm
    kept = [each for each in firm if not _is_a_remark(letter, each.span)]
    turn = list(dropwhile(lambda each: not _has_dice(letter, each.span), kept))
    is_whole = sum(each.number for each in turn) == budget and not any(
        letter.follows("spent_on", each.span) for each in kept if each not in turn
    )
    return turn if is_whole and not any(is_correction(letter, each.span) for each in turn) else kept


def _is_a_remark(letter: Letter, span: range) -> bool:
    """Say whether Effort is only spoken of, with no die, no plan and no wish beside it."""
    sentence = letter.sentence(span.start)
    is_spent = (
        letter.follows("spent_on", span)
        or letter.has("present", sentence)
        or letter.line(span.start).is_entry
    )
    return len(letter.topic(sentence)) > 1 and not (
        is_spent or _has_dice(letter, span) or is_correction(letter, span)
    )


def _has_dice(letter: Letter, span: range) -> bool:
    return letter.has(
        "items", overlap(letter.line(span.start).words, range(span.start - _AMONG, span.stop + 2 * _AMONG))
    )


def _filling(letter: Letter, chosen: list[Amount], others: list[Amount]) -> list[Amount]:
    """Return the likeliest of the other amounts that spend just what the chosen ones leave."""
    corrected = [
        a for a, b in pairwise(chosen) if letter.precedes("make_it", b.span) and is_correction(letter, b.span)
    ]
    room = letter.view.rules.budget - sum(each.number for each in chosen if each not in corrected)
    scores = {each: _likelihood(letter, each) for each in reversed(others)}
    likeliest = sorted(scores, key=lambda each: -scores[each])[:_MOST_WEIGHED]

    def fits(some: tuple[Amount, ...]) -> bool:
        together = sorted((*chosen, *some), key=lambda each: each.span.start)
        rests, total = (
            [each for each in together if each.share is Share.REST],
            sum(each.number for each in some),
        )
        hinted = [letter.line(each.span.start) for each in some if each.is_a_hint]
        if len(set(hinted)) < len(hinted):
            return False
        if any(each in some for each in rests) and (rests != together[-1:] or rests == together):
            return False
        return total == room or (total < room and bool(rests) and bool(chosen or some[1:]))

    ways = [some for size in range(1, room + 1) for some in combinations(likeliest, size) if fits(some)]
    best = max(ways, key=lambda some: (mean(scores[each] for each in some), len(some)), default=())
    has_the_rest = any(each.share is Share.REST for each in chosen)
    return [] if has_the_rest and any(each.share is not Share.REST for each in chosen) else list(best)


def _likelihood(letter: Letter, amount: Amount) -> int:
    """A player's own Effort tends to stand among her dice, and away from other people and times."""
    span = amount.span
    wording = 3 if amount.is_firm else (not amount.is_a_hint) + (amount.share is not Share.NUMBER)
    return (
        wording
        + 2 * _has_dice(letter, span)
        + 2 * (not is_distant(letter, span))
        + (amount.mood is Mood.LIVE)
    )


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
