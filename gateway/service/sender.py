"""Emptying the outbox into the smarthost, over a few connections that are kept open.

Nothing is marked while it is being sent, so after a kill sending resumes at once. The price is SMTP's own:
copies that the smarthost took in the last moment go again, under the same Message-ID.

A connection that stalls is left to finish its one message, and the rest of the mail takes another.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby

from gateway.game.outbox.bounces import return_path
from gateway.game.outbox.failures import take_back
from gateway.game.work import Game
from gateway.service.send_queue import Batch, Refusals, Transaction, next_batch, reader_in_thread
from gateway.service.workers import ConnectionMonitor
from gateway.store import messages, outbox
from gateway.store.outbox import Queued, Result
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Progress
from gateway.transport.account import Account, Cause, ServerFault
from gateway.transport.dkim import Signer
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import Reply, ReplyKind

log = logging.getLogger(__name__)
CONNECTIONS = 3
# With those that have stalled. The last is kept for safety mail.
MOST_CONNECTIONS = 8
# A connection is worth opening for this many threads of letters.
THREADS_A_CONNECTION = 4
# The outbox is read afresh this often, so that a Tap Out or urgent mail is heeded.
BATCH_SECONDS = 0.5
# Longer than servers delay the refusal of a password, so that a wrong one is not tried twice at once.
STALL_SECONDS = 4.0
IDLE_SECONDS = 20
RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600)
# RFC 5321 §4.5.4.1. Both must be reached, as days can pass with the laptop shut.
GIVE_UP_AFTER, FEWEST_ATTEMPTS = timedelta(days=5), 10


@dataclass
class Run:
    """One connection's share of a batch, sent on a thread of its own."""

    smarthost: Smarthost
    sending: list[Queued] = field(default_factory=list)
    left_behind: bool = False
    outcome: Future[ServerFault | None] = field(default_factory=Future)


