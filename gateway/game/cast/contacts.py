"""Who may write to whom, and Control's changes to that. Contact is one-way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import chain

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.store import cast, letters
from gateway.store.cast import unlocked_for
from gateway.store.tables.cast import Meeting

Pair = tuple[Member, Member]


def known_from_the_start(work: Work, one: Member, other: Member) -> bool:
    """Say whether they need no meeting, because of a shared region, an open group or the debrief."""
    if _knows_everybody(work, one) or one.id == other.id or other.is_staff:
        return True
    if any(other in group.members for group in work.cast.open_groups_of(one)):
        return True
    return one.region is not None and one.region == other.region and not other.secret


def _knows_everybody(work: Work, member: Member) -> bool:
    return not work.game.ruleset.contact_locks or work.cast.debriefed or not member.is_player


def unmet(work: Work, pairs: Iterable[Pair]) -> list[Pair]:
    """Return the pairs in which the first may not write to the second."""
    foreign = [pair for pair in dict.fromkeys(pairs) if not known_from_the_start(work, *pair)]
    if not foreign:
        return []
    unlocked = cast.unlocked_for(work.session, {one.id for one, _ in foreign})
    return [(one, other) for one, other in foreign if (one.id, other.id) not in unlocked]


def knows(work: Work, one: Member, other: Member) -> bool:
    return not unmet(work, [(one, other)])


def contacts_of(work: Work, member: Member) -> list[Member]:
    """Return those whom a player can write to. The dead stay listed, as a death may be a secret."""
    return contacts_of_each(work, [member])[member.id]


def contacts_of_each(work: Work, members: Sequence[Member]) -> dict[int, list[Member]]:
    """Return these members' contacts by character id, in one query, and without trying every pair."""
    everybody = work.cast.members
    met: dict[int, list[Member]] = defaultdict(list)
    for one_id, other_id in unlocked_for(work.session, [member.id for member in members]):
        met[one_id].append(everybody[other_id])
    regions: dict[str | None, list[Member]] = defaultdict(list)
    for each in everybody.values():
        regions[each.region].append(each)

    def contacts(member: Member) -> list[Member]:
        groups = (group.members for group in work.cast.open_groups_of(member))
        near = (
            everybody.values() if _knows_everybody(work, member) else chain(regions[member.region], *groups)
        )
        known = {*met[member.id], *(other for other in near if known_from_the_start(work, member, other))}
        characters = [other for other in known if other.id != member.id and not other.is_staff]
        return sorted(characters, key=lambda other: (other.name.casefold(), other.id))

    return {member.id: contacts(member) for member in members}


def unlock(work: Work, pairs: Iterable[Pair], how: Meeting) -> list[Pair]:
    """Let the first of each pair write to the second, and return the pairs that are new."""
    new = unmet(work, pairs)
    if new:
        cast.add_contacts(work.session, ((one.id, other.id) for one, other in new), how, work.now)
        turn = work.turn
        letters.mark_for_recheck(work.session, {one.id for one, _ in new}, "contact", turn)
    return new


def lock(work: Work, one: Member, other: Member) -> None:
    if known_from_the_start(work, one, other):
        why = "from the start, through an open group or since the debrief"
        raise Refusal(f"{one.name} has known {other.name} {why}, so that contact cannot be locked.")
    cast.remove_contact(work.session, one.id, other.id)


class Tie(StrEnum):
    SELF = "self"
    START = "start"
    MET = "met"
    UNMET = "unmet"


def ties(work: Work, players: Sequence[Member], others: Sequence[Member]) -> dict[Member, dict[Member, Tie]]:
    unlocked = unlocked_for(work.session, [player.id for player in players])

    def tie(one: Member, other: Member) -> Tie:
        if one.id == other.id:
            return Tie.SELF
        if known_from_the_start(work, one, other):
            return Tie.START
        return Tie.MET if (one.id, other.id) in unlocked else Tie.UNMET

    return {player: {other: tie(player, other) for other in others} for player in players}


def characters(work: Work) -> list[Member]:
    """Return the players and NPCs who are in the game, by region."""
    living = (member for member in work.cast.members.values() if member.active and not member.is_staff)
    return sorted(living, key=lambda m: (m.region is None, m.region, not m.is_player, m.name.casefold()))


def introduce(work: Work, one: Member, other: Member, *, both_ways: bool) -> None:
    """Unlock a contact. Nobody is mailed, but a letter held this turn for want of it goes out."""
    if not one.is_player or other.is_staff or one.id == other.id:
        raise Refusal("A contact is between a player and another player or an NPC.")
    if gone := [member.name for member in (one, other) if not member.active]:
        raise Refusal(f"{gone[0]} is no longer in the game.")
    pairs = [(one, other), (other, one)] if both_ways else [(one, other)]
    for writer, reader in unlock(work, pairs, Meeting.CONTROL):
        work.audit(f"Let {writer.name} write to {reader.name}.")


def part(work: Work, one: Member, other: Member) -> None:
    if knows(work, one, other):
        lock(work, one, other)
        work.audit(f"Stopped {one.name} writing to {other.name}.")
