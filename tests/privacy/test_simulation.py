"""A brief run of the simulation. `make privacy` is the long one."""

import subprocess
import sys

from tests.privacy import simulation
from tests.privacy.world import World


def test_nothing_leaks_and_nothing_is_lost():
    counted, failure = simulation.play(1, games=7)
    assert not failure, failure
    assert counted["steps"] > 200 and counted["mails"] > counted["steps"]


def test_the_oracle_is_heard_when_it_objects(monkeypatch):
    monkeypatch.setattr(World, "may_have", lambda *_: False)
    assert "nothing leaks" in simulation.play(1)[1]


def test_the_oracle_shares_no_code_with_the_gateway():
    program = "import sys, tests.privacy.oracle; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"api", "gateway", "policies", "rules"} & set(loaded.split())
