"""A whole evening of Pangolune, over SMTP."""

from gateway.game.handouts import sending
from tests.party import CAST, FORMS, LoadedDice
from tests.served import serving
from tests.story import letter, reply, reply_all


def test_characters_checks_and_a_combat_are_played_by_mail(tmp_path):
    with serving(tmp_path / "game", rules="pangolune", cast=CAST) as served:
        served.game.dice = dice = LoadedDice(8, 6, 5, 9, 5)

        def send(message):
            served.send(message)
            served.settle()

        def say(who, text):
            scene = [
                mail
                for mail in served.inbox(who)
                if mail["Subject"].removeprefix("Re: ").startswith("The wall")
            ]
            send(reply_all(who, scene[-1], text))

        def latest(who):
            return served.inbox(who)[-1]

        served.do(sending.welcome)
        for who, form in FORMS.items():
            send(reply(who, served.receive(who, "who will you be?"), form))
            send(reply("mc", latest("mc"), "APPROVE"))
            assert "You are ready to play" in latest(who)

        send(letter("mc", ["ada", "ben"], "The only open window is four floors up.", "The wall"))
        say("ada", "I climb.")
        for outcome in ("Success: 8 beats 5", "Success: 6 beats 5", "Failure: 5 does not beat 5"):
            say("mc", "CHECK ada: rock climber, difficulty 5")
            assert "58%" in latest("mc")
            send(reply("ada", latest("ada"), "ROLL"))
            assert all(outcome in latest(who) for who in ("ada", "ben", "mc"))
        say("ada", "ROLL")
        assert "The 5 stands" in latest("ada") and not served.inbox("ben", "stands")

        say("mc", "CHECK ada: rock climber, with ben: rock climber, difficult, bonus 2")
        say("ada", "ROLL")
        assert "Ben Thorne: reply with ROLL" in latest("ben")
        say("ben", "I give her a leg up.\n\nROLL")
        assert "Success: 9 + 5 + 2 bonus = 16 beats 15" in latest("ada")

        for who, text, announced in [
            ("mc", "COMBAT ada, the butler, ben", "It is Ada Marsh's move"),
            ("ada", "READY if he rings, I cut the cord", "It is The butler's move"),
            ("mc", "ATTACK ben\nTRIGGER ada\nCONDITION ben: dazed", "Ben Thorne: 1 tempo; dazed"),
            ("ben", "ATTACK the butler", "Round 2"),
            ("ada", "DISENGAGE", "Ada Marsh: 0 tempo; disengaging"),
            ("mc", "OUT ada\nPASS", "It is Ben Thorne's move"),
            ("ben", "I offer him a better job.", None),
            ("mc", "COST ben: 1\nEND COMBAT", "The combat is over"),
        ]:
            say(who, text)
            assert (announced or text) in latest("ada")

        assert dice.faces == [] and not served.inbox("ada", "58%")
        assert len(served.inbox("cleo")) == 1
