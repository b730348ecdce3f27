"""What a game of Plots consists of. `Table` is public; `State` adds the sealed cards."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, Literal

COLOURS: Final = ("yellow", "blue", "red", "green", "purple", "orange")

Stance = Literal["COOPERATE", "DISSENT"]
COOPERATE: Final = "COOPERATE"
DISSENT: Final = "DISSENT"
STANCES: Final[tuple[Stance, Stance]] = (COOPERATE, DISSENT)

ProposalKind = Literal["DEAL", "RAISE", "REDEEM"]
Answer = Stance | Literal["ACCEPT", "DECLINE"]
"""A stance accepts a deal or a raise, and `ACCEPT` a redemption."""

IDLE_ROUNDS_BY_TURNS: Final = 2
IDLE_ROUNDS_TOGETHER: Final = 3


@dataclass(frozen=True)
class Rider:
    seat: str
    backs: str
    height: int


@dataclass(frozen=True)
class Party:
    """What everyone has seen of one party to a deal, as of its top cards."""

    hand: int = 0
    """The cards that they had left after sealing theirs."""
    temptation: int = 0
    """The cards of others that their dissent would then have sunk, less their own."""
    refusals: int = 0
    """How often they have since declined to redeem."""


@dataclass(frozen=True)
class Deal:
    id: int
    sides: tuple[str, str]
    height: int = 1
    riders: tuple[Rider, ...] = ()
    parties: tuple[Party, Party] = (Party(), Party())
    """These are in the order of `sides`."""

    def other(self, side: str) -> str:
        return self.sides[1] if side == self.sides[0] else self.sides[0]

    def party(self, side: str) -> Party:
        return self.parties[self.sides.index(side)]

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

    def payoffs(self, tops: Mapping[str, Stance]) -> dict[str, int]:
        """What redeeming pays each party and rider."""
        paid: dict[str, int] = dict.fromkeys(self.sides, 0)
        for side in self.sides:
            is_paid = tops[self.other(side)] == COOPERATE
            for seat, stake in self.stakes(side).items():
                paid[seat] = paid.get(seat, 0) + (stake if is_paid else 0)
        return paid

    def ridden(self, seat: str, side: str) -> "Deal":
        """The deal with one more of this seat's cards beside that side."""
        others = [rider for rider in self.riders if (rider.seat, rider.backs) != (seat, side)]
        riders = (*others, Rider(seat, side, self.stack(seat, side) + 1))
        return Deal(self.id, self.sides, self.height, riders, self.parties)

    def raised(self, hands: Mapping[str, int]) -> "Deal":
        """The deal with one more card from each party, who hold `hands` before they play it."""

        def sealing(side: str) -> Party:
            riders = self.riding(self.other(side))
            sunk = sum(-rider.height if rider.seat == side else rider.height for rider in riders)
            return Party(hands[side] - 1, sunk)

        parties = sealing(self.sides[0]), sealing(self.sides[1])
        return Deal(self.id, self.sides, self.height + 1, self.riders, parties)

    def refused(self, side: str) -> "Deal":
        """The deal after that party has declined to redeem it."""
        first, second = (
            replace(party, refusals=party.refusals + 1) if seat == side else party
            for seat, party in zip(self.sides, self.parties, strict=True)
        )
        return replace(self, parties=(first, second))


@dataclass(frozen=True)
class Proposal:
    kind: ProposalKind
    proposer: str
    partner: str
    deal: int | None = None

    @property
    def subject(self) -> str:
        """Names the proposal, as in "blue's raise of deal 2"."""
        return {
            "DEAL": "offer of a deal",
            "RAISE": f"raise of deal {self.deal}",
            "REDEEM": f"call to cash in deal {self.deal}",
        }[self.kind]

    @property
    def terms(self) -> str:
        """The same with its proposer, and with its partner if no deal shows who that is."""
        what = self.subject if self.deal else f"offer to {self.partner}"
        return f"{self.proposer}'s {what}"

    @property
    def refusal(self) -> str:
        what = self.subject if self.deal else "offer"
        return f"{self.partner} turned down {self.proposer}'s {what}."


