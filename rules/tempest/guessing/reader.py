"""One letter, the turn that is being worked out from it, and which Action any of its words are about."""

from rules.tempest.guessing.evidence import is_correction
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.parts import Part, title_of
from rules.tempest.guessing.sketch import Plan, Sketch
from rules.tempest.guessing.things import ACTION

HALF = 0.5


class Reader:
    def __init__(self, letter: Letter, sketch: Sketch) -> None:
        self.letter, self.sketch = letter, sketch
        self.is_follow_up = bool(sketch.plans)
        self.old = sketch.copy().plans  # The Actions as they were before this letter.
        self.parts: list[Part] = []
        self.new: list[Plan] = []  # The Actions that this letter makes.
        self.understood: set[range] = set()  # The sentences that something was made of.
        self.focus: Plan | None = None  # The Action that `it` would mean.
        # By an Action's number: the story words of its title, and of all of it.
        self._topics: dict[int, tuple[set[str], set[str]]] = {}
        for plan in sketch.plans:
            title, rest = (Letter(text, letter.view).whole_topic for text in (plan.title, plan.description))
            self._topics[plan.number] = (title, title | rest)

    def make(self, part: Part, number: int, effort: int = 0) -> Plan:
        letter = self.letter
        plan = Plan(number, title_of(letter, part), effort or int(not letter.view.rules.effort))
        self.sketch.put(plan)
        self.new.append(plan)
        sentences = (
            overlap(letter.sentence(place), part.span) for place in (part.span.start, part.anchor.start)
        )
        title = set[str]().union(*map(letter.topic, sentences))
        # What follows the last Action's Effort may be about any of them.
        stop = letter.line(part.funding.start).words.stop if part is self.parts[-1] else part.span.stop
        self._topics[number] = (title, title | letter.topic(range(part.span.start, stop)))
        self.heard(part.anchor, plan)
        return plan

    def is_new(self, plan: Plan | None) -> bool:
        return any(plan is each for each in self.new)

    def stands(self, plan: Plan | None) -> bool:
        return any(plan is each for each in self.sketch.plans)

    def is_change(self, span: range) -> bool:
        return not self.new or is_correction(self.letter, span)

    def heard(self, span: range, plan: Plan | None = None) -> None:
        self.understood.add(self.letter.sentence(span.start))
        self.focus = plan or self.focus

    def pointed_at(self, span: range, share: float = 0, among: list[Plan] | None = None) -> Plan | None:
        """Return the one Action that the words name, or with which they have this share of their story."""
        plans = self.sketch.plans if among is None else among
        if len(named := {self.letter.words[place].number for place in self.letter.places(ACTION, span)}) == 1:
            return self.sketch.plan(named.pop())
        words, scores = self.letter.topic(span), []
        for plan in plans:
            title, every = (words & topic for topic in self._topics[plan.number])
            scores.append(2 * len(title) + len(every) if len(every) >= share * len(words) else 0)
        best = max(scores, default=0)
        return plans[scores.index(best)] if best and scores.count(best) == 1 else None

    def part_around(self, span: range) -> Part | None:
        return next((part for part in reversed(self.parts) if span.start in part.span), None)

    def heart(self, part: Part) -> range:
        """Return the part's words as far as the end of the paragraph that has its Effort."""
        paragraph = self.letter.line(part.funding.start).paragraph
        stop = max(line.words.stop for line in self.letter.lines if line.paragraph == paragraph)
        return overlap(part.span, range(max(stop, part.story.stop)))

    def is_early(self, span: range) -> bool:
        """Say whether the words come before every Action that the letter makes."""
        return bool(self.new) and span.start < self.parts[0].span.start

    def owner(self, span: range) -> Plan | None:
        """Return the Action that these words belong to, by what they say or else by where they stand."""
        letter, part, clause = self.letter, self.part_around(span), self.letter.clause(span)
        if len(self.sketch.plans) == 1:
            return self.sketch.plans[0]
        if letter.places(ACTION, clause):
            return self.pointed_at(clause)
        if part and self.stands(part.plan) and (placed := self._by_place(part, span)):
            return placed
        sentence, line = letter.sentence(span.start), letter.line(span.start).words
        above = letter.line(max(line.start - 1, 0))
        widening = (
            clause,
            sentence,
            above.words if above.is_title else clause,
            range(line.start, sentence.stop),
            line,
        )
        pointed = next(filter(None, map(self.pointed_at, widening)), None)
        return pointed or (
            part.plan if part and self.stands(part.plan) and not self._is_in_a_summary(part) else None
        )

    def _by_place(self, part: Part, span: range) -> Plan | None:
        """Return the part's Action, unless the words may well be about another."""
        letter, clause = self.letter, self.letter.clause(span)
        is_funded, is_aimed = part.funding.start in letter.sentence(span.start), letter.follows("aimed", span)
        is_near = letter.line(span.start).paragraph <= letter.line(part.funding.start).paragraph
        if self._is_in_a_summary(part) and part.funding.start not in clause and (is_aimed or not is_funded):
            return self.pointed_at(clause, HALF) or (
                part.plan if is_near and (is_funded or self.is_new(part.plan)) else None
            )
        return part.plan if is_funded or (self.is_new(part.plan) and (is_near or not is_aimed)) else None

    @property
    def is_summarised(self) -> bool:
        return any(map(self._is_in_a_summary, self.parts))

    def _is_in_a_summary(self, part: Part) -> bool:
        """Say whether another Action is in the same paragraph, so that what follows may be about either."""
        paragraph = self.letter.line(part.anchor.start).paragraph
        others = (each for each in self.parts if each.plan is not part.plan)
        return any(self.letter.line(each.anchor.start).paragraph == paragraph for each in others)
