"""A writer's one-word answers about their own waiting letter: TRIM, WITHDRAW, CONFIRM and AS."""

from gateway.game import notice_types
from gateway.game.letters import held
from gateway.game.letters.drafts import stored_draft
from gateway.game.letters.first_line import Word, first_word
from gateway.game.letters.recipients import Message
from gateway.game.letters.relay import BLIND_COPY
from gateway.game.letters.review import VOICE
from gateway.game.letters.voice import stated_voice
from gateway.game.outbox.notices import tell_writer
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Letter
from policies import introduction, orders


def take_writers_answer(work: Work, message: Message) -> Outcome | None:
    word, writer, parent = first_word(message.mail), message.writer, message.parent
    voice = stated_voice(work, message.mail, writer) if writer.is_staff and message.to_notices else None
    understood = voice is not None or word in (Word.TRIM, Word.WITHDRAW, Word.CONFIRM)
    to_the_gateway = writer.is_staff and message.to_notices
    letter = _letter_meant(work, message) if understood or to_the_gateway else None
    # Nobody but its writer can say whose voice a letter is in, so a mistyped answer is not passed on.
    if letter is None or not (understood or (parent and held.is_held_by(work, letter, VOICE))):
        return None
    message.inbound.privacy = letter.privacy
    about: dict[str, object] = {"subject": letter.subject or "(no subject)", "status": letter.status}
    about["only_bcc"] = letter.purpose == BLIND_COPY

    if letter.status not in held.WAITING:
        tell_writer(work, message, notice_types.ALREADY_SETTLED, **about)
    elif word is Word.WITHDRAW:
        held.withdraw(work, letter)
        tell_writer(work, message, notice_types.WITHDRAWN, **about)
    elif word is Word.TRIM:
        if not held.send_trimmed(work, letter):
            tell_writer(work, message, notice_types.CANNOT_TRIM, letter.id, **about)
    elif voice and held.is_held_by(work, letter, VOICE):
        held.reconsider(work, letter, voice=voice)
    elif not (word is Word.CONFIRM and _confirm(work, letter)):
        tell_writer(work, message, notice_types.NOT_APPLICABLE, letter.id, **about)
    return Outcome(Fate.ANSWERED, f"{(word or 'as').upper()} for letter {letter.id}.")


def _letter_meant(work: Work, message: Message) -> Letter | None:
    parent, person_id = message.parent, message.writer.person_id
    if letter := notice_types.OWN_LETTER.of(work, parent):
        return letter if letter.person_id == person_id else None
    # A reply to their own sent copy, or one whose In-Reply-To the provider has overwritten.
    if parent and parent.person_id == person_id and (message.to_notices or parent.status in held.WAITING):
        return parent
    if parent is None and message.to_notices and person_id:
        waiting = letters.waiting_from(work.session, person_id)
        return waiting[0] if len(waiting) == 1 else None
    return None


def _confirm(work: Work, letter: Letter) -> bool:
    if not held.is_held_by(work, letter, orders.NAME):
        return held.waive(work, letter, introduction.NAME)
    # They were meant as orders, and count from when they first arrived.
    original = stored_draft(work, letter).submission
    if original.inbound.submitted:
        return False
    held.withdraw(work, letter)
    outcome = work.game.ruleset.submit(work, original)
    if outcome:
        original.inbound.fate, original.inbound.reason = outcome.fate, outcome.reason
    return True
