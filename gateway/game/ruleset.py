"""The seam between the gateway and a game's rules: all that the gateway ever asks of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from gateway.game.cast.members import Member
from gateway.mail.message import Attachment, Content, Mail
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Letter
from rules.words import Words

# Always `gateway.game.work.Work`, which holds the ruleset and so cannot be imported here.
Work = TypeVar("Work")


@dataclass
class Submission:
    """A message whose writer is known."""

    inbound: Inbound
    mail: Mail
    # The writer as themselves: their character, or their staff post. Never an NPC.
    writer: Member
    # The letter of ours that it answers, if the writer had it.
    parent: Letter | None


@dataclass(frozen=True)
class Outcome:
    fate: Fate
    reason: str = ""  # For Control.


@dataclass(frozen=True)
class Deed:
    """One entry in a chronicle, such as an Action with its dice and outcome."""

    turn: int | None  # None for how things stand at the end.
    kind: str  # In a word or two.
    title: str
    order: str = ""  # The player's own words.
    dice: Sequence[tuple[int, str]] = ()  # Each face, and what it was rolled for.
    verdict: str = ""
    outcome: str = ""  # Markdown.
    changes: Sequence[str] = ()
    picture: Attachment | None = None


class Ruleset(ABC, Generic[Work]):
    title: ClassVar[str]
    # Whether characters must meet before they write.
    contact_locks: ClassVar[bool]
    # Whether play goes in turns, with orders. If not, no shared page or notice speaks of them.
    has_turns: ClassVar[bool] = True
    # Whether anything is rolled. If not, none speaks of dice.
    has_dice = False
    # Whether players hide things from one another. If not, the secrecy policies start switched off,
    # and Control's copies need no tag of who is in the thread.
    keeps_secrets: ClassVar[bool] = True
    # The cast file's columns that belong to the character's sheet.
    sheet_columns: tuple[str, ...] = ()
    # The wordings of its mail that are part of the story, and so go in a chronicle.
    story_mail: ClassVar[tuple[str, ...]] = ()
    # Its own rows for the table of words. Each is a `commands.table.Word`, which cannot be imported here.
    mail_words: ClassVar[Sequence[Any]] = ()
    # The time zone of anyone who has not chosen their own.
    zone = ZoneInfo("UTC")
    # What it calls Control and the things of a turn, in all mail and every page.
    words = Words()
    # Its own settings, from `[house]`. The admin's forms are made from their model.
    house_model: ClassVar[type[BaseModel]]

    def __init__(self, house: BaseModel) -> None:
        self.house = house

    @abstractmethod
    def welcome(self, work: Work, player: Member) -> None:
        """Mail one player their welcome: a `Kind.RULING` whose wording is `<folder>/welcome`."""

    def submit(self, work: Work, submission: Submission) -> Outcome | None:
        """Act on mail to `orders@`, or on orders sent to Controls alone, and answer its writer.

        None passes it on to the writer's Controls as an ordinary letter.
        """
        return None

    def guide(self, work: Work) -> Content | None:
        """The page for players, in Markdown. It names no character, since everybody gets the same."""
        return None

    def has_orders(self, text: str) -> bool:
        """Whether this new text holds orders, which are for Control's eyes only."""
        return False

    def has_commands(self, text: str) -> bool:
        """Whether `submit` should see this new text even though it is also, or only, a letter to others."""
        return self.has_orders(text)

    def readdress(self, work: Work, submission: Submission) -> list[Member]:
        """Whom a message to `orders@` is really a letter to. If anyone, `submit` does not see it."""
        return []

    def screen(self, work: Work, submission: Submission, readers: list[Member]) -> Outcome | None:
        """A look at a letter before the policies. An outcome means it is dealt with, and not relayed."""
        return None

    def follow(self, work: Work, submission: Submission, letter: Letter) -> None:
        """Act on a letter that has just been relayed."""
        return

    def answer_staff(self, work: Work, submission: Submission, word: str) -> bool:
        """Add the game's own answer to a Control's STATUS or HELP. False if it has none."""
        return False

    def tick(self, work: Work) -> None:
        """Do whatever has fallen due. Called every few seconds."""
        return

    def begin(self, work: Work, deadline: str = "") -> None:
        """Start play, once everybody has been welcomed. `deadline` is as typed, if there is no usual one."""
        return

    def first_deadline(self, work: Work) -> datetime | None:
        """That of a game that began now."""
        return None

    def closes_at(self, work: Work) -> datetime | None:
        """When the open turn will close by itself."""
        return None

    def check_house(self, work: Work, house: Any) -> None:
        """Refuse new house settings that what is already stored would not survive."""
        return

    def check_stored(self, work: Work) -> None:
        """The same for its own settings, which may have been changed in the file."""
        return

    def lacks_page(self, page: str) -> bool:
        """Whether a page of its settings is about something that this game is played without."""
        return False

    def sample_mail(self, work: Work) -> Content | None:
        """A mail that shows Control what the house settings come to."""
        return None

    def names_in_play(self, work: Work) -> Iterable[str]:
        """Names that Control has given to things, which `words` must leave alone."""
        return ()

    def curfew_began(self, work: Work) -> datetime | None:
        """If letters between players must wait just now: since when."""
        return None

    def turn_number(self, work: Work) -> int | None:
        return None

    def is_over(self, work: Work) -> bool:
        """Whether the last turn has been played."""
        return False

    def chronicle(self, work: Work, player: Member) -> Iterable[Deed]:
        """What the rules add to a player's chronicle: only what they wrote, or have been told."""
        return ()

    def go_on_without(self, work: Work, member: Member) -> str:
        """Keep play from waiting for a character who is about to die or leave. Say what was mailed."""
        return ""

    def shield_from_death(self, work: Work, member: Member) -> str:
        """The rule, if any, by which this character may die now only at their player's request."""
        return ""

    def sheet_faults(self, role: Role, cells: Mapping[str, str]) -> list[str]:
        """What is wrong with the sheet columns of one row of a cast file."""
        return []

    def import_sheet(self, work: Work, member: Member, cells: Mapping[str, str]) -> list[str]:
        """Apply sheet columns that have no faults, and say what changed."""
        return []
