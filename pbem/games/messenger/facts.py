"""What the events carry for the dossier. Any other fact is a block, and is shown as it is."""

from dataclasses import dataclass

from pbem.games.messenger.state import Offer, Points, Round

NO_WORDS = "(no words)"


@dataclass(frozen=True)
class Sent:
    seat: str
    offer: Offer
    text: str


@dataclass(frozen=True)
class Passed:
    seat: str
    before: str
    after: str


@dataclass(frozen=True)
class Ended:
    round: Round
    points: dict[str, Points]
    story: str
    message_lost: bool
    """The round ended while a message was on its way."""
