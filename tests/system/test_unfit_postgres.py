"""The slips that are easiest to make when setting up PostgreSQL."""

import psycopg
import pytest

from gateway.errors import Refusal
from gateway.game.setup.folder import found_game
from tests.postgres import Postgres


@pytest.fixture(scope="module")
def server():
    with Postgres() as postgres:
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute("CREATE USER guest")
            connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
            connection.execute("CREATE DATABASE ascii ENCODING 'SQL_ASCII' TEMPLATE template0")
            connection.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
        yield f"127.0.0.1:{postgres.port}"


@pytest.mark.parametrize(
    ("user", "database", "advice"),
    [("guest", "postgres", "owner"), ("tempest", "ascii", "UTF8"), ("tempest", "latin", "UTF8")],
)
def test_it_is_refused_with_advice_and_nothing_is_left_behind(server, tmp_path, user, database, advice):
    environ = {"TEMPEST_DATABASE_URL": f"postgresql://{user}@{server}/{database}"}
    with pytest.raises(Refusal, match=advice):
        found_game(tmp_path, {"domain": "isles.example"}, {}, environ)
    assert not list(tmp_path.iterdir())
