"""What the oracle knows: the people, their parts, and who may have each marker."""

from dataclasses import dataclass, field
from enum import Enum
from itertools import count, product

from tests.privacy import markers

OFFICER, GAME_CONTROL = "safety", "control"
CONTROLS = {GAME_CONTROL: None, "north.control": "North", "south.control": "South"}
STAFF = (*CONTROLS, OFFICER)
PLAYERS = {"ada": "North", "ben": "North", "cleo": "North", "dov": "South", "eve": "South"}
NPCS = {"ferryman": "north.control", "ghost": "north.control"}
SECRET_NPC = "ghost"
SURNAMES = {"ada": "marsh", "ben": "thorne", "cleo": "wren", "dov": "ferrand", "eve": "quill"}
SURNAMES |= {"ferryman": "oarsman", "ghost": "wraith"}
GROUPS = {"cult": ("ada", "dov", "ghost"), "council": ("ben", "eve")}
REGIONS = {"north": ("ada", "ben", "cleo"), "south": ("dov", "eve")}


class Kind(Enum):
    STORY = "story text"  # Any of the staff may read it.
    LABEL = "name or subject"  # It is story that is too short for the mail rules to guard.
    PRIVATE = "private words"
    STAFF_ONLY = "staff's note or alert"
    REAL = "real name, address or number"  # It is for its owner and the staff.
    ERASED = "erased name or address"


@dataclass(eq=False)
class Person:
    label: str
    part: str  # It stays after they have left.
    name: str = ""
    address: str = ""
    telephone: str = ""
    on_digest: bool = False
    erased: bool = False

    def __repr__(self):
        return self.label


@dataclass(eq=False)
class Secret:
    kind: Kind
    what: str
    author: Person | None = None
    words: str = ""
    was: Kind | None = None  # It would have been of this kind, had it not been private.
    is_note: bool = False  # It was written by one of the staff to others.
    people: set[Person] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)  # Whoever has one of these parts may have it.


class World:
    def __init__(self):
        self._numbers = count()
        self.secrets = {"held, letter": Secret(Kind.STAFF_ONLY, "an alert")}
        self.people, self.holders, self.owners = [], {}, {}
        self.open_groups, self.relaxed_rules, self.debriefed = set(), set(), False
        for part in (*STAFF, *PLAYERS):
            self.cast_anew(part)
        for handle, surname in SURNAMES.items():
            self.secrets[surname] = Secret(Kind.LABEL, f"the name of {handle}")
        for handle in (*SURNAMES, *GROUPS):
            self.secrets[f"{handle}@"] = Secret(Kind.LABEL, f"the address of {handle}")
        self.introduce([*REGIONS["north"], "ferryman"])
        self.introduce(REGIONS["south"])

    def new_secret(self, kind, what, author=None, length=1):
        """Return its number, from which its marker, its text or its photo is made."""
        number = next(self._numbers)
        secret = Secret(kind, what, author, markers.text(number, length), {author} if author else set())
        self.secrets[markers.marker(number)] = secret
        return number

    def cast_anew(self, part):
        for marker, secret in self.secrets.items():
            # Whoever leaves still knows what they knew, and the staff knew every character.
            is_character = marker in SURNAMES.values() or marker[:-1] in SURNAMES
            if is_character if part in STAFF else part in secret.parts:
                secret.people.add(self.holders[part])
        person = Person(part + "'" * sum(each.part == part for each in self.people), part)
        person.name = "Robin " + markers.marker(self.new_secret(Kind.REAL, "a real name", person)).title()
        person.telephone = f"07700 900{len(self.people):03}"
        self.secrets[person.telephone] = Secret(Kind.REAL, "a telephone number", person, people={person})
        self.move(person)
        self.people.append(person)
        self.holders[part] = person
        return person

    def move(self, person):
        person.address = (
            markers.marker(self.new_secret(Kind.REAL, "a real address", person)) + "@home.example"
        )
        self.owners[person.address] = person

    def erase(self, person):
        person.erased = True
        for marker, secret in self.secrets.items():
            if secret.kind is Kind.REAL and secret.author is person and marker != person.telephone:
                secret.kind = Kind.ERASED

    def set_group(self, group, is_open):
        self.open_groups = self.open_groups | {group} if is_open else self.open_groups - {group}
        if is_open:
            self.introduce(GROUPS[group])
            self.secrets[f"{group}@"].parts.update(GROUPS[group])

    def introduce(self, handles):
        for one, other in product(handles, repeat=2):
            self.meet(one, other)

    def meet(self, part, other):
        if other in SURNAMES:
            self.secrets[SURNAMES[other]].parts.add(part)
            self.secrets[f"{other}@"].parts.add(part)

    def has_met(self, part, other):
        return other not in SURNAMES or part in self.secrets[SURNAMES[other]].parts

    def is_playing(self, person):
        return self.holders[person.part] is person

    def is_staff(self, person):
        return person.part in STAFF and self.is_playing(person)

    def holder(self, handle):
        return self.holders[NPCS.get(handle, handle)]

    def liaison(self, player):
        return self.holders[f"{PLAYERS[player.part].lower()}.control"]

    def give(self, marker, person, *, with_the_part):
        self.secrets[marker].people.add(person)
        if with_the_part and self.is_playing(person):
            self.secrets[marker].parts.add(person.part)

    def may_have(self, person, marker):
        secret = self.secrets.get(marker)
        if secret is None:
            return True  # It is a public address, such as a Control's.
        if secret.kind is Kind.ERASED:
            return False
        if person in secret.people or (self.is_playing(person) and person.part in secret.parts):
            return True
        return self.is_staff(person) and secret.kind is not Kind.PRIVATE

    def describe(self, marker):
        secret = self.secrets[marker]
        return (
            f"{marker} ({secret.kind.value}: {secret.what}{f' by {secret.author}' if secret.author else ''})"
        )
