"""A player's draft: orders that were guessed, refused or found in a quote, and that wait for their yes.

Each has at most one in a turn. A new one is made from the old, and takes its place.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.notice_types import FROM_THE_DESK, OWN_DRAFT, RELEASE, UNCLEAR_WORDS
from gateway.rulesets.tempest.orders import entering
from gateway.rulesets.tempest.orders.replies import Desk, mail_link, send_from_desk
from gateway.rulesets.tempest.orders.written import whole_text
from gateway.rulesets.tempest.turns import Situation, situation_of
from gateway.store import tempest_orders
from gateway.store.tables.letters import Kind
from gateway.store.tables.tempest_orders import Handling, OrderMail
from gateway.store.tempest_orders import load_orders
from gateway.store.tempest_turns import is_rolled
from rules.phrases import Sentence
from rules.tempest.grammar import read_orders
from rules.tempest.guessing.drafts import lines_to_fill_in, mendable, what_remains
from rules.tempest.guessing.guess import Background
from rules.tempest.guessing.sketch import Difference, Doubt, Sketch, Topic
from rules.tempest.orders import Orders
from rules.tempest.parsing.instructions import Reading
from rules.tempest.parsing.quotation import has_filled_form, is_broken_up, quoted_orders, with_new_orders
from rules.tempest.printing import print_for_a_link, print_instructions

_WITH_A_FORM = (FROM_THE_DESK["turn"], FROM_THE_DESK["reminder"], RELEASE)
_NAMED_IN_SUBJECT = re.compile(r"\bdraft (\d{1,6}) of turn (\d{1,6})\b", re.IGNORECASE)
_SHORTEST_WAIT = timedelta(minutes=15)


def sent_this_turn(work: Work, situation: Situation) -> list[OrderMail]:
    return tempest_orders.sent_in_turn(work.session, situation.turn_number, situation.player.id)


def current(work: Work, situation: Situation) -> OrderMail | None:
    drafts = [each for each in sent_this_turn(work, situation) if each.handling is Handling.DRAFT]
    return drafts[-1] if drafts else None


def background(work: Work, situation: Situation, submission: Submission) -> Background:
    player, number, draft = situation.player, situation.turn_number, current(work, situation)
    last = (
        load_orders(work.session, number - 1, [player.id])[player.id] if number and number > 1 else Orders()
    )
    doubts = doubts_of(asked_about(work, situation, submission) or draft)
    return Background(situation.view, situation.orders, draft.text if draft else "", last, doubts)


def doubts_of(record: OrderMail | None) -> list[Doubt]:
    return [Doubt(Topic(topic), tuple(about)) for topic, *about in record.doubts] if record else []


def answered_by(work: Work, situation: Situation, submission: Submission) -> OrderMail | None:
    """Return the draft that this message answers, even if it has been replaced, or else the waiting one."""
    parent, player = submission.parent, situation.player
    if named := _NAMED_IN_SUBJECT.search(submission.mail.content.subject):
        sent = tempest_orders.sent_in_turn(work.session, int(named[2]), player.id)
        return next((each for each in sent if _number_of(each, sent) == int(named[1])), None)
    if record := OWN_DRAFT.of(work, parent):
        return record if record.character_id == player.id else None
    return current(work, situation) if parent is None or parent.kind is Kind.RULING else None


def _number_of(record: OrderMail, sent: Sequence[OrderMail]) -> int:
    """Number a draft among its player's messages, since its ID would tell how busy the others are."""
    return sum(each.id <= record.id for each in sent)


def asked_about(work: Work, situation: Situation, submission: Submission) -> OrderMail | None:
    """Return the change that was not understood, if this message answers the question about it."""
    if (asked := UNCLEAR_WORDS.of(work, submission.parent)) is None:
        return None
    unclear = (each for each in sent_this_turn(work, situation) if each.handling is Handling.PROSE)
    return next((each for each in unclear if each is asked), None)


def with_later_orders(work: Work, situation: Situation, orders: str) -> str:
    """Return these orders, after whatever they leave of the draft that waits."""
    draft, view = current(work, situation), situation.view
    if draft is None or not orders:
        return draft.text if draft else orders
    return f"{what_remains(draft.text, read_orders(orders, view).instructions, view)}\n\n{orders}".strip()


def in_quote(work: Work, situation: Situation, submission: Submission, reading: Reading) -> str:
    """Return any orders that were typed into the quote of a reply. `reading` is of its new text."""
    view, whole, parent = situation.view, whole_text(submission.mail), submission.parent
    quoted = quoted_orders(whole, reading, view)
    if not quoted:
        return ""
    # A direct reply quotes our form as we sent it, so whatever stands in it was typed just now.
    is_direct = parent and submission.mail.in_reply_to == parent.message_id
    is_fresh = is_direct and any(one.matches(parent) for one in _WITH_A_FORM) and has_filled_form(whole, view)
    if not is_fresh and _is_history(work, situation, print_instructions(quoted, view)):
        return ""
    return print_instructions(with_new_orders(quoted, reading) if is_broken_up(reading) else quoted, view)


