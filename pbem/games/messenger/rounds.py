"""Beginning and ending a round of talks."""

from collections.abc import Collection

from pbem.games.messenger import facts
from pbem.games.messenger.options import Rules
from pbem.games.messenger.scoring import round_points, total
from pbem.games.messenger.seats import COUNTRIES, SEATS, first_role, home, other
from pbem.games.messenger.state import Ending, Player, Round, State
from pbem.kit import EVERYONE, Chance, Event
from pbem.kit.words import listing


def deal_round(number: int, seats: Collection[str], rules: Rules, chance: Chance) -> Round:
    market = chance.roll("market price")
    players = {}
    for country in COUNTRIES:
        origin = country if number == 1 else other(country)
        side = [seat for seat in SEATS if seat in seats and home(seat) == origin]
        cards = rules.deck.cards(country)
        by_id = {card.id: card for card in cards}
        drawn = chance.deal(f"cards of {listing(side)}", [card.id for card in cards], len(side))
        for seat, card_id in zip(side, drawn, strict=True):
            players[seat] = Player(seat, country, first_role(seat), by_id[card_id])
    first = chance.pick("first to offer", COUNTRIES)
    return Round(number, market, players, first=first, turn=first)


def opening(round: Round) -> Event:
    text = f"The market price is {round.market}, and {round.first} makes the first offer."
    return Event(EVERYONE, text, key=True)


def end_round(state: State, ending: Ending, story: str, chance: Chance) -> list[Event]:
    """Score the round, and deal the next if there is one."""
    round = state.round
    round.ending, round.message = ending, None
    points = round_points(round, state.rules)
    state.results.append(points)
    ended = Event(EVERYONE, story, key=True, reveals=True, fact=facts.Ended(round, points, story))
    if round.number == state.rules.rounds:
        return [ended]
    state.round = deal_round(round.number + 1, round.players, state.rules, chance)
    scores = listing([f"{seat} {total(earned)}" for seat, earned in points.items()])
    swap = "Round 2 begins with the countries swapped, new cards, and every player back in."
    return [
        ended,
        Event(EVERYONE, f"The scores of round 1 are {scores}."),
        Event(EVERYONE, swap),
        opening(state.round),
    ]
