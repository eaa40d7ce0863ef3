"""How far a game's set-up has got. Most steps show in the game itself; the rest are noted in a file."""

from pathlib import Path

import tomlkit

from gateway.config.settings import write_privately
from gateway.files.text import read_toml
from gateway.game.work import Work
from gateway.store.cast import welcomes
from gateway.store.rehearsal import holds_private_letters

FILE_NAME = "setup.toml"
FOUNDED = "founded"  # By `tempest setup`, and not by `tempest init`.


def noted(home: Path) -> set[str]:
    steps = (read_toml(home / FILE_NAME) or {}).get("done")
    return set(map(str, steps)) if isinstance(steps, list) else set()


def note(home: Path, step: str) -> None:
    write_privately(home / FILE_NAME, tomlkit.dumps({"done": sorted(noted(home) | {step})}).encode())


def has_started(work: Work) -> bool:
    ruleset = work.game.ruleset
    return ruleset.turn_number(work) is not None if ruleset.has_turns else bool(welcomes(work.session))


def is_in_play(work: Work) -> bool:
    """Whether players have been told whom to trust, or somebody has written in confidence."""
    return has_started(work) or bool(welcomes(work.session)) or holds_private_letters(work.session)


def is_being_founded(work: Work) -> bool:
    """The organiser is still alone with the game, so a slip in the staff's addresses is theirs to mend."""
    return FOUNDED in noted(work.game.home) and not is_in_play(work)
