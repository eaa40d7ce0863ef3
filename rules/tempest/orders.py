"""One character's orders for one turn, as they stand once entered, and the dice that they have borrowed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rules.tempest.names import exactly, nearly
from rules.tempest.sheet import Item
from rules.tempest.turn_rules import TEMPEST


@dataclass(frozen=True)
class Die:
    """A Trait, Asset or Arcane die put towards an Action."""

    name: str
    # None is a die that cannot be rolled: its loan has not been made, or it has left the sheet.
    item: Item | None
    lender_id: int | None = None


@dataclass(frozen=True)
class Action:
    number: int
    title: str
    effort: int
    dice: tuple[Die, ...] = ()
    description: str = ""
    red_lines: str = ""
    partner_ids: tuple[int, ...] = ()
    explore: str | None = None  # Paid with Effort, and so rolled.
    visit: str | None = None
    teacher_id: int | None = None
    # Of its stored row; 0 until it has one. An amendment keeps the ID and counts the revision up.
    id: int = field(default=0, compare=False)
    revision: int = field(default=0, compare=False)

    @property
    def version(self) -> str:
        return f"{self.id}.{self.revision}"


@dataclass(frozen=True)
class Handover:
    """A loan, or a gift, which works as a loan until the turn is released."""

    item: Item
    to_id: int
    gift: bool = False


@dataclass(frozen=True)
class Orders:
    actions: tuple[Action, ...] = ()  # By number.
    explore: str | None = None  # The free exploration.
    handovers: tuple[Handover, ...] = ()
    pupil_ids: tuple[int, ...] = ()  # Those whom this character agrees to teach.
    introductions: tuple[tuple[int, int], ...] = ()
    effort: int = field(default=TEMPEST.effort, compare=False)  # All that there is to spend.

    def __bool__(self) -> bool:
        return bool(self.actions or self.explore or self.handovers or self.pupil_ids or self.introductions)

    @property
    def effort_left(self) -> int:
        return self.effort - sum(action.effort for action in self.actions)

    def action(self, number: int) -> Action | None:
        return next((action for action in self.actions if action.number == number), None)


@dataclass(frozen=True)
class Borrowed:
    item: Item
    lender_id: int
    gift: bool = False


def settle_loans(actions: Sequence[Action], borrowed: Sequence[Borrowed]) -> tuple[Action, ...]:
    """Give each borrowed die the item that it names, if that was lent. No item serves two dice."""
    unused = list(borrowed)

    def settle(die: Die) -> Die:
        if die.lender_id is None:
            return die
        offered = [loan for loan in unused if loan.lender_id == die.lender_id]
        meant = exactly(die.name, offered, _name)[:1] or nearly(die.name, offered, _name)
        if len(meant) != 1:
            return replace(die, item=None)
        unused.remove(meant[0])
        return Die(meant[0].item.name, meant[0].item, die.lender_id)

    return tuple(replace(action, dice=tuple(map(settle, action.dice))) for action in actions)


def _name(loan: Borrowed) -> str:
    return loan.item.name
