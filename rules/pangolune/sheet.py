"""A character: one skill on a d12, one on a d6, knives, and whatever the MC has granted since."""

from dataclasses import dataclass, replace

from rules.pangolune.names import Objection, pick, same_name

FEWEST_KNIVES = 2


@dataclass(frozen=True)
class Skill:
    name: str
    sides: int


@dataclass(frozen=True)
class Knife:
    """Unfinished business, for the MC to bring up."""

    text: str
    come_up: bool = False


@dataclass(frozen=True)
class Trait:
    name: str
    bonus: int = 0
    skill: str | None = None  # With none, a bonus adds to both skills.

    def __str__(self) -> str:
        effect = f"{self.bonus:+} to {self.skill or 'every roll'}" if self.bonus else ""
        return f"{self.name} ({effect})" if self.name and effect else self.name or effect


@dataclass(frozen=True)
class Sheet:
    d12: str = ""
    d6: str = ""
    knives: tuple[Knife, ...] = ()
    traits: tuple[Trait, ...] = ()

    @property
    def skills(self) -> tuple[Skill, ...]:
        return tuple(Skill(name, sides) for name, sides in ((self.d12, 12), (self.d6, 6)) if name)

    @property
    def lacks(self) -> list[str]:
        """List what the sheet still needs before play."""
        needed = [f"a {die} skill" for die, name in (("d12", self.d12), ("d6", self.d6)) if not name]
        if not needed and same_name(self.d12, self.d6):
            needed.append("two different skills")
        if len(self.knives) < FEWEST_KNIVES:
            needed.append("a second knife" if self.knives else "two knives")
        return needed

    def skill(self, typed: str) -> Skill:
        """Find a skill by its name or by its die."""
        name = pick(typed, (skill.name for skill in self.skills))
        for skill in self.skills:
            if skill.name == name or same_name(typed, f"d{skill.sides}"):
                return skill
        raise Objection("which_skill", typed=typed, skills=self.skills)

    def bonus_on(self, skill: Skill) -> int:
        return sum(trait.bonus for trait in self.traits if trait.skill in (None, skill.name))

    def granted(self, trait: Trait) -> "Sheet":
        """A trait replaces one of the same name, so that granting it twice does not double it."""
        if trait.skill is not None:
            trait = replace(trait, skill=self.skill(trait.skill).name)
        kept = (old for old in self.traits if not _same_trait(old, trait))
        return replace(self, traits=(*kept, trait))

    def trait(self, typed: str) -> Trait:
        name = pick(typed, map(str, self.traits))
        for trait in self.traits:
            if str(trait) == name:
                return trait
        raise Objection("which_trait", typed=typed, traits=self.traits)

    def without(self, trait: Trait) -> "Sheet":
        return replace(self, traits=tuple(old for old in self.traits if old != trait))

    def knife(self, typed: str) -> Knife:
        """Find a knife by its number or by some of its words."""
        text = pick(typed, (knife.text for knife in self.knives))
        numbered = {str(number): knife for number, knife in enumerate(self.knives, 1)}
        found = numbered.get(typed) or next((knife for knife in self.knives if knife.text == text), None)
        if found is None:
            raise Objection("which_knife", typed=typed, most=len(self.knives))
        return found

    def with_knife(self, knife: Knife, *, come_up: bool) -> "Sheet":
        knives = (replace(old, come_up=come_up) if old == knife else old for old in self.knives)
        return replace(self, knives=tuple(knives))


def _same_trait(one: Trait, other: Trait) -> bool:
    return same_name(one.name, other.name) and (bool(one.name) or one.skill == other.skill)
