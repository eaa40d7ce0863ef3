"""Tempest's sheets and map. Items and Injuries are never deleted, so a correction can restore one."""

from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from gateway.store.tables.base import Base
from rules.tempest.sheet import ItemKind


class HomePort(Base):
    __tablename__ = "home_ports"

    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    hex: Mapped[str]


class ItemRow(Base):
    __tablename__ = "items"

    id: Mapped[int] = mapped_column(primary_key=True)
    holder_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), index=True)
    name: Mapped[str]
    kind: Mapped[ItemKind]
    one_use: Mapped[bool] = mapped_column(default=False)
    lendable: Mapped[bool] = mapped_column(default=False)
    note: Mapped[str] = mapped_column(default="")
    gone: Mapped[bool] = mapped_column(default=False)  # Spent, lost or taken back.
    out_until: Mapped[int | None]  # The last turn in which it is out of use.
    # Whose row of the cast file listed it, and in what words: a second import must not undo play.
    listed_for: Mapped[int | None] = mapped_column(ForeignKey("characters.id"), index=True)
    listed_as: Mapped[str] = mapped_column(default="")


class InjuryRow(Base):
    __tablename__ = "injuries"

    id: Mapped[int] = mapped_column(primary_key=True)
    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), index=True)
    name: Mapped[str]
    gained_turn: Mapped[int]  # It applies from the turn after.
    last_turn: Mapped[int | None]  # Empty is permanent.
    removed: Mapped[bool] = mapped_column(default=False)


class Knowledge(StrEnum):
    REVEALED = "revealed"
    VISITED = "visited"


class KnownHex(Base):
    __tablename__ = "known_hexes"

    character_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
    hex: Mapped[str] = mapped_column(primary_key=True)
    how: Mapped[Knowledge] = mapped_column(primary_key=True)
    turn: Mapped[int | None]  # Whose release recorded it. Empty when Control edited the sheet.


class HexRow(Base):
    """What is in a hex. A hex needs no row."""

    __tablename__ = "hexes"

    label: Mapped[str] = mapped_column(primary_key=True)
    # For those who have revealed it.
    name: Mapped[str] = mapped_column(default="")
    description: Mapped[str] = mapped_column(default="")
    notes: Mapped[str] = mapped_column(default="")  # For Control only.


class PlacedNpc(Base):
    """An NPC whom those who come to a hex meet."""

    __tablename__ = "placed_npcs"

    hex: Mapped[str] = mapped_column(primary_key=True)
    npc_id: Mapped[int] = mapped_column(ForeignKey("characters.id"), primary_key=True)
