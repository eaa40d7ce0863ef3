"""The Party page, with sheets, knives and traits, and the page of combats, open checks and recent rolls."""

from fastapi import APIRouter, HTTPException, Response

from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.pangolune import overview
from gateway.rulesets.pangolune.overview import direct
from gateway.rulesets.pangolune.sheets import lacks_in_words, whole_party
from gateway.store.tables.pangolune import Approval
from rules.pangolune.commands import Command, Verb, read_commands

router = APIRouter()
SHEET_VERBS = (Verb.APPROVE, Verb.REVISE, Verb.GRANT, Verb.REVOKE)


@router.get("/party")
def party(visit: Control) -> Response:
    with visit.reading() as work:
        everyone = whole_party(work)
        lacks = {one.member.id: lacks_in_words(work, one.sheet) for one in everyone}
    waiting_first = sorted(everyone, key=lambda one: one.approval is not Approval.WAITING)
    return visit.page("pangolune/party.html", party=waiting_first, lacks=lacks)


@router.post("/party/{character_id}/sheet")
def change_sheet(visit: Control, character_id: Id) -> Response:
    verb, words = visit.form.choice("verb", SHEET_VERBS), " ".join(visit.form.text("words").split())
    with visit.writing() as work:
        news = direct(work, [Command(verb, f"{_player(work, character_id).handle}: {words}")])
    return visit.done(news, visit.here or "/party")


@router.post("/party/{character_id}/knives")
def change_knife(visit: Control, character_id: Id) -> Response:
    number, come_up = visit.form.number("knife"), visit.form.checked("come_up")
    with visit.writing() as work:
        overview.mark_knife(work, _player(work, character_id), number, come_up=come_up)
    return visit.done(to=f"/party#sheet-{character_id}")


def _player(work: Work, character_id: int) -> Member:
    member = work.cast.members.get(character_id)
    if member is None or not member.is_player or not member.active:
        raise HTTPException(404)
    return member


@router.get("/play")
def play(visit: Control) -> Response:
    with visit.reading() as work:
        combats = overview.running_combats(work)
        checks = overview.open_checks(work)
        rolls = overview.recent_rolls(work)
    return visit.page("pangolune/play.html", combats=combats, checks=checks, rolls=rolls)


@router.post("/play")
def give_command(visit: Control) -> Response:
    commands, announcement_id = read_commands(visit.form.text("command")), visit.form.number("announcement")
    with visit.writing() as work:
        news = direct(work, commands, announcement_id)
    return visit.done(news, "/play")


section = Section(
    router,
    links=[Link("Party", "/party", Group.GAME, 10), Link("Checks and combat", "/play", Group.GAME, 20)],
    sheet_page="/party#sheet-{id}",
)
