"""Orders written out as a player would send them. What is printed here reads back the same."""

import re
from collections.abc import Iterable, Sequence

from rules.tempest.grammar import read_orders
from rules.tempest.orders import Action, Die, Orders, Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.commands import CANCEL_ACTIONS
from rules.tempest.parsing.instructions import Command, Field, FieldValue, Instruction, TypedAction

_SPLITS = re.compile(r"[,&+/]| and ", re.IGNORECASE)


def print_orders(orders: Orders, view: Standpoint) -> str:
    blocks = [print_action(action, view) for action in orders.actions]
    return "\n\n".join(filter(None, (*blocks, "\n".join(print_commands(orders, view)))))


def print_commands(orders: Orders, view: Standpoint) -> list[str]:
    name = view.name_of
    return [
        *([f"EXPLORE {orders.explore}"] if orders.explore else []),
        *(
            f"{'GIVE' if one.gift else 'LEND'} {one.item.name} TO {name(one.to_id)}"
            for one in orders.handovers
        ),
        *(f"TEACH {name(pupil)}" for pupil in orders.pupil_ids),
        *(f"INTRODUCE {name(one)} TO {name(other)}" for one, other in orders.introductions),
    ]


def print_action(action: Action, view: Standpoint) -> str:
    heading = view.rules.heading(action.number)
    return _block(heading, action.title, action_fields(action, view), action.description, view)


def action_fields(action: Action, view: Standpoint) -> list[tuple[str, str]]:
    fields = {
        Field.EFFORT: str(action.effort) if view.rules.effort else None,
        Field.USING: print_dice(action.dice, view),
        Field.WITH: _series(map(view.name_of, action.partner_ids)),
        Field.EXPLORE: action.explore,
        Field.VISIT: action.visit,
        Field.TEACHER: view.name_of(action.teacher_id) if action.teacher_id else None,
        Field.RED_LINES: action.red_lines,
    }
    return [(view.rules.say(name), value) for name, value in fields.items() if value]


def print_dice(dice: Sequence[Die], view: Standpoint) -> str:
    return _series(
        f"{die.name} from {view.name_of(die.lender_id)}" if die.lender_id else die.name for die in dice
    )


def print_instructions(instructions: Iterable[Instruction], view: Standpoint) -> str:
    """Print unchecked orders, tidied but in the writer's own spellings."""
    blocks = []
    for each in instructions:
        if isinstance(each, Command):
            rest = view.rules.say(each.rest) if CANCEL_ACTIONS.fullmatch(each.rest) else each.rest
            blocks.append(f"{each.verb} {rest}")
        else:
            fields = [(view.rules.say(name), entry.value) for name, entry in each.fields.items()]
            heading = view.rules.heading(each.number, each.kind)
            blocks.append(_block(heading, each.title, fields, each.description, view))
    return "\n\n".join(blocks)


def print_for_a_link(text: str, view: Standpoint) -> str:
    """Label each description, so that the orders can be read if a mail app runs their lines together."""
    instructions = read_orders(text, view).instructions
    for each in instructions:
        if isinstance(each, TypedAction):
            each.fields[Field.PLAN], each.plan = FieldValue(" ".join(each.description.split()), ""), []
    return print_instructions(instructions, view) or text


def _series(names: Iterable[str]) -> str:
    every = list(names)
    return ("; " if any(map(_SPLITS.search, every)) else ", ").join(every)


def _block(
    heading: str, title: str, fields: list[tuple[str, str]], description: str, view: Standpoint
) -> str:
    head = [f"{heading}: {title}".rstrip(), *(f"{name}: {value}" for name, value in fields)]
    if not description:
        return "\n".join([*head, "END"])
    plainly = "\n".join([*head, "", description, "END"])
    reading = read_orders(plainly, view)
    match reading.instructions:
        case [TypedAction() as read] if read.description == description and not reading.faults:
            return plainly
    escaped = [line and f"{lines.ESCAPE}{line}" for line in description.split("\n")]
    return "\n".join([*head, "", *escaped, "END"])
