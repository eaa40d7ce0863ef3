"""Which reader a file goes to. Its first bytes decide, since phones label most things `octet-stream`."""

import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from html import unescape
from zipfile import ZipFile

from gateway.files.text import decode_text
from gateway.mail import message
from gateway.mail.attachments.extracted import Collector, Holds, Unreadable
from gateway.mail.attachments.extraction import files_of
from gateway.mail.attachments.office import is_office_document, read_office_document
from gateway.mail.html import html_lines
from gateway.mail.masking.attachments import is_maskable
from gateway.mail.message import Attachment, Content, OverLimit, Section
from gateway.mail.parse import is_email, read_head, read_mail
from gateway.mail.wrappers import text_of_rtf

# A reader returns what the file holds only if reading it has shown more than its first bytes did.
Reader = Callable[[Attachment, Collector, int], Holds | None]

IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftyp(?:avi|he[iv]|m[is]f)",
    re.S,
)
MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,200}<(?:!doctype html|html|svg)", re.I)
BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
SAMPLE_BYTES = 8192


def read_file(file: Attachment, collector: Collector, depth: int = 0) -> Holds:
    """Add the file's text to the collector, or the reason why not. Never raises."""
    kind, reader = _reader_for(file)
    was_sealed = collector.sealed
    collector.sealed = was_sealed or not is_maskable(file)
    collector.look_through(file.content)
    try:
        if depth > message.MAX_ATTACHED_DEPTH:
            raise Unreadable(
                f"It is over the limit of {message.MAX_ATTACHED_DEPTH} files inside one another."
            )
        return reader(file, collector, depth) or kind
    except (Unreadable, OverLimit) as error:
        collector.note(str(error))
    except MemoryError:
        collector.note("It needs more memory than the limit allows.")
    except Exception:  # Decoders raise every kind of error on a damaged file.
        collector.note("It holds a damaged file." if depth else "It is damaged, or not what its name says.")
    finally:
        collector.sealed = was_sealed
    return kind


def _reader_for(file: Attachment) -> tuple[Holds, Reader]:
    start, name = file.content[:SAMPLE_BYTES], file.filename.lower()
    if IMAGE.match(start):
        return Holds.IMAGE, _read_image
    if start.startswith(OLD_OFFICE):
        return (Holds.EMAIL if is_email(file) else Holds.DOCUMENT), _refuse_old_office
    if start.startswith(b"PK\x03\x04"):
        return Holds.DOCUMENT, _read_zip
    if is_email(file) or _has_mail_headers(start):
        return Holds.EMAIL, _read_email
    if b"%PDF-" in start[:1024] or name.endswith(".pdf"):
        return Holds.DOCUMENT, _read_pdf
    if start.startswith(b"{\\rtf"):
        return Holds.DOCUMENT, _read_rtf
    if file.content_type == "image/svg+xml" or name.endswith(".svg"):
        return Holds.IMAGE, _read_drawing
    if file.content_type.startswith("image/"):
        return Holds.IMAGE, _read_image
    if file.content_type == "text/html" or name.endswith((".html", ".htm")) or MARKUP.match(start):
        return Holds.DOCUMENT, _read_html
    is_wide = start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or "16" in (file.charset or "")
    if is_wide or len(BINARY.findall(start)) * 100 <= len(start):
        return Holds.DOCUMENT, _read_text
    return Holds.OTHER, _refuse_unknown


def _has_mail_headers(start: bytes) -> bool:
    head = read_head(start)
    return bool(head.senders and (head.message_id or head.header("mime-version")))


def _read_text(file: Attachment, collector: Collector, depth: int) -> None:
    collector.add(decode_text(file.content, file.charset))


def _read_rtf(file: Attachment, collector: Collector, depth: int) -> None:
    collector.add(text_of_rtf(decode_text(file.content)))
    if b"\\pict" in file.content:
        collector.note("Pictures in an RTF file cannot be read.")


def _read_html(file: Attachment, collector: Collector, depth: int) -> None:
    page = decode_text(file.content, file.charset)
    collector.add("\n".join(line.text for line in html_lines(page)))
    _read_files_of(Content("", "", page), collector, depth)


def _read_drawing(file: Attachment, collector: Collector, depth: int) -> None:
    source = decode_text(file.content, file.charset)
    collector.add(" ".join(unescape(re.sub(r"<[^<>]*+>", " ", source)).split()))
    _read_files_of(Content("", "", source), collector, depth)


def _read_email(file: Attachment, collector: Collector, depth: int) -> None:
    mail = read_mail(file.content)
    plain = mail.text_of(*Section)
    rich = "\n\n".join(segment.text for segment in mail.html_segments)
    collector.add(mail.content.subject)
    collector.add(plain)
    if rich.split() != plain.split():
        collector.add(rich)
    _read_files_of(mail.content, collector, depth)


def _read_files_of(content: Content, collector: Collector, depth: int) -> None:
    for _, inner in files_of(content):
        read_file(inner, collector, depth + 1)


def _read_zip(file: Attachment, collector: Collector, depth: int) -> Holds | None:
    kinds = set()
    with ZipFile(io.BytesIO(file.content)) as archive:
        is_document = is_office_document(archive)
        inside = read_office_document(archive, collector) if is_document else archive.infolist()
        inside = [entry for entry in inside if not entry.is_dir() and "__MACOSX/" not in entry.filename]
        if len(inside) > message.MAX_PARTS:
            raise Unreadable(f"It is over the limit of {message.MAX_PARTS} files in an archive.")
        for entry in inside:
            inner = Attachment(entry.filename, "", collector.unzip(archive, entry), inline=is_document)
            kinds.add(read_file(inner, collector, depth + 1))
    return None if is_document else next((kind for kind in (Holds.EMAIL, Holds.IMAGE) if kind in kinds), None)


def _read_pdf(file: Attachment, collector: Collector, depth: int) -> None:
    from gateway.mail.attachments.pdf import read_pdf

    for inner in read_pdf(file.content, collector):
        read_file(inner, collector, depth + 1)


def _read_image(file: Attachment, collector: Collector, depth: int) -> Holds:
    from gateway.mail.attachments.pictures import read_picture

    return read_picture(file, collector)


def _refuse_old_office(file: Attachment, collector: Collector, depth: int) -> None:
    raise Unreadable("It is in an old Office format (.doc, .xls, .msg), or protected by a password.")


def _refuse_unknown(file: Attachment, collector: Collector, depth: int) -> None:
    raise Unreadable(
        "It holds a kind of file that cannot be read." if depth else "This kind of file cannot be read."
    )
