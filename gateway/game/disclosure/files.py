"""Pictures and files as secrets. Each is known by the digest of its content, once its metadata is gone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from gateway.game.work import Work
from gateway.mail.attachments.extraction import Extracted, Holds
from gateway.mail.message import Attachment, Mail, Section
from gateway.mail.metadata.stripping import without_metadata
from gateway.mail.quoting.trimming import picture_sections
from gateway.store import disclosure as index
from policies.disclosure.exposure import Sender, secret_among
from policies.letter import File, Form, Layer, PassedFile, Provenance, Recipient

FORMS = {
    Holds.EMAIL: Form.EMAIL,
    Holds.DOCUMENT: Form.DOCUMENT,
    Holds.IMAGE: Form.PICTURE,
    Holds.LOGO: Form.LOGO,
    Holds.OTHER: Form.OTHER,
}
LAYERS = {
    Section.NEW: Layer.NEW,
    Section.SIGNATURE: Layer.ASIDE,
    Section.BOILERPLATE: Layer.BOILERPLATE,
    Section.QUOTED: Layer.HISTORY,
    Section.FORWARDED: Layer.FORWARD,
}


@dataclass(frozen=True)
class ExaminedFiles:
    files: Sequence[File]
    passed: Sequence[PassedFile]
    new: frozenset[str]  # The digests of those that are new to the sender or to some reader.
    own: frozenset[str]  # Those that the sender has attached, and that nobody else sent first.
    digests: Mapping[int, str]  # By place.


def digests_of(files: Iterable[Attachment]) -> set[str]:
    return {sha256(without_metadata(file.content) or file.content).hexdigest() for file in files}


def examine_files(
    work: Work, mail: Mail, extracted: Sequence[Extracted], sender: Sender, readers: Sequence[Recipient]
) -> ExaminedFiles:
    carriers = index.carriers_of_files(work.session, {found.digest for found in extracted if found.digest})
    sections = picture_sections(mail.content) if extracted else {}
    files, passed, new, own = [], [], set(), set()
    for found in extracted:
        texts = carriers.get(found.digest, [])
        familiar = bool(texts) and all(
            any(text.tells(sender.voice, reader.holder) for text in texts) for reader in readers
        )
        files.append(file := File(found.place, found.filename, FORMS[found.kind], found.unreadable, familiar))
        layer = LAYERS[sections[found.place]] if found.place in sections else None
        is_carried_along = mail.forward if layer is None else not layer.is_own
        # Quoting a picture that the gateway has no record of does not make it the sender's.
        if found.digest and not familiar and (texts or not is_carried_along):
            new.add(found.digest)
        if found.digest and not is_carried_along and (not texts or texts[0].is_by(sender.voice)):
            own.add(found.digest)
        # Control may give a file to anybody. Only one that came with a quote or a forward can be a slip.
        may_be_secret = texts and (is_carried_along or not sender.control)
        secret = secret_among(texts, sender, readers) if may_be_secret else None
        # To hold a file that the sender was never given would tell them that it is somebody's secret.
        if secret and secret.given_as:
            source = texts[secret.delivery]
            passed.append(
                PassedFile(file, Provenance(secret.given_as, source.title, source.id), secret.readers, layer)
            )
    digests = {found.place: found.digest for found in extracted}
    return ExaminedFiles(files, passed, frozenset(new), frozenset(own), digests)