@dataclass(frozen=True)
class Plan:
    """A move that a player has chosen."""

    kind: ProposalKind | Literal["RIDE", "PASS"]
    deal: int | None = None
    colour: str | None = None
    stance: Stance | None = None

    def __str__(self) -> str:
        parts = (self.kind, self.deal, self.colour, self.stance)
        return " ".join(str(part) for part in parts if part is not None)


@dataclass
class Sheet:
    """What a player has sealed in the round that is open, with `pace=together`."""

    answers: dict[str, Answer] = field(default_factory=dict)
    """Their answer to each proposer."""
    plans: tuple[Plan, ...] = ()
    """The move, and then its ELSE."""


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
    """The open proposal, at a table that plays by turns."""
    turns: int = 0
    """How many turns are finished. A round played together counts as one for each player."""
    passes: int = 0
    """Passes in a row."""
    idle: int = 0
    """Turns in a row in which no card was played and no deal redeemed."""
    break_ties: bool = False
    together: bool = False
    proposals: list[Proposal] = field(default_factory=list)
    """The open proposals at a table that plays together. Each player has made one at most."""
    awaited: list[str] = field(default_factory=list)
    """Whose sheets are not yet in."""
    dealt: dict[str, int] = field(default_factory=dict)
    """The part of each score that was earned as a party, and not by riding."""

    @property
    def round(self) -> int:
        return self.turns // len(self.order) + 1

    @property
    def mover(self) -> str:
        """Whose turn it is."""
        return self.order[self.turns % len(self.order)]

    @property
    def priority(self) -> tuple[str, ...]:
        """Who comes first in each step of a round played together."""
        first = (self.round - 1) % len(self.order)
        return self.order[first:] + self.order[:first]

    @property
    def asked(self) -> list[str]:
        """The table waits for these seats."""
        if self.over:
            return []
        if self.together:
            return self.awaited
        return [self.proposal.partner if self.proposal else self.mover]

    @property
    def open_proposals(self) -> list[Proposal]:
        return [self.proposal] if self.proposal else self.proposals

    @property
    def passes_left(self) -> int:
        return len(self.order) - self.passes

    @property
    def idle_left(self) -> int:
        rounds = IDLE_ROUNDS_TOGETHER if self.together else IDLE_ROUNDS_BY_TURNS
        return rounds * len(self.order) - self.idle

    @property
    def over(self) -> bool:
        return self.passes_left <= 0 or self.idle_left <= 0

    @property
    def full(self) -> bool:
        """No new deal can be proposed. One that this round may redeem leaves room."""
        leaving = any(proposal.kind == "REDEEM" for proposal in self.proposals)
        return len(self.deals) >= len(self.order) and not leaving

    def proposals_to(self, seat: str) -> list[Proposal]:
        return [proposal for proposal in self.open_proposals if proposal.partner == seat]

    def naming(self, proposal: Proposal, answer: str) -> str:
        """The command for that answer. It names the proposal where several can be open."""
        return f"{answer} FROM {proposal.proposer}" if self.together else answer

    def deal(self, number: int | None) -> Deal:
        return next(deal for deal in self.deals if deal.id == number)

    def deals_of(self, seat: str) -> list[Deal]:
        return [deal for deal in self.deals if seat in deal.sides]

    def partners_for(self, seat: str) -> list[str]:
        """Lists those to whom this seat may propose a new deal."""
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
    """The proposer's stance in `proposal`."""
    deals_made: int = 0
    offers: dict[str, Stance] = field(default_factory=dict)
    """Each proposer's stance in `proposals`."""
    sheets: dict[str, Sheet] = field(default_factory=dict)

    def offer_of(self, seat: str | None) -> Stance | None:
        """The stance in this seat's open proposal."""
        if self.proposal:
            return self.offered if seat == self.proposal.proposer else None
        return self.offers.get(seat or "")
