import pytest

from gateway.errors import Refusal
from gateway.game.casting.changes import change_addresses, recast, restore, retire
from gateway.game.casting.importing import add_member
from gateway.game.handouts import sending
from gateway.mail.message import Content
from gateway.rulesets.tempest.schedule import open_first_turn
from gateway.store.tables.cast import Standing
from tests.story import letter, prose, real

FINN = {"name": "Finn", "role": "player", "region": "North", "email": "finn@home.example", "home": "A3"}


def test_a_player_can_write_from_a_second_address(story):
    story.do(change_addresses, story.member("ada"), f"{real('ada')}, ada@work.example")
    story.send(letter("ada@work.example", "ben", text := prose(20)))
    assert "Ada Marsh" in story.last("ben", text)["From"]


def test_an_address_belongs_to_one_person(story):
    with pytest.raises(Refusal, match="belongs to Ben Thorne"):
        story.do(change_addresses, story.member("ada"), real("ben"))


def test_a_late_joiner_gets_the_welcome_the_open_turn_and_their_own_handbook(story):
    north, south = prose(40), prose(40)
    story.do(sending.give_handbook, Content("", north), "North")
    story.do(sending.give_handbook, Content("", south), "South")
    story.do(open_first_turn)
    story.do(sending.welcome, [story.do(add_member, FINN)])
    welcome, turn, handbook = story.inbox("finn")
    assert "Welcome" in welcome["Subject"] and "Turn 1" in turn["Subject"]
    assert north in handbook and south not in handbook


def test_a_recast_character_keeps_their_briefing_and_contacts(story):
    story.brief("ada", secret := prose(40))
    story.introduce("ada", "dov")
    story.do(recast, story.member("ada"), "heir@home.example")
    assert len(story.inbox("ada", secret)) == 1
    story.send(letter("heir@home.example", "dov", new := prose(20)))
    assert story.inbox("dov", new)
    assert story.readers(story.write("ada", "ben")) == []


def test_after_a_death_the_same_person_can_play_somebody_new_but_not_both(story):
    again = FINN | {"email": real("ada")}
    with pytest.raises(Refusal, match="one living character"):
        story.do(add_member, again)
    story.do(retire, story.member("ada"), Standing.DEAD, requested=True)
    story.do(add_member, again)
    assert "Finn" in story.last("ben", story.write("ada", "ben"))["From"]
    with pytest.raises(Refusal, match="one living character"):
        story.do(restore, story.member("ada"))


def test_a_dropout_gets_no_more_mail_until_brought_back(story):
    story.write("ben", "ada")
    story.do(retire, story.member("ada"), Standing.DEPARTED)
    story.write("ben", "ada")
    assert story.inbox("ada") == []
    assert [flag.policy for flag in story.flags()] == ["absent"]
    story.do(restore, story.member("ada"))
    assert story.inbox("ada", story.write("ben", "ada"))


def test_the_npcs_of_a_control_who_goes_are_never_left_without_a_voice(story):
    heir = story.do(recast, story.member("north.control"), "heir@home.example")
    story.do(retire, story.member("south.control"), Standing.DEPARTED)
    assert story.member("ferryman").person_id == heir.person_id
    assert story.member("oracle").person_id == story.member("control").person_id
    with pytest.raises(Refusal, match="needs a Game Control"):
        story.do(retire, story.member("control"), Standing.DEPARTED)


def test_a_regional_control_changes_no_post_but_their_own_address(story):
    story.do(change_addresses, story.member("north.control"), "new@home.example", actor="north.control")
    with pytest.raises(Refusal, match="Only Game Control"):
        story.do(change_addresses, story.member("control"), "mine@home.example", actor="north.control")
    with pytest.raises(Refusal, match="Only Game Control"):
        story.do(add_member, {"name": "Me", "role": "gm", "email": "new@home.example"}, actor="north.control")


def test_not_even_game_control_can_come_by_the_safety_officers_post(story):
    officer = story.member("safety")
    attempts = [
        (change_addresses, officer, "mine@home.example"),
        (recast, officer, real("control")),
        (retire, officer, Standing.DEPARTED),
        (add_member, {"name": "Deputy", "role": "safety", "email": real("control")}),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="closed to other Controls"):
            story.do(*attempt, actor="control")
    story.do(recast, officer, "officer@home.example")
    assert story.member("safety").person_id != officer.person_id
