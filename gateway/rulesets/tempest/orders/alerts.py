"""What the orders desk mails to a player's Controls, and their answers: ACCEPT and DECLINE."""

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.letters.first_line import first_line, reason_given
from gateway.game.outbox import notices
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.notice_types import DECIDED, WAITING_ALERT, WAITING_ORDERS
from gateway.rulesets.tempest.orders import by_control
from gateway.store import letters, tempest_orders
from gateway.store.tables.inbox import Fate
from gateway.store.tables.tempest_orders import Handling, OrderMail

_ACCEPTING = ("accept", "yes")
_DECLINING = ("decline", "reject", "no")


def tell_of_waiting(work: Work, record: OrderMail) -> None:
    record.control_told = True
    _tell(work, work.cast[record.character_id], record.text, record)


def pass_on(work: Work, player: Member, words: str) -> None:
    """Words that need Control's eye, but no decision."""
    _tell(work, player, words, None)


def _tell(work: Work, player: Member, text: str, record: OrderMail | None) -> None:
    if controls := work.cast.controls_for([player]):
        handling = record.handling if record else None
        values = {
            "player": player,
            "text": text,
            "late": handling is Handling.LATE,
            "draft": handling is Handling.DRAFT,
            "faults": by_control.faults_in(work, record) if record else [],
        }
        about_id = record.id if record and handling is not Handling.PROSE else None
        notices.send(work, WAITING_ALERT, values, controls, about_id=about_id)


def tell_of_unconfirmed_drafts(work: Work) -> None:
    """Until its player's time is up, a draft is theirs to settle."""
    turn = turns.current_turn(work)
    if turn is None or not turn.closed_at:
        return
    longer, grace = turns.extensions(work, turn), house_of(work).grace
    for record in tempest_orders.waiting_mail(work.session, turn.number):
        has_time = record.character_id in longer and work.now <= longer[record.character_id] + grace
        if record.handling is Handling.DRAFT and not (record.control_told or has_time):
            tell_of_waiting(work, record)


def take_decision(work: Work, submission: Submission) -> Outcome | None:
    """Only a Control's answer to an alert that they were sent counts."""
    parent, writer = submission.parent, submission.writer
    if parent is None or not WAITING_ORDERS.covers(parent) or parent.about_id is None:
        return None
    word = first_line(submission.mail).casefold()
    if word not in (*_ACCEPTING, *_DECLINING) or not (writer.is_control and writer.active):
        return None
    is_theirs = any(party.person_id == writer.person_id for party in letters.parties(work.session, parent.id))
    # Two alerts about one player have one subject, so a match by subject will not do.
    names_it = surely_answers(work, submission.mail, parent)
    record = work.session.get(OrderMail, parent.about_id)
    try:
        if not (is_theirs and record and names_it):
            raise Refusal("Nothing was done. Reply to the alert that you were sent about those orders.")
        with work.session.begin_nested(), work.acting_as(writer.person_id):
            if word in _ACCEPTING:
                news = by_control.accept_waiting(work, record.id, of_this_turn=True)
            else:
                reason = reason_given(submission.mail, f"Subject: {parent.subject} {parent.text}")
                news = by_control.dismiss_waiting(work, record.id, reason)
        about_id = record.id
    except Refusal as refusal:
        news, about_id = str(refusal), None
    notices.tell_writer(work, submission, DECIDED, about_id, news=news)
    return Outcome(Fate.ANSWERED, f"{word.upper()} for waiting orders.")
