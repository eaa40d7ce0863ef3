"""`tempest export`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from api.cli.terminal import reading
from gateway.errors import Refusal
from gateway.files.spreadsheets import write_table
from gateway.game.debrief.mail_export import mbox_of
from gateway.rulesets.tempest.resolution.record import action_table

OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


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
