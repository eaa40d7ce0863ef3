"""Everybody's mail app in the simulation. It uses the `email` package's old API, which is far quicker."""

import email
import html
import re
from dataclasses import dataclass, field
from email.mime.application import MIMEApplication
from email.mime.base import MIMEBase
from email.mime.image import MIMEImage
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from enum import Enum
from functools import cached_property

from tests.privacy import markers

DOMAIN = "isles.example"
GATEWAY = ("orders", "notices")
DATE = "Mon, 05 Oct 2026 12:00:00 +0000"


class Quoting(Enum):
    BARS = "with the mail quoted"
    OUTLOOK = "with the mail below an Outlook heading"
    FORWARD = "with the mail forwarded"
    ATTACHED = "with the mail attached"
    NOTHING = "with the quote deleted"


@dataclass(eq=False)
class Mail:
    """One mail in one person's mailbox, which may be in their Sent folder."""

    owner: object
    raw: bytes
    # The oracle's record of the message that this mail is a copy of, or that made the gateway write it.
    sent: object = None

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw)

    @cached_property
    def markers(self):
        return markers.in_mail(self.message)

    @cached_property
    def _headers(self):
        return {name.lower(): markers.decoded(value) for name, value in self.message.items()}

    def __getitem__(self, header):
        return self._headers.get(header.lower(), "")

    def handles(self, *headers):
        return re.findall(rf"([\w.]+)@{DOMAIN}", " ".join(self[name] for name in headers))

    @cached_property
    def is_from_gateway(self):
        return any(handle in GATEWAY for handle in self.handles("From"))

    @cached_property
    def held_letter(self):
        """The number of the held letter that this mail alerts a Control to."""
        found = re.match(r"Held, letter (\d+)", self["Subject"])
        return int(found[1]) if found and self.is_from_gateway else None

    @cached_property
    def text(self):
        part = next(part for part in self.message.walk() if part.get_content_type() == "text/plain")
        return part.get_payload(decode=True).decode().replace("\r\n", "\n")

    @cached_property
    def files(self):
        return [part for part in self.message.walk() if part.get_filename() and not part.is_multipart()]


@dataclass
class Message:
    """What somebody is about to send. Addresses are handles, such as `ada`."""

    to: list[str]
    text: str
    subject: str
    cc: list[str] = field(default_factory=list)
    bcc: list[str] = field(default_factory=list)
    files: list[MIMEBase] = field(default_factory=list)
    answers: Mail | None = None
    quoting: Quoting = Quoting.NOTHING
    threaded: bool = True  # Some apps leave In-Reply-To off a forward.
    with_html: bool = False

    @property
    def addresses(self):
        return self.to + self.cc + self.bcc

    def as_bytes(self, sender, number):
        # An attached mail must not have the boundary of the one that encloses it (RFC 2046 §5.1).
        mail = self._body(number)
        if files := self.files + self._carried_files():
            mail = MIMEMultipart("mixed", f"=mixed{number}=", [mail, *files])
        mail["From"], mail["Subject"], mail["Date"] = sender, self.subject, DATE
        mail["Message-ID"] = f"<{number}@home.example>"
        for name, handles in (("To", self.to), ("Cc", self.cc)):
            if handles:
                mail[name] = ", ".join(f"{handle}@{DOMAIN}" for handle in handles)
        if self.answers and self.threaded:
            mail["In-Reply-To"] = self.answers["Message-ID"]
            mail["References"] = f"{self.answers['References']} {self.answers['Message-ID']}".strip()
        return mail.as_bytes(policy=mail.policy.clone(linesep="\r\n", max_line_length=None))

    def _body(self, number):
        heading = self._heading()
        quote = self.answers.text if heading else ""
        bar = "> " if self.quoting is Quoting.BARS else ""
        barred = "".join(f"{bar}{line}\n" for line in quote.splitlines())
        plain = MIMEText(f"{self.text}\n\n{heading}\n{barred}", "plain", "utf-8")
        if not self.with_html:
            return plain
        new, heading, quote = (
            html.escape(each).replace("\n", "<br>") for each in (self.text, heading, quote)
        )
        quote = f'<blockquote type="cite">{quote}</blockquote>' if bar else quote
        page = MIMEText(f"<div>{new}</div><br><div>{heading}</div>{quote}", "html", "utf-8")
        return MIMEMultipart("alternative", f"=alternative{number}=", [plain, page])

    def _heading(self):
        if self.quoting in (Quoting.NOTHING, Quoting.ATTACHED):
            return ""
        if self.quoting is Quoting.BARS:
            return f"On Mon, 5 Oct 2026 at 12:00, {self.answers['From']} wrote:"
        is_forward = self.quoting is Quoting.FORWARD
        banner = "---------- Forwarded message ---------" if is_forward else "-----Original Message-----"
        names = [name for name in ("From", "Date", "To", "Cc", "Subject") if self.answers[name]]
        return banner + "\n" + "".join(f"{name}: {self.answers[name]}\n" for name in names)

    def _carried_files(self):
        if self.quoting is Quoting.ATTACHED:
            return [named(MIMEMessage(self.answers.message), "mail.eml")]
        return self.answers.files if self.quoting is Quoting.FORWARD else []


def reply_addresses(mail, *, everyone):
    """Return To and Cc as Reply or Reply All fills them in. A mail of one's own is followed up."""
    to = mail.handles("Reply-To") or mail.handles("From") or mail.handles("To")
    return to, [each for each in mail.handles("To", "Cc") if everyone and each not in to]


def named(part, filename):
    part.add_header("Content-Disposition", "attachment", filename=filename)
    return part


def photo_file(data):
    return named(MIMEImage(data, "jpeg"), "photo.jpg")


def word_file(data):
    return named(MIMEApplication(data), "notes.docx")


def text_file(words):
    return named(MIMEText(words, "plain", "utf-8"), "notes.txt")
