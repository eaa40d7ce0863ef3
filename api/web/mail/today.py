"""Each member of staff's own pages: Today, quiet players, preferences, signing out and the audit log."""

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import AnyStaff, Before, Chosen, Control
from api.web.sections import Group, Link, Section
from gateway.game.admin import access
from gateway.game.admin.archive import SILENCE, reader_of, silent_players
from gateway.game.admin.today import most_pressing_first, panels_for
from gateway.game.cast.members import ALL_STAFF, Staff
from gateway.game.cast.people import time_zones
from gateway.game.work import Work
from gateway.store.admin import person_key
from gateway.store.archive import audit_entries

AUDIT_PAGE = 100

router = APIRouter()


@router.get("/quiet")
def quiet(visit: Control) -> Response:
    region = visit.region
    with visit.reading() as work:
        players = silent_players(work, region)
    return visit.page("mail/quiet.html", players=players, region=region, days=SILENCE.days)


@router.get("/")
def today(visit: AnyStaff) -> Response:
    region = visit.region
    with visit.reading() as work:
        panels = panels_for(work, visit.me, region)
        for section in visit.site.sections:
            if section.today and visit.me.holds(section.roles):
                panels += section.today(work, visit.me, region)
        turn = work.turn
    return visit.page("mail/today.html", panels=most_pressing_first(panels), region=region, turn=turn)


@router.get("/me")
def preferences(visit: AnyStaff) -> Response:
    zones = dict.fromkeys([*time_zones(), visit.me.zone.key])
    with visit.reading() as work:
        return visit.page("mail/preferences.html", zones=zones, record=_preferences_record(work, visit.me))


@router.post("/me")
def save_preferences(visit: AnyStaff) -> Response:
    with visit.writing() as work:
        edit = merge(visit, work, _preferences_record(work, visit.me))
        digest = edit["copies"] == "digest"
        access.set_preferences(work, visit.me.person_id, digest=digest, time_zone=edit["time_zone"])
    return edit.done("Your preferences are saved.", "/me")


def _preferences_record(work: Work, me: Staff) -> Record:
    digest = work.cast.people[me.person_id].digest
    copies = Field("digest", words="A daily digest") if digest else Field("every", words="Every letter")
    return Record(person_key(me.person_id), copies=copies, time_zone=me.zone.key)


@router.post("/logout")
def sign_out(visit: AnyStaff) -> Response:
    with visit.writing() as work:
        if visit.form.checked("everywhere"):
            access.sign_out_everywhere(work, visit.me.person_id)
        else:
            access.sign_out(work, visit.site.cookie(visit.request, "session"))
    response = visit.done(to="/login")
    visit.site.drop_cookie(visit.request, response, "session")
    return response


@router.get("/audit")
def audit(visit: AnyStaff, who: Chosen = None, before: Before = None) -> Response:
    with visit.reading() as work:
        page = audit_entries(work.session, reader_of(work), who, before, AUDIT_PAGE)
    return visit.page("mail/audit.html", page=page, who=who)


section = Section(
    router,
    ALL_STAFF,
    [Link("Today", "/", Group.DESK, 0, ALL_STAFF), Link("Audit log", "/audit", Group.OFFICE, 80, ALL_STAFF)],
)
