"""A check passes when its dice and bonuses add up to more than the target."""

import random
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from rules.pangolune.sheet import Skill
from rules.phrases import listed

LADDER = {"easy": 5, "normal": 10, "difficult": 15, "miraculous": 20}


@dataclass(frozen=True)
class Roller:
    """One character's part in a check. A combined roll has several (house: a die each, summed)."""

    name: str
    skill: Skill
    bonus: int = 0  # From traits.
    faces: tuple[int, ...] = ()  # Empty until rolled; several if the die exploded.


@dataclass(frozen=True)
class Check:
    rollers: tuple[Roller, ...]
    difficulty: int
    preparation: int = 0
    bonus: int = 0
    exploding: bool = False

    @property
    def target(self) -> int:
        return self.difficulty - self.preparation

    @property
    def all_bonuses(self) -> int:
        return self.bonus + sum(roller.bonus for roller in self.rollers)

    @property
    def waiting_for(self) -> list[str]:
        return [roller.name for roller in self.rollers if not roller.faces]

    @property
    def total(self) -> int:
        return sum(sum(roller.faces) for roller in self.rollers) + self.all_bonuses

    @property
    def passed(self) -> bool:
        return self.total > self.target

    @property
    def best(self) -> int:
        """Return the highest total that is possible if no die explodes."""
        return sum(roller.skill.sides for roller in self.rollers) + self.all_bonuses

    @cached_property
    def chance(self) -> Fraction:
        """Return the exact chance of passing, before any die is rolled."""
        most = self.target - self.all_bonuses
        failing = {0: Fraction(1)} if most >= 0 else {}
        for roller in self.rollers:
            die = _die_up_to(most, roller.skill.sides, self.exploding)
            sums: dict[int, Fraction] = defaultdict(Fraction)
            for so_far, likelihood in failing.items():
                for value, share in die.items():
                    if so_far + value <= most:
                        sums[so_far + value] += likelihood * share
            failing = sums
        return 1 - sum(failing.values(), Fraction(0))

    @property
    def odds(self) -> str:
        """Write the chance as a percentage that never rounds to a certainty."""
        chance = self.chance
        percent = round(chance * 100)
        if percent in (0, 100) and chance not in (0, 1):
            return "over 99%" if percent else "under 1%"
        return f"{percent}%"

    @property
    def who(self) -> str:
        """List the rollers, as in `Alda (chef, d12+2) and Bram (forager, d6)`."""
        return listed(
            f"{one.name} ({one.skill.name}, d{one.skill.sides}{f'{one.bonus:+}' if one.bonus else ''})"
            for one in self.rollers
        )

    @property
    def working(self) -> str:
        """Write out the sum, as in `8 + 4 + 2 bonus = 14`."""
        terms = " + ".join(str(face) for roller in self.rollers for face in roller.faces)
        if bonus := self.all_bonuses:
            terms += f" + {bonus} bonus" if bonus > 0 else f" - {-bonus} penalty"
        return terms if terms == str(self.total) else f"{terms} = {self.total}"


def roll_die(sides: int, dice: random.Random, *, exploding: bool = False) -> tuple[int, ...]:
    """An exploding die is rolled again, and added, each time it shows its highest face."""
    faces = [dice.randint(1, sides)]
    while exploding and faces[-1] == sides:
        faces.append(dice.randint(1, sides))
    return tuple(faces)


def _die_up_to(most: int, sides: int, exploding: bool) -> dict[int, Fraction]:
    if not exploding:
        return {face: Fraction(1, sides) for face in range(1, sides + 1)}
    return {
        value: Fraction(1, sides ** (value // sides + 1)) for value in range(1, most + 1) if value % sides
    }
