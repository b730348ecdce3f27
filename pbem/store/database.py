"""Opening the database, and its transactions."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel, create_engine

from pbem.errors import OperatorError

SQLITE_FILE = "pbem.sqlite3"
_LOCK_PATIENCE_MS = 5000


def default_url(data_dir: Path) -> str:
    return f"sqlite:///{data_dir.resolve() / SQLITE_FILE}"


class Database:
    def __init__(self, url: str) -> None:
        self.url = make_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        # SQLite makes a second writer poll. Our own threads queue on a lock instead.
        self._writer: AbstractContextManager[object] = (
            threading.RLock() if self.is_sqlite else nullcontext()
        )
        if not self.is_sqlite:
            self.url = self.url.set(drivername="postgresql+psycopg")
        try:
            # Parameters hold players' words and tokens, and errors end up in logs.
            self.engine = create_engine(self.url, hide_parameters=True, max_overflow=20)
        except ModuleNotFoundError:
            raise OperatorError(
                "database_url names PostgreSQL, which needs pbem's extra 'postgres' installed."
            ) from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        self._reader = self.engine.execution_options(reading=True)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Everything in it is on disk when it ends, or nothing is."""
        with self._writer, Session(self.engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def reading(self) -> Session:
        """A session that takes no lock, and must not write."""
        return Session(self._reader, expire_on_commit=False, autoflush=False)

    def close(self) -> None:
        self.engine.dispose()


def upsert(session: Session, model: type[SQLModel]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can be given an ON CONFLICT clause, on either database."""
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    insert: postgresql.Insert | sqlite.Insert = dialect.insert(model)
    return insert


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # the driver would begin late, and lose updates
    for pragma in (
        f"busy_timeout = {_LOCK_PATIENCE_MS}",
        "journal_mode = WAL",
        "synchronous = FULL",
        "foreign_keys = ON",
        "secure_delete = FAST",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    reading = connection.get_execution_options().get("reading")
    connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")
