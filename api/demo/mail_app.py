"""Everybody's mail app in one. It reads what the catcher caught, and sends to the gateway over SMTP."""

import re
import smtplib
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, getaddresses, make_msgid
from enum import StrEnum
from functools import cached_property

from gateway.errors import Refusal
from gateway.mail.message import Mailbox
from gateway.mail.parse import read_mail
from gateway.mail.pictures import self_contained
from gateway.mail.subjects import bare_subject
from gateway.transport.catcher import Catcher

SMTP_SECONDS = 15


class Way(StrEnum):
    REPLY = "reply"
    REPLY_ALL = "reply-all"
    FORWARD = "forward"


@dataclass(frozen=True)
class Account:
    handle: str
    name: str  # In the game.
    email: str


@dataclass(frozen=True)
class Received:
    number: int  # Its place among all that was caught.
    raw: bytes

    @cached_property
    def message(self) -> EmailMessage:
        return message_from_bytes(self.raw, policy=policy.default)

    def header(self, name: str) -> str:
        return " ".join(str(self.message.get(name, "")).split())

    def mailboxes(self, *headers: str) -> list[Mailbox]:
        pairs = getaddresses([self.header(name) for name in headers if self.header(name)])
        return [Mailbox(name, address) for name, address in pairs if address]

    @cached_property
    def text(self) -> str:
        body = self.message.get_body(("plain",))
        return str(body.get_content()).replace("\r\n", "\n").strip() if body else ""

    @cached_property
    def html(self) -> str:
        """The HTML part with its pictures inline, since a sandboxed frame cannot fetch them."""
        return self_contained(read_mail(self.raw).content)

    def says(self, words: str) -> bool:
        return " ".join(words.split()) in " ".join(f"{self.header('Subject')} {self.text}".split())


@dataclass(frozen=True)
class UnsentMail:
    to: str = ""
    subject: str = ""
    text: str = ""
    cc: str = ""
    answers: Received | None = None


class MailApp:
    def __init__(self, catcher: Catcher, smtp_port: int, domain: str) -> None:
        self._catcher = catcher
        self._smtp_port = smtp_port
        self._domain = domain

    def inbox(self, account: Account) -> list[Received]:
        """Return the account's mail, newest first."""
        caught = reversed(list(enumerate(self._catcher.caught)))
        return [Received(number, mail.raw) for number, mail in caught if account.email in mail.recipients]

    def latest(self, account: Account, words: str) -> Received | None:
        return next((mail for mail in self.inbox(account) if mail.says(words)), None)

    def answer(self, account: Account, mail: Received, way: Way, text: str = "") -> UnsentMail:
        """Draft a reply or forward, quoted as mail apps do it, which the gateway must see through."""
        subject = bare_subject(mail.header("Subject"))
        if way is Way.FORWARD:
            head = "".join(f"{name}: {mail.header(name)}\n" for name in ("From", "Date", "Subject", "To"))
            body = f"{text}\n\n---------- Forwarded message ---------\n{head}\n{mail.text}"
            return UnsentMail("", f"Fwd: {subject}", body, answers=mail)
        others = mail.mailboxes("To", "Cc") if way is Way.REPLY_ALL else []
        cc = ", ".join(box.address for box in others if box.address != f"{account.handle}@{self._domain}")
        quoted = "\n".join(f"> {line}".rstrip() for line in mail.text.splitlines())
        body = f"{text}\n\nOn {mail.header('Date')}, {mail.header('From')} wrote:\n{quoted}"
        return UnsentMail(mail.mailboxes("From")[0].address, f"Re: {subject}", body, cc, mail)

    def send(self, account: Account, draft: UnsentMail) -> None:
        to, cc = self._addresses(draft.to), self._addresses(draft.cc)
        if not to:
            raise Refusal("Say whom the letter is to.")
        message = EmailMessage(policy.SMTP)
        message["From"] = account.email
        message["To"] = ", ".join(to)
        if cc:
            message["Cc"] = ", ".join(cc)
        message["Subject"] = " ".join(draft.subject.split())
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = make_msgid(domain="mail.example")
        if earlier := draft.answers:
            message["In-Reply-To"] = earlier.header("Message-ID")
            message["References"] = f"{earlier.header('References')} {earlier.header('Message-ID')}".strip()
        message.set_content(draft.text)
        try:
            with smtplib.SMTP("127.0.0.1", self._smtp_port, "mail.example", SMTP_SECONDS) as gateway:
                gateway.send_message(message)
        except OSError as error:
            raise Refusal(f"The gateway did not take the letter: {error}") from None

    def _addresses(self, typed: str) -> list[str]:
        """A bare handle will do. Nothing leaves the demo, so an address elsewhere is refused."""
        addresses = []
        for word in typed.lower().replace(",", " ").replace(";", " ").split():
            handle = word.removesuffix(f"@{self._domain}")
            if not all(part.isascii() and part.isalnum() for part in re.split("[._-]", handle)):
                raise Refusal(f"“{word}” is not a game address. They look like name@{self._domain}.")
            addresses.append(f"{handle}@{self._domain}")
        return addresses
