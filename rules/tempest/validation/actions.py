"""Checking one Action against its writer's sheet and contacts."""

import re
from dataclasses import replace

from rules.phrases import listed
from rules.tempest.names import plain
from rules.tempest.orders import Action, Die
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Field, FieldValue, TypedAction
from rules.tempest.parsing.using import Fit, Mention, items_called, items_like, read_using, reread
from rules.tempest.printing import print_action, print_dice
from rules.tempest.scoring import number_in_words
from rules.tempest.validation.amendment import Amendment

MAX_TITLE = 200
MAX_PARTNERS = 12
_DERIVED_TITLE = 60
# Such words point at the very Action that they would replace.
_AS_BEFORE = re.compile(
    r"\(?(?:(?:the )?same(?: as before)?|as before|as above|unchanged|no change|ditto)[.)]*", re.IGNORECASE
)


def check_action(change: Amendment, typed: TypedAction, number: int) -> Action:
    """Return the Action as far as it can be read, so that the checks of the whole turn still run."""
    dice, remarks = _dice(change, typed.fields.get(Field.USING), number)
    title, description = lines.neat(typed.title), "\n".join(filter(None, (typed.description, *remarks)))
    standing = change.orders.action(number)
    if standing and _AS_BEFORE.fullmatch(f"{title} {typed.description}".strip()):
        title = description = ""
    if len(title) > MAX_TITLE:
        title, description = "", f"{title}\n{description}".strip()
    action = Action(
        number=number,
        title=title or _title_from(description),
        effort=_effort(change, typed, number),
        dice=dice,
        description=description,
        red_lines=lines.neat(typed.value(Field.RED_LINES)),
        partner_ids=_partners(change, typed.fields.get(Field.WITH)),
        explore=_place(change, typed, Field.EXPLORE),
        visit=_place(change, typed, Field.VISIT),
        teacher_id=_teacher(change, typed.fields.get(Field.TEACHER)),
    )
    _check_length(change, typed)
    if action.title:
        return action
    if action.explore or action.visit:
        journey = f"Explore {action.explore}" if action.explore else f"Visit {action.visit}"
        return replace(action, title=journey)
    if standing:
        problem = f"This would replace the whole of Action {number}, so send its title and description again."
        whole = replace(standing, effort=action.effort or standing.effort, dice=dice or standing.dice)
    else:
        problem = "Say what you are trying to do, and how."
        whole = replace(action, title="What you are trying to do", effort=action.effort or 1)
    change.fault(typed.line, problem, print_action(whole, change.view))
    return action


def _check_length(change: Amendment, typed: TypedAction) -> None:
    limit, count = change.view.rules.word_limit, len(f"{typed.title} {typed.description}".split())
    if limit and count > limit:
        problem = f"An Action has at most {limit} words, with its title, and this has {count}."
        change.fault(typed.line, f"{problem} Send it again, shorter.")


def _title_from(description: str) -> str:
    first = re.split(r"[.!?] |\n", description[: 4 * _DERIVED_TITLE], maxsplit=1)[0]
    words = lines.neat(lines.tidy(first)).rstrip(" :.,;")
    if len(words) > _DERIVED_TITLE:
        words = f"{words[:_DERIVED_TITLE].rsplit(' ', 1)[0]}…"
    return words or ("Untitled" if description else "")


def _effort(change: Amendment, typed: TypedAction, number: int) -> int:
    """Return the Action's Effort, or 0 if it could not be read."""
    entry, rules = typed.fields.get(Field.EFFORT), change.view.rules
    if not rules.effort:
        return 0
    label = rules.word_for("effort")
    amounts = (
        listed(map(str, range(1, rules.effort + 1)), "or") if rules.effort < 4 else f"1 to {rules.effort}"
    )
    if entry is None:
        heading = f"{rules.heading(number)}: {typed.title[:MAX_TITLE] or 'What you are trying to do'}"
        # A heading alone would wipe the plan that stands, and `Effort: 1` could lower its Effort.
        standing = change.orders.action(number)
        mended = f"{heading}\n{label}: {standing.effort if standing else 1}"
        if standing and not typed.description:
            mended = print_action(standing, change.view)
        change.fault(typed.line, f"This Action needs its Effort: {amounts}.", mended)
    elif (effort := lines.read_effort(entry.value)) is None:
        change.fault(entry.line, f"Effort is one number: {amounts}.", f"{label}: 1")
    elif effort[0] == 0:
        problem = f"An Action needs at least 1 Effort. To drop it, write CANCEL ACTION {number}."
        change.fault(entry.line, problem, f"{label}: 1")
    elif effort[0] > rules.effort:
        change.fault(
            entry.line, f"You have {rules.effort} Effort for the whole turn.", f"{label}: {rules.effort}"
        )
    else:
        return effort[0]
    return 0


