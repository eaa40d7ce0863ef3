"""Mail from a person that holds no letter, and the parts of a letter that cannot be relayed."""

import re
from enum import StrEnum

from gateway.mail import wrappers
from gateway.mail.headers import read_mailboxes
from gateway.mail.masking.attachments import is_calendar, is_card, is_winmail
from gateway.mail.message import Attachment, Mail


class Stub(StrEnum):
    """The values are the names that the notice's wording knows them by."""

    RECALL = "recall"
    CONFIDENTIAL = "confidential"
    ENCRYPTED = "encrypted"
    WINMAIL = "winmail"
    REDIRECT = "redirect"


_RECALL_SUBJECT = re.compile(
    r"(?:recall|rückruf|rappel|recuper|richiam|intrek|återkall|tilbakekall|tilbagekald|cancelar|odwoła|отзыв"
    r"|отозва|撤回|回收|取り消し)[^:：]{0,12}[:：]\s*(.*)",
    re.IGNORECASE,
)
_QUOTE_MARKS = "[\"“”„«»「」'‘’]"
_RECALL_WORDS = 200  # Characters, besides the subject that it quotes.
_ENCRYPTED_TYPES = ("application/pgp-encrypted", "application/x-microsoft-rpmsg-message")


def stub_kind(mail: Mail) -> Stub | None:
    files, is_blank = mail.content.attachments, not mail.content.text.strip()
    if _is_recall(mail):
        return Stub.RECALL
    if mail.header("x-gm-locker") is not None:
        return Stub.CONFIDENTIAL
    if any(file.content_type in _ENCRYPTED_TYPES or file.filename.endswith(".rpmsg") for file in files):
        return Stub.ENCRYPTED
    if is_blank and any(wrappers.is_smime(file.content_type, file.filename) for file in files):
        return Stub.ENCRYPTED
    return Stub.WINMAIL if is_blank and files and all(map(is_winmail, files)) else None


def redirected_by(mail: Mail) -> str | None:
    """Redirect, or Bounce, sends a message on under its first writer's name (RFC 5322 §3.6.6)."""
    return next((box.address for box in read_mailboxes(mail.header("resent-from") or "")), None)


def missed_files(mail: Mail) -> list[Attachment]:
    """List the files that are never relayed, although somebody attached them on purpose."""
    own = [sender.address.encode() for sender in mail.senders]
    return [
        file
        for file in mail.content.attachments
        if is_calendar(file)
        or is_winmail(file)
        or wrappers.is_smime(file.content_type, file.filename)
        # Some apps add their user's own card to every letter.
        or (is_card(file) and not any(address in file.content.lower() for address in own))
    ]


def _is_recall(mail: Mail) -> bool:
    """Outlook marks it by naming the class of the recalled message. Without that, its one sentence tells."""
    if (mail.header("x-callingtelephonenumber") or "").lower().startswith("ipm."):
        return True
    subject = _RECALL_SUBJECT.fullmatch(" ".join(mail.content.subject.split()))
    if not subject or not mail.senders:
        return False
    words = " ".join(mail.content.text.strip().partition("\n\n")[0].split())
    sender = mail.senders[0]
    names_its_writer = words.lower().startswith((sender.address, sender.name.lower() or sender.address))
    quoted = re.search(f"{_QUOTE_MARKS} ?{re.escape(subject[1])} ?{_QUOTE_MARKS}", words)
    return bool(quoted) and names_its_writer and len(words) < len(subject[1]) + _RECALL_WORDS
