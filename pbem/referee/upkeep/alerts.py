"""Telling the moderators of trouble."""

from pbem.durations import HOUR
from pbem.kit.page import Text
from pbem.referee.tables.transaction import Transaction
from pbem.store.counters import increment
from pbem.store.models import Person


def moderators(tx: Transaction) -> list[Person]:
    return [tx.person(address) for address in tx.site.moderators]


def alert_moderators(tx: Transaction, topic: str, text: str, *, interval: float = 6 * HOUR) -> None:
    """Says nothing if they have had an alert on the same topic within the interval."""
    if tx.site.moderators and increment(tx.session, f"alert {topic}", tx.now, interval) == 1:
        advice = Text("To see the queues, send ADMIN QUEUE. To try again, send ADMIN RETRY.")
        tx.tell(moderators(tx), "The server needs a look", Text(text, "warning"), advice)
