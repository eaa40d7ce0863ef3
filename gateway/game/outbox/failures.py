"""Copies that failed or are overdue: telling those who may know of them, and sending them again.

That private mail exists is itself private, so its failure or delay is known only to its writer and its staff.
"""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.audience.belonging import is_private, staff_for, with_confidant, writer_of
from gateway.game.cast.members import Member
from gateway.game.notice_types import Nature
from gateway.game.outbox.notices import send
from gateway.game.outbox.undelivered import OVERDUE_AFTER, provider_pause, visible
from gateway.game.work import Work
from gateway.store import failures, letters, safety
from gateway.store.failures import Failure
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter, Privacy, Seat
from gateway.store.tables.outbox import Delivery, Progress, Urgency


def report_failures(work: Work) -> None:
    """Tell each writer of each letter, and staff of each person until their failures are dealt with."""
    if not failures.any_unreported(work.session):
        return
    copies = [copy for copy in failures.failed(work.session) if not Nature.NEWS_OF_FAILURE.covers(work, copy)]
    for person_id in failures.unreported_readers(work.session, notice_types.ASK_NEW_MAILBOX.wording):
        if player := work.cast.post_of(person_id):
            send(work, notice_types.MOVE_FAILED, {}, [player])
    failures.mark_reported(work.session)
    by_letter: dict[int, list[Failure]] = {}
    for copy in copies:
        if not copy.reported:
            by_letter.setdefault(copy.letter_id, []).append(copy)
    told = {
        (post.person_id, copy.person_id) for copy in copies if copy.reported for post in _to_mail(work, copy)
    }
    for letter_id, lost in by_letter.items():
        letter = work.session.get_one(Letter, letter_id)
        if _tell_writer(work, letter, lost):
            # A writer on the staff needs no second mail.
            told |= {(letter.person_id, copy.person_id) for copy in lost}
        for copy in lost:
            for post in _to_mail(work, copy):
                if (post.person_id, copy.person_id) not in told:
                    told.add((post.person_id, copy.person_id))
                    _tell_staff(work, post, copy)


def report_private_mail_to_leaver(work: Work, person_id: int) -> None:
    """Tell the writers of private mail that is about to be cancelled, since no successor is sent it."""
    for copy in failures.private_letters_queued_for(work.session, person_id):
        _tell_writer(work, work.session.get_one(Letter, copy.letter_id), [copy], reader_left=True)


def _to_mail(work: Work, failure: Failure) -> list[Member]:
    """Return the staff to tell of a failure. Of the Controls, that is only the reader's own."""
    reader = writer_of(work, failure.person_id)
    posts = (
        staff_for(work, failure) if is_private(failure) else work.cast.controls_for(filter(None, [reader]))
    )
    others = [post for post in posts if post.person_id != failure.person_id]
    if others or is_private(failure):
        return others
    # It is Game Control who cannot be reached.
    return [post for post in staff_for(work, failure) if post.person_id != failure.person_id]


def _tell_writer(work: Work, letter: Letter, lost: list[Failure], *, reader_left: bool = False) -> bool:
    """Tell the writer who was not reached, but never quote the server, which names real people."""
    writer = writer_of(work, letter.person_id)
    people = {copy.person_id for copy in lost} - {letter.person_id}
    names = [
        work.cast[party.character_id].name
        for party in letters.parties(work.session, letter.id)
        if party.person_id in people and party.seat in (Seat.TO, Seat.CC, Seat.BCC)
    ]
    if writer and names:
        values = {
            "subject": letter.subject,
            "names": sorted(names),
            "private": letter.privacy is not Privacy.GAME,
            "reader_left": reader_left,
            "had_files": bool(letter.attachment_names),
        }
        send(work, notice_types.UNDELIVERED, values, [writer], about_id=letter.id, privacy=letter.privacy)
    return bool(writer and names)


def _tell_staff(work: Work, post: Member, failure: Failure) -> None:
    """Leave the server's words to the admin, since a reply that quoted them could reach a player."""
    private = is_private(failure)
    send(
        work,
        notice_types.UNDELIVERED_ALERT,
        {"name": _reader_of(work, failure), "private": private},
        [post],
        about_id=failure.letter_id,
        urgency=Urgency.SAFETY if private else None,
        privacy=with_confidant(post) if private else Privacy.GAME,
    )


def queue_again(
    work: Work, ids: Collection[int], not_before: datetime | None = None, why: str = ""
) -> list[Delivery]:
    """A copy whose thread has been paused by a Tap Out waits with it, and one who left it gets no more."""
    copies = failures.with_threads(work.session, ids)
    for delivery, thread_id in copies:
        if delivery.progress is not Progress.CANCELLED:
            delivery.progress = _place_in_queue(work, delivery, thread_id)
            delivery.not_before, delivery.finished_at = not_before, None
            delivery.error, delivery.reported = why, False
    return [delivery for delivery, _ in copies]


