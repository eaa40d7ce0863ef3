"""Tempest's turns, Control's work on each Action, the news, and word of places."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base
from rules.tempest.sheet import Does


class Turn(Base):
    __tablename__ = "turns"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    opened_at: Mapped[datetime]
    deadline: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    released_at: Mapped[datetime | None]
    last: Mapped[bool] = mapped_column(default=False)
    absences_told: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Where the `TurnRules` that its orders were read by differ from Tempest's.
    rules: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class Extension(Base):
    """One character's own deadline."""

    __tablename__ = "extensions"

    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"), primary_key=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    deadline: Mapped[datetime]


class Resolution(Base):
    """Control's rulings, dice and outcome for one Action. Made when Control first touches it."""

    __tablename__ = "resolutions"
    __table_args__ = (UniqueConstraint("turn", "character_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"))
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    # The Action's number. 0 has no Action: it is the free exploration, and any other word from Control.
    number: Mapped[int]
    action_id: Mapped[int | None] = mapped_column(ForeignKey("actions.id", ondelete="CASCADE"), index=True)
    claimed_by: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    # Counts Control's saves, so that one made from a stale page can be refused.
    version: Mapped[int] = mapped_column(default=0)
    # An `OutcomeDraft`: the rulings, the outcome and its effects.
    draft: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # The orders that the draft was written for, so that a later amendment is noticed.
    drafted_for: Mapped[str] = mapped_column(default="")
    # Written once: `[{"type": "trait", "name": "Sea Legs", "item_id": 7, "face": 4}]`.
    dice: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    rolled_at: Mapped[datetime | None]
    typed_in: Mapped[bool] = mapped_column(default=False)
    # Actions of a turn with the same number here are rivals.
    contest: Mapped[int | None]
    roll_offs: Mapped[list[int]] = mapped_column(default=list)
    scene_id: Mapped[int | None]


class SceneRow(Base):
    """What the characters in a scene share. Each of its Actions names it in `Resolution.scene_id`."""

    __tablename__ = "scenes"

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"), index=True)
    name: Mapped[str]  # Only Control sees it.
    text: Mapped[str]
    npc_ids: Mapped[list[int]]
    unseen_ids: Mapped[list[int]]


class EncounterRuling(Base):
    """Control's word on who meets in a hex. Somebody who is in neither list has not been ruled on."""

    __tablename__ = "encounters"

    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"), primary_key=True)
    hex: Mapped[str] = mapped_column(primary_key=True)
    meeting_ids: Mapped[list[int]] = mapped_column(default=list)
    unseen_ids: Mapped[list[int]] = mapped_column(default=list)


class Reward(Base):
    """A row of Control's secret table of what each number of successes is worth."""

    __tablename__ = "rewards"

    successes: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    text: Mapped[str]


class Correction(Base):
    __tablename__ = "corrections"

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"), index=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    at: Mapped[datetime]
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    text: Mapped[str]
    number: Mapped[int | None]  # Of the Action that it is about, unless it is about the whole result.


class ChangeRow(Base):
    """One thing that a release or a correction did, with enough to undo it."""

    __tablename__ = "changes"
    __table_args__ = (Index(None, "turn", "character_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"))
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    number: Mapped[int | None]  # Of the Action that it came of.
    does: Mapped[Does]
    name: Mapped[str]
    target_id: Mapped[int | None]  # The item, the Injury or the new contact.
    receiver_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))  # Of a gift.
    words: Mapped[str]  # As the player read it.
    made_by: Mapped[int | None] = mapped_column(ForeignKey("corrections.id"))
    undone_by: Mapped[int | None] = mapped_column(ForeignKey("corrections.id"))


class News(Base):
    """Drafted with a turn, and announced at its release."""

    __tablename__ = "news"

    turn: Mapped[int] = mapped_column(ForeignKey("turns.number"), primary_key=True)
    region: Mapped[str] = mapped_column(primary_key=True)  # Empty for everybody.
    text: Mapped[str]


class RememberedHex(Base):
    """A hex as one character last read of it. With no row, a hex that they revealed is as they found it."""

    __tablename__ = "remembered_hexes"

    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    hex: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    description: Mapped[str]
