"""Motive cards and point values, as a game in play holds them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Final, Literal

from pbem.games.messenger.seats import FREEDONIA, Country

Special = Literal[
    "accepted-above-market",
    "accepted-below-market",
    "accepted-at-market",
    "rejected-above-market",
    "rejected-below-market",
    "rejected-at-market",
    "other-government",
]
Preference = Literal["high", "low", "market"]

# A message that repeats six words of its author's card is withheld, so these must not be phrases
# that a negotiator would write anyway, such as "a deal above the market price".
SPECIALS: Final[dict[Special, str]] = {
    "accepted-above-market": "an above-market offer is accepted",
    "accepted-below-market": "a below-market offer is accepted",
    "accepted-at-market": "a market-price offer is accepted",
    "rejected-above-market": "an above-market offer is rejected",
    "rejected-below-market": "a below-market offer is rejected",
    "rejected-at-market": "a market-price offer is rejected",
    "other-government": "the other government gets its wish",
}


@dataclass(frozen=True)
class Motive:
    """One card."""

    id: str
    title: str
    motive: str
    wants_deal: bool
    prefers: Preference | None
    special: Special
    patriotic: bool
    motive_points: Fraction
    special_points: Fraction

    @property
    def loyalty(self) -> str:
        return "patriotic" if self.patriotic else "selfish"


@dataclass(frozen=True)
class Deck:
    """Both countries' cards, with each copy listed, and the points that are on no card."""

    name: str
    freedonia: tuple[Motive, ...]
    pottsylvania: tuple[Motive, ...]
    bribe_points: Fraction
    government_points: Fraction
    walkover_points: Fraction
    favour_points: Fraction = Fraction(2)
    guess_points: Fraction = Fraction(3)
    own_favour_points: Fraction = Fraction(4)

    @property
    def is_mostly_selfish(self) -> bool:
        cards = self.freedonia + self.pottsylvania
        return 2 * sum(card.patriotic for card in cards) <= len(cards)

    def cards(self, country: Country) -> tuple[Motive, ...]:
        return self.freedonia if country == FREEDONIA else self.pottsylvania
