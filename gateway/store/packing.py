"""Making mail small, and getting it back byte for byte. This is a stored format: add to it, never change it.

Text is one Zstandard frame. A message is a frame too, after two steps that are undone on reading:

- Base64 is decoded. An attachment is then left out and named by its digest, so that it is stored once.
- Quoted-printable's soft line breaks are taken out, as they cut up words that would otherwise match.

A message can be packed against a `base`, its letter's text, and then holds only what that text does not.
Nothing here depends on the message being well formed: whatever would not come back exactly is left as it is.
"""

import json
import re
import sys
from binascii import Error, a2b_base64, b2a_base64
from collections.abc import Callable, Iterator
from hashlib import sha256
from io import BytesIO
from typing import Any, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LONG = 256 * 1024  # Anything longer would keep other threads waiting for the shared compressor.
SHORTEST_BASE = 8  # Zstandard's own limit.
SMALLEST_SHARED = 2048
NARROWEST_BASE64 = 40
MOST_SOFT_BREAKS = 100_000
LINES_AT_ONCE = 1000  # A multiple of four, so that only the last line has padding.
_SOFT_BREAK = b"=\r\n"
_BASE64_HEADER = re.compile(rb"\n(?i:content-transfer-encoding:[ \t]*base64)")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LETTER_TYPE = re.compile(rb"content-type:\s*text/(?:plain|html)", re.IGNORECASE)


class Packed(NamedTuple):
    frame: bytes
    files: dict[str, bytes]  # The attachments that were left out, by their digests.


class _Encoded(NamedTuple):
    """A run of base64 in a message."""

    start: int
    end: int
    data: bytes
    width: int
    newline: bytes
    is_file: bool


# The checksum makes damage, or a wrong base, an error and never a garbled letter.
_OPTIONS: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
# Making a compressor takes longer than packing a head. Threads can share it, as each frame is one call.
_COMPRESSOR = zstd.ZstdCompressor(options=_OPTIONS)


def compress(data: bytes, base: bytes = b"") -> bytes:
    if len(data) < LONG and not base:
        return _COMPRESSOR.compress(data, _COMPRESSOR.FLUSH_FRAME)
    return zstd.compress(data, options=_OPTIONS, zstd_dict=_as_prefix(base))


def decompress(frame: bytes, base: bytes = b"") -> bytes:
    return zstd.decompress(frame, zstd_dict=_as_prefix(base))


def _as_prefix(base: bytes) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(base, is_raw=True).as_prefix if len(base) >= SHORTEST_BASE else None


def opening_of(text: str, passage: str) -> int | None:
    """Return the passage's length, if the text begins with it and is not much more to read."""
    return len(passage) if len(passage) * 2 > len(text) and text.startswith(passage) else None


def pack(message: bytes, base: bytes = b"") -> Packed:
    """The frame holds a line of JSON that lists the message's pieces, and then their bytes."""
    layout: list[dict[str, Any]] = []
    kept: list[bytes] = []
    files = {}

    def keep_plain(data: bytes) -> None:
        lines = data.split(_SOFT_BREAK, MOST_SOFT_BREAKS)
        layout.append({"lines": list(map(len, lines))})
        kept.extend(lines)

    done = 0
    for run in _base64_runs(message):
        keep_plain(message[done : run.start])
        piece: dict[str, Any] = {"width": run.width, "newline": run.newline.decode()}
        if run.is_file:
            piece["file"] = sha256(run.data).hexdigest()
            files[piece["file"]] = run.data
        else:
            piece["size"] = len(run.data)
            kept.append(run.data)
        layout.append(piece)
        done = run.end
    keep_plain(message[done:])
    listing = json.dumps(layout, separators=(",", ":")).encode()
    return Packed(compress(b"".join([listing, b"\n", *kept]), base), files)


def unpack(frame: bytes, base: bytes, file: Callable[[str], bytes]) -> Iterator[bytes]:
    """Yield the message a piece at a time. `file` is asked for each attachment when it is reached."""
    kept = BytesIO(decompress(frame, base))
    for piece in json.loads(kept.readline()):
        if "lines" in piece:
            yield _SOFT_BREAK.join(map(kept.read, piece["lines"]))
        else:
            data = file(piece["file"]) if "file" in piece else kept.read(piece["size"])
            yield from _as_base64(data, piece["width"], piece["newline"].encode())


def repack(frame: bytes, old_base: bytes, new_base: bytes) -> bytes:
    return compress(decompress(frame, old_base), new_base)


def files_named(frame: bytes, base: bytes) -> set[str]:
    listing = decompress(frame, base).partition(b"\n")[0]
    return {piece["file"] for piece in json.loads(listing) if "file" in piece}


def _base64_runs(message: bytes) -> Iterator[_Encoded]:
    done = 0
    while (header := _BASE64_HEADER.search(message, done)) and (
        blank := _BLANK_LINE.search(message, header.end())
    ):
        headers = message[max(done, message.rfind(b"\n--", done, header.start())) : blank.start()]
        start = blank.end()
        boundary = message.find(b"\n--", start)
        done = len(message) if boundary < 0 else boundary
        # The letter itself stays in the frame, where it can match its base.
        is_letter = bool(_LETTER_TYPE.search(headers)) and b"filename" not in headers
        if run := _decoded(message[start:done].rstrip(), start, may_share=not is_letter):
            yield run


def _decoded(text: bytes, start: int, *, may_share: bool) -> _Encoded | None:
    """Decode a run of base64, or return None unless encoding it again gives the very same bytes."""
    first_line = text[: text.find(b"\n") + 1]
    width = len(first_line.rstrip(b"\r\n"))
    if width < NARROWEST_BASE64:
        return None
    newline = first_line[width:]
    try:
        data = a2b_base64(text)
    except Error:
        return None
    at = 0
    for lines in _as_base64(data, width, newline):
        if not text.startswith(lines, at):
            return None
        at += len(lines)
    if at != len(text):
        return None
    return _Encoded(start, start + at, data, width, newline, may_share and len(data) >= SMALLEST_SHARED)


def _as_base64(data: bytes, width: int, newline: bytes) -> Iterator[bytes]:
    """Encode many lines at a time, with no newline after the last."""
    step = LINES_AT_ONCE * width * 3 // 4
    for start in range(0, len(data), step):
        text = b2a_base64(data[start : start + step], newline=False)
        if start:
            yield newline
        yield newline.join([text[at : at + width] for at in range(0, len(text), width)])
