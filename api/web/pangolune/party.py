"""The party: sheets to approve, knives still to come up, and traits."""

from fastapi import APIRouter, HTTPException, Response

from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.pangolune.admin import direct
from gateway.rulesets.pangolune.characters import whole_party
from gateway.rulesets.pangolune.overview import mark_knife
from gateway.store.tables.pangolune import Approval
from rules.pangolune.commands import Command, Verb

router = APIRouter(prefix="/party")
SHEET_VERBS = (Verb.APPROVE, Verb.REVISE, Verb.GRANT, Verb.REVOKE)


@router.get("")
def party(visit: Control) -> Response:
    with visit.reading() as work:
        everyone = whole_party(work)
    waiting_first = sorted(everyone, key=lambda one: one.approval is not Approval.WAITING)
    return visit.page("pangolune/party.html", party=waiting_first)


@router.post("/{character_id}/sheet")
def change_sheet(visit: Control, character_id: Id) -> Response:
    verb, words = visit.form.choice("verb", SHEET_VERBS), " ".join(visit.form.text("words").split())
    with visit.writing() as work:
        news = direct(work, [Command(verb, f"{_player(work, character_id).handle}: {words}")])
    return visit.done(news, visit.here or "/party")


@router.post("/{character_id}/knives")
def change_knife(visit: Control, character_id: Id) -> Response:
    number, come_up = visit.form.number("knife"), visit.form.checked("come_up")
    with visit.writing() as work:
        mark_knife(work, _player(work, character_id), number, come_up=come_up)
    return visit.done(to=f"/party#sheet-{character_id}")


def _player(work: Work, character_id: int) -> Member:
    member = work.cast.members.get(character_id)
    if member is None or not member.is_player or not member.active:
        raise HTTPException(404)
    return member


section = Section(
    pages=router,
    links=[Link("Party", "/party", Group.GAME, 10)],
    sheet_page="/party#sheet-{id}",
)
