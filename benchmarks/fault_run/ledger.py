"""What the players and Control were promised, kept outside the gateway; and what reached the smarthost."""

import email
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from benchmarks.rig.sink import Sink

_TOKEN = re.compile(r"\bMark (\w{16})\b")


class Plan(StrEnum):
    """What is to become of a letter. All but the first have a Bcc, which holds them."""

    RELAY = "relay"
    TRIM = "trim"  # By its writer's answer.
    RELEASE = "release"  # By Control's command.
    LEAVE = "leave"


@dataclass
class Letter:
    token: str
    writer: str
    to: list[str]
    controls: list[str]
    thread: str  # The token of its thread's first letter.
    plan: Plan = Plan.RELAY
    blind: str | None = None
    let_go: bool = False

    @property
    def own_control(self) -> str:
        return self.controls[-1]

    @property
    def readers(self) -> set[str]:
        """The writer's own Control is alerted to a held letter, in place of their copy."""
        if self.plan is Plan.RELAY:
            return {*self.to, *self.controls}
        if not self.let_go:
            return set()
        blind = [self.blind] if self.blind and self.plan is Plan.RELEASE else []
        return {*self.to, *blind, *self.controls} - {self.own_control}


@dataclass(frozen=True)
class Order:
    token: str
    player: str
    number: int
    turn: int | None  # None if a turn was being resolved, so that it may rightly be late.


@dataclass
class Ledger:
    """Letters and orders are listed once they have had their 250, and so in the order accepted."""

    letters: list[Letter] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    accepted: list[bytes] = field(default_factory=list)
    sent_again: list[str] = field(default_factory=list)
    open_turn: int | None = None
    released: list[int] = field(default_factory=list)
    # The faces as first seen, by turn, player and Action.
    rolls: dict[tuple[int, str, int], list[int]] = field(default_factory=dict)
    prizes: list[tuple[int, str, str]] = field(default_factory=list)  # Turn, player, name.
    faults: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Copy:
    reader: str
    message_id: str
    in_reply_to: str
    subject: str
    text: str
    token: str | None  # Of a relayed letter.


class Mailboxes:
    """The sink's catch, as its readers would see it."""

    def __init__(self, sink: Sink) -> None:
        self._sink, self._read, self._reading = sink, 0, threading.Lock()
        # In order of arrival, and without what came again under the same Message-ID.
        self.copies: list[Copy] = []
        self.resent = 0
        self.altered: list[Copy] = []
        self.of_letter: dict[str, list[Copy]] = defaultdict(list)
        self.answering: dict[str, list[Copy]] = defaultdict(list)
        self._seen: dict[tuple[str, str], bytes] = {}

    def refresh(self) -> "Mailboxes":
        with self._reading:
            for caught in self._sink.caught[self._read :]:
                self._read += 1
                self._file(caught.recipients, caught.raw)
        return self

    def _file(self, recipients: list[str], raw: bytes) -> None:
        message = email.message_from_bytes(raw)
        plain = next(part for part in message.walk() if part.get_content_type() == "text/plain")
        text = plain.get_payload(decode=True).decode()
        mark = None if message["Auto-Submitted"] else _TOKEN.match(text)
        headers = [
            " ".join(message.get(name, "").split()) for name in ("Message-ID", "In-Reply-To", "Subject")
        ]
        for address in recipients:
            copy = Copy(address.partition(".")[0], *headers, text, mark and mark[1])
            if earlier := self._seen.get((copy.reader, copy.message_id)):
                self.resent += 1
                if earlier != raw:
                    self.altered.append(copy)
                continue
            self._seen[copy.reader, copy.message_id] = raw
            self.copies.append(copy)
            if copy.token:
                self.of_letter[copy.token].append(copy)
            else:
                self.answering[copy.in_reply_to.strip("<").partition("@")[0]].append(copy)
