"""Putting dice on Actions and taking them off. What a writer asks for outranks what she only narrates."""

from dataclasses import replace

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import TERSE, Mention, Mood, Stance, is_correction, is_idle, is_requested
from rules.tempest.guessing.parts import Reader
from rules.tempest.guessing.sketch import Plan, Topic
from rules.tempest.guessing.things import ACTION, ITEM


def read_dice(reader: Reader, found: list[Mention]) -> None:
    if not reader.sketch.plans or not reader.letter.view.rules.extra_dice:
        return
    bare = _clear_dice(reader)
    found = list(_in_context(reader, found))
    listed: list[tuple[Plan, range]] = []
    for mention in found:
        if mention.stance is Stance.REFUSED:
            _remove(reader, mention)
        elif (
            mention.stance is Stance.ASKED
            and not _swap(reader, mention)
            and (plan := _add(reader, mention, found))
        ):
            listed.append((plan, mention.span))
    spoken_for = {item for each in found if each.stance >= Stance.ASKED for item in each.items}
    for mention in sorted(found, key=lambda each: -each.stance):
        items = [
            item for item in mention.items if item not in spoken_for and not reader.sketch.holders(item.name)
        ]
        is_named = items and mention.stance in (Stance.NAMED, Stance.UNSURE)
        plan = reader.owner(mention.span) if is_named else None
        if plan and reader.is_new(plan) and not any(plan is each for each in bare):
            lists = [span for each, span in listed if each is plan]
            _weigh(reader, plan, replace(mention, items=tuple(items)), lists)


def _in_context(reader: Reader, found: list[Mention]) -> list[Mention]:
    """Leave out the mentions that belong to no Action, and count one that goes on from a request as asked."""
    letter, kept = reader.letter, list[Mention]()
    for mention in found:
        span, part = mention.span, reader.part_at(mention.span.start)
        sentence = letter.sentence(span.start)
        is_inside = part is not None and span.start in part.span
        is_funded = is_inside and part and part.amount and part.amount.span.start in sentence
        is_void = part and part.plan and not reader.stands(part.plan) and is_inside
        is_early = bool(reader.new) and part and span.start < reader.parts[0].span.start
        if is_void or (is_early and mention.mood is not Mood.LIVE):
            continue
        if mention.mood is not Mood.LIVE and mention.stance is not Stance.REFUSED and not is_funded:
            is_story = (
                is_inside
                and part
                and (
                    mention.stance is Stance.ASKED
                    or span.start > part.anchor.start
                    or mention.mood is Mood.PAST
                )
            )
            if not is_story and not (
                mention.stance is Stance.ASKED and letter.has("edit", letter.clause(span)) and not reader.new
            ):
                continue
        follows = kept and kept[-1].stance is Stance.ASKED and kept[-1].span.start in sentence
        is_described = part and is_inside and reader.is_new(part.plan)
        if reader.is_follow_up and not is_described and not is_funded and not is_requested(letter, span):
            continue
        is_terse = (
            not reader.new and len(letter.words) < TERSE and bool(reader.pointed_at(letter.clause(span)))
        )
        if mention.stance is Stance.NAMED and (is_funded or follows or is_terse):
            mention = replace(mention, stance=Stance.ASKED)
        is_aimed = not is_early or cues.opens("aimed", letter.after(span))
        is_adrift = (
            reader.new and not is_inside and not (is_aimed and reader.pointed_at(letter.clause(span), 0.5))
        )
        if is_adrift and mention.stance is Stance.ASKED and not _is_an_order(reader, span):
            continue
        kept.append(mention)
    return kept


def _is_an_order(reader: Reader, span: range) -> bool:
    """Say whether words outside every Action still ask for a die, as a postscript or a list of dice does."""
    letter = reader.letter
    sentence = letter.sentence(span.start)
    return (
        is_correction(letter, span) or len(letter.topic(sentence)) < 2 or letter.has("orders_a_die", sentence)
    )


def _weigh(reader: Reader, plan: Plan, mention: Mention, lists: list[range]) -> None:
    """An item that is only named counts in its Action's own words, unless the dice are listed apart."""
    letter, span = reader.letter, mention.span
    part = reader.part_at(span.start)
    line = letter.line(span.start)
    is_inside = part is not None and part.plan is plan and span.start in part.span
    is_beside = any(letter.line(each.start).paragraph == line.paragraph for each in lists)
    if (lists and not is_beside) or len(plan.dice) >= letter.view.rules.extra_dice:
        return
    is_early = span.start < reader.parts[0].span.start
    if not is_inside and (
        plan.dice or is_early or reader.pointed_at(line.words) is not plan or mention.stance is Stance.UNSURE
    ):
        return
    is_whole = any(letter.words[place].is_whole for place in span)
    if (
        mention.stance is Stance.NAMED
        and (is_whole or not lists)
        and (mention.mood is Mood.LIVE or not lists)
    ):
        _put(reader, plan, mention)
    elif is_whole and (not lists or mention.stance is Stance.NAMED):
        reader.sketch.ask(Topic.WHETHER_ITEM, letter.view.rules.label(plan.number), mention.items[0].name)


