"""A player's game in Thunderbird. `make test-thunderbird` runs it, and keeps a picture of each mail."""

import re
from pathlib import Path

import pytest

from gateway.game.debrief.ending import debrief
from tests.ordering_by_mail import orders_of
from tests.peers.mailboxes import USERS, hosted, own_address
from tests.peers.thunderbird import thunderbird
from tests.served import eventually
from tests.story import letter, prose
from tests.turning import Table

PICTURES = Path("build/thunderbird")
# The links and dice that nothing but a background marks, which Thunderbird's dark mode takes away.
UNMARKED = """
const page = tabs.currentAboutMessage.getMessagePaneBrowser().contentDocument;
return [...page.querySelectorAll("a, td[style*='border-radius']")].filter((each) => {
  const style = page.defaultView.getComputedStyle(each);
  return style.textDecorationLine == "none" && style.borderTopWidth == "0px";
}).map((each) => each.textContent);
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with hosted(tmp_path_factory.mktemp("hosted") / "game") as game:
        game.story.catch_up = game.settle
        yield game


@pytest.fixture(scope="module")
def ada(game, tmp_path_factory):
    with thunderbird(tmp_path_factory.mktemp("app") / "profile", game.host, USERS["ada"]) as app:
        yield app


def test_reply_all_is_relayed_and_a_held_letter_can_be_withdrawn(game, ada):
    game.post("ben", letter("ben", ["ada", "cleo"], text := prose(40), "The wreck"))
    ada.answer(game.receive("ada", text), answer := prose(9), "cmd_replyall")
    assert own_address("ada") not in game.receive("cleo", answer)
    assert game.story.flags() == []

    game.post("ada", letter("ada", "dov", prose(9), "To a stranger"))
    ada.answer(game.receive("ada", "is waiting"), "WITHDRAW")
    eventually(lambda: not game.story.flags(), "the letter to be withdrawn")
    assert not game.inbox("dov")


def test_orders_are_drafted_entered_and_resolved(game, ada):
    game.story.brief("ada", prose(60))
    table = Table(game.story)
    ada.answer(game.receive("ada", "Your order form"), "I raid the customs house with two effort.")
    ada.answer(game.receive("ada", "Reply YES"), "YES")
    [action] = eventually(lambda: orders_of(game.story).actions, "the orders")
    assert action.effort == 2
    table.resolve("ada", "E3 E5")
    table.release(last=True)
    debrief(game.game)
    game.receive("ada", "chronicle is attached")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_button_and_die_can_be_seen(game, ada, theme):
    PICTURES.mkdir(parents=True, exist_ok=True)
    game.receive("ada", "your results for turn")
    ada.use_theme(dark=theme == "dark")
    for number, mail in enumerate(game.inbox("ada")):
        ada.open(mail)
        name = re.sub(r"\W+", "-", mail["Subject"].lower())[:40]
        (PICTURES / f"{number:02}-{name}-{theme}.png").write_bytes(ada.screenshot())
        assert ada.run(UNMARKED) == [], mail["Subject"]
