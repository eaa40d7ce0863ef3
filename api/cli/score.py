"""`tempest score`: what some rolled dice come to."""

import json
from collections.abc import Sequence

import click

from gateway.errors import Refusal
from rules.tempest import dice, scoring


@click.command()
@click.argument("pools", nargs=-1, required=True, metavar="POOL...")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each pool.")
def score(pools: tuple[str, ...], as_json: bool) -> None:
    """Score rolled dice, such as "E1 T1 A6 A1". Put each pool in quotes.

    E is Effort, T a Trait or Asset, A Arcane and I an Injury.
    """
    try:
        rolls = [dice.read_dice(pool) for pool in pools]
    except dice.BadDice as error:
        raise Refusal(str(error)) from None
    for rolled in rolls:
        result = scoring.score(rolled)
        if as_json:
            click.echo(json.dumps({"successes": result.successes, "lowest_point": result.lowest_point}))
        else:
            click.echo(f"{dice.write_dice(rolled)}: {explained(rolled)}")


def explained(rolled: Sequence[scoring.Die]) -> str:
    from gateway.game.wording import BUILT_IN, Wording  # Slow to import, and JSON has no use for it.

    sentence = scoring.explain(rolled)
    # There is no game, and so no wording but our own.
    return Wording(home=BUILT_IN).sentence(sentence.name, sentence.values)
