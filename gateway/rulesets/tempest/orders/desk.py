"""What becomes of a player's message to `orders@`. Each is answered; only the form and a yes are entered."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gateway.game.cast.members import ORDERS
from gateway.game.outbox import notices
from gateway.game.ruleset import Outcome, Submission
from gateway.game.safety.phrases import hear_tap_out
from gateway.game.work import Work
from gateway.mail.subjects import bare_subject
from gateway.mail.typed import read_word
from gateway.rulesets.tempest import turns
from gateway.rulesets.tempest.house import zone_of
from gateway.rulesets.tempest.house_changes import keep_rules
from gateway.rulesets.tempest.notice_types import CORRECTION, NOT_A_PLAYER, RESULT
from gateway.rulesets.tempest.orders import alerts, drafts, entering
from gateway.rulesets.tempest.orders.own_words import as_written, attached, own_text
from gateway.rulesets.tempest.orders.replies import mail_link, send_from_desk, send_receipt
from gateway.rulesets.tempest.schedule import send_turn_email
from gateway.rulesets.tempest.turns import Situation, Timing, situation_of
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Privacy
from gateway.store.tables.tempest_orders import Handling, OrderMail
from rules.tempest.deadlines import write_moment
from rules.tempest.grammar import MAX_CHARACTERS, read_orders
from rules.tempest.guessing.drafts import questions_in
from rules.tempest.guessing.guess import Guess, Meaning, guess
from rules.tempest.parsing import lines
from rules.tempest.parsing.instructions import Command, Reading, Request, Verb
from rules.tempest.parsing.quotation import is_broken_up
from rules.tempest.printing import print_instructions
from rules.tempest.validation.amendment import Amendment
from rules.tempest.validation.turn import unspent

# Fewer words than this beside a player's orders are a greeting, unless they ask or order something.
_ASIDE_WORDS = 15
_PROSE_WORDS = 4
_WORTH_READING = re.compile(
    r"\?|://|\b(?:action ?\d|effort|explor\w+|[a-z]\d\d?|use|using|visit|learn\w*|red ?lines?"
    r"|lend|loan|borrow|give|gift|teach|introduce|cancel|instead)\b",
    re.IGNORECASE,
)
_ASKING = re.compile(r"\?|://")


def submit(work: Work, submission: Submission) -> Outcome | None:
    if not submission.writer.is_player:
        notices.tell_writer(work, submission, NOT_A_PLAYER)
        return Outcome(Fate.ANSWERED, "Only players give orders.")
    return _Message(work, submission, situation_of(work, submission.writer)).answer()


def answer_request(work: Work, submission: Submission, request: Request) -> Outcome:
    return _Message(work, submission, situation_of(work, submission.writer)).request(request)


@dataclass
class _Message:
    work: Work
    submission: Submission
    situation: Situation
    passed_on: list[str] = field(default_factory=list)
    _is_kept: bool = False

    def answer(self) -> Outcome | None:
        mail = self.submission.mail
        text, outcomes = own_text(mail, self.situation.view.rules), []
        said = read_word(text, ("CONFIRM",))
        if confirming := bool(said and said.polite and said.firm):
            text = said.below if said else text
            outcomes.append(self._confirm())
        reading = read_orders(text, self.situation.view)
        if not text.strip() and (request := lines.as_request(bare_subject(mail.content.subject))):
            reading.requests.append(request)

        quoted = "" if confirming else drafts.in_quote(self.work, self.situation, self.submission, reading)
        guessed = self._guess(text, reading, quoted)
        self._pass_on_the_rest(guessed, reading, quoted, is_all_talk=not (outcomes or reading.requests))
        if not (confirming and guessed.meaning is Meaning.YES) and (
            outcome := self._act(guessed, reading, text, quoted)
        ):
            outcomes.append(outcome)
        outcomes += [self.request(request) for request in reading.requests]
        if not outcomes:
            self._talk(text, guessed)
            return None
        return next((each for each in outcomes if each.fate is not Fate.ANSWERED), outcomes[0])

    def _guess(self, text: str, reading: Reading, quoted: str) -> Guess:
        if quoted and is_broken_up(reading):
            return Guess(Meaning.TALK)
        # Private words must not end up in a draft, which every Control can read.
        if self._taps_out or self.submission.inbound.privacy is not Privacy.GAME:
            return Guess(Meaning.FORM if reading.is_orders else Meaning.TALK)
        known = drafts.background(self.work, self.situation)
        known = replace(known, draft=self._over_the_draft(quoted))
        guessed = guess(text, reading, known)
        # `The first one` means something only after the words that raised the question.
        asked = drafts.asked_about(self.work, self.situation, self.submission)
        if asked and (guessed.meaning is Meaning.TALK or guessed.question):
            both = f"{asked.text.rstrip('.!? ')} {text}"
            second = guess(both, read_orders(both, known.view), known)
            if second.meaning is Meaning.DRAFT and not second.question:
                guessed = second
        if asked and guessed.meaning in (Meaning.DRAFT, Meaning.FORM):
            asked.handling = Handling.DISMISSED
        return guessed

    def _act(self, guessed: Guess, reading: Reading, text: str, quoted: str) -> Outcome | None:
        if guessed.meaning is Meaning.FORM:
            return self._orders(reading, text, quoted)
        if guessed.meaning is Meaning.DRAFT:
            return self._offer(guessed, text)
        if quoted:
            return self._keep_as_draft(self._over_the_draft(quoted), Guess(Meaning.DRAFT), lead="quoted")
        if guessed.meaning is Meaning.PASS and self.situation.turn:
            return self._pass()
        answered = drafts.answered_by(self.work, self.situation, self.submission)
        waits = drafts.current(self.work, self.situation)
        if guessed.meaning is Meaning.YES and answered and (waits or answered.handling is Handling.DRAFT):
            return self._confirm()
        if guessed.meaning is Meaning.FORGET_DRAFT and waits:
            return self._forget_draft()
        return None

    def _orders(self, reading: Reading, text: str, quoted: str) -> Outcome:
        if not reading.faults or self._taps_out:
            text = print_instructions(reading.instructions, self.situation.view)
        if quoted:
            drafts.replace_others(
                self.work, self.situation, self._record(Handling.DRAFT, self._over_the_draft(quoted))
            )
        return self._weigh(reading, self._record(Handling.DISMISSED, text))

    def _weigh(self, reading: Reading, record: OrderMail) -> Outcome:
        """Enter it, refuse it or keep it for Control, by when its orders were first received."""
        change = entering.check(self.work, self.situation, reading, record.received_at)
        if not self._is_on_time(record) and not (self.situation.turn and _only_introduces(reading)):
            return self._keep_as_late(record, change)
        if not change.faults:
            return self._enter(change, record)
        if record.handling is not Handling.DRAFT:
            record.text, record.handling = self._over_the_draft(record.text), Handling.DRAFT
            drafts.replace_others(self.work, self.situation, record)
        self._reply("refused", record.id, change=change, text=record.text, edit_link=self._edit_link(record))
        return Outcome(Fate.ANSWERED, f"Not entered: {change.faults[0].problem}")

    def _edit_link(self, record: OrderMail) -> str:
        return mail_link(self.work, f"Orders for turn {record.turn}", record.text)

    def _enter(self, change: Amendment, record: OrderMail) -> Outcome:
        work, parent, before = self.work, self.submission.parent, self.situation.orders
        self.situation = situation = entering.enter(work, self.situation, change, record)
        if parent and parent.turn and record.turn and parent.turn < record.turn:
            change.notes.append(
                f"You replied to mail of turn {parent.turn}. These are filed under turn {record.turn}."
            )
        # Control would otherwise first read a question when it is too late to act on the answer.
        written = [each for each in situation.orders.actions if each != before.action(each.number)]
        if record.inbound_id == self.submission.inbound.id:
            self._pass_on_questions("\n\n".join(f"{each.title}\n{each.description}" for each in written))
        if draft := drafts.current(work, situation):
            self._show(draft, lead="rest", entered=record.text, notes=change.notes)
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
        )
        alerts.tell_of_waiting(self.work, record)
        return Outcome(Fate.ANSWERED, "The orders are late, and wait for Control among the turn's orders.")

    def _offer(self, guessed: Guess, text: str) -> Outcome:
        waits = drafts.current(self.work, self.situation)
        if guessed.question and guessed.draft == (waits.text if waits else ""):
            self._reply("question", self._record(Handling.PROSE, text).id, question=guessed.question)
            return Outcome(Fate.ANSWERED, "It could be read in two ways, so its writer was asked.")
        if not guessed.draft:
            return self._forget_draft()
        self._pass_on_questions(text)
        return self._keep_as_draft(guessed.draft, guessed)

    def _keep_as_draft(self, text: str, guessed: Guess, lead: str = "") -> Outcome:
        record = self._record(Handling.DRAFT, text)
        if not self._is_on_time(record):
            reading = read_orders(text, self.situation.view)
            return self._keep_as_late(
                record, entering.check(self.work, self.situation, reading, record.received_at)
            )
        drafts.replace_others(self.work, self.situation, record)
        self._show(record, lead=lead, question=guessed.question, assumed=guessed.assumed)
        return Outcome(Fate.ANSWERED, "The orders are a draft until their writer or a Control says yes.")

    def _show(self, draft: OrderMail, **about: Any) -> None:
        drafts.show(self.work, self.situation, draft, self.submission, passed_on=self.passed_on, **about)

    def _confirm(self) -> Outcome:
        answered = drafts.answered_by(self.work, self.situation, self.submission)
        if answered and answered.handling is Handling.DRAFT:
            return self._weigh(read_orders(answered.text, self.situation.view), answered)
        if newer := drafts.current(self.work, self.situation):
            self._show(newer, lead="replaced")
            return Outcome(Fate.ANSWERED, "A yes to a draft that had been replaced.")
        self._reply("status", with_map=True, lead="There is no draft waiting to be confirmed.")
        return Outcome(Fate.ANSWERED, "CONFIRM, with no draft waiting.")

    def _forget_draft(self) -> Outcome:
        drafts.replace_others(self.work, self.situation, None)
        self._reply("passed", passing=False)
        return Outcome(Fate.ANSWERED, "The draft was withdrawn.")

    def _pass(self) -> Outcome:
        drafts.replace_others(self.work, self.situation, self._record(Handling.PASSED, "PASS"))
        self._reply("passed", passing=True)
        return Outcome(Fate.ANSWERED, "PASS")

    def request(self, request: Request) -> Outcome:
        if request is Request.HELP:
            self._reply("help")
        elif request is Request.RESEND and self.situation.turn:
            send_turn_email(self.work, self.situation, self.submission)
        else:
            self._reply("status", with_map=True, lead="")
        return Outcome(Fate.ANSWERED, request)

    def _talk(self, text: str, guessed: Guess) -> None:
        """It goes on to the player's Controls as a letter. If it could be orders, it also waits for them."""
        parent, draft = self.submission.parent, drafts.current(self.work, self.situation)
        files = attached(self.submission.mail)
        about_a_result = RESULT.matches(parent) or CORRECTION.matches(parent)
        is_unread = bool(files) or "://" in text
        is_long = len(text.split()) >= _PROSE_WORDS and bool(
            unspent(self.situation.orders, self.situation.view.rules)
        )
        may_be_orders = not about_a_result and (is_unread or is_long or bool(_WORTH_READING.search(text)))
        if (
            may_be_orders
            and guessed.meaning is not Meaning.YES
            and self.submission.inbound.privacy is Privacy.GAME
        ):
            self._record(Handling.PROSE, "\n".join([text, *files]).strip())
        self._reply(
            "prose",
            files=files,
            has_draft=draft is not None,
            is_unread=is_unread and may_be_orders,
            may_be_orders=may_be_orders,
            said_no=guessed.meaning is Meaning.NO,
        )

    def _pass_on_the_rest(self, guessed: Guess, reading: Reading, quoted: str, *, is_all_talk: bool) -> None:
        """Words and files that came with orders, if Control would otherwise never see them."""
        if guessed.meaning in (Meaning.TALK, Meaning.NO) and is_all_talk and not quoted:
            return
        if guessed.meaning in (Meaning.YES, Meaning.FORGET_DRAFT) and not drafts.current(
            self.work, self.situation
        ):
            return
        is_exact = guessed.meaning in (Meaning.FORM, Meaning.TALK, Meaning.NO)
        asides = [
            line for line in (reading.asides if is_exact else guessed.asides) if line.strip() not in quoted
        ]
        words, files = " ".join(asides), attached(self.submission.mail)
        matters = len(words.split()) >= _ASIDE_WORDS or (_WORTH_READING if is_exact else _ASKING).search(
            words
        )
        if not self._is_seen_by_control:
            self.passed_on = [*(asides if matters else []), *files]
        if self.passed_on and (is_exact or files):
            alerts.tell_of_waiting(self.work, self._record(Handling.PROSE, "\n".join(self.passed_on)))
        elif self.passed_on:
            alerts.pass_on(self.work, self.situation.player, "\n".join(self.passed_on))

    def _pass_on_questions(self, words: str) -> None:
        told = " ".join(self.passed_on)
        questions = [each for each in questions_in(words, self.situation.view) if each not in told]
        if questions and not self._is_seen_by_control:
            self.passed_on += questions
            alerts.pass_on(self.work, self.situation.player, "\n".join(questions))

    @property
    def _is_seen_by_control(self) -> bool:
        """As a letter to them, or else it is not for them to see."""
        mail, addressing = self.submission.mail, self.work.game.addressing
        typed = [*(box.address for box in (*mail.to, *mail.cc)), *self.submission.inbound.envelope_to]
        return self._taps_out or ORDERS not in map(addressing.handle, typed)

    @cached_property
    def _taps_out(self) -> bool:
        """The words around a Tap Out are for one confidant, and must go no further."""
        mail = self.submission.mail
        heard = hear_tap_out(f"{bare_subject(mail.content.subject)}.\n{mail.new_text}")
        return heard is not None and heard.plain

    def _over_the_draft(self, orders: str) -> str:
        return drafts.with_later_orders(self.work, self.situation, orders)

    def _record(self, handling: Handling, text: str) -> OrderMail:
        inbound, turn = self.submission.inbound, self.situation.turn
        record = OrderMail(
            turn=turn.number if turn else None,
            character_id=self.situation.player.id,
            inbound_id=inbound.id,
            received_at=inbound.received_at,
            handling=handling,
            text=text[:MAX_CHARACTERS],
        )
        if not (self._is_kept or self._taps_out) and inbound.privacy is Privacy.GAME:
            record.written = as_written(self.submission.mail, self.situation.view.rules)[:MAX_CHARACTERS]
            self._is_kept = True
        if turn:
            keep_rules(self.work, turn)
        self.work.session.add(record)
        self.work.session.flush()
        return record

    def _reply(
        self, wording: str, about_id: int | None = None, with_map: bool = False, **values: object
    ) -> None:
        send_from_desk(
            self.work,
            self.situation,
            wording,
            answering=self.submission,
            about_id=about_id,
            with_map=with_map,
            **values,
        )


def _only_introduces(reading: Reading) -> bool:
    """Introductions, like letters, have no deadline."""
    kinds = {each.verb if isinstance(each, Command) else None for each in reading.instructions}
    return kinds == {Verb.INTRODUCE}
