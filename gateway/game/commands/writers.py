"""A writer's answers about their own mail: a letter that waits, or a message whose sender was not proved."""

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast.members import ORDERS
from gateway.game.letters import held
from gateway.game.letters.drafts import stored_draft
from gateway.game.letters.recipients import Message, believe
from gateway.game.letters.review import VOICE
from gateway.game.letters.voice import voice_named
from gateway.game.notice_types import Notice
from gateway.game.outbox.notices import tell_writer
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.typed import Said, without_thanks
from gateway.store import inbox, letters
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Letter, Status
from policies import passages, readers


def own_letter(work: Work, message: Message) -> Letter | None:
    """Find the letter meant by a reply to the writer's own sent copy, or by a reply that names no parent."""
    parent, person_id = message.parent, message.writer.person_id
    if parent and parent.person_id == person_id and (message.to_notices or is_waiting(work, parent)):
        return parent
    if parent is None and message.to_notices and person_id:
        waiting = letters.waiting_from(work.session, person_id)
        return waiting[0] if len(waiting) == 1 else None
    return None


def is_waiting(work: Work, letter: Letter) -> bool:
    return letter.status in held.WAITING


def is_held(work: Work, letter: Letter) -> bool:
    return letter.status is Status.HELD and not lacks_voice(work, letter)


def lacks_voice(work: Work, letter: Letter) -> bool:
    return held.is_held_by(work, letter, VOICE)


def can_confirm(work: Work, letter: Letter) -> bool:
    return any(
        held.is_held_by(work, letter, policy) for policy in (passages.ORDERS.name, readers.INTRODUCTION.name)
    )


def withdraw(work: Work, message: Message, said: Said, letter: Letter) -> Outcome:
    if not is_waiting(work, letter):
        return _answer(work, message, said, letter, notice_types.ALREADY_SETTLED)
    held.withdraw(work, letter)
    return _answer(work, message, said, letter, notice_types.WITHDRAWN)


def trim(work: Work, message: Message, said: Said, letter: Letter) -> Outcome:
    if not is_waiting(work, letter):
        return _answer(work, message, said, letter, notice_types.ALREADY_SETTLED)
    is_sent = held.send_trimmed(work, letter)
    return _answer(work, message, said, letter, None if is_sent else notice_types.CANNOT_TRIM)


def choose_voice(work: Work, message: Message, said: Said, letter: Letter) -> Outcome | None:
    """Obey AS in reply to a notice. In a follow-up to the letter itself, AS labels the new letter."""
    if not message.to_notices:
        return None
    voice = voice_named(work, message.writer, without_thanks(said.rest))
    if not (voice and lacks_voice(work, letter)):
        return _refuse(work, message, said, letter)
    held.reconsider(work, letter, voice=voice)
    return _answer(work, message, said, letter)


def confirm(work: Work, message: Message, said: Said, letter: Letter) -> Outcome:
    if held.is_held_by(work, letter, passages.ORDERS.name):
        is_done = _enter_as_orders(work, letter)
    else:
        is_done = held.waive(work, letter, readers.INTRODUCTION.name)
    return _answer(work, message, said, letter) if is_done else _refuse(work, message, said, letter)


def _enter_as_orders(work: Work, letter: Letter) -> bool:
    """Enter a held letter as orders, which count from when the letter first arrived."""
    original = stored_draft(work, letter).submission
    if original.inbound.submitted:
        return False
    held.withdraw(work, letter)
    if outcome := work.game.ruleset.submit(work, original):
        original.inbound.fate, original.inbound.reason = outcome.fate, outcome.reason
    return True


def _refuse(work: Work, message: Message, said: Said, letter: Letter) -> Outcome:
    notice = notice_types.NOT_APPLICABLE if is_waiting(work, letter) else notice_types.ALREADY_SETTLED
    return _answer(work, message, said, letter, notice)


def _answer(
    work: Work, message: Message, said: Said, letter: Letter, notice: Notice | None = None
) -> Outcome:
    message.inbound.privacy = letter.privacy
    if notice is None and letter.status is Status.HELD:
        notice = notice_types.NOT_APPLICABLE  # The word has lifted one hold, and another remains.
    if notice:
        about = {"subject": letter.subject, "only_bcc": letter.is_blind_copy}
        about_id = letter.id if notice.about else None
        tell_writer(work, message, notice, about_id, status=letter.status, **about)
    return Outcome(Fate.ANSWERED, f"{said.phrase} for letter {letter.id}.")


def own_up(work: Work, message: Message, said: Said, asked_about: Inbound) -> Outcome:
    for copy in _unconfirmed_copies(work, asked_about):
        believe(copy, copy.person_id, "confirmed through the registered address")
    # The ruleset answers mail to its own address.
    if ORDERS not in map(work.game.addressing.handle, asked_about.envelope_to):
        tell_writer(work, message, notice_types.CONFIRMED, subject=asked_about.subject)
    return Outcome(Fate.ANSWERED, f"CONFIRM for message {asked_about.id}.")


def disown(work: Work, message: Message, said: Said, asked_about: Inbound) -> Outcome:
    for copy in _unconfirmed_copies(work, asked_about):
        copy.fate, copy.reason = Fate.IGNORED, "The registered address disowned it."
    tell_writer(work, message, notice_types.WITHDRAWN, subject=asked_about.subject, only_bcc=False)
    return Outcome(Fate.ANSWERED, f"WITHDRAW for message {asked_about.id}.")


def _unconfirmed_copies(work: Work, asked_about: Inbound) -> list[Inbound]:
    if asked_about.fate is not Fate.UNCONFIRMED:
        raise Refusal(work.sentence("settled"))
    copies = inbox.copies(work.session, asked_about.identity or "")
    return [copy for copy in copies if copy.fate is Fate.UNCONFIRMED]
