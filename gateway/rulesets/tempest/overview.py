"""Tempest's part of what the gateway shows: Today's boxes, timelines and search, and chronicles."""

from collections.abc import Iterator
from functools import partial
from textwrap import shorten
from weakref import WeakKeyDictionary

from gateway.game.admin.history import Moment, Passage
from gateway.game.cast.members import Cast, Member, Staff
from gateway.game.ruleset import Deed, Panel, Row
from gateway.game.work import Work
from gateway.rulesets.tempest.hex_map import map_picture
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.orders.written import written_in
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.record import ActionRecord, State, all_records, records_in
from gateway.rulesets.tempest.resolution.turn import Phase, TurnView, phase_of
from gateway.rulesets.tempest.turns import Situation, current_turn, situation_of
from gateway.store.tables.tempest_orders import NOT_ORDERS, Handling, OrderMail
from gateway.store.tables.tempest_turns import Correction, Turn
from gateway.store.tempest_sheets import load_hexes
from gateway.store.tempest_turns import all_turns, is_rolled, load_news, load_rows, turns_of_discoveries
from rules.tempest.sheet import Sheet

# Each turn's moments, with what they depend on. A change to the cast, such as an erasure, empties this.
_released: WeakKeyDictionary[Cast, dict[int, tuple[object, list[Moment]]]] = WeakKeyDictionary()


def moments(work: Work, member: Member | None) -> Iterator[Moment]:
    if member:
        yield from map(_moment, all_records(work, member))
        return
    for turn in all_turns(work.session):
        yield from _released_moments(work, turn) if turn.released_at else _moments_in(work, turn)
    yield from _places(work)
    yield from _unreleased_news(work)


def _released_moments(work: Work, turn: Turn) -> list[Moment]:
    """Spare each search reading every turn again. Only settings, corrections and late mail change one."""
    corrections = len(load_rows(work.session, Correction, turn.number, None))
    state = (work.game.ruleset.house, corrections, written_in(work, turn.number))
    known = _released.setdefault(work.cast, {})
    kept = known.get(turn.number)
    if kept is None or kept[0] != state:
        kept = known[turn.number] = (state, _moments_in(work, turn))
    return kept[1]


def _moments_in(work: Work, turn: Turn) -> list[Moment]:
    return [_moment(record) for record in records_in(TurnView(work, turn)) if not record.is_empty]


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
    records, heading = list(all_records(work, player)), partial(_heading, work)
    situation, found_in = situation_of(work, player), turns_of_discoveries(work.session, player.id)
    for turn in all_turns(work.session):
        for record in (each for each in records if each.turn.number == turn.number):
            # A predecessor's mails to the desk are their own.
            mine = (mail for mail in record.written if mail.person_id == player.person_id)
            yield from (Deed(turn.number, heading("orders"), heading("written"), mail.text) for mail in mine)
            if deed := _deed(work, record):
                yield deed
        if turn.number in found_in.values():
            revealed = frozenset(label for label, number in found_in.items() if number <= turn.number)
            chart = map_picture(
                Sheet(situation.view.sheet.home, revealed=revealed), situation.view.hexes, situation.places
            )
            title = work.sentence("turns/map_after", turn=turn.number)
            yield Deed(turn.number, heading("map"), title, picture=chart)
    yield from _at_the_end(work, situation)


def _heading(work: Work, of: str) -> str:
    return work.sentence("turns/heading", of=of)


def _deed(work: Work, record: ActionRecord) -> Deed | None:
    """Return what the player wrote or was told of this record, if there is anything."""
    entry, heading = record.entry, (record.turn.number, record.kind, record.title, record.order)
    ordered = entry.action or entry.explore
    if not record.turn.released_at:
        # Whatever Control has rolled or drafted for it was never released.
        return Deed(*heading, verdict=work.sentence("turns/never_resolved")) if ordered else None
    corrected = _heading(work, "correction")
    told = [entry.told, *(f"**{corrected}**\n\n{each.text}" for each in record.corrections)]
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


def _at_the_end(work: Work, situation: Situation) -> Iterator[Deed]:
    sheet, hexes, heading = situation.view.sheet, situation.view.hexes, partial(_heading, work)
    injuries = [work.sentence("turns/injury_borne", injury=each.name) for each in sheet.injuries]
    if held := [item.name for item in sheet.items] + injuries:
        yield Deed(None, heading("sheet"), heading("held"), changes=held)
    if sheet.charted and hexes:
        chart = map_picture(sheet, hexes, situation.places)
        yield Deed(None, heading("map"), heading("world"), picture=chart)
    for place in (situation.places[label] for label in hexes.ordered(situation.places)):
        if place.description:
            yield Deed(None, place.label, place.name or place.label, outcome=place.description)


def entry_page(turn: int, entry: DeskEntry) -> str:
    """Return the page on which an entry is resolved, which is its scene's if it has one."""
    if entry.scene:
        return f"/turns/{turn}/scenes/{entry.scene.id}"
    return f"/turns/{turn}/actions/{entry.member.id}/{entry.number}"


def turn_panels(work: Work, me: Staff, region: str | None) -> list[Panel]:
    turn = current_turn(work)
    if turn is None:
        return []
    turn_view, page = TurnView(work, turn), f"/turns/{turn.number}"
    idle = [m for m in turn_view.players if region in (None, m.region) and not turn_view.orders[m.id]]
    rows = [Row(member.name, f"/orders/{member.id}", member.region or "") for member in idle]
    panels = [Panel(f"No orders for turn {turn.number}", f"{page}#idle", rows, order=45)]
    if phase_of(work, turn) is Phase.CLOSED:

        def needs_me(entry: DeskEntry) -> bool:
            free = entry.claimed_by is None and region in (None, entry.member.region)
            return entry.stage is not Stage.DONE and (free or entry.claimed_by == me.person_id)

        mine = sorted(filter(needs_me, turn_view.entries), key=lambda entry: entry.claimed_by is None)
        rows = [
            Row(f"{each.member.name}: {each.title}", entry_page(turn.number, each), each.stage.capitalize())
            for each in mine
        ]
        panels.append(Panel("Actions to resolve", page, rows, order=15))
    return panels


_ROWS_SHOWN = 5
_LONGEST_DETAIL = 200


def waiting_orders(work: Work, region: str | None) -> Panel:
    waiting = [
        each
        for each in by_control.waiting_orders(work)
        if region in (None, work.cast[each.character_id].region)
    ]
    # Only the first few are shown, and a mere message must not crowd out orders that hold up the dice.
    waiting.sort(key=lambda mail: mail.handling is Handling.TALK)
    rows = [_row(work, mail, is_shown=place < _ROWS_SHOWN) for place, mail in enumerate(waiting)]
    return Panel("Orders waiting for Control", "/turns", rows, urgent=True, order=12)


def _row(work: Work, mail: OrderMail, *, is_shown: bool) -> Row:
    member, turn = work.cast[mail.character_id], current_turn(work)
    is_open = (
        turn is not None and mail.turn == turn.number and not is_rolled(work.session, turn.number, member.id)
    )
    is_ready = (
        is_shown and is_open and mail.handling not in NOT_ORDERS and not by_control.faults_in(work, mail)
    )
    text = shorten(mail.text, _LONGEST_DETAIL, placeholder="…")
    kind = "Message" if mail.handling is Handling.TALK else mail.handling.capitalize()
    detail = f"{kind}{' (a guess)' if mail.guessed else ''}: {text}"
    button = ("Enter", f"/orders/waiting/{mail.id}/accept") if is_ready else None
    return Row(member.name, f"/orders/{member.id}", detail, mail.received_at, button)
