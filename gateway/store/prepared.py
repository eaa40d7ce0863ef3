"""The statements that run for every letter, at little more than their cost in SQLite.

SQLAlchemy writes their SQL and converts their values, as for any other. But its bookkeeping around one
execution takes four times as long as SQLite does, so these go straight to the driver, in the session's own
transaction. On PostgreSQL the round trip outweighs that, and they run in the usual way.
"""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from functools import cache, cached_property, lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.orm import Session, make_transient_to_detached
from sqlalchemy.orm.attributes import instance_dict, instance_state
from sqlalchemy.sql.compiler import SQLCompiler

from gateway.store.tables.base import Base, Instant

Values = Mapping[str, Any]
Statement = sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]] | sa.Insert | sa.Update
Converter = Callable[[Any], Any]
_SQLITE = sqlite.dialect()


class Prepared:
    """A statement that is compiled once. It cannot take a list for `IN`, and it flushes nothing."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def rows(self, session: Session, **values: Any) -> Sequence[Any]:
        if not (driver := _driver(session)):
            return session.connection().execute(self._statement, values).all()
        compiled = self._for(values)
        return list(map(self._read, driver.execute(compiled.sql, compiled.arguments(values))))

    def scalar(self, session: Session, **values: Any) -> Any:
        rows = self.rows(session, **values)
        return rows[0][0] if rows else None

    def insert(self, session: Session, values: Values) -> int:
        """Insert one row and return its `id`. On SQLite, RETURNING would cost as much as the INSERT."""
        if not (driver := _driver(session)):
            return int(session.connection().execute(self._statement, values).inserted_primary_key[0])  # type: ignore[index]
        compiled = self._for(values)
        return int(driver.execute(compiled.sql, compiled.arguments(values)).lastrowid)

    def run(self, session: Session, rows: Sequence[Values]) -> None:
        """Run it once for each of the rows, which must all have the same keys."""
        if not rows:
            return
        if driver := _driver(session):
            compiled = self._for(rows[0])
            driver.executemany(compiled.sql, map(compiled.arguments, rows))
        else:
            session.connection().execute(self._statement, rows)

    def _for(self, values: Values) -> "_Compiled":
        """The names that are given decide which columns an INSERT or UPDATE writes."""
        names = tuple(values)
        if names not in self._compiled:
            self._compiled[names] = _Compiled(self._statement, names)
        return self._compiled[names]

    def _read(self, row: Sequence[Any]) -> Any:
        values = list(row)
        for place, convert in self._readers:
            values[place] = convert(values[place])
        return self._row._make(values)

    @cached_property
    def _row(self) -> Any:
        return namedtuple("Row", map(str, self._statement.exported_columns.keys()), rename=True)

    @cached_property
    def _readers(self) -> list[tuple[int, Converter]]:
        types = (column.type.dialect_impl(_SQLITE) for column in self._statement.exported_columns)
        readers = (each.result_processor(_SQLITE, None) for each in types)
        return [(place, convert) for place, convert in enumerate(readers) if convert]


class Written:
    """A statement that is written by hand for each database."""

    def __init__(self, *, sqlite: str, postgresql: str) -> None:
        self._sqlite, self._postgresql = sqlite, postgresql

    def rows(self, session: Session, **values: Any) -> Sequence[Any]:
        if driver := _driver(session):
            return list(driver.execute(self._sqlite, values))
        result = session.connection().exec_driver_sql(self._postgresql, values)
        return result.all() if result.returns_rows else []


class _Compiled:
    def __init__(self, statement: sa.ClauseElement, names: Sequence[str]) -> None:
        compiled = statement.compile(dialect=_SQLITE, column_keys=list(names))
        assert isinstance(compiled, SQLCompiler)
        expanded = compiled.construct_expanded_state(dict.fromkeys(names), escape_names=False)
        self.sql, order = expanded.statement, expanded.positiontup or []
        defaults = {column.key: _default(column) for column in compiled.insert_prefetch}
        constants = {**expanded.parameters, **defaults}
        # A list of constants has become several parameters, whose converters are listed apart.
        writers = {name: _writer(bind.type) for bind, name in compiled.bind_names.items()}
        writers |= expanded.processors
        self._given = [(place, name, writers.get(name)) for place, name in enumerate(order) if name in names]
        self._constants = [
            convert(constants[name])
            if name not in names and (convert := writers.get(name))
            else constants[name]
            for name in order
        ]

    def arguments(self, values: Values) -> list[Any]:
        arguments = self._constants.copy()
        for place, name, convert in self._given:
            arguments[place] = convert(values[name]) if convert else values[name]
        return arguments


def _writer(kind: sa.types.TypeEngine[Any]) -> Converter | None:
    """Return what turns a value into SQLite's form, with less work for the values that recur."""
    convert = kind.dialect_impl(_SQLITE).bind_processor(_SQLITE)
    if convert and isinstance(kind, sa.JSON):
        return lambda value: "[]" if value == [] else convert(value)
    if not (convert and isinstance(kind, sa.Enum | Instant)):
        return convert
    remembered = lru_cache(maxsize=16)(convert)
    # In a zone whose clocks go back, two different moments can compare equal.
    return (lambda at: remembered(at and at.astimezone(UTC))) if isinstance(kind, Instant) else remembered


