"""The end of the game: every card turned over, and what it says about everyone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pbem.games.plots import ties
from pbem.games.plots.facts import Level, Redemption, Spurned
from pbem.games.plots.payment import betrayal, outcome, payoffs
from pbem.games.plots.state import COOPERATE, DISSENT, STANCES, Deal, Stance, State
from pbem.kit import Honour
from pbem.kit.page import Block, Card, Grid, Heading, Items, Text
from pbem.kit.words import count, listing

MAX_FULL_NAMES = 4
"""More colours than this, spelled out, make a grid too wide for a phone."""
_FACE = {COOPERATE: "cooperate", DISSENT: "DISSENT"}
_DID = {COOPERATE: "cooperated", DISSENT: "dissented"}
_FATES = {
    "declined": "",
    "lapsed": " It lapsed.",
    "unanswered": " The game ended before the answer.",
}


def _by_kind(
    state: State, facts: Sequence[object]
) -> tuple[list[Level], list[Redemption], list[Spurned]]:
    levels = [fact for fact in facts if isinstance(fact, Level)]
    redeemed = [fact for fact in facts if isinstance(fact, Redemption)]
    spurned = [fact for fact in facts if isinstance(fact, Spurned)]
    proposed_in = state.round - 1 if state.together else state.round
    spurned += [
        Spurned(proposed_in, proposal, stance, "unanswered")
        for proposal in state.open_proposals
        if (stance := state.offer_of(proposal.proposer))
    ]
    return levels, redeemed, spurned


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    levels, redeemed, spurned = _by_kind(state, facts)
    broken_tie = ties.account(state) if state.over else None
    sections: dict[str, Sequence[Block]] = {
        "How the tie was broken": [Text(ties.RULE), Text(broken_tie)] if broken_tie else [],
        "Honours and dishonours": list(_awards(state, redeemed, honours(state, facts))),
        "Who betrayed whom": _betrayals(redeemed),
        "How the scores grew": _scores(state, redeemed),
        "Every sealed card": list(_deals(state, levels, redeemed)),
        "Proposals that came to nothing": _spurned(spurned),
    }
    blocks = [b for title, body in sections.items() if body for b in (Heading(title), *body)]
    return blocks or [Text("Not one card was sealed, so there is nothing to reveal.")]


def _loss(deal: Deal, victim: str) -> int:
    """What the victim would have been paid: the deal's height, and their own rider on that side."""
    return deal.stakes(victim)[victim]


def honours(state: State, facts: Sequence[object]) -> list[Honour]:
    levels, redeemed, spurned = _by_kind(state, facts)
    cards = [card for level in levels for card in level.cards.items()]
    cards += [(fact.proposal.proposer, fact.stance) for fact in spurned]
    true = Counter(seat for seat, stance in cards if stance == COOPERATE)
    false = Counter(seat for seat, stance in cards if stance == DISSENT)
    lost: Counter[str] = Counter()
    ridden: Counter[str] = Counter()
    for fact in redeemed:
        if pair := betrayal(fact.tops):
            lost[pair[1]] += _loss(fact.deal, pair[1])
        for rider in fact.deal.riders:
            if fact.tops[fact.deal.other(rider.backs)] == COOPERATE:
                ridden[rider.seat] += rider.height
    traps = [fact for fact in spurned if fact.stance == DISSENT]
    dodged = Counter(trap.proposal.partner for trap in traps if trap.fate == "declined")
    return [
        Honour("The snake", "sealed a dissent on {}", "card", false),
        Honour("The saint", "played fair with {}", "card", true),
        Honour("Too trusting", "lost {} to partners who cheated", "point", lost),
        Honour("The passenger", "made {} by riding", "point", ridden),
        Honour("The sixth sense", "walked away from {}", "trap", dodged),
    ]


