"""Sending briefings, handbooks, announcements and welcome letters, and whatever of them is due."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Response

from api.web.edits import require_shown
from api.web.guards import Control
from api.web.sections import Group, Link, Section
from api.web.visit import Visit, player_with
from gateway.errors import Refusal
from gateway.game.admin import archive
from gateway.game.admin.today import DUE_PAGE
from gateway.game.commands.table import unwelcomed_staff, welcome_staff
from gateway.game.handouts import files as handout_files
from gateway.game.handouts import sending
from gateway.game.handouts.files import Pairing
from gateway.game.outbox import formatting
from gateway.mail.documents import Document, read_document
from gateway.mail.message import MEGABYTE
from gateway.store.archive import Filter
from gateway.store.tables.letters import Kind
from rules.phrases import plural

router = APIRouter(prefix="/handouts")


class Tab(StrEnum):
    ANNOUNCEMENT = "announcement"
    BRIEFING = "briefing"
    HANDBOOK = "handbook"
    DUE = "welcome"
    PUBLIC = "public"


LETTERS = (Tab.ANNOUNCEMENT, Tab.BRIEFING, Tab.HANDBOOK)
EVERYONE = "*"
SHOWN = 12
# The preview carries the files, so that nothing is kept for one that is never confirmed.
MOST_CARRIED = 20 * MEGABYTE


@router.get("")
def page(visit: Control, kind: Tab = Tab.ANNOUNCEMENT, to: str = "") -> Response:
    with visit.reading() as work:
        values: dict[str, Any] = {"due": sending.due_to(work), "sent": [], "without": []}
        if kind is Tab.DUE:
            values["new_staff"] = [me.post for me in unwelcomed_staff(work)]
        if kind in LETTERS:
            values["sent"] = archive.browse(work, Filter([Kind(kind)])).items[:SHOWN]
        if kind in (Tab.BRIEFING, Tab.HANDBOOK):
            values["without"] = sending.never_given(work, Kind(kind))
    return visit.page("cast/handouts.html", kind=kind, to=to, **values)


@router.post("")
def send(visit: Control) -> Response:
    kind, name = Kind(visit.form.choice("kind", LETTERS)), visit.form.text("to")
    files = dict(visit.form.uploads("file")[:1]) or visit.form.carried()
    written = _written(visit, files)
    if written.note and "_name" not in visit.form:
        choices = [(each, visit.form.text(each)) for each in ("kind", "to", "subject", "shareable")]
        return visit.page(
            "cast/handout_trimmed.html", kind=kind, written=written, choices=choices, files=files
        )
    with visit.writing() as work:
        to = sending.audience_named(work, kind, None if name == EVERYONE else name)
        if sending.was_handed_out(work, to, written.content, since=work.now - archive.DOUBLE_CLICK):
            raise Refusal(f"That has just been sent to {to.name}, so it was not sent again.")
        sending.hand_out(work, to, written.content, shareable=visit.form.checked("shareable"))
        news, unread = sending.what_became_of(work, to), not to.readers(work)
    return visit.done(news, f"/handouts?kind={kind}", snag=unread)


@router.post("/public")
def publish(visit: Control) -> Response:
    written = _written(visit, dict(visit.form.uploads("file")[:1]))
    with visit.writing() as work:
        sending.publish(work, written.content)
    return visit.done(f"Anyone may now quote that text. {written.note}".strip(), "/handouts?kind=public")


def _written(visit: Visit, files: Mapping[str, bytes]) -> Document:
    upload = next(iter(files.items()), None)
    text, subject = visit.form.text("text"), visit.form.text("subject")
    if bool(upload) == bool(text):
        raise Refusal("Type the text or choose a file" + (", not both." if text else "."))
    if upload:
        read = read_document(*upload)
        return replace(read, content=replace(read.content, subject=subject or read.content.subject))
    with visit.reading() as work:
        return Document(formatting.checked(work, text).as_mail(subject))


@router.post("/welcome")
def welcome(visit: Control) -> Response:
    with visit.writing() as work:
        players = sending.welcome(work)
    news = f"Welcome letters on their way: {len(players)}." if players else "Everybody has been welcomed."
    return visit.done(news, DUE_PAGE)


@router.post("/staff")
def welcome_the_staff(visit: Control) -> Response:
    with visit.writing() as work:
        names = ", ".join(post.name for post in welcome_staff(work))
    return visit.done(f"A welcome is on its way to {names}." if names else "All have had one.", DUE_PAGE)


@router.post("/due")
def send_due(visit: Control) -> Response:
    """Send what is due, but only to the players whom the page listed, since Control has seen those."""
    with visit.writing() as work:
        sent = sending.send_due(work, [player_with(work, each) for each in set(visit.form.numbers("player"))])
    if not sent:
        return visit.done(
            "Nothing was due any more, so nobody was mailed.", visit.here or DUE_PAGE, snag=True
        )
    who = sent[0].player.name if len(sent) == 1 else plural(len(sent), "player")
    return visit.done(f"What was due is on its way to {who}.", visit.here or DUE_PAGE)


@router.post("/files/preview")
def preview_files(visit: Control) -> Response:
    uploads = visit.form.uploads("files")
    if len(files := dict(uploads)) < len(uploads):
        raise Refusal("Two of those files have the same name. Keep one.")
    if sum(map(len, files.values())) > MOST_CARRIED:
        raise Refusal(f"That is over the limit of {MOST_CARRIED // MEGABYTE} MB at once. Choose fewer files.")
    read = _read(files)
    with visit.reading() as work:
        pairings = handout_files.pair(work, read)
    return visit.page("cast/handout_files.html", pairings=pairings, plan=_plan(pairings), files=files)


@router.post("/files")
def send_files(visit: Control) -> Response:
    read = _read(visit.form.carried())
    with visit.writing() as work:
        pairings = handout_files.send(work, read)
        require_shown(visit.form, _plan(pairings))  # A refusal takes back what `send` has queued.
    as_hoped = all(each.goes and each.readers for each in pairings)
    return visit.done(handout_files.summary(pairings), "/handouts?kind=briefing", snag=not as_hoped)


def _read(files: Mapping[str, bytes]) -> list[Pairing]:
    # A browser sends no folders, so `images/map.png` is looked for by its own name.
    return handout_files.read_files(files, lambda name: files.get(PurePath(name).name))


def _plan(pairings: Sequence[Pairing]) -> list[str]:
    return [f"{each.filename} would go to {each.to.name}." for each in pairings if each.goes and each.to]


section = Section(router, links=[Link("Handouts", "/handouts", Group.PEOPLE, 40)])
