"""The page that lists what is unfinished, and releases a turn."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from api.web.edits import require_shown
from api.web.guards import Control, Id
from api.web.sections import Section
from api.web.tempest.urls import turn_view_at
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.resolution.release import Unfinished, release_turn, unfinished
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.turn import phase_of
from gateway.rulesets.tempest.schedule import read_deadline, usual_deadline

router = APIRouter(prefix="/turns/{turn}")


@router.get("/release")
def release_page(visit: Control, turn: Id) -> Response:
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at:
            return RedirectResponse(f"/turns/{turn}", 303)
        results = Results(turn_view)
        found = unfinished(results)
        return visit.page(
            "tempest/release.html",
            turn_view=turn_view,
            turn=turn_view.turn,
            phase=phase_of(work, turn_view.turn),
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
        deadline = read_deadline(work, form.text("deadline")) if form.text("deadline") else None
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


section = Section(router)
