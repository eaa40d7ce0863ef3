"""The dice that an Action rolls, once Control has ruled on it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from rules.tempest.dice import BadDice
from rules.tempest.orders import Action
from rules.tempest.scoring.die import Die, DieType
from rules.tempest.sheet import Injury, Item, ItemKind
from rules.tempest.turn_rules import TEMPEST, TurnRules


@dataclass(frozen=True)
class Slot:
    """A die of a pool, and where it came from."""

    type: DieType
    name: str
    item_id: int | None = None
    face: int = 0  # Until it is rolled.

    @property
    def die(self) -> Die:
        """For a wording to print as `E4`. It knows nothing of the game's dice, so it is not for scoring."""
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
    """Effort, then the items whose IDs are not `dropped`, then the Injuries that Control applies."""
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
