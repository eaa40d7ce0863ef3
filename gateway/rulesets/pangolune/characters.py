"""The party: finding its members by name, and keeping their sheets."""

from dataclasses import asdict, dataclass

from gateway.game.cast.members import Cast, Member
from gateway.game.work import Work
from gateway.store.pangolune import all_sheets
from gateway.store.tables.cast import Role
from gateway.store.tables.pangolune import Approval, PartySheet
from rules.pangolune.names import Unrelated, pick, same_name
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


def masters(cast: Cast) -> list[Member]:
    """The Master of Ceremonies is the cast's Game Control."""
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
