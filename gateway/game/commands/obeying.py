"""Deciding whether a message is a word for the gateway, and answering one that is misplaced or unclear.

A reply to a notice that goes to nobody else is read generously, and is always answered. A reply to a letter
is story, unless its first line is one of our words and nothing more than marks. Mail that is forwarded or
copied to a colleague is a question to them, and decides nothing.
"""

from collections.abc import Iterable
from typing import Any

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast.members import NOTICES, ORDERS, Member
from gateway.game.commands.staff import other_readers
from gateway.game.commands.table import Word, described, every_word, phrases_under, words_of
from gateway.game.letters.recipients import Message, members_among, only_staff, read_addressees
from gateway.game.notice_types import Topic, first_notice
from gateway.game.outbox.notices import tell_writer
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.automatic import is_reaction
from gateway.mail.message import Mail
from gateway.mail.subjects import bare_subject
from gateway.mail.typed import Said, overhear, read_word
from gateway.store import letters
from gateway.store.tables.inbox import Fate, Source
from gateway.store.tables.letters import Kind, Letter

# Characters say these to one another all day, so none is ever taken for a misplaced word.
_EVERYDAY = ("YES", "NO", "HELP", "AS")


def word_in(work: Work, mail: Mail) -> Said | None:
    """Read the text, or the subject of a message that has none."""
    phrases = phrases_under(work.game.ruleset)
    if text := mail.new_text.strip():
        return read_word(text, phrases)
    said = read_word(mail.content.subject, phrases)
    return said if said and said.polite else None


def obey(work: Work, message: Message, only: Topic[Any] | None = None) -> Outcome | None:
    """Run the handler of the word that the message says, if its writer may say it there."""
    said = word_in(work, message.mail)
    if message.inbound.source is Source.ADMIN or not (said or _notice_answered(message)):
        return None
    for word in every_word(work):
        if word.above_orders or not word.who(message.writer) or (only and word.answers is not only):
            continue
        heard = said if said and said.phrase in word.phrases else None
        if word.overheard and not (said and said.firm):
            heard = overhear(message.mail.new_text, word.phrases[0])
        if heard and (outcome := _try(work, message, word, heard)):
            return outcome
    return None


def obey_above_orders(work: Work, submission: Submission, text: str) -> tuple[Outcome | None, str]:
    """Obey a word that opens this text of orders. Return its outcome, and the text that is left to read."""
    for word in every_word(work):
        said = read_word(text, word.phrases) if word.above_orders and word.who(submission.writer) else None
        if said and said.polite and said.firm:
            return word.handle(work, _addressed(work, submission), said, None), said.below
    return None, text


def obey_among_orders(work: Work, submission: Submission, phrases: Iterable[str]) -> list[Outcome]:
    """Obey the requests that `table.request_on` found in a message of orders."""
    rows = [word for word in every_word(work) if word.among_orders and word.who(submission.writer)]
    outcomes = (
        word.handle(work, _addressed(work, submission), Said(phrase), None)
        for phrase in phrases
        for word in rows
        if phrase in word.phrases
    )
    return list(filter(None, outcomes))


def _addressed(work: Work, submission: Submission) -> Message:
    """Return it as a `Message`. A held letter that is entered as orders has not been read as one."""
    return submission if isinstance(submission, Message) else read_addressees(work, submission, {})


def stop_reaction(work: Work, message: Message) -> Outcome | None:
    """Ignore an emoji in reply to our own mail, unless that awaits a word: then ask whether it means yes."""
    parent = message.parent
    if parent is None or parent.sender_id or not only_staff(work, message.seats):
        return None
    # The ruleset answers one on a draft.
    if (parent.kind is Kind.RULING and parent.about_id) or not is_reaction(message.mail):
        return None
    if _offered(work, message.writer, parent) and not notice_types.OWN_TAP_OUT.covers(parent):
        _hint(work, message)
        return Outcome(Fate.ANSWERED, "It is only an emoji, in answer to mail that awaits a word.")
    return Outcome(Fate.IGNORED, "It is only an emoji, in answer to the gateway's own mail.")


