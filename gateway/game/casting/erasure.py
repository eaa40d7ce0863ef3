"""Erasing a person's real details on request. Their letters stay, being the others' story too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from gateway.errors import Refusal
from gateway.game.audience.belonging import writer_of
from gateway.game.cast.members import Cast, Member, Profile
from gateway.game.cast.people import LONGEST_NAME, set_addresses
from gateway.game.casting.scrubbing import STAND_IN, Scrubber
from gateway.game.letters import held
from gateway.game.outbox.copies import mailbox_of
from gateway.game.work import Game, Work
from gateway.mail.compose import without_threading
from gateway.mail.masking.attachments import is_maskable
from gateway.mail.message import Attachment
from gateway.mail.parse import read_mail
from gateway.store import admin, erasure, letters, messages, schema, search
from gateway.store.cast import cancel_mail_to
from gateway.store.tables.cast import Person, Role
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Privacy

MOST_TYPED_NAMES = 20


def former_people(cast: Cast) -> list[tuple[Profile, list[Member]]]:
    """Return the people who have left and are not yet erased, with the parts still in their name."""
    return [
        (person, [part for part in cast.parts_of(person.id) if part.role is not Role.NPC])
        for person in cast.people.values()
        if person.emails and cast.post_of(person.id) is None
    ]


@dataclass(frozen=True)
class Preview:
    """What erasing would do. Of private mail it gives only a count."""

    person: Profile
    letters: int  # That name them.
    files: list[tuple[str, Member | None]]  # That will be deleted, each with its sender.
    private_files: int  # That other people sent, and that will be deleted.


def preview(work: Work, person_id: int, typed: Sequence[str] = ()) -> Preview:
    profile = _who_has_left(work, person_id)
    scrubber = _scrubber(work, profile, typed)
    doomed = _files_to_delete(work, scrubber)
    files = [
        (file.filename, writer_of(work, inbound.person_id))
        for inbound, file in doomed
        if inbound.privacy is Privacy.GAME
    ]
    # Typed names are not counted, or Control could search private files by trying one word after another.
    private = {
        file.content
        for inbound, file in (_files_to_delete(work, _scrubber(work, profile, ())) if typed else doomed)
        if inbound.privacy is not Privacy.GAME and inbound.person_id != person_id
    }
    naming = sum(scrubber.text(text) != text for text in erasure.game_letters(work.session))
    return Preview(profile, naming, list(dict.fromkeys(files)), len(private))


def erase(game: Game, person_id: int, actor: int | None = None, typed: Sequence[str] = ()) -> int:
    """Erase a person, and return how many attachments were deleted for naming them. New mail waits.

    `typed` are further names of theirs, which the gateway never learnt.
    """
    with game.writing(actor) as work:
        dropped = _erase(work, person_id, typed)
    # What was overwritten lingers in the database's files until they are written anew.
    schema.give_back_space(game.database)
    return dropped


def _who_has_left(work: Work, person_id: int) -> Profile:
    profile = work.cast.people.get(person_id)
    if profile is None or not profile.emails:
        raise Refusal("That person has already been erased.")
    if post := work.cast.post_of(person_id):
        raise Refusal(f"That person is still {post.name}. Mark them as departed, or recast the part, first.")
    return profile


def _scrubber(work: Work, profile: Profile, typed: Sequence[str]) -> Scrubber:
    members = work.cast.members.values()
    if len(typed) > MOST_TYPED_NAMES:
        raise Refusal(f"That is over the limit of {MOST_TYPED_NAMES} names.")
    for name in typed:
        words = search.words_of(name)
        if len("".join(words)) < 2 or len(name) > LONGEST_NAME:
            raise Refusal(f"A name has from 2 to {LONGEST_NAME} letters. Type one on each line.")
        for member in members:
            if set(words) <= set(search.words_of(member.name)):
                raise Refusal(f"Erasing “{name}” would also take {member.name}’s name out of the story.")
    return Scrubber(profile.emails_to_hide, profile.real_names, typed, [*map(mailbox_of, members)])


def _erase(work: Work, person_id: int, typed: Sequence[str]) -> int:
    cast, session = work.cast, work.session
    profile = _who_has_left(work, person_id)
    scrubber = _scrubber(work, profile, typed)
    for letter in letters.waiting_from(session, person_id):
        held.withdraw(work, letter)
    session.flush()
    cancel_mail_to(session, person_id)

    admin.forget_versions(session, admin.person_key(person_id))
    scrubber.files_to_drop = {
        digest
        for _, file, as_relayed in _files_that_show(work, scrubber)
        for digest in (sha256(file.content).hexdigest(), as_relayed)
    }
    erasure.erase_own_mail(session, person_id, profile.emails_to_hide, STAND_IN)
    erasure.forget_own_message_ids(session, person_id, without_threading)
    messages.rewrite_all(session, scrubber.message)
    erasure.rewrite_heads(session, scrubber.head)
    erasure.rewrite_excerpts(session, scrubber.excerpt)
    erasure.rewrite_text(session, scrubber.text, scrubber.word_for_word)
    search.empty(session)
    session.expire_all()

    set_addresses(work, person_id, ())
    person = session.get_one(Person, person_id)
    person.real_names, person.shown_names, person.former_emails = [], [], []
    person.time_zone, person.opt_outs, person.erased_at = None, "", work.now
    parts = " and ".join(part.name for part in cast.parts_of(person_id) if part.role is not Role.NPC)
    work.audit(f"Erased the real details of {f'the person who was {parts}' if parts else 'a former player'}.")
    return len(scrubber.dropped)


def _files_to_delete(work: Work, scrubber: Scrubber) -> list[tuple[Inbound, Attachment]]:
    """Return the attachments that name the person and cannot be edited, each with its message."""
    return [
        (work.session.get_one(Inbound, inbound_id), file)
        for inbound_id, file, _ in _files_that_show(work, scrubber)
        if not is_maskable(file)
    ]


def _files_that_show(work: Work, scrubber: Scrubber) -> Iterator[tuple[int, Attachment, str]]:
    """Yield each attachment that names the person, with its message and its digest as relayed."""
    for inbound_id, part in erasure.extracted_parts(work.session):
        found = " ".join([part["text"], *part.get("addresses", ())])
        if scrubber.text(found) != found:
            files = read_mail(messages.raw_mail(work.session, [inbound_id])[inbound_id]).content.attachments
            yield from (
                (inbound_id, file, part.get("digest", ""))
                for file in files
                if file.filename == part["filename"]
            )
