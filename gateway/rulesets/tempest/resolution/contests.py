"""Actions that bear on one another: contests, partners and look-alikes. No player sees these links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum

from gateway.errors import Refusal
from gateway.game.work import Work
from gateway.rulesets.tempest.resolution.actions import DeskEntry, write_draft
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.store.tables.cast import Standing
from gateway.store.tables.tempest_turns import Turn
from gateway.store.tempest_orders import load_outlines
from gateway.store.tempest_turns import rival_ids
from rules.phrases import listed
from rules.tempest.contests import Likenesses, Rival, judge, roll_off
from rules.tempest.names import plain


class Placing(StrEnum):
    WAITING = "contest"
    WON = "won"
    LOST = "lost"
    NO_WINNER = "no winner"


def link_contest(work: Work, turn: int, action_ids: Sequence[int]) -> None:
    """Make these Actions rivals, of each other and of any rivals that they have. No die is rerolled."""
    turn_view = current_view(work, turn)
    if len(set(action_ids)) < 2 or not set(action_ids) <= turn_view.by_action.keys():
        raise Refusal("A contest needs at least two Actions of this turn.")
    joined = {turn_view.by_action[action_id].contest for action_id in action_ids} - {None}
    rivals = [
        entry
        for action_id, entry in turn_view.by_action.items()
        if action_id in action_ids or entry.contest in joined
    ]
    if len({entry.member.id for entry in rivals}) < len(rivals):
        raise Refusal("A character cannot be their own rival: link one Action of each.")
    number = 1 + max(entry.contest or 0 for entry in turn_view.entries)
    work.audit(f"Linked {listed(entry.label for entry in rivals)} of turn {turn} as a contest.")
    with changing_contests(work, turn):
        for entry in rivals:
            turn_view.row_for(entry).contest = number


def leave_contest(work: Work, turn: int, action_id: int) -> None:
    entry = current_view(work, turn).by_action.get(action_id)
    if entry and entry.row and entry.contest:
        work.audit(f"Took {entry.label} of turn {turn} out of its contest.")
        with changing_contests(work, turn):
            entry.row.contest = None


@contextmanager
def changing_contests(
    work: Work, turn: int, *, saving: DeskEntry | None = None, at_stake: bool = True
) -> Iterator[list[DeskEntry]]:
    """Wrap a change that may alter who wins, and reopen each outcome that was written for another result.

    The list that it yields is filled afterwards with the reopened entries that had been done. `saving` is
    never reopened, since its writer is making the change.
    A caller who knows that no contest is `at_stake` is spared two readings of the whole turn.
    """
    if not at_stake:
        yield []
        return
    before = placings(current_view(work, turn))
    reopened: list[DeskEntry] = []
    yield reopened
    work.session.flush()
    turn_view = current_view(work, turn)
    _roll_off(turn_view)
    after = placings(turn_view)
    for action_id, entry in turn_view.by_action.items():
        is_being_saved = saving and saving.action and saving.action.id == action_id
        if before.get(action_id) != after.get(action_id) and not is_being_saved:
            reopen(turn_view, entry)
            if entry.draft.done:
                work.audit(f"Reopened {entry.label} of turn {turn}, as its contest changed.")
                reopened.append(entry)


def reopen(turn_view: TurnView, entry: DeskEntry) -> None:
    """Make the entry a draft again. Its new version also turns away a page that was opened before."""
    row = turn_view.row_for(entry)
    row.drafted_for = row.drafted_for if row.version else entry.orders_mark
    row.version += 1
    row.draft = write_draft(replace(entry.draft, done=False))


def news_of_reopening(reopened: Sequence[DeskEntry]) -> str:
    labels = listed(entry.label for entry in reopened) if reopened else ""
    return labels and f"The contest has changed, so this reopens {labels}."


def _roll_off(turn_view: TurnView) -> None:
    """Roll and keep the tie-break dice of every contest that has come down to them."""
    for linked in turn_view.contests.values() if turn_view.rules.dice else ():
        if (contenders := _contenders(linked)) and not any(entry.to_roll for entry in contenders):
            rolled = roll_off(_rivals(contenders), turn_view.work.game.dice)
            for entry, rival in zip(contenders, rolled, strict=True):
                turn_view.row_for(entry).roll_offs = list(rival.roll_offs)


def placings(turn_view: TurnView) -> dict[int, Placing]:
    """Return how each Action that is in a contest stands, by its ID."""
    found = {}
    for linked in turn_view.contests.values():
        winner, _ = contest_result(turn_view, linked[0])
        undecided = Placing.WAITING if any(not e.rolled for e in _contenders(linked)) else Placing.NO_WINNER
        for entry in linked:
            if entry.action:
                decided = Placing.WON if entry is winner else Placing.LOST
                found[entry.action.id] = decided if winner else undecided
    return found


def contest_result(turn_view: TurnView, entry: DeskEntry) -> tuple[DeskEntry | None, str]:
    """Return the winner of the entry's contest, if it has one yet, and why. Only Control may see this."""
    linked = turn_view.contests.get(entry.contest or 0)
    if not linked:
        return None, ""
    contenders = _contenders(linked)
    if not contenders:
        return None, "Nobody wins, as no rival can succeed."
    if not turn_view.rules.dice:
        return None, "Control decides between the rivals."
    if waiting := [rival.member.name for rival in contenders if rival.to_roll]:
        return None, f"The contest waits for the dice of {listed(waiting)}."
    standings = judge(_rivals(contenders))
    if turn_view.rules.counts_successes and not any(rival.successes for rival in contenders):
        leaders = listed(contenders[place].member.name for place in standings.leaders)
        return None, f"No rival has a success, so Control decides. The tie-break favours {leaders}."
    return None if standings.winner is None else contenders[standings.winner], standings.explanation


