"""What a redemption pays, and how that is told."""

from collections.abc import Mapping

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
    """What two cards show, in a sentence."""
    if pair := betrayal(tops):
        return f"{pair[1].capitalize()} cooperated, but {pair[0]} dissented."
    return "Both cooperated." if COOPERATE in tops.values() else "Both dissented."


def payout(paid: Mapping[str, int]) -> str:
    if not any(paid.values()):
        return "Nobody got anything."
    (first, most), *rest = sorted(paid.items(), key=lambda pair: -pair[1])
    shares = [f"{first.capitalize()} got {most}", *(f"{s} {n or 'nothing'}" for s, n in rest)]
    return f"{listing(shares)}."


def outcome(fact: Redemption) -> str:
    return f"{verdict(fact.tops)} {payout(fact.payoffs)}"
