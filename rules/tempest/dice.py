"""Pools of dice: what an Action rolls once Control has ruled, rolling it, and the notation `E4 T2 A6 I1`."""

import random
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from rules.tempest.orders import Action
from rules.tempest.scoring import TEMPEST_DICE, DiceRules, Die, DieType
from rules.tempest.sheet import Injury, Item, ItemKind
from rules.tempest.turn_rules import TEMPEST, TurnRules

MAX_POOL = 30  # No game's settings allow a larger one.


class BadDice(ValueError):
    """Typed dice that cannot be read. The text says why."""


def roll(pool: Iterable[DieType], dice: random.Random, rules: DiceRules = TEMPEST_DICE) -> tuple[Die, ...]:
    return tuple(Die(die_type, dice.randint(1, rules.sides), rules) for die_type in pool)


def write_dice(dice: Iterable[Die]) -> str:
    return " ".join(map(str, dice))


def read_dice(text: str, rules: DiceRules = TEMPEST_DICE) -> tuple[Die, ...]:
    """Read `E4 T2`, in any case, with spaces, commas or nothing between the dice."""
    types = {die_type.letter: die_type for die_type in DieType}
    words = re.findall(r"[^\W\d_]+ ?\d*|[^\s,;]", text[: MAX_POOL * 20].upper())
    if not words:
        raise BadDice("There are no dice here. Write them like E4 T2 A6 I1.")
    if len(words) > MAX_POOL or len(text) > MAX_POOL * 20:
        raise BadDice(f"A pool holds at most {MAX_POOL} dice.")
    dice = []
    for word in words:
        letter, face = word[0], word[1:].strip()
        if letter not in types or face not in map(str, rules.faces):
            raise BadDice(
                f"“{word.strip()}” is not a die. Write E (Effort), T (Trait or Asset), A (Arcane) "
                f"or I (Injury), then a face from 1 to {rules.sides}."
            )
        dice.append(Die(types[letter], int(face), rules))
    return tuple(dice)


def percent(chance: Fraction) -> str:
    """Write a chance as in `41.7%`. Only the certain and the impossible are shown as 100% and 0%."""
    if chance in (0, 1):
        return f"{int(chance) * 100}%"
    return f"{min(max(float(chance) * 100, 0.1), 99.9):.1f}%"


@dataclass(frozen=True)
class Slot:
    """A die of a pool, and where it came from."""

    type: DieType
    name: str
    item_id: int | None = None
    face: int = 0  # Until it is rolled.

    @property
    def die(self) -> Die:
        """Return the die for a wording to print as `E4`. It lacks the game's rules, so must not be scored."""
        return Die(self.type, self.face)


def die_type(item: Item) -> DieType:
    return DieType.ARCANE if item.kind is ItemKind.ARCANE else DieType.TRAIT


def build_pool(
    action: Action,
    *,
    moved_effort: int = 0,
    dropped: Collection[int] = (),
    injuries: Iterable[Injury] = (),
    rules: TurnRules = TEMPEST,
) -> tuple[Slot, ...]:
    """Line up the Effort, the items whose IDs are not `dropped`, and the Injuries that Control applies."""
    items = [die.item for die in action.dice if die.item and die.item.id not in dropped]
    return (
        *[Slot(DieType.EFFORT, rules.say("Effort"))] * (action.effort + moved_effort if rules.effort else 1),
        *(Slot(die_type(item), item.name, item.id) for item in items),
        *(Slot(DieType.INJURY, injury.name) for injury in injuries),
    )


def fill(pool: Sequence[Slot], dice: Sequence[Die]) -> tuple[Slot, ...]:
    """Give each slot the next die of its type. The dice must be exactly those of the pool."""
    if Counter(slot.type for slot in pool) != Counter(die.type for die in dice):
        wanted = " ".join(slot.type.letter for slot in pool)
        typed = " ".join(die.type.letter for die in dice)
        raise BadDice(f"This Action rolls {wanted}, but those dice are {typed}.")
    faces = {kind: iter([die.face for die in dice if die.type is kind]) for kind in DieType}
    return tuple(replace(slot, face=next(faces[slot.type])) for slot in pool)
