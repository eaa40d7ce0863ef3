"""Two copies of one game on one mailbox notice each other."""

from contextlib import closing
from datetime import timedelta

import pytest

from gateway.game.setup.restoring import announce_restore, restore
from gateway.game.upkeep.backups import write_backup
from gateway.service.mailbox_reader import CheckIns
from tests.posting import Post
from tests.story import Story, address


class Copy:
    def __init__(self, post, mailbox):
        self.post, self.mailbox = post, mailbox
        self.restart()

    def restart(self):
        announce_restore(self.post.story.game)
        self.check_ins = CheckIns(self.post.story.game, self.post.accounts.relay)

    def run(self, **later):
        post = self.post
        post.tick(**later)
        sent = len(post.host.texts_for(address("notices")))
        self.check_ins.step()
        for raw in post.host.texts_for(address("notices"))[sent:]:
            self.mailbox.put(raw, post.story.now)
        post.tick()
        return list(post.troubles())


@pytest.fixture
def copies(post_with, mailbox, tmp_path):
    """The first has been restarted since the backup from which the second is restored."""
    first = Copy(post_with(imap_url=mailbox.url), mailbox)
    story = first.post.story
    first.run()
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    first.restart()
    first.run()
    story.now += timedelta(minutes=1)
    environ = story.environ | {"TEMPEST_DATABASE_URL": ""}
    restore(tmp_path / "saved.zip", tmp_path / "new", environ, story.now)
    with (
        closing(Story(tmp_path / "new", environ=environ)) as again,
        closing(Post(again, first.post.host)) as post,
    ):
        again.now = story.now
        yield first, Copy(post, mailbox)


def test_a_game_does_not_take_its_own_past_for_another_copy(copies):
    first, second = copies
    assert list(first.post.troubles()) == second.run() == []
    assert len(second.mailbox.mail) == 3


def test_each_notices_the_other_until_one_is_stopped(copies):
    first, second = copies
    second.run()
    assert first.run() == second.run() == ["Copies"]
    assert len(first.post.got("control", "Two copies")) == 2
    for _ in range(3):
        assert first.run(minutes=16) == second.run(minutes=16) == ["Copies"]
    assert [second.run(minutes=16) for _ in range(3)][-1] == []
    assert second.post.got("control", "has gone quiet")


def test_a_check_in_without_the_seal_is_only_mail(post_with, mailbox):
    post = post_with(imap_url=mailbox.url)
    mailbox.put(f"Subject: Tempest check-in 9999999999-{'0' * 16}-{'0' * 24}\r\n\r\n".encode())
    post.read()
    assert post.troubles() == {} and post.story.inbound(1)
