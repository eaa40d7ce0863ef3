"""One letter, the turn that is being worked out from it, and which Action any of its words are about."""

from functools import cache, cached_property

from rules.tempest.guessing.amounts import find_amounts, plainly_spent
from rules.tempest.guessing.letter import Letter, overlap
from rules.tempest.guessing.mentions import asked_for, likely_dice
from rules.tempest.guessing.parts import Part, title_of
from rules.tempest.guessing.signs import around, holding, is_idle, near, nearest
from rules.tempest.guessing.sketch import Doubt, Plan, Sketch, Topic
from rules.tempest.guessing.things import ACTION, ITEM, KIND

HALF = 0.5
_NEAR = 60  # Words.


class Reader:
    def __init__(self, letter: Letter, sketch: Sketch) -> None:
        self.letter, self.sketch = letter, sketch
        self.is_follow_up = bool(sketch.plans)
        self.old = sketch.copy().plans  # The Actions as they were before this letter.
        self.parts: list[Part] = []
        self.new: list[Plan] = []  # The Actions that this letter makes.
        self.understood: set[range] = set()  # The sentences that something was made of.
        self.choices: list[tuple[float, Doubt]] = []  # How sure each is, and what would settle it.
        self.signs = cache(lambda span: around(letter, span))
        self.amounts = find_amounts(letter)
        self.spent = plainly_spent(letter, self.amounts)
        self.asked, self.likely = asked_for(letter), likely_dice(letter)

    @cached_property
    def _topics(self) -> dict[int, tuple[set[str], set[str]]]:
        """Return the story words of each Action's title, and of all of it, by its number."""
        topics, view = {}, self.letter.view
        for plan in self.old:
            title, rest = (Letter(text, view).whole_topic for text in (plan.title, plan.description))
            topics[plan.number] = (title, title | rest)
        return topics

    def make(self, part: Part, number: int, effort: int = 0) -> None:
        letter = self.letter
        plan = part.plan = Plan(number, title_of(letter, part), effort or int(not letter.view.rules.effort))
        self.sketch.put(plan)
        self.new.append(plan)
        sentences = (
            overlap(letter.sentence(place), part.span) for place in (part.span.start, part.anchor.start)
        )
        title = set[str]().union(*map(letter.topic, sentences))
        # What follows the last Action's Effort may be about any of them.
        stop = letter.line(part.funding.start).words.stop if part is self.parts[-1] else part.span.stop
        self._topics[number] = (title, title | letter.topic(range(part.span.start, stop)))
        self.heard(part.anchor)

    def is_new(self, plan: Plan | None) -> bool:
        return any(plan is each for each in self.new)

    def heard(self, span: range) -> None:
        self.understood.add(self.letter.sentence(span.start))

    def what_changes(self, span: range) -> Doubt:
        words = self.letter.quote(self.letter.sentence(span.start))
        return Doubt(Topic.WHAT_CHANGE, (" ".join(words.split())[:200],))

    def new_story(self, span: range) -> set[str]:
        """Return the story words that no Action has."""
        return self.letter.topic(span).difference(*(every for _, every in self._topics.values()))

    def funds_a_new_plan(self, amount: range) -> bool:
        """Say whether a terse change spends this Effort on something that no Action is about."""
        letter, clause = self.letter, self.letter.clause(amount)
        # While Effort moves among several Actions, a new word is often another name for one of them.
        is_moving = len(self.old) > 1 and (letter.says("reshuffling") or len(letter.find("number")) > 1)
        is_moving &= not letter.follows("on_doing", amount)
        if is_moving or not (self.is_follow_up and letter.is_terse) or is_idle(letter, amount):
            return False
        if letter.follows("spent_on", amount) and not letter.topic(range(clause.start, amount.start)):
            words, story = clause, range(amount.stop, clause.stop)
        else:  # As in `Fishing, 2 Effort`.
            words = letter.sentence(amount.start)
            has_a_plan = len(letter.topic(words)) > 1 or self.sketch.effort_left > 0
            is_bare = clause == amount and has_a_plan and not letter.has("not_a_plan", words)
            story = range(words.start, amount.start) if is_bare else range(0)
        if any(place in words for plan in self.sketch.plans for place in self.naming(plan)):
            return False
        return bool(letter.topic(story)) and (self.sketch.effort_left > 0 or not self.pointed_at(words))

    def pointed_at(self, span: range, share: float = 0) -> Plan | None:
        """Return the one Action that the words name, or with which they have this share of their story."""
        plans = self.sketch.plans
        if len(named := {self.letter.words[place].number for place in self.letter.places(ACTION, span)}) == 1:
            return self.sketch.plan(named.pop())
        words, scores = self.letter.topic(span), []
        for plan in plans:
            title, every = (words & topic for topic in self._topics[plan.number])
            scores.append(2 * len(title) + len(every) if len(every) >= share * len(words) else 0)
        best = max(scores, default=0)
        return plans[scores.index(best)] if best and scores.count(best) == 1 else None

    def subject(self, span: range) -> Plan | None:
        """Return the Action that is named with these words, or else before them in their line."""
        letter, sentence = self.letter, self.letter.sentence(span.start)
        if len(self.sketch.plans) == 1:
            return self.sketch.plans[0]
        line = letter.line(span.start).words
        widening = (
            letter.clause(span),
            range(sentence.start, span.start),
            sentence,
            letter.sentence(max(sentence.start - 1, line.start)),
            range(line.start, span.start),
            letter.introduction(span.start),
        )
        return next(filter(None, map(self.pointed_at, widening)), None)

    def owner(self, span: range) -> Plan | None:
        """Return the Action that these words belong to, by where they stand or else by what they say."""
        letter, part = self.letter, self.part_around(span)
        if part and not letter.places(ACTION, letter.clause(span)):
            is_near = letter.line(span.start).paragraph <= letter.line(part.funding.start).paragraph
            if is_near or not self._is_in_a_summary(part):
                return part.plan
        return self.subject(span)

    def part_around(self, span: range) -> Part | None:
        return next((part for part in reversed(self.parts) if span.start in part.span), None)

    def is_early(self, span: range) -> bool:
        """Say whether the words come before every Action that the letter makes."""
        return bool(self.parts) and span.start < self.parts[0].span.start

    def _is_in_a_summary(self, part: Part) -> bool:
        """Say whether another Action is in the same paragraph, so that what follows may be about either."""
        paragraph = self.letter.line(part.anchor.start).paragraph
        others = (each for each in self.parts if each.plan is not part.plan)
        return any(self.letter.line(each.anchor.start).paragraph == paragraph for each in others)

    def naming(self, plan: Plan) -> set[int]:
        """Return the places that give the Action's number, its kind or a word of its title."""
        letter, plans = self.letter, self.sketch.plans
        kind, _ = letter.view.rules.kind_of(plan.number)
        places = {at for at in letter.places(ACTION) if letter.words[at].number == plan.number}
        places |= {at for at in letter.places(KIND) if letter.words[at].value == kind}
        for cue, meant in (("the_former", plans[0]), ("the_latter", plans[-1])):
            places |= {span.start for span in letter.find(cue) if plan is meant}
        return places | letter.about(self._topics[plan.number][0])


