"""A Regional Control with only a mail app. Everything goes over SMTP, and no page is opened."""

from api.web.app import create_app
from gateway.game.commands.table import welcome_staff
from gateway.game.handouts import sending
from gateway.mail.message import Content
from gateway.rulesets.tempest.schedule import open_first_turn
from tests.ordering_by_mail import RAID, orders_of
from tests.served import serving
from tests.story import letter, prose, reply, reply_all

ME = "north.control"


def test_a_regional_control_does_a_weeks_daily_work_by_mail(tmp_path):
    with serving(tmp_path, app=create_app) as game:

        def ask(word):
            game.send(question := letter(ME, "orders", word, f"{word} {prose(1)}"))
            return game.answer(ME, question)

        game.do(welcome_staff)
        game.do(sending.brief, Content("", secret := prose(60)), game.story.member("ada"))
        game.do(open_first_turn)
        game.send(reply(ME, game.receive(ME, "Welcome to the staff"), "DIGEST"))
        game.receive(ME, "one mail each morning")
        assert "RELEASE" in ask("HELP")

        # Monday: an NPC is written to, and answers.
        game.send(letter("ada", "ferryman", question := prose(20), "The toll"))
        asked = game.receive(ME, question)
        assert "The Ferryman owes Ada Marsh: The toll" in ask("STATUS")
        game.send(reply_all(ME, asked, answer := prose(20)))
        assert "The Ferryman" in game.receive("ada", answer)["From"]

        # Tuesday to Thursday: three held letters, and the three answers.
        game.send(letter("ada", "ben", f"{(own := prose(20))}\n\n{secret}"))
        game.send(reply(ME, game.receive(ME, own), "TRIM"))
        assert secret[:40] not in game.receive("ben", own)
        game.send(letter("ben", "dov", stranger := prose(20)))
        game.send(reply(ME, game.receive(ME, stranger), "REJECT\nMeet him first."))
        game.receive("ben", "Meet him first.")
        game.send(letter("cleo", "eve", bottle := prose(20)))
        game.send(reply(ME, game.receive(ME, bottle), "release"))
        game.receive("eve", bottle)

        # Friday: a player is uneasy, and gets a private word.
        game.send(letter("cleo", "ben", "OOC: I'm not comfortable with this, can we stop?"))
        game.receive(ME, "Is Cleo Wren all right?")
        game.send(letter(ME, "cleo", care := prose(20), "OOC: checking in"))
        game.receive("cleo", care)

        # After the deadline: late orders.
        turn_email = game.receive("ada", "Your order form")
        game.story.wait(days=7)
        game.send(reply("ada", turn_email, RAID))
        game.send(reply(ME, game.receive(ME, "Late orders from Ada Marsh"), "ACCEPT"))
        game.settle()
        orders = orders_of(game.story)
        assert [action.effort for action in orders.actions] == [2]

        today = ask("STATUS")
        assert "HELD LETTERS" not in today and "NPC REPLIES OWED" not in today
        assert not game.inbox("dov", stranger) and not game.inbox("control", care)
