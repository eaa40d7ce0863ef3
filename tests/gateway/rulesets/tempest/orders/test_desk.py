from datetime import timedelta

import pytest

from gateway.errors import Refusal
from gateway.game.commands.table import Word, a_player
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.resolution.release import release_turn
from gateway.rulesets.tempest.schedule import close_turn
from gateway.store.tables.inbox import Fate
from gateway.store.tables.tempest_orders import Handling
from tests.ordering import outline
from tests.ordering_by_mail import AS_ENTERED, NOTHING, RAID, answer, opened, order, orders_of, turn_email
from tests.story import START, follow_up, letter, reply

OUTLOOK_HEAD = (
    "From: Tempest <orders@isles.example>\nSent: 05 October 2026 12:00\nTo: Ada\nSubject: Tempest: Turn 1\n"
)


@pytest.fixture
def game(story):
    return opened(story)


def waiting(game):
    return [row.handling for row in game.do(by_control.waiting_orders)]


def with_body(game, body, html=None):
    message = reply("ada", turn_email(game), body, quote=False)
    if html:
        message.set_content(html, subtype="html")
    return message


def quoted(text):
    return "On Monday, Tempest <orders@isles.example> wrote:\n" + "".join(
        f"> {line}\n" for line in text.split("\n")
    )


def filled(text, gap="\n"):
    blank = gap.join(["ACTION 1:", "Effort:", "Using:"])
    done = gap.join(["ACTION 1: Raid", "Effort: 2", "Using: Quick Fingers"])
    return text.replace(blank, done).replace("EXPLORE", "EXPLORE C3")


def test_a_reply_is_entered_and_the_receipt_shows_the_turn(game):
    receipt = order(game, RAID.replace("Effort: 2", "Effort: 1"))
    assert outline(orders_of(game)) == ([(1, 1, ["Quick Fingers"])], "C3")
    for words in (
        "Raid the customs house",
        "88.9% success, 41.7% complication",
        "Effort left: 2",
        "EXPLORE C3",
    ):
        assert words in receipt.text and words in receipt.html
    assert receipt.addresses("From") == ["orders@isles.example"] and not receipt["Cc"]
    assert game.readers("customs house") == ["ada"] and not waiting(game)


@pytest.mark.parametrize(
    "layout",
    [
        lambda turn: f"{quoted(turn)}\n{RAID}",
        lambda turn: f"{RAID}\n\n{OUTLOOK_HEAD}\n{turn}",
        lambda turn: f"{OUTLOOK_HEAD}\n{turn}\n{RAID}",
        lambda turn: f"{RAID}\n\n{turn}",
        lambda turn: f"{turn}\n{RAID}",
        lambda turn: f"Hello\n\n-- \n{RAID}",
    ],
    ids=["below", "above Outlook", "below Outlook", "above unmarked", "below unmarked", "in the signature"],
)
def test_orders_above_or_below_the_quote(game, layout):
    assert "are entered" in answer(game, with_body(game, layout(turn_email(game).text)))["Subject"]
    assert outline(orders_of(game)) == AS_ENTERED and not waiting(game)


def test_outlook_html_with_a_table_and_a_logo(game):
    head = OUTLOOK_HEAD.replace("<", "&lt;").replace("\n", "<br>")
    html = (
        "<p><b>ACTION&nbsp;1</b>: Raid</p><table><tr><td><p>Effort</p></td><td><p>2</p></td></tr>"
        "<tr><td><p>Using</p></td><td><p>Quick&nbsp;Fingers</p></td></tr></table><ul><li>EXPLORE C3</li></ul>"
        f'<p><img src="cid:logo"></p><hr><div id="divRplyFwdMsg">{head}</div>{turn_email(game).html}'
    )
    message = with_body(game, "", html)
    message.add_related(b"GIF89a", "image", "gif", cid="<logo>", filename="image001.gif")
    answer(game, message)
    assert outline(orders_of(game)) == AS_ENTERED and not waiting(game)


@pytest.mark.parametrize("asked", ["HELP", "STATUS", "RESEND", "EXPLORE E1", "What now?"])
def test_the_desks_own_mail_is_inert_even_when_quoting_leaves_no_mark(game, asked):
    order(game, RAID)
    ours = order(game, asked)
    order(game, "CANCEL ACTION 1\nCANCEL EXPLORE")
    answer(game, with_body(game, f"Thanks\n\n{ours.text}"))
    answer(game, with_body(game, "", f"<p>Thanks</p>{ours.html}"))
    assert outline(orders_of(game)) == NOTHING and Handling.DRAFT not in waiting(game)


