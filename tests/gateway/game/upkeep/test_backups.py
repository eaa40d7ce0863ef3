import stat
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from gateway.errors import Refusal
from gateway.game.letters import held
from gateway.game.setup.restoring import announce_restore, restore
from gateway.game.upkeep.backups import write_backup
from gateway.game.upkeep.status import status
from gateway.service.workers import ConnectionMonitor
from gateway.store.tables.inbox import Link
from tests.story import START, Story, letter, prose


@pytest.fixture
def backup(story, tmp_path):
    story.brief("ada", "Nobody must learn this. " + prose(60))
    story.write("ada", "ben")
    story.write("ada", "eve")
    (story.home / "wording/notices").mkdir(parents=True)
    (story.home / "wording/notices/sent.txt").write_text("Subject: Away it goes\n\nDone.")
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def test_a_restored_game_carries_on(story, backup, tmp_path):
    restore(backup, tmp_path / "new", {})
    with closing(Story(tmp_path / "new")) as again:
        assert again.inbox("ben") == story.inbox("ben")
        again.do(held.release, again.flags()[0].letter_id)
        assert again.inbox("eve")
        assert again.last("ada")["Subject"] == "Away it goes"
        again.send(letter("ada", "ben", again.last("ada", "Nobody must").text))
        assert [flag.held for flag in again.flags()] == [True]


def test_a_games_folder_may_have_any_name(tmp_path):
    odd = tmp_path / "What now? 100%41 #2 [é]"
    with closing(Story(odd / "game")) as story:
        text = story.write("ada", "ben")
        write_backup(story.home, story.game.database, odd / "saved.zip")
    restore(odd / "saved.zip", odd / "new", {})
    with closing(Story(odd / "new")) as again:
        assert again.inbox("ben", text)
    assert list(tmp_path.iterdir()) == [odd]


def test_only_its_owner_can_read_a_backup(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_nothing_is_overwritten(story, backup):
    with pytest.raises(Refusal, match="already holds a game"):
        restore(backup, story.home, {})
    with pytest.raises(Refusal, match="already exists"):
        write_backup(story.home, story.game.database, backup)


def test_a_damaged_or_foreign_file_leaves_nothing_behind(backup, tmp_path):
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:2000])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("photo.jpg", "")
    whole = backup.read_bytes()
    entry = whole.rindex(b"PK\1\2")  # In the list of files, its version, flags and method follow.
    places = (62, len(whole) // 2, entry + 6, entry + 8, entry + 10)
    for at in places:
        (tmp_path / f"{at}.zip").write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
    for name in ("cut.zip", "other.zip", *(f"{at}.zip" for at in places)):
        with pytest.raises(Refusal, match="not a backup"):
            restore(tmp_path / name, tmp_path / "new", {})
    assert not list((tmp_path / "new").iterdir())


def test_a_file_in_the_way_is_not_replaced(story, tmp_path):
    (story.home / "secrets.toml").write_text('relay_password = "old"')
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    (tmp_path / "new").mkdir()
    (mine := tmp_path / "new/secrets.toml").write_text('relay_password = "new"')
    with pytest.raises(Refusal, match=r"would replace secrets\.toml"):
        restore(tmp_path / "saved.zip", tmp_path / "new", {})
    assert list((tmp_path / "new").iterdir()) == [mine]


def test_a_game_moved_to_sqlite_does_not_go_back_to_its_old_database(story, tmp_path):
    (story.home / "secrets.toml").write_text(f'database_url = "sqlite:///{tmp_path}/left.sqlite3"')
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    restore(tmp_path / "saved.zip", tmp_path / "new", {"TEMPEST_DATABASE_URL": ""})
    with closing(Story(tmp_path / "new")) as again:
        assert again.game.settings.database_url is None


def test_a_restored_game_is_not_said_to_be_running(story, tmp_path):
    ConnectionMonitor(story.game, Link.GATEWAY).worked()
    write_backup(story.home, story.game.database, tmp_path / "saved.zip")
    restore(tmp_path / "saved.zip", tmp_path / "new", {})
    with closing(Story(tmp_path / "new")) as again:
        assert story.do(status).running and not again.do(status).running


def test_mail_read_again_after_a_restore_leads_to_the_same_ids_and_only_in_this_game(story, backup, tmp_path):
    mail = [letter("ada", "ben", "At dawn."), letter("ben", "orders", "HELP")]
    restore(backup, tmp_path / "new", {})
    with closing(Story(tmp_path / "new")) as again, closing(Story(tmp_path / "another")) as another:
        again.now += timedelta(hours=1)
        again.write("cleo", "ben")
        ids = []
        for game in (story, again, another):
            for message in mail:
                game.send(message)
            ids.append({copy["Message-ID"] for copy in game.inbox("ben")[-2:]})
    assert ids[0] == ids[1] and len(ids[0] | ids[2]) == 4


def test_an_id_that_a_mail_app_uses_twice_still_gives_two_letters(story):
    first = letter("ada", "ben", "See the file.")
    story.send(first)
    first.add_attachment("A second thought.", filename="note.txt")
    story.send(first)
    assert len({copy["Message-ID"] for copy in story.inbox("ben")}) == 2


def test_the_staff_are_told_once_what_a_restore_forgot(backup, tmp_path):
    assert restore(backup, tmp_path / "new", {}, START + timedelta(days=1)) == START
    with closing(Story(tmp_path / "new")) as again:
        announce_restore(again.game)
        announce_restore(again.game)
        told = again.readers("remembers nothing between Monday 05 October")
        assert told == ["control", "north.control", "safety", "south.control"]
        assert "Tuesday 06 October" in again.last("safety") and "Tap Outs" in again.last("safety")
