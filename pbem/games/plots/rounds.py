"""`pace=together`: everyone seals a sheet, and the round resolves when the last one is in."""

from collections.abc import Mapping

from pbem.games.plots import commands, effects
from pbem.games.plots.facts import Redemption, Spurned, scandal
from pbem.games.plots.legality import answer_of, answered_by, check_plan, plan_of, proposal_of
from pbem.games.plots.state import Answer, Plan, Proposal, Sheet, Stance, State
from pbem.kit import EVERYONE, TURN, Event, Move, Refusal
from pbem.kit.words import listing

_ORDER_OF_STEPS = ("REDEEM", "RAISE", "DEAL")
_NOUNS = {"DEAL": "offer", "RAISE": "raise", "RIDE": "ride", "REDEEM": "call to cash in"}


def play(state: State, seat: str, move: Move, *, crossing_agrees: bool) -> list[Event]:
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
        events += _Resolution(state).run(crossing_agrees)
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
        self.story: list[str] = []
        self.passed: list[str] = []
        self.facts: list[object] = []
        self.asides: list[Event] = []
        self.progress = False
        self.sheets, self.offers, self.answered = state.sheets, state.offers, state.proposals
        state.sheets, state.offers, state.proposals = {}, {}, []

    def run(self, crossing_agrees: bool) -> list[Event]:
        state = self.state
        self._settle_proposals()
        plans = {seat: self.sheets.get(seat, Sheet()).plans for seat in state.priority}
        # Rides go first, so that a proposal to somebody who rides their last card has its ELSE.
        seats = sorted(plans, key=lambda seat: not (plans[seat] and plans[seat][0].kind == "RIDE"))
        made = {seat: self._make_move(seat, plans[seat] or (Plan("PASS"),)) for seat in seats}
        if crossing_agrees:
            made = self._agree_where_proposals_cross(made, plans)
        for seat in state.priority:
            if (plan := made[seat]) and plan.kind in _ORDER_OF_STEPS:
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
                self.story.append(proposal.refusal)
            else:
                accepted.append(proposal)
        for proposal in sorted(accepted, key=lambda each: _ORDER_OF_STEPS.index(each.kind)):
            self._carry_out(proposal)

    def _carry_out(self, proposal: Proposal) -> None:
        offered = self.offers.pop(proposal.proposer, None)
        if not (obstacle := self._obstacle(proposal)):
            self._make(proposal, offered, self._answer_to(proposal))
        elif offered:  # Otherwise both asked to redeem, and have had their wish.
            self.facts.append(Spurned(self.round, proposal, offered, "lapsed"))
            what = f"raise deal {proposal.deal}" if proposal.deal else "deal"
            self.story.append(
                f"{proposal.proposer} and {proposal.partner} could not {what}: {obstacle}."
            )

    def _make(self, proposal: Proposal, offered: Stance | None, answer: Answer | None) -> None:
        text, fact = effects.agree(self.state, proposal, offered, answer)
        self.story.append(text)
        self.facts.append(fact)
        self.progress = True

    def _agree_where_proposals_cross(
        self, made: Mapping[str, Plan | None], plans: Mapping[str, tuple[Plan, ...]]
    ) -> dict[str, Plan | None]:
        """Two who propose the same thing to each other have agreed. Gives the moves that remain."""
        state, left = self.state, dict(made)
        chosen = {s: p for s in state.priority if (p := made[s]) and p.kind in _ORDER_OF_STEPS}
        proposals = {seat: proposal_of(state, seat, plan) for seat, plan in chosen.items()}
        for one in sorted(proposals.values(), key=lambda each: _ORDER_OF_STEPS.index(each.kind)):
            first, second = one.proposer, one.partner
            crosses = proposals.get(second) == Proposal(one.kind, second, first, one.deal)
            if crosses and left[first] and not _why_not(state, first, chosen[first]):
                self._make(one, chosen[first].stance, chosen[second].stance)
                left[first] = left[second] = None
        for seat, plan in chosen.items():
            if left[seat] and _why_not(state, seat, plan):  # an agreement took its place or a card
                left[seat] = self._make_move(seat, plans[seat][plans[seat].index(plan) :])
        return left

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
                self.story.append(f"{seat} {effects.ride(self.state, seat, plan)}.")
                self.progress = True
            elif plan.kind == "PASS":
                self.passed.append(seat)
            return plan
        return None

    def _propose(self, seat: str, plan: Plan) -> None:
        if not self._is_possible(seat, plan):  # the partner's ELSE rode their last card
            return
        proposal = proposal_of(self.state, seat, plan)
        self.state.proposals.append(proposal)
        if plan.stance:
            self.state.offers[seat] = plan.stance

    def _is_possible(self, seat: str, plan: Plan) -> bool:
        if why := _why_not(self.state, seat, plan):
            text = f"Your {_NOUNS[plan.kind]} fell through. {why}"
            self.asides.append(Event([seat], text))  # only they learn what the move was
        return not why

    def _events(self) -> list[Event]:
        """Tells the whole round in one paragraph. The board shows its proposals."""
        text = f"In round {self.round}, {' '.join(self.story) or 'nothing was settled.'}"
        paid = any(isinstance(fact, Redemption) for fact in self.facts)
        events = [Event(EVERYONE, text, key=paid, reveals=True, headline=scandal(self.facts))]
        if self.passed:  # A pass cannot fall through, so it is no news to whoever chose it.
            events.append(Event(EVERYONE, f"{listing(self.passed)} passed.", passing=True))
        return [*events, *self.asides, *(Event((), "", fact=fact) for fact in self.facts if fact)]


def _why_not(state: State, seat: str, plan: Plan) -> str:
    try:
        check_plan(state, seat, plan)
    except Refusal as refusal:
        return str(refusal)
    return ""
