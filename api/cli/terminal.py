"""What the commands share: the game that they are about, and showing what other people wrote."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gateway.errors import Refusal
from gateway.game.setup.folder import open_game
from gateway.game.work import Game, Work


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


_CONTROL_CODES = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(line: str) -> str:
    """A line from a player or a mail server must not be able to drive Control's terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL_CODES.sub(" ", line).encode(encoding, "replace").decode(encoding)
