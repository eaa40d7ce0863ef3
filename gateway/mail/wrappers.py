"""Taking a letter out of its wrapper: Outlook's `winmail.dat`, or an opaque S/MIME signature.

Outlook's Rich Text format sends files, and sometimes the whole letter, in `winmail.dat` (MS-OXTNEF). Only
words and files are taken: the rest names the sender and their Exchange server.
"""

import mimetypes
import re
from base64 import encodebytes
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PureWindowsPath
from urllib.parse import quote

from gateway.files.text import decode_text, unix_lines
from gateway.mail import message
from gateway.mail.html import html_lines
from gateway.mail.message import Attachment, Content
from gateway.mail.quoting.lines import as_text

WINMAIL_START = bytes.fromhex("789f3e22")
LARGEST_RTF = 100_000  # Compressed. It is unpacked in Python, while other mail waits.
LONGEST_NAME = 200
MOST_VALUES = 50_000

# Attributes.
_CODE_PAGE, _CLASS, _BODY, _MESSAGE_PROPERTIES = 0x9007, 0x8008, 0x800C, 0x9003
_NEXT_FILE, _FILE_NAME, _FILE_DATA, _FILE_PROPERTIES = 0x9002, 0x8010, 0x800F, 0x9005
# Properties, which are numbered apart from them.
_TEXT, _RTF, _HTML, _HTML_CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
_DATA, _METHOD, _LONG_NAME, _MEDIA_TYPE, _CONTENT_ID = 0x3701, 0x3705, 0x3707, 0x370E, 0x3712
_FIRST_NAMED, _BY_VALUE = 0x8000, 1
# Types of property.
_UNICODE, _MULTIPLE = 0x1F, 0x1000
_VARIABLE = (0x0D, 0x1E, _UNICODE, 0x102)
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}

_NOT_A_LETTER = re.compile(rb"IPM\.(?:Microsoft )?(?:Schedule|Appointment|Task|Contact)", re.I)
_CHARSETS = {65001: "utf-8", 20127: "ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso-2022-jp"}
_CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)}

Values = dict[int, bytes | str]


class _Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int, *, padded: bool = False) -> bytes:
        start = self.at
        if start + size > len(self.data):
            raise EOFError
        self.at += size + (-size % 4 if padded else 0)
        return self.data[start : start + size]

    def number(self, size: int = 4) -> int:
        return _number(self.take(size))


def with_winmail_unpacked(content: Content) -> Content:
    """Unpack winmail.dat. It stays too if some is left, so that its writer is told. Raises OverLimit."""
    winmail = next((file for file in content.attachments if file.content.startswith(WINMAIL_START)), None)
    if winmail is None:
        return content
    letter, listed, whole = _unpack(winmail.content)
    charset = _charset(letter.get(_CODE_PAGE))
    files = [file for values in listed if (file := _file(values, charset))]
    # Its sender may have meant to send more, such as a meeting or an attached email.
    whole = whole and len(files) == len(listed) and not _NOT_A_LETTER.match(_bytes(letter.get(_CLASS)))
    if not (content.text.strip() or as_text(html_lines(content.html or "")).strip()):
        page = _text(letter.get(_HTML), _charset(letter.get(_HTML_CODE_PAGE)) or charset)
        text = _text(letter.get(_TEXT) or letter.get(_BODY), charset)
        if _RTF in letter and not (text.strip() or page):
            in_rtf = _rtf_text(_bytes(letter[_RTF]))
            text, whole = in_rtf or "", whole and in_rtf is not None
        content = replace(content, text=text, html=page or None)
    others = (file for file in content.attachments if file is not winmail or not whole)
    return replace(content, attachments=(*others, *files))


def _unpack(data: bytes) -> tuple[Values, list[Values], bool]:
    """Return the values of the letter and of each file, and whether there were any and all could be read."""
    letter: Values = {}
    files: list[Values] = []
    budget = iter(range(MOST_VALUES))
    try:
        for name, value in _attributes(data, budget):
            if name == _NEXT_FILE:
                files.append({})
                message.check_limit(len(files), message.MAX_PARTS, "files in winmail.dat")
            values = files[-1] if files and name in (_FILE_NAME, _FILE_DATA, _FILE_PROPERTIES) else letter
            is_list = name in (_MESSAGE_PROPERTIES, _FILE_PROPERTIES)
            values.update(_properties(value, budget) if is_list else [(name, value)])
    except EOFError:
        return letter, files, False
    return letter, files, bool(letter or files)


def _attributes(data: bytes, budget: Iterator[int]) -> Iterator[tuple[int, bytes]]:
    cursor = _Cursor(data, len(WINMAIL_START) + 2)
    while data[cursor.at : cursor.at + 1] in (b"\1", b"\2"):  # Of the message, or of a file.
        _spend(budget)
        name = _number(cursor.take(5)[1:3])
        yield name, cursor.take(cursor.number())
        cursor.take(2)  # A checksum, which Outlook itself gets wrong.
    if data[cursor.at :].strip(b"\0\r\n"):
        raise EOFError


def _properties(data: bytes, budget: Iterator[int]) -> Iterator[tuple[int, bytes | str]]:
    cursor = _Cursor(data)
    for _ in range(cursor.number()):
        _spend(budget)
        kind, name = cursor.number(2), cursor.number(2)
        if name >= _FIRST_NAMED:
            cursor.take(16)
            cursor.take(cursor.number() if cursor.number() else 4, padded=True)
        single = kind & ~_MULTIPLE
        for _ in range(cursor.number() if kind & _MULTIPLE or single in _VARIABLE else 1):
            _spend(budget)
            size = cursor.number() if single in _VARIABLE else _FIXED_SIZES.get(single, 4)
            value = cursor.take(size, padded=True)
            if name < _FIRST_NAMED:
                yield name, value.decode("utf-16-le", "replace") if single == _UNICODE else value


