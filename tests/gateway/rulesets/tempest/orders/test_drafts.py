from urllib.parse import parse_qs, unquote, urlsplit

import lxml.html
import pytest

from gateway.errors import Refusal
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.orders.written import written_in
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.schedule import close_turn
from gateway.rulesets.tempest.turns import current_turn
from tests.browsing import Admin
from tests.ordering import outline
from tests.ordering_by_mail import AS_ENTERED, NOTHING, RAID, answer, opened, order, orders_of
from tests.story import letter, prose, reply

LOOSE = "two dice on raiding the customs house with my quick fingers. C3 please"


@pytest.fixture
def game(story):
    return opened(story)


def say(game, mail, text, who="ada"):
    return answer(game, reply(who, mail, text), who)


def follow(game, mail, words):
    """Send the message that a link in this mail opens."""
    (link,) = lxml.html.fromstring(mail.html).xpath(f"//a[contains(., '{words}')]/@href")
    parts = urlsplit(link)
    fields = {name: value for name, (value,) in parse_qs(parts.query).items()}
    return answer(game, letter("ada", unquote(parts.path), fields["body"], fields["subject"]))


def test_a_guess_waits_for_a_yes_and_counts_from_its_arrival(game):
    draft = order(game, LOOSE)
    assert "Reply YES" in draft and "entered" not in draft["Subject"]
    assert "still waits" in say(game, draft, "Thanks!") and outline(orders_of(game)) == NOTHING
    game.wait(days=5)
    assert "are entered" in say(game, draft, "Yes please")["Subject"]
    assert outline(orders_of(game)) == AS_ENTERED
    assert "raiding the customs house" in orders_of(game).actions[0].description
    assert not game.do(by_control.waiting_orders)


def test_a_games_older_copy_of_the_shared_parts_is_used_with_those_added_since(game):
    (game.home / "wording/tempest").mkdir(parents=True)
    parts = "{% macro deadline() %}Before the tide turns.{% endmacro %}"
    (game.home / "wording/tempest/desk_parts.txt").write_text(parts)
    assert "Before the tide turns." in order(game, RAID).text


def test_a_games_older_button_takes_no_arguments(game):
    (game.home / "wording/tempest").mkdir(parents=True)
    parts = "{% macro button() %}{% endmacro %}{% macro deadline() %}Before the tide turns.{% endmacro %}"
    (game.home / "wording/tempest/desk_parts.html").write_text(parts)
    assert "Before the tide turns." in order(game, LOOSE).html


def test_a_yes_to_a_replaced_draft_enters_nothing(game):
    first = order(game, LOOSE)
    second = say(game, first, "make it B3")
    assert "replaced" in say(game, first, "YES") and "replaced" in follow(game, first, "Yes, enter")
    assert outline(orders_of(game)) == NOTHING
    follow(game, second, "Yes, enter")
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B3")


def test_a_no_is_asked_what_to_change(game):
    assert say(game, order(game, LOOSE), "no")["Subject"] == "What should change in your draft?"


def test_same_as_last_week_is_heard_beside_an_explore_in_the_form(game):
    order(game, RAID)
    game.do(close_turn)
    game.do(roll_turn)
    game.do(release_turn, anyway=True)
    say(game, order(game, "Same as last week\n\nEXPLORE B2"), "YES")
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B2")


def test_nobody_is_urged_to_spend_after_the_deadline(game):
    assert "not chosen" in order(game, "all in on the regatta")
    game.wait(days=5)
    game.do(by_control.dismiss_waiting, game.do(by_control.waiting_orders)[0].id)
    assert "not chosen" not in game.last("ada") and "not saved" not in game.last("ada")


def test_the_edit_link_holds_the_guess_in_the_form(game):
    follow(game, order(game, LOOSE), "Edit them")
    assert outline(orders_of(game)) == AS_ENTERED and not game.do(by_control.waiting_orders)


def test_refused_orders_are_mended_by_talking(game):
    refusal = order(game, RAID.replace("Quick Fingers", "Crowbar").replace("C3", "E1"))
    partly = say(game, refusal, "EXPLORE C3")
    assert "entered" not in partly["Subject"] and outline(orders_of(game)) == ([], "C3")
    say(game, say(game, partly, "oops, I meant quick fingers"), "ok")
    assert (
        outline(orders_of(game)) == AS_ENTERED
        and orders_of(game).actions[0].description == "Through the roof."
    )


def test_an_answer_is_read_with_the_words_that_raised_the_question(game):
    order(game, f"{RAID}\nACTION 2: Loiter\nEffort: 1\nEND")
    question = order(game, "add the skiff")
    assert "Which Action do you mean" in question
    say(game, say(game, question, "the second one"), "YES")
    assert outline(orders_of(game))[0][1] == (2, 1, ["Smuggler's Skiff"])
    assert not game.do(by_control.waiting_orders)


