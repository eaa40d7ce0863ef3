"""A whole turn as Control resolves it, and how far it has got, in the same few queries however many play."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cache, cached_property

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of, rules_of
from gateway.rulesets.tempest.resolution.actions import (
    BLANK,
    UNROLLED,
    DeskEntry,
    OutcomeDraft,
    Stage,
    read_draft,
)
from gateway.rulesets.tempest.turns import extensions, require_turn
from gateway.store.tables.cast import Standing
from gateway.store.tables.tempest_turns import Resolution, Turn
from gateway.store.tempest_orders import load_orders, load_pupils
from gateway.store.tempest_sheets import load_hexes, load_sheets
from gateway.store.tempest_turns import load_rows, load_scenes, rolled_item_ids
from rules.phrases import Sentence
from rules.tempest.dice import Slot, build_pool
from rules.tempest.orders import Action, Handover
from rules.tempest.scoring import DieType
from rules.tempest.sheet import Injury


class TurnView:
    """A picture of one moment: after changing a resolution, make a new one."""

    def __init__(self, work: Work, turn: Turn, only: Collection[int] | None = None) -> None:
        """With `only`, the view holds just those characters' parts, which is much quicker."""
        self.work = work
        self.turn = turn
        self.cast = work.cast
        self.rules = rules_of(work)
        self.only = only
        self.orders = load_orders(work.session, turn.number, self.only, as_played=bool(turn.released_at))
        self.sheets = load_sheets(work.session, self.only)
        self.hexes = load_hexes(work.session)
        self.scenes = load_scenes(work.session, turn.number)
        rows = load_rows(work.session, Resolution, turn.number, self.only)
        self._rows = {(row.character_id, row.number): row for row in rows}
        self._drafts: dict[tuple[int, int], OutcomeDraft] = {}
        self._entries: dict[int, list[DeskEntry]] = {}
        self._sentence = cache(work.sentence)

    def say(self, sentence: Sentence) -> str:
        """Put a sentence into words. A turn repeats most of its own, so each is filled in only once."""
        return self._sentence(sentence.name, **sentence.values)

    @cached_property
    def players(self) -> list[Member]:
        """List who gets a result, by region and name. The dead still hear how their last Actions went."""
        touched = {*self.orders, *(character_id for character_id, _ in self._rows)}

        def has_a_part(member: Member) -> bool:
            if member.is_player and member.active:
                return True
            is_on_record = self.turn.released_at is not None and member.has_been_played
            is_dead = member.is_player and member.standing is Standing.DEAD
            return member.id in touched and (is_on_record or is_dead)

        players = [
            member
            for member in self.cast.members.values()
            if self.only is None or member.id in self.only
            if has_a_part(member)
        ]
        return sorted(players, key=lambda member: (member.region or "", member.name.casefold()))

    @cached_property
    def entries(self) -> list[DeskEntry]:
        """List every Action and exploration, and any other word that Control has drafted."""
        return [
            entry
            for member in self.players
            for entry in self.of(member)
            if entry.action or entry.explore or entry.scene or entry.draft != BLANK
        ]

    @cached_property
    def by_action(self) -> dict[int, DeskEntry]:
        return {entry.action.id: entry for entry in self.entries if entry.action}

    @cached_property
    def gifts(self) -> list[tuple[Member, Handover]]:
        """List the gifts with their givers. A gift was promised, so it stands though its giver drops out."""
        return [
            (self.cast[giver_id], handover)
            for giver_id, orders in self.orders.items()
            for handover in orders.handovers
            if handover.gift
        ]

    @cached_property
    def cancelled(self) -> dict[tuple[int, int], OutcomeDraft]:
        """Return what Control had written for Actions that are now cancelled, by character and number."""
        gone = (key for key in self._rows if key[1] != UNROLLED and not self.orders[key[0]].action(key[1]))
        drafts = {key: self._draft(*key) for key in gone}
        return {key: draft for key, draft in drafts.items() if draft.outcome or draft.notes or draft.effects}

    def of(self, member: Member) -> list[DeskEntry]:
        """Return the entries of a character's Actions, and last the one that has no Action."""
        if member.id not in self._entries:
            actions = [self._entry(member, action) for action in self.orders[member.id].actions]
            self._entries[member.id] = [*actions, self._entry(member, None)]
        return self._entries[member.id]

    def player(self, character_id: int) -> Member:
        for member in self.players:
            if member.id == character_id:
                return member
        raise Refusal(f"That character has no part in turn {self.turn.number}.")

    def entry(self, character_id: int, number: int) -> DeskEntry:
        member = self.player(character_id)
        for entry in self.of(member):
            if entry.number == number:
                return entry
        raise Refusal(
            f"{member.name} has no Action {number} in turn {self.turn.number}. It may be cancelled."
        )

    def row_for(self, entry: DeskEntry) -> Resolution:
        """Return the entry's stored row, and make one if it has none."""
        key = entry.key
        if key not in self._rows:
            self._rows[key] = Resolution(
                turn=self.turn.number,
                character_id=entry.member.id,
                number=entry.number,
                action_id=entry.action.id if entry.action else None,
                version=0,
                roll_offs=[],
            )
            self.work.session.add(self._rows[key])
        return self._rows[key]

    @cached_property
    def contests(self) -> dict[int, list[DeskEntry]]:
        linked: dict[int, list[DeskEntry]] = defaultdict(list)
        for entry in self.entries:
            if entry.contest:
                linked[entry.contest].append(entry)
        return {number: rivals for number, rivals in linked.items() if len(rivals) > 1}

    @cached_property
    def _served(self) -> set[int | None]:
        """An item serves one Action a turn, even if its loan is withdrawn after the borrower has rolled."""
        return rolled_item_ids(self.work.session, self.turn.number)

    @cached_property
    def _pupils(self) -> dict[int, list[int]]:
        return load_pupils(self.work.session, self.turn.number)

    def _draft(self, character_id: int, number: int) -> OutcomeDraft:
        key = (character_id, number)
        if key not in self._drafts:
            self._drafts[key] = read_draft(self._rows[key].draft) if key in self._rows else BLANK
        return self._drafts[key]

    def _entry(self, member: Member, action: Action | None) -> DeskEntry:
        orders, key = self.orders[member.id], (member.id, action.number if action else UNROLLED)
        row, draft, label = self._rows.get(key), self._draft(*key), (action or orders).explore
        injuries = self.sheets[member.id].injuries_in(self.turn.number) if action else []
        teacher, heir = action.teacher_id if action else None, draft.ruling.effort_to
        return DeskEntry(
            member,
            action,
            row,
            draft,
            label,
            self.rules,
            self.say,
            pool=self._pool(member, action, injuries) if action else (),
            injuries=tuple(injuries),
            lacks_assent=teacher is not None and member.id not in self._pupils.get(teacher, ()),
            undescribed=label is not None and not (label in self.hexes and self.hexes[label].description),
            strands_effort=heir is not None and orders.action(heir) is None,
            scene=self.scenes.get(row.scene_id or 0) if row else None,
        )

    def _pool(self, member: Member, action: Action, injuries: list[Injury]) -> tuple[Slot, ...]:
        """Return the dice as they were rolled, or else as they would be on the rulings so far."""
        row, ruling = self._rows.get((member.id, action.number)), self._draft(member.id, action.number).ruling
        if row and row.rolled_at:
            return tuple(replace(Slot(**slot), type=DieType(slot["type"])) for slot in row.dice)
        if ruling.rejected or not self.rules.dice:
            return ()
        return build_pool(
            action,
            moved_effort=self._effort_moved_to(member, action),
            dropped=self._dropped(action, ruling.dropped),
            injuries=[injury for injury in injuries if ruling.injuries.get(injury.id)],
            rules=self.rules,
        )

    def _dropped(self, action: Action, rejected: Collection[int]) -> set[int]:
        items = (die.item for die in action.dice if die.item)
        return {item.id for item in items if item.out_until or item.id in rejected or item.id in self._served}

    def _effort_moved_to(self, member: Member, action: Action) -> int:
        others = (other for other in self.orders[member.id].actions if other is not action)
        return sum(
            o.effort for o in others if self._draft(member.id, o.number).ruling.effort_to == action.number
        )


