"""Reading a letter onto a sketch of the turn, and checking that the evidence settles it."""

from copy import deepcopy

from rules.tempest.guessing import evidence
from rules.tempest.guessing.actions import read_actions
from rules.tempest.guessing.dice import read_dice
from rules.tempest.guessing.evidence import TERSE, Mention, Mood, Stance, is_idle, mood_of
from rules.tempest.guessing.exploration import read_hexes
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.parts import Part, Reader, title_of
from rules.tempest.guessing.people import read_people, read_red_lines
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.guessing.things import HEX, ITEM
from rules.tempest.orders import Orders
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Field

_MOST_NAMED = 120  # A letter that names more items, hexes and red lines than this is not weighed.
_SHORT_LETTER = 8  # Words of story.


def read_prose(sketch: Sketch, text: str, last_turn: Orders) -> bool:
    """Change the sketch as the text asks, or note a doubt. Return whether the text spoke of the turn."""
    letter = Letter(text, sketch.view)
    if any(letter.find("no_orders_yet")) and not any(letter.find("explores_now")):
        return False
    if len([*letter.places(ITEM), *letter.places(HEX), *letter.find("red_line")]) > _MOST_NAMED:
        sketch.ask(Topic.WHICH_PLAN)
        return False
    _repeat_last_turn(sketch, letter, last_turn)
    reader, had_plans = Reader(letter, sketch), bool(sketch.plans)
    spent = evidence.amounts(letter)
    mentions = list(evidence.mentions(letter))
    read_actions(reader, spent)
    if not sketch.plans and not reader.understood:
        _keep_an_unfunded_plan(reader, mentions)
    read_dice(reader, mentions)
    if sketch.view.rules.has_map:
        read_hexes(reader)
    read_people(reader)
    read_red_lines(reader)
    _describe(reader)
    _check_effort(reader)
    if had_plans and not reader.new:
        _check_changes(reader, mentions)
    return bool(reader.understood)


def _repeat_last_turn(sketch: Sketch, letter: Letter, last_turn: Orders) -> None:
    if any(not is_idle(letter, span) for span in letter.find("as_last_turn")) and not evidence.amounts(
        letter
    ):
        if not last_turn.actions:
            sketch.ask(Topic.NO_LAST_TURN)
        for plan in deepcopy(Sketch.of(last_turn, sketch.view).plans):
            plan.fields = {name: value for name, value in plan.fields.items() if name is not Field.EXPLORE}
            sketch.put(plan)


def _keep_an_unfunded_plan(reader: Reader, mentions: list[Mention]) -> None:
    """A die that is asked for, or a stated plan, makes an Action whose Effort must then be asked."""
    letter = reader.letter
    signs = [each.span for each in mentions if each.stance is Stance.ASKED]
    # Beside an exploration the letter is surely orders, so that any word of Effort is a sign of more.
    has_hex = any(not is_idle(letter, range(place, place + 1)) for place in letter.places(HEX))
    for span in (*letter.find("intent"), *(letter.find("allotting") if has_hex else ())):
        sentence = letter.sentence(span.start)
        if not (letter.has("real_life", sentence) or letter.places(HEX, letter.clause(span))):
            signs.append(span)
    signs = [
        span
        for span in signs
        if mood_of(letter, span) is Mood.LIVE and len(letter.topic(letter.line(span.start).words)) > 1
    ]
    if any(letter.find("no_actions")):
        return
    if signs:
        first = min(signs, key=lambda span: span.start)
        part = Part(first, None, None, range(letter.sentence(first.start).start, len(letter.words)))
        part.plan = Plan(1, title_of(letter, part), int(not letter.view.rules.effort))
        reader.parts = [part]
        reader.sketch.put(part.plan)
        reader.new.append(part.plan)
        reader.describe(part.plan, set(), set())


