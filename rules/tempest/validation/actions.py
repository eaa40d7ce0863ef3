"""Checking one Action against its writer's sheet and contacts."""

import re
from dataclasses import replace

from rules.tempest.names import called, plain
from rules.tempest.orders import Action, Die, Standpoint
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Blank, Field, FieldValue, TypedAction
from rules.tempest.parsing.using import Fit, Mention, items_like, read_using, reread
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
    rules, count = change.view.rules, len(f"{typed.title} {typed.description}".split())
    if 0 < rules.word_limit < count:
        change.fault("too_many_words", typed.line, most=rules.word_limit, count=count)
    if action.title:
        return action
    if action.explore or action.visit:
        journey = f"Explore {action.explore}" if action.explore else f"Visit {action.visit}"
        return replace(action, title=journey)
    if standing:
        whole = replace(standing, effort=action.effort or standing.effort, dice=dice or standing.dice)
        mended = print_action(whole, change.view)
        change.fault("replaces_whole", typed.line, mended, action=rules.label(number))
    else:
        whole = replace(action, title=Blank.PLAN, effort=action.effort or 1)
        change.fault("no_plan", typed.line, print_action(whole, change.view))
    return action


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
    if entry is None:
        heading = f"{rules.heading(number)}: {typed.title[:MAX_TITLE] or Blank.PLAN}"
        # A heading alone would wipe the plan that stands, and `Effort: 1` could lower its Effort.
        standing = change.orders.action(number)
        mended = f"{heading}\n{label}: {standing.effort if standing else 1}"
        if standing and not typed.description:
            mended = print_action(standing, change.view)
        change.fault("no_effort", typed.line, mended, most=rules.effort)
    elif (effort := lines.read_effort(entry.value)) is None:
        change.fault("unclear_effort", entry.line, f"{label}: 1", most=rules.effort)
    elif effort[0] == 0:
        change.fault("zero_effort", entry.line, f"{label}: 1", heading=rules.heading(number))
    elif effort[0] > rules.effort:
        change.fault("high_effort", entry.line, f"{label}: {rules.effort}", most=rules.effort)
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
            change.note("read_as", typed=mention.typed, name=mention.die.name)
    for item in (die.item for die in dice if die.item and die.item.out_until):
        change.note("left_out", item=item)
    dice = tuple(die for die in dice if not (die.item and die.item.out_until))
    if len(dice) > (most := change.view.rules.extra_dice):
        mended, allowed = using_line(dice[:most], change.view), most and number_in_words(most)
        change.fault("too_many_dice", entry.line, mended, most=allowed, count=len(dice))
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
        mended = using_line((*dice, view.die_of(likely[0])), view)
        change.fault("which_item", entry.line, mended, typed=typed, likely=likely)
    elif " from " in typed.lower():
        change.fault("unknown_lender", entry.line, using_line(dice, view), typed=typed)
    else:
        change.fault("unknown_item", entry.line, using_line(dice, view), typed=typed, held=view.items)


def using_line(dice: tuple[Die, ...], view: Standpoint) -> str:
    return f"Using: {print_dice(dice, view) or 'none'}"


def _partners(change: Amendment, entry: FieldValue | None) -> tuple[int, ...]:
    if entry is None:
        return ()
    if called(entry.value, change.view.items) and not change.view.people_called(entry.value):
        change.fault("item_as_partner", entry.line, f"Using: {entry.value}", rules=change.view.rules)
        return ()
    names: list[str] = []
    for part in entry.value.split(";")[:MAX_PARTNERS]:
        meant = change.view.people_called(part)
        is_one_name = len(meant) == 1 and plain(meant[0].name) == plain(part)
        names += [part] if is_one_name else re.split(r"[,&+/]| and ", part, flags=re.IGNORECASE)
    names = [name.strip(" .") for name in names if name.strip(" .")]
    if len(names) > MAX_PARTNERS or entry.value.count(";") >= MAX_PARTNERS:
        change.fault("too_many_partners", entry.line, most=MAX_PARTNERS)
        return ()
    found = [change.person(name, entry.line, f"With: {Blank.CONTACT}") for name in names]
    return tuple(dict.fromkeys(partner.id for partner in found if partner))


def _teacher(change: Amendment, entry: FieldValue | None) -> int | None:
    teacher = change.person(entry.value, entry.line, f"Learning from: {Blank.CONTACT}") if entry else None
    return teacher.id if teacher else None


def _place(change: Amendment, typed: TypedAction, name: Field) -> str | None:
    entry = typed.fields.get(name)
    exploring = name is Field.EXPLORE
    return change.place(entry.value, entry.line, f"{name}:", exploring=exploring) if entry else None
