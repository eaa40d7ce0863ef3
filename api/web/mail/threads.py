"""Threads and search, one thread with its letters, and writing from the admin with previews and pictures."""

from enum import StrEnum
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse

from api.web.guards import AnyStaff, Before, Chosen, Control, Id
from api.web.rendering import sanitised, templates
from api.web.sections import Group, Link, Section
from api.web.visit import download
from gateway.errors import Refusal
from gateway.game.admin import archive, history
from gateway.game.admin.archive import Missing
from gateway.game.admin.flags import label_of
from gateway.game.admin.inbox import content_of
from gateway.game.admin.safety import in_my_care, is_paused, mail_to_answer, opt_outs_of
from gateway.game.cast import people
from gateway.game.cast.members import ALL_STAFF
from gateway.game.inbox import from_admin
from gateway.game.outbox import formatting
from gateway.game.outbox.summaries import entries
from gateway.game.safety.tap_outs import player_of
from gateway.mail.message import Content
from gateway.mail.pictures import fit_for_mail
from gateway.store.archive import Filter, Page
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind, TapOut

GROUP = "@"  # In a menu of readers, before a group's handle. Characters are there by number.
NOTES_ABOVE_MAIL = 5
LONGEST_PREVIEW = 200_000  # Characters.

router = APIRouter()


class Shelf(StrEnum):
    USUAL = ""
    LETTERS = "letters"
    BRIEFINGS = "briefings"
    RULINGS = "rulings"
    NOTICES = "notices"
    NOTES = "notes"  # Not mail.
    ALL = "all"


# Results and receipts are left out of the usual search, as they repeat the orders and outcomes that it finds.
KINDS = {
    Shelf.USUAL: (Kind.LETTER, Kind.BRIEFING, Kind.HANDBOOK, Kind.ANNOUNCEMENT),
    Shelf.LETTERS: (Kind.LETTER,),
    Shelf.BRIEFINGS: (Kind.BRIEFING, Kind.HANDBOOK, Kind.ANNOUNCEMENT),
    Shelf.RULINGS: (Kind.RULING,),
    Shelf.NOTICES: (Kind.NOTICE, Kind.ALERT),
    Shelf.NOTES: (),
    Shelf.ALL: (),
}


@router.get("/threads")
def threads(
    visit: AnyStaff,
    q: str = "",
    character: Chosen = None,
    region: str = "",
    turn: Chosen = None,
    show: Shelf = Shelf.USUAL,
    before: Before = None,
) -> Response:
    complete = not q or archive.prepare_search(visit.game)
    with visit.reading() as work:
        kinds = KINDS[show if q or show else Shelf.LETTERS]
        only = Filter(kinds, character, archive.region_members(work, region or None), turn)
        with_notes = show is Shelf.NOTES or (show in (Shelf.USUAL, Shelf.ALL) and before is None)
        notes = history.search(work, q, only, visit.site.histories) if with_notes else []
        if show is Shelf.NOTES:
            start, end = before or 0, (before or 0) + archive.PAGE
            page = Page[archive.Listing]([], end if len(notes) > end else None)
        else:
            start, end, page = 0, NOTES_ABOVE_MAIL, archive.browse(work, only, q, before)
        turns = range(work.turn or 0, 0, -1)
    chosen: dict[str, Any] = {"q": q, "character": character, "region": region, "turn": turn, "show": show}
    chosen |= {"notes": notes[start:end], "note_count": len(notes)}
    return visit.page("mail/threads.html", page=page, turns=turns, complete=complete, **chosen)


@router.get("/threads/{thread_id}")
def thread(
    visit: AnyStaff, thread_id: Id, before: Before = None, reply: Chosen = None, voice: Chosen = None
) -> Response:
    with visit.reading() as work:
        page = archive.read_thread(work, thread_id, before)
        answerable = [entry for entry in page.items if from_admin.can_answer(entry)]
        latest = answerable[-1] if answerable else None
        to = next((entry for entry in answerable if entry.letter.id == reply), latest)
        characters = list(
            dict.fromkeys(m for entry in page.items for m in entry.characters if not m.is_staff)
        )
        values: dict[str, Any] = {
            "answerable": answerable,
            "form": from_admin.reply_form(work, to, voice) if to else None,
            "characters": characters,
            "opt_outs": opt_outs_of(work, characters),
            "to_answer": [entry.letter.id for entry in mail_to_answer(work, visit.me)],
            "names": {entry.letter.id: people.names_replaced_in(work, entry.letter) for entry in page.items},
            "paused": is_paused(work, thread_id),
        }
    return visit.page("mail/thread.html", page=page, thread_id=thread_id, label_of=label_of, **values)


