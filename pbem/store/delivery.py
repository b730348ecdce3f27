"""Whom our mail is failing to reach, and for how long, by what the outbox remembers."""

from itertools import takewhile

from sqlalchemy import exists, func
from sqlmodel import Session, col, select

from pbem.durations import DAY, HOUR
from pbem.store import outbox
from pbem.store.budget import Priority
from pbem.store.models import Member, OutboxItem, table_of

_MAX_STOPPED_DAYS = 3
"""A player's clock stays stopped for so many days on which other mail gets through."""
_BOUNCE_SHOWN = 3 * DAY
_SAME_MOMENT = HOUR
"""Mail that went about the time of a refused one does not show that the site can send."""

_GOT_THROUGH = col(OutboxItem.sent).is_not(None) & col(OutboxItem.refused).is_(None)


def time_out_of_reach(session: Session, member: Member, address: str, now: float) -> float:
    """The longest time for which a member went without a mail that their open decision needed."""
    rows = session.exec(
        select(OutboxItem.created, OutboxItem.sent, OutboxItem.refused, OutboxItem.priority)
        .where(OutboxItem.recipient == address, OutboxItem.member_id == member.id)
        .where(OutboxItem.asked == member.asked)
        .order_by(col(OutboxItem.id))
    ).all()
    gaps, since = [], None
    for at, (created, sent, refused, priority) in enumerate(rows):
        if since is None and (priority <= Priority.ANSWER or at == 0):
            since = created
        if since is not None and sent is not None and refused is None:
            gaps.append((since, sent))
            since = None
    gaps += [] if since is None else [(since, now)]
    return max((_clock_stopped_until(session, address, *gap) - gap[0] for gap in gaps), default=0)


def is_kept_back(session: Session, member: Member, address: str) -> bool:
    """Whether the relay is still refusing a mail that shows their open decision."""
    refused = select(OutboxItem.id).where(outbox.WAITING, col(OutboxItem.refused).is_not(None))
    theirs = refused.where(OutboxItem.recipient == address, OutboxItem.member_id == member.id)
    return session.exec(theirs.where(OutboxItem.asked == member.asked)).first() is not None


def _clock_stopped_until(session: Session, address: str, since: float, reached: float) -> float:
    limit = since + _SAME_MOMENT
    for _ in range(_MAX_STOPPED_DAYS):
        others = others_reached(session, address, limit) if limit < reached else None
        if others is None:
            return reached
        limit = others + DAY
    return min(reached, limit)


def others_reached(session: Session, address: str, since: float) -> float | None:
    """When mail to somebody else first got through after that time."""
    sent = col(OutboxItem.sent)
    first = select(func.min(sent)).where(
        _GOT_THROUGH, sent > since, OutboxItem.recipient != address
    )
    return session.exec(first).one()


def bounces_in_a_row(session: Session, mail: OutboxItem, most: int) -> int:
    """Count how many of the last mails in its lane bounced, up to `most`."""
    last = session.exec(
        select(OutboxItem.refused)
        .where(OutboxItem.recipient == mail.recipient, OutboxItem.lane == mail.lane)
        .where(col(OutboxItem.sent).is_not(None))
        .order_by(col(OutboxItem.id).desc())
        .limit(most)
    )
    return len(list(takewhile(lambda refused: refused is not None, last)))


def count_bounces(session: Session, now: float) -> int:
    """Count the mails that bounced in the last day."""
    bounced = (col(OutboxItem.refused) > now - DAY, col(OutboxItem.sent).is_not(None))
    return outbox.count(session, *bounced)


def trouble(session: Session, now: float) -> str | None:
    """Describe the refusals and bounces after which no mail has reached the same person.

    A stranger's address may be anything, so theirs count only until mail gets through to anybody.
    Those of an answer to junk never count.
    """
    mail, later = table_of(OutboxItem).c, table_of(OutboxItem).alias("later").c
    got_through = exists().where(
        later.id > mail.id, later.sent >= mail.created, later.refused.is_(None)
    )
    rows = session.exec(
        select(mail.recipient, mail.outcome)
        .where(mail.refused.is_not(None), mail.refused > now - _BOUNCE_SHOWN)
        .where(outbox.WAITING | ~got_through.where(later.recipient == mail.recipient))
        .where(mail.priority != Priority.SURPLUS)
        .where((mail.priority < Priority.STRANGER) | ~got_through)
        .order_by(mail.refused)
    ).all()
    if not rows:
        return None
    people = len({recipient for recipient, _ in rows})
    whom = "one address" if people == 1 else f"{people} addresses"
    return f"mail is not getting through to {whom}. The last was {rows[-1][1]}"
