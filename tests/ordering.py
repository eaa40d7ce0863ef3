"""One player's standpoint, and orders entered from it with no game around them."""

from rules.tempest.grammar import read_orders
from rules.tempest.hexes import HexMap
from rules.tempest.orders import Acquaintance, Borrowed, Orders, Standpoint
from rules.tempest.sheet import Item, ItemKind, Sheet
from rules.tempest.validation.turn import amend

ITEMS = (
    Item(1, "Peerless Burglar", ItemKind.TRAIT),
    Item(2, "Sea Legs", ItemKind.TRAIT),
    Item(3, "Thief's Tools", ItemKind.ASSET, lendable=True),
    Item(4, "Salt, Smoke and Mirrors", ItemKind.ASSET, lendable=True),
    Item(5, "St. Elmo's Fire", ItemKind.ARCANE),
    Item(6, "Key to the Deep", ItemKind.ASSET, lendable=True),
    Item(7, "Letter from Home", ItemKind.ASSET, lendable=True),
)
SPYGLASS = Item(20, "Spyglass", ItemKind.ASSET, lendable=True)
BEN, DOV, FERRYMAN, WREN = 2, 3, 4, 5
VIEW = Standpoint(
    sheet=Sheet(home="A3", items=ITEMS, visited=frozenset({"E1"})),
    contacts=(
        Acquaintance(BEN, "Ben Thorne", "ben"),
        Acquaintance(DOV, "Dov Ferré", "dov"),
        Acquaintance(FERRYMAN, "The Ferryman", "ferryman"),
        Acquaintance(WREN, "Wren Thorne", "wren"),
    ),
    borrowed=(Borrowed(SPYGLASS, DOV),),
    hexes=HexMap(),
)


def attempt(text, standing=None, view=VIEW, settled=()):
    return amend(standing or Orders(), read_orders(text, view), view, settled)


def entered(text, standing=None, view=VIEW):
    change = attempt(text, standing, view)
    assert not change.faults
    return change.orders


def outline(orders):
    """Number, Effort and dice of each Action, then the free exploration."""
    actions = [(each.number, each.effort, [die.name for die in each.dice]) for each in orders.actions]
    return actions, orders.explore
