"""One file without its metadata, remembered for a while.

The attachment queue asks first, so that the answer is at hand when the letter is relayed in a transaction
that other mail waits for.
"""

import re
import threading
from base64 import b64decode, b64encode
from collections import OrderedDict
from hashlib import sha256

from gateway.mail import message
from gateway.mail.attachments.child import Job, ask_child
from gateway.mail.headers import decode_base64
from gateway.mail.metadata.photos import stripper_for

REMEMBERED_BYTES = 64 * message.MEGABYTE
REMEMBERED_FILES = 1000
_RTF_NAMES = re.compile(rb"\{(?:\\\*)?\\(?:author|operator|company|manager|atnauthor|atnid)\b[^{}]*+\}")
_EMBEDDED = re.compile(r"(?i:(data:image/[\w.+-]{1,40};base64,))([A-Za-z0-9+/\s]++[=\s]*+)(?=[\"')>])")

# By digest, and the least recently wanted first. Empty for a file that was clean already.
_remembered: OrderedDict[bytes, bytes | None] = OrderedDict()
_remembering = threading.Lock()


def without_metadata(data: bytes) -> bytes | None:
    """Strip a file, or return None if it is damaged, locked or too large. Unknown kinds stay as they are."""
    if data.startswith(b"{\\rtf"):
        return _RTF_NAMES.sub(b"", data)
    strip = stripper_for(data)
    if not (strip or data.startswith(b"PK\x03\x04") or b"%PDF-" in data[:1024]):
        return data
    digest = sha256(data).digest()
    with _remembering:
        if digest in _remembered:
            _remembered.move_to_end(digest)
            return data if _remembered[digest] == b"" else _remembered[digest]
    clean = strip(data) if strip else _in_a_child(data)
    _remember(digest, b"" if clean == data else clean)
    if clean and clean != data:
        _remember(sha256(clean).digest(), b"")  # Replies will carry this one.
    return clean


def with_pictures_stripped(page: str) -> str:
    """Strip the pictures that are written into the HTML as data: URLs."""

    def stripped(url: re.Match[str]) -> str:
        data = decode_base64(url[2].encode("ascii", "ignore"))
        clean = strip(data) if (strip := stripper_for(data)) else data
        return url[0] if clean == data else url[1] + b64encode(clean).decode()

    return _EMBEDDED.sub(stripped, page) if ";base64," in page else page


def _in_a_child(data: bytes) -> bytes | None:
    try:
        answers, _ = ask_child(Job.STRIP, [data], seconds=message.FILE_SECONDS)
    except OSError:
        return None
    return b64decode(answers[0]) if answers else None


def _remember(digest: bytes, clean: bytes | None) -> None:
    with _remembering:
        _remembered[digest] = clean
        size = sum(len(each or b"") for each in _remembered.values())
        while size > REMEMBERED_BYTES or len(_remembered) > REMEMBERED_FILES:
            size -= len(_remembered.popitem(last=False)[1] or b"")
