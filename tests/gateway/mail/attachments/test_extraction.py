import base64
import io
import os
from pathlib import Path

import pytest
from PIL import Image
from pypdfium2 import PdfDocument

from gateway.mail.attachments.extracted import Holds
from gateway.mail.attachments.extraction import extract, extract_files, needs_extraction
from gateway.mail.message import Attachment
from tests.gateway.mail import samples
from tests.gateway.mail.samples import message, multipart, paragraph, part, pdf_file, saved, word_file, zipped

SECRET = "the key is under the mat"
HEIC = (Path(__file__).parent.parent / "photo.heic").read_bytes()
FOOTNOTE = f"<w:footnotes {samples.WORD_NAMESPACE}>{paragraph(SECRET)}</w:footnotes>"
OPEN_TEXT = (
    '<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0">'
    "<t:p>the <t:span>key</t:span><t:s/>is under the mat</t:p></d>"
)


def inside_zips(data, depth):
    return inside_zips(zipped({"inner": data}), depth - 1) if depth else data


READABLE = {
    "notes.txt": (SECRET.encode("utf-16"), Holds.DOCUMENT),
    "page.html": (b"<p>the <b>key</b> is under the&#32;mat</p>", Holds.DOCUMENT),
    "split.docx": (
        word_file("<w:p><w:r><w:t>the k</w:t></w:r>\n<w:r><w:t>ey is under the mat</w:t></w:r></w:p>"),
        Holds.DOCUMENT,
    ),
    "footnote.docx": (word_file(paragraph("Hello"), {"word/footnotes.xml": FOOTNOTE}), Holds.DOCUMENT),
    "open.odt": (zipped({"mimetype": "text", "content.xml": OPEN_TEXT}), Holds.DOCUMENT),
    "rich.rtf": (rb"{\rtf1\ansi the {\b key} is under the mat}", Holds.DOCUMENT),
    "misnamed.jpg": (pdf_file(SECRET), Holds.DOCUMENT),
    "note.pdf": (pdf_file("Hello", note=SECRET), Holds.DOCUMENT),
    "old.eml": (
        multipart(part("text/plain", "Hi"), part("application/pdf", pdf_file(SECRET), "a.pdf")),
        Holds.EMAIL,
    ),
    "renamed.txt": (message(SECRET, Message_ID="<a@b>"), Holds.EMAIL),
    "archive.zip": (zipped({"a/notes.txt": SECRET}), Holds.DOCUMENT),
    "drawing.svg": (f"<svg><text>{SECRET}</text></svg>".encode(), Holds.IMAGE),
}
UNREADABLE = {
    "broken.pdf": (b"%PDF-1.4 nothing", "damaged"),
    "broken.docx": (word_file("<w:p>"), "damaged"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(100), "old Office format"),
    "song.mp3": (bytes(range(256)), "cannot be read"),
    "photo.avif": (b"\0\0\0\x18ftypavif" + bytes(50), "damaged"),
    "iphone.heic": (HEIC, "HEIC photo"),
    "deep.zip": (inside_zips(b"words", 7), "limit of 5 files"),
    "screenshot.png": (saved(Image.new("L", (800, 600))), "Tesseract is not installed"),
    "scan.pdf": (saved(Image.new("L", (800, 600)), "PDF"), "Tesseract is not installed"),
}
ADDRESS = "wren77@example.org"
LINKED = word_file(paragraph("Me"), {"word/_rels/document.xml.rels": f'<r Target="mailto:{ADDRESS}"/>'})
ADDRESSED = {
    "maskable.txt": ADDRESS.encode(),
    "maskable.eml": message(ADDRESS),
    "split-address.docx": word_file(
        "<w:p><w:r><w:t>wren77</w:t></w:r><w:r><w:t>@example.org</w:t></w:r></w:p>"
    ),
    "link.docx": LINKED,
    "inner.eml": multipart(part("text/plain", "Hi"), part("application/zip", LINKED, "a.docx")),
    "text.zip": zipped({"a.txt": ADDRESS}),
    "link.pdf": pdf_file("Me").replace(
        b"/Subtype /Text", b"/Subtype /Link /A << /S /URI /URI (mailto:wren77\\100example.org) >>"
    ),
    "wide.doc": b"\xd0\xcf\x11\xe0" + f"Me: {ADDRESS} ".encode("utf-16-le"),
}


