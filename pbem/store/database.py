"""Opening the database, and its transactions."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, ColumnElement, Engine, event, func, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session, SQLModel, create_engine

from pbem.errors import OperatorError
from pbem.store.advisory_locks import AdvisoryLocks

SQLITE_FILE = "pbem.sqlite3"
LOCK_TIMEOUT_MS = 5000
_MAX_WAL_BYTES = 16_000_000
_MAX_TRIES = 5
_CONFLICTS = ("40P01", "40001", "23505")  # deadlock, serialization failure, unique violation
# Both ends notice within half a minute that the other machine has vanished.
_CLIENT_TIMEOUTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
_SERVER_TIMEOUTS = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; "
    "SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000"
)

Outcome = TypeVar("Outcome")


def default_url(data_dir: Path) -> str:
    return f"sqlite:///{data_dir.resolve() / SQLITE_FILE}"


def sqlite_file(url: str) -> Path | None:
    """None for PostgreSQL."""
    parsed = _parse(url)
    return Path(parsed.database or "") if parsed.get_backend_name() == "sqlite" else None


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._writer: AbstractContextManager[object]
        if self.is_sqlite:
            # SQLite makes a second writer poll. Our own threads queue on a lock instead.
            self._writer = threading.RLock()
            self.engine = _sqlite_engine(self.url, "BEGIN IMMEDIATE")
            self._unsynced = _sqlite_engine(self.url, "BEGIN IMMEDIATE", synchronous="NORMAL")
            self._reader = _sqlite_engine(self.url, "BEGIN")
        else:
            self._writer = nullcontext()
            self.url = self.url.set(drivername="postgresql+psycopg")
            self.engine = self._unsynced = self._reader = _postgres_engine(self.url)
        self.locks = AdvisoryLocks(None if self.is_sqlite else self.engine)

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[Session]:
        """Everything in it is on disk when it ends, or nothing is.

        Without `durable` it outlives this process, but a power cut may undo it until the next
        durable one has written something. That saves waiting for the disk.
        """
        engine = self.engine if durable else self._unsynced
        with self._writer, Session(engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def reading(self) -> Session:
        """A session that takes no lock, and must not write."""
        return Session(self._reader, expire_on_commit=False, autoflush=False)

    def empty_journal(self) -> None:
        """SQLite's journal keeps old copies of rows that have since been erased."""
        if self.is_sqlite:
            with self._writer, closing(self.engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.locks.release()
        for engine in (self._reader, self._unsynced, self.engine):
            engine.dispose()


def retry_on_conflict(transaction: Callable[[], Outcome]) -> Outcome:
    """Run it again if it deadlocks with another process, or loses a race for a name."""
    for _ in range(_MAX_TRIES - 1):
        try:
            return transaction()
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) not in _CONFLICTS:
                raise
    return transaction()


def upsert(session: Session, model: type[SQLModel]) -> Any:
    """An INSERT that can be given an ON CONFLICT clause, on either database."""
    return import_module(f"sqlalchemy.dialects.{session.get_bind().dialect.name}").insert(model)


def contains_bytes(session: Session, column: Any, part: bytes) -> ColumnElement[bool]:
    is_sqlite = session.get_bind().dialect.name == "sqlite"
    position = func.instr if is_sqlite else func.pg_catalog.position
    return position(column, part) > 0


def _parse(url: str) -> URL:
    try:
        return make_url(url)
    except (ArgumentError, ValueError):
        raise OperatorError(
            "database_url is not a URL such as postgresql://user:password@host/name."
        ) from None


def _engine(url: URL) -> Engine:
    # Parameters hold players' words and tokens, and errors end up in logs.
    return create_engine(url, hide_parameters=True, max_overflow=20)


def _sqlite_engine(url: URL, begin: str, synchronous: str = "FULL") -> Engine:
    engine = _engine(url)
    event.listen(engine, "connect", lambda connection, _: _prepare_sqlite(connection, synchronous))
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def _prepare_sqlite(connection: Any, synchronous: str) -> None:
    connection.isolation_level = None  # the driver would begin late, and lose updates
    # See `may_claim`. There is one process, so any other that holds a row is dead.
    connection.create_function("pg_try_advisory_xact_lock_shared", 2, lambda *key: True)
    for pragma in (
        f"busy_timeout = {LOCK_TIMEOUT_MS}",
        "journal_mode = WAL",
        f"journal_size_limit = {_MAX_WAL_BYTES}",
        f"synchronous = {synchronous}",
        "foreign_keys = ON",
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _postgres_engine(url: URL) -> Engine:
    try:
        engine = _engine(url.set(query=_CLIENT_TIMEOUTS | dict(url.query)))
    except ImportError:
        raise OperatorError(
            "database_url names PostgreSQL, which needs pbem's extra 'postgres' installed."
        ) from None
    event.listen(engine, "connect", _prepare_postgres)
    return engine


def _prepare_postgres(connection: Any, _: object) -> None:
    connection.execute(_SERVER_TIMEOUTS)
    connection.commit()
