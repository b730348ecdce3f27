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
FOREIGN_DEAL = 0.75
"""What a ride loses by resting on two others to redeem the deal."""
SOCIABLE = 0.9
"""It accepts a proposal that promises this share of its best ride, since that costs no turn."""
ENOUGH = 6
"""It cashes in a deal that promises this many points, however low the deal is."""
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
    """What it makes of a card ridden, against one dealt that is as likely to pay."""
    spite: int
    """It dissents to sink riders once one stands to gain this much more than it does."""


TEMPERS = {
    "loyal": Temper(0.75, grudge=0.5, treachery=0, patience=3, envy=0.5, riding=0.78, spite=5),
    "wary": Temper(0.65, grudge=0.55, treachery=0.2, patience=2, envy=0.6, riding=0.7, spite=2),
    "sly": Temper(0.75, grudge=0.5, treachery=0.7, patience=3, envy=0.5, riding=0.72, spite=2),
    "gambler": Temper(0.75, grudge=0.45, treachery=0.3, patience=4, envy=0.4, riding=0.85, spite=3),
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
        deal = self.view.deal(proposal.deal) if proposal.deal else None
        elsewhere = SOCIABLE * max((worth for worth, _ in self._rides()), default=0)
        if self.trust(partner, self.seat) < elsewhere and not (deal and self._overridden(deal)):
            return "DECLINE"
        return f"ACCEPT {self._stance(partner, deal)}"

    def _options(self) -> Iterator[tuple[float, str]]:
        view, seat = self.view, self.seat
        for partner in view.partners_for(seat):
            held = sum(partner in deal.sides for deal in view.deals_of(seat))
            worth = self.trust(partner, seat) * self._hope(partner) * 0.6**held
            yield worth, f"DEAL {partner} {self._stance(partner, None)}"
        for deal in view.raisable_by(seat):
            partner = deal.other(seat)
            if self._overridden(deal) and view.sealed[deal.id] == COOPERATE:
                yield 1.5 * self._hope(partner), f"RAISE {deal.id} {DISSENT}"
            elif deal.height < self.temper.patience:
                worth = 1.1 * self.trust(partner, seat) * self._hope(partner)
                yield worth, f"RAISE {deal.id} {self._stance(partner, deal)}"
        yield from self._rides()
        for deal in view.deals_of(seat):
            if self._would_redeem(deal):
                ripe = deal.height >= self.temper.patience or self._gains(deal)[seat] >= ENOUGH
                urge = 1.3 if ripe or not view.hands[seat] else 0.4
                yield urge * self._hope(deal.other(seat)), f"REDEEM {deal.id}"

    def _rides(self) -> Iterator[tuple[float, str]]:
        for deal in self.view.ridable_by(self.seat):
            taste = self.temper.riding * (1 if self.seat in deal.sides else FOREIGN_DEAL)
            for side in deal.sides:
                yield taste * self._paid(deal, side), f"RIDE {deal.id} {side}"

    def _stance(self, partner: str, deal: Deal | None) -> Stance:
        if deal and self._overridden(deal):
            return DISSENT
        height = deal.height + 1 if deal else 1
        if deal and deal.stack(self.seat, partner) >= height:
            return COOPERATE  # Its own riders are paid only if the partner is.
        if self.trust(partner, self.seat) < self.temper.grudge:
            return DISSENT
        tempting = height >= self.temper.patience or self.view.hands[self.seat] <= LATE_HAND
        return DISSENT if tempting and self.rng.random() < self.temper.treachery else COOPERATE

    def _overridden(self, deal: Deal) -> bool:
        """Whether cooperating would mostly enrich somebody else's riders."""
        partner = deal.other(self.seat)
        tallest = max((rider.height for rider in deal.riding(partner)), default=0)
        return tallest - deal.stack(self.seat, partner) >= self.temper.spite

    def _would_redeem(self, deal: Deal) -> bool:
        gains, scores = self._gains(deal), self.view.scores
        mine = gains.pop(self.seat)
        threats = [g for s, g in gains.items() if scores[s] + g > scores[self.seat] + mine]
        return mine >= self.temper.envy * max(threats, default=0)

    def _gains(self, deal: Deal) -> dict[str, float]:
        """What each party and rider can expect from redeeming now."""
        gains: dict[str, float] = defaultdict(float)
        for side in deal.sides:
            for seat, stake in deal.stakes(side).items():
                gains[seat] += stake * self._paid(deal, side)
        return gains

    def _paid(self, deal: Deal, side: str) -> float:
        """The chance that this side is paid."""
        payer = deal.other(side)
        if payer == self.seat:
            return float(self.view.sealed[deal.id] == COOPERATE)
        return self.trust(payer, side)

    def _hope(self, partner: str) -> float:
        return SNUB ** self.view.conduct[partner][self.seat].snubs
