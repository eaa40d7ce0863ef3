"""The MC's commands about sheets."""

from dataclasses import replace

from gateway.rulesets.pangolune.characters import Adventurer, adventurer, player_named, save
from gateway.rulesets.pangolune.command_run import CommandRun
from gateway.store.tables.pangolune import Approval
from rules.pangolune.commands import Command
from rules.pangolune.grammar import read_trait
from rules.pangolune.names import Objection, Unrelated
from rules.pangolune.sheet import Trait


def approve(run: CommandRun, command: Command) -> None:
    about = run.setting.about
    one = adventurer(run.work, about) if about and not command.words else _named(run, command)
    if one.approved:
        raise Objection("approved_already", who=one.member)
    if one.sheet.lacks:
        raise Objection("sheet_lacks", who=one.member, lacks=one.sheet.lacks)
    _give_verdict(run, replace(one, approval=Approval.APPROVED, changes_asked=""))


def revise(run: CommandRun, command: Command) -> None:
    try:
        one, changes = _named(run, command), command.detail
    except Unrelated:
        if run.setting.about is None:
            raise
        one, changes = adventurer(run.work, run.setting.about), command.whole
    _give_verdict(run, replace(one, approval=Approval.SENT_BACK, changes_asked=changes))


def grant(run: CommandRun, command: Command) -> None:
    one = in_play(_named(run, command))
    sheet = one.sheet.granted(read_trait(command.detail))
    save(run.work, replace(one, sheet=sheet))
    _announce(run, one, "gains", sheet.traits[-1])


def revoke(run: CommandRun, command: Command) -> None:
    one = _named(run, command)
    trait = one.sheet.trait(command.detail)
    save(run.work, replace(one, sheet=one.sheet.without(trait)))
    _announce(run, one, "loses", trait)


def knife(run: CommandRun, command: Command) -> None:
    one = in_play(_named(run, command))
    sheet = one.sheet.with_knife(one.sheet.knife(command.detail), come_up=True)
    save(run.work, replace(one, sheet=sheet))
    run.asides.append(run.say("knife_noted", who=one.member, sheet=sheet))


def in_play(one: Adventurer) -> Adventurer:
    if one.approved:
        return one
    if one.sheet.lacks:
        raise Objection("unfinished", who=one.member)
    raise Objection("unapproved", who=one.member)


def _named(run: CommandRun, command: Command) -> Adventurer:
    return adventurer(run.work, player_named(run.work.cast, command.name))


def _give_verdict(run: CommandRun, one: Adventurer) -> None:
    save(run.work, one)
    run.verdicts.append(one)


def _announce(run: CommandRun, one: Adventurer, news: str, trait: Trait) -> None:
    post = run.post(run.say("sheet_subject", who=one.member), [one.member])
    post.lines.append(run.say(news, who=one.member, trait=trait))
