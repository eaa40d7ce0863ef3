"""Every message that came in, as staff may see it, and what Control can do with one that went nowhere."""

from collections.abc import Collection
from dataclasses import dataclass

from gateway.errors import Refusal
from gateway.game.admin.archive import Missing, reader_of
from gateway.game.audience.belonging import writer_of
from gateway.game.cast.members import Member
from gateway.game.letters.privacy import by_machine
from gateway.game.letters.recipients import believe
from gateway.game.work import Work
from gateway.mail.message import MAX_MESSAGE_BYTES, Content, Mail, OverLimit
from gateway.mail.parse import read_head, read_mail
from gateway.store import archive
from gateway.store.archive import Page
from gateway.store.messages import body_of, raw_mail
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import STRANDED, UNREAD, Fate, Inbound
from gateway.store.tables.letters import Letter, Privacy

PAGE = 50


@dataclass(frozen=True)
class Message:
    inbound: Inbound
    writer: Member | None  # Whom it is, or claims to be, from.

    @property
    def subject(self) -> str:
        return self.inbound.subject or ("(not read yet)" if self.inbound.fate in UNREAD else "(no subject)")

    @property
    def sender_name(self) -> str:
        return self.writer.name if self.writer else self.inbound.envelope_from or "An unknown sender"

    @property
    def waits(self) -> bool:
        return self.inbound.fate in STRANDED

    @property
    def too_large(self) -> bool:
        return self.inbound.size > MAX_MESSAGE_BYTES

    @property
    def from_stranger(self) -> bool:
        return self.inbound.fate is Fate.IGNORED and self.inbound.person_id is None


def messages(
    work: Work,
    fates: Collection[Fate] = (),
    person_id: int | None = None,
    before: int | None = None,
    *,
    except_from: Collection[int] = (),
) -> Page[Message]:
    page = archive.arrivals(work.session, reader_of(work), fates, person_id, before, PAGE, except_from)
    return Page([Message(row, writer_of(work, row.person_id)) for row in page.items], page.next)


def count_waiting(work: Work, except_from: Collection[int] = ()) -> int:
    return archive.count_stranded(work.session, reader_of(work), except_from)


def open_message(work: Work, inbound_id: int) -> Message:
    inbound = archive.arrival(work.session, reader_of(work), inbound_id)
    if inbound is None:
        raise Missing("There is no such message.")
    return Message(inbound, writer_of(work, inbound.person_id))


def as_it_came(work: Work, message: Message) -> Mail | None:
    """Return the mail as it arrived, or None if Control may not read its words here.

    Unread mail and second copies may be Tap Outs, and a bounce may quote private mail or a sign-in link.
    """
    inbound = message.inbound
    is_copy = inbound.fate is Fate.IGNORED and inbound.person_id and inbound.identity is None
    mail = None if inbound.fate in UNREAD or is_copy else _raw_mail(work, inbound.id)
    return None if mail is None or by_machine(work, inbound, mail) else mail


def content_of(work: Work, letter: Letter) -> Content:
    """Return a letter's HTML and files too: as it was sent, or as it arrived if it never went."""
    body = body_of(work.session, letter.id)
    mail = _read(body) if body else _raw_mail(work, letter.inbound_id) if letter.inbound_id else None
    return mail.content if mail else Content(letter.subject, letter.text)


def _raw_mail(work: Work, inbound_id: int) -> Mail | None:
    raw = raw_mail(work.session, [inbound_id]).get(inbound_id)
    return _read(raw) if raw else None


def _read(raw: bytes) -> Mail:
    try:
        return read_mail(raw)
    except OverLimit:
        return read_head(raw)


def retry(work: Work, inbound_id: int) -> None:
    """Process a message again, as after mending the cast."""
    inbound = _stranded(work, inbound_id, to_go_ahead=True)
    inbound.fate, inbound.reason, inbound.identity, inbound.submitted = Fate.NEW, "", None, False
    _audit(work, inbound, "Retried")


def vouch(work: Work, inbound_id: int, writer: Member) -> None:
    """Take Control's word for who wrote a message. Its orders count from when it first arrived."""
    inbound = _stranded(work, inbound_id, to_go_ahead=True)
    if writer.person_id is None or writer.role is Role.NPC:
        raise Refusal(f"Choose a player or a Control: nobody writes in as {writer.name}.")
    if writer.is_staff and work.actor != writer.person_id:
        raise Refusal(f"Only {writer.name} can vouch for their own mail.")
    believe(inbound, writer.person_id, "Control vouched for it")
    _audit(work, inbound, f"Vouched that {writer.name} wrote")


def set_aside(work: Work, inbound_id: int, reason: str = "") -> None:
    inbound = _stranded(work, inbound_id)
    inbound.fate, inbound.reason = Fate.IGNORED, f"Control set it aside. {reason}".strip()
    _audit(work, inbound, "Set aside")


def _stranded(work: Work, inbound_id: int, *, to_go_ahead: bool = False) -> Inbound:
    message = open_message(work, inbound_id)
    # One that was ignored as a stranger's may be a player's after all.
    if not (message.waits or message.from_stranger):
        raise Refusal(f"That message is not waiting for Control: it is marked “{message.inbound.fate}”.")
    # Only the head of an oversized fetched message is kept, and would go out as an empty letter.
    if to_go_ahead and message.too_large:
        raise Refusal("That message is too large to go ahead. Its writer must send a smaller one.")
    return message.inbound


def _audit(work: Work, inbound: Inbound, deed: str) -> None:
    work.audit(f"{deed} message {inbound.id}.", safety=inbound.privacy is not Privacy.GAME)
