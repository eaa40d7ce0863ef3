"""Telling people about a letter: its Controls that it is held, and its writer what it went without."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast import groups
from gateway.game.cast.members import Member
from gateway.game.disclosure.sharing import held_passages
from gateway.game.letters.drafts import OutgoingLetter, seated
from gateway.game.letters.review import VOICE, Review
from gateway.game.letters.trimming import could_be_trimmed, has_reader
from gateway.game.notice_types import HELD_ALERT, SIGNATURE_LEFT_OUT
from gateway.game.outbox.copies import check_finished, identity_of, masker_of
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.work import Work
from gateway.mail.masking.attachments import is_winmail
from gateway.mail.masking.substitutions import SIGNATURE, meant
from gateway.mail.message import MEGABYTE, Content, OverLimit
from gateway.mail.parse import read_mail
from gateway.mail.stubs import missed_files
from gateway.store import letters, messages
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Letter, Privacy, Seat
from policies.table import POLICIES

MOST_ATTACHED = 5 * MEGABYTE
_TITLES = {policy.name: policy.title for policy in POLICIES}


def alert_controls(work: Work, reviewed: Review, letter: Letter, content: Content) -> None:
    """Tell the writer's Control, who gets this in place of their copy and can settle it by reply."""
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
    for control in _first_to_hear(work, letter, draft.voice, list(seats)):
        send(work, HELD_ALERT, values, [control], about_id=letter.id, attachments=shown.attachments)


def _first_to_hear(work: Work, letter: Letter, voice: Member, readers: Sequence[Member]) -> list[Member]:
    """Return the Control nearest to the writer, and any whose earlier alert this one replaces."""
    concerned = [
        one for one in work.cast.controls_nearest(voice, readers) if one.person_id != letter.person_id
    ]
    alerted = letters.alerts_about(work.session, letter.id, HELD_ALERT.wording)
    chosen = [*concerned[:1], *(one for one in concerned if one.person_id in alerted)]
    return list({one.person_id: one for one in chosen}.values())


def alert_game_control(work: Work, letter: Letter) -> bool:
    """Repeat the alert about a letter that has waited too long. Return whether anybody new has it."""
    alerted = letters.alerts_about(work.session, letter.id, HELD_ALERT.wording)
    told = {*alerted, letter.person_id}
    untold = [one for one in work.cast.with_role(Role.GAME_CONTROL) if one.person_id not in told]
    if not (alerted and untold):
        return False
    alert = work.session.get_one(Letter, max(alerted.values()))
    try:
        with work.session.begin_nested():
            stored = read_mail(messages.bodies(work.session, [alert.id])[alert.id])
            content = replace(stored.content, subject=alert.subject)
            for control in untold:
                send(work, HELD_ALERT, content, [control], about_id=letter.id)
    except (Refusal, OverLimit):  # It may hold an address that has joined the cast since.
        return False
    return True


def _fit_to_mail(work: Work, content: Content) -> Content:
    """Return the letter without large files, and without any real address that cannot be masked."""
    bare = replace(content, attachments=())
    small = sum(len(attachment.content) for attachment in content.attachments) <= MOST_ATTACHED
    for candidate in (content, bare) if small else (bare,):
        try:
            check_finished(work, candidate)
        except Refusal:
            continue
        return candidate
    return Content("", "")


def tell_of_changes(work: Work, draft: OutgoingLetter, letter: Letter) -> None:
    """Send one notice for a letter that has gone. Quoted headers are masked without one.

    So is somebody else's address: a notice would confirm that it is a player's.
    """
    if draft.copy_of:
        return
    signatures = [each["written"] for each in letter.substitutions or () if each["place"] == SIGNATURE]
    # A signature comes with every letter, so its writer hears of it only once.
    # Whoever has made a report would take "Your letter has been sent" to mean that the accused has it.
    is_news = signatures and not letter.is_report
    if is_news and letter.person_id not in letters.people_alerted(work.session, SIGNATURE_LEFT_OUT.wording):
        tell_writer(work, draft.submission, SIGNATURE_LEFT_OUT, letter.id)
    files = [file for file in missed_files(draft.mail) if file.filename not in letter.attachment_names]
    typed = _own_details_typed(work, draft, signatures) if letter.substitutions else set()
    if files or typed:
        values = {
            "files": list(dict.fromkeys(file.filename for file in files if not is_winmail(file))),
            "winmail": any(map(is_winmail, files)),
            "address": draft.voice.address if "address" in typed else "",
            "name": "name" in typed,
            "voice": draft.voice.name,
        }
        tell_writer(work, draft.submission, notice_types.CHANGED, letter.id, **values)


def _own_details_typed(work: Work, draft: OutgoingLetter, signatures: Sequence[str]) -> set[str]:
    masker, writer = masker_of(work), identity_of(work, draft.voice, draft.submission.writer.person_id)
    typed = set()
    lines = draft.mail.new_text.split("\n")
    unsigned = (line for line in lines if not any(" ".join(line.split()) in each for each in signatures))
    for text in (draft.mail.content.subject, "\n".join(unsigned) if signatures else draft.mail.new_text):
        for start, end, words in meant(text, masker.edits(text, writer), writer.name):
            if words == writer.name:
                typed.add("name")
            elif any(owner.emails == writer.emails for owner in masker.owners_in(text[start:end])):
                typed.add("address")
    return typed
