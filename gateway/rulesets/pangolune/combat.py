"""Combat commands. A scene has one combat at a time, and every change is announced with whose move it is."""

import re
from dataclasses import asdict, replace
from functools import reduce
from typing import Any

from gateway.game.cast.members import Cast
from gateway.game.work import Work
from gateway.rulesets.pangolune.command_run import CommandRun
from gateway.rulesets.pangolune.sheets import exactly
from gateway.store.pangolune import running_combats
from gateway.store.safety import who_left
from gateway.store.tables.cast import Role
from gateway.store.tables.pangolune import SceneCombat
from rules.pangolune.combat import Combat, Combatant, Readied
from rules.pangolune.commands import Command
from rules.pangolune.grammar import read_number, read_order
from rules.pangolune.names import Objection, Postponed, Unrelated, has_article, pick


def combat_of(work: Work, row: SceneCombat) -> Combat:
    """Return the combat under present names, without those who have died or left the game or the scene."""
    cast, left = work.cast, who_left(work.session, row.thread_id)
    order, gone = [], []
    for one in map(_stored_combatant, row.combatants):
        member = cast.members.get(one.character_id or one.npc_id or 0)
        order.append(replace(one, name=member.name) if member else one)
        if member and (member.id in left or not member.active):
            gone.append(order[-1])
    return reduce(Combat.without, gone, Combat(tuple(order), row.round))


def combats_in_play(work: Work) -> list[tuple[SceneCombat, Combat]]:
    combats = ((row, combat_of(work, row)) for row in running_combats(work.session))
    return [(row, combat) for row, combat in combats if combat.order]


def open_combat(run: CommandRun, command: Command) -> None:
    """Start a combat, or if there is one already, change who is in it and their order."""
    names = [name for typed in read_order(command.whole) for name in _names_in(run, typed)]
    left = who_left(run.work.session, run.setting.thread_id)
    order = [one for name in names if (one := _entrant(run, name)).character_id not in left]
    if not any(one.character_id for one in order):
        raise Unrelated("no_party")
    rows = [row for row in running_combats(run.work.session) if row.thread_id == run.setting.thread_id]
    before = combat_of(run.work, rows[0]) if rows else Combat()
    joining = [one for one in order if not any(map(one.is_same, before.order))]
    for one in joining:
        _check_newcomer(run.work.cast, one)
    combat = before.arranged(order)
    if not rows:
        run.place(row := SceneCombat(round=combat.round, combatants=[]))
        _keep(run, row, combat, run.say("begins"))
        return
    leaving = [one for one in before.order if not any(map(one.is_same, order))]
    _keep(run, rows[0], combat, run.say("reordered", joining=joining, leaving=leaving))


def end_combat(run: CommandRun, command: Command) -> None:
    row, combat = _find(run)
    _keep(run, row, combat, "", over=True)


def attack(run: CommandRun, command: Command) -> None:
    row, combat, who = _moving(run)
    _keep(run, row, combat.attack(who), run.say("attacks", who=who, words=command.whole))


def ready(run: CommandRun, command: Command) -> None:
    row, combat, who = _moving(run)
    trigger = command.whole.rstrip(".")
    after = combat.ready(who, trigger, run.house.ready_cost)
    if not trigger:
        raise Objection("ready_for_what")
    _keep(run, row, after, run.say("readies", who=who, words=trigger))


def disengage(run: CommandRun, command: Command) -> None:
    row, combat, who = _moving(run)
    _keep(run, row, combat.disengage(who), run.say("disengages", who=who, words=command.whole))


def pass_move(run: CommandRun, command: Command) -> None:
    """The MC can pass for anybody, so that one absent player does not stop the fight."""
    if run.speaker.is_player:
        row, combat, who = _moving(run)
    elif command.words:
        row, combat, who = _naming(run, command)
    else:
        row, combat = _find(run)
        who = combat.mover
    _keep(run, row, combat.pass_move(who), run.say("passes", who=who))


