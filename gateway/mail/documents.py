"""A file that Control wrote, as the content of a briefing, without whatever their editor hid from them."""

import io
import re
import zlib
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from lxml import etree
from lxml.etree import XMLSyntaxError

from gateway.errors import Refusal
from gateway.files.text import decode_text, unix_lines
from gateway.mail import message
from gateway.mail.attachments.extracted import NO_OCR
from gateway.mail.attachments.extraction import extract_files
from gateway.mail.attachments.office import MAIN_PARTS, word_attribute
from gateway.mail.markdown import as_typed, render
from gateway.mail.message import Attachment, Content
from gateway.mail.pictures import fit_for_mail

_FRONT_MATTER = re.compile(r"(?:---[ \t]*+\n.*?^(?:---|\.\.\.)|\+\+\+\n.*?^\+\+\+)[ \t]*+$", re.S | re.M)
_A_SETTING = re.compile(r"""^["']?\w[\w -]{0,60}["']?(?::(?:\s|$)| ?=)""", re.M)
# Code is matched only to be passed over, as an editor shows a comment inside it. `%%` is Obsidian's mark.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^ {0,3}(?P<fence>```|~~~)[^`\n]*+\n.*?^ {0,3}(?P=fence)|`[^`\n]++`)"
    r"|<!--.*?(?:-->|(?P<unclosed>\Z))|%%.*?%%|^\[[^\]\n]{1,60}\]: *+(?:#|<>) ++[(\"'][^\n]*+",
    re.S | re.M,
)


def seen_in_markdown(name: str, source: str) -> tuple[str, list[str]]:
    left_out = []
    # A text may also open with a rule, and have another further down.
    if (front := _FRONT_MATTER.match(source)) and _A_SETTING.search(front[0]):
        source = source[front.end() :]
        left_out.append("front matter")

    def code_only(found: re.Match[str]) -> str:
        if found["unclosed"] is not None:
            raise Refusal(f"{name} opens a comment with <!-- and never closes it with -->.")
        return found["code"] or ""

    seen = _CODE_OR_COMMENT.sub(code_only, source)
    return seen, left_out + ["comments"] * (seen != source)


