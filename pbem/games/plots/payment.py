"""What a redemption pays, and how that is told."""

from collections.abc import Iterable, Mapping

from pbem.games.plots.facts import Redemption
from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Stance
from pbem.kit.words import listing


def payoffs(deal: Deal, tops: Mapping[str, Stance]) -> dict[str, int]:
    """What redeeming pays each party and rider."""
    paid: dict[str, int] = dict.fromkeys(deal.sides, 0)
    for side in deal.sides:
        for seat, stake in deal.stakes(side).items():
            paid[seat] = paid.get(seat, 0) + (stake if tops[deal.other(side)] == COOPERATE else 0)
    return paid


def betrayal(tops: Mapping[str, Stance]) -> tuple[str, str] | None:
    """The cheat and the victim, if one dissented while the other cooperated."""
    by_stance = {stance: side for side, stance in tops.items()}
    return (by_stance[DISSENT], by_stance[COOPERATE]) if len(by_stance) == 2 else None


def verdict(tops: Mapping[str, Stance]) -> str:
    """What two cards show, as a clause."""
    if pair := betrayal(tops):
        return f"{pair[1]} played fair, but {pair[0]} cheated"
    return "both played fair" if COOPERATE in tops.values() else "both cheated"


def payout(paid: Mapping[str, int]) -> str:
    gains = sorted((pair for pair in paid.items() if pair[1]), key=lambda pair: -pair[1])
    shares = [f"{seat} {'' if at else 'took '}{points}" for at, (seat, points) in enumerate(gains)]
    return f"{listing(shares)}." if shares else "Nobody got anything."


def outcome(fact: Redemption) -> str:
    pair = betrayal(fact.tops)
    shown = f"{pair[0]} had cheated" if pair else verdict(fact.tops)
    return (
        f"{listing(fact.deal.sides)} cashed in deal {fact.deal.id}: {shown}. {payout(fact.payoffs)}"
    )


def scandal(redeemed: Iterable[Redemption]) -> str:
    """A headline for the highest deal in which somebody was cheated, or else for any cheating."""
    highest_first = sorted(redeemed, key=lambda fact: -fact.deal.height)
    pairs = filter(None, (betrayal(fact.tops) for fact in highest_first))
    both = (listing(f.deal.sides) for f in highest_first if COOPERATE not in f.tops.values())
    headlines = [*(f"{a} cheated {b}!" for a, b in pairs), *(f"{s} both cheated!" for s in both)]
    return headlines[0] if headlines else ""
