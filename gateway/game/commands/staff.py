"""Control's daily work from a mail app: settling held letters, asking what waits, and the staff's welcome."""

import re

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin import access, flags
from gateway.game.admin.access import Staff, staff
from gateway.game.admin.flags import Decision
from gateway.game.audience.privacy import with_confidant
from gateway.game.cast.members import Member
from gateway.game.letters.first_line import first_line, reason_given
from gateway.game.letters.recipients import Message
from gateway.game.notice_types import Notice
from gateway.game.outbox.notices import send, tell_writer
from gateway.game.outbox.summaries import entries
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Source
from gateway.store.tables.letters import Letter, Status

ROWS_A_PANEL = 15
_DECISION = re.compile(r"(release|trim|reject)(?:$|[*_]*\s*(?::|,|\.|\s[-–—])\s*(.*))", re.IGNORECASE)
# In capitals and alone these are no story. HELP may be.
_REQUESTS = ("STATUS", "DIGEST", "EVERY LETTER", "SIGN IN")
_ORDER_DECISIONS = ("ACCEPT", "DECLINE")


def take_decision(work: Work, message: Message) -> Outcome | None:
    """RELEASE, TRIM or REJECT. It counts only in answer to the Control's own alert, and is never relayed."""
    if not message.writer.is_staff or message.inbound.source is Source.ADMIN:
        return None
    said = _DECISION.fullmatch(first_line(message.mail))
    alert = _own_alert(work, message)
    if said and alert:
        return _decide(work, message, alert, Decision(said[1].lower()))
    if said and (said[2] is None or said[1].isupper()):
        tell_writer(work, message, notice_types.STRAY_DECISION, word=said[1].upper())
        return Outcome(Fate.ANSWERED, f"{said[1].upper()} that answers no held letter.")
    word = message.mail.new_text.strip()
    if message.seats and word in (*_REQUESTS, *_ORDER_DECISIONS):
        tell_writer(work, message, notice_types.STRAY_WORD, word=word, request=word in _REQUESTS)
        return Outcome(Fate.ANSWERED, f"{word} that was not sent to the gateway.")
    if alert and not message.seats and not _request(message):
        _tell_outcome(work, message, alert, refusal="Put RELEASE, TRIM or REJECT alone on the first line.")
        return Outcome(Fate.ANSWERED, f"An unclear answer about letter {alert.about_id}.")
    return None


def take_request(work: Work, message: Message) -> Outcome | None:
    """STATUS, HELP, SIGN IN, or a choice of copies, from staff to the gateway's own addresses."""
    me = staff(work.cast, message.writer.person_id)
    if me is None or message.seats or not (message.to_orders or message.to_notices):
        return None
    match request := _request(message):
        case "status":
            with work.acting_as(me.person_id):
                panels = work.game.today(work, me.person_id)
            # The ruleset's own answer is enough, if nothing else waits.
            if not work.game.ruleset.answer_staff(work, message) or panels:
                _answer(
                    work,
                    message,
                    me,
                    notice_types.TODAY,
                    panels=panels,
                    region=me.usual_region,
                    most=ROWS_A_PANEL,
                )
        case "help":
            _answer(work, message, me, notice_types.STAFF_HELP)
            work.game.ruleset.answer_staff(work, message)
        case "sign in":
            access.send_sign_in_link(work, me)
        case "digest" | "every letter":
            with work.acting_as(me.person_id):
                access.choose_digest(work, me.person_id, request == "digest")
            _answer(work, message, me, notice_types.COPIES, digest=request == "digest")
        case _:
            return None
    return Outcome(Fate.ANSWERED, f"{request.upper()} from {me.name}.")


def unwelcomed_staff(work: Work) -> list[Staff]:
    """Each person once, however many posts they hold."""
    welcomed, cast = letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording), work.cast
    return [me for person_id in cast.people if person_id not in welcomed and (me := staff(cast, person_id))]


