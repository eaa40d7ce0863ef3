"""Each thing that a letter may be doing with the turn's Effort, and the clues that it is."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from rules.tempest.guessing.amounts import Amount, Share, Wording
from rules.tempest.guessing.dice import exchanges
from rules.tempest.guessing.parts import number_of
from rules.tempest.guessing.reader import Links, Reader
from rules.tempest.guessing.signs import holding, is_idle, is_recalled, meant, near
from rules.tempest.guessing.sketch import Plan
from rules.tempest.guessing.weighing import Claim, Clue
from rules.tempest.parsing.instructions import Field

THE_REST = -1  # As an Action's Effort: whatever the others leave.
_MUCH_OF_ITS_STORY = 0.3


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    claim: Claim
    changes: dict[int, int] = field(default_factory=dict)  # The Effort of standing Actions. 0 drops one.
    new: tuple[int, ...] = ()  # The Effort of each new Action.
    amount: Amount | None = None  # The words that fund a single new Action.
    number: int | None = None  # That Action's number, if the letter gives it one.
    is_plain: bool = False  # It is asked for so briefly and plainly that it must be part of any reading.


def signs_of(reader: Reader, amount: Amount) -> list[str]:
    letter, span, wording = reader.letter, amount.span, amount.wording.name.lower()
    signs = {
        wording: True,
        f"{wording} {amount.share.name.lower()}": True,
        "says dice": letter.has("pool", span),
        "says remaining": letter.has("remaining", span),
        "is a figure": any(map(str.isdigit, letter.say(span))),
        "is the budget": amount.number == letter.view.rules.effort,
    }
    if reader.is_follow_up:
        sentence = letter.sentence(span.start)
        signs |= {
            "of an old sentence": reader.pointed_at(sentence) is not None,
            "of an old story": reader.pointed_at(sentence, _MUCH_OF_ITS_STORY) is not None,
            "no new story in its line": len(reader.new_story(letter.line(span.start).words)) < 2,
        }
    return reader.signs(span) + holding(signs)


class Steps:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.letter, self.rules = reader, reader.letter, reader.letter.view.rules
        self.plans = reader.sketch.plans
        self.links = {plan.number: Links(reader, plan) for plan in self.plans}
        self.amounts = {each: signs_of(reader, each) for each in reader.amounts if self.rules.effort}
        stated = (each for each in self.amounts if each.wording is not Wording.FAINT)
        self.for_new_plans = [each for each in stated if reader.funds_a_new_plan(each.span)]

    def __iter__(self) -> Iterator[Step]:
        if self.rules.effort:
            yield from self._new_actions()
            yield from self._sharings()
        if self.plans:
            yield from self._changes_to_all()
        for plan in self.plans:
            yield from self._changes_to(plan)
            yield from self._transfers_from(plan) if self._may_be_relative() else ()

    def _may_be_relative(self) -> bool:
        """`Put 2 on the tavern` makes it 2. A terse letter adds or moves Effort only if it says so."""
        return not self.letter.is_terse or self.letter.says("by_how_much")

    def _cued(self, table: str, cue: str) -> list[Clue]:
        return [Clue(("meant", table), self.reader.signs(span), span) for span in self.letter.find(cue)]

    def _is_all_in(self, amount: Amount) -> bool:
        words = range(max(amount.span.start - 3, 0), amount.span.stop)
        return amount.number == self.rules.effort and self.letter.has("faint_all", words)

    def _new_actions(self) -> Iterator[Step]:
        letter, dice = self.letter, self.reader.likely
        firm = [each.span for each in self.amounts if each.wording is Wording.FIRM]
        names = sorted((name for each in self.links.values() for name in each.names), key=min)
        is_plain = letter.is_brief and not (self.plans or letter.says("needs_weighing"))
        plain = self.reader.spent if is_plain else self.for_new_plans
        for amount, own_signs in (*self.amounts.items(), *self._unstated(firm)):
            span, line = amount.span, letter.line(amount.span.start).words
            is_recollection = letter.is_brief and is_recalled(letter, span)
            if not amount.number or is_recollection or letter.precedes("wasted_before", span):
                continue
            signs = {
                "dice in its line": letter.has("item", line),
                "dice in the line above": letter.has("item", letter.line(max(line.start - 1, 0)).words),
                "likely dice in its line": any(each.start in line for each in dice),
                "no firm amount anywhere": not firm,
            }
            found = own_signs + holding(signs)
            for name, places in (("a firm amount", firm), ("a likely die", dice), ("an old name", names)):
                found += near(letter, span, name, places)
            tables = ("meant", "amount", "new", amount.wording.name.lower())
            clue = Clue((*tables, "another") if self.plans else tables, found, span)
            effort = THE_REST if amount.is_open else amount.number
            yield Step("new", Claim([clue]), {}, (effort,), amount, number_of(letter, span), amount in plain)

    def _unstated(self, firm: list[range]) -> Iterator[tuple[Amount, list[str]]]:
        """A line that has a plan but names no Effort may have whatever is left."""
        letter, funded = self.letter, {self.letter.line(span.start) for span in firm}
        for span in letter.find("instead_of_it") if self.plans else self.reader.likely:
            line = letter.line(span.start)
            if line not in funded and len(letter.topic(line.words)) > 1:
                funded.add(line)
                yield Amount(span, Share.REST, Wording.UNSTATED), self.reader.signs(span)

    def _sharings(self) -> Iterator[Step]:
        """`One each` and `split 2/1` fund several Actions at once."""
        for clue in self._cued("share out", "shares"):
            efforts = self.letter.numbers(clue.span)
            if self.letter.has("each", clue.span):
                share = max(min(efforts, default=1), 1) if self.letter.has("so_many_each", clue.span) else 1
                count = len(self.plans) or max(min(self.rules.actions, self.rules.effort // share), 2)
                efforts = [max(1, self.rules.effort // count)] * count
            if not self.plans and all(efforts):
                yield Step("share out", Claim([clue]), new=tuple(efforts))
            elif len(efforts) == len(self.plans) > 1:
                yield Step("share out", Claim([clue]), dict(zip(self.links, efforts, strict=True)))

    def _changes_to_all(self) -> Iterator[Step]:
        all_in = filter(self._is_all_in, self.amounts)
        afresh = [Clue(("all in", "all on a new"), self.amounts[each], each.span) for each in all_in]
        if clues := self._cued("start over", "start_over") + afresh:
            yield Step("start over", Claim(clues), dict.fromkeys(self.links, 0))
        efforts = [plan.effort for plan in reversed(self.plans)]
        clues = [] if exchanges(self.letter) else self._cued("swap", "swap")
        if clues and len(set(efforts)) == len(efforts) == 2:
            yield Step("swap", Claim(clues), dict(zip(self.links, efforts, strict=True)))

    def _changes_to(self, plan: Plan) -> Iterator[Step]:
        letter, links, budget = self.letter, self.links[plan.number], self.rules.effort
        droppings = list(self._droppings(plan))
        if replacings := [clue for clue in droppings if letter.has("replace", clue.span)]:
            is_plain = self._is_plain(plan, "replace")
            yield Step("replace", Claim(replacings), {plan.number: 0}, is_plain=is_plain)
        found = defaultdict[int, list[Clue]](list)  # The clues for each Effort that the Action might have.
        found[0] = [clue for clue in droppings if clue not in replacings]
        for amount in (each for each in self.amounts if each not in self.for_new_plans):
            span, number, signs = amount.span, amount.number, self.amounts[amount] + links.signs(amount.span)
            if letter.precedes("set_before", span) and self.reader.subject(span) is plan:
                signs.append("plainly")
            ways = (
                {"gain": plan.effort + number, "lose": plan.effort - number}
                if self._may_be_relative()
                else {}
            )
            for way, effort in {"set": number, **ways}.items():
                if not amount.is_open and 0 <= effort <= (number if way == "set" else budget):
                    found[effort].append(Clue(("meant", "change", "amount", way), signs, span))
            if amount.is_open:
                found[THE_REST].append(Clue(("meant", "change", "amount", "gain"), signs, span))
            if self._is_all_in(amount) and self.plans[1:]:
                clue = Clue(("meant", "change", "amount", "set", "all in"), signs, span)
                yield Step("all in", Claim([clue]), dict.fromkeys(self.links, 0) | {plan.number: budget})
        for effort, clues in found.items():
            if clues and (effort != plan.effort or not effort):
                is_plain = not effort and self._is_plain(plan, "drop_verb")
                yield Step(
                    "set" if effort else "drop", Claim(clues), {plan.number: effort}, is_plain=is_plain
                )

    def _droppings(self, plan: Plan) -> Iterator[Clue]:
        """Yield the clues that an Action is dropped. Each needs words that point at it."""
        letter, links = self.letter, self.links[plan.number]
        for span in (each for each in letter.find("drop") if self._may_drop(plan, each)):
            sentence, is_subject = letter.sentence(span.start), self.reader.subject(span) is plan
            is_named = any(each.start in sentence for each in links.names) or letter.has("those", sentence)
            is_of_a_detail = letter.follows("not_an_action", span) or letter.precedes("item", span)
            is_of_a_stranger = letter.has("drop_verb", span) and self.reader.new_story(letter.rest(span)[:2])
            if (is_named or (is_subject and not is_of_a_stranger)) and not is_of_a_detail:
                signs = self.reader.signs(span) + links.signs(span)
                if is_subject and letter.has("drop_verb", span) and not is_idle(letter, span):
                    signs.append("plainly")
                yield Clue(("meant", "change", "drop"), signs, span)
        for span in links.names:
            clause = letter.clause(span)
            is_spoken_for = letter.is_terse and letter.has("drop_verb", clause)
            if letter.has("giving_up", clause) and not is_spoken_for:
                yield Clue(("given up",), self.reader.signs(span), span)

    def _may_drop(self, plan: Plan, verb: range) -> bool:
        """In a terse letter the verb's own object must be the Action: `drop a rope at the mint` keeps it."""
        letter = self.letter
        if not (letter.is_terse and letter.has("doing_away", verb)):
            return True
        what, rest = letter.split(letter.rest(verb), "after_an_object")
        names = self.links[plan.number].names
        if letter.precedes("denied", verb) or any(letter.precedes("excepted", each) for each in names):
            return False
        if plan.fields.get(Field.WITH) and letter.follows("contact", verb):
            return False
        if any(each.start in what for each in names) or letter.has("action_word", what):
            return True
        is_described = self.reader.pointed_at(what) is plan and not self.reader.new_story(rest)
        return is_described or not letter.topic(what)

    def _is_plain(self, plan: Plan, kind: str) -> bool:
        """Say whether a terse letter names the Action straight after this kind of verb."""
        letter = self.letter
        is_plain = letter.is_terse and not letter.says("needs_weighing")
        for verb in meant(letter, "plain_drop") if is_plain else ():
            name = range(verb.stop, verb.stop + 1)
            if name in self.links[plan.number].names and not letter.has("a_detail", letter.clause(name)):
                is_complete = kind != "replace" or len(self.reader.new_story(letter.rest(name))) > 1
                return is_complete and letter.has(kind, verb)
        return False

    def _transfers_from(self, giver: Plan) -> Iterator[Step]:
        """Yield the steps of `move one from the vault to the tavern`."""
        links = self.links[giver.number]
        for amount, signs in self.amounts.items():
            is_taken = links.is_sent("off_it", amount.span, links.names)
            for taker in (each for each in self.plans if each is not giver):
                is_given = links.is_sent("onto_it", amount.span, self.links[taker.number].names)
                if (is_taken or is_given) and 0 < amount.number <= giver.effort:
                    both_ways = holding({"is taken and given": is_taken and is_given})
                    clue = Clue(("meant", "transfer"), signs + both_ways, amount.span)
                    changes = {
                        giver.number: giver.effort - amount.number,
                        taker.number: taker.effort + amount.number,
                    }
                    yield Step("transfer", Claim([clue]), changes)
