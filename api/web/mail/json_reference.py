"""The description of the whole JSON API: as OpenAPI, and as a page."""

from typing import Any

from fastapi import APIRouter, Response

from api.web.guards import ApiControl, Control
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.game.cast.members import GAME_CONTROL

api = APIRouter()
pages = APIRouter()


@api.get("/openapi.json", include_in_schema=False)
def description(visit: ApiControl) -> dict[str, Any]:
    return _openapi(visit)


@pages.get("/docs/openapi.json")
def description_for_a_browser(visit: Control) -> dict[str, Any]:
    return _openapi(visit)


@pages.get("/docs")
def reference(visit: Control) -> Response:
    """Drawn here, because Swagger UI needs outside assets and inline script."""
    return visit.page("mail/api.html", spec=_openapi(visit))


def _openapi(visit: Visit) -> dict[str, Any]:
    spec: dict[str, Any] = visit.request.app.openapi()
    # Bad input is answered with one sentence, not with FastAPI's list.
    schemas = spec["components"]["schemas"]
    schemas.pop("ValidationError", None)
    schemas["HTTPValidationError"] = {"type": "object", "properties": {"detail": {"type": "string"}}}
    return spec


section = Section(pages, links=[Link("JSON API", "/docs", Group.OFFICE, 90, GAME_CONTROL)], api=api)
