"""Tempest's orders as they stand, and every message that tried to change them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base


class OrdersRow(Base):
    """One character's turn. Made when their turn email is sent."""

    __tablename__ = "orders"

    turn: Mapped[int] = mapped_column(primary_key=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    explore: Mapped[str | None]
    pupil_ids: Mapped[list[int]] = mapped_column(default=list)
    introductions: Mapped[list[list[int]]] = mapped_column(JSON, default=list)
    changed_at: Mapped[datetime | None]
    mailed_at: Mapped[datetime | None]
    # The deadline that they were last reminded of, so that an extension earns a new reminder.
    reminded_of: Mapped[datetime | None]
    # The loans and lessons that others have been asked for on their behalf, so that nobody is asked twice.
    asked: Mapped[list[str]] = mapped_column(default=list, server_default="[]")


class ActionRow(Base):
    """An amendment keeps the row and counts `revision` up. Cancelling deletes it."""

    __tablename__ = "actions"
    # Never reuse an ID: a page left open must not save onto somebody else's Action.
    __table_args__ = (UniqueConstraint("turn", "character_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int]
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    number: Mapped[int]
    revision: Mapped[int] = mapped_column(default=1)
    title: Mapped[str]
    effort: Mapped[int]
    red_lines: Mapped[str] = mapped_column(default="")
    partner_ids: Mapped[list[int]] = mapped_column(default=list)
    explore: Mapped[str | None]
    visit: Mapped[str | None]
    teacher_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))
    description: Mapped[str] = mapped_column(default="")


class ActionDie(Base):
    """One of the character's own items, or a name that is matched against the lender's loans when read."""

    __tablename__ = "action_dice"

    action_id: Mapped[int] = mapped_column(ForeignKey("actions.id", ondelete="CASCADE"), primary_key=True)
    place: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    item_id: Mapped[int | None] = mapped_column(ForeignKey("items.id"))
    lender_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))


class HandoverRow(Base):
    __tablename__ = "handovers"

    turn: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    to_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    gift: Mapped[bool]


class Handling(StrEnum):
    ENTERED = "entered"
    PASSED = "passed"
    # Waiting, and shown to Control.
    DRAFT = "draft"
    LATE = "late"
    PROSE = "prose"  # It may be orders: a link, a file, or a change that was not understood.
    TALK = "talk"  # It waits for Control's answer, and holds up nothing.
    # No longer waiting.
    DISMISSED = "dismissed"
    NOTED = "noted"  # Words that ask for nothing, kept for Control to read.


WAITING = (Handling.DRAFT, Handling.LATE, Handling.PROSE, Handling.TALK)
NOT_ORDERS = (Handling.PROSE, Handling.TALK, Handling.NOTED)


class OrderMail(Base):
    """What a player sent as orders, or Control typed for them."""

    __tablename__ = "order_mail"
    __table_args__ = (Index(None, "character_id", "turn"), Index(None, "handling"))

    id: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int | None]  # Empty if no turn was open.
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"))
    inbound_id: Mapped[int | None] = mapped_column(ForeignKey("inbox.id"))
    received_at: Mapped[datetime]
    handling: Mapped[Handling]
    # The parts of the turn that it set, which an earlier message that is read later must leave alone.
    slots: Mapped[list[str]] = mapped_column(default=list)
    text: Mapped[str]
    reminded: Mapped[bool] = mapped_column(default=False, server_default=false())
    control_told: Mapped[bool] = mapped_column(default=False, server_default=false())
    # The player's new text, whole. It is empty for private words, and for what Control typed.
    written: Mapped[str] = mapped_column(default="", server_default="")
    # The words of `written` that gave each die, by the die's name.
    evidence: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")
    guessed: Mapped[bool] = mapped_column(default=False, server_default=false())
    # What its player has been asked, each as a topic and its details. Until they answer, YES enters nothing.
    doubts: Mapped[list[list[str]]] = mapped_column(JSON, default=list, server_default="[]")
    # For entered orders, the whole turn as it was before. For a draft, the draft that it replaced.
    undo: Mapped[str | None]
