import mailbox
from contextlib import closing

from gateway.game.casting import changes
from gateway.game.debrief.mail_export import mbox_of
from gateway.game.handouts import sending
from gateway.mail.message import Content
from tests.story import Received, letter, prose, reply_all
from tests.turning import Table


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


def test_after_a_recast_it_has_nothing_that_was_the_former_players_own(story):
    Table(story)
    told = story.write("ada", "ben")
    own = [story.write("ada", "north.control"), story.write("control", "ada"), story.write("ada", "dov")]
    story.send(letter("ada", "orders", "ACTION 1: Fish\nEffort: 1\nI fish.\nEND"))
    own += ["is waiting", story.last("ada")["Message-ID"]]  # A notice, and the receipt.
    assert all(any(text in mail for mail in exported(story, "ada")) for text in own)
    story.deliver()
    story.do(changes.recast, story.member("ada"), "newcomer@home.example")
    for actor in (None, "control"):
        mails = exported(story, "ada", actor)
        assert any(told in mail for mail in mails)
        assert not [text for text in own if any(text in mail for mail in mails)]


def test_it_does_not_show_who_was_told_to_drop_a_thread(story):
    story.write("ada", "ben")
    story.send(reply_all("ben", story.last("ben"), "Tap out"))
    assert story.inbox("ada", "drop its subject")
    assert not [mail for mail in exported(story, "ada") if "drop its subject" in mail]
