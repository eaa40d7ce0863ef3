"""Office files, zips and PDFs without their authors. Unpacking can cost anything, so it runs in a child.

A file with nothing to take out comes back byte for byte, and the same file always gives the same result.
"""

import io
import re
from contextlib import suppress
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from lxml import etree

from gateway.mail import message
from gateway.mail.attachments.extracted import Collector
from gateway.mail.attachments.office import is_office_document
from gateway.mail.metadata.photos import stripper_for

ANONYMOUS = "Author"  # As Word itself puts it.
# A slash, a backslash, %5C or %2F. A pattern that opens with one set is searched for far faster.
_SLASH = r"(?:[/\\%](?:(?<!%)|(?<=%)(?:5C|2F)))"
_FOLDER = r"(?:(?!%5C|%2F)[^/\\<>\"\n]){1,64}"
_HOMES = rf"{_SLASH}(?:Users|home|Documents(?: |%20)and(?: |%20)Settings){_SLASH}{{1,2}}"
# A work account's OneDrive is named after the employer.
_HOME_FOLDER = re.compile(
    rf"(?P<homes>{_HOMES}){_FOLDER}(?:{_SLASH}{{1,2}}OneDrive(?: |%20)?-{_FOLDER})?(?={_SLASH})", re.I
)
# A `file:` link, a drive, or the start of an attribute. "work/home/sleep/" and web links are no paths.
_START_OF_A_PATH = re.compile(
    rf"""(?:\bfile:[^\s"<>]*|(?<![a-z])[a-z]:\\?|(?:^|=["'])(?:\.\.{_SLASH}?)*)\Z""", re.I
)
_REACH = 200
_SIGNS = ("Users", "users", "USERS", "home/", "home%", "Settings")


def without_home_folders(text: str) -> str:
    def anonymous(folder: re.Match[str]) -> str:
        is_path = _START_OF_A_PATH.search(text, max(0, folder.start() - _REACH), folder.start())
        return folder["homes"] + ANONYMOUS if is_path else folder[0]

    # One character is far quicker to look for than a word.
    has_slash = "/" in text or "\\" in text or "%" in text
    return _HOME_FOLDER.sub(anonymous, text) if has_slash and any(sign in text for sign in _SIGNS) else text


# By local name: Word, Excel, PowerPoint and OpenDocument have a namespace each for the same thing.
_NAMING_ELEMENTS = frozenset(
    {"creator", "initial-creator", "creator-initials", "sender-initials", "printed-by", "author"}
    | {"lastModifiedBy", "Company", "Manager", "HyperlinkBase", "DisplayName", "AccountId"}
)
_NAMING_ATTRIBUTES = frozenset({"author", "initials", "userId", "userName"})
_PEOPLE = frozenset({"cmAuthor", "author", "person", "userInfo", "chgData"})
_PERSONS_OWN = frozenset({"name", "displayName", "email", "clId"})
# The folder that a workbook was saved in, a document's template, and a firm's labels with their owner.
_DROPPED_ELEMENTS = frozenset({"absPath", "template", "user-defined"})
_CUSTOM_PROPERTIES = "docProps/custom.xml"
_WORTH_PARSING = re.compile(
    "|".join(sorted({*_NAMING_ELEMENTS, *_NAMING_ATTRIBUTES, *_PEOPLE, *_DROPPED_ELEMENTS})).encode()
)
_PDF_PATHS = ("/URI", "/F", "/UF", "/Alt")  # Links, linked files and pictures' descriptions.


def strip_document(data: bytes) -> bytes:
    """Return the file without its authors. A damaged or locked one raises whatever its library does."""
    return _stripped(data, Collector(), 0)


def _stripped(data: bytes, unpacking: Collector, depth: int) -> bytes:
    if strip := stripper_for(data):
        return strip(data)
    if depth > message.MAX_ATTACHED_DEPTH:
        return data
    if data.startswith(b"PK\x03\x04"):
        return _zip(data, unpacking, depth)
    return _pdf(data, unpacking, depth) if b"%PDF-" in data[:1024] else data


def _inner(data: bytes, unpacking: Collector, depth: int) -> bytes:
    """Strip a file inside another. A damaged one stays, so that its neighbours are still stripped."""
    with suppress(Exception):
        return _stripped(data, unpacking, depth + 1)
    return data


