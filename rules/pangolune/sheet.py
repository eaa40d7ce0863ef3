"""A character, and the form that players fill in to make one.

A sheet has one skill on a d12, one on a d6, knives, and whatever the MC has granted since. A blank field of
the form says nothing, so a quoted empty form changes nothing.
"""

import re
from dataclasses import dataclass, field, replace

from rules.pangolune.commands import runs_on, tidy, without_bullet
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
        """List what the sheet still needs before play, by the names that the wording knows."""
        needed = [die for die, name in (("d12", self.d12), ("d6", self.d6)) if not name]
        if not needed and same_name(self.d12, self.d6):
            needed.append("different skills")
        if len(self.knives) < FEWEST_KNIVES:
            needed.append("knife" if self.knives else "knives")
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


LONGEST_SKILL = 100
LONGEST_KNIFE = 2000
MOST_KNIVES = 20

_ORDINALS = {"first": 1, "second": 2, "third": 3}
_JOINT = r"(?: ?[:=] ?| ?[-–—](?: |$)| is |$)"
_SKILL = re.compile(rf"(?:my |skill )?\(?d ?(12|6)\)?(?: skill)?(?:{_JOINT}| )", re.I)
_SKILL_FIRST = re.compile(r"(?:skill ?\d?: )?(.{1,100}?) ?(?:\(d(12|6)\)|[-–—:=] ?d(12|6))\.?", re.I)
_KNIFE = re.compile(rf"(?:my )?(?:(first|second|third) )?knife(?: ?#?([1-9]\d?))?{_JOINT}", re.I)
_KNIVES = re.compile(r"(?:my )?(?:knives|knifes)(?: are)?(?: ?[:=–—-] ?|$)", re.I)
# A whole form typed on one line.
_NEXT_FIELD = re.compile(r"(?<=[,;.]) (?=(?:d12|d6|knives|knife ?\d?)(?: skill)? ?[:=])", re.I)


@dataclass
class Form:
    skills: dict[int, str] = field(default_factory=dict)  # By the die's sides.
    knives: list[tuple[int | None, str]] = field(default_factory=list)  # With the number, if given.

    def __bool__(self) -> bool:
        return bool(self.skills or self.knives)


def read_form(text: str) -> Form:
    form = Form()
    listing = False
    for entry in _entries(text):
        line = without_bullet(entry)
        if skill := _SKILL.match(line):
            listing = False
            _note_skill(form, skill[1], line[skill.end() :])
        elif knife := _KNIFE.match(line):
            listing = False
            number = int(knife[2]) if knife[2] else _ORDINALS.get((knife[1] or "").lower())
            _note_knife(form, number, line[knife.end() :])
        elif heading := _KNIVES.match(line):
            listing = True
            for words in line[heading.end() :].split(";"):
                _note_knife(form, None, words)
        elif backwards := _SKILL_FIRST.fullmatch(line):
            _note_skill(form, backwards[2] or backwards[3], backwards[1])
        elif listing and (line != entry or (line and len(form.knives) < FEWEST_KNIVES)):
            _note_knife(form, None, line)
        elif line:
            listing = False
    return form


def fill_in(sheet: Sheet, form: Form) -> Sheet:
    """What the form leaves out stands, so a player can send one line to mend one thing."""
    if any(len(name) > LONGEST_SKILL for name in form.skills.values()):
        raise Objection("long_skill", most=LONGEST_SKILL)
    if any(len(text) > LONGEST_KNIFE for _, text in form.knives):
        raise Objection("long_knife", most=LONGEST_KNIFE)
    afresh = sum(number is None for number, _ in form.knives) >= FEWEST_KNIVES
    texts = [] if afresh else [knife.text for knife in sheet.knives]
    # In order of number, or a new second knife would take the empty first place and then be written over.
    numbered = all(number for number, _ in form.knives)
    for number, text in sorted(form.knives) if numbered else form.knives:
        if number is not None and number <= len(texts):
            texts[number - 1] = text
        elif text not in texts:
            texts.append(text)
        if len(texts) > MOST_KNIVES:
            raise Objection("too_many_knives", most=MOST_KNIVES)
    known = {knife.text: knife for knife in sheet.knives}
    d12, d6 = form.skills.get(12, sheet.d12), form.skills.get(6, sheet.d6)
    # A bonus stays with a skill that is still there, and otherwise follows the die.
    renamed = {sheet.d12: d12, sheet.d6: d6} | {d12: d12, d6: d6}
    traits = tuple(replace(trait, skill=trait.skill and renamed[trait.skill]) for trait in sheet.traits)
    return Sheet(d12, d6, tuple(known.get(text, Knife(text)) for text in texts), traits)


def _entries(text: str) -> list[str]:
    """Return the lines, with each answer joined up again where it was wrapped or put under its label."""
    entries: list[list[str]] = []
    previous = ""
    for line in (part for whole in text.splitlines() for part in _NEXT_FIELD.split(tidy(whole))):
        if _continues(previous, line):
            entries[-1].append(line)
        else:
            entries.append([line])
        previous = line
    return [" ".join(parts) for parts in entries]


def _continues(previous: str, line: str) -> bool:
    bare = without_bullet(line)
    if any(label.match(bare) for label in (_SKILL, _KNIFE, _KNIVES)) or _SKILL_FIRST.fullmatch(bare):
        return False
    return runs_on(previous, line) and not _KNIVES.fullmatch(previous)


def _note_skill(form: Form, sides: str, words: str) -> None:
    name = words.strip(' .,;_"“”')
    if name and not name.endswith("?"):
        form.skills[int(sides)] = name


def _note_knife(form: Form, number: int | None, words: str) -> None:
    if words.strip(" .,;_…"):
        form.knives.append((number, words.strip(" ,;_")))
