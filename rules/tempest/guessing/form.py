"""Orders that are in the form, or nearly. The form stands, and the words around it may change it."""

from rules.tempest.guessing import cues, evidence
from rules.tempest.guessing.evidence import Stance
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.prose import read_prose
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Plan, Sketch, Topic
from rules.tempest.guessing.things import HEX, ITEM
from rules.tempest.orders import Orders
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import Field, Instruction, Reading, TypedAction, Verb
from rules.tempest.parsing.vocabulary import translate
from rules.tempest.standpoint import Standpoint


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
    found = evidence.mentions(letter)
    return [name for each in found if each.stance is Stance.ASKED for name in each.names]


def read_around_the_form(sketch: Sketch, reading: Reading, text: str, last_turn: Orders) -> None:
    """Read short names, dice in a description, and whatever stands outside the Actions."""
    typed = [each for each in reading.instructions if isinstance(each, TypedAction)]
    has_ends = sum(lines.is_end(lines.tidy(line)) for line in text.splitlines()) >= len(typed)
    rest = ["\n\n".join(reading.asides) if typed else _without_orders(text, reading)]
    for plan in sketch.plans:
        action = next(
            (each for each in typed if each.number in (plan.number, None) and each.title == plan.title), None
        )
        if action is None:
            continue
        strangers = sketch.strangers_in(plan)
        dice = [
            new for old in plan.dice for new in (old in strangers and items_in(old, sketch.view)) or [old]
        ]
        plan.dice = list(dict.fromkeys(dice)) if strangers else plan.dice
        if not has_ends:
            if action is typed[-1] and list(action.fields)[-1:] == [Field.EXPLORE]:
                _free_the_hex(sketch, plan)
            rest.insert(-1, _overflow(sketch, plan))
        if sketch.view.rules.extra_dice and not plan.dice and not _declines_dice(text, sketch.view):
            _read_dice(sketch, plan)
    if sketch.effort_left < 0 and typed and Letter(rest[-1], sketch.view).says("start_over"):
        sketch.plans = [plan for plan in sketch.plans if any(each.title == plan.title for each in typed)]
    explore = sketch.explore
    read_prose(sketch, "\n\n".join(_after_the_form(each, sketch, typed) for each in rest), last_turn)
    if typed:
        sketch.doubts = [each for each in sketch.doubts if each.topic is not Topic.WHAT_CHANGE]
    is_explicit = any(getattr(each, "verb", None) is Verb.EXPLORE for each in reading.instructions)
    if typed and is_explicit and not Letter("\n\n".join(rest), sketch.view).says("correction"):
        sketch.explore = explore
        sketch.doubts = [each for each in sketch.doubts if each.topic is not Topic.WHICH_HEX]


def _without_orders(text: str, reading: Reading) -> str:
    taken = {each.line for each in reading.instructions if getattr(each, "verb", None) is not Verb.EXPLORE}
    return "\n".join("" if lines.tidy(line) in taken else line for line in text.splitlines())


def _after_the_form(text: str, sketch: Sketch, typed: list[TypedAction]) -> str:
    """Beside Actions in the form, only a paragraph that corrects or adds to them is read."""
    letter = Letter(text, sketch.view)
    if not typed:
        return text
    kept = [
        line
        for line in letter.lines
        if _changes_the_turn(letter, line.words, sketch) and not letter.has("start_over", line.words)
    ]
    return "\n\n".join(text[line.start : line.end] for line in kept)


def _changes_the_turn(letter: Letter, words: range, sketch: Sketch) -> bool:
    spends = sketch.effort_left > 0 and any(
        each.is_firm and each.span.start in words for each in evidence.amounts(letter)
    )
    explores = (
        not sketch.explore
        and bool(letter.places(HEX, words))
        and (letter.has("explore", words) or len(letter.topic(words)) < 2)
    )
    is_concrete = bool(letter.places(ITEM, words) or letter.places(HEX, words)) or letter.has(
        "allocation", words
    )
    return (
        spends or explores or letter.has("loan", words) or (is_concrete and letter.has("afterthought", words))
    )


def _overflow(sketch: Sketch, plan: Plan) -> str:
    """With no END, a description runs on into whatever follows. Return the paragraphs that may be orders."""
    letter = Letter(plan.description, sketch.view)
    found = (line for line in letter.lines if _changes_the_turn(letter, line.words, sketch))
    return "\n\n".join(plan.description[line.start : line.end] for line in found)


def is_held_back(reading: Reading, base: Sketch) -> bool:
    """Say whether the words around a form ask not to enter it, or say that it replaces some other Action."""
    typed = [each for each in reading.instructions if isinstance(each, TypedAction)]
    ending = typed[-1].description.rpartition("\n")[2] if typed else ""
    if Letter("\n".join(reading.asides), base.view).says("held"):
        return True
    reader = Reader(letter := Letter("\n".join([*reading.asides, ending]), base.view), base)
    replaced = (
        reader.pointed_at(range(span.stop, letter.clause(span).stop), 0.5)
        for span in letter.find("in_place_of")
    )
    return bool(typed) and any(
        plan and all(plan.number != each.number for each in typed) for plan in replaced
    )


def _free_the_hex(sketch: Sketch, plan: Plan) -> None:
    """A closing `Explore: C3` is likelier to be the free one, unless the Action is a voyage."""
    title, place = Letter(plan.title, sketch.view), lines.read_hex(plan.fields[Field.EXPLORE])
    if place and title.words and not (sketch.explore or title.says("voyage")):
        sketch.explore = place[0]
        del plan.fields[Field.EXPLORE]


def _declines_dice(text: str, view: Standpoint) -> bool:
    return any(
        cues.has("no_dice", Letter(line, view).say(range(6)))
        for line in text.splitlines()
        if "using" in line[:12].lower()
    )


def _read_dice(sketch: Sketch, plan: Plan) -> None:
    """An Action with no Using line takes the dice that its description asks for."""
    letter = Letter(f"{plan.title}\n\n{plan.description}", sketch.view)
    handed = " ".join(command.rest for command in sketch.commands).lower()
    for mention in evidence.mentions(letter):
        for name in mention.names if mention.stance is Stance.ASKED else ():
            if not sketch.holders(name) and name.lower() not in handed:
                plan.dice.append(name)
                sketch.evidence[name] = letter.quote(letter.clause(mention.span))


def keep_fields(sketch: Sketch, reading: Reading) -> None:
    """Keep the partners, red lines and the like that the grammar found in orders which were read as prose."""
    for typed in reading.instructions:
        if isinstance(typed, TypedAction) and (plan := sketch.plan(typed.number)):
            for name, entry in typed.fields.items():
                is_a_person = name in (Field.WITH, Field.TEACHER) and sketch.view.people_called(entry.value)
                if is_a_person or name is Field.VISIT:
                    plan.fields[name] = entry.value
