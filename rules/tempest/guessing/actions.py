"""Making, dropping and funding Actions, in the order that a letter speaks of them. The last word wins."""

from collections.abc import Callable
from functools import partial

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Amount, Share, is_correction, meant
from rules.tempest.guessing.letter import overlap
from rules.tempest.guessing.parts import Part
from rules.tempest.guessing.reader import HALF, Reader
from rules.tempest.guessing.sketch import Plan, Topic
from rules.tempest.guessing.things import ACTION, ITEM, KIND, NUMBERS

_MOST = 0.6  # An Action is dropped only by words that are mostly its own.


class Allotment:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.letter, self.sketch = reader, reader.letter, reader.sketch
        self.budget = self.letter.view.rules.budget
        self.freed = 0  # The Effort of the Actions that this letter drops.
        self.dropped_at: range | None = None  # Until a new Action takes the place.

    def read(self) -> None:
        steps: list[tuple[int, Callable[[], None]]] = [
            (part.funding.start, partial(self._fund, part)) for part in self.reader.parts
        ]
        for cue, step in (("start_over", self._start_over), ("drop", self._drop), ("swap", self._swap)):
            steps += [(span.start, partial(step, span)) for span in meant(self.letter, cue)]
        for _, run in sorted(steps, key=lambda each: each[0]):
            run()
        self._replace_the_dropped()
        self._share_out()

    def _fund(self, part: Part) -> None:
        amount = part.amount
        if amount and self._move(part, amount):
            return
        part.plan = plan = self._numbered(part, part.number) if part.number else self._unnumbered(part)
        self.reader.focus = plan or self.reader.focus
        if plan is None or amount is None:
            return
        if amount.share is Share.ALL and is_correction(self.letter, amount.span):
            self.sketch.plans = [
                each for each in self.sketch.plans if each is plan or not self.reader.is_new(each)
            ]
        plan.effort = self._effort(plan, amount)
        if plan.effort <= 0:
            self.sketch.drop(plan)
        self.reader.heard(amount.span)

    def _effort(self, plan: Plan, amount: Amount) -> int:
        letter, left = self.letter, self.sketch.effort_left
        if amount.share is Share.ALL:
            return self.budget
        if amount.share is Share.FREED:
            return plan.effort + (self.freed or left)
        if amount.share is Share.REST:
            # With nothing spent before it, `the rest` means that some Action has been missed.
            if left == self.budget and not (self.freed or letter.has("everything", amount.span)):
                self.sketch.ask(Topic.HOW_MUCH)
            return plan.effort + left
        is_more = (
            letter.has("more", amount.span)
            or letter.precedes("add", amount.span)
            or amount.share is Share.ONE
        )
        return amount.number + (plan.effort if is_more and not self.reader.is_new(plan) else 0)

    def _numbered(self, part: Part, number: int) -> Plan | None:
        """A heading with a title of its own replaces the Action of that number."""
        letter, reader, plan = self.letter, self.reader, self.sketch.plan(number)
        words = overlap(letter.sentence(part.anchor.start), part.span)
        is_titled = part.is_headed and (letter.has("titled", words) or not letter.places(ACTION, part.anchor))
        if plan is None:
            return self._make(part, number) if is_titled or part.amount else None
        title = range(part.anchor.stop, words.stop)
        is_another = len(letter.topic(title)) > 1 and reader.pointed_at(title) is not plan
        is_titled &= letter.is_terse or bool(part.amount) or letter.has("introducing", words)
        if is_titled and is_another and not (reader.is_new(plan) or letter.has("change_verb", title)):
            return self._make(part, number, plan.effort)
        return plan

    def _unnumbered(self, part: Part) -> Plan | None:
        letter, reader, amount = self.letter, self.reader, part.amount
        if amount is None or not (self.sketch.plans and letter.view.rules.effort):
            return self._make(part)
        words = overlap(letter.sentence(amount.span.start), part.span)
        if unfunded := [plan for plan in self.sketch.plans if not plan.effort]:
            named = reader.pointed_at(letter.clause(amount.span), HALF, unfunded)
            if named or not letter.topic(range(part.span.start, words.stop)):
                return named or unfunded[0]
        fits = 0 < amount.number <= self.sketch.effort_left
        if not reader.is_change(amount.span) and amount.share is not Share.FREED:
            return self._make(part)
        if fits and letter.has("another", words):
            return self._make(part)
        return self._changed(part, amount, words, fits=fits)

    def _changed(self, part: Part, amount: Amount, words: range, *, fits: bool) -> Plan | None:
        """Return the Action whose Effort is being changed, or a new one if the words are about no other."""
        letter, reader, plans = self.letter, self.reader, self.sketch.plans
        clause, share = letter.clause(amount.span), HALF * fits
        if pointed := reader.pointed_at(clause, share) or reader.pointed_at(words, share):
            return pointed
        has_story = bool(letter.topic(words))
        starts_a_line = part.span.start <= letter.line(amount.span.start).words.start
        if fits and (has_story or (starts_a_line and len(letter.topic(part.span)) > 2)):
            return self._make(part)
        if (implied := reader.focus or (None if plans[1:] else plans[0])) and (
            not has_story or letter.has("it", clause)
        ):
            return implied
        if has_story:
            return self._make(part)
        self.sketch.ask(Topic.WHICH_ACTION)
        return None

    def _spent_from(self, place: int) -> int:
        later = [part.amount for part in self.reader.parts if part.amount and part.funding.start >= place]
        return (
            self.budget
            if any(each.share is Share.REST for each in later)
            else sum(each.number for each in later)
        )

    def _make(self, part: Part, number: int | None = None, effort: int = 0) -> Plan:
        kinds = self.letter.places(KIND, range(part.anchor.stop))
        kind = self.letter.words[kinds[-1]].value if kinds else None
        self.dropped_at = None
        return self.reader.make(part, number or self.sketch.free_number(kind), effort)

    def _move(self, part: Part, amount: Amount) -> bool:
        """Carry out `move one from the vault to the tavern`, and say whether it was that."""
        letter, reader, span = self.letter, self.reader, amount.span
        if not (letter.precedes("move", span) and letter.follows("from", span)):
            return False
        source, goal = letter.split(letter.rest(span), "onto")
        giver = reader.pointed_at(overlap(source, letter.clause(span)))
        if giver is None or giver.effort < amount.number:
            self.sketch.ask(Topic.WHICH_ACTION)
            return True
        giver.effort -= amount.number
        if not giver.effort:
            self.sketch.drop(giver)
        taker = None if letter.has("another", goal) else reader.pointed_at(goal, HALF)
        if taker is None and letter.topic(goal):
            part.anchor, part.span = goal[:1], range(goal.start, part.span.stop)
            taker = self._make(part)
        if taker:
            part.plan, taker.effort = taker, taker.effort + amount.number
        reader.heard(span, taker)
        return True

    def _clear(self) -> None:
        self.sketch.plans, self.reader.new, self.reader.focus = [], [], None

    def _start_over(self, span: range) -> None:
        is_restated = self._spent_from(span.start) >= self.budget
        is_a_cancellation = not (self.reader.new or self.letter.has("new_plan", span))
        if self.sketch.plans and (is_restated or is_a_cancellation):
            if not (self.reader.parts or self.letter.has("actions", span)):
                self.sketch.explore = None
            self._clear()
            self.reader.heard(span)

    def _drop(self, span: range) -> None:
        letter, reader, clause = self.letter, self.reader, self.letter.clause(span)
        words = (
            range(clause.start, span.start) if letter.has("dropped", span) else range(span.stop, clause.stop)
        )
        words = range(words.start, letter.split(words[1:], "after_an_object")[0].stop)
        plan = self._object(span, words) if words else None
        if plan is None or (reader.is_new(plan) and not is_correction(letter, span)):
            return
        if letter.has("replace", span) and not (
            letter.follows("replacement", words) and letter.topic(letter.rest(words))
        ):
            return
        self.sketch.drop(plan)
        self.freed, self.dropped_at, reader.focus = (
            self.freed + plan.effort,
            range(span.start, words.stop),
            None,
        )
        reader.heard(span)

    def _object(self, verb: range, words: range) -> Plan | None:
        """Return the Action that `scrap` or the like is followed by, unless that is a die or an amount."""
        letter, plans = self.letter, self.sketch.plans
        if letter.has("not_an_action", words) or letter.follows("to_a_number", words):
            return None
        if kinds := letter.places(KIND, words):
            numbers = letter.view.rules.numbers_of(letter.words[kinds[0]].value)
            plans = [plan for plan in plans if plan.number in numbers]
        if len(plans) == 1 and (kinds or cues.is_only("the_action", letter.say(words))):
            return plans[0]
        if cues.is_only("it", letter.say(words)) and not (self.reader.new or letter.has("replace", verb)):
            words = range(letter.line(verb.start).words.start, verb.start)[-30:]
            return None if letter.has("not_an_action", words) else self.reader.pointed_at(words)
        return self.reader.pointed_at(words, _MOST)

    def _replace_the_dropped(self) -> None:
        """`Instead of the mint I'll rob the bank` gives the new Action the Effort of the old."""
        letter, reader, at = self.letter, self.reader, self.dropped_at
        if at is None or self.sketch.effort_left < self.freed:
            return
        rest = range(at.stop, letter.line(at.start).words.stop)
        if letter.topic(rest) and (letter.has("replace", at) or letter.has("instead", rest)):
            part = Part(rest[:1], span=rest)
            reader.parts = [
                *(each for each in reader.parts if each.amount and each.span.start < at.start),
                part,
            ]
            part.plan = self._make(part, effort=self.freed)
            reader.understood.update(map(letter.sentence, rest))

    def _swap(self, span: range) -> None:
        letter, reader, sentence = self.letter, self.reader, self.letter.sentence(span.start)
        numbers = [letter.words[place].number for place in letter.places(ACTION, sentence)]
        pair = [plan for plan in self.sketch.plans if plan.number in numbers or len(numbers) != 2]
        if len(pair) != 2 or not reader.is_change(span) or sentence in reader.understood:
            return
        if letter.has("numbers", letter.clause(span)):
            pair[0].effort, pair[1].effort = pair[1].effort, pair[0].effort
        elif letter.has("gear", sentence) and not letter.places(ITEM, sentence):
            pair[0].dice, pair[1].dice = pair[1].dice, pair[0].dice
        else:
            return
        reader.understood.update(letter.sentence(each.start) for each in letter.find("swap"))

    def _share_out(self) -> None:
        """`One each` and `split 2/1` fund the Actions that have no Effort of their own."""
        letter, plans = self.letter, self.sketch.plans
        for span in meant(letter, "shares") if plans else ():
            numbers = [NUMBERS[word] for word in letter.say(span).split() if word in NUMBERS]
            numbers = [1] * len(plans) if letter.has("each", span) else numbers
            is_wanted = self.reader.is_change(span) or not all(plan.effort for plan in plans)
            if is_wanted and len(numbers) == len(plans) and sum(numbers) <= self.budget:
                for plan, effort in zip(plans, numbers, strict=True):
                    plan.effort = effort
                self.reader.heard(span)
