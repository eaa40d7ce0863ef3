"""What a message to the orders desk most likely means, given what the exact grammar made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from rules.tempest.grammar import MAX_CHARACTERS
from rules.tempest.guessing import cues, form
from rules.tempest.guessing.drafts import mendable
from rules.tempest.guessing.letter import TERSE, Letter
from rules.tempest.guessing.prose import read_prose
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import meant
from rules.tempest.guessing.sketch import YES_OR_NO, Difference, Doubt, Sketch, Topic
from rules.tempest.orders import Orders, Standpoint
from rules.tempest.parsing import commands
from rules.tempest.parsing.instructions import Command, Reading, TypedAction, Verb
from rules.tempest.validation.turn import amend

_LONGEST_NAME = 3  # More words on a Using line are a remark, and no unknown die.
_A_SIGN_OFF = 3  # Words.
_NOT_UNDERSTOOD = (Topic.WHAT_CHANGE, Topic.WHICH_ACTION, Topic.WHICH_ITEM, Topic.WHICH_HEX)


class Meaning(Enum):
    FORM = auto()  # Just what the grammar read, to be entered or refused.
    DRAFT = auto()
    UNCLEAR = auto()  # A change that is not understood, and so changes nothing.
    YES = auto()
    NO = auto()
    FORGET_DRAFT = auto()
    UNDO = auto()
    PASS = auto()
    TALK = auto()


@dataclass(frozen=True)
class Guess:
    meaning: Meaning
    # In the form: all that would change the standing orders, with what is kept of the earlier draft.
    draft: str = ""
    doubts: list[Doubt] = field(default_factory=list)  # With any of these, a yes enters nothing.
    evidence: dict[str, str] = field(default_factory=dict)  # The words that gave each die, by its name.
    differences: list[Difference] = field(default_factory=list)  # From the draft or orders that there were.


@dataclass(frozen=True)
class Background:
    """All that a player could be referring to."""

    view: Standpoint
    standing: Orders = field(default_factory=Orders)
    draft: str = ""
    last_turn: Orders = field(default_factory=Orders)
    doubts: Sequence[Doubt] = ()  # What the player has been asked, and has yet to answer.


def guess(text: str, reading: Reading, known: Background) -> Guess:
    """Say what the text means, given the exact grammar's `reading` of it. This never raises."""
    view = known.view
    if len(text) > MAX_CHARACTERS or (reading.faults and not reading.faults[0].line):
        return Guess(Meaning.FORM)
    standing = Sketch.of(known.standing, view)
    base = standing.copy()
    base.apply(mendable(known.draft, view))
    letter = Letter(text, view)
    # `Forget it` is about the draft, and must not be weighed as a wish to drop Actions.
    is_all_it_says = len(letter.whole_topic) <= _A_SIGN_OFF and not letter.says("any_order")
    if is_all_it_says and _short_answer(letter) is Meaning.FORGET_DRAFT:
        return Guess(Meaning.FORGET_DRAFT)
    exact = base.copy()
    exact.apply(reading.instructions)

    # Amid other words, a small `explore C3` may only be quoted or recalled.
    is_amid_talk = len(" ".join(reading.asides).split()) > TERSE and not any(
        isinstance(each, TypedAction) or commands.is_shouted(each) for each in reading.instructions
    )
    is_formal = not (reading.faults or is_amid_talk) and all(
        form.is_formal(each, base) for each in reading.instructions
    )
    if is_formal := is_formal and reading.is_orders:
        sketch, is_heard = exact.copy(), True
        form.read_around_the_form(sketch, reading, text, known.last_turn)
    else:
        sketch = base.copy()
        sketch.commands += [each for each in exact.commands[len(base.commands) :] if _is_sure(each, base)]
        is_heard = read_prose(sketch, letter, known.last_turn)
        form.keep_fields(sketch, reading)

    # After a question, words that only repeat the draft are its answer.
    says_nothing_new = sketch == base and not (is_heard and known.doubts)
    may_answer = letter.is_only("bare_answer") or (says_nothing_new and not reading.is_orders)
    if known.doubts and may_answer and (answered := _as_answered(base, letter, known)):
        changes = list(answered.differences(base))
        return Guess(Meaning.DRAFT, answered.changes_from(standing), answered.doubts, differences=changes)

    if reading.is_orders and amend(known.standing, reading, view).faults:
        if not _is_better_than_a_refusal(sketch, exact, base, reading, is_formal=is_formal):
            return Guess(Meaning.FORM)
    elif reading.is_orders:
        is_only_the_grammars = sketch == base and not is_heard and exact.plans != base.plans
        if is_only_the_grammars or (form.is_held_back(reading, base) and exact != standing):
            return Guess(Meaning.DRAFT, exact.changes_from(standing))
        if _agree(sketch, exact, base):
            return Guess(Meaning.FORM)

    if says_nothing_new:
        meaning = _short_answer(letter)
        is_premature = known.doubts and meaning is Meaning.YES
        return Guess(Meaning.UNCLEAR, known.draft, list(known.doubts)) if is_premature else Guess(meaning)
    draft = sketch.changes_from(standing)
    old_titles = {plan.title for plan in base.plans}
    is_a_change = not is_formal and all(plan.title in old_titles for plan in sketch.plans)
    is_unclear = is_a_change and any(doubt.topic in _NOT_UNDERSTOOD for doubt in sketch.doubts)
    is_unclear |= bool(base.plans) and any(doubt.topic is Topic.WHAT_CHANGE for doubt in sketch.doubts)
    if is_unclear or (sketch.doubts and draft == base.changes_from(standing)):
        return Guess(Meaning.UNCLEAR, known.draft, sketch.doubts)
    differences = list(sketch.differences(base)) if base.plans or base.explore else []
    return Guess(Meaning.DRAFT, draft, sketch.doubts, sketch.evidence, differences)


