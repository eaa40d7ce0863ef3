"""`tempest flags`: what waits for Control."""

import json

import click

from api.cli.terminal import printable, reading, writing
from gateway.errors import Refusal
from gateway.game.letters.open_flags import OpenFlag, open_flags


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.pass_context
def flags(context: click.Context, as_json: bool) -> None:
    """Show the open flags, or settle one by its number."""
    if context.invoked_subcommand:
        return
    with reading() as work:
        found = open_flags(work)
    if as_json:
        click.echo(json.dumps([_as_json(flag) for flag in found]))
        return
    for flag in found:
        sender = flag.sender.name if flag.sender else "the gateway"
        state = "HELD" if flag.held else "Flagged"
        heading = f"{flag.id}. {state} ({flag.policy}): {sender}, “{flag.subject}”"
        click.echo(f"{printable(heading)}\n   {printable(flag.summary)}")
    if not found:
        click.echo("No open flags.")


def _settling(name: str, summary: str) -> None:
    """Add the subcommand that settles a flag in one way."""

    @flags.command(name, help=summary)
    @click.argument("number", type=int)
    @click.option("--reason", default="", help="A note. The sender of a held letter is shown it.")
    def command(number: int, reason: str) -> None:
        # Imported here, so that listing the flags does not load the whole relay.
        from gateway.game.letters import held

        with writing() as work:
            flag = next((flag for flag in open_flags(work) if flag.id == number), None)
            if flag is None:
                raise Refusal(f"There is no open flag {number}.")
            if name == "dismiss":
                held.dismiss(work, flag.id, reason)
                done = "The flag is dismissed."
            else:
                settle = {"release": held.release, "trim": held.trim, "reject": held.reject}[name]
                done = f"The letter is {settle(work, flag.letter_id, reason).status}."
        click.echo(done)


_settling("release", "Send the held letter as it is.")
_settling("trim", "Send the held letter without the offending part.")
_settling("reject", "Do not send the held letter.")
_settling("dismiss", "Close a flag that holds nothing.")


def _as_json(flag: OpenFlag) -> dict[str, object]:
    return {
        "id": flag.id,
        "letter_id": flag.letter_id,
        "policy": flag.policy,
        "sender": flag.sender.handle if flag.sender else None,
        "held": flag.held,
        "subject": flag.subject,
        "summary": flag.summary,
        "raised_at": flag.raised_at.isoformat(),
    }
