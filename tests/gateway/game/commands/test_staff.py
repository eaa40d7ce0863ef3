import lxml.html
import pytest

from gateway.game.admin import access
from gateway.game.commands.table import welcome_staff
from gateway.game.letters.review import set_policy
from gateway.store.tables.inbox import Fate
from tests.story import address, forward, letter, prose, reply, reply_all

CONTROL = "north.control"


def hold_paste(story):
    story.brief("ada", secret := prose(60))
    story.send(letter("ada", "ben", f"{(own := prose(12))}\n\n{secret}"))
    return own, secret, story.last(CONTROL, own)


def test_a_held_letter_reaches_its_control_at_once_and_is_not_copied_to_them_again(story):
    story.do(access.choose_digest, story.member(CONTROL).person_id, True)
    own, secret, alert = hold_paste(story)
    assert story.readers(own) == [CONTROL]
    assert alert["Subject"].startswith("Held") and "Pasted briefing" in alert and secret in alert
    story.send(reply_all(CONTROL, alert, "Release."))
    assert story.readers(own) == ["ben", "control", CONTROL]
    assert "has been sent" in story.last(CONTROL)
    assert not story.inbox("ben", "Release")


def test_trim_by_reply(story):
    own, secret, alert = hold_paste(story)
    story.send(reply(CONTROL, alert, "TRIM"))
    assert secret[:40] not in story.last("ben", own)


@pytest.mark.parametrize("said", ["REJECT\n\n{}", "reject: {}"])
def test_the_first_decision_stands_and_its_reason_reaches_the_writer(story, said):
    own, _, alert = hold_paste(story)
    story.wait(hours=2)
    story.send(reply(CONTROL, alert, said.format(reason := prose(9))))
    assert reason in story.last("ada")
    story.send(reply("control", story.last("control", own), "RELEASE"))
    assert "already settled (rejected by North Control)" in story.last("control")
    assert not story.inbox("ben")


@pytest.mark.parametrize("part", ["text", "html"])
def test_evidence_quoted_without_marks_is_no_part_of_the_reason(story, part):
    _, _, alert = hold_paste(story)
    # Some mail apps put asterisks for bold in their plain part.
    starred = lxml.html.fromstring(alert.html.replace("<b>", "*").replace("</b>", "*"))
    quote = alert.text if part == "text" else starred.body.text_content()
    story.send(reply(CONTROL, alert, f"REJECT\nToo much.\n\n{quote}", quote=False))
    assert "Control says: Too much.\n\nYou are welcome" in story.last("ada").text
    assert "Too much." in story.last(CONTROL)


def test_an_alert_reaches_no_player_from_a_mail_app_that_names_no_parent(story):
    story.send(letter("ada", "dov", prose(9)))
    alert = story.last(CONTROL)
    readdressed = letter(CONTROL, "ada", f"Who?\n\n> {alert.text}", f"Re: {alert['Subject']}")
    for message in (readdressed, forward(CONTROL, alert, "cleo")):
        story.send(message)
        assert "reached nobody" in story.last(CONTROL)["Subject"]
    story.send(forward(CONTROL, alert, "safety"))
    assert story.readers("No player has it") == [CONTROL, "safety"]


def test_release_is_not_offered_for_a_letter_to_nobody(story):
    story.write("ada", "nobody")
    alert = story.last(CONTROL)
    assert f"Nobody has the address {address('nobody')}" in alert and "RELEASE" not in alert


def test_control_is_not_told_that_a_group_has_no_address(story):
    story.write("ada", "north")
    alert = story.last(CONTROL)
    assert "a group that Ada Marsh cannot write to" in alert and "Nobody has" not in alert


def test_a_held_letters_words_stay_text_in_its_alert(story):
    story.send(letter("ada", "dov", typed := "<img src=x> **now**"))
    assert typed in lxml.html.fromstring(story.last(CONTROL).html).text_content()


def test_a_decision_with_a_player_added_reaches_no_player(story):
    _, _, alert = hold_paste(story)
    story.send(reply(CONTROL, alert, "REJECT", add=["cleo"]))
    assert not story.inbox("cleo")


