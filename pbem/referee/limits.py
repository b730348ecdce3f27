"""How much one sender may ask of the site."""

from dataclasses import dataclass

from pbem.kit import Refusal
from pbem.referee.durations import DAY, HOUR, tell_duration
from pbem.referee.work import Work
from pbem.store.tallies import clear_tally, tally


@dataclass(frozen=True)
class Limit:
    what: str
    most: int
    period: float
    sliding: bool = False


MAILS = Limit("mails", 300, HOUR)
UNPROVED = Limit("unproved mails", 10, DAY)
ALL_UNPROVED = Limit("unproved mails from everyone", 300, HOUR)
NEW_ADDRESSES = Limit("new addresses", 3, DAY)
TABLES = Limit("new tables", 20, DAY)
INVITATIONS = Limit("invitations", 30, DAY)
INVITATIONS_TO_ONE = Limit("invitations to one person", 5, DAY)
REPORTS = Limit("reports", 5, DAY)

IDLE = Limit("mails in a row that play no part in a game", 32, 3 * DAY, sliding=True)
"""Ends an exchange with a robot that does not say it is one, however slowly it answers."""
NO_COMMAND_WEIGHT = 4


def within(work: Work, limit: Limit, who: str | None, amount: int = 1) -> bool:
    """Count one more, and say whether the limit still holds."""
    if not work.site.rate_limits:
        return True
    key = f"{limit.what} {who}"
    used = tally(work.session, key, work.now, limit.period, amount, sliding=limit.sliding)
    return used <= limit.most


def spend(work: Work, limit: Limit, who: str | None) -> None:
    if not within(work, limit, who):
        raise Refusal(
            f"The limit is {limit.most} {limit.what} in {tell_duration(limit.period)}. "
            "Please try again later."
        )


def forgive(work: Work, limit: Limit, who: str | None) -> None:
    if work.site.rate_limits:
        clear_tally(work.session, f"{limit.what} {who}")
