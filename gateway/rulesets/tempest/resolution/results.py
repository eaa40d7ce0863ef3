"""What each player is told at release. Notes, the rewards table and contests are never in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.game.cast.members import Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.outbox import notices
from gateway.game.outbox.formatting import Texts
from gateway.mail.message import Attachment, Content
from gateway.rulesets.tempest.notice_types import RESULT
from gateway.rulesets.tempest.orders.by_control import those_who_tried
from gateway.rulesets.tempest.resolution.actions import DeskEntry
from gateway.rulesets.tempest.resolution.effects import Change, plan_changes
from gateway.rulesets.tempest.resolution.scenes import encounters_in, scenes_in
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import Place
from gateway.store.tables.tempest_sheets import HexRow
from gateway.store.tempest_turns import up_to_date_on
from rules.phrases import Sentence
from rules.tempest.dice import Slot
from rules.tempest.sheet import Does

_ON_ITEMS = (Does.LOSE_ITEM, Does.DISABLE)


@dataclass(frozen=True)
class Part:
    """One Action or exploration, as its player reads it."""

    number: int
    title: str
    outcome: str  # It is `shared` and `private` together, for a wording that does not tell them apart.
    shared: str
    private: str
    dice: Sequence[Slot]
    verdict: str
    explanation: str
    routine: bool  # The dice and the verdict say it all, so it needs no explanation.
    unrolled: Sequence[str]
    places: Sequence[Place]
    company: Sequence[str]
    changes: Sequence[str]


@dataclass(frozen=True)
class Told:
    """One player's results, ready to be mailed."""

    member: Member
    parts: Sequence[Part]
    values: dict[str, object]  # For the wording of a result.
    pictures: Sequence[Attachment]

    @property
    def secret(self) -> str:
        """Return the story in it, which they may not pass on word for word."""
        prose = (text for one in self.parts for text in (one.outcome, *(p.description for p in one.places)))
        return "\n\n".join(filter(None, prose))


