"""What an ordinary letter costs. If a feature must raise a limit here, time it with `benchmarks.speed`."""

import pytest

from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from tests.counting import calls, statements
from tests.story import letter, prose, real, reply_all

LETTERS = 10


def first_letter(story):
    return letter("ada", ["ben", "cleo"], prose(200))


def answer(story):
    story.send(first_letter(story))
    return reply_all("ben", story.last("ben"), prose(100))


def queue(story, write):
    messages = [write(story) for _ in range(LETTERS)]
    with story.game.writing() as work:
        for message in messages:
            accept(work, Arrival(message.as_bytes(), envelope_from=real("ada"), trusted=True))


@pytest.mark.parametrize(
    ("write", "most_statements", "most_calls"), [(first_letter, 27, 3000), (answer, 38, 5550)]
)
def test_a_letter_takes_few_statements_and_calls(story, write, most_statements, most_calls):
    if not story.game.database.is_sqlite:
        pytest.skip("The counts are SQLite's.")
    # The first batch pays for compiling the statements.
    queue(story, write)
    with statements(story.game) as run:
        assert process_waiting(story.game) == LETTERS
    queue(story, write)
    made = calls(lambda: process_waiting(story.game))
    assert not story.flags() and len(story.inbox("cleo")) >= 2 * LETTERS
    assert len(run) <= most_statements * LETTERS
    assert made <= most_calls * LETTERS
