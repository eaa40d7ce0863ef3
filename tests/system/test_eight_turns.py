"""A whole game by mail: 36 scripted players, eight turns, both autumn clock changes and a restart.

The script keeps its own plain record of what each player should have, and never asks the engine for it.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from gateway.game.cast.contacts import contacts_of
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.resolution import outcomes, release, rolling, scenes
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import current_turn
from gateway.store.tables.cast import Person, Role
from gateway.store.tempest_sheets import load_sheets
from gateway.store.tempest_turns import latest_turn
from rules.tempest.sheet import Does, Effect
from tests.served import eventually, serving
from tests.story import letter, prose, reply

HOMES = {"North": "A3", "South": "C1", "East": "E3"}
AXIAL = {
    f"{column}{number}": (q, number - 1 + max(-2, -q - 2))
    for q, column in enumerate("ABCDE", -2)
    for number in range(1, 6 - abs(q))
}
# 20:00 in New York, which leaves summer time on 1 November.
DEADLINES = [datetime(2026, 10, 10, tzinfo=UTC) + timedelta(weeks=week, hours=week >= 4) for week in range(8)]


@dataclass
class Player:
    handle: str
    region: str
    items: set = field(default_factory=lambda: {"Sea Legs", "Flare"})
    injuries: list = field(default_factory=list)
    revealed: set = field(default_factory=set)
    met: set = field(default_factory=set)

    @property
    def name(self):
        return f"{self.handle.title()} of the {self.region}"

    def unexplored_in_range(self):
        bases = {HOMES[self.region], *self.revealed}
        return [label for label in AXIAL if label not in bases and any(apart(label, b) <= 2 for b in bases)]


def apart(one, other):
    q, r = (a - b for a, b in zip(AXIAL[one], AXIAL[other], strict=True))
    return max(abs(q), abs(r), abs(q + r))


def cast_of(players):
    yield ("control", "Game Control", Role.GAME_CONTROL, None, {})
    for region in HOMES:
        yield (f"{region.lower()}.control", f"{region} Control", Role.CONTROL, region, {})
    for each in players.values():
        sheet = {"home": HOMES[each.region], "traits": "Sea Legs", "assets": "Flare (one use)"}
        yield (each.handle, each.name, Role.PLAYER, each.region, sheet)


class Script:
    def __init__(self):
        self.chance = random.Random(8)
        handles = [
            first + last
            for first in ("ka", "lo", "mi", "nu", "pe", "ri")
            for last in ("ban", "dor", "fel", "gus", "lim", "vex")
        ]
        self.players = {handle: Player(handle, list(HOMES)[n % 3]) for n, handle in enumerate(handles)}

    def play(self, served, turn):
        self.turn, self.places, self.gifts = turn, {}, []
        served.settle()
        _silent, late, *punctual = self.chance.sample(list(self.players.values()), 36)
        for player in punctual:
            mail = next(m for m in reversed(served.inbox(player.handle)) if f"Turn {turn}" in m["Subject"])
            served.send(reply(player.handle, mail, self.orders_of(player)))
        served.settle()
        served.story.now = DEADLINES[turn - 1] + timedelta(minutes=11)
        served.send(letter(late.handle, "orders", "ACTION 1: Too late\nEffort: 3\nI hurry.\nEND"))
        served.settle()
        eventually(lambda: served.do(current_turn).closed_at, "the turn to close by itself")
        assert served.do(current_turn).deadline == DEADLINES[turn - 1]
        assert served.do(self.rule_and_roll) == 2 * len(punctual)

    def orders_of(self, player):
        self.places[player.handle] = [self.chance.choice(player.unexplored_in_range()) for _ in range(2)]
        free, paid = self.places[player.handle]
        using = "Sea Legs, Flare" if "Flare" in player.items and self.chance.random() < 0.3 else "Sea Legs"
        paid_line = f"Explore: {paid}\n" if self.turn % 3 == 0 and paid != free else ""
        text = f"ACTION 1: Raid\nEffort: 2\nUsing: {using}\n{prose(12)}\nEND\n\n"
        text += f"ACTION 2: Scout\nEffort: 1\n{paid_line}{prose(12)}\nEND\n\nEXPLORE {free}\n"
        self.places[player.handle][1] = paid if paid_line else None
        if "Flare" in using:
            player.items.remove("Flare")
        if (
            prizes := sorted(item for item in player.items if "Prize" in item)
        ) and self.chance.random() < 0.2:
            friend = self.chance.choice(
                [p for p in self.players.values() if p.region == player.region and p is not player]
            )
            text += f"GIVE {prizes[0]} TO {friend.name}\n"
            self.gifts.append((player, prizes[0], friend))
        return text

    def rule_and_roll(self, work):
        for entry in TurnView(work, current_turn(work)).by_action.values():
            if entry.injuries:
                self.save(
                    work, entry, ruling=Ruling(injuries={i.id: entry.number == 1 for i in entry.injuries})
                )
        return rolling.roll_turn(work).count

    def save(self, work, entry, **changes):
        outcomes.save_draft(
            work, self.turn, entry.member.id, entry.number, replace(entry.draft, **changes), entry.stamp
        )

    def resolve(self, work):
        present = defaultdict(list)
        for entry in TurnView(work, current_turn(work)).by_action.values():
            player, effects = self.players[entry.member.handle], []
            hits = sum(die.face >= 3 for die in entry.dice if die.type != "injury")
            if entry.number == 1:
                borne = sum(gained < self.turn <= last for gained, last in player.injuries)
                assert sum(die.type == "injury" for die in entry.dice) == borne
                if hits >= 3:
                    player.items.add(prize := f"Prize {self.turn} of {player.handle}")
                    effects.append(Effect(Does.GAIN_ASSET, prize, lendable=True))
                if hits <= 1:
                    player.injuries.append((self.turn, self.turn + 2))
                    effects.append(Effect(Does.INJURE, f"Wound {self.turn}", turns=2))
            else:
                free, paid = self.places[player.handle]
                for label in [free, paid] if paid and hits else [free]:
                    player.revealed.add(label)
                    present[label].append(player)
            self.save(
                work,
                entry,
                outcome=f"For {player.handle} alone. {prose(30)}",
                effects=tuple(effects),
                done=True,
            )
        for company in present.values():
            for player in company:
                player.met |= {other.handle for other in company}
        for giver, item, friend in self.gifts:
            giver.items.remove(item)
            friend.items.add(item)
        scenes.confirm_all_encounters(work)

    def release(self, served):
        served.do(self.resolve)
        served.story.now += timedelta(days=2)
        served.do(release.release_turn, self.turn, last=self.turn == 8, anyway=True)
        served.settle()
        for handle in self.players:
            [result] = [
                m for m in served.inbox(handle)[-2:] if m["Subject"].endswith(f"results for turn {self.turn}")
            ]
            assert (
                result.text.count(" alone.")
                == result.text.count(f"For {handle} alone.")
                == 2 * (handle in self.places)
            )


def test_eight_turns_with_36_players(tmp_path):
    script = Script()
    with serving(tmp_path / "game", cast=list(cast_of(script.players))) as served:
        londoner = served.story.member("kaban").person_id
        served.do(lambda work: setattr(work.session.get(Person, londoner), "time_zone", "Europe/London"))
        served.do(schedule.open_first_turn)
        for turn in (1, 2, 3):
            script.play(served, turn)
            script.release(served)
        assert "31 October, 00:00 GMT" in served.receive("kaban", "Turn 4")
        script.play(served, 4)
        stopped_at = served.story.now

    # Stopped with the dice rolled and nothing written.
    with serving(tmp_path / "game") as served:
        served.story.now = stopped_at
        assert served.do(rolling.roll_turn).count == 0
        script.release(served)
        for turn in (5, 6, 7, 8):
            script.play(served, turn)
            script.release(served)
        with served.game.reading() as work:
            assert (latest_turn(work.session).number, current_turn(work)) == (8, None)
            sheets = load_sheets(work.session)
            for player in script.players.values():
                member = work.cast.named(player.handle)
                sheet = sheets[member.id]
                assert {item.name for item in sheet.items} == player.items
                assert [(each.gained_turn, each.last_turn) for each in sheet.injuries] == player.injuries
                assert sheet.revealed == player.revealed
                compatriots = {p.handle for p in script.players.values() if p.region == player.region}
                assert {m.handle for m in contacts_of(work, member)} == (compatriots | player.met) - {
                    player.handle
                }
        assert served.story.flags() == []
