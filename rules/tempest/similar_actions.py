"""Actions that may be one plan, or a contest that neither player knows of. These are only suggestions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rules.tempest.names import plain
from rules.tempest.orders import Action

MOST_SUGGESTIONS = 6
# A title word that more Actions than this share is a habit of speech, not a target.
COMMON = 6
_SMALL_WORDS = frozenset(
    """about action after again against around ask before find for from get have help into investigate learn
    look make more new off our out over search some speak take talk that the their them this try visit what
    who will with and explore""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Likeness:
    action_id: int
    reasons: tuple[str, ...]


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

    def of(self, action_id: int) -> list[Likeness]:
        """Return the Actions of other characters that are like this one, the likeliest first."""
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
        return [Likeness(other, tuple(reasons[other])) for other in likeliest]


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
