"""Threads that do one job whatever goes wrong, and how each tells Control the state of its connection."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Self

from gateway.game.inbox.processing import extract_from
from gateway.game.upkeep.status import HEARTBEAT
from gateway.game.work import Game
from gateway.store import failures
from gateway.store.database import DATABASE_ERRORS, JobLock
from gateway.store.inbox import Waiting, first_of_each_writer, link_states, note_link
from gateway.store.tables.inbox import Link
from gateway.transport.account import Cause, ServerFault

log = logging.getLogger(__name__)
POLL_SECONDS = 0.5
LONGEST_BACKOFF = 8
PARTING_SECONDS = 10
# Several machines may differ by this much.
CLOCK_TOLERANCE = timedelta(minutes=1)


class Worker:
    """Calls `step` until it finds nothing to do, then waits to be woken.

    It also looks every `poll` seconds, since other processes queue work too. With a `lock` it works only
    while this process holds it. `finish` runs last, on the worker's thread.
    """

    def __init__(
        self,
        name: str,
        step: Callable[[], object],
        *,
        poll: float = POLL_SECONDS,
        rest: float = 0,
        lock: JobLock | None = None,
        finish: Callable[[], None] = lambda: None,
    ) -> None:
        self._step, self._poll, self._lock, self._finish = step, poll, lock, finish
        # Seconds for which an idle worker ignores wakings: for jobs that few commits concern.
        self._rest = rest
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        # One stuck on a silent server is left behind. That is no worse than a kill, which loses nothing.
        self._thread.join(PARTING_SECONDS)

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def wake(self) -> None:
        self._woken.set()

    def _run(self) -> None:
        failed_steps = 0
        while True:
            self._woken.clear()
            if self._stopping.is_set():
                break
            try:
                busy = (self._lock is None or self._lock.held()) and self._step()
            except Exception as error:
                failed_steps += 1
                if failed_steps == 1:
                    log_failure(f"The {self._thread.name} failed, and will keep trying", error)
                self._stopping.wait(min(failed_steps / 2, LONGEST_BACKOFF))
                continue
            if failed_steps:
                log.info("The %s is working again.", self._thread.name)
                failed_steps = 0
            if not busy:
                self._stopping.wait(self._rest)
                self._woken.wait(self._poll)
        try:
            self._finish()
        except Exception as error:
            log_failure(f"The {self._thread.name} did not stop cleanly", error)
        if self._lock:
            self._lock.release()


def log_failure(what: str, error: Exception) -> None:
    """Log one line for a fault of the machine, and a traceback for a fault of ours."""
    if isinstance(error, (OSError, *DATABASE_ERRORS)):
        # Past its first line, a database's complaint may quote the row.
        log.error("%s: %s", what, str(error).partition("\n")[0])
    else:
        log.error("%s.", what, exc_info=error)


_LOGGED = {
    Cause.NETWORK: "the server cannot be reached",
    Cause.BUSY: "the server takes no login for now",
    Cause.LOGIN: "the login failed",
    Cause.QUOTA: "the provider's quota is spent",
    Cause.SETUP: "a setting needs mending",
}
_NAMES = {Link.GATEWAY: "The gateway", Link.SENDING: "Sending", Link.MAILBOX: "Reading the mailbox"}


class ConnectionMonitor:
    """A pause is kept in memory only, so that a restart with mended settings tries at once."""

    def __init__(self, game: Game, link: Link) -> None:
        self._game, self._link = game, link
        self._failures = 0
        self._pause = timedelta()
        self._noted_at: datetime | None = None
        self._failed_at = game.clock()

    @property
    def resting(self) -> bool:
        """A clock that is put back ends the pause."""
        return timedelta() <= self._game.clock() - self._failed_at < self._pause

    def worked(self, as_of: datetime | None = None) -> None:
        """Note that the link works: now and then, or at once if the exact time `as_of` matters."""
        now = self._game.clock()
        if self._failures:
            log.info("%s works again.", _NAMES[self._link])
        if as_of or self._failures or not self._noted_at or abs(now - self._noted_at) >= HEARTBEAT:
            with self._game.database.writing() as session:
                # Every stored wait was reckoned by the clock as it was, and could now last for years.
                state = link_states(session).get(self._link)
                if state and state.worked_at and state.worked_at > now + CLOCK_TOLERANCE:
                    failures.end_waits(session, now)
                note_link(session, self._link, as_of or now)
            self._noted_at = as_of or now
        self._failures, self._pause = 0, timedelta()

    def failed(self, fault: ServerFault) -> None:
        self._failures += 1
        self._failed_at, self._pause = self._game.clock(), timedelta(seconds=fault.wait(self._failures))
        if self._failures == 1:
            log.warning(
                "%s is paused: %s. `tempest status` says more.", _NAMES[self._link], _LOGGED[fault.cause]
            )
        with self._game.database.writing() as session:
            refused = fault.cause not in (Cause.NETWORK, Cause.BUSY)
            note_link(session, self._link, self._failed_at, str(fault), refused=refused)


WRITERS_AT_ONCE = 4


class AttachmentReaders:
    """Reads each writer's attachments on a thread of their own, so that one album delays nobody else."""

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
        for message in waiting[: WRITERS_AT_ONCE - len(serving)]:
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