@router.post("/letters")
def write(visit: AnyStaff) -> Response:
    form = visit.form
    with visit.writing() as work:
        voice_id, parent_id = form.number("voice"), form.optional_number("answering")
        tap_out_id = form.optional_number("tap_out")
        outcome = from_admin.write(
            work,
            voice_id,
            form.numbers("to", besides=GROUP),
            form.text("text"),
            subject=form.text("subject"),
            answering=parent_id,
            checking_in=player_of(work, in_my_care(work, TapOut, tap_out_id)) if tap_out_id else None,
            group_handles=[each.removeprefix(GROUP) for each in form.texts("to") if each.startswith(GROUP)],
        )
        name = work.cast[voice_id].name
    going = {
        Fate.RELAYED: f"Sent as {name}.",
        Fate.EXTRACTING: f"It goes as {name} once its pictures are read.",
    }
    back = visit.here.partition("?")[0] or "/threads"
    if outcome.fate in going:
        return visit.done(going[outcome.fate], back)
    verdict = "Not sent" if outcome.fate is Fate.ANSWERED else "Not sent yet"
    return visit.done(f"{verdict}. {outcome.reason}", back, snag=True)


@router.get("/letters/{letter_id}")
def find_letter(visit: AnyStaff, letter_id: Id, voice: Chosen = None) -> Response:
    """Go to a letter in its thread. With `voice`, go to the form that answers it."""
    with visit.reading() as work:
        letter = archive.open_letter(work, letter_id)
        before = archive.page_holding(work, letter)
    query = {"before": before, "reply": voice and letter_id, "voice": voice}
    asked = "&".join(f"{name}={value}" for name, value in query.items() if value)
    return RedirectResponse(f"/threads/{letter.thread_id}{'?' * bool(asked)}{asked}#letter-{letter_id}", 303)


@router.post("/real-names/{letter_id}")
def correct_name(visit: Control, letter_id: Id) -> Response:
    name, hidden = visit.form.text("name"), visit.form.checked("hidden")
    with visit.writing() as work:
        people.set_hidden(work, archive.open_letter(work, letter_id), name, hidden)
    return visit.done(
        f"From now on that name {'is hidden' if hidden else 'goes as written'} in their letters."
    )


@router.get("/letters/{letter_id}/formatted")
def formatted(visit: AnyStaff, letter_id: Id) -> Response:
    with visit.reading() as work:
        letter = archive.open_letter(work, letter_id)
        entry, content = entries(work, [letter])[0], content_of(work, letter)
    html = sanitised(content.html) if content.html else None
    return visit.page("mail/formatted.html", entry=entry, content=content, html=html)


@router.get("/letters/{letter_id}/attachments/{place}")
def attachment(visit: AnyStaff, letter_id: Id, place: Id) -> Response:
    with visit.reading() as work:
        return attachment_of(content_of(work, archive.open_letter(work, letter_id)), place)


def attachment_of(content: Content | None, place: int) -> Response:
    if content is None or place >= len(content.attachments):
        raise Missing("There is no such attachment.")
    return download(content.attachments[place].filename, content.attachments[place].content)


@router.post("/writing/preview")
def preview(visit: AnyStaff) -> Response:
    """Return a part of a page, for `writing.js` to put under the box in which Control writes."""
    source = visit.form.text("text")
    if len(source) > LONGEST_PREVIEW:
        raise Refusal(f"That is over the limit of {LONGEST_PREVIEW:,} characters for a preview.")
    with visit.reading() as work:
        texts = formatting.Texts(work)
        text = texts.add(source)
    values = {"source": source, "plain": str(text), "faults": texts.faults}
    return HTMLResponse(templates.get_template("mail/preview.html").render(values))


@router.post("/writing/pictures")
def add_picture(visit: AnyStaff) -> Response:
    if not (upload := visit.form.upload("file")):
        raise Refusal("Choose a picture.")
    picture = fit_for_mail(*upload)
    with visit.writing() as work:
        formatting.add_picture(work, picture, original=upload[1])
    return JSONResponse({"name": picture.filename})


@router.get("/writing/pictures/{name}")
def picture(visit: AnyStaff, name: str) -> Response:
    with visit.reading() as work:
        found = formatting.find_picture(work, name)
    if found is None:
        raise Missing("There is no such picture.")
    return Response(found.content, media_type=found.content_type)


section = Section(router, ALL_STAFF, [Link("Threads", "/threads", Group.DESK, 20)])
