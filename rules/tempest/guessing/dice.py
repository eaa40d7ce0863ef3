"""Putting dice on Actions and taking them off. Each item is weighed on all the places that name it."""

from collections.abc import Iterator

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.mentions import is_only_spoken_of, is_set_aside, names_in, unknown_dice
from rules.tempest.guessing.reader import Links, Reader
from rules.tempest.guessing.signs import holding, is_a_fallback, is_idle, meant, near
from rules.tempest.guessing.sketch import Doubt, Plan, Topic
from rules.tempest.guessing.things import ACTION, ITEM
from rules.tempest.guessing.weighing import Claim, Clue, Option, Verdict, choose

_A_NOTE = 16  # Words.
_POSSIBLE, _PLAIN = 0.1, 0.95  # Chances.
Placing = tuple[str, int | None]  # An item's name, and the number of the Action that it serves.


def read_dice(reader: Reader) -> None:
    _exchange(reader)
    dice = _Dice(reader)
    verdicts = [choose(list(dice.options(name))) for name in dice.mentions]
    for plan in reader.new:
        # Of more dice than an Action may have, the doubtful ones were not meant.
        rivals = (each for each in verdicts if each.best.outcome[1] == plan.number)
        surplus = sorted(rivals, key=lambda each: -each.certainty)[reader.letter.view.rules.extra_dice :]
        verdicts = [each for each in verdicts if each not in surplus or each.certainty > _PLAIN]
    # The dice are listed in the order in which they were asked for.
    for verdict in sorted(verdicts, key=lambda each: each.best.claims[0].span.start):
        _place(reader, verdict)
    for plan in dice.mistaken:
        if reader.sketch.evidence.keys() & set(plan.dice):
            plan.dice = [name for name in plan.dice if name not in reader.sketch.strangers_in(plan)]
    _displace(reader)
    if unknown := [span for span in unknown_dice(reader.letter) if _is_in_an_order(reader, span)]:
        reader.sketch.ask(Topic.NO_SUCH_DIE, *dict.fromkeys(map(reader.letter.quote, unknown)))
        for span in unknown:
            reader.heard(span)


def _is_in_an_order(reader: Reader, span: range) -> bool:
    """Say whether the words are in a terse letter, or in a line that gives an Action its Effort."""
    line = reader.letter.line(span.start).words
    return reader.letter.is_terse or _any_in(line, [part.funding for part in reader.parts])


def _displace(reader: Reader) -> None:
    """`Use the lantern instead` takes off the die that the Action had. If it had several, ask which."""
    letter, sketch = reader.letter, reader.sketch
    for span in letter.find("die_instead") if letter.is_terse else ():
        (name,) = names_in(letter, span)
        for old in reader.old:
            plan = sketch.plan(old.number)
            if plan and old.dice and plan.dice == [*old.dice, name]:
                plan.dice = [name]
                reader.choices += [(0, reader.what_changes(span))] * (len(old.dice) > 1)


def _exchange(reader: Reader) -> None:
    """Carry out `the dice are the wrong way round`."""
    if reader.is_follow_up and len(reader.sketch.plans) == 2 and (spans := exchanges(reader.letter)):
        one, other = reader.sketch.plans
        one.dice, other.dice = other.dice, one.dice
        for span in spans:
            reader.heard(span)


def exchanges(letter: Letter) -> list[range]:
    """Return the places that swap two Actions' dice without naming any."""
    spans = [] if letter.says("item") else meant(letter, "swap")
    return spans if any(letter.has("the_dice", letter.sentence(span.start)) for span in spans) else []


