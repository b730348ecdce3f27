"""The queue of incoming mail.

The statements that every mail needs are built once, as building one costs more than running it.
"""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row, bindparam, case, func, literal_column
from sqlmodel import Session, col, delete, select, update

from pbem.store.advisory_locks import AdvisoryLocks, may_claim
from pbem.store.models import InboxItem, Stage, table_of

MAX_KEPT_BYTES = 256_000

_inbox = table_of(InboxItem)
WAITING = _inbox.c.stage == literal_column(f"'{Stage.WAITING}'")
SET_ASIDE = _inbox.c.stage == literal_column(f"'{Stage.SET_ASIDE}'")
"""Both are literals, because a query planner may not match a parameter to a partial index."""
_THE_MAIL = _inbox.c.id == bindparam("item_id")
_LIST = (
    select(_inbox.c.id, _inbox.c.lane, func.coalesce(func.length(_inbox.c.raw), 0))
    .where(WAITING, _inbox.c.lane.not_in(bindparam("skip_lanes", expanding=True)))
    .order_by(_inbox.c.id)
    .limit(bindparam("limit"))
)
_LOAD = _inbox.select().where(_THE_MAIL, WAITING)
_LOCK = select(_inbox.c.id).where(_THE_MAIL, WAITING).with_for_update(skip_locked=True)
_FREE = _LOCK.where(may_claim(_inbox.c.holder)).correlate(None).scalar_subquery()
_NEWCOMER = case((_inbox.c.holder == bindparam("process"), 0), else_=1)
_CLAIM = (
    update(_inbox)
    .where(_inbox.c.id == _FREE)
    .values(holder=bindparam("process"), attempts=_inbox.c.attempts + _NEWCOMER)
    .returning(_inbox.c.attempts)
)
_CHANGE = update(_inbox).where(_THE_MAIL)
_KEEPING_TEXT = _CHANGE.values(raw=case((_inbox.c.size <= MAX_KEPT_BYTES, _inbox.c.raw)))
_DROPPING_TEXT = _CHANGE.values(raw=None, envelope_from=None, envelope_to=[])


def waiting(
    session: Session, limit: int, skip_lanes: Collection[str] = ()
) -> Sequence[tuple[int, str, int]]:
    """The id, lane and stored size of each mail, oldest first."""
    rows = session.connection().execute(_LIST, {"limit": limit, "skip_lanes": list(skip_lanes)})
    return [(item_id, lane, size) for item_id, lane, size in rows]


def oldest_arrival(session: Session) -> float | None:
    # "+ 0" keeps the planner off the index of arrivals, which holds all the finished mail too.
    oldest: float | None = session.scalar(select(func.min(_inbox.c.arrived + 0)).where(WAITING))
    return oldest


def load(session: Session, item_id: int) -> Row[Any] | None:
    """The columns of an `InboxItem`, or None unless it still waits."""
    return session.connection().execute(_LOAD, {"item_id": item_id}).first()


def claim(session: Session, locks: AdvisoryLocks, item_id: int) -> int | None:
    """Mark a mail as this process's, before it is parsed.

    Returns how many processes have claimed it, this one included, or None if it is not free.
    """
    values = {"item_id": item_id, "process": locks.process_number}
    claims: int | None = session.connection().scalar(_CLAIM, values)
    return claims


def lock(session: Session, item_id: int) -> bool:
    """Lock a waiting mail for this transaction, so that it is handled only once."""
    return session.connection().scalar(_LOCK, {"item_id": item_id}) is not None


def close(
    session: Session, item_id: int, sender: str | None, outcome: str, *, keep_text: bool
) -> None:
    """The text of a mail over `MAX_KEPT_BYTES` is never kept."""
    values = {"item_id": item_id, "stage": Stage.DONE, "sender": sender, "outcome": outcome}
    session.connection().execute(_KEEPING_TEXT if keep_text else _DROPPING_TEXT, values)


def set_aside(session: Session, item_id: int, sender: str | None, outcome: str) -> None:
    values = {"item_id": item_id, "stage": Stage.SET_ASIDE, "sender": sender, "outcome": outcome}
    session.connection().execute(_CHANGE, values)


def erase(session: Session, item_id: int) -> None:
    session.exec(delete(InboxItem).where(col(InboxItem.id) == item_id))
