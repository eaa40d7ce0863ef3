"""Every player's sheet, and the page that edits one."""

from dataclasses import replace

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from api.web.visit import player_with
from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.rulesets.tempest import overview, sheets
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.turns import current_turn
from gateway.store.tempest_sheets import load_sheets
from rules.tempest.sheet import Item, ItemKind, Sheet

router = APIRouter()
section = Section(
    pages=router,
    links=[Link("Sheets", "/sheets", Group.GAME, 55)],
    sheet_page="/sheets/{id}",
    history=overview.moments,
)


@router.get("/sheets")
def every_sheet(visit: Control, region: str = "") -> Response:
    with visit.reading() as work:
        players = [player for player in work.cast.players if region in ("", player.region)]
        found, turn = load_sheets(work.session), sheets.turn_in_play(work)
    rows = [(player, found[player.id]) for player in sorted(players, key=lambda each: each.name.casefold())]
    return visit.page("tempest/sheets.html", rows=rows, turn=turn, region=region)


@router.get("/sheets/{character_id}")
def one_sheet(visit: Control, character_id: Id) -> Response:
    with visit.reading() as work:
        player = player_with(work, character_id)
        sheet, turn, hexes = sheets.sheet_of(work, player), sheets.turn_in_play(work), house_of(work).hexes
        takes_orders = current_turn(work) is not None
    kinds = [(kind.value, visit.game.ruleset.words.say(kind.title())) for kind in ItemKind]
    return visit.page(
        "tempest/sheet.html",
        player=player,
        sheet=sheet,
        turn=turn,
        hexes=hexes,
        kinds=kinds,
        takes_orders=takes_orders,
        item_record=_item_record,
        home=_home_record(player, sheet),
    )


@router.post("/sheets/{character_id}/items")
def save_item(visit: Control, character_id: Id) -> Response:
    form = visit.form
    kind, item_id = form.choice("kind", ItemKind), form.optional_number("item")
    with visit.writing() as work:
        player = player_with(work, character_id)
        if item_id is None:
            lendable = form.checked("lendable") or kind is ItemKind.ASSET
            new = Item(sheets.UNSAVED, form.text("name"), kind, form.checked("one_use"), lendable)
            sheets.save_item(work, player, replace(new, note=form.text("note")))
            return visit.done("Added.")
        item = next((each for each in sheets.sheet_of(work, player).items if each.id == item_id), None)
        if item is None:
            raise Refusal(f"That is no longer on the sheet of {player.name}.")
        edit = merge(visit, work, _item_record(item))
        sheets.save_item(work, player, Item(item_id, **{**edit.values, "kind": ItemKind(edit["kind"])}))
    return edit.done()


@router.post("/sheets/{character_id}/items/{item_id}/remove")
def remove_item(visit: Control, character_id: Id, item_id: Id) -> Response:
    with visit.writing() as work:
        sheets.remove_item(work, player_with(work, character_id), item_id)
    return visit.done("Removed.")


@router.post("/sheets/{character_id}/injuries")
def add_injury(visit: Control, character_id: Id) -> Response:
    name, turns = visit.form.text("injury"), visit.form.optional_number("turns")
    with visit.writing() as work:
        sheets.add_injury(work, player_with(work, character_id), name, turns)
    return visit.done("Added.")


@router.post("/sheets/{character_id}/injuries/{injury_id}/remove")
def remove_injury(visit: Control, character_id: Id, injury_id: Id) -> Response:
    with visit.writing() as work:
        sheets.remove_injury(work, player_with(work, character_id), injury_id)
    return visit.done("Removed.")


@router.post("/sheets/{character_id}/home")
def set_home(visit: Control, character_id: Id) -> Response:
    with visit.writing() as work:
        player = player_with(work, character_id)
        edit = merge(visit, work, _home_record(player, sheets.sheet_of(work, player)))
        sheets.set_home(work, player, edit["home"])
    return edit.done()


def _item_record(item: Item) -> Record:
    return Record(
        f"item/{item.id}",
        name=item.name,
        kind=Field(item.kind.value, words=item.kind.title()),
        note=item.note,
        one_use=Field(item.one_use, "Spent once it is rolled"),
        lendable=Field(item.lendable, "Can be lent or given"),
    )


def _home_record(player: Member, sheet: Sheet) -> Record:
    return Record(f"character/{player.id}", home=Field(sheet.home or "", "Home port"))
