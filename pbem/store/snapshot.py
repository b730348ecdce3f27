"""A database at one moment, as a SQLite file, whichever kind it came from."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, TableClause, Text, cast, column, select, text

from pbem.store.database import Database
from pbem.store.schema import revision_of, upgrade

_BATCH = 50
_LAST_ID = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id')::regclass)")
_SET_LAST_ID = (
    text("DELETE FROM sqlite_sequence WHERE name = :name"),
    text("INSERT INTO sqlite_sequence VALUES (:name, :last)"),
)


def take_snapshot(database: Database, file: Path) -> str:
    """No writer is held up. Gives the schema's revision, which may be an old one."""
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
                _copy_rows(source, target)
    return revision


def damage_in(file: Path) -> str | None:
    try:
        with closing(sqlite3.connect(file)) as copy:
            copy.execute("SELECT version_num FROM alembic_version")  # an empty file is sound too
            [found] = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        found = error
    return None if found == "ok" else " ".join(str(found).split())


def _copy_rows(postgres: Connection, sqlite: Connection) -> None:
    """By the tables that the database has, since the models describe only the newest schema."""
    metadata = MetaData()
    metadata.reflect(sqlite)
    for table in metadata.sorted_tables:
        if table.name == "alembic_version":
            continue
        # JSON goes as text, so that its null and SQL's stay apart.
        columns = [cast(c, Text).label(c.name) if isinstance(c.type, JSON) else c for c in table.c]
        untyped = TableClause(table.name, *(column(each.name) for each in table.c))
        rows = postgres.execute(select(*columns).execution_options(yield_per=_BATCH)).mappings()
        for batch in rows.partitions():
            sqlite.execute(untyped.insert(), [dict(row) for row in batch])
        # The ids of deleted rows must not come back.
        if "id" in table.c and (last := postgres.scalar(_LAST_ID, {"name": table.name})):
            for statement in _SET_LAST_ID:
                sqlite.execute(statement, {"name": table.name, "last": last})
