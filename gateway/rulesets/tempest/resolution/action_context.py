"""What stands beside an Action while Control resolves it, related Actions included. No player sees it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.game.admin.archive import Listing, browse
from gateway.game.casting.changes import opt_outs_of
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.contests import contest_result, partners_of
from gateway.rulesets.tempest.resolution.outcomes import rewards
from gateway.rulesets.tempest.resolution.results import unrolled_items
from gateway.rulesets.tempest.resolution.rolling import warnings_before_rolling
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.store.archive import Filter
from gateway.store.tables.cast import Character, Standing
from gateway.store.tables.letters import Kind
from gateway.store.tables.tempest_turns import Turn
from gateway.store.tempest_orders import load_outlines
from gateway.store.tempest_turns import rival_ids
from rules.tempest.contests import Likenesses


class RelatedActions:
    def __init__(self, work: Work, turn: Turn) -> None:
        self._work, self._turn = work, turn
        members = work.cast.members
        # Each Action with its owner's ID, by name. They have no dice.
        self.actions = sorted(
            (each for each in load_outlines(work.session, turn.number) if self._is_resolved(each[0])),
            key=lambda each: members[each[0]].name.casefold(),
        )
        self.likenesses = Likenesses(self.actions, {m.id: m.name for m in members.values() if not m.is_staff})

    def turn_view_around(self, character_id: int) -> TurnView:
        """Return a view of one character's part, with those of their partners, rivals and look-alikes."""
        owners = {action.id: owner for owner, action in self.actions}
        own = [action_id for action_id, owner in owners.items() if owner == character_id]
        alike = {owners[each.action_id] for action_id in own for each in self.likenesses.of(action_id)}
        rivals = rival_ids(self._work.session, self._turn.number, character_id)
        return TurnView(self._work, self._turn, only=alike | self._team(character_id) | rivals)

    def _is_resolved(self, owner: int) -> bool:
        member = self._work.cast[owner]
        return bool(self._turn.released_at) or (member.is_player and member.standing is not Standing.DEPARTED)

    def _team(self, character_id: int) -> set[int]:
        """Return the character, and everyone joined to them by a chain of With lines."""
        joined: dict[int, set[int]] = defaultdict(set)
        for owner, action in self.actions:
            for partner in action.partner_ids:
                joined[owner].add(partner)
                joined[partner].add(owner)
        team: set[int] = set()
        newcomers = {character_id}
        while newcomers:
            team |= newcomers
            newcomers = {other for each in newcomers for other in joined[each]} - team
        return team


RELATED_THREADS = 6


@dataclass(frozen=True)
class ActionContext:
    opt_outs: str
    character_notes: str
    cautions: Sequence[str]
    roll_warnings: Sequence[str]
    unrolled: Sequence[str]
    reward: str
    partners: Sequence[DeskEntry]
    combined_successes: int
    rivals: Sequence[DeskEntry]
    winner: DeskEntry | None
    contest: str
    alike: Sequence[tuple[DeskEntry, Sequence[str]]]
    mail: Sequence[Listing]


def action_context_of(related: RelatedActions, turn_view: TurnView, entry: DeskEntry) -> ActionContext:
    work, member = turn_view.work, entry.member
    partners = partners_of(turn_view, entry) if entry.action else []
    rivals = [each for each in turn_view.contests.get(entry.contest or 0, ()) if each is not entry]
    winner, contest = contest_result(turn_view, entry)
    likenesses = related.likenesses.of(entry.action.id) if entry.action else []
    alike = [(turn_view.by_action[each.action_id], each.reasons) for each in likenesses]
    return ActionContext(
        opt_outs=opt_outs_of(work, member),
        character_notes=work.session.get_one(Character, member.id).notes,
        cautions=[] if turn_view.turn.released_at else cautions_for(turn_view, entry),
        roll_warnings=warnings_before_rolling(turn_view, member)
        if entry.to_roll and turn_view.turn.closed_at
        else [],
        unrolled=unrolled_items(entry),
        reward=rewards(work).get(entry.reward_row, "") if entry.rolled else "",
        partners=partners,
        combined_successes=sum(each.successes for each in (entry, *partners)),
        rivals=rivals,
        winner=winner,
        contest=contest,
        alike=[
            (other, why) for other, why in alike if all(other is not each for each in (*rivals, *partners))
        ],
        mail=browse(work, Filter([Kind.LETTER], member.id, turn=turn_view.turn.number)).items[
            :RELATED_THREADS
        ],
    )


def next_for(turn_view: TurnView, after: DeskEntry | None, region: str | None = None) -> DeskEntry | None:
    """Find the next unfinished entry that no other Control has claimed: one's own first, then in order.

    A Regional Control goes on in the region of `after`, whether or not it is their own.
    """
    entries, actor = turn_view.entries, turn_view.work.actor
    place = next((n + 1 for n, entry in enumerate(entries) if entry is after), 0)
    if after and (post := turn_view.cast.post_of(actor or 0)) and post.region:
        region = after.member.region
    waiting = [
        entry
        for entry in entries[place:] + entries[:place]
        if entry.stage is not Stage.DONE and entry.claimed_by in (None, actor)
        if region in (None, entry.member.region) or (entry.claimed_by and not after)
    ]
    same_player = [entry for entry in waiting if after and entry.member is after.member]
    claimed = [entry for entry in waiting if entry.claimed_by]
    return next(iter(same_player or claimed or waiting), None)


def cautions_for(turn_view: TurnView, entry: DeskEntry) -> list[str]:
    house, sheet = house_of(turn_view.work), turn_view.sheets[entry.member.id]
    cautions = []
    if entry.amended and not entry.action:
        cautions.append("The player changed their exploration after the last save.")
    if entry.injury_is_lowest:
        cautions.append("This complication comes of an Injury. Think twice before it gives another.")
    if entry.complication and len(sheet.injuries_in(turn_view.turn.number + 1)) >= house.injury_cap:
        cautions.append(f"{entry.member.name} is at the cap of {house.injury_cap} Injuries.")
    if entry.explore and not sheet.can_reach(entry.explore, house.hexes):
        cautions.append(f"{entry.explore} is out of range, as the map now stands.")
    if entry.visits and entry.visits not in sheet.charted | sheet.visited:
        cautions.append(f"{entry.member.name} has never been to {entry.visits}. A visit does not reveal it.")
    if entry.undescribed and (entry.reveals or entry.to_roll):
        cautions.append(f"{entry.explore} has no description, so the player reads only what you write here.")
    return cautions
