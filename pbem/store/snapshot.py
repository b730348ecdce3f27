"""A database at one moment, as a SQLite file, whichever kind it came from."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from pbem.store.copying import copy_to_sqlite
from pbem.store.database import Database
from pbem.store.schema import revision_of, upgrade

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
                copy_to_sqlite(source, target)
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
