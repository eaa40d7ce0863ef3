"""The words that Tempest answers by mail: its rows for the gateway's table, and their handlers."""

from collections.abc import Callable

from gateway.errors import Refusal
from gateway.game.commands.table import Word, a_control, a_player, request_on
from gateway.game.letters.recipients import Message
from gateway.game.notice_types import OWN_LETTER, first_notice
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.typed import Said, read_word
from gateway.rulesets.tempest.notice_types import FAVOUR, OWN_DRAFT, WAITING_ORDERS
from gateway.rulesets.tempest.orders import alerts, entering
from gateway.rulesets.tempest.orders.desk import DeskMail
from gateway.rulesets.tempest.turns import situation_of
from gateway.store.tables.cast import Character
from gateway.store.tables.inbox import Fate
from gateway.store.tables.tempest_orders import WAITING, OrderMail
from rules.tempest.grammar import read_orders
from rules.tempest.parsing.instructions import DeskWord


def _request(phrase: str, help_line: str, answer: Callable[[DeskMail], None]) -> Word:
    def handle(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
        if not message.writer.active or (message.to_orders and _has_order_below(work, said)):
            return None
        answer(DeskMail(work, message))
        return Outcome(Fate.ANSWERED, phrase)

    return Word((phrase,), a_player, help_line, handle, among_orders=True)


def _has_order_below(work: Work, said: Said) -> bool:
    """Say whether the line below is an order of one word, which would otherwise pass for a name."""
    return bool(
        read_word(said.below, [DeskWord.PASS]) or request_on(work, said.below.strip().partition("\n")[0])
    )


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
        raise Refusal(work.sentence("tempest/no_favour", name=asker.name))
    mail, text = DeskMail(work, message), "\n".join(dict.fromkeys(orders))
    return mail.take(read_orders(text, mail.situation.view), text)


def _undo(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """Take back a change to the orders, unless UNDO answers a notice about a letter and so means that."""
    is_for_orders = _is_bare(work, message, said) and not OWN_LETTER.of(work, message.parent)
    return DeskMail(work, message).undo() if is_for_orders else None


def _waits(work: Work, record: OrderMail) -> bool:
    return record.handling in WAITING


_YES = (DeskWord.YES, DeskWord.CONFIRM)
# fmt: off
WORDS = (
    Word(alerts.ACCEPTING, a_control, "tempest/help_accept", alerts.decide, WAITING_ORDERS, _waits),
    Word(("DECLINE", "REJECT", "NO"), a_control, "tempest/help_decline", alerts.decide, WAITING_ORDERS,
         _waits),
    Word(_YES, a_player, "tempest/help_yes", _yes, OWN_DRAFT, _waits),
    Word(_YES, a_player, "tempest/help_agree", _agree, FAVOUR),
    Word((DeskWord.CONFIRM,), a_player, "", _confirm, above_orders=True),
    Word((DeskWord.UNDO,), a_player, "tempest/help_undo", _undo),
    _request(DeskWord.STATUS, "tempest/help_status", DeskMail.send_status),
    _request(DeskWord.RESEND, "tempest/help_resend", DeskMail.resend_turn),
    _request(DeskWord.HELP, "tempest/help_help", DeskMail.send_help),
)
# fmt: on
