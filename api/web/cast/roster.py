"""The pages about the whole cast: its list, adding to it, its groups and contacts, and the debrief."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from api.web.cast import character
from api.web.edits import require_shown
from api.web.guards import Control, GameControl, Id
from api.web.sections import Group, Link, Section
from api.web.visit import download, member_with
from gateway import progress
from gateway.game.cast import contacts, enrolment, groups
from gateway.game.cast.people import time_zones
from gateway.game.cast.stage import is_being_founded
from gateway.game.casting import cast_file
from gateway.game.casting.erasure import former_people
from gateway.game.casting.importing import Report, add_member, import_cast
from gateway.game.commands.table import welcome_latecomer
from gateway.game.debrief import ending
from gateway.game.handouts import sending
from gateway.store.tables.cast import Role

SIDE = 60  # A larger cast is shown a block at a time.

router = APIRouter()
_debriefing = progress.Meter()


@router.get("/cast")
def roster(visit: Control, region: str = "") -> Response:
    with visit.reading() as work:
        shown = [member for member in work.cast.members.values() if not region or member.region == region]
        values: dict[str, Any] = {"gaps": enrolment.gaps_in(work), "former": former_people(work.cast)}
        # Set-up welcomes them at its last step, and not before.
        waiting = set() if is_being_founded(work) else {player.id for player in sending.unwelcomed(work)}
    shown.sort(key=lambda member: (not member.active, member.region or "", member.name.casefold()))
    tables = {
        "Players": [member for member in shown if member.is_player],
        "NPCs": [member for member in shown if member.role is Role.NPC],
        "Staff": [member for member in shown if member.is_staff],
    }
    return visit.page("cast/roster.html", region=region, tables=tables, unwelcomed=waiting, **values)


@router.get("/cast/new")
def new_member(visit: Control, role: Role = Role.PLAYER) -> Response:
    return visit.page("cast/new.html", role=role, zones=time_zones())


@router.post("/cast/new")
def add(visit: Control) -> Response:
    columns = cast_file.columns(visit.game.ruleset)
    cells = {column: visit.form.text(column) for column in columns if column in visit.form}
    with visit.writing() as work:
        member = add_member(work, cells)
        if mailed := member.is_player and visit.form.checked("bring_in"):
            sending.welcome(work, [member])
        elif member.is_staff:
            mailed = welcome_latecomer(work, member)
    news = "Their welcome is on its way." if mailed else "Nobody has been mailed."
    return visit.done(f"{member.name} is in the cast. {news}", f"/cast/{member.id}")


@router.get("/cast/import")
def choose_file(visit: GameControl) -> Response:
    return visit.page("cast/import.html", report=None)


@router.get("/cast/template")
def template(visit: Control) -> Response:
    return download("cast.csv", cast_file.template(visit.game.ruleset).encode("utf-8-sig"))


@router.post("/cast/import/preview")
def preview(visit: GameControl) -> Response:
    file = visit.form.file_to_import()
    rows = cast_file.read_cast_file(visit.game.ruleset, *file)
    with visit.writing() as work:
        report = import_cast(work, rows, preview=True)
    return visit.page("cast/import.html", report=report, file=file, covered=_covered(report))


@router.post("/cast/import")
def import_file(visit: GameControl) -> Response:
    rows = cast_file.read_cast_file(visit.game.ruleset, *visit.form.file_to_import())
    with visit.writing() as work:
        report = import_cast(work, rows)
        require_shown(visit.form, _covered(report))  # A refusal rolls the import back.
    return visit.done(f"The cast is imported: {report.summary}. Nobody has been mailed.", "/cast")


def _covered(report: Report) -> dict[str, object]:
    return {f"The file would make other changes to {c.member.name}.": c.details for c in report.changes}


@router.post("/cast/groups")
def open_group(visit: Control) -> Response:
    with visit.writing() as work:
        group = groups.set_open(work, visit.form.text("group"), visit.form.checked("open"))
    state = "open: its members are contacts, and may write to it" if group.open else "secret"
    return visit.done(f"{group.name} is {state}. Nobody has been mailed.", "/cast#groups")


@router.get("/debrief")
def before_debrief(visit: GameControl) -> Response:
    with visit.reading() as work:
        warnings, waiting = ending.warnings(work), ending.yet_to_mail(work)
    return visit.page("cast/debrief.html", warnings=warnings, waiting=waiting)


@router.post("/debrief")
def debrief(visit: GameControl) -> Response:
    with visit.reading() as work:
        require_shown(visit.form, ending.warnings(work))
    with progress.shown_by(_debriefing.display):
        outcome = ending.debrief(visit.game, visit.me.person_id)
    return visit.done(outcome.summary, "/debrief")


@router.get("/debrief/progress")
def debriefing(visit: GameControl) -> Response:
    return JSONResponse(_debriefing.reading)


Start = Annotated[int, Query(ge=0)]


@router.get("/contacts")
def contacts_grid(visit: Control, region: str = "", down: Start = 0, across: Start = 0) -> Response:
    with visit.reading() as work:
        everyone = contacts.characters(work)
        players = [each for each in everyone if each.is_player and region in ("", each.region)]
        columns = everyone[across : across + SIDE]
        ties = contacts.ties(work, players[down : down + SIDE], columns)
    blocks = {"down": (down, len(players)), "across": (across, len(everyone))}
    return visit.page(
        "cast/contacts.html", region=region, ties=ties, columns=columns, blocks=blocks, side=SIDE
    )


@router.post("/contacts/{character_id}")
def change_contact(visit: Control, character_id: Id) -> Response:
    form = visit.form
    with visit.writing() as work:
        one = member_with(work, character_id)
        if "lock" in form:
            other = member_with(work, form.number("lock"))
            contacts.part(work, one, other)
            news = f"{one.name} can no longer write to {other.name}."
        else:
            other = member_with(work, form.number("contact"))
            both_ways = form.checked("both_ways") and other.is_player
            contacts.introduce(work, one, other, both_ways=both_ways)
            news = f"{one.name} can now write to {other.name}{', and back' if both_ways else ''}."
    return visit.done(news)


# Last, since `/cast/{character_id}` would take the addresses above for its own.
router.include_router(character.router)
section = Section(
    router, links=[Link("Cast", "/cast", Group.PEOPLE, 10), Link("NPCs", "/npcs", Group.PEOPLE, 30)]
)
