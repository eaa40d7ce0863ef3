"""The one record of an Action: its order, dice, outcome, effects and corrections.

The desk, the timeline, the spreadsheet and the chronicle are all drawn from it, so that they agree.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import rules_of
from gateway.rulesets.tempest.orders.written import WrittenMail, written_in
from gateway.rulesets.tempest.resolution.actions import BLANK, DeskEntry
from gateway.rulesets.tempest.resolution.contests import contest_result
from gateway.rulesets.tempest.resolution.results import unrolled_items
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.store.tables.tempest_turns import ChangeRow, Correction, Turn
from gateway.store.tempest_turns import all_turns, load_rows
from rules.phrases import Sentence, plural
from rules.tempest.dice import write_dice
from rules.tempest.sheet import ON_CONTACTS, Does, Effect

LABELS = {
    Does.GAIN_TRAIT: "Gains a Trait",
    Does.GAIN_ASSET: "Gains an Asset",
    Does.GAIN_ARCANE: "Gains an Arcane die",
    Does.LOSE_ITEM: "Loses an item",
    Does.DISABLE: "Has an item out of use",
    Does.INJURE: "Suffers an Injury",
    Does.HEAL: "Recovers from an Injury",
    Does.REVEAL: "Has a hex revealed",
    Does.VISIT: "Visits a hex",
    Does.MEET: "Meets (both can write)",
    Does.CONTACT: "Gets an address (one way)",
}


class State(StrEnum):
    DRAFTED = "Drafted"
    RELEASED = ""
    ADDED = "Added by a correction"
    UNDONE = "Undone"


@dataclass(frozen=True)
class RecordedEffect:
    words: str
    state: State

    def __str__(self) -> str:
        return f"{self.state}: {self.words}" if self.state else self.words


@dataclass(frozen=True)
class ActionRecord:
    turn_view: TurnView
    entry: DeskEntry
    # None for what belongs to no Action, such as a gift or a correction of the whole result.
    number: int | None
    effects: Sequence[RecordedEffect]
    corrections: Sequence[Correction]
    # The player's mails of that turn. Only their first record holds them, so that a list has them once.
    written: Sequence[WrittenMail]

    @property
    def turn(self) -> Turn:
        return self.turn_view.turn

    @property
    def kind(self) -> str:
        entry = self.entry
        return entry.name if entry.action else self._heading("exploration" if entry.explore else "besides")

    @property
    def title(self) -> str:
        return self._heading("also") if self.number is None else self.entry.title

    def _heading(self, of: str) -> str:
        return self.turn_view.say(Sentence("turns/heading", of=of))

    @property
    def order(self) -> str:
        return self.entry.action.description if self.entry.action else ""

    @property
    def red_lines(self) -> str:
        return self.entry.action.red_lines if self.entry.action else ""

    @property
    def terms(self) -> dict[str, str]:
        """Return the lines of the order that are filled in, by their headings."""
        action, cast = self.entry.action, self.turn_view.cast
        if action is None:
            return {"Hex": self.entry.explore} if self.entry.explore else {}
        using = (
            f"{die.name} (from {cast[die.lender_id].name})" if die.lender_id else die.name
            for die in action.dice
        )
        terms = {
            "Effort": str(action.effort) if self.entry.rules.effort else "",
            "Using": "; ".join(using),
            "With": "; ".join(cast[partner].name for partner in action.partner_ids),
            "Learning from": cast[action.teacher_id].name if action.teacher_id else "",
            "Hex": " ".join(filter(None, (action.explore, action.visit))),
        }
        return {heading: words for heading, words in terms.items() if words}

    @property
    def is_empty(self) -> bool:
        entry = self.entry
        held = (entry.action, entry.explore, entry.scene, self.effects, self.corrections, self.written)
        return entry.draft == BLANK and not any(held)


def all_records(work: Work, member: Member | None = None) -> Iterator[ActionRecord]:
    """Yield one character's records or everybody's, from the first turn on."""
    for turn in all_turns(work.session):
        records = records_in(TurnView(work, turn, [member.id] if member else None))
        yield from (record for record in records if not record.is_empty)


def records_in(turn_view: TurnView) -> Iterator[ActionRecord]:
    """Yield a record for each entry of each player, and then one for the rest of that player's result."""
    turn = turn_view.turn
    effects: dict[tuple[int, int | None], list[RecordedEffect]] = defaultdict(list)
    corrections: dict[tuple[int, int | None], list[Correction]] = defaultdict(list)
    if turn.released_at:
        for row in load_rows(turn_view.work.session, ChangeRow, turn.number, turn_view.only):
            effects[row.character_id, row.number].append(RecordedEffect(row.words, _state_of(row)))
        for correction in load_rows(turn_view.work.session, Correction, turn.number, turn_view.only):
            corrections[correction.character_id, correction.number].append(correction)
    written = written_in(turn_view.work, turn.number, turn_view.only)
    for member in turn_view.players:
        entries: dict[int | None, DeskEntry] = {entry.number: entry for entry in turn_view.of(member)}
        entries[None] = DeskEntry(member, None, None, BLANK, None, turn_view.rules, turn_view.say)
        first = next((number for number, entry in entries.items() if entry.action or entry.explore), None)
        for number, entry in entries.items():
            listed = effects[member.id, number] if turn.released_at else _drafted(turn_view, entry)
            mails = written[member.id] if number == first else []
            yield ActionRecord(turn_view, entry, number, listed, corrections[member.id, number], mails)


