"""The steps at which a letter may have to wait in the inbox. Its row says what for, in `waits_for`."""

from datetime import datetime, timedelta

from gateway.game import notice_types
from gateway.game.cast.contacts import unmet
from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.recipients import Message, only_safety, only_staff
from gateway.game.outbox import notices
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.attachments.extraction import needs_extraction
from gateway.mail.subjects import bare_subject
from gateway.store import inbox, letters, safety
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import AFTER_THE_CURFEW, Fate, Inbound, Source, Wait
from gateway.store.tables.letters import Privacy

_LATER_WAITS = (Wait.ATTACHMENTS, Wait.EARLIER_LETTER)  # Those that come after the curfew's step.


def wait_for_private_files(work: Work, message: Message) -> Outcome | None:
    """Keep staff's mail until the files that they were sent in private are read, since it may repeat them.

    Only mail to staff goes before its files are read. `waits_for` is left alone, as no step has acted yet.
    The answer to a plea never waits, or anybody could put off a PAUSE by mailing files.
    """
    person_id = message.writer.person_id if message.writer.is_staff else None
    if not (person_id and (unread := safety.unread_private_files(work.session, person_id))):
        return None
    if not message.seats and notice_types.PLEA.of(work, message.parent):
        return None
    message.inbound.behind_id = unread
    return Outcome(Fate.NEW)


def keep_to_hourly_limit(work: Work, message: Message) -> Outcome | None:
    limit, inbound = work.game.settings.sender_hourly_limit, message.inbound
    is_exempt = not limit or inbound.source is Source.ADMIN or only_safety(work, message.seats)
    if is_exempt or not inbound.person_id:
        return None
    oldest = letters.nth_latest_written(work.session, inbound.person_id, limit)
    # Letters dated in the future were written before the clock was put back.
    if oldest is None or not timedelta() <= work.now - oldest < timedelta(hours=1):
        return None
    reason = f"{message.writer.name} has sent {limit} letters in an hour, so it waits."
    return wait(inbound, Wait.HOURLY_LIMIT, reason, until=oldest + timedelta(hours=1))


def wait_out_the_curfew(work: Work, draft: OutgoingLetter) -> Outcome | None:
    """A letter is judged by when it arrived, so it waits out one curfew at most.

    A letter that is only for NPCs goes, but with the same notice, which would otherwise show who is one.
    """
    inbound, began = draft.submission.inbound, _curfew_began(work)
    came_in_curfew = began is not None and began <= inbound.received_at
    if not (came_in_curfew and draft.voice.is_player and _is_policed(work, draft)):
        return None
    goes = _is_only_for_npcs(work, draft)
    has_been_here = inbound.waits_for is Wait.CURFEW or (goes and inbound.waits_for in _LATER_WAITS)
    if not has_been_here:
        notices.tell_writer(work, draft.submission, notice_types.CURFEW)
    reason = "It waits out the curfew, until the turn is released."
    return None if goes else wait(inbound, Wait.CURFEW, reason, until=AFTER_THE_CURFEW)


def _curfew_began(work: Work) -> datetime | None:
    turns = work.game.ruleset.turns
    return turns.curfew_began(work) if turns else None


def end_curfew_if_over(work: Work) -> None:
    if _curfew_began(work) is None:
        inbox.end_curfew(work.session)


def _is_only_for_npcs(work: Work, draft: OutgoingLetter) -> bool:
    """An unmet NPC counts as a player here, and so does an address that is nobody's.

    Otherwise being held at once would tell the writer who exists.
    """
    readers = [work.cast.find(handle) for handle in draft.seats if not only_staff(work, [handle])]
    npcs = [(draft.voice, reader) for reader in readers if reader and reader.role is Role.NPC]
    return len(npcs) == len(readers) and not unmet(work, npcs)


def wait_for_attachments(work: Work, draft: OutgoingLetter) -> Outcome | None:
    """Wait while another worker reads the attachments, unless only staff will see them."""
    if draft.extracted is not None or only_staff(work, draft.seats) or not needs_extraction(draft.mail):
        return None
    return wait(draft.submission.inbound, Wait.ATTACHMENTS)


def wait_for_earlier_letter(work: Work, draft: OutgoingLetter) -> Outcome | None:
    """Keep a reply behind a waiting letter of its thread, which is known only by its subject so far."""
    mail, inbound = draft.submission.mail, draft.submission.inbound
    subject = bare_subject(mail.content.subject)
    is_reply = mail.in_reply_to or subject != mail.content.subject
    if not is_reply or draft.copy_of or not _is_policed(work, draft):
        return None
    for earlier_id, earlier_subject in inbox.delayed_letters(work.session, inbound.id):
        if bare_subject(earlier_subject) == subject:
            reason = "It waits for an earlier letter of its thread."
            return wait(inbound, Wait.EARLIER_LETTER, reason, behind=earlier_id)
    return None


def wait(
    inbound: Inbound,
    cause: Wait,
    reason: str = "",
    *,
    until: datetime | None = None,
    behind: int | None = None,
) -> Outcome:
    inbound.waits_for, inbound.not_before, inbound.behind_id = cause, until, behind
    return Outcome(Fate.EXTRACTING if cause is Wait.ATTACHMENTS else Fate.NEW, reason)


def _is_policed(work: Work, draft: OutgoingLetter) -> bool:
    return draft.privacy is Privacy.GAME and not only_staff(work, draft.seats)
