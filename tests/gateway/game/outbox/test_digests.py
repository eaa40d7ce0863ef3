import pytest

from gateway.game.admin.access import set_preferences
from gateway.game.casting import changes
from gateway.game.letters import held
from gateway.game.outbox import digests as digesting
from tests.story import letter, prose


def choose(story, *, digest):
    story.do(set_preferences, story.member("north.control").person_id, digest=digest, time_zone="Asia/Tokyo")
    story.wait(seconds=5)


def digests(story):
    return story.inbox("north.control", "Your digest")


def test_a_digest_comes_at_eight_local_time_with_only_what_was_not_mailed(story):
    story.send(letter("ada", "ben", "Mailed before the change."))
    choose(story, digest=True)
    story.send(letter("ada", "ben", "For the digest."))
    story.send(letter("ada", "ferryman", "For the NPC."))
    story.send(letter("dov", "eve", "Another region."))
    story.send(letter("ada", "safety", "In confidence."))
    story.wait(hours=10, minutes=59)
    assert digests(story) == []

    story.wait(minutes=1)
    (digest,) = digests(story)
    assert digest["Subject"] == "Your digest for Tuesday 6 October: 1 letter"
    assert "Ada Marsh to Ben Thorne, Mon 21:00 For the digest." in digest
    story.wait(days=1)
    assert len(digests(story)) == 1


def test_a_letter_released_later_is_in_the_next_digest(story):
    choose(story, digest=True)
    letter_id = story.send(letter("ada", "dov", "Held for a day.")).letter_id
    story.wait(days=1)
    story.do(held.release, letter_id)
    assert digests(story) == []
    story.wait(days=1)
    assert "Held for a day." in digests(story)[0]


def test_going_back_to_every_letter_sends_the_rest_at_once(story):
    choose(story, digest=True)
    story.send(letter("ada", "ben", "Not yet read."))
    choose(story, digest=False)
    assert "Not yet read." in digests(story)[0]


def test_a_new_time_zone_moves_the_digest_that_is_waiting(story):
    choose(story, digest=True)
    story.send(letter("ada", "ben", "For the digest."))
    story.do(set_preferences, story.member("north.control").person_id, digest=True, time_zone="Europe/London")
    story.wait(seconds=5)
    story.wait(hours=18, minutes=59)
    assert digests(story) == []
    story.wait(minutes=1)
    assert len(digests(story)) == 1


@pytest.mark.parametrize(("room", "listed"), [(3000, 8), (700, 5)])
def test_a_digest_is_capped_in_bytes_and_counts_what_it_leaves_out(story, monkeypatch, room, listed):
    monkeypatch.setattr(digesting, "TEXT_BYTES", room)
    choose(story, digest=True)
    for number in range(8):
        story.send(letter("ada", "ben", "корабль и гавань " * 30, f"Письмо {number}"))
    story.wait(days=1)
    [digest] = digests(story)
    assert len(digest.text.encode()) < room + 400
    assert digest.text.count("Ada Marsh to Ben Thorne") == listed and "Письмо 7" in digest
    assert ("did not fit: 3" in digest) == (listed < 8)


def test_a_former_control_gets_no_morning_digest(story):
    choose(story, digest=True)
    story.write("ada", "ben")
    former = story.member("north.control")
    story.do(changes.recast, former, "successor@home.example")
    story.wait(days=1)
    assert not story.mail_to(former.person_id, "Your digest")


def test_a_blind_copy_is_in_the_digest(story):
    choose(story, digest=True)
    story.send(letter("dov", "south.control", text := prose(9)), ["south.control", "north.control"])
    story.wait(days=1)
    assert "digest" in story.last("north.control", text)["Subject"]


def test_a_private_cc_comes_at_once_since_no_digest_lists_it(story):
    choose(story, digest=True)
    text = story.write("ada", "control", subject="OOC: a worry", cc=["north.control"])
    assert story.readers(text) == ["control", "north.control"]
