"""A table's events and its log: rows that are only ever added, so they need no ORM objects."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select
from sqlmodel import Session

from pbem.store.models import LogEntry, StoredEvent, table_of


class EventRow(NamedTuple):
    """See `StoredEvent`."""

    number: int
    audience: list[str]
    text: str
    quotes: list[list[str]]
    speaker_id: int | None
    conversation: str | None


_event, _entry = table_of(StoredEvent).c, table_of(LogEntry).c
_EVENTS = select(*_event[EventRow._fields]).where(_event.table_id == bindparam("table_id"))
_EVENTS_SINCE = _EVENTS.where(_event.number >= bindparam("since")).order_by(_event.number)
_LOG = (
    select(_entry.entry, _entry.seal, _entry.reveals, _entry.automatic)
    .where(_entry.table_id == bindparam("table_id"))
    .order_by(_entry.number)
)


def events(session: Session, table_id: int, since: int, talk: Collection[str]) -> list[EventRow]:
    """All from that number on, or only those of these conversations."""
    query = _EVENTS_SINCE.where(_event.conversation.in_(talk)) if talk else _EVENTS_SINCE
    rows = session.connection().execute(query, {"table_id": table_id, "since": since})
    return [EventRow._make(row) for row in rows]


def talk(
    session: Session, table_id: int, conversation: str, before: int, most: int
) -> list[EventRow]:
    """The last events of a conversation before that number, in order."""
    said = _EVENTS.where(_event.conversation == conversation, _event.number < before)
    last = said.order_by(_event.number.desc()).limit(most)
    rows = session.connection().execute(last, {"table_id": table_id})
    return [EventRow._make(row) for row in rows][::-1]


def log(session: Session, table_id: int) -> Iterable[tuple[dict[str, Any], str, bool, bool]]:
    return session.connection().execute(_LOG, {"table_id": table_id})
