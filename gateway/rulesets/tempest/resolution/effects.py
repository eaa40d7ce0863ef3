"""What releasing a turn does to sheets, maps and contacts: working it out, applying it and undoing it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gateway.errors import Refusal
from gateway.game.cast import contacts
from gateway.game.cast.contacts import unmet
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.resolution.scenes import Encounter, Scene
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.sheets import sheet_of
from gateway.store.tables.cast import Meeting
from gateway.store.tables.tempest_sheets import InjuryRow, ItemRow, Knowledge, KnownHex
from gateway.store.tables.tempest_turns import ChangeRow
from gateway.store.tempest_sheets import forget_hex, update_rows
from gateway.store.tempest_turns import record_changes, was_repeated, was_taken_back
from rules.phrases import Sentence
from rules.tempest.names import MAX_NAME, exactly, plain
from rules.tempest.sheet import GAINS, ON_CONTACTS, ON_MAP, Does, Effect

_PARTINGS = (Does.LOSE_ITEM, Does.SPEND, Does.GIVE)  # Each takes an item off its sheet.


@dataclass(frozen=True)
class Change:
    member: Member
    number: int | None  # Of the entry that it is told under, if any.
    effect: Effect
    words: str  # For this member to read.
    receiver: Member | None = None  # Of a gift.
    arrives_as: str = ""  # A gift's name on its receiver's sheet.
    on_map: bool = False  # A contact made by an encounter.


def plan_changes(
    turn_view: TurnView, encounters: Sequence[Encounter], scenes: Sequence[Scene]
) -> list[Change]:
    changes: list[Change] = []
    for entry in turn_view.entries:
        travels = ((Does.REVEAL, entry.reveals), (Does.VISIT, entry.visits))
        for effect in (*(Effect(does, label) for does, label in travels if label), *entry.draft.effects):
            changes += changes_of(turn_view, entry.member, entry.number, effect)
    changes += _spent(turn_view)
    changes += _gifts(turn_view)
    gatherings: list[Encounter | Scene] = [*encounters, *scenes]
    for gathering in gatherings:
        meeting = gathering.meeting
        changes += [
            _contact(turn_view, one.member, one.number, other.member, on_map=isinstance(gathering, Encounter))
            for one in meeting
            for other in meeting
            if one is not other
        ]
    return _naming_gifts(turn_view, only_new(turn_view, changes))


def changes_of(turn_view: TurnView, member: Member, number: int | None, effect: Effect) -> list[Change]:
    """Return the changes that one effect makes. A meeting changes both characters."""
    if effect.does not in ON_CONTACTS:
        sentence = Sentence(f"turns/{effect.does}", effect=effect, turn=turn_view.turn.number)
        return [Change(member, number, effect, turn_view.say(sentence))]
    other = turn_view.cast[effect.target_id or 0]
    mutual = [_contact(turn_view, other, None, member)] if effect.does is Does.MEET else []
    return [_contact(turn_view, member, number, other), *mutual]


def only_new(turn_view: TurnView, changes: Sequence[Change]) -> list[Change]:
    """Drop the changes that are already so, or repeated. Undoing a change then takes only what it gave."""
    met = [
        (c.member, turn_view.cast[c.effect.target_id or 0]) for c in changes if c.effect.does is Does.CONTACT
    ]
    locked = {(one.id, other.id) for one, other in unmet(turn_view.work, met)}
    seen: set[tuple[object, ...]] = set()
    kept = []
    for change in changes:
        effect, who = change.effect, change.member.id
        key: tuple[object, ...] = (who, effect.does, effect.name, effect.target_id)
        if effect.does in _PARTINGS:
            key = ("item", effect.target_id)
        sheet = turn_view.sheets[who]
        charted = sheet.revealed if effect.does is Does.REVEAL else sheet.visited
        known = (effect.does in ON_MAP and effect.name in charted) or (
            effect.does is Does.CONTACT and (who, effect.target_id) not in locked
        )
        if not known and (key not in seen or effect.does is Does.INJURE):
            seen.add(key)
            kept.append(change)
    return kept


def _contact(
    turn_view: TurnView, member: Member, number: int | None, other: Member, *, on_map: bool = False
) -> Change:
    words = turn_view.say(Sentence("turns/contact", name=other.name, address=other.address))
    return Change(member, number, Effect(Does.CONTACT, other.name, other.id), words, on_map=on_map)


def _spent(turn_view: TurnView) -> Iterator[Change]:
    """A one-use item is spent only if it served, and by whoever used it."""
    one_use = {
        item.id: (turn_view.cast[owner], item.name)
        for owner, sheet in turn_view.sheets.items()
        for item in sheet.items
        if item.one_use
    }
    for entry in turn_view.entries:
        for item_id in filter(one_use.__contains__, entry.used_ids):
            owner, name = one_use[item_id]
            effect = Effect(Does.SPEND, name, item_id)
            if owner.id == entry.member.id:
                yield Change(owner, entry.number, effect, turn_view.say(Sentence("turns/used_up", item=name)))
            else:
                sentence = Sentence("turns/used_up_by", item=name, borrower=entry.member.name)
                yield Change(owner, None, effect, turn_view.say(sentence))


def _gifts(turn_view: TurnView) -> Iterator[Change]:
    for giver, gift in turn_view.gifts:
        item, receiver = gift.item, turn_view.cast[gift.to_id]
        if receiver.active:
            words = turn_view.say(Sentence("turns/gift_given", item=item.name, receiver=receiver.name))
            yield Change(giver, None, Effect(Does.GIVE, item.name, item.id), words, receiver)


def _naming_gifts(turn_view: TurnView, changes: Sequence[Change]) -> list[Change]:
    """Orders name dice, so a second Sabre arrives as `Sabre 2`. Refusing it would betray the first."""
    leaving = {c.effect.target_id for c in changes if c.effect.does in _PARTINGS}
    taken = {(c.member.id, plain(c.effect.name)) for c in changes if c.effect.does in GAINS}
    for holder, sheet in turn_view.sheets.items():
        taken |= {(holder, plain(item.name)) for item in sheet.items if item.id not in leaving}
    named = []
    for change in changes:
        name, numbers = change.effect.name, count(2)
        if change.receiver:
            while (change.receiver.id, plain(name)) in taken:
                name = f"{change.effect.name[: MAX_NAME - 3]} {next(numbers)}"
            taken.add((change.receiver.id, plain(name)))
        named.append(replace(change, arrives_as=name) if change.receiver else change)
    return named


_KNOWLEDGE = {Does.REVEAL: Knowledge.REVEALED, Does.VISIT: Knowledge.VISITED}


def apply_changes(work: Work, turn: int, changes: Sequence[Change], correction_id: int | None = None) -> None:
    if not changes:
        return
    made = [_new_row(turn, change) for change in changes]
    work.session.add_all(row for row in made if row)
    work.session.flush()
    _alter(work, turn, changes)
    records = [
        {
            "turn": turn,
            "character_id": change.member.id,
            "number": change.number,
            "does": change.effect.does,
            "name": change.effect.name,
            "target_id": row.id if row else change.effect.target_id,
            "receiver_id": change.receiver and change.receiver.id,
            "words": change.words,
            "made_by": correction_id,
        }
        for change, row in zip(changes, made, strict=True)
    ]
    record_changes(work.session, records)


def undo_change(work: Work, record: ChangeRow, correction_id: int) -> None:
    session, does = work.session, record.does
    if does in _KNOWLEDGE:
        forget_hex(session, record.character_id, record.name, [_KNOWLEDGE[does]])
    elif does is Does.CONTACT:
        contacts.lock(work, work.cast[record.character_id], work.cast[record.target_id or 0])
    elif does is Does.DISABLE:
        if not was_repeated(session, record):
            session.get_one(ItemRow, record.target_id).out_until = None
    elif does in (Does.INJURE, Does.HEAL):
        injury = session.get_one(InjuryRow, record.target_id)
        injury.removed = does is Does.INJURE or was_taken_back(session, [Does.INJURE], injury.id)
    else:
        item = session.get_one(ItemRow, record.target_id)
        if item.holder_id != (record.receiver_id or record.character_id):
            holder = work.cast[item.holder_id].name
            raise Refusal(f"{item.name} has since passed to {holder}. Undo that gift first.")
        held = sheet_of(work, work.cast[record.character_id]).items
        if does not in GAINS and exactly(record.name, held):
            raise Refusal(f"“{record.name}” would be on the sheet twice. Rename the one that is there first.")
        if does is Does.GIVE:
            item.holder_id, item.name = record.character_id, record.name
        else:
            item.gone = does in GAINS or was_taken_back(session, list(GAINS), item.id)
    record.undone_by = correction_id


def _new_row(turn: int, change: Change) -> ItemRow | InjuryRow | None:
    effect, who = change.effect, change.member.id
    if effect.does in GAINS:
        return ItemRow(
            holder_id=who,
            name=effect.name,
            kind=GAINS[effect.does],
            one_use=effect.one_use,
            lendable=effect.lendable,
            note=effect.note,
        )
    if effect.does is Does.INJURE:
        last_turn = turn + effect.turns if effect.turns else None
        return InjuryRow(character_id=who, name=effect.name, gained_turn=turn, last_turn=last_turn)
    return None


def _alter(work: Work, turn: int, changes: Sequence[Change]) -> None:
    def doing(*kinds: Does) -> list[Change]:
        return [change for change in changes if change.effect.does in kinds]

    session = work.session
    lost = [{"id": c.effect.target_id, "gone": True} for c in doing(Does.LOSE_ITEM, Does.SPEND)]
    given = [
        {"id": c.effect.target_id, "holder_id": c.receiver.id, "name": c.arrives_as}
        for c in changes
        if c.receiver
    ]
    out = [{"id": c.effect.target_id, "out_until": turn + (c.effect.turns or 0)} for c in doing(Does.DISABLE)]
    update_rows(session, ItemRow, [*lost, *given, *out])
    update_rows(session, InjuryRow, [{"id": c.effect.target_id, "removed": True} for c in doing(Does.HEAL)])
    session.add_all(
        KnownHex(character_id=c.member.id, hex=c.effect.name, how=_KNOWLEDGE[c.effect.does], turn=turn)
        for c in doing(*_KNOWLEDGE)
    )
    for how in (Meeting.MAP, Meeting.CONTROL):
        met = [c for c in doing(Does.CONTACT) if c.on_map == (how is Meeting.MAP)]
        if met:
            contacts.unlock(work, [(c.member, work.cast[c.effect.target_id or 0]) for c in met], how)
