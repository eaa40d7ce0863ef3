"""The steps from a new game to its first mail, and how they show on Today and above other pages.

The last three have their pages here: the cast, the briefings that wait for the start, and the start.
"""

from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from api.web.edits import require_shown
from api.web.guards import GameControl
from api.web.sections import Banner
from api.web.visit import Visit
from gateway.game.cast import stage
from gateway.game.cast.enrolment import gaps_in
from gateway.game.cast.members import Staff
from gateway.game.handouts import files as handout_files
from gateway.game.handouts.files import Pairing
from gateway.game.outbox import quota
from gateway.game.ruleset import Panel, Row
from gateway.game.setup import start
from gateway.game.work import Work
from rules.phrases import plural

GAME = "game"
# The pages that a ruleset's settings may ask for, in order: their titles, and what is decided there.
HOUSE_PAGES = {
    GAME: ("The game", "Its name and its house rules."),
    "deadline": ("The deadline", "When orders are due."),
    "map": ("The map", "Its shape, and what players find in each hex."),
}


@dataclass(frozen=True)
class Step:
    title: str
    href: str
    detail: str
    done: bool

    @property
    def outlasts_setup(self) -> bool:
        return self.href.startswith("/settings/")


def house_pages(work: Work) -> dict[str, list[str]]:
    """Return each settings page that this game has, with the names of the ruleset's settings on it."""
    pages: dict[str, list[str]] = {GAME: []}
    for name, field in type(work.game.ruleset.house).model_fields.items():
        extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        page = str(extra.get("page", GAME))
        # A game with no map has no such step, but must be able to get one.
        pages.setdefault(GAME if page in work.game.ruleset.unused_pages else page, []).append(name)
    return pages


def steps_of(work: Work) -> list[Step]:
    game, players = work.game, work.cast.players
    noted, pages = stage.noted(game.home), house_pages(work)

    def house(page: str) -> list[Step]:
        title, detail = HOUSE_PAGES[page]
        return [Step(title, f"/settings/{page}", detail, page in noted)] if page in pages else []

    relay = game.settings.relay
    mail = f"Sent through {relay}." if relay else "The mailbox or domain that the game’s letters go through."
    cast = f"{plural(len(players), 'player')}." if players else "Players, NPCs and staff, from a spreadsheet."
    briefings = "Each player’s secrets, and each region’s."
    return [
        *house(GAME),
        Step("Mail", "/settings/mail", mail, relay is not None),
        *house("deadline"),
        Step("The cast", "/setup/cast", cast, bool(players)),
        *house("map"),
        Step("Briefings", "/setup/briefings", briefings, "briefings" in noted),
        Step("Rehearse and start", "/setup/start", "Try it with no real mail, then mail the players.", False),
    ]


def _with_faults(work: Work) -> list[Step]:
    """Return the steps as they are shown. One with a fault has no tick, though set-up goes on past it."""
    home = work.game.home
    faults = {
        "/settings/mail": stage.mail_faults(home),
        "/setup/briefings": start.briefing_faults(work, start.waiting_briefings(home)),
    }
    return [
        replace(step, done=False, detail=found[0]) if (found := faults.get(step.href)) else step
        for step in steps_of(work)
    ]


def step_page(visit: Visit, template: str, **values: Any) -> Response:
    """Draw a step. It also gets `steps`, `step`, `next_step`, `started` and the daily limit's `forecast`."""
    with visit.reading() as work:
        started, steps = stage.has_started(work), _with_faults(work)
        limited = work.game.settings.relay_daily_limit and work.cast.players
        forecast = quota.forecast(work) if limited else None
    place = next(at for at, step in enumerate(steps) if step.href == visit.request.url.path)
    return visit.page(
        template,
        steps=[step for step in steps if step.outlasts_setup or not started],
        step=steps[place],
        next_step=None if started else next(iter(steps[place + 1 :]), None),
        started=started,
        forecast=forecast,
        **values,
    )


def finish(visit: Visit, name: str, href: str) -> str:
    """Note that a step has been seen to, and return where to go: the first that remains, or this one."""
    with visit.reading() as work:
        if stage.has_started(work):
            return href
        stage.note(visit.game.home, name)
        return _first_remaining(work).href


def _first_remaining(work: Work) -> Step:
    return next(step for step in steps_of(work) if not step.done)


def checklist(work: Work, _me: Staff, _region: str | None) -> list[Panel]:
    if stage.has_started(work):
        waiting = [Row(name, "/setup/briefings") for name in start.briefing_names(work.game.home)]
        return [Panel("Briefings that have not been sent", "/setup/briefings", waiting, urgent=True)]
    rows = [Row(step.title, step.href, step.detail, done=step.done) for step in _with_faults(work)]
    founding = stage.is_being_founded(work)
    return [Panel("Before the game starts", "/setup/start", rows, urgent=founding, checklist=True)]


def way_back(work: Work, _me: Staff, path: str) -> Banner | None:
    """Return a banner that leads back to set-up, which borrows ordinary pages that know nothing of it."""
    if path == "/" or path.startswith(("/settings", "/setup")) or not stage.is_being_founded(work):
        return None
    step = _first_remaining(work)
    return Banner("The game has not started yet.", link=(f"Go on with set-up: {step.title}", step.href))


router = APIRouter(prefix="/setup")


@router.get("/cast")
def cast(visit: GameControl) -> Response:
    with visit.reading() as work:
        if stage.has_started(work):
            return RedirectResponse("/cast", 303)
        return step_page(visit, "setup/cast.html", gaps=gaps_in(work))


@router.get("/briefings")
def briefings(visit: GameControl) -> Response:
    files = start.waiting_briefings(visit.game.home)
    with visit.reading() as work:
        if stage.has_started(work) and not files:
            return RedirectResponse("/handouts?kind=briefing", 303)
        pairings = handout_files.pair(work, files)
        briefed = {each.to.player for each in pairings if each.to}
        unbriefed = [player for player in work.cast.players if player not in briefed]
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
    facts |= {f"{each.name} is new, or has another address.": cast.emails_of(each) for each in cast.players}
    return facts | {
        f"{each.filename} is new or changed.": each.content and each.content.text for each in files
    }


@router.post("/start")
def start_game(visit: GameControl) -> Response:
    with visit.reading() as work:
        require_shown(visit.form, _covered(work, start.waiting_briefings(visit.game.home)))
    start.start_game(visit.game, visit.me.person_id, visit.form.text("deadline"))
    return visit.done("The game has started, and the players’ mail is on its way.", "/")
