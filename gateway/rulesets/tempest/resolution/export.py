"""Every Action of the game, with its dice and outcome, as the rows of a spreadsheet for Control."""

from gateway.game.work import Work
from gateway.rulesets.tempest.house import rules_of
from gateway.rulesets.tempest.resolution.contests import contest_result
from gateway.rulesets.tempest.resolution.record import ActionRecord, all_records
from gateway.rulesets.tempest.resolution.results import unrolled_items
from rules.tempest.dice import write_dice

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
        "As written": "\n\n---\n\n".join(mail.text for mail in record.written),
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
    if score := entry.score:
        cells["Successes"] = entry.successes
        cells["Lowest Point"] = rules.say(score.lowest_point.label) if score.lowest_point else ""
        cells["Highest"] = "" if entry.draft.forced_failure else score.highest or ""
    return cells
