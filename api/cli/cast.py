"""`tempest cast`, `brief`, `welcome`, `guide` and `debrief`."""

import json
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from api.cli.terminal import current_game, reading, writing
from gateway.errors import Refusal
from gateway.files.spreadsheets import MAX_FILE_BYTES
from gateway.game.cast.members import Cast, Member
from gateway.game.casting.cast_file import read_cast_file
from gateway.game.casting.importing import import_cast
from gateway.game.commands.table import welcome_staff
from gateway.game.debrief import ending
from gateway.game.handouts import files as handout_files
from gateway.game.handouts import sending
from gateway.mail.documents import MAX_DOCUMENT_BYTES, read_document
from gateway.store.tables.letters import Kind

QUEUED = "It goes out while `tempest serve` is running."


@click.group("cast")
def cast_group() -> None:
    """Import and list the cast."""


@cast_group.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
def import_file(file: BinaryIO, preview: bool) -> None:
    """Add or update the cast from a CSV or Excel file. Nobody is mailed."""
    name, data = Path(file.name).name, file.read(MAX_FILE_BYTES + 1)
    with writing() as work:
        report = import_cast(work, read_cast_file(work.game.ruleset, name, data), preview=preview)
    for change in report.changes:
        member = change.member
        about = ", ".join(filter(None, (member.role, member.region, member.address)))
        details = f": {'; '.join(change.details)}" if change.details else ""
        click.echo(f"+ {member.name} ({about}){details}" if change.new else f"~ {member.name}{details}")
    for warning in report.warnings:
        click.echo(f"Note: {warning}")
    click.echo(f"Preview only, nothing saved: {report.summary}." if preview else f"Cast: {report.summary}.")


