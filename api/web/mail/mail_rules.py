"""The setting of each mail policy, who has seen a passage, and marking a text public."""

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import Control, GameControl, Id
from api.web.sections import Group, Link, Section
from gateway.errors import Refusal
from gateway.game.disclosure.index import Sighting, mark_public, who_has_seen
from gateway.game.letters.review import PolicySetting, policy_settings, set_policy

router = APIRouter()


@router.get("/policies")
def policies(visit: Control) -> Response:
    with visit.reading() as work:
        settings = policy_settings(work)
    return visit.page("mail/policies.html", settings=settings, record=_record(settings))


@router.post("/policies")
def save(visit: GameControl) -> Response:
    with visit.writing() as work:
        record = _record(policy_settings(work))
        if unknown := visit.form.typed().keys() - record.fields.keys():
            raise Refusal(f"There is no mail rule called “{min(unknown)}”.")
        edit = merge(visit, work, record)
        for name in edit.edited:
            set_policy(work, name, edit[name])
    return edit.done("The mail rules are saved. They apply to letters from now on.", "/policies")


def _record(settings: list[PolicySetting]) -> Record:
    return Record(
        "policies", **{each.policy.name: Field(each.setting.value, each.policy.title) for each in settings}
    )


LONGEST_PASSAGE = 4000
MOST_SIGHTINGS = 50


@router.get("/seen")
def seen(visit: Control, passage: str = "") -> Response:
    sightings: list[Sighting] = []
    advice, passage = "", passage.strip()[:LONGEST_PASSAGE]
    if passage:
        try:
            with visit.reading() as work:
                sightings = who_has_seen(work, passage)
        except Refusal as refusal:
            advice = str(refusal)
    return visit.page(
        "mail/seen.html",
        passage=passage,
        advice=advice,
        sightings=sightings[:MOST_SIGHTINGS],
        everyone={member for each in sightings for member in (each.author, *each.readers) if member},
        longest=LONGEST_PASSAGE,
    )


@router.post("/texts/{text_id}/public")
def make_public(visit: Control, text_id: Id) -> Response:
    with visit.writing() as work:
        mark_public(work, text_id)
    return visit.done("That text is now public, so anyone may quote it.")


section = Section(router, links=[Link("Mail rules", "/policies", Group.OFFICE, 10)])
