import os

import pytest

from gateway.errors import Refusal
from gateway.game.handouts import sending
from gateway.mail.message import Content
from gateway.store.handouts import good_copies, good_welcomes
from gateway.store.tables.cast import Role
from tests.postgres import SERVER_VARIABLE
from tests.story import address, letter, prose


def test_a_briefing_reaches_one_player(story):
    story.brief("ada", text := prose(40))
    assert story.readers(text) == ["ada"]


def test_an_announcement_shows_each_reader_only_their_own_address_and_introduces_nobody(story):
    story.do(sending.announce, Content("News", text := prose(80)))
    assert story.readers(text) == ["ada", "ben", "cleo", "dov", "eve"]
    assert story.last("eve").addresses("To", "Cc") == [address("eve")]
    assert not story.inbox("eve", story.write("ada", "eve"))


def test_a_late_joiner_gets_the_handbook_once_with_their_welcome(story):
    story.do(sending.give_handbook, Content("", text := prose(40)), "south")
    story.enrol([("gil", "Gil Late", Role.PLAYER, "South", {"home": "C1"})])
    story.do(sending.welcome)
    story.do(sending.welcome, [story.member("gil")])
    assert story.readers(text) == ["dov", "eve", "gil"]


def test_a_public_text_may_be_quoted(story):
    story.do(sending.publish, Content("The rules", text := prose(80)))
    story.brief("ada", text)
    story.send(letter("ada", "ben", text))
    assert story.inbox("ben", text)
    assert not story.flags()


def test_each_player_is_welcomed_once(story):
    assert len(story.do(sending.welcome)) == 5
    assert story.do(sending.welcome) == []


def test_an_unknown_region_is_refused_with_the_known_ones(story):
    with pytest.raises(Refusal, match="North, South"):
        story.do(sending.give_handbook, Content("", "Text"), "West")


@pytest.mark.skipif(SERVER_VARIABLE in os.environ, reason="It counts the steps of SQLite's plan.")
@pytest.mark.parametrize("query", [good_copies, lambda session: good_welcomes(session, ["tempest/welcome"])])
def test_finding_who_has_their_handouts_does_not_read_the_games_other_mail(story, query):
    def steps(work):
        taken = []
        sqlite = work.session.connection().connection.driver_connection
        sqlite.set_progress_handler(lambda: taken.append(1), 1)
        assert query(work.session)
        sqlite.set_progress_handler(None, 1)
        return len(taken)

    story.do(sending.welcome)
    story.brief("ada", prose(40))
    story.write("ada", "ben")
    story.do(steps)  # The first run also prepares the statement.
    before = story.do(steps)
    for _ in range(5):
        story.write("ada", "ben")
    assert story.do(steps) == before
