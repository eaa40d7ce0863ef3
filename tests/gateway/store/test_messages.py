import random

import pytest
import sqlalchemy as sa

from gateway.game.admin.archive import prepare_search
from gateway.store import messages, search
from gateway.store.tables.disclosure import GivenText
from gateway.store.tables.letters import Body, Letter, RawMail, SharedFile
from tests.story import letter, prose


def stored(story, column):
    query = sa.select(sa.func.sum(sa.func.length(sa.type_coerce(column, sa.LargeBinary))))
    return story.do(lambda work: work.session.scalar(query))


def original(story, inbound):
    return story.do(lambda work: messages.raw_mail(work.session, [inbound.id])[inbound.id])


def set_text(work, letter_id, text):
    work.session.get_one(Letter, letter_id).text = text


@pytest.mark.parametrize("encoding", ["7bit", "quoted-printable", "base64"])
def test_a_letters_words_are_stored_once(story, encoding):
    message = letter("ada", "ben", "")
    message.set_content(text := "\n".join(prose(60) for _ in range(40)), cte=encoding)
    inbound = story.send(message)
    assert original(story, inbound) == message.as_bytes()
    assert text in story.last("ben")
    once = stored(story, Letter.text)
    assert once < len(text) / 2
    assert sum(stored(story, column) for column in (RawMail.packed, Body.packed, GivenText.body)) < once / 2


def test_an_attachment_is_stored_once_however_many_letters_carry_it(story):
    file = b"\0" + random.Random(1).randbytes(50_000)
    for sender, reader in (("ada", "ben"), ("ben", "ada")):
        message = letter(sender, reader, prose(10))
        message.add_attachment(file, "audio", "mpeg", filename="shanty.mp3")
        inbound = story.send(message)
        assert next(story.last(reader).message.iter_attachments()).get_content() == file
    assert original(story, inbound) == message.as_bytes()
    assert (
        story.do(lambda work: messages.start_of(work.session, inbound.id, 2000)) == message.as_bytes()[:2000]
    )
    assert sum(stored(story, table.packed) for table in (SharedFile, RawMail, Body)) < 1.1 * len(file)


def test_changing_a_letters_text_harms_nothing_that_relied_on_it(story):
    inbound = story.send(message := letter("ada", "ben", secret := prose(90)))
    story.do(set_text, inbound.letter_id, "Something else.")
    assert original(story, inbound) == message.as_bytes()
    assert secret in story.last("ben")
    story.send(letter("ben", "cleo", secret))
    assert [flag.policy for flag in story.flags()] == ["paste"]


def test_the_database_refuses_a_change_that_would_harm_it(story):
    story.send(letter("ada", "ben", prose(90)))
    with pytest.raises(sa.exc.DBAPIError, match="rely on the text"):
        story.do(lambda work: work.session.execute(sa.update(Letter).values(text="Something else.")))


def test_the_index_forgets_the_words_that_a_letter_has_lost(story):
    def found(work):
        return [
            word
            for word in ("anchor", "bell", "compass", "dagger")
            if work.session.scalar(
                sa.select(search.INDEX.c.rowid).where(search.matches(work.session, search.read_query(word)))
            )
        ]

    letter_id = story.send(letter("ada", "ben", "An anchor.")).letter_id
    story.do(set_text, letter_id, "A bell.")
    prepare_search(story.game)
    assert story.do(found) == ["bell"]
    story.do(set_text, letter_id, "A compass.")
    story.do(set_text, letter_id, "A dagger.")
    prepare_search(story.game)
    assert story.do(found) == ["dagger"]
