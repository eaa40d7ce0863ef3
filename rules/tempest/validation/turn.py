"""Applying a message to a turn: every fault at once and no change, or advice on orders that are legal."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from rules.phrases import listed
from rules.tempest.hexes import read_label
from rules.tempest.names import plain
from rules.tempest.orders import Action, Orders, Standpoint
from rules.tempest.parsing.instructions import Command, Field, Reading, TypedAction, Verb
from rules.tempest.parsing.lines import HEX, LOOSELY
from rules.tempest.printing import print_dice
from rules.tempest.scoring import number_in_words
from rules.tempest.turn_rules import TurnRules
from rules.tempest.validation.actions import check_action
from rules.tempest.validation.amendment import Amendment
from rules.tempest.validation.commands import action_slot, check_command


def amend(standing: Orders, reading: Reading, view: Standpoint, settled: Collection[str] = ()) -> Amendment:
    """Apply a message to the orders. `settled` is what later messages, read sooner, have already set."""
    standing = replace(standing, effort=view.rules.effort)
    change = Amendment(view, standing, settled, faults=list(reading.faults), notes=list(reading.notes))
    commands = [each for each in reading.instructions if isinstance(each, Command)]
    # Cancelling comes first, so that cancelling the old and sending the new works in either order.
    for command in sorted(commands, key=lambda each: each.verb is not Verb.CANCEL):
        check_command(change, command)
    written = _write_actions(change, [each for each in reading.instructions if isinstance(each, TypedAction)])
    _check_effort(change, written)
    _check_dice_once(change, written, commands)
    if change.faults:
        change.orders = standing
    titles = [action.title for action in standing.actions]
    change.faults = [replace(fault, problem=view.say(fault.problem, titles)) for fault in change.faults]
    change.notes = [view.say(note) for note in change.notes]
    return change


def _write_actions(change: Amendment, typed_actions: list[TypedAction]) -> dict[int, TypedAction]:
    rules, before = change.view.rules, change.orders.actions
    taken = {typed.number for typed in typed_actions}
    written: dict[int, TypedAction] = {}
    for typed in typed_actions:
        number, numbers = typed.number, rules.numbers_of(typed.kind)
        standing = [action for action in before if action.number in numbers]
        if number is None and not standing:
            number = next((each for each in numbers if each not in taken), rules.one_too_many(typed.kind))
            taken.add(number)
        action = check_action(change, typed, number or 1)
        free = (
            each
            for each in (*numbers, *rules.numbers)
            if each not in taken and not change.orders.action(each)
        )
        mended = f"{rules.heading(next(free, numbers[-1]))}: {action.title}"
        if number is None:
            yours = listed(f"Action {each.number} ({each.title})" for each in standing)
            problem = (
                f"Which Action is this? You already have {yours}. The same number replaces; a new one adds."
            )
            change.fault(typed.line, problem, mended)
        elif number not in rules.numbers:
            numbering = "" if rules.kinds else f", numbered {listed(map(str, rules.numbers))}"
            change.fault(typed.line, f"A turn has at most {rules.allowance}{numbering}.", mended)
        elif number in written:
            change.fault(typed.line, f"This message has more than one Action {number}.", mended)
        elif change.claim(action_slot(number), f"Action {number}"):
            written[number] = typed
            _note_what_is_left_out(change, action)
            others = [each for each in change.orders.actions if each.number != number]
            actions = sorted((*others, action), key=lambda each: each.number)
            change.orders = replace(change.orders, actions=tuple(actions))
    return written


def _note_what_is_left_out(change: Amendment, new: Action) -> None:
    """A player who sends only the line that they mean to change loses the others."""
    old = change.orders.action(new.number)
    if old is None or plain(old.title) != plain(new.title):
        return
    parts = {
        change.view.rules.extras: (old.dice, new.dice),
        "description": (old.description, new.description),
        "red lines": (old.red_lines, new.red_lines),
        "partners": (old.partner_ids, new.partner_ids),
        "hex": (old.explore or old.visit, new.explore or new.visit),
        "teacher": (old.teacher_id, new.teacher_id),
    }
    if gone := [name for name, (before, now) in parts.items() if before and not now]:
        change.notes.append(f"Action {new.number} was replaced whole, so it now has no {listed(gone, 'or')}.")


def _check_effort(change: Amendment, written: dict[int, TypedAction]) -> None:
    rules, over = change.view.rules, -change.orders.effort_left
    fresh = [action for action in change.orders.actions if action.number in written and action.effort]
    if over <= 0 or not fresh:
        return
    culprit = max(reversed(fresh), key=lambda action: action.effort)
    shares = listed(
        f"{each.effort} on Action {each.number}{'' if each.number in written else ' (already entered)'}"
        for each in change.orders.actions
        if each.effort
    )
    problem = f"That makes {rules.effort + over} Effort, and you have {rules.effort}: {shares}."
    earlier = [each for each in change.orders.actions if each.number not in written and each.effort >= over]
    if culprit.effort > over:
        mended = f"Effort: {culprit.effort - over}"
    elif earlier:
        problem += " Send this again together with an earlier Action at less Effort, or cancel one."
        mended = f"CANCEL ACTION {earlier[-1].number}"
    else:
        problem += f" {number_in_words(rules.actions).capitalize()} Actions can have 1 each."
        mended = "Effort: 1"
    change.fault(written[culprit.number].fields[Field.EFFORT].line, problem, rules.say(mended))


def _check_dice_once(change: Amendment, written: dict[int, TypedAction], commands: list[Command]) -> None:
    handed = {handover.item.id: handover for handover in change.orders.handovers}
    users: dict[object, Action] = {}
    extra = change.view.rules.extra
    # Earlier orders first, so that the fault falls on a line of this message.
    for action in sorted(change.orders.actions, key=lambda each: each.number in written):
        for place, die in enumerate(action.dice):
            key = die.item.id if die.item else (die.lender_id, plain(die.name))
            if key in users:
                where = "this Action" if users[key] is action else f"Action {users[key].number}"
                problem = f"{die.name} is already on {where}. Each {extra} serves one Action a turn."
            elif die.item and die.item.id in handed:
                receiver = change.view.name_of(handed[die.item.id].to_id)
                problem = f"{die.name} cannot both go to {receiver} and serve your Action {action.number}."
            else:
                users[key] = action
                continue
            others = action.dice[:place] + action.dice[place + 1 :]
            without = f"Using: {print_dice(others, change.view) or 'none'}"
            if action.number in written:
                change.fault(written[action.number].fields[Field.USING].line, problem, without)
            elif f"item {key}" in change.slots:
                lending = [each.line for each in commands if each.verb in (Verb.LEND, Verb.GIVE)]
                line = next((each for each in lending if plain(die.name) in plain(each)), "\n".join(lending))
                change.fault(
                    line, f"{problem} Send that Action again without it, in the same message.", without
                )


_EXPLORING = re.compile(rf"explor[^.\n]{{0,40}}?\b{HEX}", LOOSELY)


def advice_on(orders: Orders, view: Standpoint) -> list[str]:
    advice = [line for action in orders.actions for line in _on_action(action, orders, view)]
    if orders.explore in view.sheet.charted:
        advice.append(f"You already know {orders.explore}, so exploring it reveals nothing new.")
    return [view.say(line) for line in advice]


def unspent(orders: Orders, rules: TurnRules) -> list[str]:
    """List in words what is left of the turn."""
    spare = [rules.label(number) for number in rules.numbers if not orders.action(number)]
    if rules.effort:
        left = [f"{orders.effort_left} {rules.word_for('effort')}"] if orders.effort_left > 0 else []
    else:
        left = spare if orders.actions else [rules.allowance]
    return left + (["your free exploration"] if rules.has_map and not orders.explore else [])


def _on_action(action: Action, orders: Orders, view: Standpoint) -> Iterator[str]:
    label, rules = f"Action {action.number}", view.rules
    used = "rolled" if rules.dice else "used"
    for die in action.dice:
        if die.item is None and die.lender_id:
            yield (
                f"{label}: {die.name} is pending. It is {used} only if {view.name_of(die.lender_id)} "
                "lends it to you before the deadline."
            )
        elif die.item is None:
            yield f"{label}: {die.name} is no longer on your sheet, so it will not be {used}."
    if action.dice and not action.description:
        risk = f"Control may reject {'a die' if rules.dice else 'an item'} that is not explained."
        yield f"{label} does not say how its {rules.extras} help. {risk}"

    taken = {die.item for each in orders.actions for die in each.dice}
    taken |= {each.item for each in orders.handovers}
    words = f" {plain(f'{action.title} {action.description}')} "
    for item in view.items:
        if rules.extra_dice and item not in taken and f" {plain(item.name)} " in words:
            adds = "adds no die" if rules.dice else "does not count"
            yield f"{label} mentions {item.name}, which {adds} unless it is on the Using line."

    spoken_of = _EXPLORING.search(f"{action.title}\n{action.description}")
    place = read_label(spoken_of[1]) if spoken_of else None
    explored = {orders.explore, *(each.explore for each in orders.actions)}
    if place in view.sheet.in_range(view.hexes) and place not in explored | view.sheet.charted:
        yield (
            f"{label} speaks of exploring {place}, but no order reveals it. Send EXPLORE {place} to use your "
            f"free exploration, or send the Action again with the line “Explore: {place}”."
        )

    if action.teacher_id and action.teacher_id not in view.teacher_ids:
        yield f"{label} needs {view.name_of(action.teacher_id)} to agree to teach you."
    if action.explore and action.explore == orders.explore:
        spends = "spends Effort" if rules.effort else "is spent"
        yield f"{label} {spends} exploring {action.explore}, which you also explore for free."
    if action.visit and action.visit not in view.sheet.charted | view.sheet.visited:
        yield f"{label} visits {action.visit}, where you have never been. A visit does not reveal a hex."
