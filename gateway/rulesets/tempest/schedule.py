"""Opening and closing turns, and the mail that goes with them: welcomes, turn emails and reminders."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.outbox import notices
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.rulesets.tempest.house import house_of, zone_of
from gateway.rulesets.tempest.notice_types import EXTENDED
from gateway.rulesets.tempest.orders.entering import yet_to_agree
from gateway.rulesets.tempest.orders.replies import desk_values, send_from_desk
from gateway.rulesets.tempest.turns import (
    Situation,
    current_turn,
    deadline_for,
    extensions,
    require_turn,
    situation_of,
    situations,
    usual_deadline,
)
from gateway.store import tempest_orders
from gateway.store.tables.cast import Role, Standing
from gateway.store.tables.tempest_orders import Handling, OrdersRow
from gateway.store.tables.tempest_turns import Extension, Turn
from gateway.store.tempest_orders import load_orders_rows
from gateway.store.tempest_turns import latest_turn, rolled_characters
from rules.tempest.deadlines import write_moment
from rules.tempest.orders import Orders, Standpoint
from rules.tempest.validation.turn import unspent


def send_welcome(work: Work, player: Member) -> None:
    """Welcome a player. A late joiner, or a character's new player, also gets the open turn's email."""
    situation = situation_of(work, player)
    officer = next(iter(work.cast.with_role(Role.SAFETY)), None)
    send_from_desk(work, situation, "welcome", officer=officer)
    if situation.turn:
        send_turn_emails(work, [player])


def send_turn_emails(work: Work, players: Sequence[Member]) -> None:
    for situation in note_mailed(work, players):
        send_turn_email(work, situation)


def note_mailed(work: Work, players: Sequence[Member]) -> list[Situation]:
    """Record that these players are being told of the open turn, and return what to tell each."""
    for row in _rows_of(work, require_turn(work).number, players):
        row.mailed_at = work.now
    return situations(work, players)


def send_turn_email(work: Work, situation: Situation, answering: Submission | None = None) -> None:
    send_from_desk(work, situation, "turn", answering=answering, with_map=True)


def sample_turn_email(work: Work) -> Content:
    """Render the next turn's email for the first player, or for an invented one before there is a cast."""
    house = house_of(work)
    if work.cast.players:
        situation = situation_of(work, work.cast.players[0])
    else:
        address = work.game.addressing.address("ione")
        player = Member(
            0, "Ione Marsh", "ione", address, Role.PLAYER, None, None, Standing.ACTIVE, False, None, "", ""
        )
        view = Standpoint(hexes=house.hexes, rules=house.rules)
        situation = Situation(player, view, [], {}, Orders(), None, None)
    deadline = usual_deadline(work) or work.now + timedelta(days=7)
    turn = Turn(number=(work.turn or 0) + 1, deadline=deadline)
    situation = replace(situation, orders=Orders(effort=house.effort), turn=turn, deadline=deadline)
    return notices.render(work, "tempest/turn", desk_values(work, situation), [situation.player])


def send_reminders(work: Work) -> None:
    """Remind those who still have Effort or their exploration, or wait for a helper, once a deadline."""
    turn, notice = current_turn(work), timedelta(hours=house_of(work).reminder_hours)
    if turn is None or work.now < turn.deadline - notice:
        return
    longer = extensions(work, turn)
    deadlines = {player: longer.get(player.id, turn.deadline) for player in work.cast.players}
    near = [player for player, deadline in deadlines.items() if deadline - notice <= work.now < deadline]
    due = []
    for player, row in zip(near, _rows_of(work, turn.number, near), strict=True):
        deadline = deadlines[player]
        if row.reminded_of != deadline:
            row.reminded_of = deadline
            # A turn email this recent is reminder enough.
            is_fresh = row.mailed_at is not None and row.mailed_at >= deadline - notice
            if not is_fresh and (player.id in longer or not turn.closed_at):
                due.append(player)
    if not due:
        return
    # A draft has a reminder of its own.
    last = tempest_orders.last_handlings(work.session, turn.number)
    quiet = {who for who, handling in last.items() if handling is Handling.DRAFT}
    quiet |= rolled_characters(work.session, turn.number)
    for situation in situations(work, due):
        who, helpers = situation.player.id, yet_to_agree(work, situation)
        has_more = last.get(who) is not Handling.PASSED and unspent(situation.orders, situation.view.rules)
        if who not in quiet and (has_more or helpers):
            send_from_desk(work, situation, "reminder", helpers=helpers)


