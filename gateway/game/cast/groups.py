"""Addresses that stand for several characters: a group, a region's players, and everyone.

Staff may write to any of them, and a player only to an open group of their own. To a player, every other
is an address that does not exist.
"""

from gateway.errors import Refusal
from gateway.game.cast.members import EVERYONE, Cast, Group, Member, handle_for
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.cast import GameState


def find(work: Work, handle: str) -> Group | None:
    """Return the group at this address. If a character has the same address, it is theirs."""
    cast = work.cast
    if cast.find(handle):
        return None
    if handle in cast.groups:
        return cast.groups[handle]
    # Where all know one another there is nobody to hide, and a reply may as well reach the whole table.
    is_open = not work.game.ruleset.contact_locks
    if handle == EVERYONE:
        return Group("Everyone", handle, tuple(cast.players), is_open)
    regions = [region for region in cast.regions if handle_for(region) == handle]
    if len(regions) != 1:
        return None
    players = tuple(player for player in cast.players if player.region == regions[0])
    return Group(regions[0], handle, players, is_open)


def every(work: Work) -> list[Group]:
    """Return every group that staff can write to."""
    handles = dict.fromkeys([EVERYONE, *map(handle_for, work.cast.regions), *work.cast.groups])
    return [group for handle in handles if (group := find(work, handle)) and group.active]


def find_for(work: Work, writer: Member, handle: str) -> Group | None:
    """Return the group at this address, if the writer may write to it."""
    if writer.is_staff:
        return find(work, handle)
    return next((group for group in addresses_for(work, writer) if group.handle == handle), None)


def addresses_for(work: Work, player: Member) -> list[Group]:
    """Return the groups that a player may know of and write to."""
    return [group for group in work.cast.open_groups_of(player) if find(work, group.handle)]


def hides_its_members(work: Work, handle: str) -> bool:
    """Say whether a letter's group address is secret. A group that has since gone counts as secret."""
    group = find(work, handle)
    return not (group and group.open)


def set_open(work: Work, handle: str, is_open: bool) -> Group:
    """Open a group or make it secret. Nobody is mailed: members find an open one among their contacts."""
    before = work.cast
    group = before.groups.get(handle)
    if group is None:
        raise Refusal("There is no such group any more.")
    if group.open != is_open:
        state = work.session.get_one(GameState, 1)
        state.open_groups = sorted({*state.open_groups} ^ {handle})
        after_change(work, before)
        work.audit(f"Opened the group {group.name}." if is_open else f"Made the group {group.name} secret.")
    return work.cast.groups[handle]


def after_change(work: Work, before: Cast) -> None:
    """Check and follow up any change to who is in which group."""
    cast = work.cast
    for handle, group in cast.groups.items():
        # An older release let them share one, and such a game must stay editable.
        if (owner := cast.find(handle)) and not (handle in before.groups and before.find(handle)):
            raise Refusal(f"The group {group.name} and {owner.name} would have the same address. Rename one.")
    # A group that has emptied is gone, and a new one of that name starts secret.
    if any(group.open and handle not in cast.groups for handle, group in before.groups.items()):
        state = work.session.get_one(GameState, 1)
        state.open_groups = [handle for handle in state.open_groups if handle in cast.groups]
    changed = [
        group for group in cast.groups.values() if group.open and group != before.groups.get(group.handle)
    ]
    if introduced := {member.id for group in changed for member in group.members}:
        letters.mark_for_recheck(work.session, introduced, "contact", work.turn)
