from gateway.game.casting import changes
from gateway.game.debrief import ending
from gateway.game.letters.review import set_policy
from gateway.store.tables.cast import Standing
from tests.gateway.game.outbox.test_bounces import report
from tests.story import forward, letter, prose, real
from tests.turning import Table

CAST_LIST = "is over: the cast of characters"


def test_everybody_is_mailed_once_and_only_players_get_a_chronicle(story):
    story.do(changes.describe, story.member("eve"), pronouns="they/them", about="A wright", in_groups="Cult")
    story.do(changes.retire, story.member("ben"), Standing.DEAD, requested=True)
    story.do(changes.retire, story.member("cleo"), Standing.DEPARTED)
    assert ending.debrief(story.game) == ending.Outcome(mailed=8, chronicles=4, released=0)
    assert ending.debrief(story.game).mailed == 0
    staff = ["control", "north.control", "safety", "south.control"]
    assert story.readers(CAST_LIST) == sorted(["ada", "ben", "dov", "eve", *staff])
    mail, chronicle = story.inbox("ada")[-2:]
    assert "Eve Quill: eve@isles.example they/them · A wright" in mail
    assert "Ben Thorne (died)" in mail and "Cult" not in mail
    assert [part.get_filename() for part in chronicle.message.iter_attachments()] == ["chronicle-ada.html"]
    assert list(mail.message.iter_attachments()) == [] and not story.inbox("control", "chronicle")


def test_a_chronicle_that_bounces_does_not_pass_for_delivered(story):
    ending.debrief(story.game)
    story.send(report(story.last("dov", "chronicle is attached")["Message-ID"], real("dov")))
    assert "has not reached Dov Ferré" in ending.debrief(story.game).summary


def test_secrets_may_be_told_but_real_addresses_stay_hidden(story):
    story.brief("ada", secret := prose(60))
    briefing = story.last("ada")
    story.do(set_policy, "paste", "flag")
    ending.debrief(story.game)
    story.send(forward("ada", briefing, "eve", f"Write to {real('ada')}."))
    assert real("ada") not in story.last("eve", secret)
    assert story.flags() == []


def test_letters_held_only_by_lifted_rules_go(story):
    to_stranger, to_nobody = story.write("ada", "eve"), story.write("ada", "nobody")
    assert "go unless something else keeps them: 2" in story.do(ending.warnings)[0]
    assert ending.debrief(story.game).released == 1
    assert len(story.inbox("eve", to_stranger)) == 2  # The letter, and the chronicle.
    assert len(story.flags()) == 1 and not story.inbox("eve", to_nobody)
    story.send(letter("ada", "nobody", prose(9)))
    assert "against the cast of characters" in story.last("ada")


def test_after_the_last_turn_a_held_letter_is_promised_the_debrief(story):
    table = Table(story)
    assert "Turn 1 has not been released" in story.do(ending.warnings)[0]
    table.release(last=True)
    text = story.write("ada", "eve")
    assert "this turn" not in story.last("ada") and "until Control holds the debrief" in story.last("ada")
    ending.debrief(story.game)
    assert story.inbox("eve", text)


def test_the_dead_join_in_after_the_debrief_and_dropouts_do_not(story):
    story.do(changes.retire, story.member("ben"), Standing.DEAD, requested=True)
    story.do(changes.retire, story.member("cleo"), Standing.DEPARTED)
    assert not story.inbox("ada", story.write("ben", "ada"))
    ending.debrief(story.game)
    assert "Ben Thorne (died): ben@isles.example" in (listed := story.last("eve", CAST_LIST))
    assert "cleo@" not in listed
    assert story.inbox("eve", story.write("ben", "eve")) and story.inbox("ben", story.write("eve", "ben"))
    assert story.flags() == []
    assert not story.inbox("eve", story.write("cleo", "eve"))
