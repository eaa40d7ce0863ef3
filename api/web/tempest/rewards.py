"""Control's own table of rewards."""

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import Control
from api.web.sections import Group, Link, Section
from api.web.tempest.desk import rules_in
from gateway.game.work import Work
from gateway.rulesets.tempest.house import rules_of
from gateway.rulesets.tempest.resolution import outcomes
from rules.phrases import plural

router = APIRouter()


@router.get("/rewards")
def rewards_page(visit: Control) -> Response:
    with visit.reading() as work:
        return visit.page("tempest/rewards.html", record=_record(work))


@router.post("/rewards")
def save_rewards(visit: Control) -> Response:
    with visit.writing() as work:
        rows = {f"reward_{count}": count for count in outcomes.reward_rows(work)}
        edit = merge(visit, work, _record(work))
        outcomes.set_rewards(work, {rows[name]: edit[name] for name in edit.edited})
    return edit.done("The rewards table is saved.", "/rewards")


def _record(work: Work) -> Record:
    by_successes = rules_of(work).counts_successes
    rows = {
        f"reward_{count}": Field(
            text, plural(count, "success", "successes") if by_successes else f"Highest {count}"
        )
        for count, text in outcomes.rewards(work).items()
    }
    return Record("rewards", **rows)


section = Section(
    router, links=[Link("Rewards", "/rewards", Group.GAME, 60)], exists=lambda game: bool(rules_in(game).dice)
)