def current_view(work: Work, number: int | None, only: Collection[int] | None = None) -> TurnView:
    """Return a new view of the current turn, or refuse if `number` names another."""
    return TurnView(work, require_turn(work, number), only)


class Phase(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    RELEASED = "released"


@dataclass(frozen=True)
class Progress:
    """Characters are named by the handles of their game addresses."""

    turn: int
    state: Phase
    deadline: datetime
    last: bool
    players: int
    without_orders: list[str]
    extensions: dict[str, datetime]
    actions: int
    rolled: int
    done: int


def phase_of(work: Work, turn: Turn) -> Phase:
    if turn.released_at:
        return Phase.RELEASED
    return Phase.CLOSED if turn.closed_at or work.now > turn.deadline + house_of(work).grace else Phase.OPEN


def progress_of(turn_view: TurnView) -> Progress:
    turn, actions = turn_view.turn, turn_view.by_action.values()
    return Progress(
        turn=turn.number,
        state=phase_of(turn_view.work, turn),
        deadline=turn.deadline,
        last=turn.last,
        players=len(turn_view.players),
        without_orders=[member.handle for member in turn_view.players if not turn_view.orders[member.id]],
        extensions={
            turn_view.cast[who].handle: until for who, until in extensions(turn_view.work, turn).items()
        },
        actions=len(actions),
        rolled=sum(entry.rolled for entry in actions),
        done=sum(entry.stage is Stage.DONE for entry in actions),
    )
