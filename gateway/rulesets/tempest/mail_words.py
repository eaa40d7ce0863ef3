"""Tempest's rows in the table of words."""

from gateway.game.commands.table import Word, a_control, a_player
from gateway.game.letters.recipients import Message
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.mail.typed import Said
from gateway.rulesets.tempest.notice_types import OWN_DRAFT, WAITING_ORDERS
from gateway.rulesets.tempest.orders import alerts, desk
from gateway.store.tables.tempest_orders import WAITING, OrderMail
from rules.tempest.parsing.instructions import Request


def _request(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    """With anything below it, the desk reads the whole message: it may hold orders too."""
    if not message.writer.active or (said.below.strip() and message.to_orders):
        return None
    return desk.answer_request(work, message, Request[said.phrase])


def _is_bare(message: Message, said: Said) -> bool:
    """With anything more, the desk reads the whole message, since Control may have to see it too."""
    return message.writer.active and said.polite and not (said.says_more or message.mail.content.attachments)


def _yes(work: Work, message: Message, said: Said, _: OrderMail) -> Outcome | None:
    return desk.answer_yes(work, message) if _is_bare(message, said) else None


def _undo(work: Work, message: Message, said: Said, _: None) -> Outcome | None:
    return desk.answer_undo(work, message) if _is_bare(message, said) else None


def _waits(work: Work, record: OrderMail) -> bool:
    return record.handling in WAITING


# fmt: off
WORDS = (
    Word(alerts.ACCEPTING, a_control, "enter late orders, or an unconfirmed draft", alerts.decide,
         WAITING_ORDERS, _waits),
    Word(("DECLINE", "REJECT", "NO"), a_control, "do not enter them", alerts.decide, WAITING_ORDERS, _waits),
    Word(("YES", "CONFIRM"), a_player, "enter your draft", _yes, OWN_DRAFT, _waits),
    Word(("UNDO",), a_player, "take back your last change to your draft or orders", _undo),
    Word(("STATUS",), a_player, "your orders, sheet and contacts", _request),
    Word(("RESEND",), a_player, "the turn email again", _request),
    Word(("HELP",), a_player, "how to give orders", _request),
)
# fmt: on
