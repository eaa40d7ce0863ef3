"""Tempest as the gateway sees it: its turns, its sheets, and the words that it answers by mail."""

from collections.abc import Callable, Iterable
from datetime import datetime

from gateway.errors import RefusedWord
from gateway.game.cast.members import Member, Staff
from gateway.game.commands.table import RulesetWithWords, Word, a_control, a_player, request_on
from gateway.game.letters.recipients import Message
from gateway.game.notice_types import OWN_LETTER, first_notice
from gateway.game.outbox import notices
from gateway.game.ruleset import Deed, Outcome, Panel, Submission
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.mail.typed import Said, read_word
from gateway.rulesets.tempest import house_changes, overview, schedule, turns
from gateway.rulesets.tempest.house import House, house_of
from gateway.rulesets.tempest.notice_types import FAVOUR, OWN_DRAFT, WAITING_ORDERS
from gateway.rulesets.tempest.orders import alerts, desk, drafts, entering
from gateway.rulesets.tempest.orders.desk import DeskMail
from gateway.rulesets.tempest.orders.replies import send_from_desk
from gateway.rulesets.tempest.sheets import TempestSheets
from gateway.rulesets.tempest.turns import situation_of
from gateway.store.tables.cast import Character
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Letter
from gateway.store.tables.tempest_orders import WAITING, OrderMail
from gateway.store.tempest_turns import latest_number, latest_turn
from rules.tempest import grammar
from rules.tempest.grammar import read_orders
from rules.tempest.parsing import quotation
from rules.tempest.scoring import number_in_words


def _request(phrase: str, help_line: str, answer: Callable[[DeskMail], None]) -> Word:
    def handle(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
        if not message.writer.active or (message.to_orders and _has_order_below(work, said)):
            return None
        answer(DeskMail(work, message))
        return Outcome(Fate.ANSWERED, phrase)

    return Word((phrase,), a_player, help_line, handle, among_orders=True)


def _has_order_below(work: Work, said: Said) -> bool:
    """Say whether the line below is an order of one word, which would otherwise pass for a name."""
    return bool(read_word(said.below, ["PASS"]) or request_on(work, said.below.strip().partition("\n")[0]))


def _is_bare(work: Work, message: Message, said: Said) -> bool:
    """Say whether the word stands alone. If not, the desk reads it all, as Control may have to see it."""
    has_more = said.says_more or _has_order_below(work, said) or message.mail.content.attachments
    return message.writer.active and said.polite and not has_more


def _confirm(work: Work, message: Message, said: Said, _: None) -> Outcome:
    return DeskMail(work, message).confirm()


def _yes(work: Work, message: Message, said: Said, _: OrderMail) -> Outcome | None:
    return DeskMail(work, message).confirm() if _is_bare(work, message, said) else None


def _agree(work: Work, message: Message, said: Said, asker: Character) -> Outcome | None:
    """Enter what the notice asked for, if the asker's orders of that turn still need it."""
    if not _is_bare(work, message, said):
        return None
    notice, theirs = first_notice(work, message.parent), situation_of(work, work.cast[asker.id])
    shown = notice.text if notice and notice.turn == theirs.turn_number else ""
    orders = [
        order for order in entering.orders_wanted(work, theirs, message.writer) if order and order in shown
    ]
    if not orders:
        raise RefusedWord("tempest/no_favour", name=asker.name)
    mail, text = DeskMail(work, message), "\n".join(dict.fromkeys(orders))
    return mail.take(read_orders(text, mail.situation.view), text)


def _undo(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Take back a change to the orders, unless UNDO answers a notice about a letter and so means that."""
    is_for_orders = _is_bare(work, message, said) and not OWN_LETTER.of(work, message.parent)
    return DeskMail(work, message).undo() if is_for_orders else None


def _waits(work: Work, record: OrderMail) -> bool:
    return record.handling in WAITING


# fmt: off
_WORDS = (
    Word(alerts.ACCEPTING, a_control, "tempest/help_accept", alerts.decide, WAITING_ORDERS, _waits),
    Word(("DECLINE", "REJECT", "NO"), a_control, "tempest/help_decline", alerts.decide, WAITING_ORDERS,
         _waits),
    Word(("YES", "CONFIRM"), a_player, "tempest/help_yes", _yes, OWN_DRAFT, _waits),
    Word(("YES", "CONFIRM"), a_player, "tempest/help_agree", _agree, FAVOUR),
    Word(("CONFIRM",), a_player, "", _confirm, above_orders=True),
    Word(("UNDO",), a_player, "tempest/help_undo", _undo),
    _request("STATUS", "tempest/help_status", DeskMail.send_status),
    _request("RESEND", "tempest/help_resend", DeskMail.resend_turn),
    _request("HELP", "tempest/help_help", DeskMail.send_help),
)
# fmt: on


class TempestTurns:
    first_deadline = staticmethod(schedule.usual_deadline)
    sample_mail = staticmethod(schedule.sample_turn_email)
    curfew_began = staticmethod(turns.curfew_began)
    check_house = staticmethod(house_changes.check_change)
    check_stored = staticmethod(house_changes.check_stored)

    def number(self, work: Work) -> int | None:
        return latest_number(work.session)

    def is_over(self, work: Work) -> bool:
        turn = latest_turn(work.session)
        return turn is not None and turn.released_at is not None

    def tell_deadline(self, work: Work, submission: Submission) -> bool:
        situation = situation_of(work, submission.writer)
        if situation.turn:
            send_from_desk(work, situation, "deadline", answering=submission)
        return situation.turn is not None

    def tick(self, work: Work) -> None:
        turns.close_if_due(work)
        schedule.send_reminders(work)
        drafts.send_reminders(work)
        alerts.tell_of_unconfirmed_drafts(work)
        alerts.tell_of_absences(work)

    def begin(self, work: Work, deadline: str = "") -> None:
        schedule.open_first_turn(work, schedule.read_deadline(work, deadline) if deadline else None)

    def closes_at(self, work: Work) -> datetime | None:
        turn = turns.current_turn(work)
        return turn.deadline + house_of(work).grace if turn and not turn.closed_at else None


class Tempest(RulesetWithWords):
    title = "Tempest"
    house_model = House
    contact_locks = True
    mail_words = _WORDS
    house: House

    def __init__(self, house: House) -> None:
        super().__init__(house)
        self.zone = house.zone
        self.has_dice = house.rules.dice is not None
        self.words = house.rules.words
        self.turns, self.sheets = TempestTurns(), TempestSheets(house)
        self.unused_pages = () if house.hexes else ("map",)

    def welcome(self, work: Work, player: Member) -> None:
        schedule.send_welcome(work, player)

    def guide(self, work: Work) -> Content:
        values = {"house": self.house, "rules": self.house.rules, "in_words": number_in_words}
        return notices.render(work, "tempest/guide", values, [])

    def submit(self, work: Work, submission: Submission) -> Outcome | None:
        return desk.submit(work, submission)

    def follow(self, work: Work, submission: Submission, letter: Letter) -> None:
        alerts.note_answer(work, submission)

    def has_orders(self, text: str) -> bool:
        return grammar.has_order_block(text, self.house.rules)

    def has_commands(self, text: str) -> bool:
        return grammar.has_order_lines(quotation.part(text).own, self.house.rules)

    def today(self, work: Work, me: Staff, region: str | None) -> list[Panel]:
        return [overview.waiting_orders(work, region), *overview.turn_panels(work, me, region)]

    def chronicle(self, work: Work, player: Member) -> Iterable[Deed]:
        return overview.deeds(work, player)
