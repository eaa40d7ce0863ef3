"""The desk's scenes: the list of who comes together this turn, and the page on which one is resolved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from api.web.edits import Field, Record, merge, require_shown
from api.web.forms import Form
from api.web.guards import Control, Id
from api.web.sections import Section
from api.web.tempest.actions import claim_next
from api.web.tempest.desk import (
    choices_for,
    desk_page,
    effect_values,
    turn_view_at,
    typed_effects,
    typed_keys,
)
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.work import Work
from gateway.rulesets.tempest.resolution import contests, outcomes, rolling, scenes
from gateway.rulesets.tempest.resolution.actions import DeskEntry
from gateway.rulesets.tempest.resolution.outcomes import cautions_for
from gateway.rulesets.tempest.resolution.record import effect_words, records_in
from gateway.rulesets.tempest.resolution.scenes import Scene
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.store.tables.cast import Role
from rules.phrases import listed, plural
from rules.tempest.dice import write_dice
from rules.tempest.sheet import Effect

router = APIRouter(prefix="/turns/{turn}")


@router.get("/scenes")
@router.get("/encounters")
def scenes_page(visit: Control, turn: Id) -> Response:
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        if turn_view.turn.released_at:
            return RedirectResponse(f"/turns/{turn}", 303)
        found = _open_encounters(turn_view)
        return desk_page(
            visit,
            "tempest/scenes.html",
            turn_view,
            scenes=scenes.scenes_in(turn_view),
            suggestions=scenes.suggestions(turn_view),
            encounters=sorted(found, key=lambda each: each.confirmed),
            record=_sightings(turn, found),
        )


@router.post("/scenes")
def gather(visit: Control, turn: Id) -> Response:
    with visit.writing() as work:
        scene_id = scenes.gather(work, turn, typed_keys(visit.form, "with"))
    return visit.done(to=f"/turns/{turn}/scenes/{scene_id}")


@router.post("/encounters")
def confirm(visit: Control, turn: Id) -> Response:
    """Every button saves every tick that was changed. It then confirms its hex or all, or makes a scene."""
    form = visit.form
    with visit.writing() as work:
        found = _open_encounters(turn_view_at(work, turn))
        label = form.text("hex") or form.text("scene")
        chosen = [each for each in found if form.checked("all") or each.hex == label]
        if not chosen:
            raise Refusal("That encounter is over, or is now part of a scene.")
        record = _sightings(turn, found)
        # Whoever has arrived since the page was drawn is left to be ruled on.
        typed = {name: form.checked(name) for name in form.texts("shown") if name in record.fields}
        edit = merge(visit, work, record, typed=typed)
        for encounter in found:
            ruled = typed if encounter in chosen and not form.text("scene") else edit.edited
            ids = {f"seen_{encounter.hex}_{one.member.id}": one.member.id for one in encounter.present}
            scenes.rule_on(work, turn, encounter, {ids[name]: edit[name] for name in ruled if name in ids})
        if form.text("scene"):
            keys = [(one.member.id, one.number) for one in chosen[0].present if one.number is not None]
            return visit.done(to=f"/turns/{turn}/scenes/{scenes.gather(work, turn, keys)}")
        now = _open_encounters(turn_view_at(work, turn))
    if form.checked("all"):
        count = sum(each.confirmed for each in now) - sum(each.confirmed for each in found)
        said = f"Confirmed {plural(count, 'encounter')}."
    else:
        names = [one.member.name for each in now if each.hex == label for one in each.meeting]
        said = f"Confirmed. {f'{listed(names)} meet at release' if names[1:] else 'Nobody meets there'}."
    return visit.done(said, f"/turns/{turn}/scenes", snag=bool(edit.theirs))


def _open_encounters(turn_view: TurnView) -> list[scenes.Encounter]:
    return [each for each in scenes.encounters_in(turn_view) if not each.in_a_scene]


def _sightings(turn: int, found: list[scenes.Encounter]) -> Record:
    fields = {
        f"seen_{each.hex}_{one.member.id}": Field(
            one.member.id not in each.unseen_ids, f"{one.member.name} is seen at {each.hex}"
        )
        for each in found
        for one in each.present
        if one.member.id not in each.settled_ids
    }
    return Record(f"encounters/{turn}", **fields)


@router.get("/scenes/{scene_id}")
def scene_page(visit: Control, turn: Id, scene_id: Id) -> Response:
    with visit.reading() as work:
        turn_view = turn_view_at(work, turn)
        try:
            scene = scenes.scene_of(turn_view, scene_id)
        except Refusal as refusal:
            raise HTTPException(404, str(refusal)) from None
        record, inside = _record(turn_view, scene), {entry.member.id for entry in scene.entries}
        values = record.values
        if visit.refused:
            values |= record.edited(visit.refused.form, _typed_effects(visit.refused.form, scene))
        return desk_page(
            visit,
            "tempest/scene.html",
            turn_view,
            scene=scene,
            record=record,
            covered=_covered(turn_view, scene),
            played={
                each.entry.member.id: each for each in records_in(turn_view) if each.entry.scene is scene.row
            },
            effects={who: _effects(values, who) for who in inside},
            placings=contests.placings(turn_view),
            contests=dict.fromkeys(contests.contest_result(turn_view, each)[1] for each in scene.entries),
            choices={each.member.id: choices_for(turn_view, each.member) for each in scene.entries},
            cautions={each.member.id: cautions_for(turn_view, each) for each in scene.entries},
            opt_outs={each.member.id: work.cast.opt_outs_of(each.member) for each in scene.entries},
            rewards=outcomes.rewards(work),
            npcs=sorted(work.cast.with_role(Role.NPC), key=lambda npc: npc.name),
            outsiders=[
                entry
                for member in turn_view.players
                for entry in turn_view.of(member)
                if member.id not in inside and not entry.scene
            ],
        )


@router.post("/scenes/{scene_id}")
def save(visit: Control, turn: Id, scene_id: Id) -> Response:
    """Every button of the page saves first, so that none of them loses what was typed."""
    form, then, here = visit.form, visit.form.text("then"), f"/turns/{turn}/scenes/{scene_id}"
    with visit.writing() as work:
        scene, new_contest = _save(visit, work, turn, scene_id)
        if leaving := [each.key for each in scene.entries] if then == "break_up" else typed_keys(form, "out"):
            scenes.take_out(work, turn, scene_id, leaving)
            if len(leaving) == len(scene.entries):
                return visit.done(
                    "The scene is broken up. Each Action keeps its outcome.", f"/turns/{turn}/scenes"
                )
        if joining := typed_keys(form, "with"):
            scenes.gather(work, turn, joining, scene_id)
        if then == "roll":
            rolled = rolling.roll_turn(work, turn, scene_id=scene_id)
            waiting = [f"Not {member.name}’s. {reason}" for member, reason in rolled.waiting]
            news = " ".join([f"Rolled {plural(rolled.count, 'Action')}.", *waiting])
            return visit.done(news, here, snag=bool(waiting))
        if then != "done":
            return visit.done("Saved.", _rulings_page(form, turn) or here)
        if joining or new_contest:
            return visit.done("Saved, but not done: look over the scene as it now stands.", here, snag=True)
        turn_view = turn_view_at(work, turn)
        last = turn_view.entry(*scene.entries[0].key) if scene.entries else None
        return visit.done(f"The scene “{scene.title}” is done.", claim_next(turn_view, last))


def _rulings_page(form: Form, turn: int) -> str:
    """Return the page of the Action whose rulings Control asked for, if they did."""
    return next((f"/turns/{turn}/actions/{who}/{number}" for who, number in typed_keys(form, "open")), "")


def _save(visit: Visit, work: Work, turn: int, scene_id: int) -> tuple[Scene, bool]:
    """Return the scene as it was, and whether its rivals have changed."""
    form, then = visit.form, visit.form.text("then")
    scene = scenes.scene_of(turn_view := turn_view_at(work, turn), scene_id)
    require_shown(form, _covered(turn_view, scene))
    record = _record(turn_view, scene)
    edit = merge(
        visit, work, record, typed=record.typed_in(form) | _typed_effects(form, scene), unseen_refuses=True
    )
    scenes.write(
        work,
        turn,
        scene_id,
        name=edit["name"],
        text=edit["text"],
        npc_ids=edit["npcs"],
        unseen_ids=[each.member.id for each in scene.entries if not edit[f"seen_{each.member.id}"]],
        take_over=form.checked("take_over"),
    )
    if new_contest := "rivals" in edit.edited:
        scenes.set_rivals(work, turn, scene_id, edit["rivals"])
    for who, number in (each.key for each in scene.entries):
        entry = TurnView(work, turn_view.turn, only=[who]).entry(who, number)
        done = then == "done" or (then == "keep" and entry.draft.done)
        draft = replace(
            entry.draft,
            outcome=edit[f"outcome_{who}"],
            effects=_effects(edit.values, who),
            done=done and not (new_contest or form.text("with")),
        )
        try:
            outcomes.save_draft(work, turn, who, number, draft, entry.stamp)
        except Refusal as refusal:
            raise Refusal(f"{entry.member.name}: {refusal}") from None
    return scene, new_contest


def _covered(turn_view: TurnView, scene: Scene) -> dict[str, object]:
    """Return the facts that the scene's text is written for."""
    placings = contests.placings(turn_view)

    def version(entry: DeskEntry) -> list[object]:
        placing = placings.get(entry.action.id) if entry.action else None
        return [entry.orders_mark, write_dice(entry.dice), entry.verdict, placing]

    return {f"{entry.label} has joined the scene, or has changed.": version(entry) for entry in scene.entries}


