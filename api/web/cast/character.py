"""One character's page and all that can be done from it, and the pages on which NPCs are run."""

from collections import Counter
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from api.web.edits import Field, Record, merge
from api.web.guards import Control, GameControl, Id
from api.web.visit import Visit, download, member_with
from gateway import progress
from gateway.errors import Refusal
from gateway.game.admin import history, npcs
from gateway.game.admin.archive import browse
from gateway.game.admin.flags import flags_of, label_of
from gateway.game.cast import contacts, groups
from gateway.game.cast.members import Member
from gateway.game.cast.people import time_zones
from gateway.game.casting import changes, erasure
from gateway.game.commands.table import welcome_latecomer
from gateway.game.debrief.mail_export import mbox_of
from gateway.game.handouts import sending
from gateway.game.work import Work
from gateway.store.admin import opinions, person_key
from gateway.store.archive import Filter
from gateway.store.tables.admin import Opinion
from gateway.store.tables.cast import Character, Standing
from rules.phrases import plural

MOST_DEBTS = 30

router = APIRouter()
_erasing = progress.Meter()


@router.get("/cast/{character_id}")
def character(visit: Control, character_id: Id) -> Response:
    with visit.reading() as work:
        member = member_with(work, character_id)
        others = contacts.characters(work) if member.is_player else []
        due = next(iter(sending.due_to(work, [member])), None)
        values: dict[str, Any] = {
            "ties": contacts.ties(work, [member], others)[member],
            "character": _character_record(work, member),
            "details": _person_record(work, member),
            "notes": _notes_record(work, member),
            "flags": flags_of(work, [member]),
            "shield": work.game.ruleset.sheets.shield_from_death(work, member),
            "due": due,
            "welcomed": not (due and due.welcome),
            "timeline": history.timeline(work, member, visit.site.histories),
        }
    sheets = [each.sheet_page.format(id=member.id) for each in visit.site.sections if each.sheet_page]
    sheet = sheets[0] if sheets and member.is_player else None
    return visit.page(
        "cast/character.html", member=member, sheet=sheet, zones=time_zones(), label_of=label_of, **values
    )


@router.post("/cast/{character_id}")
def edit(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        member = member_with(work, character_id)
        edit = merge(visit, work, _character_record(work, member))
        changes.edit_character(
            work,
            member,
            name=edit["name"],
            region=edit["region"],
            secret=edit["secret"],
            liaison_id=edit["liaison"],
        )
        changes.describe(
            work, member, pronouns=edit["pronouns"], about=edit["about"], in_groups=edit["groups"]
        )
    return edit.done(to=f"/cast/{character_id}")


@router.post("/cast/{character_id}/person")
def edit_person(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        member = member_with(work, character_id)
        edit = merge(visit, work, _person_record(work, member))
        changes.change_addresses(work, member, f"{edit['email']}\n{edit['other_emails']}")
        changes.edit_person(work, member, time_zone=edit["time_zone"], opt_outs=edit["opt_outs"])
    return edit.done(to=f"/cast/{character_id}")


@router.post("/cast/{character_id}/notes")
def keep_notes(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        member = member_with(work, character_id)
        edit = merge(visit, work, _notes_record(work, member))
        npcs.keep_notes(work, member, edit["notes"])
    return edit.done("The notes are saved.", visit.here or f"/cast/{character_id}")


@router.post("/cast/{character_id}/welcome")
def welcome(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        member = member_with(work, character_id)
        sending.welcome(work, [member])
    return visit.done(f"A welcome is on its way to {member.name}.", f"/cast/{character_id}")


@router.post("/cast/{character_id}/recast")
def recast(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        member = changes.recast(work, member_with(work, character_id), visit.form.text("email"))
        mailed = member.is_player or welcome_latecomer(work, member)
    news = " Their welcome is on its way." if mailed else ""
    return visit.done(f"Somebody new is now {member.name}.{news}", f"/cast/{character_id}")


@router.post("/cast/{character_id}/standing")
def change_standing(visit: Control, character_id: Id) -> Response:
    standing = visit.form.choice("standing", Standing)
    with visit.writing() as work:
        member = member_with(work, character_id)
        if standing is Standing.ACTIVE:
            changes.restore(work, member)
            mailed = ""
        else:
            mailed = changes.retire(work, member, standing, requested=visit.form.checked("requested"))
    state = "back in the game" if standing is Standing.ACTIVE else f"marked as {standing}"
    return visit.done(
        f"{member.name} is {state}. {mailed or 'Nobody has been mailed.'}", f"/cast/{character_id}"
    )


@router.post("/cast/{character_id}/npc")
def make_npc(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        voice = changes.make_npc(work, member := member_with(work, character_id))
    return visit.done(f"{member.name} is an NPC, voiced by {voice.name}.", f"/cast/{character_id}")


@router.get("/cast/{character_id}/mail")
def export_mail(visit: Control, character_id: Id) -> Response:
    with visit.reading() as work:
        member = member_with(work, character_id)
        return download(f"{member.handle}.mbox", b"".join(mbox_of(work, member)))


@router.get("/people/{person_id}/erase")
def before_erasing(visit: GameControl, person_id: Id) -> Response:
    return _erasure_page(visit, person_id, [])


def _erasure_page(visit: Visit, person_id: int, names: list[str]) -> Response:
    with visit.reading() as work:
        found = erasure.preview(work, person_id, names)
    return visit.page("cast/erasure.html", found=found, names=names)


@router.post("/people/{person_id}/erase")
def erase(visit: GameControl, person_id: Id) -> Response:
    names = visit.form.text("names")
    typed = [name for line in names.splitlines() if (name := line.strip())]
    # Nothing is erased by a name until Control has seen what it finds.
    if visit.form.text("check") or names.split() != visit.form.text("checked").split():
        return _erasure_page(visit, person_id, typed)
    with progress.shown_by(_erasing.display):
        dropped = erasure.erase(visit.game, person_id, visit.me.person_id, typed)
    files = f", with {plural(dropped, 'attachment')} that named them" if dropped else ""
    return visit.done(
        f"Their real details are erased{files}. Remove them from your cast file and backups too.", "/cast"
    )


@router.get("/people/erasing")
def erasing(visit: GameControl) -> Response:
    return JSONResponse(_erasing.reading)


def _notes_record(work: Work, member: Member) -> Record:
    return Record(f"character/{member.id}", notes=work.session.get_one(Character, member.id).notes)


def _character_record(work: Work, member: Member) -> Record:
    liaison = work.cast[member.liaison_id].name if member.liaison_id else "Their own Control"
    return Record(
        f"character/{member.id}",
        name=member.name,
        region=member.region or "",
        secret=member.secret,
        liaison=Field(member.liaison_id, words=liaison),
        pronouns=member.pronouns,
        about=member.about,
        groups="; ".join(group.name for group in work.cast.groups_of(member)),
    )


def _person_record(work: Work, member: Member) -> Record:
    """The record has the person's key, so a form opened before a recast cannot change their successor."""
    person = work.cast.people.get(member.person_id or 0)
    emails = work.cast.emails_of(member)
    return Record(
        person_key(member.person_id or 0),
        email=Field(emails[0] if emails else "", "Real address"),
        other_emails=Field(", ".join(emails[1:]), "Other addresses"),
        time_zone=(person and person.time_zone) or "",
        opt_outs=Field(work.cast.opt_outs_of(member), "Content opt-outs"),
    )


@router.get("/npcs")
def npc_list(visit: Control) -> Response:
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
            "notes": _notes_record(work, npc),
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