def _clear_dice(reader: Reader) -> list[Plan]:
    """Empty the Actions that are to have `no items`, or whose dice are listed afresh, and return them."""
    letter, cleared = reader.letter, []
    for span in (*letter.find("no_dice"), *letter.find("whole_line")):
        if not is_idle(letter, span) and (plan := reader.owner(span[-1:])):
            plan.dice = []
            cleared.append(plan)
            reader.heard(span, plan)
    return cleared


def _add(reader: Reader, mention: Mention, found: list[Mention]) -> Plan | None:
    letter, sketch, span = reader.letter, reader.sketch, mention.span
    names = [item.name for item in mention.items]
    is_held = all(sketch.holders(name) for name in names)
    is_change = not reader.new or is_correction(letter, span)
    plan = (_destination(reader, span) or _in_place_of(reader, mention, found)) if is_change else None
    if plan is None and is_held and not cues.ends("move_before", letter.before(span)):
        # A die that is only spoken of again stays where it is, unless the words are another Action's own.
        part = reader.part_at(span.start)
        is_inside = part and part.plan and reader.is_new(part.plan) and span.start in part.span
        if not (
            is_inside
            or letter.places(ACTION, letter.sentence(span.start))
            or cues.ends("only", letter.before(span))
        ):
            reader.heard(span)
            return None
    plan = plan or reader.owner(span) or (reader.focus if not reader.new else None)
    if plan is None:
        sketch.ask(Topic.WHICH_ACTION, *names)
        reader.heard(span)
        return None
    if unsure := [word for place in letter.places(ITEM, span) if (word := letter.words[place]).items[1:]]:
        sketch.ask(Topic.WHICH_ITEM, *(item.name for item in unsure[0].items))
        return None
    if is_change and cues.ends("only", letter.before(span)):
        plan.dice = []
    for name in names:
        for other in [each for each in sketch.holders(name) if each is not plan]:
            if not is_change and reader.is_new(other):
                sketch.ask(Topic.WHICH_ACTION, name)
                return None
            other.dice.remove(name)
    _put(reader, plan, mention)
    return plan


def _destination(reader: Reader, span: range) -> Plan | None:
    """Return the Action after `to` in `move the cloak from the vault to the tavern`."""
    letter = reader.letter
    rest = range(span.stop, letter.clause(span).stop)
    onto = next((place for place in rest if letter.has("onto", range(place, place + 1))), None)
    if onto is not None and letter.has("other", range(onto, rest.stop)):
        name = letter.words[span.start].items[0].name
        others = [plan for plan in reader.sketch.plans if name not in plan.dice]
        return others[0] if len(others) == 1 else None
    return None if onto is None else reader.pointed_at(range(onto, rest.stop), 0.5)


def _in_place_of(reader: Reader, mention: Mention, found: list[Mention]) -> Plan | None:
    """Return the Action that loses a die in the same sentence, or that has one which is not on the sheet."""
    letter, sketch = reader.letter, reader.sketch
    sentence = letter.sentence(mention.span.start)
    near = letter.line(sentence.start).words if letter.has("instead", sentence) else sentence
    for other in found:
        if other.stance is Stance.REFUSED and other.span.start in near and other.items != mention.items:
            holders = sketch.holders(other.items[0].name)
            return None if holders[1:] else holders[0] if holders else reader.focus
    mistaken = [plan for plan in sketch.plans if sketch.strangers_in(plan)]
    if len(mistaken) == 1 and len(strangers := sketch.strangers_in(mistaken[0])) == 1:
        mistaken[0].dice.remove(strangers[0])
        return mistaken[0]
    return None


def _put(reader: Reader, plan: Plan, mention: Mention) -> None:
    letter = reader.letter
    for item in mention.items:
        if item.name not in plan.dice:
            plan.dice.append(item.name)
            reader.sketch.evidence[item.name] = letter.quote(letter.clause(mention.span))
    reader.heard(mention.span, plan)


def _remove(reader: Reader, mention: Mention) -> None:
    """`Not the cloak` under one Action leaves it on another, unless the writer is changing her mind."""
    letter, span = reader.letter, mention.span
    part = reader.part_at(span.start)
    is_inside = part is not None and reader.is_new(part.plan) and span.start in part.span
    is_change = not is_inside or is_correction(letter, span)
    named = (
        reader.pointed_at(range(span.stop, letter.clause(span).stop), 0.5)
        if is_change
        else reader.owner(span)
    )
    for item in mention.items:
        holders = reader.sketch.holders(item.name)
        for plan in holders:
            if plan is named or (is_change and named is None and (len(holders) == 1 or plan is reader.focus)):
                plan.dice.remove(item.name)
                reader.heard(span, plan)


def _swap(reader: Reader, mention: Mention) -> bool:
    """Carry out `swap the cloak and the tools`, and say whether it was that."""
    if len(mention.items) != 2 or not cues.ends("swap_before", reader.letter.before(mention.span)):
        return False
    one, other = (item.name for item in mention.items)
    for plan in reader.sketch.plans:
        plan.dice = [{one: other, other: one}.get(name, name) for name in plan.dice]
    reader.heard(mention.span)
    return True
