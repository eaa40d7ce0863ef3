"""Claiming an Action and saving Control's rulings and outcome for it, guided by the table of rewards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gateway.errors import Refusal
from gateway.game.audience.check import refuse_in_draft
from gateway.game.cast.members import Cast, Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of, rules_of
from gateway.rulesets.tempest.resolution.actions import DeskEntry, OutcomeDraft, Ruling, write_draft
from gateway.rulesets.tempest.resolution.contests import changing_contests
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.store.tables.tempest_turns import Reward
from gateway.store.tempest_turns import load_rewards
from rules.tempest.sheet import ON_CONTACTS, Does, Effect, Sheet, effect_faults

LONGEST_PROSE = 50_000
MOST_EFFECTS = 30


def claim(work: Work, turn: int, character_id: int, number: int, *, take_over: bool = False) -> None:
    turn_view = current_view(work, turn, only=[character_id])
    _claim(turn_view, turn_view.entry(character_id, number), take_over)


def give_up_claim(work: Work, turn: int, character_id: int, number: int) -> None:
    entry = current_view(work, turn, only=[character_id]).entry(character_id, number)
    if entry.row and entry.claimed_by == work.actor:
        entry.row.claimed_by = None


def save_draft(
    work: Work,
    turn: int,
    character_id: int,
    number: int,
    draft: OutcomeDraft,
    stamp: str,
    *,
    take_over: bool = False,
) -> list[DeskEntry]:
    """Save over the version that `stamp` names, and claim the Action. Return the rivals that this reopens."""
    turn_view = current_view(work, turn, only=[character_id])
    entry = turn_view.entry(character_id, number)
    draft = _tidied(turn_view, entry, draft)
    same_orders = stamp.partition(":")[2] == entry.orders_mark
    if draft == entry.draft and same_orders and not entry.amended:
        return []  # A double click, or a button pressed with nothing typed.
    if stamp != entry.stamp:
        raise Refusal(_why_stale(turn_view.cast, entry, same_orders))
    _claim(turn_view, entry, take_over)
    if faults := _ruling_faults(turn_view, entry, draft.ruling) + _outcome_faults(turn_view, entry, draft):
        raise Refusal("\n".join(faults))
    refuse_in_draft(work, _for_the_player(draft), _for_the_player(entry.draft), entry.member.person_id)
    row = turn_view.row_for(entry)
    # A rival who fails or is rejected may leave the others level, or give one of them the prize.
    with changing_contests(work, turn, saving=entry, at_stake=bool(entry.contest)) as reopened:
        row.draft, row.drafted_for = write_draft(draft), entry.orders_mark
        row.version += 1
    work.audit(f"{'Finished' if draft.done else 'Drafted'} {entry.label} of turn {turn}.")
    return reopened


def _for_the_player(draft: OutcomeDraft) -> str:
    return "\n".join([draft.outcome, *(f"{effect.name} {effect.note}" for effect in draft.effects)])


def with_names(sheet: Sheet, effects: Sequence[Effect]) -> tuple[Effect, ...]:
    """Return the effects, with the name of each item lost and each Injury healed filled in."""
    names = {(does, item.id): item.name for item in sheet.items for does in (Does.LOSE_ITEM, Does.DISABLE)}
    names |= {(Does.HEAL, injury.id): injury.name for injury in sheet.injuries}
    return tuple(
        replace(each, name=names.get((each.does, each.target_id or 0), each.name)) for each in effects
    )


def faults_in_effects(turn_view: TurnView, member: Member, effects: Sequence[Effect]) -> list[str]:
    house, turn = house_of(turn_view.work), turn_view.turn.number
    faults = effect_faults(effects, turn_view.sheets[member.id], house.hexes, turn, house.injury_cap)
    for effect in effects:
        other = turn_view.cast.members.get(effect.target_id or 0)
        if effect.does in ON_CONTACTS and (not other or other.is_staff or other.id == member.id):
            faults.append("A new contact must be another player character or an NPC.")
    return faults


def cautions_for(turn_view: TurnView, entry: DeskEntry) -> list[str]:
    """List what Control should bear in mind while writing this outcome."""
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


def _claim(turn_view: TurnView, entry: DeskEntry, take_over: bool) -> None:
    actor = turn_view.work.actor
    if actor is None or entry.claimed_by == actor:
        return
    if entry.claimed_by:
        holder = turn_view.cast.name_of(entry.claimed_by, "another Control")
        if not take_over:
            raise Refusal(f"{holder} has claimed this Action. Take it over if you mean to change it.")
        turn_view.work.audit(f"Took over {entry.label} from {holder}.")
    turn_view.row_for(entry).claimed_by = actor


def _why_stale(cast: Cast, entry: DeskEntry, same_orders: bool) -> str:
    if not same_orders:
        cause = f"{entry.member.name}’s orders changed"
    elif entry.contest:
        cause = "this Action or its contest changed"
    else:
        cause = f"{cast.name_of(entry.claimed_by, 'another Control')} saved this Action"
    return f"Not saved: {cause} after you opened it. What you typed is still here; compare, then save again."


def _tidied(turn_view: TurnView, entry: DeskEntry, draft: OutcomeDraft) -> OutcomeDraft:
    """Return the draft without the rulings that mean nothing for this entry."""
    draft = replace(draft, effects=with_names(turn_view.sheets[entry.member.id], draft.effects))
    if not entry.action:
        return replace(draft, ruling=Ruling(), forced_failure=False, forced_complication=False)
    if not draft.ruling.rejected:
        return replace(draft, ruling=replace(draft.ruling, effort_to=None))
    return draft


def _ruling_faults(turn_view: TurnView, entry: DeskEntry, ruling: Ruling) -> list[str]:
    before = entry.draft.ruling
    if ruling == before:
        return []
    if entry.rolled:
        return [
            "The dice were rolled in the meantime, so the rulings on them stand. Save again to keep the rest."
        ]
    others = {
        other.number: other for other in turn_view.of(entry.member) if other.action and other is not entry
    }
    if ruling.effort_to != before.effort_to and any(other.rolled for other in others.values()):
        return [f"Effort moves only before any of {entry.member.name}’s dice are rolled."]
    if ruling.effort_to and (ruling.effort_to not in others or others[ruling.effort_to].rejected):
        return ["The Effort must go to another of this character’s Actions, and one that is not rejected."]
    if ruling.rejected and any(other.draft.ruling.effort_to == entry.number for other in others.values()):
        return ["This Action holds the Effort of a rejected one. Move that Effort elsewhere first."]
    return []


def _outcome_faults(turn_view: TurnView, entry: DeskEntry, draft: OutcomeDraft) -> list[str]:
    if max(len(draft.outcome), len(draft.notes), len(draft.typed_dice)) > LONGEST_PROSE:
        return [f"An outcome or a note holds at most {LONGEST_PROSE:,} characters."]
    if len(draft.effects) > MOST_EFFECTS:
        return [f"An outcome has at most {MOST_EFFECTS} effects."]
    faults = []
    if draft.done and entry.action and entry.rules.dice and not (entry.rolled or draft.ruling.rejected):
        faults.append("An Action is not done until its dice are rolled.")
    if draft.done and entry.action and not (draft.outcome or entry.shared):
        faults.append("Write the outcome before marking it done.")
    if not entry.action and entry.explore and any(e.does is Does.GAIN_TRAIT for e in draft.effects):
        faults.append("The free exploration gives no Traits.")

    # The cap and duplicate names span a character's Actions, but another's own fault must not block this one.
    others = [e for other in turn_view.of(entry.member) if other is not entry for e in other.draft.effects]
    theirs = faults_in_effects(turn_view, entry.member, others)
    both = faults_in_effects(turn_view, entry.member, [*others, *draft.effects])
    return faults + [fault for fault in both if fault not in theirs]


LONGEST_REWARD = 2000


def reward_rows(work: Work) -> range:
    """Return each number of successes (an Arcane die can give two), or each face of the highest die."""
    rules = rules_of(work)
    if rules.counts_successes:
        return range(max(rules.effort, 1) + 2 * rules.extra_dice + 1)
    return rules.dice.faces if rules.dice else range(0)


def rewards(work: Work) -> dict[int, str]:
    """Return every row of the rewards table. The rulebook keeps its own secret, so a new game's is blank."""
    written = load_rewards(work.session)
    return {count: written.get(count, "") for count in reward_rows(work)}


def set_rewards(work: Work, table: Mapping[int, str]) -> None:
    """Change these rows, and leave the others."""
    if any(len(text) > LONGEST_REWARD for text in table.values()):
        raise Refusal(f"A row of the rewards table holds at most {LONGEST_REWARD:,} characters.")
    for count in table.keys() & reward_rows(work):
        work.session.merge(Reward(successes=count, text=table[count]))
    work.audit("Edited the rewards table.")
