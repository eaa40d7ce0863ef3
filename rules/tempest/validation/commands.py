"""Checking the one-line orders: the free exploration, loans, gifts, introductions, teaching and CANCEL."""

import re
from dataclasses import replace

from rules.tempest.hexes import read_label
from rules.tempest.names import exactly
from rules.tempest.orders import Action, Handover
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import Command, Verb
from rules.tempest.parsing.using import items_called, items_like
from rules.tempest.printing import print_action
from rules.tempest.sheet import Item, ItemKind
from rules.tempest.validation.amendment import Amendment

EXPLORATION = "exploration"


def action_slot(number: int) -> str:
    return f"action {number}"


def check_command(change: Amendment, command: Command) -> None:
    words = commands.object_of(command)
    match command.verb:
        case Verb.EXPLORE:
            _explore(change, command.line, words)
        case Verb.LEND | Verb.GIVE:
            _hand_over(change, command, words)
        case Verb.INTRODUCE:
            _introduce(change, command.line, words)
        case Verb.TEACH:
            _teach(change, command.line, words, willing=True)
        case Verb.CANCEL:
            _cancel(change, command.line, words)


def _explore(change: Amendment, line: str, words: str) -> None:
    label = change.place(words, line, "EXPLORE", exploring=True)
    if label is None:
        return
    if EXPLORATION in change.slots and change.orders.explore not in (None, label):
        rules = change.view.rules
        problem = (
            f"You have one free exploration, and this message also names {change.orders.explore}. "
            f"Choose one, or spend {'Effort' if rules.effort else 'an Action'} on the other."
        )
        paid = Action(rules.actions, f"Explore {label}", 1, explore=label)
        change.fault(line, problem, print_action(paid, change.view))
    elif change.claim(EXPLORATION, "your exploration"):
        change.orders = replace(change.orders, explore=label)


def _hand_over(change: Amendment, command: Command, words: str) -> None:
    view, line, verb = change.view, command.line, command.verb
    example = next((item.name for item in view.sheet.items if item.lendable), view.say("Name of an Asset"))
    readings = commands.halves(words)
    if not readings:
        change.fault(
            line, "Name the Asset, then TO, then who gets it.", f"{verb} {example} TO Name of a contact"
        )
        return
    whole = [each for each in readings if exactly(each[0], view.items, lambda item: item.name)]
    close = [each for each in readings if items_called(each[0], view.items)]
    name, receiver = (whole or close or readings)[-1]
    found = items_called(name, view.items)
    to = change.person(receiver, line, f"{verb} {name} TO <who>")
    if len(found) != 1:
        likely = items_like(name, view.items)
        mended = f"{verb} {likely[0].name if likely else example} TO {receiver}"
        change.fault(
            line, f"“{name}” is not on your sheet. Write its whole name, one Asset to a line.", mended
        )
    elif problem := _why_kept(change, found[0]):
        change.fault(line, problem)
    elif to:
        if not whole:
            change.notes.append(f"“{name}” was read as {found[0].name}.")
        _record(change, line, Handover(found[0], to.id, gift=verb is Verb.GIVE))


def _why_kept(change: Amendment, item: Item) -> str | None:
    if change.view.lender_of(item) is not None:
        return f"{item.name} only came to you this turn, so you cannot pass it on."
    if item.kind is ItemKind.TRAIT:
        return f"{item.name} is a Trait, and Traits cannot be lent or given."
    if item.out_until:
        return f"{item.name} is out of use until the end of turn {item.out_until}, so it stays with you."
    return None if item.lendable else f"{item.name} cannot be lent or given."


def _record(change: Amendment, line: str, handover: Handover) -> None:
    item, standing = handover.item, change.orders.handovers
    others = tuple(each for each in standing if each.item.id != item.id)
    if f"item {item.id}" in change.slots and others != standing and handover not in standing:
        change.fault(line, f"This message hands over {item.name} twice. Choose one.")
    elif change.claim(f"item {item.id}", f"who gets {item.name}"):
        handovers = sorted((*others, handover), key=lambda each: each.item.id)
        change.orders = replace(change.orders, handovers=tuple(handovers))