def _zip(data: bytes, unpacking: Collector, depth: int) -> bytes:
    packed, changed = io.BytesIO(), False
    with ZipFile(io.BytesIO(data)) as old, ZipFile(packed, "w") as new:
        is_office = is_office_document(old)
        for entry in old.infolist():
            # A Mac adds where each file was downloaded from, or who sent it.
            if entry.filename.startswith("__MACOSX/"):
                changed = True
                continue
            part = unpacking.unzip(old, entry)
            is_xml = is_office and entry.filename.endswith((".xml", ".rels"))
            clean = _office_xml(entry.filename, part) if is_xml else _inner(part, unpacking, depth)
            changed |= clean != part
            method = ZIP_STORED if entry.compress_type == ZIP_STORED else ZIP_DEFLATED
            new.writestr(ZipInfo(entry.filename), clean, method)
    return packed.getvalue() if changed else data


def _office_xml(name: str, xml: bytes) -> bytes:
    xml = without_home_folders(xml.decode("latin-1")).encode("latin-1")
    if name != _CUSTOM_PROPERTIES and not _WORTH_PARSING.search(xml):
        return xml
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
    before = etree.tostring(root)
    if name == _CUSTOM_PROPERTIES:
        del root[:]
    for element in list(root.iter(etree.Element)):
        _anonymise(element)
    if etree.tostring(root) == before:
        return xml
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _anonymise(element: etree._Element) -> None:
    tag, parent = etree.QName(element).localname, element.getparent()
    if tag in _DROPPED_ELEMENTS and parent is not None and not element.tail:
        parent.remove(element)
    # Excel ties a comment to its thread by an author such as `tc={…}`.
    if tag in _NAMING_ELEMENTS and element.text and not len(element) and not element.text.startswith("tc="):
        element.text = ANONYMOUS if tag == "author" else None
    for key in element.keys():  # noqa: SIM118 (An element iterates over its children.)
        attribute = etree.QName(key).localname
        if attribute in _NAMING_ATTRIBUTES or (tag in _PEOPLE and attribute in _PERSONS_OWN):
            element.set(key, ANONYMOUS)


def _pdf(data: bytes, unpacking: Collector, depth: int) -> bytes:
    """Write the PDF anew, since an edited one keeps its earlier versions."""
    from pypdf import PdfReader, PdfWriter
    from pypdf.generic import IndirectObject

    # Viewers rebuild a missing index, and so does the library if it is pointed at a wrong one.
    reader = PdfReader(io.BytesIO(data if b"startxref" in data else data + b"\nstartxref\n0\n%%EOF\n"))
    changed = bool(reader.metadata) or data.count(b"%%EOF") > 1
    waiting: list[Any] = [reader.root_object]
    seen = set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, IndirectObject):
            if item.idnum not in seen:
                seen.add(item.idnum)
                waiting.append(item.get_object())
        elif isinstance(item, dict):
            changed |= _drop_names(item)
            changed |= _hide_paths(item)
            changed |= _strip_stream(item, unpacking, depth)
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item
    if not changed:
        return data
    writer, written = PdfWriter(), io.BytesIO()
    writer.clone_reader_document_root(reader)
    writer.pdf_header, writer.metadata = reader.pdf_header, None
    writer.write(written)
    return written.getvalue()


def _drop_names(item: Any) -> bool:
    naming = {"/Metadata", "/PieceInfo", "/Perms", "/DSS"}
    if "/Rect" in item and item.get("/Subtype") != "/Widget":
        # Who made a comment and when, in their own time zone. A form field's /T is its name.
        naming |= {"/T", "/M", "/CreationDate"}
    if "/V" in item and isinstance(item["/V"], dict) and "/ByteRange" in item["/V"]:
        naming.add("/V")  # A signature, with its certificate.
    found = naming.intersection(item)
    for key in found:
        del item[key]
    return bool(found)


def _hide_paths(item: Any) -> bool:
    from pypdf.generic import TextStringObject

    paths = {key: item[key] for key in item if key in _PDF_PATHS and isinstance(item[key], str)}
    hidden = {key: new for key, path in paths.items() if (new := without_home_folders(path)) != path}
    for key, path in hidden.items():
        item[key] = TextStringObject(path)
    return bool(hidden)


def _strip_stream(item: Any, unpacking: Collector, depth: int) -> bool:
    """Strip a photo or an attached file, which a PDF holds whole, and say whether it changed."""
    is_photo = item.get("/Filter") in ("/DCTDecode", ["/DCTDecode"])
    if not is_photo and item.get("/Type") != "/EmbeddedFile":
        return False
    old = item.get_data()
    new = _inner(old, unpacking, depth)
    if new == old:
        return False
    # The library can set only data that it can encode itself.
    item._data, item.decoded_self = new, None
    if not is_photo:
        for key in {"/Filter", "/DecodeParms", "/Params"}.intersection(item):
            del item[key]
    return True
