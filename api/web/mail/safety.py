"""The Safety page: Tap Outs, private mail, liaisons and content opt-outs."""

from typing import Any

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff, Before, Chosen, Id
from api.web.sections import Group, Link, Section
from gateway.game.admin import safety
from gateway.game.admin.archive import browse
from gateway.game.cast.members import ALL_STAFF
from gateway.game.safety import tap_outs
from gateway.store.archive import Filter
from gateway.store.tables.letters import Kind, Plea, Privacy

OUT_OF_CHARACTER = Filter((Kind.LETTER,), privacy=Privacy.OUT_OF_CHARACTER)
RECORDED = "The Tap Out is recorded, and the player has been told so privately."

router = APIRouter()


@router.get("/safety")
def safety_page(visit: AnyStaff, player: Chosen = None) -> Response:
    with visit.reading() as work:
        theirs = Filter((Kind.LETTER,), player)
        values: dict[str, Any] = {
            "tap_outs": safety.my_tap_outs(work),
            "pleas": safety.my_pleas(work),
            "also_paused": safety.threads_paused_for_others(work),
            "opt_outs": safety.opt_outs_of(work, work.cast.players),
            "player": work.cast.members.get(player or 0),
            "their_threads": browse(work, theirs).items if player else [],
        }
    return visit.page("mail/safety.html", **values)


@router.get("/safety/mail")
def private_mail(visit: AnyStaff, officer: bool = False, before: Before = None) -> Response:
    with visit.reading() as work:
        page = browse(work, safety.SAFETY_MAIL if officer else OUT_OF_CHARACTER, before=before)
    return visit.page("mail/private_mail.html", page=page, officer=officer)


@router.post("/safety/tap-outs")
def record(visit: AnyStaff) -> Response:
    form = visit.form
    with visit.writing() as work:
        safety.record(work, form.number("player"), form.optional_number("thread"), form.text("words"))
    return visit.done(RECORDED, "/safety")


@router.post("/safety/tap-outs/{tap_out_id}/reopen")
def reopen(visit: AnyStaff, tap_out_id: Id) -> Response:
    with visit.writing() as work:
        safety.ask_to_go_on(work, tap_out_id)
    return visit.done("They have been asked. The thread goes on only if they agree.", "/safety")


@router.post("/safety/pleas/{plea_id}/pause")
def uphold_plea(visit: AnyStaff, plea_id: Id) -> Response:
    with visit.writing() as work:
        tap_outs.uphold(work, safety.in_my_care(work, Plea, plea_id))
    return visit.done(RECORDED, "/safety")


@router.post("/safety/pleas/{plea_id}/dismiss")
def dismiss_plea(visit: AnyStaff, plea_id: Id) -> Response:
    with visit.writing() as work:
        tap_outs.dismiss(work, safety.in_my_care(work, Plea, plea_id))
    return visit.done("That is off your list. The player has been told nothing.", "/safety")


@router.post("/safety/mail/{letter_id}/no-reply")
def no_reply(visit: AnyStaff, letter_id: Id) -> Response:
    with visit.writing() as work:
        safety.waive_reply(work, visit.me, letter_id)
    return visit.done("That letter is off your list.", "/")


section = Section(router, ALL_STAFF, [Link("Safety", "/safety", Group.PEOPLE, 60, ALL_STAFF)])
