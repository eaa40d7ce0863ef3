import pytest

from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.record import action_table
from gateway.rulesets.tempest.resolution.release import release_turn
from tests.browsing import Admin
from tests.ordering import outline
from tests.ordering_by_mail import AS_ENTERED, NOTHING, RAID, opened, order, orders_of
from tests.story import letter
from tests.turning import Table


@pytest.fixture
def game(story):
    return opened(story)


@pytest.fixture
def admin(game):
    return Admin(game.game, "north.control")


def test_a_guess_is_one_click_from_entered_on_today(game, admin):
    order(game, "2 effort raiding the customs house with quick fingers, explore C3")
    (form,) = [each for each in admin.page("/").forms if each.action.endswith("/accept")]
    admin.press(form)
    assert outline(orders_of(game)) == AS_ENTERED and "Control has entered" in game.last("ada")


def test_a_refused_attempt_is_prefilled_with_the_rest_of_the_turn(game, admin):
    order(game, "EXPLORE C3")
    order(game, "ACTION 1: Raid\nEffort: 9\nUsing: Quick Fingers\nEND")
    form = admin.form(f"/orders/{game.member('ada').id}", "settles")
    admin.press(form, text=form.fields["text"].replace("9", "2"))
    assert outline(orders_of(game)) == AS_ENTERED and not game.do(by_control.waiting_orders)


def test_an_empty_box_wipes_a_turn_only_when_asked(game, admin):
    order(game, RAID)
    page = f"/orders/{game.member('ada').id}"
    admin.press(admin.form(page, "wipe"), text="")
    assert outline(orders_of(game)) == AS_ENTERED
    admin.press(admin.form(page, "wipe"), text="", wipe="yes")
    assert outline(orders_of(game)) == NOTHING


def test_last_turns_late_orders_are_on_the_turn_page(game, admin):
    game.wait(days=5)
    order(game, RAID)
    game.do(release_turn, anyway=True)
    assert "waiting from Ada Marsh" in Admin(game.game, "north.control").read("/turns/2")


def test_a_receipt_does_not_ask_for_a_consent_that_has_been_given(story):
    table, orders = Table(story), "ACTION 1: Spar\nEffort: 1\nLearning from: {}\nAll day.\nEND"
    table.orders("ben", pupil_ids=(table.id("ada"),))
    story.send(letter("ada", "orders", orders.format("Cleo")))
    assert "to agree to teach you" in story.last("ada")
    story.send(letter("ada", "orders", orders.format("Ben")))
    assert "to agree to teach you" not in story.last("ada")
    story.send(letter("ada", "orders", orders.format("Cleo")))
    table.save("ada", ruling=Ruling(assent=True))
    story.send(letter("ada", "orders", "EXPLORE B2"))
    assert "Cleo" in story.last("ada") and "to agree to teach you" not in story.last("ada")
    story.send(letter("ada", "orders", orders.format("The Ferryman")))
    assert "needs The Ferryman to agree to teach you" in story.last("ada")


def test_a_waiting_mail_is_not_entered_over_orders_that_came_after_its_page_was_drawn(game, admin):
    order(game, "2 effort raiding the customs house with quick fingers")
    stale = admin.form(f"/orders/{game.member('ada').id}", "settles")
    order(game, "EXPLORE C3")
    assert "Their orders have changed" in admin.press(stale).text
    assert orders_of(game).explore == "C3"


def test_a_question_is_answered_from_the_orders_page_and_then_waits_no_more(game, admin):
    order(game, "Can I use my trait twice?")
    (link,) = admin.page(f"/orders/{game.member('ada').id}").xpath("//a[.='Answer it']/@href")
    admin.press(admin.form(link, "answering"), text="Once a turn.")
    assert game.inbox("ada", "Once a turn.") and not game.do(by_control.waiting_orders)


def test_late_orders_come_before_older_messages_on_today(game, admin):
    order(game, "Can I use my trait twice?", "ben")
    game.wait(days=5)
    order(game, RAID)
    today = Admin(game.game, "north.control").read("/")
    assert today.index("Late: ACTION 1") < today.index("Message: Can I use")


def test_a_guess_stands_below_the_players_words_and_a_refusal_is_not_called_unconfirmed(game, admin):
    order(game, "2 effort raiding the customs house with quick fingers")
    order(game, "ACTION 1: Raid\nEffort: 9\nEND", "ben")
    ada, ben = (admin.read(f"/orders/{game.member(each).id}") for each in ("ada", "ben"))
    assert ada.index("2 effort raiding") < ada.index("has not confirmed")
    assert "were refused" in ben and "has not confirmed" not in ben


def test_the_spreadsheet_does_not_call_waiting_orders_done(game):
    order(game, "2 effort raiding the customs house with quick fingers")
    columns, [cells] = game.do(action_table)
    row = dict(zip(columns, cells, strict=True))
    assert row["State"] == "waits for Control" and row["As written"].startswith("(Not entered)\n2 effort")
