"""Putting dice on Actions and taking them off. What a writer asks for outranks what she only narrates."""

from collections import Counter
from dataclasses import replace

from rules.tempest.guessing import evidence
from rules.tempest.guessing.evidence import Mention, Mood, Stance, is_correction, is_suspect
from rules.tempest.guessing.parts import Part
from rules.tempest.guessing.reader import HALF, Reader
from rules.tempest.guessing.sketch import Plan, Topic
from rules.tempest.guessing.things import ACTION, ITEM


class Dice:
    def __init__(self, reader: Reader, found: list[Mention]) -> None:
        self.reader, self.letter, self.sketch = reader, reader.letter, reader.sketch
        self.mentions: list[Mention] = []
        self.found = found
        for part in reader.parts:
            self._take_in_the_story(part)
        for mention in filter(self._is_of_this_turn, found):
            if not self._is_a_stray(mention):
                is_asked = self._is_as_good_as_asked(mention)
                self.mentions.append(replace(mention, stance=Stance.ASKED) if is_asked else mention)
        self.emptied: set[int] = set()  # The Actions that are to have no dice but those that follow.
        self.lists: dict[int, list[range]] = {}  # By an Action's number: where its dice were asked for.

    def read(self) -> None:
        letter, reader = self.letter, self.reader
        for span in (*letter.find("no_dice"), *letter.find("whole_line")):
            if not evidence.is_idle(letter, span) and (plan := reader.owner(span[-1:])):
                plan.dice = []
                self.emptied.add(plan.number)
                reader.heard(span, plan)
        for mention in self.mentions:
            if mention.stance is Stance.REFUSED:
                self._remove(mention)
            elif mention.stance is Stance.ASKED and not self._swap(mention):
                self._add(mention)
        spoken_for = {name for each in self.mentions if each.stance >= Stance.ASKED for name in each.names}
        for stance in (Stance.NAMED, Stance.UNSURE):
            for mention in (each for each in self.mentions if each.stance is stance):
                names = tuple(
                    name for name in mention.names if name not in spoken_for and not self.sketch.holders(name)
                )
                plan = reader.owner(mention.span) if names else None
                if plan and reader.is_new(plan) and plan.number not in self.emptied:
                    self._weigh(plan, replace(mention, names=names))

    def _take_in_the_story(self, part: Part) -> None:
        """If an Action's Effort stands apart from any die, a neighbouring paragraph of dice is its story."""
        letter, reader = self.letter, self.reader
        named = (each for each in self.found if each.is_whole and each.stance in (Stance.NAMED, Stance.ASKED))
        places = [each.span.start for each in named if not is_suspect(letter, each.span)]
        heart, paragraph = reader.heart(part), letter.line(part.funding.start).paragraph
        if reader.is_follow_up or any(place in heart for place in places) or letter.has("no_dice", heart):
            return
        for line in (line for line, count in Counter(map(letter.line, places)).items() if count > 1):
            if line.words.start in part.span and line.paragraph == paragraph + 1:
                part.story = line.words
            elif reader.is_early(line.words) and not reader.parts[1:] and line.paragraph >= paragraph - 2:
                part.span = range(line.words.start, part.span.stop)

    def _is_funded(self, span: range) -> bool:
        """Say whether the words share a sentence with their Action's Effort."""
        part = self.reader.part_around(span)
        return bool(part and part.amount and part.funding.start in self.letter.sentence(span.start))

    def _is_of_this_turn(self, mention: Mention) -> bool:
        reader, span, part = self.reader, mention.span, self.reader.part_around(mention.span)
        if part and part.plan and not reader.stands(part.plan):
            return False
        if self._is_funded(span):
            return True
        if (
            reader.is_follow_up
            and self.letter.has("unchanged", self.letter.clause(span))
            and mention.stance is not Stance.REFUSED
        ):
            return False
        if part and reader.is_new(part.plan):
            is_preamble = mention.mood is Mood.SHADED and span.start < part.anchor.start
            return not is_preamble or mention.stance >= Stance.ASKED
        if reader.is_follow_up:
            return evidence.is_requested(self.letter, span) and (
                mention.mood is not Mood.PAST or mention.stance is Stance.REFUSED
            )
        is_an_afterthought = mention.stance is Stance.REFUSED or is_correction(self.letter, span)
        return mention.mood is Mood.LIVE or (is_an_afterthought and not reader.is_early(span))

    def _is_a_stray(self, mention: Mention) -> bool:
        """Away from its Action's paragraph, an item counts only if it is above suspicion and is needed."""
        letter, reader, span = self.letter, self.reader, mention.span
        part = reader.part_around(span)
        if not reader.new or mention.stance is Stance.REFUSED or (part and span.start in reader.heart(part)):
            return False
        sentence, line = letter.sentence(span.start), letter.line(span.start).words
        is_added = mention.stance is Stance.ASKED and letter.opens("postscript", line)
        if is_added or (letter.has("request", sentence) and not reader.is_early(span)):
            return False
        if is_correction(letter, span) and not evidence.is_distant(letter, span):
            return False
        if is_suspect(letter, span) or (reader.is_early(span) and not letter.follows("aimed", span)):
            return True
        if letter.has("orders_a_die", sentence) or reader.is_summarised or letter.follows("aimed", span):
            return False
        return part is None or any(
            each.span.start in reader.heart(part) and each.stance is Stance.ASKED for each in self.found
        )

    def _is_as_good_as_asked(self, mention: Mention) -> bool:
        """An item counts as asked for beside its Effort, beside one that is, or in a terse change."""
        letter, span, last = self.letter, mention.span, self.mentions[-1:]
        goes_on = any(
            each.stance is Stance.ASKED and each.span.start in letter.sentence(span.start) for each in last
        )
        is_terse = (
            letter.is_terse and not self.reader.new and bool(self.reader.pointed_at(letter.clause(span)))
        )
        return mention.stance is Stance.NAMED and (self._is_funded(span) or goes_on or is_terse)

    def _weigh(self, plan: Plan, mention: Mention) -> None:
        """An item that is only named counts in its Action's own words, unless the dice are listed apart."""
        letter, reader, line = self.letter, self.reader, self.letter.line(mention.span.start)
        lists, part = self.lists.get(plan.number, []), reader.part_around(mention.span)
        if lists and all(letter.line(each.start).paragraph != line.paragraph for each in lists):
            return
        is_named = mention.stance is Stance.NAMED
        is_a_detail = reader.is_summarised and (
            is_named
            and not (plan.dice or reader.is_early(mention.span))
            and reader.pointed_at(line.words) is plan
        )
        if (
            not (is_a_detail or (part and part.plan is plan))
            or len(plan.dice) >= letter.view.rules.extra_dice
        ):
            return
        is_placed = is_a_detail or line.is_entry or reader.pointed_at(line.words) is plan
        is_placed |= bool(part and mention.span.start in reader.heart(part))
        if is_named and is_placed and (not lists or (mention.is_whole and mention.mood is Mood.LIVE)):
            self._put(plan, mention)
        elif mention.is_whole and (is_named or not lists):
            self.sketch.ask(Topic.WHETHER_ITEM, letter.view.rules.label(plan.number), mention.names[0])

    def _add(self, mention: Mention) -> None:
        letter, reader, sketch, span = self.letter, self.reader, self.sketch, mention.span
        is_change = reader.is_change(span)
        reader.heard(span)
        plan = (self._destination(mention) or self._in_place_of(mention)) if is_change else None
        if plan is None and self._is_only_recalled(mention):
            return
        plan = plan or reader.owner(span) or (None if reader.new else reader.focus)
        is_a_stray = not (
            is_change or self._is_funded(span) or letter.has("orders_a_die", letter.sentence(span.start))
        )
        if plan and is_a_stray and plan.number in self.emptied:
            return
        others = [each for name in mention.names for each in sketch.holders(name) if each is not plan]
        if plan is None or (not is_change and any(map(reader.is_new, others))):
            sketch.ask(Topic.WHICH_ACTION, *mention.names)
        elif unsure := [
            items for place in letter.places(ITEM, span) if (items := letter.words[place].items)[1:]
        ]:
            sketch.ask(Topic.WHICH_ITEM, *(item.name for item in unsure[0]))
        else:
            for other in others:
                other.dice = [name for name in other.dice if name not in mention.names]
            if is_change and letter.precedes("only", span):
                plan.dice = []
            self._put(plan, mention)
            self.lists.setdefault(plan.number, []).append(span)

    def _is_only_recalled(self, mention: Mention) -> bool:
        """A die that is spoken of again stays where it is, unless the words move it or claim it."""
        letter, span, part = self.letter, mention.span, self.reader.part_around(mention.span)
        is_moved = letter.precedes("move_before", span) or letter.places(ACTION, letter.sentence(span.start))
        is_claimed = (
            part
            and self.reader.is_new(part.plan)
            and letter.line(span.start).paragraph == letter.line(part.funding.start).paragraph
        )
        return all(map(self.sketch.holders, mention.names)) and not (is_moved or is_claimed)

    def _destination(self, mention: Mention) -> Plan | None:
        """Return the Action after `to` in `move the cloak from the vault to the tavern`."""
        _, goal = self.letter.split(range(mention.span.stop, self.letter.clause(mention.span).stop), "onto")
        others = [plan for plan in self.sketch.plans if mention.names[0] not in plan.dice]
        if len(others) == 1 and self.letter.has("other", goal):
            return others[0]
        return self.reader.pointed_at(goal, HALF)

    def _in_place_of(self, mention: Mention) -> Plan | None:
        """Return the Action that loses a die in the same breath, or that has one not on the sheet."""
        letter, sketch, sentence = self.letter, self.sketch, self.letter.sentence(mention.span.start)
        near = letter.line(sentence.start).words if letter.has("instead", sentence) else sentence
        for other in self.mentions:
            if other.stance is Stance.REFUSED and other.span.start in near and other.names != mention.names:
                holders = sketch.holders(other.names[0])
                return None if holders[1:] else next(iter(holders), self.reader.focus)
        mistakes = [(plan, name) for plan in sketch.plans for name in sketch.strangers_in(plan)]
        if len(mistakes) != 1:
            return None
        plan, name = mistakes[0]
        plan.dice.remove(name)
        return plan

    def _put(self, plan: Plan, mention: Mention) -> None:
        for name in mention.names:
            if name not in plan.dice:
                plan.dice.append(name)
                self.sketch.evidence[name] = self.letter.quote(self.letter.clause(mention.span))
        self.reader.heard(mention.span, plan)

    def _remove(self, mention: Mention) -> None:
        """`Not the cloak` under one Action leaves it on another, unless the writer is changing her mind."""
        reader, span, part = self.reader, mention.span, self.reader.part_around(mention.span)
        is_change = not (part and reader.is_new(part.plan)) or is_correction(self.letter, span)
        rest = range(span.stop, self.letter.clause(span).stop)
        named = reader.pointed_at(rest, HALF) if is_change else reader.owner(span)
        for name in mention.names:
            holders = self.sketch.holders(name)
            implied = (reader.focus if holders[1:] else next(iter(holders), None)) if is_change else None
            if (plan := named or implied) and name in plan.dice:
                plan.dice.remove(name)
                reader.heard(span, plan)

    def _swap(self, mention: Mention) -> bool:
        """Carry out `swap the cloak and the tools`, and say whether it was that."""
        if len(mention.names) != 2 or not self.letter.precedes("swap_before", mention.span):
            return False
        swapped = dict(zip(mention.names, mention.names[::-1], strict=True))
        for plan in self.sketch.plans:
            plan.dice = [swapped.get(name, name) for name in plan.dice]
        self.reader.heard(mention.span)
        return True
