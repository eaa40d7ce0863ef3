"""The daily digest, for Controls who would rather not get every letter."""

from datetime import datetime, time, timedelta
from itertools import groupby
from textwrap import shorten
from zoneinfo import ZoneInfo

from gateway.game import notice_types
from gateway.game.admin.access import Staff, staff
from gateway.game.admin.archive import Entry, entries
from gateway.game.outbox import notices
from gateway.game.work import Work
from gateway.store import admin
from gateway.store.tables.admin import DigestMark

HOUR = time(8)
MOST_LETTERS = 200  # With OPENING, this keeps a digest near the 100 kB at which Gmail clips a message.
OPENING = 300


def send_digests(work: Work) -> None:
    """Send those that are due. Someone who goes back to every letter gets their last digest at once."""
    marks = admin.digest_marks(work.session)
    for person in work.cast.people.values():
        mark = marks.get(person.id)
        due_at = mark.due_at if mark else None
        if not (person.digest or due_at):
            continue
        reader = staff(work.cast, person.id, work.game.ruleset.zone)
        if reader is None:
            continue
        if mark is None:
            mark = DigestMark(person_id=person.id, last_letter_id=0, waiting=[])
            work.session.add(mark)
        if due_at and (due_at <= work.now or not person.digest):
            _send(work, reader, mark)
        # Worked out each time, so that it follows a change of time zone.
        mark.due_at = _next_morning(work.now, reader.zone) if person.digest else None


def _next_morning(now: datetime, zone: ZoneInfo) -> datetime:
    today = datetime.combine(now.astimezone(zone).date(), HOUR, zone)
    return today if today > now else today + timedelta(days=1)


def _send(work: Work, reader: Staff, mark: DigestMark) -> None:
    sent = admin.uncopied_letters(work.session, mark)
    mark.last_letter_id = admin.newest_letter_id(work.session)
    mark.waiting = admin.waiting_letters(work.session)
    if not sent:
        return
    shown = entries(work, admin.letters_by_thread(work.session, sent[-MOST_LETTERS:]))
    threads = [list(group) for _, group in groupby(shown, lambda entry: entry.letter.thread_id)]
    values = {
        "day": f"{work.now.astimezone(reader.zone):%A %d %B}".replace(" 0", " "),
        "count": len(sent),
        "left_out": len(sent) - len(shown),
        "threads": [
            {
                "subject": thread[0].subject,
                "first_letter": thread[0].letter.id,
                "letters": [_summary(entry, reader.zone) for entry in thread],
            }
            for thread in threads
        ],
    }
    notices.send(work, notice_types.DIGEST, values, [reader.post])


def _summary(entry: Entry, zone: ZoneInfo) -> dict[str, str]:
    return {
        "sender": entry.sender_name,
        "to": entry.addressees,
        "at": f"{entry.letter.written_at.astimezone(zone):%a %H:%M}",
        "opening": shorten(entry.opening, OPENING, placeholder="…"),
    }
