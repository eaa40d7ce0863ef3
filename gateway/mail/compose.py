"""Writing a message. Every header, inner ones too, is built from nothing, and the result is 7-bit with CRLF.

A message is `compose_head(...)` followed by `compose_body(...)`, so that one body serves all its copies.
The standard library's writer is not used: it takes 5 to 12 times the CPU for a body (twice, if handed parts
already encoded), and encodes long IDs in References.
"""

import re
import secrets
from base64 import encodebytes
from binascii import b2a_qp
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import format_datetime
from functools import lru_cache
from html import escape

from gateway.mail.headers import id_line, mailbox_line, parameter, parameter_line, text_line
from gateway.mail.message import Attachment, Content, Mailbox

LONGEST_LINE = 998  # RFC 5322 §2.1.1
LONGEST_FILE_NAME = 255
_HEADER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]*")
_TOKEN = r"[a-z0-9][a-z0-9!#$&^_.+-]{0,126}"
_MEDIA_TYPE = re.compile(f"{_TOKEN}/{_TOKEN}")  # RFC 6838 §4.2
_CHARSET = re.compile(_TOKEN)
_THREADING = re.compile(rb"^(?:In-Reply-To|References):.*\n(?: .*\n)*", re.MULTILINE)
_BODY_TAG = re.compile(r"<body\b[^<>]*>", re.IGNORECASE)
_BYLINE_STYLE = "margin:0 0 12px;font:13px Helvetica,Arial,sans-serif;color:#6b7178"
_ASCII = bytes(range(128))
# Every letter of a batch has the same date.
_written_date = lru_cache(maxsize=1)(format_datetime)


@dataclass(frozen=True, eq=False)
class Head:
    sender: Mailbox
    to: Sequence[Mailbox]
    cc: Sequence[Mailbox]
    subject: str
    date: datetime
    message_id: str
    in_reply_to: str | None = None
    references: Sequence[str] = ()
    reply_to: Mailbox | None = None
    extra: tuple[tuple[str, str], ...] = ()


def compose_head(head: Head) -> bytes:
    """Return the header lines, with no blank line after them."""
    for name, _ in head.extra:
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a header name")
    lines = [
        mailbox_line("From", [head.sender]),
        mailbox_line("Reply-To", [head.reply_to] if head.reply_to else []),
        mailbox_line("To", head.to) or "To: undisclosed-recipients:;\r\n",
        mailbox_line("Cc", head.cc),
        text_line("Subject", head.subject),
        f"Date: {_written_date(head.date)}\r\n",
        id_line("Message-ID", [head.message_id]),
        id_line("In-Reply-To", [head.in_reply_to]),
        id_line("References", head.references),
        *(text_line(name, value) for name, value in head.extra),
    ]
    return "".join(lines).encode("ascii")


def without_threading(head: bytes) -> bytes:
    """Drop In-Reply-To and References from a composed head, as they may hold its reader's own IDs."""
    return _THREADING.sub(b"", head)


def with_byline(content: Content, words: str) -> Content:
    """Put a line of the gateway's own above a letter."""
    html = content.html
    if html is not None:
        start = body.end() if (body := _BODY_TAG.search(html)) else 0
        html = f'{html[:start]}<p style="{_BYLINE_STYLE}">{escape(words)}</p>{html[start:]}'
    return replace(content, text=f"{words}\n\n{content.text}", html=html)


def compose_body(content: Content) -> bytes:
    """Return the MIME headers, a blank line and the body."""
    body = _text_part("plain", content.text)
    attached = list(content.attachments)
    if content.html is not None:
        page = _text_part("html", content.html)
        pictures = [item for item in attached if _is_shown(item, content.html)]
        attached = [item for item in attached if not _is_shown(item, content.html)]
        if pictures:
            shown = [_attached_part(item, inline=True) for item in pictures]
            page = _multipart("related", [page, *shown], 'type="text/html"')  # RFC 2387 §3.1
        body = _multipart("alternative", [body, page])
    if attached:
        body = _multipart("mixed", [body, *(_attached_part(item, inline=item.inline) for item in attached)])
    return b"MIME-Version: 1.0\r\n" + body


