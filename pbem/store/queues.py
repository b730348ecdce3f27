"""The three queues: mail that has come, mail that is to go, and texts to translate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import exists, func, literal_column
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, delete, insert, select, update

from pbem.store.models import InboxItem, OutboxItem, Stage, TranslationJob

# Written out, so that the partial indexes are seen to apply.
_WAITING: Any = literal_column(f"'{Stage.WAITING}'")


@dataclass(frozen=True)
class Depth:
    waiting: int
    oldest: float | None
    trouble: str = ""


# The inbox


def add_mail(session: Session, **values: object) -> None:
    fresh = {"stage": Stage.WAITING, "attempts": 0, "outcome": ""}
    session.connection().execute(insert(InboxItem), fresh | values)


def waiting_mail(session: Session, most: int) -> Sequence[tuple[int, str]]:
    """The id and lane of each, oldest first."""
    waiting = select(InboxItem.id, InboxItem.lane).where(InboxItem.stage == _WAITING)
    return session.exec(waiting.order_by(col(InboxItem.id)).limit(most)).all()


def oldest_arrival(session: Session) -> float | None:
    return session.exec(
        select(func.min(InboxItem.arrived + 0)).where(InboxItem.stage == _WAITING)
    ).one()


def claim_mail(session: Session, item_id: int) -> bool:
    """Lock a waiting mail for this transaction."""
    waiting = select(InboxItem.id).where(InboxItem.id == item_id, InboxItem.stage == _WAITING)
    return session.exec(waiting.with_for_update(skip_locked=True)).first() is not None


def count_attempt(session: Session, item_id: int) -> None:
    mail = update(InboxItem).where(col(InboxItem.id) == item_id)
    session.exec(mail.values(attempts=InboxItem.attempts + 1))


def close_mail(
    session: Session,
    item_id: int,
    stage: Stage,
    sender: str | None,
    outcome: str,
    *,
    erase: bool = False,
) -> None:
    if erase:
        session.exec(delete(InboxItem).where(col(InboxItem.id) == item_id))
        return
    mail = update(InboxItem).where(col(InboxItem.id) == item_id)
    session.connection().execute(mail.values(stage=stage, sender=sender, outcome=outcome))


# The outbox


def sendable(
    session: Session,
    now: float,
    most: int,
) -> list[OutboxItem]:
    """The first mail of each lane that is due, the urgent ones first."""
    earlier = aliased(OutboxItem)
    behind = exists().where(
        col(earlier.stage) == _WAITING,
        col(earlier.lane) == OutboxItem.lane,
        col(earlier.id) < OutboxItem.id,
    )
    due = select(OutboxItem).where(
        OutboxItem.stage == _WAITING,
        OutboxItem.not_before <= now,
        ~behind,
    )
    return list(
        session.exec(due.order_by(col(OutboxItem.priority), col(OutboxItem.id)).limit(most))
    )


def hurry_lanes(session: Session) -> None:
    """Mail that stands before an urgent one in its lane is urgent too."""
    waiting = OutboxItem.stage == _WAITING
    urgent = select(OutboxItem.lane).where(waiting, OutboxItem.priority == 0)
    session.exec(
        update(OutboxItem)
        .where(waiting, col(OutboxItem.priority) > 0, col(OutboxItem.lane).in_(urgent))
        .values(priority=0)
    )


def finish_sending(
    session: Session, items: Sequence[OutboxItem], now: float | None, outcome: str
) -> None:
    """Take mail out of the queue, sent at `now` or else given up. Its text is not kept."""
    these = col(OutboxItem.id).in_([item.id for item in items])
    done = update(OutboxItem).where(these)
    session.connection().execute(done.values(stage=Stage.DONE, raw=None, sent=now, outcome=outcome))
    if any(item.person_id is None for item in items):
        session.exec(delete(OutboxItem).where(these, col(OutboxItem.person_id).is_(None)))


def sent_since(session: Session, moment: float) -> int:
    return session.exec(select(func.count()).where(col(OutboxItem.sent) > moment)).one()


# Translations


def due_translations(session: Session, now: float, most: int) -> Sequence[TranslationJob]:
    due = select(TranslationJob).where(TranslationJob.not_before <= now)
    return session.exec(due.order_by(col(TranslationJob.id)).limit(most)).all()


# All of them


def put_off(session: Session, item: OutboxItem | TranslationJob, until: float, why: str) -> None:
    model = type(item)
    session.exec(
        update(model)
        .where(col(model.id) == item.id)
        .values(not_before=until, attempts=item.attempts + 1, outcome=why)
    )


def hasten_retries(session: Session) -> int:
    statements = (
        update(OutboxItem).where(OutboxItem.stage == _WAITING).values(not_before=0),
        update(TranslationJob).values(not_before=0),
    )
    return sum(session.exec(statement).rowcount for statement in statements)


def retry_all(session: Session) -> int:
    aside = update(InboxItem).where(col(InboxItem.stage) == Stage.SET_ASIDE)
    revived = session.exec(aside.values(stage=Stage.WAITING, attempts=0)).rowcount
    return revived + hasten_retries(session)


def depths(session: Session) -> dict[str, Depth]:
    def depth(since: float, outcome: str, *where: Any) -> Depth:
        row = session.exec(
            select(func.count(), func.min(since + 0), func.max(outcome)).where(*where)
        )
        waiting, oldest, trouble = row.one()
        return Depth(waiting, oldest, trouble or "")

    return {
        "inbox": Depth(
            session.exec(select(func.count()).where(InboxItem.stage == _WAITING)).one(),
            oldest_arrival(session),
        ),
        "outbox": depth(OutboxItem.created, OutboxItem.outcome, OutboxItem.stage == _WAITING),
        "translations": depth(TranslationJob.created, TranslationJob.outcome),
    }
