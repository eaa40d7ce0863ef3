"""Carrying out a letter's commands, all in order or none, and sending the mail that they call for."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from gateway.game.cast.members import Member
from gateway.game.notice_types import Nature, Notice, Topic
from gateway.game.outbox.notices import send
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.subjects import bare_subject
from gateway.rulesets.pangolune import checks, combat, sheets
from gateway.rulesets.pangolune.command_run import CommandRun, Post, Setting
from gateway.rulesets.pangolune.sheets import adventurer, lacks_in_words, masters
from gateway.store.cast import rehearsal
from gateway.store.tables.cast import Character
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind, Letter, Thread
from gateway.store.tables.outbox import Urgency
from rules.pangolune.commands import FOR_PLAYERS, LONGEST_COMMAND, MOST_COMMANDS, Command, Verb
from rules.pangolune.names import Objection, Postponed, Unrelated
from rules.phrases import listed

HANDLERS: dict[Verb, Callable[[CommandRun, Command], None]] = {
    Verb.APPROVE: sheets.approve,
    Verb.REVISE: sheets.revise,
    Verb.GRANT: sheets.grant,
    Verb.REVOKE: sheets.revoke,
    Verb.KNIFE: sheets.knife,
    Verb.CHECK: checks.set_check,
    Verb.ROLL: checks.roll,
    Verb.CANCEL_CHECK: checks.cancel_check,
    Verb.COMBAT: combat.open_combat,
    Verb.ATTACK: combat.attack,
    Verb.READY: combat.ready,
    Verb.DISENGAGE: combat.disengage,
    Verb.PASS: combat.pass_move,
    Verb.COST: combat.cost,
    Verb.TEMPO: combat.tempo,
    Verb.TRIGGER: combat.trigger,
    Verb.CONDITION: combat.condition,
    Verb.CLEAR: combat.clear,
    Verb.OUT: combat.out,
    Verb.END_COMBAT: combat.end_combat,
}


@dataclass(frozen=True)
class Fault:
    line: str
    why: str
    stops_letter: bool = True


def rehearse(work: Work, speaker: Member, setting: Setting, commands: Sequence[Command]) -> list[Fault]:
    """Return all that is wrong with the commands. It changes nothing, and throws none of the game's dice."""
    with rehearsal(work.session):
        return _carry_out(CommandRun(work, random.Random(0), speaker, setting), commands)


def perform(work: Work, speaker: Member, setting: Setting, commands: Sequence[Command]) -> CommandRun:
    """Carry out commands that have just been rehearsed without a fault, and announce them."""
    run = CommandRun(work, work.game.dice, speaker, setting)
    _carry_out(run, commands)
    announce(run)
    return run


def _carry_out(run: CommandRun, commands: Sequence[Command]) -> list[Fault]:
    if len(commands) > MOST_COMMANDS:
        return [Fault(str(commands[-1])[:80], run.say("too_many_commands", most=MOST_COMMANDS))]
    faults = []
    for command in commands:
        try:
            _admit(run.speaker, command)
            HANDLERS[command.verb](run, command)
        except Objection as objection:
            if not (command.tentative and isinstance(objection, Unrelated)):
                stops_letter = not (command.spoken or isinstance(objection, Postponed))
                why = run.work.say(objection.sentence)
                faults.append(Fault(str(command)[:LONGEST_COMMAND], why, stops_letter))
    return faults


def _admit(speaker: Member, command: Command) -> None:
    if not speaker.is_control and not (speaker.is_player and command.verb in FOR_PLAYERS):
        raise Unrelated("only_the_mc", verb=command.verb)
    if len(command.words) > LONGEST_COMMAND:
        raise Unrelated("long_command", most=LONGEST_COMMAND)


# Any more urgent, and a roll would overtake the letter that asked for it.
IN_TURN = Urgency.LETTER
CHARACTER, SCENE_LETTER = Topic(Character), Topic(Letter)
WELCOME = Notice("pangolune/welcome", Kind.RULING, nature=Nature.WELCOME)
SHEET = Notice("pangolune/sheet", Kind.RULING)
FOR_APPROVAL = Notice("pangolune/for_approval", Kind.RULING, CHARACTER)
SCENE = Notice("pangolune/scene", Kind.RULING, urgency=IN_TURN, nature=Nature.STORY)
ASIDE = Notice("pangolune/aside", Kind.RULING, SCENE_LETTER, IN_TURN)
REFUSED = Notice("pangolune/refused", Kind.RULING, SCENE_LETTER, IN_TURN)
STATUS = Notice("pangolune/status", Kind.RULING)
HELP = Notice("pangolune/help", Kind.RULING)


def sheet_values(work: Work, player: Member, fault: str = "") -> dict[str, object]:
    """Return the values for the mail that shows a player their sheet, with what it lacks put into words."""
    one = adventurer(work, player)
    sheet = vars(one.sheet) | {"skills": one.sheet.skills, "lacks": lacks_in_words(work, one.sheet)}
    return {"one": vars(one) | {"approved": one.approved, "sheet": sheet}, "fault": fault}


def announce(run: CommandRun) -> None:
    """Mail the players what happened."""
    for player in run.verdicts:
        send(run.work, SHEET, sheet_values(run.work, player), [player], urgency=IN_TURN)
    for post in run.posts:
        run.announcement = _send_post(run.work, post)


def tell_aside(
    work: Work, submission: Submission, lines: Sequence[str], scene: Letter | None, unsent: str = ""
) -> None:
    values = {"lines": lines, "scene": bare_subject(scene.subject) if scene else "", "unsent": unsent}
    _answer(work, ASIDE, values, submission, scene)


def refuse(
    work: Work, submission: Submission, faults: Sequence[Fault], scene: Letter | None, *, relayed: bool
) -> Outcome:
    values = {"faults": faults, "relayed": relayed, "written": submission.mail.new_text}
    _answer(work, REFUSED, values, submission, scene)
    return Outcome(Fate.ANSWERED, f"Sent back: {faults[0].why}")


def _answer(
    work: Work, notice: Notice, values: Mapping[str, object], submission: Submission, scene: Letter | None
) -> None:
    about_id = scene.id if scene else None
    send(work, notice, values, [submission.writer], answering=submission, about_id=about_id)


def _send_post(work: Work, post: Post) -> Letter:
    awaited = listed(name for names in post.awaited.values() for name in names)
    title = f"Re: {bare_subject(post.after.subject)}" if post.after else post.title
    values = {"title": title, "lines": post.lines, "awaited": awaited, "combat": post.combat}
    readers = sorted((member for member in post.readers if member.active), key=lambda member: member.id)
    to, copy_to = (readers, masters(work.cast)) if readers else (masters(work.cast), [])
    letter = send(work, SCENE, values, to, after=post.after, copy_to=copy_to)
    # One that starts a thread starts a scene, which the replies must be able to join.
    work.session.get_one(Thread, letter.thread_id).kind = Kind.LETTER
    for row in post.rows:
        row.thread_id, row.letter_id = letter.thread_id, letter.id
    return letter
