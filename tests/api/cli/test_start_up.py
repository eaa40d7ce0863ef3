"""A short command's time is nearly all in what it imports."""

import os
import subprocess
import sys

import pytest

LISTING = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import api.cli.__main__"
SLOW = {"alembic", "chardet", "email_validator", "fastapi", "lxml", "PIL", "tomlkit", "gateway.mail.quoting"}
MAIL = {"gateway.game.outbox.notices", "rules.tempest.guessing"}


@pytest.mark.parametrize(
    ("word", "unneeded"),
    [("--help", SLOW | {"sqlalchemy"}), ("flags", SLOW), ("orders", SLOW | MAIL)],
)
def test_a_short_command_loads_only_what_it_needs(story, word, unneeded):
    environ = os.environ | {"TEMPEST_HOME": str(story.home)}
    done = subprocess.run([sys.executable, "-c", LISTING, word], env=environ, capture_output=True, check=True)
    loaded = set(done.stdout.decode().split())
    assert "click" in loaded and not loaded & unneeded
