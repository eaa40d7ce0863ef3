"""What all tables share."""

from datetime import UTC, datetime
from enum import Enum
from functools import lru_cache
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase

from gateway.store import packing


class Instant(sa.TypeDecorator[datetime]):
    """An aware time, stored as UTC, since SQLite keeps no zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def storable(text: str) -> bytes:
    """PostgreSQL refuses NUL and both databases refuse lone surrogates."""
    return text.encode("utf-8", "replace").replace(b"\0", "\ufffd".encode())


class Prose(sa.TypeDecorator[str]):
    """Text from outside."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None or (value.isascii() and "\0" not in value):
            return value
        return storable(value).decode()


class PackedProse(sa.TypeDecorator[str]):
    """Long text from outside, compressed. SQL cannot look inside it."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else packing.compress(storable(value))

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else packing.decompress(value).decode()


# A letter's copies are written and read one after another, and most have the same head.
_compress_head = lru_cache(maxsize=2)(packing.compress)
_decompress_head = lru_cache(maxsize=2)(packing.decompress)


class PackedBytes(sa.TypeDecorator[bytes]):
    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else _compress_head(value)

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else _decompress_head(value)


class Base(DeclarativeBase):
    # Named constraints, because SQLite can only alter what has a name.
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Prose,
        datetime: Instant,
        # Plain strings, so that a new member needs no migration.
        Enum: sa.Enum(Enum, native_enum=False, length=32),
        list[str]: sa.JSON,
        list[int]: sa.JSON,
        dict[str, Any]: sa.JSON,
    }
