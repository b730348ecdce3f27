"""What a game of Plots consists of. `Table` is public; `State` adds the sealed cards."""

from dataclasses import dataclass, field
from typing import Final, Literal

COLOURS: Final = ("yellow", "blue", "red", "green", "purple", "orange")

Stance = Literal["COOPERATE", "DISSENT"]
COOPERATE: Final = "COOPERATE"
DISSENT: Final = "DISSENT"
STANCES: Final[tuple[Stance, Stance]] = (COOPERATE, DISSENT)

ProposalKind = Literal["DEAL", "RAISE", "REDEEM"]


@dataclass(frozen=True)
class Rider:
    seat: str
    backs: str
    height: int


@dataclass(frozen=True)
class Deal:
    id: int
    sides: tuple[str, str]
    height: int = 1
    riders: tuple[Rider, ...] = ()

    def other(self, side: str) -> str:
        return self.sides[self.sides[0] == side]

    def riding(self, side: str) -> list[Rider]:
        return [rider for rider in self.riders if rider.backs == side]

    def stack(self, seat: str, side: str) -> int:
        """How high this seat rides that side."""
        return sum(rider.height for rider in self.riding(side) if rider.seat == seat)

    def stakes(self, side: str) -> dict[str, int]:
        """Who gets what if this side is paid."""
        stakes = {side: self.height}
        for rider in self.riding(side):
            stakes[rider.seat] = stakes.get(rider.seat, 0) + rider.height
        return stakes


@dataclass(frozen=True)
class Proposal:
    kind: ProposalKind
    proposer: str
    partner: str
    deal: int | None = None


@dataclass(frozen=True)
class Conduct:
    """How one player has treated another, as far as everyone has seen."""

    cooperated: int = 0
    dissented: int = 0
    snubs: int = 0
    """Proposals declined since the last one accepted."""


@dataclass(kw_only=True)
class Table:
    """All that everyone can see. Which moves are legal depends on nothing else."""

    order: tuple[str, ...]
    hands: dict[str, int]
    scores: dict[str, int]
    conduct: dict[str, dict[str, Conduct]]
    """`conduct[a][b]` is how `a` has treated `b`."""
    deals: list[Deal] = field(default_factory=list)
    proposal: Proposal | None = None
    turns: int = 0
    """How many turns are finished."""
    passes: int = 0
    """Passes in a row."""
    idle: int = 0
    """Turns in a row in which no card was played and no deal redeemed."""

    @property
    def round(self) -> int:
        return self.turns // len(self.order) + 1

    @property
    def mover(self) -> str:
        """Whose turn it is."""
        return self.order[self.turns % len(self.order)]

    @property
    def asked(self) -> str | None:
        """Who has to answer now."""
        if self.over:
            return None
        return self.proposal.partner if self.proposal else self.mover

    @property
    def passes_left(self) -> int:
        return len(self.order) - self.passes

    @property
    def idle_left(self) -> int:
        return 2 * len(self.order) - self.idle

    @property
    def over(self) -> bool:
        return self.passes_left <= 0 or self.idle_left <= 0

    @property
    def full(self) -> bool:
        return len(self.deals) >= len(self.order)

    def deal(self, number: int | None) -> Deal:
        return next(deal for deal in self.deals if deal.id == number)

    def deals_of(self, seat: str) -> list[Deal]:
        return [deal for deal in self.deals if seat in deal.sides]

    def partners_for(self, seat: str) -> list[str]:
        """To whom this seat may propose a new deal."""
        if self.full or not self.hands[seat]:
            return []
        return [other for other in self.order if other != seat and self.hands[other]]

    def raisable_by(self, seat: str) -> list[Deal]:
        return [d for d in self.deals_of(seat) if all(self.hands[side] for side in d.sides)]

    def ridable_by(self, seat: str) -> list[Deal]:
        return self.deals if self.hands[seat] else []

    def can_only_pass(self, seat: str) -> bool:
        return not (self.ridable_by(seat) or self.deals_of(seat) or self.partners_for(seat))


@dataclass(kw_only=True)
class State(Table):
    tops: dict[int, dict[str, Stance]] = field(default_factory=dict)
    """The two top cards of each deal. Covered cards no longer count, so only events keep them."""
    offered: Stance | None = None
    """The proposer's stance in the open proposal."""
    deals_made: int = 0
