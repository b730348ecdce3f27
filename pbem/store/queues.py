"""What spans all three queues: the inbox, the outbox and the translations."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import case, func, true
from sqlmodel import Session, col, select, update

from pbem.store import inbox, outbox
from pbem.store.models import InboxItem, Member, OutboxItem, Stage, TranslationJob, table_of


@dataclass(frozen=True)
class Depth:
    waiting: int
    oldest: float | None
    trouble: str = ""


def depths(session: Session) -> dict[str, Depth]:
    def depth(row: Any, late: Any, *where: Any) -> Depth:
        totals = select(func.count(), func.min(case((late, row.created))), func.max(row.outcome))
        waiting, oldest, trouble = session.exec(totals.where(*where)).one()
        return Depth(waiting, oldest, trouble or "")

    mail, job = table_of(OutboxItem).c, table_of(TranslationJob).c
    # Mail that is rationed or refused waits for a known cause, and is not stuck.
    unexplained = ~mail.held & mail.refused.is_(None)
    incoming = session.exec(select(func.count()).where(inbox.WAITING)).one()
    return {
        "inbox": Depth(incoming, inbox.oldest_arrival(session)),
        "outbox": depth(mail, unexplained, outbox.WAITING),
        "translations": depth(job, true()),
    }


def retry_now(session: Session) -> int:
    """Make all outgoing mail and translations due. Returns their number."""
    resending = (col(Member.mail_due).is_not(None), col(Member.resend_at).is_not(None))
    statements = (
        update(OutboxItem).where(outbox.WAITING).values(not_before=0),
        update(TranslationJob).values(not_before=0),
        update(Member).where(*resending).values(resend_at=0, mail_due=0),
    )
    return sum(session.exec(statement).rowcount for statement in statements)


def retry_all(session: Session) -> int:
    """Also requeue the mail that was set aside.

    It keeps its count of attempts, so one that has killed a process cannot do so again.
    """
    aside = update(InboxItem).where(inbox.SET_ASIDE)
    requeued = session.exec(aside.values(stage=Stage.WAITING, holder=None)).rowcount
    return requeued + retry_now(session)
