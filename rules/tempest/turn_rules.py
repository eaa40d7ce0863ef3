"""What a turn allows in one game: its budget, its dice, whether it has a map, and its words for them.

Actions are numbered straight through their kinds, so with two majors `MINOR 1` is Action 3 everywhere but
on the page. Numbers beyond the last stand for `MAJOR 3`, `MINOR 4` and so on, which are read to be refused.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rules.phrases import Words, listed, one_and_many, phrases_for
from rules.tempest.scoring import TEMPEST_DICE, DiceRules, Scoring, number_in_words


@dataclass(frozen=True)
class TurnRules:
    """The defaults are Tempest's."""

    effort: int = 3  # 0 if Actions cost nothing.
    actions: int = 3
    extra_dice: int = 3
    kinds: tuple[tuple[str, int], ...] = ()  # How many of each. They add up to `actions`.
    word_limit: int = 0
    dice: DiceRules | None = TEMPEST_DICE
    has_map: bool = True
    own_words: tuple[tuple[str, str], ...] = ()

    @property
    def numbers(self) -> range:
        return range(1, self.actions + 1)

    @property
    def budget(self) -> int:
        """Return what there is to share out, counting an Action that costs nothing as one."""
        return self.effort or self.actions

    @property
    def counts_successes(self) -> bool:
        return self.dice is not None and self.dice.scoring is Scoring.LOWEST_POINT

    def number_of(self, kind: str, place: int) -> int:
        """Return an Action's number from its kind and place. After two majors, `MINOR 1` is 3."""
        names, counts = zip(*self.kinds, strict=True)
        index = names.index(kind)
        if place <= counts[index]:
            return int(place and sum(counts[:index]) + place)
        return int(self.actions + (place - counts[index] - 1) * len(names) + index + 1)

    def kind_of(self, number: int) -> tuple[str | None, int]:
        """Return an Action's kind and place from its number. After two majors, 3 is `("minor", 1)`."""
        if not self.kinds or number < 1:
            return None, number
        for kind, count in self.kinds:
            if number <= count:
                return kind, number
            number -= count
        beyond, index = divmod(number - 1, len(self.kinds))
        return self.kinds[index][0], self.kinds[index][1] + beyond + 1

    def numbers_of(self, kind: str | None) -> list[int]:
        return [number for number in self.numbers if kind in (None, self.kind_of(number)[0])]

    def one_too_many(self, kind: str | None) -> int:
        return self.number_of(kind, dict(self.kinds)[kind] + 1) if kind else self.actions + 1

    def label(self, number: int) -> str:
        """Return the Action's name, such as `Action 3` or `Minor 1`."""
        kind, place = self.kind_of(number)
        return f"{kind.capitalize() if kind else self.word_for('action')} {place}"

    def heading(self, number: int | None, kind: str | None = None) -> str:
        """Return an Action's heading as it is written in orders."""
        return (kind or self.word_for("action") if number is None else self.label(number)).upper()

    def word_for(self, term: str) -> str:
        return one_and_many(dict(self.own_words).get(term, term.title()))[0]

    @cached_property
    def words(self) -> Words:
        # With no Effort to spend, an Action rolls one die of its own.
        own = ({"effort": "Base"} if self.dice and not self.effort else {}) | dict(self.own_words)
        phrases = phrases_for(own)
        if not self.dice:
            arcane = self.word_for("arcane")
            phrases |= {"Arcane die": f"{arcane} item", "Arcane dice": f"{arcane} items"}
        for number in range(1, self.actions + len(self.kinds) + 1) if self.kinds else ():
            phrases |= {f"Action {number}": self.label(number), f"ACTION {number}": self.heading(number)}
        return Words(tuple(phrases.items()))

    def say(self, sentence: str, names: Iterable[str] = ()) -> str:
        return self.words.say(sentence, names)

    @property
    def allowance(self) -> str:
        """Say what a turn holds, as in `three Actions` or `two major and three minor Actions`."""
        counts = listed(f"{number_in_words(count)} {kind}" for kind, count in self.kinds)
        return self.say(f"{counts or number_in_words(self.actions)} Action{'s' if self.actions > 1 else ''}")

    @property
    def extras(self) -> str:
        """Return the word for what a Using line names."""
        return "dice" if self.dice else "items"

    @property
    def extra(self) -> str:
        return "die" if self.dice else "item"


TEMPEST = TurnRules()
