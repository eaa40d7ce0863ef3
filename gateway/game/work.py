"""An open game with its cached cast, and one transaction on it."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from gateway.config.settings import Settings, read_settings
from gateway.game.cast.members import Addressing, Cast, Group, Member, Profile, canonical, handle_for
from gateway.game.ruleset import Ruleset
from gateway.game.wording import Wording
from gateway.store import cast as rows
from gateway.store.database import Database, Session
from gateway.store.tables.admin import AuditEntry
from gateway.store.tables.cast import Character
from gateway.store.tables.letters import Letter
from rules.phrases import Sentence

Clock = Callable[[], datetime]


@dataclass
class Game:
    """Safe to share between threads."""

    home: Path
    settings: Settings
    database: Database
    load_ruleset: Callable[[], Ruleset[Work]]
    clock: Clock
    dice: random.Random
    environ: Mapping[str, str]
    # Called after each commit, so that the workers of this process need not poll.
    on_commit: list[Callable[[], None]] = field(default_factory=list)
    # Called when the settings have changed. One that cannot take them up raises Refusal.
    on_reload: list[Callable[[], None]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.addressing = Addressing(self.settings.domain, self.settings.mailbox_name)
        self.wording = Wording(self.home)
        self._cast: Cast | None = None

    @cached_property
    def ruleset(self) -> Ruleset[Work]:
        """Loading it takes a third of a short command's time, and several need none."""
        return self._checked_ruleset()

    def _checked_ruleset(self) -> Ruleset[Work]:
        ruleset = self.load_ruleset()
        with self.reading() as work:
            if ruleset.turns:
                ruleset.turns.check_stored(work, ruleset.house)
        return ruleset

    @cached_property
    def tag(self) -> str:
        """Tells this game from any other whatever its settings become, and gives nothing away."""
        with self.reading() as work:
            return hashlib.sha256(f"tag {work.cast.secret}".encode()).hexdigest()[:8]

    def reload(self) -> None:
        """Take up the settings files as they now stand."""
        settings, self.ruleset = read_settings(self.home, self.environ), self._checked_ruleset()
        if settings != self.settings:
            self.settings = settings
            self.addressing = Addressing(settings.domain, settings.mailbox_name)
            self._cast = None
            for listener in list(self.on_reload):
                listener()

    @contextmanager
    def reading(self, actor: int | None = None) -> Iterator[Work]:
        with self.database.reading() as session:
            yield Work(self, session, self.clock(), actor)

    @contextmanager
    def writing(self, actor: int | None = None, *, quietly: bool = False) -> Iterator[Work]:
        """Never nest these, and never wait on a network inside one: there is one writer at a time.

        `quietly` wakes no worker: none is concerned, or the caller wakes the one that is.
        """
        with self.database.writing() as session:
            yield Work(self, session, self.clock(), actor)
        if not quietly:
            for listener in self.on_commit:
                listener()

    def cast_in(self, session: Session) -> Cast:
        cast = self._cast
        revision = rows.cast_revision(session)
        if cast is None or cast.revision != revision:
            cast = self._cast = _load_cast(session, self.addressing)
        return cast

    def close(self) -> None:
        self.database.close()


@dataclass
class Work:
    """One transaction. Every use case takes one first."""

    game: Game
    session: Session
    now: datetime
    # The person at the admin. None is the command line or the gateway itself, which may do anything.
    actor: int | None = None
    # The person whose message is being dealt with. What the gateway sends meanwhile may repeat their words.
    prompted_by: int | None = None
    # A timed job has nobody to whom a refusal could be shown. Its refused mail is put here, with its readers.
    withheld: list[tuple[Letter, set[int]]] | None = None

    @property
    def cast(self) -> Cast:
        return self.game.cast_in(self.session)

    @property
    def turn(self) -> int | None:
        """The latest turn's number. It is None before the first, and in a game without turns."""
        turns = self.game.ruleset.turns
        return turns.number(self) if turns else None

    @property
    def last_turn_is_over(self) -> bool:
        turns = self.game.ruleset.turns
        return turns is not None and turns.is_over(self)

    def sentence(self, name: str, /, **values: object) -> str:
        """Return one sentence of the wording, filled in, and in the game's own words."""
        return self.game.wording.sentence(name, values, self.game.ruleset.words)

    def say(self, sentence: Sentence) -> str:
        """Return the words of a sentence that the rules have named."""
        return self.sentence(sentence.name, **sentence.values)

    def sayer(self) -> Callable[[str], str]:
        """Return a function that rewords a sentence for this game. It outlasts the transaction."""
        ruleset = self.game.ruleset
        if not ruleset.words:
            return str
        names = [*(member.name for member in self.cast.members.values()), *ruleset.sheets.names_in_play(self)]
        return lambda sentence: ruleset.words.say(str(sentence), names)

    @contextmanager
    def acting_as(self, person_id: int | None) -> Iterator[None]:
        """Act for a member of staff who mailed. The audit log names them, and the admin's limits apply."""
        before, self.actor = self.actor, person_id
        try:
            yield
        finally:
            self.actor = before

    def audit(self, what: str, *, safety: bool = False) -> None:
        self.session.add(AuditEntry(at=self.now, person_id=self.actor, what=what, safety=safety))


def _load_cast(session: Session, addressing: Addressing) -> Cast:
    emails: dict[int, list[str]] = {}
    for address in rows.addresses(session):
        emails.setdefault(address.person_id, []).append(address.email)
    in_use = {canonical(email) for own in emails.values() for email in own}
    people = [
        Profile(
            id=row.id,
            emails=tuple(emails.get(row.id, ())),
            real_names=tuple(row.real_names),
            time_zone=row.time_zone,
            digest=row.digest,
            opt_outs=row.opt_outs,
            former_emails=tuple(email for email in row.former_emails if canonical(email) not in in_use),
        )
        for row in rows.people(session)
    ]
    characters = rows.characters(session)
    members = [
        Member(
            id=row.id,
            name=row.name,
            handle=row.handle,
            address=addressing.address(row.handle),
            role=row.role,
            region=row.region,
            person_id=row.person_id,
            standing=row.standing,
            secret=row.secret,
            liaison_id=row.liaison_id,
            pronouns=row.pronouns,
            about=row.about,
            played_by=frozenset(row.played_by),
        )
        for row in characters
    ]
    state = rows.game_state(session)
    assert state, "A game is not opened without one."
    return Cast(members, people, _groups(characters, members, state.open_groups), state)


def _groups(characters: Iterable[Character], members: Iterable[Member], opened: list[str]) -> list[Group]:
    """Names that make one address are one group, spelt as its first member has it."""
    found: dict[str, tuple[str, list[Member]]] = {}
    for row, member in zip(characters, members, strict=True):
        for name in row.groups:
            found.setdefault(handle_for(name), (name, []))[1].append(member)
    return [
        Group(name, handle, tuple(its_members), handle in opened)
        for handle, (name, its_members) in sorted(found.items())
    ]
