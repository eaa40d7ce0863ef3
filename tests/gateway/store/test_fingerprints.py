"""What a process remembers of the fresh fingerprints must never hide one that is stored."""

from contextlib import closing, suppress

import pytest

from gateway.store import disclosure, fingerprints
from gateway.store.database import Database
from policies.disclosure.circulation import Origin, Text


@pytest.fixture
def ours(story):
    return story.game.database


@pytest.fixture
def theirs(ours):
    """The same game, as another process has it open."""
    with closing(Database(ours.engine.url.render_as_string(hide_password=False))) as database:
        yield database


def add(session, *keys):
    text = Text(0, Origin.LETTER, "", None, frozenset(), frozenset())
    text_id = disclosure.add_text(session, text, "", None)
    fingerprints.add(session, text_id, [(key, position, 7) for position, key in enumerate(keys)])
    return text_id


def commit(database, *keys):
    with database.writing() as session:
        return add(session, *keys)


def holders(session, key):
    return [entry.text_id for entry in fingerprints.find(session, {key}).get(key, [])]


def look_up(database, key):
    with database.reading() as session:
        return holders(session, key)


def test_every_text_with_a_key_is_found_whoever_stored_or_filed_it(ours, theirs):
    key = 2**47 - 1
    texts = []
    for database in (ours, theirs, ours):
        texts.append(commit(database, 1, key))
        assert look_up(ours, key) == look_up(theirs, key) == texts
    for _ in texts:
        with theirs.writing() as session:
            fingerprints.file_away(session, 1)
            assert sorted(fingerprints.find(session, {key})[key]) == [(key, each, 1, 7) for each in texts]
        assert sorted(look_up(ours, key)) == texts


def test_a_text_that_takes_the_id_of_one_rolled_back_is_found(ours, theirs):
    first = commit(ours, 1)
    with suppress(InterruptedError), ours.writing() as session:
        undone = add(session, 2)
        assert holders(session, 2) == [undone]
        raise InterruptedError
    later = [commit(theirs, 3), commit(theirs, 4)]
    assert [look_up(ours, key) for key in (1, 2, 3, 4)] == [[first], [], later[:1], later[1:]]


def test_an_older_view_finds_what_has_since_been_filed(ours):
    first = commit(ours, 1)
    with ours.reading() as older:
        assert holders(older, 1) == [first]
        with ours.writing() as session:
            fingerprints.file_away(session)
        second = commit(ours, 1)
        assert look_up(ours, 1) == [first, second]
        assert holders(older, 1) == [first]
    assert look_up(ours, 1) == [first, second]


def test_a_flood_with_no_lull_is_filed_before_it_fills_the_memory(ours, monkeypatch):
    monkeypatch.setattr(fingerprints, "MOST_FRESH", 5)
    with ours.writing() as session:
        first = add(session, *range(6))
        assert holders(session, 0) == [first] and fingerprints.any_fresh(session)
        second = add(session, 0)
        assert sorted(holders(session, 0)) == [first, second] and not fingerprints.any_fresh(session)
