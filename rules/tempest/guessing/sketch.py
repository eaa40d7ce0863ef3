"""A turn as it is being worked out. It may break the rules, and it is written out as orders in the form."""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, count

from rules.tempest.grammar import read_orders
from rules.tempest.orders import Orders, Standpoint
from rules.tempest.parsing import commands, lines
from rules.tempest.parsing.instructions import Command, Field, FieldValue, Instruction, TypedAction, Verb
from rules.tempest.parsing.using import read_using
from rules.tempest.printing import print_dice, print_instructions, print_orders
from rules.tempest.turn_rules import TurnRules
from rules.tempest.validation.amendment import Amendment
from rules.tempest.validation.commands import check_command


class Topic(StrEnum):
    """What a player can be asked. The wording has a sentence for each."""

    HOW_MUCH = "how much"
    LEFT_OVER = "left over"
    WHOSE_EFFORT = "whose effort"
    WHICH_PLAN = "which plan"
    WHICH_ACTION = "which action"
    WHICH_ITEM = "which item"
    WHETHER_ITEM = "whether item"
    WHICH_HEX = "which hex"
    WHAT_CHANGE = "what change"
    NO_LOAN = "no loan"
    NO_SUCH_DIE = "no such die"
    NO_LAST_TURN = "no last turn"


# One word settles each of these.
YES_OR_NO = {Topic.WHETHER_ITEM, Topic.LEFT_OVER, Topic.NO_LOAN, Topic.NO_SUCH_DIE}


@dataclass(frozen=True)
class Doubt:
    topic: Topic
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Difference:
    """One thing that a message changes. The wording has a sentence for each `what`."""

    what: str
    label: str = ""  # The Action's.
    old: str = ""
    new: str = ""


@dataclass
class Plan:
    """One Action."""

    number: int
    title: str = ""
    effort: int = 0  # 0 is unknown. Where Actions cost nothing, each counts as 1.
    dice: list[str] = field(default_factory=list)  # As they would stand on a Using line.
    description: str = ""
    fields: dict[Field, str] = field(default_factory=dict)  # All but Effort and Using.

    def entries(self, name: Field) -> list[str]:
        """Return each partner, red line or the like on that line."""
        parts = re.split(r"[;,]" if name is Field.WITH else r"[;\n]", self.fields.get(name, ""))
        return [each.strip() for each in parts if each.strip()]

    def remove(self, name: Field, unwanted: Collection[str]) -> bool:
        """Take these entries off that line, and say whether it had any of them."""
        had = self.entries(name)
        if has_any := any(each in unwanted for each in had):
            self.fields[name] = "; ".join(each for each in had if each not in unwanted)
        return has_any

    def typed(self, rules: TurnRules) -> TypedAction:
        between = "; " if any("," in name or " and " in name for name in self.dice) else ", "
        effort = str(self.effort) if self.effort and rules.effort else ""
        values = {Field.EFFORT: effort, Field.USING: between.join(self.dice), **self.fields}
        entries = {name: FieldValue(value, "") for name, value in values.items() if value}
        return TypedAction("", self.number, self.title, entries, [self.description])


