"""Making and opening the folder that holds one game.

Every command loads this, so what only founding or upgrading needs is imported where it is used.
"""

import pkgutil
import random
import secrets
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from gateway.config.settings import FILE_NAME, Settings, checked, read_house, read_settings
from gateway.errors import Refusal
from gateway.game.ruleset import Ruleset
from gateway.game.work import Clock, Game, Work
from gateway.store.cast import game_state
from gateway.store.database import DATABASE_FILE, AlreadyServed, Database, no_gateway
from gateway.store.schema import check_format, known_formats, migrate, open_database, stored_format
from gateway.store.tables.cast import GameState

# Only the game's own is imported, to keep commands quick.
RULESETS = {
    "tempest": "gateway.rulesets.tempest.ruleset:Tempest",
    "pangolune": "gateway.rulesets.pangolune.ruleset:Pangolune",
    "letters": "gateway.rulesets.letters:Letters",
}


def real_time() -> datetime:
    return datetime.now(UTC)


def create_game(home: Path, environ: Mapping[str, str], clock: Clock = real_time) -> None:
    """Make the database for a folder that has its settings file."""
    settings = read_settings(home, environ)
    _ruleset(settings, home, environ)
    if not settings.database_url:
        (home / DATABASE_FILE).touch(mode=0o600)
    with closing(connect(settings, home)) as database:
        if stored_format(database) is None:
            migrate(database)
        with database.writing() as session:
            if game_state(session):
                raise Refusal("That database already holds a game.")
            session.add(
                GameState(id=1, rules=settings.rules, secret=secrets.token_hex(32), created_at=clock())
            )


def open_game(
    home: Path, environ: Mapping[str, str], clock: Clock = real_time, dice: random.Random | None = None
) -> Game:
    settings = read_settings(home, environ)
    if not settings.database_url and not (home / DATABASE_FILE).exists():
        raise Refusal(
            f"The game's database, {DATABASE_FILE}, is missing from {home}. "
            "If the game is on PostgreSQL, set `database_url`."
        )
    database = connect(settings, home)
    try:
        _prepare(database, settings, home, clock)
    except Refusal:
        database.close()
        raise
    load_ruleset = partial(_ruleset, settings, home, environ)
    return Game(home, settings, database, load_ruleset, clock, dice or random.SystemRandom(), environ)


def _prepare(database: Database, settings: Settings, home: Path, clock: Clock) -> None:
    stored = stored_format(database)
    if stored is None:
        raise Refusal("The database holds no game. Check `database_url`, or run `tempest init`.")
    check_format(stored)
    if stored != known_formats()[-1]:
        _upgrade(database, home, stored, clock)
    with database.reading() as session:
        state = game_state(session)
    rules = state.rules if state else None
    if rules != settings.rules:
        raise Refusal(f"This is a game of {rules}, so the setting `rules` cannot be {settings.rules}.")


def _upgrade(database: Database, home: Path, stored: str, clock: Clock) -> None:
    """Back the game up and migrate it, but never under a running gateway, which could then take no mail."""
    from gateway.game.upkeep.backups import BACKUPS, write_backup

    ending = f"-before-upgrade-from-{stored}.zip"
    try:
        with no_gateway(database, home):
            # The game is still in this format, so these are from upgrades that did not finish.
            earlier = set((home / BACKUPS).glob(f"*{ending}"))
            backup = home / BACKUPS / f"{clock():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}{ending}"
            write_backup(home, database, backup, for_older_release=True)
            for path in earlier:
                path.unlink(missing_ok=True)
            migrate(database)
    except AlreadyServed:
        raise Refusal(
            "This game needs upgrading, but an older gateway is running it, or another command is upgrading "
            "it. Nothing was changed. Stop `tempest serve`, and start it again with this version."
        ) from None


def connect(settings: Settings, home: Path) -> Database:
    return open_database(settings.database_url or home.resolve() / DATABASE_FILE)


def ruleset_class(rules: str) -> type[Ruleset[Work]]:
    if rules not in RULESETS:
        raise Refusal(f"Bad setting `rules`: choose {' or '.join(RULESETS)}.")
    found: type[Ruleset[Work]] = pkgutil.resolve_name(RULESETS[rules])
    return found


def _ruleset(settings: Settings, home: Path, environ: Mapping[str, str]) -> Ruleset[Work]:
    chosen = ruleset_class(settings.rules)
    return chosen(read_house(chosen.house_model, home, environ))


def holds_game(home: Path) -> bool:
    return (home / FILE_NAME).exists() or (home / DATABASE_FILE).exists()


CAST_FILE = "cast.csv"


def refuse_second_game(home: Path) -> None:
    if holds_game(home):
        raise Refusal(f"There is already a game in {home}. Edit its {FILE_NAME}, or choose another folder.")


def found_game(
    home: Path, values: Mapping[str, object], secrets: Mapping[str, str], environ: Mapping[str, str]
) -> Settings:
    """Make a game's folder, settings and database. A refusal leaves no game, so it can be tried again."""
    from gateway.config.editing import save_secrets, write_settings
    from gateway.game.casting.cast_file import template

    refuse_second_game(home)
    checked(Settings, {name: value for name, value in values.items() if name != "house"}, environ)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_settings(home, values)
        create_game(home, environ)
        # Even if empty: one that an editor made would be readable by others.
        save_secrets(home, secrets)
        with closing(open_game(home, environ)) as game:
            if not (home / CAST_FILE).exists():
                (home / CAST_FILE).write_text(template(game.ruleset), encoding="utf-8-sig", newline="")
            return game.settings
    except BaseException as error:
        for name in (FILE_NAME, DATABASE_FILE):
            with suppress(OSError):
                (home / name).unlink()
        if isinstance(error, OSError):
            raise Refusal(f"A game cannot be made in {home}: {error.strerror}.") from None
        raise
