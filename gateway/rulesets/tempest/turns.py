"""Which turn it is, whose orders are on time, and where each player stands in the open turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cache, partial

from gateway.errors import Refusal
from gateway.game.cast.contacts import contacts_of_each
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of, zone_of
from gateway.store import tempest_turns
from gateway.store.tables.tempest_sheets import HexRow
from gateway.store.tables.tempest_turns import RememberedHex, Resolution, Turn
from gateway.store.tempest_orders import load_borrowed, load_orders, load_pupils
from gateway.store.tempest_sheets import load_hexes, load_sheets
from gateway.store.tempest_turns import is_rolled, latest_turn, load_memories
from rules.tempest.deadlines import EveryFewDays, instant
from rules.tempest.orders import Acquaintance, Orders, Standpoint
from rules.tempest.sheet import Sheet


class Timing(StrEnum):
    ON_TIME = "on time"
    LATE = "late"
    ROLLED = "rolled"  # On time, but it came to light after this character's dice were rolled.


def current_turn(work: Work) -> Turn | None:
    """Return the turn being played or resolved, or None before the first and after the last."""
    turn = latest_turn(work.session)
    return turn if turn and not turn.released_at else None


def require_turn(work: Work, number: int | None = None) -> Turn:
    """Return the current turn. A page passes the number that it showed, so it cannot act on a later one."""
    turn = latest_turn(work.session)
    if turn is None:
        raise Refusal(work.sentence("tempest/no_turn_yet"))
    if number is not None and not 1 <= number <= turn.number:
        raise Refusal(f"There is no turn {number}.")
    if number not in (None, turn.number):
        raise Refusal(f"Turn {number} has already been released.")
    if turn.released_at:
        raise Refusal(work.sentence("tempest/last_turn_over", turn=turn.number))
    return turn


def require_closed_turn(work: Work, number: int | None = None) -> Turn:
    turn = require_turn(work, number)
    # The gateway may have been down at the deadline, and may be down still.
    close_if_due(work)
    if not turn.closed_at:
        raise Refusal(f"Turn {turn.number} is still open. Wait for its deadline, or close it first.")
    return turn


def extensions(work: Work, turn: Turn) -> dict[int, datetime]:
    return tempest_turns.extensions(work.session, turn)


def deadline_for(work: Work, turn: Turn, character_id: int) -> datetime:
    """Return a character's deadline as their player is told it, without the grace."""
    return extensions(work, turn).get(character_id, turn.deadline)


def usual_deadline(work: Work) -> datetime | None:
    """Return the deadline of a turn that opened now, or None if Control sets each by hand."""
    house = house_of(work)
    schedule, earliest = house.schedule, work.now + timedelta(hours=house.shortest_turn_hours)
    if isinstance(schedule, EveryFewDays):
        # From the last deadline, so that the time Control takes does not push every later one back.
        last = latest_turn(work.session)
        return schedule.next_after(earliest, since=min(last.deadline, work.now) if last else work.now)
    return schedule.next_after(earliest) if schedule else None


def read_deadline(work: Work, typed: str) -> datetime:
    """Read a time such as `2026-10-30 20:00`, in the typist's own zone unless it gives its offset."""
    try:
        moment = datetime.fromisoformat(typed.strip())
        if ":" not in typed:
            raise ValueError("a date alone would mean the midnight before it")
        return moment if moment.tzinfo else instant(moment, zone_of(work, work.actor))
    except (ValueError, OverflowError):
        raise Refusal(f"“{typed[:40]}” is not a date and time. Write it like 2026-10-30 20:00.") from None


def optional_deadline(work: Work, typed: str | None) -> datetime | None:
    return read_deadline(work, typed) if typed else None


def timing(work: Work, turn: Turn, character_id: int, received_at: datetime) -> Timing:
    """Judge orders by when the mail server received them. Closing the turn early makes none late."""
    # Mail from before a release was written for the turn that has gone.
    if turn.number > 1 and received_at < turn.opened_at:
        return Timing.LATE
    if received_at > deadline_for(work, turn, character_id) + house_of(work).grace:
        return Timing.LATE
    return Timing.ROLLED if is_rolled(work.session, turn.number, character_id) else Timing.ON_TIME


def closes_at(work: Work) -> datetime | None:
    """Return when the open turn will close by itself, or None if none is open."""
    turn = current_turn(work)
    return turn.deadline + house_of(work).grace if turn and not turn.closed_at else None


