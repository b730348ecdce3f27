"""One process among those that share a PostgreSQL database. On SQLite there are no others.

A process holds an advisory lock on its own number for as long as it lives, and writes that number
into the rows that it claims. So no transaction stays open while a relay or a model is slow, and
PostgreSQL frees a dead process's claims the moment that its connection drops.
"""

import secrets
import threading
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Integer, cast, func, or_, select, true
from sqlmodel import Session

_OURS = 0x70626500


class Lock(IntEnum):
    """The first halves of the keys of advisory locks."""

    PROCESS = _OURS
    LEAD = _OURS + 1
    BUDGET = _OURS + 2


class Presence:
    def __init__(self, shared: Engine | None) -> None:
        self.number = 1 + secrets.randbelow(2**31 - 1)
        self._shared = shared
        self._guard = threading.Lock()
        self._connection: Connection | None = None
        self._leading = False

    def renew(self, *, lead: bool = False) -> bool:
        """Show that this process lives, and with `lead` try to be the one that leads.

        Gives whether it leads. If this raises, the lead and all claims are lost.
        """
        if self._shared is None:
            return lead
        with self._guard:
            try:
                connection = self._connection or self._arrive(self._shared)
                if lead and not self._leading:
                    taken = func.pg_try_advisory_lock(*_key(Lock.LEAD))
                    self._leading = bool(connection.scalar(select(taken)))
                else:
                    connection.scalar(select(1))
            except Exception:
                self._hang_up()
                raise
            return self._leading

    def leave(self) -> None:
        with self._guard:
            self._hang_up()

    def may_claim(self, holder: Any) -> ColumnElement[bool]:
        """The condition that a row's holder is nobody, this process, or dead."""
        if self._shared is None:
            return true()
        dead = func.pg_try_advisory_xact_lock_shared(*_key(Lock.PROCESS, holder))
        return or_(holder.is_(None), holder == self.number, dead)

    def take_turns(self, session: Session, lock: Lock) -> None:
        """Wait for any other transaction that has called this, and make the next wait."""
        if self._shared is not None:
            session.connection().execute(select(func.pg_advisory_xact_lock(*_key(lock))))

    def _arrive(self, engine: Engine) -> Connection:
        self._connection = connection = engine.connect()
        connection.execution_options(isolation_level="AUTOCOMMIT")
        connection.scalar(select(func.pg_advisory_lock(*_key(Lock.PROCESS, self.number))))
        return connection

    def _hang_up(self) -> None:
        connection, self._connection, self._leading = self._connection, None, False
        if connection:
            connection.invalidate()  # back in the pool it would keep its locks
            connection.close()


def _key(lock: Lock, number: Any = 0) -> tuple[ColumnElement[int], ColumnElement[int]]:
    return cast(lock.value, Integer), cast(number, Integer)