def _rows_of(work: Work, turn: int, players: Sequence[Member]) -> list[OrdersRow]:
    rows = load_orders_rows(work.session, turn) if players else {}
    found = [rows.get(player.id) or OrdersRow(turn=turn, character_id=player.id) for player in players]
    work.session.add_all(found)
    return found


FURTHEST_DEADLINE = timedelta(days=366)


def open_first_turn(work: Work, deadline: datetime | None = None) -> Turn:
    house_of(work)
    if turn := latest_turn(work.session):
        if turn.released_at:
            raise Refusal(f"Turn {turn.number} was the last, so the game is over.")
        raise Refusal(f"Turn {turn.number} is under way. Releasing it opens the next.")
    if not work.cast.players:
        raise Refusal("The cast has no players yet. Add them with `tempest cast import FILE`.")
    turn = open_turn(work, 1, deadline)
    send_turn_emails(work, work.cast.players)
    return turn


def open_turn(work: Work, number: int, deadline: datetime | None = None) -> Turn:
    """Open a turn. The caller mails the players."""
    if deadline:
        _check_deadline(work, deadline)
    elif (deadline := usual_deadline(work)) is None:
        raise Refusal(f"This game’s deadlines are set by hand, so give one for turn {number}.")
    turn = Turn(number=number, opened_at=work.now, deadline=deadline)
    work.session.add(turn)
    work.session.flush()
    work.audit(f"Opened turn {number}.")
    return turn


def close_turn(work: Work, number: int | None = None) -> Turn:
    """Let Control roll before the deadline. On-time orders are entered until their own dice are rolled."""
    turn = require_turn(work, number)
    if not turn.closed_at:
        turn.closed_at = work.now
        work.audit(f"Closed turn {turn.number}.")
    return turn


def extend(
    work: Work, until: datetime, player: Member | None = None, number: int | None = None
) -> list[Member]:
    """Give one player or everybody longer, and mail those whom it helps, who are returned."""
    turn = require_turn(work, number)
    _check_deadline(work, until)
    rolled = rolled_characters(work.session, turn.number)
    if player and not (player.is_player and player.active):
        raise Refusal(f"{player.name} is not an active player, so has no deadline.")
    if player and player.id in rolled:
        raise Refusal(f"{player.name}’s dice are rolled, so their orders can no longer change.")
    standing = deadline_for(work, turn, player.id) if player else turn.deadline
    if until == standing:
        return []
    if until < standing:
        promised = write_moment(standing, zone_of(work, work.actor))
        raise Refusal(f"The deadline is already {promised}, and a promised one is never brought forward.")

    if player:
        work.session.merge(Extension(turn=turn.number, character_id=player.id, deadline=until))
        helped = [player]
    else:
        longer = {who for who, own in extensions(work, turn).items() if own >= until}
        helped = [member for member in work.cast.players if member.id not in rolled | longer]
        turn.deadline, turn.closed_at = until, None
    for member in helped:
        values = {"turn": turn.number, "deadline": write_moment(until, zone_of(work, member.person_id))}
        notices.send(work, EXTENDED, values, [member])
    whose = f"{player.name}’s" if player else "everyone’s"
    work.audit(
        f"Extended {whose} deadline for turn {turn.number} to {write_moment(until, house_of(work).zone)}."
    )
    return helped


def _check_deadline(work: Work, deadline: datetime) -> None:
    if deadline <= work.now:
        raise Refusal("That deadline has already passed.")
    if deadline > work.now + FURTHEST_DEADLINE:
        raise Refusal("That deadline is more than a year away.")
