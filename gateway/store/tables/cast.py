"""Who is in the game. A person is real; a character has a game address. Staff posts are characters too."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base


class Role(StrEnum):
    PLAYER = "player"
    NPC = "npc"
    CONTROL = "control"
    GAME_CONTROL = "game control"
    SAFETY = "safety"


class Standing(StrEnum):
    ACTIVE = "active"
    DEAD = "dead"
    DEPARTED = "departed"


class GameState(Base):
    """One row."""

    __tablename__ = "game"

    id: Mapped[int] = mapped_column(primary_key=True)
    rules: Mapped[str]
    secret: Mapped[str]
    created_at: Mapped[datetime]
    # Policy name to `hold`, `flag` or `off`, where Control has left the default.
    policies: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Changes with any row of this module but contacts, so that each process can keep the cast in memory.
    revision: Mapped[str] = mapped_column(default="")
    # Their handles. Every other group is secret.
    open_groups: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    debriefed_at: Mapped[datetime | None]


class Person(Base):
    __tablename__ = "people"

    id: Mapped[int] = mapped_column(primary_key=True)
    time_zone: Mapped[str | None]
    # Display names seen in From, to be removed from quoted attribution lines.
    real_names: Mapped[list[str]] = mapped_column(default=list)
    # Display names that Control says are no real names, so that they are not learnt again.
    shown_names: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    # Addresses that they have given up. Old signatures and quotations still hold them.
    former_emails: Mapped[list[str]] = mapped_column(default=list)
    # When a main address that they never wrote from was replaced. What went before may have gone astray.
    readdressed_at: Mapped[datetime | None]
    digest: Mapped[bool] = mapped_column(default=False)
    opt_outs: Mapped[str] = mapped_column(default="")
    erased_at: Mapped[datetime | None]


class Address(Base):
    """A real address. Mail is believed from any of a person's and sent to the main one."""

    __tablename__ = "addresses"

    id: Mapped[int] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    email: Mapped[str] = mapped_column(unique=True)
    main: Mapped[bool] = mapped_column(default=True)


class Character(Base):
    __tablename__ = "characters"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    handle: Mapped[str] = mapped_column(unique=True)  # The game address's own part: `alda`.
    role: Mapped[Role]
    region: Mapped[str | None]
    # For an NPC, the Control who voices it.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    standing: Mapped[Standing] = mapped_column(default=Standing.ACTIVE)
    secret: Mapped[bool] = mapped_column(default=False)
    liaison_id: Mapped[int | None] = mapped_column(ForeignKey("characters.id"))
    notes: Mapped[str] = mapped_column(default="")
    welcomed_at: Mapped[datetime | None]
    pronouns: Mapped[str] = mapped_column(default="", server_default="")
    about: Mapped[str] = mapped_column(default="", server_default="")  # One line, which contacts see.
    # By name. A group exists while somebody is in it.
    groups: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    # For an NPC who was once a player's character, the people who played it.
    played_by: Mapped[list[int]] = mapped_column(default=list, server_default="[]")


class Meeting(StrEnum):
    """How a contact was unlocked."""

    LETTER = "letter"
    INTRODUCTION = "introduction"
    MAP = "map"
    CONTROL = "control"


class Contact(Base):
    """`character` may write to `knows`. One-way. Compatriots need no row."""

    __tablename__ = "contacts"

    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    knows_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    how: Mapped[Meeting]
    since: Mapped[datetime]


class ImportedRow(Base):
    __tablename__ = "imported_rows"

    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    # Column to a keyed digest of its cell, so that no real address is kept here. `knew` lists character ids.
    cells: Mapped[dict[str, Any]]
