"""`tempest login` and `tempest token`."""

import click

from api.cli.terminal import reading, writing
from gateway.game.admin import access
from gateway.game.cast.members import staff, staff_named
from gateway.store.tables.admin import KeyKind


@click.command()
@click.argument("who", required=False)
def login(who: str | None) -> None:
    """Print a link that signs WHO in to the admin, once and within the hour.

    WHO is a Control's or the Safety Officer's name, game address or real address (default: Game Control).
    """
    with writing() as work:
        person = staff_named(work.cast, who)
        link = access.sign_in_link(work, person.person_id)
        work.audit(f"Printed a sign-in link for {person.name}.")
    click.echo(link)


@click.group()
def token() -> None:
    """Make and revoke tokens for the JSON API."""


@token.command()
@click.argument("name")
@click.option("--as", "who", metavar="WHO", help="The Control it acts as (default: Game Control).")
def create(name: str, who: str | None) -> None:
    """Make a token called NAME and print it. It cannot be shown again."""
    with writing() as work:
        secret = access.make_token(work, staff_named(work.cast, who), name)
    click.echo(secret)


@token.command("list")
def list_tokens() -> None:
    """Show each token's name, whom it acts as, and when it was made."""
    with reading() as work:
        keys = access.live_keys(work, KeyKind.TOKEN)
        for key in keys:
            owner = staff(work.cast, key.person_id)
            acts_as = owner.name if owner else "(no longer staff, so it opens nothing)"
            click.echo(f"{key.label}\t{acts_as}\t{key.made_at:%Y-%m-%d}")
    if not keys:
        click.echo("There are no tokens. Make one with `tempest token create NAME`.")


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Stop the token called NAME from working."""
    with writing() as work:
        access.revoke_token(work, name)
    click.echo(f"Revoked “{name}”.")
