"""Who comes together in a turn, and whether they meet.

An encounter is whoever is in one hex. A scene is Actions that one Control resolves together, with one shared
text and a private outcome for each.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from gateway.errors import Refusal
from gateway.game.audience.check import refuse_in_draft
from gateway.game.cast.contacts import unmet
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.resolution import contests, outcomes
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.rulesets.tempest.turns import require_turn
from gateway.store.tables.cast import Role
from gateway.store.tables.tempest_turns import EncounterRuling, SceneRow
from gateway.store.tempest_sheets import load_placed_npcs
from gateway.store.tempest_turns import load_encounter_rulings
from rules.phrases import listed
from rules.tempest.names import MAX_NAME, plain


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


def rule_on(work: Work, turn: int, encounter: Encounter, seen: Mapping[int, bool]) -> None:
    """Say whether each of these characters is seen there, and so meets the rest. Any other ruling stands."""
    if seen:
        require_turn(work, turn)
        meeting = encounter.meeting_ids.difference(seen) | {who for who in seen if seen[who]}
        unseen = encounter.unseen_ids.union(seen) - meeting
        ruled = {"meeting_ids": sorted(meeting), "unseen_ids": sorted(unseen)}
        work.session.merge(EncounterRuling(turn=turn, hex=encounter.hex, **ruled))
        work.audit(f"Ruled on the encounter at {encounter.hex} in turn {turn}.")


def confirm_all_encounters(work: Work) -> None:
    """Let everyone meet who has not been ruled unseen."""
    turn_view = current_view(work, None)
    for encounter in (each for each in encounters_in(turn_view) if not each.confirmed):
        seen = {each.member.id: each.member.id not in encounter.unseen_ids for each in encounter.present}
        rule_on(work, turn_view.turn.number, encounter, seen)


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


Key = tuple[int, int]  # It names an entry, by its character's ID and its number.


@dataclass(frozen=True)
class Scene:
    row: SceneRow
    entries: Sequence[DeskEntry]
    npcs: Sequence[Member]

    @property
    def title(self) -> str:
        return self.row.name or listed([entry.member.name for entry in self.entries] or ["Nobody"])

    @property
    def done(self) -> bool:
        return all(entry.stage is Stage.DONE for entry in self.entries)

    @property
    def meeting(self) -> list[Presence]:
        """List those who meet one another. Somebody who is unseen reads the shared text, but meets nobody."""
        seen = [entry for entry in self.entries if not entry.unseen]
        players = [Presence(entry.member, entry.number, "acts") for entry in seen]
        return players + [Presence(npc, None, "is here") for npc in self.npcs]

    @property
    def betrayed(self) -> list[Member]:
        """List the characters who go unseen, and whom the shared text names all the same."""
        return [one.member for one in self.entries if one.unseen and _names(self.row.text, one.member)]


def _names(text: str, member: Member) -> bool:
    """One word of the name will do if it has its capital, so that "Marsh" counts and "the marsh" does not."""
    capitalised = {plain(word) for word in re.findall(r"\w{3,}", text) if word[0].isupper()} - {"the"}
    is_whole = any(f" {plain(name)} " in f" {plain(text)} " for name in (member.name, member.handle))
    return is_whole or not capitalised.isdisjoint(map(plain, re.findall(r"\w+", member.name)))


def scenes_in(turn_view: TurnView) -> list[Scene]:
    """A scene whose Actions have all been cancelled is still listed if Control wrote its text."""
    found = []
    for row in turn_view.scenes.values():
        entries = [entry for entry in turn_view.entries if entry.scene is row]
        npcs = [turn_view.cast[each] for each in row.npc_ids if turn_view.cast[each].active]
        if entries or row.text:
            found.append(Scene(row, entries, npcs))
    return found


def scene_of(turn_view: TurnView, scene_id: int) -> Scene:
    for scene in scenes_in(turn_view):
        if scene.row.id == scene_id:
            return scene
    raise Refusal(f"Turn {turn_view.turn.number} has no such scene. It may have been broken up.")


def suggestions(turn_view: TurnView) -> list[tuple[str, Sequence[DeskEntry]]]:
    """Return the rivals and the partners who are not yet in one scene, each with the reason."""
    groups = [("Rivals", rivals) for rivals in turn_view.contests.values()]
    teamed: set[Key] = set()
    for entry in turn_view.entries:
        if entry.action and entry.action.partner_ids and entry.key not in teamed:
            groups.append(("Partners", team := [entry, *contests.partners_of(turn_view, entry)]))
            teamed.update(each.key for each in team)
    return [(why, group) for why, group in groups if group[1:] and not all(each.scene for each in group)]


def gather(work: Work, turn: int, keys: Iterable[Key], scene_id: int | None = None) -> int:
    """Put these entries and their rivals into one scene, and return its ID.

    If one of them is in a scene already, the rest join it. The actor claims those that nobody has.
    """
    turn_view = current_view(work, turn)
    chosen = {key: turn_view.entry(*key) for key in keys}
    for entry in list(chosen.values()):
        chosen |= {rival.key: rival for rival in turn_view.contests.get(entry.contest or 0, ())}
    joined = {entry.scene.id for entry in chosen.values() if entry.scene} | set(filter(None, [scene_id]))
    if len(joined) > 1:
        raise Refusal("An Action is in one scene at most. Take it out of its other scene first.")
    if not (joined or chosen):
        raise Refusal("Choose the Actions of the scene first.")
    scene = scene_of(turn_view, *joined) if joined else _new_scene(work, turn)
    newcomers = [entry for entry in chosen.values() if not entry.scene]
    everybody = [*scene.entries, *newcomers]
    if len({entry.member.id for entry in everybody}) < len(everybody):
        raise Refusal("A scene holds one Action of each character.")
    _bring_from_the_map(scene.row, newcomers, everybody, encounters_in(turn_view))
    for entry in newcomers:
        contests.reopen(turn_view, entry)
        row = turn_view.row_for(entry)
        row.scene_id, row.claimed_by = scene.row.id, row.claimed_by or work.actor
    if newcomers:
        work.audit(f"Gathered {listed(entry.label for entry in newcomers)} of turn {turn} into a scene.")
    return scene.row.id


def _new_scene(work: Work, turn: int) -> Scene:
    work.session.add(row := SceneRow(turn=turn, name="", text="", npc_ids=[], unseen_ids=[]))
    work.session.flush()
    return Scene(row, [], [])


def _bring_from_the_map(
    row: SceneRow,
    newcomers: Sequence[DeskEntry],
    everybody: Sequence[DeskEntry],
    encounters: Sequence[Encounter],
) -> None:
    """Whoever was ruled unseen at their hex stays so. A hex's NPCs come too if all its players do."""
    unseen, npcs = set(row.unseen_ids) - {entry.member.id for entry in newcomers}, set(row.npc_ids)
    for encounter in encounters:
        here = {entry.member.id for entry in everybody if entry.goes_to(encounter.hex)}
        if arriving := here & {entry.member.id for entry in newcomers}:
            unseen |= arriving & encounter.unseen_ids
            others = [one.member for one in encounter.present if one.member.id not in here]
            if not any(other.is_player for other in others):
                npcs |= {other.id for other in others} - encounter.unseen_ids
    row.unseen_ids, row.npc_ids = sorted(unseen), sorted(npcs)


