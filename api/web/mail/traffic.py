"""Mail coming in and going out: the inbox, the mail status, and what to do with mail that is stuck."""

from collections import Counter
from enum import StrEnum
from typing import Any

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff, Before, Chosen, Id
from api.web.mail.threads import attachment_of
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.admin import inbox
from gateway.game.cast.members import ALL_STAFF
from gateway.game.outbox import failures, undelivered
from gateway.game.upkeep.backups import backup_folder, last_backup
from gateway.game.upkeep.status import status
from gateway.store.tables.inbox import STRANDED, UNREAD, Fate
from gateway.store.tables.outbox import Progress
from rules.phrases import plural

SENT_AGAIN = {
    Progress.QUEUED: "Sending {} again.",
    Progress.PAUSED: "{} will go only when the paused thread is reopened.",
    Progress.CANCELLED: "{} will not go, as the thread is closed to them.",
}

router = APIRouter()


class Pile(StrEnum):
    WAITING = "waiting"
    UNREAD = "unread"
    IGNORED = "ignored"
    ALL = "all"


FATES = {Pile.WAITING: STRANDED, Pile.UNREAD: UNREAD, Pile.IGNORED: (Fate.IGNORED,), Pile.ALL: ()}


@router.get("/inbox")
def inbox_page(
    visit: AnyStaff, show: Pile | None = None, person: Chosen = None, before: Before = None
) -> Response:
    with visit.reading() as work:
        waiting = inbox.count_waiting(work)
        show = show or (Pile.WAITING if waiting else Pile.ALL)
        page = inbox.messages(work, FATES[show], person, before)
    return visit.page("mail/inbox.html", page=page, show=show, person=person, waiting=waiting)


@router.get("/inbox/{inbound_id}")
def message(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.reading() as work:
        found = inbox.open_message(work, inbound_id)
        mail = inbox.as_it_came(work, found)
    return visit.page("mail/message.html", message=found, mail=mail)


@router.get("/inbox/{inbound_id}/attachments/{place}")
def attachment(visit: AnyStaff, inbound_id: Id, place: Id) -> Response:
    with visit.reading() as work:
        mail = inbox.as_it_came(work, inbox.open_message(work, inbound_id))
    return attachment_of(mail.content if mail else None, place)


@router.post("/inbox/{inbound_id}/retry")
def retry(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        inbox.retry(work, inbound_id)
    return visit.done("The gateway is trying that message again.", "/inbox")


@router.post("/inbox/{inbound_id}/vouch")
def vouch(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        writer = work.cast.members.get(visit.form.number("writer"))
        if writer is None:
            raise Refusal("Choose who wrote it.")
        inbox.vouch(work, inbound_id, writer)
    return visit.done(f"It now counts as {writer.name}’s, from when it first arrived.", "/inbox")


@router.post("/inbox/{inbound_id}/set-aside")
def set_aside(visit: AnyStaff, inbound_id: Id) -> Response:
    with visit.writing() as work:
        inbox.set_aside(work, inbound_id, visit.form.text("reason"))
    return visit.done("Set aside. It is kept under Ignored.", "/inbox")


@router.get("/mail")
def mail_status(visit: AnyStaff) -> Response:
    with visit.reading() as work:
        values: dict[str, Any] = {"state": status(work), "unreached": undelivered.unreached(work)}
        values["paused"] = undelivered.provider_pause(work) is not None
    backup, folder = last_backup(visit.game), backup_folder(visit.game)
    return visit.page("mail/mail_status.html", backup=backup, backup_folder=folder, **values)


@router.post("/mail/{person_id}/send-again")
def send_again(visit: AnyStaff, person_id: Id) -> Response:
    with visit.writing() as work:
        return _sent_again(visit, failures.send_again(work, person_id))


@router.post("/mail/send-again")
def send_all_again(visit: AnyStaff) -> Response:
    with visit.writing() as work:
        return _sent_again(visit, failures.send_all_again(work))


def _sent_again(visit: Visit, became: Counter[Progress]) -> Response:
    news = [
        words.format(plural(became[fate], "letter")) for fate, words in SENT_AGAIN.items() if became[fate]
    ]
    return visit.done(" ".join(news) or "Sending again.", "/mail", snag=bool(set(became) - {Progress.QUEUED}))


@router.post("/mail/{person_id}/give-up")
def give_up(visit: AnyStaff, person_id: Id) -> Response:
    with visit.writing() as work:
        failures.give_up(work, person_id)
    return visit.done("That mail will not be tried again.", "/mail")


section = Section(
    router,
    ALL_STAFF,
    [
        Link("Inbox", "/inbox", Group.DESK, 30, ALL_STAFF, lambda work, _me: inbox.count_waiting(work)),
        Link("Mail status", "/mail", Group.OFFICE, 20, ALL_STAFF),
    ],
)
