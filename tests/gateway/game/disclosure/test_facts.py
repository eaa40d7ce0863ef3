"""History, addressees, files and settings, through the whole relay."""

import textwrap

import pytest

from gateway.errors import Refusal
from gateway.game.disclosure.facts import examine
from gateway.game.handouts import sending
from gateway.game.letters import held
from gateway.game.letters.review import policy_settings, set_policy, settings_in_force
from gateway.mail.attachments.extracted import Extracted, Holds
from gateway.mail.message import Content
from gateway.mail.parse import read_mail
from gateway.store.tables.letters import Seat
from policies.table import judge
from tests.gateway.game.disclosure.test_disclosure import flags, raised
from tests.story import forward, letter, prose, reply, reply_all

ORDERS = "ACTION 1: Rob the mint\nEffort: 2\nIn by the drain.\nEND"


def findings(story, message, sender, to, extracted=()):
    with story.game.reading() as work:
        voice = work.cast.named(sender)
        examination = examine(
            work, read_mail(message.as_bytes()), extracted, voice, voice, {to: Seat.TO}, None
        )
        return judge(examination.letter, settings_in_force(work))


@pytest.mark.parametrize("said", ["Agreed.", "Kill the duke tonight.", prose(15), prose(90)], ids=len)
def test_history_of_any_length_is_held_from_a_newcomer_until_trimmed(story, said):
    story.send(letter("ada", "ben", said))
    story.send(reply_all("ben", story.last("ben"), answer := prose(9), add=["cleo"]))
    assert raised(story) == [("history", True)]
    story.send(reply("ben", story.last("ben"), "TRIM"))
    assert said not in story.last("cleo", answer)


def test_short_history_is_found_beneath_ones_own_letter(story):
    story.send(letter("ada", "ben", "Kill the duke."))
    story.send(reply_all("ben", story.last("ben"), "Why?"))
    story.send(reply_all("ben", story.last("control"), "Cleo, any idea?", add=["cleo"]))
    assert raised(story) == [("history", True)]


def test_a_newcomer_may_see_the_senders_own_words(story):
    story.write("ada", "ben", 90)
    story.send(reply_all("ada", story.last("control"), prose(9), add=["cleo"]))
    assert raised(story) == []


def test_a_newcomer_may_join_where_the_history_is_deleted(story):
    story.write("ada", "ben", 90)
    story.send(reply_all("ben", story.last("ben"), prose(9), add=["cleo"], quote=False))
    story.send(reply_all("cleo", story.last("cleo"), prose(9)))
    assert raised(story) == []


@pytest.mark.parametrize("length", [4, 10, 20, 90])
def test_released_history_is_not_held_again(story, length):
    story.write("ada", "ben", length)
    story.send(reply_all("ben", story.last("ben"), prose(9), add=["cleo"]))
    story.do(held.release, flags(story)[0].letter_id)
    for sender in ("cleo", "ada", "ben"):
        story.send(reply_all(sender, story.last(sender), prose(9)))
    assert raised(story) == [("history", True)]


def test_someone_dropped_from_a_thread_has_only_what_they_saw(story):
    story.write("ada", ["ben", "cleo"], 30)
    story.send(reply("ben", story.last("ben"), "Cleo is lying."))
    story.send(reply_all("ada", story.last("ada"), prose(9), add=["cleo"]))
    (flag,) = flags(story)
    assert flag.evidence["excerpt"]["passage"] == "Cleo is lying"


def test_history_is_held_even_if_the_reply_headers_are_gone(story):
    story.write("ada", "ben", 15)
    message = reply_all("ben", story.last("ben"), prose(9), add=["cleo"])
    del message["In-Reply-To"], message["References"]
    story.send(message)
    assert raised(story) == [("history", True)]


def test_a_short_quotation_may_use_quote_marks(story):
    said = story.write("ada", "ben", 20)
    story.send(letter("ben", "cleo", f"Ada wrote:\n> {said}\n\n{prose(9)}"))
    story.send(reply_all("cleo", story.last("cleo"), prose(9)))
    assert raised(story) == []


