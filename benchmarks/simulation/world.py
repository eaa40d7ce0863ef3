"""The simulated cast and their mailboxes, with an account of who has what that is not the gateway's."""

import email
import email.policy
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from email.header import decode_header, make_header
from email.message import EmailMessage, Message
from pathlib import Path

from sqlalchemy import select

from benchmarks.simulation.apps import App, Body, Seen, written
from benchmarks.simulation.prose import FAREWELLS, GREETINGS, Author
from gateway.game.disclosure.index import Origin, register
from gateway.game.handouts import sending
from gateway.mail.message import Content
from gateway.store import messages
from gateway.store.tables import outbox
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Flag
from tests.story import Story, address, real

REGIONS = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Rowan")
GIVEN_NAMES = ("Ines", "Joss", "Kit", "Lio", "Mara", "Nell")
REAL_SURNAME = "Trueborn"
_SENDING = email.policy.SMTP.clone(max_line_length=998)


@dataclass
class Sent:
    """A delivered letter."""

    author: str
    readers: list[str]
    prose: str
    seen: Seen
    own_copy: Seen  # In the author's Sent folder, with their real name and address.
    depth: int = 0

    @property
    def parties(self) -> list[str]:
        return [self.author, *self.readers]


@dataclass
class PlannedLetter:
    sender: str
    to: list[str]
    body: Body
    subject: str = ""
    prose: str = ""  # Set if it is fresh, so that later letters may answer it or steal from it.
    answering: Seen | None = None
    depth: int = 0
    bcc: list[str] = field(default_factory=list)
    files: list[tuple[str, str, bytes]] = field(default_factory=list)  # Name, type and content.