@pytest.mark.parametrize("kind", ["plain", "html", "broken up"])
def test_a_form_filled_in_inside_the_quote_awaits_confirmation(game, kind):
    turn = turn_email(game)
    body = quoted(filled(turn.text))
    if kind == "broken up":
        body = body.replace("> Effort: 2", "> Effort:\n2").replace("> Using: Quick", "Using: Quick")
    html = f'<blockquote type="cite">{filled(turn.html, "<br>")}</blockquote>' if kind == "html" else None
    draft = answer(game, with_body(game, body, html))
    assert "CONFIRM" in draft and outline(orders_of(game)) == NOTHING
    assert waiting(game) == [Handling.DRAFT]

    game.wait(days=5)
    answer(game, reply("ada", draft, "Confirm"))
    assert outline(orders_of(game)) == AS_ENTERED and not waiting(game)
    assert "no draft" in answer(game, reply("ada", draft, "CONFIRM"))


def test_confirm_above_more_orders_enters_the_draft_and_then_them(game):
    draft = answer(game, with_body(game, quoted(filled(turn_email(game).text))))
    game.send(reply("ada", draft, "CONFIRM\nEXPLORE B2", quote=False))
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B2") and not waiting(game)


@pytest.mark.parametrize(
    "text", ["ACTION 1: Raid\nEffort: 2\nSTATUS", "Status please\n\nACTION 1: Raid\nEffort: 2"]
)
def test_a_request_among_orders_is_answered_after_they_are_entered(game, text):
    game.send(letter("ada", "orders", text))
    assert [action.description for action in orders_of(game).actions] == [""]
    assert "Where you stand" in game.last("ada")["Subject"] and "Raid" in game.last("ada")


@pytest.mark.parametrize("below, said", [("Pass", "sitting out"), ("HELP", "Orders of one line")])
def test_one_word_below_a_request_is_not_taken_for_a_name(game, below, said):
    game.send(letter("ada", "orders", f"Status\n{below}"))
    assert game.inbox("ada", "Where you stand") and said.lower() in " ".join(
        m.text.lower() for m in game.inbox("ada")[-2:]
    )


def test_a_request_with_a_file_is_answered_and_control_hears_of_the_file(game):
    message = letter("ada", "orders", "HELP")
    message.add_attachment("My plans", filename="plans.txt")
    game.send(message)
    assert game.inbox("ada", "How to give orders") and game.inbox("north.control", "plans.txt")


def test_a_new_row_of_the_table_is_heard_among_orders(game, monkeypatch):
    heard = []
    row = Word(("RING BELL",), a_player, "", lambda *given: heard.append(given[2].phrase), among_orders=True)
    monkeypatch.setattr(game.game.ruleset, "mail_words", (row,))
    order(game, "ACTION 1: Raid\nEffort: 2\nRING BELL")
    assert heard == ["RING BELL"] and not orders_of(game).actions[0].description


def test_new_orders_are_entered_while_the_filled_in_form_waits(game):
    draft = answer(game, with_body(game, f"EXPLORE B2\n\n{quoted(filled(turn_email(game).text))}"))
    assert outline(orders_of(game)) == ([], "B2")
    answer(game, reply("ada", draft, "CONFIRM"))
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B2")


def test_following_up_ones_own_orders_makes_no_draft(game):
    order(game, RAID)
    answer(game, with_body(game, f"EXPLORE B2\n\n{quoted(RAID)}"))
    answer(game, with_body(game, f"Thanks\n\n{quoted(RAID)}"))
    assert outline(orders_of(game)) == (AS_ENTERED[0], "B2") and not waiting(game)


@pytest.mark.parametrize("text", ["https://docs.example/customs", ""])
def test_a_link_or_a_file_is_kept_for_control(game, text):
    message = reply("ada", turn_email(game), text)
    if not text:
        message.add_attachment(b"\x00\x01", "application", "octet-stream", filename="customs.bin")
    assert "not yet entered" in answer(game, message)
    assert waiting(game) == [Handling.PROSE]
    assert game.inbox("north.control", "customs")


def test_a_question_beside_orders_reaches_control(game):
    assert "has gone to Control" in order(game, f"Is the roof tiled?\n\n{RAID}")
    assert game.inbox("north.control", "Is the roof tiled?")


def test_the_words_around_a_tap_out_go_no_further(game):
    order(game, f"I'm tapping out.\nCould the drowning scene stop, since it is too close to home?\n\n{RAID}")
    assert outline(orders_of(game)) == AS_ENTERED and not waiting(game)
    assert not game.inbox("control", "drowning scene")


