"""The steps from a new game to its first mail, and how they show on Today and above other pages."""

from dataclasses import dataclass, replace
from typing import Any

from fastapi import Response

from api.web.sections import Banner
from api.web.visit import Visit
from gateway.game.cast import stage
from gateway.game.cast.members import Staff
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
    """Templates also get `steps`, `step`, `next_step`, `started` and the daily limit's `forecast`."""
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
