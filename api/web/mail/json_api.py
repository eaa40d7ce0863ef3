"""The JSON API for flags, cast and threads, and the description of the whole API as OpenAPI and as a page.

Characters are named by handle, and no real address is listed.
"""

from datetime import datetime
from typing import Any, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from api.web.forms import storable
from api.web.guards import ApiControl, Before, Chosen, Control, Id
from api.web.mail.threads import KINDS, Shelf
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.game.admin import archive, flags
from gateway.game.admin.flags import Decision
from gateway.game.cast.members import GAME_CONTROL
from gateway.game.outbox.summaries import LetterSummary
from gateway.store.admin import Tray
from gateway.store.archive import Filter
from gateway.store.tables.cast import Role, Standing
from gateway.store.tables.letters import Kind, Privacy, Seat, Status, Verdict
from gateway.store.tables.outbox import Progress
from policies.policy import Evidence


class Character(BaseModel):
    handle: str = Field(description="The game address's own part, such as `alda`.")
    name: str
    address: str
    role: Role
    region: str | None
    standing: Standing
    secret: bool


class Flag(BaseModel):
    id: int
    policy: str
    held: bool
    raised_at: datetime
    evidence: Evidence
    verdict: Verdict
    reason: str


class Delivery(BaseModel):
    to: list[str] = Field(description="The characters on the letter that this one copy serves.")
    progress: Progress
    finished_at: datetime | None


class Heading(BaseModel):
    """A letter without its text."""

    id: int
    thread: int
    kind: Kind
    status: Status
    privacy: Privacy
    turn: int | None
    written_at: datetime
    sender: str | None = Field(description="Null when the gateway speaks.")
    recipients: dict[str, Seat]
    subject: str

    @classmethod
    def of(cls, entry: LetterSummary, **more: object) -> Self:
        letter = entry.letter
        named = {
            "thread": letter.thread_id,
            "sender": entry.sender.handle if entry.sender else None,
            "recipients": {member.handle: seat for member, seat in entry.seats},
        }
        same = {name: getattr(letter, name) for name in Heading.model_fields if name not in named}
        return cls.model_validate(same | named | more, from_attributes=True)


class Letter(Heading):
    text: str
    attachments: list[str]
    flags: list[Flag]
    deliveries: list[Delivery]

    @classmethod
    def in_full(cls, entry: LetterSummary) -> Self:
        deliveries = [
            Delivery(
                to=[member.handle for member in entry.served_by.get(copy.person_id, [])],
                progress=copy.progress,
                finished_at=copy.finished_at,
            )
            for copy in entry.copies
        ]
        letter = entry.letter
        return cls.of(
            entry,
            text=letter.text,
            attachments=letter.attachment_names,
            flags=entry.flags,
            deliveries=deliveries,
        )


class Found(Heading):
    snippet: str
    thread_length: int


class Letters(BaseModel):
    letters: list[Letter]
    next: int | None = Field(description="Where the following page starts; null on the last.")


class Threads(BaseModel):
    letters: list[Found]
    next: int | None = Field(description="Where the following page starts; null on the last.")


class Settlement(BaseModel):
    decision: Decision = Field(description="`dismiss` is for a letter that was flagged but not held.")
    reason: str = Field("", max_length=1000, description="The sender of a held letter reads it.")


api = APIRouter()
pages = APIRouter()


@api.get("/flags", tags=["Flags"])
def list_flags(
    visit: ApiControl, tray: Tray = Tray.HELD, region: str | None = None, past: Before = None
) -> Letters:
    """Flagged letters with their evidence, the longest wait first. Settled ones come newest first."""
    with visit.reading() as work:
        page = flags.flagged(work, tray, region or None, past)
    return Letters(letters=[Letter.in_full(entry) for entry in page.items], next=page.next)


@api.post("/letters/{letter_id}/settle", tags=["Flags"])
def settle_a_letter(visit: ApiControl, letter_id: Id, settlement: Settlement) -> Letter:
    """Settle every open flag on a letter. Its `status` says whether something else still keeps it back."""
    with visit.writing() as work:
        return Letter.in_full(flags.settle(work, letter_id, settlement.decision, storable(settlement.reason)))


@api.get("/cast", tags=["Cast"])
def list_the_cast(visit: ApiControl) -> list[Character]:
    """Every character, NPC and staff post."""
    with visit.reading() as work:
        return [Character.model_validate(each, from_attributes=True) for each in work.cast.members.values()]


@api.get("/threads", tags=["Threads"])
def list_threads(
    visit: ApiControl,
    q: str = "",
    character: str | None = None,
    region: str | None = None,
    turn: Chosen = None,
    show: Shelf = Shelf.LETTERS,
    before: Before = None,
) -> Threads:
    """Each thread's latest letter, newest first. With `q`, every letter that has those words."""
    if q:
        while not archive.prepare_search(visit.game):
            pass
    with visit.reading() as work:
        character_id = work.cast.named(character).id if character else None
        page = archive.browse(
            work,
            Filter(KINDS[show], character_id, archive.region_members(work, region or None), turn),
            q,
            before,
        )
    found = [
        Found.of(
            each.entry,
            snippet="".join(piece.text for piece in each.snippet),
            thread_length=each.thread_length,
        )
        for each in page.items
    ]
    return Threads(letters=found, next=page.next)


@api.get("/threads/{thread_id}", tags=["Threads"])
def read_a_thread(visit: ApiControl, thread_id: Id, before: Before = None) -> Letters:
    """Its latest letters, oldest first. `next` leads to earlier ones."""
    with visit.reading() as work:
        page = archive.read_thread(work, thread_id, before)
    return Letters(letters=[Letter.in_full(entry) for entry in page.items], next=page.next)


@api.get("/openapi.json", include_in_schema=False)
def description(visit: ApiControl) -> dict[str, Any]:
    return _openapi(visit)


@pages.get("/docs/openapi.json")
def description_for_a_browser(visit: Control) -> dict[str, Any]:
    return _openapi(visit)


@pages.get("/docs")
def reference(visit: Control) -> Response:
    """Draw the API's reference. Swagger UI is not used, because it needs outside assets and inline script."""
    return visit.page("mail/api.html", spec=_openapi(visit))


def _openapi(visit: Visit) -> dict[str, Any]:
    spec: dict[str, Any] = visit.request.app.openapi()
    # Bad input is answered with one sentence, not with FastAPI's list.
    schemas = spec["components"]["schemas"]
    schemas.pop("ValidationError", None)
    schemas["HTTPValidationError"] = {"type": "object", "properties": {"detail": {"type": "string"}}}
    return spec


section = Section(pages, links=[Link("JSON API", "/docs", Group.OFFICE, 90, GAME_CONTROL)], api=api)
