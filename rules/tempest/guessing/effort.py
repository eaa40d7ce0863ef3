"""Choosing which of a letter's amounts of Effort to believe. No one sign decides; the budget is the check.

Each number, word for a remainder and paragraph of dice may be an Action's Effort. The signs for and against
each are added up, and the set that weighs most, and spends the budget, is taken as the turn.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from rules.tempest.guessing import evidence
from rules.tempest.guessing.evidence import (
    Amount,
    Mention,
    Mood,
    Share,
    Stance,
    is_correction,
    is_requested,
    is_suspect,
    meant,
)
from rules.tempest.guessing.letter import Letter, Line
from rules.tempest.guessing.sketch import Sketch, Topic

# What each sign adds to an amount.
_SIGNS = {
    "firm": 4,
    "bare": 1,
    "hinted": -2,
    "unstated": -6,
    "remainder": 2,
    "dice": 3,
    "listed": 2,
    "terse": 3,
}
_SIGNS |= {
    "present": 1,
    "shaded": -2,
    "past": -2,
    "idle": -7,
    "hearsay": -3,
    "other": -3,
    "aside": -4,
    "asks": -1,
}
_SIGNS |= {"unspent": -7, "given up": -9, "total": -4, "closing": -2, "beside a firmer": -2}
_PLAIN = _SIGNS["firm"] + _SIGNS["dice"]
# What each sign adds to a whole turn.
_ANY_TURN, _WITH_A_HEX, _DISOWNED = -4, 6, -20
_SHORT, _SHORT_ON_PURPOSE, _PARAGRAPH_BETWEEN, _CROWDED = -7, -1, -2, -3
_MARGIN = 1  # A turn that does not lead a different one by this much is asked about.
_MOST_WEIGHED = 12
_NEAR = 40  # Words.
_BRIEF = 60  # A letter of fewer words than this has hardly any Effort but the writer's.


def believed(letter: Letter, sketch: Sketch, found: list[Amount], mentions: list[Mention]) -> list[Amount]:
    if sketch.plans or not letter.view.rules.effort:
        found = _amended(letter, found)
        return _in_a_follow_up(letter, sketch, found) if sketch.plans else found
    weights = dict(_weighed(letter, mentions))
    if shares := evidence.even_shares(letter):
        below = letter.line(shares[0].start).words.stop
        if not any(
            each.is_firm and each.span.start >= below and weights[each] > _SIGNS["firm"] for each in weights
        ):
            return []
    (best, chosen), *others = sorted(_turns(letter, weights), key=lambda turn: -turn[0])
    # A whole turn that follows another takes its place, as a decision does after thinking aloud.
    for _, other in others if chosen else ():
        is_plain = all(weights[each] >= _PLAIN and each.is_firm for each in other)
        is_whole = sum(each.number for each in other) == letter.view.rules.budget
        if (
            is_plain
            and is_whole
            and letter.line(other[0].span.start).paragraph > letter.line(chosen[-1].span.start).paragraph
            and _efforts(letter, other) != _efforts(letter, chosen)
        ):
            chosen, others = other, []
    efforts = _efforts(letter, chosen)
    if chosen and any(
        weight > best - _MARGIN and _efforts(letter, other) != efforts for weight, other in others
    ):
        sketch.ask(Topic.HOW_MUCH)
    spent = [
        replace(each, share=Share.NUMBER, number=number) if each.share is Share.REST else each
        for each, number in zip(chosen, efforts, strict=True)
    ]
    spent += [
        each for each in weights if each not in chosen and _also_counts(letter, each, weights[each], chosen)
    ]
    return sorted(spent, key=lambda each: each.span.start)


def _also_counts(letter: Letter, amount: Amount, weight: int, chosen: tuple[Amount, ...]) -> bool:
    """Say whether an amount beyond the budget corrects the turn, or is too plain to leave out."""
    span = amount.span
    if (
        not chosen
        or amount.share is Share.REST
        or is_suspect(letter, span)
        or evidence.is_unspent(letter, span)
    ):
        return False
    if span.start > chosen[0].span.start and is_correction(letter, span):
        is_given = letter.follows("goes_on", span) or letter.precedes("becomes", span)
        return weight > _SIGNS["idle"] and (is_given or letter.has("make_verb", letter.sentence(span.start)))
    return amount.is_firm and weight >= _SIGNS["firm"] and len(letter.words) < _BRIEF


def _amended(letter: Letter, found: list[Amount]) -> list[Amount]:
    """`One, no sorry, two` is one amount, and so is `one` with `actually, make it two` further on."""
    kept: list[Amount] = []
    for amount in found:
        gap = range(kept[-1].span.stop if kept else 0, amount.span.start)
        is_at_once = len(gap) < 9 and letter.has("correction", gap) and len(letter.topic(gap)) < 2
        is_bare = letter.precedes("call_it", amount.span) and not letter.topic(letter.clause(amount.span))
        if kept and is_at_once:
            kept[-1] = replace(amount, is_firm=amount.is_firm or kept[-1].is_firm)
        elif kept and is_bare and kept[-1].is_firm and letter.has("correction", gap[:-2]):
            kept[-1] = replace(kept[-1], share=amount.share, number=amount.number)
        else:
            kept.append(amount)
    return kept


def _weighed(letter: Letter, mentions: list[Mention]) -> Iterator[tuple[Amount, int]]:
    dice: dict[Line, list[Mention]] = {}
    for each in mentions:
        if each.stance in (Stance.ASKED, Stance.NAMED):
            dice.setdefault(letter.line(each.span.start), []).append(each)
    counted = [each for each in evidence.counted(letter) if each.number and each.share is not Share.FREED]
    found = _amended(letter, counted)
    taken = {place for each in counted for place in each.span} | {
        place for span in letter.find("not_effort") for place in span
    }
    funded = {letter.line(each.span.start) for each in found if each.is_firm}
    hints = [each for each in evidence.hints(letter) if taken.isdisjoint(each.span)]
    spoken_for = {letter.line(each.span.start) for each in found}
    is_open = not (letter.is_terse or letter.says("leaves_effort"))
    is_open &= any(each.is_firm and not is_suspect(letter, each.span) for each in found)
    unstated = [
        Amount(first.span[:1], Share.REST, is_firm=False, mood=first.mood)
        for line, (first, *_) in dice.items()
        if is_open
        and line not in spoken_for
        and len(letter.topic(line.words)) > 3
        and not is_suspect(letter, first.span)
    ]
    for amount in found + hints + unstated:
        span, line, sentence = amount.span, letter.line(amount.span.start), letter.sentence(amount.span.start)
        wording = (
            "firm"
            if amount.is_firm
            else "hinted"
            if amount in hints
            else "unstated"
            if amount in unstated
            else "bare"
        )
        has_dice = any(abs(each.span.start - span.start) < _NEAR for each in dice.get(line, []))
        signs = evidence.distances(letter, span) | {
            wording: True,
            amount.mood.name.lower(): amount.mood is not Mood.LIVE,
            "remainder": amount.share is Share.REST or letter.precedes("remaining", span),
            "dice": has_dice,
            "listed": line.is_entry,
            "terse": letter.is_terse,
            "present": letter.has("present", sentence),
            "unspent": evidence.is_unspent(letter, span),
            "total": amount.number == letter.view.rules.budget and letter.precedes("total_before", span),
            "given up": not has_dice
            and letter.has("gives_up", range(sentence.start, line.words.stop)[:_NEAR]),
            "closing": letter.has("closing", sentence),
            "beside a firmer": line in funded and not (amount.is_firm or letter.follows("goes_on", span)),
        }
        yield amount, sum(_SIGNS[sign] for sign, holds in signs.items() if holds)


def _turns(letter: Letter, weights: dict[Amount, int]) -> Iterator[tuple[int, tuple[Amount, ...]]]:
    """Yield each way to fund a turn with its weight, the later first, and last the way that funds nothing."""
    rules = letter.view.rules
    hexes = (
        span
        for span in letter.find("hex")
        if letter.is_terse or letter.has("explore", letter.line(span.start).words)
    )
    whole = _ANY_TURN + _WITH_A_HEX * any(not is_suspect(letter, span) for span in hexes)
    whole += _DISOWNED * letter.says("no_action")
    short = _SHORT_ON_PURPOSE if letter.says("leaves_effort") else _SHORT
    likeliest = sorted(weights, key=lambda each: -weights[each])[:_MOST_WEIGHED]
    likeliest.sort(key=lambda each: each.span.start)
    ways = [some for size in range(1, rules.actions + 1) for some in combinations(likeliest, size)]
    for some in reversed(ways):
        left, rests = (
            rules.budget - sum(each.number for each in some),
            sum(each.share is Share.REST for each in some),
        )
        if (
            (left >= 0 or not some[1:])
            and (rests < len(some) or letter.has("everything", some[0].span))
            and not (left and rests > 1)
        ):
            weight = whole + sum(map(weights.__getitem__, some)) + short * (left > 0 and not rests)
            yield weight + sum(_spacing(letter, *pair) for pair in pairwise(some)), some
    # Effort that nothing speaks against is orders, even if it leaves some over.
    is_orders = any(
        each.is_firm and weight >= _SIGNS["firm"] and not is_suspect(letter, each.span)
        for each, weight in weights.items()
    )
    yield _SHORT * (is_orders and len(letter.words) < _BRIEF), ()


def _spacing(letter: Letter, one: Amount, other: Amount) -> int:
    """A turn's Actions tend to follow one another, each with a story of its own."""
    first, second = letter.line(one.span.start), letter.line(other.span.start)
    if first is second:
        return _CROWDED * (not letter.topic(range(one.span.stop, letter.clause(other.span).stop)))
    return _PARAGRAPH_BETWEEN * min(max(second.paragraph - first.paragraph - 1, 0), 2)


def _efforts(letter: Letter, turn: tuple[Amount, ...]) -> list[int]:
    left = letter.view.rules.budget - sum(each.number for each in turn)
    return [each.number + left * (each.share is Share.REST) for each in turn]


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
        if not letter.is_terse and evidence.is_distant(letter, span) and not letter.asks(span.start):
            return False
        return is_asked_for or is_an_answer or (is_new and not letter.has("unchanged", letter.clause(span)))

    return list(filter(counts, found))
