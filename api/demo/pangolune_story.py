"""A scene and a fight in Pangolune. The dice are real, so the MC has words for either outcome."""

import re
from collections.abc import Iterator

from api.demo.mail_app import Way
from api.demo.server import Stage
from gateway.game.handouts.sending import welcome


def play(stage: Stage) -> Iterator[str]:
    yield from _characters(stage)
    yield from _scene(stage)
    yield from _fight(stage)


def _characters(stage: Stage) -> Iterator[str]:
    with stage.game.writing() as work:
        welcome(work)
    for who in ("odile", "barnaby", "wick"):
        stage.answer(who, stage.got(who, "who will you be?"), stage.world.texts[who], Way.REPLY)
        sheet = stage.got("mc", f"{stage.account(who).name}: a character for approval")
        if who != "wick":
            stage.answer("mc", sheet, "APPROVE", Way.REPLY)
            stage.got(who, "You are ready to play")
    yield "Odile and Barnaby make characters by replying to their welcome letters. The MC approves."


def _scene(stage: Stage) -> Iterator[str]:
    texts = stage.world.texts
    stage.write("mc", "odile, barnaby", "The night the clock stopped", texts["opening"])
    _say(stage, "odile", "climb")
    _say(stage, "mc", "climb_check")
    stage.got("mc", "the chance of passing is 58%")
    stage.never_got("odile", "58%")
    yield "Odile climbs the clock tower. The MC sets a check of 5, and is told privately that it is 58%."

    stage.answer("odile", stage.got("odile", "reply with ROLL"), "roll", Way.REPLY)
    face = _face(stage, "Odile Farthing")
    stage.got("barnaby", f"Success: {face} beats 5" if face > 5 else f"Failure: {face} does not beat 5")
    stage.answer("odile", stage.got("odile", "reply with ROLL"), "ROLL", Way.REPLY)
    stage.got("odile", f"The {face} stands")
    stage.never_got("barnaby", "already rolled")
    verdict = "she is up" if face > 5 else "down she comes"
    yield f"She replies “roll”: {face} on the d12, and {verdict}. A second roll is refused, in private."

    _say(stage, "mc", "climbed" if face > 5 else "fell", "hatch_check")
    _say(stage, "barnaby", "heave")
    _say(stage, "odile", "pull")
    total = _face(stage, "Odile Farthing") + _face(stage, "Barnaby Oke") + 1
    stage.got("odile", f"= {total} {'beats' if total > 8 else 'does not beat'} 8")
    yield f"They force the belfry hatch together: two dice and a bonus make {total}, against 8."
    _say(stage, "mc", "opened" if total > 8 else "stuck", "geese")


def _fight(stage: Stage) -> Iterator[str]:
    stage.got("odile", "It is Odile Farthing's move")
    _say(stage, "barnaby", "too_soon")
    stage.got("barnaby", "out of turn")
    stage.got("odile", "Barnaby is already moving")
    yield "Inside is a goose, and combat. Barnaby attacks out of turn: his story goes, but not his move."

    for who, text in (("odile", "ready"), ("mc", "goose_attacks"), ("barnaby", "offer"), ("mc", "priced")):
        _say(stage, who, text)
    standing = stage.got("barnaby", "Round 2")
    for words in ("It is Odile Farthing's move", "wearing a coat"):
        stage.expect(standing.says(words), f"round 2 would open with “{words}”")
    yield "Odile readies her coat, the goose charges into it, and Barnaby tries bribery. Round 2: her move."


def _say(stage: Stage, who: str, *texts: str) -> None:
    """Reply All to the latest word in the scene."""
    inbox = stage.mail.inbox(stage.account(who))
    scene = [mail for mail in inbox if mail.header("Subject").removeprefix("Re: ").startswith("The night")]
    stage.expect(scene, f"{who} would be in the scene")
    stage.answer(who, scene[0], "\n\n".join(stage.world.texts[name] for name in texts))


def _face(stage: Stage, name: str) -> int:
    rolled = re.findall(rf"{name} rolls (\d+)", stage.got("mc", f"{name} rolls").text)
    return int(rolled[0])