def _is_shown(attachment: Attachment, html: str) -> bool:
    return bool(attachment.content_id) and f"cid:{attachment.bare_id}" in html


def _multipart(kind: str, parts: list[bytes], *parameters: str) -> bytes:
    # Neither encoding can hold `=_`, and no writer can guess the rest.
    boundary = f"=_{secrets.token_hex(12)}"
    header = parameter_line("Content-Type", f"multipart/{kind}", *parameters, f'boundary="{boundary}"')
    mark = f"\r\n--{boundary}".encode()
    pieces = [header.encode()]
    for part in parts:
        pieces += [mark, b"\r\n", part]
    return b"".join([*pieces, mark, b"--\r\n"])


def _text_part(kind: str, text: str) -> bytes:
    data = text.encode("utf-8", "replace")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.replace(b"\0", b"")
    if not data.endswith(b"\n"):
        data += b"\n"
    if _is_seven_bit(data):
        encoding = "7bit"
    # Base64 is the shorter once a sixth of the bytes would need escaping.
    elif (len(data.translate(None, _ASCII)) + data.count(b"=")) * 6 > len(data):
        encoding, data = "base64", encodebytes(data.replace(b"\n", b"\r\n"))
    else:
        encoding, data = "quoted-printable", b2a_qp(data)
    headers = f"Content-Type: text/{kind}; charset=utf-8\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n"
    return headers.encode() + data.replace(b"\n", b"\r\n")


def _is_seven_bit(data: bytes) -> bool:
    """Say whether data whose lines end in a bare LF can go unencoded (RFC 2045 §2.7)."""
    if not data.isascii() or b"\0" in data or b"\r" in data:
        return False
    start = 0
    while len(data) - start > LONGEST_LINE:
        start = data.rfind(b"\n", start, start + LONGEST_LINE + 1) + 1
        if not start:
            return False
    return True


def _attached_part(attachment: Attachment, *, inline: bool) -> bytes:
    media_type, encoding, data = _encoded(attachment)
    charset = (attachment.charset or "").lower()
    described = [f'charset="{charset}"'] if _CHARSET.fullmatch(charset) else []
    name = attachment.filename.replace("/", "_").replace("\\", "_").strip()[-LONGEST_FILE_NAME:]
    disposition = ["inline" if inline else "attachment"]
    if name:
        described += parameter("name", name)
        disposition += parameter("filename", name)
    headers = [
        parameter_line("Content-Type", media_type, *described),
        f"Content-Transfer-Encoding: {encoding}\r\n",
        parameter_line("Content-Disposition", *disposition),
        id_line("Content-ID", [f"<{attachment.bare_id}>"]),
        "\r\n",
    ]
    return "".join(headers).encode("ascii") + data.replace(b"\n", b"\r\n")


def _encoded(attachment: Attachment) -> tuple[str, str, bytes]:
    """Return the media type, the transfer encoding, and the data with bare LFs."""
    media_type = attachment.content_type.lower()
    if media_type == "message/rfc822":
        data = attachment.content.replace(b"\r\n", b"\n")
        if _is_seven_bit(data):
            return media_type, "7bit", data
    # A composite type may not be encoded (RFC 2045 §6.4), so it travels as a plain file.
    if media_type.startswith(("message/", "multipart/")) or not _MEDIA_TYPE.fullmatch(media_type):
        media_type = "application/octet-stream"
    return media_type, "base64", _base64_lines(attachment.content)


def _base64_lines(data: bytes) -> bytes:
    """Encode a thousand lines at a time, as `encodebytes` keeps every line as an object until it ends."""
    step = 1000 * 57  # The bytes in one line of 76 characters (RFC 2045 §6.8).
    return b"".join(encodebytes(data[start : start + step]) for start in range(0, len(data), step))
