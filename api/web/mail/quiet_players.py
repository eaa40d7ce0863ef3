"""Players who have not written for days."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response

from api.web.guards import Control
from api.web.mail.today import chosen_region
from api.web.sections import Panel, Row, Section
from gateway.game.admin.archive import SILENCE, silent_players
from gateway.game.cast.members import Staff
from gateway.game.work import Work

router = APIRouter()


@router.get("/quiet")
def quiet(visit: Control) -> Response:
    region = chosen_region(visit)
    with visit.reading() as work:
        players = silent_players(work, region)
    return visit.page("mail/quiet.html", players=players, region=region, days=SILENCE.days)


def panels(work: Work, _me: Staff, region: str | None) -> list[Panel]:
    rows = [
        Row(player.name, f"/threads?character={player.id}", player.region or "", at)
        for player, at in silent_players(work, region)
    ]
    return [Panel("Players gone quiet", f"/quiet?{urlencode({'region': region or ''})}", rows, order=70)]


section = Section(router, today=panels)
