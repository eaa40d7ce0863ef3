"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from tests.peers import free_port

# Set to a server's URL, this runs the game tests on that server in place of SQLite.
SERVER_VARIABLE = "TEST_POSTGRES_URL"


def program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, "PostgreSQL is not installed"
    return str(found)


def new_database(server_url, like=None):
    """The URL of a new database: empty, or a copy of the one at `like`."""
    name = f"game_{uuid.uuid4().hex}"
    template = sa.make_url(like).database if like else "template0"
    _execute(server_url, f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{server_url.rpartition('/')[0]}/{name}"


def own_database():
    """The setting for an empty database on the server under test. SQLite needs none."""
    server = os.environ.get(SERVER_VARIABLE)
    return {"TEMPEST_DATABASE_URL": new_database(server)} if server else {}


@contextmanager
def copy_of(stopped, home):
    """Copies a stopped story's folder and database. Yields the setting that names the new database."""
    shutil.copytree(stopped.home, home)
    if not (server := os.environ.get(SERVER_VARIABLE)):
        yield {}
        return
    url = new_database(server, like=stopped.game.settings.database_url)
    yield {"TEMPEST_DATABASE_URL": url}
    _execute(server, f"DROP DATABASE {sa.make_url(url).database} WITH (FORCE)")


def _execute(server_url, statement):
    engine = sa.create_engine(
        sa.make_url(server_url).set(drivername="postgresql+psycopg"), poolclass=sa.NullPool
    )
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(statement)


class Postgres:
    def __init__(self, *, durable=False):
        self.durable = durable
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        self.port = free_port()
        self.url = f"postgresql://tempest@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="tempest-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb", "--username=tempest", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -c fsync={'on' if self.durable else 'off'}"
        self._run("pg_ctl", "start", "--wait", "--log", str(self.folder / "log"), "--options", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self):
        return new_database(self.url)

    def _run(self, name, *words):
        command = [program(name), "-D", str(self.folder / "data"), *words]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, capture_output=True)