@dataclass
class Sketch:
    view: Standpoint = field(compare=False)
    plans: list[Plan] = field(default_factory=list)
    explore: str | None = None
    commands: list[Command] = field(default_factory=list)  # Loans and the like, which do not yet stand.
    doubts: list[Doubt] = field(default_factory=list)
    # The words that gave each die, by its name.
    evidence: dict[str, str] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, orders: Orders, view: Standpoint) -> "Sketch":
        sketch = cls(view)
        sketch.apply(
            read_orders(print_orders(Orders(orders.actions, orders.explore), view), view).instructions
        )
        return sketch

    def copy(self) -> "Sketch":
        return Sketch(self.view, deepcopy(self.plans), self.explore, list(self.commands))

    @property
    def effort_left(self) -> int:
        return self.view.rules.budget - sum(plan.effort for plan in self.plans)

    @property
    def outline(self) -> object:
        """Return all that the rolls depend on: Effort, dice and the hex."""
        return [(plan.number, plan.effort, sorted(plan.dice)) for plan in self.plans], self.explore

    def free_number(self, kind: str | None = None) -> int:
        rules, taken = self.view.rules, {plan.number for plan in self.plans}
        numbers = chain(rules.numbers_of(kind), count(rules.one_too_many(kind)))
        return next(number for number in numbers if number not in taken)

    def plan(self, number: int | None) -> Plan | None:
        return next((plan for plan in self.plans if plan.number == number), None)

    def put(self, plan: Plan) -> None:
        others = [each for each in self.plans if each.number != plan.number]
        self.plans = sorted((*others, plan), key=lambda each: each.number)

    def drop(self, plan: Plan) -> None:
        self.plans = [each for each in self.plans if each is not plan]

    def holders(self, die: str) -> list[Plan]:
        return [plan for plan in self.plans if die in plan.dice]

    def give(self, plan: Plan | None, die: str) -> None:
        """Put the die on this Action, or on none, and take it off any other."""
        for holder in self.holders(die):
            holder.dice = [name for name in holder.dice if name != die]
        if plan:
            plan.dice.append(die)

    def ask(self, topic: Topic, *about: str) -> None:
        """Each topic is asked about once."""
        if all(doubt.topic is not topic for doubt in self.doubts):
            self.doubts.append(Doubt(topic, about))

    def strangers_in(self, plan: Plan) -> list[str]:
        """Return the Action's dice that are not the player's to use."""
        return [name for name in plan.dice if not all(each.die for each in read_using(name, self.view))]

    def apply(self, instructions: list[Instruction]) -> None:
        """Take orders as the grammar read them, faults and all."""
        for each in sorted(
            instructions, key=lambda one: not (isinstance(one, Command) and one.verb is Verb.CANCEL)
        ):
            if isinstance(each, TypedAction):
                self.put(self._plan_from(each))
            elif each.verb is Verb.EXPLORE:
                place = lines.read_hex(each.rest)
                self.explore = place[0] if place and not lines.names_another_hex(place[1]) else each.rest
            elif not (each.verb is Verb.CANCEL and self._cancel(each)):
                self.commands.append(each)

    def _plan_from(self, typed: TypedAction) -> Plan:
        effort = lines.read_effort(typed.value(Field.EFFORT))
        using = read_using(typed.value(Field.USING), self.view)
        remarks = [f"{each.die.name}: {each.remark}" for each in using if each.die and each.remark]
        return Plan(
            number=typed.number or self.free_number(typed.kind),
            title=typed.title,
            effort=effort[0] if effort else int(typed.is_free),
            dice=[
                self.name_for(print_dice([each.die], self.view)) if each.die else each.typed for each in using
            ],
            description="\n".join(filter(None, (typed.description, *remarks))),
            fields={
                name: entry.value
                for name, entry in typed.fields.items()
                if name not in (Field.EFFORT, Field.USING)
            },
        )

    def name_for(self, printed: str) -> str:
        """A die that has been lent goes by its own name, as the player's own dice do."""
        lent = {
            f"{loan.item.name} from {self.view.name_of(loan.lender_id)}": loan for loan in self.view.borrowed
        }
        is_unique = printed in lent and all(
            item.name != lent[printed].item.name for item in self.view.sheet.items
        )
        return lent[printed].item.name if is_unique else printed

    def _cancel(self, command: Command) -> bool:
        words = commands.object_of(command)
        if commands.CANCEL_EXPLORE.fullmatch(words):
            self.explore = None
        elif commands.CANCEL_ACTIONS.fullmatch(words):
            change = Amendment(self.view, Orders())
            check_command(change, command)
            self.plans = [plan for plan in self.plans if f"action {plan.number}" not in change.slots]
        else:
            return False
        return True

    def differences(self, before: "Sketch") -> Iterator[Difference]:
        for number in sorted({plan.number for plan in (*before.plans, *self.plans)}):
            old, new, label = before.plan(number), self.plan(number), self.view.rules.label(number)
            if old is None or new is None or old.title != new.title:
                yield Difference("action", label, old.title if old else "", new.title if new else "")
                continue
            if old.effort != new.effort:
                yield Difference("effort", label, str(old.effort or ""), str(new.effort))
            yield from (Difference("die", label, old=name) for name in old.dice if name not in new.dice)
            yield from (Difference("die", label, new=name) for name in new.dice if name not in old.dice)
            for line in new.fields:
                had, has = ([f"{line}: {each}" for each in plan.entries(line)] for plan in (old, new))
                yield from (Difference("line", label, old=each) for each in had if each not in has)
                yield from (Difference("line", label, new=each) for each in has if each not in had)
        if self.explore != before.explore:
            yield Difference("explore", "", before.explore or "", self.explore or "")
        for command in self.commands[len(before.commands) :]:
            yield Difference("order", new=f"{command.verb} {command.rest}")

    def changes_from(self, standing: "Sketch") -> str:
        """Return the orders that would turn the standing ones into this sketch."""
        changes: list[Instruction] = [
            plan.typed(self.view.rules) for plan in self.plans if plan != standing.plan(plan.number)
        ]
        gone = [
            plan
            for plan in standing.plans
            if not self.plan(plan.number) and plan.number <= self.view.rules.actions
        ]
        changes += [Command("", Verb.CANCEL, f"ACTION {plan.number}") for plan in gone]
        if self.explore != standing.explore:
            verb = Verb.EXPLORE if self.explore else Verb.CANCEL
            changes.append(Command("", verb, self.explore or "EXPLORE"))
        return print_instructions([*changes, *self.commands], self.view)
