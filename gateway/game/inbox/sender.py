"""Who wrote a message, and the steps for mail that none of the cast is proved to have written.

A message whose From is not proved is kept until the registered address confirms it.
"""

from datetime import timedelta

from gateway.game import notice_types
from gateway.game.audience.privacy import by_machine
from gateway.game.cast.members import NOTICES, POSTMASTER
from gateway.game.cast.real_names import learn_name
from gateway.game.inbox.duplicates import ANOTHER_COPY, letter_identity
from gateway.game.inbox.intake import Incoming, for_postmaster
from gateway.game.letters.first_line import Word, first_word
from gateway.game.letters.recipients import Message
from gateway.game.letters.rereading import with_person_recognised, with_quote_compared
from gateway.game.outbox.bounces import record_bounce
from gateway.game.outbox.copies import LOOP_HEADER, loop_marker
from gateway.game.outbox.notices import tell_writer, writer_of
from gateway.game.outbox.threads import find_parent, mentioned_ids
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.message import Automatic, Mail
from gateway.mail.stubs import Stub, redirected_by, stub_kind
from gateway.store import inbox, letters
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Kind, Letter

DOCTORS_SUBJECT = "Tempest doctor"
# So that a forger cannot use us to flood a player.
QUESTIONS_AN_HOUR = 10
SHOWN_CHARACTERS = 1500


def identify(work: Work, incoming: Incoming) -> Submission | None:
    """None unless one of the cast is proved to have written it. Also settles which of its words are new."""
    inbound, mail = incoming.inbound, with_person_recognised(work, incoming.mail)
    if by_machine(work, inbound, mail):
        return None
    person_id = (inbound.person_id if inbound.verified else None) or claimed_person(work, mail)
    writer = writer_of(work, person_id) if person_id else None
    if person_id is None or writer is None:
        return None
    parent = find_parent(work, mail, writer)
    # Even if unproved, since a Tap Out below the quote must be heard at once.
    incoming.mail = mail = with_quote_compared(work, mail, parent, person_id)
    if not inbound.verified:
        return None
    inbound.person_id = person_id
    if mail.senders:
        learn_name(work, work.cast.people[person_id], mail.senders[0])
    return Submission(inbound, mail, writer, parent)


def ignore_automatic_mail(work: Work, incoming: Incoming) -> Outcome | None:
    """It is never relayed or answered (RFC 3834 §2). A bounce is matched to its letter."""
    inbound, mail = incoming.inbound, incoming.mail
    if incoming.submission or not by_machine(work, inbound, mail):
        return None
    if mail.automatic is Automatic.BOUNCE:
        return Outcome(Fate.IGNORED, record_bounce(work, inbound, mail, incoming.raw))
    if not mail.automatic and mail.header(LOOP_HEADER) == loop_marker(work):
        return Outcome(Fate.IGNORED, "It is the gateway's own mail, come back in a loop.")
    return Outcome(Fate.IGNORED, f"It is automatic mail ({mail.automatic or 'no return address'}).")


def ignore_reply_to_the_doctor(work: Work, incoming: Incoming) -> Outcome | None:
    """Its test message asks for one, and the doctor reads that itself."""
    mail = incoming.mail
    handles = {work.game.addressing.handle(box.address) for box in (*mail.to, *mail.cc)}
    if DOCTORS_SUBJECT in mail.content.subject and handles in ({NOTICES}, {POSTMASTER}):
        return Outcome(Fate.IGNORED, "It answers a test of the game's mail.")
    return None


def refuse_oversized_mail(work: Work, incoming: Incoming) -> Outcome | None:
    if not incoming.over_limit:
        return None
    if incoming.submission is None:
        return Outcome(Fate.FOR_CONTROL, incoming.over_limit)
    tell_writer(work, incoming.submission, notice_types.OVER_LIMIT, limit=incoming.over_limit)
    return Outcome(Fate.FOR_CONTROL, f"{incoming.over_limit} Its writer has been told.")


def take_confirmation(work: Work, incoming: Incoming) -> Outcome | None:
    """Settle an answer to our question. Its From needs no proof: only the registered address had that ID."""
    mail = incoming.mail
    word = first_word(mail)
    if word not in (Word.CONFIRM, Word.WITHDRAW):
        return None
    named = letters.named(work.session, mentioned_ids(mail), None)
    question = next((letter for letter in named if notice_types.CONFIRM.matches(letter)), None)
    if question is None:
        return None
    asked_about = work.session.get_one(Inbound, question.about_id)
    if asked_about.fate is not Fate.UNCONFIRMED:
        return Outcome(Fate.IGNORED, "It answers a question that was already settled.")
    for copy in inbox.copies(work.session, asked_about.identity or ""):
        if copy.fate is not Fate.UNCONFIRMED:
            continue
        if word is Word.CONFIRM:
            believe(copy, copy.person_id, "confirmed through the registered address")
        else:
            copy.fate, copy.reason = Fate.IGNORED, "The registered address disowned it."
    return Outcome(Fate.ANSWERED, f"{word.upper()} for message {asked_about.id}.")


def believe(inbound: Inbound, person_id: int | None, proof: str) -> None:
    """Back into the queue as this person's, with its first time of arrival."""
    inbound.person_id, inbound.verified, inbound.proof = person_id, True, proof
    inbound.fate, inbound.reason, inbound.identity, inbound.not_before = Fate.NEW, "", None, None


