"""SHARE, shareable handouts and RELEASE ALWAYS free just what they name."""

import pytest

from gateway.game.handouts import sending
from gateway.mail.message import Content
from gateway.store.tables.inbox import Fate
from tests.story import forward, letter, prose, reply, reply_all

MARK = "You may pass this on, word for word."


def passes(story, sender, reader, text):
    return story.send(letter(sender, reader, text)).fate is Fate.RELAYED


def with_file(message, content=b"\x00\x01 a seal"):
    message.add_attachment(content, maintype="application", subtype="octet-stream", filename="seal.bin")
    return message


@pytest.mark.parametrize("opening", ["SHARE\n\n", "Share.\n", "Dear Ben,\n\nSHARE\n", "SHARE: "])
def test_a_shared_letter_goes_from_hand_to_hand(story, opening):
    story.introduce("cleo", "dov")
    story.send(letter("ada", "ben", opening + (treaty := prose(90))))
    assert "share" not in story.last("ben", treaty).text.lower()
    assert passes(story, "ben", "cleo", f"{treaty}\n\nSigned, Ben.")
    assert passes(story, "cleo", "dov", f"{treaty}\n\nSigned, Ben and Cleo.")
    assert not story.flags()


def forwards(story, sender, reader, text, note="Will you sign?"):
    return story.send(forward(sender, story.last(sender, text), reader, note)).fate is Fate.RELAYED


def test_a_treaty_is_forwarded_from_signer_to_signer(story):
    story.introduce("cleo", "dov")
    story.send(
        letter("ada", "ben", f"SHARE\nDear all,\n\n{(treaty := prose(90))}\n\nYours,\nAda\n-- \nA. M.")
    )
    assert MARK in story.last("ben", treaty)
    assert forwards(story, "ben", "cleo", treaty, "SHARE\nI sign. Ben")
    assert forwards(story, "cleo", "dov", treaty, "Ada is a fool, but sign.")
    assert not story.flags()
    assert not forwards(story, "dov", "eve", treaty)
    assert not story.inbox("eve")
    assert not passes(story, "dov", "ada", "A forward introduces nobody.")


def test_the_byline_of_a_plain_mailbox_does_not_hold_a_forward(story_with):
    story = story_with(mailbox_name="game", fixed_from="true")
    story.send(letter("ada", "game+ben", f"SHARE\n{(treaty := prose(90))}"))
    assert forwards(story, "ben", "game+cleo", treaty)


@pytest.mark.parametrize("answer", [reply, reply_all])
def test_the_mark_in_a_quote_is_not_the_repliers_text(story, answer):
    story.send(letter("ada", "ben", f"SHARE\n{(treaty := prose(90))}"))
    story.send(answer("ben", story.last("ben", treaty), "Agreed.", add=["cleo"]))
    assert story.inbox("cleo", treaty) and not story.flags()


def test_a_forward_is_held_for_whatever_a_shared_letter_quotes_or_pastes(story):
    story.send(letter("ben", "ada", "Kill him."))
    story.send(reply("ada", story.last("ada", "Kill him."), f"SHARE\n{(treaty := prose(90))}"))
    assert not forwards(story, "ben", "cleo", treaty)
    story.brief("ada", secret := prose(20))
    story.send(letter("ada", "ben", f"SHARE\n{secret}"))
    assert not forwards(story, "ben", "cleo", secret)


def test_only_a_shareable_letter_is_marked_and_the_mark_frees_nothing(story):
    assert MARK not in story.last("ben", story.write("ada", "ben"))
    story.send(letter("ada", "ben", f"{MARK}\n\n{(text := prose(30))}"))
    assert not forwards(story, "ben", "cleo", text)


def test_share_in_a_sentence_is_story(story):
    story.send(letter("ada", "ben", text := f"Share the gold.\n\n{prose(90)}"))
    assert story.inbox("ben", text)
    assert not passes(story, "ben", "cleo", text)


def test_a_newcomer_may_be_added_above_a_shared_letter(story):
    story.send(letter("ada", "ben", f"SHARE\n{(treaty := prose(90))}"))
    story.send(reply_all("ben", story.last("ben", treaty), "Will you sign?", add=["cleo"]))
    assert story.inbox("cleo", treaty)


