"""`tempest serve` runs a game. `tempest setup` runs it too, and first founds it in the browser if need be."""

import ctypes
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import click
from starlette.types import Receive, Scope, Send

from api.cli.terminal import current_game, game_folder
from api.hosting import Admin
from api.web.setup.founding import Founding
from gateway.config.endpoints import Endpoint, parse_place
from gateway.config.settings import NO_DOMAIN_YET, Settings, checked, variable_for
from gateway.errors import Refusal
from gateway.game.admin.access import link_for_game_control
from gateway.game.cast import stage
from gateway.game.setup import reconfiguring, start
from gateway.game.setup.folder import holds_game
from gateway.game.work import Game
from gateway.service.server import AdminServer, log_to_terminal
from gateway.service.supervisor import Supervisor, is_served
from gateway.store.database import AlreadyServed
from gateway.store.tables.cast import Role
from gateway.transport.sockets import listen_on

log = logging.getLogger(__name__)
OPEN_FILES = 4096
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # mallopt(3)
# Above the longest text, at four bytes a character: memory that is given back is slow to get again.
LARGE_BLOCK = 8 << 20
PORTS_TRIED = 20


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
    """Start moving mail, and yield the admin, ready to be served."""
    with closing(Admin(game)) as admin, Supervisor(game):
        yield admin


def become_a_service() -> threading.Event:
    """Set up logging, limits and signals. Return an event that is set when the process is asked to stop."""
    log_to_terminal()
    _allow_open_files()
    _return_large_blocks()
    # At Python's 700, the collector searches each batch of letters many times over, to little purpose.
    gc.set_threshold(20_000)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def wait_for(stop: threading.Event) -> None:
    while not stop.wait(1):
        pass
    log.info("Stopping. Mail that is waiting will go at the next start.")


def _allow_open_files() -> None:
    """Raise the limit on open files. macOS allows 256, which a crowd of idle connections would use up."""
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


class Host:
    """An ASGI app for the admin's port: the founding page until the game has an organiser, then the admin."""

    def __init__(self, home: Path, parts: ExitStack, game: Game | None, settings: Settings) -> None:
        self._home, self._parts, self._settings = home, parts, settings
        self.game, self._admin = game, parts.enter_context(running(game)) if game else None
        self.founding = None if game and _has_organiser(game) else Founding(self._found, ask_rules=not game)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.founding.app if self.founding else self._admin
        assert app
        await app(scope, receive, send)

    def _found(self, name: str, rules: str, email: str) -> Game:
        """Make the game and enrol its organiser. A game that `tempest init` made lacks only the organiser."""
        values = {"name": name, "rules": rules}
        if variable_for("http_listen") not in os.environ:
            values["http_listen"] = self._settings.http_listen
        if self.game is None:
            start.found(self._home, os.environ, values, email)
            self.game = self._parts.enter_context(closing(current_game()))
        self._admin = self._admin or self._parts.enter_context(running(self.game))
        with self.game.writing() as work:
            start.enrol_organiser(work, email)
        self.founding = None
        return self.game


@click.command()
def setup() -> None:
    """Set a game up in the browser, and go on serving it. Run it again to carry on where you left off."""
    home, stop = game_folder(), become_a_service()
    with ExitStack() as parts:
        game = parts.enter_context(closing(current_game())) if holds_game(home) else None
        if game and is_served(game):
            link = link_for_game_control(game)
            click.echo(f"The game is running already. This link signs you in:\n\n  {link}")
            return
        settings = game.settings if game else checked(Settings, {"domain": NO_DOMAIN_YET}, os.environ)
        port, settings = listen_for_admin(settings)
        parts.enter_context(port)
        if game and settings != game.settings:
            reconfiguring.change_settings(game, None, {"http_listen": settings.http_listen})
        host = Host(home, parts, game, settings)
        with AdminServer(port, host):
            if host.founding:
                _invite(home, settings.admin_base + host.founding.path)
            elif game and _wants_link(game):
                _invite(home, link_for_game_control(game))
            else:
                click.echo(f"The admin is at {settings.admin_base}. `tempest login` prints a sign-in link.")
            wait_for(stop)


def listen_for_admin(settings: Settings) -> tuple[socket.socket, Settings]:
    """A busy port gives way to the next, unless a proxy or a container counts on that very one."""
    try:
        return listen_on(settings.http_listen, "http_listen"), settings
    except Refusal:
        if settings.admin_url or variable_for("http_listen") in os.environ:
            raise
        usual = parse_place(settings.http_listen)
        for number in range(usual.port + 1, min(usual.port + PORTS_TRIED, 2**16)):
            with suppress(Refusal):
                port = listen_on(place := str(Endpoint(usual.host, number)), "http_listen")
                click.echo(f"Another program has port {usual.port}, so the admin will use {number}.")
                return port, settings.model_copy(update={"http_listen": place})
        raise


def _has_organiser(game: Game) -> bool:
    with game.reading() as work:
        return bool(work.cast.with_role(Role.GAME_CONTROL))


def _wants_link(game: Game) -> bool:
    """Once there is something to read, a restarted service should not leave a key to it in its log."""
    with game.reading() as work:
        return sys.stdout.isatty() or not stage.is_in_play(work)


def _invite(home: Path, link: str) -> None:
    click.echo(f"Open this link in your browser. It works once, so keep it to yourself:\n\n  {link}\n")
    click.echo(f"The game is kept in {home}. Leave this running: mail moves only while it does.")
    click.echo("Ctrl-C stops it, and `tempest setup` carries on from there.")
