"""`tempest serve`."""

import ctypes
import gc
import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import click

from api.cli.terminal import current_game
from api.hosting import Admin
from gateway.game.work import Game
from gateway.service.server import AdminServer, log_to_terminal
from gateway.service.supervisor import Supervisor, is_served
from gateway.store.database import AlreadyServed
from gateway.transport.sockets import listen_on

log = logging.getLogger(__name__)
OPEN_FILES = 4096
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # mallopt(3)
# Above the longest text, at four bytes a character: memory that is given back is slow to get again.
LARGE_BLOCK = 8 << 20


@click.command()
def serve() -> None:
    """Run the gateway and its admin, until Ctrl-C or SIGTERM."""
    stop = become_a_service()
    with closing(current_game()) as game:
        if game.database.is_sqlite and is_served(game):
            raise AlreadyServed
        # The admin's port is taken before any mail moves, and answers only once mail is being accepted.
        port = listen_on(game.settings.http_listen, "http_listen")
        with port, running(game) as admin, AdminServer(port, admin):
            gc.freeze()  # Searching what has been loaded for garbage would stall a page for 0.1 s.
            base = game.settings.admin_base
            log.info("The admin is at %s. `tempest login` prints a link that signs you in.", base)
            wait_for(stop)


@contextmanager
def running(game: Game) -> Iterator[Admin]:
    """Mail moves, and the admin is ready to be served."""
    with closing(Admin(game)) as admin, Supervisor(game):
        yield admin


def become_a_service() -> threading.Event:
    """Returns what is set when the process is asked to stop."""
    log_to_terminal()
    _allow_open_files()
    _return_large_blocks()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def wait_for(stop: threading.Event) -> None:
    while not stop.wait(1):
        pass
    log.info("Stopping. Mail that is waiting will go at the next start.")


def _allow_open_files() -> None:
    """macOS allows 256, which a crowd of idle connections would use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(
                    resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(hard, OPEN_FILES), hard)
                )


def _return_large_blocks() -> None:
    """Left to itself, glibc lets every thread keep the memory of the largest mail that it has handled."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK)
            mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK)
