"""Every turn so far, as Control remembers it: orders, dice, outcomes, notes, corrections, news and places."""

from collections.abc import Iterator

from gateway.game.admin.history import Moment, Passage
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.resolution.record import ActionRecord, all_records
from gateway.rulesets.tempest.turns import current_turn
from gateway.store.tempest_sheets import load_hexes
from gateway.store.tempest_turns import load_news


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
    """Released news is mail, and is found as that."""
    if (turn := current_turn(work)) is None:
        return
    for region, text in load_news(work.session, turn.number).items():
        if passages := _written(Passage("", text, markdown=True)):
            title, page = f"For {region or 'everybody'}", f"/turns/{turn.number}/news"
            yield Moment("News", title, page, passages, turn=turn.number, unreleased=True)


def _written(*passages: Passage) -> list[Passage]:
    return [passage for passage in passages if passage.text]
