"""The map: whole or as one player sees it, beside the hex that is being edited."""

import textwrap
from typing import Annotated

from fastapi import APIRouter, Query, Response

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from api.web.tempest.desk import rules_in
from api.web.visit import download, player_with
from gateway.game.cast.members import Cast, Member
from gateway.game.outbox.summaries import in_brief
from gateway.game.work import Work
from gateway.rulesets.tempest import discoveries, hex_map, sheets
from gateway.rulesets.tempest.house import house_of
from gateway.store.tables.cast import Role
from gateway.store.tables.tempest_sheets import Knowledge
from gateway.store.tempest_sheets import load_sheets
from rules.tempest.hexes import corners
from rules.tempest.sheet import Sheet

RADIUS = 50
LETTERS_ACROSS = 13

router = APIRouter()
section = Section(
    pages=router, links=[Link("Map", "/map", Group.GAME, 56)], exists=lambda game: rules_in(game).has_map
)


@router.get("/map")
def show_map(visit: Control, player: str = "", label: Annotated[str, Query(alias="hex")] = "") -> Response:
    with visit.reading() as work:
        hexes, entries, found = house_of(work).hexes, hex_map.atlas(work), load_sheets(work.session)
        players = sorted(work.cast.players, key=lambda each: each.name.casefold())
        npcs = [member for member in work.cast.members.values() if member.role is Role.NPC]
        chosen = entries.get(label)
        record = _hex_record(work.cast, chosen) if chosen else None
        not_told = discoveries.not_told(work, label) if chosen else []
    viewer = next((each for each in players if str(each.id) == player), None)
    sheet = found[viewer.id] if viewer else None
    tiles = [
        (entries[each], x, y, " ".join(f"{a:.1f},{b:.1f}" for a, b in corners(x, y, RADIUS - 2)))
        for each, (x, y) in hexes.centres(RADIUS).items()
    ]
    return visit.page(
        "tempest/map.html",
        tiles=tiles,
        lettering=_lettering,
        is_wide=_is_wide,
        extent=hexes.extent(RADIUS),
        players=players,
        npcs=npcs,
        viewer=viewer,
        sheet=sheet,
        sights=sheet.sights(hexes) if sheet else {},
        homes={found[each.id].home for each in players},
        chosen=chosen,
        record=record,
        not_told=not_told,
        knowledge=_knowledge_record(viewer, sheet, label) if viewer and sheet else None,
        knowers={
            "Home port of": [each for each in players if found[each.id].home == label],
            "Revealed to": [each for each in players if label in found[each.id].revealed],
            "Visited by": [each for each in players if label in found[each.id].visited],
        },
    )


@router.post("/map/hex")
def save_hex(visit: Control) -> Response:
    """“Tell them” is a button of the same form, so that it mails the text that is on the page."""
    form = visit.form
    with visit.writing() as work:
        label, telling = sheets.hex_called(work, form.text("hex")), form.checked("tell")
        edit = merge(visit, work, _hex_record(work.cast, hex_map.atlas(work)[label]), unseen_refuses=telling)
        if edit.edited:
            entry = hex_map.MapRow(
                label, edit["name"], edit["description"], edit["notes"], tuple(edit["npc"])
            )
            hex_map.save_hex(work, entry)
        if telling:
            told = discoveries.tell(work, label, form.numbers("player"), form.text("word"))
            return visit.done(f"Word of {label} is on its way to {in_brief([each.name for each in told])}.")
        behind = discoveries.not_told(work, label)
    news = "Saved. Those who know it have not been told: you can tell them below." if behind else "Saved."
    return edit.done(news, keep_draft=bool(form.text("word")))


@router.post("/map/players/{character_id}")
def set_knowledge(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        player, label = player_with(work, character_id), sheets.hex_called(work, visit.form.text("hex"))
        edit = merge(visit, work, _knowledge_record(player, sheets.sheet_of(work, player), label))
        sheets.set_knowledge(work, player, label, [how for how in Knowledge if edit[how]])
    return edit.done()


@router.post("/map/import/preview")
def preview_import(visit: Control) -> Response:
    file = visit.form.file_to_import()
    with visit.reading() as work:
        changes = _changes(work, file)
    return visit.page("tempest/map_import.html", file=file, changes=changes, covered=_covered(changes))


@router.post("/map/import")
def import_map(visit: Control) -> Response:
    file = visit.form.file_to_import()
    with visit.writing() as work:
        changes = _changes(work, file)
        require_shown(visit.form, _covered(changes))
        hex_map.import_map(work, *file)
        for old, new in changes.values():
            old.keep_replaced(work, new.values)
    return visit.done(f"Hexes changed: {len(changes)}.")


def _changes(work: Work, file: tuple[str, bytes]) -> dict[str, tuple[Record, Record]]:
    """Return each hex that the file changes, as it is and as it would be."""
    before = hex_map.atlas(work)
    return {
        entry.label: (_hex_record(work.cast, before[entry.label]), _hex_record(work.cast, entry))
        for entry in hex_map.changes_in(work, *file)
    }


def _covered(changes: dict[str, tuple[Record, Record]]) -> dict[str, object]:
    return {
        f"{label} has been edited. Preview the file again.": old.values for label, (old, _) in changes.items()
    }


@router.get("/map/spreadsheet")
def export_map(visit: Control) -> Response:
    with visit.reading() as work:
        return download("map.xlsx", hex_map.export_map(work, "map.xlsx"))


def _hex_record(cast: Cast, entry: hex_map.MapRow) -> Record:
    npcs = Field(list(entry.npc_ids), "NPCs met here", ", ".join(cast[npc].name for npc in entry.npc_ids))
    return Record(
        f"hex/{entry.label}", name=entry.name, description=entry.description, notes=entry.notes, npc=npcs
    )


def _knowledge_record(player: Member, sheet: Sheet, label: str) -> Record:
    key = f"hex/{label}/player/{player.id}"
    return Record(key, revealed=label in sheet.revealed, visited=label in sheet.visited)


def _lettering(name: str) -> list[str]:
    """Return as much of a name as fits inside its hex, in lines."""
    return textwrap.wrap(name, LETTERS_ACROSS, max_lines=2, placeholder="…")


def _is_wide(line: str) -> bool:
    """Say whether a line must be squeezed to fit its hex. A broad letter counts as one and a half."""
    return len(line) + sum(each.isupper() or each in "mw" for each in line) / 2 > LETTERS_ACROSS + 1
