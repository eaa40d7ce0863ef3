"""Today: what needs me, gathered from every section."""

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff
from api.web.sections import Group, Link, Panel, Row, Section, panels_for
from api.web.visit import Visit
from gateway.game.cast.members import ALL_STAFF, Staff
from gateway.game.work import Work
from gateway.store.tables.cast import Role

router = APIRouter()


def chosen_region(visit: Visit) -> str | None:
    """A Regional Control starts in their own region. An empty `region` asks for the whole game."""
    return visit.request.query_params.get("region", visit.me.usual_region) or None


@router.get("/")
def today(visit: AnyStaff) -> Response:
    region = chosen_region(visit)
    with visit.reading() as work:
        panels = panels_for(visit.site.sections, work, visit.me, region)
        turn = work.game.ruleset.turn_number(work)
    return visit.page("mail/today.html", panels=panels, region=region, turn=turn)


def unused_wording(work: Work, me: Staff, _region: str | None) -> list[Panel]:
    """The built-in wording goes out in its place, so nothing else would tell Game Control."""
    faults = work.game.wording.faults() if me.holds(frozenset({Role.GAME_CONTROL})) else ()
    return [Panel("Your own wording", "/", [Row(fault, "/") for fault in faults], order=90)]


section = Section(router, ALL_STAFF, [Link("Today", "/", Group.DESK, 0, ALL_STAFF)], today=unused_wording)
