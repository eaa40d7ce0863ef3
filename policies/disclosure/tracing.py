"""From fingerprint hits to stretches of words, checked word by word, and the deliveries that carried them.

A passage is indexed once, under the first text that held it. A later delivery of it is a `Sharing`.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from policies.disclosure.circulation import Origin, Text
from policies.disclosure.words import (
    FLANK,
    PASSAGE_WORDS,
    SHINGLE,
    Fingerprint,
    Words,
    count_words,
    share_a_flank,
    split_words,
)
from policies.letter import Layer, Part

SHORTEST_MATCH = SHINGLE + FLANK
LONGEST_CHANGE = 3
# Agreeing words that pay for one change. Without a price, two sentences of the same pattern would match.
PRICE_OF_A_CHANGE = 8
# How far a match may reach back over the one before it. Unbounded, repetitive text would cost quadratic time.
LONGEST_OVERLAP = 60
# Words to skip in the letter and in the source, the smallest change first.
_CHANGES = sorted(
    ((here, there) for here in range(LONGEST_CHANGE + 1) for there in range(LONGEST_CHANGE + 1)),
    key=lambda skips: (max(skips), abs(skips[0] - skips[1])),
)[1:]


class Run(NamedTuple):
    """The letter's words `start` to `end` are the source's, from `start + shift`."""

    start: int
    end: int
    shift: int


# Runs in order, with a small change between each and the next.
Match = list[Run]


def align(words: Words, source: Words, seeds: Iterable[tuple[int, int]]) -> list[Match]:
    """Return the passages that two texts share, given pairs of positions at which they seem to agree."""
    matches: list[Match] = []
    reached = 0
    for here, there in sorted(seeds):
        if here + SHINGLE <= reached or words[here : here + SHINGLE] != source[there : there + SHINGLE]:
            continue
        room = min(here, here - reached + LONGEST_OVERLAP)
        after = _follow(words, source, here, there, step=1, stop=len(words))
        before = _follow(words, source, here - 1, there - 1, step=-1, stop=here - 1 - room)
        match = _joined([*reversed(before), *after])
        if match[-1].end - match[0].start >= SHORTEST_MATCH:
            matches.append(match)
            reached = match[-1].end
    return matches


def _follow(words: Words, source: Words, here: int, there: int, *, step: int, stop: int) -> list[Run]:
    def agreeing(here: int, there: int) -> int:
        ours, theirs = range(here, stop, step), range(there, len(source) if step > 0 else -1, step)
        for count, (one, other) in enumerate(zip(ours, theirs, strict=False)):
            if words[one] != source[other]:
                return count
        return min(len(ours), len(theirs))

    runs = []
    length = agreeing(here, there)
    credit = SHINGLE  # For the words on the seed's other side.
    while True:
        start = here if step > 0 else here - length + 1
        runs.append(Run(start, start + length, there - here))
        here, there = here + step * length, there + step * length
        credit += length - PRICE_OF_A_CHANGE
        for skips in _CHANGES:
            length = agreeing(here + step * skips[0], there + step * skips[1])
            # One word swapped for another needs less proof than anything else.
            if length >= (2 if skips == (1, 1) else 3) and credit + length >= 0:
                here, there = here + step * skips[0], there + step * skips[1]
                break
        else:
            return runs


def _joined(runs: list[Run]) -> Match:
    """Words that were only swapped stay inside their run."""
    match = runs[:1]
    for run in runs[1:]:
        if run.shift == match[-1].shift:
            match[-1] = match[-1]._replace(end=run.end)
        else:
            match.append(run)
    return match


# A phrase that this many texts hold is a formula, such as a greeting. Passages are never indexed twice, so
# only short phrases get there.
STOCK_TEXTS = 4
MOST_ENTRIES = 12  # For one key, which bounds the cost of a look-up.


class StoredFingerprint(NamedTuple):
    key: int
    text_id: int
    position: int
    flanks: int


class Sharing(NamedTuple):
    """`carrier` delivered words `start` to `end` of an earlier text."""

    start: int
    end: int
    carrier: Text


@dataclass(frozen=True)
class Source:
    text: Text
    body: str
    words: Words
    sharings: Sequence[Sharing]


class Carriage(NamedTuple):
    """A delivery that carried some words, and where they stand in their source."""

    carrier: Text
    source: Source
    shift: int
    # Only a phrase out of a longer text, which chance alone could explain.
    slight: bool


class Stretch(NamedTuple):
    start: int
    end: int
    carriages: Sequence[Carriage]  # Oldest first.


class Finds(NamedTuple):
    """What the index says about some fingerprints."""

    seeds: Mapping[int, Sequence[tuple[int, int]]]  # For each text, a position here and a position there.
    spent: frozenset[int]  # Keys too common to index again.
    stock: frozenset[int]  # Positions at which a stock phrase stands.

    def unspent(self, prints: list[Fingerprint]) -> list[Fingerprint]:
        if not self.spent:
            return prints
        return [(key, position, flanks) for key, position, flanks in prints if key not in self.spent]


def sift(prints: Iterable[Fingerprint], entries: Mapping[int, Sequence[StoredFingerprint]]) -> Finds:
    seeds = defaultdict(list)
    spent, stock = set(), set()
    for key, position, flanks in prints if entries else ():
        if key not in entries:
            continue
        likely = [entry for entry in entries[key] if share_a_flank(flanks, entry.flanks)]
        is_stock = len({entry.text_id for entry in likely}) >= STOCK_TEXTS
        if is_stock or len(entries[key]) >= MOST_ENTRIES:
            spent.add(key)
        if is_stock:
            stock.add(position)
        else:
            for entry in likely:
                seeds[entry.text_id].append((position, entry.position))
    return Finds(seeds, frozenset(spent), frozenset(stock))


def find_matches(words: Words, finds: Finds, sources: Mapping[int, Source]) -> list[tuple[Source, Match]]:
    return [
        (sources[text_id], match)
        for text_id, seeds in finds.seeds.items()
        for match in align(words, sources[text_id].words, seeds)
    ]


def stretches(matches: Iterable[tuple[Source, Match]]) -> list[Stretch]:
    """Return the matched words in order, cut wherever the deliveries that carried them change."""
    opening: dict[int, list[tuple[int, Carriage]]] = defaultdict(list)
    for source, match in matches:
        for start, end, carriage in _carriages(source, match):
            opening[start].append((end, carriage))
            opening.setdefault(end, [])
    found = []
    current: list[tuple[int, Carriage]] = []
    for start, end in pairwise(sorted(opening)):
        current = [item for item in current if item[0] > start] + opening[start]
        if current:
            carriages = sorted((carriage for _, carriage in current), key=lambda one: one.carrier.id)
            found.append(Stretch(start, end, carriages))
    return found


def _carriages(source: Source, match: Match) -> Iterator[tuple[int, int, Carriage]]:
    slight = match[-1].end - match[0].start < min(PASSAGE_WORDS, len(source.words))
    for run in match:
        yield run.start, run.end, Carriage(source.text, source, run.shift, slight)
        for sharing in source.sharings:
            start, end = max(run.start, sharing.start - run.shift), min(run.end, sharing.end - run.shift)
            if start < end:
                yield start, end, Carriage(sharing.carrier, source, run.shift, slight)


# A greeting starts, and a sign-off ends, within this many words of a letter's edge.
EDGE_WORDS = 6
LONGEST_FOOTER = 150
# A footer whose wording is not known is read as new text, but often stands below such a line.
_FOOTER_RULE = re.compile(r"^(?:-- ?|_{5,}+)$", re.MULTILINE)


def is_courtesy(part: Part, source: Source, match: Match, stock: Container[int]) -> bool:
    """Say whether a match is only a greeting, sign-off or footer. `stock` is where common phrases stand."""
    start, end = match[0].start, match[-1].end
    zone = part.zone_at(start)
    if source.text.origin is not Origin.LETTER:
        return False
    if _is_whole_disclaimer(part, start, end):
        return True
    if zone.layer is not Layer.NEW or end > zone.end:
        return False
    opens_there = start + match[0].shift <= EDGE_WORDS
    closes_here = zone.end - end <= EDGE_WORDS
    closes_there = len(source.words) - end - match[-1].shift <= EDGE_WORDS
    if opens_there and closes_there:  # The whole letter.
        return False
    both_open = opens_there and start - zone.start <= EDGE_WORDS
    both_close = closes_here and closes_there
    footer = _shared_footer(zone.text, source.body) if closes_here and not opens_there else 0
    # A stock greeting or farewell must not turn the few words beside it into a passage.
    if both_open:
        start = max(
            (at + SHINGLE for at in range(start, start + PASSAGE_WORDS) if at in stock), default=start
        )
    if both_close and not footer:
        end = min((at for at in range(end - PASSAGE_WORDS, end) if at in stock), default=end)
    rest = count_words(part.words[start:end]) - footer
    return (both_open or both_close or footer > 0) and rest < PASSAGE_WORDS


def _is_whole_disclaimer(part: Part, start: int, end: int) -> bool:
    """Say whether a match fills a disclaimer. A paste hidden in one would match only some of it."""
    zone = part.zone_at((start + end) // 2)
    fills_it = abs(start - zone.start) <= EDGE_WORDS and abs(end - zone.end) <= EDGE_WORDS
    return zone.layer is Layer.BOILERPLATE and fills_it


def _shared_footer(one: str, other: str) -> int:
    """Return the length of the footer that both texts have, or zero."""
    ours, theirs = _FOOTER_RULE.split(one)[1:], _FOOTER_RULE.split(other)[1:]
    if not ours or not theirs:
        return 0
    footer = split_words(ours[-1])
    return count_words(footer) if len(footer) <= LONGEST_FOOTER and footer == split_words(theirs[-1]) else 0
