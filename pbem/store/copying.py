"""Copying a whole site: into a SQLite file, from either kind of database, or into PostgreSQL."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, TableClause, Text, cast, column, inspect
from sqlalchemy.sql import Executable
from sqlmodel import func, select, text

from pbem.errors import OperatorError
from pbem.store.database import Database
from pbem.store.models import SiteValue
from pbem.store.schema import migrate, revision_of, revisions, upgrade

_ROWS_AT_ONCE = 50
_TABLES = SiteValue.metadata.sorted_tables
_SEQUENCE = "pg_get_serial_sequence(:table, 'id')"
_LAST_ID = {
    "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :table",
    "postgresql": f"SELECT pg_sequence_last_value({_SEQUENCE}::regclass)",
}
_SET_LAST_ID = {
    "sqlite": [
        "DELETE FROM sqlite_sequence WHERE name = :table",
        "INSERT INTO sqlite_sequence VALUES (:table, :last)",
    ],
    "postgresql": [f"SELECT setval({_SEQUENCE}, :last)"],
}
# Handled mail is never read again, and may quote somebody who is forgotten. Their last mail from us
# may still wait. Free pages hold whatever was deleted.
_LEAVE_OUT_THE_FORGOTTEN = """
    UPDATE inbox SET raw = NULL
    WHERE stage = 'done' AND EXISTS (SELECT 1 FROM people WHERE address IS NULL);
    DELETE FROM outbox WHERE person_id IS NULL;
    VACUUM;
"""


def take_snapshot(database: Database, file: Path) -> str:
    """Copy a database without blocking writers, and return its revision, which may be old."""
    with database.reading() as session:
        frozen = {} if database.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        source = session.connection(execution_options=frozen)
        revision = revision_of(source) or ""
        if database.is_sqlite:
            driver: Any = source.connection.driver_connection
            with closing(sqlite3.connect(file)) as copy:
                driver.backup(copy)
        else:
            with closing(Database(f"sqlite:///{file}")) as empty, empty.engine.begin() as target:
                upgrade(target, revision)
                _copy_to_sqlite(source, target)
    with closing(sqlite3.connect(file)) as copy:
        copy.executescript(_LEAVE_OUT_THE_FORGOTTEN)
    return revision


def find_damage(file: Path) -> str | None:
    try:
        with closing(sqlite3.connect(file)) as copy:
            copy.execute("SELECT version_num FROM alembic_version")  # an empty file is sound too
            [found] = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        found = error
    return None if found == "ok" else " ".join(str(found).split())


def copy_site(source: Database, target: Database) -> dict[str, int]:
    """Copy from SQLite, which is only read, into PostgreSQL, which gets all rows or none."""
    with source.reading() as reading:
        old = reading.connection()
        if revision_of(old) != revisions()[-1]:
            raise OperatorError(
                "The database is not of this release of pbem. Run pbem serve on it once first."
            )
        with target.reading() as session:
            _require_empty(session.connection())
        migrate(target)
        with target.transaction() as writing:
            new = writing.connection()
            new.execute(text(f"LOCK {', '.join(table.name for table in _TABLES)}"))
            _require_empty(new)
            counts = {t.name: _copy(t, t.select(), t.insert(), old, new) for t in _TABLES}
            new.execute(text("ANALYZE"))
    return counts


def _require_empty(connection: Connection) -> None:
    """Our own tables may be there without rows, as a move that failed leaves them."""
    ours = {table.name: table for table in _TABLES} if revision_of(connection) else {}
    for name in inspect(connection).get_table_names():
        unused = name in ours and not connection.execute(ours[name].select().limit(1)).first()
        if not unused and not (ours and name == "alembic_version"):
            raise OperatorError(
                f"That database is not empty: it has data in the table {name}. Name a new one."
            )


def _copy_to_sqlite(postgres: Connection, sqlite: Connection) -> None:
    """Copy the tables that the database has, since the models describe only the newest schema."""
    metadata = MetaData()
    metadata.reflect(sqlite, only=lambda name, _: name != "alembic_version")
    for table in metadata.sorted_tables:
        # JSON goes as text, so that its null and SQL's stay apart.
        columns = [cast(c, Text).label(c.name) if isinstance(c.type, JSON) else c for c in table.c]
        untyped = TableClause(table.name, *(column(each.name) for each in table.c))
        _copy(table, select(*columns), untyped.insert(), postgres, sqlite)


def _copy(
    table: Table, query: Executable, insert: Executable, source: Connection, target: Connection
) -> int:
    """Returns the number of rows."""
    found = source.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE})
    for rows in found.mappings().partitions(_ROWS_AT_ONCE):
        target.execute(insert, [dict(row) for row in rows])
    if "id" in table.c:
        # The ids of deleted rows must never come back.
        used = source.scalar(text(_LAST_ID[source.dialect.name]), {"table": table.name})
        if last := max(used or 0, source.scalar(select(func.max(table.c.id))) or 0):
            for statement in _SET_LAST_ID[target.dialect.name]:
                target.execute(text(statement), {"table": table.name, "last": last})
    return target.scalar(select(func.count()).select_from(table)) or 0