class _Dice:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.letter, plans = reader, reader.letter, reader.sketch.plans
        self.links = {plan.number: Links(reader, plan) for plan in plans}
        # After a die that is not on the sheet was refused, a terse reply gives the one that was meant.
        self.mistaken = [plan for plan in plans if reader.sketch.strangers_in(plan) and self.letter.is_terse]
        self.mentions: dict[str, list[range]] = {name: [] for plan in plans for name in plan.dice}
        for span in self.letter.find("items"):
            for name in dict.fromkeys(names_in(self.letter, span)):
                self.mentions.setdefault(name, []).append(span)

    def options(self, name: str) -> Iterator[Option[Placing]]:
        """Yield the ways to leave the die where it is, to put it on an Action, and to refuse it."""
        reader, holders = self.reader, self.reader.sketch.holders(name)
        signs = {span: self._signs(name, span) for span in self.mentions[name]}
        state = "on an Action" if holders else "idle" if reader.is_follow_up else "in a first letter"
        yield Option((name, holders[0].number if holders else None), [Claim.of("no die", state)])
        wanted = [span for span in signs if not self._is_ruled_out(span, holders)]
        for plan in (each for each in self.mistaken or reader.sketch.plans if each not in holders):
            tables = ("meant", "die", "use" if reader.is_new(plan) else "add")
            spans = [span for span in wanted if self._may_take(plan, span)]
            if clues := [Clue(tables, signs[span] + self._fit(span, plan), span) for span in spans]:
                yield Option((name, plan.number), [Claim(clues)])
        refusals = [span for span in signs if self._may_be_a_removal(span)]
        for holder in holders:
            links = self.links[holder.number]
            clues = [Clue(("refuse", "remove"), signs[span] + links.signs(span), span) for span in refusals]
            for span in self.letter.find("no_other_dice"):
                clues.append(Clue(("meant", "change", "clear"), reader.signs(span) + links.signs(span), span))
            if clues:
                # A faulty draft may have the die on a second Action.
                other = next((each.number for each in holders if each is not holder), None)
                yield Option((name, other), [Claim(clues)])
        if not holders:
            yield Option((name, None), [Claim([Clue(("refuse",), signs[span], span) for span in signs])])

    def _is_ruled_out(self, span: range, holders: list[Plan]) -> bool:
        """A brief letter is taken at its word, unless the die is on its way from one Action to another."""
        letter = self.letter
        is_moved = holders and letter.has("onto", letter.rest(span))
        is_refused = letter.is_brief and is_set_aside(letter, span) and not is_moved
        is_anothers = letter.precedes("owner", span) and not letter.view.borrowed
        return is_refused or is_anothers or is_a_fallback(letter, span)

    def _may_be_a_removal(self, span: range) -> bool:
        """A terse letter takes no die off by naming it, asking about it or saying `don't remove it`."""
        letter = self.letter
        is_kept = letter.precedes("kept_before", span) or not letter.says("taking_off")
        later = range(letter.sentence(span.start).stop, len(letter.words))
        is_a_query = (
            letter.asks(span.start) and is_idle(letter, span) and not letter.has("change_verb", later)
        )
        return not (letter.is_terse and (is_kept or is_a_query))

    def _may_take(self, plan: Plan, span: range) -> bool:
        """A standing Action gains a die only by request. A new one takes none from another's Effort."""
        letter, reader, sentence = self.letter, self.reader, self.letter.sentence(span.start)
        line = letter.line(span.start).words
        if not reader.is_new(plan):
            # In `use the tools instead of the cloak`, the tools go where the cloak was.
            ousted = names_in(letter, letter.rest(span)[:4]) if letter.follows("in_place_of", span) else []
            if places := [old.number for old in reader.old if set(ousted) & set(old.dice)]:
                return plan.number in places
            is_a_note = len(line) < _A_NOTE and not letter.precedes("opinion_before", span)
            return is_a_note or span in reader.asked or letter.has("wishing", line)
        part = reader.part_around(span)
        is_aimed = letter.follows("aimed", span) or letter.places(ACTION, sentence)
        if part is None or part.plan is plan or is_aimed:
            return True
        beside = [each for each in reader.parts if each.funding.start in sentence]
        heading = letter.line(part.funding.start)
        is_titled = (heading.is_heading or heading.is_entry) and not letter.has("item", heading.words)
        is_under_it = is_titled and part.funding.start < span.start and part is not reader.parts[-1]
        return not (is_under_it or beside == [part])

    def _signs(self, name: str, span: range) -> list[str]:
        reader, letter, every = self.reader, self.letter, self.mentions[name]
        line, sentence = letter.line(span.start).words, letter.sentence(span.start)
        believed = [part.funding for part in reader.parts]
        doubted = [each for each in letter.find("firm_number") if each not in believed]
        signs = {
            "named in full": any(letter.words[place].is_whole for place in letter.places(ITEM, span)),
            "named once": len(every) == 1,
            "named before": span != every[0],
            "named again later": span != every[-1],
            "before the Actions": reader.is_early(span),
            "others in its line": any(each.start in line for each in letter.find("items") if each != span),
            "beside doubted Effort": _any_in(sentence, doubted),
            "set aside": is_set_aside(letter, span),
            "asked for": span in reader.asked,
            "nothing against it": span in reader.likely,
            "is held": reader.sketch.holders(name),
            "has been held": any(name in plan.dice for plan in reader.old),
        }
        return [*reader.signs(span), *holding(signs), *near(letter, span, "an asked die", reader.asked)]

    def _fit(self, span: range, plan: Plan) -> list[str]:
        """Return the signs that the Action takes dice from here, by where its Effort and its list stand."""
        letter, line, found = self.letter, self.letter.line(span.start), self.links[plan.number].signs(span)
        part = next((each for each in self.reader.parts if each.plan is plan), None)
        if part is None:
            return found
        funded, sentence = letter.line(part.funding.start), letter.sentence(span.start)
        dice = [each for each in letter.find("items") if each.start in funded.words]
        listed = [each.start for each in dice if _is_listed(letter, each, part.funding)]
        signs = {
            "the line of its Effort": funded is line,
            f"{max(-2, min(line.paragraph - funded.paragraph, 3))} paragraphs on": funded is not line,
            "has no dice by its Effort": not dice,
            "after its list": any(place < sentence.start for place in listed),
            "before its list": any(place >= sentence.stop for place in listed),
            "says no dice": letter.has("no_dice", funded.words),
        }
        return found + holding(signs)


