"""`tempest inspect`: how a message is read. Needs no game."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from api.cli.terminal import printable
from gateway.errors import Refusal
from gateway.mail.attachments.extracted import Extracted
from gateway.mail.attachments.extraction import extract
from gateway.mail.message import MAX_MESSAGE_BYTES, Mail, Mailbox, OverLimit, Section, Segment
from gateway.mail.parse import read_mail

COLOURS = {
    Section.NEW: "green",
    Section.SIGNATURE: "blue",
    Section.BOILERPLATE: "cyan",
    Section.QUOTED: "yellow",
    Section.FORWARDED: "red",
}


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@click.option("--attachments", is_flag=True, help="Also read the text in attachments and pictures (slower).")
def inspect(files: Sequence[str], as_json: bool, attachments: bool) -> None:
    """Show how saved messages (.eml files, or - for standard input) are read.

    Tells new text from signature, quoted history and forwarded content, and says whether a person or a
    machine wrote it.
    """
    failed = False
    for name in files:
        try:
            mail = _read(name)
        except (Refusal, OverLimit) as error:
            failed = True
            if as_json:
                click.echo(json.dumps({"file": name, "error": str(error)}))
            click.echo(f"{click.format_filename(name)}: {error}", err=True)
            continue
        extracted = extract(mail) if attachments else []
        if as_json:
            click.echo(json.dumps(_as_json(name, mail, extracted)))
        else:
            _show(name, mail, extracted)
    if failed:
        sys.exit(1)


def _read(name: str) -> Mail:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            raw = file.read(MAX_MESSAGE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read this file: {error.strerror}.") from error
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("This is an Outlook .msg or other Office file. Save the message as .eml instead.")
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):  # Saved by Notepad or PowerShell.
        raw = raw.decode("utf-16", "replace").encode()
    mail = read_mail(raw.lstrip())
    if not mail.headers:
        raise Refusal("This is not an email: it has no header lines. Save the whole message as .eml.")
    return mail


def _as_json(name: str, mail: Mail, extracted: Sequence[Extracted]) -> dict[str, object]:
    return {
        "file": name,
        "automatic": mail.automatic is not None,
        "forward": mail.forward,
        "new_text": mail.new_text,
        "automatic_kind": mail.automatic,
        "from": [asdict(mailbox) for mailbox in mail.senders],
        "to": [asdict(mailbox) for mailbox in mail.to],
        "cc": [asdict(mailbox) for mailbox in mail.cc],
        "subject": mail.content.subject,
        "segments": [asdict(segment) for segment in mail.segments],
        "html_segments": [asdict(segment) for segment in mail.html_segments],
        "attachments": [
            {"filename": item.filename, "content_type": item.content_type, "bytes": len(item.content)}
            for item in mail.content.attachments
        ],
        "extracted": [asdict(item) for item in extracted],
    }


def _show(name: str, mail: Mail, extracted: Sequence[Extracted]) -> None:
    verdict = "written by a person" + (", and a forward" if mail.forward else "")
    facts = [
        ("From", _listed(mail.senders)),
        ("To", _listed(mail.to)),
        ("Cc", _listed(mail.cc)),
        ("Subject", mail.content.subject),
        ("Read as", f"automatic ({mail.automatic}), so never relayed" if mail.automatic else verdict),
        *(
            ("Attached", f"{item.filename} ({item.content_type}, {len(item.content):,} bytes)")
            for item in mail.content.attachments
        ),
    ]
    click.secho(click.format_filename(name), bold=True)
    for label, value in facts:
        if value:
            click.echo(f"{label + ':':<10}{printable(value)}")
    for segment in mail.segments:
        _show_block(segment.section, segment.text, COLOURS[segment.section])
    if mail.html_segments and _new_words(mail.html_segments) != _new_words(mail.segments):
        for segment in mail.html_segments:
            _show_block(f"{segment.section}, in the HTML part", segment.text, COLOURS[segment.section])
    for item in extracted:
        text = f"{item.text}\nUnreadable: {item.unreadable}" if item.unreadable else item.text
        _show_block(f"{item.kind}: {item.filename}", text.strip() or "(no text)", "magenta")
    click.echo()


def _show_block(title: str, text: str, colour: str) -> None:
    click.secho(f"\n[{printable(title)}]", fg=colour, bold=True)
    for line in text.split("\n"):
        click.echo(f"  {printable(line)}".rstrip())


def _new_words(segments: Iterable[Segment]) -> list[str]:
    return [
        word for item in segments if item.section is Section.NEW for word in re.findall(r"\w+", item.text)
    ]


def _listed(mailboxes: Iterable[Mailbox]) -> str:
    return ", ".join(f"{box.name} <{box.address}>" if box.name else box.address for box in mailboxes)
