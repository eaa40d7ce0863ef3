"""Judging a contest among any number of rivals, and suggesting the Actions that may be one.

At each step of the judging only those still level go on to the next. A likeness between two Actions may be a
shared plan, or a contest that neither player knows of.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from rules.phrases import listed
from rules.tempest.names import plain
from rules.tempest.orders import Action
from rules.tempest.scoring import Die, DieType, Scoring, number_in_words, score, successes_in_words

_TRUMPS = (DieType.TRAIT, DieType.ARCANE, DieType.EFFORT)  # Weakest first.


class Step(StrEnum):
    WALKOVER = "walkover"
    SUCCESSES = "successes"
    HIGHEST_FACE = "highest face"
    DIE_TYPE = "type of the highest die"
    EFFORT = "Effort spent"
    ROLL_OFF = "roll-off"


@dataclass(frozen=True)
class Rival:
    name: str
    dice: tuple[Die, ...]
    # The tie-break dice rolled so far. They are kept, so that linking again rerolls nothing.
    roll_offs: tuple[int, ...] = ()

    @property
    def best(self) -> Die:
        contending = (die for die in self.dice if die.type is not DieType.INJURY)
        return max(contending, key=lambda die: (die.face, _TRUMPS.index(die.type)))

    @property
    def counts_successes(self) -> bool:
        return self.best.rules.scoring is Scoring.LOWEST_POINT

    @property
    def effort(self) -> int:
        return sum(die.type is DieType.EFFORT for die in self.dice)


@dataclass(frozen=True)
class Standings:
    # Places in the list of rivals: the winner alone, or those who have a tie-break die to roll.
    leaders: tuple[int, ...]
    step: Step
    explanation: str

    @property
    def winner(self) -> int | None:
        return self.leaders[0] if len(self.leaders) == 1 else None


_CHAIN: dict[Step, Callable[[Rival], int]] = {
    Step.SUCCESSES: lambda rival: score(rival.dice).successes if rival.counts_successes else 0,
    Step.HIGHEST_FACE: lambda rival: rival.best.face,
    Step.DIE_TYPE: lambda rival: _TRUMPS.index(rival.best.type),
    Step.EFFORT: lambda rival: rival.effort,
}


def judge(rivals: Sequence[Rival]) -> Standings:
    level = tuple(range(len(rivals)))
    if len(rivals) == 1:
        return Standings(level, Step.WALKOVER, f"{rivals[0].name} wins, as no rival can succeed.")
    for step, measure in _CHAIN.items():
        before, level = level, _highest({place: measure(rivals[place]) for place in level})
        if len(level) == 1:
            others = [rivals[place] for place in before if place not in level]
            return Standings(level, step, _explain(step, rivals[level[0]], others))

    names = listed(rivals[place].name for place in level)
    tied = f"{names} are level on {'successes, ' if rivals[0].counts_successes else ''}highest die and Effort"
    throw = 0
    while all(len(rivals[place].roll_offs) > throw for place in level):
        faces = {place: rivals[place].roll_offs[throw] for place in level}
        level = _highest(faces)
        if len(level) == 1:
            beaten = listed(str(face) for place, face in faces.items() if place not in level)
            won = f"{rivals[level[0]].name} wins the roll-off, {faces[level[0]]} against {beaten}"
            return Standings(level, Step.ROLL_OFF, f"{tied}, and {won}.")
        throw += 1
    return Standings(level, Step.ROLL_OFF, f"{tied}, so it goes to a roll-off.")


def roll_off(rivals: Sequence[Rival], dice: random.Random) -> list[Rival]:
    """Return the same rivals, with as many more tie-break dice as it takes to find a winner."""
    rolled = list(rivals)
    while (standings := judge(rolled)).winner is None:
        fewest = min(len(rolled[place].roll_offs) for place in standings.leaders)
        for place in standings.leaders:
            if len(rolled[place].roll_offs) == fewest:
                faces = (*rolled[place].roll_offs, dice.randint(1, rolled[place].best.rules.sides))
                rolled[place] = replace(rolled[place], roll_offs=faces)
    return rolled


def _highest(measures: dict[int, int]) -> tuple[int, ...]:
    top = max(measures.values())
    return tuple(place for place, measure in measures.items() if measure == top)


def _explain(step: Step, winner: Rival, others: Sequence[Rival]) -> str:
    measure = _CHAIN[step]
    second = max(others, key=measure)
    successes = successes_in_words(score(winner.dice).successes)
    if step is Step.SUCCESSES:
        theirs = number_in_words(measure(second)) if measure(second) else "none"
        return f"{winner.name} wins, with {successes} against {second.name}’s {theirs}."
    names = listed(rival.name for rival in (winner, *others))
    tied = f"{names} are level on {successes} and" if winner.counts_successes else f"{names} are level on"
    if step is Step.HIGHEST_FACE:
        won = f"{winner.name} wins on the highest die, {measure(winner)} against {measure(second)}."
        return f"{names} are level on {successes}, and {won}" if winner.counts_successes else won
    tied += f" a highest die of {winner.best.face}"
    if step is Step.DIE_TYPE:
        return f"{tied}, and {winner.name} wins as {winner.best.type.label} trumps {second.best.type.label}."
    return f"{tied}, and {winner.name} wins on Effort spent, {winner.effort} against {second.effort}."


MOST_SUGGESTIONS = 6
# A title word that more Actions than this share is a habit of speech, not a target.
COMMON = 6
_SMALL_WORDS = frozenset(
    """about action after again against around ask before find for from get have help into investigate learn
    look make more new off our out over search some speak take talk that the their them this try visit what
    who will with and explore""".split()  # noqa: SIM905
)


class Likenesses:
    """An index of a turn's Actions by what they have in common."""

    def __init__(self, actions: Sequence[tuple[int, Action]], names: Mapping[int, str]) -> None:
        """`actions` pairs each Action with its owner's ID. `names` has everyone who could be a target."""
        self._owners = {action.id: owner for owner, action in actions}
        spellings = _spellings(names)
        self._marks = {action.id: dict(_marks(owner, action, names, spellings)) for owner, action in actions}
        self._sharing: dict[str, list[int]] = defaultdict(list)
        for action_id, marks in self._marks.items():
            for mark in marks:
                self._sharing[mark].append(action_id)

    def of(self, action_id: int) -> dict[int, tuple[str, ...]]:
        """Return the reasons why other characters' Actions are like this one, by ID, the likeliest first."""
        reasons: dict[int, list[str]] = defaultdict(list)
        weight: dict[int, float] = defaultdict(float)
        for mark, reason in self._marks[action_id].items():
            sharing = self._sharing[mark]
            if mark.startswith("word") and len(sharing) > COMMON:
                continue
            for other in sharing:
                if self._owners[other] != self._owners[action_id]:
                    reasons[other].append(reason)
                    weight[other] += (1 if mark.startswith("word") else 3) / len(sharing)
        likeliest = sorted(reasons, key=lambda other: -weight[other])[:MOST_SUGGESTIONS]
        return {other: tuple(reasons[other]) for other in likeliest}


