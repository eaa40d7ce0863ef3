"""Making, dropping and funding Actions, by the steps that are believed."""

from rules.tempest.guessing.effort import Turn, believed
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.parts import Part, number_of, shared_among, split_into_parts
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.sketch import Topic
from rules.tempest.guessing.steps import Step
from rules.tempest.guessing.things import ACTION, KIND


def read_actions(reader: Reader) -> None:
    letter = reader.letter
    steps, turn = believed(reader)
    _change(reader, steps, turn)
    if letter.view.rules.effort:
        spent = [Part(step.amount.span, step.amount, step.number) for step in steps if step.amount]
    else:
        spent = [Part(each.span, each, number_of(letter, each.span)) for each in reader.amounts]
    reader.parts = split_into_parts(letter, spent)
    for step in steps:
        if step.new[1:]:
            reader.parts = shared_among(letter, reader.parts, step.claim.span, len(step.new))
    _make(reader, {number: effort for number, effort, is_new in turn if is_new})


def _change(reader: Reader, steps: list[Step], turn: Turn) -> None:
    """Give the Actions that stand their new Effort, and drop those that have none."""
    letter, sketch = reader.letter, reader.sketch
    kept = {number: effort for number, effort, is_new in turn if not is_new}
    sketch.plans = [plan for plan in sketch.plans if plan.number in kept]
    for plan in sketch.plans:
        plan.effort = kept[plan.number]
    for step in steps:
        reader.heard(step.claim.span)
        is_of_actions = turn or letter.has("actions", step.claim.span) or letter.says("exploring")
        if step.name == "start over" and not is_of_actions:
            sketch.explore = None


def _make(reader: Reader, efforts: dict[int, int]) -> None:
    """Make an Action of each part that has Effort, or that has a heading of its own."""
    letter, sketch = reader.letter, reader.sketch
    for part in sorted(reader.parts, key=lambda each: not each.amount):
        standing = sketch.plan(part.number)
        if standing and not _is_replaced(reader, part):
            part.plan = standing
        elif standing or part.amount or part.number in efforts or _is_a_further_action(reader, part):
            number = part.number or sketch.free_number(_kind_of(letter, part))
            reader.make(part, number, standing.effort if standing else efforts.get(number, 0))
    reader.parts = [part for part in reader.parts if reader.is_new(part.plan)]
    if efforts.keys() - {plan.number for plan in sketch.plans}:
        sketch.ask(Topic.WHICH_PLAN)


def _is_a_further_action(reader: Reader, part: Part) -> bool:
    has_room = reader.sketch.effort_left > 0 or reader.letter.is_terse
    return has_room and _is_titled(reader.letter, part)


def _kind_of(letter: Letter, part: Part) -> str | None:
    kinds = letter.places(KIND, range(part.anchor.stop))
    return letter.words[kinds[-1]].value if kinds else None


def _is_titled(letter: Letter, part: Part) -> bool:
    words = overlap(letter.sentence(part.anchor.start), part.span)
    return part.is_headed and (letter.has("titled", words) or not letter.places(ACTION, part.anchor))


def _is_replaced(reader: Reader, part: Part) -> bool:
    """A heading with a title of its own replaces the Action of that number."""
    letter, plan = reader.letter, reader.sketch.plan(part.number)
    title = range(part.anchor.stop, min(letter.sentence(part.anchor.start).stop, part.span.stop))
    is_another = len(letter.topic(title)) > 1 and reader.pointed_at(title) is not plan
    is_laid_out = letter.has("introducing", title) or (letter.is_terse and letter.has("from_now", title))
    is_a_change = reader.is_new(plan) or letter.has("change_verb", title) or letter.has("unchanged", title)
    return _is_titled(letter, part) and is_laid_out and is_another and not is_a_change
