"""A whole quote of the parent, among its own readers, is not looked up again. That must hide nothing."""

from gateway.game.disclosure.history import settled_words
from gateway.game.letters import held
from gateway.store import fingerprints
from gateway.store.tables.letters import Letter
from tests.story import address, letter, prose, reply_all


def test_a_reply_among_the_same_readers_looks_up_little_of_its_history(story, monkeypatch):
    story.send(letter("ada", "ben", told := prose(2000)))
    asked, find = [], fingerprints.find
    monkeypatch.setattr(fingerprints, "find", lambda session, keys: asked.extend(keys) or find(session, keys))
    story.send(reply_all("ben", story.last("ben", told), answer := prose(20)))
    assert story.inbox("ada", answer)
    assert 0 < len(asked) < 60


def test_a_secret_put_into_the_middle_of_the_quote_is_caught(story):
    story.brief("ben", secret := prose(60))
    story.send(letter("ada", "ben", f"{prose(200)}\n{(middle := prose(60))}\n{prose(200)}"))
    answer = reply_all("ben", story.last("ben", middle), "As you say.")
    answer.set_content(answer.get_content().replace(middle, secret))
    story.send(answer)
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("briefing", True)]


def test_a_secret_above_the_quote_is_caught(story):
    story.brief("ben", secret := prose(60))
    story.send(letter("ada", "ben", told := prose(400)))
    story.send(reply_all("ben", story.last("ben", told), secret))
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("briefing", True)]


def test_nothing_is_settled_for_somebody_whom_the_parent_did_not_name(story):
    def settled_for(*handles):
        with story.game.reading() as work:
            parent = work.session.get_one(Letter, letter_id)
            return bool(settled_words(work, parent, [work.cast.named(handle) for handle in handles]))

    letter_id = story.send(letter("ada", "ben", prose(200)), [address("ben"), address("cleo")]).letter_id
    assert not settled_for("ada", "ben"), "It is held for its Bcc, so nobody has had it."
    story.do(held.release, letter_id)
    assert settled_for("ada", "ben", "control")
    assert not settled_for("ada", "ben", "cleo")
    assert not settled_for("ada", "dov")
