"""The result of each check, and a report of them for a bug ticket, with no address or password."""

import os
import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path

from gateway.config.endpoints import Endpoint
from gateway.errors import Refusal
from gateway.game.cast.members import NOTICES, POSTMASTER
from gateway.game.upkeep.status import status
from gateway.game.work import Game
from gateway.transport.account import ServerFault

# Looser than any real address, since servers quote them in many ways.
_ADDRESS = re.compile(r"[^\s<>()\[\],;:\"“”]+(?:@|%40)[^\s<>()\[\],;:\"“”]*\w")


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    name: str
    health: Health
    words: str  # What was found and, unless all is well, what to do.


class Caution(Exception):
    """Something works, but should be mended. The text says how."""


def attempt(name: str, test: Callable[..., str], *arguments: object) -> Check:
    """Run a test, which returns what it found if all is well, and otherwise raises its advice."""
    try:
        return Check(name, Health.OK, test(*arguments))
    except Caution as caution:
        return Check(name, Health.WARNING, str(caution))
    except (Refusal, ServerFault) as fault:
        return Check(name, Health.FAILED, str(fault))


def facts(game: Game) -> dict[str, str]:
    """Give only kinds and counts. The words for a trouble may quote a server, so only its name is given."""
    settings = game.settings
    with game.reading() as work:
        state, players = status(work), len(work.cast.players)
    system = f"Python {platform.python_version()}, {platform.platform(terse=True)}"
    database = "SQLite" if game.database.is_sqlite else "PostgreSQL"
    addresses = "plus addresses" if settings.mailbox_name else "its own domain"
    troubles = ", ".join(each.name for each in state.troubles) or "nothing"
    return {
        "Version": f"{version('tempest-gateway')} on {system}",
        "Game": f"Rules: {settings.rules}. Players: {players}. Database: {database}.",
        "Mail": (
            f"On {addresses}{', with one From' if settings.fixed_from else ''}. "
            f"Mailbox: {_server(settings.imap)}. Smarthost: {_server(settings.relay)}. "
            f"Daily limit: {settings.relay_daily_limit or 'none'}."
        ),
        "Queues": " ".join(f"{queue.name}: {queue.count}." for queue in state.queues),
        "Gateway": f"Running. In trouble: {troubles}." if state.running else "Not running.",
    }


def _server(server: Endpoint | None) -> str:
    return f"{server} (encryption: {server.security.name})" if server else "none"


def without_details(game: Game, words: str) -> str:
    """Take out passwords, addresses, and the folder that may name this computer's user."""
    for secret in filter(None, game.settings.passwords):
        words = words.replace(secret, "[secret]")
    words = _ADDRESS.sub(lambda found: _kind_of(game, found[0]), words)
    return words.replace(f"{Path.home()}{os.sep}", f"~{os.sep}")


def _kind_of(game: Game, address: str) -> str:
    """Hide an address. The game's own test address is spelt out as far as a report's reader needs."""
    handle = game.addressing.handle(address)
    if handle not in (NOTICES, POSTMASTER):
        return "[address]"
    return f"[mailbox]+{handle}" if game.settings.mailbox_name else f"{handle}@[domain]"
