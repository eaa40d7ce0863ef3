"""`tempest setup`."""

import os
import socket
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click
from starlette.types import Receive, Scope, Send

from api.cli.serve import become_a_service, running, wait_for
from api.cli.terminal import current_game, game_folder
from api.web.setup.founding import Founding
from gateway.config.endpoints import Endpoint, parse_place
from gateway.config.settings import NO_DOMAIN_YET, Settings, checked, variable_for
from gateway.errors import Refusal
from gateway.game.admin import access
from gateway.game.cast import stage
from gateway.game.cast.members import staff_named
from gateway.game.setup import reconfiguring, start
from gateway.game.setup.folder import holds_game
from gateway.game.work import Game
from gateway.service.server import AdminServer
from gateway.service.supervisor import is_served
from gateway.store.tables.cast import Role
from gateway.transport.sockets import listen_on

PORTS_TRIED = 20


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
        """A game that `tempest init` made lacks only its organiser."""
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
            click.echo(f"The game is running already. This link signs you in:\n\n  {_sign_in_link(game)}")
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
                _invite(home, _sign_in_link(game))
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


def _sign_in_link(game: Game) -> str:
    with game.writing() as work:
        return access.sign_in_link(work, staff_named(work.cast, None).person_id)


def _invite(home: Path, link: str) -> None:
    click.echo(f"Open this link in your browser. It works once, so keep it to yourself:\n\n  {link}\n")
    click.echo(f"The game is kept in {home}. Leave this running: mail moves only while it does.")
    click.echo("Ctrl-C stops it, and `tempest setup` carries on from there.")
