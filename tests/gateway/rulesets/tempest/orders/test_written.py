from gateway.mail.parse import read_mail
from gateway.rulesets.tempest.orders.written import own_text
from rules.tempest.turn_rules import TEMPEST
from tests.ordering import entered, outline
from tests.story import letter


def orders_in(message):
    return entered(own_text(read_mail(message.as_bytes()), TEMPEST))


def test_line_breaks_that_a_phone_dropped_are_taken_from_the_html():
    typed = ["Action 1: Row", "Effort: 2", "Explore C3 - quietly", "END"]
    history = (
        "-------- Original message --------<br>From: Orders &lt;orders@isles.example&gt;<br>Subject: Turn 1"
    )
    plain = "".join(typed) + "\n" + history.replace("<br>", "\n").replace("&lt;", "<").replace("&gt;", ">")
    message = letter("ada", "orders", f"{plain}\n\n[Your map]Turn 1", "Re: Turn 1")
    message.add_alternative(f"{'<br>'.join(typed)}<br>{history}<p>Turn 1</p>", subtype="html")
    assert outline(orders_in(message))[0] == [(1, 2, [])]


def test_words_set_off_in_a_description_stay_in_it():
    text = "Action 1: Dig\nEffort: 1\nThe map says\n> under the third palm\nSo I dig.\n> EXPLORE B2\nEND"
    orders = orders_in(letter("ada", "orders", text))
    assert ("under the third palm" in orders.actions[0].description, orders.explore) == (True, None)


def test_an_order_may_be_the_subject_of_an_empty_message_but_not_of_a_reply():
    assert orders_in(letter("ada", "orders", "Sent from my iPhone", "Explore C3")).explore == "C3"
    assert not orders_in(letter("ada", "orders", "", "Re: Explore C3"))
