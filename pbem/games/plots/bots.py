"""Bots that play from a seat's view, by what each move would add to their lead."""

from collections.abc import Iterator
from random import Random

from pbem.games.plots.outlook import Outlook, tapered
from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Plan, Proposal, ProposalKind, Stance
from pbem.games.plots.tempers import Temper
from pbem.games.plots.view import View

Option = tuple[float, Plan]
"""A move, after its value in points."""


class Bot:
    def __init__(self, view: View, seat: str, temper: Temper, rng: Random) -> None:
        self.view, self.seat, self.temper, self.rng = view, seat, temper, rng
        self.outlook = Outlook(view, seat, temper)
        answers = view.sheet.answers
        self.pending = [
            proposal
            for proposal in view.proposals
            if proposal.partner != seat or answers.get(proposal.proposer, "DECLINE") != "DECLINE"
        ]
        """The proposals that this round may carry out before the bot's move."""
        self.spare_cards = view.hands[seat] - sum(
            each.kind != "REDEEM" and seat in (each.proposer, each.partner) for each in self.pending
        )

    def move(self) -> str:
        if proposal := self.view.question:
            return self.view.naming(proposal, self.answer(proposal))
        noise = self.temper.noise
        options = [(v * (1 + noise * self.rng.uniform(-1, 1)), plan) for v, plan in self.options()]
        options.sort(key=lambda option: -option[0])
        plans = [plan for value, plan in options if value > self.temper.idleness]
        if not plans:
            return "PASS"
        # What makes a move impossible is a deal that has gone, or a table that has filled.
        fallback = next((plan for plan in plans if plan.deal != plans[0].deal), None)
        return f"{plans[0]} ELSE {fallback}" if fallback and self.view.together else str(plans[0])

    def answer(self, proposal: Proposal) -> str:
        if proposal.kind == "REDEEM":
            case = self.case_for_redeeming(self.view.deal(proposal.deal))
            return "ACCEPT" if case > 0 else "DECLINE"
        if self.spare_cards <= 0:
            return "DECLINE"
        deal = self.view.deal(proposal.deal) if proposal.deal else None
        value, stance = self._level(proposal.proposer, deal)
        return f"ACCEPT {stance}" if self.case_for_accepting(value) > 0 else "DECLINE"

    def options(self) -> Iterator[Option]:
        view, seat = self.view, self.seat
        if self.spare_cards > 0:
            for partner in view.partners_for(seat):
                yield self._proposal(partner, None)
        for deal in view.deals:
            if self.is_pending("RAISE", deal):
                continue  # What is known of its top cards is about to be worthless.
            if self.spare_cards > 0:
                yield self._best_ride(deal)
            if seat not in deal.sides or self.is_pending("REDEEM", deal):
                continue
            if self.spare_cards > 0 and view.hands[deal.other(seat)]:
                yield self._proposal(deal.other(seat), deal)
            if self.case_for_redeeming(deal) > 0:
                yield self._redemption(deal)

    def case_for_accepting(self, value: float) -> float:
        """A level of this value, against what else the card could do."""
        best_ride = max([0, *(self._best_ride(deal)[0] for deal in self.view.deals)])
        return value + self.temper.eagerness - self.temper.choosiness * best_ride

    def case_for_dissent(self, raised: Deal) -> float:
        honest, false = (self.outlook.imagine(raised, card).worth for card in (COOPERATE, DISSENT))
        return false - honest

    def case_for_redeeming(self, deal: Deal) -> float:
        bar = self.temper.least_edge
        if self._table_is_full and self.view.hands[self.seat]:
            bar -= self.temper.room
        return self.outlook.prospect(deal).edge - bar

    def ride(self, deal: Deal, side: str) -> Option:
        outlook, own_card = self.outlook, self.view.sealed.get(deal.id)
        after = outlook.imagine(deal.ridden(self.seat, side), own_card)
        taste = self.temper.own_riding if own_card else self.temper.riding
        return after.worth - outlook.prospect(deal).worth + taste, Plan("RIDE", deal.id, side)

    def _level(self, partner: str, deal: Deal | None) -> tuple[float, Stance]:
        """The value of raising this deal, or of a new one, and the card to seal in it."""
        view, temper = self.view, self.temper
        raised = (deal or Deal(0, (self.seat, partner), height=0)).raised(view.hands)
        # Partly luck, or everyone could work out its card.
        cheats = self.case_for_dissent(raised) > temper.whim * self.rng.uniform(-1, 1)
        stance: Stance = DISSENT if cheats else COOPERATE
        if deal:
            extra = temper.raising - self.outlook.prospect(deal).worth
        else:  # A new deal is also a place for its other cards.
            extra = temper.opening * tapered(view.hands[self.seat] - 1)
            extra += temper.founding / (1 + len(view.deals))
        if view.break_ties:
            extra += temper.dealing_with_ties
        return self.outlook.imagine(raised, stance).worth + extra, stance

    def _proposal(self, partner: str, deal: Deal | None) -> Option:
        value, stance = self._level(partner, deal)
        snubs = self.view.conduct[partner][self.seat].snubs
        value = (value - self.temper.turn_cost) / (1 + self.temper.snub * snubs)
        if deal:
            return value, Plan("RAISE", deal.id, stance=stance)
        return value, Plan("DEAL", colour=partner, stance=stance)

    def _best_ride(self, deal: Deal) -> Option:
        return self.ride(deal, max(deal.sides, key=lambda side: self.outlook.paid(deal, side)))

    def _redemption(self, deal: Deal) -> Option:
        prospect, temper = self.outlook.prospect(deal), self.temper
        urge = temper.urge + temper.greed * tapered(prospect.edge)
        if self._table_is_full:
            urge += temper.crowding
        refusals = deal.party(deal.other(self.seat)).refusals
        return prospect.consent * urge / (1 + temper.rebuff * refusals), Plan("REDEEM", deal.id)

    def is_pending(self, kind: ProposalKind, deal: Deal) -> bool:
        return any(each.kind == kind and each.deal == deal.id for each in self.pending)

    @property
    def _table_is_full(self) -> bool:
        return len(self.view.deals) >= len(self.view.order)