def _is_history(work: Work, situation: Situation, quoted: str) -> bool:
    """Say whether quoted orders are old: they were sent before, or a draft waits that they may repeat."""
    sent = [" ".join(each.text.split()) for each in sent_this_turn(work, situation)]
    blocks = (" ".join(block.split()) for block in quoted.split("\n\n"))
    return current(work, situation) is not None or all(
        any(block in each for each in sent) for block in blocks
    )


def replace_others(work: Work, situation: Situation, draft: OrderMail | None) -> None:
    """Dismiss the player's other drafts, and any change that they were asked about."""
    earlier = ""
    for each in sent_this_turn(work, situation):
        if each.handling is Handling.DRAFT and each is not draft:
            each.handling, earlier = Handling.DISMISSED, each.text
        elif each.handling is Handling.PROSE and each.doubts:
            each.handling = Handling.NOTED
    if draft and draft.handling is Handling.DRAFT:
        draft.undo = earlier


def take_back(work: Work, situation: Situation, draft: OrderMail) -> OrderMail | None:
    """Drop the draft, and return the one that it replaced, which waits again."""
    replaced = [
        each
        for each in sent_this_turn(work, situation)
        if each.handling is Handling.DISMISSED and each.text and each.text == draft.undo
    ]
    draft.handling = Handling.DISMISSED
    if replaced:
        replaced[-1].handling = Handling.DRAFT
    return replaced[-1] if replaced else None


def edit_link(work: Work, situation: Situation, record: OrderMail, *, as_typed: bool = False) -> str:
    text = record.text if as_typed else print_for_a_link(record.text, situation.view)
    return mail_link(work, record.turn, text)


def show(
    work: Work,
    situation: Situation,
    draft: OrderMail,
    answering: Submission | None = None,
    *,
    differences: Sequence[Difference] = (),
    notes: Sequence[Sentence] = (),
    **values: Any,
) -> None:
    """Mail the turn as the draft would leave it. A `lead` among the values names its opening sentence."""
    if draft.doubts:
        ask(work, situation, draft, answering, **values)
        return
    change = entering.check(work, situation, draft)
    change.notes[:0] = notes
    # The name is read back from the subject, so it is no part of the wording.
    name = f"draft {_number_of(draft, sent_this_turn(work, situation))} of turn {draft.turn}"
    preview = Desk(work, replace(situation, orders=change.orders))
    # A player knows what they wrote, and on a phone it would bury the few lines that they must check.
    preview.has_descriptions = not draft.guessed
    is_told = any(each.what == "action" and not each.new for each in differences)
    send_from_desk(
        work,
        situation,
        "to_confirm",
        answering=answering,
        about_id=draft.id,
        text=draft.text,
        change=change,
        preview=preview,
        differences=differences,
        dropped=[
            each for each in situation.orders.actions if not (is_told or change.orders.action(each.number))
        ],
        yes_link=mail_link(work, draft.turn, "YES", f"{work.sentence('orders/yes_subject')} {name}"),
        edit_link=edit_link(work, situation, draft),
        question=None,  # A game's own copy of this wording may use these two.
        assumed=(),
        **values,
    )


def ask(
    work: Work, situation: Situation, record: OrderMail, answering: Submission | None, **values: Any
) -> None:
    """Mail what is clear of the turn, and the questions that the record holds."""
    view, doubts, draft = situation.view, doubts_of(record), current(work, situation)
    sketch = Sketch.of(situation.orders, view)
    sketch.apply(mendable(draft.text if draft else "", view))
    answer = lines_to_fill_in(sketch, doubts)
    send_from_desk(
        work,
        situation,
        "question",
        answering=answering,
        about_id=record.id,
        doubts=doubts,
        sketch=sketch,
        answer=answer,
        answer_link=mail_link(work, record.turn, "\n".join(answer)) if answer else "",
        is_kept=record is draft,
        **values,
    )


def send_reminders(work: Work) -> None:
    """Remind of each draft once: with the usual reminders, or halfway to the deadline if it is later."""
    turn, notice = turns.current_turn(work), timedelta(hours=house_of(work).reminder_hours)
    if turn is None or work.now < turn.deadline - notice:
        return
    for draft in tempest_orders.waiting_mail(work.session, turn.number):
        player = work.cast[draft.character_id]
        if draft.handling is not Handling.DRAFT or draft.reminded or not player.active:
            continue
        deadline = turns.deadline_for(work, turn, player.id)
        halfway = draft.received_at + max((deadline - draft.received_at) / 2, _SHORTEST_WAIT)
        if max(deadline - notice, halfway) <= work.now < deadline and not is_rolled(
            work.session, turn.number, player.id
        ):
            draft.reminded = True
            show(work, situation_of(work, player), draft, lead="reminder")
