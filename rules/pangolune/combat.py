"""Tempo and turn order.

Everyone gets one tempo a round. The move belongs to the first in the order who has any left, and when nobody
has, the next round begins. A move that costs more than its maker has is paid off in later rounds (house).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rules.pangolune.names import Objection, Postponed, Unrelated, pick, same_name

TEMPO_A_ROUND = 1
MOVE_COST = 1
MOST_COMBATANTS = 30


@dataclass(frozen=True)
class Readied:
    """A readied action, which stands until the MC triggers it or its maker moves again (house)."""

    trigger: str
    cost: int
    round: int
    priced: bool = False


@dataclass(frozen=True)
class Combatant:
    name: str
    character_id: int | None = None  # With none, the MC moves them.
    tempo: int = TEMPO_A_ROUND
    conditions: tuple[str, ...] = ()
    readied: Readied | None = None
    disengaging: bool = False  # It may fail, so they stay in until the MC says otherwise.
    npc_id: int | None = None  # For one of the MC's who is in the cast.

    def is_same(self, other: "Combatant") -> bool:
        """Those of the cast may be renamed, or come to share a name with a monster."""
        if self.character_id or other.character_id:
            return self.character_id == other.character_id
        return same_name(self.name, other.name)

    @property
    def notes(self) -> list[str]:
        readied = [f"ready: {self.readied.trigger}"] if self.readied else []
        return [*self.conditions, *(["disengaging"] if self.disengaging else []), *readied]


@dataclass(frozen=True)
class Combat:
    order: tuple[Combatant, ...] = ()
    round: int = 1

    @property
    def mover(self) -> Combatant:
        return next(one for one in self.order if one.tempo > 0)

    def named(self, typed: str) -> Combatant:
        name = pick(typed, (one.name for one in self.order))
        for one in self.order:
            if one.name == name:
                return one
        raise Unrelated("which_combatant", typed=typed, combat=self)

    def played_by(self, character_id: int) -> Combatant | None:
        return next((one for one in self.order if one.character_id == character_id), None)

    def arranged(self, order: Sequence[Combatant]) -> "Combat":
        """Put these combatants in this order. Those already fighting keep their tempo and conditions."""
        if not 2 <= len(order) <= MOST_COMBATANTS:
            raise Objection("how_many_combatants", most=MOST_COMBATANTS)
        for place, one in enumerate(order):
            if any(same_name(one.name, earlier.name) for earlier in order[:place]):
                raise Objection("listed_twice", who=one)
        kept = (next((old for old in self.order if old.is_same(new)), new) for new in order)
        return replace(self, order=tuple(kept))._settled()

    def attack(self, who: Combatant) -> "Combat":
        return self._move(who, MOVE_COST)

    def disengage(self, who: Combatant) -> "Combat":
        return self._move(who, MOVE_COST, disengaging=True)

    def ready(self, who: Combatant, trigger: str, cost: int) -> "Combat":
        return self._move(who, cost, readied=Readied(trigger, cost, self.round))

    def pass_move(self, who: Combatant) -> "Combat":
        return self._move(who, who.tempo)

    def reprices(self, who: Combatant) -> bool:
        """Say whether a price for this combatant is for their ready, rather than for something new."""
        if who.readied is None or who.readied.priced:
            return False
        return who != self.mover or who.readied.round == self.round

    def price(self, who: Combatant, cost: int) -> "Combat":
        """Charge the MC's price for a ready, or for any move that the rules do not name."""
        if who.readied and self.reprices(who):
            readied = replace(who.readied, cost=cost, priced=True)
            return self._with(replace(who, tempo=who.tempo + who.readied.cost - cost, readied=readied))
        if who == self.mover:
            return self._move(who, cost)
        return self._with(replace(who, tempo=who.tempo - cost))

    def set_tempo(self, who: Combatant, tempo: int) -> "Combat":
        return self._with(replace(who, tempo=tempo))

    def trigger(self, who: Combatant) -> "Combat":
        if who.readied is None:
            raise Objection("nothing_readied", who=who)
        return self._with(replace(who, readied=None))

    def afflict(self, who: Combatant, condition: str) -> "Combat":
        others = (old for old in who.conditions if not same_name(old, condition))
        return self._with(replace(who, conditions=(*others, condition)))

    def clear(self, who: Combatant, typed: str) -> "Combat":
        """Lift one condition, or with no name all of them."""
        if not typed:
            return self._with(replace(who, conditions=(), disengaging=False))
        if who.disengaging and same_name(typed, "disengaging"):
            return self._with(replace(who, disengaging=False))
        condition = pick(typed, who.conditions)
        if condition is None:
            raise Objection("which_condition", who=who, typed=typed)
        return self._with(replace(who, conditions=tuple(old for old in who.conditions if old != condition)))

    def without(self, who: Combatant) -> "Combat":
        return replace(self, order=tuple(one for one in self.order if one != who))._settled()

    @property
    def decided(self) -> bool:
        return len(self.order) < 2

    def _move(
        self, who: Combatant, cost: int, *, readied: Readied | None = None, disengaging: bool = False
    ) -> "Combat":
        if who.tempo <= 0:
            raise Postponed("no_tempo", who=who, combat=self)
        if who != self.mover:
            raise Postponed("out_of_turn", combat=self)
        return self._with(replace(who, tempo=who.tempo - cost, readied=readied, disengaging=disengaging))

    def _with(self, changed: Combatant) -> "Combat":
        order = tuple(changed if one.is_same(changed) else one for one in self.order)
        return replace(self, order=order)._settled()

    def _settled(self) -> "Combat":
        combat = self
        while combat.order and all(one.tempo <= 0 for one in combat.order):
            refreshed = tuple(replace(one, tempo=one.tempo + TEMPO_A_ROUND) for one in combat.order)
            combat = Combat(refreshed, combat.round + 1)
        return combat
