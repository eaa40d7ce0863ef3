"""Working folders for copies of a game, which are large and private, so a killed process must not leave one.

Each holds a lock for as long as its process lives. Whoever next needs one clears those whose lock is free.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gateway.errors import Refusal
from gateway.store.database import lock_folder

_PREFIX = ".tempest-scratch-"
_INSIDE = "files"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder in `parent`, or else among the computer's temporary files."""
    clear_abandoned(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as outer, closing(lock_folder(Path(outer))):
        # It is made once the lock is held, so that a folder which is only starting never looks abandoned.
        (inside := Path(outer, _INSIDE)).mkdir()
        try:
            yield inside
        finally:
            # While the lock is held, so that nobody else is deleting the same files.
            shutil.rmtree(inside, ignore_errors=True)


def clear_abandoned(parent: Path | None = None) -> None:
    with suppress(OSError):
        for outer in Path(parent or tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError, Refusal):  # It is in use, or is another user's.
                if not outer.is_symlink() and (outer / _INSIDE).is_dir():
                    lock_folder(outer).close()
                    shutil.rmtree(outer)
