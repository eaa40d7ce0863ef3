"""A file that Control wrote, as the content of a briefing. Raises Refusal."""

import io
import re
import zlib
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePath
from zipfile import BadZipFile, ZipFile

from lxml.etree import XMLSyntaxError

from gateway.errors import Refusal
from gateway.files.text import decode_text, unix_lines
from gateway.mail import message
from gateway.mail.attachments.extraction import extract_files
from gateway.mail.markdown import render
from gateway.mail.message import Attachment, Content
from gateway.mail.pictures import fit_for_mail
from gateway.mail.unseen import seen_in_markdown, seen_in_word

MARKDOWN = (".md", ".markdown", ".mdown")
ATTACHED = {
    b"%PDF-": (".pdf", "application/pdf"),
    b"PK\x03\x04": (".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    b"{\\rtf": (".rtf", "application/rtf"),
}
OPEN_DOCUMENT = "application/vnd.oasis.opendocument.text"
ACCEPTED = "Use Markdown, plain text, Word (.docx) or PDF."
# Base64 makes an attachment a third larger, and the letter must still fit a 25 MB mailbox.
MAX_DOCUMENT_BYTES = 17 * message.MEGABYTE
LONGEST_TITLE = 100
HEADING = re.compile(r"#{1,6}[ \t]++(.++)|(.++)\n={3,}+[ \t]*+(?:\n|$)")
BINARY = re.compile("[\x01-\x08\x0e-\x19]")
REVIEWING = re.compile(rb"<w:(?:commentReference|delText)[ >]|<office:annotation[ >]|<text:deletion>")
DAMAGE = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError, KeyError, XMLSyntaxError)
# Hidden text in OpenDocument and RTF files. It is cut out only of Word's.
HIDDEN_IN_ODT = re.compile(rb'text:display="(?:none|condition)"|<text:hidden-(?:text|paragraph)[ >]')
HIDDEN_IN_RTF = re.compile(rb"(?<!\\)\\(?:v1?|annotation|deleted)(?![a-zA-Z0-9])")

# Reads a picture that a document names, if there is one beside it.
Beside = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Document:
    content: Content  # Its subject is the document's title, or empty.
    left_out: Sequence[str] = ()  # The kinds of thing in it that its author's editor hid.

    @property
    def note(self) -> str:
        return f"Left out: {' and '.join(self.left_out)}." if self.left_out else ""


def read_document(filename: str, data: bytes, beside: Beside | None = None) -> Document:
    """Read what the file's author saw. Word and PDF files are also attached."""
    name = PurePath(filename.replace("\\", "/")).name
    if len(data) > MAX_DOCUMENT_BYTES:
        raise Refusal(
            f"{name} is over the limit of {MAX_DOCUMENT_BYTES // message.MEGABYTE} MB for a document."
        )
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal(f"{name} is an old Word file, or has a password. Save it as .docx or PDF, with none.")
    for signature, (suffix, content_type) in ATTACHED.items():
        if data.startswith(signature):
            if OPEN_DOCUMENT.encode() in data[:200]:
                suffix, content_type = ".odt", OPEN_DOCUMENT
            attached_name = name if name.lower().endswith(suffix) else name + suffix
            return _read_attached(Attachment(attached_name, content_type, data))
    if name.lower().endswith((".pdf", ".docx")):
        raise Refusal(f"{name} is empty or damaged, or not what its name says. Save it again.")
    return _read_text(name, data, beside)


def _read_text(name: str, data: bytes, beside: Beside | None) -> Document:
    text = unix_lines(decode_text(data)).rstrip("\x1a").replace("\f", "\n").replace("\xa0", " ")
    if BINARY.search(text):
        raise Refusal(f"{name} is not a kind of file that can be read. {ACCEPTED}")
    if len(text) > message.MAX_TEXT_CHARACTERS:
        raise Refusal(f"{name} is over the limit of {message.MAX_TEXT_CHARACTERS:,} characters.")
    is_markdown = name.lower().endswith(MARKDOWN)
    text, left_out = seen_in_markdown(name, text.strip()) if is_markdown else (text, [])
    if not text.strip():
        raise Refusal(f"{name} is empty{', but for what its editor hides' if left_out else ''}.")
    heading = HEADING.match(text.lstrip())
    title = (heading[1] or heading[2]).strip("# \t") if heading else ""
    if not is_markdown:
        return Document(Content(title[:LONGEST_TITLE], text.rstrip().lstrip("\n") + "\n"))
    prose = render(text.strip(), cache(partial(_picture, name, beside)), file=True)
    if prose.missing:
        raise Refusal(f"{name} shows a picture, “{prose.missing[0][:80]}”, that is not with it.")
    if sum(len(picture.content) for picture in prose.pictures) > MAX_DOCUMENT_BYTES:
        raise Refusal(f"{name}'s pictures are over the limit of {MAX_DOCUMENT_BYTES // message.MEGABYTE} MB.")
    return Document(prose.as_mail(render(title)[:LONGEST_TITLE]), left_out)


def _picture(document: str, beside: Beside | None, name: str) -> Attachment | None:
    # Google Docs saves Markdown with its pictures inside (RFC 2397).
    if name.startswith("data:"):
        with suppress(ValueError):
            return fit_for_mail(f"A picture in {document}", b64decode(name.partition(",")[2]))
    data = beside and beside(name)
    return None if data is None else fit_for_mail(name, data)


def _read_attached(file: Attachment) -> Document:
    data, left_out = _as_seen(file.filename, file.content)
    file = replace(file, content=data)
    # A picture's text would come out as noise in the letter, so OCR is only for a document with no other.
    (found,) = extract_files([(0, file)], ocr=False)
    if len(found.text.split()) < 20 and "Tesseract" in found.unreadable:
        (found,) = extract_files([(0, file)])
    if not found.text or "over the limit" in found.unreadable:
        raise Refusal(f"{file.filename} cannot be read. {found.unreadable or 'It has no text.'}")
    first_line = found.text.partition("\n")[0].strip()
    is_title = len(first_line.split()) <= 10 and first_line[-1].isalnum() and first_line != found.text
    title = first_line[:LONGEST_TITLE] if is_title else ""
    return Document(Content(title, found.text + "\n", None, (file,)), left_out)


def _as_seen(name: str, data: bytes) -> tuple[bytes, list[str]]:
    """Control's notes, hidden or in the margin, must not travel to a player inside the attachment."""
    if data.startswith(b"{\\rtf") and HIDDEN_IN_RTF.search(data):
        raise Refusal(f"{name} has hidden text, comments or tracked changes. Delete them, or save it as PDF.")
    if not data.startswith(b"PK"):
        return data, []
    with suppress(*DAMAGE):
        archive = ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in archive.infolist()) > message.MAX_UNPACKED_BYTES:
            raise Refusal(f"{name} unpacks to over {message.MAX_UNPACKED_BYTES // message.MEGABYTE} MB.")
        for part in {"word/document.xml", "content.xml"}.intersection(archive.namelist()):
            if REVIEWING.search(body := archive.read(part)):
                raise Refusal(
                    f"{name} has comments or tracked changes, which players would see. "
                    "Delete the comments and accept the changes first."
                )
            if part == "content.xml" and HIDDEN_IN_ODT.search(body + archive.read("styles.xml")):
                raise Refusal(f"{name} has hidden text, which players would see. Delete it first.")
            return seen_in_word(name, data)
    raise Refusal(f"{name} is damaged, or is not a Word file. {ACCEPTED}")
