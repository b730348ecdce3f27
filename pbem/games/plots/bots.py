"""Bots that play from a seat's view, by what each card and each redemption is likely to pay."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Proposal, Stance
from pbem.games.plots.view import View

WORTH_A_TURN = 0.15
"""A move that promises less than this loses to a pass."""
SNUB = 0.6
"""What each refusal in a row leaves of the hope that a partner will agree."""
RIDE_CASHED = 0.7
"""The chance that a deal is ever redeemed, as a rider guesses it."""
LATE_HAND = 2
"""With so few cards left, a good name has little left to buy."""


@dataclass(frozen=True)
class Temper:
    faith: float
    """How likely it thinks a stranger is to cooperate."""
    grudge: float
    """It dissents against anyone whom it trusts less than this."""
    treachery: float
    """The chance that it cheats a friend when the stake is high or the game is late."""
    patience: int
    """The height at which it wants to cash in."""
    envy: float
    """It redeems only for at least this share of what a rival ahead of it would get."""
    riding: float
    """Its taste for riding."""


TEMPERS = {
    "loyal": Temper(faith=0.85, grudge=0.5, treachery=0, patience=3, envy=0.3, riding=0.8),
    "wary": Temper(faith=0.7, grudge=0.6, treachery=0.15, patience=2, envy=0.5, riding=0.8),
    "sly": Temper(faith=0.8, grudge=0.5, treachery=0.7, patience=3, envy=0.45, riding=0.9),
    "gambler": Temper(faith=0.8, grudge=0.45, treachery=0.25, patience=4, envy=0.35, riding=1.4),
}


@dataclass(frozen=True)
class Bot:
    view: View
    seat: str
    temper: Temper
    rng: Random

    def move(self) -> str:
        if self.view.proposal:
            return self._answer(self.view.proposal)
        options = [(worth * self.rng.uniform(0.85, 1.15), move) for worth, move in self._options()]
        return max([(WORTH_A_TURN, "PASS"), *options])[1]

    def trust(self, who: str, towards: str) -> float:
        """The chance that `who` cooperates with `towards`, by the cards turned so far."""
        kept, seen = 2 * self.temper.faith, 2.0
        for other, conduct in self.view.conduct[who].items():
            weight = 2.0 if other == towards else 0.7
            if other != towards and self.view.conduct[other][who].dissented:
                weight = 0.3  # Cheating a cheat says little.
            kept += weight * conduct.cooperated
            seen += weight * (conduct.cooperated + conduct.dissented)
        # Somebody who was cheated is likely to pay it back.
        wronged = self.view.conduct[towards][who]
        return kept / seen * (0.7 if wronged.dissented > wronged.cooperated else 1.0)

    def _answer(self, proposal: Proposal) -> str:
        if proposal.kind == "REDEEM":
            return "ACCEPT" if self._would_redeem(self.view.deal(proposal.deal)) else "DECLINE"
        partner = proposal.proposer
        # A card kept is only worth something if there is a better place for it.
        elsewhere = [self.trust(s, self.seat) for s in self.view.order if self._can_deal(s)]
        if self.trust(partner, self.seat) < max(WORTH_A_TURN, 0.65 * max(elsewhere, default=0)):
            return "DECLINE"
        deal = self.view.deal(proposal.deal) if proposal.deal else None
        return f"ACCEPT {self._stance(partner, deal)}"

    def _options(self) -> Iterator[tuple[float, str]]:
        view, seat = self.view, self.seat
        for partner in view.partners_for(seat):
            held = sum(partner in deal.sides for deal in view.deals_of(seat))
            worth = self.trust(partner, seat) * self._hope(partner) * 0.6**held
            yield worth, f"DEAL {partner} {self._stance(partner, None)}"
        for deal in view.raisable_by(seat):
            partner = deal.other(seat)
            worth = self.trust(partner, seat) * self._hope(partner)
            if deal.height < self.temper.patience:
                yield 1.1 * worth, f"RAISE {deal.id} {self._stance(partner, deal)}"
        for deal in view.ridable_by(seat):
            for side in deal.sides:
                # A rider who towers over a deal gives its parties reason to leave it unredeemed.
                towering = max(0, deal.stack(seat, side) + (seat in deal.sides) - deal.height + 1)
                worth = self._paid(deal, side) * RIDE_CASHED * 0.6**towering
                yield worth * self.temper.riding, f"RIDE {deal.id} {side}"
        for deal in view.deals_of(seat):
            if self._would_redeem(deal):
                ripe = deal.height >= self.temper.patience or view.full
                urge = 1.3 if ripe or deal not in view.raisable_by(seat) else 0.4
                yield urge * self._hope(deal.other(seat)), f"REDEEM {deal.id}"

    def _stance(self, partner: str, deal: Deal | None) -> Stance:
        height = 1
        if deal:
            height += deal.height
            if deal.stack(self.seat, partner) >= height:
                return COOPERATE  # Its own riders are paid only if the partner is.
        if self.trust(partner, self.seat) < self.temper.grudge:
            return DISSENT
        tempting = height >= self.temper.patience or self.view.hands[self.seat] <= LATE_HAND
        return DISSENT if tempting and self.rng.random() < self.temper.treachery else COOPERATE

    def _would_redeem(self, deal: Deal) -> bool:
        gains: dict[str, float] = defaultdict(float)
        for side in deal.sides:
            for seat, stake in deal.stakes(side).items():
                gains[seat] += stake * self._paid(deal, side)
        mine = gains.pop(self.seat)
        scores = self.view.scores
        threats = [g for s, g in gains.items() if scores[s] + g > scores[self.seat] + mine]
        return mine >= self.temper.envy * max(threats, default=0)

    def _paid(self, deal: Deal, side: str) -> float:
        """The chance that this side is paid."""
        payer = deal.other(side)
        if payer == self.seat:
            return float(self.view.sealed[deal.id] == COOPERATE)
        return self.trust(payer, side)

    def _hope(self, partner: str) -> float:
        return SNUB ** self.view.conduct[partner][self.seat].snubs

    def _can_deal(self, other: str) -> bool:
        return other != self.seat and self.view.hands[other] > 0
