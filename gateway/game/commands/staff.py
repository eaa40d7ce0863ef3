"""Control's daily work from a mail app: settling held letters, and asking the gateway for things."""

import re

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin import access, flags, today
from gateway.game.audience.belonging import with_confidant
from gateway.game.cast import contacts
from gateway.game.cast.members import Member, Staff, called, staff
from gateway.game.letters.recipients import Message
from gateway.game.notice_types import Notice, first_notice
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.outbox.summaries import entries
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.typed import Said, reason_in, without_thanks
from gateway.store import letters
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Letter, Status

ROWS_A_PANEL = 15


def reason_given(work: Work, message: Submission, said: Said) -> tuple[str, str]:
    """Return what a Control's answer to an alert tells the player, and what else they typed."""
    quotable = (message.parent, first_notice(work, message.parent))
    notice = " ".join(f"Subject: {one.subject} {one.text}" for one in quotable if one)
    return reason_in(said, notice, work.cast.people[message.writer.person_id or 0].real_names)


def decide(work: Work, message: Message, said: Said, letter: Letter) -> Outcome:
    """Release, trim or reject a held letter."""
    alert, person_id = first_notice(work, message.parent), message.writer.person_id
    assert alert, "The letter was found from it."
    (reason, left_out), refusal = reason_given(work, message, said), ""
    try:
        newest = letters.alerts_about(work.session, letter.id, notice_types.HELD_ALERT.wording).get(person_id)
        if letter.status is Status.HELD and newest != alert.id:
            raise Refusal(work.sentence("held_anew"))
        with work.session.begin_nested(), work.acting_as(person_id):
            flags.settle(work, letter.id, flags.Decision[said.phrase.replace(" ", "_")], reason)
    except Refusal as error:
        reason, left_out, refusal = "", "", str(error)
    values = {
        "number": letter.id,
        "subject": letter.subject,
        "sender": work.cast[letter.sender_id].name if letter.sender_id else "",
        "status": letter.status,
        "trimmed": letter.trimmed,
        "shared": said.phrase == "RELEASE ALWAYS",
        "reason": reason,
        "left_out": left_out,
        "refusal": refusal,
        "unplayed": entries(work, [letter])[0].unplayed,
    }
    tell_writer(work, message, notice_types.SETTLED, alert.id, **values)
    result = " changed nothing" if refusal else ""
    return Outcome(Fate.ANSWERED, f"{said.phrase} for letter {letter.id}{result}.")


def send_today(work: Work, message: Message, said: Said, _: None, *, if_empty: bool = True) -> Outcome:
    me = _me(work, message)
    with work.acting_as(me.person_id):
        panels = today.panels_for(work, me, me.usual_region)
    if not (panels or if_empty):
        return _done(message, said)
    values = {"panels": panels, "region": me.usual_region, "most": ROWS_A_PANEL}
    return answer(work, message, said, notice_types.TODAY, **values)


def sign_in(work: Work, message: Message, said: Said, _: None) -> Outcome:
    access.send_sign_in_link(work, _me(work, message))
    return _done(message, said)


def choose_copies(work: Work, message: Message, said: Said, _: None) -> Outcome:
    person_id, digest = _me(work, message).person_id, said.phrase == "DIGEST"
    with work.acting_as(person_id):
        access.choose_digest(work, person_id, digest)
    return answer(work, message, said, notice_types.COPIES, digest=digest)


def introduce(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Take one pair from each line that begins with the word. If any is wrong, none is introduced."""
    if is_a_question(work, message, said):
        return None
    pairs = []
    for line in [said.rest, *re.findall(r"(?im)^\W*introduce\b(.*)", said.below)]:
        one, other = _pair_in(work, line)
        with work.acting_as(message.writer.person_id):
            contacts.introduce(work, one, other, both_ways=True)
        pairs.append((one, other))
    return done(work, message, said, pairs=pairs)


def _pair_in(work: Work, line: str) -> list[Member]:
    """Return the two who are named, a player first. A name may itself hold "to" or "and"."""
    line, refusal = without_thanks(line), Refusal(work.sentence("no_pair"))
    for joint in re.finditer(r"(?i)\s(?:to|and)\s", line):
        try:
            pair = [character_called(work, name) for name in (line[: joint.start()], line[joint.end() :])]
        except Refusal as error:
            refusal = error
        else:
            return sorted(pair, key=lambda member: not member.is_player)
    raise refusal


def character_called(work: Work, name: str) -> Member:
    found = called(name, contacts.characters(work))
    if len(found) != 1:
        raise Refusal(work.sentence("which_character", name=name.strip(" :.")[:80], found=found))
    return found[0]


def other_readers(work: Work, message: Message) -> set[str]:
    """Return the handles that a message is addressed to, other than its writer's own posts."""
    parts = work.cast.parts_of(message.writer.person_id or 0)
    return set(message.seats) - {part.handle for part in parts if part.is_staff}


def is_a_question(work: Work, message: Message, said: Said) -> bool:
    """Say whether a request asks something or is copied to a colleague, and so is for a person."""
    return "?" in said.rest or bool(other_readers(work, message))


def done(work: Work, message: Message, said: Said, **values: object) -> Outcome:
    return answer(work, message, said, notice_types.DONE, word=said.phrase, **values)


def answer(work: Work, message: Message, said: Said, notice: Notice, **values: object) -> Outcome:
    """Answer a request in private, since Today names those who have tapped out."""
    me = _me(work, message)
    send(work, notice, values, [me.post], answering=message, privacy=with_confidant(me.private_post))
    return _done(message, said)


def _done(message: Message, said: Said) -> Outcome:
    return Outcome(Fate.ANSWERED, f"{said.phrase} from {message.writer.name}.")


def _me(work: Work, message: Message) -> Staff:
    me = staff(work.cast, message.writer.person_id)
    assert me, "The table gives these words to staff alone."
    return me
