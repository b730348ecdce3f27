"""The secret history that events carry to the dossier, and how it is told."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Proposal, Stance
from pbem.kit.words import listing


@dataclass(frozen=True)
class Level:
    """Two cards went onto a deal."""

    deal: int
    cards: Mapping[str, Stance]


@dataclass(frozen=True)
class Spurned:
    """A deal or a raise was not accepted, and the proposer's card went back unseen."""

    round: int
    proposal: Proposal
    stance: Stance
    fate: Literal["declined", "lapsed", "unanswered"] = "declined"


@dataclass(frozen=True)
class Redemption:
    round: int
    deal: Deal
    tops: Mapping[str, Stance]
    payoffs: Mapping[str, int]
    scores: Mapping[str, int]

    @property
    def story(self) -> str:
        pair, deal = betrayal(self.tops), self.deal
        shown = f"{pair[0]} had cheated" if pair else verdict(self.tops)
        return f"{listing(deal.sides)} cashed in deal {deal.id}: {shown}. {self.payout}"

    @property
    def payout(self) -> str:
        gains = [(seat, points) for seat, points in self.payoffs.items() if points]
        gains.sort(key=lambda gain: -gain[1])
        shares = [f"{seat} {'' if at else 'took '}{n}" for at, (seat, n) in enumerate(gains)]
        return f"{listing(shares)}." if shares else "Nobody got anything."


def betrayal(tops: Mapping[str, Stance]) -> tuple[str, str] | None:
    """The cheat and the victim, if one dissented while the other cooperated."""
    by_stance = {stance: side for side, stance in tops.items()}
    return (by_stance[DISSENT], by_stance[COOPERATE]) if len(by_stance) == 2 else None


def verdict(tops: Mapping[str, Stance]) -> str:
    """What two cards show, as a clause."""
    if pair := betrayal(tops):
        return f"{pair[1]} played fair, but {pair[0]} cheated"
    return "both played fair" if COOPERATE in tops.values() else "both cheated"


def scandal(facts: Iterable[object]) -> str:
    """A headline for the highest deal in which somebody was cheated, or else for any cheating."""
    redeemed = (fact for fact in facts if isinstance(fact, Redemption))
    highest_first = sorted(redeemed, key=lambda fact: -fact.deal.height)
    pairs = filter(None, (betrayal(fact.tops) for fact in highest_first))
    both = (listing(f.deal.sides) for f in highest_first if COOPERATE not in f.tops.values())
    headlines = [*(f"{a} cheated {b}!" for a, b in pairs), *(f"{s} both cheated!" for s in both)]
    return headlines[0] if headlines else ""