def files(contents):
    return [Attachment(name, "application/octet-stream", data) for name, data in contents.items()]


@pytest.fixture(scope="module")
def found():
    """Everything in one child process, as on a machine without Tesseract."""
    contents = {name: data for name, (data, _) in (UNREADABLE | READABLE).items()} | ADDRESSED
    return {item.filename: item for item in extract_files(files(contents), ocr=False)}


@pytest.mark.parametrize("name", READABLE)
def test_text_is_found_inside(found, name):
    assert SECRET in found[name].text
    assert (found[name].kind, found[name].unreadable) == (READABLE[name][1], "")


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_cannot_be_read_says_why(found, name):
    assert UNREADABLE[name][1] in found[name].unreadable


def test_a_zip_bomb_is_refused_by_its_declared_size():
    bomb = bytearray(zipped({"big.txt": "x"}))
    size = bomb.index(b"PK\x01\x02") + 24
    bomb[size : size + 4] = (2**30).to_bytes(4, "little")
    assert "limit of 100 MB" in extract_files(files({"bomb.zip": bytes(bomb)}))[0].unreadable


def test_a_file_that_never_ends_has_only_its_own_time():
    endless = zipped({f"{number}.html": f"<i>{number}" * 900 + "<b>x</b>" * 9000 for number in range(190)})
    behind = f"{SECRET} ".encode() + b" " * len(endless)
    slow, read = extract_files(files({"slow.zip": endless, "a.txt": behind}), seconds=0.8, ocr=False)
    assert "limit of 0.8 seconds" in slow.unreadable
    assert (read.text, read.unreadable) == (SECRET, "")


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for Tesseract is a shell script.")
def test_a_slow_picture_hides_no_text_behind_it(tmp_path, monkeypatch):
    (tmp_path / "tesseract").write_text('#!/bin/sh\n[ "$1" = --list-langs ] || exec sleep 600\n')
    (tmp_path / "tesseract").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    photo, pages = Image.new("L", (400, 400)), PdfDocument.new()
    for page in (saved(photo, "PDF"), pdf_file(SECRET)):
        pages.import_pages(PdfDocument(page))
    pages.save(scan := io.BytesIO())
    contents = {
        "photo.png": saved(photo),
        "notes.txt": SECRET.encode().ljust(5000),
        "both.zip": zipped({"a.png": saved(photo), "b.txt": SECRET}),
        "scan.pdf": scan.getvalue(),
    }
    results = extract_files(files(contents), ocr_seconds=1)
    assert [item.text for item in results] == ["", SECRET, SECRET, SECRET]
    assert ["took longer" in item.unreadable for item in results] == [True, False, True, True]


def test_addresses_are_noted_only_where_the_masker_cannot_reach(found):
    assert {name: list(found[name].addresses) for name in ADDRESSED} == {
        name: [] if name.startswith("maskable") else [ADDRESS] for name in ADDRESSED
    }


def test_a_picture_embedded_in_the_html_is_found():
    icon = base64.b64encode(saved(Image.new("L", (40, 40)))).decode()
    mail = samples.read_html(f'<img src="data:image/png;base64,{icon[:20]}\n{icon[20:]}">')
    assert needs_extraction(mail)
    assert [(item.place, item.kind, item.unreadable) for item in extract(mail)] == [(-1, Holds.LOGO, "")]


def test_a_signed_letter_does_not_wait():
    mail = samples.with_file("smime.p7s", bytes(range(256)), "application/pkcs7-signature")
    assert (needs_extraction(mail), extract(mail)) == (False, [])