def welcome_latecomer(work: Work, post: Member) -> bool:
    """Whether they were mailed. Until the others have been, the cast is still being put together."""
    begun = bool(letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording))
    return begun and bool(welcome_staff(work, only=post))


def welcome_staff(work: Work, only: Member | None = None) -> list[Member]:
    """Those who have not been welcomed yet."""
    cast = work.cast
    newcomers = [me for me in unwelcomed_staff(work) if only is None or me.person_id == only.person_id]
    for me in newcomers:
        values = {
            "posts": me.posts,
            "officer": me.is_safety_officer,
            "everywhere": me.is_game_control,
            "regions": me.regions,
            "players": [player for player in cast.players if player.region in me.regions],
            "npcs": [part for part in cast.parts_of(me.person_id) if part.active and part.role is Role.NPC],
        }
        send(work, notice_types.STAFF_WELCOME, values, [me.post])
    return [me.post for me in newcomers]


def _own_alert(work: Work, message: Message) -> Letter | None:
    alert, writer = message.parent, message.writer
    # Told to try again, a Control answers the mail that told them so.
    if alert and notice_types.SETTLED.matches(alert) and alert.about_id:
        alert = work.session.get(Letter, alert.about_id)
    if (
        alert is None
        or not notice_types.HELD_ALERT.matches(alert)
        or not (writer.is_control and writer.active)
    ):
        return None
    readers = [party.person_id for party in letters.parties(work.session, alert.id)]
    return alert if writer.person_id in readers else None


def _decide(work: Work, message: Message, alert: Letter, decision: Decision) -> Outcome:
    letter, person_id = work.session.get_one(Letter, alert.about_id), message.writer.person_id
    quotable = " ".join(f"Subject: {one.subject} {one.text}" for one in (alert, message.parent) if one)
    reason = reason_given(message.mail, quotable)
    try:
        newest = letters.alerts_about(work.session, letter.id, notice_types.HELD_ALERT.wording).get(person_id)
        if letter.status is Status.HELD and newest != alert.id:
            raise Refusal("That letter is now held for another reason. Answer the newer mail about it.")
        with work.session.begin_nested(), work.acting_as(person_id):
            flags.settle(work, letter.id, decision, reason)
    except Refusal as refusal:
        _tell_outcome(work, message, alert, refusal=str(refusal))
        return Outcome(Fate.ANSWERED, f"{decision.upper()} for letter {letter.id} changed nothing.")
    _tell_outcome(work, message, alert, reason=reason)
    return Outcome(Fate.ANSWERED, f"{decision.upper()} for letter {letter.id}.")


def _tell_outcome(
    work: Work, message: Message, alert: Letter, *, reason: str = "", refusal: str = ""
) -> None:
    letter = work.session.get_one(Letter, alert.about_id)
    values = {
        "number": letter.id,
        "subject": letter.subject or "(no subject)",
        "sender": work.cast[letter.sender_id].name if letter.sender_id else "",
        "status": letter.status,
        "trimmed": letter.trimmed,
        "reason": reason,
        "refusal": refusal,
        "unplayed": entries(work, [letter])[0].unplayed,
    }
    send(work, notice_types.SETTLED, values, [message.writer], answering=message, about_id=alert.id)


def _request(message: Message) -> str:
    """From the first line, or from the subject of an empty message."""
    words = (
        (first_line(message.mail) or message.mail.content.subject).casefold().strip(" ?").replace("-", " ")
    )
    known = {"signin": "sign in", "login": "sign in", "log in": "sign in"}.get(words, words)
    return known if known in ("status", "help", "sign in", "digest", "every letter") else ""


def _answer(work: Work, message: Message, me: Staff, notice: Notice, **values: object) -> None:
    """Privately, since Today names those who have tapped out."""
    privacy = with_confidant(me.private_post)
    send(work, notice, values, [me.post], answering=message, privacy=privacy)