def _place_in_queue(work: Work, delivery: Delivery, thread_id: int | None) -> Progress:
    standing = safety.standing_in(work.session, thread_id) if thread_id else []
    if any(
        each.left_thread and work.cast[each.character_id].person_id == delivery.person_id for each in standing
    ):
        return Progress.CANCELLED
    return Progress.PAUSED if any(not each.left_thread for each in standing) else Progress.QUEUED


def take_back(work: Work, ids: Collection[int], why: str, until: datetime | None = None) -> None:
    """Cancel the reports that these copies failed, since the fault proved to be the account's."""
    letter_ids = {delivery.letter_id for delivery in queue_again(work, ids, until or work.now, why)}
    work.session.flush()
    failures.cancel_mail_about(work.session, Nature.NEWS_OF_FAILURE.wordings(work), letter_ids)


def send_again(work: Work, person_id: int) -> Counter[Progress]:
    """Queue a person's failed mail for their present address. A Tap Out may pause or cancel some."""
    lost = _failures(work, person_id)
    _audit(work, lost, "Sent undelivered mail to {} again.")
    return _afresh(work, lost)


def send_all_again(work: Work) -> Counter[Progress]:
    """End a pause of the provider's making, and queue all the failed mail that this person may know of."""
    lost, waiting = failures.failed(work.session), failures.put_off(work.session)
    if not (visible(work, lost + waiting) or provider_pause(work)):
        raise Refusal("No mail is waiting to go again. A colleague may have dealt with it.")
    while pause := provider_pause(work):
        failures.forget_incident(work.session, pause.event, pause.last_at)
    failures.make_due(work.session, work.now)
    work.audit("Sent all undelivered mail again.")
    return _afresh(work, visible(work, lost)) + Counter({Progress.QUEUED: len(visible(work, waiting))})


def _afresh(work: Work, lost: list[Failure]) -> Counter[Progress]:
    again = queue_again(work, [each.id for each in lost])
    for delivery in again:
        delivery.queued_at, delivery.attempts = work.now, 0
    return Counter(delivery.progress for delivery in again)


def give_up(work: Work, person_id: int) -> None:
    lost = _failures(work, person_id)
    failures.cancel(work.session, [each.id for each in lost])
    _audit(work, lost, "Gave up on undelivered mail to {}.")


def _failures(work: Work, person_id: int) -> list[Failure]:
    theirs = [each for each in failures.failed(work.session) if each.person_id == person_id]
    if lost := visible(work, theirs):
        return lost
    raise Refusal("That person has no undelivered mail. A colleague may have dealt with it.")


def _audit(work: Work, lost: list[Failure], deed: str) -> None:
    work.audit(deed.format(_reader_of(work, lost[0], "somebody")), safety=all(map(is_private, lost)))


def report_private_delays(work: Work) -> None:
    """Tell the writer and the staff of each private letter that is overdue, once."""
    for copy in failures.put_off(work.session):
        is_overdue = work.now - copy.queued_at >= OVERDUE_AFTER and is_private(copy)
        if not is_overdue or Nature.NEVER_CHASED.covers(work, copy):
            continue
        if letters.alerts_about(work.session, copy.letter_id, notice_types.DELAYED.wording):
            continue
        author_id = work.session.get_one(Letter, copy.letter_id).person_id
        people = {one.person_id: one for one in (writer_of(work, author_id), *staff_for(work, copy)) if one}
        people.pop(copy.person_id, None)
        privacy = Privacy.SAFETY if copy.privacy is Privacy.SAFETY else Privacy.OUT_OF_CHARACTER
        for one in people.values():
            values = {"name": _reader_of(work, copy), "own": one.person_id == author_id}
            send(work, notice_types.DELAYED, values, [one], about_id=copy.letter_id, privacy=privacy)


def _reader_of(work: Work, copy: Failure, otherwise: str = "somebody who has left") -> str:
    reader = writer_of(work, copy.person_id)
    return reader.name if reader else otherwise


def report_withheld(work: Work) -> None:
    """Tell the Officer, or else Game Control, of each timed mail that the check of private words stopped."""
    withheld, work.withheld = work.withheld or [], None
    for letter, people in withheld:
        work.audit(
            f"Did not send the timed mail “{letter.subject}”, as it repeats private mail.", safety=True
        )
        readers = sorted(reader.name for person in people if (reader := writer_of(work, person)))
        for post in work.cast.with_role(Role.SAFETY) or work.cast.with_role(Role.GAME_CONTROL):
            values = {"readers": readers, "number": letter.id, "can_read": post.role is Role.SAFETY}
            send(work, notice_types.WITHHELD, values, [post], privacy=with_confidant(post))
