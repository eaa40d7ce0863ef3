"""Tempest's rows in the table of words."""

from gateway.errors import RefusedWord
from gateway.game.commands.table import Word, a_control, a_player
from gateway.game.letters.recipients import Message
from gateway.game.notice_types import first_notice
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.typed import Said, read_word
from gateway.rulesets.tempest.notice_types import FAVOUR, OWN_DRAFT, WAITING_ORDERS
from gateway.rulesets.tempest.orders import alerts, favours
from gateway.rulesets.tempest.orders.desk import DeskMail
from gateway.rulesets.tempest.turns import situation_of
from gateway.store.tables.cast import Character
from gateway.store.tables.tempest_orders import WAITING, OrderMail
from rules.tempest.grammar import read_orders
from rules.tempest.parsing.instructions import Request

_ONE_WORD_ORDERS = ("PASS", *Request.__members__)  # On the line below, each would pass for a name.


def _request(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    if not message.writer.active or (message.to_orders and not _is_bare(message, said)):
        return None
    return DeskMail(work, message).request(Request[said.phrase])


def _is_bare(message: Message, said: Said) -> bool:
    """With anything more, the desk reads the whole message, since Control may have to see it too."""
    has_more = said.says_more or read_word(said.below, _ONE_WORD_ORDERS) or message.mail.content.attachments
    return message.writer.active and said.polite and not has_more


def _yes(work: Work, message: Message, said: Said, _: OrderMail) -> Outcome | None:
    return DeskMail(work, message).confirm() if _is_bare(message, said) else None


def _agree(work: Work, message: Message, said: Said, asker: Character) -> Outcome | None:
    """Enter what the notice asked for, if the asker's orders of that turn still need it."""
    if not _is_bare(message, said):
        return None
    notice, theirs = first_notice(work, message.parent), situation_of(work, work.cast[asker.id])
    shown = notice.text if notice and notice.turn == theirs.turn_number else ""
    orders = [
        order for order in favours.orders_wanted(work, theirs, message.writer) if order and order in shown
    ]
    if not orders:
        raise RefusedWord("no favour", name=asker.name)
    mail, text = DeskMail(work, message), "\n".join(dict.fromkeys(orders))
    return mail.take(read_orders(text, mail.situation.view), text)


def _undo(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    return DeskMail(work, message).undo() if _is_bare(message, said) else None


def _waits(work: Work, record: OrderMail) -> bool:
    return record.handling in WAITING


# fmt: off
WORDS = (
    Word(alerts.ACCEPTING, a_control, "enter late orders, or an unconfirmed draft", alerts.decide,
         WAITING_ORDERS, _waits),
    Word(("DECLINE", "REJECT", "NO"), a_control, "do not enter them", alerts.decide, WAITING_ORDERS, _waits),
    Word(("YES", "CONFIRM"), a_player, "enter your draft", _yes, OWN_DRAFT, _waits),
    Word(("YES", "CONFIRM"), a_player, "agree to lend or teach", _agree, FAVOUR),
    Word(("UNDO",), a_player, "take back your last change to your draft or orders", _undo),
    Word(("STATUS",), a_player, "your orders, sheet and contacts", _request),
    Word(("RESEND",), a_player, "the turn email again", _request),
    Word(("HELP",), a_player, "how to give orders", _request),
)
# fmt: on
