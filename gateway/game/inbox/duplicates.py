"""Copies of one message. Mail servers deliver one for each alias, split recipients, and send again."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from gateway.game.inbox import waiting
from gateway.game.letters.drafts import new_draft
from gateway.game.letters.recipients import Message
from gateway.game.letters.relay import send_or_hold
from gateway.game.letters.to_groups import seat_members
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.message import Mail
from gateway.mail.quoting.lines import without_spacing
from gateway.store import inbox, letters
from gateway.store.tables.inbox import UNREAD, Fate, Inbound, Wait
from gateway.store.tables.letters import Kind, Letter, Seat

ANOTHER_COPY = Outcome(Fate.IGNORED, "It is another copy of a message that has been dealt with.")


def letter_identity(person_id: int, mail: Mail) -> str:
    """Return a digest that all copies share. Raw bytes differ, and a Message-ID may be missing or reused."""
    content = mail.content
    label = mail.message_id or f"{mail.header('date')} {mail.to} {mail.cc}"
    digest = hashlib.sha256()
    # Some apps send the same "view this in HTML" as the text of every message.
    rich = (segment.text for segment in mail.html_segments)
    for part in (str(person_id), label, content.subject, content.text, *rich):
        digest.update(without_spacing(part).encode() + b"\0")
    for attachment in content.attachments:
        digest.update(attachment.content)
    return digest.hexdigest()[:32]


def drop_later_copy(work: Work, message: Message) -> Outcome | None:
    """Ignore a later copy of a message, unless it adds a Bcc reader, who is then sent the letter."""
    inbound = message.inbound
    identity = letter_identity(inbound.person_id or 0, message.mail)
    earlier = inbox.copies(work.session, identity)
    if not earlier:
        inbound.identity, inbound.waits_for = identity, None
    if not earlier or inbound in earlier:
        return None

    blind = {handle for handle, seat in message.seats.items() if seat is Seat.BCC}
    if blind and (unread := [copy for copy in earlier if copy.fate in UNREAD]):
        reason = "It waits for an earlier copy."
        return waiting.wait(
            inbound, Wait.EARLIER_COPY, reason, until=unread[-1].not_before, behind=unread[-1].id
        )
    made = _letters_made_from(work, earlier)
    for letter in made:
        blind -= {*letter.unknown, *letter.groups}
        blind -= {work.cast[party.character_id].handle for party in letters.parties(work.session, letter.id)}
    if not blind or not made:
        inbound.privacy = earlier[0].privacy
        return ANOTHER_COPY

    whole = new_draft(work, message)
    seats, groups = seat_members(work, message.writer, whole.voice, dict.fromkeys(sorted(blind), Seat.BCC))
    draft = replace(whole, seats=seats, groups=groups, copy_of=made[0].id, outside=())
    if outcome := waiting.wait_for_attachments(work, draft):
        return outcome
    inbound.identity = identity
    return send_or_hold(work, draft)


def _letters_made_from(work: Work, copies: Sequence[Inbound]) -> list[Letter]:
    made = [work.session.get_one(Letter, copy.letter_id) for copy in copies if copy.letter_id]
    return [letter for letter in made if letter.kind is Kind.LETTER]