def _is_sure(command: Command, base: Sketch) -> bool:
    """Amid prose, a line is an order if it is in capitals or would work as one."""
    is_legal = not amend(Orders(), Reading([command]), base.view).faults
    return form.is_formal(command, base) and (is_legal or commands.is_shouted(command))


def _as_answered(base: Sketch, letter: Letter, known: Background) -> Sketch | None:
    """Return the turn as `no`, `2`, `the second one` or `neither` leaves it, if that answers a question."""
    sketch, meaning, topics = base.copy(), _short_answer(letter), {each.topic: each for each in known.doubts}
    is_yes_or_no = known.draft and meaning in (Meaning.YES, Meaning.NO)
    if is_yes_or_no and topics.keys() <= YES_OR_NO:
        if meaning is Meaning.YES and Topic.WHETHER_ITEM in topics:
            label, name = topics[Topic.WHETHER_ITEM].about
            for plan in (each for each in sketch.plans if known.view.rules.label(each.number) == label):
                sketch.give(plan, name)
        return sketch
    is_bare = letter.is_only("bare_answer")
    number = next(iter(letter.numbers(letter.whole)), 0) if is_bare else 0
    is_an_amount = number or (is_bare and letter.says("all_that_is_left"))
    may_point = letter.is_terse and meaning is Meaning.TALK
    chosen = sketch.plan(number) or (Reader(letter, sketch).pointed_at(letter.whole) if may_point else None)
    unfunded = [plan for plan in sketch.plans if not plan.effort]
    # A number could answer several questions, so it is taken for the first that it fits.
    for asked in known.doubts:
        if asked.topic is Topic.HOW_MUCH and len(unfunded) == 1 and is_an_amount:
            unfunded[0].effort = number or max(sketch.effort_left, 0)
        elif asked.topic is Topic.WHICH_ACTION and asked.about and chosen:
            sketch.give(chosen, asked.about[0])
        elif asked.topic is Topic.WHICH_HEX and is_bare and letter.says("neither") and sketch.plans:
            sketch.explore = None
        elif asked.topic is Topic.WHICH_HEX and len(asked.about) == 1 and is_yes_or_no:
            sketch.explore = asked.about[0] if meaning is Meaning.YES else None
        else:
            continue
        sketch.doubts = [each for each in known.doubts if each is not asked]
        return sketch
    return None


def _agree(sketch: Sketch, exact: Sketch, base: Sketch) -> bool:
    """Only what both readings make of a message is entered unasked."""

    def handovers(of: Sketch) -> list[Verb]:
        return sorted(command.verb for command in of.commands)

    def titles_kept(of: Sketch) -> list[bool]:
        return [(new := of.plan(old.number)) is not None and new.title == old.title for old in base.plans]

    has_same_dice = sketch.outline == exact.outline and handovers(sketch) == handovers(exact)
    return has_same_dice and titles_kept(sketch) == titles_kept(exact) and not sketch.doubts


def _is_better_than_a_refusal(
    sketch: Sketch, exact: Sketch, base: Sketch, reading: Reading, *, is_formal: bool
) -> bool:
    """A fault that the guess would only leave out must be told, such as a die that is not on the sheet."""
    typed = [each for each in reading.instructions if isinstance(each, TypedAction)]
    is_unnumbered = base.plans and any(each.number is None and each.is_filled_in for each in typed)
    changed = [plan for plan in exact.plans if plan != base.plan(plan.number)]
    has_unknown_die = any(
        len(name.split()) <= _LONGEST_NAME and name.istitle() and not form.items_in(name, base.view)
        for plan in changed
        for name in exact.strangers_in(plan)
    )
    if is_unnumbered or has_unknown_die or (is_formal and sketch.outline == exact.outline):
        return False
    return sketch != base or (
        bool(typed) and all(base.plan(each.number) and not each.title for each in typed)
    )


def _short_answer(letter: Letter) -> Meaning:
    """Return what a message that changes nothing says: yes, no, pass and the like, or only talk."""
    said = [each for each in letter.sentences if not cues.is_only("courtesies", letter.say(each))]
    if not said:
        return Meaning.TALK
    first = letter.say(said[0])
    if any(not letter.asks(span.start) for span in meant(letter, "pass")):
        return Meaning.PASS
    if cues.opens("undo", first):
        return Meaning.UNDO
    if letter.asks(said[0].start):
        return Meaning.TALK
    if cues.opens("forget_draft", first):
        return Meaning.FORGET_DRAFT
    if cues.opens("yes", first):
        objects = any(letter.has("objection", each) and not letter.asks(each.start) for each in said[:3])
        return Meaning.NO if objects else Meaning.YES
    return Meaning.NO if cues.opens("no", first) else Meaning.TALK
