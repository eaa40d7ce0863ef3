"""Who is in which hex this turn, and Control's word on whether they meet."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import permutations

from gateway.errors import Refusal
from gateway.game.cast.contacts import unmet
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.rulesets.tempest.turns import require_turn
from gateway.store.tables.tempest_turns import EncounterRuling
from gateway.store.tempest_sheets import load_placed_npcs
from gateway.store.tempest_turns import load_encounter_rulings


@dataclass(frozen=True)
class Presence:
    member: Member
    number: int | None  # Of the entry that took them there. None for an NPC.
    how: str


@dataclass(frozen=True)
class Encounter:
    hex: str
    present: tuple[Presence, ...]
    # Whether it would unlock a contact. One that would not needs no confirming.
    strangers: bool
    meeting_ids: frozenset[int]
    unseen_ids: frozenset[int]
    # A scene has ruled on these, so they are no longer for Control to rule on here.
    settled_ids: frozenset[int]

    @property
    def in_a_scene(self) -> bool:
        return all(each.member.id in self.settled_ids for each in self.present)

    @property
    def confirmed(self) -> bool:
        return all(each.member.id in self.meeting_ids | self.unseen_ids for each in self.present)

    @property
    def meeting(self) -> list[Presence]:
        return [each for each in self.present if each.member.id in self.meeting_ids]


def encounters_in(turn_view: TurnView) -> list[Encounter]:
    rulings = load_encounter_rulings(turn_view.work.session, turn_view.turn.number)
    places = _presences(turn_view)
    pairs = (
        pair for ids in places.values() for pair in permutations([turn_view.cast[who] for who in ids], 2)
    )
    locked = {(one.id, other.id) for one, other in unmet(turn_view.work, pairs)}
    found = []
    for label, present in places.items():
        ids = frozenset(present)
        strangers = not locked.isdisjoint(permutations(ids, 2))
        ruling = rulings.get(label)
        unseen = frozenset(ruling.unseen_ids if ruling else ())
        meeting = frozenset(ruling.meeting_ids if ruling else ()) if strangers else ids - unseen
        settled = _ruled_by_scenes(turn_view, label, present)
        meeting = meeting.difference(settled) | {who for who in settled if settled[who]}
        unseen = unseen.union(settled) - meeting
        found.append(
            Encounter(label, tuple(present.values()), strangers, meeting, unseen, frozenset(settled))
        )
    return found


def _ruled_by_scenes(turn_view: TurnView, label: str, present: Mapping[int, Presence]) -> dict[int, bool]:
    """Return whether each character is seen in this hex, for those whom a scene decides.

    Whoever is unseen in their scene is unseen here. A scene that holds all the players here decides for all.
    """
    players = [one.member for one in present.values() if one.number is not None]
    entries = [entry for one in players for entry in turn_view.of(one) if entry.goes_to(label)]
    hidden = {entry.member.id: False for entry in entries if entry.unseen}
    for scene in filter(None, (entry.scene for entry in entries)):
        inside = {entry.member.id for entry in entries if entry.scene is scene}
        if len(inside) == len(players):
            return {who: who in inside or who in scene.npc_ids for who in present} | hidden
    return hidden


def confirm_encounter(
    work: Work, turn: int, label: str, meeting: Collection[int], unseen: Collection[int]
) -> None:
    """Rule that `meeting` all meet here, and that `unseen` meet nobody. A later arrival needs a ruling."""
    require_turn(work, turn)
    if label not in house_of(work).hexes:
        raise Refusal(f"“{label[:10]}” is not a hex on the map.")
    work.session.merge(
        EncounterRuling(turn=turn, hex=label, meeting_ids=sorted(meeting), unseen_ids=sorted(unseen))
    )
    work.audit(f"Ruled on the encounter at {label} in turn {turn}.")


def rule_on(work: Work, turn: int, encounter: Encounter, seen: Mapping[int, bool]) -> None:
    """Say whether each of these characters is seen there. The ruling on any other stands."""
    if seen:
        meeting = encounter.meeting_ids.difference(seen) | {who for who in seen if seen[who]}
        confirm_encounter(work, turn, encounter.hex, meeting, encounter.unseen_ids.union(seen) - meeting)


def confirm_all_encounters(work: Work, turn: int | None = None) -> int:
    """Let everyone meet who has not been ruled unseen, and say how many encounters that settled."""
    turn_view = current_view(work, turn)
    waiting = [each for each in encounters_in(turn_view) if not each.confirmed]
    for encounter in waiting:
        meeting = {each.member.id for each in encounter.present} - encounter.unseen_ids
        confirm_encounter(work, turn_view.turn.number, encounter.hex, meeting, encounter.unseen_ids)
    return len(waiting)


def _presences(turn_view: TurnView) -> dict[str, dict[int, Presence]]:
    """Return who is present, by hex and character, for the hexes that hold more than one."""
    places: dict[str, dict[int, Presence]] = defaultdict(dict)
    for entry in turn_view.entries:
        for label, how in ((entry.reveals, "explores"), (entry.visits, "visits")):
            if label and entry.member.active:
                places[label].setdefault(entry.member.id, Presence(entry.member, entry.number, how))
    for label, npc_ids in load_placed_npcs(turn_view.work.session).items():
        for npc in (turn_view.cast[npc_id] for npc_id in npc_ids):
            if label in places and npc.active:
                places[label][npc.id] = Presence(npc, None, "is placed here")
    return {label: places[label] for label in sorted(places) if len(places[label]) > 1}
