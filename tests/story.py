"""A game in one process, for tests that read like a story. Mail skips the sockets and nothing else."""

import email
import email.policy
import random
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.utils import format_datetime, getaddresses
from functools import cached_property, lru_cache

from sqlalchemy import select, update

from gateway.game.cast import contacts
from gateway.game.handouts import sending
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import extract_from, process_waiting
from gateway.game.letters.open_flags import open_flags
from gateway.game.safety import tap_outs
from gateway.game.setup.folder import create_game, open_game
from gateway.game.timed_jobs import keep_house, run_timers
from gateway.mail.message import Content
from gateway.store import inbox, messages
from gateway.store.tables.cast import Address, Character, Meeting, Person, Role
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import TapOut
from gateway.store.tables.outbox import Delivery, Progress

DOMAIN = "isles.example"
START = datetime(2026, 10, 5, 12, 0, tzinfo=UTC)  # A Monday.
REAL_NAME = "Sam Trueborn"

# Handle, name, role, region, and the sheet's cells (for an NPC, the Control who voices it).
CAST = [
    ("control", "Game Control", Role.GAME_CONTROL, None, {}),
    ("north.control", "North Control", Role.CONTROL, "North", {}),
    ("south.control", "South Control", Role.CONTROL, "South", {}),
    ("safety", "Safety Officer", Role.SAFETY, None, {}),
    (
        "ada",
        "Ada Marsh",
        Role.PLAYER,
        "North",
        {
            "home": "A3",
            "traits": "Quick Fingers; Steady Helm",
            "assets": "Smuggler's Skiff; Rope, Hook and Lantern",
            "arcane": "Veil of Fog",
        },
    ),
    ("ben", "Ben Thorne", Role.PLAYER, "North", {"home": "A3", "traits": "Fencer", "assets": "Sabre"}),
    ("cleo", "Cleo Wren", Role.PLAYER, "North", {"home": "A3", "traits": "Pilot", "assets": "Star Chart"}),
    (
        "dov",
        "Dov Ferré",
        Role.PLAYER,
        "South",
        {"home": "C1", "traits": "Envoy", "assets": "Letter of Marque"},
    ),
    ("eve", "Eve Quill", Role.PLAYER, "South", {"home": "C1", "traits": "Carpenter", "arcane": "Wind Song"}),
    ("ferryman", "The Ferryman", Role.NPC, "North", "north.control"),
    ("oracle", "The Oracle", Role.NPC, "South", "south.control"),
]

_SYLLABLES = [
    "ba",
    "del",
    "fo",
    "gar",
    "hin",
    "ka",
    "lum",
    "mor",
    "ne",
    "pra",
    "ris",
    "sto",
    "tal",
    "ve",
    "wen",
]
# The email package parses a header again each time that it is asked for.
_READING = email.policy.default.clone(header_factory=lru_cache(4096)(email.policy.default.header_factory))
_writer = random.Random(1)


def prose(words):
    """Text that no other message shares."""
    made = ["".join(_writer.choices(_SYLLABLES, k=3)) for _ in range(words)]
    return " ".join(" ".join(made[at : at + 9]).capitalize() + "." for at in range(0, words, 9))


def real(handle):
    return handle if "@" in handle else f"real.{handle}.person@home.example"


def address(handle):
    return handle if "@" in handle else f"{handle}@{DOMAIN}"


def squash(text):
    return " ".join(text.replace(">", " ").split())


def letter(sender, to, text, subject="A word", cc=()):
    """A message as a mail app writes it. `to` is one handle or several."""
    message = EmailMessage(email.policy.SMTP.clone(max_line_length=998))
    message["From"] = f"{REAL_NAME} <{real(sender)}>"
    message["To"] = ", ".join(map(address, [to] if isinstance(to, str) else to))
    if cc:
        message["Cc"] = ", ".join(map(address, cc))
    message["Subject"] = subject
    message["Date"] = format_datetime(START)
    message["Message-ID"] = f"<{uuid.uuid4().hex}@home.example>"
    message.set_content(text)
    return message


