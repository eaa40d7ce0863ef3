"""A brief run of the simulation. `make privacy` is the long one."""

import subprocess
import sys

from tests.privacy import machine, simulation
from tests.privacy.world import World


def test_nothing_leaks_and_nothing_is_lost():
    counted, failure = simulation.play(1, games=7)
    assert not failure, failure
    assert counted["steps"] > 200 and counted["mails"] > counted["steps"]


def test_the_oracle_is_heard_when_it_objects(monkeypatch):
    monkeypatch.setattr(World, "may_have", lambda *_: False)
    failure = simulation.play(1)[1]
    assert failure.promise == "nothing leaks"
    assert str(simulation.replay(failure.moves)) == str(failure)


def test_a_failure_shrinks_to_the_moves_that_cause_it(monkeypatch):
    monkeypatch.setattr(World, "may_have", lambda _world, person, _marker: person.label != "eve'")
    idle, recast = ("wait_for_morning", {}), ("recast", {"which": 0, "part": "eve"})
    handout = ("hand_out", {"to": "eve", "shareable": False})
    failure = simulation.replay([idle, idle, recast, idle, handout])
    assert idle in failure.moves and idle not in simulation.shrink(failure).moves


def test_the_oracle_shares_no_code_with_the_gateway():
    program = "import sys, tests.privacy.oracle; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"api", "gateway", "policies", "rules"} & set(loaded.split())


def test_a_former_players_follow_up_to_their_report_is_for_those_who_had_it():
    style, game = machine.Style(30, "", False), machine.Play()
    try:
        ada, officer = game.oracle.holders["ada"], game.oracle.holders["safety"]
        game.have_a_word("north.control", "ada", True, style)
        game.report(0, False, style)
        own_copy = game.own_copy
        game.recast(0, "ada")
        message = machine.reply_to(own_copy, machine.Quoting.BARS)
        message.to = ["ben"]
        sent = game.hear(ada, "readdresses a reply", message, style)
        assert [mail.owner for mail in game.post(sent) if sent.text in mail.markers] == [officer]
    finally:
        game.teardown()