def _driver(session: Session) -> Any:
    """Return SQLite's own connection, or None on PostgreSQL.

    The session is asked for it once in each transaction or savepoint, because asking is what begins one.
    After a failed flush, asking raises an error. SQLite would by then commit each statement by itself.
    """
    transaction = session.get_nested_transaction() or session.get_transaction()
    if not (transaction and transaction.is_active) or session.info.get("driver for") is not transaction:
        connection = session.connection()
        is_sqlite = connection.dialect.name == "sqlite"
        session.info["driver"] = connection.connection.dbapi_connection if is_sqlite else None
        session.info["driver for"] = transaction
    return session.info["driver"]


def _default(column: Any) -> Any:
    """Every default in our tables is a constant, or a type such as `list`."""
    return column.default.arg(None) if column.default.is_callable else column.default.arg


def insert_now(session: Session, row: Base) -> None:
    """Add a row and give it its `id`, without the cost of a flush. Other changes stay unwritten."""
    statement, columns, defaulted, optional = _how_to_insert(type(row))
    attributes = instance_dict(row)
    given = {key: attributes[key] for key in columns if attributes.get(key) is not None}
    given |= {column.key: _default(column) for column in defaulted if column.key not in given}
    attributes |= optional | given | {"id": statement.insert(session, given)}
    make_transient_to_detached(row)
    session.add(row)


@cache
def _how_to_insert(kind: Any) -> tuple[Prepared, list[str], list[sa.Column[Any]], dict[str, None]]:
    """Return the INSERT, the names of its columns, those with a default, and those that start as NULL."""
    table = kind.__table__
    return (
        Prepared(table.insert()),
        table.c.keys(),
        [column for column in table.c if column.default is not None],
        {column.key: None for column in table.c if column.server_default is None},
    )


def flush(session: Session, simple: tuple[type[Base], ...]) -> None:
    """Write all changes. If those are only edits to rows of the `simple` kinds, each costs one UPDATE."""
    edited = session.dirty
    if not (session.new or session.deleted) and all(isinstance(row, simple) for row in edited):
        for row in edited:
            attributes = instance_dict(row)
            changes = {key: attributes[key] for key in instance_state(row).committed_state}
            _update_of(instance_state(row).mapper.local_table).run(
                session, [changes | {"which": attributes["id"]}]
            )
            session.expire(row)
    session.flush()


@cache
def _update_of(table: sa.Table) -> Prepared:
    return Prepared(table.update().where(table.c.id == sa.bindparam("which")))
