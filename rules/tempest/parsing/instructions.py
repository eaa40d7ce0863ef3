"""What a message asks for, in the player's own spellings, before it is checked against their sheet."""

from dataclasses import dataclass, field
from enum import StrEnum

from rules.phrases import Sentence


class Field(StrEnum):
    TITLE = "Title"
    EFFORT = "Effort"
    USING = "Using"
    WITH = "With"
    EXPLORE = "Explore"
    VISIT = "Visit"
    TEACHER = "Learning from"
    RED_LINES = "Red lines"
    PLAN = "Plan"
    ODDS = "Odds"  # Copied from a receipt, and ignored.


class Verb(StrEnum):
    EXPLORE = "EXPLORE"
    CANCEL = "CANCEL"
    LEND = "LEND"
    GIVE = "GIVE"
    INTRODUCE = "INTRODUCE"
    TEACH = "TEACH"


class DeskWord(StrEnum):
    """The words that a player mails to the desk by themselves. A game cannot name its Actions after them.

    The table of words takes them from here, so that checking a game's settings need not load its handlers.
    """

    YES = "YES"
    CONFIRM = "CONFIRM"
    UNDO = "UNDO"
    STATUS = "STATUS"
    RESEND = "RESEND"
    HELP = "HELP"
    PASS = "PASS"


class Blank(StrEnum):
    """A gap in a mended line, which the wording names. Nothing typed can hold the null that marks it."""

    PLAN = "\0blank_plan\0"
    ASSET = "\0blank_asset\0"
    CONTACT = "\0blank_contact\0"
    ONE = "\0blank_one\0"
    ANOTHER = "\0blank_another\0"


def remark(name: str, /, **values: object) -> Sentence:
    """Name a sentence of `wording/orders/`."""
    return Sentence(f"orders/{name}", **values)


@dataclass(frozen=True)
class Fault:
    """Why a message cannot be entered. Every value is safe to show its writer."""

    line: str
    problem: Sentence
    mended: str = ""  # The line as it could be written.


@dataclass(frozen=True)
class FieldValue:
    value: str
    line: str


@dataclass
class TypedAction:
    line: str  # Its heading.
    number: int | None
    title: str = ""
    fields: dict[Field, FieldValue] = field(default_factory=dict)
    plan: list[str] = field(default_factory=list)
    kind: str | None = None  # Which numbers it may take, if it has none.
    is_free: bool = False  # It needs no Effort, so a heading and some words are all of it.

    @property
    def is_filled_in(self) -> bool:
        return self.is_free or bool(self.fields)

    @property
    def description(self) -> str:
        return "\n".join(self.plan).strip()

    def value(self, name: Field) -> str:
        return self.fields[name].value if name in self.fields else ""


@dataclass(frozen=True)
class Command:
    """An order of one line."""

    line: str
    verb: Verb
    rest: str


Instruction = TypedAction | Command


@dataclass
class Reading:
    instructions: list[Instruction] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # Words for the gateway, such as STATUS.
    faults: list[Fault] = field(default_factory=list)
    notes: list[Sentence] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # Lines that are no part of any order.

    @property
    def is_orders(self) -> bool:
        """Say whether the writer meant to give orders, however badly."""
        return bool(self.instructions or self.faults)
