"""Choosing which steps to believe. Each set of them makes a turn, and the budget is the check."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations, count, pairwise

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import names_in
from rules.tempest.guessing.reader import Reader
from rules.tempest.guessing.signs import holding, meant
from rules.tempest.guessing.sketch import Doubt, Topic
from rules.tempest.guessing.steps import THE_REST, Step, Steps, signs_of
from rules.tempest.guessing.weighing import Claim, Clue, Option, choose

Turn = tuple[tuple[int, int, bool], ...]  # Each Action's number and Effort, and whether it is new.

_MOST_WEIGHED = 12
_MOST_CHANGES = 4


def believed(reader: Reader) -> tuple[list[Step], Turn]:
    """Return the steps that the writer most likely means, and the turn that they make."""
    readings = possible_turns(reader)
    verdict = choose(list(readings))
    steps = readings[verdict.best]
    disputed = {step.claim for step in steps} ^ {step.claim for step in readings[verdict.rival]}
    if any(step.new for step in steps):
        reader.choices.append((verdict.certainty, Doubt(Topic.HOW_MUCH)))
    elif disputed and reader.is_follow_up:
        claim = max(disputed, key=lambda each: (each.weight, each.span.start))
        reader.choices.append((verdict.certainty, reader.what_changes(claim.span)))
    elif disputed:
        reader.choices.append((verdict.certainty, Doubt(Topic.WHICH_PLAN)))
    return steps, verdict.best.outcome


def possible_turns(reader: Reader) -> dict[Option[Turn], list[Step]]:
    # `Remove all my red lines` drops no Action.
    letter = reader.letter
    possible = (each for each in Steps(reader) if not letter.has("lifting", letter.clause(each.claim.span)))
    steps = sorted(possible, key=lambda each: (not each.is_plain, -each.claim.weight))
    steps = sorted(steps[:_MOST_WEIGHED], key=lambda each: (bool(each.new), each.claim.span.start))
    pairs = {pair: _together(letter, *pair) for pair in combinations(steps, 2)}
    plain = [step for step in steps if step.is_plain]
    plain = plain if _is_complete(reader, plain) and _carry_out(reader, plain) else []
    most = max(len(plain), _MOST_CHANGES if reader.is_follow_up else letter.view.rules.actions)
    whole, readings = _Whole(reader), {}
    for some in chain.from_iterable(combinations(steps, size) for size in range(most + 1)):
        if (
            all(step in some for step in plain)
            and _is_complete(reader, some)
            and (made := _carry_out(reader, some))
        ):
            turn, numbered = made
            claims = [step.claim for step in some] + [pairs[pair] for pair in pairwise(some)]
            readings[Option(turn, claims + whole.claims(some, turn))] = numbered
    return readings


def _is_complete(reader: Reader, steps: Sequence[Step]) -> bool:
    """An Action is replaced only by another, and in a first letter `the rest` is no amount by itself."""
    if reader.is_follow_up:
        is_replacing = any(step.name == "replace" for step in steps)
        return not (is_replacing and reader.letter.view.rules.effort) or any(step.new for step in steps)
    spans = [step.claim.span for step in steps if step.new == (THE_REST,)]
    return not 0 < len(spans) == len(steps) or reader.letter.has("everything", spans[0])


def _carry_out(reader: Reader, steps: Sequence[Step]) -> tuple[Turn, list[Step]] | None:
    """Return the turn that the steps make, and the steps with their Actions' numbers, unless they clash."""
    rules, changed = reader.letter.view.rules, [number for step in steps for number in step.changes]
    if len(changed) > len(set(changed)):
        return None
    efforts = {plan.number: plan.effort for plan in reader.sketch.plans if plan.number not in changed}
    efforts |= {number: effort for step in steps for number, effort in step.changes.items() if effort}
    kept, numbered = set(efforts), []
    for step in steps:
        for effort in step.new:
            number = next(each for each in chain([step.number], count(1)) if each and each not in efforts)
            efforts[number] = effort
        numbered.append(replace(step, number=number) if step.amount else step)
    takers = [number for number, effort in efforts.items() if effort == THE_REST]
    left = rules.budget - sum(max(effort, 0) for effort in efforts.values())
    most = max(rules.actions, len(reader.sketch.plans))  # A faulty draft may already have too many.
    if len(efforts) > most or (takers and left < 1) or (takers[1:] and left != len(takers)):
        return None
    efforts |= {number: left // len(takers) for number in takers}
    return tuple((number, efforts[number], number not in kept) for number in sorted(efforts)), numbered


class _Whole:
    """What speaks for or against a turn as a whole: its letter, its total and where its dice are named."""

    def __init__(self, reader: Reader) -> None:
        letter, self.rules = reader.letter, reader.letter.view.rules
        table = "changed turn" if reader.is_follow_up else "turn"
        manner = "tersely" if letter.is_terse else "at length"
        held = {name for plan in reader.sketch.plans for name in plan.dice}
        dice = (span for span in reader.likely if not held.issuperset(names_in(letter, span)))
        self.paragraphs_of_dice = len({letter.line(span.start).paragraph for span in dice})
        said = {cue: letter.says(cue) for cue in cues.TABLES["signs"]["anywhere"].split()}
        said |= {"has a hex": bool(meant(letter, "hex")), "has no dice": not self.paragraphs_of_dice}
        self.is_changed = Claim.of(table, manner, *holding(said))
        self.has_dice_for_each = Claim.of(table, "an Action for each paragraph of dice")
        self.spends_all = Claim.of(table, "spends all")
        self.overspends = Claim.of(table, f"overspends {manner}")
        on_purpose = holding({"on purpose": letter.says("leaves_effort")})
        spare = [Clue(("unspent",), signs_of(reader, each), each.span) for each in reader.amounts]
        self.leaves_some = [
            Claim.of(table, f"leaves some {manner}", *on_purpose),
            Claim([Clue((), ()), *spare]),
        ]

    def claims(self, steps: Sequence[Step], turn: Turn) -> list[Claim]:
        if not (steps and self.rules.effort):
            return []
        over = sum(effort for _, effort, _ in turn) - self.rules.budget
        found = self.leaves_some if over < 0 else [self.overspends if over else self.spends_all]
        if 1 < len(turn) == self.paragraphs_of_dice:
            found = [*found, self.has_dice_for_each]
        return [self.is_changed, *found]


def _together(letter: Letter, one: Step, other: Step) -> Claim:
    """A turn's Actions tend to follow one another, each with dice and a story of its own."""
    first, second = one.claim.span, other.claim.span
    line, next_line = letter.line(first.start), letter.line(second.start)
    if not (one.amount and other.amount):
        ways = {"": True, " in one line": line is next_line, " by the same words": first == second}
        return Claim.of("pair", *(f"{one.name} then {other.name}{way}" for way in holding(ways)))
    between = range(first.stop, second.start)
    signs = {
        f"{min(next_line.paragraph - line.paragraph, 4)} paragraphs on": True,
        "dice between, in one line": line is next_line and letter.has("item", between),
        "dice in both": line is not next_line
        and all(letter.has("item", each.words) for each in (line, next_line)),
    }
    return Claim.of("pair", "new then new", *holding(signs))
