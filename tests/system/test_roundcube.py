"""A game played in Roundcube, through Postfix and Dovecot."""

import pytest

from gateway.rulesets.tempest.schedule import open_first_turn
from tests.ordering_by_mail import orders_of
from tests.peers.mailboxes import USERS, hosted, own_address
from tests.peers.roundcube import Webmail, roundcube
from tests.served import eventually
from tests.story import address, prose


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with hosted(tmp_path_factory.mktemp("hosted") / "game") as game:
        yield game


@pytest.fixture(scope="module")
def webmail(game, browser, tmp_path_factory):
    with roundcube(tmp_path_factory.mktemp("webmail") / "roundcube", game.host) as url:
        yield {handle: Webmail(browser, url, USERS[handle]) for handle in ("ada", "ben", "north.control")}


def test_replies_are_relayed_and_shown_as_one_thread(game, webmail):
    webmail["ada"].write(address("ben"), "The wreck", text := prose(9))
    for writer in ("ben", "ada"):
        game.receive(writer, text)
        webmail[writer].answer("The wreck", text := prose(9), "reply-all")
    assert own_address("ada") not in game.receive("ben", text)
    game.receive("north.control", text)
    assert [row["depth"] for row in webmail["north.control"].listed("The wreck")] == [0, 1, 2]
    assert [row["depth"] for row in webmail["ben"].listed("The wreck")] == [0, 1]
    assert game.story.flags() == []


def test_a_forward_is_held_and_its_writer_trims_it(game, webmail):
    webmail["ada"].write(address("ben"), "The key", secret := prose(36))
    game.receive("ben", secret)
    webmail["ben"].answer("The key", note := prose(9), "forward", to=address("cleo"))
    game.receive("ben", "It looks like a forward")
    assert not game.inbox("cleo")
    webmail["ben"].answer("Not sent yet", "TRIM")
    assert secret[:40] not in game.receive("cleo", note)


def test_control_releases_a_letter_to_a_stranger(game, webmail):
    webmail["ada"].write(address("dov"), "Greetings", text := prose(9))
    game.receive("north.control", text)
    assert not game.inbox("dov")
    webmail["north.control"].answer("Greetings", "RELEASE")
    game.receive("dov", text)


def test_orders_in_a_players_own_words_are_entered_on_yes(game, webmail):
    game.do(open_first_turn)
    turn = game.receive("ada", "Your order form")
    webmail["ada"].answer(turn["Subject"], "I raid the customs house with two effort.")
    draft = game.receive("ada", "Reply YES")
    assert not orders_of(game.story).actions
    webmail["ada"].answer(draft["Subject"], "YES")
    [action] = eventually(lambda: orders_of(game.story).actions, "the orders")
    assert action.effort == 2
