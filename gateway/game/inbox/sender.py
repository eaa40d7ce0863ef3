"""Who wrote a message, and the steps for mail that none of the cast is proved to have written.

A message whose From is not proved is kept until the registered address confirms it.
"""

from dataclasses import replace
from datetime import timedelta

from gateway.game import notice_types
from gateway.game.audience.belonging import writer_of
from gateway.game.cast.members import NOTICES, POSTMASTER
from gateway.game.cast.people import learn_name
from gateway.game.commands.obeying import obey, word_in
from gateway.game.inbox.duplicates import ANOTHER_COPY, letter_identity
from gateway.game.inbox.intake import Incoming, for_postmaster
from gateway.game.letters.privacy import by_machine
from gateway.game.letters.recipients import Message, only_staff, read_addressees
from gateway.game.letters.rereading import with_quote_compared
from gateway.game.letters.tap_out_phrases import hear_plea, hear_tap_out, plainly_taps_out
from gateway.game.outbox.bounces import record_bounce
from gateway.game.outbox.copies import LOOP_HEADER, loop_marker
from gateway.game.outbox.notices import tell_writer
from gateway.game.outbox.threads import find_parent, mentioned_ids
from gateway.game.ruleset import Outcome, Submission
from gateway.game.safety import tap_outs
from gateway.game.work import Work
from gateway.mail.automatic import is_guessed
from gateway.mail.message import Automatic, Mail
from gateway.mail.stubs import Stub, redirected_by, stub_kind
from gateway.store import inbox, letters
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind, Letter, Privacy

DOCTORS_SUBJECT = "Tempest doctor"
# So that a forger cannot use us to flood a player.
QUESTIONS_AN_HOUR = 10
SHOWN_CHARACTERS = 1500


def identify(work: Work, incoming: Incoming) -> Submission | None:
    """Return the writer and their new words, or None unless one of the cast is proved to have written."""
    inbound, mail = incoming.inbound, _with_person_recognised(work, incoming.mail)
    if by_machine(work, inbound, mail):
        return None
    person_id = (inbound.person_id if inbound.verified else None) or claimed_person(work, mail)
    writer = writer_of(work, person_id)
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


def _with_person_recognised(work: Work, mail: Mail) -> Mail:
    """Unmark mail that only looks automatic, such as orders titled "Out of office" or a pasted bounce."""
    if not is_guessed(mail) or not any(work.cast.person_with(box.address) for box in mail.senders):
        return mail
    words = mail.new_text
    said = word_in(work, mail)
    says_a_word = said and (said.alone or (said.leads and said.capitals))
    asks_something = work.game.ruleset.has_commands(words) or says_a_word
    needs_a_human = hear_tap_out(words) or hear_plea(words) or _is_unprompted_word_to_staff(work, mail)
    by_a_person = asks_something or needs_a_human or mail.automatic is Automatic.BOUNCE
    return replace(mail, automatic=None) if by_a_person else mail


def _is_unprompted_word_to_staff(work: Work, mail: Mail) -> bool:
    """Say whether it is new mail to staff alone, as when a player says that they will be away."""
    if mail.in_reply_to or mail.references or "re:" in mail.content.subject.lower():
        return False
    handles = [work.game.addressing.handle(box.address) or "" for box in (*mail.to, *mail.cc)]
    return bool(handles) and only_staff(work, handles)


def ignore_automatic_mail(work: Work, incoming: Incoming) -> Outcome | None:
    """Automatic mail is never relayed or answered (RFC 3834 §2). A bounce is matched to its letter."""
    inbound, mail = incoming.inbound, incoming.mail
    if incoming.submission or not by_machine(work, inbound, mail):
        return None
    if mail.automatic is Automatic.BOUNCE:
        return Outcome(Fate.IGNORED, record_bounce(work, inbound, mail, incoming.raw))
    if not mail.automatic and mail.header(LOOP_HEADER) == loop_marker(work):
        return Outcome(Fate.IGNORED, "It is the gateway's own mail, come back in a loop.")
    return Outcome(Fate.IGNORED, f"It is automatic mail ({mail.automatic or 'no return address'}).")


