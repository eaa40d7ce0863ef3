"""Pictures and videos without their location and owner.

No pixel is decoded: blocks are left out or, where others point past them, overwritten. Colour profiles and
orientation stay. A file that is cut short is stripped as far as it goes.
"""

import re
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple


def stripper_for(data: bytes) -> Callable[[bytes], bytes] | None:
    return next((strip for signature, strip in _FORMATS if signature.match(data)), None)


# TIFF, which is also the form of Exif in every other format.

_ORIENTATION = 0x0112
_SUBDIRECTORIES = (0x8769, 0x8825)  # Exif, with its serial numbers and maker's notes; and GPS.
# Titles, camera, time, artist, computer, XMP, copyright, IPTC, Photoshop's, Windows's, and a DNG's own.
_PERSONAL_TAGS = frozenset(
    {269, 270, 271, 272, 306, 315, 316, 700, 33432, 33723, 34377, *range(40091, 40096), 50735, 50740}
)
_TYPE_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4}
_MOST_PAGES = 1000
_MOST_FIELDS = 300
_EXIF = b"Exif\0\0"


class _Field(NamedTuple):
    tag: int
    start: int  # Where its value starts.
    end: int


class _Tiff:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._order: Literal["little", "big"] = "little" if data.startswith(b"II") else "big"

    def number(self, at: int, size: int = 4) -> int:
        return int.from_bytes(self._data[at : at + size], self._order)

    def pages(self) -> Iterator[int]:
        at, seen = self.number(4), set[int]()
        while at and at not in seen and len(seen) < _MOST_PAGES:
            seen.add(at)
            yield at
            at = self.number(at + 2 + 12 * self.number(at, 2))

    def fields(self, directory: int) -> Iterator[_Field]:
        count = min(self.number(directory, 2), _MOST_FIELDS) if directory else 0
        for at in range(directory + 2, min(directory + 2 + 12 * count, len(self._data)), 12):
            size = _TYPE_SIZES.get(self.number(at + 2, 2), 1) * self.number(at + 4)
            start = at + 8 if size <= 4 else self.number(at + 8)
            yield _Field(self.number(at, 2), start, start + size)


def _tiff(data: bytes) -> bytes:
    tiff, blanks = _Tiff(data), set()
    for page in tiff.pages():
        for field in {field.tag: field for field in tiff.fields(page)}.values():
            if field.tag in _SUBDIRECTORIES:
                blanks |= {(inner.start, inner.end) for inner in tiff.fields(tiff.number(field.start))}
            elif field.tag in _PERSONAL_TAGS:
                blanks.add((field.start, field.end))
    clean, done = bytearray(data), 0
    for start, end in sorted(blanks):
        _overwrite(clean, max(start, done), end)
        done = max(done, end)
    return bytes(clean)


def _only_orientation(exif: bytes) -> bytes:
    """Return Exif that says only which way up the picture is, or nothing if it is upright."""
    tiff = _Tiff(exif.removeprefix(_EXIF))
    for field in tiff.fields(tiff.number(4)):
        turn = tiff.number(field.start, min(field.end - field.start, 4))
        if field.tag == _ORIENTATION and 2 <= turn <= 8:
            return b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, _ORIENTATION, 3, 1, turn, 0, 0)
    return b""


def _overwrite(data: bytearray, start: int, end: int, words: bytes = b"", padding: bytes = b"\0") -> None:
    room = max(0, min(end, len(data)) - start)
    data[start : start + room] = words[:room].ljust(room, padding)


# Inside a scan, FF is followed only by a zero or a restart marker.
_JPEG_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")
_END_OF_IMAGE, _START_OF_SCAN, _APP1, _COMMENT = 0xD9, 0xDA, 0xE1, 0xFE
_JPEG_COLOUR = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")


def _jpeg(data: bytes) -> bytes:
    """Strip a JPEG, and drop what follows it: phones put a video and more pictures there, with places."""
    kept, at = [data[:2]], 2
    while marker := _JPEG_MARKER.search(data, at):
        kind, start = marker[0][1], marker.start()
        if kind == _END_OF_IMAGE:
            return b"".join([*kept, marker[0]])
        at = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        if kind == _START_OF_SCAN:
            following = _JPEG_MARKER.search(data, at)
            at = following.start() if following else len(data)
        is_aside = 0xE0 <= kind <= 0xEF or kind == _COMMENT
        if not is_aside or (kind != _COMMENT and data.startswith(_JPEG_COLOUR, start + 4)):
            kept.append(data[start:at])
        elif kind == _APP1 and data.startswith(_EXIF, start + 4):
            exif = _only_orientation(data[start + 4 : at])
            kept.append(marker[0] + (len(exif) + 8).to_bytes(2) + _EXIF + exif if exif else b"")
    return b"".join(kept)


_PNG_DRAWING = frozenset(
    b"IHDR PLTE IDAT IEND tRNS gAMA cHRM sRGB iCCP cICP mDCV cLLI sBIT bKGD pHYs acTL fcTL fdAT CgBI".split()
)


def _png(data: bytes) -> bytes:
    kept, at, kind = [data[:8]], 8, b""
    while at < len(data) and kind != b"IEND":
        kind, end = data[at + 4 : at + 8], at + 12 + int.from_bytes(data[at : at + 4])
        if kind in _PNG_DRAWING:
            kept.append(data[at:end])
        elif kind == b"eXIf" and (exif := _only_orientation(data[at + 8 : end - 4])):
            kept.append(len(exif).to_bytes(4) + kind + exif + zlib.crc32(kind + exif).to_bytes(4))
        at = end
    return b"".join(kept)


