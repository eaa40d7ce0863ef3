import re
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gateway.errors import Refusal
from gateway.game.setup.folder import open_game
from gateway.game.setup.restoring import restore
from gateway.store.copies import scratch_folder
from gateway.store.database import Database, lock_folder
from gateway.store.schema import known_formats, migrate, stored_format
from gateway.store.tables import all_tables


def test_the_migrations_make_what_the_models_say(story):
    def modelled(name, kind, _parents):
        return kind != "table" or not name.startswith(("letter_words", "changed_letters"))

    with story.game.reading() as work:
        context = MigrationContext.configure(work.session.connection(), opts={"include_name": modelled})
        assert compare_metadata(context, all_tables()) == []


def test_a_game_from_a_newer_version_is_refused(story):
    with story.game.writing() as work:
        work.session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Refusal, match="newer Tempest Gateway"):
        open_game(story.home, story.environ)


@pytest.fixture
def home(tmp_path):
    """A game in the oldest format."""
    home = tmp_path / "game"
    home.mkdir()
    (home / "tempest.toml").write_text('domain = "isles.example"')
    with closing(Database(f"sqlite:///{home}/game.sqlite3")) as database:
        migrate(database, known_formats()[0])
        with database.writing() as session:
            columns = "id, rules, secret, created_at, policies, revision"
            values = "1, 'tempest', 's', '2026-10-05 12:00:00', '{}', ''"
            session.execute(sa.text(f"INSERT INTO game ({columns}) VALUES ({values})"))
    return home


def test_a_game_is_not_upgraded_under_a_running_gateway(home):
    with closing(lock_folder(home)), pytest.raises(Refusal, match="older gateway is running"):
        open_game(home, {})
    with closing(Database(home / "game.sqlite3")) as database:
        assert stored_format(database) == known_formats()[0]


def test_killed_upgrades_leave_one_backup_and_nothing_else(home):
    for dying_in in ("folder.migrate", "folder.migrate", "backups._pack"):
        script = (
            "import os, pathlib, sys; from gateway.game.setup import folder\n"
            "from gateway.game.upkeep import backups\n"
            f"{dying_in} = lambda *_: os._exit(9); folder.open_game(pathlib.Path(sys.argv[1]), {{}})"
        )
        assert subprocess.run([sys.executable, "-c", script, home]).returncode == 9
    assert sorted(path.is_dir() for path in (home / "backups").iterdir()) == [False, True]
    open_game(home, {}).close()
    [backup] = (home / "backups").iterdir()
    # It is for going back to the older release, which reads only Deflate.
    with zipfile.ZipFile(backup) as archive:
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_DEFLATED}


def test_a_scratch_folder_in_use_is_left_alone(tmp_path):
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path):
        assert first.is_dir()
    assert not list(tmp_path.iterdir())


def test_an_older_game_is_backed_up_and_then_migrated(home, tmp_path):
    with closing(open_game(home, {})) as game:
        assert stored_format(game.database) == known_formats()[-1]
    [backup] = (home / "backups").iterdir()
    restore(backup, tmp_path / "old", {})
    with closing(Database(f"sqlite:///{tmp_path}/old/game.sqlite3")) as database:
        assert stored_format(database) == known_formats()[0]


def test_migrations_use_none_of_the_gateways_code_but_this():
    """A released migration is never edited, so a name that one imports can never change."""
    sources = (path.read_text() for path in (Path(__file__).parents[3] / "alembic" / "versions").glob("*.py"))
    ours = re.compile(r"^\s*((?:from|import) (?:gateway|rules|policies|api)\b.*)", re.MULTILINE)
    assert {line for source in sources for line in ours.findall(source)} == {
        "from gateway import progress",
        "from gateway.store import packing",
        "from gateway.mail.markdown import render",  # A digest must match how files are read at the upgrade.
    }
