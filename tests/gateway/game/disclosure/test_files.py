"""Pictures and files that the gateway delivered are secrets, and go when their words are trimmed."""

import pytest

from gateway.game.handouts import sending
from gateway.game.letters import held
from gateway.mail.message import Attachment, Content
from tests.ordering_by_mail import opened, turn_email
from tests.pictures import picture
from tests.story import forward, letter, prose, reply, reply_all

SEAL, SKETCH = picture(size=(16, 16)), picture(size=(20, 20), colour="red")


def attach(message, data, name="copy.png"):
    message.add_attachment(data, "image", "png", filename=name)
    return message


def show(message, page, **pictures):
    message.add_alternative(page, subtype="html")
    for name, data in pictures.items():
        message.get_payload()[1].add_related(data, "image", "png", cid=f"<{name}>", disposition="inline")
    return message


def pictures_in(mail):
    return [part.get_content() for part in mail.message.walk() if part.get_content_maintype() == "image"]


def trim(story, writer):
    story.send(reply(writer, story.last(writer, "is waiting"), "TRIM"))


def test_a_map_is_held_under_any_name_and_trimmed(story):
    [chart] = pictures_in(turn_email(opened(story)))
    story.send(attach(attach(letter("ada", "ben", text := prose(9)), chart, "cat.png"), SKETCH))
    assert "(cat.png)" in story.last("ada", "is waiting")
    trim(story, "ada")
    assert pictures_in(story.last("ben", text)) == [SKETCH]


@pytest.mark.parametrize(("give", "is_held"), [("ada", True), ("North", False), (None, False)])
def test_a_handouts_picture_is_for_those_who_got_it(story, give, is_held):
    content = Content("Seals", prose(9), attachments=(Attachment("seal.png", "image/png", SEAL),))
    if give == "ada":
        story.do(sending.brief, content, story.member(give))
    else:
        story.do(sending.announce, content, give)
    story.send(attach(letter("ada", "ben", prose(9)), SEAL))
    assert [flag.policy for flag in story.flags() if flag.held] == ["file"] * is_held


def test_a_file_from_a_letter_is_its_writers_to_pass_on(story):
    story.send(attach(letter("ada", "ben", prose(9)), SEAL))
    story.send(attach(reply("ben", story.last("ben"), prose(9)), SEAL))
    story.send(attach(letter("ada", "ferryman", prose(9)), SEAL))
    assert not story.flags()
    story.send(attach(letter("ben", "cleo", prose(9)), SEAL))
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("file", True)]
    story.send(attach(letter("ada", "cleo", text := prose(9)), SEAL))
    assert pictures_in(story.last("cleo", text)) == [SEAL]


def test_a_file_that_an_npc_sends_back_is_still_its_writers(story):
    story.send(attach(letter("ada", "ferryman", text := prose(9)), SEAL))
    story.send(attach(reply("north.control", story.last("north.control", text), prose(9)), SEAL))
    story.send(attach(letter("ada", "ben", prose(9)), SEAL))
    assert not story.flags()


def test_a_picture_that_control_quotes_back_is_still_its_writers(story):
    story.send(show(letter("ada", "control", text := prose(9)), f'{text}<img src="cid:seal">', seal=SEAL))
    page = f'Noted.<blockquote type="cite">{text}<img src="cid:seal"></blockquote>'
    story.send(show(reply("control", story.last("control", text), "Noted."), page, seal=SEAL))
    story.send(attach(letter("ada", "ben", prose(9)), SEAL))
    assert pictures_in(story.last("ben")) == [SEAL] and not story.flags()


def test_colleagues_may_sign_with_the_same_logo(story):
    for writer, reader in (("ada", "ben"), ("ben", "cleo")):
        page = (
            f'<p>{(text := prose(9))}</p><div class="gmail_signature">Harbour Guild<img src="cid:logo"></div>'
        )
        story.send(show(letter(writer, reader, text), page, logo=SEAL))
    assert story.inbox("cleo", text) and not story.flags()


def test_trim_drops_the_pictures_in_the_quote_and_keeps_the_writers_own(story):
    story.send(show(letter("ben", "ada", old := prose(9)), f'{old}<img src="cid:seal">', seal=SEAL))
    text = prose(9)
    page = f'{text}<img src="cid:own"><blockquote type="cite">{old}<img src="cid:old"></blockquote>'
    shrunk = picture(size=(8, 8))  # Some apps make a quoted picture anew.
    story.send(show(reply_all("ada", story.last("ada"), text, add=["cleo"]), page, old=shrunk, own=SKETCH))
    trim(story, "ada")
    assert pictures_in(story.last("cleo", text)) == [SKETCH]


def test_control_may_give_a_file_twice_but_a_trimmed_forward_loses_it(story):
    for reader in ("ada", "ben"):
        story.send(attach(letter("control", reader, prose(9)), SEAL))
    assert not story.flags()
    inbound = story.send(attach(forward("control", story.last("ada"), "cleo", text := prose(9)), SEAL))
    story.do(held.trim, inbound.letter_id, actor="control")
    assert not pictures_in(story.last("cleo", text))


def test_a_trimmed_forward_loses_a_file_that_was_sent_to_staff_alone(story):
    story.send(attach(letter("dov", "control", old := prose(9)), SEAL))
    story.send(attach(forward("control", story.last("control", old), "cleo", text := prose(9)), SEAL))
    assert story.inbox("control", "Trimming also drops copy.png.")
    trim(story, "control")
    assert not pictures_in(story.last("cleo", text))


def test_a_file_that_went_beside_a_forward_is_not_its_readers_to_pass_on(story):
    story.write("ben", "ada")
    story.send(attach(forward("ada", story.last("ada"), "cleo"), SEAL))
    story.do(held.release, story.flags()[0].letter_id)
    story.send(attach(letter("cleo", "ben", prose(9)), SEAL))
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("file", True)]
