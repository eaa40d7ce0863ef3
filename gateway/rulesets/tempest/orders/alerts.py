"""What the orders desk mails to a player's Controls, and their answers: ACCEPT and DECLINE."""

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.commands.staff import reason_given
from gateway.game.outbox import notices
from gateway.game.outbox.threads import surely_answers
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.typed import Said
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.notice_types import ABSENT, DECIDED, WAITING_ALERT
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.orders.written import written_in
from gateway.store import tempest_orders
from gateway.store.archive import last_letters
from gateway.store.tables.inbox import Fate
from gateway.store.tables.tempest_orders import Handling, OrderMail

ACCEPTING = ("ACCEPT", "YES")


def tell_of_waiting(work: Work, record: OrderMail) -> None:
    record.control_told = True
    _tell(work, work.cast[record.character_id], record.text, record)


def pass_on(work: Work, player: Member, written: str) -> None:
    """Send on the whole of a message whose orders came with a question or a file. It needs no decision."""
    _tell(work, player, written, None)


def _tell(work: Work, player: Member, text: str, record: OrderMail | None) -> None:
    """Mail the player's own Control alone. The others see what waits on the turn's page."""
    if controls := work.cast.controls_nearest(player):
        is_guess = record is not None and record.guessed
        mails = written_in(work, record.turn, [player.id])[player.id] if record and record.turn else []
        values = {
            "player": player,
            "text": text,
            "late": record is not None and record.handling is Handling.LATE,
            "draft": record is not None and record.handling is Handling.DRAFT,
            "faults": by_control.faults_in(work, record) if record else [],
            "guessed": is_guess,
            "written": ([mail.text for mail in mails] or [record.written]) if record and is_guess else [],
        }
        notices.send(work, WAITING_ALERT, values, controls[:1], about_id=record.id if record else None)


def note_answer(work: Work, submission: Submission) -> None:
    """Stop listing a player's question as waiting, once a Control has replied to it."""
    parent = submission.parent
    if submission.writer.is_control and parent and parent.inbound_id:
        for record in tempest_orders.talk_in(work.session, parent.inbound_id):
            record.handling = Handling.NOTED


def tell_of_unconfirmed_drafts(work: Work) -> None:
    """Tell Control of each draft whose player's time is up. Until then it is the player's to settle."""
    turn = turns.current_turn(work)
    if turn is None or not turn.closed_at:
        return
    longer, grace = turns.extensions(work, turn), house_of(work).grace
    for record in tempest_orders.waiting_mail(work.session, turn.number):
        has_time = record.character_id in longer and work.now <= longer[record.character_id] + grace
        if record.handling is Handling.DRAFT and not (record.control_told or has_time):
            tell_of_waiting(work, record)


def tell_of_absences(work: Work) -> None:
    """Once a turn has closed, tell each Control which of their players sent neither orders nor a letter."""
    turn = turns.current_turn(work)
    if turn is None or not turn.closed_at or turn.absences_told:
        return
    turn.absences_told = True
    # Control knows already of anybody whom they have given longer.
    excused = {*tempest_orders.who_wrote(work.session, turn.number), *turns.extensions(work, turn)}
    heard = last_letters(work.session, [player.id for player in work.cast.players])
    absent: dict[Member, list[Member]] = {}
    for player in work.cast.players:
        is_silent = player.id not in excused and heard.get(player.id, turn.opened_at) <= turn.opened_at
        if is_silent and (control := work.cast.liaison_of(player)):
            absent.setdefault(control, []).append(player)
    for control, players in absent.items():
        notices.send(work, ABSENT, {"turn": turn.number, "players": players}, [control])


def decide(work: Work, submission: Submission, said: Said, record: OrderMail) -> Outcome:
    """Accept or decline orders that wait."""
    # Two alerts about one player have one subject, so a match by subject will not do.
    if not (submission.parent and surely_answers(work, submission.mail, submission.parent)):
        raise Refusal(work.sentence("tempest/not_the_alert"))
    reason, left_out = reason_given(work, submission, said)
    with work.acting_as(submission.writer.person_id):
        if said.phrase in ACCEPTING:
            news = by_control.accept_waiting(work, record.id, of_this_turn=True)
            reason, left_out = "", f"{reason}\n\n{left_out}".strip()
        else:
            news = by_control.dismiss_waiting(work, record.id, reason)
    notices.tell_writer(work, submission, DECIDED, record.id, news=news, reason=reason, left_out=left_out)
    return Outcome(Fate.ANSWERED, f"{said.phrase} for waiting orders.")
