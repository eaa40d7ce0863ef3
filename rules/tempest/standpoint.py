"""All that one character knows. Orders are checked against this alone, so no answer can hint at more."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from rules.tempest.hexes import HexMap
from rules.tempest.names import MAX_NAME, is_close, plain
from rules.tempest.orders import Borrowed, Die
from rules.tempest.sheet import Item, Sheet
from rules.tempest.turn_rules import TEMPEST, TurnRules

_ADDRESS = re.compile(r"([\w.+-]{1,64})@")


@dataclass(frozen=True)
class Acquaintance:
    id: int
    name: str
    handle: str


@dataclass(frozen=True)
class Standpoint:
    sheet: Sheet = field(default_factory=Sheet)
    contacts: tuple[Acquaintance, ...] = ()
    borrowed: tuple[Borrowed, ...] = ()
    hexes: HexMap = field(default_factory=HexMap)
    # Those whom standing orders name, but who can no longer be written to.
    former: tuple[Acquaintance, ...] = ()
    rules: TurnRules = TEMPEST
    teacher_ids: frozenset[int] = frozenset()  # Those who have agreed to teach this character.

    def say(self, sentence: str, titles: Iterable[str] = ()) -> str:
        """Put a sentence in the game's own words, and leave the names of things and people as they are."""
        named: tuple[Item | Acquaintance, ...] = (*self.items, *self.contacts, *self.former)
        return self.rules.say(sentence, [*titles, *(each.name for each in named)])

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
