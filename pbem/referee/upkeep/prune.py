"""Keeping the database bounded. Finished games keep their logs for ever.

Each batch is a short transaction of its own. Where some old rows stay, a site value records how far
they have been looked through, so that a run costs only as much as has aged since the last one.
"""

from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import ColumnElement, exists
from sqlmodel import Session, col, delete, select

from pbem.referee.site import Site
from pbem.store.database import Database
from pbem.store.models import (
    PLACES,
    Browser,
    Counter,
    InboxItem,
    Member,
    OutboxItem,
    Person,
    Ruling,
    Stage,
    StoredEvent,
    Table,
    Ticket,
    Tournament,
)
from pbem.store.outbox import WAITING
from pbem.store.site_values import read_site_value, write_site_value

ROWS = 200
TABLES = 5

Condition = ColumnElement[bool]
Clear = Callable[[Session, Condition, float], None]


def prune_in_batches(database: Database, site: Site) -> Iterator[None]:
    """Yields between transactions, where the caller may rest or stop."""
    now = site.clock()
    old = now - site.keep_mail
    for key, gone in (
        (
            col(InboxItem.id),
            (col(InboxItem.arrived) < old) & (col(InboxItem.stage) != Stage.WAITING),
        ),
        (col(OutboxItem.id), (col(OutboxItem.created) < old) & ~WAITING),
        (col(Counter.key), col(Counter.expires) < now),
        (col(Browser.key), col(Browser.expires) < now),
    ):
        yield from _delete_all(database, key, gone)
    for name, time, most, clear in (
        ("tables", Table.ended, TABLES, _clear_tables),
        ("tournaments", Tournament.ended, TABLES, _clear_tournaments),
        ("tickets", Ticket.created, ROWS, _clear_tickets),
        ("people", Person.created, ROWS, _clear_strangers),
    ):
        yield from _scan_once(database, name, time, old, most, clear)
    database.empty_journal()


def _delete_all(database: Database, key: Any, these: Condition) -> Iterator[None]:
    batch = delete(key.class_).where(key.in_(select(key).where(these).limit(ROWS)))
    deleted = ROWS
    while deleted == ROWS:
        with database.transaction() as session:
            deleted = session.connection().execute(batch).rowcount
        yield


def _scan_once(
    database: Database, name: str, time: Any, old: float, most: int, clear: Clear
) -> Iterator[None]:
    """Give each row to `clear` once, when its `time` has become older than `old`."""
    found = most
    while found == most:
        with database.transaction() as session:
            unseen = time > (read_site_value(session, f"pruned {name}") or 0)
            aged = select(time).where(unseen, time < old).order_by(time)
            times = session.exec(aged.limit(most)).all()
            if found := len(times):
                clear(session, unseen & (time <= times[-1]), old)
                write_site_value(session, f"pruned {name}", times[-1])
        yield


def _clear_tables(session: Session, these: Condition, old: float) -> None:
    """Delete the reply tokens and the talk of these tables."""
    tables = select(Table.id).where(these)
    members = select(Member.id).where(col(Member.table_id).in_(tables))
    _delete_tickets(session, col(Ticket.member_id).in_(members), old)
    _clear_talk(session, tables)


def _clear_tournaments(session: Session, these: Condition, old: float) -> None:
    _delete_tickets(session, col(Ticket.tournament_id).in_(select(Tournament.id).where(these)), old)


def _clear_talk(session: Session, tables: Any) -> None:
    """Talk that still waits for a reader stays, until the token of the mail with it is old."""
    waiting = select(Member.table_id).where(col(Member.waiting_talk).is_not(None))
    table_id, is_talk = col(StoredEvent.table_id), col(StoredEvent.speaker_id).is_not(None)
    gone = delete(StoredEvent).where(table_id.in_(tables), table_id.not_in(waiting), is_talk)
    session.connection().execute(gone)


def _clear_tickets(session: Session, these: Condition, old: float) -> None:
    """Delete the tickets that belong nowhere, or were issued after the end of their games."""
    of_nothing = col(Ticket.member_id).is_(None) & col(Ticket.tournament_id).is_(None)
    table_over = exists().where(
        col(Member.id) == Ticket.member_id, col(Table.id) == Member.table_id, col(Table.ended) < old
    )
    over = exists().where(col(Tournament.id) == Ticket.tournament_id, col(Tournament.ended) < old)
    theirs = select(Table.id).join(Member).join(Ticket).where(these, col(Table.ended) < old)
    _clear_talk(session, theirs)
    _delete_tickets(session, these & (of_nothing | table_over | over), old)


def _delete_tickets(session: Session, these: Condition, old: float) -> None:
    gone = delete(Ticket).where(these).returning(col(Ticket.person_id))
    owners = set(session.connection().scalars(gone))
    _clear_strangers(session, col(Person.id).in_(owners), old)


def _clear_strangers(session: Session, these: Condition, old: float) -> None:
    """Delete the addresses that a stranger typed, and whose owners never wrote."""
    links = [*PLACES, Ticket.person_id, Browser.person_id, Ruling.person_id, Ruling.moderator_id]
    session.connection().execute(
        delete(Person).where(
            these,
            col(Person.created) < old,
            ~(col(Person.proved) | col(Person.banned) | col(Person.unsubscribed)),
            *(~exists().where(col(link) == Person.id) for link in links),
        )
    )
