"""Letters that Control writes in the admin: in whose voice, and to whom. They take the same path as mail."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.errors import Refusal
from gateway.game.admin.archive import DOUBLE_CLICK, open_letter, reader_of
from gateway.game.audience.belonging import people_on
from gateway.game.audience.check import refuse_until_files_are_read
from gateway.game.cast import groups
from gateway.game.cast.members import Group, Member
from gateway.game.inbox.intake import Arrival, Incoming, accept
from gateway.game.inbox.processing import settle
from gateway.game.letters.delivery import can_be_reached
from gateway.game.letters.privacy import LONGEST_SUBJECT
from gateway.game.letters.recipients import believe
from gateway.game.letters.voice import has_label, npcs_in_thread, stated_voice
from gateway.game.outbox import formatting
from gateway.game.outbox.copies import mailbox_of
from gateway.game.outbox.summaries import LetterSummary
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.compose import Head, compose_body, compose_head
from gateway.mail.message import Content, Mail, Mailbox, OverLimit
from gateway.mail.parse import read_mail
from gateway.mail.quoting.trimming import without_label
from gateway.mail.subjects import bare_subject
from gateway.mail.typed import first_line
from gateway.store import messages
from gateway.store.admin import last_from_admin
from gateway.store.safety import who_left
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import UNREAD, Inbound, Source
from gateway.store.tables.letters import Kind, Letter, Privacy, Seat, Status


def write_letter(
    work: Work,
    person_id: int,
    voice: Member,
    to: Sequence[Member],
    subject: str,
    text: str,
    parent: Letter | None = None,
    to_groups: Sequence[Group] = (),
) -> Outcome:
    if voice.is_player or voice.person_id != person_id or not voice.active:
        raise Refusal(f"You do not voice {voice.name}.")
    mailboxes = [mailbox_of(work.cast[member.id]) for member in to]
    mailboxes += [Mailbox("", work.game.addressing.address(group.handle)) for group in to_groups]
    if not mailboxes:
        raise Refusal("Choose at least one recipient.")
    head = Head(
        sender=Mailbox("", voice.address),
        to=tuple(mailboxes),
        cc=(),
        subject=subject,
        date=work.now,
        message_id=f"<{secrets.token_hex(16)}@{work.game.settings.domain}>",
        in_reply_to=parent.message_id if parent else None,
    )
    raw, mail = _composed(work, head, text)
    writer = work.cast.post_of(person_id) or voice
    if not has_label(work, mail, writer):
        raw, mail = _composed(work, head, _labelled(voice, text))
    elif stated_voice(work, mail, writer) != voice:
        raise Refusal(
            f"The letter would go as {voice.name}, but it begins “{first_line(mail, after_greeting=True)}”. "
            "Choose that voice, or take the line out."
        )
    if not without_label(mail).content.text.strip():
        raise Refusal("The letter is empty.")
    if _just_sent(work, person_id, mail):
        raise Refusal("You have just sent that letter, so it was not sent again.")
    refuse_until_files_are_read(work)
    arrival = Arrival(raw, Source.ADMIN, envelope_to=[each.address for each in mailboxes], trusted=True)
    inbound = work.session.get_one(Inbound, accept(work, arrival))
    believe(inbound, person_id, "written in the admin")
    former = {one.handle: one.person_id for one in to if one.person_id and one != work.cast[one.id]}
    outcome = settle(work, Incoming(inbound, raw, mail, people=former))
    # Refusing here takes the letter back, and keeps it in its form.
    if former and outcome.fate in UNREAD:  # After a wait, it would go to whoever has the part now.
        raise Refusal("Nothing was sent: a letter to a former player cannot have a picture.")
    if gone := [member.name for member in to if not can_be_reached(work, member, inbound.privacy)]:
        raise Refusal(f"Nothing was sent: {gone[0]} has left the game.")
    work.audit(f"Wrote a letter as {voice.name}.", safety=inbound.privacy is not Privacy.GAME)
    return outcome


def _just_sent(work: Work, person_id: int, mail: Mail) -> bool:
    """Say whether this is a double click. The inbox knows even of a letter that is still waiting."""
    last = last_from_admin(work.session, person_id, since=work.now - DOUBLE_CLICK)
    if last is None:
        return False
    before = read_mail(messages.raw_mail(work.session, [last])[last])
    same_people = (before.senders, set(before.to)) == (mail.senders, set(mail.to))
    return same_people and replace(before.content, subject="") == replace(mail.content, subject="")


def _labelled(voice: Member, text: str) -> str:
    return f"AS {voice.address}\n\n{text}"


def _composed(work: Work, head: Head, text: str) -> tuple[bytes, Mail]:
    written = formatting.checked(work, text)
    # With nothing to format, it goes as a plain letter.
    is_plain = written.split() == text.split()
    content = Content(head.subject, text) if is_plain else written.as_mail(head.subject)
    raw = compose_head(head) + compose_body(content)
    try:
        return raw, read_mail(raw)
    except OverLimit as limit:
        raise Refusal(str(limit)) from None


@dataclass(frozen=True)
class ReplyForm:
    to: LetterSummary
    voices: list[Member]
    voice: Member | None  # None where the writer has to choose.
    recipients: list[Member]
    others_npcs: list[Member]  # On the letter, but voiced by someone else.


def can_answer(entry: LetterSummary) -> bool:
    return entry.letter.kind is Kind.LETTER and entry.letter.status is Status.SENT


def reply_form(work: Work, entry: LetterSummary, wanted_voice: int | None = None) -> ReplyForm:
    """As with a mailed reply, the voice is the writer's one NPC on the letter, or else their post."""
    me = reader_of(work).person_id
    letter, people = entry.letter, people_on(work, entry.letter)
    on_it = [
        member.as_played_by(people.get(member.handle))
        for member in (entry.sender, *entry.seated(Seat.TO, Seat.CC))
        if member and (member.active or (member.has_been_played and people))
    ]
    posts = [part for part in work.cast.parts_of(me) if part.active and part.is_staff]
    # The Officer's post speaks first in safety mail, and last anywhere else.
    posts.sort(key=lambda post: (post.role is Role.SAFETY) != (entry.letter.privacy is Privacy.SAFETY))
    npcs = [member for member in on_it if member.role is Role.NPC]
    mine = [npc for npc in npcs if npc.person_id == me]
    nearby = [] if mine else npcs_in_thread(work, letter, me)
    voices = [*mine, *nearby, *posts]
    likeliest = voices[0] if len(mine) < 2 and not nearby else None
    voice = next((each for each in voices if each.id == wanted_voice), likeliest)
    recipients = [m for m in on_it if m.person_id != me and (not m.is_staff or m == entry.sender)]
    recipients = [
        m for m in _still_in(work, letter.thread_id, recipients) if can_be_reached(work, m, letter.privacy)
    ]
    return ReplyForm(entry, voices, voice, recipients, [npc for npc in npcs if npc not in mine])


