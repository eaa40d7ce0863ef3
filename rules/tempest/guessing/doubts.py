"""Checking that the evidence settles a turn. Whatever the turn does not explain is asked about."""

from rules.tempest.guessing.evidence import Mention, Mood, Stance, distances, is_distant, is_suspect, mood_of
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic

_SHORT_LETTER = 8  # Words of story.
_LONG_LETTER, _FAR, _AT_ONCE = 100, 45, 8  # Words.


def _unread(reader: Reader, cue: str) -> list[range]:
    """Return the places that have this cue, but that were not taken as an amount of Effort."""
    read = {place for part in reader.parts if part.amount for place in part.amount.span}
    return [span for span in reader.letter.find(cue) if read.isdisjoint(span)]


def check_effort(reader: Reader) -> None:
    """Effort must add up. A long letter that leaves some over, and does not say so, may have been misread."""
    letter, sketch, rules = reader.letter, reader.sketch, reader.letter.view.rules
    if not sketch.effort_left:
        sketch.plans = [plan for plan in sketch.plans if plan.effort or plan.dice or not reader.is_new(plan)]
    may_hold_more = len(letter.whole_topic) > _SHORT_LETTER or bool(_unread(reader, "more_effort"))
    funded = {letter.line(part.funding.start) for part in reader.parts}
    may_hold_more |= any(letter.line(span.start) not in funded for span in letter.find("intent"))
    may_hold_more &= not letter.says("leaves_effort")
    is_lowered = _frees_effort(reader) and not letter.is_terse
    if unfunded := [plan for plan in sketch.plans if not plan.effort]:
        sketch.ask(Topic.HOW_MUCH, *(rules.label(plan.number) for plan in unfunded))
    elif rules.effort and sketch.effort_left < 0:
        sketch.ask(Topic.WHOSE_EFFORT)
    elif rules.effort and sketch.effort_left and (reader.new or is_lowered) and may_hold_more:
        sketch.ask(Topic.LEFT_OVER, str(sketch.effort_left))
    told = [part.plan for part in reader.parts if letter.topic(part.span) or (part.plan and part.plan.fields)]
    if any(reader.stands(plan) and plan not in told for plan in reader.new):
        sketch.ask(Topic.WHICH_PLAN)


def check_the_unexplained(reader: Reader, mentions: list[Mention]) -> None:
    """Ask about any item or change that the writer seems to mean, if the turn does not account for it."""
    letter, sketch = reader.letter, reader.sketch
    plans = (*sketch.plans, *reader.old)
    known = {name for each in mentions if each.stance is Stance.REFUSED for name in each.names}
    known |= {name for plan in plans for name in plan.dice}
    known |= {command.rest.partition(" TO ")[0] for command in sketch.commands}
    items = [each for each in mentions if each.is_whole and set(each.names) - known]
    wanted = [each for each in items if each.stance >= Stance.NAMED]
    if reader.is_follow_up:
        wishes = [span for span in letter.find("effort_or_hex") if _is_an_unheard_wish(reader, span)]
        for span in [each.span for each in wanted if not is_suspect(letter, each.span)] + wishes:
            _ask_what_changes(reader, span)
    elif not sketch.plans:
        if wanted and not (letter.says("no_actions") or letter.says("leaves_effort")):
            sketch.ask(Topic.WHICH_PLAN)
    elif _rests_on_hearsay(reader):
        sketch.ask(Topic.HOW_MUCH)
    else:
        for each in items:
            _check_item(reader, each, next(name for name in each.names if name not in known))
        for plan in reader.new:
            for name in plan.dice:
                if _is_shaky(reader, [each for each in mentions if name in each.names]):
                    plan.dice = [each for each in plan.dice if each != name]
                    sketch.ask(Topic.WHETHER_ITEM, letter.view.rules.label(plan.number), name)
                    return


def _is_shaky(reader: Reader, mentions: list[Mention]) -> bool:
    """Say whether a die was taken although the words around it, or a later mention, speak against it."""
    letter = reader.letter
    spans = [each.span for each in mentions]
    for span in spans[-1:]:
        part, line = reader.part_around(span), letter.line(span.start)
        funded = letter.line(part.funding.start) if part else line
        is_another_entry = line.is_entry and line is not funded and letter.has("items", funded.words)
        if is_another_entry or letter.has("retraction", range(span.stop, span.stop + _AT_ONCE)):
            return True
    if any(each.stance is Stance.ASKED for each in mentions):
        return False
    is_denied = any(letter.has("not", range(letter.clause(span).start, span.start)) for span in spans)
    is_far = all(abs(span.start - part.funding.start) > _FAR for span in spans for part in reader.parts)
    return is_denied or is_far or any(each.stance in (Stance.UNSURE, Stance.REFUSED) for each in mentions)