def _dice(change: Amendment, entry: FieldValue | None, number: int) -> tuple[tuple[Die, ...], list[str]]:
    if entry is None:
        return (), []
    mentions = [
        each if each.die else reread(each, change.view) for each in read_using(entry.value, change.view)
    ]
    dice = _spread_over_twins(change, [mention.die for mention in mentions if mention.die], number)
    for mention in mentions:
        if mention.die is None:
            _not_on_the_sheet(change, entry, mention, dice)
        elif mention.fit is Fit.TYPO:
            change.notes.append(f"“{mention.typed}” was read as {mention.die.name}.")
    for item in (die.item for die in dice if die.item and die.item.out_until):
        change.notes.append(
            f"{item.name} is out of use until the end of turn {item.out_until}, so it is left out."
        )
    dice = tuple(die for die in dice if not (die.item and die.item.out_until))
    if len(dice) > (most := change.view.rules.extra_dice):
        allowed = (
            f"at most {number_in_words(most)} Traits, Assets and Arcane dice in all"
            if most
            else "no Using line"
        )
        problem = f"An Action takes {allowed}, and this has {len(dice)}."
        change.fault(entry.line, problem, f"Using: {print_dice(dice[:most], change.view) or 'none'}")
    return dice, [f"{each.die.name}: {each.remark}" for each in mentions if each.die and each.remark]


def _spread_over_twins(change: Amendment, dice: list[Die], number: int) -> tuple[Die, ...]:
    """A gift or a loan can leave two items of one name. The name then means whichever is still free."""
    view, orders = change.view, change.orders
    taken = {die.item for action in orders.actions if action.number != number for die in action.dice}
    taken |= {handover.item for handover in orders.handovers}
    for place, die in enumerate(dice):
        if die.item and die.item in taken:
            twins = (item for item in view.items if item not in taken and plain(item.name) == plain(die.name))
            if twin := next(twins, None):
                dice[place] = view.die_of(twin)
        taken.add(dice[place].item)
    return tuple(dice)


def _not_on_the_sheet(change: Amendment, entry: FieldValue, mention: Mention, dice: tuple[Die, ...]) -> None:
    view, typed = change.view, mention.typed[:80]
    if likely := items_like(typed, view.items):
        problem = (
            f"“{typed}” is not on your sheet. Do you mean {listed((each.name for each in likely), 'or')}?"
        )
        dice = (*dice, view.die_of(likely[0]))
    elif " from " in typed.lower():
        problem = f"“{typed}” is not on your sheet, and the name after “from” is not one of your contacts."
    else:
        own = f"You have {'; '.join(item.name for item in view.items)}." if view.items else "It is empty."
        problem = (
            f"“{typed}” is not on your sheet. {own} To borrow something, add “from” and its lender's name."
        )
    change.fault(entry.line, problem, f"Using: {print_dice(dice, view) or 'none'}")


def _partners(change: Amendment, entry: FieldValue | None) -> tuple[int, ...]:
    if entry is None:
        return ()
    if items_called(entry.value, change.view.items) and not change.view.people_called(entry.value):
        extras = change.view.rules.extras.capitalize()
        change.fault(entry.line, f"With is for partners. {extras} go after Using.", f"Using: {entry.value}")
        return ()
    names: list[str] = []
    for part in entry.value.split(";")[:MAX_PARTNERS]:
        meant = change.view.people_called(part)
        is_one_name = len(meant) == 1 and plain(meant[0].name) == plain(part)
        names += [part] if is_one_name else re.split(r"[,&+/]| and ", part, flags=re.IGNORECASE)
    names = [name.strip(" .") for name in names if name.strip(" .")]
    if len(names) > MAX_PARTNERS or entry.value.count(";") >= MAX_PARTNERS:
        change.fault(
            entry.line, f"Name at most {MAX_PARTNERS} partners here, and the rest in the description."
        )
        return ()
    found = [change.person(name, entry.line, "With: <who>") for name in names]
    return tuple(dict.fromkeys(partner.id for partner in found if partner))


def _teacher(change: Amendment, entry: FieldValue | None) -> int | None:
    teacher = change.person(entry.value, entry.line, "Learning from: <who>") if entry else None
    return teacher.id if teacher else None


def _place(change: Amendment, typed: TypedAction, name: Field) -> str | None:
    entry = typed.fields.get(name)
    return (
        change.place(entry.value, entry.line, f"{name}:", exploring=name is Field.EXPLORE) if entry else None
    )
