"""Every turn so far: as Control remembers it, and as one player's chronicle tells it."""

from collections.abc import Iterator

from gateway.game.admin.history import Moment, Passage
from gateway.game.cast.members import Member
from gateway.game.ruleset import Deed
from gateway.game.work import Work
from gateway.rulesets.tempest.hex_map import map_picture
from gateway.rulesets.tempest.resolution.record import ActionRecord, State, all_records
from gateway.rulesets.tempest.turns import Situation, all_turns, current_turn, situation_of
from gateway.store.tempest_sheets import load_hexes
from gateway.store.tempest_turns import load_news, turns_of_discoveries
from rules.tempest.sheet import Sheet


def moments(work: Work, member: Member | None) -> Iterator[Moment]:
    yield from map(_moment, all_records(work, member))
    if member is None:
        yield from _places(work)
        yield from _unreleased_news(work)


def _moment(record: ActionRecord) -> Moment:
    entry, turn = record.entry, record.turn
    terms = (f"{entry.rules.say(heading)}: {words}" for heading, words in record.terms.items())
    passages = _written(
        Passage("Order", record.order),
        Passage("", " · ".join(terms) if entry.action else ""),
        Passage("Red lines", record.red_lines),
        *(Passage("As written", mail.text) for mail in record.written if mail.guessed or mail.waits),
        Passage("Shared in its scene", entry.shared, markdown=True),
        Passage("Outcome", entry.draft.outcome, markdown=True),
        Passage("Effects", "\n".join(map(str, record.effects))),
        Passage("Private notes", entry.draft.notes),
        *(Passage("Correction", each.text, markdown=True) for each in record.corrections),
    )
    who = entry.member.id
    page = f"results/{who}" if record.number is None else f"actions/{who}/{record.number}"
    return Moment(
        record.kind,
        record.title,
        f"/turns/{turn.number}/{page}",
        passages,
        [entry.member],
        turn.number,
        turn.released_at,
        summary=entry.verdict,
        unreleased=not turn.released_at,
    )


def _places(work: Work) -> Iterator[Moment]:
    for label, row in load_hexes(work.session).items():
        passages = _written(Passage("", row.description, markdown=True), Passage("Private notes", row.notes))
        yield Moment("Place", f"{label} {row.name}".strip(), f"/map?hex={label}#hex", passages)


def _unreleased_news(work: Work) -> Iterator[Moment]:
    """Yield the news that is still a draft. Released news is mail, and is found among the mail."""
    if (turn := current_turn(work)) is None:
        return
    for region, text in load_news(work.session, turn.number).items():
        if passages := _written(Passage("", text, markdown=True)):
            title, page = f"For {region or 'everybody'}", f"/turns/{turn.number}/news"
            yield Moment("News", title, page, passages, turn=turn.number, unreleased=True)


def _written(*passages: Passage) -> list[Passage]:
    return [passage for passage in passages if passage.text]


def deeds(work: Work, player: Member) -> Iterator[Deed]:
    """Yield the player's orders, dice, outcomes and map for their chronicle, and never Control's notes."""
    records = list(all_records(work, player))
    situation, found_in = situation_of(work, player), turns_of_discoveries(work.session, player.id)
    for turn in all_turns(work):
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
