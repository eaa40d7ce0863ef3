"""What the commands share: the game that they are about, showing other people's text, and progress bars."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import click

from gateway.errors import Refusal
from gateway.game.setup.folder import open_game
from gateway.game.work import Game, Work
from gateway.progress import Advance

_CONTROL_CODES = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SECONDS_BETWEEN_LINES = 5


def game_folder() -> Path:
    return Path(os.environ.get("TEMPEST_HOME") or Path.cwd()).expanduser()


def current_game() -> Game:
    return open_game(game_folder(), os.environ)


@contextmanager
def reading() -> Iterator[Work]:
    with closing(current_game()) as game, game.reading() as work, _refusing_in_own_words(work):
        yield work


@contextmanager
def writing() -> Iterator[Work]:
    with closing(current_game()) as game, game.writing() as work, _refusing_in_own_words(work):
        yield work


@contextmanager
def _refusing_in_own_words(work: Work) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (work.sayer()(str(refusal)),)
        raise


def printable(line: str) -> str:
    """A line from a player or a mail server must not be able to drive Control's terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL_CODES.sub(" ", line).encode(encoding, "replace").decode(encoding)


def display(name: str, size: int) -> AbstractContextManager[Advance]:
    return _bar(name, size) if sys.stderr.isatty() else _lines(name, size)


@contextmanager
def _bar(name: str, size: int) -> Iterator[Advance]:
    with click.progressbar(length=size, label=f"{name:<24}", width=24, file=sys.stderr) as bar:
        yield bar.update
        # A size may be an estimate.
        bar.update(size)


@contextmanager
def _lines(name: str, size: int) -> Iterator[Advance]:
    """Report progress in occasional lines, which suit a log. A short job prints nothing."""
    done, shown_at = 0, time.monotonic()

    def advance(more: int) -> None:
        nonlocal done, shown_at
        done += more
        if time.monotonic() - shown_at >= SECONDS_BETWEEN_LINES:
            shown_at = time.monotonic()
            click.echo(f"{name}: {min(done / size, 1):.0%}", err=True)

    yield advance
