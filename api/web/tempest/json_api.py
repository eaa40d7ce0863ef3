"""Turns in the JSON API. Every change names its turn, so that a repeated request cannot touch the next."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, ConfigDict

from api.web.guards import ApiControl, Id
from api.web.sections import Section
from api.web.tempest.desk import turn_view_at
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.turn import Phase, Progress, TurnView, phase_of, progress_of
from gateway.store.tempest_turns import all_turns
from rules.tempest.dice import write_dice
from rules.tempest.scoring import DieType

router = APIRouter(prefix="/turns", tags=["Turns"])


class TurnSummary(BaseModel):
    turn: int
    state: Phase
    deadline: datetime


class ActionOut(BaseModel):
    character: str
    number: int
    kind: str | None = None  # Only in a game that has kinds.
    title: str
    effort: int
    using: list[str]
    description: str
    stage: Stage
    dice: str
    successes: int | None
    lowest_point: DieType | None
    explanation: str
    outcome: str


class RollOut(BaseModel):
    rolled: int
    waiting: dict[str, str]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Opening(Request):
    deadline: AwareDatetime | None = None


class Extension(Request):
    deadline: AwareDatetime
    character: str | None = None


class Roll(Request):
    anyway: bool = False


class Release(Opening):
    anyway: bool = False
    last: bool = False


@router.get("", summary="List the turns")
def turns(visit: ApiControl) -> list[TurnSummary]:
    with visit.reading() as work:
        return [
            TurnSummary(turn=t.number, state=phase_of(work, t), deadline=t.deadline)
            for t in all_turns(work.session)
        ]


@router.post("", summary="Open the first turn")
def open_first(visit: ApiControl, body: Opening | None = None) -> Progress:
    with visit.writing() as work:
        return progress_of(TurnView(work, schedule.open_first_turn(work, body.deadline if body else None)))


@router.get("/{turn}", summary="How far a turn has got")
def progress(visit: ApiControl, turn: Id) -> Progress:
    with visit.reading() as work:
        return progress_of(turn_view_at(work, turn))


@router.get(
    "/{turn}/actions",
    summary="A turn’s Actions, with their dice and outcomes",
    response_model_exclude_unset=True,
)
def actions(visit: ApiControl, turn: Id) -> list[ActionOut]:
    with visit.reading() as work:
        return [_action(entry) for entry in turn_view_at(work, turn).by_action.values()]


@router.post("/{turn}/close", summary="Close a turn early")
def close(visit: ApiControl, turn: Id) -> Progress:
    with visit.writing() as work:
        return progress_of(TurnView(work, schedule.close_turn(work, turn)))


@router.post("/{turn}/extend", summary="Extend the deadline, for one character or for all")
def extend(visit: ApiControl, turn: Id, body: Extension) -> Progress:
    with visit.writing() as work:
        schedule.extend(
            work, body.deadline, work.cast.named(body.character) if body.character else None, turn
        )
        return progress_of(turn_view_at(work, turn))


@router.post("/{turn}/roll", summary="Roll every Action that is ready")
def roll(visit: ApiControl, turn: Id, body: Roll | None = None) -> RollOut:
    with visit.writing() as work:
        rolled = roll_turn(work, turn, anyway=bool(body and body.anyway))
    return RollOut(rolled=rolled.count, waiting={member.handle: why for member, why in rolled.waiting})


@router.post("/{turn}/release", summary="Release a turn; the deadline is that of the next")
def release(visit: ApiControl, turn: Id, body: Release | None = None) -> Progress:
    body = body or Release()
    with visit.writing() as work:
        released = release_turn(work, turn, last=body.last, anyway=body.anyway, next_deadline=body.deadline)
        return progress_of(TurnView(work, released))


def _action(entry: DeskEntry) -> ActionOut:
    assert entry.action
    kind, number = entry.rules.kind_of(entry.number)
    return ActionOut(
        character=entry.member.handle,
        number=number,
        **({"kind": kind} if kind else {}),
        title=entry.title,
        effort=entry.action.effort,
        using=[die.name for die in entry.action.dice],
        description=entry.action.description,
        stage=entry.stage,
        dice=write_dice(entry.dice),
        successes=entry.score.successes if entry.score else None,
        lowest_point=entry.score.lowest_point if entry.score else None,
        explanation=entry.explanation,
        outcome=entry.told,
    )


section = Section(api=router)