def test_a_change_after_the_deadline_is_late_whenever_the_draft_came(game):
    draft = order(game, LOOSE)
    game.wait(days=5)
    assert "kept for Control" in say(game, draft, "make it B3")
    assert outline(orders_of(game)) == NOTHING


def test_a_draft_is_reminded_once_and_a_pass_never(game):
    order(game, LOOSE)
    assert "sitting out" in order(game, "skip me this turn", "ben")
    game.wait(days=3, hours=13)
    game.wait(hours=1)
    (reminder,) = game.inbox("ada", "Reminder")
    assert not game.inbox("ben", "Reminder:") and game.inbox("cleo", "Reminder:")
    say(game, reminder, "YES")
    assert outline(orders_of(game)) == AS_ENTERED


def test_same_as_last_week_and_a_result_for_one_who_tried(game):
    order(game, RAID)
    order(game, "all in on the regatta", "ben")
    game.do(close_turn)
    assert "Ben Thorne" in game.do(by_control.warning_of_waiting)
    game.do(roll_turn)
    game.do(release_turn, anyway=True)
    assert game.inbox("ben", "nothing was entered") and not game.inbox("ben", "You had no Actions")
    assert game.inbox("cleo", "You had no Actions")
    say(game, order(game, "same as last week, but explore B2"), "yes")
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B2")


def test_a_question_inside_an_action_reaches_control_at_once(game):
    order(game, RAID.replace("Through the roof.", "I shout “Who goes there?” Is the roof tiled?"))
    assert outline(orders_of(game)) == AS_ENTERED
    assert "Raid the customs house" in game.last("north.control", "Is the roof tiled?")


def test_a_question_that_the_story_asks_alerts_nobody(game):
    order(game, RAID.replace("Through the roof.", "Who rings a bell that has no rope?"))
    assert outline(orders_of(game)) == AS_ENTERED and not game.inbox("north.control", "no rope")


def test_the_words_around_a_tap_out_make_no_draft(game):
    game.send(letter("ada", "orders", f"I'm tapping out.\n{LOOSE}"))
    assert not game.do(by_control.waiting_orders)


def test_the_players_own_control_is_alerted_and_decides_once(game):
    order(game, LOOSE)
    game.wait(days=5)
    game.wait(minutes=1)
    (alert,) = game.inbox("north.control", "unconfirmed draft")
    assert game.readers("unconfirmed draft") == ["north.control"]
    assert "Nothing was done" in say(game, alert, "ACCEPT", "south.control")
    game.send(reply("ada", alert, "ACCEPT"))
    assert outline(orders_of(game)) == NOTHING
    assert "are entered" in say(game, alert, "Accept", "north.control")
    assert "already been entered" in say(game, alert, "DECLINE", "north.control")
    assert outline(orders_of(game)) == AS_ENTERED and "Control has entered" in game.last("ada")


def test_late_orders_are_declined_by_reply_with_a_reason(game):
    game.wait(days=5)
    order(game, RAID)
    say(game, game.last("north.control", "Late orders from"), "DECLINE\nThe dice are out.", "north.control")
    assert "Control says: The dice are out." in game.last("ada") and "ACCEPT" not in game.last("ada")
    assert outline(orders_of(game)) == NOTHING


def test_overtaken_late_orders_are_not_said_to_be_entered(game):
    game.wait(days=5)
    order(game, "EXPLORE C3")
    game.wait(minutes=1)
    game.do(by_control.enter_for, game.member("ada"), "EXPLORE B2")
    assert "Nothing changed" in game.do(by_control.accept_waiting, game.do(by_control.waiting_orders)[0].id)
    assert "entered" not in game.last("ada")["Subject"] and orders_of(game).explore == "B2"


def written(game):
    with game.game.reading() as work:
        return written_in(work, 1)[game.member("ada").id]


def test_every_mail_of_the_turn_is_kept_whole_with_the_words_that_gave_each_die(game):
    mails = [f"Dear Control,\n\n{LOOSE}\n\nPS I take nothing from it.", "Make it B3, sorry!"]
    say(game, say(game, order(game, mails[0]), mails[1]), "YES")
    kept = written(game)
    assert [(each.text, each.guessed) for each in kept] == [(text, True) for text in mails]
    (marked,) = [text for text, is_marked in kept[0].pieces() if is_marked]
    assert "quick fingers" in marked and "".join(text for text, _ in kept[0].pieces()) == mails[0]


def test_the_words_around_a_tap_out_are_not_kept_with_the_orders(game):
    order(game, f"I'm tapping out.\nThe drowning scene is too close to home for me just now.\n\n{RAID}")
    assert outline(orders_of(game)) == AS_ENTERED and not written(game)


