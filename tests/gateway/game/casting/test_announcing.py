import pytest

from gateway.files.spreadsheets import Row
from gateway.game.casting import changes
from gateway.game.casting.importing import import_cast
from gateway.game.outbox.undelivered import unreached
from tests.posting import post_with, rcpt
from tests.story import real, reply

__all__ = ["post_with"]
MOVED = "moved@home.example"


def by_hand(story):
    story.do(changes.change_addresses, story.member("ada"), MOVED)


def by_file(story):
    cells = {"name": "Ada Marsh", "address": "ada", "role": "player", "region": "North", "email": MOVED}
    story.do(import_cast, [Row(1, cells | {"home": "A3"})])


@pytest.mark.parametrize("change", [by_hand, by_file])
def test_a_changed_address_is_announced_to_the_old_one(post_with, change):
    post = post_with()
    post.story.write("ben", "ada")
    post.flush()
    post.host.taken.clear()
    change(post.story)
    post.flush()
    [(recipients, raw)] = post.host.taken
    assert list(recipients) == [real("ada")] and b"another address" in raw and MOVED.encode() not in raw


def test_a_dead_old_address_troubles_nobody(post_with):
    post = post_with()
    post.story.write("ben", "ada")
    post.flush()
    post.host.replies[rcpt("ada")] = "550 5.1.1 No such user"
    by_hand(post.story)
    post.flush()
    post.story.wait(minutes=1)
    assert not post.story.do(unreached) and len(post.story.inbox("control")) == 1


def test_an_address_that_was_never_mailed_is_not_mailed_now(story):
    by_hand(story)
    assert not story.inbox("ada")


def test_only_staff_in_whom_the_player_confided_hear_of_a_recast(story):
    story.write("ada", "safety")
    story.send(reply("ada", story.last("ada", story.write("ben", "ada")), "Tap out"))
    story.write("dov", "south.control", subject="OOC")
    story.do(changes.recast, story.member("ada"), MOVED, actor="control")
    assert story.readers("Ada Marsh has a new player") == ["north.control", "safety"]
