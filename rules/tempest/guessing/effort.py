"""Choosing which of a letter's amounts of Effort to believe. No one sign decides; the budget is the check.

Each number, word for a remainder and paragraph of dice may be an Action's Effort. The signs for and against
each are added up, and the set that weighs most, and spends the budget, is taken as the turn.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from rules.tempest.guessing import evidence
from rules.tempest.guessing.evidence import Amount, Mention, Mood, Share, Stance, is_suspect, meant
from rules.tempest.guessing.letter import Letter, Line
from rules.tempest.guessing.sketch import Sketch, Topic

Weights = dict[Amount, int]
Turn = tuple[Amount, ...]

# What an amount weighs by its wording, and what each sign adds.
_FIRM, _BARE, _HINTED, _UNSTATED = 4, 1, -2, -6
_FOR = {"dice": 3, "terse": 3, "remainder": 2, "listed": 2, "present": 1}
_DISTANT = {"idle": -7, "aside": -4, "hearsay": -3, "other": -3, "past": -2, "shaded": -2, "asks": -1}
_SIGNS = _FOR | _DISTANT | {"given up": -9, "unspent": -7, "closing": -2, "beside a firmer": -2}
# What each sign adds to a whole turn.
_ANY_TURN, _WITH_A_HEX, _DISOWNED = -4, 6, -20
_SHORT, _SHORT_ON_PURPOSE, _PARAGRAPH_BETWEEN, _CROWDED = -7, -1, -2, -3
_MOST_WEIGHED = 12
_NEAR = 40  # Words.
_BRIEF = 60  # A letter of fewer words than this has hardly any Effort but the writer's.


def believed(letter: Letter, sketch: Sketch, found: list[Amount], mentions: list[Mention]) -> list[Amount]:
    if sketch.plans:
        return _in_a_follow_up(letter, sketch, _amended(letter, found))
    if not letter.view.rules.effort:
        return found
    weights = _weigh(letter, mentions)
    for share in evidence.even_shares(letter)[:1]:
        apart = [
            each for each in weights if each.is_firm and each.span.start not in letter.line(share.start).words
        ]
        if not any(weights[each] >= _FIRM + _FOR["listed"] for each in apart):
            return []
    (best, turn), *others = sorted(_turns(letter, weights), key=lambda each: -each[0])
    efforts = _efforts(letter, turn)
    is_tied = any(_efforts(letter, other) != efforts for weight, other in others if weight == best)
    following = (each for each in weights if turn[1:] and each.span.start > turn[-1].span.start)
    if later := [other for _, other in others if turn and other and _replaces(letter, weights, other, turn)]:
        turn = later[0]
    elif turn and (is_tied or any(_is_all_in(letter, each) for each in following)):
        sketch.ask(Topic.HOW_MUCH)
    spent = [
        replace(each, share=Share.NUMBER, number=number) if each.share is Share.REST else each
        for each, number in zip(turn, _efforts(letter, turn), strict=True)
    ]
    spent += [each for each in weights if turn and _also_counts(letter, each, weights[each], turn)]
    return sorted(spent, key=lambda each: each.span.start)


def _replaces(letter: Letter, weights: Weights, later: Turn, turn: Turn) -> bool:
    """A whole turn that follows another takes its place, as a decision does after thinking aloud."""
    return (
        all(each.is_firm and weights[each] >= _FIRM + _FOR["dice"] for each in later)
        and sum(each.number for each in later) == letter.view.rules.budget
        and letter.line(later[0].span.start).paragraph > letter.line(turn[-1].span.start).paragraph
        and _efforts(letter, later) != _efforts(letter, turn)
        and letter.has("decision", range(turn[0].span.start, letter.sentence(later[0].span.start).stop))
    )


def _is_all_in(letter: Letter, amount: Amount) -> bool:
    """Say whether this puts all the Effort on one thing, which a turn of several Actions cannot explain."""
    is_whole = amount.number == letter.view.rules.budget and letter.precedes("all", amount.span)
    return is_whole and letter.follows("onto", amount.span) and not is_suspect(letter, amount.span)


def _also_counts(letter: Letter, amount: Amount, weight: int, turn: Turn) -> bool:
    """Say whether an amount beyond the budget corrects the turn, or is too plain to leave out."""
    span = amount.span
    if (
        amount in turn
        or amount.share is Share.REST
        or weight <= _SIGNS["unspent"]
        or is_suspect(letter, span)
    ):
        return False
    if span.start > turn[0].span.start and evidence.is_correction(letter, span):
        is_given = letter.follows("goes_on", span) or letter.precedes("becomes", span)
        return is_given or letter.has("make_verb", letter.sentence(span.start))
    return amount.is_firm and weight >= _FIRM and len(letter.words) < _BRIEF


def _amended(letter: Letter, found: list[Amount]) -> list[Amount]:
    """`One, no sorry, two` is one amount. So are `all in, 3 Effort`, and `one` with a later `make it two`."""
    kept: list[Amount] = []
    budget = letter.view.rules.budget
    for amount in found:
        gap = range(kept[-1].span.stop if kept else 0, amount.span.start)
        is_at_once = len(gap) < 9 and letter.has("correction", gap) and len(letter.topic(gap)) < 2
        is_bare = letter.precedes("call_it", amount.span) and not letter.topic(letter.clause(amount.span))
        if kept and is_at_once:
            kept[-1] = replace(amount, is_firm=amount.is_firm or kept[-1].is_firm)
        elif kept and gap.start in letter.sentence(gap.stop) and amount.number == kept[-1].number == budget:
            kept[-1] = replace(kept[-1], is_firm=amount.is_firm or kept[-1].is_firm)
        elif kept and is_bare and kept[-1].is_firm and letter.has("correction", gap[:-2]):
            kept[-1] = replace(kept[-1], share=amount.share, number=amount.number)
        else:
            kept.append(amount)
    return kept


def _weigh(letter: Letter, mentions: list[Mention]) -> Weights:
    dice: dict[Line, list[Mention]] = {}
    for each in (each for each in mentions if each.stance in (Stance.ASKED, Stance.NAMED)):
        dice.setdefault(letter.line(each.span.start), []).append(each)
    weights = _candidates(letter, dice)
    funded = {letter.line(each.span.start) for each in weights if each.is_firm}
    for amount in weights:
        span, line, sentence = amount.span, letter.line(amount.span.start), letter.sentence(amount.span.start)
        has_dice = any(abs(each.span.start - span.start) < _NEAR for each in dice.get(line, []))
        onwards = range(sentence.start, line.words.stop)[:_NEAR]
        signs = evidence.distances(letter, span) | {
            amount.mood.name.lower(): amount.mood is not Mood.LIVE,
            "dice": has_dice,
            "terse": letter.is_terse,
            "remainder": amount.share is Share.REST or letter.precedes("remaining", span),
            "listed": line.is_entry,
            "present": letter.has("present", sentence),
            "given up": not has_dice and letter.has("gives_up", onwards),
            "unspent": evidence.is_unspent(letter, span),
            "closing": letter.has("closing", sentence),
            "beside a firmer": line in funded and not (amount.is_firm or letter.follows("goes_on", span)),
        }
        weights[amount] += sum(_SIGNS[sign] for sign, holds in signs.items() if holds)
    if letter.says("leaves_effort") and any(
        not is_suspect(letter, each.span) for each in weights if each.is_firm
    ):
        # A writer who leaves Effort over has no gap for doubtful amounts to fill.
        return {each: weights[each] for each in weights if not is_suspect(letter, each.span)}
    return weights


def _candidates(letter: Letter, dice: dict[Line, list[Mention]]) -> Weights:
    """Return all that may be an Action's Effort, with the weight of its wording."""
    counted = [each for each in evidence.counted(letter) if each.number and each.share is not Share.FREED]
    found = {each: _FIRM if each.is_firm else _BARE for each in _amended(letter, counted)}
    spoken_for = {letter.line(each.span.start) for each in found}
    has_begun = any(each.is_firm and not is_suspect(letter, each.span) for each in found)
    taken = {
        place for span in (*(each.span for each in counted), *letter.find("not_effort")) for place in span
    }
    found |= {each: _HINTED for each in evidence.hints(letter) if taken.isdisjoint(each.span)}
    if has_begun and not (letter.is_terse or letter.says("leaves_effort")):
        for line, (first, *_) in dice.items():
            if (
                not (line in spoken_for or is_suspect(letter, first.span))
                and len(letter.topic(line.words)) > 3
            ):
                found[Amount(first.span[:1], Share.REST, is_firm=False)] = _UNSTATED
    return found


