"""One character's mail as an mbox file (RFC 4155), which any mail app can import.

It holds what they were sent, as it was delivered, and what they wrote, as others got it. So it has no real
address, nothing that was held back from them, and no private mail that the person exporting may not read.
After a recast it has nothing that was the former player's own.
"""

import re
from collections.abc import Iterator
from time import asctime

from gateway import progress
from gateway.game.admin.archive import reader_of
from gateway.game.audience.belonging import is_personal, is_private
from gateway.game.audience.check import Outgoing, find_slip
from gateway.game.cast.members import NOTICES, Member
from gateway.game.notice_types import Nature
from gateway.game.outbox.copies import mailbox_of
from gateway.game.work import Work
from gateway.mail.compose import Head, compose_body, compose_head, without_threading
from gateway.mail.headers import id_line
from gateway.mail.message import Content, Mailbox
from gateway.mail.parse import read_head
from gateway.store import archive, letters
from gateway.store.archive import Kept, Reader
from gateway.store.letters import Parties
from gateway.store.messages import body_of
from gateway.store.tables.letters import Kind, Letter, Seat, Status

_FROM_LINE = re.compile(rb"^(?=>*From )", re.MULTILINE)


def mail_to_keep(work: Work, member: Member, reader: Reader | None) -> Iterator[tuple[Kept, Parties]]:
    """Yield the character's mail that may be handed to whoever has the part now, with its parties.

    Chronicles and exports are made of this. `reader` is the member of staff who is fetching it.
    """
    for kept in archive.mail_of(work.session, member.id, reader):
        if reader is None and is_private(kept.letter):
            continue
        on_it = letters.parties(work.session, kept.letter.id)
        had_it = any((one.character_id, one.person_id) == (member.id, member.person_id) for one in on_it)
        if had_it or not member.has_been_played or _is_inherited(work, member, kept):
            yield kept, on_it


def _is_inherited(work: Work, player: Member, kept: Kept) -> bool:
    """Say whether a former player's mail is story, with nothing of that person or anybody else in it."""
    letter = kept.letter
    if letter.kind is Kind.NOTICE or letter.status is not Status.SENT or is_personal(work, letter):
        return False
    # The orders desk's answers repeat whatever the former player typed to it.
    is_answer = kept.head is not None and read_head(kept.head).header("auto-submitted") == "auto-replied"
    if is_answer and not Nature.STORY.covers(work, letter):
        return False
    # An earlier release may have let private words into a story letter.
    readers = [player.person_id] if player.person_id else []
    return find_slip(work, Outgoing(Content(letter.subject, letter.text), readers)) is None


def mbox_of(work: Work, member: Member) -> Iterator[bytes]:
    """A message at a time. The command line gets no private mail, as we cannot tell who is asking."""
    reader = reader_of(work) if work.actor else None
    ids = archive.message_ids_with(work.session, member.id)
    mail = mail_to_keep(work, member, reader)
    for kept, parties in progress.counted("Exporting the mail", mail, len(ids)):
        letter = kept.letter
        references = [ids[ancestor] for ancestor in letter.ancestors if ancestor in ids]
        if kept.head and kept.seat is not Seat.FROM:
            # Their own copy was threaded by their mail app's IDs, which name their provider.
            head = without_threading(kept.head)
        else:
            head = compose_head(_head(work, letter, parties))
        threading = id_line("In-Reply-To", references[-1:]) + id_line("References", references)
        body = body_of(work.session, letter.id) or compose_body(Content("", letter.text))
        message = head + threading.encode() + body
        separator = f"From MAILER-DAEMON {asctime(letter.written_at.utctimetuple())}\n".encode()
        yield separator + _FROM_LINE.sub(b">", message.replace(b"\r\n", b"\n")) + b"\n"


def _head(work: Work, letter: Letter, parties: Parties) -> Head:
    """Make headers for a letter that the reader had no copy of: their own, or one read in a digest."""
    cast = work.cast
    sender = cast[letter.sender_id] if letter.sender_id else None
    if letter.status is Status.SENT:
        seated = [(party.seat, mailbox_of(cast[party.character_id])) for party in parties]
        to = [mailbox for seat, mailbox in seated if seat is Seat.TO]
        cc = [mailbox for seat, mailbox in seated if seat in (Seat.CC, Seat.ADDED)]
    else:
        # Bare addresses in one list, or the names would tell the unmet from the nonexistent.
        typed = [cast[party.character_id].handle for party in parties if party.seat in (Seat.TO, Seat.CC)]
        to, cc = [Mailbox("", work.game.addressing.address(h)) for h in sorted(typed + letter.unknown)], []
    gateway = Mailbox(work.game.settings.name, work.game.addressing.address(NOTICES))
    return Head(
        sender=mailbox_of(sender) if sender else gateway,
        to=to,
        cc=cc,
        subject=letter.subject,
        date=letter.written_at,
        message_id=letter.message_id,
        extra=() if letter.status is Status.SENT else (("X-Tempest-Status", letter.status),),
    )
