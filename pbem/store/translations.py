"""The queue of texts to translate."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, delete, select, update

from pbem.store.advisory_locks import AdvisoryLocks, may_claim
from pbem.store.models import TranslationJob as Job

_IS_DUE = (col(Job.not_before) <= bindparam("now")) & may_claim(col(Job.holder))
_OLDEST = select(func.min(Job.id)).where(_IS_DUE).group_by(col(Job.table_id)).correlate(None)
_NEXT = select(Job).where(_IS_DUE, col(Job.id).in_(_OLDEST))
_DUE = _NEXT.order_by(col(Job.id)).limit(bindparam("limit"))


def add(
    session: Session, table_id: int, text: str, path: Sequence[str], now: float, **purpose: Any
) -> None:
    job = Job(table_id=table_id, text=text, path=list(path), created=now, not_before=0, **purpose)
    session.add(job)


def cancel(session: Session, table_id: int, **which: int) -> None:
    session.exec(delete(Job).filter_by(table_id=table_id, **which))


def due(session: Session, locks: AdvisoryLocks, now: float, limit: int) -> Sequence[Job]:
    """List each table's oldest free text, so that one table cannot keep the others waiting."""
    values = {"now": now, "process": locks.process_number, "limit": limit}
    return session.exec(_DUE, params=values).all()


def claim(session: Session, locks: AdvisoryLocks, now: float, limit: int) -> Sequence[Job]:
    values = {"now": now, "process": locks.process_number, "limit": limit}
    jobs = session.exec(_DUE.with_for_update(skip_locked=True), params=values).all()
    for job in jobs:
        job.holder = locks.process_number
    return jobs


def postpone(session: Session, job: Job, until: float, why: str) -> None:
    again = {"not_before": until, "attempts": job.attempts + 1, "outcome": why, "holder": None}
    session.exec(update(Job).filter_by(id=job.id).values(again))
