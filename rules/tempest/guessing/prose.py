"""Reading a letter onto a sketch of the turn."""

from rules.tempest.guessing import doubts, effort, evidence
from rules.tempest.guessing.actions import Allotment
from rules.tempest.guessing.dice import Dice
from rules.tempest.guessing.evidence import (
    Mention,
    Mood,
    Stance,
    meant,
    mood_of,
)
from rules.tempest.guessing.exploration import read_hexes
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.parts import Part, split_into_parts, with_a_list
from rules.tempest.guessing.people import read_people, read_red_lines
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.guessing.things import HEX
from rules.tempest.orders import Orders
from rules.tempest.parsing.instructions import Field

_MOST_NAMED = 120  # A letter that names more items, hexes, amounts and changes than this is not weighed.
_A_QUARTER = 0.25


def read_prose(sketch: Sketch, text: str, last_turn: Orders) -> bool:
    """Change the sketch as the text asks, or note a doubt. Return whether the text spoke of the turn."""
    letter, rules = Letter(text, sketch.view), sketch.view.rules
    amounts = evidence.amounts(letter)
    is_only_a_hex = meant(letter, "explores_now") and not letter.says("effort")
    if not sketch.plans and letter.says("no_orders_yet") and not is_only_a_hex:
        return False
    if max(len([*amounts, *letter.find("weighed")]), len([*letter.find("faint_number")])) > _MOST_NAMED:
        sketch.ask(Topic.WHICH_PLAN)
        return False
    if not amounts and meant(letter, "as_last_turn"):
        _repeat(sketch, last_turn)
    reader, mentions = Reader(letter, sketch), list(evidence.mentions(letter))
    reader.parts = split_into_parts(letter, effort.believed(letter, sketch, amounts, mentions))
    reader.parts = reader.parts if sketch.plans else with_a_list(letter, reader.parts)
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
        doubts.check_changes(reader, mentions)
    if reader.understood:
        doubts.check_effort(reader)
    if reader.understood and not letter.is_terse:
        doubts.check_the_unexplained(reader, mentions)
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
