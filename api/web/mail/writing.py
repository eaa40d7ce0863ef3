"""Behind every box in which Control writes for players: its preview, and its pictures."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, JSONResponse

from api.web.guards import AnyStaff
from api.web.rendering import templates
from api.web.sections import Section
from gateway.errors import Refusal
from gateway.game.admin.archive import Missing
from gateway.game.cast.members import ALL_STAFF
from gateway.game.outbox import formatting
from gateway.mail.pictures import fit_for_mail

router = APIRouter(prefix="/writing")
LONGEST_PREVIEW = 200_000  # Characters.


@router.post("/preview")
def preview(visit: AnyStaff) -> Response:
    """A part of a page, for `writing.js` to put under the box."""
    source = visit.form.text("text")
    if len(source) > LONGEST_PREVIEW:
        raise Refusal(f"That is over the limit of {LONGEST_PREVIEW:,} characters for a preview.")
    with visit.reading() as work:
        texts = formatting.Texts(work)
        text = texts.add(source)
    values = {"source": source, "plain": str(text), "faults": texts.faults}
    return HTMLResponse(templates.get_template("mail/preview.html").render(values))


@router.post("/pictures")
def add_picture(visit: AnyStaff) -> Response:
    if not (upload := visit.form.upload("file")):
        raise Refusal("Choose a picture.")
    picture = fit_for_mail(*upload)
    with visit.writing() as work:
        formatting.add_picture(work, picture, original=upload[1])
    return JSONResponse({"name": picture.filename})


@router.get("/pictures/{name}")
def picture(visit: AnyStaff, name: str) -> Response:
    with visit.reading() as work:
        found = formatting.find_picture(work, name)
    if found is None:
        raise Missing("There is no such picture.")
    return Response(found.content, media_type=found.content_type)


section = Section(router, ALL_STAFF)