class World:
    def __init__(self, home: Path, seed: int) -> None:
        self.dice = random.Random(seed)
        self.author = Author(self.dice)
        self.regions = {f"{name}.{region}".lower(): region for region in REGIONS for name in GIVEN_NAMES}
        self.players = list(self.regions)
        self.apps = {player: self.dice.choice(list(App)) for player in self.players}
        self.habits = {p: (self.dice.choice(GREETINGS), self.dice.choice(FAREWELLS)) for p in self.players}
        self.story = Story(home, cast=self._cast())
        self.recent: deque[Sent] = deque(maxlen=300)
        self.copies = self.real_details = self._letters = self._last_delivery = 0

        # Each region has met the next, so the one opposite stays unmet.
        for one in self.players:
            for other in self.players:
                if self._distance(one, other) == 1 and one < other:
                    self.story.introduce(one, other)
        self.handbooks = {region: self.author.prose(5_000) for region in REGIONS}
        self.briefings = {player: self.author.prose(800) for player in self.players}
        self.chinese_briefings = {player: self.author.chinese(400) for player in self.players}
        self.results = {player: self.author.prose(300) for player in self.players}
        self.public = self.author.prose(3_000)
        self._hand_out()

    def compatriots(self, player: str) -> list[str]:
        return [other for other in self.players if other != player and self._distance(player, other) == 0]

    def foreigners(self, player: str) -> list[str]:
        return [other for other in self.players if self._distance(player, other) == 1]

    def unmet(self, player: str) -> list[str]:
        return [other for other in self.players if self._distance(player, other) == 3]

    def contacts(self, player: str) -> list[str]:
        return self.compatriots(player) + self.foreigners(player)

    def courteous(self, player: str, text: str) -> str:
        greeting, farewell = self.habits[player]
        return "\n\n".join(filter(None, [greeting, text, farewell, player.split(".")[0].title()]))

    def draft(self, sender: str, to: Sequence[str], text: str) -> PlannedLetter:
        return PlannedLetter(sender, list(to), written(self.apps[sender], self.courteous(sender, text)))

    def send(self, draft: PlannedLetter) -> list[tuple[str, bool]]:
        """The policy of each flag raised, and whether it holds."""
        message = self._message(draft)
        inbound = self.story.send(message, [*draft.to, *draft.bcc])
        if inbound.letter_id is None:
            raise RuntimeError(f"A letter was neither relayed nor held: {inbound.fate}, {inbound.reason}")
        with self.story.game.reading() as work:
            flags = work.session.execute(
                select(Flag.policy, Flag.held).where(Flag.letter_id == inbound.letter_id)
            )
            raised = [(policy, held) for policy, held in flags]
        delivered = self._collect().get(inbound.letter_id)
        if delivered and draft.prose:
            own = Seen(
                message["From"], message["To"], message["Subject"], message["Message-ID"], "", draft.body
            )
            self.recent.append(Sent(draft.sender, draft.to, draft.prose, delivered, own, draft.depth))
        return raised

    def _message(self, draft: PlannedLetter) -> EmailMessage:
        self._letters += 1
        message = EmailMessage(_SENDING)
        message["From"] = f"Sam {REAL_SURNAME} <{real(draft.sender)}>"
        message["To"] = ", ".join(map(address, draft.to))
        message["Subject"] = draft.subject or self.author.prose(3).rstrip(".")
        message["Message-ID"] = f"<{self._letters}@app.example>"
        if draft.answering:
            message["In-Reply-To"] = draft.answering.message_id
            message["References"] = f"{draft.answering.references} {draft.answering.message_id}".strip()
        text, html = draft.body.text, draft.body.html
        if text is None:
            message.set_content(html, subtype="html")
        else:
            message.set_content(text)
            if html:
                message.add_alternative(html, subtype="html")
        for name, kind, content in draft.files:
            message.add_attachment(content, *kind.split("/"), filename=name)
        return message

    def _collect(self) -> dict[int, Seen]:
        """Read every new copy, notices included, and count those that give away a real name or address."""
        query = (
            select(outbox.Delivery.id, outbox.Delivery.letter_id, outbox.Delivery.head)
            .where(outbox.Delivery.id > self._last_delivery)
            .order_by(outbox.Delivery.id)
        )
        letters: dict[int, Seen] = {}
        with self.story.game.reading() as work:
            copies = work.session.execute(query).all()
            bodies = messages.bodies(work.session, {row.letter_id for row in copies})
            for row in copies:
                if row.letter_id not in letters:
                    letters[row.letter_id] = _seen(email.message_from_bytes(row.head + bodies[row.letter_id]))
                seen = letters[row.letter_id]
                shown = f"{row.head.decode()} {seen.subject} {seen.body.text} {seen.body.html}".lower()
                self.real_details += "home.example" in shown or REAL_SURNAME.lower() in shown
                self.copies += 1
                self._last_delivery = row.id
        return letters

    def _distance(self, one: str, other: str) -> int:
        apart = abs(REGIONS.index(self.regions[one]) - REGIONS.index(self.regions[other]))
        return min(apart, len(REGIONS) - apart)

    def _cast(self) -> list[tuple[str, str, Role, str | None, object]]:
        cast: list[tuple[str, str, Role, str | None, object]] = [
            ("control", "Game Control", Role.GAME_CONTROL, None, {})
        ]
        for region in REGIONS:
            control = f"{region.lower()}.control"
            cast.append((control, f"{region} Control", Role.CONTROL, region, {}))
            cast.append((f"{region.lower()}.elder", f"The {region} Elder", Role.NPC, region, control))
        for player, region in self.regions.items():
            cast.append((player, player.replace(".", " ").title(), Role.PLAYER, region, {"home": "A3"}))
        return cast

    def _hand_out(self) -> None:
        self.story.do(sending.publish, Content("The rules", self.public))
        for region, text in self.handbooks.items():
            self.story.do(sending.give_handbook, Content("", text), region)
        for player in self.players:
            self.story.brief(player, self.briefings[player])
            self.story.brief(player, self.chinese_briefings[player])
            self.story.do(
                register, self.results[player], Origin.RESULT, "Results", audience=[self.story.member(player)]
            )


def _seen(message: Message) -> Seen:
    def header(name: str) -> str:
        return " ".join(str(make_header(decode_header(message.get(name, "")))).split())

    def version(kind: str) -> str | None:
        part = next((part for part in message.walk() if part.get_content_type() == kind), None)
        content = part.get_payload(decode=True) if part else None
        return content.decode().replace("\r\n", "\n") if isinstance(content, bytes) else None

    body = Body(version("text/plain"), version("text/html"))
    return Seen(
        header("From"), header("To"), header("Subject"), header("Message-ID"), header("References"), body
    )