class Links:
    """The signs that some words are about one Action and not another, as the turn now stands."""

    def __init__(self, reader: Reader, plan: Plan) -> None:
        self.reader, self.plan = reader, plan
        own = reader.naming(plan)
        others = {at for each in reader.sketch.plans if each is not plan for at in reader.naming(each)}
        named = {at: reader.letter.words[at].items[0].name for at in reader.letter.places(ITEM)}
        self.dice = [range(at, at + 1) for at, name in named.items() if name in plan.dice]
        self.names, self.other_names = (
            [range(at, at + 1) for at in sorted(places)] for places in (own - others, others - own)
        )

    def signs(self, span: range) -> list[str]:
        reader, plan, letter = self.reader, self.plan, self.reader.letter
        owner, subject = reader.owner(span) if reader.part_around(span) else None, reader.subject(span)
        dice = [each for each in self.dice if each.start not in span]
        found = holding(
            {
                "the only Action": len(reader.sketch.plans) == 1,
                "has no Effort": not plan.effort,
                "in its part": owner is plan,
                "in another's part": owner and owner is not plan,
                "its clause": reader.pointed_at(letter.clause(span)) is plan,
                "its sentence": reader.pointed_at(letter.sentence(span.start)) is plan,
                "its subject": subject is plan,
                "another's subject": subject and subject is not plan,
                "in a line with its die": any(each.start in letter.line(span.start).words for each in dice),
                "sent onto it": self.is_sent("onto_it", span, self.names),
                "sent onto another": self.is_sent("onto_it", span, self.other_names),
            }
        )
        sides = zip(("last", "next"), nearest(span, self.names), nearest(span, self.other_names), strict=True)
        for side, own, other in sides:
            gap = abs(own.start - span.start)
            if own and gap < _NEAR and not (other and abs(other.start - span.start) <= gap):
                found.append(f"its name is {side}")
        places = {
            "its name": self.names,
            "another's name": self.other_names,
            "its Effort": [each.funding for each in reader.parts if each.plan is plan],
            "another's Effort": [each.funding for each in reader.parts if each.plan is not plan],
        }
        return found + [sign for name, spans in places.items() for sign in near(letter, span, name, spans)]

    def is_sent(self, way: str, span: range, names: list[range]) -> bool:
        """Say whether the rest of the sentence has one of these names after the cue `onto_it` or `off_it`."""
        letter = self.reader.letter
        return any(each.start in letter.rest(span) and letter.precedes(way, each) for each in names)
