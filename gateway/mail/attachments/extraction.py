"""The text inside a letter's attachments, read by a child process under time and memory limits.

Never raises. Every attachment gets an answer, and one that could not be read says why. The exceptions are
signatures, visiting cards and calendar entries, which are never relayed.
"""

import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from html import unescape
from urllib.parse import unquote_to_bytes

from gateway.mail import message
from gateway.mail.attachments.child import Job, ask_child, ocr_available
from gateway.mail.attachments.extracted import EMBEDDED, Extracted, Holds
from gateway.mail.headers import decode_base64
from gateway.mail.masking.attachments import is_identifying
from gateway.mail.message import Attachment, Content, Mail, OverLimit
from gateway.mail.metadata.stripping import without_metadata
from gateway.mail.parse import is_email, read_mail

DATA_URL = re.compile(r"""(["'(=])\s{0,20}data:(image/[\w.+-]{1,40})([^,"'<>]{0,100}),""", re.I)
URL_ENDS = {'"': re.compile('"'), "'": re.compile("'"), "(": re.compile(r"\)"), "=": re.compile(r"[\s>]")}
NOT_STRIPPED = "Its author's details could not be taken out."
# How these are read depends on nothing but their bytes. Other files are quick to read again.
WORTH_REMEMBERING = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:avi|hei)|PK\x03\x04", re.S
)

# Given the digests of files, it returns any earlier readings of them.
Recall = Callable[[Collection[str]], Mapping[str, Extracted]]


def needs_extraction(mail: Mail) -> bool:
    relayed = any(not is_identifying(file) for file in mail.content.attachments)
    return relayed or bool(DATA_URL.search(mail.content.html or ""))


def extract(mail: Mail, recall: Recall = lambda _: {}) -> list[Extracted]:
    """Return what a reader would find in each file, once its metadata is gone. No file is read twice."""
    files = [(place, *_as_relayed(file)) for place, file in files_of(mail.content)]
    digests = [sha256(file.content).hexdigest() for _, file, _ in files]
    keys = [
        digest if WORTH_REMEMBERING.match(file.content) else str(number)
        for number, (digest, (_, file, _)) in enumerate(zip(digests, files, strict=True))
    ]
    known = {key: found for key, found in recall(set(keys) & set(digests)).items() if not found.unreadable}
    new = {key: file for key, (_, file, _) in zip(keys, files, strict=True) if key not in known}
    known |= zip(new, extract_files(list(new.values())), strict=True)
    return [
        replace(
            known[key],
            place=place,
            filename=file.filename,
            digest=digest,
            unreadable=known[key].unreadable or ("" if stripped else NOT_STRIPPED),
        )
        for key, digest, (place, file, stripped) in zip(keys, digests, files, strict=True)
    ]


def _as_relayed(file: Attachment, depth: int = 0) -> tuple[Attachment, bool]:
    """Return the file without its metadata, and whether that could be taken out."""
    if is_email(file) and depth < message.MAX_ATTACHED_DEPTH:
        # The masker writes an email anew, and will ask for the files inside.
        with suppress(OverLimit):
            inside = files_of(read_mail(file.content).content)
            stripped = [_as_relayed(inner, depth + 1)[1] for _, inner in inside]
            return file, all(stripped)
    clean = without_metadata(file.content)
    return (file, False) if clean is None else (replace(file, content=clean), True)


def files_of(content: Content) -> list[tuple[int, Attachment]]:
    """List the attachments and the pictures embedded in the HTML, each with its place."""
    files = [(place, file) for place, file in enumerate(content.attachments) if not is_identifying(file)]
    page, position = content.html or "", 0
    while url := DATA_URL.search(page, position):
        if len(files) > 2 * message.MAX_PARTS:  # An image that cannot be opened stands for all the rest.
            return [*files, (EMBEDDED, Attachment("further embedded pictures", "image/png", b"?"))]
        end = URL_ENDS[url[1]].search(page, url.end())
        position = end.start() if end else len(page)
        data = unquote_to_bytes(unescape(page[url.end() : position]))
        data = decode_base64(data) if "base64" in url[3].lower() else data
        files.append((EMBEDDED, Attachment("embedded picture", url[2].lower(), data, inline=True)))
    return files


def extract_files(
    files: Sequence[Attachment],
    *,
    seconds: float = message.FILE_SECONDS,
    ocr_seconds: float = message.OCR_SECONDS,
    memory: int = message.EXTRACTION_MEMORY_BYTES,
    ocr: bool = True,
) -> list[Extracted]:
    """Read each file, in order. Each has its own time, so that none can hide behind a slow one.

    Only pictures share theirs. The smallest go first, which puts screenshots before photographs.
    """
    ocr_until = time.monotonic() + ocr_seconds if ocr and ocr_available() else None
    waiting = sorted(range(len(files)), key=lambda number: len(files[number].content))
    results: dict[int, Extracted] = {}
    slow = f"Reading it took longer than the limit of {seconds:g} seconds."
    large = f"It is damaged, or needs more than the limit of {memory // message.MEGABYTE:,} MB of memory."
    while waiting:
        left = None if ocr_until is None else max(0, ocr_until - time.monotonic())
        batch = [files[number] for number in waiting]
        try:
            answers, timed_out = ask_child(Job.READ, batch, seconds=seconds, ocr_seconds=left, memory=memory)
        except OSError as error:
            reason = f"The program that reads attachments could not start: {error.strerror}."
            results |= {number: _unread(number, files[number], reason) for number in waiting}
            break
        for kind, *findings in answers:
            number = waiting.pop(0)
            results[number] = Extracted(number, files[number].filename, Holds(kind), *findings)
        if waiting:
            # The child died on this one. The rest get a fresh child.
            number = waiting.pop(0)
            results[number] = _unread(number, files[number], slow if timed_out else large)
    return [results[number] for number in range(len(files))]


def _unread(place: int, file: Attachment, reason: str) -> Extracted:
    kind = Holds.IMAGE if file.content_type.startswith("image/") else Holds.OTHER
    return Extracted(place, file.filename, Holds.EMAIL if is_email(file) else kind, "", reason)
