"""NPCs: the replies that they owe, and each one's own page."""

from collections import Counter
from typing import Any

from fastapi import APIRouter, Response

from api.web.cast.character import notes_record
from api.web.edits import Field, Record, merge
from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from gateway.errors import Refusal
from gateway.game.admin import npcs
from gateway.game.admin.archive import browse
from gateway.game.cast import groups
from gateway.store.admin import opinions
from gateway.store.archive import Filter
from gateway.store.tables.admin import Opinion

MOST_DEBTS = 30
router = APIRouter()


@router.get("/npcs")
def roster(visit: Control) -> Response:
    region = visit.region
    with visit.reading() as work:
        shown = npcs.npcs_in_view(work, visit.me, region)
        debts = npcs.replies_owed(work, shown)
        owed = npcs.with_letters(work, debts[:MOST_DEBTS])
    counts = Counter(npc for npc, _ in debts)
    return visit.page("mail/npcs.html", npcs=shown, owed=owed, total=len(debts), counts=counts, region=region)


@router.get("/npcs/{npc_id}")
def npc_page(visit: Control, npc_id: Id) -> Response:
    with visit.reading() as work:
        npc = npcs.npc_with_id(work, npc_id)
        debts = npcs.replies_owed(work, [npc])
        values: dict[str, Any] = {
            "owed": npcs.with_letters(work, debts[:MOST_DEBTS]),
            "total": len(debts),
            "groups": groups.every(work),
            "notes": notes_record(work, npc),
            "opinions": opinions(work.session, npc.id),
            "threads": browse(work, Filter(character_id=npc.id)).items[:6],
        }
    return visit.page("mail/npc.html", npc=npc, Regard=npcs.Regard, opinion_record=_opinion_record, **values)


@router.post("/npcs/{npc_id}/waive")
def waive(visit: Control, npc_id: Id) -> Response:
    with visit.writing() as work:
        npcs.waive_reply(work, npcs.npc_with_id(work, npc_id), visit.form.number("letter"))
    return visit.done("That letter needs no reply.")


@router.post("/npcs/{npc_id}/voice")
def hand_over(visit: Control, npc_id: Id) -> Response:
    with visit.writing() as work:
        npc = npcs.npc_with_id(work, npc_id)
        control = npcs.hand_over(work, npc, visit.form.number("control"))
    return visit.done(f"{control.name} now voices {npc.name}.")


@router.post("/npcs/{npc_id}/opinions")
def set_opinion(visit: Control, npc_id: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        npc = npcs.npc_with_id(work, npc_id)
        player_id = form.number("player")
        held = next((each for each in opinions(work.session, npc.id) if each.player_id == player_id), None)
        if held is None:
            npcs.set_opinion(work, npc, player_id, form.number("opinion"), form.text("note"))
            return visit.done("The opinion is saved.")
        if form.text("_form") == "new-opinion":
            raise Refusal(
                f"{npc.name} already has an opinion of {work.cast[player_id].name}. Change that one."
            )
        edit = merge(visit, work, _opinion_record(held))
        npcs.set_opinion(work, npc, player_id, edit["opinion"], edit["note"])
    return edit.done("The opinion is saved.")


def _opinion_record(opinion: Opinion) -> Record:
    return Record(
        f"opinion/{opinion.npc_id}/{opinion.player_id}",
        opinion=Field(opinion.regard, words=npcs.Regard(opinion.regard).name.capitalize()),
        note=Field(opinion.note, "Why"),
    )


section = Section(router, links=[Link("NPCs", "/npcs", Group.PEOPLE, 40)])
