import pytest
from sqlalchemy import bindparam, insert, select, text
from sqlalchemy.exc import IntegrityError, PendingRollbackError

from gateway.store import prepared
from gateway.store.database import DATABASE_ERRORS, outage
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Kind, Letter, SharedFile, Status, Thread
from tests.story import letter


def test_a_prepared_query_gives_the_same_values_as_an_ordinary_one(story):
    story.write("ada", "ben")
    query = select(Letter.__table__).where(
        Letter.status.in_([Status.SENT, Status.HELD]), Letter.written_at <= bindparam("now")
    )
    with story.game.reading() as work:
        expected = work.session.execute(query, {"now": work.now}).all()
        found = prepared.Prepared(query).rows(work.session, now=work.now)
    assert found == expected != []
    assert found[0].kind is Kind.LETTER


def test_a_row_that_is_inserted_at_once_has_its_defaults_and_can_be_changed(story):
    with story.game.writing() as work:
        prepared.insert_now(
            work.session, thread := Thread(kind=Kind.LETTER, subject="A\0B", last_at=work.now)
        )
        assert thread.tag == ""
        thread.tag = "[Ada]"
    with story.game.reading() as work:
        stored = work.session.get_one(Thread, thread.id)
        assert (stored.subject, stored.tag, stored.last_at) == ("A\ufffdB", "[Ada]", story.now)


def test_a_quick_flush_is_part_of_the_transaction(story):
    inbound_id = story.send(letter("ada", "ben", "Hello.")).id
    with pytest.raises(ZeroDivisionError), story.game.writing() as work:
        work.session.get_one(Inbound, inbound_id).fate = Fate.FAILED
        prepared.flush(work.session, simple=(Inbound,))
        assert not work.session.dirty
        assert work.session.scalar(select(Inbound.fate).filter_by(id=inbound_id)) is Fate.FAILED
        raise ZeroDivisionError
    assert story.inbound(inbound_id).fate is Fate.RELAYED


def test_a_prepared_statement_is_rolled_back_with_its_savepoint(story):
    add = prepared.Prepared(insert(SharedFile))
    with story.game.writing() as work:
        add.run(work.session, [{"digest": "before", "packed": b""}])
        with work.session.begin_nested() as savepoint:
            add.run(work.session, [{"digest": "inside", "packed": b""}])
            savepoint.rollback()
        add.run(work.session, [{"digest": "later", "packed": b""}])
        assert sorted(work.session.scalars(select(SharedFile.digest))) == ["before", "later"]


def test_a_full_disk_is_an_outage_and_a_broken_constraint_is_not(story):
    if not story.game.database.is_sqlite:
        pytest.skip("Only SQLite's errors come straight from its driver.")
    add = prepared.Prepared(insert(SharedFile))
    with pytest.raises(DATABASE_ERRORS) as full, story.game.writing() as work:
        work.session.execute(text("PRAGMA max_page_count=1"))
        add.run(work.session, [{"digest": "large", "packed": bytes(10_000_000)}])
    assert outage(full.value) == "database or disk is full"
    with pytest.raises(DATABASE_ERRORS) as twice, story.game.writing() as work:
        add.run(work.session, [{"digest": "same", "packed": b""}] * 2)
    assert outage(twice.value) is None


def test_nothing_is_written_outside_a_transaction_that_has_failed(story):
    add = prepared.Prepared(insert(SharedFile))
    with pytest.raises(PendingRollbackError), story.game.writing() as work:
        add.run(work.session, [{"digest": "same", "packed": b""}])
        work.session.add(SharedFile(digest="same", packed=b""))
        with pytest.raises(IntegrityError):
            work.session.flush()
        add.run(work.session, [{"digest": "later", "packed": b""}])
    with story.game.reading() as work:
        assert work.session.scalars(select(SharedFile.digest)).all() == []
