"""Checking the one-line orders: the free exploration, loans, gifts, introductions, teaching and CANCEL."""

import re
from dataclasses import replace

from rules.tempest.hexes import read_label
from rules.tempest.names import called, exactly
from rules.tempest.orders import Action, Handover
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import Blank, Command, Verb
from rules.tempest.parsing.using import items_like
from rules.tempest.printing import print_action
from rules.tempest.sheet import ItemKind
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
        paid = print_action(Action(rules.actions, f"Explore {label}", 1, explore=label), change.view)
        change.fault("two_explorations", line, paid, first=change.orders.explore, rules=rules)
    elif change.claim(EXPLORATION):
        change.orders = replace(change.orders, explore=label)


def _hand_over(change: Amendment, command: Command, words: str) -> None:
    view, line, verb = change.view, command.line, command.verb
    example = next((item.name for item in view.sheet.items if item.lendable), Blank.ASSET)
    readings = commands.halves(words)
    if not readings:
        change.fault("hand_over_what", line, f"{verb} {example} TO {Blank.CONTACT}")
        return
    whole = [each for each in readings if exactly(each[0], view.items)]
    close = [each for each in readings if called(each[0], view.items)]
    name, receiver = (whole or close or readings)[-1]
    found = called(name, view.items)
    to = change.person(receiver, line, f"{verb} {name} TO {Blank.CONTACT}")
    if len(found) != 1:
        likely = items_like(name, view.items)
        mended = f"{verb} {likely[0].name if likely else example} TO {receiver}"
        change.fault("unknown_asset", line, mended, typed=name)
    elif view.lender_of(item := found[0]) is not None:
        change.fault("only_borrowed", line, item=item)
    elif item.kind is ItemKind.TRAIT:
        change.fault("is_a_trait", line, item=item)
    elif item.out_until:
        change.fault("out_of_use", line, item=item)
    elif not item.lendable:
        change.fault("not_lendable", line, item=item)
    elif to:
        if not whole:
            change.note("read_as", typed=name, name=item.name)
        _record(change, line, Handover(item, to.id, gift=verb is Verb.GIVE))


def _record(change: Amendment, line: str, handover: Handover) -> None:
    item, standing = handover.item, change.orders.handovers
    others = tuple(each for each in standing if each.item.id != item.id)
    if f"item {item.id}" in change.slots and others != standing and handover not in standing:
        change.fault("handed_twice", line, item=item)
    elif change.claim(f"item {item.id}", item.name):
        handovers = sorted((*others, handover), key=lambda each: each.item.id)
        change.orders = replace(change.orders, handovers=tuple(handovers))


def _introduce(change: Amendment, line: str, words: str) -> None:
    readings = commands.halves(words) or commands.halves(re.sub(r"(?i) (?:and|&) ", " to ", words))
    if not readings:
        change.fault("introduce_whom", line, f"INTRODUCE {Blank.ONE} TO {Blank.ANOTHER}")
        return
    fitting = (each for each in readings if all(map(change.view.people_called, each)))
    first, second = next(fitting, readings[0])
    one = change.person(first, line, f"INTRODUCE {Blank.CONTACT} TO {second}")
    other = change.person(second, line, f"INTRODUCE {first} TO {Blank.CONTACT}")
    if one and one == other:
        change.fault("same_contact", line, f"INTRODUCE {one.name} TO {Blank.ANOTHER}")
    elif one and other and {one.id, other.id} not in map(set, change.orders.introductions):
        change.orders = replace(
            change.orders, introductions=(*change.orders.introductions, (one.id, other.id))
        )


def _teach(change: Amendment, line: str, words: str, *, willing: bool) -> None:
    pupil = change.person(words, line, f"{'TEACH' if willing else 'CANCEL TEACH'} {Blank.CONTACT}")
    if pupil and change.claim(f"pupil {pupil.id}", pupil.name):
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
        change.fault("cancel_what", line, f"CANCEL {rules.heading(1)}", rules=rules)


def _cancel_action(change: Amendment, number: int) -> None:
    label = change.view.rules.label(number)
    if not change.claim(action_slot(number), label):
        return
    if change.orders.action(number) is None:
        change.note("nothing_to_cancel", action=label)
    kept = tuple(action for action in change.orders.actions if action.number != number)
    change.orders = replace(change.orders, actions=kept)


def _cancel_exploration(change: Amendment, line: str, label: str | None) -> None:
    free, rules = change.orders.explore, change.view.rules
    paid = next((action for action in change.orders.actions if label and action.explore == label), None)
    if not change.claim(EXPLORATION):
        return
    if paid and label != free:
        mended = f"CANCEL {rules.heading(paid.number)}"
        change.fault("paid_exploration", line, mended, action=rules.label(paid.number), hex=label)
    elif label and free not in (None, label):
        change.fault("other_exploration", line, "CANCEL EXPLORE", free=free, hex=label)
    else:
        change.orders = replace(change.orders, explore=None)


def _cancel_handover(change: Amendment, line: str, words: str) -> None:
    own = list(change.view.sheet.items)
    names = [words, *(name for name, _ in commands.halves(words))]
    found = next(filter(None, (called(name, own) for name in names)), [])
    if len(found) != 1:
        lent = next((each.item.name for each in change.orders.handovers), Blank.ASSET)
        change.fault("not_on_sheet", line, f"CANCEL LOAN {lent}", typed=words)
    elif change.claim(f"item {found[0].id}", found[0].name):
        kept = tuple(each for each in change.orders.handovers if each.item.id != found[0].id)
        if kept == change.orders.handovers:
            change.note("not_handed_over", item=found[0])
        change.orders = replace(change.orders, handovers=kept)
