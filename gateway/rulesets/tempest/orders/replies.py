"""Mail from the orders desk to one player, and the values that all of its wording may use."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import quote, urlencode

from gateway.game.cast import groups
from gateway.game.cast.members import ORDERS, Group, Member
from gateway.game.outbox import notices
from gateway.game.outbox.formatting import Texts
from gateway.game.ruleset import Submission
from gateway.game.work import Work
from gateway.rulesets.tempest.discoveries import to_reread
from gateway.rulesets.tempest.hex_map import COLOURS, CONTENT_ID, map_picture
from gateway.rulesets.tempest.house import house_of, zone_of
from gateway.rulesets.tempest.notice_types import FROM_THE_DESK
from gateway.rulesets.tempest.turns import Situation
from gateway.store.tables.letters import Letter
from rules.phrases import Sentence
from rules.tempest.deadlines import Weekly, write_moment
from rules.tempest.dice import build_pool, percent
from rules.tempest.orders import Action, Standpoint
from rules.tempest.parsing import quotation
from rules.tempest.parsing.instructions import Blank, Fault, remark
from rules.tempest.printing import action_fields, print_commands
from rules.tempest.scoring import number_in_words, odds
from rules.tempest.sheet import Injury, Item, ItemKind
from rules.tempest.turn_rules import TurnRules
from rules.tempest.validation.amendment import Amendment
from rules.tempest.validation.turn import advice_on, unspent

# The turn email stays short in a big game. STATUS and the welcome letter list everybody.
CONTACTS_SHOWN = 24
_LONGEST_LINK = 1900
MARKS = {
    "opening": quotation.OPENING,
    "closing": quotation.CLOSING,
    "form_opening": quotation.FORM_OPENING,
    "form_closing": quotation.FORM_CLOSING,
}


@dataclass(frozen=True)
class WordedFault:
    line: str
    problem: str
    mended: str


def word_fault(fault: Fault, say: Callable[[Sentence], str]) -> WordedFault:
    """Put a fault into words, along with each `Blank` in its mended line."""
    mended = re.sub("|".join(Blank), lambda blank: say(remark(blank[0].strip("\0"))), fault.mended)
    return WordedFault(fault.line, say(fault.problem), mended)


def send_from_desk(
    work: Work,
    situation: Situation,
    wording: str,
    *,
    answering: Submission | None = None,
    about_id: int | None = None,
    with_map: bool = False,
    change: Amendment | None = None,
    **values: object,
) -> Letter:
    view, texts = situation.view, Texts(work)
    if change:
        faults = [word_fault(each, work.say) for each in change.faults]
        notes = list(map(work.say, change.notes))
        values |= {"change": vars(change) | {"faults": faults, "notes": notes}, "notes": notes}
    if wording == "status":
        values["discoveries"] = to_reread(work, situation.places, texts)
    return notices.send(
        work,
        FROM_THE_DESK[wording],
        desk_values(work, situation) | {"lead": "", "passed_on": ()} | values,
        [situation.player],
        answering=answering,
        about_id=about_id,
        attachments=[map_picture(view.sheet, view.hexes, situation.places), *texts.pictures]
        if with_map and view.hexes
        else [],
    )


def desk_values(work: Work, situation: Situation) -> dict[str, object]:
    rules = _rules_to_tell(situation.view)
    marks = MARKS | {"form": quotation.blank_form(rules)}
    desk = Desk(work, situation)
    return {"desk": desk, "marks": marks, "rules": rules, "in_words": number_in_words, "in_release": False}


def _rules_to_tell(view: Standpoint) -> TurnRules:
    """A game with no dice may have no sheets either, so items are explained only to those who hold one."""
    return view.rules if view.rules.dice or view.items else replace(view.rules, extra_dice=0)


def send_receipt(work: Work, situation: Situation, change: Amendment, **values: Any) -> None:
    values.setdefault("by_control", False)
    send_from_desk(work, situation, "receipt", change=change, overtaken=change.overtaken, **values)


def mail_link(work: Work, turn: int | None, body: str, subject: str = "") -> str:
    """Return a link that starts a message to the desk (RFC 6068 §5), or "" if mail apps would cut it."""
    # Some apps read a bare + as a space.
    address = quote(work.game.addressing.address(ORDERS), safe="@")
    subject = subject or work.sentence("orders/orders_subject", turn=turn)
    fields = urlencode({"subject": subject, "body": body.replace("\n", "\r\n")}, quote_via=quote)
    return f"mailto:{address}?{fields}" if len(fields) <= _LONGEST_LINK else ""


class Desk:
    """One player's situation in words. Control's own templates see this too, so it holds nothing else."""

    map_id = CONTENT_ID
    colours: ClassVar = {sight.value: fill for sight, (fill, _) in COLOURS.items()}

    def __init__(self, work: Work, situation: Situation) -> None:
        self._work, self._situation, self._view = work, situation, situation.view
        self._zone = zone_of(work, situation.player.person_id)
        self.turn = situation.turn_number
        self.effort = self._view.rules.effort
        self.orders = situation.orders
        self.has_descriptions = True
        self.deadline = write_moment(situation.deadline, self._zone) if situation.deadline else None
        self.is_open = situation.deadline is not None and work.now <= situation.deadline

    @cached_property
    def clock_note(self) -> str:
        """Warn of the weeks when the reader's clocks and the game's have not changed together."""
        house, deadline = house_of(self._work), self._situation.deadline
        weekly = house.schedule
        if deadline is None or self._zone == house.zone or not isinstance(weekly, Weekly):
            return ""
        if weekly.next_after(deadline - timedelta(minutes=1)) != deadline:
            return ""
        if moved := weekly.moved(deadline, self._zone):
            return self._work.sentence("tempest/clocks_changed", minutes=moved // timedelta(minutes=1))
        if weekly.is_unusual(deadline, self._zone):
            return self._work.sentence("tempest/clocks_differ")
        return ""

    @property
    def curfew(self) -> str:
        """Say when letters between players stop, in a game where they do."""
        hours, turn = house_of(self._work).curfew_hours, self._situation.turn
        if hours is None or turn is None:
            return ""
        return write_moment(turn.deadline - timedelta(hours=hours), self._zone)

    @cached_property
    def shelves(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Return a heading for each kind of item that the player has, with the names and notes under it."""
        shelves: dict[str, list[tuple[str, str]]] = {
            kind: [(item.name, self._about(item)) for item in self._view.items if item.kind is kind]
            for kind in ItemKind
        }
        shelves["injury"] = [
            (injury.name, self._work.sentence("tempest/injury_lasts", turn=injury.last_turn))
            for injury in self._injuries
        ]
        return [
            (self._work.sentence("orders/shelf", kind=kind), held) for kind, held in shelves.items() if held
        ]

    @cached_property
    def _injuries(self) -> list[Injury]:
        """Return the Injuries of this turn or, if none is open, of the next."""
        return self._view.sheet.injuries_in(self.turn or (self._work.turn or 0) + 1)

    def _about(self, item: Item) -> str:
        notes = self._work.sentence("tempest/about_item", item=item, view=self._view, orders=self.orders)
        return "; ".join(filter(None, (*notes.splitlines(), item.note)))

    @cached_property
    def chart(self) -> list[tuple[str, str]]:
        """Return the map in words, as headings and their hexes."""
        sheet, hexes = self._view.sheet, self._view.hexes
        names = {label: place.name for label, place in self._situation.places.items()}
        rows = {
            "home": hexes.ordered([sheet.home or ""]),
            "revealed": hexes.ordered(sheet.revealed - {sheet.home}),
            "visited": hexes.ordered(sheet.visited - sheet.charted),
            "in-range": sheet.in_range(hexes),
        }
        return [
            (
                self._work.sentence("orders/chart_row", sight=sight),
                ", ".join(f"{label} ({names[label]})" if names.get(label) else label for label in labels),
            )
            for sight, labels in rows.items()
            if labels
        ]

    @cached_property
    def example(self) -> dict[str, str]:
        """Return an item and a hex of the player's own, so that the examples work as they stand."""
        view = self._view
        return {
            "item": next((item.name for item in view.sheet.items if not item.out_until), "none"),
            "hex": (view.sheet.in_range(view.hexes) or view.hexes.labels or [""])[0],
        }

    @property
    def contacts(self) -> list[Member]:
        return self._situation.contacts

    @property
    def groups(self) -> list[Group]:
        return groups.addresses_for(self._work, self._situation.player)

    @cached_property
    def some_contacts(self) -> list[Member]:
        """Return a few contacts, foreigners first, since the welcome letter listed the compatriots."""
        region = self._situation.player.region
        return sorted(self.contacts, key=lambda contact: contact.region == region)[:CONTACTS_SHOWN]

    @cached_property
    def form_link(self) -> str:
        form = quotation.blank_form(_rules_to_tell(self._view))
        return mail_link(self._work, self.turn, form)

    @cached_property
    def liaison(self) -> Member | None:
        return self._work.cast.liaison_of(self._situation.player)

    @cached_property
    def actions(self) -> list[dict[str, object]]:
        return [
            {
                "action": action if self.has_descriptions else replace(action, description=""),
                "fields": action_fields(action, self._view),
                "odds": self._odds_of(action),
            }
            for action in self.orders.actions
        ]

    @property
    def unspent(self) -> str:
        left = unspent(self.orders, self._view.rules)
        return self._work.say(left) if left else ""

    @property
    def commands(self) -> list[str]:
        return print_commands(self.orders, self._view)

    @cached_property
    def advice(self) -> list[str]:
        advice = list(map(self._work.say, advice_on(self.orders, self._view)))
        if self.orders.actions and self._injuries and self._view.rules.dice:
            advice.append(self._work.sentence("tempest/injuries_left_out"))
        return advice

    def _odds_of(self, action: Action) -> str:
        rules = self._view.rules
        if rules.dice is None:
            return ""
        chances = odds((slot.type for slot in build_pool(action, rules=rules)), rules.dice)
        shown = {"success": percent(chances.success), "complication": percent(chances.complication)}
        return self._work.sentence("tempest/odds", rules=rules, **shown)