def _spend(budget: Iterator[int]) -> None:
    if next(budget, None) is None:
        raise EOFError


def _file(values: Values, charset: str | None) -> Attachment | None:
    data = _bytes(values.get(_DATA) or values.get(_FILE_DATA))
    if not data or (_METHOD in values and _number(values[_METHOD]) != _BY_VALUE):
        return None
    path = _text(values.get(_LONG_NAME) or values.get(_FILE_NAME), charset)
    name = " ".join(PureWindowsPath(path[-LONGEST_NAME:]).name.split()) or "attachment"
    media_type = _text(values.get(_MEDIA_TYPE), charset).lower() or mimetypes.guess_type(name)[0]
    content_id = re.sub(r"[^!-;=?-~]", "", _text(values.get(_CONTENT_ID), charset)) or None
    return Attachment(name, media_type or "application/octet-stream", data, content_id, bool(content_id))


def _rtf_text(compressed: bytes) -> str | None:
    from compressed_rtf import decompress

    if len(compressed) > LARGEST_RTF:
        return None
    try:
        text = text_of_rtf(decompress(compressed).decode("latin-1"))
    except Exception:  # The library raises nothing narrower.
        return None
    return _text(text, None)


def text_of_rtf(rtf: str) -> str:
    """Return the words of an RTF document. It spells an emoji as two halves, which are joined here."""
    from striprtf.striprtf import rtf_to_text

    text: str = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _charset(code_page: bytes | str | None) -> str | None:
    number = _number(code_page)
    return _CHARSETS.get(number, f"cp{number}") if number else None


def _text(value: bytes | str | None, charset: str | None) -> str:
    text = value if isinstance(value, str) else decode_text((value or b"").rstrip(b"\0"), charset)
    return unix_lines(text).replace("\0", "")


def _bytes(value: bytes | str | None) -> bytes:
    return value if isinstance(value, bytes) else b""


def _number(value: bytes | str | None) -> int:
    return int.from_bytes(_bytes(value)[:4], "little")


# An opaque S/MIME signature (RFC 8551 §3.5.2). The certificate is left behind, and the signature is not
# checked: senders are proved by DKIM and SPF.
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")
_PLAIN_DATA = bytes.fromhex("06092a864886f70d010701")
_OCTET_STRING, _CONSTRUCTED, _EXPLICIT = 0x04, 0x20, 0xA0
_INDEFINITE = 0x80
_MIME_HEAD = re.compile(rb"(?:[!-9;-~]{1,80}:.*\n(?:[ \t].*\n)*+){0,50}?content-[a-z-]{1,30}:", re.IGNORECASE)
MOST_SIGNATURES_OPENED = 3  # In one message.
MOST_PIECES = 100_000


def is_smime(media_type: str, filename: str) -> bool:
    return media_type.endswith("pkcs7-mime") or filename.lower().endswith(".p7m")


def signed_part(data: bytes, filename: str) -> bytes | None:
    """Return the MIME part that was signed, or None if it is encrypted or damaged."""
    content = _signed_content(data)
    if not content or _MIME_HEAD.match(content, 0, 8192):
        return content
    if filename.lower().startswith(("smime.", "attachment")):
        return b"Content-Type: text/plain\r\n\r\n" + content
    # A file that was signed by itself, such as `treaty.pdf.p7m`.
    name = re.sub(r"(?i)\.p7m$", "", filename)
    head = (
        f"Content-Type: {mimetypes.guess_type(name)[0] or 'application/octet-stream'}\r\n"
        f"Content-Disposition: attachment; filename*=utf-8''{quote(name, errors='replace')}\r\n"
        "Content-Transfer-Encoding: base64\r\n\r\n"
    )
    return head.encode() + encodebytes(content)


def _signed_content(data: bytes) -> bytes | None:
    """Join the signed content in one pass, since streaming signers cut it into thousands of pieces."""
    try:
        _, at, _ = _element(data, 0)
        if not data.startswith(_SIGNED_DATA, at):
            return None
        # Only a version and the names of digests come before the content (RFC 5652 §5.1).
        tag, at, end = _element(data, data.index(_PLAIN_DATA, at, at + 1000) + len(_PLAIN_DATA))
        return _joined(data, at, end) if tag == _EXPLICIT else None
    except (IndexError, ValueError):
        return None


def _joined(data: bytes, at: int, end: int | None) -> bytes | None:
    pieces: list[bytes] = []
    for _ in range(MOST_PIECES):
        if at == end or data.startswith(b"\0\0", at):
            return b"".join(pieces)
        tag, at, piece_end = _element(data, at)
        if tag == _OCTET_STRING and piece_end:
            pieces.append(data[at:piece_end])
            at = piece_end
        elif tag != _OCTET_STRING | _CONSTRUCTED:
            break
    return None


def _element(data: bytes, at: int) -> tuple[int, int, int | None]:
    """Return a BER element's tag, and where its value starts and, if it says, ends (X.690 §8.1.3)."""
    tag, length, start = data[at], data[at + 1], at + 2
    if length == _INDEFINITE:
        return tag, start, None
    if length > _INDEFINITE:
        size = length - _INDEFINITE
        length, start = int.from_bytes(data[start : start + size]), start + size
    if start + length > len(data):
        raise ValueError("It is cut short.")
    return tag, start, start + length
