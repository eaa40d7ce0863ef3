"""The first week of a game of Tempest. Each line is said only once what it says has been checked."""

from collections.abc import Iterator
from dataclasses import replace

from api.demo.mail_app import Way
from api.demo.server import Stage
from gateway.game.handouts.sending import brief, give_handbook
from gateway.game.letters.open_flags import open_flags
from gateway.mail.message import Content
from gateway.rulesets.tempest.hex_map import import_map
from gateway.rulesets.tempest.resolution import scenes
from gateway.rulesets.tempest.resolution.outcomes import save_draft
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.rulesets.tempest.schedule import close_turn, open_first_turn
from rules.tempest.dice import write_dice


def play(stage: Stage) -> Iterator[str]:
    _open(stage)
    yield from _letters(stage)
    yield from _leaks(stage)
    yield from _orders(stage)
    yield from _scene(stage)


def _open(stage: Stage) -> None:
    texts = stage.world.texts
    with stage.game.writing() as work:
        import_map(work, "map.csv", texts["map"].encode())
        for region in work.cast.regions:
            give_handbook(work, Content("", texts[region]), region)
        for player in work.cast.players:
            brief(work, Content("", texts[player.handle]), player)
        open_first_turn(work)
    stage.got("isolde", "Turn 1")


def _letters(stage: Stage) -> Iterator[str]:
    texts = stage.world.texts
    stage.write("isolde", "tobias", "It rang again", texts["confidence"])
    letter = stage.got("tobias", texts["confidence"])
    copied = {box.name for box in letter.mailboxes("Cc")}
    stage.expect(copied == {"Game Control", "Saltmarch Control"}, "both Controls would be in Cc")
    stage.got("saltmarch.control", texts["confidence"])
    stage.expect(stage.account("isolde").email.encode() not in letter.raw, "her real address would be hidden")
    yield "Isolde writes to Tobias and forgets the Cc. Both Controls are added; her real address is hidden."

    stage.write("isolde", "mirembe", "A question about rope", texts["approach"])
    stage.never_got("mirembe", texts["approach"])
    _expect_held(stage, "isolde", "contact")
    yield "She writes to Mirembe, whom she has never met. The letter is held."

    stage.write("tobias", "isolde, mirembe", "You two should meet", texts["introduction"])
    stage.got("mirembe", texts["approach"])
    yield "Tobias introduces them, and the held letter goes out by itself."

    stage.write("tobias", "clerk", "Salvage rights, hypothetically", texts["petition"])
    stage.got("saltmarch.control", texts["petition"])


def _leaks(stage: Stage) -> Iterator[str]:
    texts = stage.world.texts
    confidence = stage.got("tobias", texts["confidence"])
    forward = stage.mail.answer(stage.account("tobias"), confidence, Way.FORWARD, texts["betrayal"])
    stage.send("tobias", replace(forward, to="mirembe"))
    stage.never_got("mirembe", texts["betrayal"])
    _expect_held(stage, "tobias", "forward")
    yield "Tobias forwards Isolde's secret to Mirembe. Held for Control."

    secret = texts["mirembe"].split("\n\n")[1]
    stage.write("mirembe", "isolde", "What I know", texts["paste"].format(secret=secret))
    stage.never_got("isolde", secret)
    _expect_held(stage, "mirembe", "briefing")
    yield "Mirembe slips part of her briefing into a letter, with no quotation marks. Held too."


def _orders(stage: Stage) -> Iterator[str]:
    for who, plan in (("isolde", "Dive for the bell"), ("mirembe", "Reach the bell first")):
        stage.answer(who, stage.got(who, "Turn 1"), stage.world.texts[f"{who}_orders"], Way.REPLY)
        stage.got(who, plan)
    stage.answer("osric", stage.got("osric", "Turn 1"), stage.world.texts["osric_orders"], Way.REPLY)
    stage.got("osric", "Watch who comes")
    guess = stage.got("mirembe", "Reply YES")
    stage.expect("Using: Steam Winch, Master Rigger" in guess.text, "her dice would be guessed")
    stage.answer("mirembe", guess, "Yes", Way.REPLY)
    stage.got("mirembe", "Your orders are entered")
    yield "Isolde fills in the form. Mirembe writes loosely, is mailed a guess at her orders, and says yes."

    with stage.game.writing() as work:
        turn = close_turn(work)
        entered = [entry.member.handle for entry in TurnView(work, turn).entries if entry.action]
        stage.expect(
            sorted(entered) == ["isolde", "isolde", "mirembe", "osric"], "four Actions would be entered"
        )
    yield "Osric sends his too. Each has a receipt with their odds. Four Actions are entered."

    with stage.game.writing() as work:
        stage.expect(roll_turn(work).count == 4, "all four Actions would be rolled")
        dice = TurnView(work, turn).entry(work.cast.named("isolde").id, 1).dice
    stage.expect(len(dice) == 4, "the dive would roll two Effort dice, a Trait and an Asset")
    yield f"Control closes the turn and the dice are rolled. Isolde's dive: {write_dice(dice)}."


def _scene(stage: Stage) -> Iterator[str]:
    texts = stage.world.texts
    with stage.game.writing() as work:
        players = [work.cast.named(handle) for handle in ("isolde", "mirembe", "osric")]
        scene_id = scenes.gather(work, 1, [(player.id, 1) for player in players])
        scenes.write(
            work, 1, scene_id, name="Two ropes on one bell", text=texts["scene"], unseen_ids=[players[2].id]
        )
        divers = [current_view(work, 1).entry(player.id, 1).action for player in players[:2]]
        scenes.set_rivals(work, 1, scene_id, [action.id for action in divers if action])
        for player in players:
            entry = current_view(work, 1).entry(player.id, 1)
            draft = replace(entry.draft, outcome=texts[f"{player.handle}_outcome"])
            save_draft(work, 1, *entry.key, draft, entry.stamp)
        result = Results(current_view(work, 1)).preview(players[0]).text
    is_discreet = "Osric" not in result and texts["mirembe_outcome"] not in result
    stage.expect("At slack water the bell" in result and is_discreet, "Isolde would read only her own part")
    yield "Three Actions become one scene: a text for all, and a private outcome for each. Osric goes unseen."


def _expect_held(stage: Stage, who: str, policy: str) -> None:
    with stage.game.reading() as work:
        held = [(flag.sender.handle, flag.policy) for flag in open_flags(work) if flag.held and flag.sender]
    stage.expect((who, policy) in held, f"{who}'s letter would be held by the {policy} policy")
    notice = stage.mail.inbox(stage.account(who))[0]
    stage.expect(notice.header("From").count("notices@"), f"{who} would be told of it")
