"""The table of commands. A command's module is imported only when it runs, which keeps `--help` quick."""

import gc
import importlib
import sys
from contextlib import AbstractContextManager
from types import ModuleType

import click

from gateway import progress
from gateway.errors import Refusal

# Heading, then name: (module of `api.cli` with a command of that name, summary).
COMMANDS = {
    "Getting started": {
        "demo": ("demo", "Try a sample game, with no set-up."),
        "setup": ("serve", "Set a game up in the browser, and run it."),
        "rehearse": ("demo", "Play a throwaway copy of this game."),
        "init": ("init", "Make a new game in this folder."),
        "cast": ("cast", "Import and list the cast."),
        "doctor": ("doctor", "Check the settings, logins and DNS records."),
        "dkim": ("doctor", "Make a signing key and print its DNS records."),
        "serve": ("serve", "Run the gateway and its admin."),
        "login": ("access", "Print a link that signs a Control in to the admin."),
    },
    "Running a game": {
        "welcome": ("cast", "Mail the players their welcome letters."),
        "guide": ("cast", "Print this game's guide for players."),
        "brief": ("cast", "Mail a briefing or a region's handbook."),
        "turn": ("turn", "Open, close, roll and release turns."),
        "orders": ("turn", "Show the orders of the open turn."),
        "map": ("turn", "Import the descriptions of hexes."),
        "flags": ("flags", "Show and settle flags."),
        "status": ("status", "Show the queues and the mail connections."),
        "debrief": ("cast", "End the secrecy, and mail the chronicles."),
    },
    "Looking after it": {
        "export": ("export", "Export a character's mail, or every Action."),
        "token": ("access", "Make and revoke tokens for the JSON API."),
        "backup": ("backup", "Save the whole game to one file."),
        "restore": ("backup", "Make a game folder from a backup."),
    },
    "With no game": {
        "inspect": ("inspect", "Show how a message is read."),
        "score": ("score", "Score rolled dice."),
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for group in COMMANDS.values() for name in group]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for group in COMMANDS.values():
            if cmd_name in group:
                module = _load(group[cmd_name][0])
                commands = (item for item in vars(module).values() if isinstance(item, click.Command))
                return next(command for command in commands if command.name == cmd_name)
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name, summary) for name, (_, summary) in group.items()])


def _load(name: str) -> ModuleType:
    """Import with the garbage collector off: it would find nothing, and take a fifth of a short run."""
    gc.disable()
    try:
        return importlib.import_module(f"api.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tempest-gateway")
def tempest() -> None:
    """Run a play-by-email game. The game folder is TEMPEST_HOME, or else the current one."""


def _display(name: str, size: int) -> AbstractContextManager[progress.Advance]:
    from api.cli.terminal import display  # It loads the game, which `--help` must not.

    return display(name, size)


def main() -> None:
    try:
        with progress.shown_by(_display):
            tempest(prog_name="tempest")
    except Refusal as refusal:
        sys.exit(str(refusal))
    except Exception as error:
        # Imported here, to keep `--help` quick.
        from gateway.store.database import outage

        if cause := outage(error):
            sys.exit(f"The database cannot be used just now: {cause}. Mend that, and run this again.")
        raise
