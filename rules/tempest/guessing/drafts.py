"""What is left of a draft once later orders have had their say, and what its words ask of Control."""

import re
from collections.abc import Sequence

from rules.tempest.grammar import read_orders
from rules.tempest.guessing.amounts import find_amounts, plainly_spent
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.sketch import YES_OR_NO, Doubt, Sketch, Topic
from rules.tempest.orders import Orders, Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Field, Instruction, Reading, TypedAction, Verb
from rules.tempest.printing import print_instructions
from rules.tempest.validation.commands import EXPLORATION, action_slot
from rules.tempest.validation.turn import amend

_SPEECH = re.compile(r'["“][^"“”\n]{0,400}["”]')


def mendable(draft: str, view: Standpoint) -> list[Instruction]:
    """A loan or the like that was refused is let go, or it would hold up every later draft."""
    return [
        each
        for each in read_orders(draft, view).instructions
        if _kind(each) in (None, Verb.EXPLORE) or not amend(Orders(), Reading([each]), view).faults
    ]


def what_remains(draft: str, later: Sequence[Instruction], view: Standpoint) -> str:
    settled = {slot for each in later for slot in _slots(each, view)}
    efforts = [lines.read_effort(each.value(Field.EFFORT)) for each in later if isinstance(each, TypedAction)]
    if 0 < view.rules.effort <= sum(effort[0] for effort in efforts if effort):
        settled.update(map(action_slot, view.rules.numbers))
    # An order that names no part of the turn is replaced by the next of its kind.
    kinds = set(map(_kind, later))
    kept = [
        each
        for each in mendable(draft, view)
        if (not slots <= settled if (slots := _slots(each, view)) else _kind(each) not in kinds)
    ]
    return print_instructions(kept, view)


def questions_in(text: str, view: Standpoint) -> list[str]:
    """Return the questions that are put to Control, as against those that the story asks."""
    if "?" not in text:
        return []
    letter = Letter(_SPEECH.sub(lambda found: ".".ljust(len(found[0])), text), view)
    asked = [each for each in letter.sentences if letter.asks(each.start) and letter.has("for_control", each)]
    # `Can I put 2 on the vault?` is answered by the draft itself.
    orders = {letter.sentence(each.span.start) for each in plainly_spent(letter, find_amounts(letter))}
    wishes = letter.find("items")
    orders |= {
        letter.sentence(span.start) for span in wishes if letter.has("bids_control", letter.clause(span))
    }
    return [
        " ".join(letter.quote(each).split())
        for each in asked
        if each not in orders and not letter.has("asks_for_a_change", each)
    ]


def sounds_like_orders(text: str, view: Standpoint) -> bool:
    return Letter(text, view).says("like_an_order")


def lines_to_fill_in(sketch: Sketch, doubts: Sequence[Doubt]) -> list[str]:
    """Return an answer with blanks to fill in. Each line is a sentence, so that they may run together."""
    rules, topics = sketch.view.rules, {doubt.topic for doubt in doubts}
    unfunded = [plan for plan in sketch.plans if not plan.effort]
    is_of_actions = rules.effort and topics - {Topic.WHICH_HEX, *YES_OR_NO}
    plans = (topics <= {Topic.HOW_MUCH, Topic.WHICH_HEX} and unfunded) or sketch.plans
    answer = []
    for plan in plans if is_of_actions else ():
        using = f", using {' and '.join(plan.dice) or 'nothing'}" if rules.extra_dice else ""
        answer.append(f"{rules.label(plan.number)}: {rules.word_for('effort')} {plan.effort or '_'}{using}.")
    return answer + ["Explore _."] * (Topic.WHICH_HEX in topics)


def _kind(instruction: Instruction) -> Verb | None:
    return None if isinstance(instruction, TypedAction) else instruction.verb


def _slots(instruction: Instruction, view: Standpoint) -> set[str]:
    """Return the parts of a turn that the order is about, even if it has faults."""
    if isinstance(instruction, TypedAction):
        return {action_slot(number) for number in view.rules.numbers if number == instruction.number}
    if instruction.verb is Verb.EXPLORE:
        return {EXPLORATION}
    return set(amend(Orders(), Reading([instruction]), view).slots)
