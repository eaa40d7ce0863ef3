"""The steps at which the ruleset has its turn: orders, other mail to `orders@`, and commands in letters."""

from dataclasses import replace

from gateway.game.letters.drafts import OutgoingLetter
from gateway.game.letters.recipients import Message, members_among, only_safety, only_staff, seats_for
from gateway.game.ruleset import Outcome
from gateway.game.work import Work
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Privacy


def let_ruleset_readdress(work: Work, message: Message) -> None:
    if message.to_orders and (readers := work.game.ruleset.readdress(work, message)):
        others = [reader for reader in readers if reader != message.writer]
        message.seats, message.to_orders = seats_for(others) | message.seats, False


def enter_orders(work: Work, message: Message) -> Outcome | None:
    """Orders count when sent to `orders@`, or by a player to Controls alone. Other readers still get it."""
    to_controls = message.writer.is_player and only_staff(work, message.seats)
    if not message.writer.active or not (message.to_orders or to_controls):
        return None
    if only_safety(work, message.seats) or not work.game.ruleset.has_commands(message.mail.new_text):
        return None
    return _submit(work, message)


def answer_other_mail_to_orders(work: Work, message: Message) -> Outcome | None:
    if _for_the_ruleset_alone(work, message) and not message.inbound.submitted:
        return _submit(work, message)
    return None


def let_ruleset_screen(work: Work, draft: OutgoingLetter) -> Outcome | None:
    if draft.privacy is not Privacy.GAME:
        return None
    spoken = replace(draft.submission, mail=draft.mail)
    return work.game.ruleset.screen(work, spoken, members_among(work, draft.seats))


def fate_with_orders(message: Message, letter_outcome: Outcome) -> Outcome:
    """A message that was both orders and a letter is listed by its orders, unless the letter was kept."""
    if message.orders_outcome and letter_outcome.fate is Fate.RELAYED:
        return message.orders_outcome
    return letter_outcome


def _for_the_ruleset_alone(work: Work, message: Message) -> bool:
    return message.to_orders and only_staff(work, message.seats)


def _submit(work: Work, message: Message) -> Outcome | None:
    """Return None if it goes on as a letter. Private words do, since the ruleset keeps none for Control."""
    message.inbound.submitted = True
    message.orders_outcome = work.game.ruleset.submit(work, message)
    is_confided = bool(message.seats) and message.inbound.privacy is not Privacy.GAME
    return message.orders_outcome if _for_the_ruleset_alone(work, message) and not is_confided else None
