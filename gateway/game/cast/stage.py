"""How far a game's set-up has got. Most steps show in the game itself; the rest are noted in a file."""

import threading
from pathlib import Path
from typing import Any

import tomlkit

from gateway.config.editing import write_privately
from gateway.files.text import read_toml
from gateway.game.work import Work
from gateway.store.cast import welcomes
from gateway.store.copies import holds_private_letters

FILE_NAME = "setup.toml"
FOUNDED = "founded"  # By `tempest setup`, and not by `tempest init`.
_one_writer = threading.Lock()


def recall(home: Path, key: str) -> Any:
    return (read_toml(home / FILE_NAME) or {}).get(key)


def remember(home: Path, **values: object) -> None:
    """Keep these values across a restart. A value of None is forgotten."""
    with _one_writer:
        kept = {**(read_toml(home / FILE_NAME) or {}), **values}
        written = tomlkit.dumps({key: value for key, value in kept.items() if value is not None})
        write_privately(home / FILE_NAME, written.encode())


def noted(home: Path) -> set[str]:
    steps = recall(home, "done")
    return set(map(str, steps)) if isinstance(steps, list) else set()


def note(home: Path, step: str) -> None:
    remember(home, done=sorted(noted(home) | {step}))


def mail_faults(home: Path) -> list[str]:
    """Return the checks that the mail settings in use failed when they were last tried."""
    return list(recall(home, "mail_faults") or ())


def has_started(work: Work) -> bool:
    ruleset = work.game.ruleset
    return work.turn is not None if ruleset.turns else bool(welcomes(work.session))


def is_in_play(work: Work) -> bool:
    """Say whether players have been told whom to trust, or somebody has written in confidence."""
    return has_started(work) or bool(welcomes(work.session)) or holds_private_letters(work.session)


def is_being_founded(work: Work) -> bool:
    """Say whether the organiser is still alone with the game, and so may mend any staff address."""
    return FOUNDED in noted(work.game.home) and not is_in_play(work)
