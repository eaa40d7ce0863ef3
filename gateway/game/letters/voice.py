"""Whose name a Control's letter goes out under. When that is in doubt, we ask."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from gateway.game.cast.members import Member
from gateway.game.letters.recipients import members_among, only_staff
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.html import html_lines
from gateway.mail.message import Mail, Section
from gateway.mail.parse import with_content
from gateway.mail.quoting.trimming import LABEL_ENDS, label_of
from gateway.mail.typed import first_line
from gateway.store import letters
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter, Privacy, Seat, Status

LONGEST_VOICE_WORDS = 5
_BRACKETS = "()[]{} "
# "As Control, I must rule on that" and "AS CONTROL no" say who speaks. "As control slips away" does not.
_IN_PASSING = re.compile(r"(?i:as) ([^,]{1,80}),|AS (CONTROL)\b")
_MAY_BE_LABELLED = re.compile(r"(?im)^[(\[*_ ]{0,4}as .{1,200}")


@dataclass(frozen=True)
class Voice:
    member: Member
    # Whether a label on the first line chose it, and so must go.
    stated: bool = False
    in_doubt: bool = False


def voices_of(work: Work, writer: Member) -> list[Member]:
    parts = work.cast.parts_of(writer.person_id) if writer.person_id else []
    return [part for part in parts if part.active and not part.is_player]


def stated_voice(work: Work, mail: Mail, writer: Member) -> Member | None:
    """Return the voice chosen by `AS CONTROL`, or by `AS` and the name of an NPC that the writer voices."""
    return _own_voice(work, writer, _after_as(mail))


def voice_named(work: Work, writer: Member, name: str) -> Member | None:
    return _own_voice(work, writer, _plain_name(label_of(name).strip(_BRACKETS + ".!")))


def has_label(work: Work, mail: Mail, writer: Member) -> bool:
    """Say whether the first line says whose voice it is, rightly or wrongly."""
    return stated_voice(work, mail, writer) is not None or _names_another_voice(work, mail)


def choose_voice(work: Work, submission: Submission, handles: Iterable[str]) -> Voice:
    writer, parent = submission.writer, submission.parent
    if not writer.is_staff:
        return Voice(writer)
    if stated := stated_voice(work, submission.mail, writer):
        return Voice(stated, stated=True)
    if _names_another_voice(work, submission.mail):
        return Voice(writer, stated=True, in_doubt=True)
    passing = _IN_PASSING.match(first_line(submission.mail, after_greeting=True))
    if passing and (named := _own_voice(work, writer, _plain_name(passing[1] or passing[2]))):
        return Voice(named)
    own = voices_of(work, writer)
    if parent and parent.privacy is Privacy.SAFETY:
        return Voice(next((part for part in own if part.role is Role.SAFETY), writer))
    if only_staff(work, handles):
        return Voice(writer)
    # A follow-up to their own letter goes on in the voice of that letter.
    if parent and parent.person_id == writer.person_id and parent.status is Status.SENT:
        before = next((part for part in own if part.id == parent.sender_id), None)
        if before:
            return Voice(before)

    on_letter = set(members_among(work, handles))
    for party in letters.parties(work.session, parent.id) if parent else ():
        member = work.cast[party.character_id]
        on_letter.add(member)
        if member.role is Role.NPC and party.person_id == writer.person_id and member not in own:
            # They voiced this NPC when the letter came, and may not know that it has been handed over.
            return Voice(writer, in_doubt=True)
    npcs = [part for part in own if part.role is Role.NPC and part in on_letter]
    if len(npcs) == 1:
        return Voice(npcs[0])
    posts = [part for part in own if part.is_staff and part in on_letter]
    if not npcs and parent and writer.person_id:
        npcs = npcs_in_thread(work, parent, writer.person_id)
    return Voice(posts[0] if len(posts) == 1 else writer, in_doubt=bool(npcs))


def without_quoted_labels(work: Work, mail: Mail, writer: Member) -> Mail:
    """A Control's own Sent folder still has the labels that were taken out of their letters."""
    quoted = mail.text_of(Section.QUOTED, Section.FORWARDED)
    labels = {label_of(line).strip() for line in _MAY_BE_LABELLED.findall(quoted)}
    labels = {label for label in labels if _own_voice(work, writer, _name_in(label))}
    if not labels:
        return mail
    # Each stands at the start of a line: after its quote marks in the text, and after a tag in the HTML.
    spelled = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    at_start = re.compile(rf"(?m)(^|>)[ \t]*+(?:{spelled})(?:(?<=\W)|(?=[ \t]*+(?:$|<)))")
    content = mail.content
    text, page = at_start.sub(r"\1", content.text), content.html and at_start.sub(r"\1", content.html)
    if page and any(line.text.strip() in labels for line in html_lines(page)):
        page = None
    return with_content(mail, replace(content, text=text, html=page))


def npcs_in_thread(work: Work, parent: Letter, person_id: int) -> list[Member]:
    """Return this person's NPCs who may be answering, since a plain Reply drops them from a letter."""
    npcs = {part.id: part for part in work.cast.parts_of(person_id) if part.active and part.role is Role.NPC}
    if not npcs or parent.privacy is not Privacy.GAME:
        return []
    spoken_as_control = any(
        party.person_id == person_id and party.seat in (Seat.TO, Seat.FROM) and party.character_id not in npcs
        for party in letters.parties(work.session, parent.id)
    )
    found = set() if spoken_as_control else letters.characters_in_thread(work.session, parent.thread_id, npcs)
    return [npc for npc in npcs.values() if npc.id in found]


def _own_voice(work: Work, writer: Member, wanted: str | None) -> Member | None:
    if wanted == "control":
        return writer
    own = voices_of(work, writer)
    return next((part for part in own if wanted in (part.handle, part.address, _plain_name(part.name))), None)


def _after_as(mail: Mail) -> str | None:
    return _name_in(label_of(first_line(mail, after_greeting=True)))


def _name_in(label: str) -> str | None:
    word, _, rest = label.strip(_BRACKETS + "*_").partition(" ")
    return _plain_name(rest) if word.casefold() == "as" and rest else None


def _plain_name(name: str) -> str:
    return name.casefold().removeprefix("the ").rstrip(LABEL_ENDS + ",*_")


def _names_another_voice(work: Work, mail: Mail) -> bool:
    """Say whether AS is followed by somebody else's NPC or a mistyped name. "As you wish" is neither."""
    wanted = _after_as(mail)
    if wanted is None:
        return False
    line = first_line(mail, after_greeting=True)
    if line.startswith("AS ") and not _IN_PASSING.match(line) and len(wanted.split()) <= LONGEST_VOICE_WORDS:
        return True
    return any(wanted in (member.handle, _plain_name(member.name)) for member in work.cast.members.values())
