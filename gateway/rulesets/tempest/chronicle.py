"""Tempest's part of a chronicle: a player's orders, dice, outcomes and map, and never Control's notes."""

from collections.abc import Iterator

from gateway.game.cast.members import Member
from gateway.game.ruleset import Deed
from gateway.game.work import Work
from gateway.rulesets.tempest.hex_map import map_picture
from gateway.rulesets.tempest.resolution.record import ActionRecord, State, all_records
from gateway.rulesets.tempest.turns import Situation, all_turns, situation_of
from gateway.store.tempest_turns import turns_of_discoveries
from rules.tempest.sheet import Sheet


def deeds(work: Work, player: Member) -> Iterator[Deed]:
    records = list(all_records(work, player))
    situation, found_in = situation_of(work, player), turns_of_discoveries(work.session, player.id)
    for turn in sorted(all_turns(work), key=lambda turn: turn.number):
        for record in (each for each in records if each.turn.number == turn.number):
            # A predecessor's mails to the desk are their own.
            mine = (mail for mail in record.written if mail.person_id == player.person_id)
            yield from (Deed(turn.number, "Orders", "What you wrote", mail.text) for mail in mine)
            if deed := _deed(record):
                yield deed
        if turn.number in found_in.values():
            revealed = frozenset(label for label, number in found_in.items() if number <= turn.number)
            chart = map_picture(
                Sheet(situation.view.sheet.home, revealed=revealed), situation.view.hexes, situation.places
            )
            yield Deed(turn.number, "Map", f"Your map after turn {turn.number}", picture=chart)
    yield from _at_the_end(situation)


def _deed(record: ActionRecord) -> Deed | None:
    """Return what the player wrote or was told of this record, if there is anything."""
    entry, heading = record.entry, (record.turn.number, record.kind, record.title, record.order)
    ordered = entry.action or entry.explore
    if not record.turn.released_at:
        # Whatever Control has rolled or drafted for it was never released.
        return Deed(*heading, verdict="Never resolved.") if ordered else None
    told = [entry.told, *(f"**Correction**\n\n{each.text}" for each in record.corrections)]
    changes = [each.words for each in record.effects if each.state is not State.UNDONE]
    if not (ordered or any(told) or changes):
        return None
    return Deed(
        *heading,
        dice=[(slot.face, slot.name) for slot in entry.pool] if entry.rolled else (),
        verdict=entry.explanation,
        outcome="\n\n".join(filter(None, told)),
        changes=changes,
    )


def _at_the_end(situation: Situation) -> Iterator[Deed]:
    sheet, hexes = situation.view.sheet, situation.view.hexes
    if held := [item.name for item in sheet.items] + [
        f"{each.name} ({situation.view.say('Injury')})" for each in sheet.injuries
    ]:
        yield Deed(None, "Sheet", "What you had", changes=held)
    if sheet.charted and hexes:
        yield Deed(
            None, "Map", "The world as you knew it", picture=map_picture(sheet, hexes, situation.places)
        )
    for place in (situation.places[label] for label in hexes.ordered(situation.places)):
        if place.description:
            yield Deed(None, place.label, place.name or place.label, outcome=place.description)