def stop_misplaced_word(work: Work, message: Message) -> Outcome | None:
    """Keep a misplaced word from players. Staff get it as a letter, and `answer_passed_on` then says so."""
    said, readers = misplaced_word(work, message), other_readers(work, message)
    # Nobody stands behind the gateway's addresses for staff, as Control does for a player.
    to_nobody = message.writer.is_staff and not readers and (message.to_orders or message.to_notices)
    if said and (to_nobody or not only_staff(work, readers)):
        _hint(work, message, said)
        return Outcome(Fate.ANSWERED, f"{said.phrase} where it does not work.")
    if to_nobody and _notice_answered(message):
        _hint(work, message)
        return Outcome(Fate.ANSWERED, "An unclear answer to the gateway's own mail.")
    return None


def answer_passed_on(work: Work, message: Message) -> None:
    """Tell the writer of a letter to staff, if it may have been meant for the gateway, where it went."""
    # The ruleset's own answer says so, and what it is waiting for.
    is_answered = message.orders_outcome or any(answer.kind is Kind.RULING for answer in message.answers)
    if is_answered or not only_staff(work, message.seats):
        return
    notice = None if message.inbound.submitted else _notice_answered(message)
    said = misplaced_word(work, message)
    # Staff may talk an alert over among themselves, unless it waits for their word.
    is_reply = notice and message.to_notices and (notice.about_id or not message.writer.is_staff)
    if said or (is_reply and not _is_a_loop(work, notice)):
        readers = members_among(work, other_readers(work, message))
        _hint(work, message, said, passed_to=[reader.name for reader in readers])


def _try(work: Work, message: Message, word: Word, said: Said) -> Outcome | None:
    about = None
    if word.answers:
        if (about := _about(work, message, word, said)) is None:
            return None
    elif not (word.in_letters or _is_a_request(work, message, word, said)):
        return None
    try:
        with work.session.begin_nested():
            return word.handle(work, message, said, about)
    except Refusal as refusal:
        _hint(work, message, refusal=work.sayer()(str(refusal)))
    return Outcome(Fate.ANSWERED, f"{said.phrase} changed nothing.")


def _about(work: Work, message: Message, word: Word, said: Said) -> Any:
    """Return the row that this answer decides about, or None if it decides nothing."""
    for_the_gateway = _is_for_the_gateway(work, message)
    if not (said.alone and said.firm) and not (for_the_gateway and (said.firm or word.arguments)):
        return None
    if word.answers and word.answers.covers(first_notice(work, message.parent)):
        return word.answers.of(work, message.parent) if for_the_gateway and _was_sent(work, message) else None
    return word.find(work, message) if word.find and not message.mail.forward else None


def _is_a_request(work: Work, message: Message, word: Word, said: Said) -> bool:
    """Say whether the word is all there is. A player who says more is also writing to Control."""
    if word.among_orders and message.to_orders and message.mail.content.attachments:
        return False  # The ruleset passes the files on, and then has the word obeyed.
    to_us = (message.to_orders or message.to_notices) and only_staff(work, other_readers(work, message))
    is_all = said.polite and (message.writer.is_staff or not said.says_more)
    return to_us and not message.mail.forward and bool(word.arguments or is_all)


def misplaced_word(work: Work, message: Submission) -> Said | None:
    """Return the word, if it is surely meant as one of ours though no handler took it."""
    said = word_in(work, message.mail)
    if said is None or said.phrase in _EVERYDAY or message.inbound.source is Source.ADMIN:
        return None
    rows = [word for word in every_word(work) if said.phrase in word.phrases and not word.in_letters]
    may_answer = any(word.answers and word.who(message.writer) for word in rows)
    if any(word.arguments and word.who(message.writer) for word in rows) and _has_arguments(work, said):
        meant = True
    elif message.writer.is_staff and may_answer:
        about_a_notice = _notice_answered(message) is not None or message.mail.forward
        meant = said.alone or (said.firm and (said.capitals or about_a_notice))
    elif may_answer:
        # To a character, "Withdraw please" is story. To the gateway it is not.
        is_bare = said.alone or (said.polite and _is_to_us_alone(work, message))
        meant = (said.alone and said.capitals) or (is_bare and not said.says_more)
    elif _is_to_us_alone(work, message) and any(w.who(message.writer) and not w.arguments for w in rows):
        meant = False  # It is in the right place, and its handler has left it to Control.
    else:
        meant = said.alone and said.capitals and not said.says_more
    return said if rows and meant else None


