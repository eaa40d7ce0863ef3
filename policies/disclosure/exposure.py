"""Disclosure's question: does a reader get someone else's private words that they never had?

Whatever can hold a letter is worked out only from deliveries that reached its sender, so a hold tells the
sender nothing new.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from policies.disclosure.circulation import Holder, Origin, Text
from policies.disclosure.indexing import Traced
from policies.disclosure.tracing import LONGEST_CHANGE, SHORTEST_MATCH, Carriage, Stretch
from policies.disclosure.words import Phrases, split_words
from policies.letter import Exposure, Layer, Part, Provenance, Recipient

_STRICTEST_FIRST = (Origin.BRIEFING, Origin.RESULT, Origin.HANDBOOK, Origin.LETTER)


@dataclass(frozen=True)
class Sender:
    voice: Holder
    # The post of the Control who wrote it. A Control sees all mail, and so knows who has what.
    control: Holder | None = None


class Secret(NamedTuple):
    delivery: int  # Which of the deliveries makes it one.
    given_as: Origin | None  # None if the gateway never gave it to the sender.
    readers: tuple[Recipient, ...]  # Those who may not have it.


class Claim(NamedTuple):
    """Why some words are not for some readers."""

    provenance: Provenance
    readers: tuple[Recipient, ...]
    carriage: Carriage


def claim_on(stretch: Stretch, sender: Sender, readers: Sequence[Recipient]) -> Claim | None:
    carriages, voice = stretch.carriages, sender.voice
    # A phrase that also turns up elsewhere must not break up the passage that it stands in.
    if any(not one.slight and (sender.control or one.carrier.reached(voice)) for one in carriages):
        carriages = [one for one in carriages if not one.slight]
    secret = secret_among([carriage.carrier for carriage in carriages], sender, readers)
    if secret is None:
        return None
    carriage = carriages[secret.delivery]
    # A letter that only quoted the words is not where they came from.
    text = carriage.source.text if carriage.carrier.origin is Origin.LETTER else carriage.carrier
    return Claim(Provenance(secret.given_as, text.title, text.id), secret.readers, carriage)


def is_shareable(texts: Sequence[Text], sender: Sender) -> bool:
    """Say whether what these deliveries carried is meant to go round, and has come round to the sender."""
    has_it = sender.control is not None or any(text.reached(sender.voice) for text in texts)
    return has_it and any(text.origin is Origin.SHARED for text in texts)


def secret_among(texts: Sequence[Text], sender: Sender, readers: Sequence[Recipient]) -> Secret | None:
    """Judge some words, or a file, by the deliveries that carried them, oldest first."""
    voice = sender.voice
    if any(text.public for text in texts) or is_shareable(texts, sender):
        return None
    without = tuple(reader for reader in readers if not any(text.reached(reader.holder) for text in texts))
    if sender.control:
        # Even their own words: what Control told one player is that player's secret.
        return Secret(0, texts[0].origin, without) if without else None
    if texts[0].is_by(voice):
        return None

    given = [number for number, text in enumerate(texts) if text.reached(voice)]
    # Words that the sender wrote before anyone gave them stay the sender's, even once quoted back.
    if not given or texts[given[0]].is_by(voice):
        return Secret(0, None, without) if without else None
    lacking = tuple(
        reader for reader in readers if not any(text.tells(voice, reader.holder) for text in texts)
    )
    strictest = min(given, key=lambda number: _STRICTEST_FIRST.index(texts[number].origin))
    return Secret(strictest, texts[strictest].origin, lacking) if lacking else None


def exposures_in(
    part: Part,
    stretches: Sequence[Stretch],
    sender: Sender,
    readers: Sequence[Recipient],
    harmless: Callable[[], Sequence[Phrases]],
) -> list[Exposure]:
    """Find a part's exposures. `harmless` gives wording that the readers have, unknown to the index."""
    claimed = [(stretch, claim) for stretch in stretches if (claim := claim_on(stretch, sender, readers))]
    if not claimed:
        return []
    claims: list[Claim | None] = [None] * len(part.words)
    for stretch, claim in claimed:
        claims[stretch.start : stretch.end] = [claim] * (stretch.end - stretch.start)
    for phrases in harmless():
        for position in phrases.cover(part.words):
            claims[position] = None
    layers = [zone.layer for zone in part.zones for _ in range(zone.start, zone.end)]
    return [
        _exposure(part, passage, layers[passage[0][0]])
        for passage in _passages(claims, layers)
        if passage[-1][0] - passage[0][0] + 1 >= SHORTEST_MATCH
        and not (sender.control and layers[passage[0][0]].is_own)
    ]


def _passages(claims: Sequence[Claim | None], layers: Sequence[Layer]) -> Iterator[list[tuple[int, Claim]]]:
    """Yield each run of claimed words that stand together and fall under the same policy."""
    passage: list[tuple[int, Claim]] = []
    kind = None
    for position, claim in enumerate(claims):
        if claim is None:
            continue
        layer = layers[position] if layers[position] in (Layer.HISTORY, Layer.FORWARD) else None
        this_kind = (claim.provenance.given_as, layer)
        if passage and (this_kind != kind or not _continues(passage[-1], position, claim)):
            yield passage
            passage = []
        passage.append((position, claim))
        kind = this_kind
    if passage:
        yield passage


def _continues(last: tuple[int, Claim], position: int, claim: Claim) -> bool:
    """Passages from different texts may run together, but a patchwork of common phrases is no passage."""
    one, other = last[1].carriage, claim.carriage
    related = one.source is other.source or not (one.slight or other.slight)
    return related and position - last[0] <= LONGEST_CHANGE + 1


def _exposure(part: Part, passage: Sequence[tuple[int, Claim]], layer: Layer) -> Exposure:
    """A passage that draws on several texts is put down to the one that gave most of it."""
    sources = Counter(claim.carriage.source.text.id for _, claim in passage)
    chief = sources.most_common(1)[0][0]
    its_words = [(position, claim) for position, claim in passage if claim.carriage.source.text.id == chief]
    there = [position + claim.carriage.shift for position, claim in its_words]
    claim = its_words[len(its_words) // 2][1]
    readers = {reader.handle: reader for _, each in passage for reader in each.readers}
    return Exposure(
        part=part,
        start=passage[0][0],
        end=passage[-1][0] + 1,
        layer=layer,
        provenance=claim.provenance,
        readers=tuple(readers.values()),
        source=(claim.carriage.source.body, min(there), max(there) + 1),
    )


# Quoted history that is too short for fingerprints is found by comparing a reply with the letters above it.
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
    """Yield quoted history that a reader never had. Fingerprints have dealt with the `settled` positions."""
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
    """Return the positions of the words that the gateway knows it gave the sender."""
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
    """Return the positions of words from these texts. A line as short as "Agreed." must match whole."""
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
