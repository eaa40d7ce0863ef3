"""What the game knows better than a mail app: who is a person, and which words are new."""

from textwrap import indent

import pytest

from gateway.game.letters.rereading import with_quote_compared
from gateway.mail.parse import read_mail
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Letter
from tests.gateway.mail.quoting.test_boilerplate import BANNERS, DISCLAIMERS
from tests.ordering_by_mail import RAID, opened, order, orders_of, turn_email
from tests.story import REAL_NAME, address, follow_up, letter, prose, real, reply, reply_all


def outlook(sender, mail, above, quote=None, below=""):
    head = f"From: {mail['From']}\nSent: 5 October 2026 12:00\nTo: {mail['To']}\nSubject: {mail['Subject']}"
    text = f"{above}\n{'_' * 32}\n{head}\n\n{mail.text if quote is None else quote}\n{below}"
    return reply_all(sender, mail, text, quote=False)


def fail_proof(work, inbound_id):
    work.session.get_one(Inbound, inbound_id).fate = Fate.NEW


def has_entered(story):
    return "Raid the customs house" in repr(orders_of(story))


@pytest.mark.parametrize("proved", [True, False])
def test_a_tap_out_below_outlooks_quote_reaches_a_human_and_no_player(story, proved):
    story.write("ada", "ben")
    message = outlook(
        "ben", story.last("ben"), "See below.", below=f"I'm tapping out.\n\n{(why := prose(9))}"
    )
    before = len(story.inbox("north.control"))
    row = story.send(message, trusted=proved)
    if not proved:
        story.do(fail_proof, row.id)
    assert not story.inbox("ada", why)
    assert len(story.inbox("north.control")) == before + 1
    assert not story.inbox("control", why)


def test_a_quote_of_our_html_adds_nothing_though_the_text_differs(story):
    first = letter("ada", "ben", opening := prose(20))
    first.add_alternative(f"<p>{opening}</p><p>{(shown := prose(20))}</p>", subtype="html")
    story.send(first)
    with story.game.reading() as work:
        parent = work.session.get_one(Letter, 1)
        answer = read_mail(outlook("ben", story.inbox("ben")[0], "Yes.", f"{opening}\n{shown}").as_bytes())
        assert with_quote_compared(work, answer, parent, None).new_text == "Yes."


def test_a_passage_trimmed_from_ones_own_letter_is_no_addition_to_a_follow_up(story):
    story.brief("ada", secret := prose(20) + "\nWITHDRAW it, they said.\n" + prose(20))
    story.send(first := letter("ada", "ben", f"{prose(20)}\n\n{secret}"))
    story.send(reply("ada", story.last("ada"), "TRIM"))
    story.send(follow_up("ada", first, more := prose(9)))
    story.send(reply("ada", story.last("ada"), "TRIM"))
    assert story.last("ben", more).text.strip() == more


def test_orders_below_the_quote_are_entered_and_a_form_filled_in_is_a_draft(story):
    mail = turn_email(opened(story))
    filled = mail.text.replace("ACTION 1:\nEffort:", "ACTION 1: Raid the customs house\nEffort: 2")
    assert filled != mail.text
    assert "draft" in story.send(outlook("ada", mail, "", quote=filled)).reason
    assert not has_entered(story)
    assert story.send(outlook("ada", mail, "See below.", below=RAID)).fate is Fate.ENTERED
    assert repr(orders_of(story)).count("Through the roof.") == 1


def test_a_tap_out_inside_a_form_is_heard(story):
    mail = turn_email(opened(story))
    story.send(outlook("ada", mail, "", quote=mail.text.replace("Plan:\n", "Plan:\nI'm tapping out.\n", 1)))
    assert story.inbox("north.control", "tapped out")


def test_a_command_is_read_below_a_warning_or_below_the_quote(story):
    for answer in (
        lambda mail: reply("ada", mail, f"{BANNERS[0]}\n\nWITHDRAW"),
        lambda mail: outlook("ada", mail, "", below="WITHDRAW"),
    ):
        story.write("ada", "eve")
        assert story.flags()
        story.send(answer(story.last("ada")))
        assert not story.flags()


def test_a_disclaimer_joins_no_action_and_asks_control_nothing(story):
    opened(story)
    before = len(story.inbox("north.control"))
    order(story, f"ACTION 1: Raid the customs house\nEffort: 2\nThrough the roof.\n\n{DISCLAIMERS[0]}")
    order(story, f"EXPLORE C3\n\n{DISCLAIMERS[2]}")
    story.send(outlook("ada", turn_email(story), "ACTION 2: Rest\nEffort: 1\nIn bed.", below=DISCLAIMERS[0]))
    assert "In bed." in repr(orders_of(story))
    assert has_entered(story) and "confidential" not in repr(orders_of(story))
    assert len(story.inbox("north.control")) == before


