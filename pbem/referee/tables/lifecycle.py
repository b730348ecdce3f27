"""Events that other features can act on. See `Referee.subscribe`."""

from dataclasses import dataclass

from pbem.referee.tickets import IssuedTicket
from pbem.store.models import OutboxItem, Person


class LifecycleEvent:
    """Something has happened, and its subscribers are told before the transaction ends."""


@dataclass(frozen=True)
class GameEnded(LifecycleEvent):
    table_id: int
    played_out: bool
    """False if it was ended early. Its game may then not be installed."""


@dataclass(frozen=True)
class PersonLost(LifecycleEvent):
    """They have unsubscribed, been banned or forgotten, or their mail bounces."""

    person_id: int
    by_a_bounce: bool = False


@dataclass(frozen=True)
class MailBounced(LifecycleEvent):
    """A mail of ours came back although its address is good, so it is worth another try."""

    ticket: IssuedTicket
    reader: Person
    sent: OutboxItem
    again_at: float
