"""Letters to a group, a region or everyone: who gets them, and what must not show in them.

The members of an open group are named on the letter as if each had been typed. Any others get blind copies,
each addressed to its reader alone, so no reply can reach the rest.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from gateway.game.cast import groups
from gateway.game.cast.members import Group, Member
from gateway.game.letters.recipients import only_staff
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.mail.masking import Identity, Masker
from gateway.mail.message import Content, Mail, Section
from gateway.mail.parse import with_content
from gateway.mail.quoting.trimming import trim
from gateway.store import letters
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter, Seat

REMOVED = "[address removed]"


def seat_members(
    work: Work, writer: Member, voice: Member, seats: Mapping[str, Seat]
) -> tuple[dict[str, Seat], tuple[str, ...]]:
    """Put each group's members in its seat. Return those seats, and the handles of the groups.

    A group with nobody else in it stays an address that reaches nobody, which its writer is told.
    """
    seated: dict[str, Seat] = {}
    addressed = []
    for handle, seat in seats.items():
        group = groups.find_for(work, writer, handle)
        readers = [one for one in _readers(group) if one.id not in (writer.id, voice.id)] if group else []
        if group and readers:
            addressed.append(handle)
            for reader in readers:
                if seated.get(reader.handle, Seat.BCC) is Seat.BCC:
                    seated[reader.handle] = seat if group.open else Seat.BCC
        elif seated.get(handle, Seat.BCC) is Seat.BCC:
            seated[handle] = seat
    return seated, tuple(addressed)


def _readers(group: Group) -> list[Member]:
    # An NPC on a letter is taken to be the one who answers it, which would show that they are a member.
    return [member for member in group.active if group.open or member.role is not Role.NPC]


def is_circular(work: Work, letter: Letter | None) -> bool:
    """Say whether it went to readers who do not know that anybody else has it."""
    return letter is not None and any(groups.hides_its_members(work, handle) for handle in letter.groups)


def keeping_secrets(
    work: Work, submission: Submission, mail: Mail, readers: Collection[str], addressed: Collection[str]
) -> tuple[Mail, bool]:
    """Take out of a staff letter whatever would show a secret group, and say whether anything went.

    A mail app quotes the To line of the letter that is answered, and the name of whoever wrote it.
    """
    secret = [group for group in work.cast.groups.values() if not group.open]
    # A held letter whose Control has left is read again with its NPC as the writer.
    if not secret or submission.writer.is_player or only_staff(work, readers):
        return mail, False
    parent = submission.parent
    guessed = _guessed_before(work, parent, readers) if parent else ""
    addresses = [work.game.addressing.address(one.handle) for one in secret if not work.cast.find(one.handle)]
    addresses = [address for address in addresses if address.lower() not in guessed]

    concerned = {*addressed, *(parent.groups if parent else ())}
    names = [name for group in secret if group.handle in concerned for name in (group.name, group.handle)]
    members = [member for group in secret if group.handle in addressed for member in group.members]
    names += [name for one in members if one.is_player for name in (one.name, one.address)]
    segments = (*mail.segments, *mail.html_segments)
    quoted = " ".join(each.text for each in segments if each.section in (Section.QUOTED, Section.FORWARDED))
    kept = _without_history(mail) if _any_of([*addresses, *names]).search(quoted) else mail
    kept = _without(kept, addresses) if addresses else kept
    return kept, kept is not mail


def _guessed_before(work: Work, parent: Letter, readers: Collection[str]) -> str:
    """Return a player's letter if these readers all had it. Hiding its words would confirm a guess in it."""
    if not (parent.sender_id and work.cast[parent.sender_id].is_player):
        return ""
    had_it = {work.cast[party.character_id].handle for party in letters.parties(work.session, parent.id)}
    return f"{parent.subject} {parent.text}".lower() if only_staff(work, set(readers) - had_it) else ""


def _without_history(mail: Mail) -> Mail:
    """A forward's files go with its words. The subject stays, so that later checks see whose it was."""
    kept = trim(mail, history=True)
    files = () if mail.forward else kept.content.attachments
    return with_content(kept, replace(kept.content, subject=mail.content.subject, attachments=files))


def _any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Match any of these as whole words, however the lines are wrapped."""
    either = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases) or "(?!)"
    return re.compile(rf"(?<![\w.+-])(?:{either})(?!\w)", re.IGNORECASE)


def _without(mail: Mail, secret: Collection[str]) -> Mail:
    """Take these addresses out of the text, and leave out any attached mail or text file that holds one."""
    content, addresses, files = mail.content, _any_of(secret), mail.content.attachments
    if files:
        finder = Masker([Identity(tuple(secret), (), "", "")])
        files = tuple(file for file in files if not finder.leaks(Content("", "", attachments=(file,))))
    cleaned = replace(
        content,
        subject=addresses.sub(REMOVED, content.subject),
        text=addresses.sub(REMOVED, content.text),
        html=content.html and addresses.sub(REMOVED, content.html),
        attachments=files,
    )
    return mail if cleaned == content else with_content(mail, cleaned)
