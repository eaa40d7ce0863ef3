from contextlib import ExitStack, closing
from itertools import count

import pytest
from sqlalchemy import Engine, event

from tests.postgres import copy_of, own_database
from tests.story import Story


@pytest.fixture(scope="session")
def blank_game(tmp_path_factory):
    """A stopped game with the usual cast."""
    story = Story(tmp_path_factory.mktemp("blank") / "game", environ=own_database())
    story.close()
    return story


@pytest.fixture
def story_with(blank_game, tmp_path):
    """Opens a fresh Tempest game with the usual cast and these settings: `story_with(fixed_from="true")`."""
    numbers = count()
    with ExitStack() as stories:

        def begin(**settings):
            home = tmp_path / f"game{next(numbers)}"
            environ = stories.enter_context(copy_of(blank_game, home))
            environ |= {f"TEMPEST_{name.upper()}": value for name, value in settings.items()}
            return stories.enter_context(closing(Story(home, environ=environ)))

        yield begin


@pytest.fixture
def story(story_with):
    return story_with()


class SharedStatements(dict):
    """SQLAlchemy's cache of compiled statements, keyed by the kind of database instead of by the engine."""

    def get(self, key):
        dialect, *statement = key
        return super().get((dialect.name, *statement))

    def __setitem__(self, key, compiled):
        dialect, *statement = key
        super().__setitem__((dialect.name, *statement), compiled)


@pytest.fixture(scope="session", autouse=True)
def statements_compiled_once():
    compile_statements_once()


def compile_statements_once():
    """Each test opens a new engine, and compiling the same SQL for each took a fifth of the tests' time."""
    shared = SharedStatements()
    event.listen(
        Engine, "engine_connect", lambda connection: connection.execution_options(compiled_cache=shared)
    )
