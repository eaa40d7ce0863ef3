"""The last steps of set-up: the cast, the briefings that wait for the start, and the start."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from api.web.edits import require_shown
from api.web.guards import GameControl
from api.web.setup.steps import finish, step_page
from api.web.visit import Visit
from gateway.game.cast import stage
from gateway.game.cast.enrolment import gaps_in
from gateway.game.handouts import files as handout_files
from gateway.game.handouts.files import Pairing
from gateway.game.setup import start
from gateway.game.work import Work
from rules.phrases import plural

router = APIRouter(prefix="/setup")


def _has_started(visit: Visit) -> bool:
    with visit.reading() as work:
        return stage.has_started(work)


@router.get("/cast")
def cast(visit: GameControl) -> Response:
    if _has_started(visit):
        return RedirectResponse("/cast", 303)
    with visit.reading() as work:
        return step_page(visit, "setup/cast.html", gaps=gaps_in(work))


@router.get("/briefings")
def briefings(visit: GameControl) -> Response:
    files = start.waiting_briefings(visit.game.home)
    if _has_started(visit) and not files:
        return RedirectResponse("/handouts?kind=briefing", 303)
    with visit.reading() as work:
        pairings = handout_files.pair(work, files)
        unbriefed = start.unbriefed(work, pairings)
    names = start.briefing_names(visit.game.home)
    pictures = sorted(set(names) - {each.filename for each in pairings})
    return step_page(visit, "setup/briefings.html", pairings=pairings, pictures=pictures, unbriefed=unbriefed)


@router.post("/briefings")
def add_briefings(visit: GameControl) -> Response:
    uploads = visit.form.uploads("files")
    start.keep_briefings(visit.game.home, dict(uploads))
    return visit.done(f"Kept {plural(len(uploads), 'file')}. Nobody has been mailed.", "/setup/briefings")


@router.post("/briefings/remove")
def remove_briefing(visit: GameControl) -> Response:
    start.drop_briefing(visit.game.home, visit.form.text("name"))
    return visit.done("Removed.", "/setup/briefings")


@router.post("/briefings/done")
def briefings_done(visit: GameControl) -> Response:
    return visit.done(to=finish(visit, "briefings", "/setup/briefings"))


@router.post("/briefings/send")
def send_briefings(visit: GameControl) -> Response:
    return visit.done(start.send_waiting_briefings(visit.game, visit.me.person_id), "/")


@router.get("/start")
def ready(visit: GameControl) -> Response:
    files = start.waiting_briefings(visit.game.home)
    with visit.reading() as work:
        if stage.has_started(work):
            return visit.done("The game has already started.", "/")
        pairings = handout_files.pair(work, files)
        values = {
            "obstacles": start.obstacles(work, files),
            "gaps": gaps_in(work),
            "mail_faults": stage.mail_faults(visit.game.home),
            "covered": _covered(work, files),
            "briefings": [each for each in pairings if each.goes],
            "deadline": start.first_deadline(work),
        }
    return step_page(visit, "setup/start.html", **values)


def _covered(work: Work, files: list[Pairing]) -> dict[str, object]:
    """Return the facts that the start covers: who is mailed what, and the warnings."""
    cast = work.cast
    facts: dict[str, object] = dict.fromkeys([*gaps_in(work), *stage.mail_faults(work.game.home)])
    for player in cast.players:
        emails = cast.people[player.person_id].emails if player.person_id else ()
        facts[f"{player.name} is new, or has another address."] = emails
    return facts | {
        f"{each.filename} is new or changed.": each.content and each.content.text for each in files
    }


@router.post("/start")
def start_game(visit: GameControl) -> Response:
    with visit.reading() as work:
        require_shown(visit.form, _covered(work, start.waiting_briefings(visit.game.home)))
    start.start_game(visit.game, visit.me.person_id, visit.form.text("deadline"))
    return visit.done("The game has started, and the players’ mail is on its way.", "/")
