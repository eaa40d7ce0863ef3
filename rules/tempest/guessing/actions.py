"""Making, dropping and funding Actions, in the order that a letter speaks of them. The last word wins."""

from collections.abc import Callable
from functools import partial
from itertools import combinations, pairwise

from rules.tempest.guessing import cues
from rules.tempest.guessing.evidence import Amount, Mood, Share, is_correction, is_idle, is_requested
from rules.tempest.guessing.parts import Part, Reader, overlap, split_into_parts, title_of
from rules.tempest.guessing.sketch import Plan, Topic
from rules.tempest.guessing.things import ACTION, ITEM, KIND, NUMBERS

_MOST_PARTS = 24
_MOST_WEIGHED = 6
_SHORT = 60  # In fewer words than this, a bare number is hardly ever about the story.
_HALF = 0.5


def read_actions(reader: Reader, spent: list[Amount]) -> None:
    _Allotment(reader).read(spent)


def _filling(amounts: list[Amount], room: int, is_partial: bool) -> list[Amount]:
    """Return the latest amounts that spend just what is left, or else any that fit if that will do."""
    likeliest = sorted(amounts, key=lambda each: (each.share is Share.NUMBER, -each.span.start))[
        :_MOST_WEIGHED
    ]
    for size in range(1, len(likeliest) + 1):
        for some in combinations(likeliest, size):
            total = sum(each.number for each in some)
            if total == room or (total < room and any(each.share is Share.REST for each in some)):
                return list(some)
    return [each for each in amounts if each.number <= room] if is_partial else []