def cost(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    price = read_number(command.first_detail)
    if price < 0:
        raise Objection("negative_cost")
    news = run.say("costs", who=who, price=price, is_ready=combat.reprices(who))
    _keep(run, row, combat.price(who, price), news)


def tempo(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    typed = command.first_detail
    amount = read_number(typed) + (who.tempo if typed.startswith(("+", "-")) else 0)
    _keep(run, row, combat.set_tempo(who, amount), run.say("has_tempo", who=who, amount=amount))


def trigger(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    _keep(run, row, combat.trigger(who), run.say("triggered", who=who))


def condition(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    if not command.detail:
        raise Objection("what_condition")
    _keep(
        run, row, combat.afflict(who, command.detail), run.say("afflicted", who=who, condition=command.detail)
    )


def clear(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    _keep(run, row, combat.clear(who, command.detail), run.say("cleared", who=who, condition=command.detail))


def out(run: CommandRun, command: Command) -> None:
    row, combat, who = _naming(run, command)
    after = combat.without(who)
    _keep(run, row, after, run.say("is_out", who=who), over=after.decided)


def drop_mover(run: CommandRun, row: SceneCombat, combat: Combat) -> None:
    """Take out the combatant whose move it is, so that the scene hears who is next."""
    _keep(run, row, combat.without(combat.mover), run.say("is_out", who=combat.mover))


def _names_in(run: CommandRun, typed: str) -> list[str]:
    """`the wolf and bram` is two combatants, unless it is the name of somebody in the cast."""
    return [typed] if run.work.cast.find(typed) else re.split(r" (?:and|&) ", typed, flags=re.I)


def _entrant(run: CommandRun, typed: str) -> Combatant:
    cast = run.work.cast
    if player := exactly(cast.players, typed):
        return Combatant(player.name, player.id)
    npc = cast.find(typed)
    if npc and npc.role is Role.NPC:
        return Combatant(npc.name, npc_id=npc.id)
    return Combatant(typed[0].upper() + typed[1:])


def _check_newcomer(cast: Cast, one: Combatant) -> None:
    """Refuse a new monster whose name looks like a mistyped character's, unless it begins with an article."""
    if one.npc_id and not cast[one.npc_id].active:
        raise Objection("cannot_fight", who=cast[one.npc_id])
    if one.character_id or one.npc_id or has_article(one.name):
        return
    for member in cast.members.values():
        if member.is_player and any(
            pick(one.name, [name]) for name in (member.name, member.handle, *member.name.split())
        ):
            raise Objection("looks_like", typed=one.name, who=member)


def _find(run: CommandRun) -> tuple[SceneCombat, Combat]:
    """Return this scene's combat, or outside any scene, the only one that the speaker could mean."""
    speaker, setting = run.speaker, run.setting
    running = combats_in_play(run.work)
    found = [(row, combat) for row, combat in running if row.thread_id == setting.thread_id]
    if not found and not setting.in_a_scene:
        found = [
            (row, combat) for row, combat in running if speaker.is_control or combat.played_by(speaker.id)
        ]
    if not found:
        raise Unrelated("no_combat")
    if len(found) > 1:
        raise Objection("several_combats")
    return found[0]


def _moving(run: CommandRun) -> tuple[SceneCombat, Combat, Combatant]:
    """A player moves their own character, and the MC whichever of the others is next."""
    row, combat = _find(run)
    if run.speaker.is_control:
        if combat.mover.character_id:
            raise Postponed("players_move", who=combat.mover)
        return row, combat, combat.mover
    who = combat.played_by(run.speaker.id)
    if who is None:
        raise Unrelated("not_fighting", who=run.speaker)
    return row, combat, who


def _naming(run: CommandRun, command: Command) -> tuple[SceneCombat, Combat, Combatant]:
    row, combat = _find(run)
    # A game address goes on naming its character, whatever they are renamed.
    member = exactly(run.work.cast.players, command.name) or run.work.cast.find(command.name)
    fighting = (one for one in combat.order if member and member.id in (one.character_id, one.npc_id))
    return row, combat, next(fighting, None) or combat.named(command.name)


def _keep(run: CommandRun, row: SceneCombat, combat: Combat, news: str, *, over: bool = False) -> None:
    players = [run.work.cast[one.character_id] for one in combat.order if one.character_id]
    post = run.post(run.say("combat_subject"), players, row)
    post.lines.extend(filter(None, [news, run.say("over") if over else ""]))
    post.combat = None if over else combat
    row.round, row.combatants = combat.round, [asdict(one) for one in combat.order]
    row.ended_at = run.work.now if over else None


def _stored_combatant(fields: dict[str, Any]) -> Combatant:
    readied = Readied(**fields["readied"]) if fields["readied"] else None
    return replace(Combatant(**fields), conditions=tuple(fields["conditions"]), readied=readied)
