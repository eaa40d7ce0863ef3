"""Settling a letter that waits. However it is let go, the other policies and Tap Outs are checked again."""

from dataclasses import replace

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.audience.belonging import may_read, writer_of
from gateway.game.cast.members import Member
from gateway.game.disclosure.sharing import share_held_passages
from gateway.game.letters.drafts import stored_draft
from gateway.game.letters.relay import conclude, heeding_tap_outs, revise
from gateway.game.letters.review import VOICE, close_flags, raise_flags, review
from gateway.game.letters.trimming import has_reader, is_mended, trimmed
from gateway.game.notice_types import Notice
from gateway.game.outbox.copies import in_character
from gateway.game.outbox.notices import send
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Flag, Letter, Privacy, Status, Verdict

WAITING = (Status.HELD, Status.PAUSED)


def release(work: Work, letter_id: int, reason: str = "") -> Letter:
    """Let a letter go as it is, and return it. Its status says whether something else now keeps it."""
    letter = _held(work, letter_id)
    if is_held_by(work, letter, VOICE):
        raise Refusal(work.sentence("desk/lacks_voice"))
    if letter.unknown and not has_reader(work, stored_draft(work, letter)):
        addresses = map(work.game.addressing.address, letter.unknown)
        raise Refusal(work.sentence("desk/reaches_nobody", addresses=addresses))
    close_flags(work, letters.flags_on(work.session, letter.id), Verdict.RELEASED, reason)
    reconsider(work, letter, reason)
    _audit(work, letter, "Released")
    return letter


def release_always(work: Work, letter_id: int, reason: str = "") -> Letter:
    """Release the letter, and let whoever has been given the passage that held it pass that on."""
    letter = _held(work, letter_id)
    reviewed = review(work, stored_draft(work, letter))
    shown = [finding for finding in reviewed.holds if is_held_by(work, letter, finding.policy)]
    if letter.trimmed or not share_held_passages(work, reviewed.examination, shown, letter):
        raise Refusal(work.sentence("desk/nothing_to_share"))
    _audit(work, letter, "Made shareable what held")
    return release(work, letter_id, reason)


def trim(work: Work, letter_id: int, reason: str = "") -> Letter:
    letter = _held(work, letter_id)
    if not send_trimmed(work, letter, reason):
        raise Refusal(work.sentence("desk/cannot_trim"))
    _audit(work, letter, "Trimmed")
    return letter


def reject(work: Work, letter_id: int, reason: str = "") -> Letter:
    letter = _held(work, letter_id, WAITING)
    _end(work, letter, Status.REJECTED, Verdict.REJECTED, reason)
    _tell(work, letter, notice_types.REJECTED, reason)
    _audit(work, letter, "Rejected")
    return letter


def dismiss(work: Work, flag_id: int, reason: str = "") -> None:
    """Close a flag that held nothing, now that Control has seen it."""
    flag = work.session.get(Flag, flag_id)
    letter = work.session.get(Letter, flag.letter_id) if flag else None
    if flag is None or letter is None or not may_read(work, letter):
        raise Refusal(f"There is no flag {flag_id}.")
    if flag.verdict is not Verdict.OPEN:
        raise Refusal("That flag has already been settled.")
    if flag.held:
        raise Refusal("That flag holds a letter. Release, trim or reject it.")
    close_flags(work, [flag], Verdict.DISMISSED, reason)
    _audit(work, letter, f"Dismissed a {flag.policy} flag on")


def withdraw(work: Work, letter: Letter) -> None:
    _end(work, letter, Status.WITHDRAWN, Verdict.WITHDRAWN, "")


def send_trimmed(work: Work, letter: Letter, reason: str = "") -> bool:
    """Trim a letter and send it. If trimming cannot mend it, change nothing and return False."""
    return _look_again(work, letter, reason, trimming=True)


def reconsider(work: Work, letter: Letter, reason: str = "", voice: Member | None = None) -> None:
    """Look at a waiting letter afresh, and send it if nothing keeps it any longer."""
    if voice:
        letter.sender_id = voice.id
        close_flags(work, _open(work, letter, VOICE), Verdict.LAPSED)
    _look_again(work, letter, reason, trimming=False)


