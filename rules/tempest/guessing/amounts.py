"""Finding all that may be an amount of Effort, whoever's it is and whenever it was spent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.signs import is_idle
from rules.tempest.guessing.things import KIND, NUMBERS

_AT_ONCE = 9  # A correction within this many words replaces the amount before it.


class Share(Enum):
    """The ways to give an amount of Effort."""

    NUMBER = auto()
    ONE = auto()
    ALL = auto()
    REST = auto()  # Also `put that Effort on the vault`, after an Action was dropped.


class Wording(Enum):
    """How plainly the words are about Effort. With a share, each names a cue, such as `firm_rest`."""

    FIRM = auto()  # They name it.
    BARE = auto()  # `Two on the gate` may be about guards.
    FAINT = auto()  # Any small number.
    UNSTATED = auto()  # A plan that names no Effort. No cue finds these.


@dataclass(frozen=True)
class Amount:
    span: range
    share: Share
    wording: Wording = Wording.FIRM
    number: int = 1

    @property
    def is_open(self) -> bool:
        """Say whether it is whatever the other Actions leave."""
        return self.share is Share.REST


def find_amounts(letter: Letter) -> list[Amount]:
    if not letter.view.rules.effort:
        return list(_free_actions(letter))
    found: list[Amount] = []
    taken = {place for span in letter.find("not_effort") for place in span}
    for wording in (Wording.FIRM, Wording.BARE, Wording.FAINT):
        for share in Share:
            for span in letter.find(f"{wording.name}_{share.name}".lower()):
                if taken.isdisjoint(span):
                    taken.update(span)
                    found.append(_amount(letter, span, share, wording))
    possible = (each for each in found if each.wording is Wording.FIRM or _is_possible(letter, each))
    return _amended(letter, sorted(possible, key=lambda each: each.span.start))


def plainly_spent(letter: Letter, amounts: list[Amount]) -> list[Amount]:
    """Return the amounts that name Effort, and that nothing plainly sets aside."""
    firm = (each for each in amounts if each.wording is Wording.FIRM)
    return [
        each
        for each in firm
        if not (is_idle(letter, each.span) or letter.precedes("unspent_before", each.span))
    ]


def _is_possible(letter: Letter, amount: Amount) -> bool:
    """In `the harbour one`, `one guard` and `two items`, the word stands for something else."""
    span, sentence = amount.span, letter.sentence(amount.span.start)
    if letter.follows("counted", span):
        return False
    is_one, is_faint = letter.say(span) == "one ", amount.wording is Wording.FAINT
    is_a_pronoun = is_one and (letter.precedes("pronoun_before", span) or letter.follows("item", span))
    is_before_a_noun = letter.topic(letter.rest(span)[:1]) and not letter.has("unit", sentence)
    is_a_count = is_before_a_noun and (is_one or (letter.is_terse and letter.follows("plural", span)))
    return 0 < amount.number <= letter.view.rules.effort and not (is_faint and (is_a_pronoun or is_a_count))


def _amount(letter: Letter, span: range, share: Share, wording: Wording) -> Amount:
    number = letter.view.rules.effort if share is Share.ALL else 1
    if share is Share.NUMBER:
        place = next(place for place in span if letter.words[place].text in NUMBERS)
        number = NUMBERS[letter.words[place].text]
        span = span if wording is Wording.FIRM else range(place, place + 1)
    return Amount(span, share, wording, number)


def _amended(letter: Letter, found: list[Amount]) -> list[Amount]:
    """`One, no sorry, two` is one amount. So is `one Effort` with a later `make it two`."""
    kept: list[Amount] = []
    for amount in found:
        last = next((each for each in reversed(kept) if each.wording is not Wording.FAINT), None)
        gap = range(last.span.stop if last else 0, amount.span.start)
        is_at_once = len(gap) < _AT_ONCE and letter.has("correction", gap) and len(letter.topic(gap)) < 2
        is_bare = letter.precedes("call_it", amount.span) and not letter.topic(letter.clause(amount.span))
        if last and (is_at_once or (is_bare and letter.has("correction", gap[:-2]))):
            kept[kept.index(last)] = replace(last, share=amount.share, number=amount.number)
        else:
            kept.append(amount)
    return kept


def _free_actions(letter: Letter) -> Iterator[Amount]:
    """Where Actions cost nothing, each item of a list and each mention of a kind counts as one."""
    is_listing = False
    for line in letter.lines:
        kinds = [range(place, place + 1) for place in letter.places(KIND, line.words)]
        kinds = [span for span in kinds if not (is_idle(letter, span) or letter.follows("kept", span))]
        has_story = bool(letter.topic(line.words))
        if kinds and has_story:
            for span in kinds:
                yield Amount(span, Share.ONE)
                yield from _further_entries(letter, span)
        elif has_story and (line.is_entry or (is_listing and not letter.has("farewell", line.words))):
            yield Amount(line.words[:1], Share.ONE)
        else:
            is_listing = bool(kinds)


def _further_entries(letter: Letter, kind: range) -> Iterator[Amount]:
    """`My minors are buying a hat and sleeping` names two."""
    if letter.words[kind.start].is_plural:
        rest = range(kind.stop, letter.sentence(kind.start).stop - 1)
        for place in letter.places(",", rest) or letter.places("and", rest):
            yield Amount(range(place, place + 1), Share.ONE)
