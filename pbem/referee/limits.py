"""How much one sender may ask of the site."""

from dataclasses import dataclass

from pbem.durations import DAY, HOUR, tell_duration
from pbem.kit import Refusal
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

# These end an exchange with a robot that does not say it is one, however slowly it answers.
IDLE = Limit("mails in a row that play no part in a game", 32, 3 * DAY, sliding=True)
SENSELESS = Limit("mails in a row with no command", 8, 3 * DAY, sliding=True)


def left(work: Work, limit: Limit, who: str | None) -> int:
    """Count one more, and say how many more are allowed. Below zero, this one was too many."""
    if not work.site.rate_limits:
        return limit.most
    key = f"{limit.what} {who}"
    return limit.most - tally(work.session, key, work.now, limit.period, sliding=limit.sliding)


def within(work: Work, limit: Limit, who: str | None) -> bool:
    return left(work, limit, who) >= 0


def spend(work: Work, limit: Limit, who: str | None) -> None:
    if not within(work, limit, who):
        raise Refusal(
            f"The limit is {limit.most} {limit.what} in {tell_duration(limit.period)}. "
            "Please try again later."
        )


def forgive(work: Work, limit: Limit, who: str | None) -> None:
    if work.site.rate_limits:
        clear_tally(work.session, f"{limit.what} {who}")
