"""What a delivery adds to the index: fingerprints of its new words, and sharings of its old ones.

History that every reader already has adds nothing, so a long thread is stored once.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from policies.disclosure.circulation import Holder, Text, widens
from policies.disclosure.tracing import LONGEST_CHANGE, STOCK_TEXTS, Match, Source, Stretch
from policies.disclosure.words import PASSAGE_WORDS, SHINGLE, Fingerprint, Words, count_words, fingerprints
from policies.letter import Layer, Part

# An HTML version that adds fewer fingerprints than this differs only in a link or a bullet.
FEWEST_PRINTS_ADDED = 3
# Words at each end of a settled quote that are still looked up, for a passage that runs into it from outside.
EDGE = 2 * PASSAGE_WORDS


@dataclass(frozen=True)
class Traced:
    """A part, with all that the index knows of it."""

    part: Part
    prints: Sequence[Fingerprint]  # But for those too common to index.
    matches: Sequence[tuple[Source, Match]]
    stretches: Sequence[Stretch]


def prints_to_look_up(part: Part, settled: Words) -> list[Fingerprint]:
    """Return a part's fingerprints, except in the middle of a quote that repeats the whole of `settled`."""
    end = next((zone.end for zone in reversed(part.zones) if zone.layer is Layer.HISTORY), 0)
    start = end - len(settled)
    is_quoted = all(zone.layer is Layer.HISTORY for zone in part.zones if start < zone.end <= end)
    if len(settled) <= 2 * EDGE or start < 0 or not is_quoted or part.words[start:end] != settled:
        return fingerprints(part.words)
    below = fingerprints(part.words[end - EDGE :])
    return fingerprints(part.words[: start + EDGE]) + [
        (key, position + end - EDGE, flanks) for key, position, flanks in below
    ]


def new_words(traced: Iterable[Traced]) -> tuple[str, list[Fingerprint]]:
    """Return the body to store, and the fingerprints to index, with their positions in that body."""
    pieces: list[str] = []
    prints: list[Fingerprint] = []
    stored = 0
    for one in traced:
        zones = [zone for zone in one.part.zones if zone.layer is Layer.NEW]
        known = {key for key, _, _ in prints}
        added = _placed(one, stored, known) if zones else []
        if pieces and len(added) < FEWEST_PRINTS_ADDED:
            continue
        prints += added
        pieces += (zone.text for zone in zones)
        stored += sum(zone.end - zone.start for zone in zones)
    return "\n\n".join(pieces), _without_repeats(prints)


def shared_words(
    traced: Iterable[Traced], delivery: Text, parties: Sequence[Holder]
) -> dict[int, list[tuple[int, int]]]:
    """Return, for each earlier text, the ranges of its words that this delivery takes further."""
    ranges: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for one in traced:
        if not one.matches:
            continue
        further = bytearray(len(one.part.words))
        for start, end, carriages in one.stretches:
            if widens(delivery, parties, [carriage.carrier for carriage in carriages]):
                further[start:end] = b"\1" * (end - start)
        for source, match in one.matches:
            if further.find(1, match[0].start, match[-1].end) >= 0 and not _is_new_phrase(one.part, match):
                ranges[source.text.id] += [(run.start + run.shift, run.end + run.shift) for run in match]
    return {text_id: _merged(spans) for text_id, spans in ranges.items()}


def words_behind(passages: Iterable[Stretch]) -> dict[int, list[tuple[int, int]]]:
    """Return, for each stored text, the ranges of its words that these passages repeat."""
    ranges: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for start, end, carriages in passages:
        for carriage in carriages:
            ranges[carriage.source.text.id].append((start + carriage.shift, end + carriage.shift))
    return {text_id: _merged(spans) for text_id, spans in ranges.items()}


def _is_new_phrase(part: Part, match: Match) -> bool:
    """A short match in new text may be chance, so it is indexed again as its writer's own."""
    start, end = match[0].start, match[-1].end
    zone = part.zone_at(start)
    return zone.layer is Layer.NEW and end <= zone.end and count_words(part.words[start:end]) < PASSAGE_WORDS


def _placed(traced: Traced, stored: int, known: set[int]) -> list[Fingerprint]:
    """Return the fingerprints of a part's new words, which will follow `stored` words in the body."""
    if not (stored or known or traced.matches) and all(zone.layer is Layer.NEW for zone in traced.part.zones):
        return list(traced.prints)
    places: list[int | None] = [None] * len(traced.part.words)
    for zone in traced.part.zones:
        if zone.layer is Layer.NEW:
            places[zone.start : zone.end] = range(stored, stored + zone.end - zone.start)
            stored += zone.end - zone.start
    is_old = bytearray(len(places))
    for _, match in traced.matches:
        if not _is_new_phrase(traced.part, match):
            start, end = match[0].start, match[-1].end
            is_old[start:end] = b"\1" * (end - start)
    return [
        (key, place, flanks)
        for key, position, flanks in traced.prints
        if (place := places[position]) is not None
        and key not in known
        and not (is_old[position] and is_old[position + SHINGLE - 1])
    ]


def _without_repeats(prints: list[Fingerprint]) -> list[Fingerprint]:
    """A refrain is indexed in its first few settings only."""
    if len({key for key, _, _ in prints}) == len(prints):
        return prints
    settings: dict[int, dict[int, Fingerprint]] = defaultdict(dict)
    for key, position, flanks in prints:
        if len(settings[key]) < STOCK_TEXTS:
            settings[key].setdefault(flanks, (key, position, flanks))
    return [one for by_flanks in settings.values() for one in by_flanks.values()]


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + LONGEST_CHANGE:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
