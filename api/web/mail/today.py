"""Today: the page that shows a member of staff what needs them."""

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff, Control
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.game.admin.archive import SILENCE, silent_players
from gateway.game.admin.today import most_pressing_first, panels_for
from gateway.game.cast.members import ALL_STAFF

router = APIRouter()


def chosen_region(visit: Visit) -> str | None:
    """A Regional Control starts in their own region. An empty `region` asks for the whole game."""
    return visit.request.query_params.get("region", visit.me.usual_region) or None


@router.get("/quiet")
def quiet(visit: Control) -> Response:
    region = chosen_region(visit)
    with visit.reading() as work:
        players = silent_players(work, region)
    return visit.page("mail/quiet.html", players=players, region=region, days=SILENCE.days)


@router.get("/")
def today(visit: AnyStaff) -> Response:
    region = chosen_region(visit)
    with visit.reading() as work:
        panels = panels_for(work, visit.me, region)
        for section in visit.site.sections:
            if section.today and visit.me.holds(section.roles):
                panels += section.today(work, visit.me, region)
        turn = work.turn
    return visit.page("mail/today.html", panels=most_pressing_first(panels), region=region, turn=turn)


section = Section(router, ALL_STAFF, [Link("Today", "/", Group.DESK, 0, ALL_STAFF)])