def reply(sender, mail, text, *, everyone=False, add=(), quote=True):
    to = mail.addresses("Reply-To") or mail.addresses("From")
    cc = [each for each in mail.addresses("To", "Cc") if each not in to] if everyone else []
    quoted = "".join(f"> {line}\n" for line in mail.text.splitlines())
    body = f"{text}\n\nOn Mon, 5 Oct 2026 at 12:00, {mail['From']} wrote:\n{quoted}" if quote else text
    message = letter(sender, to, body, "Re: " + mail["Subject"].removeprefix("Re: "), [*cc, *add])
    message["In-Reply-To"] = mail["Message-ID"]
    message["References"] = f"{mail['References']} {mail['Message-ID']}".strip()
    return message


def reply_all(sender, mail, text, **options):
    return reply(sender, mail, text, everyone=True, **options)


def follow_up(sender, own, text):
    """Reply All to a message in one's own Sent folder."""
    sent = Received(own.as_bytes())
    head = "".join(f"{name}: {sent[name]}\n" for name in ("From", "Date", "To", "Subject"))
    body = f"{text}\n\n-----Original Message-----\n{head}\n{sent.text}"
    subject = "Re: " + sent["Subject"].removeprefix("Re: ")
    message = letter(sender, sent.addresses("To"), body, subject, sent.addresses("Cc"))
    message.replace_header("To", sent["To"])
    message["In-Reply-To"] = sent["Message-ID"]
    message["References"] = f"{sent['References']} {sent['Message-ID']}".strip()
    return message


def forward(sender, mail, to, text="Look at this."):
    head = "".join(f"{name}: {mail[name]}\n" for name in ("From", "Date", "Subject", "To"))
    body = f"{text}\n\n---------- Forwarded message ---------\n{head}\n{mail.text}"
    return letter(sender, to, body, f"Fwd: {mail['Subject']}")


def extract_waiting(game):
    """Read the attachments of one waiting message. Returns how many messages that was."""
    with game.reading() as work:
        waiting = inbox.first_of_each_writer(work.session)[:1]
    for message in waiting:
        extract_from(game, message.inbound_id)
    return len(waiting)


@dataclass
class Received:
    """One copy, as its reader gets it."""

    raw: bytes

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=_READING)

    @cached_property
    def head(self):
        """Far quicker to read than the whole message."""
        return BytesHeaderParser(policy=_READING).parsebytes(self.raw.partition(b"\r\n\r\n")[0])

    def __getitem__(self, header):
        return " ".join(str(self.head.get(header, "")).split())

    def addresses(self, *headers):
        return [found for _, found in getaddresses([self[name] for name in headers if self[name]]) if found]

    @cached_property
    def text(self):
        return self.message.get_body(("plain",)).get_content().replace("\r\n", "\n")

    @cached_property
    def html(self):
        part = self.message.get_body(("html",))
        return part.get_content() if part else None

    @cached_property
    def everything(self):
        headers = [str(value) for part in self.message.walk() for value in part.values()]
        texts = [part.get_content() for part in self.message.walk() if part.get_content_maintype() == "text"]
        return squash(" ".join(headers + texts))

    def __contains__(self, text):
        return squash(text) in self.everything


