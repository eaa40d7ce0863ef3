"""Two whole turns of each of set-up's other starting points, over SMTP."""

import re

import pytest

from gateway.config.editing import write_settings
from gateway.game.handouts import sending
from gateway.game.setup.folder import create_game
from gateway.game.setup.start import HOUSES
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.schedule import close_turn
from tests.browsing import Admin
from tests.served import serving
from tests.story import CAST, DOMAIN, START, letter, prose, reply

NO_MAP = r"hex\w*|map|explor\w+|home port"
NO_DICE = r"dice|die|odds|roll\w*|success\w*|Lowest Point"
# Orders in the form, the same in prose, orders over the budget, and what no mail may speak of.
GAMES = {
    "majors": (
        "MAJOR 1: Rob the harbour\nUsing: Quick Fingers\nBy night.\n\nMinor 1: Buy a hat",
        "For my major I'll burn the mill.",
        "MAJOR 3: One too many",
        f"Effort|{NO_MAP}|{NO_DICE}",
    ),
    "points": (
        "ACTION 1: Rob the harbour\nAP: 6\nEND\nACTION 8: Buy a hat\nAP: 2\nEND",
        "All 8 AP to burn the mill.",
        "ACTION 2: One too many\nAP: 1\nEND",
        f"Effort|{NO_MAP}|{NO_DICE}",
    ),
    "highest": (
        "ACTION 1: Rob the harbour\nEffort: 2\nUsing: Quick Fingers\nEND\nACTION 2: Buy a hat\nEffort: 1",
        "All 3 effort to burn the mill.",
        "ACTION 3: One too many\nEffort: 1\nEND",
        f"Lowest Point|successes|{NO_MAP}",
    ),
}


@pytest.mark.parametrize("name", HOUSES)
def test_two_whole_turns(tmp_path, name):
    form, own_words, too_much, lacking = GAMES[name]
    write_settings(tmp_path, {"domain": DOMAIN, "house": HOUSES[name] | {"curfew_hours": 0}})
    create_game(tmp_path, {}, lambda: START)
    with serving(tmp_path) as served:
        served.story.enrol(CAST)
        served.do(sending.welcome, None)
        served.do(served.game.ruleset.turns.begin)
        admin = Admin(served.game, "control")

        def answer(who, mail, text):
            served.send(reply(who, mail, text))
            served.settle()
            return served.inbox(who)[-1]

        for turn in (1, 2):
            receipt = answer("ada", served.receive("ada", f"Turn {turn} for"), form)
            assert f"turn {turn} are entered" in receipt["Subject"]
            refusal = answer("ada", receipt, too_much)
            assert "Not entered" in refusal["Subject"]
            answer("ada", refusal, "forget it")
            draft = answer("ben", served.receive("ben", f"Turn {turn} for"), own_words)
            assert "How to give" in answer("ben", answer("ben", draft, "yes"), "HELP")["Subject"]

            served.do(close_turn)
            served.send(letter("ada", "ben", waiting := prose(20)))
            assert served.do(roll_turn, anyway=True).count == (3 if name == "highest" else 0)
            outcomes = {}
            for entry in admin.page(f"/turns/{turn}").xpath("//td/a[contains(@href, '/actions/')]"):
                page, title = entry.get("href"), entry.text_content().split(". ")[1]
                outcomes[title] = prose(12)
                admin.press(admin.form(page, "outcome"), outcome=outcomes[title], then="done")
            served.settle()
            assert not served.inbox("ben", waiting)

            served.do(release_turn, last=turn == 2)
            result = served.receive("ada", outcomes["Rob the harbour"])
            assert outcomes["Buy a hat"] in result
            assert ("out of 10" in result) == (name == "highest")
            served.receive("ben", outcomes["Burn the mill"])
            served.receive("ben", waiting)

        served.settle()
        for mail in served.inbox("ada") + served.inbox("ben"):
            shown = f"{mail['Subject']} {mail.text} {re.sub('<[^>]*>', ' ', mail.html or '')}"
            assert re.findall(rf"(?i)\b(?:{lacking})\b", shown) == [], mail["Subject"]
            assert not list(mail.message.iter_attachments())
