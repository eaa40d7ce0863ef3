"""Putting a released turn right. The dice stand; wrong effects are undone, on the record."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.outbox import notices
from gateway.game.outbox.formatting import Texts
from gateway.game.work import Work
from gateway.rulesets.tempest.notice_types import CORRECTION
from gateway.rulesets.tempest.resolution.effects import apply_changes, changes_of, only_new, undo_change
from gateway.rulesets.tempest.resolution.outcomes import LONGEST_PROSE, faults_in_effects, with_names
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.sheets import turn_in_play
from gateway.store.tables.cast import Standing
from gateway.store.tables.tempest_turns import ChangeRow, Correction, Turn
from gateway.store.tempest_turns import drop_memories, load_rows
from rules.tempest.sheet import Does, Effect


def send_correction(
    work: Work,
    number: int,
    character_id: int,
    text: str,
    undo: Collection[int] = (),
    effects: Sequence[Effect] = (),
    *,
    seen: int,
    about: int | None = None,
) -> list[Member]:
    """Undo the changes whose IDs are given, apply new effects, and mail everyone whose sheet that alters.

    `seen` is how many corrections of this result the sender knew of, so that a double click sends one.
    `about` is the number of the Action that is corrected. Returns those who were mailed.
    """
    turn = work.session.get(Turn, number)
    if turn is None or not turn.released_at:
        raise Refusal(f"Turn {number} has not been released, so there is nothing to correct.")
    turn_view = TurnView(work, turn, only=[character_id])
    member = turn_view.player(character_id)
    title = "" if about is None else turn_view.entry(character_id, about).title
    if len(load_rows(work.session, Correction, number, [member.id])) != seen:
        raise Refusal("A correction was sent after you opened this page. Read it before sending another.")
    if not 0 < len(text) <= LONGEST_PROSE:
        raise Refusal(f"Tell the player what was wrong, in at most {LONGEST_PROSE:,} characters.")
    made = load_rows(work.session, ChangeRow, number, [member.id])
    wrong = [row for row in made if row.id in undo and not row.undone_by]
    if len(wrong) != len(set(undo)):
        raise Refusal("One of those changes is not part of this result, or is already undone.")

    correction = Correction(
        turn=number, character_id=member.id, at=work.now, person_id=work.actor, text=text, number=about
    )
    work.session.add(correction)
    work.session.flush()
    undone: dict[Member, list[str]] = defaultdict(list)
    for row in reversed(wrong):
        undo_change(work, row, correction.id)
        undone[member].insert(0, row.words)
        if row.receiver_id:
            gift = work.sentence("turns/gift_received", item=row.name, giver=member.name, arrives_as=row.name)
            undone[work.cast[row.receiver_id]].append(gift)
    texts: dict[Member, Texts] = defaultdict(lambda: Texts(work))
    added = _apply(TurnView(work, turn), member, effects, correction, texts[member])

    concerned = dict.fromkeys([member, *undone, *added])
    readers = [each for each in concerned if each.is_player and each.standing is not Standing.DEPARTED]
    for reader in readers:
        _tell(work, reader, correction, title, undone[reader], added[reader], texts[reader])
    work.audit(
        f"Corrected {member.name}’s result for turn {number}: {len(wrong)} undone, {len(effects)} added."
    )
    return readers


def _tell(
    work: Work,
    reader: Member,
    correction: Correction,
    about: str,
    undone: list[str],
    added: list[str],
    texts: Texts,
) -> None:
    """Control's words are for the corrected player. Anyone else reads only what touches them."""
    text = texts.add(correction.text if reader.id == correction.character_id else "")
    texts.check()
    values = {"turn": correction.turn, "text": text, "undone": undone, "added": added}
    values["about"] = about if text else ""
    letter = notices.send(work, CORRECTION, values, [reader], attachments=texts.pictures)
    if text:
        title = f"{reader.name}’s correction for turn {correction.turn}"
        register(work, "\n\n".join([text, *added]), Origin.RESULT, title, audience=[reader], letter=letter)


def _apply(
    turn_view: TurnView, member: Member, effects: Sequence[Effect], correction: Correction, texts: Texts
) -> dict[Member, list[str]]:
    """Apply the new effects as of the corrected turn, and return what each character is to be told."""
    effects = with_names(turn_view.sheets[member.id], effects)
    faults = faults_in_effects(turn_view, member, effects)
    if faults := faults or _already_over(turn_view, member, effects):
        raise Refusal("\n".join(faults))
    planned = [
        change for effect in effects for change in changes_of(turn_view, member, correction.number, effect)
    ]
    changes = only_new(turn_view, planned)
    apply_changes(turn_view.work, correction.turn, changes, correction.id)
    told: dict[Member, list[str]] = defaultdict(list)
    for change in changes:
        place = turn_view.hexes.get(change.effect.name) if change.effect.does is Does.REVEAL else None
        told[change.member].append(
            texts.add(f"{change.words}\n\n{place.description}") if place else change.words
        )
        drop_memories(turn_view.work.session, change.member.id, [place.label] if place else [])
    return told


def _already_over(turn_view: TurnView, member: Member, effects: Sequence[Effect]) -> list[str]:
    """An Injury is counted from the corrected turn, so news of one may come too late to be true."""
    turn, now = turn_view.turn.number, turn_in_play(turn_view.work)
    ends = {injury.id: injury.last_turn for injury in turn_view.sheets[member.id].injuries}
    faults = []
    for effect in effects:
        if effect.does in (Does.INJURE, Does.DISABLE) and effect.turns and turn + effect.turns < now:
            faults.append(
                f"“{effect.name}” would have ended with turn {turn + effect.turns}, and this is turn {now}. "
                f"Give it at least {now - turn} turns, or leave it out."
            )
        elif effect.does is Does.HEAL and (ends[effect.target_id or 0] or now) < now:
            faults.append(f"“{effect.name}” has already run its course, so there is nothing to heal.")
    return faults
