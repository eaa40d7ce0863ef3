"""One player's result: its preview before the release, and corrections afterwards."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from api.web.guards import Control, Id
from api.web.protection import FRAMING_POLICY, MAIL_POLICY
from api.web.sections import Section
from api.web.tempest.draft_form import choices_for, typed_effects
from api.web.tempest.urls import entry_at, turn_view_at
from gateway.errors import Refusal
from gateway.mail.pictures import self_contained
from gateway.rulesets.tempest.resolution import corrections
from gateway.rulesets.tempest.resolution.actions import UNROLLED
from gateway.rulesets.tempest.resolution.record import records_in
from gateway.rulesets.tempest.resolution.release import preview_release
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.store.tempest_turns import load_changes
from rules.phrases import listed

router = APIRouter(prefix="/turns/{turn}")


@router.get("/results/{character_id}")
def result(visit: Control, turn: Id, character_id: Id) -> Response:
    """Before release, the player's mail as it would go. Afterwards, a form to correct it."""
    with visit.writing() as work:
        turn_view = turn_view_at(work, turn)
        member = entry_at(turn_view, character_id, UNROLLED).member
        values: dict[str, Any] = {"turn_view": turn_view, "turn": turn_view.turn, "member": member}
        if not turn_view.turn.released_at:
            mail = preview_release(Results(turn_view), member)
            page = visit.page("tempest/preview.html", mail=mail, **values)
            page.headers["Content-Security-Policy"] = FRAMING_POLICY
            return page
        records = records_in(TurnView(work, turn_view.turn, [member.id]))
        return visit.page(
            "tempest/correction.html",
            changes=load_changes(work.session, turn, [member.id]),
            records=[each for each in records if not each.is_empty],
            effects=typed_effects(visit.refused.form) if visit.refused else (),
            choices=choices_for(turn_view, member),
            **values,
        )


@router.get("/results/{character_id}/mail")
def result_mail(visit: Control, turn: Id, character_id: Id) -> Response:
    with visit.writing() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at:
            raise Refusal(f"Turn {turn} has been released. Its mail is under Threads.")
        mail = preview_release(Results(turn_view), entry_at(turn_view, character_id, UNROLLED).member)
    headers = {"Content-Security-Policy": MAIL_POLICY}
    if mail.html:
        return HTMLResponse(self_contained(mail), headers=headers)
    return PlainTextResponse(mail.text, headers=headers)


@router.post("/results/{character_id}")
def correct(visit: Control, turn: Id, character_id: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        text, undo, effects = form.text("text"), form.numbers("undo"), typed_effects(form)
        about = None if form.text("about") == "all" else form.optional_number("about")
        told = corrections.send_correction(
            work, turn, character_id, text, undo, effects, seen=form.number("seen"), about=about
        )
    mailed = f"and mailed to {listed(each.name for each in told)}" if told else "but nobody is left to mail"
    page = f"/turns/{turn}/results/{character_id}"
    return visit.done(f"The correction is applied, {mailed}.", page, snag=not told)


section = Section(router)
