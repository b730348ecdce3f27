"""How much one sender may ask of the site."""

from dataclasses import dataclass

from pbem.durations import DAY, HOUR, format_duration
from pbem.kit import Refusal
from pbem.referee.tables.transaction import Transaction
from pbem.store.counters import clear_counter, increment
from pbem.store.models import Person


@dataclass(frozen=True)
class Limit:
    key: str
    """Names its counters in the database, so it must never change. Nobody is shown it."""
    most: int
    period: float
    sliding: bool = False
    """The period starts again at each hit."""


MAILS = Limit("mails", 300, HOUR)
UNPROVED = Limit("unproved mails", 10, DAY)
ALL_UNPROVED = Limit("unproved mails from everyone", 300, HOUR)
JUNK = Limit("junk", 5, DAY)
ALL_JUNK = Limit("junk from everyone", 10, DAY)
"""A counter's day is not a sliding one, so any 24 hours may see twice this."""
NEW_ADDRESSES = Limit("new addresses", 3, DAY)
TABLES = Limit("new tables", 20, DAY)
INVITATIONS = Limit("invitations", 30, DAY)
INVITATIONS_TO_ONE = Limit("invitations to one person", 5, DAY)
"""Counted for a `pair`, and from nothing again when the guest accepts one."""
NUDGES = Limit("nudges", 2, DAY)
REPORTS = Limit("reports", 5, DAY)
STRANGERS_MESSAGES = Limit("messages to the moderators from all strangers", 10, DAY)
CODES = Limit("codes for signing in", 6, DAY)
CODES_FOR_A_CLIENT = Limit("codes for one client", 30, HOUR)
ALL_CODES = Limit("codes for all strangers", 60, HOUR)

# These end an exchange with a robot that does not say it is one, however slowly it answers.
NO_PLAY = Limit("mails in a row that play no part in a game", 32, 3 * DAY, sliding=True)
NO_COMMAND = Limit("mails in a row with no command", 8, 3 * DAY, sliding=True)
PLAIN_REPLIES = Limit("plain replies in a row", 24, 30 * DAY, sliding=True)


def pair(host: Person, guest: Person) -> str:
    return f"{host.mailbox} {guest.mailbox}"


def hit(tx: Transaction, limit: Limit, who: str | None) -> int:
    """Count one more, and give how many more are allowed. Below zero, this one was too many."""
    if not tx.site.rate_limits:
        return limit.most
    key = f"{limit.key} {who}"
    return limit.most - increment(tx.session, key, tx.now, limit.period, sliding=limit.sliding)


def try_hit(tx: Transaction, limit: Limit, who: str | None) -> bool:
    """Count one more, and give whether it was allowed."""
    return hit(tx, limit, who) >= 0


def hit_or_refuse(tx: Transaction, limit: Limit, who: str | None, things: str) -> None:
    if not try_hit(tx, limit, who):
        raise Refusal(
            f"The limit is {limit.most} {things} in {format_duration(limit.period)}. "
            "Please try again later."
        )


def reset(tx: Transaction, limit: Limit, who: str | None) -> None:
    if tx.site.rate_limits:
        clear_counter(tx.session, f"{limit.key} {who}")
