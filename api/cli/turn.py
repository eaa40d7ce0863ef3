"""`tempest turn`, `orders` and `map`: the commands of a game with turns."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import click

from api.cli.terminal import printable, reading, writing
from gateway.errors import Refusal
from gateway.files.spreadsheets import MAX_FILE_BYTES
from gateway.game.work import Work
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.hex_map import atlas, import_map
from gateway.rulesets.tempest.house import house_of, rules_of
from gateway.rulesets.tempest.orders.by_control import waiting_orders, warning_of_waiting
from gateway.rulesets.tempest.orders.written import WrittenMail, written_in
from gateway.rulesets.tempest.resolution.contests import news_of_reopening
from gateway.rulesets.tempest.resolution.release import release_turn, unfinished
from gateway.rulesets.tempest.resolution.results import Results
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.resolution.scenes import confirm_all_encounters
from gateway.rulesets.tempest.resolution.turn import Phase, TurnView, progress_of
from gateway.rulesets.tempest.turns import Situation, current_turn, situations
from gateway.store.tempest_turns import latest_turn
from rules.tempest.deadlines import write_moment
from rules.tempest.printing import print_orders

WHEN = '"2026-10-30 20:00"'


@click.group()
def turn() -> None:
    """Open, close, roll and release turns. Times are in the zone of the deadline."""


@turn.command("open")
@click.option("--deadline", metavar="WHEN", help=f"Instead of the usual one, such as {WHEN}.")
def open_first(deadline: str | None) -> None:
    """Open the first turn and mail every player. A release opens each later one."""
    with _changing_turns() as work:
        opened = schedule.open_first_turn(work, schedule.read_deadline(work, deadline) if deadline else None)
        news = (
            f"Turn 1 is open until {_when(work, opened.deadline)}. Players mailed: {len(work.cast.players)}."
        )
    click.echo(news)


@turn.command()
def close() -> None:
    """Close the turn before its deadline, at which it closes by itself."""
    with _changing_turns() as work:
        closed, warning = schedule.close_turn(work), work.sayer()(warning_of_waiting(work))
        until = "their dice are rolled" if rules_of(work).dice else "the release"
    click.echo(f"Turn {closed.number} is closed. On-time orders are entered until {until}.")
    if warning:
        click.echo(warning)


@turn.command()
@click.argument("when")
@click.option("--for", "character", metavar="CHARACTER", help="Only for this player, and not for everyone.")
def extend(when: str, character: str | None) -> None:
    """Move the deadline to WHEN, such as "2026-10-31 12:00", and tell the players."""
    with _changing_turns() as work:
        until = schedule.read_deadline(work, when)
        helped = schedule.extend(work, until, work.cast.named(character) if character else None)
        news = f"The deadline is {_when(work, until)}. Players mailed: {len(helped)}."
    click.echo(news)


@turn.command()
@click.option("--anyway", is_flag=True, help="Despite unread mail, waiting orders and extensions.")
def roll(anyway: bool) -> None:
    """Roll every Action that needs no ruling. No Action is ever rolled twice."""
    with _changing_turns() as work:
        rolled, say = roll_turn(work, anyway=anyway), work.sayer()
        has_dice, warning = rules_of(work).dice, say(warning_of_waiting(work))
    click.echo(say(f"Actions rolled: {rolled.count}.") if has_dice else "This game rolls nothing.")
    for member, reason in rolled.waiting:
        click.echo(f"Not rolled for {member.name}. {say(reason)}")
    if rolled.reopened:
        click.echo(say(news_of_reopening(rolled.reopened)))
    if warning:
        click.echo(warning)


@turn.command()
@click.option("--last", is_flag=True, help="End the game, and open no further turn.")
@click.option("--deadline", metavar="WHEN", help="Of the next turn, instead of the usual one.")
@click.option("--confirm-encounters", is_flag=True, help="Let all who share a hex meet.")
@click.option("--anyway", is_flag=True, help="Despite missing outcomes and other warnings.")
def release(last: bool, deadline: str | None, confirm_encounters: bool, anyway: bool) -> None:
    """Apply every effect, mail the results and open the next turn."""
    if last and deadline:
        raise click.UsageError("After the last turn there is no deadline to set.")
    with _changing_turns() as work:
        if confirm_encounters:
            confirm_all_encounters(work)
        next_deadline = schedule.read_deadline(work, deadline) if deadline else None
        released = release_turn(work, last=last, anyway=anyway, next_deadline=next_deadline)
        following = current_turn(work)
        after = "The game is over."
        if following:
            after = f"Turn {following.number} is open until {_when(work, following.deadline)}."
    click.echo(f"Turn {released.number} is released. {after}")


@turn.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def status(as_json: bool) -> None:
    """Show how far the turn has got, and what stands in the way of its release."""
    with reading() as work:
        house_of(work)
        latest = latest_turn(work.session)
        if latest is None:
            raise Refusal("No turn has been opened yet. Open the first with `tempest turn open`.")
        turn_view = TurnView(work, latest)
        progress, say = progress_of(turn_view), work.sayer()
        found = unfinished(Results(turn_view)) if progress.state is Phase.CLOSED else []
        todo = [say(each.text) for each in found]
        if as_json:
            click.echo(json.dumps(asdict(progress) | {"unfinished": todo}, default=datetime.isoformat))
            return
        click.echo(f"Turn {progress.turn} is {progress.state}. Deadline: {_when(work, progress.deadline)}.")
        for handle, until in progress.extensions.items():
            click.echo(f"Extended for {handle} to {_when(work, until)}.")
    rolled = f" Rolled: {progress.rolled}." if turn_view.rules.dice else ""
    click.echo(say(f"Actions: {progress.actions}.{rolled} Done: {progress.done}."))
    if progress.without_orders:
        click.echo(f"No orders from: {', '.join(progress.without_orders)}.")
    for line in todo:
        click.echo(f"  {line}")


@contextmanager
def _changing_turns() -> Iterator[Work]:
    with writing() as work:
        house_of(work)  # Refuses a game that has no turns.
        yield work


def _when(work: Work, moment: datetime) -> str:
    return write_moment(moment, house_of(work).zone)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def orders(as_json: bool) -> None:
    """Show the orders of the open turn, and who has sent none."""
    with reading() as work:
        everyone = situations(work, work.cast.players)
        waiting = [f"{work.cast[row.character_id].name} ({row.handling})" for row in waiting_orders(work)]
        written = written_in(work, everyone[0].turn_number or 0) if everyone else {}
    if as_json:
        rows = [_as_json(each, written[each.player.id]) for each in everyone if each.orders]
        click.echo(json.dumps(rows, ensure_ascii=False))
        return
    if not everyone or everyone[0].turn is None:
        click.echo("No turn is open.")
        return
    for each in everyone:
        if each.orders:
            left = each.view.say(f" ({each.orders.effort_left} Effort left)") if each.orders.effort else ""
            click.secho(each.player.name + left, bold=True)
            for line in print_orders(each.orders, each.view).split("\n"):
                click.echo(f"  {printable(line)}".rstrip())
            click.echo()
    if silent := [each.player.name for each in everyone if not each.orders]:
        click.echo(f"No orders from: {', '.join(silent)}")
    if waiting:
        click.echo(f"Waiting for Control in the admin: {', '.join(waiting)}")


def _as_json(situation: Situation, written: list[WrittenMail]) -> dict[str, object]:
    handles = {each.id: each.handle for each in situation.view.former}
    own = situation.orders
    actions = [
        {
            **_numbered(situation, action.number),
            "effort": action.effort,
            "using": [die.name for die in action.dice if die.item],
            "pending": [die.name for die in action.dice if not die.item],
            "title": action.title,
            "description": action.description,
            "red_lines": action.red_lines,
            "with": [handles[partner] for partner in action.partner_ids],
            "explore": action.explore,
            "visit": action.visit,
            "learning_from": handles[action.teacher_id] if action.teacher_id else None,
        }
        for action in own.actions
    ]
    return {
        "character": situation.player.handle,
        "actions": actions,
        "explore": own.explore,
        "loans": [
            {"item": each.item.name, "to": handles[each.to_id]} for each in own.handovers if not each.gift
        ],
        "gifts": [{"item": each.item.name, "to": handles[each.to_id]} for each in own.handovers if each.gift],
        "teaching": [handles[pupil] for pupil in own.pupil_ids],
        "written": [mail.text for mail in written],
    }


def _numbered(situation: Situation, number: int) -> dict[str, object]:
    kind, place = situation.view.rules.kind_of(number)
    return {"number": place, "kind": kind} if kind else {"number": place}


@click.group("map")
def map_group() -> None:
    """Import the descriptions of hexes."""


@map_group.command("import")
@click.argument("file", type=click.File("rb"))
def import_file(file: BinaryIO) -> None:
    """Describe hexes from a CSV or Excel file with the columns hex, name, description, npcs and notes."""
    name, data = Path(file.name).name, file.read(MAX_FILE_BYTES + 1)
    with writing() as work:
        changed = import_map(work, name, data)
        blank = [label for label, entry in atlas(work).items() if not entry.description]
        cast = work.cast
    for entry in changed:
        npcs = ", ".join(cast[npc].name for npc in entry.npc_ids)
        click.echo(f"{entry.label} {entry.name}".rstrip() + (f" (with {npcs})" if npcs else ""))
    click.echo(f"Hexes changed: {len(changed)}.")
    if blank:
        click.echo(f"Still without a description: {', '.join(blank)}")
