"""Which letter a message answers, where a new letter goes, and the subject tag on Control's copies."""

import hashlib
import hmac
import html
import re
import secrets
from collections.abc import Collection, Sequence
from dataclasses import replace

from gateway.game.cast.members import NOTICES, Member
from gateway.game.work import Work
from gateway.mail.compose import Head
from gateway.mail.message import Mail
from gateway.mail.subjects import Prefix, bare_subject, outer_prefix
from gateway.store import letters
from gateway.store.prepared import insert_now
from gateway.store.tables.letters import Kind, Letter, Privacy, Seat, Status, Thread

_BRACKETS = re.compile(r" ?\[([^\[\]]{1,2000})\]")
_SPACING = re.compile(r"<[^<>]*>|[>\s]")


def without_tags(work: Work, mail: Mail, thread_tag: str) -> Mail:
    """Drop tags from the subject and from quoted headers. `thread_tag` may name somebody since renamed."""
    content = mail.content
    written = _listings(mail.new_text) - _listings(content.subject) - _listings(thread_tag)
    cleaned = replace(
        content,
        subject=untagged(work, content.subject, thread_tag),
        text=untagged(work, content.text, thread_tag, written),
        html=content.html and untagged(work, content.html, thread_tag, written),
    )
    return replace(mail, content=cleaned)


def untagged(work: Work, text: str, thread_tag: str = "", keep: Collection[str] = ()) -> str:
    if "[" not in text:
        return text
    names = {_listing(member.name) for member in work.cast.members.values()} | _listings(thread_tag)
    # A name may itself hold a comma.
    pieces = {piece for name in names for piece in name.split(",")}

    def drop(match: re.Match[str]) -> str:
        listing = _listing(match[1])
        return "" if listing not in keep and pieces.issuperset(listing.split(",")) else match[0]

    return _BRACKETS.sub(drop, text)


def _listings(text: str) -> set[str]:
    return {_listing(inside) for inside in _BRACKETS.findall(text)}


def _listing(inside: str) -> str:
    """Return a tag's names in one form, however a mail app has wrapped, quoted or escaped them."""
    return _SPACING.sub("", html.unescape(inside))


KEPT_ANCESTORS = 10
READ_REFERENCES = 30
_SERVER_TAG = re.compile(r"^\[[^\[\]]{1,40}\]")  # Such as "[External]".


# Some providers replace Message-ID but leave References alone, so each copy also has a mark there, made from
# its ID. It is not the ID itself, since a mail that refers to itself falls out of its thread (RFC 5256 §3).
_MARK = "<copy."


def mark_of(message_id: str) -> str:
    return _MARK + message_id.removeprefix("<")


def threaded(head: Head, earlier: Sequence[str], root_id: str | None) -> Head:
    """Place a copy below the `earlier` IDs, unless its head already names what it answers.

    References opens with the mark of the thread's first letter, which is all that its copies share once
    their IDs are replaced. It ends with the copy's own mark and then the parent (RFC 5322 §3.6.4).
    """
    if head.in_reply_to:
        earlier = head.references
    elif root_id:
        earlier = (mark_of(root_id), *earlier)
    references = (*earlier[:-1], mark_of(head.message_id), *earlier[-1:])
    return replace(head, in_reply_to=earlier[-1] if earlier else None, references=references)


def mentioned_ids(mail: Mail) -> list[str]:
    """List the IDs that a message refers to, the likeliest parent first."""
    references = _references(mail)
    references = [*references[-READ_REFERENCES:][::-1], *references[:1]]
    return [mail.in_reply_to, *references] if mail.in_reply_to else references


def _references(mail: Mail) -> list[str]:
    """Read References with each mark turned back into an ID, and the last one moved after its parent."""
    ids = list(mail.references)
    marks = [at for at, each in enumerate(ids) if each.startswith(_MARK)]
    if marks:
        ids.insert(marks[-1] + 1, ids.pop(marks[-1]))
    return [each.replace(_MARK, "<") for each in ids]


def find_parent(work: Work, mail: Mail, writer: Member) -> Letter | None:
    ids = mentioned_ids(mail)
    found = sorted(letters.named(work.session, ids, writer.person_id), key=lambda letter: -letter.id)
    for message_id in ids:
        for letter in found:
            if letter.is_named_by(message_id) and _had(work, writer, letter):
                if message_id == ids[0] or NOTICES not in _handles(work, mail):
                    return letter
                # The provider overwrote our notice's ID, and what is left names the letter above it.
                return _parent_by_subject(work, mail, writer) or letter
    return _parent_by_subject(work, mail, writer)


