"""What becomes of a player's message to `orders@`. Each is answered; only the form and a yes are entered."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from gateway.game.cast.members import ORDERS
from gateway.game.commands.obeying import misplaced_word, obey_above_orders, obey_among_orders
from gateway.game.commands.table import help_for
from gateway.game.letters.tap_out_phrases import hear_tap_out
from gateway.game.outbox import notices
from gateway.game.ruleset import Outcome, Submission
from gateway.game.work import Work
from gateway.mail.quoting.segments import says_something
from gateway.mail.subjects import bare_subject
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import zone_of
from gateway.rulesets.tempest.house_changes import keep_rules
from gateway.rulesets.tempest.notice_types import CORRECTION, NOT_A_PLAYER, RESULT
from gateway.rulesets.tempest.orders import alerts, drafts, entering
from gateway.rulesets.tempest.orders.replies import send_from_desk, send_receipt
from gateway.rulesets.tempest.orders.written import as_written, attached, own_text
from gateway.rulesets.tempest.schedule import send_turn_email
from gateway.rulesets.tempest.turns import Timing, situation_of
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Privacy
from gateway.store.tables.tempest_orders import Handling, OrderMail
from rules.phrases import Sentence
from rules.tempest.deadlines import write_moment
from rules.tempest.grammar import MAX_CHARACTERS, read_orders
from rules.tempest.guessing.drafts import questions_in, sounds_like_orders
from rules.tempest.guessing.guess import Guess, Meaning, guess
from rules.tempest.parsing.instructions import Command, Reading, TypedAction, Verb
from rules.tempest.parsing.quotation import is_broken_up
from rules.tempest.printing import print_instructions
from rules.tempest.validation.amendment import Amendment

_THANKS_WORDS = 3
_REMARK_WORDS = 12  # Fewer words than this beside orders are a greeting and a name.
_LINK = re.compile(r"https?://\S+")


def submit(work: Work, submission: Submission) -> Outcome | None:
    if not submission.writer.is_player:
        notices.tell_writer(work, submission, NOT_A_PLAYER)
        return Outcome(Fate.ANSWERED, "Only players give orders.")
    return DeskMail(work, submission).answer()


class DeskMail:
    """One player's message, and the ways to answer it."""

    def __init__(self, work: Work, submission: Submission) -> None:
        self.work, self.submission = work, submission
        self.situation = situation_of(work, submission.writer)
        self.files = [work.sentence("orders/attached", filename=name) for name in attached(submission.mail)]
        self.passed_on: list[str] = []
        self.is_kept = False  # Whether a record has the message's words yet.

    def answer(self) -> Outcome | None:
        text = own_text(self.submission.mail, self.situation.view.rules)
        confirmed, text = obey_above_orders(self.work, self.submission, text)
        if confirmed:
            self.situation = situation_of(self.work, self.submission.writer)
        reading = read_orders(text, self.situation.view)

        quoted = "" if confirmed else drafts.in_quote(self.work, self.situation, self.submission, reading)
        guessed = self._guess(text, reading, quoted)
        self._find_what_control_must_see(text, reading, guessed)
        is_said_twice = confirmed and guessed.meaning is Meaning.YES
        acted = None if is_said_twice else self._act(guessed, reading, text, quoted)
        answers = obey_among_orders(self.work, self.submission, reading.requests)
        outcomes = [each for each in (confirmed, acted, *answers) if each]
        # "Help! I do not understand Effort" is for Control as well.
        is_talk = not (confirmed or acted) and (not answers or any(map(says_something, reading.asides)))
        if is_talk:
            self._talk(text, guessed)
            return None
        if len(text.split()) >= _REMARK_WORDS and not self.is_kept:
            self._record(Handling.NOTED, "")
        # A request goes unanswered if only Control can meet it, as when there is no briefing to resend.
        if self.passed_on or len(answers) < len(reading.requests):
            alerts.pass_on(self.work, self.situation.player, "\n".join([self._written, *self.files]))
        return next((each for each in outcomes if each.fate is not Fate.ANSWERED), outcomes[0])

    def _guess(self, text: str, reading: Reading, quoted: str) -> Guess:
        if quoted and is_broken_up(reading):
            return Guess(Meaning.TALK)
        # Private words must not end up in a draft, which every Control can read.
        if self._is_private:
            return Guess(Meaning.FORM if reading.is_orders else Meaning.TALK)
        known = drafts.background(self.work, self.situation, self.submission)
        return guess(text, reading, replace(known, draft=self._over_the_draft(quoted)))

    def _find_what_control_must_see(self, text: str, reading: Reading, guessed: Guess) -> None:
        """Note the questions, files and links, which cannot wait until Control resolves the turn."""
        mail, addressing = self.submission.mail, self.work.game.addressing
        typed = [*(box.address for box in (*mail.to, *mail.cc)), *self.submission.inbound.envelope_to]
        if self._is_private or ORDERS not in map(addressing.handle, typed):
            return
        self.passed_on = [*questions_in(text, self.situation.view), *self.files, *_LINK.findall(text)]
        asides = "\n".join(reading.asides)
        if guessed.meaning in (Meaning.FORM, Meaning.PASS) and not self.passed_on:
            has_actions = self.situation.orders.actions or any(
                isinstance(each, TypedAction) for each in reading.instructions
            )
            is_beside_nothing = not has_actions and len(asides.split()) >= _REMARK_WORDS
            if is_beside_nothing or sounds_like_orders(asides, self.situation.view):
                self.passed_on = reading.asides

    def _act(self, guessed: Guess, reading: Reading, text: str, quoted: str) -> Outcome | None:
        if guessed.meaning is Meaning.FORM:
            return self.take(reading, text, quoted)
        if guessed.meaning is Meaning.UNCLEAR:
            return self._ask(guessed, text)
        if guessed.meaning is Meaning.DRAFT:
            return self._keep_as_draft(guessed) if guessed.draft else self._forget_draft()
        if quoted:
            return self._keep_as_draft(Guess(Meaning.FORM, self._over_the_draft(quoted)), lead="quoted")
        if guessed.meaning is Meaning.PASS and self.situation.turn:
            return self._pass()
        if guessed.meaning is Meaning.UNDO:
            return self.undo()
        answered = drafts.answered_by(self.work, self.situation, self.submission)
        waits = drafts.current(self.work, self.situation)
        if guessed.meaning is Meaning.YES and answered and (waits or answered.handling is Handling.DRAFT):
            return self.confirm()
        asked = drafts.asked_about(self.work, self.situation, self.submission)
        if guessed.meaning is Meaning.FORGET_DRAFT and asked:
            asked.handling = Handling.NOTED
            return self._say_what_stands("tempest/change_dropped")
        if guessed.meaning is Meaning.FORGET_DRAFT and waits:
            return self._forget_draft()
        return None

    def take(self, reading: Reading, text: str, quoted: str = "") -> Outcome:
        if not reading.faults or self._taps_out:
            text = print_instructions(reading.instructions, self.situation.view)
        if quoted:
            drafts.replace_others(
                self.work, self.situation, self._record(Handling.DRAFT, self._over_the_draft(quoted))
            )
        return self._weigh(reading, self._record(Handling.DISMISSED, text))

    def _weigh(self, reading: Reading, record: OrderMail) -> Outcome:
        """Enter the orders, refuse them or keep them as late, by when they were first received."""
        change = entering.check(self.work, self.situation, record, reading)
        if not self._is_on_time(record) and not (self.situation.turn and _only_introduces(reading)):
            return self._keep_as_late(record, change)
        if not change.faults:
            return self._enter(change, record)
        if record.handling is not Handling.DRAFT:
            record.text, record.handling = self._over_the_draft(record.text), Handling.DRAFT
            drafts.replace_others(self.work, self.situation, record)
        link = drafts.edit_link(self.work, self.situation, record, as_typed=True)
        self._reply("refused", about_id=record.id, change=change, text=record.text, edit_link=link)
        return Outcome(Fate.ANSWERED, f"Not entered: {self.work.say(change.faults[0].problem)}")

    def _enter(self, change: Amendment, record: OrderMail) -> Outcome:
        work, parent = self.work, self.submission.parent
        self.situation = situation = entering.enter(work, self.situation, change, record)
        if parent and parent.turn and record.turn and parent.turn < record.turn:
            change.notes.append(Sentence("tempest/other_turn", answered=parent.turn, turn=record.turn))
        if draft := drafts.current(work, situation):
            self._show(draft, lead="rest", notes=change.notes)
        else:
            send_receipt(work, situation, change, answering=self.submission, passed_on=self.passed_on)
        return Outcome(Fate.ENTERED)

    def _is_on_time(self, record: OrderMail) -> bool:
        return self._timing(record) is Timing.ON_TIME

    def _timing(self, record: OrderMail) -> Timing | None:
        turn, player = self.situation.turn, self.situation.player
        return turns.timing(self.work, turn, player.id, record.received_at) if turn else None

    def _keep_as_late(self, record: OrderMail, change: Amendment) -> Outcome:
        turn, zone = self.situation.turn, zone_of(self.work, self.situation.player.person_id)
        record.handling = Handling.LATE
        self._reply(
            "late",
            timing=self._timing(record),
            received=write_moment(record.received_at, zone),
            missed=turn is not None and record.received_at < turn.opened_at,
            text=record.text,
            change=change,
            guessed=record.guessed,
        )
        alerts.tell_of_waiting(self.work, record)
        return Outcome(Fate.ANSWERED, "The orders are late, and wait for Control among the turn's orders.")

    def _ask(self, guessed: Guess, text: str) -> Outcome:
        """Ask what the writer meant. The words also wait for Control, in case no answer comes."""
        waiting = (
            drafts.asked_about(self.work, self.situation, self.submission),
            drafts.current(self.work, self.situation),
        )
        record = next((each for each in waiting if drafts.doubts_of(each) == guessed.doubts), None)
        record = record or self._record(Handling.PROSE, text, guessed)
        drafts.ask(self.work, self.situation, record, self.submission, passed_on=self.passed_on)
        return Outcome(Fate.ANSWERED, "It was not clear, so its writer was asked.")

    def _keep_as_draft(self, guessed: Guess, lead: str = "") -> Outcome:
        record = self._record(Handling.DRAFT, guessed.draft, guessed)
        if not self._is_on_time(record):
            return self._keep_as_late(record, entering.check(self.work, self.situation, record))
        drafts.replace_others(self.work, self.situation, record)
        self._show(record, lead=lead, differences=guessed.differences)
        return Outcome(Fate.ANSWERED, "The orders are a draft until their writer or a Control says yes.")

    def _show(self, draft: OrderMail, **about: Any) -> None:
        drafts.show(self.work, self.situation, draft, self.submission, passed_on=self.passed_on, **about)

    def confirm(self) -> Outcome:
        answered = drafts.answered_by(self.work, self.situation, self.submission)
        if answered and answered.handling is Handling.DRAFT and not answered.doubts:
            return self._weigh(read_orders(answered.text, self.situation.view), answered)
        if newer := drafts.current(self.work, self.situation):
            self._show(newer, lead="" if newer is answered else "replaced")
            return Outcome(Fate.ANSWERED, "A yes to a draft that had been replaced, or was in doubt.")
        return self._say_what_stands("tempest/no_draft")

    def undo(self) -> Outcome:
        """Take back the last change: to the draft if one waits, and otherwise to the orders."""
        work, situation = self.work, self.situation
        record, draft = self._record(Handling.NOTED, ""), drafts.current(work, situation)
        if draft and draft.undo is not None:
            if earlier := drafts.take_back(work, situation, draft):
                self._show(earlier, lead="undone")
                return Outcome(Fate.ANSWERED, "UNDO")
            return self._forget_draft()
        sent = drafts.sent_this_turn(work, situation)
        last = next(
            (each for each in sent if each.handling is Handling.ENTERED and each.undo is not None), None
        )
        if last is None or last.undo is None:
            return self._say_what_stands("tempest/nothing_to_undo")
        if not self._is_on_time(record):
            return self._say_what_stands("tempest/late_undo")
        change = entering.check_whole_turn(situation, read_orders(last.undo, situation.view))
        if change.faults:
            return self._say_what_stands("tempest/cannot_undo", problem=work.say(change.faults[0].problem))
        change.notes.insert(0, Sentence("tempest/undone"))
        outcome = self._enter(change, record)
        record.undo = None
        return outcome

    def _say_what_stands(self, sentence: str, **values: object) -> Outcome:
        lead = self.work.sentence(sentence, **values)
        self._reply("status", with_map=True, lead=lead)
        return Outcome(Fate.ANSWERED, lead)

    def _forget_draft(self) -> Outcome:
        if not self.is_kept:
            self._record(Handling.NOTED, "")
        drafts.replace_others(self.work, self.situation, None)
        self._reply("passed", passing=False)
        return Outcome(Fate.ANSWERED, "The draft was withdrawn.")

    def _pass(self) -> Outcome:
        drafts.replace_others(self.work, self.situation, self._record(Handling.PASSED, "PASS"))
        self._reply("passed", passing=True)
        return Outcome(Fate.ANSWERED, "PASS")

    def send_status(self) -> None:
        self._reply("status", with_map=True)

    def send_help(self) -> None:
        self._reply("help", **help_for(self.work, self.situation.player))

    def resend_turn(self) -> None:
        if self.situation.turn:
            send_turn_email(self.work, self.situation, self.submission)
        else:
            self.send_status()

    def _talk(self, text: str, guessed: Guess) -> None:
        """Answer a message that holds no orders, and list it for Control if it needs an answer."""
        parent, draft = self.submission.parent, drafts.current(self.work, self.situation)
        is_of_this_turn = not (RESULT.matches(parent) or CORRECTION.matches(parent) or self._is_private)
        is_unread = is_of_this_turn and bool(self.files or _LINK.search(text))
        is_remark = is_of_this_turn and len(text.split()) >= _REMARK_WORDS
        may_be_orders = is_unread or (is_remark and not (self.situation.orders.actions or draft))
        if is_unread:
            self._record(Handling.PROSE, "\n".join([text, *self.files]).strip())
        elif may_be_orders or (is_of_this_turn and "?" in text):
            self._record(Handling.TALK, text)
        elif is_of_this_turn and len(text.split()) > _THANKS_WORDS:
            self._record(Handling.NOTED, "")
        if not (may_be_orders or draft) and misplaced_word(self.work, self.submission):
            return  # The gateway's hint says where it went.
        self._reply(
            "prose",
            files=self.files,
            has_draft=draft is not None,
            is_in_doubt=draft is not None and bool(draft.doubts),
            has_faults=draft is not None and bool(entering.check(self.work, self.situation, draft).faults),
            is_unread=is_unread,
            may_be_orders=may_be_orders,
            said_no=guessed.meaning is Meaning.NO,
        )

    @property
    def _is_private(self) -> bool:
        return self._taps_out or self.submission.inbound.privacy is not Privacy.GAME

    @cached_property
    def _written(self) -> str:
        return as_written(self.submission.mail, self.situation.view.rules)[:MAX_CHARACTERS]

    @cached_property
    def _taps_out(self) -> bool:
        """Say whether the message taps out. Its words are then for one confidant, and are not kept."""
        mail = self.submission.mail
        heard = hear_tap_out(f"{bare_subject(mail.content.subject)}.\n{mail.new_text}")
        return heard is not None and heard.plain

    def _over_the_draft(self, orders: str) -> str:
        return drafts.with_later_orders(self.work, self.situation, orders)

    def _record(self, handling: Handling, text: str, guessed: Guess | None = None) -> OrderMail:
        inbound, turn = self.submission.inbound, self.situation.turn
        record = OrderMail(
            turn=turn.number if turn else None,
            character_id=self.situation.player.id,
            inbound_id=inbound.id,
            received_at=inbound.received_at,
            handling=handling,
            text=text[:MAX_CHARACTERS],
        )
        if not (self.is_kept or self._is_private):
            record.written, self.is_kept = self._written, True
        if guessed:
            record.guessed, record.evidence = guessed.meaning is Meaning.DRAFT, guessed.evidence
            record.doubts = [[doubt.topic, *doubt.about] for doubt in guessed.doubts]
        if turn:
            keep_rules(self.work, turn)
        self.work.session.add(record)
        self.work.session.flush()
        return record

    def _reply(self, wording: str, **values: Any) -> None:
        send_from_desk(self.work, self.situation, wording, answering=self.submission, **values)


def _only_introduces(reading: Reading) -> bool:
    """Say whether the orders are all introductions, which have no deadline."""
    kinds = {each.verb if isinstance(each, Command) else None for each in reading.instructions}
    return kinds == {Verb.INTRODUCE}
