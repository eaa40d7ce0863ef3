"""What a turn sends out: its release, each player's result and later corrections, and the news."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, PlainTextResponse, RedirectResponse

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import FRAMING_POLICY, MAIL_POLICY, Control, Id
from api.web.sections import Section
from api.web.tempest.desk import choices_for, desk_page, entry_at, turn_at, turn_view_at, typed_effects
from gateway.errors import Refusal
from gateway.game.work import Work
from gateway.mail.pictures import self_contained
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.resolution import corrections
from gateway.rulesets.tempest.resolution.actions import UNROLLED
from gateway.rulesets.tempest.resolution.record import records_in
from gateway.rulesets.tempest.resolution.release import Unfinished, preview_release, release_turn, unfinished
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import optional_deadline, usual_deadline
from gateway.store.tables.tempest_turns import ChangeRow, Turn
from gateway.store.tempest_turns import load_rows
from rules.phrases import listed

NEWS_FIELD = "news_"

router = APIRouter(prefix="/turns/{turn}")


@router.get("/release")
def release_page(visit: Control, turn: Id) -> Response:
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at:
            return RedirectResponse(f"/turns/{turn}", 303)
        results = Results(turn_view)
        found = unfinished(results)
        return desk_page(
            visit,
            "tempest/release.html",
            turn_view,
            unfinished=found,
            covered=_covered(results, found),
            usual=usual_deadline(work),
        )


@router.post("/release")
def release(visit: Control, turn: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at:
            return visit.done(f"Turn {turn} was already released. Nothing was sent twice.", f"/turns/{turn}")
        results = Results(turn_view)
        require_shown(form, _covered(results, unfinished(results)))
        deadline = optional_deadline(work, form.text("deadline"))
        release_turn(
            work, turn, last=form.checked("last"), anyway=form.checked("anyway"), next_deadline=deadline
        )
    return visit.done(f"Turn {turn} is released, and the results are on their way.", f"/turns/{turn}")


def _covered(results: Results, found: list[Unfinished]) -> dict[str, object]:
    """Return the facts that a release covers: its warnings, and the version of all that it will send."""
    turn_view = results.turn_view
    facts: dict[str, object] = dict.fromkeys(each.text for each in found)
    facts |= {f"{entry.label} has changed.": entry.stamp for entry in turn_view.entries}
    facts |= {f"The encounter at {e.hex} has changed.": sorted(e.meeting_ids) for e in results.encounters}
    for scene in results.scenes:
        version = [scene.row.text, [one.member.id for one in scene.meeting]]
        facts[f"The scene “{scene.title}” has changed."] = version
    return facts | {"The news has changed.": news.drafts(turn_view.work, turn_view.turn)}


@router.get("/results/{character_id}")
def result(visit: Control, turn: Id, character_id: Id) -> Response:
    """Show the player's mail as it would go or, after the release, a form to correct it."""
    with visit.writing() as work:
        turn_view = turn_view_at(work, turn)
        member = entry_at(turn_view, character_id, UNROLLED).member
        if not turn_view.turn.released_at:
            mail = preview_release(Results(turn_view), member)
            page = desk_page(visit, "tempest/preview.html", turn_view, member=member, mail=mail)
            page.headers["Content-Security-Policy"] = FRAMING_POLICY
            return page
        records = records_in(TurnView(work, turn_view.turn, [member.id]))
        return desk_page(
            visit,
            "tempest/correction.html",
            turn_view,
            member=member,
            changes=load_rows(work.session, ChangeRow, turn, [member.id]),
            records=[each for each in records if not each.is_empty],
            effects=typed_effects(visit.refused.form) if visit.refused else (),
            choices=choices_for(turn_view, member),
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


@router.get("/news")
def news_page(visit: Control, turn: Id) -> Response:
    with visit.reading() as work:
        row = turn_at(work, turn)
        return visit.page("tempest/news.html", turn=row, record=_news_record(work, row))


@router.post("/news")
def save_news(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        row = turn_at(work, turn)
        edit = merge(visit, work, _news_record(work, row))
        news.save(work, row, {name.removeprefix(NEWS_FIELD): edit[name] for name in edit.edited})
    return edit.done("The news is saved. It goes out with the release.", f"/turns/{turn}/news")


def _news_record(work: Work, turn: Turn) -> Record:
    boxes = {
        NEWS_FIELD + region: Field(text, f"For {region} only" if region else "For everybody")
        for region, text in news.drafts(work, turn).items()
    }
    return Record(f"news/{turn.number}", **boxes)


section = Section(router)
