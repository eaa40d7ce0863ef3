"""From a letter to its outbox rows: one body with no real identity in it, and a new head for each reader."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from gateway.errors import Refusal
from gateway.game.audience.check import (
    Outgoing,
    players_among,
    refuse_private_words,
    refuse_until_files_are_read,
)
from gateway.game.cast.members import BARE, Cast, Member, Profile
from gateway.game.outbox.threads import threaded
from gateway.game.work import Work
from gateway.mail.compose import Head, compose_body, compose_head, with_byline
from gateway.mail.masking import Identity, Masker
from gateway.mail.message import Content, Mailbox
from gateway.store import handouts, letters, messages
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Kind, Letter, Privacy, Status
from gateway.store.tables.outbox import Progress, Urgency

_NOBODY = Identity((), (), "", "")
_maskers: WeakKeyDictionary[Cast, Masker] = WeakKeyDictionary()


def masked(work: Work, content: Content) -> Content:
    """Take every real identity out of a handout or the gateway's own words."""
    return masker_of(work).mask(content, _NOBODY)


def identity_of(work: Work, voice: Member, person_id: int | None) -> Identity:
    """A writer's real details become those of the voice that they speak in."""
    return _identity(work.cast.people[person_id], voice) if person_id else _NOBODY


def in_character(work: Work, text: str) -> str:
    """Mask words that whoever is acting has typed for a notice to carry, as their letters are masked."""
    if text:
        refuse_until_files_are_read(work)
    post = work.cast.post_of(work.actor) if work.actor else None
    writer = identity_of(work, post, work.actor) if post else _NOBODY
    return masker_of(work).mask(Content("", text), writer).text.strip()


def is_for_officers_alone(work: Work, privacy: Privacy, readers: Iterable[int | None]) -> bool:
    """Such mail is not masked: a complaint may be about a real name or address, and is evidence."""
    if privacy is not Privacy.SAFETY:
        return False
    return {officer.person_id for officer in work.cast.with_role(Role.SAFETY)}.issuperset(readers)


def check_finished(work: Work, content: Content, *heads: bytes) -> None:
    if masker_of(work).leaks(content, *heads):
        raise Refusal(work.sentence("desk/unmasked"))


def masker_of(work: Work) -> Masker:
    cast = work.cast
    if cast not in _maskers:
        identities = []
        for profile in cast.people.values():
            part = cast.post_of(profile.id) or next(iter(cast.parts_of(profile.id)), None)
            partless = replace(_NOBODY, emails=profile.emails_to_hide, real_names=profile.real_names)
            identities.append(_identity(profile, part) if part else partless)
        _maskers[cast] = Masker(identities)
    return _maskers[cast]


def _identity(profile: Profile, part: Member) -> Identity:
    return Identity(profile.emails_to_hide, profile.real_names, part.name, part.address)


LOOP_HEADER = "X-Tempest-Loop"


@dataclass(frozen=True)
class Copy:
    person_id: int
    head: Head
    urgency: Urgency


def mailbox_of(member: Member) -> Mailbox:
    return Mailbox(member.name, member.address)


def loop_marker(work: Work) -> str:
    """We strip `Received`, which defeats hop counts, so our own mail carries this."""
    return hashlib.sha256(f"loop {work.cast.secret}".encode()).hexdigest()[:16]


def head_for(
    work: Work,
    letter: Letter,
    sender: Mailbox,
    to: Iterable[Member],
    cc: Iterable[Member] = (),
    extra: Iterable[tuple[str, str]] = (),
) -> Head:
    """Make a head without In-Reply-To and References, which `queue` adds for each reader."""
    fixed = work.game.settings.fixed_from
    return Head(
        sender=Mailbox(sender.name, work.game.addressing.address(BARE)) if fixed else sender,
        reply_to=sender if fixed else None,
        to=tuple(map(mailbox_of, to)),
        cc=tuple(map(mailbox_of, cc)),
        subject=letter.subject,
        date=work.now,
        message_id=letter.message_id,
        extra=((LOOP_HEADER, loop_marker(work)), *extra),
    )


