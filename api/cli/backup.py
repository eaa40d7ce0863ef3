"""`tempest backup` and `restore`."""

import os
from contextlib import closing
from pathlib import Path

import click

from api.cli.terminal import current_game, game_folder
from gateway.game.upkeep.backups import backup_folder, check_backup_folder, write_backup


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
    from gateway.game.setup import restoring  # It loads all that writes mail, which a backup does not need.

    remembered = restoring.restore(file, game_folder(), os.environ)
    click.echo(
        f"Restored the game in {game_folder()}, as it was on {remembered:%d %B %Y at %H:%M} UTC.\n"
        "All since then is forgotten: all play, work in the admin, and mail, even Tap Outs.\n"
        "Mail that is still in a mailbox will be read again. The staff will be mailed what to do.\n"
        "Stop the old gateway before you run `tempest serve` here."
    )