def _turns(letter: Letter, weights: Weights) -> Iterator[tuple[int, Turn]]:
    """Yield each way to fund a turn with its weight, the later first, and last the way that funds nothing."""
    rules, hexes = letter.view.rules, [span for span in letter.find("hex") if not is_suspect(letter, span)]
    explores = any(letter.is_terse or letter.has("explore", letter.line(span.start).words) for span in hexes)
    whole = _ANY_TURN + _WITH_A_HEX * explores + _DISOWNED * letter.says("no_action")
    short = _SHORT_ON_PURPOSE if letter.says("leaves_effort") else _SHORT
    likeliest = sorted(weights, key=lambda each: -weights[each])[:_MOST_WEIGHED]
    likeliest.sort(key=lambda each: each.span.start)
    for turn in reversed(
        [some for size in range(rules.actions) for some in combinations(likeliest, size + 1)]
    ):
        left = rules.budget - sum(each.number for each in turn)
        rests = sum(each.share is Share.REST for each in turn)
        is_stated = rests < len(turn) or letter.has("everything", turn[0].span)
        if is_stated and (left >= 0 or not turn[1:]) and not (left and rests > 1):
            weight = whole + sum(weights[each] for each in turn) + short * (left > 0 and not rests)
            yield weight + sum(_spacing(letter, *pair) for pair in pairwise(turn)), turn
    # In a brief letter, Effort that nothing speaks against is orders, even if it leaves some over.
    is_plain = any(
        each.is_firm and weights[each] >= _FIRM and not is_suspect(letter, each.span) for each in weights
    )
    yield _SHORT * (is_plain and len(letter.words) < _BRIEF), ()


def _spacing(letter: Letter, one: Amount, other: Amount) -> int:
    """A turn's Actions tend to follow one another, each with a story of its own."""
    first, second = letter.line(one.span.start), letter.line(other.span.start)
    if first is second:
        has_a_story = letter.topic(range(one.span.stop, letter.clause(other.span).stop))
        return _CROWDED * (
            not has_a_story or letter.has("items", one.span) or letter.has("items", other.span)
        )
    return _PARAGRAPH_BETWEEN * min(max(second.paragraph - first.paragraph - 1, 0), 2)


def _efforts(letter: Letter, turn: Turn) -> list[int]:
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
        is_asked_for = amount.mood is not Mood.PAST and evidence.is_requested(letter, span)
        is_an_answer = letter.has("whole_line", letter.sentence(span.start))
        if not letter.is_terse and evidence.is_distant(letter, span):
            return False
        return is_asked_for or is_an_answer or (is_new and not letter.has("unchanged", letter.clause(span)))

    return list(filter(counts, found))