class Sender:
    def __init__(
        self, game: Game, account: Account, signer: Signer | None = None, stall_seconds: float = STALL_SECONDS
    ) -> None:
        self._game, self._account, self._signer, self._stall_seconds = game, account, signer, stall_seconds
        self._free = [Smarthost(account, game.settings.domain) for _ in range(MOST_CONNECTIONS)]
        self._stalled: list[Run] = []
        self._usable = CONNECTIONS
        self._monitor = ConnectionMonitor(game, Link.SENDING)
        self._refusals = Refusals()
        # Threads that met a refusal since mail last went. One of them may be its cause, so they go last.
        self._refused_threads: set[int] = set()
        # Kept until they are recorded: with a full disk, nothing is sent twice.
        self._results: deque[Result] = deque()
        self._wrongly_refused: deque[tuple[list[Queued], Reply]] = deque()
        self._taking, self._large_body = threading.Lock(), threading.Lock()
        self._sent_at = 0.0

    def step(self) -> bool:
        """Send one batch, and say whether there was one."""
        # In this order, so that a copy counts as being sent until its result is recorded.
        ended = [run for run in self._stalled if run.outcome.done()]
        self._record()
        self._stalled = [run for run in self._stalled if run not in ended]
        self._conclude(ended)
        if self._monitor.resting or not self._free:
            return False
        with self._game.reading() as work:
            under_way = [delivery for run in self._stalled for delivery in run.sending]
            batch = next_batch(work, under_way, safety_only=len(self._free) == 1)
        self._results.extend(batch.results)
        if not batch.threads:
            if time.monotonic() - self._sent_at > IDLE_SECONDS:
                self._hang_up()
            return bool(batch.results)
        ended = self._send(batch)
        self._sent_at = time.monotonic()
        self._conclude(ended)
        self._record()
        return True

    def close(self) -> None:
        """A connection that is still stalled is abandoned, which is no worse than a kill."""
        wait([run.outcome for run in self._stalled], self._stall_seconds)
        self._free += [run.smarthost for run in self._stalled if run.outcome.done()]
        self._hang_up()
        self._record()

    def _send(self, batch: Batch) -> list[Run]:
        """Send a batch over several connections, and return the runs that have ended."""
        refused = self._refused_threads
        threads = deque(sorted(batch.threads, key=lambda each: each[0].deliveries[0].thread_id in refused))
        self._free.sort(key=lambda smarthost: not smarthost.connected)
        wanted = min(self._usable, 1 + len(threads) // THREADS_A_CONNECTION, len(self._free) - 1)
        # The first connection goes alone, so that a wrong password is tried only once.
        count = max(wanted, 1) if self._free[0].connected else 1
        runs, self._free = [Run(smarthost) for smarthost in self._free[:count]], self._free[count:]
        for run in runs:
            threading.Thread(target=self._run, args=(run, batch, threads), name="smtp", daemon=True).start()
        done, _ = wait([run.outcome for run in runs], self._stall_seconds)
        with self._taking:
            for run in runs:
                run.left_behind = run.outcome not in done
        self._stalled += [run for run in runs if run.left_behind]
        return [run for run in runs if not run.left_behind]

    def _conclude(self, ended: list[Run]) -> None:
        """Free their connections, and pause if the fault is not that of one connection alone."""
        self._free += [run.smarthost for run in ended]
        faults = [fault for run in ended if (fault := run.outcome.result())]
        serious = [fault for fault in faults if fault.cause is not Cause.NETWORK]
        if serious or (faults and len(faults) == len(ended)):
            self._refused_threads |= {each.thread_id for run in ended if serious for each in run.sending}
            self._hang_up()
            self._monitor.failed((serious or faults)[0])
        elif any(run.sending for run in ended) and not self._monitor.resting:
            self._refused_threads.clear()
            self._monitor.worked()
        if 0 < len(faults) < len(ended):
            self._usable = 1  # The server may allow us no more, until the next quiet spell.

    def _run(self, run: Run, batch: Batch, threads: deque[list[Transaction]]) -> None:
        try:
            self._carry(run, batch, threads)
        except ServerFault as fault:
            run.outcome.set_result(fault)
        except Exception as error:
            run.outcome.set_exception(error)
        else:
            run.outcome.set_result(None)

    def _carry(self, run: Run, batch: Batch, threads: deque[list[Transaction]]) -> None:
        """Take whole threads until none is left or time is up. What is not reached stays queued."""
        until = time.monotonic() + BATCH_SECONDS
        while transactions := _take(threads):
            postponed: set[tuple[int, int]] = set()
            with closing(self._with_bodies(transactions)) as loaded:
                for copies, body in loaded:
                    deliveries = [one for one in copies if reader_in_thread(one) not in postponed]
                    if not deliveries:
                        continue
                    with self._taking:
                        if run.left_behind:
                            return
                        run.sending = deliveries
                    postponed |= self._deliver(run.smarthost, batch, deliveries, body)
                    if time.monotonic() > until:
                        return

    def _with_bodies(self, transactions: list[Transaction]) -> Generator[tuple[list[Queued], bytes | None]]:
        """A letter's body is loaded once for all its transactions."""
        for _, of_a_letter in groupby(transactions, key=lambda each: each.deliveries[0].letter_id):
            alike = list(of_a_letter)
            with self._body_of(alike[0]) as body:
                yield from ((each.deliveries, body) for each in alike)

    @contextmanager
    def _body_of(self, transaction: Transaction) -> Iterator[bytes | None]:
        """Large bodies are in memory one at a time, unless the one before has stalled."""
        if transaction.body is not None:
            yield transaction.body
            return
        alone = self._large_body.acquire(timeout=self._stall_seconds / 2)
        try:
            letter_id = transaction.deliveries[0].letter_id
            with self._game.reading() as work:
                body = messages.bodies(work.session, [letter_id]).get(letter_id)
            yield body
        finally:
            if alone:
                self._large_body.release()

    def _deliver(
        self, smarthost: Smarthost, batch: Batch, deliveries: list[Queued], body: bytes | None
    ) -> set[tuple[int, int]]:
        """Send these copies. Return each reader, with the thread, whose copy was put off."""
        postponed = set()
        for replies in self._hand_over(smarthost, batch, deliveries, body):
            now = self._game.clock()
            for delivery, reply in replies.items():
                result = _result(delivery, reply, now)
                self._results.append(result)
                if result.progress is Progress.QUEUED:
                    postponed.add(reader_in_thread(delivery))
                elif result.progress is Progress.FAILED:
                    log.warning("A copy of letter %d was refused (%d).", delivery.letter_id, reply.code)
            self._check_account(replies)
        return postponed

    def _hand_over(
        self, smarthost: Smarthost, batch: Batch, deliveries: list[Queued], body: bytes | None
    ) -> Iterator[dict[Queued, Reply]]:
        """Yield the replies to each transaction: one, unless the server finds the recipients too many."""
        if body is None:
            yield dict.fromkeys(deliveries, Reply(554, "No such letter is stored any more."))
            return
        first = deliveries[0]
        signature = self._signer.sign(first.head, body, self._game.clock()) if self._signer else b""
        sender, most = return_path(self._game, first.message_id), len(deliveries)
        while deliveries:
            group, deliveries = deliveries[:most], deliveries[most:]
            addresses = [each.address or batch.addresses[each.person_id] for each in group]
            replies = smarthost.send(sender, addresses, signature + first.head, body)
            answered = dict(zip(group, replies, strict=True))
            surplus = [each for each in group if answered[each].too_many_recipients and len(group) > 1]
            if surplus:
                most, deliveries = len(group) - len(surplus) or len(group) // 2, surplus + deliveries
            yield {each: reply for each, reply in answered.items() if each not in surplus}

    def _check_account(self, replies: dict[Queued, Reply]) -> None:
        if any(reply.kind is ReplyKind.ACCEPTED for reply in replies.values()):
            self._refusals.note_acceptance()
            return
        alike = {
            reply: self._refusals.note_refusal(delivery, reply)
            for delivery, reply in replies.items()
            if reply.unexplained
        }
        if refused := [(deliveries, reply) for reply, deliveries in alike.items() if deliveries]:
            self._wrongly_refused.extend(refused)
            raise ServerFault(
                Cause.SETUP,
                f"{self._account.server} gives one letter after another the same refusal ({refused[0][1]}). "
                "Ask the provider what is wrong with the game's account.",
            )

    def _record(self) -> None:
        # Copies, since a stalled connection may add more meanwhile. A refusal is added after its result.
        refused, results = self._wrongly_refused.copy(), self._results.copy()
        if not (results or refused):
            return
        with self._game.writing(quietly=True) as work:
            outbox.settle(work.session, results)
            for deliveries, reply in refused:
                take_back(work, [each.id for each in deliveries], str(reply))
        for _ in results:
            self._results.popleft()
        for _ in refused:
            self._wrongly_refused.popleft()

    def _hang_up(self) -> None:
        self._usable = CONNECTIONS
        for smarthost in self._free:
            smarthost.close()


def _take(threads: deque[list[Transaction]]) -> list[Transaction]:
    try:
        return threads.popleft()
    except IndexError:
        return []


def _result(delivery: Queued, reply: Reply, now: datetime) -> Result:
    attempts = delivery.attempts + 1
    if reply.kind is ReplyKind.ACCEPTED:
        return Result(delivery.id, Progress.SENT, attempts, now)
    # An unexplained refusal gets a second try, by when other mail may have shown it to be the account's.
    if reply.kind is ReplyKind.NEVER and (delivery.attempts or not reply.unexplained):
        return Result(delivery.id, Progress.FAILED, attempts, now, str(reply))
    if attempts >= FEWEST_ATTEMPTS and now - delivery.queued_at >= GIVE_UP_AFTER:
        why = f"Given up after {GIVE_UP_AFTER.days} days of trying: {reply}"
        return Result(delivery.id, Progress.FAILED, attempts, now, why)
    delay = timedelta(seconds=RETRY_SECONDS[min(attempts, len(RETRY_SECONDS)) - 1])
    return Result(delivery.id, Progress.QUEUED, attempts, now + delay, str(reply))
