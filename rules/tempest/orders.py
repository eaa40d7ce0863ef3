"""One character's orders for one turn, as they stand once entered, and what they are checked against."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from rules.tempest.hexes import HexMap
from rules.tempest.names import MAX_NAME, called, is_close, plain
from rules.tempest.sheet import Item, Sheet
from rules.tempest.turn_rules import TEMPEST, TurnRules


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
    unused = {loan.item: loan.lender_id for loan in borrowed}

    def settle(die: Die) -> Die:
        if die.lender_id is None:
            return die
        meant = called(die.name, [item for item, lender in unused.items() if lender == die.lender_id])
        if len(meant) != 1:
            return replace(die, item=None)
        return Die(meant[0].name, meant[0], unused.pop(meant[0]))

    return tuple(replace(action, dice=tuple(map(settle, action.dice))) for action in actions)


_ADDRESS = re.compile(r"([\w.+-]{1,64})@")


@dataclass(frozen=True)
class Acquaintance:
    id: int
    name: str
    handle: str


@dataclass(frozen=True)
class Standpoint:
    """All that one character knows. Orders are checked against this alone, so no answer can hint at more."""

    sheet: Sheet = field(default_factory=Sheet)
    contacts: tuple[Acquaintance, ...] = ()
    borrowed: tuple[Borrowed, ...] = ()
    hexes: HexMap = field(default_factory=HexMap)
    # Those whom standing orders name, but who can no longer be written to.
    former: tuple[Acquaintance, ...] = ()
    rules: TurnRules = TEMPEST
    teacher_ids: frozenset[int] = frozenset()  # Those who have agreed to teach this character.
    # Returns the word for the gateway that a line is, or "". Such a line is no part of any order.
    request_on: Callable[[str], str] = field(default=lambda line: "", compare=False)

    @property
    def items(self) -> list[Item]:
        """List the character's own items, and then those lent to them."""
        return [*self.sheet.items, *(loan.item for loan in self.borrowed)]

    def lender_of(self, item: Item) -> int | None:
        return next((loan.lender_id for loan in self.borrowed if loan.item == item), None)

    def die_of(self, item: Item) -> Die:
        return Die(item.name, item, self.lender_of(item))

    def name_of(self, character_id: int) -> str:
        known = (*self.contacts, *self.former)
        return next((contact.name for contact in known if contact.id == character_id), "somebody")

    def people_called(self, typed: str) -> list[Acquaintance]:
        """Return the contacts that fit best, by address, full name, handle, part of a name or a near miss."""
        if len(typed) > 3 * MAX_NAME:
            return []
        if address := _ADDRESS.search(typed):
            local = address[1].lower()
            return [each for each in self.contacts if each.handle in (local, local.partition("+")[2])]
        wanted = plain(typed)
        names = [(contact, plain(contact.name)) for contact in self.contacts]
        return (
            [contact for contact, name in names if name == wanted]
            or [contact for contact in self.contacts if plain(contact.handle) == wanted]
            or [contact for contact, name in names if len(wanted) > 2 and _is_part(wanted, name)]
            or [contact for contact, name in names if is_close(wanted, name)]
        )


def _is_part(wanted: str, name: str) -> bool:
    return f" {wanted} " in f" {name} " and wanted not in ("the", "and")
