"""Before a turn is released: confirming who meets in each hex, and the list of what is unfinished."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import Control, Id
from api.web.sections import Section
from api.web.tempest.urls import turn_view_at
from gateway.errors import Refusal
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.resolution import encounters
from gateway.rulesets.tempest.resolution.release import Unfinished, release_turn, unfinished
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.turn import phase_of
from gateway.rulesets.tempest.schedule import read_deadline, usual_deadline
from rules.phrases import listed, plural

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
    return facts | {"The news has changed.": news.drafts(turn_view.work, turn_view.turn)}


@router.get("/encounters")
def encounters_page(visit: Control, turn: Id) -> Response:
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at or not turn_view.rules.has_map:
            return RedirectResponse(f"/turns/{turn}", 303)
        found = sorted(encounters.encounters_in(turn_view), key=lambda each: each.confirmed)
        return visit.page(
            "tempest/encounters.html",
            turn_view=turn_view,
            turn=turn_view.turn,
            encounters=found,
            record=_record(turn, found),
        )


@router.post("/encounters")
def confirm(visit: Control, turn: Id) -> Response:
    """Every button saves every tick that was changed, and confirms the rest of its own hex or of all."""
    form = visit.form
    with visit.writing() as work:
        found = encounters.encounters_in(turn_view_at(work, turn))
        chosen = [each for each in found if form.checked("all") or each.hex == form.text("hex")]
        if not chosen:
            raise Refusal("There is no longer an encounter in that hex.")
        record = _record(turn, found)
        # Whoever has arrived since the page was drawn is left to be ruled on.
        typed = {name: form.checked(name) for name in form.texts("shown") if name in record.fields}
        edit = merge(visit, work, record, typed=typed)
        for encounter in found:
            ruled = typed if encounter in chosen else edit.edited
            ids = {_field(encounter, each): each.member.id for each in encounter.present}
            encounters.rule_on(
                work, turn, encounter, {ids[name]: edit[name] for name in ruled if name in ids}
            )
        now = encounters.encounters_in(turn_view_at(work, turn))
    if not form.checked("all"):
        names = [one.member.name for each in now if each.hex == chosen[0].hex for one in each.meeting]
        said = (
            f"Confirmed. {listed(names)} meet at release." if names[1:] else "Confirmed. Nobody meets there."
        )
    else:
        count = sum(each.confirmed for each in now) - sum(each.confirmed for each in found)
        said = f"Confirmed {plural(count, 'encounter')}."
    return visit.done(said, f"/turns/{turn}/encounters", snag=bool(edit.theirs))


def _field(encounter: encounters.Encounter, presence: encounters.Presence) -> str:
    return f"seen_{encounter.hex}_{presence.member.id}"


def _record(turn: int, found: list[encounters.Encounter]) -> Record:
    fields = {
        _field(each, one): Field(
            one.member.id not in each.unseen_ids, f"{one.member.name} is seen at {each.hex}"
        )
        for each in found
        for one in each.present
    }
    return Record(f"encounters/{turn}", **fields)


section = Section(router)
