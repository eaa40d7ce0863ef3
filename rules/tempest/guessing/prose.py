"""Reading a letter onto a sketch of the turn, and checking that the evidence settles it."""

from rules.tempest.guessing import effort, evidence
from rules.tempest.guessing.actions import Allotment
from rules.tempest.guessing.dice import Dice
from rules.tempest.guessing.evidence import (
    Amount,
    Mention,
    Mood,
    Stance,
    is_correction,
    is_distant,
    is_suspect,
    meant,
    mood_of,
)
from rules.tempest.guessing.exploration import read_hexes
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.parts import Part, split_into_parts, with_a_list, with_the_unfunded
from rules.tempest.guessing.people import read_people, read_red_lines
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.orders import Orders
from rules.tempest.parsing.instructions import Field

_MOST_NAMED = 120  # A letter that names more items, hexes, amounts and changes than this is not weighed.
_SHORT_LETTER = 8  # Words of story.
_LONG_LETTER = 100  # Words.
_A_QUARTER = 0.25


def read_prose(sketch: Sketch, text: str, last_turn: Orders) -> bool:
    """Change the sketch as the text asks, or note a doubt. Return whether the text spoke of the turn."""
    letter, rules = Letter(text, sketch.view), sketch.view.rules
    amounts = evidence.amounts(letter)
    is_only_a_hex = meant(letter, "explores_now") and not letter.says("effort")
    if not sketch.plans and letter.says("no_orders_yet") and not is_only_a_hex:
        return False
    if len([*amounts, *letter.find("weighed")]) > _MOST_NAMED:
        sketch.ask(Topic.WHICH_PLAN)
        return False
    if not amounts and meant(letter, "as_last_turn"):
        _repeat(sketch, last_turn)
    reader, mentions = Reader(letter, sketch), list(evidence.mentions(letter))
    reader.parts = split_into_parts(letter, effort.believed(letter, sketch, amounts))
    reader.parts = (
        reader.parts if sketch.plans else with_the_unfunded(letter, with_a_list(letter, reader.parts))
    )
    Allotment(reader).read()
    if not (sketch.plans or reader.understood or letter.says("no_actions")):
        _keep_an_unfunded_plan(reader, mentions)
    if sketch.plans and rules.extra_dice:
        Dice(reader, mentions).read()
    if rules.has_map:
        read_hexes(reader)
    read_people(reader)
    read_red_lines(reader)
    if reader.new:
        _describe(reader)
        if not (reader.is_follow_up or letter.is_terse or rules.kinds):
            for number, plan in enumerate(sketch.plans, 1):
                plan.number = number
    elif reader.is_follow_up:
        _check_changes(reader, mentions)
    if reader.understood:
        _check_effort(reader)
    if reader.understood and not letter.is_terse:
        _check_the_unexplained(reader, amounts, mentions)
    return bool(reader.understood)


def _repeat(sketch: Sketch, last_turn: Orders) -> None:
    if not last_turn.actions:
        sketch.ask(Topic.NO_LAST_TURN)
    for plan in Sketch.of(last_turn, sketch.view).plans:
        plan.fields.pop(Field.EXPLORE, None)
        sketch.put(plan)


def _keep_an_unfunded_plan(reader: Reader, mentions: list[Mention]) -> None:
    """A die that is asked for, or a stated plan, makes an Action whose Effort must then be asked."""
    letter = reader.letter
    # Beside an exploration the letter is surely orders, so that any word of Effort is a sign of more.
    cue = "allotting" if meant(letter, "hex") else "intent"
    signs = [span for span in letter.find(cue) if not letter.places(HEX, letter.clause(span))]
    signs = [span for span in signs if not letter.has("real_life", letter.sentence(span.start))]
    signs += [each.span for each in mentions if each.stance is Stance.ASKED]
    for span in sorted(signs, key=lambda each: each.start):
        if mood_of(letter, span) is Mood.LIVE and len(letter.topic(letter.line(span.start).words)) > 1:
            part = Part(span, span=range(letter.sentence(span.start).start, len(letter.words)))
            reader.parts = [part]
            part.plan = reader.make(part, 1)
            return


def _describe(reader: Reader) -> None:
    """Give each new Action the whole paragraphs and list items that are about it."""
    letter = reader.letter
    told = [(line, _plans_in(reader, line.words)) for line in letter.lines]
    for plan in reader.new:
        text, end = "", 0
        for line in (line for line, plans in told if any(plan is each for each in plans)):
            text += ("\n" if line.start <= end + 1 else "\n\n") + letter.source[
                line.start : line.end
            ].rstrip()
            end = line.end
        plan.description = text.strip()


def _plans_in(reader: Reader, line: range) -> list[Plan | None]:
    anchored = [part.plan for part in reader.parts if part.span.start in line or part.funding.start in line]
    if anchored or reader.is_early(line) or reader.letter.has("aside", line):
        return anchored
    return [reader.owner(line[:1]) if reader.part_around(line) else reader.pointed_at(line, _A_QUARTER)]


def _unread(reader: Reader, cue: str) -> list[range]:
    """Return the places that have this cue, but that were not taken as an amount of Effort."""
    read = {place for part in reader.parts if part.amount for place in part.amount.span}
    return [span for span in reader.letter.find(cue) if read.isdisjoint(span)]


