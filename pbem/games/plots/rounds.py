"""`pace=together`: everyone seals a sheet, and the round resolves when the last one is in."""

from collections import defaultdict
from typing import cast

from pbem.games.plots import commands, effects
from pbem.games.plots.facts import Redemption, Spurned
from pbem.games.plots.legality import answer_of, answered_by, check_plan, plan_of, proposal_of
from pbem.games.plots.payment import outcome
from pbem.games.plots.state import Answer, Plan, Proposal, Sheet, Stance, State
from pbem.kit import EVERYONE, TURN, Event, Move, Refusal
from pbem.kit.words import listing

_ORDER_OF_STEPS = ("REDEEM", "RAISE", "DEAL")


def play(state: State, seat: str, move: Move) -> list[Event]:
    sheet = state.sheets.get(seat, Sheet())
    if TURN in move.command.answers:
        sheet.plans = _checked_plans(state, seat, move)
    else:
        sheet.answers[answered_by(state, seat, move).proposer] = answer_of(move)
    state.sheets[seat] = sheet
    if seat in state.awaited and _is_complete(state, seat, sheet):
        state.awaited.remove(seat)
    events: list[Event] = []
    while not state.awaited and not state.over:
        events += _Resolution(state).run()
    return events


def _checked_plans(state: State, seat: str, move: Move) -> tuple[Plan, ...]:
    if state.can_only_pass(seat):
        raise Refusal("You have no move in this round, so you pass without having to say so.")
    moves = [move, *([commands.MOVES.parse(move["fallback"])] if move.get("fallback") else [])]
    if moves[-1].get("fallback"):
        raise Refusal("A move can have only one second choice. Send it again with one ELSE.")
    plans = tuple(map(plan_of, moves))
    for plan in plans:
        check_plan(state, seat, plan)
    return plans


def _is_complete(state: State, seat: str, sheet: Sheet) -> bool:
    answered = len(sheet.answers) == len(state.proposals_to(seat))
    return answered and (bool(sheet.plans) or state.can_only_pass(seat))