def _has_arguments(work: Work, said: Said) -> bool:
    """Say whether a pair or a real address follows the word. Players must not be shown either."""
    rest = said.rest.lower().replace(f"@{work.game.settings.domain}", "")
    return "@" in rest or (said.leads and said.capitals and " to " in rest)


def _is_to_us_alone(work: Work, message: Submission) -> bool:
    return {ORDERS, NOTICES}.issuperset(map(work.game.addressing.handle, message.inbound.envelope_to))


def _is_for_the_gateway(work: Work, message: Message) -> bool:
    """Say whether it has no human reader. Colleagues whom Reply All copied from the alert do not count."""
    if message.mail.forward or not (message.to_orders or message.to_notices):
        return False
    readers, notice = other_readers(work, message), first_notice(work, message.parent)
    if readers and notice and notice.kind is Kind.ALERT:
        parties = letters.parties(work.session, notice.id)
        readers -= {work.cast[party.character_id].handle for party in parties}
    return not readers and not any(map(work.cast.person_with, message.outside))


def _notice_answered(message: Submission) -> Letter | None:
    """Return the notice or alert that this answers. The ruleset answers every reply to a ruling."""
    parent = message.parent
    return parent if parent and parent.kind in (Kind.NOTICE, Kind.ALERT) else None


def _was_sent(work: Work, message: Message) -> bool:
    """Say whether the writer was sent what they answer, as against reading a colleague's alert."""
    parties = letters.parties(work.session, message.parent.id) if message.parent else ()
    return any(party.person_id == message.writer.person_id for party in parties)


def _is_a_loop(work: Work, notice: Letter | None) -> bool:
    """Say whether this is a second hint in a row. An unmarked away message would answer them for ever."""
    before = work.session.get(Letter, notice.parent_id) if notice and notice.parent_id else None
    return notice_types.HINT.matches(notice) and notice_types.HINT.matches(before)


def _offered(work: Work, writer: Member, notice: Letter | None) -> list[Word]:
    return [
        word
        for word in words_of(work, writer)
        if word.answers and (about := word.answers.of(work, notice)) and word.applies(work, about)
    ]


def _hint(work: Work, message: Message, said: Said | None = None, **values: object) -> None:
    """Say what became of the message, and which words would work."""
    writer, parent = message.writer, _notice_answered(message)
    # A reply to the hint must not decide anything that a reply to the notice could not.
    is_sure = parent and _was_sent(work, message) and surely_answers(work, message.mail, parent)
    notice = first_notice(work, parent) if is_sure else None
    rows = [word for word in words_of(work, writer) if said and said.phrase in word.phrases]
    # If the word is also a request, that is the way which works from here.
    meant = min(rows, key=lambda word: word.answers is not None, default=None)
    subject = bare_subject(message.mail.content.subject)
    if notice_types.HINT.matches(parent):
        subject = subject.split(": ", 1)[-1]  # The earlier hint's label goes, or they would pile up.
    values = {"refusal": "", "passed_to": [], "word": said and said.phrase} | values
    values |= {"subject": subject, "offered": described(work, _offered(work, writer, notice)), "meant": meant}
    # What follows an alert is an alert too, and so can never be passed to a player.
    hint = notice_types.STAFF_HINT if parent and parent.kind is Kind.ALERT else notice_types.HINT
    tell_writer(work, message, hint, notice.id if notice else None, **values)