class Results:
    """The whole release of an unreleased turn, before anything is written."""

    def __init__(self, turn_view: TurnView) -> None:
        self.turn_view = turn_view
        self.encounters = encounters_in(turn_view)
        self.scenes = scenes_in(turn_view)
        self.changes = plan_changes(turn_view, self.encounters, self.scenes)
        self._under: dict[tuple[int, int | None], list[Change]] = defaultdict(list)
        self._tried = those_who_tried(turn_view.work, turn_view.turn.number)
        self._gifts = _news_of_gifts(turn_view, self.changes)
        for change in self.changes:
            self._under[change.member.id, change.number].append(change)
        self._company: dict[tuple[int, int | None], list[str]] = defaultdict(list)
        for meeting in [each.meeting for each in self.encounters] + [each.meeting for each in self.scenes]:
            for one in meeting:
                self._company[one.member.id, one.number] += [o.member.name for o in meeting if o is not one]

    def preview(self, member: Member) -> Content:
        """Render the result alone, without the news or the next turn."""
        told = self.tell(member, last=False)
        values = told.values | {"playing_on": False}
        return notices.render(self.turn_view.work, RESULT.wording, values, [member], told.pictures)

    def faults_in_pictures(self, member: Member) -> list[str]:
        """Render only the texts that may show a picture, as this is asked of every player at once."""
        texts = Texts(self.turn_view.work)
        for entry in self.turn_view.of(member):
            for source in (entry.told, *(row.description for row in self._places(entry))):
                if "![" in source:
                    texts.add(source)
        return texts.faults

    def tell(self, member: Member, *, last: bool) -> Told:
        texts, entries = Texts(self.turn_view.work), self.turn_view.of(member)
        told = [e for e in entries if e.action or e.explore or e.scene or e.draft.outcome or e.draft.effects]
        parts = [self._part(entry, texts) for entry in told]
        return Told(member, parts, self._values(member, parts, last), texts.pictures)

    def register_what_was_witnessed(self) -> None:
        """Let those who met quote their scene's text, or their hex's, to one another.

        The unseen are left out. They are not told who was there, and a letter that passed would tell them.
        """
        work, hexes = self.turn_view.work, self.turn_view.hexes
        witnessed = [(scene.row.text, scene.meeting) for scene in self.scenes]
        for encounter in (each for each in self.encounters if each.hex in hexes):
            readers = up_to_date_on(work.session, encounter.hex)
            if any(one.member.id in readers for one in encounter.meeting):
                witnessed.append((hexes[encounter.hex].description, encounter.meeting))
        title = f"what was witnessed together in turn {self.turn_view.turn.number}"
        for text, meeting in witnessed:
            if text and len(meeting) > 1:
                register(
                    work, text, Origin.RESULT, title, audience=[one.member for one in meeting], together=True
                )

    def _values(self, member: Member, parts: Sequence[Part], last: bool) -> dict[str, object]:
        turn = self.turn_view.turn.number
        sheet, entries = self.turn_view.sheets[member.id], self.turn_view.of(member)
        effects = [change.effect for entry in entries for change in self._under[entry.key]]
        healed = {effect.target_id for effect in effects if effect.does is Does.HEAL}
        touched = {effect.target_id for effect in effects if effect.does in _ON_ITEMS}
        passing = [
            Sentence("turns/injury_over", injury=injury.name)
            for injury in sheet.injuries
            if injury.last_turn == turn and injury.id not in healed
        ]
        passing += [
            Sentence("turns/usable_again", item=each.name)
            for each in sheet.items
            if each.out_until == turn and each.id not in touched
        ]
        others = [change.words for change in self._under[member.id, None]]
        also = [*others, *map(self.turn_view.say, [*self._gifts[member.id], *passing])]
        return {
            "turn": turn,
            "rules": self.turn_view.rules,
            "parts": parts,
            "also": also,
            "tried": member.id in self._tried,
            "last": last,
            "playing_on": member.active and not last,
        }

    def _places(self, entry: DeskEntry) -> list[HexRow]:
        """Return the hexes that the entry reveals, if there is anything to tell of them."""
        revealed = [entry.reveals, *(e.name for e in entry.draft.effects if e.does is Does.REVEAL)]
        rows = [self.turn_view.hexes.get(label or "") for label in dict.fromkeys(revealed)]
        return [row for row in rows if row and (row.name or row.description)]

    def _part(self, entry: DeskEntry, texts: Texts) -> Part:
        return Part(
            number=entry.number,
            title=entry.title,
            outcome=texts.add(entry.told),
            shared=texts.add(entry.shared),
            private=texts.add(entry.draft.outcome),
            dice=entry.pool if entry.rolled else (),
            verdict=entry.verdict if entry.rolled else "",
            explanation=entry.explanation,
            routine=_is_routine(entry),
            unrolled=unrolled_items(entry),
            places=[Place(row.label, row.name, texts.add(row.description)) for row in self._places(entry)],
            company=list(dict.fromkeys(self._company[entry.key])),
            changes=[change.words for change in self._under[entry.key]],
        )


def _is_routine(entry: DeskEntry) -> bool:
    """A highest die is never routine, since only the explanation says what it is out of."""
    is_counted = entry.rolled and entry.rules.counts_successes
    counts_twice = any(die.successes > 1 for die in entry.dice)
    return is_counted and not (entry.overruled or entry.complication or counts_twice)


def _news_of_gifts(turn_view: TurnView, changes: Sequence[Change]) -> dict[int, list[Sentence]]:
    """Return the lines by reader. A gift that does not come is told of too, to whoever is left to hear."""
    given = {change.effect.target_id: change.arrives_as for change in changes if change.receiver}
    news: dict[int, list[Sentence]] = defaultdict(list)
    for giver, gift in turn_view.gifts:
        item, receiver = gift.item.name, turn_view.cast[gift.to_id]
        if not receiver.active:
            news[giver.id].append(Sentence("turns/gift_undelivered", item=item, receiver=receiver.name))
        elif name := given.get(gift.item.id):
            received = Sentence("turns/gift_received", item=item, giver=giver.name, arrives_as=name)
            news[receiver.id].append(received)
        else:
            news[receiver.id].append(Sentence("turns/gift_lost", item=item, giver=giver.name))
    return news


def unrolled_items(entry: DeskEntry) -> list[str]:
    """List each item that the player put towards an Action and that did not serve it, with the reason."""
    if not entry.action or not (entry.rolled if entry.rules.dice else not entry.rejected):
        return []
    reasons = []
    for die in entry.action.dice:
        if die.item and die.item.id in entry.draft.ruling.dropped:
            reasons.append(Sentence("turns/did_not_help", item=die.name))
        elif not die.item or die.item.id not in entry.used_ids:
            reasons.append(Sentence("turns/not_at_hand", item=die.name))
    return list(map(entry.say, reasons))