def _state_of(row: ChangeRow) -> State:
    if row.undone_by:
        return State.UNDONE
    return State.ADDED if row.made_by else State.RELEASED


def _drafted(turn_view: TurnView, entry: DeskEntry) -> list[RecordedEffect]:
    return [RecordedEffect(effect_words(turn_view, each), State.DRAFTED) for each in entry.draft.effects]


def effect_words(turn_view: TurnView, effect: Effect) -> str:
    name = turn_view.cast[effect.target_id or 0].name if effect.does in ON_CONTACTS else effect.name
    details = [effect.turns and plural(effect.turns, "turn"), effect.one_use and "one use", effect.note]
    return ", ".join(
        [f"{turn_view.rules.say(LABELS[effect.does])}: {name}", *(each for each in details if each)]
    )


COLUMNS = (
    *("Turn", "Region", "Character", "Action", "Title", "Effort", "Using", "With", "Learning from", "Hex"),
    *("Red lines", "Description", "Dice", "Not rolled", "Successes", "Lowest Point", "Highest"),
    *("Explanation", "Contest", "Outcome", "Effects", "Corrections", "Private notes", "State", "As written"),
)
Cell = str | int


def action_table(work: Work) -> tuple[list[str], list[list[Cell]]]:
    """Return the headings and the rows. What is not an Action has a row too, with no Action number."""
    rules = rules_of(work)
    lacking = {
        "Effort": not rules.effort,
        **dict.fromkeys(("Using", "Learning from"), not rules.extra_dice),
        "Hex": not rules.has_map,
        **dict.fromkeys(("Dice", "Not rolled"), not rules.dice),
        **dict.fromkeys(("Successes", "Lowest Point"), not rules.counts_successes),
        "Highest": rules.counts_successes or not rules.dice,
    }
    columns = [column for column in COLUMNS if not lacking.get(column)]
    names = [member.name for member in work.cast.members.values() if member.is_player]
    rows = (_cells(record, names) for record in all_records(work))
    return [rules.say(each) for each in columns], [[row.get(each, "") for each in columns] for row in rows]


def _cells(record: ActionRecord, names: list[str]) -> dict[str, Cell]:
    entry, rules = record.entry, record.entry.rules
    written = [f"(Not entered)\n{mail.text}" if mail.waits else mail.text for mail in record.written]
    cells: dict[str, Cell] = {
        "Turn": record.turn.number,
        "Region": entry.member.region or "",
        "Character": entry.member.name,
        "Action": entry.name if entry.action and rules.kinds else entry.number or "",
        "Title": record.title,
        **record.terms,
        "Effort": entry.action.effort if entry.action else "",
        "Red lines": record.red_lines,
        "Description": record.order,
        "As written": "\n\n---\n\n".join(written),
        "Dice": write_dice(entry.dice),
        "Not rolled": "; ".join(unrolled_items(entry)),
        "Explanation": entry.explanation,
        "Contest": rules.say(contest_result(record.turn_view, entry)[1], names),
        "Outcome": entry.told,
        "Effects": "\n".join(map(str, record.effects)),
        "Corrections": "\n\n".join(each.text for each in record.corrections),
        "Private notes": entry.draft.notes,
        "State": "released" if record.turn.released_at else str(entry.stage),
    }
    if record.number is None and not record.turn.released_at:
        cells["State"] = "waits for Control" if any(mail.waits for mail in record.written) else ""
    if score := entry.score:
        cells["Successes"] = entry.successes
        cells["Lowest Point"] = rules.say(score.lowest_point.label) if score.lowest_point else ""
        cells["Highest"] = "" if entry.draft.forced_failure else score.highest or ""
    return cells
