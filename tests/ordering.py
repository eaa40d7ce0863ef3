"""One player's standpoint, and orders entered from it with no game around them."""

from dataclasses import replace
from pathlib import Path

from gateway.game.wording import Wording
from gateway.rulesets.tempest.orders.replies import word_fault
from rules.tempest.grammar import read_orders
from rules.tempest.hexes import HexMap
from rules.tempest.orders import Acquaintance, Borrowed, Orders, Standpoint
from rules.tempest.sheet import Item, ItemKind, Sheet
from rules.tempest.validation.turn import advice_on, amend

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


def sayer(view):
    """The built-in wording, since this folder overrides none."""
    wording = Wording(Path(__file__).parent)
    return lambda sentence: wording.sentence(sentence.name, sentence.values, view.rules.words)


def attempt(text, standing=None, view=VIEW, settled=()):
    """The change, with its faults and notes as the player reads them."""
    change, say = amend(standing or Orders(), read_orders(text, view), view, settled), sayer(view)
    faults = [word_fault(fault, say) for fault in change.faults]
    return replace(change, faults=faults, notes=list(map(say, change.notes)))


def advice(orders, view=VIEW):
    return list(map(sayer(view), advice_on(orders, view)))


def entered(text, standing=None, view=VIEW):
    change = attempt(text, standing, view)
    assert not change.faults
    return change.orders


def outline(orders):
    """Number, Effort and dice of each Action, then the free exploration."""
    actions = [(each.number, each.effort, [die.name for die in each.dice]) for each in orders.actions]
    return actions, orders.explore
