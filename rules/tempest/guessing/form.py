"""Orders that are in the form, or nearly. The form stands, and the words around it may change it."""

import re
from collections.abc import Iterator

from rules.tempest.guessing.amounts import find_amounts, plainly_spent
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import asked_for, names_in
from rules.tempest.guessing.prose import read_prose
from rules.tempest.guessing.reader import HALF, Reader
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.orders import Orders, Standpoint
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import Command, Field, Instruction, Reading, TypedAction, Verb
from rules.tempest.parsing.vocabulary import translate

_NO_DICE = re.compile(r"^[ *>-]{0,4}using[ *:]{1,4}(?:none|nothing|n/?a|nil)\b", re.IGNORECASE | re.MULTILINE)


def is_formal(instruction: Instruction, base: Sketch) -> bool:
    """Say whether it was laid out as the form has it, so that the grammar cannot have misread it."""
    if isinstance(instruction, TypedAction):
        effort = instruction.fields.get(Field.EFFORT)
        is_a_patch = not (instruction.title or instruction.description) and base.plan(instruction.number)
        if instruction.is_free:
            # `Minor 1: use the rope instead` is a change, and no new title.
            is_laid_out = bool(instruction.description) or instruction.line.split()[0].isupper()
            is_named = bool(instruction.number or instruction.title)
            return is_named and not is_a_patch and (is_laid_out or not base.plan(instruction.number))
        if effort is None or effort.line == instruction.line or is_a_patch:
            return False
        field = lines.as_field(translate(lines.tidy(effort.line), base.view.rules)[0])
        is_revised = Letter(effort.line, base.view).says("correction")
        return field is not None and lines.read_effort(effort.value) is not None and not is_revised
    if instruction.verb is Verb.EXPLORE:
        place = lines.read_hex(commands.object_of(instruction))
        return place is not None and not place[1].strip(" .!")
    if instruction.verb is Verb.CANCEL:
        return commands.makes_sense(instruction, base.view)
    return commands.is_shouted(instruction) or commands.makes_sense(instruction, base.view)


def items_in(words: str, view: Standpoint) -> list[str]:
    letter = Letter(f"using {words}", view)
    return [name for span in asked_for(letter) for name in names_in(letter, span)]


def read_around_the_form(sketch: Sketch, reading: Reading, text: str, last_turn: Orders) -> None:
    """Read short names, dice in a description, and whatever stands outside the Actions."""
    typed = [each for each in reading.instructions if isinstance(each, TypedAction)]
    if not typed:
        read = {
            each.line
            for each in reading.instructions
            if isinstance(each, Command) and each.verb is not Verb.EXPLORE
        }
        unread = ("" if lines.tidy(line) in read else line for line in text.splitlines())
        read_prose(sketch, Letter("\n".join(unread), sketch.view), last_turn)
        return
    has_ends = sum(lines.is_end(lines.tidy(line)) for line in text.splitlines()) >= len(typed)
    plans = [
        plan
        for plan in sketch.plans
        if any(each.number in (plan.number, None) and each.title == plan.title for each in typed)
    ]
    for plan in plans:
        for name in sketch.strangers_in(plan):
            if whole := items_in(name, sketch.view):
                plan.dice = list(dict.fromkeys([*(each for each in plan.dice if each != name), *whole]))
        if sketch.view.rules.extra_dice and not plan.dice:
            _read_dice(sketch, plan, may_want_none=bool(_NO_DICE.search(text)))
    if plans and not has_ends and list(typed[-1].fields)[-1:] == [Field.EXPLORE]:
        _free_the_hex(sketch, plans[-1])
    asides = "\n\n".join(reading.asides)
    if sketch.effort_left < 0 and Letter(asides, sketch.view).says("start_over"):
        sketch.plans = plans
    # With no END, a description runs on into whatever follows it.
    around = Letter("\n\n".join([*(plan.description for plan in plans if not has_ends), asides]), sketch.view)
    read_prose(sketch, Letter("\n\n".join(_afterthoughts(around, sketch)), sketch.view), last_turn)
    sketch.doubts = [each for each in sketch.doubts if each.topic is not Topic.WHAT_CHANGE]


def _afterthoughts(letter: Letter, sketch: Sketch) -> Iterator[str]:
    """Yield the paragraphs beside the form that correct it, or spend what it leaves."""
    funded = {letter.line(each.span.start) for each in plainly_spent(letter, find_amounts(letter))}
    for line in letter.lines:
        words = line.words
        spends = sketch.effort_left > 0 and line in funded
        is_a_hex = letter.has("hex", words) and (letter.has("explore", words) or len(letter.topic(words)) < 2)
        corrects = letter.has("allocation", words) and letter.has("afterthought", words)
        is_wanted = spends or corrects or (is_a_hex and not sketch.explore) or letter.has("loan", words)
        if is_wanted and not letter.has("start_over", words):
            yield letter.source[line.start : line.end]


def is_held_back(reading: Reading, base: Sketch) -> bool:
    """Say whether the words around a form ask not to enter it, or say that it replaces some other Action."""
    typed = [each for each in reading.instructions if isinstance(each, TypedAction)]
    ending = [each.description.rpartition("\n")[2] for each in typed[-1:]]
    letter = Letter("\n".join([*reading.asides, *ending]), base.view)
    others = [plan for plan in base.plans if typed and all(plan.number != each.number for each in typed)]
    objects = (range(span.stop, letter.clause(span).stop) for span in letter.find("in_place_of"))
    reader = Reader(letter, base)
    return letter.says("held") or any(reader.pointed_at(words, HALF) in others for words in objects)


def _free_the_hex(sketch: Sketch, plan: Plan) -> None:
    """A closing `Explore: C3` is likelier to be the free one, unless the Action is a voyage."""
    title, place = Letter(plan.title, sketch.view), lines.read_hex(plan.fields[Field.EXPLORE])
    if place and title.words and not (sketch.explore or title.says("voyage")):
        sketch.explore = place[0]
        del plan.fields[Field.EXPLORE]


def _read_dice(sketch: Sketch, plan: Plan, *, may_want_none: bool) -> None:
    """An Action with no Using line takes the dice that its description asks for.

    The grammar does not keep `Using: none`. If any Action had that, only a line that opens with
    `Using` is believed.
    """
    letter = Letter(f"{plan.title}\n\n{plan.description}", sketch.view)
    handed = " ".join(command.rest for command in sketch.commands).lower()
    for span in asked_for(letter):
        if may_want_none and letter.words[letter.line(span.start).words.start].text != "using":
            continue
        for name in names_in(letter, span):
            if not sketch.holders(name) and name.lower() not in handed:
                plan.dice.append(name)
                sketch.evidence[name] = letter.quote(letter.clause(span))


def keep_fields(sketch: Sketch, reading: Reading) -> None:
    """Keep the partners, red lines and the like that the grammar found in orders which were read as prose."""
    for typed in reading.instructions:
        if isinstance(typed, TypedAction) and (plan := sketch.plan(typed.number)):
            for name, entry in typed.fields.items():
                is_a_person = name in (Field.WITH, Field.TEACHER) and sketch.view.people_called(entry.value)
                if is_a_person or name is Field.VISIT:
                    plan.fields[name] = entry.value
