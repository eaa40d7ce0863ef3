"""Digests: many of a Control's copies in one mail, on one of two schedules.

A Control may choose a morning digest, which has each letter's opening. And when the daily limit is short,
every Control's copies are folded into a digest every few hours. That attaches each letter just as it would
have come, so that it keeps its files and can be answered. Letters to a Control or their NPCs are in neither.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.notice_types import Notice
from gateway.game.outbox import notices, quota
from gateway.game.outbox.copies import check_finished
from gateway.game.outbox.summaries import LetterSummary, entries
from gateway.game.work import Work
from gateway.mail.compose import without_threading
from gateway.mail.message import MEGABYTE, Attachment, Content
from gateway.store import admin, messages, outbox
from gateway.store.tables.admin import DigestMark
from gateway.store.tables.outbox import Delivery, Progress, Urgency

MORNING = time(8)
MOST_LISTED, MOST_FOLDED = 200, 100
OPENING_CHARACTERS = 300
# Gmail hides whatever follows the first 102 kB of a text, and encoding makes ours up to 42% larger.
TEXT_BYTES = 68_000
# What the wording may put round one letter, and the most for its subject, its readers or its files' names.
FRAME_BYTES, HEADING_BYTES = 40, 120
# Of the attached letters. Their text comes on top, and providers take about 20 MB.
MOST_BYTES, LARGEST_LETTER = 6 * MEGABYTE, 2 * MEGABYTE


def send_digests(work: Work) -> None:
    _each_morning(work)
    _when_quota_is_short(work)


def _each_morning(work: Work) -> None:
    """Send the morning digests. Someone who goes back to every letter gets their last one at once."""
    marks = admin.digest_marks(work.session)
    for person in work.cast.people.values():
        mark = marks.get(person.id)
        due_at = mark.due_at if mark else None
        if not (person.digest or due_at) or not ((post := work.cast.post_of(person.id)) and post.is_staff):
            continue
        if mark is None:
            mark = DigestMark(person_id=person.id, last_letter_id=0, waiting=[])
            work.session.add(mark)
        if due_at and (due_at <= work.now or not person.digest):
            _send(work, notice_types.DIGEST, person.id, admin.uncopied_letters(work.session, mark), {})
            mark.last_letter_id = admin.newest_letter_id(work.session)
            mark.waiting = admin.waiting_letters(work.session)
        # It is worked out each time, so that it follows a change of time zone.
        mark.due_at = _next_morning(work.now, person.zone(work.game.ruleset.zone)) if person.digest else None


def _next_morning(now: datetime, zone: ZoneInfo) -> datetime:
    today = datetime.combine(now.astimezone(zone).date(), MORNING, zone)
    return today if today > now else today + timedelta(days=1)


def _when_quota_is_short(work: Work) -> None:
    any_to_fold = work.game.settings.relay_daily_limit and outbox.any_to_keep(work.session)
    if any_to_fold and quota.spent(work) >= quota.folds_at(work):
        outbox.keep_for_digests(work.session)
    for person_id, (count, oldest) in outbox.kept(work.session).items():
        # The age counts either side of now, in case the clock has been put back.
        due = abs(work.now - oldest) >= quota.DIGEST_EVERY or count >= MOST_FOLDED
        # While one digest waits for the quota, the next only grows.
        if not due or outbox.has_untried(work.session, person_id, notice_types.FOLDED.wording):
            continue
        copies = outbox.kept_for(work.session, person_id, MOST_FOLDED)
        if any(part.active and part.is_control for part in work.cast.parts_of(person_id)):
            whole = _take(work, copies)
            _send(work, notice_types.FOLDED, person_id, list(whole), whole)
        else:
            for copy in copies:
                copy.progress = Progress.CANCELLED


def _take(work: Work, copies: Sequence[Delivery]) -> dict[int, bytes]:
    """Take as many as fit, by letter. One that no digest can hold is queued to go by itself."""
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


def _send(work: Work, notice: Notice, person_id: int, ids: Sequence[int], whole: Mapping[int, bytes]) -> None:
    """Mail these letters, the oldest first. Without their `whole` messages, only openings are shown."""
    if not ids:
        return
    reader = work.cast.post_of(person_id)
    assert reader
    zone = work.cast.people[person_id].zone(work.game.ruleset.zone)
    listed = entries(work, admin.letters_by_thread(work.session, ids[-MOST_LISTED:]))
    shown = _fitted(work, listed, zone, in_full=bool(whole))
    threads = [_Thread(group) for _, group in groupby(shown, lambda letter: letter.thread)]
    now = work.now.astimezone(zone)
    values = {
        "day": f"{now:%A} {now.day} {now:%B}",
        "until": f"{now:%A %H:%M}",
        "count": len(ids),
        "left_out": len(ids) - len(shown),
        "threads": threads,
    }
    files = [
        Attachment(f"letter-{number}.eml", "message/rfc822", whole[entry.letter.id])
        for number, entry in enumerate(listed, 1)
        if whole
    ]
    notices.send(work, notice, values, [reader], enclosed=files)


@dataclass
class _Shown:
    """One letter, as the wording gets it."""

    id: int
    number: int
    thread: int
    subject: str
    sender: str
    to: str
    at: str
    files: list[str]
    text: str

    @property
    def opening(self) -> str:
        return self.text

    @property
    def heading_bytes(self) -> int:
        return FRAME_BYTES + _size("".join([self.subject, self.sender, self.to, self.at, *self.files]))


class _Thread(list[_Shown]):
    """A thread's letters, under the names that both wordings use."""

    @property
    def letters(self) -> list[_Shown]:
        return self

    @property
    def subject(self) -> str:
        return self[0].subject

    @property
    def first_letter(self) -> int:
        return self[0].id


