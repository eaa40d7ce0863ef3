"""PDF files: their text, their notes, and by OCR the pages that are scans or hold a screenshot."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from gateway.mail import message
from gateway.mail.attachments.extracted import Collector, Unreadable
from gateway.mail.attachments.pictures import recognise
from gateway.mail.message import Attachment

RENDERED_PIXELS = 2400  # Along the longer side: about 200 dots an inch on A4.
FEW_WORDS = 10
SIZEABLE_SHARE = 0.04  # Of the page.


def read_pdf(data: bytes, collector: Collector) -> list[Attachment]:
    """Add the text. Returns the files attached to the PDF, still to be read."""
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("It is protected by a password.") from error
        raise
    if len(document) > message.MAX_PAGES:
        collector.note(f"It is over the limit of {message.MAX_PAGES} pages.")
    scanned = 0
    for number in range(min(len(document), message.MAX_PAGES)):
        page = document[number]
        # PDFium marks a hyphen at the end of a line with U+FFFE or U+0002.
        text = page.get_textpage().get_text_range().replace("\ufffe", "").replace("\x02", "")
        collector.add(text)
        for note in _notes(page):
            collector.add(note)
        collector.look_through(b" ".join(_links(document, page)))
        if _needs_looking_at(page, text):
            scanned += 1
            if why := collector.why_no_ocr:
                collector.note(why)
            elif scanned > message.MAX_SCANNED_PAGES:
                collector.note(f"It is over the limit of {message.MAX_SCANNED_PAGES} pages with pictures.")
            else:
                _add_pictured_text(page, text, collector)
        page.close()
    files = (document.get_attachment(number) for number in range(document.count_attachments()))
    return [Attachment(file.get_name(), "", bytes(file.get_data())) for file in files]


def _notes(page: pdfium.PdfPage) -> list[str]:
    """Return the page's comments, and what is typed into its form fields."""
    notes = []
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        for key in (b"Contents", b"V"):
            size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            buffer = ctypes.create_string_buffer(size)
            raw.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(buffer, raw.FPDF_WIDESTRING), size)
            notes.append(buffer.raw.decode("utf-16-le", "replace"))
        raw.FPDFPage_CloseAnnot(annotation)
    return notes


def _links(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[bytes]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
        raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
        yield buffer.value


def _needs_looking_at(page: pdfium.PdfPage, text: str) -> bool:
    objects = list(page.get_objects())
    if not text.strip():
        return bool(objects)
    if len(text.split()) < FEW_WORDS and len(objects) > 100:  # Letters drawn as outlines.
        return True
    boxes = [item.get_bounds() for item in objects if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(pictured > SIZEABLE_SHARE * page.get_width() * page.get_height())


def _add_pictured_text(page: pdfium.PdfPage, known: str, collector: Collector) -> None:
    """Add the paragraphs that can be seen on the page but are not in its text."""
    seen = recognise(page.render(scale=RENDERED_PIXELS / max(page.get_size())).to_pil(), collector)
    known_words = known.split()
    known_pairs = set(pairwise(known_words))
    for paragraph in seen.split("\n\n"):
        pairs = list(pairwise(paragraph.split()))
        if not known_words or sum(pair in known_pairs for pair in pairs) * 2 < len(pairs):
            collector.add(paragraph)
    if not known_words and not seen.strip():
        collector.note("It has a page with only a picture, in which no text was found.")