def _any_in(words: range, spans: list[range]) -> bool:
    return any(each.start in words for each in spans)


def _is_listed(letter: Letter, span: range, funding: range) -> bool:
    """Say whether the items are named as dice are: beside the Effort, or in a sentence with no story."""
    sentence = letter.sentence(span.start)
    return funding.start in sentence or len(letter.topic(sentence)) < 2


def _place(reader: Reader, verdict: Verdict[Placing]) -> None:
    letter, sketch = reader.letter, reader.sketch
    (name, number), span = verdict.best.outcome, verdict.best.claims[0].span
    rival = verdict.rival.outcome[1]
    if number != rival:
        is_open = span and number and _may_not_be_meant(reader, name, span)
        reader.choices.append((0 if is_open else verdict.certainty, _doubt(reader, verdict)))
    if span and (number or sketch.holders(name)):
        sketch.give(sketch.plan(number), name)
        reader.heard(span)
    if span and number:
        sketch.evidence[name] = letter.quote(letter.clause(span))
        if unsure := [items for at in letter.places(ITEM, span) if (items := letter.words[at].items)[1:]]:
            sketch.ask(Topic.WHICH_ITEM, *(item.name for item in unsure[0]))


def _may_not_be_meant(reader: Reader, name: str, span: range) -> bool:
    """The writer of `my sabre if the guards come` or `I love my sabre` may or may not mean to roll it."""
    letter = reader.letter
    if letter.is_brief and cues.opens("condition", cues.without("polite_if", letter.after(span))):
        return True
    mentions = (each for each in letter.find("items") if name in names_in(letter, each))
    is_talk = all(each not in reader.asked and is_only_spoken_of(letter, each) for each in mentions)
    return is_talk and not reader.sketch.holders(name)


def _doubt(reader: Reader, verdict: Verdict[Placing]) -> Doubt:
    (name, number), (_, rival) = verdict.best.outcome, verdict.rival.outcome
    is_held = reader.sketch.holders(name)
    if not is_held and sum(chance > _POSSIBLE for (_, taker), chance in verdict.chances.items() if taker) > 1:
        return Doubt(Topic.WHICH_ACTION, (name,))
    if is_held or not reader.new:
        return reader.what_changes(verdict.best.claims[0].span or verdict.rival.claims[0].span)
    return Doubt(Topic.WHETHER_ITEM, (reader.letter.view.rules.label(number or rival or 1), name))