def waive(work: Work, letter: Letter, policy: str) -> bool:
    """Let one policy's hold go. Return False if that policy does not hold the letter."""
    flags = _open(work, letter, policy)
    if flags:
        close_flags(work, flags, Verdict.RELEASED, "Confirmed by its writer.")
        reconsider(work, letter)
    return bool(flags)


def is_held_by(work: Work, letter: Letter, policy: str) -> bool:
    return bool(_open(work, letter, policy))


def _look_again(work: Work, letter: Letter, reason: str, *, trimming: bool) -> bool:
    flags = letters.flags_on(work.session, letter.id)
    waived = {flag.policy for flag in flags if flag.verdict is Verdict.RELEASED and flag.held}
    draft = replace(stored_draft(work, letter), voice_in_doubt=is_held_by(work, letter, VOICE))
    draft, paused = heeding_tap_outs(work, draft, letter.thread_id)
    reviewed = review(work, draft, waived)
    # It is read afresh from the original each time, so an earlier trim is made again.
    if trimming or letter.trimmed:
        to_mend = [flag for flag in flags if flag.held and flag.verdict in (Verdict.OPEN, Verdict.TRIMMED)]
        mended = trimmed(work, reviewed, to_mend, waived)
        if trimming and not is_mended(work, reviewed, mended):
            return False
        reviewed, letter.trimmed = mended, True

    still_holding = {finding.policy for finding in reviewed.holds}
    over = [flag for flag in flags if flag.held and flag.policy not in still_holding]
    close_flags(work, over, Verdict.TRIMMED if trimming else Verdict.LAPSED, reason)
    # Control has seen, or can see, every flag that held nothing.
    known = {(flag.policy, flag.held) for flag in flags if flag.verdict is Verdict.OPEN or not flag.held}
    fresh = [finding for finding in reviewed.findings if (finding.policy, finding.held) not in known]
    raise_flags(work, letter, fresh)

    before, letter.recheck = letter.status, False
    content = revise(work, letter, reviewed, paused)
    letters.clear_parties(work.session, letter.id)
    unchanged = letter.status is before and not any(finding.held for finding in fresh)
    outcome = conclude(work, reviewed, letter, content, quietly=unchanged)
    draft.submission.inbound.fate, draft.submission.inbound.reason = outcome.fate, outcome.reason
    if letter.status is Status.SENT:
        _tell(work, letter, notice_types.SENT, reason)
    return True


def _open(work: Work, letter: Letter, policy: str) -> list[Flag]:
    flags = letters.flags_on(work.session, letter.id)
    return [flag for flag in flags if flag.policy == policy and flag.held and flag.verdict is Verdict.OPEN]


def _held(work: Work, letter_id: int, statuses: tuple[Status, ...] = (Status.HELD,)) -> Letter:
    letter = work.session.get(Letter, letter_id)
    if letter is None or not may_read(work, letter):
        raise Refusal(f"There is no letter {letter_id}.")
    if letter.status not in statuses:
        raise Refusal(work.sentence("desk/no_longer_held", status=letter.status))
    return letter


def _end(work: Work, letter: Letter, status: Status, verdict: Verdict, reason: str) -> None:
    letter.status, letter.recheck = status, False
    close_flags(work, letters.flags_on(work.session, letter.id), verdict, reason)
    inbound = work.session.get_one(Inbound, letter.inbound_id)
    inbound.fate, inbound.reason = Fate.IGNORED, f"It was {status}."


def _tell(work: Work, letter: Letter, notice: Notice, reason: str) -> None:
    if writer := writer_of(work, letter.person_id):
        values = {
            "subject": letter.subject or "(no subject)",
            "reason": in_character(work, reason),
            "trimmed": letter.trimmed,
            "only_bcc": letter.is_blind_copy,
        }
        send(work, notice, values, [writer], after=letter, about_id=letter.id, privacy=letter.privacy)


def _audit(work: Work, letter: Letter, deed: str) -> None:
    sender = work.cast[letter.sender_id].name if letter.sender_id else "the gateway"
    work.audit(f"{deed} letter {letter.id} from {sender}.", safety=letter.privacy is not Privacy.GAME)
