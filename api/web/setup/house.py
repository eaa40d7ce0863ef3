"""The game's name and its house settings. The forms are made from the ruleset's own model of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from api.web.edits import Field, Record, merge
from api.web.guards import GameControl
from api.web.setup.steps import GAME, HOUSE_PAGES, finish, house_pages, step_page
from api.web.visit import Visit
from gateway.config.settings import variable_for
from gateway.game.cast import stage
from gateway.game.cast.people import time_zones
from gateway.game.setup import reconfiguring

OWN_SETTINGS = ("name", "backup_folder", "ping_url")  # The gateway's, which stand on the first page.
router = APIRouter()


@dataclass(frozen=True)
class Input:
    """How one setting is asked for."""

    name: str
    label: str
    value: str | bool
    schema: Mapping[str, Any]  # Its JSON Schema: type, description, bounds and choices.
    fixed_by: str  # The variable that overrides it, if one does.
    from_browser: bool  # It is a time zone that nobody has chosen yet, so the browser offers its own.

    def fold_on(self, page: str) -> str:
        """Return the heading that the setting is folded away under, if few games change it."""
        own_page = self.schema.get("page", GAME)
        return str(self.schema.get("fold", "")) if own_page == page else HOUSE_PAGES[own_page][0]

    @property
    def choices(self) -> list[str]:
        zones = self.schema.get("format") == "time-zone"
        choices = list(time_zones() if zones else self.schema.get("enum", ()))
        return choices if not choices or self.value in choices else [str(self.value), *choices]


@router.get("/settings")
def first_page(_visit: GameControl) -> Response:
    return RedirectResponse(f"/settings/{GAME}", 303)


@router.get("/settings/{page}")
def show(visit: GameControl, page: str) -> Response:
    inputs = _inputs(visit, page)
    folds: dict[str, list[Input]] = {"": []}
    for each in inputs:
        folds.setdefault(each.fold_on(page), []).append(each)
    with visit.reading() as work:
        turns = visit.game.ruleset.turns
        sample = turns.sample_mail(work) if turns and page == GAME else None
    return step_page(
        visit, "setup/house.html", page=page, folds=folds, record=_record(page, inputs), sample=sample
    )


@router.post("/settings/{page}")
def save(visit: GameControl, page: str) -> Response:
    game, actor = visit.game, visit.me.person_id
    inputs = _inputs(visit, page)
    record = _record(page, inputs)
    edit = merge(visit, None, record)
    chosen = [*edit.edited, *(each.name for each in inputs if each.from_browser)]
    house = {name: edit[name] for name in chosen if name not in OWN_SETTINGS}
    own = {
        name: edit[name] if name == "name" else edit[name] or None for name in chosen if name in OWN_SETTINGS
    }
    reconfiguring.proposed(game, own)  # So that a refusal leaves all as it was.
    reconfiguring.change_house(game, actor, house)
    reconfiguring.change_settings(game, actor, own)
    with visit.writing() as work:
        record.keep_replaced(work, edit.values)
    here = f"/settings/{GAME if page in game.ruleset.unused_pages else page}"
    onward = here if visit.form.checked("stay") else finish(visit, page, here)
    if onward != here and not edit.edited:
        return visit.done(to=onward)
    return edit.done("Saved, and in effect.", onward)


def _inputs(visit: Visit, page: str) -> list[Input]:
    with visit.reading() as work:
        names, started = house_pages(work).get(page), stage.has_started(work)
    if names is None:
        raise HTTPException(404)
    game = visit.game
    own = [(game.settings, name) for name in OWN_SETTINGS] if page == GAME else []
    return [_input(visit, *each, started) for each in [*own, *((game.ruleset.house, name) for name in names)]]


def _input(visit: Visit, settings: BaseModel, name: str, started: bool) -> Input:
    value = settings.model_dump(mode="json", include={name})[name]
    variable, schema = variable_for(name), type(settings).model_json_schema()["properties"][name]
    return Input(
        name,
        reconfiguring.label_of(type(settings), name),
        value if isinstance(value, bool) else _as_typed(value),
        schema,
        variable if variable in visit.game.environ else "",
        schema.get("format") == "time-zone" and name not in settings.model_fields_set and not started,
    )


def _as_typed(value: object) -> str:
    """Write a setting as it would stand in an environment variable, since the model reads such text."""
    if isinstance(value, dict):
        return ", ".join(f"{key} = {item}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def _record(page: str, inputs: list[Input]) -> Record:
    fields = {each.name: Field(each.value, each.label) for each in inputs if not each.fixed_by}
    return Record(f"settings/{page}", **fields)
