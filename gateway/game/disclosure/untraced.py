"""Quoted game mail that the gateway has no record of, as after a restore from a backup.

All that is known of such a message is in the lines that introduce it. A reader whom they name had it. Any
other may not have, so the letter waits.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from gateway.game.cast import contacts
from gateway.game.cast.members import BARE, NOTICES, ORDERS, Member
from gateway.game.work import Work
from gateway.mail.message import WRITTEN_ADDRESS, Section
from gateway.mail.quoting.lines import Line
from gateway.mail.quoting.openings import opening_at, people_in
from gateway.mail.quoting.patterns import fold
from gateway.mail.quoting.segments import MAY_OPEN, own_sections
from policies.disclosure.circulation import Origin
from policies.disclosure.exposure import Earlier, Sender, accounted_for
from policies.disclosure.indexing import Traced
from policies.disclosure.words import split_words
from policies.letter import Exposure, Layer, Provenance, Recipient, Zone

UNRECORDED = Provenance(Origin.LETTER, "mail that the gateway has no record of", None)
HEADING = Provenance(Origin.LETTER, "the heading of an earlier letter, which names someone unmet", None)


@dataclass(frozen=True)
class Quoted:
    """One message in the history. The numbers are positions among the letter's words."""

    writer: str
    readers: str
    start: int
    body: int
    end: int
    said: Sequence[int]  # Not its signature or disclaimer, which are never indexed.


def untraced_history(
    work: Work, traced: Traced, thread: Sequence[Earlier], sender: Sender, readers: Sequence[Recipient]
) -> Iterator[Exposure]:
    part = traced.part
    messages = [one for zone in part.zones if zone.layer is Layer.HISTORY for one in messages_in(zone)]
    if not messages or sender.voice.id is None:
        return
    voice = work.cast[sender.voice.id]
    known = _known_to(work, voice, sender)
    accounted = accounted_for(traced, thread, sender)
    named: set[str] = set()
    for message in messages:
        writers, everybody = (_handles(work, text, known) for text in (message.writer, message.readers))
        everybody |= writers
        # Whoever had a message also had all that it quotes.
        named |= everybody
        others = tuple(reader for reader in readers if reader.handle not in named)
        # A player may pass on their own words. A Control's belong to the player who got them.
        owners = (everybody if sender.control else writers) - {voice.handle, NOTICES, ORDERS, BARE}
        if not (others and owners):
            continue
        if len(accounted.intersection(message.said)) * 2 < len(message.said):
            yield Exposure(part, message.body, message.end, Layer.HISTORY, UNRECORDED, others)
        elif sender.control and (unmet := _who_has_not_met(work, others, owners)):
            yield Exposure(part, message.start, message.body, Layer.HISTORY, HEADING, unmet)


def messages_in(zone: Zone) -> Iterator[Quoted]:
    lines = [Line(text) for text in zone.text.split("\n")]
    openings: list[tuple[int, int]] = []
    for index, line in enumerate(lines):
        inside_the_last = bool(openings) and index < openings[-1][1]
        if not inside_the_last and MAY_OPEN.search(line.text) and (opening := opening_at(lines, index)):
            openings.append((index, opening.end))
    positions = list(accumulate((len(split_words(line.text)) for line in lines), initial=zone.start))
    for (start, body), (end, _) in pairwise([*openings, (len(lines), 0)]):
        said = [
            position
            for index, section in enumerate(own_sections(lines[body:end]), start=body)
            if section is Section.NEW
            for position in range(positions[index], positions[index + 1])
        ]
        writer, readers = people_in([line.text for line in lines[start:body]])
        yield Quoted(writer, readers, positions[start], positions[body], positions[end], said)


def _known_to(work: Work, voice: Member, sender: Sender) -> list[Member]:
    """Return those whom the sender has met. If other names counted, a forged quote would show who exists."""
    members = list(work.cast.members.values())
    pairs = [] if sender.control else [(voice, member) for member in members]
    unmet = {other for _, other in contacts.unmet(work, pairs)}
    return [member for member in members if member not in unmet]


def _handles(work: Work, text: str, known: Iterable[Member]) -> set[str]:
    """Find characters by game address, used or not, and by name, since some apps show no address."""
    text = fold(text)
    handles = {
        handle
        for address in WRITTEN_ADDRESS.findall(text)
        if (handle := work.game.addressing.handle(address))
    }
    names = WRITTEN_ADDRESS.sub("", text)
    return handles | {
        member.handle for member in known if re.search(rf"(?<!\w){re.escape(fold(member.name))}(?!\w)", names)
    }


def _who_has_not_met(
    work: Work, readers: Sequence[Recipient], handles: Iterable[str]
) -> tuple[Recipient, ...]:
    characters = [member for handle in handles if (member := work.cast.find(handle))]
    members = {work.cast[reader.holder.id]: reader for reader in readers if reader.holder.id is not None}
    unmet = contacts.unmet(work, ((member, other) for member in members for other in characters))
    return tuple(dict.fromkeys(members[member] for member, _ in unmet))
