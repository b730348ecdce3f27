"""All there is to know about a game in play. Earlier messages are in the events' facts."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Final, Literal

from pbem.games.messenger.cards import Motive
from pbem.games.messenger.editions import EDITIONS
from pbem.games.messenger.edits import Allowance
from pbem.games.messenger.favours import Favour, Wish
from pbem.games.messenger.options import Rules
from pbem.games.messenger.seats import Country, Role, other
from pbem.games.messenger.words import Words
from pbem.kit.words import listing

MACHINE: Final = "machine"
"""Machine translation, as a stop on a message's route."""

AUDIT_DIE: Final = 12

Ending = Literal["accepted", "rejected", "walkover"]
Points = dict[str, Fraction]
"""One player's points by their cause: motive, special, bribes, government, and those that only
some tables have: walkover, favour, own_favour and guess."""


@dataclass(frozen=True)
class Offer:
    price: int
    red: int = 0
    green: int = 0

    @property
    def total(self) -> int:
        return self.price + self.red + self.green

    @property
    def bribes(self) -> int:
        return self.red + self.green

    def __str__(self) -> str:
        dice = (("red", self.red), ("green", self.green))
        bribes = [f"a {colour} bribe of {pips}" for colour, pips in dice if pips]
        return f"a price of {self.price}{' with ' if bribes else ''}{listing(bribes)}"


@dataclass
class Handled:
    """The last message that a translator passed on."""

    before: str
    after: str
    examined: bool = False


@dataclass
class Player:
    seat: str
    country: Country
    role: Role
    card: Motive
    removed: bool = False
    exposed: bool = False
    """An accusation showed the card to all. One who is exposed and not removed is cleared."""
    said: str | None = None
    handled: Handled | None = None


@dataclass
class Message:
    """An offer that has been sent and not yet delivered."""

    offer: Offer
    original: str
    text: str
    stops: list[str]
    """The translators' seats and the `MACHINE` that are still ahead, the present one first."""
    seen_by: list[str]
    """The seats that have seen it."""
    players: int
    """How many were playing when it was sent, which decides what its translators see."""
    foreign: str | None = None


@dataclass
class Heard:
    text: str
    foreign: str | None = None
    before: list[str] = field(default_factory=list)


@dataclass
class Round:
    number: int
    market: int
    players: dict[str, Player]
    first: Country
    turn: Country
    """Whose answer is next. While a message is on its way, that is its receiver."""
    offers: int = 0
    offer: Offer | None = None
    """The last one that was delivered."""
    offer_from: Country | None = None
    message: Message | None = None
    heard: dict[Country, Heard] = field(default_factory=dict)
    ending: Ending | None = None
    wishes: dict[Country, Wish] = field(default_factory=dict)
    """Each wish is kept under the country that wants the favour."""
    audit: int | None = None
    """The auditor's roll, after an acceptance."""
    earlier_offers: list[Offer] = field(default_factory=list)
    """The last few that were delivered before `offer`, from each country in turn."""

    @property
    def bribes_seized(self) -> bool:
        return bool(self.audit and self.offer and self.audit <= self.offer.bribes)

    @property
    def active(self) -> list[Player]:
        return [player for player in self.players.values() if not player.removed]

    @property
    def translators(self) -> list[Player]:
        return [player for player in self.active if player.role == "translator"]

    def negotiator(self, country: Country) -> Player:
        return next(p for p in self.active if p.country == country and p.role == "negotiator")

    def known_favours(self, player: Player) -> list[Favour]:
        """Those that the player is shown, and so may not name."""
        if not self.wishes:
            return []
        ours = self.wishes[player.country]
        if player.role == "negotiator":
            return [ours.favour, *self.wishes[other(player.country)].candidates]
        # In the guesser's order they could be signalled by number.
        return sorted(ours.candidates, key=str) if ours.translators_own else [ours.favour]

    def compatriot(self, player: Player) -> Player | None:
        others = (each for each in self.active if each is not player)
        return next((each for each in others if each.country == player.country), None)

    @property
    def has_talk(self) -> bool:
        """Only four players may whisper to a compatriot, or from one translator to the other."""
        return len(self.active) == 4 and not self.ending

    @property
    def awaited(self) -> str | None:
        """The seat that must act, or the `MACHINE`, or None when the round is over."""
        if self.ending:
            return None
        return self.message.stops[0] if self.message else self.negotiator(self.turn).seat


@dataclass
class State:
    rules: Rules
    round: Round
    question: int = 1
    """Increases whenever the table waits for something new."""
    results: list[dict[str, Points]] = field(default_factory=list)
    """Each seat's points in each finished round."""
    version: int = 1
    """The version of the rules. Release 1 stored none."""

    @property
    def words(self) -> Words:
        return EDITIONS[self.version].words

    @property
    def allowance(self) -> Allowance:
        return Allowance(self.rules.edit_share, self.rules.edit_scope == "sentence", self.version)

    @property
    def over(self) -> bool:
        return self.round.ending is not None

    @property
    def may_offer(self) -> bool:
        return self.rules.max_offers is None or self.round.offers < self.rules.max_offers
