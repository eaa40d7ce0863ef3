"""Quoted history too short for fingerprints, found by comparing a reply with the letters above it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from policies.disclosure.circulation import Origin, Text
from policies.disclosure.exposure import Sender
from policies.disclosure.indexing import Traced
from policies.disclosure.words import Phrases, split_words
from policies.letter import Exposure, Layer, Part, Provenance, Recipient

SHORTEST_PHRASE = 3


@dataclass(frozen=True)
class Earlier:
    """A letter higher up the thread."""

    delivery: Text
    new_text: str
    whole_text: str


def shown_to_newcomers(
    part: Part, thread: Sequence[Earlier], sender: Sender, readers: Sequence[Recipient], settled: set[int]
) -> Iterator[Exposure]:
    """`settled` holds the positions that fingerprints have already accounted for."""
    seen = [one for one in thread if _sender_had(one.delivery, sender)]
    own = [one for one in thread if one.delivery.is_by(sender.voice) and not sender.control]
    quoted = {
        position
        for zone in part.zones
        if zone.layer is Layer.HISTORY
        for position in range(zone.start, zone.end)
    }
    open_words = (quoted - settled) & repeated(part, (one.whole_text for one in seen))
    open_words -= repeated(part, (one.new_text for one in own))
    lacks = {
        reader: open_words
        - repeated(part, (one.whole_text for one in seen if _known_to_have(one.delivery, sender, reader)))
        for reader in readers
    }
    unshared: set[int] = set().union(*lacks.values())
    for earlier in thread:
        if not unshared:
            return
        theirs = unshared & repeated(part, [earlier.new_text])
        unshared -= theirs
        provenance = Provenance(Origin.LETTER, earlier.delivery.title, None)
        for start, end in _ranges(theirs):
            newcomers = tuple(reader for reader in readers if not lacks[reader].isdisjoint(range(start, end)))
            yield Exposure(part, start, end, Layer.HISTORY, provenance, newcomers)


def accounted_for(traced: Traced, thread: Sequence[Earlier], sender: Sender) -> set[int]:
    """The positions of the words that the gateway knows it gave the sender."""
    positions = repeated(traced.part, (one.whole_text for one in thread if _sender_had(one.delivery, sender)))
    for start, end, carriages in traced.stretches:
        if any(_sender_had(one.carrier, sender) for one in carriages):
            positions.update(range(start, end))
    return positions


def _sender_had(delivery: Text, sender: Sender) -> bool:
    return sender.control is not None or delivery.reached(sender.voice)


def _known_to_have(delivery: Text, sender: Sender, reader: Recipient) -> bool:
    return delivery.reached(reader.holder) if sender.control else delivery.tells(sender.voice, reader.holder)


def repeated(part: Part, texts: Iterable[str]) -> set[int]:
    """Which words come from these texts. A line as short as "Agreed." must match whole."""
    phrases = Phrases(SHORTEST_PHRASE)
    short_lines = set()
    for text in texts:
        phrases.add(split_words(text))
        lines = map(split_words, text.split("\n"))
        short_lines |= {tuple(line) for line in lines if len(line) < SHORTEST_PHRASE}
    positions = phrases.cover(part.words)
    start = 0
    for line in map(split_words, part.text.split("\n")):
        if tuple(line) in short_lines:
            positions.update(range(start, start + len(line)))
        start += len(line)
    return positions


def _ranges(positions: set[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(sorted(positions)), key=lambda pair: pair[1] - pair[0]):
        together = [position for _, position in run]
        yield together[0], together[-1] + 1