class _Allotment:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.letter, self.sketch = reader, reader.letter, reader.sketch
        self.budget = self.letter.view.rules.budget
        self.freed = 0  # The Effort of the Actions that this letter drops.
        self.dropped_at: range | None = None

    def read(self, spent: list[Amount]) -> None:
        letter, reader = self.letter, self.reader
        if len(spent) > _MOST_PARTS:
            self.sketch.ask(Topic.WHICH_PLAN)
            return
        reader.parts = split_into_parts(letter, self._needed(spent))
        self._take_a_list()
        steps: list[tuple[int, Callable[[], None]]] = [
            ((part.amount.span if part.amount else part.anchor).start, partial(self._fund, part))
            for part in reader.parts
        ]
        for cue, step in (("start_over", self._start_over), ("drop", self._drop), ("swap", self._swap)):
            steps += [(span.start, partial(step, span)) for span in letter.find(cue) if self._is_meant(span)]
        for _, run in sorted(steps, key=lambda each: each[0]):
            run()
        self._replace_the_dropped()
        self._share_out()

    def _is_meant(self, span: range) -> bool:
        return not is_idle(self.letter, span) and not cues.ends("denied", self.letter.before(span))

    def _needed(self, spent: list[Amount]) -> list[Amount]:
        """Weaker evidence counts only where the stronger leaves room for it, or as a correction."""
        letter = self.letter
        spent = [each for each in spent if len(spent) == 1 or not self._is_total(each)]
        if not self.sketch.plans and not any(letter.find("drop")):
            spent = [each for each in spent if each.share is not Share.FREED]
        # `All in, 3 Effort` says one thing twice.
        echoes = [
            b
            for a, b in pairwise(spent)
            if a.number == b.number == self.budget and b.span.start in letter.sentence(a.span.start)
        ]
        spent = [each for each in spent if each not in echoes]
        live = [each for each in spent if each.mood is Mood.LIVE]
        if self.sketch.plans:
            return self._changes(spent)
        if any(letter.find("no_action")):
            return []
        chosen = [each for each in live if each.is_firm]
        is_orders = bool(chosen) or any(letter.find("explores_now"))
        unsure = [each for each in spent if each.is_firm and each not in live and is_orders]
        for extra in (
            unsure,
            [each for each in live if not each.is_firm],
            [each for each in spent if not each.is_firm and is_orders],
        ):
            room = self.budget - sum(each.number for each in chosen)
            extra = [each for each in extra if each not in chosen]
            if room <= 0 or any(each.share is Share.REST for each in chosen):
                break
            is_bare = all(not each.is_firm and each.mood is Mood.LIVE for each in extra)
            is_short = len(letter.words) < _SHORT
            chosen += (
                extra if is_bare and not chosen and is_short else _filling(extra, room, is_bare and is_short)
            )
        first = min((each.span.start for each in chosen), default=0)
        chosen += [
            each
            for each in live
            if each not in chosen and each.span.start > first and is_correction(letter, each.span)
        ]
        return sorted(chosen, key=lambda each: each.span.start)

    def _changes(self, spent: list[Amount]) -> list[Amount]:
        """Where Actions stand, an amount counts if it is asked for, or if a new Action has room."""
        letter = self.letter
        openings = [
            span.start
            for cue in ("start_over", "drop", "another")
            for span in letter.find(cue)
            if self._is_meant(span)
        ]
        has_room = self.sketch.effort_left > 0 or not all(plan.effort for plan in self.sketch.plans)
        room_from = 0 if has_room else min(openings, default=len(letter.words))
        return [
            each
            for each in spent
            if (each.mood is not Mood.PAST and is_requested(letter, each.span))
            or (
                each.mood is Mood.LIVE
                and each.is_firm
                and each.span.start > room_from
                and not letter.has("unchanged", letter.clause(each.span))
            )
            or letter.has("whole_line", letter.sentence(each.span.start))
        ]

    def _is_total(self, amount: Amount) -> bool:
        return amount.number == self.budget and cues.ends("total_before", self.letter.before(amount.span))

    def _take_a_list(self) -> None:
        """A list with no Effort in it holds Actions, if the letter funds them elsewhere."""
        letter, parts = self.letter, self.reader.parts
        shares = [span for cue in ("each", "split") for span in letter.find(cue) if not is_idle(letter, span)]
        if (
            self.sketch.plans
            or not all(part.amount for part in parts)
            or not (shares or any(part.number for part in parts))
        ):
            return
        numbered = [list(letter.find(cue)) for cue in ("ordinal", "numbered")]
        bullets = [line.words[:1] for line in letter.lines if line.is_entry]
        for found in (*numbered, bullets, *(self._series(span) for span in shares[:1])):
            starts = [
                span.start
                for span in found
                if not letter.has("closing", letter.clause(span[-1:])) and not letter.asks(span.start)
            ]
            if not 1 < len(starts) <= letter.view.rules.actions:
                continue
            stop = letter.line(starts[-1]).words.stop
            if not any(starts[0] <= part.anchor.start < stop for part in parts):
                for number, (start, end) in enumerate(pairwise([*starts, stop]), 1):
                    parts.append(Part(range(start, start + 1), None, number, range(start, end)))
                parts.sort(key=lambda part: part.anchor.start)
            return

    def _series(self, share: range) -> list[range]:
        """Return where each entry starts in `one each on fishing, praying and mending the roof`."""
        letter = self.letter
        rest = range(share.stop, letter.sentence(share.start).stop)
        rest = range(next(iter(letter.places(":", rest)), rest.start), rest.stop)
        joins = letter.places(";", rest) or letter.places(",", rest) or letter.places("and", rest)
        starts = [rest.start, *(place for place in joins if place > rest.start)]
        return [range(a, a + 1) for a, b in pairwise([*starts, rest.stop]) if letter.topic(range(a, b))]

    def _fund(self, part: Part) -> None:
        plan = self._plan_for(part)
        if plan is None:
            return
        part.plan, amount = plan, part.amount
        if amount is None:
            self.reader.focus = plan
            return
        others = self.sketch.effort_left + plan.effort
        effort = {
            Share.ALL: self.budget,
            Share.REST: others,
            Share.FREED: plan.effort + (self.freed or self.sketch.effort_left),
        }.get(amount.share, amount.number)
        before, after = self.letter.before(amount.span), self.letter.after(amount.span)
        if plan.effort and not self.reader.is_new(plan):
            if (
                cues.has("more", self.letter.say(amount.span))
                or cues.ends("more_before", before)
                or cues.opens("more_after", after)
            ):
                effort = (
                    effort if amount.share in (Share.ALL, Share.REST, Share.FREED) else plan.effort + effort
                )
            elif amount.share is Share.ONE:
                effort = plan.effort + 1 if self.sketch.effort_left > 0 else effort
        if amount.share is Share.ALL and self._is_second_thought(amount.span):
            for other in [each for each in self.reader.new if each is not plan]:
                self.sketch.drop(other)
        if (
            amount.share is Share.REST
            and effort == self.budget
            and not self.freed
            and not self.letter.has("everything", amount.span)
        ):
            self.sketch.ask(Topic.HOW_MUCH)
        plan.effort = effort
        if effort <= 0:
            self.sketch.drop(plan)
        self.reader.heard(amount.span, plan)

    def _is_second_thought(self, span: range) -> bool:
        return bool(self.reader.new) and is_correction(self.letter, span)

    def _plan_for(self, part: Part) -> Plan | None:
        letter, reader, sketch, amount = self.letter, self.reader, self.sketch, part.amount
        efforts = [plan.effort for plan in sketch.plans]
        if amount and self._moves(amount):
            return None
        if efforts != [plan.effort for plan in sketch.plans]:
            return self._make(part)
        if part.number:
            return self._numbered(part, part.number)
        if amount is None or not sketch.plans or not letter.view.rules.effort:
            return self._make(part)
        words = overlap(letter.sentence(amount.span.start), part.span)
        story = letter.topic(words)
        if unfunded := [plan for plan in sketch.plans if not plan.effort]:
            named = reader.pointed_at(letter.clause(amount.span), _HALF, unfunded)
            if named or not story:
                return named or unfunded[0]
        needs = {Share.NUMBER: amount.number, Share.ALL: self.budget}.get(amount.share, 1)
        fits = 0 < needs <= sketch.effort_left
        is_change = self._is_second_thought(amount.span) or not reader.new or amount.share is Share.FREED
        starts_afresh = (
            part.span.start <= letter.line(amount.span.start).words.start and len(letter.topic(part.span)) > 2
        )
        if (
            is_change
            and reader.focus
            and cues.ends("make_it", letter.before(amount.span))
            and not letter.topic(letter.clause(amount.span))
        ):
            return reader.focus
        if is_change and not (fits and letter.has("another", words)):
            pointed = reader.pointed_at(letter.clause(amount.span), _HALF * fits) or reader.pointed_at(
                words, _HALF * fits
            )
            if pointed is None and letter.has("other", letter.clause(amount.span)):
                pointed = self._the_other()
            if pointed or not (fits and (story or starts_afresh)):
                is_plain = not story or letter.has("it", letter.clause(amount.span))
                only = sketch.plans[0] if len(sketch.plans) == 1 else None
                if found := pointed or ((reader.focus or only) if is_plain else None):
                    return found
                if not story:
                    sketch.ask(Topic.WHICH_ACTION)
                    return None
            return self._make(part)
        return self._restated(part, amount, words, fits) or self._make(part)

    def _restated(self, part: Part, amount: Amount, words: range, fits: bool) -> Plan | None:
        """Return the Action whose Effort this only repeats, as details do after a summary."""
        letter, reader = self.letter, self.reader
        number = self.budget if amount.share is Share.ALL else amount.number
        same = [plan for plan in self.sketch.plans if plan.effort == number or amount.share is Share.REST]
        last = next((each for each in reversed(reader.parts) if each.plan), None)
        follows = last is not None and any(last.plan is plan for plan in same)
        if fits:
            is_same_section = last is not None and part.span.start > letter.line(part.span.start).words.start
            is_echo = cues.ends("that", letter.before(amount.span)) or (
                is_same_section and not letter.topic(overlap(part.span, letter.line(amount.span.start).words))
            )
            return last.plan if last and follows and is_echo and amount.share is Share.NUMBER else None
        pointed = reader.pointed_at(words, among=same) or reader.pointed_at(part.span, 0.2, same)
        is_for_more = cues.opens("spent_on", letter.after(amount.span)) and letter.topic(
            range(amount.span.stop, letter.clause(amount.span).stop)
        )
        is_bare = not is_for_more and len(letter.topic(range(part.span.start, words.stop))) < 3
        if pointed or (same and (is_bare or number == self.budget)):
            return pointed or (last.plan if last and follows else same[0])
        # A whole turn that follows another takes its place, as a decision does after thinking aloud.
        later = [
            each.amount.number
            for each in reader.parts
            if each.amount and each.anchor.start >= part.anchor.start
        ]
        if (
            sum(later) == self.budget
            and last
            and letter.line(last.anchor.start) != letter.line(part.anchor.start)
        ):
            self.sketch.plans, reader.focus = [], None
            reader.new.clear()
        return None

    def _numbered(self, part: Part, number: int) -> Plan | None:
        letter, plan = self.letter, self.sketch.plan(number)
        is_headed = not part.amount or part.anchor != part.amount.span
        opening = overlap(letter.sentence(part.anchor.start), part.span)
        is_titled = is_headed and letter.has("titled", opening) and bool(letter.topic(opening))
        if plan is None:
            is_listed = not letter.places(ACTION, part.anchor)
            return (
                self._make(part, number)
                if is_listed or part.amount or letter.has("titled", opening)
                else None
            )
        if is_titled and not self.reader.is_new(plan):
            words = range(part.anchor.stop, opening.stop)
            if (
                len(letter.topic(words)) > 1
                and self.reader.pointed_at(words) is not plan
                and not letter.has("edit", words)
            ):
                return self._make(part, number, plan.effort)
        return plan

    def _make(self, part: Part, number: int | None = None, effort: int = 0) -> Plan:
        letter = self.letter
        kinds = letter.places(KIND, range(letter.sentence(part.anchor.start).start, part.span.stop))[:1]
        kinds = kinds if kinds and kinds[0] in letter.line(part.anchor.start).words else []
        kinds = (
            [part.anchor.start]
            if letter.words[part.anchor.start].text == KIND
            else letter.places(KIND, range(part.anchor.start))[-1:] or kinds
        )
        number = number or self.sketch.free_number(letter.words[kinds[0]].value if kinds else None)
        plan = Plan(number, title_of(letter, part), effort or int(not letter.view.rules.effort))
        self.sketch.put(plan)
        self.reader.new.append(plan)
        opening = overlap(letter.sentence(part.span.start), part.span)
        anchored = overlap(letter.sentence(part.anchor.start), part.span)
        stop = letter.line((part.amount.span if part.amount else part.anchor).start).words.stop
        is_last = part is self.reader.parts[-1]
        rest = overlap(part.span, range(stop)) if is_last else part.span
        self.reader.describe(plan, letter.topic(anchored) | letter.topic(opening), letter.topic(rest))
        self.reader.heard(part.anchor, plan)
        self.dropped_at = None
        return plan

    def _the_other(self) -> Plan | None:
        others = [plan for plan in self.sketch.plans if plan is not self.reader.focus]
        return others[0] if len(others) == 1 else None

    def _moves(self, amount: Amount) -> bool:
        """Carry out `move one from the vault to the tavern`, and say whether it was that."""
        letter, sentence = self.letter, self.letter.sentence(amount.span.start)
        rest = range(amount.span.stop, sentence.stop)
        source = next(
            (range(rest.start + a, rest.start + b) for a, b in cues.find("from", letter.say(rest))), None
        )
        if (
            source is None
            or source.start > rest.start + 1
            or not cues.ends("move", letter.before(amount.span))
        ):
            return False
        onto = next((place for place in rest[1:] if letter.has("onto", range(place, place + 1))), rest.stop)
        giver = self.reader.pointed_at(range(source.start, min(onto, letter.clause(source).stop)))
        taker = self.reader.pointed_at(range(onto, rest.stop), _HALF)
        if giver is None or giver.effort < amount.number:
            self.sketch.ask(Topic.WHICH_ACTION)
            return True
        giver.effort -= amount.number
        if taker:
            taker.effort += amount.number
        if not giver.effort:
            self.sketch.drop(giver)
        self.reader.heard(amount.span, taker)
        # Effort that goes to no standing Action makes a new one.
        return taker is not None or not letter.topic(range(onto, rest.stop))

    def _start_over(self, span: range) -> None:
        later = [
            part.amount for part in self.reader.parts if part.amount and part.amount.span.start > span.start
        ]
        is_restated = sum(each.number for each in later) >= self.budget or any(
            each.share is Share.REST for each in later
        )
        if self.letter.has("new_plan", span) and not is_restated:
            return
        if self.sketch.plans and not self.reader.parts and not self.letter.has("actions", span):
            self.sketch.explore = None
        if self.sketch.plans and (is_restated or not self.reader.new):
            self.sketch.plans, self.reader.focus = [], None
            self.reader.new.clear()
            self.reader.heard(span)

    def _drop(self, span: range) -> None:
        letter, reader = self.letter, self.reader
        clause = letter.clause(span)
        is_passive = letter.has("dropped", span)
        words = range(clause.start, span.start) if is_passive else range(span.stop, clause.stop)
        words = words[
            : next((first for first, _ in cues.find("after_an_object", letter.say(words)) if first), None)
        ]
        is_lowered = cues.opens("to_a_number", letter.after(words or span))
        if letter.places(ITEM, words) or letter.has("not_an_action", words) or is_lowered:
            return
        plan = reader.pointed_at(words, 0.6)
        if kinds := letter.places(KIND, words):
            numbers = letter.view.rules.numbers_of(letter.words[kinds[0]].value)
            found = [each for each in self.sketch.plans if each.number in numbers]
            plan = plan or (found[0] if len(found) == 1 else None)
        if len(self.sketch.plans) == 1 and cues.is_only("the_action", letter.say(words)):
            plan = self.sketch.plans[0]
        if (
            plan is None
            and cues.is_only("it", letter.say(words))
            and not reader.new
            and not letter.has("replace", span)
        ):
            earlier = range(max(span.start - 30, 0), span.start)
            plan = None if letter.places(ITEM, earlier) else reader.pointed_at(earlier)
        if plan is None or (reader.is_new(plan) and not is_correction(letter, span)):
            return
        rest = range(words.stop, letter.sentence(span.start).stop)
        if letter.has("replace", span) and not (
            letter.topic(rest) and cues.opens("replacement", letter.say(rest))
        ):
            return
        self.sketch.drop(plan)
        self.freed, self.dropped_at = self.freed + plan.effort, range(span.start, words.stop)
        reader.focus = None
        reader.heard(span)
        more = (
            range(words.stop, letter.clause(range(words.stop + 1, words.stop + 2)).stop)
            if words.stop + 1 in rest
            else range(0)
        )
        if (
            more
            and cues.opens("and_another", letter.say(more))
            and (also := reader.pointed_at(more, 1))
            and not any(part.anchor.start in more for part in reader.parts)
        ):
            self.sketch.drop(also)
            self.freed += also.effort

    def _replace_the_dropped(self) -> None:
        """`Instead of the mint I'll rob the bank` gives the new Action the Effort of the old."""
        letter, at = self.letter, self.dropped_at
        if at is None or self.sketch.effort_left < self.freed:
            return
        rest = range(at.stop, letter.line(at.start).words.stop)
        if letter.topic(rest) and (letter.has("replace", at) or letter.has("instead", rest)):
            part = Part(rest[:1], None, None, rest)
            self.reader.parts = [
                *(
                    each
                    for each in self.reader.parts
                    if each.plan and each.span.start < at.start and each.amount
                ),
                part,
            ]
            part.plan = self._make(part, None, self.freed)
            self.reader.understood.update(letter.sentence(place) for place in rest)

    def _swap(self, span: range) -> None:
        letter, plans = self.letter, self.sketch.plans
        sentence = letter.sentence(span.start)
        if (
            not plans
            or (self.reader.new and not is_correction(letter, span))
            or sentence in self.reader.understood
        ):
            return
        if sum(bool(part.amount and part.amount.span.start in sentence) for part in self.reader.parts) > 1:
            return
        named = [
            plan
            for place in letter.places(ACTION, sentence)
            if (plan := self.sketch.plan(letter.words[place].number))
        ]
        pair = named if len(named) == 2 else plans
        is_of_effort = letter.has("numbers", letter.clause(span))
        is_of_dice = not is_of_effort and not letter.places(ITEM, sentence) and letter.has("gear", sentence)
        if len(pair) == 2 and is_of_effort:
            pair[0].effort, pair[1].effort = pair[1].effort, pair[0].effort
        elif len(pair) == 2 and is_of_dice:
            pair[0].dice, pair[1].dice = pair[1].dice, pair[0].dice
        else:
            return
        self.reader.understood.update(
            letter.sentence(place)
            for place in letter.line(span.start).words
            if letter.has("swap", letter.sentence(place))
        )

    def _share_out(self) -> None:
        """`One each` and `split 2/1` fund the Actions that have no Effort of their own."""
        letter, plans = self.letter, self.sketch.plans
        for span in (*letter.find("each"), *letter.find("split")):
            numbers = [NUMBERS[word] for word in letter.say(span).split() if word in NUMBERS]
            numbers = (numbers[:1] or [1]) * len(plans) if letter.has("each", span) else numbers
            is_wanted = (
                not self.reader.new or not all(plan.effort for plan in plans) or is_correction(letter, span)
            )
            if (
                plans
                and is_wanted
                and len(numbers) == len(plans)
                and sum(numbers) <= self.budget
                and not is_idle(letter, span)
            ):
                for plan, effort in zip(plans, numbers, strict=True):
                    plan.effort = effort
                self.reader.heard(span)