class _Resolution:
    """One round, from its sheets to the start of the next."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.round = state.round
        self.story: dict[str, list[str]] = defaultdict(list)
        """What happened, sorted by the kind of deed."""
        self.facts: list[object] = []
        self.asides: list[Event] = []
        self.progress = False
        self.sheets, self.offers, self.answered = state.sheets, state.offers, state.proposals
        state.sheets, state.offers, state.proposals = {}, {}, []

    def run(self) -> list[Event]:
        state = self.state
        self._settle_proposals()
        plans = {seat: self.sheets.get(seat, Sheet()).plans for seat in state.priority}
        # Rides go first, so that a proposal to somebody who rides their last card has its ELSE.
        seats = sorted(plans, key=lambda seat: not (plans[seat] and plans[seat][0].kind == "RIDE"))
        made = {seat: self._make_move(seat, plans[seat] or (Plan("PASS"),)) for seat in seats}
        for seat in state.priority:
            if (plan := made[seat]) and plan.kind not in ("RIDE", "PASS"):
                self._propose(seat, plan)
        all_passed = all(plan and plan.kind == "PASS" for plan in made.values())
        state.turns += len(state.order)
        state.passes = len(state.order) if all_passed and not self.answered else 0
        state.idle = 0 if self.progress else state.idle + len(state.order)
        if state.over:
            return [*self._events(), effects.ending(state)]
        state.awaited = [seat for seat in state.order if not _is_complete(state, seat, Sheet())]
        return self._events()

    def _answer_to(self, proposal: Proposal) -> Answer:
        return self.sheets[proposal.partner].answers[proposal.proposer]

    def _settle_proposals(self) -> None:
        priority = self.state.priority
        accepted = []
        for proposal in sorted(self.answered, key=lambda each: priority.index(each.proposer)):
            if self._answer_to(proposal) == "DECLINE":
                offered = self.offers.pop(proposal.proposer, None)
                self.facts.append(effects.decline(self.state, proposal, offered))
                what = f"{proposal.proposer}'s {proposal.subject}"
                self.story["declined"].append(f"{proposal.partner} declined {what}")
            else:
                accepted.append(proposal)
        for proposal in sorted(accepted, key=lambda each: _ORDER_OF_STEPS.index(each.kind)):
            self._carry_out(proposal)

    def _carry_out(self, proposal: Proposal) -> None:
        state, proposer, partner = self.state, proposal.proposer, proposal.partner
        offered, settled = self.offers.pop(proposer, None), self.story["settled"]
        if obstacle := self._obstacle(proposal):
            if offered:  # Otherwise both asked to redeem, and have had their wish.
                self.facts.append(Spurned(state.round, proposal, offered, "lapsed"))
                settled.append(
                    f"{partner} accepted {proposer}'s {proposal.subject}, but {obstacle}."
                )
            return
        self.progress = True
        if offered:
            answer = cast(Stance, self._answer_to(proposal))
            self.facts.append(level := effects.add_level(state, proposal, offered, answer))
            deal = state.deal(level.deal)
            deed = (
                f"raised #{deal.id} to {deal.height}" if proposal.deal else f"made deal #{deal.id}"
            )
            settled.append(f"{proposer} and {partner} {deed}.")
        else:
            self.facts.append(paid := effects.redeem(state, proposal))
            settled.append(f"{listing(paid.deal.sides)} cashed in #{paid.deal.id}. {outcome(paid)}")

    def _obstacle(self, proposal: Proposal) -> str | None:
        state, partner = self.state, proposal.partner
        if proposal.deal and all(deal.id != proposal.deal for deal in state.deals):
            return "it had been cashed in"
        if proposal.kind == "DEAL" and state.full:
            return "the table was full"
        kept_back = 1 if partner in self.offers else 0
        if proposal.kind != "REDEEM" and state.hands[partner] <= kept_back:
            return f"{partner} had no card to spare"
        return None

    def _make_move(self, seat: str, plans: tuple[Plan, ...]) -> Plan | None:
        """Gives the first plan that is still possible. A proposal is made later."""
        for plan in plans:
            if not self._is_possible(seat, plan):
                continue
            if plan.kind == "RIDE":
                self.story["rode"].append(f"{seat} {effects.ride(self.state, seat, plan)}")
                self.progress = True
            elif plan.kind == "PASS":
                self.story["passed"].append(seat)
            return plan
        self.story["too late"].append(f"{seat}'s")
        return None

    def _propose(self, seat: str, plan: Plan) -> None:
        if not self._is_possible(seat, plan):  # the partner's ELSE rode their last card
            self.story["too late"].append(f"{seat}'s")
            return
        proposal = proposal_of(self.state, seat, plan)
        self.state.proposals.append(proposal)
        if plan.stance:
            self.state.offers[seat] = plan.stance
        self.story["proposed"].append(f"{seat} proposed {proposal.terms}")

    def _is_possible(self, seat: str, plan: Plan) -> bool:
        try:
            check_plan(self.state, seat, plan)
        except Refusal as refusal:
            text = f"Your {plan} came too late, and cost nothing. {refusal}"
            self.asides.append(Event([seat], text))  # only they learn what the move was
            return False
        return True

    def _events(self) -> list[Event]:
        """Tells the whole round in one paragraph."""
        sentences = list(self.story["settled"])
        endings = {"passed": "passed.", "too late": "move came too late."}
        for kind in ("declined", "rode", "passed", "too late", "proposed"):
            if told := self.story[kind]:
                sentences.append(
                    f"{listing(told)} {endings[kind]}" if kind in endings else f"{'; '.join(told)}."
                )
        text = " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)
        paid = any(isinstance(fact, Redemption) for fact in self.facts)
        story = Event(EVERYONE, f"Round {self.round}: {text}", key=paid, reveals=True)
        return [story, *self.asides, *(Event((), "", fact=fact) for fact in self.facts if fact)]
