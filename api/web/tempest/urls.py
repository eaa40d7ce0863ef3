"""The addresses of the desk's pages, and finding what an address names."""

from fastapi import HTTPException

from gateway.errors import Refusal
from gateway.game.work import Game, Work
from gateway.rulesets.tempest.resolution.actions import DeskEntry
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.ruleset import Tempest
from gateway.rulesets.tempest.turns import find_turn
from gateway.store.tables.tempest_turns import Turn
from rules.tempest.turn_rules import TurnRules


def rules_in(game: Game) -> TurnRules:
    assert isinstance(game.ruleset, Tempest)
    return game.ruleset.house.rules


def turn_at(work: Work, number: int) -> Turn:
    turn = find_turn(work, number)
    if turn is None:
        raise HTTPException(404, f"There is no turn {number}.")
    return turn


def turn_view_at(work: Work, number: int) -> TurnView:
    return TurnView(work, turn_at(work, number))


def entry_at(turn_view: TurnView, character_id: int, number: int) -> DeskEntry:
    try:
        return turn_view.entry(character_id, number)
    except Refusal as refusal:
        raise HTTPException(404, str(refusal)) from None
