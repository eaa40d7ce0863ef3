"""One Action as Control resolves it: its rulings, dice and draft outcome. None is sent before release."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from gateway.game.cast.members import Member
from gateway.store.tables.tempest_turns import Resolution, SceneRow
from rules.phrases import Sentence
from rules.tempest.dice import Slot
from rules.tempest.orders import Action
from rules.tempest.scoring import Die, Odds, Score, explain, odds, score
from rules.tempest.sheet import Effect, Injury
from rules.tempest.turn_rules import TurnRules


@dataclass(frozen=True)
class Ruling:
    """What decides the pool, and so is fixed once the dice are rolled."""

    dropped: frozenset[int] = frozenset()  # The IDs of items rejected as irrelevant.
    injuries: dict[int, bool] = field(default_factory=dict)  # By ID: whether each applies.
    assent: bool = False  # The teacher agreed in some other way than in their orders.
    rejected: bool = False
    effort_to: int | None = None  # The Action that gets a rejected one's Effort.


@dataclass(frozen=True)
class OutcomeDraft:
    ruling: Ruling = field(default_factory=Ruling)
    forced_failure: bool = False
    forced_complication: bool = False
    outcome: str = ""
    effects: tuple[Effect, ...] = ()
    notes: str = ""  # For Control only.
    done: bool = False
    typed_dice: str = ""  # Rolled at the table, and not yet entered.


BLANK = OutcomeDraft()
_STORED = TypeAdapter(OutcomeDraft)


def read_draft(stored: dict[str, Any]) -> OutcomeDraft:
    return _STORED.validate_python(stored) if stored else BLANK


def write_draft(draft: OutcomeDraft) -> dict[str, Any]:
    stored: dict[str, Any] = _STORED.dump_python(draft, mode="json", exclude_defaults=True)
    return stored


UNROLLED = 0  # The number of the entry that has no Action: the free exploration, and any word from Control.


class Stage(StrEnum):
    TO_RULE = "to rule on"
    TO_ROLL = "to roll"
    TO_WRITE = "to write"
    DRAFTED = "drafted"
    DONE = "done"


@dataclass(frozen=True)
class DeskEntry:
    member: Member
    action: Action | None
    row: Resolution | None
    draft: OutcomeDraft
    explore: str | None
    rules: TurnRules
    say: Callable[[Sentence], str] = field(compare=False, repr=False)
    # As rolled, or as it would be on the rulings so far. Empty if nothing is to be rolled.
    pool: tuple[Slot, ...] = ()
    injuries: tuple[Injury, ...] = ()  # Those active this turn, whether or not they apply.
    lacks_assent: bool = False
    undescribed: bool = False  # It explores a hex that has no description.
    strands_effort: bool = False  # Its Effort was moved to an Action that has since been cancelled.
    scene: SceneRow | None = None

    @property
    def key(self) -> tuple[int, int]:
        return self.member.id, self.number

    @property
    def unseen(self) -> bool:
        return self.scene is not None and self.member.id in self.scene.unseen_ids

    @property
    def shared(self) -> str:
        return self.scene.text if self.scene else ""

    @property
    def told(self) -> str:
        """This is all that the player reads of Control's prose: the scene's text, then their own outcome."""
        return "\n\n".join(filter(None, (self.shared, self.draft.outcome)))

    def goes_to(self, label: str) -> bool:
        return label in (self.explore, self.visits)

    @property
    def number(self) -> int:
        return self.action.number if self.action else UNROLLED

    @property
    def name(self) -> str:
        """Return the Action's name, such as `Action 3` or `Minor 1`."""
        return self.rules.label(self.number)

    @property
    def title(self) -> str:
        if self.action:
            return self.action.title or self.name
        if self.explore:
            return self.say(Sentence("turns/exploration", hex=self.explore))
        return self.say(Sentence("turns/word_from_control"))

    @property
    def label(self) -> str:
        unrolled = "exploration" if self.explore else self.rules.say("word from Control")
        return f"{self.member.name}’s {self.name if self.action else unrolled}"

    @property
    def orders_mark(self) -> str:
        """Return a mark that changes whenever the player amends what this entry is about."""
        return self.action.version if self.action else self.explore or "none"

    @property
    def stamp(self) -> str:
        """Return what a page must send back to show that it is not stale."""
        return f"{self.row.version if self.row else 0}:{self.orders_mark}"

    @property
    def amended(self) -> bool:
        """Say whether the orders changed after Control last saved."""
        return bool(self.row and self.row.version and self.row.drafted_for != self.orders_mark)

    @property
    def claimed_by(self) -> int | None:
        return self.row.claimed_by if self.row else None

    @property
    def contest(self) -> int | None:
        return self.row.contest if self.row else None

    @property
    def rejected(self) -> bool:
        return self.draft.ruling.rejected

    @property
    def overruled(self) -> bool:
        """Say whether Control has ruled that it cannot succeed."""
        return self.rejected or self.draft.forced_failure

    @property
    def rolled(self) -> bool:
        return bool(self.row and self.row.rolled_at)

    @property
    def to_roll(self) -> bool:
        return bool(self.pool) and not self.rolled

    @property
    def dice(self) -> tuple[Die, ...]:
        rules = self.rules.dice
        return tuple(Die(slot.type, slot.face, rules) for slot in self.pool) if self.rolled and rules else ()

    @cached_property
    def score(self) -> Score | None:
        return score(self.dice) if self.rolled else None

    @property
    def odds(self) -> Odds | None:
        dice = self.rules.dice
        return odds((slot.type for slot in self.pool), dice) if self.pool and dice else None

    @property
    def successes(self) -> int:
        """Count the successes. A forced failure has none, whatever its dice show."""
        return self.score.successes if self.score and not self.draft.forced_failure else 0

    @property
    def reward_row(self) -> int:
        """Return the row of Control's rewards table that applies. A forced failure takes the worst."""
        if self.score and self.score.highest:
            return 1 if self.draft.forced_failure else self.score.highest
        return self.successes

    @property
    def used_ids(self) -> list[int]:
        """Return the IDs of the items that were rolled, or in a game without dice, that Control let stand."""
        if self.rules.dice or not self.action or self.rejected:
            return [slot.item_id for slot in self.pool if slot.item_id] if self.rolled else []
        items = (die.item for die in self.action.dice if die.item)
        return [item.id for item in items if item.id not in self.draft.ruling.dropped]

    @property
    def complication(self) -> bool:
        return self.draft.forced_complication or bool(self.score and self.score.complication)

    @property
    def injury_is_lowest(self) -> bool:
        return self.score is not None and self.score.comes_of_an_injury

    @property
    def verdict(self) -> str:
        """Say in a few words how the Action went, or nothing while that is not known."""
        if self.rejected:
            return self.say(Sentence("turns/rejected"))
        if not (self.score or self.draft.forced_failure):
            return ""
        result = {"highest": self.score and self.score.highest, "successes": self.successes}
        forced = self.draft.forced_failure
        return self.say(Sentence("turns/verdict", forced=forced, complication=self.complication, **result))

    @property
    def explanation(self) -> str:
        """Explain the dice and what Control forced, in words that the player may read."""
        sentences, has_dice = [explain(self.dice)] if self.rolled else [], bool(self.rules.dice)
        if self.rejected:
            effort_to = self.draft.ruling.effort_to
            sentences.append(Sentence("turns/set_aside", has_dice=has_dice, effort_to=effort_to))
        if self.draft.forced_failure:
            sentences.append(Sentence("turns/forced_failure", has_dice=has_dice))
        if self.draft.forced_complication:
            sentences.append(Sentence("turns/forced_complication", has_dice=has_dice))
        return " ".join(map(self.say, sentences))

    @property
    def reveals(self) -> str | None:
        """Return the revealed hex. The free exploration cannot fail, but a paid one needs a success."""
        succeeds = self.successes if self.rules.dice else not self.overruled
        return self.explore if not self.action or succeeds else None

    @property
    def visits(self) -> str | None:
        """Return the hex that is visited. A visit needs no success, so only Control's ruling can stop one."""
        return self.action.visit if self.action and not self.overruled else None

    @property
    def questions(self) -> list[str]:
        """List what Control must settle before any of this character's dice are rolled."""
        if self.rolled or not self.action:
            return []
        questions = ["The orders changed after the last save: look again, and save."] if self.amended else []
        if self.strands_effort:
            questions.append("The Action that was to get its Effort is cancelled: choose again, and save.")
        if not self.rejected:
            unruled = [injury for injury in self.injuries if injury.id not in self.draft.ruling.injuries]
            questions += [
                f"Say whether the Injury “{injury.name}” applies." for injury in unruled if self.rules.dice
            ]
            if self.lacks_assent and not self.draft.ruling.assent:
                questions.append("Record the teacher’s assent, or reject the Action.")
        return questions

    @property
    def stage(self) -> Stage:
        if self.questions:
            return Stage.TO_RULE
        if self.to_roll:
            return Stage.TO_ROLL
        if self.draft.done and not self.amended:
            return Stage.DONE
        if self.told or self.draft.effects:
            return Stage.DRAFTED
        return Stage.TO_WRITE if self.action or self.undescribed or self.scene else Stage.DONE