def partners_of(turn_view: TurnView, entry: DeskEntry) -> list[DeskEntry]:
    """Return the other Actions of a shared plan. Each names, or is named by, a character already in it."""
    team = [entry]
    for known in team:
        for member in turn_view.players:
            named = _names(known, member.id)
            theirs = turn_view.orders.get(member.id)
            naming = theirs and any(known.member.id in action.partner_ids for action in theirs.actions)
            if (named or naming) and all(member.id != each.member.id for each in team):
                match = _counterpart(turn_view.of(member), known)
                # A one-sided mention belongs with just one of the named character's Actions.
                if match and (named or _counterpart(turn_view.of(known.member), match) is known):
                    team.append(match)
    return team[1:]


def _names(entry: DeskEntry, character_id: int) -> bool:
    return bool(entry.action and character_id in entry.action.partner_ids)


def _counterpart(candidates: Sequence[DeskEntry], known: DeskEntry) -> DeskEntry | None:
    """Pick the partner's Action that names this character back, or failing that, shares a partner."""
    words = set(plain(known.title).split())
    shared = {known.member.id, *(known.action.partner_ids if known.action else ())}
    fitting = [each for each in candidates if any(_names(each, who) for who in shared) and not each.rejected]
    return max(
        fitting,
        key=lambda each: (_names(each, known.member.id), len(words & set(plain(each.title).split()))),
        default=None,
    )


def _contenders(linked: Sequence[DeskEntry]) -> list[DeskEntry]:
    return [entry for entry in linked if not entry.overruled]


def _rivals(entries: Sequence[DeskEntry]) -> list[Rival]:
    return [
        Rival(each.member.name, each.dice, tuple(each.row.roll_offs if each.row else ())) for each in entries
    ]


class RelatedActions:
    def __init__(self, work: Work, turn: Turn) -> None:
        self._work, self._turn = work, turn
        members = work.cast.members
        # Each Action with its owner's ID, by name. They have no dice.
        self.actions = sorted(
            (each for each in load_outlines(work.session, turn.number) if self._is_resolved(each[0])),
            key=lambda each: members[each[0]].name.casefold(),
        )
        self.likenesses = Likenesses(self.actions, {m.id: m.name for m in members.values() if not m.is_staff})

    def turn_view_around(self, character_id: int) -> TurnView:
        """Return a view of one character's part, with those of their partners, rivals and look-alikes."""
        owners = {action.id: owner for owner, action in self.actions}
        own = [action_id for action_id, owner in owners.items() if owner == character_id]
        alike = {owners[other] for action_id in own for other in self.likenesses.of(action_id)}
        rivals = rival_ids(self._work.session, self._turn.number, character_id)
        return TurnView(self._work, self._turn, only=alike | self._team(character_id) | rivals)

    def _is_resolved(self, owner: int) -> bool:
        member = self._work.cast[owner]
        return bool(self._turn.released_at) or (member.is_player and member.standing is not Standing.DEPARTED)

    def _team(self, character_id: int) -> set[int]:
        """Return the character, and everyone joined to them by a chain of With lines."""
        joined: dict[int, set[int]] = defaultdict(set)
        for owner, action in self.actions:
            for partner in action.partner_ids:
                joined[owner].add(partner)
                joined[partner].add(owner)
        team: set[int] = set()
        newcomers = {character_id}
        while newcomers:
            team |= newcomers
            newcomers = {other for each in newcomers for other in joined[each]} - team
        return team