def _spellings(names: Mapping[int, str]) -> dict[str, int]:
    """Map each word that is part of only one character's name to that character."""
    words = {who: set(plain(name).split()) - _SMALL_WORDS for who, name in names.items()}
    uses = Counter(word for own in words.values() for word in own)
    return {word: who for who, own in words.items() for word in own if uses[word] == 1 and len(word) > 2}


def _marks(
    owner: int, action: Action, names: Mapping[int, str], spellings: Mapping[str, int]
) -> Iterator[tuple[str, str]]:
    for label in filter(None, (action.explore, action.visit)):
        yield f"hex {label}", f"both go to {label}"
    for partner in action.partner_ids:
        yield f"partner {partner}", f"both work with {names.get(partner, 'one partner')}"

    title = plain(action.title).split()
    written = _capitalised(f"{action.title} {action.description}").union(title)
    named = {spellings[word] for word in written if word in spellings} - {owner}
    for target in sorted(named - set(action.partner_ids)):
        yield f"target {target}", f"both name {names[target]}"
    for other in sorted(named | set(action.partner_ids)):
        yield f"pair {sorted((owner, other))}", "each names the other"
    for word in title:
        if len(word) > 2 and word not in _SMALL_WORDS and word not in spellings:
            yield f"word {word.removesuffix('s')}", f"“{word}” in both titles"


@lru_cache(maxsize=2048)  # Each Action's page compares it with all the others again.
def _capitalised(prose: str) -> frozenset[str]:
    """Capitals tell the character Reed from a reed."""
    words = prose.replace("’s", "").replace("'s", "").split()
    return frozenset(plain(" ".join(word for word in words if word[0].isupper())).split())