def queue(
    work: Work,
    letter: Letter,
    content: Content,
    copies: Sequence[Copy],
    cleared: Collection[int] | None = None,
) -> None:
    """Queue any mail. This is the only way out, so it refuses real addresses and others' private words.

    A letter is checked for private words before it is stored. `cleared` are the readers whom that covered.
    """
    if not work.game.settings.has_domain:
        raise Refusal("The game has no address to write from yet. Set up its mail first, under Settings.")
    if letter.kind in handouts.KINDS:
        refuse_until_files_are_read(work)
    # Checked before threading, as a reader's own Message-ID may well name them, to them alone.
    subjects = {copy.head.subject for copy in copies} - {content.subject}
    if not is_for_officers_alone(work, letter.privacy, [copy.person_id for copy in copies]):
        check_finished(work, content, *(subject.encode(errors="replace") for subject in subjects))
    messages.add_body(work.session, letter, compose_body(_naming_its_writer(work, letter, content)))
    readers = {copy.person_id for copy in copies}
    try:
        # The check of a game letter covers every Control, and so those who have been added to it since.
        if cleared is None or players_among(work, readers.difference(cleared)):
            writer, is_letter = letter.person_id or work.actor or work.prompted_by, letter.kind is Kind.LETTER
            outgoing = Outgoing(
                content, readers, writer, letter.privacy, is_letter, letter.ancestors, letter.id
            )
            refuse_private_words(work, outgoing)
    except Refusal:
        if work.withheld is None:
            raise
        # A refusal would undo a whole timed job, at every tick from now on. So only this mail is closed.
        letter.status, letter.privacy = Status.REJECTED, Privacy.SAFETY
        letters.clear_parties(work.session, letter.id)
        work.withheld.append((letter, readers))
    else:
        _add_copies(work, letter, copies)


def _naming_its_writer(work: Work, letter: Letter, content: Content) -> Content:
    """When every character shares one From address, an app may show one saved name for them all."""
    if not (work.game.settings.fixed_from and letter.kind is Kind.LETTER and letter.sender_id):
        return content
    values = {"name": work.cast[letter.sender_id].name}
    return with_byline(content, work.game.wording.page("letters/byline.txt", values).strip())


def queue_more(work: Work, letter: Letter, copies: Sequence[Copy]) -> None:
    """Queue a handout for a latecomer. It was checked when it first went out."""
    assert letter.privacy is Privacy.GAME and letter.kind not in (Kind.LETTER, Kind.NOTICE, Kind.ALERT)
    _add_copies(work, letter, copies)


def _add_copies(work: Work, letter: Letter, copies: Sequence[Copy]) -> None:
    """Store one delivery for each person. Somebody who is on the letter twice gets the more urgent copy."""
    lineage = letters.lineage(work.session, letter.ancestors)
    root_id = lineage[0].message_id if lineage else None
    composed: dict[tuple[Head, tuple[str, ...]], bytes] = {}
    rows = {}
    for copy in sorted(copies, key=lambda copy: copy.urgency):
        if copy.person_id in rows:
            continue
        # Writers know their own letters by their own IDs.
        references = tuple(
            row.own_message_id if row.own_message_id and row.person_id == copy.person_id else row.message_id
            for row in lineage
        )
        if (copy.head, references) not in composed:
            composed[copy.head, references] = compose_head(threaded(copy.head, references, root_id))
        rows[copy.person_id] = {
            "letter_id": letter.id,
            "person_id": copy.person_id,
            "urgency": copy.urgency,
            "progress": Progress.QUEUED,
            "queued_at": work.now,
            "head": composed[copy.head, references],
        }
    letters.add_deliveries(work.session, list(rows.values()))
