"""The commands of one letter as they are carried out under the house rules, and the mail that they call for.

Nothing is sent from here, so a run can be rehearsed and thrown away.
"""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field

from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.store.pangolune import open_parties
from gateway.store.safety import standing_in
from gateway.store.tables.letters import Letter
from gateway.store.tables.pangolune import Approval, CheckDie, InScene
from rules.pangolune.combat import Combat
from rules.pangolune.names import Objection


class House(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    exploding_dice: bool = Field(
        False, description="A die that shows its highest face is rolled again and added."
    )
    ready_cost: int = Field(
        1, ge=0, le=9, title="Tempo that READY costs", description="Until the MC names another price."
    )


@dataclass(frozen=True)
class Setting:
    """Where commands were given."""

    scene: Letter | None = None  # New checks and combats are announced after this letter, to its readers.
    readers: frozenset[Member] = frozenset()  # The players on the letter that holds the commands.
    about: Member | None = None  # Whose sheet that letter answers.
    fresh: bool = False  # That letter answers no scene, so it may be meant for one elsewhere.

    @property
    def in_a_scene(self) -> bool:
        return self.scene is not None and not self.fresh

    @property
    def thread_id(self) -> int | None:
        return self.scene.thread_id if self.scene else None


@dataclass
class Post:
    """One announcement, to everyone who follows what it is about."""

    after: Letter | None
    readers: frozenset[Member]
    title: str  # The subject, if it starts a thread.
    lines: list[str] = field(default_factory=list)
    awaited: dict[int, list[str]] = field(default_factory=dict)  # Who has still to roll, by check.
    combat: Combat | None = None
    rows: list[InScene] = field(default_factory=list)


@dataclass
class CommandRun:
    work: Work
    dice: random.Random
    speaker: Member
    setting: Setting
    posts: list[Post] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # For the speaker alone.
    verdicts: dict[Member, Approval] = field(default_factory=dict)  # Sheets approved or sent back.
    thrown: list[CheckDie] = field(default_factory=list)
    announcement: Letter | None = None  # The last that was mailed.

    @property
    def house(self) -> House:
        house = self.work.game.ruleset.house
        assert isinstance(house, House), "Only Pangolune runs these commands."
        return house

    def say(self, sentence: str, /, **values: object) -> str:
        return self.work.sentence(f"pangolune/{sentence}", **values)

    @property
    def summary(self) -> list[str]:
        """List all that happened, as the MC is told it."""
        verdicts = [self.say("verdict", who=who, approval=given) for who, given in self.verdicts.items()]
        return [*self.asides, *verdicts, *(line for post in self.posts for line in post.lines)]

    def post(self, title: str, concerned: Iterable[Member], row: InScene | None = None) -> Post:
        """Return the announcement about a check or combat, or with no row, one for this letter's readers."""
        after, readers = self.setting.scene, {*concerned}
        if row is None and not self.setting.readers:
            after = None
        earlier = self.work.session.get(Letter, row.letter_id) if row and row.letter_id else None
        if earlier:
            readers |= players_on(self.work, earlier)
        if earlier and earlier.thread_id != self.setting.thread_id:
            after = earlier
        else:
            readers |= self.setting.readers
        for tap_out in standing_in(self.work.session, after.thread_id) if after else ():
            if not tap_out.left_thread:
                raise Objection("paused")
            readers.discard(self.work.cast[tap_out.character_id])
        post = next((post for post in self.posts if post.after is after and post.readers == readers), None)
        if post is None:
            self.posts.append(post := Post(after, frozenset(readers), title))
        if row:
            post.rows.append(row)
        return post

    def place(self, row: InScene) -> None:
        """Put a new check or combat in the scene."""
        row.thread_id = self.setting.thread_id
        if self.setting.scene and not self.setting.readers:
            row.letter_id = self.setting.scene.id
        self.work.session.add(row)
        self.work.session.flush()


def players_on(work: Work, letter: Letter) -> frozenset[Member]:
    members = (work.cast[character_id] for character_id in open_parties(work.session, letter.id))
    return frozenset(member for member in members if member.is_player and member.active)
