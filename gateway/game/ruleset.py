"""The seam between the gateway and a game's rules: all that the gateway ever asks of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, Protocol, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from gateway.game.cast.members import Member, Staff
from gateway.mail.message import Attachment, Content, Mail
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate, Inbound
from gateway.store.tables.letters import Letter
from rules.phrases import Words

# Always `gateway.game.work.Work`, which holds the ruleset and so cannot be imported here.
Work = TypeVar("Work")
Given = TypeVar("Given", contravariant=True)


@dataclass
class Submission:
    """A message whose writer is known."""

    inbound: Inbound
    mail: Mail
    # The writer as themselves: their character, or their staff post. Never an NPC.
    writer: Member
    # The letter of ours that it answers, if the writer had it.
    parent: Letter | None
    # What the gateway has sent in answer to it so far.
    answers: list[Letter] = field(default_factory=list, kw_only=True)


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


@dataclass(frozen=True)
class Row:
    text: str
    href: str
    detail: str = ""
    since: datetime | None = None
    button: tuple[str, str] | None = None  # Its label, and the address that it posts to.
    done: bool = False  # In a checklist.


@dataclass(frozen=True)
class Panel:
    """One box on Today. It is left out when it has no rows, and shows only the first few."""

    title: str
    href: str
    rows: Sequence[Row]
    total: int | None = None  # If there are more than `rows`.
    urgent: bool = False
    order: int = 50
    checklist: bool = False  # Shown whole and first. An urgent one hides the panels that are not urgent.
    quotes_settings: bool = False  # Its details put commands and settings in backticks.


class Turns(Protocol[Given]):
    """The part of a ruleset that plays in turns, with orders and deadlines."""

    def number(self, work: Given) -> int | None:
        """Return the latest turn's number, or None before play begins."""

    def is_over(self, work: Given) -> bool:
        """Say whether the last turn has been played."""

    def tell_deadline(self, work: Given, submission: Submission) -> bool:
        """Answer a player who asks when orders are due. Return False if no turn is open."""

    def tick(self, work: Given) -> None:
        """Do whatever has fallen due. It is called every few seconds."""

    def begin(self, work: Given, deadline: str = "") -> None:
        """Open the first turn. `deadline` is as Control typed it, if the game has no usual one."""

    def first_deadline(self, work: Given) -> datetime | None:
        """Return the deadline that the first turn would have if it opened now."""

    def closes_at(self, work: Given) -> datetime | None:
        """Say when the open turn will close by itself."""

    def curfew_began(self, work: Given) -> datetime | None:
        """Say since when letters between players have had to wait, if they must just now."""

    def check_house(self, work: Given, house: Any) -> None:
        """Refuse new house settings that the stored turns would not survive."""

    def check_stored(self, work: Given, house: Any) -> None:
        """Refuse the present house settings likewise, since they may have been changed in the file."""

    def sample_mail(self, work: Given) -> Content:
        """Return a turn email that shows Control what the house settings come to."""


class Sheets(Generic[Work]):
    """The part of a ruleset whose character sheets come from the cast file. This one has no columns."""

    columns: tuple[str, ...] = ()

    def faults(self, role: Role, cells: Mapping[str, str]) -> list[str]:
        """Say what is wrong with the sheet columns of one row of a cast file."""
        return []

    def apply(self, work: Work, member: Member, cells: Mapping[str, str]) -> list[str]:
        """Import sheet columns that have no faults, and say what changed."""
        return []

    def shield_from_death(self, work: Work, member: Member) -> str:
        """Return the rule, if any, by which this character may die now only at their player's request."""
        return ""

    def names_in_play(self, work: Work) -> Iterable[str]:
        """Return the names that Control has given to things, which `Ruleset.words` must leave alone."""
        return ()


class Ruleset(ABC, Generic[Work]):
    title: ClassVar[str]
    # Whether characters must meet before they write.
    contact_locks: ClassVar[bool]
    # Without turns, no shared page or notice speaks of them or of orders.
    turns: Turns[Work] | None = None
    sheets: Sheets[Work] = Sheets()
    # Whether anything is rolled. If not, none speaks of dice.
    has_dice = False
    # Whether players hide things from one another. If not, the secrecy policies start switched off,
    # and Control's copies need no tag of who is in the thread.
    keeps_secrets: ClassVar[bool] = True
    # The pages of its settings that are about something which this game is played without.
    unused_pages: tuple[str, ...] = ()
    # The time zone of anyone who has not chosen their own.
    zone = ZoneInfo("UTC")
    # What it calls Control and the things of a turn, in all mail and every page.
    words = Words()
    # Its own settings, from `[house]`. The admin's forms are made from their model.
    house_model: ClassVar[type[BaseModel]]

    def __init__(self, house: BaseModel) -> None:
        self.house = house

    @property
    def mail_words(self) -> Sequence[Any]:
        """Return its rows for `commands.table`, each a `Word`. They are tried before the gateway's own."""
        return ()

    @abstractmethod
    def welcome(self, work: Work, player: Member) -> None:
        """Mail one player their welcome: a notice that is declared as a `Nature.WELCOME`."""

    def submit(self, work: Work, submission: Submission) -> Outcome | None:
        """Act on mail to `orders@`, or on orders sent to Controls alone, and answer its writer.

        None passes it on to the writer's Controls as an ordinary letter.
        """
        return None

    def guide(self, work: Work) -> Content | None:
        """Return the page for players, in Markdown. It names no character, since everybody gets the same."""
        return None

    def has_orders(self, text: str) -> bool:
        """Say whether this new text holds orders, which are for Control's eyes only."""
        return False

    def has_commands(self, text: str) -> bool:
        """Say whether `submit` should see this new text, though it may be a letter to others."""
        return self.has_orders(text)

    def readdress(self, work: Work, submission: Submission) -> list[Member]:
        """Return those to whom mail to `orders@` is really a letter. If any, `submit` does not see it."""
        return []

    def screen(self, work: Work, submission: Submission, readers: list[Member]) -> Outcome | None:
        """Look at a letter before the policies do. If this returns an outcome, the letter is not relayed."""
        return None

    def follow(self, work: Work, submission: Submission, letter: Letter) -> None:
        """Act on a letter that has just been relayed."""
        return

    def today(self, work: Work, me: Staff, region: str | None) -> list[Panel]:
        """Return its own boxes for a Control's Today, for one region or for the whole game."""
        return []

    def chronicle(self, work: Work, player: Member) -> Iterable[Deed]:
        """Return what the rules add to a player's chronicle: only what they wrote, or have been told."""
        return ()

    def go_on_without(self, work: Work, member: Member) -> str:
        """Keep play from waiting for a character who is about to die or leave. Say what was mailed."""
        return ""
