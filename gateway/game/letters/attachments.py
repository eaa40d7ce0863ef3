"""What has been read from the files of a letter, and which of them would give a person away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gateway.game.outbox.copies import masker_of
from gateway.game.work import Work
from gateway.mail.attachments.extracted import EMBEDDED, Extracted, Holds
from gateway.mail.masking.attachments import is_maskable
from gateway.mail.message import Attachment, Content, Mail
from gateway.mail.metadata.stripping import without_metadata
from gateway.store import inbox
from gateway.store.tables.inbox import Inbound
from policies.letter import TellingFile


def extracted_from(work: Work, inbound: Inbound) -> list[Extracted] | None:
    """Return the text of the attachments, or None if they have yet to be read."""
    parts = inbox.parts_of(work.session, inbound.id)
    return None if parts is None else [stored_part(part) for part in parts]


def still_attached(
    extracted: Sequence[Extracted] | None, before: Mail, after: Mail
) -> list[Extracted] | None:
    """Return what was read from the files that a trim has left, numbered by their new places."""
    if extracted is None:
        return None
    kept = {id(file): place for place, file in enumerate(after.content.attachments)}
    places = {old: kept[id(file)] for old, file in enumerate(before.content.attachments) if id(file) in kept}
    if after.content.html:
        places[EMBEDDED] = EMBEDDED
    return [replace(part, place=places[part.place]) for part in extracted if part.place in places]


def telling_files(
    work: Work, content: Content, extracted: Sequence[Extracted], person_id: int | None
) -> Iterator[TellingFile]:
    """Yield the files that would give somebody away, and that the masker cannot mend."""
    names = work.cast.people[person_id].real_names if person_id else ()
    for file in extracted:
        owners = masker_of(work).owners_in(" ".join(file.addresses))
        for owner in sorted(owners, key=lambda owner: owner.name):
            own = person_id is not None and owner.emails == work.cast.people[person_id].emails_to_hide
            yield TellingFile(file.place, file.filename, owner.name, own)
        if file.unreadable and file.place >= 0 and _bears_a_name(content.attachments[file.place], names):
            yield TellingFile(file.place, file.filename, None, own=True)


def _bears_a_name(file: Attachment, names: Sequence[str]) -> bool:
    """A file that cannot be opened, such as an old Word file, still has its author."""
    data = b"" if is_maskable(file) else without_metadata(file.content) or file.content
    full_names = [name for name in names if " " in name]
    return any(
        name.encode(encoding, "replace") in data
        for name in full_names
        for encoding in ("utf-8", "cp1252", "utf-16-le")
    )


def stored_part(part: dict[str, Any]) -> Extracted:
    return Extracted(**{**part, "kind": Holds(part["kind"])})