def _introduce(change: Amendment, line: str, words: str) -> None:
    readings = commands.halves(words) or commands.halves(re.sub(r"(?i) (?:and|&) ", " to ", words))
    if not readings:
        change.fault(line, "Name two of your contacts.", "INTRODUCE One contact TO Another contact")
        return
    fitting = (each for each in readings if all(map(change.view.people_called, each)))
    first, second = next(fitting, readings[0])
    one = change.person(first, line, f"INTRODUCE <who> TO {second}")
    other = change.person(second, line, f"INTRODUCE {first} TO <who>")
    if one and one == other:
        change.fault(line, "Name two different contacts.", f"INTRODUCE {one.name} TO Another contact")
    elif one and other and {one.id, other.id} not in map(set, change.orders.introductions):
        change.orders = replace(
            change.orders, introductions=(*change.orders.introductions, (one.id, other.id))
        )


def _teach(change: Amendment, line: str, words: str, *, willing: bool) -> None:
    pupil = change.person(words, line, "TEACH <who>" if willing else "CANCEL TEACH <who>")
    if pupil and change.claim(f"pupil {pupil.id}", f"whether you teach {pupil.name}"):
        pupils = {*change.orders.pupil_ids, pupil.id} if willing else {*change.orders.pupil_ids} - {pupil.id}
        change.orders = replace(change.orders, pupil_ids=tuple(sorted(pupils)))


def _cancel(change: Amendment, line: str, words: str) -> None:
    if commands.CANCEL_ACTIONS.fullmatch(words):
        for numeral in re.findall(lines.NUMBER, words, lines.LOOSELY):
            _cancel_action(change, lines.number_in(numeral))
    elif change.view.rules.has_map and (found := commands.CANCEL_EXPLORE.fullmatch(words)):
        _cancel_exploration(change, line, read_label(found[1] or ""))
    elif found := commands.CANCEL_HANDOVER.fullmatch(words):
        _cancel_handover(change, line, found[1])
    elif found := commands.CANCEL_TEACHING.fullmatch(words):
        _teach(change, line, found[1], willing=False)
    else:
        rules = change.view.rules
        explore = "EXPLORE, " if rules.has_map else ""
        problem = f"Say what to cancel: ACTION 1, {explore}LOAN or GIFT and the Asset, or TEACH and who."
        change.fault(line, problem, f"CANCEL {rules.heading(1)}")


def _cancel_action(change: Amendment, number: int) -> None:
    if not change.claim(action_slot(number), f"Action {number}"):
        return
    if change.orders.action(number) is None:
        change.notes.append(f"There was no {change.view.rules.label(number)} to cancel.")
    kept = tuple(action for action in change.orders.actions if action.number != number)
    change.orders = replace(change.orders, actions=kept)


def _cancel_exploration(change: Amendment, line: str, label: str | None) -> None:
    free = change.orders.explore
    paid = next((action for action in change.orders.actions if label and action.explore == label), None)
    if not change.claim(EXPLORATION, "your exploration"):
        return
    if paid and label != free:
        problem = f"Action {paid.number} explores {label}. Cancel it, or send it again without that line."
        change.fault(line, problem, f"CANCEL {change.view.rules.heading(paid.number)}")
    elif label and free not in (None, label):
        change.fault(line, f"Your free exploration is {free}, not {label}.", "CANCEL EXPLORE")
    else:
        change.orders = replace(change.orders, explore=None)


def _cancel_handover(change: Amendment, line: str, words: str) -> None:
    own = list(change.view.sheet.items)
    names = [words, *(name for name, _ in commands.halves(words))]
    found = next(filter(None, (items_called(name, own) for name in names)), [])
    if len(found) != 1:
        lent = next((each.item.name for each in change.orders.handovers), change.view.say("Name of an Asset"))
        change.fault(line, f"“{words}” is not on your sheet.", f"CANCEL LOAN {lent}")
    elif change.claim(f"item {found[0].id}", f"who gets {found[0].name}"):
        kept = tuple(each for each in change.orders.handovers if each.item.id != found[0].id)
        if kept == change.orders.handovers:
            change.notes.append(f"You had not handed {found[0].name} to anybody.")
        change.orders = replace(change.orders, handovers=kept)
