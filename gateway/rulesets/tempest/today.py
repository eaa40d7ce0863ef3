"""Tempest's boxes on Today: orders that wait, players with none, and Actions to resolve."""

from textwrap import shorten

from gateway.game.cast.members import Staff
from gateway.game.ruleset import Panel, Row
from gateway.game.work import Work
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.turn import Phase, TurnView, phase_of
from gateway.rulesets.tempest.turns import current_turn, is_rolled
from gateway.store.tables.tempest_orders import NOT_ORDERS, OrderMail


def entry_page(turn: int, entry: DeskEntry) -> str:
    """Return the page on which an entry is resolved, which is its scene's if it has one."""
    if entry.scene:
        return f"/turns/{turn}/scenes/{entry.scene.id}"
    return f"/turns/{turn}/actions/{entry.member.id}/{entry.number}"


def turn_panels(work: Work, me: Staff, region: str | None) -> list[Panel]:
    turn = current_turn(work)
    if turn is None:
        return []
    turn_view, page = TurnView(work, turn), f"/turns/{turn.number}"
    idle = [m for m in turn_view.players if region in (None, m.region) and not turn_view.orders[m.id]]
    rows = [Row(member.name, f"/orders/{member.id}", member.region or "") for member in idle]
    panels = [Panel(f"No orders for turn {turn.number}", f"{page}#idle", rows, order=45)]
    if phase_of(work, turn) is Phase.CLOSED:

        def needs_me(entry: DeskEntry) -> bool:
            free = entry.claimed_by is None and region in (None, entry.member.region)
            return entry.stage is not Stage.DONE and (free or entry.claimed_by == me.person_id)

        mine = sorted(filter(needs_me, turn_view.entries), key=lambda entry: entry.claimed_by is None)
        rows = [
            Row(f"{each.member.name}: {each.title}", entry_page(turn.number, each), each.stage.capitalize())
            for each in mine
        ]
        panels.append(Panel("Actions to resolve", page, rows, order=15))
    return panels


_ROWS_SHOWN = 5
_LONGEST_DETAIL = 200


def waiting_orders(work: Work, region: str | None) -> Panel:
    waiting = [
        each
        for each in by_control.waiting_orders(work)
        if region in (None, work.cast[each.character_id].region)
    ]
    rows = [_row(work, mail, is_shown=place < _ROWS_SHOWN) for place, mail in enumerate(waiting)]
    return Panel("Orders waiting for Control", "/turns", rows, urgent=True, order=12)


def _row(work: Work, mail: OrderMail, *, is_shown: bool) -> Row:
    member, turn = work.cast[mail.character_id], current_turn(work)
    is_open = turn is not None and mail.turn == turn.number and not is_rolled(work, turn, member.id)
    is_ready = (
        is_shown and is_open and mail.handling not in NOT_ORDERS and not by_control.faults_in(work, mail)
    )
    kind = f"{mail.handling.capitalize()}{' (a guess)' if mail.guessed else ''}"
    detail = f"{kind}: {shorten(mail.text, _LONGEST_DETAIL, placeholder='…')}"
    button = ("Enter", f"/orders/waiting/{mail.id}/accept") if is_ready else None
    return Row(member.name, f"/orders/{member.id}", detail, mail.received_at, button)
