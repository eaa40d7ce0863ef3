"""The party's sheets: keeping them, finding their owners by name, and the MC's commands about them."""

from dataclasses import asdict, dataclass, replace

from gateway.game.cast.members import Cast, Member
from gateway.game.work import Work
from gateway.rulesets.pangolune.command_run import CommandRun
from gateway.store.pangolune import all_sheets
from gateway.store.tables.cast import Role
from gateway.store.tables.pangolune import Approval, PartySheet
from rules.pangolune.commands import Command
from rules.pangolune.grammar import read_trait
from rules.pangolune.names import Objection, Unrelated, pick, same_name
from rules.pangolune.sheet import Knife, Sheet, Trait


@dataclass(frozen=True)
class Adventurer:
    member: Member
    sheet: Sheet
    approval: Approval
    changes_asked: str = ""

    @property
    def approved(self) -> bool:
        return self.approval is Approval.APPROVED


def whole_party(work: Work) -> list[Adventurer]:
    rows = all_sheets(work.session)
    return [_adventurer(member, rows.get(member.id)) for member in work.cast.players]


def adventurer(work: Work, member: Member) -> Adventurer:
    return _adventurer(member, work.session.get(PartySheet, member.id))


def save(work: Work, one: Adventurer) -> None:
    work.session.merge(
        PartySheet(
            character_id=one.member.id,
            approval=one.approval,
            d12=one.sheet.d12,
            d6=one.sheet.d6,
            knives=[asdict(knife) for knife in one.sheet.knives],
            traits=[asdict(trait) for trait in one.sheet.traits],
            changes_asked=one.changes_asked,
        )
    )


def lacks_in_words(work: Work, sheet: Sheet) -> list[str]:
    return [work.sentence("pangolune/lacking", what=what) for what in sheet.lacks]


def masters(cast: Cast) -> list[Member]:
    """Return the Masters of Ceremonies, who are the cast's Game Control."""
    return cast.with_role(Role.GAME_CONTROL)


def exactly(members: list[Member], typed: str) -> Member | None:
    """Find a member by handle, address, full name or first name, with no allowance for typos."""
    by_handle = [one for one in members if typed.lower().lstrip("@") in (one.handle, one.address)]
    by_name = [one for one in members if same_name(typed, one.name)]
    by_first_name = [one for one in members if same_name(typed, one.name.partition(" ")[0])]
    found = by_handle or by_name or by_first_name
    return found[0] if len(found) == 1 else None


def player_named(cast: Cast, typed: str) -> Member:
    players = cast.players
    close = pick(typed, (one.name for one in players)) or pick(typed, (one.handle for one in players))
    if found := exactly(players, typed) or (close and exactly(players, close)):
        return found
    raise Unrelated("which_character", typed=typed, party=players)


def _adventurer(member: Member, row: PartySheet | None) -> Adventurer:
    if row is None:
        return Adventurer(member, Sheet(), Approval.UNFINISHED)
    knives = tuple(Knife(**fields) for fields in row.knives)
    traits = tuple(Trait(**fields) for fields in row.traits)
    return Adventurer(member, Sheet(row.d12, row.d6, knives, traits), row.approval, row.changes_asked)


def approve(run: CommandRun, command: Command) -> None:
    about = run.setting.about
    one = adventurer(run.work, about) if about and not command.words else _named(run, command)
    if one.approved:
        raise Objection("approved_already", who=one.member)
    if one.sheet.lacks:
        raise Objection("sheet_lacks", who=one.member, lacks=lacks_in_words(run.work, one.sheet))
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
    run.verdicts[one.member] = one.approval


def _announce(run: CommandRun, one: Adventurer, news: str, trait: Trait) -> None:
    post = run.post(run.say("sheet_subject", who=one.member), [one.member])
    post.lines.append(run.say(news, who=one.member, trait=trait))
