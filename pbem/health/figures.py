"""How big and how busy a site is, for `pbem status` and `/metrics`."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import func
from sqlmodel import Session, select

from pbem.durations import DAY, MINUTE, format_duration
from pbem.health.parts import DELIVERY
from pbem.store import delivery, inbox, queues
from pbem.store.models import InboxItem, OutboxItem, Person, Stage, Status, Table, table_of

STUCK_AFTER = 15 * MINUTE


@dataclass(frozen=True)
class Queue:
    waiting: int
    oldest_seconds: float


@dataclass(frozen=True)
class Figures:
    """`pbem status --json` prints these names, so they must stay."""

    queues: dict[str, Queue]
    tables: dict[str, dict[str, int]]
    """By game, and then by status."""
    people: int
    received: int
    """In the last 24 hours, as is `sent`."""
    sent: int
    set_aside: int


def read_queues(session: Session, now: float) -> dict[str, Queue]:
    return {
        name: Queue(depth.waiting, round(max(now - (depth.oldest or now), 0), 3))
        for name, depth in queues.depths(session).items()
    }


def read_figures(session: Session, now: float) -> Figures:
    def count(*where: Any) -> int:
        return session.exec(select(func.count()).where(*where)).one()

    # Plain columns, as setting the ORM up would take `pbem status` longer than these queries.
    table, person, received, sent = (
        table_of(model).c for model in (Table, Person, InboxItem, OutboxItem)
    )
    tables: dict[str, dict[str, int]] = {}
    grouped = select(table.game, table.status, func.count()).group_by(table.game, table.status)
    for game, status, number in session.exec(grouped):
        tables.setdefault(game, dict.fromkeys(map(str, Status), 0))[status] = number
    return Figures(
        queues=read_queues(session, now),
        tables=tables,
        people=count(person.proved, person.address.is_not(None)),
        received=count(received.arrived > now - DAY),
        sent=count(sent.sent > now - DAY, sent.stage == Stage.DONE),
        set_aside=count(inbox.SET_ASIDE),
    )


def stored_problems(session: Session, now: float) -> dict[str, str]:
    """Those that the database shows, by the name of the part."""
    problems = {
        f"{name} queue": f"something has waited for {format_duration(queue.oldest_seconds)}"
        for name, queue in read_queues(session, now).items()
        if queue.oldest_seconds > STUCK_AFTER
    }
    trouble = delivery.trouble(session, now)
    return problems | ({DELIVERY: trouble} if trouble else {})
