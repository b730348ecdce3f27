"""A family of Plots players, from rigid tricks to the bots themselves with other weights."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache
from random import Random

from pbem.games.plots.bots import Bot, Option
from pbem.games.plots.outlook import tapered
from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Plan, Stance
from pbem.games.plots.tempers import Temper, usual_weights
from pbem.games.plots.view import View
from studies.plots_arena import Player

LATE_HAND = 4
Weights = Mapping[str, float]
"""Fields of `Habits` and of `Temper`. The rest are those of a bot."""


@dataclass(frozen=True)
class Habits:
    """Points added to the bot's values. In each group the first always counts."""

    reason: float = 1
    """Multiplies the bot's values, so at 0 the habits alone decide."""

    dissent: float = 0
    dissent_late: float = 0
    dissent_if_cheated: float = 0
    dissent_if_behind: float = 0
    dissent_to_sink: float = 0
    dissent_in_raise: float = 0
    dissent_with_stranger: float = 0

    accept: float = 0
    accept_raise: float = 0
    accept_by_stake: float = 0

    agree: float = 0
    agree_if_empty: float = 0
    agree_if_leading: float = 0
    agree_late: float = 0

    deal: float = 0
    deal_again: float = 0
    deal_if_snubbed: float = 0
    deal_first: float = 0
    deal_if_leading: float = 0

    lift: float = 0
    lift_if_snubbed: float = 0
    lift_by_height: float = 0
    lift_to_turn: float = 0

    cash: float = 0
    cash_if_empty: float = 0
    cash_if_refused: float = 0
    cash_by_stake: float = 0

    ride_others: float = 0
    ride_by_chance: float = 0
    ride_by_stack: float = 0
    ride_with_payer: float = 0

    ride_self: float = 0
    ride_self_if_false: float = 0

    ride_partner: float = 0
    ride_partner_by_stack: float = 0
    ride_partner_if_false: float = 0
    bluff: float = 0
    bluff_twice: float = 0

    ride_likelier_side: float = 0
    ride_during_raise: float = 0


class Rival(Bot):
    def __init__(self, view: View, temper: Temper, habits: Habits, rng: Random) -> None:
        super().__init__(view, view.seat, temper, rng)
        self.habits = habits
        self.hand = view.hands[self.seat]
        scores = view.scores
        self.leading = all(scores[s] < scores[self.seat] for s in scores if s != self.seat)

    def case_for_dissent(self, raised: Deal) -> float:
        habits, seat, partner = self.habits, self.seat, raised.other(self.seat)
        own, forecast = self.view.conduct[seat][partner], self.outlook.forecast
        return habits.reason * super().case_for_dissent(raised) + (
            habits.dissent
            + habits.dissent_late * (self.hand <= LATE_HAND)
            + habits.dissent_if_cheated * bool(self.view.conduct[partner][seat].dissented)
            + habits.dissent_if_behind * (forecast[partner] > forecast[seat])
            + habits.dissent_to_sink * tapered(raised.party(seat).temptation)
            + habits.dissent_in_raise * (raised.height > 1)
            + habits.dissent_with_stranger * (not own.cooperated and not own.dissented)
        )

    def case_for_accepting(self, value: float) -> float:
        habits, proposal = self.habits, self.view.question
        case = habits.reason * super().case_for_accepting(value) + habits.accept
        if proposal.deal:
            stake = self._stake(self.view.deal(proposal.deal))
            case += habits.accept_raise + habits.accept_by_stake * stake
        return case

    def case_for_redeeming(self, deal: Deal) -> float:
        habits = self.habits
        return habits.reason * super().case_for_redeeming(deal) + (
            habits.agree
            + habits.agree_if_empty * (self.hand == 0)
            + habits.agree_if_leading * self.leading
            + habits.agree_late * (self.hand <= LATE_HAND)
        )

    def options(self) -> Iterator[Option]:
        """Unlike a bot, it considers every ride."""
        options = [option for option in super().options() if option[1].kind != "RIDE"]
        if self.spare_cards > 0:
            options += [self.ride(deal, side) for deal in self.view.deals for side in deal.sides]
        for value, plan in options:
            tie_break = self.rng.uniform(-0.02, 0.02)
            yield self.habits.reason * value + self._liking(plan) + tie_break, plan

    def _liking(self, plan: Plan) -> float:
        habits, view, seat = self.habits, self.view, self.seat
        if plan.kind == "DEAL":
            held = sum(deal.height for deal in view.deals_of(seat) if plan.colour in deal.sides)
            return (
                habits.deal
                + habits.deal_again * tapered(held)
                + habits.deal_if_snubbed * view.conduct[plan.colour][seat].snubs
                + habits.deal_first * (not view.deals)
                + habits.deal_if_leading * self.leading
            )
        deal = view.deal(plan.deal)
        if plan.kind == "RIDE":
            chances = {side: self.outlook.paid(deal, side) for side in deal.sides}
            return (
                self._liking_for_side(deal, plan.colour, view.sealed.get(deal.id))
                + habits.ride_likelier_side * (plan.colour == max(chances, key=chances.get))
                + habits.ride_during_raise * self.is_pending("RAISE", deal)
            )
        if plan.kind == "RAISE":
            return (
                habits.lift
                + habits.lift_if_snubbed * view.conduct[deal.other(seat)][seat].snubs
                + habits.lift_by_height * tapered(deal.height)
                + habits.lift_to_turn * (plan.stance != view.sealed[deal.id])
            )
        return (
            habits.cash
            + habits.cash_if_empty * (self.hand == 0)
            + habits.cash_if_refused * deal.party(deal.other(seat)).refusals
            + habits.cash_by_stake * self._stake(deal)
        )

    def _liking_for_side(self, deal: Deal, side: str, own_card: Stance | None) -> float:
        habits, stack = self.habits, deal.stack(self.seat, side)
        if own_card is None:
            return (
                habits.ride_others
                + habits.ride_by_chance * self.outlook.paid(deal, side)
                + habits.ride_by_stack * tapered(stack)
                + habits.ride_with_payer * tapered(deal.stack(deal.other(side), side))
            )
        if side == self.seat:
            return habits.ride_self + habits.ride_self_if_false * (own_card == DISSENT)
        if own_card == COOPERATE:
            return habits.ride_partner + habits.ride_partner_by_stack * tapered(stack)
        return (
            habits.ride_partner
            + habits.ride_partner_if_false
            + habits.bluff * (stack == 0)
            + habits.bluff_twice * (stack == 1)
        )

    def _stake(self, deal: Deal) -> float:
        return tapered(deal.height + sum(deal.stack(self.seat, side) for side in deal.sides))


