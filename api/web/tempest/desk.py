"""What the desk's pages share: finding what an address names, and the form for drafting an outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest
from typing import Any

from fastapi import HTTPException, Response

from api.web.edits import Field, Record
from api.web.forms import Form
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.work import Game, Work
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.resolution.actions import DeskEntry, OutcomeDraft, read_draft
from gateway.rulesets.tempest.resolution.record import LABELS, effect_words
from gateway.rulesets.tempest.resolution.turn import TurnView, phase_of
from gateway.rulesets.tempest.ruleset import Tempest
from gateway.store.tables.tempest_turns import Turn
from rules.tempest.sheet import GAINS, ON_CONTACTS, ON_MAP, Does, Effect
from rules.tempest.turn_rules import TurnRules

# A row of the form sends all of these, and its kind says which count.
_FIELDS = ("does", "name", "note", "use", "turns", "item", "injury", "hex", "who")
# For each kind of effect that is aimed at something, the field that holds its ID.
_TARGETS = {Does.LOSE_ITEM: "item", Does.DISABLE: "item", Does.HEAL: "injury"}
_TARGETS |= dict.fromkeys(ON_CONTACTS, "who")
_HEADINGS = {
    "dropped": "Rejected as irrelevant",
    "assent": "The teacher has agreed",
    "rejected": "The Action is rejected",
    "effort_to": "Its Effort goes to Action",
    "notes": "Private notes",
}


def rules_in(game: Game) -> TurnRules:
    assert isinstance(game.ruleset, Tempest)
    return game.ruleset.house.rules


def turn_at(work: Work, number: int) -> Turn:
    turn = work.session.get(Turn, number)
    if turn is None:
        raise HTTPException(404, f"There is no turn {number}.")
    return turn


def turn_view_at(work: Work, number: int) -> TurnView:
    return TurnView(work, turn_at(work, number))


def entry_at(turn_view: TurnView, character_id: int, number: int) -> DeskEntry:
    try:
        return turn_view.entry(character_id, number)
    except Refusal as refusal:
        raise HTTPException(404, str(refusal)) from None


def desk_page(visit: Visit, template: str, turn_view: TurnView, **values: Any) -> Response:
    """Draw a page about one turn. Its template also gets `turn_view`, `turn` and `phase`."""
    phase = phase_of(turn_view.work, turn_view.turn)
    return visit.page(template, turn_view=turn_view, turn=turn_view.turn, phase=phase, **values)


@dataclass(frozen=True)
class Choices:
    kinds: list[tuple[Does, str]]
    items: list[tuple[int, str]]
    injuries: list[tuple[int, str]]
    hexes: list[str]
    characters: list[tuple[int, str]]


def choices_for(turn_view: TurnView, member: Member) -> Choices:
    sheet, rules = turn_view.sheets[member.id], turn_view.rules
    others = [m for m in turn_view.cast.members.values() if not m.is_staff and m.active and m.id != member.id]
    return Choices(
        kinds=[
            (does, rules.say(label)) for does, label in LABELS.items() if rules.has_map or does not in ON_MAP
        ],
        items=[(item.id, item.name) for item in sheet.items],
        injuries=[(each.id, each.name) for each in sheet.injuries_in(turn_view.turn.number + 1)],
        hexes=house_of(turn_view.work).hexes.labels,
        characters=sorted(
            ((m.id, f"{m.name} ({m.region or 'no region'})") for m in others), key=lambda m: m[1]
        ),
    )


def draft_record(turn_view: TurnView, entry: DeskEntry) -> Record:
    draft, ruling = entry.draft, entry.draft.ruling
    dice = {die.item.id: die.name for die in entry.action.dice if die.item} if entry.action else {}
    applies = {True: "applies", False: "does not apply"}
    words = {
        "effects": "\n".join(effect_words(turn_view, effect) for effect in draft.effects),
        "dropped": "; ".join(name for item_id, name in dice.items() if item_id in ruling.dropped),
        "injuries": "; ".join(
            f"{each.name} {applies[ruling.injuries[each.id]]}"
            for each in entry.injuries
            if each.id in ruling.injuries
        ),
    }
    fields = {
        name: Field(value, turn_view.rules.say(_HEADINGS.get(name, "")), words.get(name))
        for name, value in _values(draft).items()
    }
    return Record(f"action/{turn_view.turn.number}/{entry.member.id}/{entry.number}", **fields)


def typed_values(form: Form) -> dict[str, Any]:
    """Return the form's values under the names in `draft_record`. The box for dice is not always shown."""
    injuries = {each: form.text(f"injury_{each}") for each in form.numbers("injuries")}
    ticks = ("assent", "rejected", "forced_failure", "forced_complication")
    values = {name: form.checked(name) for name in ticks} | {
        "dropped": sorted(set(form.numbers("dropped"))),
        "injuries": {each: answer == "yes" for each, answer in injuries.items() if answer},
        "effort_to": form.optional_number("effort_to"),
        "outcome": form.text("outcome"),
        "effects": effect_values(typed_effects(form)),
        "notes": form.text("notes"),
    }
    return values | {"typed_dice": form.text("dice")} if "dice" in form else values


