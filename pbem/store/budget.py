"""The day's sending budget, and how much of it each class of mail may spend."""

from enum import IntEnum

from sqlalchemy import ColumnElement
from sqlmodel import Session, col

from pbem.durations import DAY
from pbem.store import outbox
from pbem.store.models import OutboxItem


class Priority(IntEnum):
    """The classes of mail. The numbers are stored, and lower goes first."""

    PLAY = 0
    """A new decision, a reminder, a result, or mail for a moderator."""
    ANSWER = 1
    NEWS = 2
    """Talk and invitations too."""
    STRANGER = 3
    SURPLUS = 4
    """An answer to junk, or mail for somebody who has had their share of the day."""


_RESERVED_PERCENT = {
    Priority.PLAY: 0,
    Priority.ANSWER: 25,
    Priority.NEWS: 35,
    Priority.STRANGER: 45,
    Priority.SURPLUS: 60,
}
"""How much of the budget a class must leave for those above it."""


def ceiling(budget: int, priority: int) -> int:
    """Mail of this class is rationed once so many mails of any class have been spent."""
    return budget - budget * _RESERVED_PERCENT[Priority(priority)] // 100


def spent(session: Session, now: float) -> int:
    """Count the mail that went out in the last day, or that waits and is not rationed."""
    unsent = outbox.count(session, outbox.UNSENT, ~col(OutboxItem.held))
    return outbox.count_sent(session, now, DAY) + unsent


def spent_on(session: Session, recipient: str, now: float, *conditions: ColumnElement[bool]) -> int:
    """Count as `spent` does, but only mail to them, under any `+tag`, that meets the conditions."""
    counts = col(OutboxItem.sent).is_not(None) | (outbox.WAITING & ~col(OutboxItem.held))
    name, _, domain = recipient.rpartition("@")
    name, to = name.partition("+")[0], col(OutboxItem.recipient)
    tagged = to.startswith(f"{name}+", autoescape=True) & to.endswith(f"@{domain}", autoescape=True)
    theirs = ((to == f"{name}@{domain}") | tagged, col(OutboxItem.created) > now - DAY)
    return outbox.count(session, *theirs, counts, *conditions)
