"""Beginning and ending a round of talks."""

from collections.abc import Collection, Iterable

from pbem.games.messenger.deeds import Ended
from pbem.games.messenger.favours import CANDIDATES, Wish
from pbem.games.messenger.options import Rules
from pbem.games.messenger.scoring import round_points, total
from pbem.games.messenger.seats import COUNTRIES, SEATS, Country, first_role, home, other
from pbem.games.messenger.state import AUDIT_DIE, Ending, Player, Round, State
from pbem.kit import EVERYONE, Chance, Event
from pbem.kit.words import amount, listing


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
    wishes = _deal_wishes(rules, players.values(), chance)
    return Round(number, market, players, first=first, turn=first, wishes=wishes)


def _deal_wishes(rules: Rules, players: Iterable[Player], chance: Chance) -> dict[Country, Wish]:
    """No favour is a candidate on both sides, so one's own says nothing of the other's."""
    left = {favour.id: favour for favour in rules.favour_list}
    translated = {player.country for player in players if player.role == "translator"}
    wishes = {}
    for country in COUNTRIES if rules.favours else ():
        families = sorted({favour.family for favour in left.values() if favour.family})
        family = chance.pick(f"family of {country}'s favour", families) if families else ""
        members = [name for name, favour in left.items() if favour.family == family]
        drawn = chance.deal(f"candidates for {country}'s favour", members, CANDIDATES)
        candidates = {name: left.pop(name) for name in drawn}
        wanted = chance.pick(f"{country}'s favour", drawn)
        wishes[country] = wish = Wish(candidates[wanted], list(candidates.values()))
        if family and country in translated:
            drawn.remove(wanted)
            wish.translators_own = candidates[chance.pick("its translator's favour", drawn)]
    return wishes


def opening(round: Round) -> Event:
    opener = round.negotiator(round.first).seat
    text = f"The market price is {round.market}, and the first offer falls to {opener}."
    return Event(EVERYONE, text, key=True, passing=True)


def end_round(state: State, ending: Ending, story: str, chance: Chance) -> list[Event]:
    """Score the round, and deal the next if there is one."""
    round = state.round
    message_lost = round.message is not None
    round.ending, round.message = ending, None
    if ending == "accepted" and state.rules.audit:
        round.audit = chance.roll("audit", AUDIT_DIE)
        story += _audit_story(round)
    if ending == "accepted":
        story += "".join(_wish_story(round, country) for country in round.wishes)
    points = round_points(round, state.rules)
    state.results.append(points)
    fact = Ended(round, points, story, message_lost)
    ended = Event(EVERYONE, story, key=True, reveals=True, fact=fact)
    if round.number == state.rules.rounds:
        return [ended]
    state.round = deal_round(round.number + 1, round.players, state.rules, chance)
    scores = listing([f"{seat} {amount(total(earned))}" for seat, earned in points.items()])
    paid = Event(EVERYONE, f"Round 1 paid {scores}.", passing=True)
    swap = "Round 2 begins, with countries swapped."
    return [ended, paid, Event(EVERYONE, swap, headline=swap), opening(state.round)]


def _audit_story(round: Round) -> str:
    if not (round.offer and round.offer.bribes):
        return ""
    outcome = "and seized the bribes" if round.bribes_seized else "and missed the bribes"
    return f" The auditor rolled {round.audit}, {outcome}."


def _wish_story(round: Round, country: Country) -> str:
    wish = round.wishes[country]
    got = "it" if wish.is_granted else wish.guess.name if wish.guess else "nothing"
    return f" {country} wanted {wish.favour.name}, and got {got}."