def test_a_faulty_message_changes_nothing(game):
    order(game, RAID)
    refusal = order(game, "EXPLORE B2\nLEND Smuggler's Skiff TO Ben\nACTION 2: More\nEffort: 3")
    assert "You wrote: “Effort: 3”" in refusal.text and "Raid the customs house" in refusal.text
    assert outline(orders_of(game)) == AS_ENTERED and not game.inbox("ben", "Skiff")


@pytest.mark.parametrize(
    ("text", "real", "invented"),
    [
        ("TEACH {}", "Dov", "Zed"),
        ("INTRODUCE Ben TO {}", "Oracle", "Augur"),
        ("LEND Smuggler's Skiff TO {}", "eve@isles.example", "zed@isles.example"),
        ("ACTION 1: X\nEffort: 1\nUsing: {}", "Sabre", "Sword"),
        ("ACTION 1: X\nEffort: 1\nUsing: {} from Ben", "Sabre", "Sword"),
        ("ACTION 1: X\nEffort: 1\nUsing: Wind Song from {}", "Eve", "Zed"),
    ],
)
def test_the_unmet_and_the_nonexistent_get_the_same_answer(game, text, real, invented):
    assert (
        order(game, text.format(real)).text.replace(real, invented) == order(game, text.format(invented)).text
    )


def test_orders_to_controls_alone_are_entered(game):
    assert game.send(letter("ada", "north.control", RAID)).fate is Fate.ENTERED
    assert outline(orders_of(game)) == AS_ENTERED


def test_a_control_who_writes_to_the_desk_is_answered(game):
    assert "Only players" in answer(game, letter("control", "orders", RAID), "control")


def test_requests_are_answered(game):
    order(game, RAID)
    assert "Raid the customs house" in (status := order(game, "status")) and "Steady Helm" in status
    assert "Turn 1" in order(game, "RESEND")["Subject"]
    assert "How to give orders" in answer(game, letter("ada", "orders", "", subject="help"))


def test_orders_apply_in_the_order_that_the_server_received_them(game):
    game.wait(hours=2)
    order(game, "ACTION 1: Second thoughts\nEffort: 1\nEND\nCANCEL ACTION 2")
    order(game, f"{RAID}\nACTION 2: Loiter\nEffort: 1", received_at=START + timedelta(hours=1))
    assert outline(orders_of(game)) == ([(1, 1, [])], "C3")


def test_on_time_is_when_the_server_received_it_with_ten_minutes_of_grace(game):
    game.wait(days=5)
    order(game, RAID, received_at=START + timedelta(days=4, hours=12, minutes=9))
    assert outline(orders_of(game)) == AS_ENTERED


def test_late_orders_wait_for_control(game):
    game.wait(days=4, hours=12, minutes=11)
    assert "kept for Control" in order(game, RAID)
    assert outline(orders_of(game)) == NOTHING and game.inbox("north.control", "Late orders from Ada Marsh")
    (late,) = game.do(by_control.waiting_orders)
    game.do(by_control.accept_waiting, late.id)
    assert outline(orders_of(game)) == AS_ENTERED and "Control has entered" in game.last("ada")
    with pytest.raises(Refusal, match="no longer waiting"):
        game.do(by_control.accept_waiting, late.id)


def test_a_player_hears_when_late_orders_are_set_aside(game):
    game.wait(days=5)
    order(game, RAID)
    game.do(by_control.dismiss_waiting, game.do(by_control.waiting_orders)[0].id)
    assert "set aside" in game.last("ada") and not waiting(game)


def test_orders_before_the_first_turn_are_kept(story):
    assert "No turn is open" in answer(story, letter("ada", "orders", RAID))
    opened(story).do(by_control.accept_waiting, story.do(by_control.waiting_orders)[0].id)
    assert outline(orders_of(story)) == AS_ENTERED


def test_a_reply_to_last_weeks_email_is_filed_under_the_open_turn(game):
    old = turn_email(game)
    game.do(close_turn)
    game.do(release_turn)
    assert "filed under turn 2" in answer(game, reply("ada", old, RAID))
    assert outline(orders_of(game)) == AS_ENTERED


def test_orders_from_another_account_count_from_their_arrival_once_confirmed(game):
    game.send(reply("work@office.example", turn_email(game), RAID))
    assert outline(orders_of(game)) == NOTHING
    question = game.last("ada")
    game.wait(days=5)
    game.send(reply("ada", question, "CONFIRM"))
    assert outline(orders_of(game)) == AS_ENTERED


