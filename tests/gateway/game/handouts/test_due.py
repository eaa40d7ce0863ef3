import pytest
from sqlalchemy import update

from gateway.game.casting import changes
from gateway.game.handouts import sending
from gateway.game.handouts.sending import due_to
from gateway.game.outbox.undelivered import unreached
from gateway.mail.message import Content
from gateway.store.tables.cast import Role, Standing
from gateway.store.tables.outbox import Delivery, Progress
from tests.story import prose

ALL_OF_ADAS = ["Welcome letter", "North lore", "Storm warning", "Secret"]


def finish(story, progress=Progress.SENT):
    """As the sender would, with all that is queued."""
    with story.game.writing() as work:
        queued = update(Delivery).where(Delivery.progress == Progress.QUEUED)
        work.session.execute(queued.values(progress=progress, finished_at=work.now))
    story.wait(minutes=5)


def due(story):
    return {each.player.handle: each.titles for each in story.do(due_to)}


@pytest.fixture
def begun(story):
    story.do(sending.welcome)
    story.do(sending.give_handbook, Content("North lore", prose(20)), "North")
    story.do(sending.give_handbook, Content("South lore", prose(20)), "South")
    story.do(sending.announce, Content("Storm warning", prose(20)))
    story.do(sending.announce, Content("South news", prose(20)), "South")
    story.do(sending.brief, Content("Secret", prose(20)), story.member("ada"))
    finish(story)
    assert due(story) == {}
    return story


def test_a_late_joiner_is_due_their_own_regions_handouts_and_gets_them_once(begun):
    begun.enrol([("gil", "Gil Late", Role.PLAYER, "North", {"home": "A3"})])
    assert due(begun) == {"gil": ["Welcome letter", "North lore", "Storm warning"]}
    assert [len(begun.do(sending.send_due)) for _ in range(2)] == [1, 0]
    assert [mail["Subject"] for mail in begun.inbox("gil")][1:] == ["North lore", "Storm warning"]


def test_a_recast_brings_the_new_player_the_announcements_too(begun):
    begun.do(changes.recast, begun.member("ada"), "newcomer@home.example")
    assert [mail["Subject"] for mail in begun.inbox("ada")][1:] == ALL_OF_ADAS[1:]
    assert due(begun) == {}


def test_what_went_to_a_mistyped_address_is_due_again(begun):
    begun.do(changes.change_addresses, begun.member("ada"), "mended@home.example")
    assert due(begun) == {"ada": ALL_OF_ADAS}
    begun.wait(minutes=1)
    begun.do(sending.send_due)
    finish(begun)
    assert (due(begun), len(begun.inbox("ada", "Secret"))) == ({}, 2)


def test_nothing_is_due_again_to_one_who_wrote_from_their_old_address(begun):
    begun.write("ada", "ben")
    begun.do(changes.change_addresses, begun.member("ada"), "moved@home.example")
    assert due(begun) == {}


def test_a_bounced_briefing_is_due_and_its_new_copy_replaces_the_failure(begun):
    begun.do(sending.brief, Content("More", prose(20)), begun.member("ben"))
    finish(begun, Progress.BOUNCED)
    assert due(begun) == {"ben": ["More"]}
    begun.do(sending.send_due)
    assert (due(begun), len(begun.inbox("ben", "More")), begun.do(unreached)) == ({}, 1, [])


def test_a_move_brings_the_new_regions_handouts(begun):
    ben = begun.member("ben")
    begun.do(changes.edit_character, ben, name=ben.name, region="South", secret=False, liaison_id=None)
    assert due(begun) == {"ben": ["South lore", "South news"]}


def test_a_return_brings_what_was_missed_and_nothing_is_due_meanwhile(begun):
    begun.do(changes.retire, begun.member("ben"), Standing.DEPARTED)
    begun.do(sending.give_handbook, Content("More lore", prose(20)), "North")
    assert due(begun) == {}
    begun.do(changes.restore, begun.member("ben"))
    assert due(begun) == {"ben": ["More lore"]}