_TEXT_PART = re.compile(r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml|(?:content|styles)\.xml")
_REVIEWING = re.compile(rb"<w:(?:commentReference|delText)[ >]|<office:annotation[ >]|<text:deletion>")
_HAS_REVIEWS = "has comments or tracked changes, which players would see. Delete or accept them first."
_HAS_HIDDEN_PARTS = "has a hidden picture or footnote, which players could find. Cut it."
_OFF = ("0", "false", "off")
# These are kept in other parts of the file, where taking out the text would leave them.
_KEPT_ELSEWHERE = [
    f"{{*}}{name}" for name in ("drawing", "pict", "object", "image", "footnoteReference", "endnoteReference")
]
_ODT_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODT_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CONDITIONAL = re.compile(rb'text:display="condition"|<text:hidden-(?:text|paragraph)[ >]')


def _seen_in_office_file(name: str, parts: dict[str, bytes]) -> dict[str, bytes]:
    """Return the parts of a Word or OpenDocument file that had hidden text, with that text cut out."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    is_word = "word/document.xml" in parts
    sheet = etree.fromstring(parts.get("word/styles.xml" if is_word else "styles.xml", b"<none/>"), parser)
    changed = {}
    for part in filter(_TEXT_PART.fullmatch, parts):
        if _REVIEWING.search(parts[part]):
            raise Refusal(f"{name} {_HAS_REVIEWS}")
        if _CONDITIONAL.search(parts[part]):
            raise Refusal(f"{name} has text that is hidden on a condition, which players could find. Cut it.")
        root = etree.fromstring(parts[part], parser)
        for element in (hidden := (_hidden_in_word if is_word else _hidden_in_odt)(root, sheet)):
            if any(True for _ in element.iter(*_KEPT_ELSEWHERE)):
                raise Refusal(f"{name} {_HAS_HIDDEN_PARTS}")
            element.text, element[:] = None, []
        if hidden:
            changed[part] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
    return changed


def _hidden_in_odt(root: etree._Element, sheet: etree._Element) -> list[etree._Element]:
    """Return the hidden sections, and whatever has a style that hides text or descends from one that does."""
    styles = [*sheet.iterfind("{*}styles/{*}style"), *root.iterfind("{*}automatic-styles/{*}style")]
    named = {style.get(f"{_ODT_STYLE}name"): style for style in styles}

    def hides(element: etree._Element) -> bool:
        display, name = element.get(f"{_ODT_TEXT}display"), element.get(f"{_ODT_TEXT}style-name")
        # Each style is met once at most, even in a file whose styles are their own ancestors.
        for _ in styles:
            if display or (style := named.get(name)) is None:
                break
            looks = style.find("{*}text-properties")
            display = None if looks is None else looks.get(f"{_ODT_TEXT}display")
            name = style.get(f"{_ODT_STYLE}parent-style-name")
        return display == "none"

    holders = root.iter(*(_ODT_TEXT + tag for tag in ("section", "p", "h", "span", "a")))
    return [each for each in holders if (each.text or len(each)) and hides(each)]


def _hidden_in_word(root: etree._Element, sheet: etree._Element) -> list[etree._Element]:
    """Return the hidden runs (ECMA-376 §17.3.2.41)."""
    styles = {word_attribute(style, "styleId"): style for style in sheet.iter("{*}style")}
    return [run for run in root.iter("{*}r") if _is_hidden(run, styles)]


def _is_hidden(run: etree._Element, styles: dict[str | None, etree._Element]) -> bool:
    """Say whether a run is hidden: by its own format, or else its style, or else its paragraph's."""
    paragraph = next(run.iterancestors("{*}p"), run)
    formats = [run]
    for named in (run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")):
        while named is not None and (style := styles.get(word_attribute(named))) is not None:
            if style in formats:
                break
            formats.append(style)
            named = style.find("{*}basedOn")
    marks = (mark for each in formats for mark in each.iterfind("{*}rPr/{*}vanish"))
    return next((word_attribute(mark) not in _OFF for mark in marks), False)


_RTF_TOKEN = re.compile(rb"\\(?P<word>[a-zA-Z]++)(?P<number>-?\d++)? ?|\\'..|\\.|[{}]|[^\\{}]++", re.S)
# The control words that stand for a character.
_RTF_CHARACTER = re.compile(rb"u|tab|line|bullet|e[mn](?:dash|space)|[lr](?:dbl)?quote")


def _seen_in_rtf(name: str, data: bytes) -> bytes:
    r"""Text is hidden from `\v` until `\v0`, `\plain` or the end of its group. Its formatting is kept."""
    kept, outer, hidden, in_styles = bytearray(), [], False, False
    for token in _RTF_TOKEN.finditer(data):
        word = token["word"]
        if word in (b"annotation", b"deleted"):
            raise Refusal(f"{name} {_HAS_REVIEWS}")
        if hidden and word in (b"pict", b"object", b"bin"):
            raise Refusal(f"{name} {_HAS_HIDDEN_PARTS}")
        if token[0] == b"{":
            outer.append((hidden, in_styles))
        elif token[0] == b"}":
            hidden, in_styles = outer.pop() if outer else (hidden, in_styles)
        elif word == b"stylesheet":
            in_styles = True
        elif word in (b"v", b"plain"):
            hidden = word == b"v" and token["number"] != b"0" and not in_styles
        elif hidden and (_RTF_CHARACTER.fullmatch(word) if word else token[0].strip() not in (b"", rb"\*")):
            # An empty group, so that the control word before the cut cannot run into what follows it.
            kept += b"" if kept.endswith(b"{}") else b"{}"
            continue
        kept += token[0]
    return bytes(kept)


MARKDOWN = (".md", ".markdown", ".mdown")
ATTACHED = {
    b"%PDF-": (".pdf", "application/pdf"),
    b"PK\x03\x04": (".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    b"{\\rtf": (".rtf", "application/rtf"),
}
OPEN_DOCUMENT = "application/vnd.oasis.opendocument.text"
ACCEPTED = "Use Markdown, plain text, Word (.docx) or PDF."
# Base64 makes an attachment a third larger, and the letter must still fit a 25 MB mailbox.
MAX_DOCUMENT_MEGABYTES = 17
MAX_DOCUMENT_BYTES = MAX_DOCUMENT_MEGABYTES * message.MEGABYTE
LONGEST_TITLE = 100
HEADING = re.compile(r"#{1,6}[ \t]++(.++)|(.++)\n={3,}+[ \t]*+(?:\n|$)")
BINARY = re.compile("[\x01-\x08\x0e-\x19]")
DAMAGE = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError, KeyError, XMLSyntaxError)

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
        raise Refusal(f"{name} is over the limit of {MAX_DOCUMENT_MEGABYTES} MB for a document.")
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
        return Document(as_typed(title[:LONGEST_TITLE], text.rstrip().lstrip("\n")))
    prose = render(text.strip(), cache(partial(_picture, name, beside)), file=True)
    if prose.missing:
        raise Refusal(f"{name} shows a picture, “{prose.missing[0][:80]}”, that is not with it.")
    if sum(len(picture.content) for picture in prose.pictures) > MAX_DOCUMENT_BYTES:
        raise Refusal(f"{name}'s pictures are over the limit of {MAX_DOCUMENT_MEGABYTES} MB.")
    return Document(prose.as_mail(render(title)[:LONGEST_TITLE]), left_out)


def _picture(document: str, beside: Beside | None, name: str) -> Attachment | None:
    # Google Docs saves Markdown with its pictures inside (RFC 2397).
    if name.startswith("data:"):
        with suppress(ValueError):
            return fit_for_mail(f"A picture in {document}", b64decode(name.partition(",")[2]))
    data = beside and beside(name)
    return None if data is None else fit_for_mail(name, data)


def _read_attached(file: Attachment) -> Document:
    data = _as_seen(file.filename, file.content)
    left_out = ["hidden text"] * (data != file.content)
    file = replace(file, content=data)
    # A picture's text would come out as noise in the letter, so OCR is only for a document with no other.
    (found,) = extract_files([file], ocr=False)
    if len(found.text.split()) < 20 and NO_OCR in found.unreadable:
        (found,) = extract_files([file])
    if not found.text or "over the limit" in found.unreadable:
        raise Refusal(f"{file.filename} cannot be read. {found.unreadable or 'It has no text.'}")
    first_line = found.text.partition("\n")[0].strip()
    is_title = len(first_line.split()) <= 10 and first_line[-1].isalnum() and first_line != found.text
    title = first_line[:LONGEST_TITLE] if is_title else ""
    return Document(as_typed(title, found.text, (file,)), left_out)


def _as_seen(name: str, data: bytes) -> bytes:
    """Return the file without hidden text, since Control's notes must not reach a player inside it."""
    if not data.startswith(b"PK"):
        return _seen_in_rtf(name, data) if data.startswith(b"{\\rtf") else data
    with suppress(*DAMAGE), ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > message.MAX_UNPACKED_BYTES:
            raise Refusal(f"{name} unpacks to over {message.MAX_UNPACKED_BYTES // message.MEGABYTE} MB.")
        parts = {part: archive.read(part) for part in archive.namelist()}
        if parts.keys() & MAIN_PARTS:
            changed = _seen_in_office_file(name, parts)
            return _zipped(parts | changed) if changed else data
    raise Refusal(f"{name} is damaged, or is not a Word file. {ACCEPTED}")


def _zipped(parts: dict[str, bytes]) -> bytes:
    with ZipFile(written := io.BytesIO(), "w") as copy:
        for part, content in parts.items():
            # No date, so that the same file gives the same bytes. OpenDocument's type must not be compressed.
            copy.writestr(ZipInfo(part), content, ZIP_STORED if part == "mimetype" else ZIP_DEFLATED)
    return written.getvalue()
