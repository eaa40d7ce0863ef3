"""What to send next: the most urgent mail that the quota allows, with each person's thread in order.

Whoever has flooded the outbox goes behind everyone else.
"""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from gateway.game.outbox import quota
from gateway.game.outbox.bounces import blames_the_account
from gateway.game.outbox.undelivered import provider_pause
from gateway.game.work import Work
from gateway.store import messages, outbox
from gateway.store.outbox import Queued, Result
from gateway.store.tables.outbox import Progress, Urgency
from gateway.transport.smtp_replies import Reply

BATCH = 160
FLOOD = BATCH // 4  # Copies in one batch that one person caused.
# Every server takes 100 (RFC 5321 §4.5.3.1.8), but providers allow fewer.
RECIPIENTS_A_MESSAGE = 50
# Larger bodies are loaded one at a time.
SMALL_BODY = 100_000
BEHIND_A_STALL = timedelta(seconds=3)


@dataclass
class Transaction:
    """Identical copies of a letter: one SMTP transaction."""

    deliveries: list[Queued]
    body: bytes | None  # None if it is large.


@dataclass
class Batch:
    # Each thread's transactions are in the order written.
    threads: list[list[Transaction]] = field(default_factory=list)
    addresses: dict[int, str] = field(default_factory=dict)
    # What is decided without sending.
    results: list[Result] = field(default_factory=list)


def next_batch(work: Work, under_way: Collection[Queued] = (), *, safety_only: bool = False) -> Batch:
    """`under_way` are the copies that a stalled connection is still sending."""
    least_urgent = Urgency.SAFETY if safety_only or provider_pause(work) else max(Urgency)
    due, flooders = _due(work, least_urgent, under_way)
    if due and work.game.settings.relay_daily_limit:
        spent, allowed = quota.spent(work), quota.allowances(work)
        due = [each for at, each in enumerate(due) if spent + at < allowed[Urgency(each.urgency)]]
        # Earlier mail does not ride along, as it would spend what is kept for the urgent.
        earlier = [each for each in _earlier(work, due) if each.not_before and each.not_before > work.now]
    else:
        earlier = _earlier(work, due)
    # They count as put off, so that they are not sent twice and what follows them waits.
    stalled = {each.id: each._replace(not_before=work.now + BEHIND_A_STALL) for each in under_way}
    batch = Batch()
    candidates = {each.id: each for each in due + earlier} | stalled
    _pack(work, batch, _sendable(work, batch, sorted(candidates.values())))
    batch.threads.sort(
        key=lambda transactions: min(_rank(each, flooders) for p in transactions for each in p.deliveries)
    )
    return batch


def reader_in_thread(delivery: Queued) -> tuple[int, int]:
    return delivery.person_id, delivery.thread_id


def _due(work: Work, least_urgent: Urgency, under_way: Collection[Queued]) -> tuple[list[Queued], set[int]]:
    most = BATCH + len(under_way)
    due = outbox.due(work.session, work.now, least_urgent, most)
    flooders = {who for who, count in Counter(each.cause_id for each in due).items() if count >= FLOOD}
    if flooders and len(due) == most:
        others = outbox.due(work.session, work.now, least_urgent, BATCH // 2, but_for=flooders)
        due = list({each.id: each for each in due + others}.values())
    return sorted(due, key=lambda each: _rank(each, flooders)), flooders


def _rank(delivery: Queued, flooders: set[int]) -> tuple[bool, int]:
    return delivery.cause_id in flooders and delivery.urgency != Urgency.SAFETY, delivery.urgency


def _earlier(work: Work, due: list[Queued]) -> list[Queued]:
    """Return the earlier mail of these threads, which the same people must get first."""
    if not due:
        return []
    newest = {reader_in_thread(each): each.id for each in sorted(due)}
    waiting = outbox.queued_before(work.session, due)
    return [each for each in waiting if each.id < newest.get(reader_in_thread(each), 0)]


def _sendable(work: Work, batch: Batch, deliveries: list[Queued]) -> list[Queued]:
    sendable = []
    postponed = {}
    for each in deliveries:
        profile = work.cast.people.get(each.person_id)
        if each.not_before and each.not_before > work.now:
            postponed[reader_in_thread(each)] = each.not_before
        elif (until := postponed.get(reader_in_thread(each))) and each.urgency != Urgency.SAFETY:
            why = "It waits behind an earlier letter of its thread."
            batch.results.append(Result(each.id, Progress.QUEUED, each.attempts, until, why))
        elif not profile or not profile.emails:
            why = "This person has no address."
            batch.results.append(Result(each.id, Progress.FAILED, each.attempts + 1, work.now, why))
        else:
            batch.addresses[each.person_id] = profile.emails[0]
            sendable.append(each)
    return sendable


def _pack(work: Work, batch: Batch, deliveries: list[Queued]) -> None:
    if not deliveries:
        return
    bodies = messages.bodies(work.session, {each.letter_id for each in deliveries}, SMALL_BODY)
    threads: dict[int, list[Transaction]] = {}
    filling: dict[tuple[int, int, bytes], Transaction] = {}
    for each in sorted(deliveries, key=lambda each: each.letter_id):
        alike = each.thread_id, each.letter_id, each.head
        transaction = filling.get(alike)
        if transaction is None or len(transaction.deliveries) == RECIPIENTS_A_MESSAGE:
            transaction = filling[alike] = Transaction([], bodies.get(each.letter_id))
            threads.setdefault(each.thread_id, []).append(transaction)
        transaction.deliveries.append(each)
    batch.threads = list(threads.values())


class Refusals:
    """Tells a refusal of one letter from a refusal of the account, when the smarthost's words do not.

    The same refusal of several letters, with nothing accepted between them, is taken to be the account's.
    If other mail is then accepted, those letters were at fault after all, and cannot stop the mail again.
    It is safe to share between threads.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._since_acceptance: dict[tuple[int, str], dict[int, Queued]] = {}
        self._singled_out: set[int] = set()  # Letters that were refused while the account worked.

    def note_acceptance(self) -> None:
        with self._lock:
            for alike in self._since_acceptance.values():
                self._singled_out.update(delivery.letter_id for delivery in alike.values())
            self._since_acceptance.clear()

    def note_refusal(self, delivery: Queued, reply: Reply) -> list[Queued]:
        """Note a refusal. If the account is to blame, return every copy that was refused in that way."""
        with self._lock:
            alike = self._since_acceptance.setdefault(reply.gist, {})
            alike[delivery.id] = delivery
            telling = [each for each in alike.values() if each.letter_id not in self._singled_out]
            return list(alike.values()) if blames_the_account(telling) else []