def _describe(reader: Reader) -> None:
    """Give each new Action the whole paragraphs and list items that are about it."""
    letter = reader.letter
    told: dict[int, list[int]] = {}
    for place, line in enumerate(letter.lines if reader.new else []):
        parts = [
            each
            for each in reader.parts
            if each.span.start in line.words
            or each.anchor.start in line.words
            or (each.amount and each.amount.span.start in line.words)
        ]
        plans = [part.plan for part in parts]
        is_aside = letter.has("aside", line.words) or lines.is_end(letter.quote(line.words))
        if not parts and line.words.start > reader.parts[0].span.start and not is_aside:
            part = reader.part_at(line.words.start)
            is_inside = part is not None and line.words.start in part.span
            plans = [reader.owner(line.words[:1]) if is_inside else reader.pointed_at(line.words, 0.25)]
        for number in {plan.number for plan in plans if plan and reader.is_new(plan)}:
            told.setdefault(number, []).append(place)
    for plan in reader.new:
        text, places = "", told.get(plan.number, [])
        for place in places:
            line = letter.lines[place]
            is_next = place - 1 in places and letter.lines[place - 1].paragraph == line.paragraph
            text += ("\n" if is_next else "\n\n") + letter.source[line.start : line.end].rstrip()
        plan.description = text.strip()


def _check_effort(reader: Reader) -> None:
    """Effort must add up. A long letter that leaves some over, and does not say so, may have been misread."""
    letter, sketch = reader.letter, reader.sketch
    if not reader.understood and not reader.new:
        return
    if not sketch.effort_left:
        sketch.plans = [plan for plan in sketch.plans if plan.effort or not reader.is_new(plan) or plan.dice]
    if unfunded := [plan for plan in sketch.plans if not plan.effort]:
        sketch.ask(Topic.HOW_MUCH, *(sketch.view.rules.label(plan.number) for plan in unfunded))
    elif sketch.effort_left < 0 and sketch.view.rules.effort:
        sketch.ask(Topic.WHOSE_EFFORT)
    elif reader.new and sketch.effort_left and sketch.view.rules.effort:
        covered = {place for part in reader.parts if part.amount for place in part.amount.span}
        has_more = any(covered.isdisjoint(span) for span in letter.find("more_effort"))
        is_long = len(letter.topic(range(len(letter.words)))) > _SHORT_LETTER
        if (is_long or has_more) and not any(letter.find("leaves_effort")):
            sketch.ask(Topic.LEFT_OVER, str(sketch.effort_left))
    told = [part.plan for part in reader.parts if letter.topic(part.span) or letter.places(HEX, part.span)]
    if any(plan not in told for plan in reader.new) or (reader.new and any(letter.find("undecided"))):
        sketch.ask(Topic.WHICH_PLAN)


def _check_changes(reader: Reader, mentions: list[Mention]) -> None:
    """Ask about any sentence that seems to want a change, if nothing was made of it."""
    letter = reader.letter
    covered = {place for part in reader.parts if part.amount for place in part.amount.span}
    wanting = [
        span
        for span in letter.find("asks_for_a_change")
        if letter.sentence(span.start) not in reader.understood
        and (
            letter.topic(range(span.stop, letter.clause(span[-1:]).stop))
            or letter.has("replace", span)
            or not reader.understood
        )
        and not letter.has("denied_change", letter.sentence(span.start))
    ]
    if reader.sketch.effort_left > 0 and reader.understood:
        wanting += [span for span in letter.find("reallotting") if covered.isdisjoint(span)]
    if not reader.understood and len(letter.words) < TERSE:
        wanting += [each.span for each in mentions if each.stance >= Stance.ASKED]
    for span in wanting:
        sentence = letter.sentence(span.start)
        if mood_of(letter, span[-1:]) is Mood.LIVE and not letter.has("real_life", letter.clause(span[-1:])):
            reader.sketch.ask(Topic.WHAT_CHANGE, " ".join(letter.quote(sentence).split())[:200])