class Story:
    def __init__(self, home, *, rules="tempest", cast=CAST, environ=None):
        """`environ` holds settings, as `TEMPEST_...` variables."""
        self.home, self.now = home, START
        self.environ = {"TEMPEST_SENDER_HOURLY_LIMIT": "0", **(environ or {})}
        new = not (home / "tempest.toml").exists()
        if new:
            home.mkdir(parents=True, exist_ok=True)
            (home / "tempest.toml").write_text(f'domain = "{DOMAIN}"\nrules = "{rules}"\n')
            create_game(home, self.environ, lambda: self.now)
        self.game = open_game(home, self.environ, lambda: self.now, random.Random(7))
        if new:
            self.enrol(cast)

    def enrol(self, cast):
        with self.game.writing() as work:
            for handle, name, role, region, more in cast:
                if role is Role.NPC:
                    person_id = work.cast.named(more).person_id
                else:
                    work.session.add(person := Person())
                    work.session.flush()
                    person_id = person.id
                    work.session.add(Address(person_id=person_id, email=real(handle)))
                work.session.add(
                    Character(name=name, handle=handle, role=role, region=region, person_id=person_id)
                )
            for handle, _, role, _, cells in cast:
                if role is Role.PLAYER:
                    sheet = {column: cells.get(column, "") for column in self.game.ruleset.sheets.columns}
                    self.game.ruleset.sheets.apply(work, work.cast.named(handle), sheet)

    def close(self):
        self.game.close()

    def member(self, handle):
        with self.game.reading() as work:
            return work.cast.named(handle)

    def do(self, use_case, *args, actor=None, **options):
        """Run a use case in its own transaction, and let the gateway catch up."""
        with self.game.writing(self.member(actor).person_id if actor else None) as work:
            result = use_case(work, *args, **options)
        self.catch_up()
        return result

    def catch_up(self):
        while process_waiting(self.game) or extract_waiting(self.game):
            pass

    def wait(self, **time):
        self.now += timedelta(**time)
        while keep_house(self.game):
            pass
        run_timers(self.game)
        self.catch_up()

    def send(self, message, envelope_to=None, *, trusted=True, received_at=None):
        """Returns the message's inbox row, with its fate. Untrusted mail stays at the proof stage."""
        raw = message if isinstance(message, bytes) else message.as_bytes()
        head = email.message_from_bytes(raw)
        typed = [found for _, found in getaddresses(head.get_all("To", []) + head.get_all("Cc", []))]
        arrival = Arrival(
            raw,
            envelope_from=getaddresses([str(head.get("From", ""))])[0][1],
            envelope_to=[address(handle) for handle in envelope_to] if envelope_to else typed,
            received_at=received_at,
            trusted=trusted,
        )
        return self.inbound(self.do(accept, arrival))

    def deliver(self):
        """Count all queued mail as sent, so that a recast or a Tap Out no longer stops it."""
        queued = update(Delivery).where(Delivery.progress == Progress.QUEUED)
        self.do(lambda work: work.session.execute(queued.values(progress=Progress.SENT)))

    def inbound(self, inbound_id):
        with self.game.reading() as work:
            return work.session.get_one(Inbound, inbound_id)

    def inbox(self, handle, containing=""):
        return self.mail_to(self.member(handle).person_id, containing)

    def mail_to(self, person_id, containing=""):
        """What has been queued for a person, oldest first."""
        query = (
            select(Delivery.head, Delivery.letter_id)
            .where(Delivery.person_id == person_id)
            .where(Delivery.progress.not_in([Progress.PAUSED, Progress.CANCELLED, Progress.ENCLOSED]))
            .order_by(Delivery.id)
        )
        with self.game.reading() as work:
            copies = work.session.execute(query).all()
            bodies = messages.bodies(work.session, {copy.letter_id for copy in copies})
        mails = [Received(copy.head + bodies[copy.letter_id]) for copy in copies]
        return [mail for mail in mails if not containing or containing in mail]

    def last(self, handle, containing=""):
        found = self.inbox(handle, containing)
        assert found, f"{handle} has no mail containing {containing!r}"
        return found[-1]

    def readers(self, text):
        """A handle for each copy that holds the text."""
        with self.game.reading() as work:
            handles = [member.handle for member in work.cast.members.values() if member.role is not Role.NPC]
        return sorted(handle for handle in handles for _ in self.inbox(handle, text))

    def write(self, sender, to, words=30, **options):
        """Send fresh prose, and return it."""
        self.send(letter(sender, to, text := prose(words), **options))
        return text

    def flags(self):
        with self.game.reading() as work:
            return open_flags(work)

    def go_on_without(self, handle, tap_out_id=1):
        """Ask a player who tapped out whether the group may go on, and have them agree."""
        self.do(lambda work: tap_outs.ask_to_go_on(work, work.session.get_one(TapOut, tap_out_id)))
        self.send(reply(handle, self.last(handle, "go on without you"), "LEAVE THREAD"))

    def introduce(self, one, other):
        pair = self.member(one), self.member(other)
        self.do(contacts.unlock, [pair, pair[::-1]], Meeting.CONTROL)

    def brief(self, handle, text):
        self.do(sending.brief, Content("", text), self.member(handle))
