"""Gathering the facts about a letter's words and files for the policies, and recording its delivery."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gateway.game.cast import contacts
from gateway.game.cast.members import Member
from gateway.game.disclosure import history
from gateway.game.disclosure.forwards import forwards_only_shareable
from gateway.game.disclosure.history import find_exposures
from gateway.game.disclosure.index import LAYERS, ExaminedFiles, examine_files, holder, record, trace
from gateway.game.disclosure.untraced import untraced_history
from gateway.game.work import Work
from gateway.mail.attachments.extracted import Extracted
from gateway.mail.message import Mail, Section, Segment
from gateway.mail.quoting.lines import Line
from gateway.mail.quoting.openings import LONGEST_BLOCK, opening_at
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter, Privacy, Seat
from policies import letter as facts
from policies.disclosure.circulation import Origin, Text
from policies.disclosure.exposure import Sender
from policies.disclosure.indexing import Traced
from policies.letter import File, Form, Layer, OrderBlock, Part

_FILE_LAYERS = {Form.EMAIL: Layer.FORWARD, Form.DOCUMENT: Layer.NEW}


def body_parts(mail: Mail, *, has_newcomer: bool) -> list[Part]:
    """The HTML version is left out if it says the same, as it nearly always does."""
    parts = [Part.of([(Layer.ASIDE, mail.content.subject)]), _body(mail.segments, has_newcomer)]
    if mail.html_segments:
        plain, rich = parts[-1], _body(mail.html_segments, has_newcomer)
        if rich.words != plain.words or _outline(rich) != _outline(plain):
            parts.append(rich)
    return parts


def file_part(file: File, text: str) -> Part:
    return Part.of([(_FILE_LAYERS.get(file.form, Layer.ASIDE), text)], file)


def order_blocks(
    parts: Sequence[Part], has_orders: Callable[[str], bool], *, quotes_are_known: bool
) -> Iterator[OrderBlock]:
    """Yield each block of orders from its heading down, since only the ruleset knows where it ends."""
    for part in parts:
        if part.file and part.file.familiar:
            continue
        for zone in part.zones:
            is_news = zone.layer.is_own or not (quotes_are_known or zone.layer is Layer.FORWARD)
            if is_news and has_orders(zone.text):
                yield OrderBlock(_from_first_order(zone.text, has_orders), part.file)


def _from_first_order(text: str, has_orders: Callable[[str], bool]) -> str:
    lines = text.split("\n")
    counts = range(len(lines) + 1)
    end = bisect_left(counts, True, key=lambda end: has_orders("\n".join(lines[:end])))
    past = bisect_left(range(end), True, key=lambda start: not has_orders("\n".join(lines[start:end])))
    return "\n".join(lines[max(past - 1, 0) :])


def _body(segments: Sequence[Segment], has_newcomer: bool) -> Part:
    def layer(segment: Segment) -> Layer:
        if segment.section is not Section.QUOTED:
            return LAYERS[segment.section]
        return Layer.HISTORY if has_newcomer or _is_attributed(segment.text) else Layer.QUOTE

    return Part.of((layer(segment), segment.text) for segment in segments)


def _is_attributed(quote: str) -> bool:
    """Say whether a mail app introduced the quote. "Alda wrote:" is as likely a player's own way to quote."""
    lines = [Line(line) for line in quote.split("\n", LONGEST_BLOCK)[:LONGEST_BLOCK]]
    opening = opening_at(lines, 0)
    return opening is not None and opening.certain


def _outline(part: Part) -> list[tuple[int, Layer]]:
    return [(zone.end, zone.layer) for zone in part.zones]


@dataclass(frozen=True)
class Examination:
    letter: facts.Letter
    # What `record_delivery` needs, so that nothing is read twice.
    voice: Member
    blind: frozenset[int]
    traced: Sequence[Traced]
    files: ExaminedFiles


def examine(
    work: Work,
    mail: Mail,
    extracted: Sequence[Extracted],
    voice: Member,
    writer: Member,
    seats: Mapping[str, Seat],
    parent: Letter | None,
) -> Examination:
    """Gather the facts for the policies. This stores nothing."""
    sender = Sender(holder(voice), holder(writer) if writer.is_staff else None)
    recipients = _recipients(work, seats, voice)
    readers = facts.readers_among(recipients)
    if not readers or all(part.section is not Section.QUOTED for part in mail.segments + mail.html_segments):
        parent = None
    newcomer = parent is not None and history.has_newcomer(work, parent, voice.id, readers)

    attached = examine_files(work, mail, extracted, sender, readers)
    files = attached.files
    parts = body_parts(mail, has_newcomer=newcomer)
    parts += [file_part(file, found.text) for file, found in zip(files, extracted, strict=True) if found.text]
    is_direct = parent is not None and not newcomer and history.is_quoted_directly(mail, parent)
    seated = {member: seat for handle, seat in seats.items() if (member := work.cast.find(handle))}
    settled = history.settled_words(work, parent, [voice, *seated]) if parent and is_direct else ()
    traced = trace(work, parts, settled)
    letter = facts.Letter(
        recipients, writer.is_staff, mail.forward, parts, files, passed_files=attached.passed
    )
    if readers:
        known = parent is not None and not newcomer
        exposures = find_exposures(work, traced, sender, readers, parent, newcomer=newcomer)
        if not is_direct:
            thread = history.thread_above(work, parent) if parent else []
            for one in traced:
                exposures += untraced_history(work, one, thread, sender, readers)
        letter = replace(
            letter,
            forward=mail.forward and not forwards_only_shareable(work, traced, exposures, sender),
            exposures=exposures,
            order_blocks=list(order_blocks(parts, work.game.ruleset.has_orders, quotes_are_known=known)),
        )
    blind = frozenset(member.id for member, seat in seated.items() if seat is Seat.BCC)
    return Examination(letter, voice, blind, traced, attached)


def record_delivery(work: Work, examination: Examination, letter: Letter, readers: Sequence[Member]) -> None:
    """Only game mail is recorded: never mail to the Safety Officer, nor what is out of character."""
    if letter.privacy is not Privacy.GAME:
        return
    parties = [member for member in dict.fromkeys([examination.voice, *readers]) if not member.is_staff]
    ids = frozenset(member.id for member in parties)
    title = history.title_of(work, letter)
    delivery = Text(
        0, Origin.LETTER, title, examination.voice.id, ids - examination.blind, ids & examination.blind
    )
    record(work, examination.traced, delivery, parties, letter, examination.files.new)


def _recipients(work: Work, seats: Mapping[str, Seat], voice: Member) -> list[facts.Recipient]:
    members = {handle: work.cast.find(handle) for handle in seats}
    strangers = {
        other for _, other in contacts.unmet(work, ((voice, one) for one in members.values() if one))
    }
    recipients = []
    for handle, member in members.items():
        address, blind = work.game.addressing.address(handle), seats[handle] is Seat.BCC
        if member and (member.is_staff or member.id == voice.id):
            continue
        if member and member not in strangers:
            npc = member.role is Role.NPC
            recipients.append(facts.Recipient(handle, address, member.name, holder(member), True, blind, npc))
        else:
            recipients.append(facts.Recipient.unmet(handle, address, blind=blind))
    return recipients
