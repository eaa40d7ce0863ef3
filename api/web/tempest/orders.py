"""A player's orders for the open turn: entering them on their behalf, and settling those that wait."""

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import Control, Id
from api.web.sections import Section
from api.web.visit import player_with
from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.orders.written import written_in
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import deadline_for, is_rolled, require_turn
from gateway.store.tables.tempest_orders import Handling
from gateway.store.tables.tempest_turns import Turn

WAITING = {
    Handling.LATE: "Late orders",
    Handling.DRAFT: "A draft that the player has not confirmed",
    Handling.PROSE: "Prose that could not be read as orders",
    Handling.TALK: "A message that Control has not answered",
}
WIPE = "Cancel all of their orders if the box is empty"
CHANGED = "Their orders have changed."
router = APIRouter(prefix="/orders")


def _record(turn: Turn, member: Member, text: str) -> Record:
    return Record(f"orders/{turn.number}/{member.id}", text=Field(text, "Orders"))


@router.get("/{character_id}")
def orders(visit: Control, character_id: Id) -> Response:
    with visit.reading() as work:
        member, turn = player_with(work, character_id), require_turn(work)
        turn_view = TurnView(work, turn, only=[member.id])
        return visit.page(
            "tempest/orders.html",
            turn=turn,
            member=member,
            entries=turn_view.of(member),
            sheet=turn_view.sheets[member.id],
            deadline=deadline_for(work, turn, member.id),
            rolled=is_rolled(work, turn, member.id),
            text=(text := by_control.orders_as_text(work, member)),
            record=_record(turn, member, text),
            standing={CHANGED: text},
            waiting=[
                (mail, by_control.whole_turn_with(work, mail), by_control.faults_in(work, mail))
                for mail in by_control.waiting_orders(work)
                if mail.character_id == member.id
            ],
            labels=WAITING,
            written=written_in(work, turn.number, [member.id])[member.id],
            wipe=WIPE,
        )


@router.post("/{character_id}")
def enter(visit: Control, character_id: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        member = player_with(work, character_id)
        turn = require_turn(work, form.number("turn"))
        standing = by_control.orders_as_text(work, member)
        require_shown(form, {CHANGED: standing})
        text = merge(visit, work, _record(turn, member, standing), unseen_refuses=True)["text"]
        if standing and not text and not form.checked("wipe"):
            raise Refusal(
                f"Nothing changed: the box is empty. To leave {member.name} with no orders, tick “{WIPE}”."
            )
        settles = form.optional_number("settles")
        changed = by_control.enter_for(work, member, text, tell=form.checked("tell"), settles=settles)
    news = "are as they were" if not changed else "are entered" if text else "are cancelled"
    return visit.done(f"{member.name}’s orders {news}.", f"/orders/{member.id}")


@router.post("/waiting/{mail_id}/accept")
def accept(visit: Control, mail_id: Id) -> Response:
    with visit.writing() as work:
        news = by_control.accept_waiting(work, mail_id)
    return visit.done(news)


@router.post("/waiting/{mail_id}/dismiss")
def dismiss(visit: Control, mail_id: Id) -> Response:
    with visit.writing() as work:
        news = by_control.dismiss_waiting(work, mail_id)
    return visit.done(news)


section = Section(router)
