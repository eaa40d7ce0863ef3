"""`tempest turn`, `orders` and `map`: the commands of a game with turns.

Whatever sends mail is slow to import, so each command that changes the game imports its own use case.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import click

from api.cli.terminal import printable, reading, writing
from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import house_of, rules_of
from gateway.rulesets.tempest.resolution.turn import Phase, TurnView, progress_of
from gateway.rulesets.tempest.turns import current_turn, optional_deadline, read_deadline
from gateway.store.tempest_orders import load_orders, waiting_mail, written_mail
from gateway.store.tempest_turns import latest_turn
from rules.tempest.deadlines import write_moment
from rules.tempest.orders import Acquaintance, Orders, Standpoint
from rules.tempest.printing import print_orders
from rules.tempest.turn_rules import TurnRules

WHEN = '"2026-10-30 20:00"'


@click.group()
def turn() -> None:
    """Open, close, roll and release turns. Times are in the zone of the deadline."""


@turn.command("open")
@click.option("--deadline", metavar="WHEN", help=f"Instead of the usual one, such as {WHEN}.")
def open_first(deadline: str | None) -> None:
    """Open the first turn and mail every player. A release opens each later one."""
    from gateway.rulesets.tempest.schedule import open_first_turn

    with _changing_turns() as work:
        opened = open_first_turn(work, optional_deadline(work, deadline))
        news = (
            f"Turn 1 is open until {_when(work, opened.deadline)}. Players mailed: {len(work.cast.players)}."
        )
    click.echo(news)


@turn.command()
def close() -> None:
    """Close the turn before its deadline, at which it closes by itself."""
    from gateway.rulesets.tempest.orders.by_control import warning_of_waiting
    from gateway.rulesets.tempest.schedule import close_turn

    with _changing_turns() as work:
        closed, warning = close_turn(work), work.sayer()(warning_of_waiting(work))
        until = "their dice are rolled" if rules_of(work).dice else "the release"
    click.echo(f"Turn {closed.number} is closed. On-time orders are entered until {until}.")
    if warning:
        click.echo(warning)


@turn.command()
@click.argument("when")
@click.option("--for", "character", metavar="CHARACTER", help="Only for this player, and not for everyone.")
def extend(when: str, character: str | None) -> None:
    """Move the deadline to WHEN, such as "2026-10-31 12:00", and tell the players."""
    from gateway.rulesets.tempest import schedule

    with _changing_turns() as work:
        until = read_deadline(work, when)
        helped = schedule.extend(work, until, work.cast.named(character) if character else None)
        news = f"The deadline is {_when(work, until)}. Players mailed: {len(helped)}."
    click.echo(news)


@turn.command()
@click.option("--anyway", is_flag=True, help="Despite unread mail, waiting orders and extensions.")
def roll(anyway: bool) -> None:
    """Roll every Action that needs no ruling. No Action is ever rolled twice."""
    from gateway.rulesets.tempest.orders.by_control import warning_of_waiting
    from gateway.rulesets.tempest.resolution.contests import news_of_reopening
    from gateway.rulesets.tempest.resolution.rolling import roll_turn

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
    from gateway.rulesets.tempest.resolution.release import release_turn
    from gateway.rulesets.tempest.resolution.scenes import confirm_all_encounters

    if last and deadline:
        raise click.UsageError("After the last turn there is no deadline to set.")
    with _changing_turns() as work:
        if confirm_encounters:
            confirm_all_encounters(work)
        next_deadline = optional_deadline(work, deadline)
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
        todo = list(map(say, _unfinished(turn_view))) if progress.state is Phase.CLOSED else []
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


def _unfinished(turn_view: TurnView) -> list[str]:
    from gateway.rulesets.tempest.resolution.release import unfinished
    from gateway.rulesets.tempest.resolution.results import Results

    return [each.text for each in unfinished(Results(turn_view))]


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
        rules, turn, cast = rules_of(work), current_turn(work), work.cast
        if turn is None:
            click.echo("[]" if as_json else "No turn is open.")
            return
        given = load_orders(work.session, turn.number)
        sent = {player: given[player.id] for player in cast.players if given[player.id]}
        if as_json:
            rows = [_as_json(work, turn.number, player, own) for player, own in sent.items()]
            click.echo(json.dumps(rows, ensure_ascii=False))
            return
        waiting = waiting_mail(work.session, turn.number)
        names = [f"{cast[row.character_id].name} ({row.handling})" for row in waiting]
    everybody = tuple(Acquaintance(each.id, each.name, each.handle) for each in cast.members.values())
    view = Standpoint(rules=rules, former=everybody)
    for player, own in sent.items():
        left = replace(own, effort=rules.effort).effort_left
        click.secho(player.name + (rules.say(f" ({left} Effort left)") if rules.effort else ""), bold=True)
        for line in print_orders(own, view).split("\n"):
            click.echo(f"  {printable(line)}".rstrip())
        click.echo()
    if silent := [player.name for player in cast.players if player not in sent]:
        click.echo(f"No orders from: {', '.join(silent)}")
    if names:
        click.echo(f"Waiting for Control in the admin: {', '.join(names)}")


def _as_json(work: Work, turn: int, player: Member, own: Orders) -> dict[str, object]:
    cast = work.cast

    def handed(gift: bool) -> list[dict[str, str]]:
        chosen = (each for each in own.handovers if each.gift == gift)
        return [{"item": each.item.name, "to": cast[each.to_id].handle} for each in chosen]

    actions = [
        {
            **_numbered(rules_of(work), action.number),
            "effort": action.effort,
            "using": [die.name for die in action.dice if die.item],
            "pending": [die.name for die in action.dice if not die.item],
            "title": action.title,
            "description": action.description,
            "red_lines": action.red_lines,
            "with": [cast[partner].handle for partner in action.partner_ids],
            "explore": action.explore,
            "visit": action.visit,
            "learning_from": cast[action.teacher_id].handle if action.teacher_id else None,
        }
        for action in own.actions
    ]
    return {
        "character": player.handle,
        "actions": actions,
        "explore": own.explore,
        "loans": handed(gift=False),
        "gifts": handed(gift=True),
        "teaching": [cast[pupil].handle for pupil in own.pupil_ids],
        "written": [row.written for row, _ in written_mail(work.session, turn, [player.id])],
    }


def _numbered(rules: TurnRules, number: int) -> dict[str, object]:
    kind, place = rules.kind_of(number)
    return {"number": place, "kind": kind} if kind else {"number": place}


@click.group("map")
def map_group() -> None:
    """Import the descriptions of hexes."""


@map_group.command("import")
@click.argument("file", type=click.File("rb"))
def import_file(file: BinaryIO) -> None:
    """Describe hexes from a CSV or Excel file with the columns hex, name, description, npcs and notes."""
    from gateway.files.spreadsheets import MAX_FILE_BYTES
    from gateway.rulesets.tempest.hex_map import atlas, import_map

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
