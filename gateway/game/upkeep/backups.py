"""Backups. Each is one zip file of the folder's own files and the database, as SQLite whatever it runs on.

They also make themselves each night, and soon after anything that cannot be done again. The files are their
own record, so a backup is claimed only while it is really there. Their names bear the game's tag, and nothing
without it is ever deleted, so the folder can be shared.
"""

import logging
import os
import sys
import zlib
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import chain, zip_longest
from pathlib import Path

from gateway import progress
from gateway.config.settings import FILE_NAME
from gateway.errors import Refusal
from gateway.game.work import Game, Work
from gateway.store import failures
from gateway.store.cast import game_state
from gateway.store.copies import clear_abandoned, scratch_folder, snapshot
from gateway.store.database import DATABASE_FILE, Database, outage
from gateway.store.inbox import link_states, note_link
from gateway.store.schema import stored_bytes
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Event, Incident

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

log = logging.getLogger(__name__)
BACKUPS = "backups"
# Settings, secrets, keys, certificates, Control's own wording, and briefings that wait for the start.
_KEPT = ("*.toml", "*.pem", "*.key", "*.crt", "wording/**/*", "waiting-briefings/*")


def write_backup(home: Path, database: Database, target: Path, *, for_older_release: bool = False) -> None:
    """Write a backup. The file appears whole or not at all, and only its owner may read it.

    Zstandard is as small as Deflate and six times as quick, but the earlier releases cannot read it.
    """
    if target.exists():
        raise Refusal(f"{target} already exists. Choose another name.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch:
            copy, packed = scratch / DATABASE_FILE, scratch / "backup.zip"
            snapshot(database, copy)
            _pack(home, copy, packed, zipfile.ZIP_DEFLATED if for_older_release else zipfile.ZIP_ZSTANDARD)
            packed.replace(target)
    except OSError as error:
        raise Refusal(f"The backup could not be written to {target}: {error.strerror}.") from None
    except Exception as error:
        if cause := outage(error):
            raise Refusal(f"The backup could not be written to {target}: {cause}.") from None
        raise


def _pack(home: Path, database_copy: Path, packed: Path, method: int) -> None:
    kept = sorted(path for pattern in _KEPT for path in home.glob(pattern) if path.is_file())
    packed.touch(mode=0o600)
    with packed.open("wb") as file:
        with zipfile.ZipFile(file, "w", method, compresslevel=1, strict_timestamps=False) as archive:
            with (
                database_copy.open("rb") as source,
                archive.open(DATABASE_FILE, "w", force_zip64=True) as entry,
            ):
                progress.copy("Writing the backup", source, entry, database_copy.stat().st_size)
            for path in kept:
                archive.write(path, path.relative_to(home), zipfile.ZIP_DEFLATED)  # Any unzip reads these.
        file.flush()
        os.fsync(file.fileno())


def unpack_backup(backup: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            if not {FILE_NAME, DATABASE_FILE} <= set(archive.namelist()):
                raise Refusal(f"{backup} is not a backup made by `tempest backup`.")
            archive.extractall(folder, set(archive.namelist()) - {DATABASE_FILE})
            with archive.open(DATABASE_FILE) as entry, (folder / DATABASE_FILE).open("wb") as target:
                progress.copy("Reading the backup", entry, target, archive.getinfo(DATABASE_FILE).file_size)
    # A damaged header may claim a password or an unknown method, which is a RuntimeError.
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, UnicodeError):
        raise Refusal(f"{backup} is damaged, or is not a backup made by `tempest backup`.") from None


NIGHT = time(4)
# Actions are often rolled one by one, and each need not have a backup to itself.
LEAST_GAP = timedelta(minutes=1)
RETRY = timedelta(minutes=10)
# Counted in backups and not by age, so that a long pause in the game deletes nothing.
KEPT_NEWEST, KEPT_DAYS, KEPT_WEEKS = 5, 7, 8
# Together they take at most this many times the room of the game itself.
MOST_TIMES_THE_GAME = 4
_STAMP = "%Y-%m-%d-%H%M%S"


@dataclass(frozen=True)
class Backup:
    at: datetime
    path: Path
    size: int


def want_backup(work: Work) -> None:
    """Ask for a backup in the database, since a command may roll and only the gateway backs up."""
    failures.note_incident(work.session, Event.BACKUP_WANTED, work.now)


def backup_folder(game: Game) -> Path:
    return (game.home / (game.settings.backup_folder or BACKUPS)).absolute()


def backups_made(game: Game) -> list[Backup]:
    """List the backups, newest first. Those dated after now are left out, so that none is deleted."""
    found, now = [], game.clock()
    with suppress(OSError):
        for path in backup_folder(game).glob(f"*{_ending(game)}"):
            with suppress(ValueError, OSError):
                at = datetime.strptime(path.name, _STAMP + _ending(game)).replace(tzinfo=UTC)
                found.append(Backup(at, path, path.stat().st_size))
    return sorted((each for each in found if each.at <= now), key=lambda each: each.at, reverse=True)


def last_backup(game: Game) -> Backup | None:
    return next(iter(backups_made(game)), None)


def check_backup_folder(game: Game) -> None:
    """A folder that was set is never made: its disk may only be unplugged."""
    if game.settings.backup_folder and not backup_folder(game).is_dir():
        raise Refusal(
            f"The folder {backup_folder(game)} is not there. Make it, connect its disk, or change "
            "`backup_folder`."
        )


class AutomaticBackups:
    def __init__(self, game: Game) -> None:
        # What a killed backup or rehearsal left need not wait for the next one.
        clear_abandoned(backup_folder(game))
        clear_abandoned()
        self._game = game
        self._failed_at: datetime | None = None

    def step(self) -> None:
        game = self._game
        if self._failed_at and abs(game.clock() - self._failed_at) < RETRY:
            return
        last = last_backup(game)
        with game.reading() as work:
            wanted = work.session.get(Incident, Event.BACKUP_WANTED)
            if not _is_due(work, last, wanted is not None):
                return
        try:
            _back_up(game, work.now)
        except Refusal as refusal:
            self._failed_at = work.now
            log.error("No backup was made. %s", refusal)
            with game.writing(quietly=True) as work:
                note_link(work.session, Link.BACKUPS, work.now, str(refusal))
            return
        self._failed_at = None
        with game.writing(quietly=True) as work:
            note_link(work.session, Link.BACKUPS, work.now)
            # A roll that came while the backup was being written is still owed one.
            if wanted:
                failures.forget_incident(work.session, Event.BACKUP_WANTED, wanted.last_at)


def _is_due(work: Work, last: Backup | None, wanted: bool) -> bool:
    if last and work.now - last.at < LEAST_GAP:
        return False
    link, game = link_states(work.session).get(Link.BACKUPS), game_state(work.session)
    if wanted or (link and link.trouble):
        return True
    # A laptop that slept through the night backs up when it wakes.
    if last:
        return last.at < _last_night(work)
    return game is not None and game.created_at < _last_night(work)


def _last_night(work: Work) -> datetime:
    zone = work.game.ruleset.zone
    today = datetime.combine(work.now.astimezone(zone).date(), NIGHT, zone)
    return today if today <= work.now else today - timedelta(days=1)


def _back_up(game: Game, now: datetime) -> None:
    check_backup_folder(game)
    folder = backup_folder(game)
    room = MOST_TIMES_THE_GAME * stored_bytes(game.database)
    # Thinning comes first too, since on a full disk nothing after the write would happen.
    if last := last_backup(game):
        _thin(game, room - last.size)
    write_backup(game.home, game.database, folder / f"{now.astimezone(UTC):{_STAMP}}{_ending(game)}")
    _thin(game, room)


def _thin(game: Game, room: int) -> None:
    """Keep the most useful backups that fit in `room` bytes, and the newest whatever its size."""
    made = backups_made(game)
    kept = set(made[:1])
    for backup in _most_useful_first(made):
        room -= backup.size
        if room >= 0:
            kept.add(backup)
    for old in set(made) - kept:
        with suppress(OSError):  # It is tried again with the next.
            old.path.unlink()


def _most_useful_first(backups: Sequence[Backup]) -> list[Backup]:
    """Days, weeks and the newest take turns, so that even four backups reach back to last week."""

    def newest_of_each(period: Callable[[datetime], Hashable], most: int) -> list[Backup]:
        newest: dict[Hashable, Backup] = {}
        for backup in backups:
            newest.setdefault(period(backup.at), backup)
        return list(newest.values())[:most]

    daily = newest_of_each(datetime.date, KEPT_DAYS)
    weekly = newest_of_each(lambda at: at.isocalendar()[:2], KEPT_WEEKS)
    in_turn = chain.from_iterable(zip_longest(daily, weekly, backups[:KEPT_NEWEST]))
    return list(dict.fromkeys(filter(None, in_turn)))


def _ending(game: Game) -> str:
    return f"-automatic-{game.tag}.zip"
