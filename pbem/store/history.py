"""A table's events and its log: rows that are only ever added, so they need no ORM objects."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Table, bindparam, insert, select
from sqlmodel import Session

from pbem.store.models import LogEntry, StoredEvent, table_of


class EventRow(NamedTuple):
    """See `StoredEvent`."""

    table_id: int
    number: int
    audience: list[str]
    text: str
    quotes: list[list[str]]
    speaker_id: int | None
    conversation: str | None


class LogRow(NamedTuple):
    """See `LogEntry`."""

    table_id: int
    number: int
    entry: dict[str, Any]
    seal: str
    at: float
    reveals: bool
    automatic: bool


_TABLES: dict[type[EventRow | LogRow], Table] = {
    EventRow: table_of(StoredEvent),
    LogRow: table_of(LogEntry),
}
_EVENTS = _TABLES[EventRow].c
_INSERT = {kind: insert(table) for kind, table in _TABLES.items()}
_SELECT = {
    kind: select(*(table.c[name] for name in kind._fields))
    .where(table.c.table_id == bindparam("table_id"), table.c.number >= bindparam("since"))
    .order_by(table.c.number)
    for kind, table in _TABLES.items()
}


def append(session: Session, row: EventRow | LogRow) -> None:
    session.connection().execute(_INSERT[type(row)], row._asdict())


def events(
    session: Session, table_id: int, since: int, talk: Collection[str] = ()
) -> list[EventRow]:
    """All from that number on, or only those of these conversations."""
    query = _SELECT[EventRow].where(_EVENTS.conversation.in_(talk)) if talk else _SELECT[EventRow]
    rows = session.connection().execute(query, {"table_id": table_id, "since": since})
    return [EventRow._make(row) for row in rows]


def talk(
    session: Session, table_id: int, conversation: str, before: int, most: int
) -> list[EventRow]:
    """The last events of a conversation before that number, in order."""
    said = _SELECT[EventRow].where(_EVENTS.conversation == conversation, _EVENTS.number < before)
    last = said.order_by(None).order_by(_EVENTS.number.desc()).limit(most)
    rows = session.connection().execute(last, {"table_id": table_id, "since": 0})
    return [EventRow._make(row) for row in rows][::-1]


def log(session: Session, table_id: int) -> list[LogRow]:
    rows = session.connection().execute(_SELECT[LogRow], {"table_id": table_id, "since": 0})
    return [LogRow._make(row) for row in rows]
