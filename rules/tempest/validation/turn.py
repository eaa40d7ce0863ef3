"""Applying a message to a turn: every fault at once and no change, or advice on orders that are legal."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from rules.phrases import Sentence
from rules.tempest.hexes import read_label
from rules.tempest.names import plain
from rules.tempest.orders import Action, Orders, Standpoint
from rules.tempest.parsing.instructions import Command, Field, Reading, TypedAction, Verb, remark
from rules.tempest.parsing.lines import HEX, LOOSELY
from rules.tempest.scoring import number_in_words
from rules.tempest.turn_rules import TurnRules
from rules.tempest.validation.actions import check_action, using_line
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
            change.fault("which_action", typed.line, mended, standing=standing, rules=rules)
        elif number not in rules.numbers:
            change.fault("too_many_actions", typed.line, mended, rules=rules)
        elif number in written:
            change.fault("action_twice", typed.line, mended, action=rules.label(number))
        elif change.claim(action_slot(number), rules.label(number)):
            written[number] = typed
            _note_what_is_left_out(change, action)
            others = [each for each in change.orders.actions if each.number != number]
            actions = sorted((*others, action), key=lambda each: each.number)
            change.orders = replace(change.orders, actions=tuple(actions))
    return written


def _note_what_is_left_out(change: Amendment, new: Action) -> None:
    """A player who sends only the line that they mean to change loses the others."""
    old, rules = change.orders.action(new.number), change.view.rules
    if old is None or plain(old.title) != plain(new.title):
        return
    parts = {
        "dice": (old.dice, new.dice),
        "description": (old.description, new.description),
        "red_lines": (old.red_lines, new.red_lines),
        "partners": (old.partner_ids, new.partner_ids),
        "hex": (old.explore or old.visit, new.explore or new.visit),
        "teacher": (old.teacher_id, new.teacher_id),
    }
    if gone := [name for name, (before, now) in parts.items() if before and not now]:
        change.note("replaced_whole", action=rules.label(new.number), gone=gone, rules=rules)


def _check_effort(change: Amendment, written: dict[int, TypedAction]) -> None:
    rules, over = change.view.rules, -change.orders.effort_left
    spending = [action for action in change.orders.actions if action.effort]
    fresh = [action for action in spending if action.number in written]
    if over <= 0 or not fresh:
        return
    culprit = max(reversed(fresh), key=lambda action: action.effort)
    line, label = written[culprit.number].fields[Field.EFFORT].line, rules.word_for("effort")
    shares = {"spending": spending, "written": set(written), "rules": rules}
    earlier = [each for each in spending if each.number not in written and each.effort >= over]
    if culprit.effort > over:
        change.fault("overspent", line, f"{label}: {culprit.effort - over}", **shares)
    elif earlier:
        change.fault("overspent_earlier", line, f"CANCEL {rules.heading(earlier[-1].number)}", **shares)
    else:
        actions = number_in_words(rules.actions)
        change.fault("overspent_widely", line, f"{label}: 1", actions=actions, **shares)


def _check_dice_once(change: Amendment, written: dict[int, TypedAction], commands: list[Command]) -> None:
    handed = {handover.item.id: handover for handover in change.orders.handovers}
    users: dict[object, Action] = {}
    view, rules = change.view, change.view.rules
    # Earlier orders first, so that the fault falls on a line of this message.
    for action in sorted(change.orders.actions, key=lambda each: each.number in written):
        for place, die in enumerate(action.dice):
            key = die.item.id if die.item else (die.lender_id, plain(die.name))
            handover = handed.get(die.item.id) if die.item else None
            if key not in users and handover is None:
                users[key] = action
                continue
            if action.number in written:
                line = written[action.number].fields[Field.USING].line
            elif f"item {key}" in change.slots:
                lending = [each.line for each in commands if each.verb in (Verb.LEND, Verb.GIVE)]
                line = next((each for each in lending if plain(die.name) in plain(each)), "\n".join(lending))
            else:
                continue
            without = using_line(action.dice[:place] + action.dice[place + 1 :], view)
            if handover:
                about = {"receiver": view.name_of(handover.to_id), "stands": action.number not in written}
                label = rules.label(action.number)
                change.fault("die_handed_over", line, without, die=die.name, action=label, **about)
            else:
                other = "" if users[key] is action else rules.label(users[key].number)
                change.fault("die_twice", line, without, die=die.name, action=other, rules=rules)


_EXPLORING = re.compile(rf"explor[^.\n]{{0,40}}?\b{HEX}", LOOSELY)


def advice_on(orders: Orders, view: Standpoint) -> list[Sentence]:
    advice = [line for action in orders.actions for line in _on_action(action, orders, view)]
    if orders.explore in view.sheet.charted:
        advice.append(remark("known_already", hex=orders.explore))
    return advice


def unspent(orders: Orders, rules: TurnRules) -> Sentence | None:
    """Say what is left of the turn, if anything is."""
    effort, actions = max(orders.effort_left, 0) if rules.effort else 0, []
    if not rules.effort:
        spare = [rules.label(number) for number in rules.numbers if not orders.action(number)]
        actions = spare if orders.actions else [rules.allowance]
    exploration = rules.has_map and not orders.explore
    if not (effort or actions or exploration):
        return None
    return remark("unspent", effort=effort, actions=actions, exploration=exploration)


def _on_action(action: Action, orders: Orders, view: Standpoint) -> Iterator[Sentence]:
    label, rules = view.rules.label(action.number), view.rules
    for die in action.dice:
        if die.item is None and die.lender_id:
            lender = view.name_of(die.lender_id)
            yield remark("pending", action=label, die=die.name, lender=lender, rules=rules)
        elif die.item is None:
            yield remark("die_gone", action=label, die=die.name, rules=rules)
    if action.dice and not action.description:
        yield remark("unexplained", action=label, rules=rules)

    taken = {die.item for each in orders.actions for die in each.dice}
    taken |= {each.item for each in orders.handovers}
    words = f" {plain(f'{action.title} {action.description}')} "
    for item in view.items:
        if rules.extra_dice and item not in taken and f" {plain(item.name)} " in words:
            yield remark("only_mentioned", action=label, item=item, rules=rules)

    spoken_of = _EXPLORING.search(f"{action.title}\n{action.description}")
    place = read_label(spoken_of[1]) if spoken_of else None
    explored = {orders.explore, *(each.explore for each in orders.actions)}
    if place in view.sheet.in_range(view.hexes) and place not in explored | view.sheet.charted:
        yield remark("speaks_of_exploring", action=label, hex=place)

    if action.teacher_id and action.teacher_id not in view.teacher_ids:
        yield remark("needs_teacher", action=label, teacher=view.name_of(action.teacher_id))
    if action.explore and action.explore == orders.explore:
        yield remark("explored_twice", action=label, hex=action.explore, rules=rules)
    if action.visit and action.visit not in view.sheet.charted | view.sheet.visited:
        yield remark("never_visited", action=label, hex=action.visit)