def write(
    work: Work,
    voice_id: int,
    to_ids: Sequence[int],
    text: str,
    *,
    subject: str = "",
    answering: int | None = None,
    checking_in: Member | None = None,
    group_handles: Sequence[str] = (),
) -> Outcome:
    """Send what the admin's form holds. `checking_in`, a player who tapped out, is then the only reader."""
    members = work.cast.members
    if any(each not in members for each in (voice_id, *to_ids)):
        raise Refusal("Someone on that letter is not in the cast.")
    to_groups = [group for group in groups.every(work) if group.handle in group_handles]
    if len(to_groups) < len(set(group_handles)):
        raise Refusal("That group is no longer in the cast.")
    me, to = reader_of(work).person_id, [members[each] for each in dict.fromkeys(to_ids) if each != voice_id]
    if checking_in:
        to, to_groups = [checking_in], []
    parent = open_letter(work, answering) if answering else None
    subject = f"Re: {bare_subject(parent.subject)}" if parent else " ".join(subject.split())
    if not subject:
        raise Refusal("Give the letter a subject.")
    if len(subject) > LONGEST_SUBJECT and not parent:
        raise Refusal(f"Keep the subject to {LONGEST_SUBJECT} characters.")
    if parent and to != _still_in(work, parent.thread_id, to):
        raise Refusal(
            "The thread has changed since you opened it, so nothing was sent. Look again, then send."
        )
    return write_letter(work, me, members[voice_id], to, subject, text, parent, to_groups)


def _still_in(work: Work, thread_id: int, members: Sequence[Member]) -> list[Member]:
    left = who_left(work.session, thread_id)
    return [member for member in members if member.id not in left]