def _record(turn_view: TurnView, scene: Scene) -> Record:
    rivals = [each for each in scene.entries if each.contest in turn_view.contests]
    fields = {
        "name": Field(scene.row.name),
        "text": Field(scene.row.text, "The shared text"),
        "npcs": Field([npc.id for npc in scene.npcs], "NPCs", "; ".join(npc.name for npc in scene.npcs)),
        "rivals": Field(
            sorted(each.action.id for each in rivals if each.action),
            words="; ".join(each.member.name for each in rivals),
        ),
    }
    for entry in scene.entries:
        who, name, effects = entry.member.id, entry.member.name, entry.draft.effects
        words = "\n".join(effect_words(turn_view, each) for each in effects)
        fields[f"seen_{who}"] = Field(not entry.unseen, f"{name} is seen")
        fields[f"outcome_{who}"] = Field(entry.draft.outcome, f"{name}’s outcome")
        fields[f"effects_{who}"] = Field(effect_values(effects), f"{name}’s effects", words)
    return Record(f"scene/{scene.row.id}", **fields)


def _typed_effects(form: Form, scene: Scene) -> dict[str, Any]:
    ids = (entry.member.id for entry in scene.entries)
    return {f"effects_{who}": effect_values(typed_effects(form, f"{who}_")) for who in ids}


def _effects(values: Mapping[str, Any], who: int) -> tuple[Effect, ...]:
    return tuple(Effect(**each) for each in values[f"effects_{who}"])


section = Section(router)