def draft_from(values: Mapping[str, Any]) -> OutcomeDraft:
    return read_draft({**values, "ruling": values})


def shown_draft(visit: Visit, record: Record, entry: DeskEntry) -> OutcomeDraft:
    """Return the draft to show. After a refusal, the sender's changes are laid over what is saved now."""
    if not visit.refused:
        return entry.draft
    form = visit.refused.form
    try:
        edited = record.edited(form, typed_values(form))
    except Refusal:
        edited = record.edited(form, {name: form.text(name) for name in ("outcome", "notes")})
    draft = draft_from(_values(entry.draft) | edited)
    # Once the dice are rolled, the rulings on them are no longer the typist's to change.
    return replace(draft, ruling=entry.draft.ruling) if entry.rolled else draft


def _values(draft: OutcomeDraft) -> dict[str, Any]:
    values = asdict(draft)
    del values["done"]
    values |= values.pop("ruling") | {"dropped": sorted(draft.ruling.dropped)}
    return values | {"effects": effect_values(draft.effects)}


def effect_values(effects: Sequence[Effect]) -> list[dict[str, Any]]:
    """The form sends only the ID of what an effect is aimed at, so its name is left out."""
    return [asdict(replace(each, name="") if each.does in _TARGETS else each) for each in effects]


def typed_keys(form: Form, name: str) -> list[tuple[int, int]]:
    """Read the entries that a field names, each written as `character/number`."""
    halves = (text.partition("/") for text in form.texts(name) if text)
    return [(_number(who) or 0, _number(number) or 0) for who, _, number in halves]


def typed_effects(form: Form, prefix: str = "") -> tuple[Effect, ...]:
    columns = zip_longest(*(form.texts(f"{prefix}effect_{field}") for field in _FIELDS), fillvalue="")
    rows = (dict(zip(_FIELDS, cells, strict=True)) for cells in columns)
    return tuple(_effect(row) for row in rows if row["does"] in LABELS)


def _effect(row: dict[str, str]) -> Effect:
    does, name = Does(row["does"]), " ".join(row["name"].split())
    if does in GAINS:
        once, lendable = "once" in row["use"], does is Does.GAIN_ASSET or "lendable" in row["use"]
        lendable = lendable and does is not Does.GAIN_TRAIT
        return Effect(does, name, one_use=once, lendable=lendable, note=" ".join(row["note"].split()))
    if does is Does.INJURE:
        return Effect(does, name, turns=_number(row["turns"]))
    if does in ON_MAP:
        return Effect(does, row["hex"])
    turns = _number(row["turns"]) if does is Does.DISABLE else None
    return Effect(does, target_id=_number(row[_TARGETS[does]]), turns=turns)


def _number(text: str) -> int | None:
    """Read nonsense as zero, which the rules then refuse by name, with the effect still on the page."""
    if not text:
        return None
    return int(text) if text.isdecimal() and len(text) < 10 else 0
