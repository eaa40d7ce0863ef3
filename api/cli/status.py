"""`tempest status`: whether mail is moving."""

import json
from dataclasses import asdict
from datetime import datetime

import click

from api.cli.terminal import printable, reading
from gateway.game.outbox.undelivered import unreached
from gateway.game.upkeep.backups import last_backup
from gateway.game.upkeep.status import status as read_status
from rules.phrases import span


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(as_json: bool) -> None:
    """Show whether mail is flowing, how much is waiting, and for how long."""
    with reading() as work:
        found, now, people = read_status(work), work.now, unreached(work)
        backup = last_backup(work.game)
    if as_json:
        click.echo(json.dumps({"ok": found.ok, **asdict(found)}, default=datetime.isoformat))
        return
    for connection in found.connections:
        label = click.style("ok      ", fg="green") if connection.ok else click.style("trouble ", fg="red")
        lasted = f" (For {span((now - connection.since).total_seconds())}.)" if connection.since else ""
        click.echo(f"{label}{connection.name:<9}{printable(connection.words)}{lasted}")
    click.echo()
    for queue in found.queues:
        oldest = f"  the oldest for {span((now - queue.oldest).total_seconds())}" if queue.oldest else ""
        click.echo(f"{queue.name:<23}{queue.count:>6}{oldest}")
    for person in people:
        name = person.member.name if person.member else "somebody"
        click.echo(f"  {person.copies} to {name}: {printable(person.error)}")
    if private := found.undelivered.count - sum(person.copies for person in people):
        click.echo(f"  {private} private, shown in the admin only to those who may read them")
    if backup:
        age = span((now - backup.at).total_seconds())
        click.echo(f"\nThe last automatic backup was {age} ago: {backup.path}")
    if not found.ocr:
        click.echo("\nTesseract is not installed, so images are flagged without being read.")
