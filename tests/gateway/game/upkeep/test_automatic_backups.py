"""Backups are made each night and after rolls and releases, are thinned, and never fail in silence."""

import errno
from contextlib import closing
from datetime import timedelta

import pytest

from gateway.game.setup.restoring import restore
from gateway.game.upkeep import backups
from gateway.game.upkeep.backups import AutomaticBackups, backups_made, last_backup, want_backup
from gateway.game.upkeep.status import is_ready
from gateway.service.workers import ConnectionMonitor
from gateway.store.schema import stored_bytes
from gateway.store.tables.inbox import Link
from tests.browsing import Admin
from tests.posting import post_with
from tests.story import START, Story
from tests.turning import Table

__all__ = ["post_with"]


def after(story, **time):
    """How many backups there are once that time has passed."""
    story.now += timedelta(**time)
    AutomaticBackups(story.game).step()
    return len(backups_made(story.game))


def test_one_is_made_each_night_or_on_waking_and_can_be_restored(story, tmp_path):
    text = story.write("ada", "ben")
    assert [after(story, hours=hours) for hours in (1, 22, 6, 72, 1)] == [0, 1, 1, 2, 2]
    restore(last_backup(story.game).path, tmp_path / "new", {})
    with closing(Story(tmp_path / "new")) as restored:
        assert restored.inbox("ben", text)


def test_one_follows_each_roll_and_release(story):
    table = Table(story)
    table.orders("ada", {})
    table.close()
    before = after(story, minutes=2)
    table.resolve("ada", "E6")
    assert after(story, minutes=2) == before + 1
    table.release()
    assert [after(story, seconds=5), after(story, minutes=1), after(story, minutes=5)] == [
        before + 1,
        before + 2,
        before + 2,
    ]


def test_a_roll_during_a_backup_gets_another(story, monkeypatch):
    write = backups.write_backup

    def write_and_roll(*args):
        write(*args)
        monkeypatch.undo()
        story.now += timedelta(seconds=1)
        story.do(want_backup)

    monkeypatch.setattr(backups, "write_backup", write_and_roll)
    story.do(want_backup)
    assert [after(story, minutes=2) for _ in range(3)] == [1, 2, 2]


def test_only_this_games_automatic_backups_are_thinned(story_with, tmp_path):
    (folder := tmp_path / "safe").mkdir()
    story = story_with(backup_folder=str(folder))
    others = [folder / name for name in ("2026-01-01-040000.zip", "2026-01-01-040000-automatic-0a0a0a0a.zip")]
    ours = [
        folder / f"{START - timedelta(hours=hours):%Y-%m-%d-%H%M%S}-automatic-{story.game.tag}.zip"
        for hours in (1, 2, 3, 4, 5, *range(24, 24 * 80, 24))
    ]
    for path in others + ours:
        path.touch()
    story.do(want_backup)
    after(story)
    assert ages(story) == [0, 1, 2, 3, 4, *(24 * days for days in (1, 2, 3, 4, 5, 6, 8, 15, 22, 29, 36, 43))]
    assert all(path.exists() for path in others)


def made_before(story, *hours):
    """Backups of those ages, each nearly as large as the game."""
    (folder := story.home / "backups").mkdir(exist_ok=True)
    for age in hours:
        name = f"{story.now - timedelta(hours=age):%Y-%m-%d-%H%M%S}-automatic-{story.game.tag}.zip"
        with (folder / name).open("wb") as file:
            file.truncate(stored_bytes(story.game.database) * 9 // 10)
    story.do(want_backup)


def ages(story):
    return [(story.now - backup.at) / timedelta(hours=1) for backup in backups_made(story.game)]


def test_they_stay_under_four_times_the_game_and_still_reach_back_a_week(story):
    story.now += timedelta(days=3)  # A Thursday.
    made_before(story, 1, 2, 3, 4, *range(24, 24 * 20, 24))
    after(story)
    assert ages(story) == [0, 1, 24, 96]
    assert sum(each.size for each in backups_made(story.game)) < 4 * stored_bytes(story.game.database)


def test_they_are_thinned_even_when_the_disk_is_too_full_for_another(story, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(backups, "snapshot", full)
    made_before(story, *range(1, 12))
    assert [after(story, minutes=11) for _ in range(3)] == [3, 3, 3]


def test_control_is_mailed_while_the_folder_is_missing_and_mail_is_not_called_stuck(post_with, tmp_path):
    post = post_with(backup_folder=str(disk := tmp_path / "unplugged"))
    assert after(post.story, days=1) == 0 and not disk.exists()
    post.tick()
    assert str(disk) in post.got("control", "not being backed up")[0]
    ConnectionMonitor(post.story.game, Link.GATEWAY).worked()
    assert post.story.do(is_ready)
    disk.mkdir()
    assert after(post.story, minutes=11) == 1
    post.tick()
    assert post.got("control", "backed up again") and not post.troubles()


@pytest.mark.parametrize("made", [False, True])
def test_the_admin_says_when_and_where(story, made):
    after(story, days=int(made))
    page = Admin(story.game, "control").read("/mail")
    assert str(story.home / "backups") in page and ("The last was made" in page) == made