def _fitted(work: Work, listed: list[LetterSummary], zone: ZoneInfo, *, in_full: bool) -> list[_Shown]:
    """Describe the letters in `TEXT_BYTES`. The longest texts are cut first, and all to the same length."""
    shown = [_shown(entry, number, zone, in_full=in_full) for number, entry in enumerate(listed, 1)]
    link = _size(work.game.settings.admin_base) + FRAME_BYTES // 2
    room, kept = TEXT_BYTES, []
    # If even the headings are too long, the oldest letters are only counted.
    for letter in sorted(shown, key=lambda letter: -letter.id):
        if room < letter.heading_bytes + link:
            break
        room -= letter.heading_bytes + link
        kept.append(letter)
    for done, letter in enumerate(sorted(kept, key=lambda letter: _size(letter.text))):
        letter.text = _cut(letter.text, room // (len(kept) - done))
        room -= _size(letter.text)
    return sorted(kept, key=lambda letter: letter.number)


def _shown(entry: LetterSummary, number: int, zone: ZoneInfo, *, in_full: bool) -> _Shown:
    letter, opening = entry.letter, " ".join(entry.opening.split())
    if len(opening) > OPENING_CHARACTERS:
        opening = opening[:OPENING_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return _Shown(
        letter.id,
        number,
        letter.thread_id,
        _cut(entry.subject, HEADING_BYTES),
        entry.sender_name,
        _cut(entry.addressees, HEADING_BYTES),
        f"{letter.written_at.astimezone(zone):%a %H:%M}",
        [_cut(", ".join(letter.attachment_names), HEADING_BYTES)] if letter.attachment_names else [],
        letter.text if in_full else opening,
    )


def _cut(text: str, most: int) -> str:
    if _size(text) <= most:
        return text
    sent = text.replace("\n", "\r\n").encode(errors="replace")[: max(most - _size("…"), 0)]
    return sent.decode(errors="ignore").replace("\r", "") + "…"


def _size(text: str) -> int:
    """Count bytes as they are sent, with two for the end of a line."""
    return len(text.encode(errors="replace")) + text.count("\n")
