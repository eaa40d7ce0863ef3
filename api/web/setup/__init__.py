"""Setting a game up in the browser, and changing its settings later. A demo or rehearsal has none of it."""

from fastapi import APIRouter

from api.web.sections import Group, Link, Section
from api.web.setup import house, mail, steps
from gateway.game.cast.members import GAME_CONTROL

router = APIRouter()
# The mail first, since `/settings/{page}` would take its address for its own.
for module in (mail, house, steps):
    router.include_router(module.router)

section = Section(
    router,
    GAME_CONTROL,
    [Link("Settings", "/settings", Group.OFFICE, 90, GAME_CONTROL)],
    today=steps.checklist,
    banner=steps.way_back,
)
