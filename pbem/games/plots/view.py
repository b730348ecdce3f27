"""What one seat may know, and the check that it is no more."""

from copy import copy
from dataclasses import dataclass, field, fields
from random import Random

from pbem.games.plots.state import STANCES, Answer, Plan, Proposal, Sheet, Stance, State, Table


@dataclass(kw_only=True)
class View(Table):
    seat: str | None
    sealed: dict[int, Stance]
    """The viewer's top card in each of their deals."""
    offered: Stance | None
    """The viewer's stance in the proposal that they are waiting to have answered."""
    sheet: Sheet = field(default_factory=Sheet)
    """The viewer's own."""

    @property
    def deciding(self) -> str | None:
        """The viewer's seat, if the table waits for them."""
        return self.seat if self.seat in self.asked else None

    @property
    def question(self) -> Proposal | None:
        """The proposal that the viewer is to answer next."""
        proposals = self.proposals_to(self.deciding) if self.deciding else []
        return next((each for each in proposals if each.proposer not in self.sheet.answers), None)


def view_of(state: State, seat: str | None) -> View:
    own = state.sheets.get(seat or "", Sheet())
    public = {each.name: copy(getattr(state, each.name)) for each in fields(Table)}
    public["conduct"] = {who: dict(towards) for who, towards in state.conduct.items()}
    return View(
        **public,
        seat=seat,
        sealed={deal: tops[seat] for deal, tops in state.tops.items() if seat and seat in tops},
        offered=state.offer_of(seat),
        sheet=Sheet(dict(own.answers), own.plans),
    )


def redraw(state: State, seat: str | None, rng: Random) -> None:
    for tops in state.tops.values():
        for side in tops:
            if side != seat:
                tops[side] = rng.choice(STANCES)
    if state.offered and seat != state.mover:
        state.offered = rng.choice(STANCES)
    for other in state.order:
        if other != seat and other in state.offers:
            state.offers[other] = rng.choice(STANCES)
        if other != seat and state.together:
            state.sheets[other] = _random_sheet(state, other, rng)


def _random_sheet(table: Table, seat: str, rng: Random) -> Sheet:
    """Makes a sheet that is complete if theirs is, and otherwise lacks some of its parts."""
    sheet = Sheet()
    for proposal in table.proposals_to(seat):
        yes: Answer = "ACCEPT" if proposal.kind == "REDEEM" else rng.choice(STANCES)
        sheet.answers[proposal.proposer] = yes if rng.random() < 0.5 else "DECLINE"
    rides = [Plan("RIDE", deal.id, rng.choice(deal.sides)) for deal in table.ridable_by(seat)]
    deals = [Plan("DEAL", None, other, rng.choice(STANCES)) for other in table.partners_for(seat)]
    sheet.plans = (rng.choice([*rides, *deals, Plan("PASS")]),)
    if seat in table.awaited:
        sheet.plans = ()
        sheet.answers = {who: a for who, a in sheet.answers.items() if rng.random() < 0.5}
    return sheet