def test_a_reaction_to_a_receipt_is_ignored_but_one_to_a_letter_is_relayed(story):
    receipt = order(opened(story), RAID)
    before = len(story.inbox("ada")), len(story.inbox("north.control"))
    assert story.send(outlook("ada", receipt, "[like]\tSam reacted to your message:")).fate is Fate.IGNORED
    assert (len(story.inbox("ada")), len(story.inbox("north.control"))) == before
    story.write("ben", "ada")
    assert story.send(reply("ada", story.last("ada"), "👍")).fate is Fate.RELAYED


def test_a_reaction_to_a_draft_is_answered(story):
    mail = turn_email(opened(story))
    story.send(
        outlook("ada", mail, "", quote=mail.text.replace("ACTION 1:\nEffort:", "ACTION 1: Ride\nEffort: 1"))
    )
    before = len(story.inbox("ada"))
    story.send(reply("ada", story.last("ada"), "👍"))
    assert len(story.inbox("ada")) == before + 1


def test_orders_under_an_away_subject_are_entered(story):
    opened(story)
    away = "I am away until Monday."
    assert story.send(letter("ada", "orders", away, "Out of office: Re: Turn 1")).fate is Fate.IGNORED
    assert (
        story.send(letter("ada", "orders", f"{away}\n\n{RAID}", "Out of office: early")).fate is Fate.ENTERED
    )


def test_a_player_may_paste_a_bounce_to_ask_control_about_it(story):
    text = "Mail to ben@isles.example could not be delivered. Why?"
    assert story.send(letter("ada", "north.control", text, "Undeliverable?")).fate is Fate.RELAYED


def test_a_tap_out_in_capitals_needs_no_stop_before_its_reason(story):
    story.write("ada", "ben")
    story.send(outlook("ben", story.last("ben"), "", below=f"TAP OUT my dad died so {(why := prose(3))}"))
    assert story.readers(why) == ["north.control"]


@pytest.mark.parametrize("lost", ["the quoted words", "the thread"])
def test_a_tap_out_below_a_quote_that_cannot_be_compared_reaches_no_player(story, lost):
    story.write("ada", "ben")
    quote = "" if lost == "the quoted words" else None
    message = outlook("ben", story.last("ben"), "", quote, f"I'm tapping out.\n\n{(why := prose(9))}")
    if lost == "the thread":
        del message["In-Reply-To"], message["References"]
        message.replace_header("Subject", "Sorry")
    story.send(message)
    assert story.readers(why) == ["north.control"]


def test_quoting_controls_advice_on_tapping_out_is_no_tap_out(story):
    story.send(letter("north.control", ["ada", "ben"], "To stop a scene, write only this:\n\nTAP OUT"))
    story.send(outlook("ben", story.last("ben"), words := prose(9)))
    assert story.inbox("ada", words)


def test_a_person_who_says_that_they_are_away_is_not_taken_for_an_away_message(story):
    away = "I am out of the office with limited access to email, and will write on my return."
    assert story.send(letter("ben", "north.control", away, "Out of office next week")).fate is Fate.RELAYED
    story.write("ada", "ben")
    mail = story.last("ben")
    assert story.send(reply("ben", mail, away)).fate is Fate.RELAYED
    assert story.send(reply("ben", mail, away, quote=False)).fate is Fate.IGNORED
    story.send(reply("ben", mail, f"REPORT\n{away} {(why := prose(5))}", quote=False))
    assert story.inbox("north.control", why)


def test_a_long_threads_quote_marks_stop_growing_and_its_depths_are_still_masked_and_read(story):
    opening = story.write("ada", "ben")
    for turn in range(35):
        writer = ("ben", "ada")[turn % 2]
        story.send(reply(writer, story.last(writer), prose(5)))
    deepest = story.last("ada").text.splitlines()[-1]
    assert deepest.startswith(">" * 30 + " ") and deepest.count(">") == 30 and deepest[31:] in opening

    edited = f"{story.last('ada').text}{'> ' * 40}Ask {REAL_NAME} at {real('ada')} about it."
    answer = reply("ada", story.last("ada"), "", quote=False)
    answer.set_content("Yes.\n\nOn Monday, Ben wrote:\n" + indent(edited, "> ", lambda _: True))
    story.send(answer)
    assert f"{'>' * 30} Ask Ada Marsh at {address('ada')} about it." in story.last("ben").text
    assert not story.flags()