def surely_answers(work: Work, mail: Mail, parent: Letter) -> bool:
    """Say whether this is the very letter that was answered, and not only the likeliest."""
    if parent.is_named_by(mail.in_reply_to):
        return True
    # With its Message-ID overwritten, a letter is the last of ours in References. That could still be the one
    # above it, if a mail app has shortened the list, so the reply must also go to its sender.
    last = next((one for one in reversed(_references(mail)) if one != mail.in_reply_to), None)
    sender = work.cast[parent.sender_id].handle if parent.sender_id else None
    return last == parent.message_id and (sender is None or sender in _handles(work, mail))


def _had(work: Work, writer: Member, letter: Letter) -> bool:
    if letter.person_id == writer.person_id:
        return True
    if letter.status is not Status.SENT:
        return False
    if writer.is_staff and letter.privacy is Privacy.GAME:
        return True
    parties = letters.parties(work.session, letter.id)
    if any(party.person_id == writer.person_id for party in parties):
        return True
    # Whoever takes over a character inherits its game mail, and none of its private mail.
    return letter.privacy is Privacy.GAME and any(party.character_id == writer.id for party in parties)


def _parent_by_subject(work: Work, mail: Mail, writer: Member) -> Letter | None:
    """Find the answered letter by its subject, since some mail apps send `Re:` and no IDs."""
    if mail.forward or outer_prefix(mail.content.subject) is Prefix.NONE:
        return None
    subject = untagged(work, bare_subject(mail.content.subject)).strip()
    readers = [writer.id, *(part.id for part in work.cast.parts_of(writer.person_id or 0) if part.active)]
    subjects = {bare_subject(mail.content.subject), subject, bare_subject(_SERVER_TAG.sub("", subject))} - {
        ""
    }
    handles = _handles(work, mail)
    candidates = letters.sent_under_subject(work.session, readers, subjects)
    candidates = [
        letter for letter in candidates if letter.privacy is Privacy.GAME or _had(work, writer, letter)
    ]
    for letter in candidates:
        if letter.sender_id and work.cast[letter.sender_id].handle in handles:
            return letter
        if letter.kind in (Kind.NOTICE, Kind.ALERT) and NOTICES in handles:
            return letter
    # Failing that, it follows up a letter of the writer's own. If in doubt, the private one.
    own = [one for one in candidates if one.sender_id in readers and handles & _written_to(work, one)]
    return min(own, key=lambda letter: letter.privacy is Privacy.GAME, default=None)


def _written_to(work: Work, letter: Letter) -> set[str | None]:
    parties = letters.parties(work.session, letter.id)
    return {work.cast[party.character_id].handle for party in parties if party.seat in (Seat.TO, Seat.CC)}


def _handles(work: Work, mail: Mail) -> set[str | None]:
    return {work.game.addressing.handle(mailbox.address) for mailbox in mail.to}


def thread_to_join(work: Work, parent: Letter | None, kind: Kind, privacy: Privacy) -> Thread | None:
    """Private mail never shares a thread with game mail, nor the gateway's notices with letters."""
    if parent is None or parent.privacy is not privacy or kind in (Kind.NOTICE, Kind.ALERT):
        return None
    thread = work.session.get_one(Thread, parent.thread_id)
    return thread if thread.kind in (kind, Kind.LETTER) else None


def file_letter(
    work: Work, letter: Letter, parent: Letter | None, thread: Thread | None, answering: Mail | None = None
) -> Thread:
    """Give a new letter its ID and its place, in this thread or a new one, and store it."""
    if thread is None:
        thread = Thread(
            kind=letter.kind,
            subject=bare_subject(letter.subject),
            privacy=letter.privacy,
            tag="",
            last_at=work.now,
        )
        insert_now(work.session, thread)
    thread.last_at = work.now
    letter.thread_id = thread.id
    with work.session.no_autoflush:
        letter.message_id = _new_message_id(work, letter, answering)
        letter.turn = work.turn
    letter.written_at = work.now
    letter.parent_id = parent.id if parent else None
    line = [*parent.ancestors, parent.id] if parent else []
    letter.ancestors = line[:1] + line[1:][-KEPT_ANCESTORS:]
    insert_now(work.session, letter)
    return thread


def _new_message_id(work: Work, letter: Letter, answering: Mail | None) -> str:
    """Unguessable without the game's secret, because knowing a notice's ID proves that one received it.

    The same mail, read again after a restore, leads to the same IDs: readers' apps then show it once, and
    their answers still find it. Other words get another ID, or those apps would hide a new roll.
    """
    cause = (answering.message_id if answering else letter.own_message_id) or secrets.token_hex(16)
    words = hashlib.sha256(letter.text.encode(errors="replace")).hexdigest()
    facts = ascii((cause, letter.person_id, letter.purpose, letter.subject, words))
    repeats = 0
    while True:
        seal = hmac.new(work.cast.secret.encode(), f"message {repeats} {facts}".encode(), "sha256")
        message_id = f"<{seal.hexdigest()[:32]}@{work.game.settings.domain}>"
        if not letters.id_is_taken(work.session, message_id):
            return message_id
        repeats += 1
