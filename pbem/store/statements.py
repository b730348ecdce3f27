"""Running the statements that every mail needs.

On SQLite, SQLAlchemy's way to the driver costs several times what the statement does. So each is
compiled once, and then goes straight to the driver. Build a statement once, and name its values
with `bindparam`; those of an INSERT or UPDATE may also be named by their columns.
"""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Dialect, Insert, Table, Update, bindparam, inspect, update
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

Values = Mapping[str, object]
Convert = Callable[[Any], Any] | None


def run(session: Session, statement: Any, **values: object) -> Sequence[Sequence[Any]]:
    """Gives its rows, if it has any."""
    return run_each(session, statement, [values])


def run_each(session: Session, statement: Any, each: Sequence[Values]) -> Sequence[Sequence[Any]]:
    """Once for each set of values, which all have the same names."""
    connection = session.info.get("connection")
    if connection is None or connection.closed:
        connection = session.info["connection"] = session.connection()
    if connection.dialect.name != "sqlite":
        result = connection.execute(statement, each)
        return result.all() if result.returns_rows else []
    compiled = _compiled(statement, connection.dialect, tuple(each[0]))
    return compiled.run(connection.connection.driver_connection, each)


def write_changes(session: Session) -> None:
    """A flush that is quick for rows that were only changed. The session then lets go of all."""
    if session.new or session.deleted:
        session.flush()
    for row in session.dirty:
        state: Any = inspect(row)
        changes = {name: state.dict[name] for name in sorted(state.committed_state)}
        key = {f"key_{place}": value for place, value in enumerate(state.identity)}
        run(session, _updating(state.mapper.local_table), **changes, **key)
    session.expunge_all()


@cache
def _updating(table: Table) -> Update:
    keys = enumerate(table.primary_key)
    return update(table).where(*(column == bindparam(f"key_{place}") for place, column in keys))


class _Compiled:
    def __init__(self, statement: Any, dialect: Dialect, names: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(names))
        self._sql = str(compiled)
        self._fixed = {name: value for name, value in compiled.params.items() if name not in names}
        if isinstance(statement, Insert):
            defaults: Any = [c for c in statement.table.c if c.default and c.name in self._fixed]
            self._fixed |= {column.name: column.default.arg for column in defaults}
        self._inputs: list[tuple[str, Convert]] = [
            (name, compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup
        ]
        self._outputs: list[Convert] = [
            column.type.dialect_impl(dialect).result_processor(dialect, None)
            for column in getattr(statement, "selected_columns", ())
        ]

    def run(self, driver: Any, each: Sequence[Values]) -> Sequence[Sequence[Any]]:
        bound = [self._bind({**self._fixed, **values}) for values in each]
        try:
            if bound[1:]:
                driver.executemany(self._sql, bound)
                return []
            rows: list[tuple[Any, ...]] = driver.execute(self._sql, bound[0]).fetchall()
        except sqlite3.Error as error:
            raise DBAPIError.instance(self._sql, None, error, sqlite3.Error) from error
        return [self._read(row) for row in rows] if any(self._outputs) else rows

    def _bind(self, values: Values) -> list[object]:
        return [
            convert(values[name]) if convert else values[name] for name, convert in self._inputs
        ]

    def _read(self, row: Sequence[Any]) -> list[Any]:
        pairs = zip(self._outputs, row, strict=True)
        return [convert(value) if convert else value for convert, value in pairs]


_compiled = lru_cache(maxsize=256)(_Compiled)
