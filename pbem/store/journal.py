"""The rows that are only ever added: log entries, events, outgoing mail and tickets.

Every move makes several, so they bypass the ORM and are written together as the transaction ends.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Insert, bindparam, insert, select
from sqlmodel import Session, SQLModel, col

from pbem.store.models import Member, Ticket
from pbem.store.statements import run, run_each


class Happening(NamedTuple):
    """A row of `StoredEvent`."""

    number: int
    audience: list[str]
    text: str
    quotes: list[list[str]]
    speaker_id: int | None


class Logged(NamedTuple):
    """A row of `LogEntry`."""

    number: int
    entry: dict[str, Any]
    seal: str
    at: float
    reveals: bool
    automatic: bool


class Issued(NamedTuple):
    """A row of `Ticket`, with the table that it is for."""

    token: str
    person_id: int
    member_id: int | None
    asked: int | None
    memory: bytes
    held: dict[str, Any] | None
    table_id: int | None


_TICKET = (
    select(*(getattr(Ticket, field) for field in Issued._fields[:-1]), col(Member.table_id))
    .outerjoin(Member, col(Member.id) == Ticket.member_id)
    .where(col(Ticket.token) == bindparam("token"))
)


@cache
def _inserting(model: type[SQLModel]) -> Insert:
    return insert(model.metadata.tables[str(model.__tablename__)])


@cache
def _reading(name: str, fields: tuple[str, ...]) -> Any:
    rows = SQLModel.metadata.tables[name].c
    wanted = rows.table_id == bindparam("table_id"), rows.number >= bindparam("since")
    return select(*(rows[field] for field in fields)).where(*wanted).order_by(rows.number)


class Journal:
    """Reading gives only what earlier transactions wrote."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._rows: dict[type[SQLModel], list[dict[str, object]]] = defaultdict(list)

    def add(self, model: type[SQLModel], **values: object) -> None:
        self._rows[model].append(values)

    def write(self) -> None:
        for model, rows in self._rows.items():
            run_each(self._session, _inserting(model), rows)
        self._rows.clear()

    def ticket(self, tokens: Iterable[str]) -> Issued | None:
        """That of the first token which has one."""
        found = (row for token in tokens for row in run(self._session, _TICKET, token=token))
        return next(map(Issued._make, found), None)

    def events(self, table_id: int, since: int) -> list[Happening]:
        return [Happening(*row) for row in self._read("events", Happening._fields, table_id, since)]

    def log(self, table_id: int) -> list[Logged]:
        return [Logged(*row) for row in self._read("log", Logged._fields, table_id, 0)]

    def _read(self, name: str, fields: tuple[str, ...], table_id: int, since: int) -> Any:
        return run(self._session, _reading(name, fields), table_id=table_id, since=since)
