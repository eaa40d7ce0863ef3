"""Reading several writers' attachments at once, so that one player's album delays nobody else's files."""

import threading
import time

from gateway.game.inbox.processing import extract_from
from gateway.game.work import Game
from gateway.service.workers import LONGEST_BACKOFF, Worker, log_failure
from gateway.store.database import JobLock
from gateway.store.inbox import Waiting, first_of_each_writer

AT_ONCE = 4


class AttachmentReaders:
    """A thread for each writer being served, which mostly waits for its child process."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._serving: set[int | None] = set()
        self.worker = Worker(
            "attachment reader", self.step, rest=0.1, lock=JobLock(game.database, "extraction")
        )

    def step(self) -> None:
        # Copied before the query, or a message finished in between would be read again.
        serving = self._serving.copy()
        with self._game.reading() as work:
            waiting = [each for each in first_of_each_writer(work.session) if each.person_id not in serving]
        for message in waiting[: AT_ONCE - len(serving)]:
            self._serving.add(message.person_id)
            # Left behind at a stop, which loses nothing: the message still waits.
            threading.Thread(target=self._read, args=(message,), name="attachments", daemon=True).start()

    def _read(self, message: Waiting) -> None:
        try:
            extract_from(self._game, message.inbound_id)
        except Exception as error:
            log_failure("The attachment reader failed, and will keep trying", error)
            time.sleep(LONGEST_BACKOFF)
        self._serving.discard(message.person_id)
        self.worker.wake()
