"""Making a game folder from a backup. It never overwrites a game or a file.

The backup may be of an older format, which cannot be written to. So the restore is noted in a file, and the
gateway tells the staff of it when it next starts.
"""

import json
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from gateway.config.editing import save_secrets
from gateway.config.settings import FILE_NAME, Settings, read_settings
from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.outbox.notices import send
from gateway.game.setup.folder import connect, holds_game
from gateway.game.upkeep.alarms import local_time
from gateway.game.upkeep.backups import unpack_backup
from gateway.game.work import Game
from gateway.store import failures
from gateway.store.copies import copy_game, is_vacant, scratch_folder
from gateway.store.database import DATABASE_FILE, Database
from gateway.store.inbox import link_states
from gateway.store.schema import check_format, known_formats, stored_format
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Event, Incident

NOTE_FILE = "restored.json"


def restore(backup: Path, home: Path, environ: Mapping[str, str], now: datetime | None = None) -> datetime:
    """Restore a backup, and return the last moment that the game remembers."""
    if holds_game(home):
        raise Refusal(f"{home} already holds a game. Restore into an empty folder.")
    try:
        return _restore(backup, home, environ, now or datetime.now(UTC))
    except OSError as error:
        raise Refusal(f"The game could not be restored into {home}: {error.strerror}.") from None


def announce_restore(game: Game) -> None:
    """Tell the staff what a restore has forgotten, once."""
    path = game.home / NOTE_FILE
    if not path.exists():
        return
    since, until = map(datetime.fromisoformat, json.loads(path.read_text(encoding="utf-8")))
    with game.writing() as work:
        told = work.session.get(Incident, Event.RESTORE)
        if told is None or told.last_at != until:
            failures.note_incident(work.session, Event.RESTORE, until)
            values = {
                "since": local_time(work, since),
                "until": local_time(work, until),
                "has_mailbox": game.settings.imap is not None,
                "has_dice": game.ruleset.has_dice,
            }
            work.audit("Restored the game from a backup, forgetting all since {since}.".format_map(values))
            if staff := [post for post in work.cast.members.values() if post.is_staff and post.active]:
                send(work, notice_types.RESTORED, values, staff)
    path.unlink(missing_ok=True)


def _restore(backup: Path, home: Path, environ: Mapping[str, str], now: datetime) -> datetime:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with scratch_folder(home) as unpacked:
        unpack_backup(backup, unpacked)
        for file in _files_in(unpacked):
            (unpacked / file).chmod(0o600)
        settings = read_settings(unpacked, environ)
        _forget_old_database(unpacked, settings, environ)
        if in_the_way := [str(file) for file in _files_in(unpacked) if (home / file).exists()]:
            raise Refusal(f"Restoring would replace {', '.join(in_the_way)} in {home}. Use an empty folder.")
        with closing(Database(unpacked / DATABASE_FILE)) as saved:
            check_format(stored_format(saved))
            with saved.reading() as session:
                remembered = failures.last_activity(session) or now
            _mark_stopped(saved)
            if settings.database_url:
                _copy_to_server(saved, settings, home)
        if settings.database_url:
            (unpacked / DATABASE_FILE).unlink()
        forgotten = json.dumps([remembered.isoformat(), now.isoformat()])
        (unpacked / NOTE_FILE).write_text(forgotten, encoding="utf-8")
        # Moved, so that no more room is needed; and the settings last, so that half a game never opens.
        for file in sorted(_files_in(unpacked), key=lambda file: file == Path(FILE_NAME)):
            (home / file).parent.mkdir(parents=True, exist_ok=True)
            (unpacked / file).replace(home / file)
    return remembered


def _forget_old_database(folder: Path, settings: Settings, environ: Mapping[str, str]) -> None:
    """Drop the old database's address, or a command run without the variable would quietly use it."""
    without = {name: value for name, value in environ.items() if name != "TEMPEST_DATABASE_URL"}
    if read_settings(folder, without).database_url not in (None, settings.database_url):
        save_secrets(folder, {"database_url": ""})


def _mark_stopped(saved: Database) -> None:
    """A fresh backup holds the old gateway's heartbeat. The models can write only to today's format."""
    if stored_format(saved) == known_formats()[-1]:
        with saved.writing() as session:
            if heartbeat := link_states(session).get(Link.GATEWAY):
                heartbeat.trouble = "Stopped."


def _copy_to_server(saved: Database, settings: Settings, home: Path) -> None:
    with closing(connect(settings, home)) as database:
        if not is_vacant(database, stored_format(saved)):
            raise Refusal(
                "The database named by `database_url` already holds a game. "
                "Set TEMPEST_DATABASE_URL to an empty database, or to nothing for SQLite."
            )
        copy_game(saved, database)


def _files_in(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
