"""The pages of every member of staff: their own preferences, signing out, and the audit log."""

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import AnyStaff, Before, Chosen
from api.web.sections import Group, Link, Section
from gateway.game.admin import access
from gateway.game.admin.access import set_preferences
from gateway.game.admin.archive import audit_log
from gateway.game.cast.members import ALL_STAFF, Staff, time_zones
from gateway.game.work import Work
from gateway.store.admin import person_key

router = APIRouter()


@router.get("/me")
def preferences(visit: AnyStaff) -> Response:
    zones = dict.fromkeys([*time_zones(), visit.me.zone.key])
    with visit.reading() as work:
        return visit.page("mail/preferences.html", zones=zones, record=_record(work, visit.me))


@router.post("/me")
def save(visit: AnyStaff) -> Response:
    with visit.writing() as work:
        edit = merge(visit, work, _record(work, visit.me))
        digest = edit["copies"] == "digest"
        set_preferences(work, visit.me.person_id, digest=digest, time_zone=edit["time_zone"])
    return edit.done("Your preferences are saved.", "/me")


def _record(work: Work, me: Staff) -> Record:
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
    visit.site.set_cookie(visit.request, response, "session", "", 0)
    return response


@router.get("/audit")
def log(visit: AnyStaff, who: Chosen = None, before: Before = None) -> Response:
    with visit.reading() as work:
        page = audit_log(work, who, before)
    return visit.page("mail/audit.html", page=page, who=who)


section = Section(router, ALL_STAFF, [Link("Audit log", "/audit", Group.OFFICE, 80, ALL_STAFF)])