_WEBP_DRAWING = (b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP")
_HAS_EXIF, _HAS_XMP = 0x08, 0x04  # RFC 9649 §2.7


def _webp(data: bytes) -> bytes:
    body, at, exif = bytearray(b"WEBP"), 12, b""
    while at < len(data):
        kind, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        end = at + 8 + size + size % 2
        if kind in _WEBP_DRAWING:
            body += data[at:end]
        elif kind == b"EXIF":
            exif = _only_orientation(data[at + 8 : end])
        at = end
    if body[4:8] == b"VP8X" and len(body) > 12:
        body[12] = body[12] & ~(_HAS_EXIF | _HAS_XMP) | (_HAS_EXIF if exif else 0)
        body += b"EXIF" + len(exif).to_bytes(4, "little") + exif if exif else b""
    return b"RIFF" + len(body).to_bytes(4, "little") + body


_GIF_DRAWING = (b",", b"!\xf9", b"!\x01", b"!\xff\x0bNETSCAPE", b"!\xff\x0bANIMEXTS", b"!\xff\x0bICCRGBG1")


def _gif(data: bytes) -> bytes:
    def past_palette(flags_at: int) -> int:
        flags = int.from_bytes(data[flags_at : flags_at + 1])
        return flags_at + (6 << (flags & 7) if flags & 0x80 else 0)

    at = past_palette(10) + 3
    kept = [data[:at]]
    while data.startswith((b",", b"!"), at):
        start, at = at, (past_palette(at + 9) if data.startswith(b",", at) else at) + 2
        while at < len(data) and data[at]:
            at += data[at] + 1
        at += 1
        if data.startswith(_GIF_DRAWING, start):
            kept.append(data[start:at])
    # Viewers step over stray bytes between frames, so whatever cannot be followed stays.
    return b"".join([*kept, b";" if data.startswith(b";", at) else data[at:]])


# HEIC, AVIF, MP4 and QuickTime are all boxes inside boxes (ISO/IEC 14496-12).

_PERSONAL_BOXES = (b"udta", b"meta", b"mpvd", b"sefd")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_EMPTY_ITEMS = {
    b"Exif": (bytes(4) + b"MM\0*\0\0\0\x08", b"\0"),
    b"mime": (b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>', b" "),
}


class _Box(NamedTuple):
    kind: bytes
    head: int
    start: int  # Where its contents start.
    end: int


def _boxes(data: bytes, at: int, end: int) -> Iterator[_Box]:
    while at + 8 <= end:
        size, start = int.from_bytes(data[at : at + 4]) or end - at, at + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        yield _Box(data[at + 4 : at + 8], at, start, min(at + size, end))
        at += max(size, 8)


def _boxed(data: bytes) -> bytes:
    clean = bytearray(data)

    def clear(start: int, end: int, depth: int) -> None:
        for box in _boxes(data, start, end):
            if box.kind == b"meta" and not depth and data.find(b"iloc", box.start, box.end) > 0:
                _clear_items(data, box, clean)
            elif box.kind in _PERSONAL_BOXES or data.startswith(b"uuid" + _XMP_BOX, box.head + 4):
                _overwrite(clean, box.head + 4, box.head + 8, b"free")
                _overwrite(clean, box.start, box.end)
            elif box.kind in (b"moov", b"trak", b"mdia") and depth < 3:
                clear(box.start, box.end, depth + 1)

    clear(0, len(data), 0)
    return bytes(clean)


def _clear_items(data: bytes, meta: _Box, clean: bytearray) -> None:
    """Blank a still picture's Exif and XMP. Its orientation is a property of its own."""
    parts = {box.kind: box for box in _boxes(data, meta.start + 4, meta.end)}
    with suppress(KeyError, IndexError):
        listing, kinds = parts[b"iinf"], {}
        for entry in _boxes(data, listing.start + (8 if data[listing.start] else 6), listing.end):
            id_end = entry.start + (8 if data[entry.start] > 2 else 6)
            kinds[int.from_bytes(data[entry.start + 4 : id_end])] = data[id_end + 2 : id_end + 6]
        room = len(data)  # Items that overlap must not multiply the work.
        for item, start, end in _extents(data, parts):
            if kinds.get(item) in _EMPTY_ITEMS and room > 0:
                _overwrite(clean, start, end, *_EMPTY_ITEMS[kinds[item]])
                room -= end - start


def _extents(data: bytes, parts: dict[bytes, _Box]) -> Iterator[tuple[int, int, int]]:
    """Yield each item with where it starts and ends (§8.11.3)."""
    at = parts[b"iloc"].start

    def take(size: int) -> int:
        nonlocal at
        at += size
        if at > parts[b"iloc"].end:
            raise IndexError
        return int.from_bytes(data[at - size : at])

    version = take(4) >> 24
    (offset_size, length_size), (base_size, index_size) = divmod(take(1), 16), divmod(take(1), 16)
    id_size = 4 if version > 1 else 2
    for _ in range(take(id_size) if length_size else 0):
        item = take(id_size)
        origin = parts[b"idat"].start if version and take(2) & 15 == 1 else 0
        take(2)
        origin += take(base_size)
        for _ in range(take(2)):
            take(index_size if version else 0)
            start = origin + take(offset_size)
            yield item, start, start + take(length_size)


_FORMATS = [
    (re.compile(signature, re.DOTALL), strip)
    for signature, strip in {
        rb"\xff\xd8\xff": _jpeg,
        rb"\x89PNG\r\n\x1a\n": _png,
        rb"RIFF....WEBP": _webp,
        rb"GIF8[79]a": _gif,
        rb"II\*\0|MM\0\*": _tiff,
        # QuickTime films from before `ftyp` start with any of their other boxes.
        rb"[\0\x01]...(?:ftyp|moov|mdat|wide|free|skip|pnot)": _boxed,
    }.items()
]
