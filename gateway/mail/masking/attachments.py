"""What kind of thing an attachment is, as far as real names and addresses go."""

import codecs
from collections.abc import Collection
from pathlib import PurePosixPath

from gateway.mail import wrappers
from gateway.mail.message import Attachment

# These exist to say who the sender is, and a signature would not survive our changes anyway.
_IDENTIFYING_TYPES = frozenset(
    {
        "application/pgp-keys",
        "application/pgp-signature",
        "application/pkcs7-signature",
        "application/x-pkcs7-signature",
        "message/delivery-status",
        "message/disposition-notification",
        "text/rfc822-headers",
        "text/vnd.google.email-reaction+json",
    }
)
_IDENTIFYING_SUFFIXES = (".p7s", "signature.asc")
_IDENTIFYING_STARTS = (b"-----BEGIN PGP SIGNATURE", b"-----BEGIN PGP PUBLIC KEY")
_CALENDAR_TYPES = ("application/ics", "text/calendar", "text/x-vcalendar")
_CARD_TYPES = ("text/directory", "text/vcard", "text/x-vcard")
_WINMAIL_TYPES = ("application/ms-tnef", "application/vnd.ms-tnef")
_NOT_TEXT_STARTS = (b"PK\x03\x04", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"\xd0\xcf\x11\xe0")
_MARKUP_SUFFIXES = frozenset({".htm", ".html", ".svg", ".xhtml", ".xml"})
_TEXT_SUFFIXES = _MARKUP_SUFFIXES | {".csv", ".json", ".log", ".markdown", ".md", ".rtf", ".tsv", ".txt"}


def is_identifying(file: Attachment) -> bool:
    """Say whether it is a signature, key, visiting card, calendar entry or unopened wrapper."""
    return (
        _is_one_of(file, _IDENTIFYING_TYPES, _IDENTIFYING_SUFFIXES, _IDENTIFYING_STARTS)
        or is_calendar(file)
        or is_card(file)
        or is_winmail(file)
        or wrappers.is_smime(file.content_type, file.filename)
    )


def is_calendar(file: Attachment) -> bool:
    return _is_one_of(file, _CALENDAR_TYPES, (".ics", ".vcs"), (b"BEGIN:VCALENDAR",))


def is_card(file: Attachment) -> bool:
    return _is_one_of(file, _CARD_TYPES, (".vcard", ".vcf"), (b"BEGIN:VCARD",))


def is_winmail(file: Attachment) -> bool:
    return _is_one_of(file, _WINMAIL_TYPES, ("winmail.dat",), (wrappers.WINMAIL_START,))


def _is_one_of(
    file: Attachment, types: Collection[str], endings: tuple[str, ...], starts: tuple[bytes, ...]
) -> bool:
    return (
        file.content_type.lower() in types
        or file.filename.lower().endswith(endings)
        or file.content[:64].lstrip().startswith(starts)
    )


def is_email(attachment: Attachment) -> bool:
    """Say whether it is an email that the masker can write anew. Outlook's `.msg` is not."""
    kind = attachment.content_type.lower()
    return kind in ("message/rfc822", "message/global") or _suffix(attachment) == ".eml"


def is_maskable(attachment: Attachment) -> bool:
    """Say whether the masker can replace an address in it."""
    return is_email(attachment) or _is_text(attachment)


def is_markup(attachment: Attachment) -> bool:
    return attachment.content_type.lower().endswith(("/html", "/xml", "+xml")) or (
        _suffix(attachment) in _MARKUP_SUFFIXES
    )


def text_in(attachment: Attachment) -> tuple[str, str] | None:
    """Return a text file's text and an encoding that gives its bytes back, or None for any other file."""
    if not _is_text(attachment):
        return None
    data = attachment.content
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        likely = ["utf-32"]
    elif data.startswith(codecs.BOM_UTF16_LE) or (data[1:2] == data[3:4] == b"\0"):
        likely = ["utf-16-le"]
    elif data.startswith(codecs.BOM_UTF16_BE) or (data[0:1] == data[2:3] == b"\0"):
        likely = ["utf-16-be"]
    else:
        likely = ["utf-8"] if not data.isascii() else []
    for encoding in (*likely, attachment.charset or "utf-8", "cp1252"):
        try:
            text = data.decode(encoding)
        except (LookupError, ValueError):
            continue
        # A wrong label must not hide an address.
        if "@" in text or b"@" not in data:
            return text, encoding
    return data.decode("latin-1"), "latin-1"


def _is_text(attachment: Attachment) -> bool:
    if attachment.content.startswith(_NOT_TEXT_STARTS):  # Whatever its label says.
        return False
    kind = attachment.content_type.lower()
    labelled = kind.startswith("text/") or kind.endswith(("/json", "/rtf")) or is_markup(attachment)
    return labelled or _suffix(attachment) in _TEXT_SUFFIXES


def _suffix(attachment: Attachment) -> str:
    return PurePosixPath(attachment.filename.lower()).suffix