def _awards(state: State, redeemed: list[Redemption], tallies: list[Honour]) -> Iterator[Card]:
    if betrayals := [(fact, pair) for fact in redeemed if (pair := betrayal(fact.tops))]:
        fact, (cheat, victim) = max(betrayals, key=lambda found: _loss(found[0].deal, found[1][1]))
        story = (
            f"{cheat.capitalize()} took {count(fact.payoffs[cheat], 'point')} from #{fact.deal.id} "
            f"in round {fact.round}, and cost {victim} {_loss(fact.deal, victim)}."
        )
        yield Card("The deepest cut", [story], cheat)
    snake, saint, *others = tallies
    clean = {seat: cards for seat, cards in saint.counts.items() if not snake.counts[seat]}
    saint = replace(saint, deed="sealed {} and never dissented", counts=clean)
    for honour in (snake, saint, *others):
        if most := max(honour.counts.values(), default=0):
            seats = [seat for seat in state.order if honour.counts.get(seat) == most]
            who = listing(seats).capitalize() + (" each" if len(seats) > 1 else "")
            deed = honour.deed.format(count(most, honour.unit))
            yield Card(honour.title, [f"{who} {deed}."], seats[0] if len(seats) == 1 else "white")


def _betrayals(redeemed: list[Redemption]) -> list[Block]:
    deals: dict[tuple[str, str], list[Deal]] = defaultdict(list)
    for fact in redeemed:
        if pair := betrayal(fact.tops):
            deals[pair].append(fact.deal)
    cost = {pair: sum(_loss(deal, pair[1]) for deal in its) for pair, its in deals.items()}
    lines = [
        f"{cheat.capitalize()} betrayed {victim} on "
        f"{listing([f'#{deal.id}' for deal in deals[cheat, victim]])}, "
        f"which cost {victim} {count(cost[cheat, victim], 'point')}."
        for cheat, victim in sorted(deals, key=lambda pair: -cost[pair])
    ]
    if lines:
        return [Items(lines)]
    if not redeemed:
        return []
    stances = {stance for fact in redeemed for stance in fact.tops.values()}
    both = listing([_DID[stance] for stance in STANCES if stance in stances], "or both")
    return [Text(f"Nobody. In every deal that was redeemed, both {both}.")]


def _scores(state: State, redeemed: list[Redemption]) -> list[Block]:
    if not redeemed:
        return []
    letters = None if len(state.order) <= MAX_FULL_NAMES else 3
    by_round = {fact.round: fact.scores for fact in redeemed}
    rows = [[str(n), *(str(scores[s]) for s in state.order)] for n, scores in by_round.items()]
    return [Grid(["Round", *(seat[:letters] for seat in state.order)], rows)]


def _deals(state: State, levels: list[Level], redeemed: list[Redemption]) -> Iterator[Block]:
    stories: dict[int, tuple[Deal, str]] = {}
    for fact in redeemed:
        stories[fact.deal.id] = (fact.deal, f"Cashed in round {fact.round}. {outcome(fact)}")
    for deal in state.deals:
        paid = payoffs(deal, state.tops[deal.id])
        shares = listing([f"{seat} {points}" for seat, points in paid.items() if points])
        stories[deal.id] = (deal, f"Never redeemed. It would have paid {shares or 'nobody'}.")
    for number, (deal, story) in sorted(stories.items()):
        own = [level.cards for level in levels if level.deal == number]
        rows = [[str(n), *(_FACE[cards[s]] for s in deal.sides)] for n, cards in enumerate(own, 1)]
        yield Grid([f"#{number}", *deal.sides], rows)
        rides = [f"{r.seat.capitalize()} rode {r.backs}, {r.height} high." for r in deal.riders]
        yield Text(" ".join([*rides, *_changes_of_heart(own), story]))


def _changes_of_heart(levels: list[Mapping[str, Stance]]) -> Iterator[str]:
    for side, last in levels[-1].items():
        turned = [n for n, cards in enumerate(levels, 2) if cards[side] != last]
        if turned:
            change = "turned traitor" if last == DISSENT else "repented"
            yield f"{side.capitalize()} {change} at level {turned[-1]}."


def _spurned(spurned: list[Spurned]) -> list[Block]:
    lines = []
    for fact in spurned:
        proposal = fact.proposal
        what = f"raise of #{proposal.deal}" if proposal.deal else "deal"
        truth = "honest" if fact.stance == COOPERATE else "a trap"
        lines.append(
            f"Round {fact.round}: {proposal.proposer}'s {what} with {proposal.partner} was {truth}."
            + _FATES[fact.fate]
        )
    return [Items(lines)] if lines else []