def _check_effort(reader: Reader) -> None:
    """Effort must add up. A long letter that leaves some over, and does not say so, may have been misread."""
    letter, sketch, rules = reader.letter, reader.sketch, reader.letter.view.rules
    if not sketch.effort_left:
        sketch.plans = [plan for plan in sketch.plans if plan.effort or plan.dice or not reader.is_new(plan)]
    may_hold_more = len(letter.whole_topic) > _SHORT_LETTER or bool(_unread(reader, "more_effort"))
    may_hold_more &= not letter.says("leaves_effort")
    if unfunded := [plan for plan in sketch.plans if not plan.effort]:
        sketch.ask(Topic.HOW_MUCH, *(rules.label(plan.number) for plan in unfunded))
    elif rules.effort and sketch.effort_left < 0:
        sketch.ask(Topic.WHOSE_EFFORT)
    elif rules.effort and sketch.effort_left and reader.new and may_hold_more:
        sketch.ask(Topic.LEFT_OVER, str(sketch.effort_left))
    told = [part.plan for part in reader.parts if letter.topic(part.span) or (part.plan and part.plan.fields)]
    is_undecided = any(
        letter.has("choice_of_plan", letter.sentence(span.start)) for span in letter.find("undecided")
    )
    is_untold = any(reader.stands(plan) and plan not in told for plan in reader.new)
    if is_untold or (reader.new and is_undecided):
        sketch.ask(Topic.WHICH_PLAN)


def _check_the_unexplained(reader: Reader, amounts: list[Amount], mentions: list[Mention]) -> None:
    """Ask about any amount or item that the writer seems to mean, if the turn does not account for it."""
    letter, sketch = reader.letter, reader.sketch
    read = [part.amount for part in reader.parts if part.amount]
    efforts = {plan.effort for plan in (*sketch.plans, *reader.old)}
    spare = [
        each.span
        for each in amounts
        if each not in read
        and each.number not in efforts
        and (reader.is_follow_up or sketch.effort_left or is_correction(letter, each.span))
        and letter.precedes("spent_before", each.span)
        and letter.follows("spent_on", each.span)
        and not is_suspect(letter, each.span)
    ]
    known = {name for each in mentions if each.stance is Stance.REFUSED for name in each.names}
    known |= {name for plan in (*sketch.plans, *reader.old) for name in plan.dice}
    known |= {command.rest.partition(" TO ")[0] for command in sketch.commands}
    unused = [
        each for each in mentions if each.is_whole and each.stance >= Stance.NAMED and set(each.names) - known
    ]
    if reader.is_follow_up:
        spare += [each.span for each in unused if not is_suspect(letter, each.span)]
        spare += [span for span in letter.find("effort_or_hex") if _is_an_unheard_wish(reader, span)]
        for span in spare:
            _ask_what_changes(reader, span)
    elif not sketch.plans:
        if (unused or spare) and not (letter.says("no_actions") or letter.says("leaves_effort")):
            sketch.ask(Topic.WHICH_PLAN)
    elif spare:
        sketch.ask(Topic.HOW_MUCH)
    elif passed := [
        (part.plan, name)
        for each in mentions
        if (part := reader.part_around(each.span)) and part.plan and reader.stands(part.plan)
        if each.span.start
        in (
            letter.sentence(part.funding.start)
            if each.mood is Mood.IDLE
            else letter.line(part.funding.start).words
        )
        for name in each.names
        if each.is_whole and name not in known and not is_distant(letter, each.span)
    ]:
        sketch.ask(Topic.WHETHER_ITEM, letter.view.rules.label(passed[0][0].number), passed[0][1])
    elif (
        read
        and not sketch.explore
        and not any(each.is_firm for each in read)
        and len(letter.words) > _LONG_LETTER
    ):
        sketch.ask(Topic.WHICH_PLAN)


def _is_an_unheard_wish(reader: Reader, span: range) -> bool:
    letter, sentence = reader.letter, reader.letter.sentence(span.start)
    return (
        sentence not in reader.understood
        and mood_of(letter, span) > Mood.PAST
        and letter.has("change_verb", sentence)
        and not (is_distant(letter, span) or letter.has("no_wish", sentence))
    )


def _ask_what_changes(reader: Reader, span: range) -> None:
    words = reader.letter.quote(reader.letter.sentence(span.start))
    reader.sketch.ask(Topic.WHAT_CHANGE, " ".join(words.split())[:200])


def _check_changes(reader: Reader, mentions: list[Mention]) -> None:
    """Ask about any sentence that seems to want a change, if nothing was made of it."""
    letter, is_unheard = reader.letter, not reader.understood
    wanting = []
    for span in letter.find("asks_for_a_change"):
        sentence = letter.sentence(span.start)
        has_an_object = letter.topic(range(span.stop, letter.clause(span[-1:]).stop)) or letter.has(
            "replace", span
        )
        if (
            sentence not in reader.understood
            and (is_unheard or has_an_object)
            and not letter.has("denied_change", sentence)
        ):
            wanting.append(span[-1:])
    if reader.sketch.effort_left > 0 and not is_unheard:
        wanting += _unread(reader, "reallotting")
    if is_unheard and letter.is_terse:
        wanting += [each.span for each in mentions if each.stance >= Stance.ASKED]
    for span in wanting:
        if mood_of(letter, span) >= Mood.SHADED and not letter.has("real_life", letter.clause(span)):
            _ask_what_changes(reader, span)
