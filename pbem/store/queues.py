"""The three queues: mail that has come, mail that is to go, and texts to translate.

The statements that run for every mail are built once, as building one costs more than running it.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, case, exists, func, literal_column, true
from sqlmodel import Session, col, delete, insert, select, update

from pbem.store.models import InboxItem, OutboxItem, Stage, TranslationJob
from pbem.store.presence import Presence
from pbem.store.statements import run, run_each

# Written out, so that the partial indexes are seen to apply.
_WAITING: Any = literal_column(f"'{Stage.WAITING}'")
_inbox = InboxItem.metadata.tables["inbox"]
_outbox = OutboxItem.metadata.tables["outbox"]
_ONE = bindparam("one", type_=_inbox.c.id.type)


@dataclass(frozen=True)
class Depth:
    waiting: int
    oldest: float | None
    trouble: str = ""


def _execute(session: Session, statement: Executable, **values: object) -> Any:
    """The ordinary way. The quicker `run` cannot take a list as a value."""
    return session.connection().execute(statement, values)


# The inbox

_THE_MAIL = (_inbox.c.id == _ONE, _inbox.c.stage == _WAITING)
_ADD_MAIL = insert(_inbox)
_WAITING_MAIL = (
    select(_inbox.c.id, _inbox.c.lane)
    .where(_inbox.c.stage == _WAITING)
    .order_by(_inbox.c.id)
    .limit(bindparam("most"))
)
_OLDEST_ARRIVAL = select(func.min(_inbox.c.arrived + 0)).where(_inbox.c.stage == _WAITING)
_LOAD_MAIL = select(_inbox.c.raw, _inbox.c.size, _inbox.c.envelope_from, _inbox.c.envelope_to)
_LOAD_MAIL = _LOAD_MAIL.where(*_THE_MAIL)
_LOCK_MAIL = select(_inbox.c.id).where(*_THE_MAIL).with_for_update(skip_locked=True)
_CLOSE_MAIL = update(_inbox).where(_inbox.c.id == _ONE)


def add_mail(session: Session, **values: object) -> None:
    run(session, _ADD_MAIL, **values)


def waiting_mail(
    session: Session, most: int, but_lanes: Collection[str] = ()
) -> Sequence[tuple[int, str]]:
    """The id and lane of each, oldest first."""
    waiting = _WAITING_MAIL.where(_inbox.c.lane.not_in(but_lanes)) if but_lanes else _WAITING_MAIL
    rows: Sequence[tuple[int, str]] = _execute(session, waiting, most=most).all()
    return rows


def oldest_arrival(session: Session) -> float | None:
    oldest: float | None = _execute(session, _OLDEST_ARRIVAL).scalar()
    return oldest


def load_mail(session: Session, item_id: int) -> tuple[bytes, int, str | None, list[str]] | None:
    """The bytes, size and envelope of a mail that still waits."""
    return next(map(tuple, run(session, _LOAD_MAIL, one=item_id)), None)


def take_mail(session: Session, presence: Presence, item_id: int) -> int | None:
    """Claim a mail before it is read. Gives how many processes have claimed it, this one included,
    or None if it is not to be had."""
    takers: int | None = _execute(session, _taking(presence), one=item_id).scalar()
    return takers


@lru_cache(1)
def _taking(presence: Presence) -> Executable:
    free = _LOCK_MAIL.where(presence.may_claim(_inbox.c.holder)).scalar_subquery()
    newcomer = case((_inbox.c.holder == presence.number, 0), else_=1)
    return (
        update(_inbox)
        .where(_inbox.c.id == free.correlate(None))
        .values(holder=presence.number, attempts=_inbox.c.attempts + newcomer)
        .returning(_inbox.c.attempts)
    )


def claim_mail(session: Session, item_id: int) -> bool:
    """Lock a waiting mail for this transaction, which is what makes it act only once."""
    return bool(run(session, _LOCK_MAIL, one=item_id))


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
    else:
        run(session, _CLOSE_MAIL, one=item_id, stage=stage, sender=sender, outcome=outcome)


# The outbox


class Parcel(NamedTuple):
    """What it takes to send a mail of the outbox."""

    id: int
    recipient: str
    person_id: int | None
    raw: bytes
    created: float
    attempts: int
    priority: int


_earlier = _outbox.alias("earlier")
_BEHIND = exists().where(
    _earlier.c.stage == _WAITING, _earlier.c.lane == _outbox.c.lane, _earlier.c.id < _outbox.c.id
)
_CHANGE_PARCEL = update(_outbox).where(_outbox.c.id == _ONE)
_SENT_BETWEEN = select(func.count()).where(
    _outbox.c.sent > bindparam("since"), _outbox.c.sent <= bindparam("until")
)
_ANY_UNSENT = select(_outbox.c.id).where(_outbox.c.stage == _WAITING).limit(1)


def sendable(
    session: Session,
    now: float,
    most: int,
    presence: Presence | None = None,
    but_to: Collection[str] = (),
) -> list[Parcel]:
    """The first mail of each lane that is due, the urgent ones first.

    With `presence`, those that other processes have claimed are left out, and the rest are locked.
    """
    rows = _execute(session, _sendable(presence), now=now, most=most, but_to=list(but_to))
    return [Parcel(*row) for row in rows]


@lru_cache(2)
def _sendable(presence: Presence | None) -> Executable:
    due = (
        _outbox.select()
        .with_only_columns(*(_outbox.c[name] for name in Parcel._fields))
        .where(_outbox.c.stage == _WAITING, _outbox.c.not_before <= bindparam("now"), ~_BEHIND)
        .where(_outbox.c.recipient.not_in(bindparam("but_to", expanding=True)))
        .order_by(_outbox.c.priority, _outbox.c.id)
        .limit(bindparam("most"))
    )
    if presence is None:
        return due
    return due.where(presence.may_claim(_outbox.c.holder)).with_for_update(skip_locked=True)


def take_parcels(
    session: Session, presence: Presence, parcels: Sequence[Parcel], now: float
) -> None:
    """They count as sent from now on, so that no budget is spent twice."""
    _change(session, parcels, holder=presence.number, sent=now)


def return_parcels(session: Session, parcels: Sequence[Parcel], **changes: object) -> None:
    """Give back mail that was not sent."""
    _change(session, parcels, holder=None, sent=None, **changes)


def finish_sending(
    session: Session, parcels: Sequence[Parcel], now: float | None, outcome: str
) -> None:
    """Take mail out of the queue, sent at `now` or else given up. Its text is not kept."""
    _change(session, parcels, stage=Stage.DONE, raw=None, sent=now, outcome=outcome)
    if forgotten := [parcel.id for parcel in parcels if parcel.person_id is None]:
        _execute(session, delete(_outbox).where(_outbox.c.id.in_(forgotten)))


def _change(session: Session, parcels: Sequence[Parcel], **values: object) -> None:
    if parcels:
        rows = [{"one": parcel.id, **values} for parcel in parcels]
        run_each(session, _CHANGE_PARCEL, rows)


def hasten_blameless(session: Session) -> None:
    """Mail that was put off only because the relay was down is due at once."""
    blameless = _outbox.c.stage == _WAITING, _outbox.c.attempts == 0, _outbox.c.not_before > 0
    session.exec(update(_outbox).where(*blameless).values(not_before=0))


def hurry_lanes(session: Session) -> None:
    """Mail that stands before an urgent one in its lane is urgent too."""
    waiting = OutboxItem.stage == _WAITING
    urgent = select(OutboxItem.lane).where(waiting, OutboxItem.priority == 0)
    session.exec(
        update(OutboxItem)
        .where(waiting, col(OutboxItem.priority) > 0, col(OutboxItem.lane).in_(urgent))
        .values(priority=0)
    )


def urgent_ready(session: Session, now: float) -> int:
    """How many urgent mails are unclaimed, and in a lane that has not been put off."""
    waiting = OutboxItem.stage == _WAITING
    put_off = select(OutboxItem.lane).where(waiting, OutboxItem.not_before > now)
    urgent = waiting, OutboxItem.priority == 0, col(OutboxItem.sent).is_(None)
    ready = select(func.count()).where(*urgent, col(OutboxItem.lane).not_in(put_off))
    return session.exec(ready).one()


def sent_since(session: Session, since: float, until: float = math.inf) -> int:
    """Counted in an index, so it reads no more entries than the budget that it is held against."""
    count: int = _execute(session, _SENT_BETWEEN, since=since, until=until).scalar()
    return count


def any_unsent(session: Session) -> bool:
    return bool(run(session, _ANY_UNSENT))


# Translations


def due_translations(
    session: Session, now: float, most: int, presence: Presence | None = None
) -> Sequence[TranslationJob]:
    """With `presence`, those that other processes have claimed are left out."""
    return session.exec(_due_translations(presence), params={"now": now, "most": most}).all()  # type: ignore[no-any-return]


@lru_cache(2)
def _due_translations(presence: Presence | None) -> Any:
    free = presence.may_claim(col(TranslationJob.holder)) if presence else true()
    due = select(TranslationJob).where(col(TranslationJob.not_before) <= bindparam("now"), free)
    return due.order_by(col(TranslationJob.id)).limit(bindparam("most"))


def take_translations(
    session: Session, presence: Presence, now: float, most: int
) -> Sequence[TranslationJob]:
    locking = _due_translations(presence).with_for_update(skip_locked=True)
    jobs: Sequence[TranslationJob] = session.exec(locking, params={"now": now, "most": most}).all()
    for job in jobs:
        job.holder = presence.number
    return jobs


def put_off_translation(session: Session, job: TranslationJob, until: float, why: str) -> None:
    session.exec(
        update(TranslationJob)
        .where(col(TranslationJob.id) == job.id)
        .values(not_before=until, attempts=job.attempts + 1, outcome=why, holder=None)
    )


# All of them


def hasten_retries(session: Session) -> int:
    statements = (
        update(OutboxItem).where(OutboxItem.stage == _WAITING).values(not_before=0),
        update(TranslationJob).values(not_before=0),
    )
    return sum(session.exec(statement).rowcount for statement in statements)


def retry_all(session: Session) -> int:
    """A mail keeps its count of attempts, so one that has killed a process cannot do so again."""
    aside = update(InboxItem).where(col(InboxItem.stage) == Stage.SET_ASIDE)
    revived = session.exec(aside.values(stage=Stage.WAITING, holder=None)).rowcount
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
