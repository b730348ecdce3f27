"""The queue of texts to translate."""

from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import and_, bindparam, func
from sqlmodel import Session, col, select, update
from sqlmodel.sql.expression import SelectOfScalar

from pbem.store.advisory_locks import AdvisoryLocks
from pbem.store.models import TranslationJob


def due(session: Session, locks: AdvisoryLocks, now: float, limit: int) -> Sequence[TranslationJob]:
    """List each table's oldest free text, so that one table cannot keep the others waiting."""
    return session.exec(_due(locks), params={"now": now, "limit": limit}).all()


def claim(
    session: Session, locks: AdvisoryLocks, now: float, limit: int
) -> Sequence[TranslationJob]:
    locking = _due(locks).with_for_update(skip_locked=True)
    jobs = session.exec(locking, params={"now": now, "limit": limit}).all()
    for job in jobs:
        job.holder = locks.process_number
    return jobs


def postpone(session: Session, job: TranslationJob, until: float, why: str) -> None:
    session.exec(
        update(TranslationJob)
        .where(col(TranslationJob.id) == job.id)
        .values(not_before=until, attempts=job.attempts + 1, outcome=why, holder=None)
    )


@lru_cache(1)
def _due(locks: AdvisoryLocks) -> SelectOfScalar[TranslationJob]:
    is_due = and_(
        col(TranslationJob.not_before) <= bindparam("now"),
        locks.may_claim(col(TranslationJob.holder)),
    )
    oldest = (
        select(func.min(TranslationJob.id)).where(is_due).group_by(col(TranslationJob.table_id))
    )
    return (
        select(TranslationJob)
        .where(is_due, col(TranslationJob.id).in_(oldest.correlate(None)))
        .order_by(col(TranslationJob.id))
        .limit(bindparam("limit"))
    )
