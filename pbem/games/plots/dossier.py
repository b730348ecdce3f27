"""The end of the game: every card turned over, and what it says about everyone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pbem.games.plots import ties
from pbem.games.plots.facts import Level, Redemption, Spurned, betrayal, verdict
from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Stance, State
from pbem.kit import Honour
from pbem.kit.page import Block, Growth, Heading, Score, Stack, Stacks, Text
from pbem.kit.words import count, listing

_Levels = Mapping[int, Sequence[tuple[int, Level]]]
"""For each deal, its levels from the bottom up, each with its place among the facts."""


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    levels: dict[int, list[tuple[int, Level]]] = {}
    for at, fact in enumerate(facts):
        if isinstance(fact, Level):
            levels.setdefault(fact.deal, []).append((at, fact))
    redeemed = {at: fact for at, fact in enumerate(facts) if isinstance(fact, Redemption)}
    broken_tie = ties.account(state) if state.over else None
    sections: dict[str, Sequence[Block]] = {
        "Who lied": _betrayals(redeemed, levels),
        "How the tie was broken": [Text(ties.RULE), Text(broken_tie)] if broken_tie else [],
        "How the scores grew": _growth(state, [*redeemed.values()]),
        "Every sealed card": list(_deals(state, redeemed, levels)),
        "Offers that came to nothing": list(_spurned(state, facts)),
    }
    blocks = [b for title, body in sections.items() if body for b in (Heading(title), *body)]
    return blocks or [Text("Not one card was sealed, so there is nothing to reveal.")]


def _loss(deal: Deal, victim: str) -> int:
    """What the victim would have been paid: the deal's height, and their own rider on that side."""
    return deal.stakes(victim)[victim]


def _unanswered(state: State) -> list[Spurned]:
    proposed_in = state.round - 1 if state.together else state.round
    return [
        Spurned(proposed_in, proposal, stance, "unanswered")
        for proposal in state.open_proposals
        if (stance := state.offer_of(proposal.proposer))
    ]


def honours(state: State, facts: Sequence[object]) -> list[Honour]:
    spurned = [fact for fact in facts if isinstance(fact, Spurned)] + _unanswered(state)
    cards = [card for fact in facts if isinstance(fact, Level) for card in fact.cards.items()]
    cards += [(fact.proposal.proposer, fact.stance) for fact in spurned]
    true = Counter(seat for seat, stance in cards if stance == COOPERATE)
    false = Counter(seat for seat, stance in cards if stance == DISSENT)
    lost: Counter[str] = Counter()
    ridden: Counter[str] = Counter()
    for fact in (fact for fact in facts if isinstance(fact, Redemption)):
        if pair := betrayal(fact.tops):
            lost[pair[1]] += _loss(fact.deal, pair[1])
        for rider in fact.deal.riders:
            if fact.tops[fact.deal.other(rider.backs)] == COOPERATE:
                ridden[rider.seat] += rider.height
    traps = [fact for fact in spurned if fact.stance == DISSENT]
    dodged = Counter(trap.proposal.partner for trap in traps if trap.fate == "declined")
    return [
        Honour("The snake", "tried to cheat with {}", "card", false),
        Honour("The saint", "played fair with {}", "card", true),
        Honour("Too trusting", "lost {} to partners who cheated", "point", lost),
        Honour("The passenger", "made {} by riding", "point", ridden),
        Honour("The sixth sense", "walked away from {}", "trap", dodged),
    ]


def _betrayals(redeemed: Mapping[int, Redemption], levels: _Levels) -> list[Block]:
    """The deepest cut comes first. Each is laid at the door of whoever sealed the card."""
    cuts = [(fact.deal, pair) for fact in redeemed.values() if (pair := betrayal(fact.tops))]
    cuts.sort(key=lambda cut: -_loss(cut[0], cut[1][1]))
    blocks: list[Block] = [
        Text(
            f"{cheat} cheated {victim} out of {count(_loss(deal, victim), 'point')} in deal "
            f"{deal.id}.",
            fact=levels[deal.id][-1][0],
        )
        for deal, (cheat, victim) in cuts
    ]
    return blocks or ([Text("Nobody cashed in on a partner's trust.")] if redeemed else [])


def _growth(state: State, redeemed: Sequence[Redemption]) -> list[Block]:
    by_round = {fact.round: fact.scores for fact in redeemed}
    seats = sorted(state.order, key=lambda seat: -state.scores[seat])
    rows = [[Score(seat, each[seat], colour=seat) for seat in seats] for each in by_round.values()]
    return [Growth([f"Round {number}" for number in by_round], rows)] if rows[1:] else []


def _deals(state: State, redeemed: Mapping[int, Redemption], levels: _Levels) -> Iterator[Block]:
    endings: dict[int, Text] = {}
    for at, fact in redeemed.items():
        text = f"Cashed in round {fact.round}. {fact.payout}"
        endings[fact.deal.id] = Text(text, "small", fact=at)
    for deal in state.deals:
        paid = deal.payoffs(state.tops[deal.id])
        shares = listing([f"{seat} {points}" for seat, points in paid.items() if points])
        text = f"Never cashed in. It would have paid {shares or 'nobody'}."
        endings[deal.id] = Text(text, "small")
    for number, (*covered, (at, top)) in levels.items():
        height = len(covered) + 1
        stacks = [Stack(side, height, side, face=_did(card)) for side, card in top.cards.items()]
        yield Stacks(f"Deal {number}, {height} high", stacks, fact=at)
        for level, (at, below) in reversed([*enumerate(covered, 1)]):
            yield Text(f"At level {level}, {verdict(below.cards)}.", "small", fact=at)
        yield endings[number]


def _did(stance: Stance) -> str:
    return "played fair" if stance == COOPERATE else "cheated"


def _spurned(state: State, facts: Sequence[object]) -> Iterator[Block]:
    for at, fact in enumerate([*facts, *_unanswered(state)]):
        if isinstance(fact, Spurned):
            truth = "honest" if fact.stance == COOPERATE else "a trap"
            yield Text(f"In round {fact.round}, {fact.proposal.terms} was {truth}.", fact=at)
