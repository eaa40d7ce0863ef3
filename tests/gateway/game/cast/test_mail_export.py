import mailbox
from contextlib import closing

from gateway.game.cast.mail_export import mbox_of
from gateway.game.handouts import sending
from gateway.mail.message import Content
from tests.story import Received, letter, prose, reply_all


def exported(story, handle, actor=None):
    path = story.home / "export.mbox"
    path.write_bytes(story.do(lambda work: b"".join(mbox_of(work, work.cast.named(handle))), actor=actor))
    with closing(mailbox.mbox(path)) as box:
        return [Received(box.get_bytes(key)) for key in box.iterkeys()]


def test_a_thread_is_exported_in_order_under_game_names(story):
    story.send(letter("ada", "ben", "From the harbour, greetings."))
    story.send(reply_all("ben", story.last("ben"), answer := prose(20)))
    story.write("cleo", "ben")
    sent, received = exported(story, "ada")
    assert (sent.addresses("From"), sent.addresses("To")) == (["ada@isles.example"], ["ben@isles.example"])
    assert "From the harbour" in sent and answer in received
    assert received["In-Reply-To"] == sent["Message-ID"]
    assert b"home.example" not in sent.raw + received.raw


def test_a_held_letter_is_only_in_its_writers_export_and_tells_them_nothing(story):
    text = story.write("ada", ["ben", "dov", "nobody"])
    assert exported(story, "ben") == exported(story, "dov") == []
    (held,) = [mail for mail in exported(story, "ada") if mail["X-Tempest-Status"] == "held"]
    assert text in held and "Ferré" not in held and "south" not in held
    assert held["To"] == "ben@isles.example, dov@isles.example, nobody@isles.example"


def test_an_announcement_shows_nobody_else(story):
    story.do(sending.announce, Content("News", prose(20)))
    assert [mail.addresses("To", "Cc") for mail in exported(story, "ada")] == [["ada@isles.example"]]


def test_safety_mail_is_exported_by_the_officer_alone(story):
    worry = story.write("ada", "safety")
    for handle in ("ada", "safety"):
        assert exported(story, handle) == exported(story, handle, "control") == []
    assert worry in exported(story, "ada", "safety")[0]
