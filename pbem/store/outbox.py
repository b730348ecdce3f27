"""The queue of outgoing mail. See `budget` for the priorities.

A mail is rationed if it goes only when the day's budget has room for its class. Its column `held`
says so.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, Executable, String, bindparam, exists, func, literal_column
from sqlmodel import Session, col, delete, select, update

from pbem.durations import MINUTE
from pbem.store.advisory_locks import AdvisoryLocks, may_claim
from pbem.store.models import OutboxItem, Purpose, Stage, table_of

# A literal, because a query planner may not match a parameter to a partial index.
_WAITING_STAGE = literal_column(f"'{Stage.WAITING}'", String)
_outbox = table_of(OutboxItem)
_mail, _other = _outbox.c, _outbox.alias().c
WAITING = _mail.stage == _WAITING_STAGE
UNSENT = WAITING & _mail.sent.is_(None)
_MAY_EXPIRE = _mail.member_id.is_(None) & (_mail.purpose == Purpose.ANSWER)
"""Only answers that are about no table expire, as their readers can ask again."""
BLOCKS_ITS_LANE_FOR = 15 * MINUTE
"""A mail whose words a filter refuses then leaves its lane, and so is merged into no other."""
_ALL_PRIORITIES = 100
# A bounce may come before we have noted that the relay took the mail, and must not be undone.
_CHANGE = update(_outbox).where(_mail.id == bindparam("mail_id"), WAITING)
_WITHDRAW = update(_outbox).where(UNSENT).values(stage=Stage.DONE, raw=None, refused=None)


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


_IS_BEHIND_ANOTHER = exists().where(
    _other.stage == _WAITING_STAGE, _other.lane == _mail.lane, _other.id < _mail.id
)
_DUE = (
    _outbox.select()
    .with_only_columns(*_mail[QueuedMail._fields[:-1]], _mail.held)
    .where(WAITING, _mail.not_before <= bindparam("now"), ~_IS_BEHIND_ANOTHER)
    .where(_mail.recipient.not_in(bindparam("skip_recipients", expanding=True)))
    .where(~_mail.held | (_mail.priority < bindparam("rationed_below")))
    .where(may_claim(_mail.holder))
    .order_by(_mail.priority, _mail.id)
    .limit(bindparam("limit"))
    .with_for_update(skip_locked=True)
)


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
    values = {
        "now": now,
        "limit": limit,
        "process": locks.process_number,
        "skip_recipients": list(skip_recipients),
        "rationed_below": rationed_below,
    }
    return [QueuedMail._make(row) for row in session.connection().execute(_DUE, values)]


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
    mail, first, notice = _mail, _outbox.alias().c, _outbox.alias().c
    lane = bindparam("of_lane", type_=String)
    is_rationed = first.held & (first.priority >= bindparam("of_class"))
    is_kept_back = first.refused > first.created + 2 * BLOCKS_ITS_LANE_FOR
    notices = notice.stage == _WAITING_STAGE, notice.lane == lane, notice.purpose == Purpose.NOTICE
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
    stale = _WITHDRAW.where(_mail.held, _mail.created < before, _MAY_EXPIRE)
    session.exec(stale.values(outcome="not sent, for want of budget"))


def promote_rationed(session: Session, before: float, priority: int) -> None:
    """The rationed mail from before that time that never expires rises to this class at least."""
    _promote(session, priority, _mail.held, _mail.created < before, ~_MAY_EXPIRE)


def promote_urgent_lanes(session: Session) -> None:
    """Mail that stands before an urgent one in its lane is urgent too."""
    urgent = select(_other.lane).where(_other.stage == _WAITING_STAGE, _other.priority == 0)
    _promote(session, 0, _mail.lane.in_(urgent))


def _promote(session: Session, priority: int, *conditions: ColumnElement[bool]) -> None:
    rising = update(_outbox).where(WAITING, _mail.priority > priority, *conditions)
    session.exec(rising.values(priority=priority))


def _update(session: Session, mails: Sequence[QueuedMail], **values: object) -> None:
    if mails:
        session.connection().execute(_CHANGE, [{"mail_id": mail.id, **values} for mail in mails])


def count(session: Session, *conditions: ColumnElement[bool]) -> int:
    return session.exec(select(func.count()).where(*conditions)).one()


def count_urgent(session: Session, now: float) -> int:
    """Count the urgent mails that are unclaimed, and in a lane that has not been postponed."""
    postponed = select(_other.lane).where(_other.stage == _WAITING_STAGE, _other.not_before > now)
    return count(session, UNSENT, _mail.priority == 0, _mail.lane.not_in(postponed))


def count_sent(session: Session, now: float, period: float) -> int:
    """Mail dated far ahead was sent before the clock was set back."""
    return count(session, _mail.sent > now - period, _mail.sent <= now + period)


def any_waiting(session: Session) -> bool:
    """Whether any mail waits that is not rationed."""
    return session.exec(select(_mail.id).where(WAITING, ~_mail.held).limit(1)).first() is not None
