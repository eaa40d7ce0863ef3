"""A turn's page, opening, closing, extending and rolling it, and entering orders on a player's behalf."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from api.web.tempest.actions import claim_next, next_for
from api.web.tempest.desk import desk_page, turn_view_at
from api.web.visit import download, player_with
from gateway.errors import Refusal
from gateway.files.spreadsheets import write_table
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.orders.written import written_in
from gateway.rulesets.tempest.resolution.actions import Stage
from gateway.rulesets.tempest.resolution.contests import news_of_reopening, placings
from gateway.rulesets.tempest.resolution.record import action_table
from gateway.rulesets.tempest.resolution.rolling import reasons_to_wait, roll_turn
from gateway.rulesets.tempest.resolution.turn import Phase, TurnView, current_view, progress_of
from gateway.rulesets.tempest.turns import (
    deadline_for,
    optional_deadline,
    read_deadline,
    require_turn,
    usual_deadline,
)
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.tempest_orders import Handling, OrderMail
from gateway.store.tables.tempest_turns import Turn
from gateway.store.tempest_turns import all_turns, is_rolled, latest_turn
from rules.phrases import plural

PAGE = 150
WAITING = {
    Handling.LATE: "Late orders",
    Handling.DRAFT: "A draft that the player has not confirmed",
    Handling.PROSE: "Prose that could not be read as orders",
    Handling.TALK: "A message that Control has not answered",
}
WIPE = "Cancel all of their orders if the box is empty"
CHANGED = "Their orders have changed."

router = APIRouter()


@router.get("/turns")
def latest(visit: Control) -> Response:
    with visit.reading() as work:
        if turn := latest_turn(work.session):
            return RedirectResponse(f"/turns/{turn.number}", 303)
        return visit.page("tempest/first_turn.html", usual=usual_deadline(work))


@router.post("/turns")
def open_first(visit: Control) -> Response:
    with visit.writing() as work:
        schedule.open_first_turn(work, optional_deadline(work, visit.form.text("deadline")))
    return visit.done("Turn 1 is open, and every player’s email is on its way.", "/turns/1")


@router.get("/turns/actions.xlsx")
def spreadsheet(visit: Control) -> Response:
    with visit.reading() as work:
        columns, rows = action_table(work)
    return download("actions.xlsx", write_table("actions.xlsx", columns, rows))


@router.get("/turns/{turn}")
def turn_view_page(visit: Control, turn: Id, show: str = "", before: int = 0) -> Response:
    region = visit.region
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        players = [member for member in turn_view.players if region in (None, member.region)]
        everything = [entry for entry in turn_view.entries if region in (None, entry.member.region)]
        views = {"": everything, "mine": [e for e in everything if e.claimed_by == work.actor]}
        views |= {str(stage): [e for e in everything if e.stage is stage] for stage in Stage}
        entries, start = views.get(show, everything), max(before, 0)
        progress = progress_of(turn_view)
        unread = by_control.unread_mail(work, turn_view.turn) if progress.state is Phase.CLOSED else []
        return desk_page(
            visit,
            "tempest/turn.html",
            turn_view,
            turns=all_turns(work.session),
            progress=progress,
            region=region,
            show=show,
            views=views,
            entries=entries[start : start + PAGE],
            more=start + PAGE if len(entries) > start + PAGE else None,
            idle=[member for member in players if not turn_view.orders[member.id]],
            waiting=_with_orders_waiting(work),
            unread=unread,
            placings=placings(turn_view),
            warning=by_control.warning_of_waiting(work),
            closing=_closing(turn_view),
            rolling=_rolling(turn_view),
            overriding=_overriding(turn_view) if unread else {},
            first=next_for(turn_view, None, region),
        )


def _with_orders_waiting(work: Work) -> list[Member]:
    return list(dict.fromkeys(work.cast[each.character_id] for each in by_control.waiting_orders(work)))


def _closing(turn_view: TurnView) -> dict[str, object]:
    """Return the facts that Close early covers."""
    names = (player.name for player in _with_orders_waiting(turn_view.work))
    waiting = {f"A draft or prose from {name} still waits for Control.": None for name in names}
    return {"The deadline has been moved.": turn_view.turn.deadline.timestamp(), **waiting}


def _rolling(turn_view: TurnView) -> dict[str, object]:
    """Return the facts that rolling every Action covers."""
    entries = (entry for entry in turn_view.entries if entry.to_roll)
    return {f"{entry.label} has been sent or amended.": entry.orders_mark for entry in entries}


def _overriding(turn_view: TurnView) -> dict[str, object]:
    """Return the facts that Roll anyway covers."""
    waits = reasons_to_wait(turn_view)
    warnings = [f"{turn_view.cast[who].name}: {reason}" for who in waits for reason in waits[who]]
    unread = by_control.unread_mail(turn_view.work, turn_view.turn)
    return _rolling(turn_view) | dict.fromkeys(unread + warnings)


@router.post("/turns/{turn}/next")
def resolve_next(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        return visit.done(to=claim_next(turn_view_at(work, turn), None, visit.form.text("region") or None))


@router.post("/turns/{turn}/close")
def close(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        require_shown(visit.form, _closing(current_view(work, turn)))
        schedule.close_turn(work, turn)
        warning = by_control.warning_of_waiting(work)
    return visit.done(f"Turn {turn} is closed. {warning}".strip(), f"/turns/{turn}", snag=bool(warning))


@router.post("/turns/{turn}/extend")
def extend(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        player = work.cast.named(who) if (who := visit.form.text("character")) else None
        helped = schedule.extend(work, read_deadline(work, visit.form.text("until")), player, turn)
    if not helped:
        return visit.done("That gives nobody longer than they had, so nobody was told.", snag=True)
    return visit.done(f"The deadline is extended, and {plural(len(helped), 'player')} told.")


@router.post("/turns/{turn}/roll")
def roll(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        turn_view, anyway = current_view(work, turn), visit.form.checked("anyway")
        require_shown(visit.form, _overriding(turn_view) if anyway else _rolling(turn_view))
        rolled = roll_turn(work, turn, anyway=anyway)
        warning = by_control.warning_of_waiting(work)
    reasons = [f"Not {member.name}’s. {reason}" for member, reason in rolled.waiting[:2]]
    if len(rolled.waiting) > 2:
        reasons = [f"The dice of {plural(len(rolled.waiting), 'player')} wait: each Action says why."]
    reasons = [each for each in (news_of_reopening(rolled.reopened), *reasons, warning) if each]
    return visit.done(
        " ".join([f"Rolled {plural(rolled.count, 'Action')}.", *reasons]),
        snag=bool(reasons) or not rolled.count,
    )


def _orders_record(turn: Turn, member: Member, text: str) -> Record:
    return Record(f"orders/{turn.number}/{member.id}", text=Field(text, "Orders"))


def _waiting_card(work: Work, mail: OrderMail) -> tuple[OrderMail, str, list[str], int | None]:
    """Return the mail, the turn as it would leave it, its faults, and the letter that it became, if any."""
    letter_id = mail.inbound_id and work.session.get_one(Inbound, mail.inbound_id).letter_id
    return mail, by_control.whole_turn_with(work, mail), by_control.faults_in(work, mail), letter_id


@router.get("/orders/{character_id}")
def orders_page(visit: Control, character_id: Id) -> Response:
    with visit.reading() as work:
        member, turn = player_with(work, character_id), require_turn(work)
        turn_view, waiting = TurnView(work, turn, only=[member.id]), by_control.waiting_orders(work)
        return visit.page(
            "tempest/orders.html",
            turn=turn,
            member=member,
            entries=turn_view.of(member),
            drafted=turn_view.entries,
            sheet=turn_view.sheets[member.id],
            deadline=deadline_for(work, turn, member.id),
            rolled=is_rolled(work.session, turn.number, member.id),
            text=(text := by_control.orders_as_text(work, member)),
            record=_orders_record(turn, member, text),
            standing={CHANGED: text},
            waiting=[_waiting_card(work, each) for each in waiting if each.character_id == member.id],
            labels=WAITING,
            written=written_in(work, turn.number, [member.id])[member.id],
            wipe=WIPE,
        )


@router.post("/orders/{character_id}")
def enter_orders(visit: Control, character_id: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        member = player_with(work, character_id)
        turn = require_turn(work, form.number("turn"))
        standing = by_control.orders_as_text(work, member)
        require_shown(form, {CHANGED: standing})
        text = merge(visit, work, _orders_record(turn, member, standing), unseen_refuses=True)["text"]
        if standing and not text and not form.checked("wipe"):
            raise Refusal(
                f"Nothing changed: the box is empty. To leave {member.name} with no orders, tick “{WIPE}”."
            )
        settles = form.optional_number("settles")
        changed = by_control.enter_for(work, member, text, tell=form.checked("tell"), settles=settles)
    news = "are as they were" if not changed else "are entered" if text else "are cancelled"
    return visit.done(f"{member.name}’s orders {news}.", f"/orders/{member.id}")


@router.post("/orders/waiting/{mail_id}/accept")
def accept_orders(visit: Control, mail_id: Id) -> Response:
    with visit.writing() as work:
        news = by_control.accept_waiting(work, mail_id)
    return visit.done(news)


@router.post("/orders/waiting/{mail_id}/dismiss")
def dismiss_orders(visit: Control, mail_id: Id) -> Response:
    with visit.writing() as work:
        news = by_control.dismiss_waiting(work, mail_id)
    return visit.done(news)


section = Section(router, links=[Link("Turn", "/turns", Group.GAME, 10)])
