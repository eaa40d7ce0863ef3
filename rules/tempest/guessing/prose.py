"""Reading a letter onto a sketch of the turn."""

from rules.tempest.guessing import doubts
from rules.tempest.guessing.actions import read_actions
from rules.tempest.guessing.dice import read_dice
from rules.tempest.guessing.exploration import read_hexes
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import names_in
from rules.tempest.guessing.parts import Part
from rules.tempest.guessing.people import read_people, read_red_lines
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import is_idle, meant
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.guessing.things import ACTION, HEX
from rules.tempest.orders import Orders
from rules.tempest.parsing.instructions import Field

_MOST_NAMED = 120  # A letter that names more items, hexes, amounts and changes than this is not weighed.
_BRIEF = 100  # Words.
_A_QUARTER = 0.25


def read_prose(sketch: Sketch, letter: Letter, last_turn: Orders) -> bool:
    """Change the sketch as the letter asks, or note a doubt. Return whether it spoke of the turn."""
    if len(letter.find("weighed")) > _MOST_NAMED:
        sketch.ask(Topic.WHICH_PLAN)
        return False
    whole = Reader(letter, sketch)
    if not whole.spent and meant(letter, "as_last_turn"):
        _repeat(sketch, last_turn)
        whole = Reader(letter, sketch)
    readers = [_read(Reader(half, sketch)) for half in _split_at_an_afterthought(whole)] or [_read(whole)]
    if is_heard := any(reader.understood for reader in readers):
        doubts.check_effort(whole, readers)
    if is_heard or whole.is_follow_up:
        doubts.check_certainty(whole, readers)
    return is_heard


def _split_at_an_afterthought(reader: Reader) -> list[Letter]:
    """A postscript, or a second thought once all the Effort is spent, is read as a later letter."""
    letter, budget = reader.letter, reader.letter.view.rules.budget
    spent = [each for each in reader.spent if not letter.has("against", letter.clause(each.span))]
    for span in () if reader.is_follow_up else letter.find("second_thought"):
        start, line = letter.sentence(span.start).start, letter.line(span.start).words
        before = sum(budget if each.is_open else each.number for each in spent if each.span.start < start)
        before += budget * any(each.start < start for each in meant(letter, "shares"))
        is_later = letter.opens("postscript", line) or letter.has("other_die", letter.sentence(start))
        if (before >= budget or (before and is_later)) and letter.has("allocation", range(start, line.stop)):
            at = letter.words[start].start
            return [Letter(text, letter.view) for text in (letter.source[:at], letter.source[at:])]
    return []


def _read(reader: Reader) -> Reader:
    letter, sketch, rules = reader.letter, reader.sketch, reader.letter.view.rules
    if not _read_filled_in_lines(reader):
        read_actions(reader)
        if not (sketch.plans or reader.understood or letter.says("no_actions")):
            _keep_an_unfunded_plan(reader)
        if sketch.plans and rules.extra_dice:
            read_dice(reader)
    if rules.has_map:
        read_hexes(reader)
    read_people(reader)
    read_red_lines(reader)
    if reader.new:
        _describe(reader)
    elif reader.is_follow_up:
        doubts.check_changes(reader)
    return reader


def _read_filled_in_lines(reader: Reader) -> bool:
    """Take the lines that the player was asked to fill in just as they stand. Say whether there were any."""
    letter = reader.letter
    for span in letter.find("whole_line"):
        if plan := reader.sketch.plan(letter.words[letter.places(ACTION, span)[0]].number):
            numbers = letter.numbers(span)
            plan.effort = numbers[0] if numbers else plan.effort
            plan.dice = names_in(letter, letter.rest(span))
            if numbers == [0]:
                reader.sketch.drop(plan)
            reader.heard(span)
    return bool(reader.understood)


def _repeat(sketch: Sketch, last_turn: Orders) -> None:
    if not last_turn.actions:
        sketch.ask(Topic.NO_LAST_TURN)
    for plan in Sketch.of(last_turn, sketch.view).plans:
        plan.fields.pop(Field.EXPLORE, None)
        sketch.put(plan)


def _keep_an_unfunded_plan(reader: Reader) -> None:
    """A die that is asked for, or a stated plan, makes an Action whose Effort must then be asked."""
    letter = reader.letter
    # Beside an exploration the letter is surely orders, so that any word of Effort is a sign of more.
    cue = "allotting" if meant(letter, "explores_now") else "intent"
    if cue == "intent" and len(letter.words) > _BRIEF and not letter.says("this_turn"):
        return
    signs = [span for span in letter.find(cue) if not letter.places(HEX, letter.clause(span))]
    for span in sorted((*signs, *reader.asked), key=lambda each: each.start):
        sentence = letter.sentence(span.start)
        is_live = not (
            is_idle(letter, span) or letter.has("real_life", sentence) or letter.has("past", sentence)
        )
        if is_live and len(letter.topic(letter.line(span.start).words)) > 1:
            reader.parts = [Part(span, span=range(sentence.start, len(letter.words)))]
            reader.make(reader.parts[0], 1)
            return


def _describe(reader: Reader) -> None:
    """Give each new Action the whole paragraphs and list items that are about it."""
    letter = reader.letter
    told = [(line, _plans_in(reader, line.words)) for line in letter.lines]
    for plan in reader.new:
        text, end = "", 0
        for line in (line for line, plans in told if any(plan is each for each in plans)):
            gap = "\n" if line.start <= end + 1 else "\n\n"
            text += gap + letter.source[line.start : line.end].rstrip()
            end = line.end
        plan.description = text.strip()


def _plans_in(reader: Reader, line: range) -> list[Plan | None]:
    anchored = [part.plan for part in reader.parts if part.span.start in line or part.funding.start in line]
    if anchored or reader.is_early(line) or reader.letter.has("aside", line):
        return anchored
    return [reader.owner(line[:1]) if reader.part_around(line) else reader.pointed_at(line, _A_QUARTER)]