def test_control_replaces_a_turn_and_unchanged_actions_keep_their_place(game):
    order(game, RAID)
    ada, before = game.member("ada"), orders_of(game).actions[0]
    text = game.do(by_control.orders_as_text, ada).replace("EXPLORE C3", "ACTION 2: Rest\nEffort: 1")
    game.do(by_control.enter_for, ada, text)
    after = orders_of(game)
    assert outline(after) == ([*AS_ENTERED[0], (2, 1, [])], None)
    assert (after.actions[0].id, after.actions[0].revision) == (before.id, before.revision)
    with pytest.raises(Refusal, match="Effort: 9"):
        game.do(by_control.enter_for, ada, "ACTION 1: X\nEffort: 9")


def test_a_chatty_reply_is_told_what_still_stands_and_what_still_waits(game):
    draft = answer(game, with_body(game, quoted(filled(turn_email(game).text))))
    assert "Your draft still waits" in answer(game, reply("ada", draft, "Let me think"))
    receipt = answer(game, reply("ada", draft, "CONFIRM"))
    thanked = answer(game, reply("ada", receipt, "Thanks!"))
    assert "gone to Control" in thanked["Subject"] and "draft" not in thanked


def test_orders_above_a_broken_up_form_join_its_draft(game):
    form = quoted(filled(turn_email(game).text)).replace("> Using: Quick", "Using: Quick")
    above = "ACTION 2: Loiter\nEffort: 1\nEND\nLEND Smuggler's Skiff TO Ben\nEXPLORE B2"
    draft = answer(game, with_body(game, f"{above}\n\n{form}"))
    answer(game, reply("ada", draft, "CONFIRM"))
    assert outline(orders_of(game)) == ([*AS_ENTERED[0], (2, 1, [])], "B2")
    assert [handover.item.name for handover in orders_of(game).handovers] == ["Smuggler's Skiff"]


@pytest.mark.parametrize("words", ["red lines no blood", "cancel the feast"])
def test_a_few_words_that_sound_like_an_order_reach_control(game, words):
    assert "has gone to Control" in order(game, f"{RAID}\n{words}")
    assert game.inbox("north.control", words)


def test_going_back_to_earlier_orders_in_a_fresh_form_makes_a_draft(game):
    form = quoted(filled(turn_email(game).text))
    answer(game, reply("ada", answer(game, with_body(game, form)), "CONFIRM"))
    order(game, "ACTION 1: Sleep\nEffort: 1")
    answer(game, reply("ada", answer(game, with_body(game, form)), "CONFIRM"))
    assert outline(orders_of(game)) == AS_ENTERED


def test_a_filled_in_form_is_history_in_a_follow_up(game):
    first = with_body(game, quoted(filled(turn_email(game).text)))
    answer(game, reply("ada", answer(game, first), "CONFIRM"))
    answer(game, follow_up("ada", first, "Thanks"))
    assert not waiting(game)


def test_thanks_above_a_whole_thread_of_ones_own_orders_makes_no_draft(game):
    answer(game, first := reply("ada", turn_email(game), RAID))
    answer(game, second := follow_up("ada", first, "EXPLORE B2"))
    answer(game, follow_up("ada", second, "Thanks!"))
    assert not waiting(game)


def test_a_game_can_reword_a_fault_and_its_blank_while_a_players_words_stay_text(game):
    (game.home / "wording/orders").mkdir(parents=True)
    (game.home / "wording/orders/sentence_parts.txt").write_text(
        "{% macro not_a_contact(typed) %}Who is {{ typed }}?{% endmacro %}"
        "{% macro blank_contact() %}A friend{% endmacro %}"
    )
    order(game, "TEACH <b>{{ 7 }}")
    refusal = game.last("ada", "Who is <b>{{ 7 }}?")
    assert "TEACH A friend" in refusal.text and "Who is &lt;b&gt;{{ 7 }}?" in refusal.html


def test_a_copy_of_the_released_draft_wording_is_used_and_not_reported(game):
    (game.home / "wording/tempest").mkdir(parents=True)
    (game.home / "wording/tempest/to_confirm.txt").write_text(
        "Subject: Ours\n\n{{ question or 'Sure?' }}{% for each in assumed %}{{ each }}{% endfor %}"
    )
    order(game, "I raid the harbour with 2 effort, using Quick Fingers.")
    assert game.last("ada", "Sure?") and list(game.game.wording.faults()) == []
