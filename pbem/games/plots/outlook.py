"""What a bot makes of the table: which cards cooperate, which deals will pay, and to whose good."""

from dataclasses import dataclass
from math import exp, log

from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Stance
from pbem.games.plots.tempers import Temper
from pbem.games.plots.view import View

USUAL_HONESTY = 0.75
"""The share of cooperating cards that makes a table neither kind nor cruel."""


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def tapered(amount: float) -> float:
    """Squeezes an amount into -1 to 1, so that the first of anything counts the most."""
    return amount / (abs(amount) + 2)


@dataclass(frozen=True)
class Prospect:
    """One deal, as the bot sees it."""

    edge: float
    """What redeeming it would add to the bot's lead, in points."""
    consent: float
    """The chance that the parties other than the bot agree to redeem it."""
    worth: float
    """What having it on the table is worth to the bot."""


class Outlook:
    def __init__(self, view: View, seat: str, temper: Temper) -> None:
        self.view, self.seat, self.temper = view, seat, temper
        self._self_riding = dict.fromkeys(view.order, 0)
        self._refusals = dict.fromkeys(view.order, 0)
        for deal in view.deals:
            for side in deal.sides:
                self._self_riding[side] += deal.stack(side, side)
                self._refusals[side] += deal.party(side).refusals
        self._reputations: dict[str, float] = {}
        self._grievances: dict[str, float] = {}
        self._judge_players()
        cards_each = sum(view.hands.values()) / len(view.order)
        self._spread = temper.spread + temper.early_spread * tapered(cards_each)
        self._envy = temper.envy + (temper.envy_with_ties if view.break_ties else 0)
        self._counted_on = {deal.id: self._likely_gains(deal) for deal in view.deals}
        self.forecast = {
            seat: view.scores[seat]
            + temper.card_in_hand * view.hands[seat]
            + sum(gains.get(seat, 0) for gains in self._counted_on.values())
            for seat in view.order
        }
        """Everyone's final score."""
        self._prospects: dict[int, Prospect] = {}

    def trust(self, who: str, towards: str) -> float:
        """The log-odds that `who` cooperates with `towards`, whatever the deal."""
        conduct, temper = self.view.conduct, self.temper
        return (
            self._reputations[who]
            - temper.feud * tapered(conduct[who][towards].dissented)
            - temper.revenge * tapered(conduct[towards][who].dissented)
        )

    def cooperates(self, deal: Deal, side: str) -> float:
        """The chance that this party's top card cooperates, by what everyone can see."""
        partner, party, temper = deal.other(side), deal.party(side), self.temper
        return chance(
            self.trust(side, partner)
            + temper.backing * tapered(deal.stack(side, partner))
            - temper.self_riding * tapered(deal.stack(side, side))
            - temper.lateness * (1 - tapered(party.hand))
            - temper.temptation * tapered(party.temptation)
            - temper.height * tapered(deal.height - 1)
        )

    def paid(self, deal: Deal, side: str) -> float:
        """The chance that this side of a deal on the table is paid."""
        payer = deal.other(side)
        if payer == self.seat:
            return float(self.view.sealed[deal.id] == COOPERATE)
        return self.cooperates(deal, payer)

    def prospect(self, deal: Deal) -> Prospect:
        """Judges a deal as it lies on the table."""
        if deal.id not in self._prospects:
            self._prospects[deal.id] = self.imagine(deal, self.view.sealed.get(deal.id))
        return self._prospects[deal.id]

    def imagine(self, deal: Deal, own_card: Stance | None) -> Prospect:
        """Judges a deal as a move would leave it. `own_card` is None if the bot is no party."""
        seat, temper = self.seat, self.temper
        counted_on = self._counted_on.get(deal.id, {})
        without = {who: score - counted_on.get(who, 0) for who, score in self.forecast.items()}
        paid = {side: self.cooperates(deal, deal.other(side)) for side in deal.sides}
        gains = _gains(deal, paid)
        consent = 1.0
        for side in deal.sides:
            if side != seat:
                consent *= chance(
                    temper.goodwill
                    + temper.self_interest * tapered(self._edge(side, gains, without))
                    - temper.refusal * deal.party(side).refusals
                    - temper.stalling * tapered(self._refusals[side])
                )
        if own_card:
            gains = _gains(deal, {**paid, deal.other(seat): float(own_card == COOPERATE)})
        edge = self._edge(seat, gains, without)
        edge -= sum(self._grievances[who] * gain for who, gain in gains.items() if who != seat)
        # A party can refuse to redeem, so a bad deal costs it little.
        worth = consent * edge * (temper.regret if own_card and edge < 0 else 1)
        if own_card == DISSENT:
            worth -= self._shame(deal.other(seat))
        return Prospect(edge, consent, worth)

    def _judge_players(self) -> None:
        conduct, temper = self.view.conduct, self.temper
        seen = [each for towards in conduct.values() for each in towards.values()]
        honest = sum(each.cooperated for each in seen)
        turned = honest + sum(each.dissented for each in seen)
        mood = (honest - USUAL_HONESTY * turned) / (turned / 2 + 2)
        for who, towards in conduct.items():
            kept = tapered(sum(each.cooperated for each in towards.values()))
            # Cheating a cheat says little.
            unprovoked = (c for other, c in towards.items() if not conduct[other][who].dissented)
            cheated = tapered(sum(each.dissented for each in unprovoked))
            stalled = tapered(self._refusals[who])
            self._reputations[who] = (
                temper.faith
                + temper.mood * mood
                + temper.kept * kept
                - temper.cheated * cheated
                - temper.selfishness * tapered(self._self_riding[who])
                - temper.hiding * stalled
            )
            self._grievances[who] = temper.resentment * cheated + temper.spite * stalled

    def _likely_gains(self, deal: Deal) -> dict[str, float]:
        refusals = sum(party.refusals for party in deal.parties)
        redeemed = self.temper.card_on_table / (1 + self.temper.doubt * refusals)
        return _gains(deal, {side: redeemed * self.paid(deal, side) for side in deal.sides})

    def _edge(self, seat: str, gains: dict[str, float], forecast: dict[str, float]) -> float:
        """A seat's gain, less what its best rival gains. Any rival near the top may be that one."""
        before = after = 0.0
        for rival, score in forecast.items():
            if rival != seat:
                threat = exp((score - forecast[seat]) / self._spread)
                before += threat
                after += threat * exp(gains.get(rival, 0) / self._spread)
        return gains.get(seat, 0) - self._envy * self._spread * log(after / before)

    def _shame(self, partner: str) -> float:
        """What being caught in a dissent would cost. Cheating a cheat costs little."""
        view, temper = self.view, self.temper
        cost = temper.honour + temper.reputation * tapered(view.hands[self.seat] / 2)
        if view.break_ties:
            cost += temper.honour_with_ties
        return cost * chance(self.trust(partner, self.seat))


def _gains(deal: Deal, paid: dict[str, float]) -> dict[str, float]:
    """What each party and rider can expect, given the chance that each side is paid."""
    gains = {side: deal.height * likely for side, likely in paid.items()}
    for rider in deal.riders:
        gains[rider.seat] = gains.get(rider.seat, 0) + rider.height * paid[rider.backs]
    return gains
