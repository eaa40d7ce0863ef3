"""Committing what the listeners receive. Messages that arrive together share one commit.

No message is answered 250 before its commit has returned, and every failure is answered 451.
"""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from ipaddress import ip_address

from gateway.game.cast.members import POSTMASTER
from gateway.game.inbox.intake import Arrival, accept, admits
from gateway.game.work import Game, Work
from gateway.mail.message import MAX_MESSAGE_BYTES, MAX_RECIPIENTS
from gateway.service.workers import Worker, log_failure
from gateway.transport.smtp_in import ACCEPTED, TRY_LATER, Incoming, ListenerConfig

# The same words whoever it was for.
STRANGER = "550 5.7.1 This game takes mail only from its players' registered addresses"
BATCH_BYTES = 4_000_000
GATHERING_SECONDS = 0.002


class Intake:
    def __init__(self, game: Game, on_trusted: Callable[[], None], on_unproved: Callable[[], None]) -> None:
        self._game, self._on_trusted, self._on_unproved = game, on_trusted, on_unproved
        self._waiting: deque[tuple[Incoming, Future[str]]] = deque()
        self.worker = Worker("intake", self._step, poll=60)
        self.config = ListenerConfig(
            game.settings.domain, self._is_ours, self._take, MAX_MESSAGE_BYTES, MAX_RECIPIENTS, str(game.home)
        )

    def _is_ours(self, address: str) -> bool:
        # RFC 5321 §4.1.1.3: `postmaster` needs no domain.
        return address.lower() == POSTMASTER or self._game.addressing.handle(address) is not None

    def _take(self, incoming: Incoming) -> Future[str]:
        reply: Future[str] = Future()
        self._waiting.append((incoming, reply))
        self.worker.wake()
        return reply

    def _step(self) -> bool:
        batch, size = [], 0
        while self._waiting and size < BATCH_BYTES:
            incoming, reply = self._waiting.popleft()
            # A client that has hung up was promised nothing, and will send it again.
            if reply.set_running_or_notify_cancel():
                batch.append((incoming, reply))
                size += incoming.size
        if batch:
            answers = self._commit([incoming for incoming, _ in batch])
            for (_, reply), answer in zip(batch, answers, strict=True):
                reply.set_result(answer)
        if len(batch) > 1:
            # Several clients are sending, and after this pause more of them share the next commit.
            time.sleep(GATHERING_SECONDS)
        return bool(self._waiting)

    def _commit(self, batch: list[Incoming]) -> list[str]:
        try:
            arrivals = list(map(self._arrival, batch))
            with self._game.writing(quietly=True) as work:
                answers = [_store(work, arrival) for arrival in arrivals]
        except Exception as error:
            if len(batch) > 1:
                return [self._commit([incoming])[0] for incoming in batch]
            log_failure("A message could not be stored, so its server was asked to try again", error)
            return [TRY_LATER]
        if any(arrival.trusted for arrival in arrivals):
            self._on_trusted()
        if not all(arrival.trusted for arrival in arrivals):
            self._on_unproved()
        return answers

    def _arrival(self, incoming: Incoming) -> Arrival:
        peer = ip_address(incoming.peer_ip) if incoming.peer_ip else None
        return Arrival(
            incoming.read(),
            envelope_from=incoming.sender,
            envelope_to=incoming.recipients,
            peer_ip=incoming.peer_ip,
            helo=incoming.helo,
            trusted=peer is not None and any(peer in net for net in self._game.settings.trusted_peers),
        )


def _store(work: Work, arrival: Arrival) -> str:
    if not admits(work, arrival):
        return STRANGER
    accept(work, arrival)
    return ACCEPTED