@cast_group.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_cast(as_json: bool) -> None:
    """Show everybody, with their real addresses."""
    with reading() as work:
        cast = work.cast
    if as_json:
        click.echo(json.dumps([_described(cast, member) for member in cast.members.values()]))
        return
    if not cast.members:
        click.echo("The cast is empty. Fill in cast.csv, then run `tempest cast import cast.csv`.")
        return
    rows = [("NAME", "ROLE", "REGION", "GAME ADDRESS", "EMAIL")]
    for member in cast.members.values():
        role = member.role if member.active else f"{member.role}, {member.standing}"
        rows.append(
            (member.name, role, member.region or "", member.address, "; ".join(cast.emails_of(member)))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _described(cast: Cast, member: Member) -> dict[str, object]:
    return {
        "character": member.handle,
        "name": member.name,
        "role": member.role,
        "region": member.region,
        "address": member.address,
        "standing": member.standing,
        "secret": member.secret,
        "pronouns": member.pronouns,
        "about": member.about,
        "groups": [group.name for group in cast.groups_of(member)],
        "emails": cast.emails_of(member),
    }


@click.command()
@click.argument("file", metavar="FILE_OR_FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option("--to", "character", metavar="CHARACTER", help="A personal briefing for this character.")
@click.option("--region", metavar="REGION", help="A handbook for every player of this region.")
@click.option("--public", is_flag=True, help="A text that anyone may quote, such as the rules. Mails nobody.")
@click.option("--shareable", is_flag=True, help="Its readers may pass it on, like a will found in the story.")
@click.option("--subject", help="The subject line. The default is the document's title.")
@click.option("--preview", is_flag=True, help="Show who would get what, and send nothing.")
def brief(
    file: Path,
    character: str | None,
    region: str | None,
    public: bool,
    shareable: bool,
    subject: str | None,
    preview: bool,
) -> None:
    """Mail a briefing or a handbook, and watch for it being pasted. A file is text, Markdown, Word or PDF.

    Of a folder, each file goes once to the character or region in its name.
    """
    if file.is_dir():
        if character or region or public or shareable or subject:
            raise Refusal("Each file in a folder is for whoever it is named for, so give only --preview.")
        _brief_from(file, preview)
        return
    if [bool(character), bool(region), public].count(True) != 1:
        raise Refusal("Say who it is for, with one of --to, --region and --public.")
    read = partial(_read_within, file.parent)
    document = read_document(file.name, read(file.name) or b"", read)
    content = replace(document.content, subject=subject or document.content.subject)
    with writing() as work:
        kind = Kind.BRIEFING if character else Kind.HANDBOOK
        to = None if public else sending.audience_named(work, kind, character or region)
        if preview:
            done = f"Preview only, nothing sent: {file.name} is for {to.name if to else 'anyone to quote'}."
        elif to:
            sending.hand_out(work, to, content, shareable=shareable)
            queued = f"Queued a {kind} for {to.name}. {QUEUED}"
            done = queued if to.readers(work) else sending.what_became_of(work, to)
        else:
            sending.publish(work, content)
            done = "Anyone may now quote that text."
    click.echo(f"{done} {document.note}".strip())


def _brief_from(folder: Path, preview: bool) -> None:
    names = [path.name for path in folder.iterdir() if not path.is_dir()]
    files = handout_files.read_files(names, partial(_read_within, folder))
    with writing() as work:
        pairings = handout_files.pair(work, files) if preview else handout_files.send(work, files)
    for each in pairings:
        if each.to and not each.fault:
            sign, note = ("=", " (sent before)") if each.sent_before else ("+", "")
            click.echo(f"{sign} {each.filename}: {each.to.kind} for {each.to.name}{note}")
            if each.note:
                click.echo(f"  {each.note}")
    if preview:
        click.echo("Preview only, nothing sent.")
    else:
        waiting = any(each.goes and each.readers for each in pairings)
        click.echo(f"{handout_files.summary(pairings)} {QUEUED * waiting}".strip())
    if faults := [f"{each.filename}: {each.fault}" for each in pairings if each.fault]:
        raise Refusal("\n".join(["These would not be sent:" if preview else "These were not sent:", *faults]))


def _read_within(folder: Path, name: str) -> bytes | None:
    """A text may show a picture from its own folder or one below, and from nowhere else."""
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return None
    try:
        with (folder / name).open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except (FileNotFoundError, ValueError):
        return None
    except OSError as error:
        raise Refusal(f"{name[:80]} cannot be read: {error.strerror}.") from None


@click.command()
@click.option("--to", "characters", metavar="CHARACTER", multiple=True, help="Only this one, even again.")
def welcome(characters: tuple[str, ...]) -> None:
    """Mail the staff their welcome, and each player whatever welcome or handouts they have not had."""
    with writing() as work:
        if characters:
            welcomed, sent = sending.welcome(work, [work.cast.named(name) for name in characters]), []
        else:
            sent = sending.send_due(work)
            welcomed = [due.player for due in sent if due.welcome] + welcome_staff(work)
    for due in sent:
        if due.handouts:
            click.echo(
                f"Queued for {due.player.name}: {'; '.join(letter.subject for letter in due.handouts)}."
            )
    if welcomed:
        click.echo(f"Queued a welcome for {', '.join(player.name for player in welcomed)}. {QUEUED}")
    else:
        click.echo("Nobody is waiting for a welcome. To send one again, use --to.")


@click.command()
def guide() -> None:
    """Print the guide for players, in Markdown, with this game's rules and words."""
    with reading() as work:
        page = work.game.ruleset.guide(work)
        if page is None:
            raise Refusal(f"{work.game.ruleset.title} has no guide: each player’s welcome says how to play.")
    # As bytes, or a file made on Windows would be in the console's encoding.
    click.echo(f"# {page.subject}\n\n{page.text}".encode(), nl=False)


@click.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
def debrief(yes: bool) -> None:
    """End the game's secrecy. Mail everybody the cast of characters, and each player their chronicle.

    It cannot be undone. Run again, it mails only those who have not had theirs.
    """
    with closing(current_game()) as game:
        with game.reading() as work:
            begun = work.cast.debriefed
            warnings = [] if begun else ending.warnings(work)
        for warning in warnings:
            click.echo(f"Note: {warning}")
        if not (yes or begun or _agrees()):
            raise Refusal("Nothing was changed. To go ahead without being asked, add --yes.")
        outcome = ending.debrief(game)
    click.echo(f"{outcome.summary} {QUEUED * bool(outcome.mailed)}".strip())


def _agrees() -> bool:
    try:
        return click.confirm("Lift the contact locks and secrecy rules for good, and mail everybody?")
    except click.Abort:
        return False
