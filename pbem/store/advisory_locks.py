"""PostgreSQL advisory locks, by which the processes of a site share its work.

A process holds a lock on its own random number for as long as it lives, and writes that number
into the rows that it claims. So no transaction stays open while a relay or a model is slow, and
PostgreSQL frees a dead process's claims as soon as its connection drops.
"""

import secrets
import threading
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Integer, bindparam, cast, func, select
from sqlmodel import Session, or_

_KEY_BASE = 0x70626500


class Lock(IntEnum):
    """The first half of a lock's key."""

    PROCESS = _KEY_BASE
    LEADER = _KEY_BASE + 1
    BUDGET = _KEY_BASE + 2
    MIGRATION = _KEY_BASE + 3


class AdvisoryLocks:
    """`engine` is None for SQLite, where there is one process and every lock is granted."""

    def __init__(self, engine: Engine | None) -> None:
        self.process_number = 1 + secrets.randbelow(2**31 - 1)
        self._engine = engine
        self._guard = threading.RLock()
        self._connection: Connection | None = None
        self._leading = False

    def renew(self, *, lead: bool = False) -> bool:
        """Take or check this process's lock, and with `lead` try for the leader's lock too.

        Returns whether it leads. If this raises, the lead and all claims are lost.
        """
        if self._engine is None:
            return lead
        with self._guard:
            try:
                connection = self._connection or self._connect(self._engine)
                if lead and not self._leading:
                    taken = func.pg_try_advisory_lock(*_key(Lock.LEADER))
                    self._leading = bool(connection.scalar(select(taken)))
                else:
                    connection.scalar(select(1))
            except Exception:
                self.release()
                raise
            return self._leading

    def release(self) -> None:
        with self._guard:
            connection, self._connection, self._leading = self._connection, None, False
            if connection:
                connection.invalidate()  # back in the pool it would keep its locks
                connection.close()

    def hold_until_commit(self, session: Session, lock: Lock) -> None:
        if self._engine is not None:
            session.scalar(select(func.pg_advisory_xact_lock(*_key(lock))))

    def _connect(self, engine: Engine) -> Connection:
        self._connection = connection = engine.connect()
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.scalar(select(func.pg_advisory_lock(*_key(Lock.PROCESS, self.process_number))))
        return connection


def may_claim(holder: Any) -> ColumnElement[bool]:
    """The condition that a row's holder is nobody, dead, or the parameter `process`."""
    dead = func.pg_try_advisory_xact_lock_shared(*_key(Lock.PROCESS, holder))
    return or_(holder.is_(None), holder == bindparam("process"), dead)


def _key(lock: Lock, number: Any = 0) -> tuple[ColumnElement[int], ColumnElement[int]]:
    return cast(lock.value, Integer), cast(number, Integer)
