"""Every message that came in, and what Control can do with one that went nowhere."""

from enum import StrEnum

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff, Before, Chosen, Id
from api.web.mail.threads import attachment_of
from api.web.sections import Group, Link, Section
from gateway.errors import Refusal
from gateway.game.admin import inbox as admin_inbox
from gateway.game.cast.members import ALL_STAFF
from gateway.store.tables.inbox import STRANDED, UNREAD, Fate

router = APIRouter()


class Pile(StrEnum):
    WAITING = "waiting"
    UNREAD = "unread"
    IGNORED = "ignored"
    ALL = "all"


FATES = {Pile.WAITING: STRANDED, Pile.UNREAD: UNREAD, Pile.IGNORED: (Fate.IGNORED,), Pile.ALL: ()}


@router.get("/inbox")
def inbox(
    visit: AnyStaff, show: Pile | None = None, person: Chosen = None, before: Before = None
) -> Response:
    with visit.reading() as work:
        waiting = admin_inbox.count_waiting(work)
        show = show or (Pile.WAITING if waiting else Pile.ALL)
        page = admin_inbox.messages(work, FATES[show], person, before)
    return visit.page("mail/inbox.html", page=page, show=show, person=person, waiting=waiting)


@router.get("/inbox/{inbound_id}")
def message(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.reading() as work:
        found = admin_inbox.open_message(work, inbound_id)
        mail = admin_inbox.as_it_came(work, found)
    return visit.page("mail/message.html", message=found, mail=mail)


@router.get("/inbox/{inbound_id}/attachments/{place}")
def attachment(visit: AnyStaff, inbound_id: Id, place: Id) -> Response:
    with visit.reading() as work:
        mail = admin_inbox.as_it_came(work, admin_inbox.open_message(work, inbound_id))
    return attachment_of(mail.content if mail else None, place)


@router.post("/inbox/{inbound_id}/retry")
def retry(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        admin_inbox.open_message(work, inbound_id)
        admin_inbox.retry(work, inbound_id)
    return visit.done("The gateway is trying that message again.", "/inbox")


@router.post("/inbox/{inbound_id}/vouch")
def vouch(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        admin_inbox.open_message(work, inbound_id)
        writer = work.cast.members.get(visit.form.number("writer"))
        if writer is None:
            raise Refusal("Choose who wrote it.")
        admin_inbox.vouch(work, inbound_id, writer)
    return visit.done(f"It now counts as {writer.name}’s, from when it first arrived.", "/inbox")


@router.post("/inbox/{inbound_id}/set-aside")
def set_aside(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        admin_inbox.open_message(work, inbound_id)
        admin_inbox.set_aside(work, inbound_id, visit.form.text("reason"))
    return visit.done("Set aside. It is kept under Ignored.", "/inbox")


link = Link("Inbox", "/inbox", Group.DESK, 30, ALL_STAFF, lambda work, _me: admin_inbox.count_waiting(work))
section = Section(router, ALL_STAFF, [link])