def rival(weights: Weights) -> Player:
    of_habits = {field.name for field in fields(Habits)}
    habits = Habits(**{name: w for name, w in weights.items() if name in of_habits})
    own = {name: weight for name, weight in weights.items() if name not in of_habits}
    temper = cache(lambda players, together: Temper(**usual_weights(players, together) | own))
    return lambda view, rng: Rival(view, temper(len(view.order), view.together), habits, rng).move()


def _script(*parts: Weights, **weights: float) -> Weights:
    """Unless told otherwise, it cooperates, accepts everything, and cashes in an empty hand."""
    script = {"reason": 0, "whim": 0, "dissent": -1, "accept": 1, "agree": 1}
    script |= {"deal": 0.3, "deal_again": -0.3, "deal_if_snubbed": -0.05, "deal_first": 0.5}
    script |= {"lift": -1, "ride_others": -1, "ride_self": -1, "ride_partner": -1}
    script |= {"cash": -1, "cash_if_empty": 1.6, "cash_if_refused": -0.1}
    for part in (*parts, weights):
        script |= part
    return script


_HOLDS_OUT = {"agree": -1, "agree_if_empty": 2}
_RIDES = {"ride_others": 0.1, "ride_by_chance": 0.4, "ride_by_stack": -0.1}
_DEALS = {"deal": 0.4, "lift": 0.4, "lift_by_height": -0.2, "lift_if_snubbed": -0.1}
_DEALS |= {"cash": 0.05, "cash_by_stake": 0.7, "ride_others": 0, "ride_by_chance": 0.25}

STRATEGIES: dict[str, Weights] = {
    "sleeper": _script(_HOLDS_OUT, dissent=1, ride_self=0.6),
    "quiet sleeper": _script(_HOLDS_OUT, _RIDES, dissent=1, deal=0.7),
    "tower": _script(_HOLDS_OUT, _RIDES, dissent=1, lift=0.8, lift_if_snubbed=-0.3),
    "sure thing": _script(ride_partner=0.6),
    "small sure things": _script(ride_partner=0.6, ride_partner_by_stack=-0.8, deal=0.35, cash=0.4),
    "honest dealer": _script(_DEALS),
    "grudger": _script(_DEALS, dissent_if_cheated=2),
    "cheat": _script(_DEALS, dissent=1),
    "turncoat": _script(
        _DEALS, _RIDES, dissent_late=2, lift_to_turn=0.3, ride_partner=0.5, ride_partner_if_false=-2
    ),
    "passenger": _script(_RIDES, accept=-1, deal=-1),
    "bluffer": _script(_RIDES, dissent=1, ride_self=0.3, bluff=2),
    "blocker": _script(
        _RIDES, dissent=1, deal=0.6, deal_if_leading=1, agree_if_leading=-3, cash=0.7
    ),
    "honest bot": {"dissent": -99},
    "false bot": {"dissent": 99},
    "bot that turns late": {"dissent": -99, "dissent_late": 198},
}
