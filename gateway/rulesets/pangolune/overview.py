"""How the game stands, and what the MC can do about it from the admin, where commands act as in a letter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.ruleset import Panel, Row
from gateway.game.work import Work
from gateway.rulesets.pangolune.checks import check_of
from gateway.rulesets.pangolune.combat import combats_in_play
from gateway.rulesets.pangolune.command_run import House, Setting
from gateway.rulesets.pangolune.commands import perform, rehearse
from gateway.rulesets.pangolune.sheets import adventurer, save, whole_party
from gateway.store import pangolune as store
from gateway.store.tables.letters import Letter
from gateway.store.tables.pangolune import Approval, SceneCheck
from rules.pangolune.checks import Check
from rules.pangolune.combat import Combat
from rules.pangolune.commands import Command, Verb
from rules.pangolune.names import Objection

RECENT_ROLLS = 10


@dataclass(frozen=True)
class CheckInScene:
    check: Check
    scene: str
    letter_id: int | None
    set_at: datetime
    rollers: list[Member]
    awaited: list[Member]
    call: str  # The check in words.


@dataclass(frozen=True)
class CombatInScene:
    combat: Combat
    scene: str
    letter_id: int | None


def open_checks(work: Work, player: Member | None = None) -> list[CheckInScene]:
    return _in_scenes(work, store.open_checks(work.session, player.id if player else None))


def recent_rolls(work: Work) -> list[CheckInScene]:
    return _in_scenes(work, store.rolled_checks(work.session, RECENT_ROLLS))


def running_combats(work: Work, player: Member | None = None) -> list[CombatInScene]:
    playing = combats_in_play(work)
    scenes = store.subjects(work.session, (row.thread_id for row, _ in playing))
    combats = [CombatInScene(combat, scenes[row.thread_id], row.letter_id) for row, combat in playing]
    return [one for one in combats if player is None or one.combat.played_by(player.id)]


def mark_knife(work: Work, player: Member, number: int, *, come_up: bool) -> None:
    one = adventurer(work, player)
    try:
        knife = one.sheet.knife(str(number))
    except Objection as objection:
        raise Refusal(work.say(objection.sentence)) from None
    save(work, replace(one, sheet=one.sheet.with_knife(knife, come_up=come_up)))
    work.audit(f"Marked {player.name}'s knife {number} as {'come up' if come_up else 'still to come'}.")


def _in_scenes(work: Work, rows: list[SceneCheck]) -> list[CheckInScene]:
    cast = work.cast
    scenes = store.subjects(work.session, (row.thread_id for row in rows))
    return [
        CheckInScene(
            check=check,
            scene=scenes[row.thread_id],
            letter_id=row.letter_id,
            set_at=row.set_at,
            rollers=[cast[die.character_id] for die in row.dice],
            awaited=[cast[die.character_id] for die in row.dice if not die.faces],
            call=work.sentence("pangolune/call", check=check),
        )
        for row, check in ((row, check_of(cast, row)) for row in rows)
    ]


def panels(work: Work) -> list[Panel]:
    sheets = [
        Row(one.member.name, f"/party#sheet-{one.member.id}", f"{one.sheet.d12}; {one.sheet.d6}")
        for one in whole_party(work)
        if one.approval is Approval.WAITING
    ]
    moves = [
        Row(f"{one.combat.mover.name}'s move", "/play", f"{one.scene}, round {one.combat.round}")
        for one in running_combats(work)
    ]
    rolls = [
        Row(", ".join(one.check.waiting_for), "/play", one.scene, one.set_at) for one in open_checks(work)
    ]
    return [
        Panel("Characters to approve", "/party", sheets, order=20),
        Panel("In combat", "/play", moves, order=30),
        Panel("Still to roll", "/play", rolls, order=31),
    ]


def direct(work: Work, commands: Sequence[Command], announcement_id: int | None = None) -> str:
    """Act in the scene of that announcement, if it is still the latest, and return what happened."""
    speaker = work.cast.post_of(work.actor)
    if speaker is None or not isinstance(work.game.ruleset.house, House):
        raise Refusal("Only the MC of a game of Pangolune can do that.")
    if announcement_id is not None and not _is_latest(work, commands, announcement_id):
        raise Refusal("The scene has moved on since that page was drawn, so nothing was done. Look again.")
    setting = Setting(work.session.get(Letter, announcement_id) if announcement_id else None)
    if faults := rehearse(work, speaker, setting, commands):
        raise Refusal("\n".join(fault.why for fault in faults))
    run = perform(work, speaker, setting, commands)
    if not run.summary:
        raise Refusal("That is not a command. Start the line with one, in capitals, such as PASS.")
    work.audit(f"Gave the command {', '.join(command.verb for command in commands)}.")
    return " ".join(run.summary)


def _is_latest(work: Work, commands: Sequence[Command], announcement_id: int) -> bool:
    """Say whether an announcement is still the latest, so that a double click passes only one move."""
    latest = {row.letter_id for row in store.running_combats(work.session)}
    if all(command.verb in (Verb.ROLL, Verb.CANCEL_CHECK) for command in commands):
        latest |= {row.letter_id for row in store.open_checks(work.session)}
    return announcement_id in latest