@pytest.mark.parametrize("writer, trusted", [("ada", True), ("south.control", True), (CONTROL, False)])
def test_only_a_proved_controls_answer_to_their_own_alert_counts(story, writer, trusted):
    _, _, alert = hold_paste(story)
    inbound = story.send(reply(writer, alert, "RELEASE"), trusted=trusted)
    with story.game.writing() as work:
        if (row := work.session.get(type(inbound), inbound.id)).fate is Fate.CHECKING:
            row.fate = Fate.NEW
    story.catch_up()
    assert not story.inbox("ben")


def test_a_hesitant_answer_settles_nothing(story):
    _, _, alert = hold_paste(story)
    story.send(reply(CONTROL, alert, "Release it, do you think?"))
    assert "Nothing changed" in story.last(CONTROL)["Subject"]
    assert not story.inbox("ben")
    story.send(reply(CONTROL, story.last(CONTROL), "RELEASE"))
    assert story.inbox("ben")


def test_a_word_for_the_gateway_sent_anywhere_else_is_warned_of(story):
    story.write("ada", "ben")
    copy = story.last(CONTROL)
    for said in ("RELEASE", "Release.", "REJECT: too much", "ACCEPT", "STATUS", "DIGEST"):
        story.send(reply_all(CONTROL, copy, said))
        assert "nobody has been sent it" in story.last(CONTROL) and not story.inbox("ada"), said
    for said in ("Release, you fiend!", "Status?", "HELP"):
        story.send(reply_all(CONTROL, copy, said))
        assert story.inbox("ada", said)


def test_status_is_a_controls_today(story):
    story.write("ada", "ferryman", subject="The toll")
    story.write("dov", "oracle", subject="The omen")
    assert story.send(letter(CONTROL, "orders", "Status?")).reason == "STATUS from North Control."
    today = story.last(CONTROL)
    assert "The Ferryman owes Ada Marsh: The toll" in today and "The omen" not in today
    assert "tempest serve" in today.text and "<code>" not in today.text


def test_staff_are_welcomed_once_and_can_choose_a_digest_and_sign_in_by_reply(story):
    assert len(story.do(welcome_staff)) == 4 and story.do(welcome_staff) == []
    [welcome] = story.inbox(CONTROL)
    assert "The Ferryman" in welcome and "Ada Marsh" in welcome and "The Oracle" not in welcome
    assert "RELEASE" not in story.last("safety")

    story.send(reply(CONTROL, welcome, "DIGEST"))
    assert CONTROL not in story.readers(story.write("ada", "ben"))
    story.send(reply(CONTROL, story.last(CONTROL), "every letter"))
    assert CONTROL in story.readers(story.write("ada", "ben"))
    story.send(reply(CONTROL, welcome, "Sign in"))
    assert "/login/" in story.last(CONTROL)
    story.send(letter(CONTROL, "orders", "", "HELP"))
    assert "RELEASE: send a held letter as it is" in story.last(CONTROL).text


def test_an_alert_is_stale_once_the_letter_is_held_for_another_reason(story):
    story.brief("ada", secret := prose(60))
    story.do(set_policy, "briefing", "off")
    story.send(letter("ada", "dov", secret))
    stale = story.last(CONTROL, "Held, letter")
    story.do(set_policy, "briefing", "hold")
    story.introduce("ada", "dov")
    newer = story.last(CONTROL, "Held, letter")
    story.send(reply(CONTROL, stale, "RELEASE"))
    assert not story.inbox("dov")
    story.send(reply(CONTROL, newer, "RELEASE"))
    assert story.inbox("dov", secret)


def test_confirm_is_answered_when_another_rule_still_holds_the_letter(story):
    mail = story.last("control", story.write("eve", "control"))
    story.send(reply("control", mail, prose(9), add=["cleo"]))
    story.send(reply("control", story.last("control", "Not sent yet"), "CONFIRM"))
    assert story.last("control")["Subject"].startswith("Still waiting")
    assert not story.inbox("cleo")
