"""Checking that the evidence settles a turn. Whatever it does not settle is asked about."""

import math

from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import is_idle, meant
from rules.tempest.guessing.sketch import Topic

# A turn is offered only if it has these chances of being right. A change could spoil one, so it needs more.
SURE, SURE_OF_A_CHANGE, SURE_OF_EACH = 0.47, 0.58, 0.57
_SHORT_LETTER = 8  # Words of story.


def check_certainty(whole: Reader, readers: list[Reader]) -> None:
    """Ask about the least certain choices, until the rest are together sure enough."""
    sketch, sure = whole.sketch, SURE_OF_A_CHANGE if whole.is_follow_up else SURE
    choices = sorted((each for reader in readers for each in reader.choices), key=lambda each: each[0])
    for place, (certainty, doubt) in enumerate(choices):
        if certainty >= SURE_OF_EACH and math.prod(chance for chance, _ in choices[place:]) >= sure:
            break
        if doubt.topic is Topic.WHETHER_ITEM:
            sketch.give(None, doubt.about[1])
        elif doubt.topic is Topic.WHICH_HEX and not whole.is_follow_up:
            sketch.explore = None
        if doubt.topic is not Topic.HOW_MUCH or sketch.effort_left >= 0:
            sketch.ask(doubt.topic, *doubt.about)


def check_effort(whole: Reader, readers: list[Reader]) -> None:
    """Effort must add up. A long letter that leaves some over, and does not say so, may have been misread."""
    letter, sketch, rules = whole.letter, whole.sketch, whole.letter.view.rules
    new = [plan for reader in readers for plan in reader.new if plan in sketch.plans]
    if not sketch.effort_left:
        sketch.plans = [plan for plan in sketch.plans if plan.effort or plan.dice or plan not in new]
    may_hold_more = len(letter.whole_topic) > _SHORT_LETTER or letter.says("and_also")
    may_hold_more |= bool(letter.says("intent") and letter.lines[1:])
    is_lowered = sum(plan.effort for plan in sketch.plans) < sum(plan.effort for plan in whole.old)
    may_be_short = (new or (is_lowered and not letter.is_terse)) and not letter.says("leaves_effort")
    if unfunded := [plan for plan in sketch.plans if not plan.effort]:
        sketch.ask(Topic.HOW_MUCH, *(rules.label(plan.number) for plan in unfunded))
    elif rules.effort and sketch.effort_left < 0:
        sketch.ask(Topic.WHOSE_EFFORT)
    elif rules.effort and sketch.effort_left and may_be_short and may_hold_more:
        sketch.ask(Topic.LEFT_OVER, str(sketch.effort_left))
    has_dice = whole.asked and not (sketch.commands or letter.says("no_actions"))
    if has_dice and sketch.explore and not (sketch.plans or whole.is_follow_up):
        sketch.ask(Topic.WHICH_PLAN)
    told = [part.plan for reader in readers for part in reader.parts if reader.letter.topic(part.span)]
    if any(plan in sketch.plans and plan not in told and not plan.fields for plan in new):
        sketch.ask(Topic.WHICH_PLAN)


def check_changes(reader: Reader) -> None:
    """Ask about any sentence that plainly wants a change, if nothing was made of it."""
    letter = reader.letter
    has_same_effort = [plan.effort for plan in reader.old] == [plan.effort for plan in reader.sketch.plans]
    for span in meant(letter, "effort_should") if has_same_effort else ():
        if not letter.has("no_wish", letter.sentence(span.start)):
            reader.choices.append((0, reader.what_changes(span)))
    spent = [each.span for each in reader.spent]
    unplaced = [span for span in spent if reader.funds_a_new_plan(span)]
    if letter.is_terse and not reader.understood and (spent or letter.says("as_well_or_instead")):
        # A stated plan may be a further Action, or a new way to go about an old one.
        plans = (span for span in meant(letter, "further_intent") if reader.new_story(letter.rest(span)))
        unplaced += [span for span in plans if not letter.has("no_plan", letter.sentence(span.start))]
    reader.choices += [(0, reader.what_changes(span)) for span in unplaced]
    for span in letter.find("asks_for_a_change"):
        verb, sentence = span[-1:], letter.sentence(span.start)
        clause = letter.clause(verb)
        has_an_object = letter.follows("object", span) and letter.topic(range(span.stop, clause.stop))
        is_a_wish = not reader.understood or (has_an_object and letter.is_terse)
        is_set_aside = is_idle(letter, verb) or letter.has("no_wish", clause)
        if is_a_wish and not (sentence in reader.understood or is_set_aside):
            reader.choices.append((0, reader.what_changes(span)))
