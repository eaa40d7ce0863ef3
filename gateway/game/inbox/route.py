"""What happens to a message, from top to bottom.

It has been stored by `inbox`, and its From checked by `gateway.service.sender_checks`. `processing` runs
these steps in one transaction, and `gateway.service.sender` then sends whatever they put in the outbox.

Each step returns None to pass the message on, or an Outcome: its fate, or what it must wait for. A message
that has waited starts again from the top, since the game may have changed, but skips the steps marked `once`.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from gateway.game.commands import obeying, questions
from gateway.game.inbox import duplicates, orders, sender, waiting
from gateway.game.inbox.intake import Incoming
from gateway.game.letters import privacy, recipients, relay
from gateway.game.letters.drafts import new_draft
from gateway.game.letters.recipients import Message
from gateway.game.ruleset import Outcome
from gateway.game.safety import incoming as safety
from gateway.game.work import Work
from gateway.store.tables.inbox import Fate

Subject = TypeVar("Subject")
Step = Callable[[Work, Subject], Outcome | None]


def once(step: Step[Message]) -> Step[Message]:
    return lambda work, message: None if message.inbound.waits_for else step(work, message)


# Did one of the cast write it? These are given an `Incoming`: any mail, parsed.
ANY_MAIL = (
    sender.refuse_redirected_mail,
    sender.ignore_automatic_mail,  # Bounces too.
    sender.refuse_oversized_mail,
    sender.take_confirmation,  # The answer to "Did you write this?"
    sender.alert_on_unproved_tap_out,
    sender.ignore_reply_to_the_doctor,
    sender.stop_stranger_or_ask_to_confirm,
)

# Is it for the gateway, or a letter? These are given a `Message`: its writer and addressees are known.
MAIL_FROM_THE_CAST = (
    waiting.wait_for_private_files,
    duplicates.drop_later_copy,
    once(safety.take_tap_out),
    sender.refuse_recall_or_sealed_mail,
    obeying.obey,  # A word from the table, such as REPORT, WITHDRAW, RELEASE or STATUS.
    safety.take_follow_up,
    obeying.stop_reaction,
    safety.keep_afterthought_private,
    obeying.stop_misplaced_word,
    recipients.stop_reply_to_alert,
    recipients.stop_unclear_address,
    orders.let_ruleset_readdress,  # A reply to Pangolune's dice is for the scene.
    recipients.stop_departed_writer,
    questions.answer_question,  # Such as "Who can I email?"
    # Orders never wait. All else does, which is what ends a loop with an unmarked auto-responder.
    once(orders.enter_orders),
    waiting.keep_to_hourly_limit,
    orders.answer_other_mail_to_orders,
    recipients.find_readers_for_gateway_mail,
)

# May the letter go, and to whom? These are given an `OutgoingLetter`: voice, readers and privacy are settled.
LETTER = (
    relay.stop_letter_to_nobody,
    relay.stop_mail_to_the_wrong_person,
    waiting.wait_out_the_curfew,
    waiting.wait_for_attachments,
    waiting.wait_for_earlier_letter,
    orders.let_ruleset_screen,  # It may refuse commands that are written in a letter.
    relay.send_or_hold,  # Asks the policies. Then holds it, pauses it for a Tap Out, or masks and queues it.
)


def route(work: Work, incoming: Incoming) -> Outcome:
    submission = incoming.submission = sender.identify(work, incoming)
    work.prompted_by = submission.writer.person_id if submission else None
    message = recipients.read_addressees(work, submission, incoming.people) if submission else None
    privacy.mark_inbox_row(work, incoming.inbound, incoming.mail, message)

    if outcome := _run(ANY_MAIL, work, incoming):
        return outcome
    assert message, "Mail from anybody else has been stopped."
    if outcome := _run(MAIL_FROM_THE_CAST, work, message):
        return outcome
    outcome = _run(LETTER, work, new_draft(work, message))
    assert outcome, "The last step always decides."
    if outcome.fate is Fate.RELAYED:
        obeying.answer_passed_on(work, message)
    return orders.fate_with_orders(message, outcome)


def _run(steps: Iterable[Step[Subject]], work: Work, subject: Subject) -> Outcome | None:
    for step in steps:
        if outcome := step(work, subject):
            return outcome
    return None
