"""Telling a refusal of one letter from a refusal of the account, when the smarthost's words do not.

The same refusal of several letters, with nothing accepted between them, is taken to be the account's. If
other mail is then accepted, those letters were at fault after all, and cannot stop the mail a second time.
"""

import threading

from gateway.game.outbox.bounces import blames_the_account
from gateway.store.outbox import Queued
from gateway.transport.smtp_replies import Reply


class Refusals:
    """Safe to share between threads. After a restart the same refusals teach it again."""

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
        """If the account is to blame, every copy that was refused so. Otherwise none."""
        with self._lock:
            alike = self._since_acceptance.setdefault(reply.gist, {})
            alike[delivery.id] = delivery
            telling = [each for each in alike.values() if each.letter_id not in self._singled_out]
            return list(alike.values()) if blames_the_account(telling) else []
