"""Keeping the mail side of the gateway running, backed up and watched, while the admin stays up."""

import http.client
import logging
import threading
import urllib.error
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from typing import Self

from gateway.game.upkeep.backups import AutomaticBackups
from gateway.game.upkeep.status import is_ready, status
from gateway.game.work import Game
from gateway.service.server import Gateway
from gateway.service.workers import Worker
from gateway.store.database import AlreadyServed, JobLock, lock_folder
from gateway.transport.account import web_opener
from gateway.transport.sockets import Resolver, client_context

log = logging.getLogger(__name__)

LOOK_SECONDS = 3
PING_EVERY = timedelta(minutes=1)
PING_TIMEOUT = 8


class Pings:
    """Calls a monitor's address while mail moves, so that silence tells somebody when it does not.

    No alarm by mail can report that the whole process is down, or that the smarthost takes nothing.
    """

    def __init__(self, game: Game) -> None:
        self._game = game
        self._tried_at: datetime | None = None
        self._failing = False

    def step(self) -> None:
        url, now = self._game.settings.ping_url, self._game.clock()
        if not url or (self._tried_at and abs(now - self._tried_at) < PING_EVERY):
            return
        with self._game.reading() as work:
            if not is_ready(work):
                return
        self._tried_at = now
        fault = _ping(url)
        if fault and not self._failing:
            # Never the URL, since whoever has it can keep the monitor quiet.
            log.warning("The monitor at `ping_url` did not take a ping: %s.", fault)
        self._failing = bool(fault)


def _ping(url: str) -> str:
    """Call the monitor, and return what went wrong, if anything."""
    opener = web_opener(url, client_context())
    try:
        opener.open(url, timeout=PING_TIMEOUT).close()
    except urllib.error.HTTPError as refusal:
        refusal.close()
        return f"it answered {refusal.code}"
    except urllib.error.URLError as error:
        return str(error.reason)
    except (OSError, ValueError, http.client.HTTPException) as error:
        return type(error).__name__
    return ""


class Supervisor:
    """A context manager. Stopping loses nothing, so new settings are taken up by stopping and starting."""

    def __init__(self, game: Game, resolver: Resolver | None = None) -> None:
        self._game, self._resolver = game, resolver
        self._running, self._lock = ExitStack(), threading.Lock()

    def __enter__(self) -> Self:
        self._start()
        self._game.on_reload.append(self._restart)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._game.on_reload.remove(self._restart)
            self._running.close()

    def _restart(self) -> None:
        with self._lock:
            if self._restart in self._game.on_reload:
                self._running.close()
                self._start()

    def _start(self) -> None:
        self._running.enter_context(Gateway(self._game, resolver=self._resolver))
        self._look_after()
        settings = self._game.settings
        ways = {"SMTP": settings.smtp_listen, "LMTP": settings.lmtp_listen, "IMAP": settings.imap}
        taking = ", ".join(f"{name} at {place}" for name, place in ways.items() if place)
        if not settings.has_domain:
            return  # Set-up has yet to reach the mail.
        log.info("Taking mail by %s.", taking or "nothing")
        if settings.relay:
            log.info("Sending through %s.", settings.relay)
        else:
            log.warning("Outgoing mail will wait, because `relay_url` is not set.")
        if settings.trusted_peers:
            log.warning("`trusted_peers` is set: those peers can write as anybody. It is for tests only.")

    def _look_after(self) -> None:
        """Start backups and pings. The Gateway does not, since a demo or a rehearsal has nothing to keep."""
        game = self._game
        lock = JobLock(game.database, "backups")
        self._running.enter_context(
            Worker("backup", AutomaticBackups(game).step, poll=LOOK_SECONDS, lock=lock)
        )
        self._running.enter_context(Worker("pinger", Pings(game).step, poll=LOOK_SECONDS))


def is_served(game: Game) -> bool:
    """Say whether another process is running this game."""
    if not game.database.is_sqlite:
        with game.reading() as work:
            return status(work).running
    try:
        with closing(lock_folder(game.home)):
            return False
    except AlreadyServed:
        return True
