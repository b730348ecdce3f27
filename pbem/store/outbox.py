"""The queue of outgoing mail. See `budget` for the priorities.

A mail is rationed if it goes only when the day's budget has room for its class. Its column `held`
says so.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sqlalchemy import Executable, String, bindparam, exists, func, literal_column
from sqlmodel import Session, col, delete, insert, select, update

from pbem.durations import MINUTE
from pbem.store.advisory_locks import AdvisoryLocks
from pbem.store.models import OutboxItem, Purpose, Stage, table_of

# A literal, because a query planner may not match a parameter to a partial index.
_WAITING_STAGE = literal_column(f"'{Stage.WAITING}'", String)
_outbox = table_of(OutboxItem)
WAITING = _outbox.c.stage == _WAITING_STAGE
BLOCKS_ITS_LANE_FOR = 15 * MINUTE
"""A mail whose words a filter refuses then leaves its lane, and so is merged into no other."""
_ALL_PRIORITIES = 100
_ADD = insert(_outbox)
# A bounce may come before we have noted that the relay took the mail, and must not be undone.
_CHANGE = update(_outbox).where(_outbox.c.id == bindparam("mail_id"), WAITING)
_WITHDRAW = (
    update(_outbox)
    .where(WAITING, _outbox.c.sent.is_(None))
    .values(stage=Stage.DONE, raw=None, refused=None)
)


class QueuedMail(NamedTuple):
    """A copy of what it takes to send a row, which can be handed to another thread."""

    id: int
    recipient: str
    person_id: int | None
    raw: bytes
    created: float
    attempts: int
    priority: int
    rationed: bool


class WithdrawnMail(NamedTuple):
    kind: str
    purpose: Purpose
    priority: int
    tells: list[int] | None


def add(session: Session, **values: object) -> None:
    session.connection().execute(_ADD, values)


def due(
    session: Session,
    locks: AdvisoryLocks,
    now: float,
    limit: int,
    skip_recipients: Collection[str] = (),
    rationed_below: int = _ALL_PRIORITIES,
) -> list[QueuedMail]:
    """Lock the first mail of each lane, if it is due and free. The urgent ones come first.

    Rationed mail is among them only if its priority is below `rationed_below`.
    """
    skipped = list(skip_recipients)
    values = {
        "now": now,
        "limit": limit,
        "skip_recipients": skipped,
        "rationed_below": rationed_below,
    }
    return [QueuedMail(*row) for row in session.connection().execute(_due(locks), values)]


@lru_cache(1)
def _due(locks: AdvisoryLocks) -> Executable:
    """Built once, as that costs more than running it."""
    mail, earlier = _outbox.c, _outbox.alias("earlier").c
    behind_another = exists().where(
        earlier.stage == _WAITING_STAGE, earlier.lane == mail.lane, earlier.id < mail.id
    )
    return (
        _outbox.select()
        .with_only_columns(*(mail[name] for name in QueuedMail._fields[:-1]), mail.held)
        .where(WAITING, mail.not_before <= bindparam("now"), ~behind_another)
        .where(mail.recipient.not_in(bindparam("skip_recipients", expanding=True)))
        .where(~mail.held | (mail.priority < bindparam("rationed_below")))
        .where(locks.may_claim(mail.holder))
        .order_by(mail.priority, mail.id)
        .limit(bindparam("limit"))
        .with_for_update(skip_locked=True)
    )


def claim(session: Session, locks: AdvisoryLocks, mails: Sequence[QueuedMail], now: float) -> None:
    """They count as sent from now on, so that no budget is spent twice."""
    _update(session, mails, holder=locks.process_number, sent=now)


def release(session: Session, mails: Sequence[QueuedMail], **changes: object) -> None:
    """Give up the claim on mail that was not sent."""
    _update(session, mails, holder=None, sent=None, **changes)


def close(session: Session, mails: Sequence[QueuedMail], sent: float | None, outcome: str) -> None:
    """Take mail out of the queue, and drop its text. `sent` is None if it was given up."""
    _update(session, mails, stage=Stage.DONE, raw=None, sent=sent, outcome=outcome, refused=None)
    if forgotten := [mail.id for mail in mails if mail.person_id is None]:
        session.exec(delete(OutboxItem).where(col(OutboxItem.id).in_(forgotten)))


def withdraw_outdated(session: Session, lane: str, priority: int) -> list[WithdrawnMail]:
    """Take out the waiting mail of a lane that a new one of this class can replace."""
    values = {"of_lane": lane, "of_class": priority}
    return [WithdrawnMail(*row) for row in session.connection().execute(_outdated(), values)]


@cache
def _outdated() -> Executable:
    """Only the end of a lane is replaced, so that its news stays in order."""
    mail, first, notice = _outbox.c, _outbox.alias("first").c, _outbox.alias("notice").c
    lane = bindparam("of_lane", type_=String)
    is_rationed = first.held & (first.priority >= bindparam("of_class"))
    is_kept_back = first.refused > first.created + 2 * BLOCKS_ITS_LANE_FOR
    notices = (
        notice.stage == _WAITING_STAGE,
        notice.lane == lane,
        notice.purpose == Purpose.NOTICE,
    )
    start = select(func.min(first.id)).where(
        first.stage == _WAITING_STAGE,
        first.lane == lane,
        is_rationed | (is_kept_back & (first.purpose == Purpose.NEWS)),
        ~exists().where(*notices, notice.id >= first.id),
    )
    return (
        _WITHDRAW.where(mail.lane == lane, mail.id >= start.scalar_subquery())
        .values(outcome="merged into a later mail")
        .returning(mail.kind, mail.purpose, mail.priority, mail.tells)
    )


def expire_rationed(session: Session, before: float) -> None:
    """Only answers that are about no table expire, as their readers can ask again."""
    mail = _outbox.c
    stale = _WITHDRAW.where(mail.held, mail.created < before, mail.member_id.is_(None))
    stale = stale.where(mail.purpose == Purpose.ANSWER)
    session.connection().execute(stale.values(outcome="not sent, for want of budget"))


def promote_rationed(session: Session, before: float, priority: int) -> None:
    """The rationed mail from before that time that never expires rises to this class at least."""
    mail = _outbox.c
    is_kept = mail.member_id.is_not(None) | (mail.purpose != Purpose.ANSWER)
    rising = update(_outbox).where(WAITING, mail.held, mail.created < before, is_kept)
    session.connection().execute(rising.where(mail.priority > priority).values(priority=priority))


def _update(session: Session, mails: Sequence[QueuedMail], **values: object) -> None:
    if mails:
        session.connection().execute(_CHANGE, [{"mail_id": mail.id, **values} for mail in mails])


def promote_urgent_lanes(session: Session) -> None:
    """Mail that stands before an urgent one in its lane is urgent too."""
    urgent = select(OutboxItem.lane).where(WAITING, OutboxItem.priority == 0)
    session.exec(
        update(OutboxItem)
        .where(WAITING, col(OutboxItem.priority) > 0, col(OutboxItem.lane).in_(urgent))
        .values(priority=0)
    )


def count_urgent(session: Session, now: float) -> int:
    """Count the urgent mails that are unclaimed, and in a lane that has not been postponed."""
    postponed = select(OutboxItem.lane).where(WAITING, OutboxItem.not_before > now)
    return session.exec(
        select(func.count())
        .where(WAITING, OutboxItem.priority == 0, col(OutboxItem.sent).is_(None))
        .where(col(OutboxItem.lane).not_in(postponed))
    ).one()


def count_sent(session: Session, now: float, period: float) -> int:
    """Mail dated far ahead was sent before the clock was set back."""
    sent = col(OutboxItem.sent)
    return session.exec(select(func.count()).where(sent > now - period, sent <= now + period)).one()


def any_waiting(session: Session) -> bool:
    """Whether any mail waits that is not rationed."""
    unrationed = select(OutboxItem.id).where(WAITING, ~col(OutboxItem.held)).limit(1)
    return session.exec(unrationed).first() is not None
