"""Mailing a held letter to its Controls, who get it in place of their copy and can settle it by reply."""

from dataclasses import replace

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast import groups
from gateway.game.disclosure.sharing import held_passages
from gateway.game.letters.drafts import seated
from gateway.game.letters.review import VOICE, Review
from gateway.game.letters.trimming import could_be_trimmed, has_reader
from gateway.game.outbox.copies import check_finished
from gateway.game.outbox.notices import send
from gateway.game.work import Work
from gateway.mail.message import MEGABYTE, Content
from gateway.store.tables.letters import Letter, Privacy, Seat
from policies.table import POLICIES

MOST_ATTACHED = 5 * MEGABYTE
_TITLES = {policy.name: policy.title for policy in POLICIES}


def alert_controls(work: Work, reviewed: Review, letter: Letter, content: Content) -> None:
    """Each has an alert of their own, so that an answer shows who is deciding."""
    draft = reviewed.draft
    if letter.privacy is not Privacy.GAME or any(finding.policy == VOICE for finding in reviewed.holds):
        return
    seats = seated(work, draft)
    readers = [member.name + " (Bcc)" * (seat is Seat.BCC) for member, seat in seats.items()]
    unknown = [work.game.addressing.address(handle) for handle in letter.unknown]
    closed = [work.game.addressing.address(handle) for handle in letter.unknown if groups.find(work, handle)]
    shown = _fit_to_mail(work, content)
    values = {
        "number": letter.id,
        "sender": draft.voice,
        "readers": [*readers, *unknown],
        "unknown": [address for address in unknown if address not in closed],
        "closed_groups": closed,
        "subject": shown.subject or "(no subject)",
        "text": shown.text,
        "holds": [(_TITLES.get(finding.policy, ""), finding.evidence) for finding in reviewed.holds],
        "can_release": not unknown or has_reader(work, draft),
        "can_share": any(held_passages(reviewed.examination, reviewed.holds)),
        "can_trim": could_be_trimmed(work, reviewed),
        "incomplete": shown != content,
    }
    controls = {control.person_id: control for control in work.cast.controls_for([draft.voice, *seats])}
    for person_id, control in controls.items():
        if person_id != letter.person_id:
            send(
                work,
                notice_types.HELD_ALERT,
                values,
                [control],
                about_id=letter.id,
                attachments=shown.attachments,
            )


def _fit_to_mail(work: Work, content: Content) -> Content:
    """Less its files if they are large, and less whatever holds a real address that cannot be masked."""
    bare = replace(content, attachments=())
    small = sum(len(attachment.content) for attachment in content.attachments) <= MOST_ATTACHED
    for candidate in (content, bare) if small else (bare,):
        try:
            check_finished(work, candidate)
        except Refusal:
            continue
        return candidate
    return Content("", "")
