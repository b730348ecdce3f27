"""What an offer is worth to a bot of each temper, and which offers it would make."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from pbem.games.messenger.scoring import Stakes, bribe, pleases, total
from pbem.games.messenger.seats import FREEDONIA, other
from pbem.games.messenger.state import AUDIT_DIE, Offer
from pbem.games.messenger.view import Terms

_UNDERSTOOD: Final = 0.6
"""The chance that the other side has guessed the bot's favour."""
_HIDDEN_CARD: Final = 1.5
"""The points that the other side's card is taken to pay for a deal of their choosing."""


@dataclass(frozen=True)
class Temper:
    duty: float
    """What a point from the card is worth to it. One from the government is worth 1."""
    greed: float
    """What a point from a bribe is worth."""
    envy: float
    """What it would pay to deny the other side a point."""
    appetite: int
    """The largest bribe that it asks for."""
    patience: int
    """After this many offers at the table, it ends the talks one way or another."""
    bluff: float
    """The chance that a message sounds hostile when it wants the deal, or keen when it does not."""
    suspicion: float
    """The chance that it accuses, where a rejection would leave it nothing."""


TEMPERS: Final = {
    "shrewd": Temper(1.5, greed=1.0, envy=0.3, appetite=4, patience=5, bluff=0.4, suspicion=0.7),
    "dutiful": Temper(2.5, greed=0.6, envy=0.2, appetite=3, patience=4, bluff=0.2, suspicion=0.8),
    "greedy": Temper(1.0, greed=1.2, envy=0.1, appetite=6, patience=4, bluff=0.3, suspicion=0.3),
    "stubborn": Temper(2.0, greed=0.9, envy=0.5, appetite=5, patience=7, bluff=0.5, suspicion=0.5),
    "easygoing": Temper(1.0, greed=1.0, envy=0, appetite=4, patience=3, bluff=0.15, suspicion=0.2),
}


@dataclass(frozen=True)
class Appraisal:
    stakes: Stakes
    temper: Temper
    terms: Terms
    certainty: float | None
    """The chance that the bot has guessed the other side's favour, if there are favours."""

    def worth(self, offer: Offer, *, accepted: bool) -> float:
        """Its points as its temper weighs them, less a share of the other side's."""
        points, temper = self.stakes.points(offer, accepted=accepted), self.temper
        worth = temper.duty * float(points["motive"] + points["special"])
        if not accepted:
            return worth
        worth += temper.greed * float(points["bribes"]) * self._unseized(offer)
        worth += float(points["government"]) + self._for_favours(own=True)
        return worth - temper.envy * self._their_gain(offer)

    def wants(self, offer: Offer) -> bool:
        return self.worth(offer, accepted=True) >= self.worth(offer, accepted=False)

    def lead(self, offer: Offer) -> float:
        """Gives the points by which the bot expects to be ahead after this deal."""
        points = self.stakes.points(offer, accepted=True)
        seized = float(points["bribes"]) * (1 - self._unseized(offer))
        own = float(total(points)) - seized + self._for_favours(own=True)
        return own - self._their_gain(offer) - _HIDDEN_CARD

    def expected(self, offer: Offer) -> float:
        """What making this offer is worth. A card may profit by a rejection too."""
        rival = other(self.stakes.country)
        chance = 0.55 if pleases(rival, offer, self.stakes.market) else 0.35
        chance += 0.05 * bribe(rival, offer) * self._unseized(offer)
        deal, no_deal = (self.worth(offer, accepted=answer) for answer in (True, False))
        return chance * deal + (1 - chance) * no_deal

    def _their_gain(self, offer: Offer) -> float:
        """What the deal pays the other side, apart from their card."""
        stakes, rival = self.stakes, other(self.stakes.country)
        gain = float(stakes.per_pip) * bribe(rival, offer) * self._unseized(offer)
        if pleases(rival, offer, stakes.market):
            gain += float(stakes.government_points)
        return gain + self._for_favours(own=False)

    def _unseized(self, offer: Offer) -> float:
        return 1 - offer.bribes / AUDIT_DIE if self.terms.audit else 1

    def _for_favours(self, *, own: bool) -> float:
        if self.certainty is None:
            return 0
        guesses = self.certainty if own else _UNDERSTOOD
        is_guessed = _UNDERSTOOD if own else self.certainty
        terms = self.terms
        return float(terms.guess_points) * guesses + float(terms.favour_points) * is_guessed


@lru_cache(maxsize=2048)
def best_offers(appraisal: Appraisal, stage: int, made: frozenset[Offer]) -> list[Offer]:
    """The best offers that it has not yet `made`. It shares the bribes more as the talks go on."""
    temper, buys = appraisal.temper, appraisal.stakes.country == FREEDONIA
    gift = round(temper.appetite * min(stage / temper.patience, 1))
    shares = [(own, min(own, gift)) for own in range(temper.appetite + 1)]
    dice = [(own, theirs) if buys else (theirs, own) for own, theirs in shares]
    offers = (Offer(price, red, green) for price in range(1, 7) for red, green in dice)
    values = {offer: appraisal.expected(offer) for offer in offers if offer not in made}
    best = max(values.values())
    return [offer for offer, value in values.items() if value > best - 0.01]
