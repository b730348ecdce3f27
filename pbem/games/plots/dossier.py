"""The end of the game: every card turned over, and what it says about everyone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pbem.games.plots.facts import Level, Redemption, Spurned
from pbem.games.plots.rules import payoffs, payout, verdict
from pbem.games.plots.state import COOPERATE, DISSENT, Deal, Stance, State
from pbem.kit.page import Block, Card, Grid, Heading, Items, Text
from pbem.kit.words import count, listing

MOST_FULL_NAMES = 4
"""More colours than this, spelled out, make a grid too wide for a phone."""
_FACE = {COOPERATE: "cooperate", DISSENT: "DISSENT"}


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    levels = [fact for fact in facts if isinstance(fact, Level)]
    redeemed = [fact for fact in facts if isinstance(fact, Redemption)]
    spurned = [fact for fact in facts if isinstance(fact, Spurned)]
    if state.proposal and state.offered:  # A moderator ended the game before the answer.
        spurned.append(Spurned(state.round, state.proposal, state.offered))
    sections: dict[str, Sequence[Block]] = {
        "Honours and dishonours": list(_honours(state, levels, redeemed, spurned)),
        "Who betrayed whom": _betrayals(redeemed),
        "How the scores grew": _scores(state, redeemed),
        "Every sealed card": list(_deals(state, levels, redeemed)),
        "Proposals that came to nothing": _spurned(spurned),
    }
    blocks = [b for title, body in sections.items() if body for b in (Heading(title), *body)]
    return blocks or [Text("Not one card was sealed, so there is nothing to reveal.")]


def _betrayal(tops: Mapping[str, Stance]) -> tuple[str, str] | None:
    """The cheat and the victim, if one dissented while the other cooperated."""
    by_stance = {stance: side for side, stance in tops.items()}
    return (by_stance[DISSENT], by_stance[COOPERATE]) if len(by_stance) == 2 else None


def _honours(
    state: State, levels: list[Level], redeemed: list[Redemption], spurned: list[Spurned]
) -> Iterator[Card]:
    cards = [card for level in levels for card in level.cards.items()]
    cards += [(fact.proposal.proposer, fact.stance) for fact in spurned]
    sealed = Counter(seat for seat, _ in cards)
    false = Counter(seat for seat, stance in cards if stance == DISSENT)
    lost: Counter[str] = Counter()
    ridden: Counter[str] = Counter()
    for fact in redeemed:
        if pair := _betrayal(fact.tops):
            lost[pair[1]] += fact.deal.height
        for rider in fact.deal.riders:
            if fact.tops[fact.deal.other(rider.backs)] == COOPERATE:
                ridden[rider.seat] += rider.height
    dodged = Counter(fact.proposal.partner for fact in spurned if fact.stance == DISSENT)

    if betrayals := [(fact, pair) for fact in redeemed if (pair := _betrayal(fact.tops))]:
        fact, (cheat, victim) = max(betrayals, key=lambda found: found[0].deal.height)
        story = (
            f"{cheat.capitalize()} took {count(fact.deal.height, 'point')} from #{fact.deal.id} in "
            f"round {fact.round}, and left {victim}'s side with nothing."
        )
        yield Card("The deepest cut", [story], cheat)
    clean = Counter({seat: n for seat, n in sealed.items() if not false[seat]})
    for title, tally, deed, noun in (
        ("The snake", false, "sealed a dissent on {}", "card"),
        ("The saint", clean, "sealed {} and never dissented", "card"),
        ("Too trusting", lost, "lost {} to cheats", "point"),
        ("The passenger", ridden, "made {} by riding", "point"),
        ("The sixth sense", dodged, "walked away from {}", "trap"),
    ):
        if most := max(tally.values(), default=0):
            seats = [seat for seat in state.order if tally[seat] == most]
            who = listing(seats).capitalize() + (" each" if len(seats) > 1 else "")
            colour = seats[0] if len(seats) == 1 else "white"
            yield Card(title, [f"{who} {deed.format(count(most, noun))}."], colour)


def _betrayals(redeemed: list[Redemption]) -> list[Block]:
    deals: dict[tuple[str, str], list[Deal]] = defaultdict(list)
    for fact in redeemed:
        if pair := _betrayal(fact.tops):
            deals[pair].append(fact.deal)
    cost = {pair: sum(deal.height for deal in its) for pair, its in deals.items()}
    lines = [
        f"{cheat.capitalize()} betrayed {victim} on "
        f"{listing([f'#{deal.id}' for deal in deals[cheat, victim]])}, "
        f"which cost {victim} {count(cost[cheat, victim], 'point')}."
        for cheat, victim in sorted(deals, key=lambda pair: -cost[pair])
    ]
    if lines:
        return [Items(lines)]
    return [Text("Nobody profited from a partner's good faith.")] if redeemed else []


def _scores(state: State, redeemed: list[Redemption]) -> list[Block]:
    if not redeemed:
        return []
    letters = None if len(state.order) <= MOST_FULL_NAMES else 3
    by_round = {fact.round: fact.scores for fact in redeemed}
    rows = [[str(n), *(str(scores[s]) for s in state.order)] for n, scores in by_round.items()]
    return [Grid(["Round", *(seat[:letters] for seat in state.order)], rows)]


def _deals(state: State, levels: list[Level], redeemed: list[Redemption]) -> Iterator[Block]:
    stories: dict[int, tuple[Deal, str]] = {}
    for fact in redeemed:
        outcome = f"{verdict(fact.tops)} {payout(fact.payoffs)}"
        stories[fact.deal.id] = (fact.deal, f"Cashed in round {fact.round}. {outcome}")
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
        )
    return [Items(lines)] if lines else []
