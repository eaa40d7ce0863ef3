import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gateway.errors import Refusal
from gateway.game.letters import held
from gateway.game.setup.folder import open_game
from gateway.game.setup.restoring import restore
from gateway.game.upkeep.backups import write_backup
from gateway.store.database import Database, JobLock
from gateway.store.schema import known_formats, migrate, stored_format
from tests.formats.make import HERE
from tests.postgres import SERVER_VARIABLE, Postgres
from tests.story import Story


@pytest.fixture(scope="module")
def server():
    with Postgres() as postgres:
        yield postgres


def test_the_store_game_and_admin_tests_pass_on_postgres(server):
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-x",
            "tests/gateway/store",
            "tests/gateway/game",
            "tests/api/web",
            "tests/formats",
        ],
        cwd=Path(__file__).parents[2],
        env={**os.environ, SERVER_VARIABLE: server.url},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-5000:]


def test_a_game_is_not_upgraded_while_another_machines_gateway_runs_it(server, tmp_path):
    environ = {"TEMPEST_DATABASE_URL": server.new_database()}
    restore(HERE / "0004-tempest.zip", tmp_path, environ)
    with closing(Database(environ["TEMPEST_DATABASE_URL"])) as elsewhere:
        job = JobLock(elsewhere, "backups")
        assert job.held()
        with pytest.raises(Refusal, match="older gateway is running"):
            open_game(tmp_path, environ)
        assert stored_format(elsewhere) == "0004"
        job.release()
        open_game(tmp_path, environ).close()
        assert stored_format(elsewhere) == known_formats()[-1]


def test_a_backup_moves_a_game_from_sqlite_to_postgres(story, server, tmp_path):
    first, waiting = story.write("ada", "ben"), story.write("ada", "eve")
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    environ = {"TEMPEST_DATABASE_URL": server.new_database()}
    with closing(Database(environ["TEMPEST_DATABASE_URL"])) as left_by_an_interrupted_restore:
        migrate(left_by_an_interrupted_restore)
    restore(tmp_path / "saved.zip", tmp_path / "hosted", environ)
    with pytest.raises(Refusal, match="already holds a game"):
        restore(tmp_path / "saved.zip", tmp_path / "again", environ)
    with closing(Story(tmp_path / "hosted", environ=environ)) as hosted:
        assert not hosted.game.database.is_sqlite
        hosted.do(held.release, hosted.flags()[0].letter_id)
        assert hosted.inbox("ben", first) and hosted.inbox("eve", waiting)
        assert hosted.inbox("ben", hosted.write("cleo", "ben"))