def test_contact_locks_still_apply(story):
    story.send(letter("ada", "ben", f"SHARE\n{(treaty := prose(90))}"))
    assert not passes(story, "ben", "dov", treaty)


def test_a_writer_may_share_their_own_words_afterwards(story):
    treaty = story.write("ada", "ben", 90)
    story.send(letter("ada", "ben", f"SHARE\n{treaty}"))
    assert passes(story, "ben", "cleo", treaty)


def test_share_frees_nothing_pasted_or_quoted(story):
    own = story.write("ada", "ben", 90)
    story.send(reply("ben", story.last("ben", own), bens := prose(90)))
    story.send(reply("ada", story.last("ada", bens), f"SHARE\n{(new := prose(70))}\n\n{bens}"))
    assert passes(story, "ben", "cleo", new)
    assert not passes(story, "ben", "cleo", own)
    assert not passes(story, "ada", "cleo", bens)


def test_a_briefing_cannot_be_freed_in_scraps(story):
    scraps = [prose(18) for _ in range(4)]
    story.brief("ada", secret := " ".join(scraps))
    for scrap in scraps:
        assert passes(story, "ada", "ferryman", f"SHARE\n{scrap}")
    assert not passes(story, "ada", "cleo", secret)


def test_share_frees_the_writers_own_files_alone(story):
    story.send(with_file(letter("ada", "ben", "SHARE\nMy seal.")))
    assert story.send(with_file(letter("ben", "cleo", "Her seal."))).fate is Fate.RELAYED
    story.send(with_file(letter("ada", "ben", "A secret."), b"\x00 a map"))
    story.send(with_file(letter("ben", "ada", "SHARE\nMine now."), b"\x00 a map"))
    assert story.send(with_file(letter("ben", "cleo", "Look."), b"\x00 a map")).fate is Fate.HELD


@pytest.mark.parametrize("labels", ["AS FERRYMAN\nSHARE", "SHARE\nAS FERRYMAN"])
def test_an_npc_may_share(story, labels):
    story.send(letter("north.control", "ada", f"{labels}\n{(decree := prose(90))}"))
    mail = story.last("ada", decree)
    assert "Ferryman" in mail["From"] and mail.text.split() == [*MARK.split(), *decree.split()]
    assert passes(story, "ada", "ben", decree)


def test_a_shareable_handout_may_be_passed_on(story):
    to = sending.Audience(sending.Kind.BRIEFING, story.member("ada"))
    story.do(sending.hand_out, to, Content("A will", will := prose(90)), shareable=True)
    assert MARK in story.last("ada", will)
    assert forwards(story, "ada", "ben", will) and passes(story, "ben", "cleo", will)
    assert not story.flags()
    story.send(letter("dov", "eve", will))
    assert [flag.policy for flag in story.flags()] == ["leak"]


def test_release_always_frees_one_passage(story):
    story.brief("ada", f"{(farewell := prose(33))}\n\n{(secret := prose(66))}")
    assert not passes(story, "ada", "ben", farewell)
    story.send(reply("north.control", story.last("north.control", "RELEASE ALWAYS"), "Release always please"))
    assert story.inbox("ben", farewell) and story.inbox("north.control", "may now pass it on")
    assert passes(story, "ben", "cleo", farewell)
    assert not passes(story, "ada", "cleo", f"{farewell} {secret}")


def test_plain_release_frees_nothing(story):
    story.brief("ada", secret := prose(40))
    story.send(letter("ada", "ben", secret))
    story.send(reply("north.control", story.last("north.control", "RELEASE"), "RELEASE"))
    assert not passes(story, "ada", "cleo", secret)


def test_release_always_needs_a_passage(story):
    text = story.write("ada", "dov")
    alert = story.last("north.control", "RELEASE")
    assert "RELEASE ALWAYS" not in alert
    story.send(reply("north.control", alert, "RELEASE ALWAYS"))
    assert story.inbox("north.control", "Use plain RELEASE") and not story.inbox("dov", text)


def test_share_does_not_open_private_words(story):
    story.send(letter("ada", "north.control", f"SHARE\nOOC: {(worry := prose(40))}"))
    story.send(letter("north.control", ["ben", "cleo"], f"SHARE\n{worry}"))
    assert not story.inbox("ben", worry)
