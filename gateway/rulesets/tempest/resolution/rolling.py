"""Rolling. A roll is stored once: nothing here or anywhere else changes an Action's dice."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.upkeep.backups import want_backup
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of, zone_of
from gateway.rulesets.tempest.orders.by_control import unread_mail, waiting_characters
from gateway.rulesets.tempest.resolution.actions import DeskEntry
from gateway.rulesets.tempest.resolution.contests import changing_contests
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import extensions, require_closed_turn
from gateway.store.tempest_turns import rolled_characters
from rules.tempest.deadlines import write_moment
from rules.tempest.dice import BadDice, fill, read_dice, roll, write_dice
from rules.tempest.scoring import Die


@dataclass(frozen=True)
class Rolled:
    count: int
    # Whose dice were left alone, and why.
    waiting: Sequence[tuple[Member, str]]
    reopened: Sequence[DeskEntry] = ()


def roll_turn(
    work: Work, turn: int | None = None, *, anyway: bool = False, scene_id: int | None = None
) -> Rolled:
    """Roll all that are ready, in the turn or in one scene. `anyway` overrides warnings, never a ruling."""
    turn_view = TurnView(work, require_closed_turn(work, turn))
    if (rules := turn_view.rules.dice) is None:
        return Rolled(0, [])
    if not anyway and (warnings := unread_mail(work, turn_view.turn)):
        raise Refusal(
            " ".join([*warnings, "It may hold orders that were sent on time, so nothing was rolled."])
        )
    patience = {} if anyway else reasons_to_wait(turn_view)
    ready, waiting = [], []
    for member in turn_view.players:
        unrolled = [entry for entry in turn_view.of(member) if entry.to_roll]
        if scene_id:
            unrolled = [entry for entry in unrolled if entry.scene and entry.scene.id == scene_id]
        reasons = _questions(turn_view, member) + patience.get(member.id, [])
        reasons += [
            f"{entry.name}: Dice from the table are typed in. Open it, and press Roll."
            for entry in unrolled
            if entry.draft.typed_dice
        ]
        if unrolled and reasons:
            waiting.append((member, " ".join(reasons)))
        else:
            ready += unrolled
    with changing_contests(work, turn_view.turn.number, at_stake=bool(turn_view.contests)) as reopened:
        for entry in ready:
            _store(turn_view, entry, roll([slot.type for slot in entry.pool], work.game.dice, rules))
    if ready:
        want_backup(work)
        work.audit(f"Rolled {len(ready)} of the Actions of turn {turn_view.turn.number}.")
    return Rolled(len(ready), waiting, reopened)


def roll_action(
    work: Work, turn: int, character_id: int, number: int, typed: str = "", *, anyway: bool = False
) -> list[DeskEntry]:
    """Roll one Action, or record the dice rolled for it at the table. Return the rivals that this reopens."""
    turn_view = TurnView(work, require_closed_turn(work, turn), only=[character_id])
    entry = turn_view.entry(character_id, number)
    if (rules := turn_view.rules.dice) is None:
        raise Refusal("This game has no dice.")
    try:
        dice = read_dice(typed, rules) if typed else ()
        if entry.rolled:
            if dice and fill(entry.pool, dice) != entry.pool:
                raise Refusal(
                    f"{entry.label} was already rolled, as {write_dice(entry.dice)}. A roll stands."
                )
            return []
        if not entry.pool:
            raise Refusal(f"{entry.label} has no dice to roll.")
        if questions := _questions(turn_view, entry.member):
            raise Refusal(" ".join(["Not rolled yet.", *questions]))
        if not anyway and (warnings := warnings_before_rolling(turn_view, entry.member)):
            raise Refusal(" ".join(["Not rolled yet.", *warnings, "Rolling fixes this character’s orders."]))
        dice = dice or roll([slot.type for slot in entry.pool], work.game.dice, rules)
        with changing_contests(work, turn, at_stake=bool(entry.contest)) as reopened:
            _store(turn_view, entry, dice, typed_in=bool(typed))
    except BadDice as error:
        raise Refusal(str(error)) from None
    want_backup(work)
    work.audit(f"{'Typed in' if typed else 'Rolled'} {write_dice(dice)} for {entry.label} of turn {turn}.")
    return reopened


def warnings_before_rolling(turn_view: TurnView, member: Member) -> list[str]:
    if any(entry.rolled for entry in turn_view.of(member)):
        return []
    return unread_mail(turn_view.work, turn_view.turn) + reasons_to_wait(turn_view).get(member.id, [])


def reasons_to_wait(turn_view: TurnView) -> dict[int, list[str]]:
    """Return the reasons why each character's orders may still change."""
    work = turn_view.work
    reasons: dict[int, list[str]] = defaultdict(list)
    # A character's first roll fixes their orders, so what is left of their extension is of no use to them.
    fixed = rolled_characters(work.session, turn_view.turn.number)
    deadlines = [each for each in extensions(work, turn_view.turn).items() if each[0] not in fixed]
    running = {who: until for who, until in deadlines if work.now <= until + house_of(work).grace}
    for who, until in running.items():
        reasons[who].append(
            f"Their deadline is extended to {write_moment(until, zone_of(work, work.actor))}."
        )
    waiting = waiting_characters(work, turn_view.turn)
    for who in waiting:
        reasons[who].append("Their late orders, draft or prose still wait for Control.")
    for who, orders in turn_view.orders.items():
        unlent = {die.lender_id for action in orders.actions for die in action.dice if not die.item}
        for lender in () if who in fixed else running.keys() & unlent:
            reasons[who].append(
                f"{turn_view.cast[lender].name} has an extension, and may yet lend them an item."
            )
        for lender in waiting & unlent:
            reasons[who].append(
                f"Mail from {turn_view.cast[lender].name} waits for Control, and may lend them an item."
            )
    return reasons


def _questions(turn_view: TurnView, member: Member) -> list[str]:
    # Rejecting one Action may move Effort to another, so none is rolled while any is in question.
    return [f"{entry.name}: {question}" for entry in turn_view.of(member) for question in entry.questions]


def _store(turn_view: TurnView, entry: DeskEntry, dice: Sequence[Die], *, typed_in: bool = False) -> None:
    slots = [asdict(slot) for slot in fill(entry.pool, dice)]
    row = turn_view.row_for(entry)
    row.dice, row.rolled_at, row.typed_in = slots, turn_view.work.now, typed_in
