"""`tempest doctor` and `tempest dkim`."""

import os
import sys
import textwrap
from collections import Counter
from contextlib import closing

import click

from api.cli.terminal import current_game, game_folder
from gateway.config.settings import read_settings
from gateway.errors import Refusal
from gateway.service.accounts import sign_in
from gateway.service.doctor.checks import examine
from gateway.service.doctor.own_domain import make_key, records_to_publish
from gateway.service.doctor.report import Health, facts, without_details
from gateway.transport.dkim import KEY_FILE
from gateway.transport.sockets import system_resolver

COLOURS = {Health.OK: "green", Health.WARNING: "yellow", Health.FAILED: "red"}


@click.command()
@click.option(
    "--sign-in", "signing_in", is_flag=True, help="First sign in to a Microsoft mailbox, in a browser."
)
@click.option(
    "--wait", type=click.IntRange(1), default=60, show_default=True, help="Seconds for each test message."
)
@click.option("--to", metavar="ADDRESS", help="Also mail this outside address, and wait for a reply.")
def doctor(signing_in: bool, wait: int, to: str | None) -> None:
    """Check the settings, logins, TLS and DNS, and send the game a test message. Exits 1 on a failure.

    What it prints has no address, password or letter in it, so it can go in a bug report.
    """
    if signing_in:
        sign_in(game_folder(), read_settings(game_folder(), os.environ), _show_code)
    found: Counter[Health] = Counter()
    with closing(current_game()) as game:
        for name, words in facts(game).items():
            _show(" " * 8, name, without_details(game, words))
        for check in examine(game, system_resolver(game.settings.dns_server), wait, to):
            found[check.health] += 1
            label = click.style(f"{check.health:<8}", fg=COLOURS[check.health])
            _show(label, check.name, without_details(game, check.words))
    if found[Health.FAILED]:
        sys.exit("\nMend what failed, then run `tempest doctor` again.")
    click.echo("\nThe game's mail works" + (", but read the warnings." if found[Health.WARNING] else "."))


def _show(label: str, name: str, words: str) -> None:
    lines = textwrap.wrap(words, 76, break_long_words=False, break_on_hyphens=False)
    click.echo(f"{label}{name:<15}" + ("\n" + " " * 23).join(lines))


def _show_code(page: str, code: str) -> None:
    click.echo(f"Open {page}, enter the code {code}, and sign in as the game's mailbox. Waiting…")


@click.command()
def dkim() -> None:
    """Make the key that signs outgoing mail, unless there is one, and print the domain's DNS records."""
    home = game_folder()
    settings = read_settings(home, os.environ)
    domain = settings.domain
    if settings.mailbox_name:
        raise Refusal(
            f"This game uses a mailbox at {domain}, whose provider signs its mail. It needs no key."
        )
    if make_key(home):
        click.echo(f"; Made {KEY_FILE}. Mail is signed from the next start of `tempest serve`.")
    click.echo(records_to_publish(home, domain))
