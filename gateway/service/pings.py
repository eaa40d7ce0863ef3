"""Calling a monitor's address while mail moves, so that silence tells somebody when it does not.

No alarm by mail can report that the whole process is down, or that the smarthost takes nothing.
"""

import http.client
import logging
import urllib.error
import urllib.request
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from gateway.config.endpoints import is_loopback
from gateway.game.upkeep.status import is_ready
from gateway.game.work import Game
from gateway.transport.sockets import client_context

log = logging.getLogger(__name__)
EVERY = timedelta(minutes=1)
TIMEOUT = 8


class Pings:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._tried_at: datetime | None = None
        self._failing = False

    def step(self) -> None:
        url, now = self._game.settings.ping_url, self._game.clock()
        if not url or (self._tried_at and abs(now - self._tried_at) < EVERY):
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
    """What went wrong, if anything."""
    tls = client_context(None)
    proxies = urllib.request.ProxyHandler({} if is_loopback(urlsplit(url).hostname or "") else None)
    opener = urllib.request.build_opener(proxies, urllib.request.HTTPSHandler(context=tls))
    try:
        opener.open(url, timeout=TIMEOUT).close()
    except urllib.error.HTTPError as refusal:
        refusal.close()
        return f"it answered {refusal.code}"
    except urllib.error.URLError as error:
        return str(error.reason)
    except (OSError, ValueError, http.client.HTTPException) as error:
        return type(error).__name__
    return ""
