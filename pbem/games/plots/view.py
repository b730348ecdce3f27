"""What one seat may know, and the check that it is no more."""

from dataclasses import dataclass
from random import Random

from pbem.games.plots.state import STANCES, Stance, State, Table


@dataclass(kw_only=True)
class View(Table):
    seat: str | None
    sealed: dict[int, Stance]
    """The viewer's top card in each of their deals."""
    offered: Stance | None
    """The viewer's stance in the proposal that they are waiting to have answered."""

    @property
    def deciding(self) -> str | None:
        """The viewer's seat, if the table waits for them."""
        return self.seat if self.seat == self.asked else None


def view_of(state: State, seat: str | None) -> View:
    return View(
        order=state.order,
        hands=dict(state.hands),
        scores=dict(state.scores),
        conduct={who: dict(towards) for who, towards in state.conduct.items()},
        deals=list(state.deals),
        proposal=state.proposal,
        turns=state.turns,
        passes=state.passes,
        idle=state.idle,
        seat=seat,
        sealed={deal: tops[seat] for deal, tops in state.tops.items() if seat and seat in tops},
        offered=state.offered if seat == state.mover else None,
    )


def redraw(state: State, seat: str | None, rng: Random) -> None:
    for tops in state.tops.values():
        for side in tops:
            if side != seat:
                tops[side] = rng.choice(STANCES)
    if state.offered and seat != state.mover:
        state.offered = rng.choice(STANCES)
