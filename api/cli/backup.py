"""`tempest backup`, `restore` and `export`."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import click

from api.cli.terminal import current_game, game_folder, reading
from gateway.errors import Refusal
from gateway.files.spreadsheets import write_table
from gateway.game.debrief.mail_export import mbox_of
from gateway.game.setup import restoring
from gateway.game.upkeep.backups import backup_folder, check_backup_folder, write_backup
from gateway.rulesets.tempest.resolution.record import action_table

OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command()
@click.argument("file", required=False, type=click.Path())
def backup(file: str | None) -> None:
    """Save the whole game to FILE. Safe while the gateway is running.

    Given a folder, it names the file by the date. The default is where the automatic backups go.
    """
    with closing(current_game()) as game:
        if not file:
            check_backup_folder(game)
        target = Path(file) if file else backup_folder(game)
        if not file or file.endswith(("/", os.sep)) or target.is_dir():
            target /= f"{game.clock():%Y-%m-%d-%H%M%S}.zip"
        write_backup(game.home, game.database, target)
    click.echo(f"Saved {target}. It holds every letter, real address and password, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Make the game folder from a backup. The folder must not hold a game."""
    remembered = restoring.restore(file, game_folder(), os.environ)
    click.echo(
        f"Restored the game in {game_folder()}, as it was on {remembered:%d %B %Y at %H:%M} UTC.\n"
        "All since then is forgotten: all play, work in the admin, and mail, even Tap Outs.\n"
        "Mail that is still in a mailbox will be read again. The staff will be mailed what to do.\n"
        "Stop the old gateway before you run `tempest serve` here."
    )


@click.group()
def export() -> None:
    """Export a character's mail, or every Action."""


@export.command()
@click.argument("character")
@click.option(
    "--output", "-o", type=OUTPUT, help="The file to write, or - to print. Default: CHARACTER.mbox."
)
def mail(character: str, output: Path | None) -> None:
    """Save the mail that one character sent and received, as mbox. It holds no real address."""
    with reading() as work:
        member = work.cast.named(character)
        _save(output or Path(f"{member.handle}.mbox"), mbox_of(work, member), f"The mail of {member.name}")


@export.command()
@click.option(
    "--output", "-o", type=OUTPUT, help="A .xlsx or .csv file, or - to print. Default: actions.xlsx."
)
def actions(output: Path | None) -> None:
    """Save every Action with its dice and outcome, as a spreadsheet."""
    output = output or Path("actions.xlsx")
    with reading() as work:
        columns, rows = action_table(work)
        _save(output, [write_table(output.name, columns, rows)], "Every Action")


def _save(path: Path, pieces: Iterable[bytes], what: str) -> None:
    if str(path) == "-":
        sys.stdout.buffer.writelines(pieces)
        return
    try:
        # The game's secrets: for this user's eyes only.
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(pieces)
    except OSError as error:
        raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
    click.echo(f"{what} is in {path}.")