def _rests_on_hearsay(reader: Reader) -> bool:
    """Say whether the turn's Effort was never stated, or may well be somebody else's or an example's."""
    letter = reader.letter
    signs = [
        sum(distances(letter, part.funding).values()) + (part.amount.mood < Mood.SHADED)
        for part in reader.parts
        if part.amount
    ]
    is_unstated = any(part.amount and letter.has("items", part.funding) for part in reader.parts)
    # To spend all the Effort contradicts a letter that speaks of giving some up.
    is_contradicted = (
        not reader.sketch.effort_left and letter.says("leaves_effort") and letter.says("gives_up")
    )
    if is_unstated or is_contradicted or any(count > 1 for count in signs):
        return True
    # Orders nearly always have a hex, so without one it takes less to doubt them.
    is_named = any(part.amount and part.amount.is_firm for part in reader.parts)
    is_weak = any(signs) or (not is_named and len(letter.words) > _LONG_LETTER)
    return bool(signs) and is_weak and not reader.sketch.explore


def _check_item(reader: Reader, mention: Mention, name: str) -> None:
    """Ask about an unused item that stands beside an Action's Effort, or that is plainly asked for."""
    letter, span, part = reader.letter, mention.span, reader.part_around(mention.span)
    if is_distant(letter, span):
        return
    if part and part.plan and reader.stands(part.plan) and not letter.has("no_dice", reader.heart(part)):
        beside = letter.sentence(part.funding.start)
        if span.start in (beside if mention.mood is Mood.IDLE else letter.line(beside.start).words):
            reader.sketch.ask(Topic.WHETHER_ITEM, letter.view.rules.label(part.plan.number), name)
            return
    is_bare = not any(plan.dice for plan in reader.new) and not letter.says("no_dice")
    is_placed = not (reader.is_early(span) and any(part.amount for part in reader.parts))
    is_ordered = is_placed and letter.precedes("ask_before", span)
    is_ordered &= not letter.has("hedge", letter.sentence(span.start))
    if mention.stance is Stance.ASKED and mention.mood > Mood.PAST and (is_bare or is_ordered):
        reader.sketch.ask(Topic.WHICH_ACTION, name)


def _frees_effort(reader: Reader) -> bool:
    return sum(plan.effort for plan in reader.sketch.plans) < sum(plan.effort for plan in reader.old)


def _is_an_unheard_wish(reader: Reader, span: range) -> bool:
    letter, sentence = reader.letter, reader.letter.sentence(span.start)
    return (
        sentence not in reader.understood
        and (
            _frees_effort(reader)
            or (mood_of(letter, span) > Mood.PAST and letter.has("change_verb", sentence))
        )
        and not (is_distant(letter, span) or letter.has("no_wish", sentence))
    )


def _ask_what_changes(reader: Reader, span: range) -> None:
    words = reader.letter.quote(reader.letter.sentence(span.start))
    reader.sketch.ask(Topic.WHAT_CHANGE, " ".join(words.split())[:200])


def check_changes(reader: Reader, mentions: list[Mention]) -> None:
    """Ask about any sentence that seems to want a change, if nothing was made of it."""
    letter, is_unheard = reader.letter, not reader.understood
    wanting = []
    for span in letter.find("asks_for_a_change"):
        sentence = letter.sentence(span.start)
        told = letter.topic(range(span.stop, letter.clause(span[-1:]).stop))
        is_a_verb = letter.follows("object", span) and not letter.has("negation", letter.clause(span[-1:]))
        is_a_wish = is_unheard or ((told or letter.has("replace", span)) and (is_a_verb or letter.is_terse))
        if is_a_wish and not (sentence in reader.understood or letter.has("denied_change", sentence)):
            wanting.append(span[-1:])
    if reader.sketch.effort_left > 0 and not is_unheard:
        wanting += _unread(reader, "reallotting")
    if is_unheard and letter.is_terse:
        wanting += [each.span for each in mentions if each.stance >= Stance.ASKED]
    for span in wanting:
        if mood_of(letter, span) >= Mood.SHADED and not letter.has("real_life", letter.clause(span)):
            _ask_what_changes(reader, span)