def ignore_reply_to_the_doctor(work: Work, incoming: Incoming) -> Outcome | None:
    """The doctor's test message asks for a reply, which the doctor reads for itself."""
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
    if incoming.submission:
        return None
    question = _newest_named(work, incoming.mail)
    is_a_move = notice_types.ADDRESS_MOVE.of(work, question) is not None
    topic = notice_types.ADDRESS_MOVE if is_a_move else notice_types.UNPROVED_MAIL
    asked_about = topic.of(work, question)
    writer = writer_of(work, asked_about.person_id) if asked_about else None
    if writer is None:
        return None
    message = read_addressees(work, Submission(incoming.inbound, incoming.mail, writer, question), {})
    return obey(work, message, only=topic)


def alert_on_unproved_tap_out(work: Work, incoming: Incoming) -> None:
    """Alert staff at once, but pause nothing until it is confirmed, or a forger could stop any thread."""
    mail = incoming.mail
    if incoming.submission or not plainly_taps_out(mail):
        return
    answered = _newest_named(work, mail)
    person_id = claimed_person(work, mail)
    player = writer_of(work, person_id)
    if player and person_id:
        identity = letter_identity(person_id, mail)
        seen = inbox.copies(work.session, identity) or inbox.copies(work.session, f"?{identity}")
        # Knowing one of our IDs sets a real reply apart from a flood of forgeries.
        if seen or not player.is_player or (not answered and is_often_forged(work, person_id)):
            return
    elif not answered:
        return
    officers = work.cast.with_role(Role.SAFETY)
    confidant = tap_outs.whom_to_alert(work, player, answered.thread_id if answered else None)
    if incoming.inbound.privacy is Privacy.SAFETY:
        confidant = officers[0] if officers else None
    if confidant:
        values = {"player": player, "subject": mail.content.subject, "words": mail.new_text}
        tap_outs.alert(work, confidant, notice_types.UNPROVED_TAP_OUT, values)


def stop_stranger_or_ask_to_confirm(work: Work, incoming: Incoming) -> Outcome | None:
    """Ask the registered address whether it wrote this. Whoever did send it is told nothing."""
    if incoming.submission:
        return None
    inbound, mail = incoming.inbound, incoming.mail
    answered = _newest_named(work, mail)
    person_id = claimed_person(work, mail) or _only_reader(work, answered)
    writer = writer_of(work, person_id)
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
            "sender": mail.senders[0].address if len(mail.senders) == 1 else "it",
            "registered": claimed_person(work, mail) is not None,
        }
        tell_writer(work, Submission(inbound, mail, writer, None), notice_types.CONFIRM, inbound.id, **values)
    return Outcome(Fate.UNCONFIRMED, f"{writer.name} has been asked whether they wrote it.")


def is_often_forged(work: Work, person_id: int) -> bool:
    hour_ago = work.now - timedelta(hours=1)
    return inbox.unconfirmed_since(work.session, person_id, hour_ago) >= QUESTIONS_AN_HOUR


def claimed_person(work: Work, mail: Mail) -> int | None:
    profile = work.cast.person_with(mail.senders[0].address) if len(mail.senders) == 1 else None
    return profile.id if profile else None


def _only_reader(work: Work, letter: Letter | None) -> int | None:
    """Return a notice's one reader. Asking the wrong one of several would show them another's words."""
    if letter is None or letter.kind is Kind.LETTER:
        return None
    readers = {party.person_id for party in letters.parties(work.session, letter.id)}
    return readers.pop() if len(readers) == 1 else None


def _newest_named(work: Work, mail: Mail) -> Letter | None:
    named = letters.named(work.session, mentioned_ids(mail), None)
    return max(named, key=lambda letter: letter.id, default=None)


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
    """Tell a player that redirected mail is not relayed. Automatic mail is left out, so nothing loops."""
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
