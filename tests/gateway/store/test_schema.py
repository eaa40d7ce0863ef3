from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from gateway.errors import Refusal
from gateway.game.setup.folder import open_game
from gateway.game.upkeep.restoring import restore
from gateway.store.database import Database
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


def test_an_older_game_is_backed_up_and_then_migrated(tmp_path):
    home, oldest = tmp_path / "game", known_formats()[0]
    home.mkdir()
    (home / "tempest.toml").write_text('domain = "isles.example"')
    with closing(Database(f"sqlite:///{home}/game.sqlite3")) as database:
        migrate(database, oldest)
        with database.writing() as session:
            columns = "id, rules, secret, created_at, policies, revision"
            values = "1, 'tempest', 's', '2026-10-05 12:00:00', '{}', ''"
            session.execute(sa.text(f"INSERT INTO game ({columns}) VALUES ({values})"))

    with closing(open_game(home, {})) as game:
        assert stored_format(game.database) == known_formats()[-1]
    [backup] = (home / "backups").iterdir()
    restore(backup, tmp_path / "old", {})
    with closing(Database(f"sqlite:///{tmp_path}/old/game.sqlite3")) as database:
        assert stored_format(database) == oldest
