"""What is in play: combats, open checks and the latest rolls."""

from fastapi import APIRouter, Response

from api.web.guards import Control
from api.web.sections import Group, Link, Section
from gateway.rulesets.pangolune import overview
from gateway.rulesets.pangolune.admin import direct
from rules.pangolune.commands import read_commands

router = APIRouter(prefix="/play")


@router.get("")
def play(visit: Control) -> Response:
    with visit.reading() as work:
        combats, checks, rolls = (
            overview.running_combats(work),
            overview.open_checks(work),
            overview.recent_rolls(work),
        )
    return visit.page("pangolune/play.html", combats=combats, checks=checks, rolls=rolls)


@router.post("")
def give_command(visit: Control) -> Response:
    commands, announcement_id = read_commands(visit.form.text("command")), visit.form.number("announcement")
    with visit.writing() as work:
        news = direct(work, commands, announcement_id)
    return visit.done(news, "/play")


section = Section(pages=router, links=[Link("Checks and combat", "/play", Group.GAME, 20)])
