"""Setting, rolling and cancelling checks. A character has one open check in a scene, and rolls it once."""

from contextlib import suppress
from dataclasses import replace

from gateway.game.cast.members import Cast, Member
from gateway.rulesets.pangolune.command_run import CommandRun, Post, players_on
from gateway.rulesets.pangolune.sheets import adventurer, exactly, in_play, player_named
from gateway.store.pangolune import latest_check, open_checks
from gateway.store.tables.pangolune import CheckDie, CheckStage, SceneCheck
from rules.pangolune.checks import Check, Roller, roll_die
from rules.pangolune.commands import Command
from rules.pangolune.grammar import read_call
from rules.pangolune.names import Objection, Unrelated, same_name
from rules.pangolune.sheet import Skill


def check_of(cast: Cast, row: SceneCheck) -> Check:
    rollers = tuple(
        Roller(cast[die.character_id].name, Skill(die.skill, die.sides), die.bonus, tuple(die.faces))
        for die in row.dice
    )
    return Check(rollers, row.difficulty, row.preparation, row.bonus, row.exploding)


def set_check(run: CommandRun, command: Command) -> None:
    work = run.work
    if command.tentative:
        player_named(work.cast, command.name.partition(" ")[0].rstrip(","))
    if command.spoken:
        command = replace(command, words=f"{_called_on(run, command).handle}: {command.detail}")
    call = read_call(command)
    dice = [_die(run, name, skill) for name, skill in call.rollers]
    if len({die.character_id for die in dice}) < len(dice):
        raise Objection("roller_twice")
    _withdraw_earlier(run, {die.character_id for die in dice})
    row = SceneCheck(
        stage=CheckStage.OPEN,
        set_at=work.now,
        difficulty=call.difficulty,
        preparation=call.preparation,
        bonus=call.bonus,
        exploding=run.house.exploding_dice,
        dice=dice,
    )
    run.place(row)
    check = check_of(work.cast, row)
    _post(run, row).lines.append(run.say("call", check=check))
    run.asides.append(run.say("odds", check=check))


def roll(run: CommandRun, command: Command) -> None:
    member = _roller(run, command)
    if member is None:
        return
    row = _check_for(run, member)
    place, die = next((n, die) for n, die in enumerate(row.dice) if die.character_id == member.id)
    if row.stage is CheckStage.CANCELLED:
        raise Unrelated("check_cancelled")
    if die in run.thrown:
        return  # `I roll!` above `ROLL` asks for one throw.
    if die.faces:
        raise Objection("rolled_already", who=member, faces=die.faces)
    for other in adventurer(run.work, member).sheet.skills:
        named = any(same_name(command.words, name) for name in (other.name, f"d{other.sides}"))
        if named and other.sides != die.sides:
            raise Objection("other_skill", skill=die.skill, other=other.name)
    die.faces = list(roll_die(die.sides, run.dice, exploding=row.exploding))
    run.thrown.append(die)
    check = check_of(run.work.cast, row)
    if not check.waiting_for:
        row.stage = CheckStage.ROLLED
    _post(run, row).lines.append(run.say("rolls", who=check.rollers[place], check=check))


def cancel_check(run: CommandRun, command: Command) -> None:
    cast, name = run.work.cast, command.name.removeprefix("for ")
    # By handle, the check of a player who has left can be withdrawn too.
    member = cast.find(name) or player_named(cast, name)
    row = _check_for(run, member)
    if row.stage is not CheckStage.OPEN:
        raise Objection("no_check_here", who=member)
    _withdraw(run, row)


def _called_on(run: CommandRun, command: Command) -> Member:
    """Return the one player in the scene whom a spoken check fits, or else ask the MC."""
    work, scene = run.work, run.setting.scene
    present = run.setting.readers or (players_on(work, scene) if scene else work.cast.players)
    players = sorted(present, key=lambda player: player.id)
    # What stands before the comma may be no name at all, as in "Right, roll against chef".
    with suppress(Unrelated):
        players = [player_named(work.cast, command.name)]
    typed = command.detail.partition(",")[0]
    skilled = []
    for player in players:
        with suppress(Objection):
            adventurer(work, player).sheet.skill(typed)
            skilled.append(player)
    if len(skilled) == 1:
        return skilled[0]
    if skilled:
        raise Objection("who_rolls", lines=[f"CHECK {one.handle}: {command.detail}" for one in skilled])
    skills = [
        f"{one.handle}: {skill.name}" for one in players for skill in adventurer(work, one).sheet.skills
    ]
    raise Objection("whose_skill", typed=typed, skills=skills)


def _die(run: CommandRun, name: str, typed_skill: str) -> CheckDie:
    one = in_play(adventurer(run.work, player_named(run.work.cast, name)))
    try:
        skill = one.sheet.skill(typed_skill)
    except Objection as objection:
        raise Objection("which_skill", whose=one.member.name, **objection.sentence.values) from None
    bonus = one.sheet.bonus_on(skill)
    return CheckDie(character_id=one.member.id, skill=skill.name, sides=skill.sides, bonus=bonus, faces=[])


def _withdraw_earlier(run: CommandRun, character_ids: set[int]) -> None:
    for row in open_checks(run.work.session):
        shared = [run.work.cast[die.character_id] for die in row.dice if die.character_id in character_ids]
        if shared and row.thread_id == run.setting.thread_id:
            if any(row in post.rows for post in run.posts):
                raise Objection("one_check", who=shared[0])
            _withdraw(run, row)


def _withdraw(run: CommandRun, row: SceneCheck) -> None:
    row.stage = CheckStage.CANCELLED
    _post(run, row).lines.append(run.say("withdrawn", check=check_of(run.work.cast, row)))


def _roller(run: CommandRun, command: Command) -> Member | None:
    """Return who rolls, or None where the MC is only telling somebody else to roll."""
    first, _, name = command.name.partition(" ")
    is_for = first.lower() == "for"
    if run.speaker.is_player:
        if is_for and exactly(run.work.cast.players, name) not in (None, run.speaker):
            raise Objection("roll_for_another")
        return run.speaker
    if is_for:
        return player_named(run.work.cast, name)
    if command.words or run.posts:
        return None
    raise Unrelated("roll_for_whom")


def _check_for(run: CommandRun, member: Member) -> SceneCheck:
    """Return their latest check in this thread, or else their only open one, as some apps break threads."""
    session, thread_id = run.work.session, run.setting.thread_id
    if thread_id and (here := latest_check(session, member.id, thread_id)):
        return here
    candidates = open_checks(session, member.id)
    if len(candidates) > 1:
        raise Objection("several_checks", who=member)
    if candidates:
        return candidates[0]
    found = None if run.setting.in_a_scene else latest_check(session, member.id, None)
    if found is None:
        raise Unrelated("no_check", who=member)
    return found


def _post(run: CommandRun, row: SceneCheck) -> Post:
    cast = run.work.cast
    rollers = [cast[die.character_id] for die in row.dice]
    post = run.post(run.say("check_subject", rollers=rollers), rollers, row)
    post.awaited[row.id] = check_of(cast, row).waiting_for if row.stage is CheckStage.OPEN else []
    return post
