"""Control's side of a Tempest turn, in a few words each."""

from dataclasses import replace

from gateway.game.cast.contacts import knows
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.resolution import outcomes, release, rolling
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.sheets import sheet_of
from gateway.store.tables.tempest_sheets import HexRow, InjuryRow, ItemRow, PlacedNpc
from gateway.store.tempest_orders import save_orders
from gateway.store.tempest_turns import latest_turn
from rules.tempest.orders import Action, Die, Orders
from rules.tempest.sheet import ItemKind


class Table:
    """A story with its first turn open."""

    def __init__(self, story):
        self.story, self.do = story, story.do
        story.do(schedule.open_first_turn)

    def id(self, handle):
        return self.story.member(handle).id

    def look(self, at):
        with self.story.game.reading() as work:
            return at(TurnView(work, latest_turn(work.session)))

    @property
    def turn(self):
        return self.look(lambda turn_view: turn_view.turn)

    def entry(self, handle, number=1):
        return self.look(lambda turn_view: turn_view.entry(self.id(handle), number))

    def sheet(self, handle):
        return self.do(sheet_of, self.story.member(handle))

    def items(self, handle):
        return {item.name: item for item in self.sheet(handle).items}

    def knows(self, one, other):
        return self.do(knows, self.story.member(one), self.story.member(other))

    def add(self, row):
        self.do(lambda work: work.session.add(row))
        return row

    def give(self, handle, name, kind=ItemKind.ASSET, **more):
        self.add(ItemRow(holder_id=self.id(handle), name=name, kind=kind, **more))
        return self.items(handle)[name]

    def injure(self, handle, name, last_turn=None):
        return self.add(
            InjuryRow(character_id=self.id(handle), name=name, gained_turn=0, last_turn=last_turn)
        ).id

    def describe(self, label, description, *npcs, notes=""):
        self.add(HexRow(label=label, description=description, notes=notes))
        for npc in npcs:
            self.add(PlacedNpc(hex=label, npc_id=self.id(npc)))

    def orders(self, handle, *actions, **more):
        """Each Action is a dict of its fields; `using` names the character's own items."""
        made = []
        for number, fields in enumerate(actions, 1):
            fields = {"title": f"Plan {number}", "effort": 1, **fields}
            dice = tuple(Die(name, self.items(handle)[name]) for name in fields.pop("using", ()))
            made.append(Action(number, **{"dice": dice, **fields}))
        turn, who = self.turn.number, self.id(handle)
        self.do(lambda work: save_orders(work.session, turn, who, Orders(tuple(made), **more), work.now))

    def close(self):
        self.do(schedule.close_turn)

    def save(self, handle, number=1, *, actor=None, stamp=None, take_over=False, **changes):
        entry = self.entry(handle, number)
        where = (self.turn.number, entry.member.id, number)
        draft = replace(entry.draft, **changes)
        self.do(outcomes.save_draft, *where, draft, stamp or entry.stamp, take_over=take_over, actor=actor)

    def roll(self, handle, dice="", number=1, **options):
        self.close()
        self.do(rolling.roll_action, self.turn.number, self.id(handle), number, dice, **options)

    def resolve(self, handle, dice, *effects, number=1, outcome="So it went.", **changes):
        self.roll(handle, dice, number)
        self.save(handle, number, outcome=outcome, effects=effects, done=True, **changes)

    def release(self, **options):
        self.close()
        self.do(release.release_turn, self.turn.number, **options)

    def result(self, handle):
        return self.story.last(handle, "your results for turn")
