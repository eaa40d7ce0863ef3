"""Folding Controls' copies into digests of whole letters, when the daily limit is too short for both.

A digest costs one copy however many letters it holds. Each is shown in its text, and attached just as it
would have come, so that it keeps its files and can be answered. A letter to a Control, or to an NPC of
theirs, is never a CONTROL_COPY, and so is never folded.
"""

from collections.abc import Sequence
from itertools import groupby

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin.access import Staff, staff
from gateway.game.admin.archive import Entry, entries
from gateway.game.outbox import notices, quota
from gateway.game.outbox.copies import check_finished
from gateway.game.work import Work
from gateway.mail.compose import without_threading
from gateway.mail.message import MEGABYTE, Attachment, Content
from gateway.store import admin, messages, outbox
from gateway.store.tables.outbox import Delivery, Progress, Urgency

MOST_LETTERS = 100
# Of the attached letters. Their text comes on top, and providers take about 20 MB.
MOST_BYTES, LARGEST_LETTER = 6 * MEGABYTE, 2 * MEGABYTE


def fold_copies(work: Work) -> None:
    if _quota_is_short(work):
        outbox.keep_for_digests(work.session)
    for person_id, (count, oldest) in outbox.kept(work.session).items():
        # Either side of now, in case the clock has been put back.
        due = abs(work.now - oldest) >= quota.DIGEST_EVERY or count >= MOST_LETTERS
        # While one digest waits for the quota, the next only grows.
        if due and not outbox.has_untried(work.session, person_id, notice_types.FOLDED.wording):
            _send_digest(work, person_id)


def _quota_is_short(work: Work) -> bool:
    if not (work.game.settings.relay_daily_limit and outbox.any_to_keep(work.session)):
        return False
    return quota.spent(work) >= quota.folds_at(work)


def _send_digest(work: Work, person_id: int) -> None:
    copies = outbox.kept_for(work.session, person_id, MOST_LETTERS)
    reader = staff(work.cast, person_id, work.game.ruleset.zone)
    if reader is None or not reader.is_control:
        for copy in copies:
            copy.progress = Progress.CANCELLED
        return
    whole = _take(work, copies)
    if not whole:
        return
    listed = entries(work, admin.letters_by_thread(work.session, list(whole)))
    numbered = [_shown(entry, number, reader) for number, entry in enumerate(listed, 1)]
    files = [
        Attachment(f"letter-{number}.eml", "message/rfc822", whole[entry.letter.id])
        for number, entry in enumerate(listed, 1)
    ]
    values = {
        "count": len(listed),
        "until": f"{work.now.astimezone(reader.zone):%A %H:%M}",
        "threads": [list(group) for _, group in groupby(numbered, lambda letter: letter["thread"])],
    }
    notices.send(work, notice_types.FOLDED, values, [reader.post], enclosed=files)


def _take(work: Work, copies: Sequence[Delivery]) -> dict[int, bytes]:
    """As many as fit, by letter. One that no digest can hold is queued to go by itself."""
    whole: dict[int, bytes] = {}
    for copy in copies:
        if sum(map(len, whole.values())) > MOST_BYTES:
            break
        body = messages.bodies(work.session, [copy.letter_id], LARGEST_LETTER).get(copy.letter_id)
        if body and _can_be_attached(work, message := without_threading(copy.head) + body):
            whole[copy.letter_id] = message
            copy.progress, copy.finished_at = Progress.IN_DIGEST, work.now
        else:
            copy.progress, copy.urgency = Progress.QUEUED, Urgency.LETTER
    return whole


def _can_be_attached(work: Work, message: bytes) -> bool:
    """The last check on a digest must not fail for the sake of one letter in it."""
    try:
        check_finished(work, Content("", "", attachments=(Attachment("", "message/rfc822", message),)))
    except Refusal:
        return False
    return True


def _shown(entry: Entry, number: int, reader: Staff) -> dict[str, object]:
    return {
        "number": number,
        "thread": entry.letter.thread_id,
        "subject": entry.subject,
        "sender": entry.sender_name,
        "to": entry.addressees,
        "at": f"{entry.letter.written_at.astimezone(reader.zone):%a %H:%M}",
        "text": entry.letter.text,
        "files": entry.letter.attachment_names,
    }