def test_a_reply_to_a_handbook_may_add_a_compatriot_but_no_foreigner(story):
    story.introduce("ada", "dov")
    story.do(sending.give_handbook, Content("", prose(80)), "North")
    handbook = story.last("ada")
    story.send(reply("ada", handbook, prose(9), add=["ben"]))
    assert raised(story) == []
    story.send(reply("ada", handbook, prose(9), add=["dov"]))
    assert not story.inbox("dov")


def test_a_forward_is_for_staff_and_npcs_only(story):
    story.write("ada", "ben", 90)
    mail = story.last("ben")
    story.send(forward("ben", mail, ["north.control", "ferryman"]))
    assert raised(story) == []
    story.send(forward("ben", mail, "cleo"))
    assert raised(story) == [("forward", True)]


def test_a_forward_that_control_allows_is_not_held_as_a_paste(story):
    story.do(set_policy, "forward", "flag")
    story.write("ada", "ben", 90)
    story.send(forward("ben", story.last("ben"), "cleo"))
    assert raised(story) == [("forward", False)]


def test_control_may_write_anything_but_not_quote_it_by_accident(story):
    secret = story.write("ada", "north.control", 90)
    story.send(reply_all("north.control", story.last("north.control"), prose(9), add=["ben"]))
    assert raised(story) == [("history", True)]
    story.send(letter("north.control", "cleo", secret))
    assert story.inbox("cleo", secret)


@pytest.mark.parametrize("unmet", ["dov", "oracle"])
def test_the_unmet_and_the_nonexistent_get_the_same_findings(story, unmet):
    story.brief("ada", secret := prose(40))
    story.brief("dov", secret)
    message = letter("ada", "somebody", secret)
    real, invented = (findings(story, message, "ada", handle) for handle in (unmet, "zzz"))
    assert [finding.policy for finding in real] == ["contact", "briefing"]
    assert repr(real).replace(unmet, "zzz") == repr(invented)


def test_with_contacts_off_a_mistyped_address_is_still_reported(story):
    story.do(set_policy, "contact", "off")
    assert story.inbox("dov", story.write("ada", "dov"))
    story.write("ada", "dvo")
    assert raised(story) == [("contact", True)]


@pytest.mark.parametrize("prefix", ["", "> "])
def test_trim_drops_orders_and_keeps_what_stands_above(story, prefix):
    story.send(letter("ada", "ben", f"{(opening := prose(9))}\n\n{textwrap.indent(ORDERS, prefix)}"))
    assert raised(story) == [("orders", True)]
    story.send(reply("ada", story.last("ada"), "TRIM"))
    assert "mint" not in story.last("ben", opening)


def test_pictures_are_judged_by_what_they_show(story):
    secret = story.write("ada", "ben", 30)
    message = letter("ben", "cleo", prose(9))
    message.add_attachment(b"pixels", "image", "png", filename="a.png")

    def verdicts(kind, text="", unreadable=""):
        found = findings(story, message, "ben", "cleo", [Extracted(0, "a.png", kind, text, unreadable)])
        return [(finding.policy, finding.held) for finding in found]

    assert verdicts(Holds.IMAGE, secret) == [("image", True)]
    assert verdicts(Holds.IMAGE, prose(30)) == [("picture", False)]
    assert verdicts(Holds.IMAGE, unreadable="Tesseract is not installed.") == [("attachment", False)]
    assert verdicts(Holds.LOGO) == []


def test_a_file_that_a_reply_carries_back_is_flagged_once(story):
    def send(sender, to):
        message = letter(sender, to, prose(9))
        message.add_attachment(bytes(range(256)) * 9, "application", "octet-stream", filename="cipher.bin")
        story.send(message)

    send("ada", "ben")
    send("ben", "ada")
    assert raised(story) == [("attachment", False)]
    send("ben", "cleo")
    assert raised(story) == [("attachment", False), ("file", True), ("attachment", False)]


def test_settings_are_kept_and_checked(story):
    story.do(set_policy, "paste", "off")
    changed = [one.policy.name for one in story.do(policy_settings) if one.setting != one.default]
    assert changed == ["paste"]
    for name, setting in [("leak", "hold"), ("paste", "maybe"), ("gossip", "off")]:
        with pytest.raises(Refusal):
            story.do(set_policy, name, setting)
