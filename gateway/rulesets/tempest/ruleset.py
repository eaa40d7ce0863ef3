"""Tempest as the gateway sees it: its turns, its sheets and its mail.

A command that only reads the game loads this too. So whatever reads or writes mail is imported where it is
used, since it takes a third of such a command's time.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

from gateway.game.cast.members import Member, Staff
from gateway.game.ruleset import Deed, Outcome, Panel, Ruleset, Submission
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.rulesets.tempest import house_changes, turns
from gateway.rulesets.tempest.house import House
from gateway.rulesets.tempest.sheets import TempestSheets
from gateway.store.tables.letters import Letter
from gateway.store.tempest_turns import latest_number, latest_turn
from rules.tempest import grammar
from rules.tempest.parsing import quotation
from rules.tempest.scoring import number_in_words


class TempestTurns:
    first_deadline = staticmethod(turns.usual_deadline)
    closes_at = staticmethod(turns.closes_at)
    curfew_began = staticmethod(turns.curfew_began)
    check_house = staticmethod(house_changes.check_change)
    check_stored = staticmethod(house_changes.check_stored)

    def number(self, work: Work) -> int | None:
        return latest_number(work.session)

    def is_over(self, work: Work) -> bool:
        turn = latest_turn(work.session)
        return turn is not None and turn.released_at is not None

    def tell_deadline(self, work: Work, submission: Submission) -> bool:
        from gateway.rulesets.tempest.orders.replies import send_from_desk

        situation = turns.situation_of(work, submission.writer)
        if situation.turn:
            send_from_desk(work, situation, "deadline", answering=submission)
        return situation.turn is not None

    def tick(self, work: Work) -> None:
        from gateway.rulesets.tempest import schedule
        from gateway.rulesets.tempest.orders import alerts, drafts

        turns.close_if_due(work)
        schedule.send_reminders(work)
        drafts.send_reminders(work)
        alerts.tell_of_unconfirmed_drafts(work)
        alerts.tell_of_absences(work)

    def begin(self, work: Work, deadline: str = "") -> None:
        from gateway.rulesets.tempest import schedule

        schedule.open_first_turn(work, turns.optional_deadline(work, deadline))

    def sample_mail(self, work: Work) -> Content:
        from gateway.rulesets.tempest import schedule

        return schedule.sample_turn_email(work)


class Tempest(Ruleset[Work]):
    title = "Tempest"
    house_model = House
    contact_locks = True
    house: House

    def __init__(self, house: House) -> None:
        super().__init__(house)
        self.zone = house.zone
        self.has_dice = house.rules.dice is not None
        self.words = house.rules.words
        self.turns, self.sheets = TempestTurns(), TempestSheets(house)
        self.unused_pages = () if house.hexes else ("map",)

    @cached_property
    def mail_words(self) -> Sequence[object]:
        from gateway.rulesets.tempest.mail_words import WORDS

        return WORDS

    def welcome(self, work: Work, player: Member) -> None:
        from gateway.rulesets.tempest import schedule

        schedule.send_welcome(work, player)

    def guide(self, work: Work) -> Content:
        from gateway.game.outbox import notices

        values = {"house": self.house, "rules": self.house.rules, "in_words": number_in_words}
        return notices.render(work, "tempest/guide", values, [])

    def submit(self, work: Work, submission: Submission) -> Outcome | None:
        from gateway.rulesets.tempest.orders import desk

        return desk.submit(work, submission)

    def follow(self, work: Work, submission: Submission, letter: Letter) -> None:
        from gateway.rulesets.tempest.orders import alerts

        alerts.note_answer(work, submission)

    def has_orders(self, text: str) -> bool:
        return grammar.has_order_block(text, self.house.rules)

    def has_commands(self, text: str) -> bool:
        return grammar.has_order_lines(quotation.part(text).own, self.house.rules)

    def today(self, work: Work, me: Staff, region: str | None) -> list[Panel]:
        from gateway.rulesets.tempest import overview

        return [overview.waiting_orders(work, region), *overview.turn_panels(work, me, region)]

    def chronicle(self, work: Work, player: Member) -> Iterable[Deed]:
        from gateway.rulesets.tempest import overview

        return overview.deeds(work, player)
