"""Refusing house settings that would change the meaning of what is stored.

Each turn keeps the rules that its orders were last read by, so an edit of the file is caught as well as one
in the admin. A turn that has kept none was played by Tempest's.
"""

from collections.abc import Iterator

from pydantic import TypeAdapter

from gateway.errors import Refusal
from gateway.game.work import Work
from gateway.rulesets.tempest.house import House, house_of, rules_of
from gateway.store.tables.tempest_turns import Turn
from gateway.store.tempest_orders import hexes_in_orders, turns_with_actions, waiting_mail
from gateway.store.tempest_sheets import load_hexes, load_placed_npcs, load_sheets
from gateway.store.tempest_turns import all_turns, load_rewards
from rules.phrases import at_most
from rules.tempest.turn_rules import TurnRules

_STORED = TypeAdapter(TurnRules)


def keep_rules(work: Work, turn: Turn) -> None:
    """Record the present rules on the turn. Call this whenever orders or a draft are stored."""
    turn.rules = _STORED.dump_python(rules_of(work), mode="json", exclude_defaults=True) or None


def check_change(work: Work, house: House) -> None:
    """Refuse a harmful change made in the admin, where the settings before it are known too."""
    before = house_of(work)
    check_stored(work, house)
    _check_hexes(work, house, set(before.hexes.labels) - set(house.hexes.labels))
    if house.dice not in (before.dice, "none") and any(load_rewards(work.session).values()):
        raise Refusal("The rewards table was written for the present way of scoring. Empty it first.")


def check_stored(work: Work, house: House) -> None:
    played = turns_with_actions(work.session)
    for turn in all_turns(work.session):
        was = _STORED.validate_python(turn.rules or {})
        if was != house.rules and (
            reasons := list(_reasons(work, turn, was, house.rules, turn.number in played))
        ):
            raise Refusal(f"These settings would change the meaning of what is stored. {' '.join(reasons)}")
    if not house.hexes:
        _check_hexes(work, house, None)


def _reasons(work: Work, turn: Turn, was: TurnRules, now: TurnRules, has_actions: bool) -> Iterator[str]:
    is_open, given = not turn.released_at, f"Turn {turn.number} has orders that were given with"
    if has_actions and was.dice != now.dice:
        dice = was.dice
        shape = dice and f"{dice.scoring}, `die_sides` {dice.sides} and `success_face` {dice.success_face}"
        yield f"{given} `dice` {shape or 'none'}."
    if has_actions and was.kinds != now.kinds:
        yield f"{given} `kinds` {', '.join(f'{kind} = {count}' for kind, count in was.kinds) or 'empty'}."
    if has_actions and (bool(was.effort) != bool(now.effort) or (is_open and was.effort != now.effort)):
        yield f"{given} `effort` {was.effort}."
    for name in ("actions", "extra_dice") if has_actions and is_open and was.kinds == now.kinds else ():
        if getattr(now, name) < (most := getattr(was, name)):
            yield f"{given} `{name}` {most}. Release it first."
    # A draft is kept as text, and only Tempest's words and the game's present ones are read.
    lost = set(was.own_words) - set(now.own_words)
    is_unreadable = was.kinds != now.kinds or any(term in ("effort", "action") for term, _ in lost)
    if is_open and is_unreadable and waiting_mail(work.session, turn.number):
        yield f"Orders that wait in turn {turn.number} use the old `words` or `kinds`. Settle them first."


def _check_hexes(work: Work, house: House, lost: set[str] | None) -> None:
    """Refuse to take a hex that is in use off the map. If `lost` is None, the whole map is going."""
    session, cast = work.session, work.cast
    uses = {
        label: "has been described"
        for label, row in load_hexes(session).items()
        if row.name or row.description or row.notes
    }
    uses |= {label: "has an NPC on it" for label, npcs in load_placed_npcs(session).items() if npcs}
    uses |= dict.fromkeys(hexes_in_orders(session), "is named in orders")
    for character_id, sheet in load_sheets(session).items():
        uses |= dict.fromkeys({*sheet.revealed, *sheet.visited}, f"is known to {cast[character_id].name}")
        if sheet.home and house.hexes:
            uses[sheet.home] = f"is the home port of {cast[character_id].name}"
    if faults := [f"{label} {uses[label]}." for label in sorted(uses) if lost is None or label in lost]:
        raise Refusal(" ".join(["That shape leaves out hexes that are in use.", *at_most(faults, 5)]))
