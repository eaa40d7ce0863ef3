"""Whether mail is flowing, and whom it has not reached."""

from collections import Counter

from fastapi import APIRouter, Response

from api.web.guards import AnyStaff, Id
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.game.cast.members import ALL_STAFF
from gateway.game.outbox import failures
from gateway.game.upkeep.backups import backup_folder, last_backup
from gateway.game.upkeep.status import status
from gateway.store.tables.outbox import Progress
from rules.phrases import plural

router = APIRouter()
_NEWS = {
    Progress.QUEUED: "Sending {} again.",
    Progress.PAUSED: "{} will go only when the paused thread is reopened.",
    Progress.CANCELLED: "{} will not go, as the thread is closed to them.",
}


@router.get("/mail")
def mail_status(visit: AnyStaff) -> Response:
    with visit.reading() as work:
        state, unreached = status(work), failures.unreached(work)
        paused = failures.provider_pause(work) is not None
    backup, folder = last_backup(visit.game), backup_folder(visit.game)
    return visit.page(
        "mail/mail_status.html",
        state=state,
        unreached=unreached,
        paused=paused,
        backup=backup,
        backup_folder=folder,
    )


@router.post("/mail/{person_id}/send-again")
def send_again(visit: AnyStaff, person_id: Id) -> Response:
    with visit.writing() as work:
        became = failures.send_again(work, person_id)
    return _sent_again(visit, became)


@router.post("/mail/send-again")
def send_all_again(visit: AnyStaff) -> Response:
    with visit.writing() as work:
        became = failures.send_all_again(work)
    return _sent_again(visit, became)


def _sent_again(visit: Visit, became: Counter[Progress]) -> Response:
    news = [words.format(plural(became[fate], "letter")) for fate, words in _NEWS.items() if became[fate]]
    return visit.done(" ".join(news) or "Sending again.", "/mail", snag=bool(set(became) - {Progress.QUEUED}))


@router.post("/mail/{person_id}/give-up")
def give_up(visit: AnyStaff, person_id: Id) -> Response:
    with visit.writing() as work:
        failures.give_up(work, person_id)
    return visit.done("That mail will not be tried again.", "/mail")


section = Section(router, ALL_STAFF, [Link("Mail status", "/mail", Group.OFFICE, 20, ALL_STAFF)])
