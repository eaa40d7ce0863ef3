"""Checking who wrote each message, outside any transaction.

Each sending domain has a lane of its own, so a slow one holds up nobody else. One sender's messages leave in
the order they came. When DNS never answers, a message goes on unproved, to be confirmed by mail.
"""

import threading
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

from gateway.config.providers import mailbox_authserv_id, port_authserv_id
from gateway.game.work import Game, Work
from gateway.mail.message import MAX_HEADER_BYTES
from gateway.mail.parse import read_head
from gateway.service.workers import Worker, log_failure
from gateway.store import inbox
from gateway.store.database import JobLock
from gateway.store.inbox import Unchecked
from gateway.store.messages import raw_mail, start_of
from gateway.store.tables.inbox import Source
from gateway.transport.sender_auth import Claim, Proof, prove
from gateway.transport.sockets import DnsTrouble, Resolver

LANES = 16
LANE_BATCH = 20
LARGE = 1_000_000
RETRY_SECONDS = (10, 30, 60, 120, 300, 600, 900)


class SenderChecker:
    def __init__(self, game: Game, resolver: Resolver) -> None:
        self._game, self._resolver = game, resolver
        self._pool = ThreadPoolExecutor(LANES, "checker")
        self._lanes: dict[str, Future[None]] = {}
        self._claimed: dict[int, str] = {}  # Each message's From address, or "" for a stranger's.
        self._found: deque[tuple[Unchecked, Proof | DnsTrouble]] = deque()
        self._large_message = threading.Lock()
        self._closing = False
        self.worker = Worker(
            "sender check", self.step, lock=JobLock(game.database, "proof"), finish=self.close
        )

    @property
    def checking(self) -> bool:
        return bool(self._lanes)

    def step(self) -> None:
        """Record what the lanes have found, and give the idle ones more."""
        # In this order, so that a lane counts as idle only once all it found is recorded.
        finished = [domain for domain, lane in self._lanes.items() if lane.done()]
        self._record()
        for domain in finished:
            self._lanes.pop(domain).result()
        with self._game.reading() as work:
            waiting = self._by_domain(work)
        for domain, messages in waiting.items():
            if domain not in self._lanes:
                self._lanes[domain] = self._pool.submit(self._check, _by_turns(messages)[:LANE_BATCH])
                self._lanes[domain].add_done_callback(lambda _: self.worker.wake())

    def close(self) -> None:
        self._closing = True
        self._pool.shutdown(cancel_futures=True)
        self._record()

    def _by_domain(self, work: Work) -> dict[str, list[tuple[Unchecked, str]]]:
        messages = inbox.unchecked(work.session)
        known = self._claimed
        self._claimed = {m.id: known[m.id] if m.id in known else _claimed(work, m) for m in messages}
        domains: dict[str, list[tuple[Unchecked, str]]] = {}
        postponed = set()
        for message in messages:
            sender = self._claimed[message.id]
            if sender in postponed or (message.not_before and message.not_before > work.now):
                postponed.add(sender)
            else:
                domains.setdefault(sender.rpartition("@")[2], []).append((message, sender))
        return domains

    def _check(self, messages: list[tuple[Unchecked, str]]) -> None:
        for message, sender in messages:
            if self._closing:
                return
            try:
                self._found.append((message, self._prove(message, sender)))
            except DnsTrouble as trouble:
                self._found.append((message, trouble))
                return

    def _prove(self, message: Unchecked, sender: str) -> Proof:
        # A stranger gets no look-ups, which would be theirs to aim.
        if not sender:
            return Proof(False, "it does not come from exactly one registered address")
        with self._large_message if message.size > LARGE else nullcontext():
            with self._game.reading() as work:
                raw = raw_mail(work.session, [message.id]).get(message.id, b"")
            try:
                return prove(_claim(self._game, message, sender, raw), self._resolver, self._server(message))
            except DnsTrouble:
                raise
            except Exception as error:
                log_failure(f"The sender of message {message.id} could not be checked", error)
                return Proof(False, "the check itself failed")

    def _server(self, message: Unchecked) -> str | None:
        """Name the server that may vouch for it. The mailbox's provider may not, if it came another way."""
        settings = self._game.settings
        return mailbox_authserv_id(settings) if message.source is Source.IMAP else port_authserv_id(settings)

    def _record(self) -> None:
        if found := list(self._found.copy()):
            with self._game.writing() as work:
                for message, proof in found:
                    _record(work, message, proof)
            for _ in found:
                self._found.popleft()


def _by_turns(messages: list[tuple[Unchecked, str]]) -> list[tuple[Unchecked, str]]:
    """Put everyone's first before anyone's second, so that a flood delays nobody else at that provider."""
    seen: Counter[str] = Counter()
    places = {}
    for message, sender in messages:
        seen[sender] += 1
        places[message.id] = seen[sender]
    return sorted(messages, key=lambda each: places[each[0].id])


def _claim(game: Game, message: Unchecked, sender: str, raw: bytes) -> Claim:
    head, handle = read_head(raw), game.addressing.handle
    return Claim(
        raw,
        sender,
        game_in_to=any(handle(box.address) is not None for box in head.to),
        game_in_cc=any(handle(box.address) is not None for box in head.cc),
        received_at=message.received_at,
        envelope_from=message.envelope_from,
        peer_ip=message.peer_ip,
        helo=message.helo,
    )


def _claimed(work: Work, message: Unchecked) -> str:
    senders = read_head(start_of(work.session, message.id, MAX_HEADER_BYTES)).senders
    return senders[0].address if len(senders) == 1 and work.cast.person_with(senders[0].address) else ""


def _record(work: Work, message: Unchecked, proof: Proof | DnsTrouble) -> None:
    if isinstance(proof, DnsTrouble):
        if message.attempts < len(RETRY_SECONDS):
            until = work.now + timedelta(seconds=RETRY_SECONDS[message.attempts])
            inbox.postpone(work.session, message, until, f"{proof}; it will be asked again")
            return
        proof = Proof(False, str(proof))
    if proof.digests and inbox.is_doctored_copy(work.session, *proof.digests):
        proof = Proof(False, "it is a copy of an earlier signed message, with altered headers")
    inbox.conclude(work.session, message.id, proof.verified, proof.words)