def take_out(work: Work, turn: int, scene_id: int, keys: Collection[Key]) -> None:
    """Take entries out of the scene and its contest, with their outcomes. The last out clears its text."""
    scene = scene_of(turn_view := current_view(work, turn), scene_id)
    leaving = [entry for entry in scene.entries if entry.key in keys]
    with contests.changing_contests(work, turn):
        for entry in leaving:
            contests.reopen(turn_view, entry)
            row = turn_view.row_for(entry)
            row.scene_id = row.contest = None
            work.audit(f"Took {entry.label} of turn {turn} out of its scene.")
    if len(leaving) == len(scene.entries):
        scene.row.text = ""


def write(
    work: Work,
    turn: int,
    scene_id: int,
    *,
    text: str,
    name: str = "",
    npc_ids: Collection[int] = (),
    unseen_ids: Collection[int] = (),
    take_over: bool = False,
) -> None:
    """Save what the scene's people share, and claim all its Actions."""
    scene = scene_of(current_view(work, turn), scene_id)
    if len(text) > outcomes.LONGEST_PROSE:
        raise Refusal(f"A scene’s text holds at most {outcomes.LONGEST_PROSE:,} characters.")
    if len(name) > MAX_NAME:
        raise Refusal(f"A scene’s name has at most {MAX_NAME} letters.")
    if not {npc.id for npc in work.cast.with_role(Role.NPC)}.issuperset(npc_ids):
        raise Refusal("Only an NPC who is in the game can be added to a scene without an Action.")
    for entry in scene.entries:
        outcomes.claim(work, turn, *entry.key, take_over=take_over)
    row = scene.row
    refuse_in_draft(work, text, row.text)
    row.name, row.text, row.npc_ids, row.unseen_ids = name, text, sorted(npc_ids), sorted(unseen_ids)


def set_rivals(work: Work, turn: int, scene_id: int, action_ids: Collection[int]) -> None:
    """Make these Actions the scene's one contest. With none, it has no contest."""
    for entry in scene_of(current_view(work, turn), scene_id).entries:
        if entry.action and entry.action.id not in action_ids:
            contests.leave_contest(work, turn, entry.action.id)
    if action_ids:
        contests.link_contest(work, turn, list(action_ids))
