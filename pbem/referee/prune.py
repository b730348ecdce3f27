"""Keeping the database bounded. Finished games keep their logs for ever.

Each batch is a short transaction of its own. Where some old rows stay, a mark records how far
they have been looked through, so that a run costs only as much as has aged since the last one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, and_, exists, or_
from sqlmodel import Session, col, delete, select

from pbem.referee.site import Site
from pbem.store.database import Database
from pbem.store.marks import read_mark, write_mark
from pbem.store.models import (
    InboxItem,
    Member,
    OutboxItem,
    Person,
    Ruling,
    Stage,
    StoredEvent,
    Table,
    Tally,
    Ticket,
)

ROWS = 200
TABLES = 5

Condition = ColumnElement[bool]


def prune_in_batches(database: Database, site: Site) -> Iterator[None]:
    """Yields between transactions, where the caller may rest or stop."""
    now = site.clock()
    old = now - site.keep_mail
    steps = (
        _Lapsed(InboxItem, InboxItem.id, col(InboxItem.arrived) < old, _handled(InboxItem)),
        _Lapsed(OutboxItem, OutboxItem.id, col(OutboxItem.created) < old, _handled(OutboxItem)),
        _Lapsed(Tally, Tally.key, col(Tally.expires) < now),
        _Aged("tables", Table.ended, old, TABLES, _clear_tables),
        _Aged("tickets", Ticket.created, old, ROWS, _clear_tickets),
        _Aged("people", Person.created, old, ROWS, _clear_strangers),
    )
    for step in steps:
        more = True
        while more:
            with database.transaction() as session:
                more = step.batch(session)
            yield


class _Lapsed:
    """Rows that all go."""

    def __init__(self, model: Any, key: Any, *conditions: Condition) -> None:
        self._delete = delete(model).where(key.in_(select(key).where(*conditions).limit(ROWS)))

    def batch(self, session: Session) -> bool:
        return session.connection().execute(self._delete).rowcount == ROWS


@dataclass(frozen=True)
class _Aged:
    """Rows that are each looked at once, when their `time` has become `old`."""

    name: str
    time: Any
    old: float
    most: int
    clear: Callable[[Session, Condition, float], None]

    def batch(self, session: Session) -> bool:
        mark = f"pruned {self.name}"
        unseen = self.time > (read_mark(session, mark) or 0)
        aged = select(self.time).where(unseen, self.time < self.old).order_by(self.time)
        times = session.exec(aged.limit(self.most)).all()
        if times:
            self.clear(session, and_(unseen, self.time <= times[-1]), self.old)
            write_mark(session, mark, times[-1])
        return len(times) == self.most


def _handled(model: type[InboxItem | OutboxItem]) -> Condition:
    return col(model.stage) != Stage.WAITING


def _clear_tables(session: Session, these: Condition, old: float) -> None:
    """Their tokens, and their talk."""
    tables = select(Table.id).where(these)
    members = select(Member.id).where(col(Member.table_id).in_(tables))
    _delete_tickets(session, col(Ticket.member_id).in_(members), old)
    talk = col(StoredEvent.table_id).in_(tables), col(StoredEvent.speaker_id).is_not(None)
    session.connection().execute(delete(StoredEvent).where(*talk))


def _clear_tickets(session: Session, these: Condition, old: float) -> None:
    """Those of no table, and those issued after their table had ended."""
    long_over = exists().where(
        col(Member.id) == Ticket.member_id, col(Table.id) == Member.table_id, col(Table.ended) < old
    )
    _delete_tickets(session, and_(these, or_(col(Ticket.member_id).is_(None), long_over)), old)


def _delete_tickets(session: Session, these: Condition, old: float) -> None:
    gone = delete(Ticket).where(these).returning(col(Ticket.person_id))
    owners = set(session.connection().scalars(gone))
    _clear_strangers(session, col(Person.id).in_(owners), old)


def _clear_strangers(session: Session, these: Condition, old: float) -> None:
    """Addresses that a stranger typed, and whose owners never wrote."""
    links = (Member.person_id, Ticket.person_id, Ruling.person_id, Ruling.moderator_id)
    session.connection().execute(
        delete(Person).where(
            these,
            col(Person.created) < old,
            ~(col(Person.proved) | col(Person.banned) | col(Person.unsubscribed)),
            *(~exists().where(col(link) == Person.id) for link in links),
        )
    )