def close_if_due(work: Work) -> None:
    if (due := closes_at(work)) and work.now > due:
        turn = require_turn(work)
        turn.closed_at = work.now
        work.audit(f"Turn {turn.number} closed at its deadline.")


def curfew_began(work: Work) -> datetime | None:
    """Return when the curfew began, if one is on. A release, the debrief or a later deadline ends it."""
    hours = house_of(work).curfew_hours
    if hours is None or work.cast.debriefed or (turn := current_turn(work)) is None:
        return None
    start = turn.deadline - timedelta(hours=hours)
    start = max(min(start, turn.closed_at or start), turn.opened_at)
    return start if start <= work.now else None


@dataclass(frozen=True)
class Place:
    label: str
    name: str
    description: str


def as_read(
    player_id: int,
    sheet: Sheet,
    hexes: Mapping[str, HexRow],
    memories: Mapping[tuple[int, str], RememberedHex],
) -> dict[str, Place]:
    """Return the places on one player's map. Of their home port they have only the name, until told more."""
    places = {}
    for label in sheet.charted & hexes.keys():
        if memory := memories.get((player_id, label)):
            places[label] = Place(label, memory.name, memory.description)
        else:
            row = hexes[label]
            places[label] = Place(label, row.name, row.description if label in sheet.revealed else "")
    return places


@dataclass(frozen=True)
class Situation:
    player: Member
    view: Standpoint
    contacts: list[Member]
    places: dict[str, Place]  # Those on their map and no others, as they last read of them.
    orders: Orders
    # Both are None before the first turn and after the last.
    turn: Turn | None
    deadline: datetime | None

    @property
    def turn_number(self) -> int | None:
        return self.turn.number if self.turn else None


def situation_of(work: Work, player: Member) -> Situation:
    return situations(work, [player])[0]


def situations(work: Work, players: Sequence[Member]) -> list[Situation]:
    # The table brings every word's handler, which a command that only reads the turn has no use for.
    from gateway.game.commands.table import request_on

    session, house, turn = work.session, house_of(work), current_turn(work)
    ids = [player.id for player in players]
    sheets, contacts, places = load_sheets(session, ids), contacts_of_each(work, players), load_hexes(session)
    memories = load_memories(session, ids)
    orders = load_orders(session, turn.number, ids) if turn else {}
    borrowed = load_borrowed(session, turn.number, ids) if turn else {}
    teaching = load_pupils(session, turn.number) if turn else {}
    longer = extensions(work, turn) if turn else {}

    @cache
    def acquaintance(character_id: int) -> Acquaintance:
        member = work.cast[character_id]
        return Acquaintance(member.id, member.name, member.handle)

    found = []
    for player in players:
        sheet, own, loans = sheets[player.id], orders.get(player.id, Orders()), borrowed.get(player.id, [])
        own = replace(own, effort=house.effort)
        named = _named_in(own) | {loan.lender_id for loan in loans}
        teachers = {who for who, pupil_ids in teaching.items() if player.id in pupil_ids}
        teachers |= _teachers_vouched_for(work, turn, player, own) if turn else set()
        view = Standpoint(
            sheet=sheet,
            contacts=tuple(acquaintance(contact.id) for contact in contacts[player.id]),
            borrowed=tuple(loans),
            hexes=house.hexes,
            rules=house.rules,
            teacher_ids=frozenset(teachers),
            former=tuple(map(acquaintance, named)),
            request_on=partial(request_on, work),
        )
        known = as_read(player.id, sheet, places, memories)
        deadline = longer.get(player.id, turn.deadline) if turn else None
        found.append(Situation(player, view, contacts[player.id], known, own, turn, deadline))
    return found


def _teachers_vouched_for(work: Work, turn: Turn, player: Member, orders: Orders) -> set[int]:
    """Return the teachers whose consent Control has recorded, on Actions that are unchanged since."""
    lessons = {action.version: action.teacher_id for action in orders.actions if action.teacher_id}
    rows = tempest_turns.load_rows(work.session, Resolution, turn.number, [player.id]) if lessons else ()
    agreed = {row.drafted_for for row in rows if row.draft.get("ruling", {}).get("assent")}
    return {teacher for version, teacher in lessons.items() if version in agreed}


def _named_in(orders: Orders) -> set[int]:
    named: set[int | None] = {*orders.pupil_ids, *(handover.to_id for handover in orders.handovers)}
    named.update(*orders.introductions)
    for action in orders.actions:
        named.update(action.partner_ids, [action.teacher_id], (die.lender_id for die in action.dice))
    return {each for each in named if each is not None}