def stop_stranger_or_ask_to_confirm(work: Work, incoming: Incoming) -> Outcome | None:
    """Only a registered address is ever asked. Whoever sent the message is told nothing."""
    if incoming.submission:
        return None
    inbound, mail = incoming.inbound, incoming.mail
    answered = letters.named(work.session, mentioned_ids(mail), None)
    person_id = claimed_person(work, mail) or _only_reader(work, max(answered, key=_id, default=None))
    writer = writer_of(work, person_id) if person_id else None
    if person_id is None or writer is None:
        if person_id:
            return Outcome(Fate.FOR_CONTROL, "Its sender no longer has a part in the game.")
        if answered:
            return Outcome(Fate.FOR_CONTROL, "An address that is not registered answered a game letter.")
        if any(work.cast.person_with(sender.address) for sender in mail.senders):
            return Outcome(Fate.FOR_CONTROL, "It does not name exactly one sender.")
        if for_postmaster(work, inbound.envelope_to):
            return Outcome(Fate.FOR_CONTROL, "A stranger wrote to the postmaster.")
        return Outcome(Fate.IGNORED, "Its sender is not in the cast.")

    identity = letter_identity(person_id, mail)
    if inbox.copies(work.session, identity):
        inbound.person_id = person_id
        return ANOTHER_COPY
    asked = any(copy.fate is Fate.UNCONFIRMED for copy in inbox.copies(work.session, f"?{identity}"))
    if not asked and is_often_forged(work, person_id):
        return Outcome(Fate.FOR_CONTROL, f"Many unproved messages claim to be from {writer.name}.")
    # Marked apart, so that a forgery can never pass for the first copy of a real letter.
    inbound.person_id, inbound.verified, inbound.identity = person_id, False, f"?{identity}"
    if not asked:
        values = {
            "to": [box.address for box in (*mail.to, *mail.cc) if work.game.addressing.handle(box.address)],
            "text": mail.new_text[:SHOWN_CHARACTERS],
            "cut": len(mail.new_text) > SHOWN_CHARACTERS,
            "registered": claimed_person(work, mail) is not None,
        }
        tell_writer(work, Submission(inbound, mail, writer, None), notice_types.CONFIRM, inbound.id, **values)
    return Outcome(Fate.UNCONFIRMED, f"{writer.name} has been asked whether they wrote it.")


def is_often_forged(work: Work, person_id: int) -> bool:
    return (
        inbox.unconfirmed_since(work.session, person_id, work.now - timedelta(hours=1)) >= QUESTIONS_AN_HOUR
    )


def claimed_person(work: Work, mail: Mail) -> int | None:
    profile = work.cast.person_with(mail.senders[0].address) if len(mail.senders) == 1 else None
    return profile.id if profile else None


def _only_reader(work: Work, letter: Letter | None) -> int | None:
    """A letter has several readers, and asking the wrong one would show them somebody else's words."""
    if letter is None or letter.kind is Kind.LETTER:
        return None
    readers = {party.person_id for party in letters.parties(work.session, letter.id)}
    return readers.pop() if len(readers) == 1 else None


def _id(letter: Letter) -> int:
    return letter.id


# A Redirect proves nothing of who sent it, and a forger must not use us to flood a player.
REDIRECTS_AN_HOUR = 3
_REASONS = {
    Stub.RECALL: "It asks to recall a letter, which cannot be done.",
    Stub.CONFIDENTIAL: "It was written in confidential mode, so only a link arrived.",
    Stub.ENCRYPTED: "It is encrypted.",
    Stub.WINMAIL: "It is a winmail.dat that could not be opened.",
    Stub.REDIRECT: "It is somebody else's message, redirected.",
}


def refuse_redirected_mail(work: Work, incoming: Incoming) -> Outcome | None:
    """Automatic mail is not answered, so a rule that redirects our notice too starts no loop."""
    inbound, mail = incoming.inbound, incoming.mail
    address = None if incoming.submission or mail.automatic else redirected_by(mail)
    person = work.cast.person_with(address) if address else None
    writer = writer_of(work, person.id) if person else None
    # With a player in From, it is their letter, passed on by a mailbox that feeds the game's.
    if person is None or writer is None or claimed_person(work, mail):
        return None
    reason, hour_ago = _REASONS[Stub.REDIRECT], work.now - timedelta(hours=1)
    if inbox.answered_since(work.session, person.id, reason, hour_ago) >= REDIRECTS_AN_HOUR:
        return Outcome(Fate.FOR_CONTROL, f"Many redirected messages claim to be from {writer.name}.")
    inbound.person_id = person.id
    tell_writer(work, Submission(inbound, mail, writer, None), notice_types.NOT_RELAYED, kind=Stub.REDIRECT)
    return Outcome(Fate.ANSWERED, reason)


def refuse_recall_or_sealed_mail(work: Work, message: Message) -> Outcome | None:
    if (kind := stub_kind(message.mail)) is None:
        return None
    tell_writer(work, message, notice_types.NOT_RELAYED, kind=kind)
    return Outcome(Fate.ANSWERED, _REASONS[kind])
