"""The record of who has been given which text or file. A file is known by the digest of its content."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.mail.attachments.extracted import Extracted, Holds
from gateway.mail.message import Attachment, Mail, Section
from gateway.mail.metadata.stripping import without_metadata
from gateway.mail.quoting.trimming import picture_sections
from gateway.store import disclosure as index
from gateway.store import fingerprints
from gateway.store.archive import copies_of, parties_on
from gateway.store.tables.letters import Letter
from gateway.store.tables.outbox import Progress
from policies.disclosure.circulation import Holder, Origin, Text
from policies.disclosure.exposure import Sender, secret_among
from policies.disclosure.indexing import Traced, new_words, prints_to_look_up, shared_words
from policies.disclosure.tracing import find_matches, is_courtesy, sift, stretches
from policies.disclosure.words import SURE_RUN, Excerpt, Page, Words, count_words
from policies.letter import File, Form, Layer, Part, PassedFile, Provenance, Recipient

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
        # A file beside a forward may be the sender's own, so its readers must not be free to pass it on.
        if found.digest and not familiar and (texts or layer is None or layer.is_own):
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


__all__ = ["Origin", "Sighting", "holder", "mark_public", "record", "register", "trace", "who_has_seen"]


@dataclass(frozen=True)
class Sighting:
    """A delivery that first took some of a passage to somebody."""

    text_id: int
    letter_id: int | None
    origin: Origin
    title: str
    public: bool
    author: Member | None
    readers: list[Member]  # Staff aside.
    missed: list[Member]  # It was meant for them too, but their copy did not arrive.
    words: int
    excerpt: Excerpt  # From the passage asked about.


def register(
    work: Work,
    text: str,
    origin: Origin,
    title: str,
    *,
    audience: Sequence[Member] = (),
    region: str | None = None,
    letter: Letter | None = None,
    files: Sequence[Attachment] = (),
    together: bool = False,
) -> int:
    """Record a text and files that the gateway gives out, and return its id.

    Nobody in `audience` knows who else has it, unless they got it `together`. A region's audience is
    whoever belongs to it at the time.
    """
    ids = frozenset(member.id for member in audience)
    named = ids if together else frozenset()
    delivery = Text(0, origin, title, None, named, ids - named, region, public=origin is Origin.PUBLIC)
    traced = trace(work, [Part.of([(Layer.NEW, text)])])
    return record(work, traced, delivery, audience, letter, digests_of(files))


def mark_public(work: Work, text_id: int) -> None:
    """From now on anybody may quote this text to anybody."""
    title = index.make_public(work.session, text_id)
    if title is None:
        raise Refusal("There is no such text to make public.")
    work.audit(f"Marked as public: {title}")


def who_has_seen(work: Work, passage: str) -> list[Sighting]:
    """Return each matching text with its readers, oldest first."""
    part = Part.of([(Layer.ASIDE, passage)])
    carried: dict[Text, set[int]] = {}
    for start, end, carriages in trace(work, [part])[0].stretches:
        for carriage in carriages:
            carried.setdefault(carriage.carrier, set()).update(range(start, end))
    if not carried and len(part.words) < SURE_RUN:
        raise Refusal(f"Give at least {SURE_RUN} words in a row, as they were written.")
    letters = index.letters_behind(work.session, [text.id for text in carried])
    characters = [member for member in work.cast.members.values() if not member.is_staff]
    lost = _undelivered(work, [letter_id for letter_id in letters.values() if letter_id])
    meant_for = {
        text: [one for one in characters if text.reached(holder(one)) and one.id != text.author]
        for text in carried
    }
    page = Page(passage)
    return [
        Sighting(
            text_id=text.id,
            letter_id=letters[text.id],
            origin=text.origin,
            title=text.title,
            public=text.public,
            author=work.cast[text.author] if text.author else None,
            readers=[one for one in meant_for[text] if (letters[text.id], one.id) not in lost],
            missed=[one for one in meant_for[text] if (letters[text.id], one.id) in lost],
            words=count_words([part.words[position] for position in positions]),
            excerpt=page.excerpt(min(positions), max(positions) + 1),
        )
        for text, positions in sorted(carried.items(), key=lambda item: item[0].id)
    ]


def _undelivered(work: Work, letter_ids: Collection[int]) -> set[tuple[int | None, int]]:
    """Pair each letter with its players for whom no copy has gone or is queued, before or since a recast."""
    going: dict[tuple[int, int | None], list[bool]] = defaultdict(list)
    for copy in copies_of(work.session, letter_ids):
        is_going = copy.progress in (Progress.SENT, Progress.QUEUED, Progress.ENCLOSED)
        going[copy.letter_id, copy.person_id].append(is_going)
    lost: set[tuple[int | None, int]] = set()
    for party in parties_on(work.session, letter_ids):
        member = work.cast[party.character_id]
        copies = going[party.letter_id, party.person_id] + going[party.letter_id, member.person_id]
        if member.is_player and copies and not any(copies):
            lost.add((party.letter_id, member.id))
    return lost


def holder(member: Member) -> Holder:
    return Holder(member.id, member.region)


def trace(work: Work, parts: Sequence[Part], settled: Words = ()) -> list[Traced]:
    """Find the earlier texts that these parts repeat. A whole quote of `settled` need not be looked up."""
    prints = [prints_to_look_up(part, settled) for part in parts]
    entries = fingerprints.find(work.session, {key for some in prints for key, _, _ in some})
    finds = [sift(some, entries) for some in prints]
    sources = index.sources_with(work.session, {text_id for found in finds for text_id in found.seeds})
    traced = []
    for part, some, found in zip(parts, prints, finds, strict=True):
        matches = [
            pair
            for pair in find_matches(part.words, found, sources)
            if not is_courtesy(part, *pair, found.stock)
        ]
        traced.append(Traced(part, found.unspent(some), matches, stretches(matches)))
    return traced


def record(
    work: Work,
    traced: Sequence[Traced],
    delivery: Text,
    parties: Sequence[Member],
    letter: Letter | None,
    files: Collection[str] = (),
) -> int:
    body, prints = new_words(traced)
    text_id = index.add_text(work.session, delivery, body, letter.id if letter else None)
    fingerprints.add(work.session, text_id, prints)
    index.add_sharings(work.session, text_id, shared_words(traced, delivery, list(map(holder, parties))))
    index.add_files(work.session, text_id, files)
    return text_id