def test_a_plan_in_doubt_is_kept_and_neither_a_yes_nor_control_enters_it(game):
    question = order(game, "I'm going to raid the customs house, using my quick fingers. Explore C3.")
    assert "How much Effort goes on Action 1?" in question and "YES" not in question.text
    assert "How much Effort" in say(game, question, "YES") and outline(orders_of(game)) == NOTHING
    with pytest.raises(Refusal, match="unsure guess"):
        game.do(by_control.accept_waiting, game.do(by_control.waiting_orders)[0].id)
    draft = say(game, question, "Action 1: Effort 2, using Quick Fingers.")
    say(game, draft, "YES")
    assert outline(orders_of(game)) == AS_ENTERED and not game.do(by_control.waiting_orders)


def test_a_yes_does_not_enter_legal_orders_that_are_in_doubt(game):
    question = order(game, LOOSE.replace("C3 please", "Explore C3 or B3."))
    say(game, question, "CONFIRM")
    assert outline(orders_of(game)) == NOTHING
    say(game, say(game, question, "Explore C3."), "YES")
    assert outline(orders_of(game)) == AS_ENTERED


def test_the_answer_to_a_change_leads_with_what_changes_and_undo_takes_it_back(game):
    changed = say(game, order(game, LOOSE), "make it B3")
    assert changed.text.index("You explore B3, not C3.") < changed.text.index("Reply YES")
    say(game, say(game, changed, "UNDO"), "YES")
    assert outline(orders_of(game)) == AS_ENTERED


def test_undo_takes_back_one_change_to_the_orders_until_the_deadline(game):
    order(game, RAID)
    receipt = say(game, order(game, "CANCEL ACTION 1\nLEND Smuggler's Skiff TO Ben"), "oops, undo pls")
    assert "undone" in receipt and outline(orders_of(game)) == AS_ENTERED and not orders_of(game).handovers
    assert "no change of yours to undo" in say(game, receipt, "UNDO")
    receipt = order(game, "EXPLORE B2")
    game.wait(days=5)
    assert "too late" in say(game, receipt, "UNDO") and orders_of(game).explore == "B2"


def test_talk_holds_up_no_dice_and_controls_answer_clears_it(game):
    order(game, RAID)
    order(game, "Thank you so much, that was a lovely turn and I look forward to the next one.")
    assert not game.do(by_control.waiting_orders)
    order(game, "who rules the reef?")
    assert game.do(by_control.waiting_orders)
    assert not game.do(lambda work: by_control.waiting_characters(work, current_turn(work)))
    game.send(reply("north.control", game.last("north.control", "who rules the reef?"), "Ben and Cleo."))
    assert not game.do(by_control.waiting_orders)


def test_a_late_guess_is_called_one_and_comes_with_the_players_words(game):
    game.wait(days=5)
    order(game, f"{LOOSE}\n\nSorry that this is late, the cat was ill.")
    alert = game.last("north.control", "Late orders from")
    assert "the gateway's guess" in alert.text and "the cat was ill" in alert.text


def test_private_words_are_not_guessed_into_a_draft_that_every_control_reads(game):
    words = "2 Effort on raiding the customs house, since my divorce is on Friday"
    game.send(letter("ada", "orders", words, "OOC: my week", cc=["north.control"]))
    assert not game.inbox("ada", "Your draft")
    assert "divorce" not in Admin(game.game, "south.control").read(f"/orders/{game.member('ada').id}")
    assert game.inbox("north.control", words)


MINT = "ACTION 1: Raid the mint\nEffort: "


@pytest.mark.parametrize(("effort", "needed"), [("9", "mend them"), ("lots", "answer the question")])
def test_no_yes_is_asked_for_orders_that_cannot_be_entered(game, effort, needed):
    told = say(game, order(game, MINT + effort), "Thanks!")
    assert "Reply YES" not in told and f"not entered until you {needed}" in told


@pytest.mark.parametrize(
    ("orders", "waits"),
    [("2 Effort on raiding the mint", False), (MINT + "1", False), (MINT + "9", True), (MINT + "lots", True)],
)
def test_the_answer_to_private_orders_is_as_private_as_they_were(game, orders, waits):
    game.send(letter("ada", "orders", f"My divorce is on Friday.\n\n{orders}", "OOC", cc=["south.control"]))
    assert game.readers("My divorce") == ["south.control"]
    game.send(reply("ada", game.last("ada"), more := prose(20)))
    assert game.readers(more) == ["south.control"]
    page = Admin(game.game, "north.control").read(f"/orders/{game.member('ada').id}")
    assert "divorce" not in page and ("Orders that were refused" in page) == waits


def test_a_die_that_the_player_lacks_is_told_alike_whether_or_not_another_has_it(game):
    for name in ("Sabre", "Moon Ladder"):
        question = order(game, f"3 effort on raiding the customs house, using my {name}.")
        assert f"Your sheet has no “{name}”, so that adds no die." in question
        say(game, question, "forget it")


def test_a_red_line_is_removed_in_plain_words(game):
    draft = say(game, order(game, f"{LOOSE}. Red line: no blood"), "remove the red line")
    assert "Action 1 loses “Red lines: no blood”" in draft
    say(game, draft, "YES")
    assert outline(orders_of(game)) == AS_ENTERED and not orders_of(game).actions[0].red_lines
