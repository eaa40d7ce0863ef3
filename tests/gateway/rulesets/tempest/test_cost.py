"""How the cost of a turn grows with the cast."""

from contextlib import closing
from typing import NamedTuple

import pytest

from gateway.game.cast.contacts import contacts_of_each
from gateway.game.outbox import formatting
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.store.tables.cast import Role
from tests.counting import calls
from tests.story import CAST, Story, letter
from tests.turning import Table

REGION_SIZE = 3
FEW, MANY = 6, 24


class Calls(NamedTuple):
    order: int
    contacts: int
    release: int


def play(home, players):
    handles = [f"p{number}" for number in range(players)]
    cast = [
        (handle, f"Player {number}", Role.PLAYER, f"Region {number // REGION_SIZE}", {"home": "A3"})
        for number, handle in enumerate(handles)
    ]
    with closing(Story(home, cast=[CAST[0], *cast])) as story:
        table = Table(story)
        for handle in handles[1:]:
            table.orders(handle, {})
        story.send(letter("p0", "orders", "ACTION 1: Row\nEffort: 1"))
        order = calls(lambda: story.send(letter("p0", "orders", "ACTION 1: Swim\nEffort: 2")))
        assert table.entry("p0").title == "Swim"
        contacts = calls(lambda: story.do(lambda work: contacts_of_each(work, work.cast.players)))
        table.close()
        story.do(roll_turn, anyway=True)
        return Calls(order, contacts, calls(lambda: table.release(anyway=True)))


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    # The first pays for compiling templates and queries.
    _, few, many = (play(tmp_path_factory.mktemp("game"), players) for players in (REGION_SIZE, FEW, MANY))
    return few, many


def test_an_order_costs_the_same_however_many_play(games):
    few, many = games
    assert many.order < 1.02 * few.order


def test_a_release_grows_no_faster_than_the_cast(games):
    few, many = games
    assert many.contacts < few.contacts * MANY / FEW
    assert many.release < few.release * MANY / FEW


def test_a_release_renders_each_outcome_once(story, monkeypatch):
    table, sources, render = Table(story), [], formatting.render
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome="The bell is *yours*.")
    monkeypatch.setattr(
        formatting, "render", lambda source, find: sources.append(source) or render(source, find)
    )
    table.release(anyway=True)
    assert sources.count("The bell is *yours*.") == 1
