"""Trimming a held letter: taking out what its flags showed, and whatever else still holds it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from gateway.game.letters.attachments import still_attached
from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.recipients import members_among
from gateway.game.letters.review import Review, review
from gateway.game.work import Work
from gateway.mail.quoting.trimming import GAP, trim
from gateway.store.tables.letters import Flag, Seat
from policies.policy import Remedy

ROUNDS = 3


def trimmed(work: Work, first: Review, flags: Sequence[Flag], waived: Collection[str]) -> Review:
    """Return the review of the trimmed draft.

    What `flags` showed goes even if a rule has been relaxed since: Control and the writer are told it went.
    """
    shown = [(flag.policy, Remedy(**flag.remedy or {})) for flag in flags]
    dropped = [remedy for _, remedy in shown] + [finding.remedy for finding in first.holds]
    # Dropping a recipient may be all that is needed, so try that before touching the text.
    draft = _without_readers(first.draft, dropped)
    current = first if draft.seats == first.draft.seats else review(work, draft, waived)
    mended = _policies(first) - _policies(current)
    remedies = [remedy for policy, remedy in shown if policy not in mended]
    for _ in range(ROUNDS):
        remedies += [finding.remedy for finding in current.holds]
        if not remedies:
            break
        current, remedies = review(work, _cut(current.draft, remedies), waived), []
    return current


def is_mended(work: Work, before: Review, after: Review) -> bool:
    """Say whether something went, nothing holds the letter now, and it still says something to somebody."""
    draft = after.draft
    changed = draft.seats != before.draft.seats or draft.mail.content != before.draft.mail.content
    return changed and not after.holds and has_reader(work, draft) and _says_something(draft)


def could_be_trimmed(work: Work, reviewed: Review) -> bool:
    return has_reader(work, _without_readers(reviewed.draft, [finding.remedy for finding in reviewed.holds]))


def has_reader(work: Work, draft: OutgoingLetter) -> bool:
    """Say whether the letter reaches somebody whom it is meant for, and not just the Controls in Cc."""
    members = members_among(work, draft.seats)
    return any(not member.is_staff or draft.seats[member.handle] is Seat.TO for member in members)


def _policies(reviewed: Review) -> set[str]:
    return {finding.policy for finding in reviewed.holds}


def _without_readers(draft: OutgoingLetter, remedies: Sequence[Remedy]) -> OutgoingLetter:
    dropped = {handle for remedy in remedies for handle in remedy.recipients}
    return replace(
        draft, seats={handle: seat for handle, seat in draft.seats.items() if handle not in dropped}
    )


def _says_something(draft: OutgoingLetter) -> bool:
    text = draft.mail.new_text
    # A cut leaves its mark, and the punctuation round it.
    words = any(map(str.isalnum, text)) if GAP in text else text.strip()
    return bool(words or draft.mail.content.attachments)


def _cut(draft: OutgoingLetter, remedies: Sequence[Remedy]) -> OutgoingLetter:
    places = {place for remedy in remedies for place in remedy.attachments}
    mail = trim(
        draft.mail,
        passages=tuple(passage for remedy in remedies for passage in remedy.passages),
        attachments=tuple(sorted(places)),
        history=any(remedy.history for remedy in remedies),
    )
    return replace(draft, mail=mail, extracted=still_attached(draft.extracted, draft.mail, mail))
