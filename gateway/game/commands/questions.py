"""A player's everyday questions, answered at once from what that player already knows.

A message is answered here only if it is one such question and nothing more. Any other goes on to Control,
and so does a question about a stranger, whether or not that stranger exists.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from gateway.game import notice_types
from gateway.game.cast import contacts
from gateway.game.cast.members import called
from gateway.game.handouts.sending import briefings_of
from gateway.game.letters.recipients import Message
from gateway.game.outbox.copies import masked
from gateway.game.outbox.notices import render, send, tell_writer
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.mail.parse import read_mail
from gateway.mail.subjects import bare_subject
from gateway.mail.typed import Said, only_sentence
from gateway.store import messages
from gateway.store.tables.inbox import Fate

LONGEST_SUBJECT_WORDS = 5  # A longer one may say something of its own.
_ASKING = r"(?:(?:can|could|would) you (?:please )?)?(?:(?:tell|remind|send|give|show) me (?:of )?)?"
_WHAT_IS = r"(?:whats |what is |what are )?"
_WRITE_TO = r"(?:e ?mail|mail|write to|write|contact|message|talk to|reach)"
_ADDRESS = r"(?:game )?(?:address|e ?mail(?: address)?)"
_HANDOUTS = r"(?:my |the |our )?(?:character )?(?:briefings?|brief|handbooks?)(?: and (?:my )?handbooks?)?"
_CONTACTS = (
    rf"whom? (?:can i|may i|i can|am i (?:allowed|able) to) {_WRITE_TO}"
    rf"|(?:{_WHAT_IS}|who are )(?:my )?(?:list of )?contacts?(?: list)?|who do i know"
)
_ADDRESS_OF = (
    rf"{_WHAT_IS}(?:the )?{_ADDRESS} (?:of|for) (.+)|{_WHAT_IS}(.+?)s? {_ADDRESS}"
    rf"|how (?:do|can) i {_WRITE_TO} (.+)"
)
_DEADLINE = (
    r"(?:(?:when|what|what time)(?:s| is)? )?(?:the |my |our )?(?:next |turn |orders? )?deadline(?: is)?"
    r"(?: for (?:my )?orders)?(?:(?: for)? this (?:turn|week))?"
    r"|(?:when|what time) (?:are )?(?:my |the |our )?orders (?:are )?due(?: in)?(?: this (?:turn|week))?"
    r"|when does (?:the|this) turn (?:end|close)"
)
_BRIEFING = rf"(?:re ?send (?:me )?|send |ive lost |i (?:have )?lost |i cant find |where is )?{_HANDOUTS}"


def answer_question(work: Work, message: Message) -> Outcome | None:
    question = _question_in(message)
    for pattern, answer in _QUESTIONS if question else ():
        found = re.fullmatch(f"{_ASKING}(?:{pattern})(?: again)?", question)
        if found and answer(work, message, next(filter(None, found.groups()), "")):
            return Outcome(Fate.ANSWERED, "A question that the gateway could answer.")
    return None


def resend_briefing(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    is_sent = message.writer.active and _send_briefings(work, message, "")
    return Outcome(Fate.ANSWERED, f"{said.phrase} from {message.writer.name}.") if is_sent else None


def _question_in(message: Message) -> str:
    mail, writer = message.mail, message.writer
    if message.seats or not (message.to_orders or message.to_notices) or mail.forward:
        return ""
    if not (writer.is_player and writer.active) or any(not file.inline for file in mail.content.attachments):
        return ""
    subject = "" if mail.in_reply_to else bare_subject(mail.content.subject)
    if not mail.new_text.strip():
        return only_sentence(subject)
    return only_sentence(mail.new_text) if len(subject.split()) <= LONGEST_SUBJECT_WORDS else ""


def _list_contacts(work: Work, message: Message, _: str) -> bool:
    known, liaison = contacts.contacts_of(work, message.writer), work.cast.liaison_of(message.writer)
    tell_writer(work, message, notice_types.CONTACTS, contacts=known, liaison=liaison)
    return True


def _give_address(work: Work, message: Message, name: str) -> bool:
    player = message.writer
    known = [*contacts.contacts_of(work, player), *work.cast.controls_for([player]), *work.cast.safety_posts]
    # The pattern takes an s for the possessive, and it may have been the name's own.
    found = called(name, known) or called(f"{name}s", known)
    if len(found) == 1:
        tell_writer(work, message, notice_types.ADDRESS, contact=found[0])
    return len(found) == 1


def _give_deadline(work: Work, message: Message, _: str) -> bool:
    turns = work.game.ruleset.turns
    return turns is not None and turns.tell_deadline(work, message)


def _send_briefings(work: Work, message: Message, _: str) -> bool:
    """Mail each briefing as a new message, since mail apps hide a second copy of a Message-ID."""
    handouts = briefings_of(work, message.writer)
    bodies, to = messages.bodies(work.session, [letter.id for letter in handouts]), [message.writer]
    for letter in handouts:
        first = read_mail(bodies[letter.id]).content if letter.id in bodies else Content("", letter.text)
        values = {"subject": letter.subject, "text": first.text}
        again = render(work, notice_types.HANDOUT_AGAIN.wording, values, to, first.attachments)
        again = masked(work, replace(again, html=first.html))
        send(work, notice_types.HANDOUT_AGAIN, again, to, answering=message)
    return bool(handouts)


_QUESTIONS: tuple[tuple[str, Callable[[Work, Message, str], bool]], ...] = (
    (_CONTACTS, _list_contacts),
    (_DEADLINE, _give_deadline),
    (_BRIEFING, _send_briefings),
    (_ADDRESS_OF, _give_address),
)
